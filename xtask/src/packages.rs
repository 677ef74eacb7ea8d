//! The system packages that Linux needs: installed where apt can, and named where it cannot.

use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::shell::run;

#[derive(Clone, Copy)]
pub enum Need {
    Build,
    Draw,
    Test,
}

impl Need {
    /// By Debian's names.
    fn packages(self) -> &'static [&'static str] {
        match self {
            Self::Build => &["pkg-config", "libasound2-dev"],
            Self::Draw => &[
                "libgl1",
                "libgl1-mesa-dri",
                "libglx-mesa0",
                "libegl1",
                "libegl-mesa0",
                "libx11-xcb1",
                "libxkbcommon-x11-0",
            ],
            Self::Test => &["xvfb", "xauth", "ffmpeg"],
        }
    }
}

fn output(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).stderr(Stdio::null()).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn provide(needs: &[Need]) -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let wanted: Vec<&str> = needs.iter().flat_map(|need| need.packages()).copied().collect();
    if output("dpkg-query", &["--version"]).is_none() {
        println!("If this fails, install your system's equivalents of these Debian packages: {}", wanted.join(" "));
        return Ok(());
    }
    let is_installed = |package: &str| {
        output("dpkg-query", &["-W", "-f=${Status}", package]).is_some_and(|status| status.contains("ok installed"))
    };
    let missing: Vec<&str> = wanted.into_iter().filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    println!("Installing missing system packages with apt-get: {}", missing.join(" "));
    let is_root = output("id", &["-u"]).is_some_and(|id| id.trim() == "0");
    let apt = |arguments: &[&str]| {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        run(command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]).args(arguments))
    };
    // One stale source fails the update, and the install may well work all the same.
    let _ = apt(&["update"]);
    apt(&[&["install", "-y", "--no-install-recommends"], missing.as_slice()].concat())
        .with_context(|| format!("please install these packages yourself: {}", missing.join(" ")))
}
