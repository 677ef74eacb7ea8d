//! BVH motion: centimetres, Y up, and in its rest pose both arms pointing into the keyboard.

use std::io::{self, Write};

use crate::engine::Frame;
use crate::piano::{Hand, PerHand};
use crate::rig::{Bone, Turn, Vec3, anatomy, world};

const CM_PER_MM: f32 = 0.1;

/// Writes one frame a line, after a header. A stream does the same.
pub struct Writer {
    /// The last angles of each bone, which the next are kept close to.
    angles: PerHand<[Vec3; Bone::COUNT]>,
    line: Vec<u8>,
}

impl Writer {
    /// Writes the hierarchy, for hands of the size that they have in `first`.
    pub fn begin(output: &mut dyn Write, first: &Frame, frames: usize, fps: f64) -> io::Result<Self> {
        writeln!(output, "HIERARCHY\nROOT Keyboard\n{{\n\tOFFSET 0 0 0\n\tCHANNELS 6 {POSITIONS} {ROTATIONS}")?;
        for hand in Hand::BOTH {
            joint(output, hand, Bone::Forearm, first.hands[hand].scale, 1)?;
        }
        writeln!(output, "}}\nMOTION\nFrames: {frames}\nFrame Time: {:.9}", 1.0 / fps)?;
        Ok(Self { angles: PerHand([[Vec3::zeros(); Bone::COUNT]; 2]), line: Vec::new() })
    }

    pub fn frame(&mut self, output: &mut dyn Write, frame: &Frame) -> io::Result<()> {
        self.line.clear();
        self.line.extend_from_slice(b"0 0 0 0 0 0");
        for hand in Hand::BOTH {
            let skeleton = frame.hands[hand].skeleton();
            let elbow = world::point(hand, skeleton.joint(Bone::Forearm)) * CM_PER_MM;
            elbow.iter().for_each(|&value| push_number(&mut self.line, value));
            for (bone, angles) in Bone::all().zip(&mut self.angles[hand]) {
                *angles = euler_degrees(world::turn(hand, skeleton.local_turn(bone)), *angles);
                angles.iter().for_each(|&value| push_number(&mut self.line, value));
            }
        }
        self.line.push(b'\n');
        output.write_all(&self.line)
    }
}

const POSITIONS: &str = "Xposition Yposition Zposition";
const ROTATIONS: &str = "Yrotation Xrotation Zrotation";

fn joint(output: &mut dyn Write, hand: Hand, bone: Bone, scale: f32, depth: usize) -> io::Result<()> {
    let indent = "\t".repeat(depth);
    let offset = |offset: Vec3| {
        let mut text = b"OFFSET".to_vec();
        (world::direction(hand, offset) * scale * CM_PER_MM).iter().for_each(|&value| push_number(&mut text, value));
        String::from_utf8_lossy(&text).into_owned()
    };
    let channels =
        if bone.parent().is_none() { format!("6 {POSITIONS} {ROTATIONS}") } else { format!("3 {ROTATIONS}") };
    writeln!(output, "{indent}JOINT {}{}\n{indent}{{", hand.name(), bone.name())?;
    writeln!(output, "{indent}\t{}\n{indent}\tCHANNELS {channels}", offset(bone.offset()))?;
    for child in Bone::all().filter(|child| child.parent() == Some(bone)) {
        joint(output, hand, child, scale, depth + 1)?;
    }
    if let Bone::Phalanx(finger, 2) = bone {
        writeln!(
            output,
            "{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\t{}\n{indent}\t}}",
            offset(anatomy::digit(finger).pad)
        )?;
    }
    writeln!(output, "{indent}}}")
}

/// The angles about Y, X and Z that make up `turn` in that order, as near as can be to `previous`.
/// The order is the rig's own (spread, bend, twist), so each curve in an editor means one thing.
fn euler_degrees(turn: Turn, previous: Vec3) -> Vec3 {
    let m = turn.to_rotation_matrix().into_inner();
    let x = (-m.m23).atan2(m.m21.hypot(m.m22));
    let angles = Vec3::new(m.m13.atan2(m.m33), x, m.m21.atan2(m.m22)).map(f32::to_degrees);
    // At a right angle Y and Z turn about the same line. Only pure hinges bend that far.
    if m.m23.abs() > 0.999_99 {
        return Vec3::new((-m.m31).atan2(m.m11).to_degrees(), angles.y, 0.0);
    }
    let flipped = Vec3::new(angles.x + 180.0, 180.0 - angles.y, angles.z + 180.0);
    let [a, b] = [angles, flipped]
        .map(|angles| angles.zip_map(&previous, |angle, near| angle - 360.0 * ((angle - near) / 360.0).round()));
    if (a - previous).norm() <= (b - previous).norm() { a } else { b }
}

/// A space and at most four decimals. The general formatter would take longer than the posing.
fn push_number(line: &mut Vec<u8>, value: f32) {
    let units = (f64::from(value) * 1e4).round() as i64;
    line.extend_from_slice(if units < 0 { b" -" } else { b" " });
    let (start, mut rest) = (line.len(), units.unsigned_abs());
    for place in 0.. {
        if place == 4 && line.len() > start {
            line.push(b'.');
        }
        if rest % 10 != 0 || place >= 4 || line.len() > start {
            line.push(b'0' + (rest % 10) as u8);
        }
        rest /= 10;
        if rest == 0 && place >= 4 {
            break;
        }
    }
    line[start..].reverse();
}
