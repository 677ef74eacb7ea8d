//! The pictures in the docs, made by the product itself.

use std::ffi::OsStr;
use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::packages::{self, Need};
use crate::{handoscope, run, target_folder};

/// The screenshots need an X display, and ImageMagick's `import`.
pub fn refresh() -> Result<()> {
    packages::provide(&[Need::Build, Need::Draw])?;
    let piece = target_folder().join("Sonata in C.mid");
    fs::create_dir_all("docs/images")?;
    run(handoscope().args(["demo", "-o"]).arg(&piece))?;
    for options in [
        "--size 560x280 --fps 20 --from 7.5 --to 12.5 -o docs/images/demo.gif",
        "--size 1100x620 --view pianist --at 21.3 -o docs/images/pianist.png",
    ] {
        run(handoscope().arg("render").arg(&piece).args(options.split(' ')))?;
    }
    screenshot("editor", r#""window":[1100,520]"#, r#""orbit":{"zoom":1.1}"#, &["demo".as_ref()], 20.3)?;
    let open = ["open".as_ref(), piece.as_os_str()];
    screenshot("lane", r#""window":[1100,680]"#, r#""falling_notes":true"#, &open, 4.0)?;
    screenshot("staff", r#""window":[1100,720],"shows_staff":true"#, r#""note_names":true"#, &open, 4.0)
}

/// The app runs with settings of its own, so that the user's are neither shown nor changed.
fn screenshot(name: &str, layout: &str, look: &str, arguments: &[&OsStr], after_s: f64) -> Result<()> {
    let settings = target_folder().join("pictures");
    fs::create_dir_all(&settings)?;
    let preferences = format!(r#"{{{layout},"look":{{"quality":"fine",{look}}}}}"#);
    fs::write(settings.join("state.json"), format!(r#"{{"format":1,"preferences":{preferences}}}"#))?;
    fs::write(settings.join("setup.json"), r#"{"format":1,"output":{"muted":true}}"#)?;
    let mut app = Command::new(target_folder().join("release/handoscope"))
        .args(arguments)
        .env("HANDOSCOPE_SETTINGS", settings)
        .spawn()?;
    std::thread::sleep(Duration::from_secs_f64(after_s));
    let taken =
        run(Command::new("import").args(["-window", "Handoscope", "-depth", "8", &format!("docs/images/{name}.png")]));
    app.kill()?;
    app.wait()?;
    taken
}
