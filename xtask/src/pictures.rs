//! The pictures in the docs, made by the product itself.

use std::ffi::OsStr;
use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::packages::{self, Need};
use crate::shell::{handoscope, run, target_folder};

/// A chord for four hands.
const DUET: &str = "onset offset pitch hand player\n1 2 C2+G2 L 2\n1 2 E3+G3+C4 R 2\n1 2 G4+C5 L 1\n1 2 E5+G5+C6 R 1\n";

/// The screenshots need an X display, and ImageMagick's `import`.
pub fn refresh() -> Result<()> {
    packages::provide(&[Need::Build, Need::Draw])?;
    let piece = target_folder().join("Sonata in C.mid");
    fs::create_dir_all("docs/images")?;
    run(handoscope().args(["demo", "-o"]).arg(&piece))?;
    let duet = target_folder().join("duet.tsv");
    fs::write(&duet, DUET)?;
    for (input, name, options) in [
        (&piece, "demo.gif", "--size 560x280 --fps 20 --from 7.5 --to 12.5"),
        (&piece, "pianist.png", "--size 880x495 --view pianist --pianist woman --at 21.3"),
        (&duet, "duet.png", "--size 880x495 --view pianist --zoom 1.6 --at 1.2"),
        (&piece, "walk-on.gif", "--size 320x180 --fps 8 --walk-on --to 2"),
        (&piece, "tutorial.png", "--size 720x405 --falling-notes --at 9.25"),
        (&piece, "short.png", "--size 228x405 --at 21.3"),
        (
            &piece,
            "concert.png",
            "--size 720x405 --view close-up --no-numbers --no-finger-tint --no-key-tint --no-middle-c --at 21.3",
        ),
        (&piece, "overlay.png", "--size 720x405 --background transparent --show keys --at 1.7"),
    ] {
        run(handoscope()
            .arg("render")
            .arg(input)
            .args(options.split(' '))
            .arg("-o")
            .arg(format!("docs/images/{name}")))?;
    }
    screenshot("editor", r#""window":[1100,520]"#, r#""hints":true"#, &["demo".as_ref()], 20.3)?;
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
