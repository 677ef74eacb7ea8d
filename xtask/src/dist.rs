//! An archive for somebody without Rust.

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{CargoOpt, Metadata, MetadataCommand};

use crate::release::{self, Release};
use crate::shell::{cargo, copy, run, target_folder};

pub fn pack() -> Result<()> {
    let Release { version, plugins, programs } = release::build()?;
    let metadata = MetadataCommand::new().features(CargoOpt::AllFeatures).exec()?;
    let name = format!("handoscope-{version}-{OS}-{}", if OS == "macos" { "universal" } else { ARCH });
    let target = target_folder();
    let staging = target_folder().join("staging");
    if staging.exists() {
        fs::remove_dir_all(&staging)?;
    }
    let papers = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs"].map(Into::into);
    for part in plugins.into_iter().chain(programs).chain(papers) {
        copy(&part, &staging.join(&name).join(part.file_name().context("no name")?))
            .with_context(|| part.display().to_string())?;
    }
    fs::write(staging.join(&name).join("THIRD-PARTY.txt"), notices(&metadata)?)?;

    // Windows's own tar writes zip files too.
    let archive = target.join("dist").join(format!("{name}.{}", if OS == "windows" { "zip" } else { "tar.gz" }));
    fs::create_dir_all(target.join("dist"))?;
    run(Command::new("tar").arg("-acf").arg(&archive).arg("-C").arg(&staging).arg(&name))?;
    println!("Wrote {}", archive.display());
    Ok(())
}

/// The music font, the applause and each crate that is built in with its licence, then each distinct licence text once.
fn notices(metadata: &Metadata) -> Result<String> {
    let tree = cargo()
        .args(["tree", "--package", "handoscope", "--all-features", "--edges", "normal", "--prefix", "none"])
        .output()?;
    ensure!(tree.status.success(), "cargo tree failed");
    let tree = String::from_utf8(tree.stdout)?;
    let used: BTreeSet<Vec<&str>> = tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
    let mut notices = String::from("Leland: OFL-1.1\nFluid (R3): MIT\n");
    let mut texts = BTreeMap::from([
        (fs::read_to_string("assets/leland-LICENSE.txt")?, vec!["Leland"]),
        (fs::read_to_string("assets/applause-LICENSE.txt")?, vec!["Fluid (R3)"]),
    ]);
    for package in metadata.packages.iter().filter(|package| package.name.as_str() != "handoscope") {
        if used.contains(&vec![package.name.as_str(), &format!("v{}", package.version)]) {
            notices += &format!(
                "{} {}: {}\n",
                package.name,
                package.version,
                package.license.as_deref().unwrap_or("see below")
            );
            for text in licence_texts(package.manifest_path.parent().context("no folder")?.as_std_path()) {
                texts.entry(text).or_default().push(package.name.as_str());
            }
        }
    }
    Ok(texts
        .into_iter()
        .fold(notices, |all, (text, names)| all + &format!("\n==== {} ====\n\n{text}", names.join(", "))))
}

/// The licences at the top of a crate, and those beside its fonts.
fn licence_texts(folder: &Path) -> impl Iterator<Item = String> {
    let files = [folder.to_owned(), folder.join("fonts")].into_iter().flat_map(fs::read_dir).flatten().flatten();
    let is_licence = |file: &fs::DirEntry| {
        let name = file.file_name().to_string_lossy().to_lowercase();
        ["licen", "copying", "notice"].iter().any(|word| name.starts_with(word))
            || (name.ends_with(".txt") && file.path().parent().is_some_and(|own| own.ends_with("fonts")))
    };
    files.filter(is_licence).filter_map(|file| fs::read_to_string(file.path()).ok())
}
