//! The pictures in the docs, made by the product itself.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::packages::{self, Need};
use crate::{handoscope, run, target_folder};

/// The screenshot needs a display, and ImageMagick's `import`.
pub fn refresh() -> Result<()> {
    packages::provide(&[Need::Build, Need::Draw])?;
    std::fs::create_dir_all("docs/images")?;
    run(handoscope().args([
        "demo",
        "--size",
        "560x280",
        "--fps",
        "20",
        "--from",
        "6.5",
        "--to",
        "11.5",
        "-o",
        "docs/images/demo.gif",
    ]))?;

    // Settings of its own, so that the user's are neither shown nor changed.
    let settings = std::path::absolute(target_folder().join("pictures"))?;
    std::fs::create_dir_all(settings.join("handoscope"))?;
    std::fs::write(
        settings.join("handoscope/state.json"),
        r#"{"format":1,"preferences":{"window":[1100,600],"look":{"quality":"fine"}}}"#,
    )?;
    let mut app = Command::new(target_folder().join("release/handoscope"))
        .arg("demo")
        .env("XDG_CONFIG_HOME", settings)
        .spawn()?;
    std::thread::sleep(Duration::from_millis(5200));
    let taken = run(Command::new("import").args(["-window", "Handoscope", "-depth", "8", "docs/images/editor.png"]));
    app.kill()?;
    app.wait()?;
    taken
}
