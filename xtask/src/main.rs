//! The one door to running, testing, bundling and installing Handoscope.

mod audio_unit;
mod dist;
mod install;
mod packages;
mod pictures;
mod release;
mod shell;

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};

use packages::Need;
use shell::{cargo, handoscope, run, target_folder};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo                          open the app playing its demo, or with no display render it to a file
  test [ARGUMENTS]              run the tests; the arguments go to `cargo test`
  install                       build the plugin and put it where DAWs look
  bundle handoscope --release   build the plugin into target/bundled
  dist                          pack the plugin, the app, the manual and the licences into target/dist
  pictures                      render the pictures in docs/images again";

fn main() -> Result<()> {
    // Asked at run time, since a checkout that is moved keeps this program as it was built.
    let folder = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    env::set_current_dir(Path::new(&folder).join(".."))?;
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.first().map(String::as_str) {
        Some("demo") => demo(),
        Some("test") => test(&arguments[1..]),
        Some("install") => install::install(),
        Some("dist") => dist::pack(),
        Some("pictures") => pictures::refresh(),
        Some("bundle" | "bundle-universal") => release::bundle(arguments),
        _ => bail!("{USAGE}"),
    }
}

fn demo() -> Result<()> {
    packages::provide(&[Need::Build, Need::Draw])?;
    if has_display() {
        return run(handoscope().arg("demo"));
    }
    let [piece, file] = ["demo.mid", "demo.gif"].map(|name| target_folder().join(name));
    println!("There is no display, so the demo is rendered to {}.", file.display());
    run(handoscope().args(["demo", "-o"]).arg(&piece))?;
    run(handoscope().arg("render").arg(piece).args(["--to", "12", "-o"]).arg(file))
}

fn test(arguments: &[String]) -> Result<()> {
    packages::provide(&[Need::Build, Need::Draw, Need::Test])?;
    // On Linux the editor's tests get a screen of their own, so that they never disturb the user's.
    let mut command = if cfg!(target_os = "linux") { Command::new("xvfb-run") } else { cargo() };
    if cfg!(target_os = "linux") {
        command.args(["-a", "-s", "-screen 0 1600x1000x24 -noreset"]).arg(cargo().get_program());
    }
    run(command.args(["test", "--workspace"]).args(arguments))
}

fn has_display() -> bool {
    !cfg!(target_os = "linux") || env::var_os("DISPLAY").is_some_and(|display| !display.is_empty())
}
