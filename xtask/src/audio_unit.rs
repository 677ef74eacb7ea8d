//! The Audio Unit's bundle. Its library is a CLAP, built with the feature `audio-unit`.
//!
//! The codes here are in users' projects, and never change. So are `aumi Midi` and `aumf Effx`, which are
//! withdrawn. The wrapper moves a MIDI effect's output to the start of the block, and gives an audio effect with
//! no input uncleared memory, which a plugin cannot tell from sound.

use std::fs;
use std::path::Path;

use anyhow::Result;
use cargo_metadata::semver::Version;
use plist::{Dictionary, Value};

use crate::shell::copy;

const EXECUTABLE: &str = "Handoscope";

/// Writes the bundle anew. It has yet to be signed.
pub fn write(bundle: &Path, library: &Path, version: &Version) -> Result<()> {
    if bundle.exists() {
        fs::remove_dir_all(bundle)?;
    }
    let contents = bundle.join("Contents");
    copy(library, &contents.join("MacOS").join(EXECUTABLE))?;
    fs::write(contents.join("PkgInfo"), "BNDL????")?;
    Ok(info(version).to_file_xml(contents.join("Info.plist"))?)
}

fn dictionary<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Dictionary::from_iter(entries).into()
}

fn info(version: &Version) -> Value {
    let dotted = format!("{}.{}.{}", version.major, version.minor, version.patch);
    // The streams use the network, and the user may open a file anywhere.
    let usage = [("network.client", true.into()), ("temporary-exception.files.all.read-write", true.into())];
    let instrument = dictionary([
        ("name", "Handoscope: Handoscope".into()),
        ("description", "Two lifelike hands that play your MIDI".into()),
        ("manufacturer", "Hsco".into()),
        ("type", "aumu".into()),
        ("subtype", "Inst".into()),
        ("version", (version.major << 16 | version.minor << 8 | version.patch).into()),
        // The number is its place in the library's list of CLAP plugins.
        ("factoryFunction", "GetPluginFactoryAUV2_0".into()),
        ("resourceUsage", dictionary(usage)),
    ]);
    dictionary([
        ("CFBundleExecutable", EXECUTABLE.into()),
        ("CFBundleIdentifier", "org.handoscope.audio-unit".into()),
        ("CFBundleInfoDictionaryVersion", "6.0".into()),
        ("CFBundleName", "Handoscope".into()),
        ("CFBundlePackageType", "BNDL".into()),
        ("CFBundleShortVersionString", dotted.clone().into()),
        ("CFBundleSignature", "????".into()),
        ("CFBundleVersion", dotted.into()),
        ("AudioComponents", Value::Array(vec![instrument])),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bundle_has_its_library_and_only_the_instrument_with_its_permanent_codes() {
        let folder = tempfile::tempdir().unwrap();
        let [bundle, library] = ["Handoscope.component", "library"].map(|name| folder.path().join(name));
        fs::write(&library, "code").unwrap();
        let contents = bundle.join("Contents");
        fs::create_dir_all(contents.join("_CodeSignature")).unwrap();
        write(&bundle, &library, &Version::new(1, 2, 3)).unwrap();

        let mut names: Vec<_> = fs::read_dir(&contents).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        assert_eq!(names, ["Info.plist", "MacOS", "PkgInfo"]);
        let info = Value::from_file(contents.join("Info.plist")).unwrap().into_dictionary().unwrap();
        let text = |entries: &Dictionary, key: &str| entries[key].as_string().unwrap().to_owned();
        assert_eq!(fs::read(contents.join("MacOS").join(text(&info, "CFBundleExecutable"))).unwrap(), b"code");
        let package = text(&info, "CFBundlePackageType") + &text(&info, "CFBundleSignature");
        assert_eq!(fs::read_to_string(contents.join("PkgInfo")).unwrap(), package);
        assert_eq!(text(&info, "CFBundleVersion"), "1.2.3");

        let summary = |component: &Value| {
            let entries = component.as_dictionary().unwrap();
            assert_eq!(entries["version"].as_unsigned_integer(), Some(0x01_02_03));
            assert!(entries["resourceUsage"].as_dictionary().is_some() && !text(entries, "description").is_empty());
            ["type", "subtype", "manufacturer", "factoryFunction", "name"].map(|key| text(entries, key)).join(" ")
        };
        assert_eq!(
            info["AudioComponents"].as_array().unwrap().iter().map(summary).collect::<Vec<_>>(),
            ["aumu Inst Hsco GetPluginFactoryAUV2_0 Handoscope: Handoscope",]
        );
    }
}
