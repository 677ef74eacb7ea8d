//! A film of a player. It shows the built-in pianist from the front, so it needs no file of a real person.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Renders two seconds into `folder`. He looks to his right at 1 s, and to his left at 1.5 s.
pub fn turning_head(folder: &Path, size: &str, fps: u32) -> PathBuf {
    let held = "onset\toffset\tpitch\n0.2\t30\t60\n0.2\t30\t48\n";
    std::fs::write(folder.join("held.tsv"), held).unwrap();
    std::fs::write(folder.join("turn.ts"), "0.5\n0.5\n0.5\n0.5\n\n1 Head y 25\n2 Head y -25\n3 Head y 0\n").unwrap();
    let arguments = format!(
        "render held.tsv -o player.mp4 --no-sound --from 1 --to 3 --fps {fps} --size {size} --quality fast \
         --gesture turn.ts@1 --turn 90 --tilt=-8 --zoom 4 --background #b0b8c0"
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_handoscope"));
    let output = command.current_dir(folder).args(arguments.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    folder.join("player.mp4")
}
