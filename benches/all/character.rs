//! Loading a character.
//!
//! It loads the file that `CHARACTER` names, or else the built-in man's.

use std::path::PathBuf;
use std::time::Instant;

use handoscope::internals::character;

use crate::memory_mb;

pub fn run() {
    let path = std::env::var_os("CHARACTER").map_or_else(|| "assets/pianists/man.glb".into(), PathBuf::from);
    let before_mb = memory_mb("VmRSS:");
    let began = Instant::now();
    let character = character::open(&path).unwrap();
    let loading_ms = began.elapsed().as_secs_f64() * 1e3;
    let triangles: usize = character.parts.iter().map(|part| part.mesh.triangles.len()).sum();
    let pixels: usize = character.textures.iter().map(|texture| texture.pixels.len() / 4).sum();
    println!("a character of {triangles} triangles and {pixels} pixels of texture: {loading_ms:.0} ms");
    let [kept_mb, peak_mb] = ["VmRSS:", "VmHWM:"].map(|name| memory_mb(name) - before_mb);
    println!("memory: {kept_mb:.0} MB, and {peak_mb:.0} MB at most while loading");
}
