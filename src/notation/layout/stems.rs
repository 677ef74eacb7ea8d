//! Stems, with their flags or beams.

use super::canvas::{Canvas, Side};
use super::chords::{PlacedChord, STEM_WIDTH, beam_groups};
use crate::notation::font::{STAFF_SPACES, Symbol};
use crate::notation::shape::{Bounds, Ink, Point, Shape};
use crate::notation::sheet::{SAME_QUARTERS, Sign};

const STEM_LENGTH: f32 = 3.5;
/// From a head to the nearest of its beams.
const MIN_BEAMED_STEM: f32 = 2.5;
const BEAM_THICKNESS: f32 = 0.5;
const BEAM_PITCH: f32 = 0.75;
const HOOK_LENGTH: f32 = 1.1;
/// A stem leaves its head this far from the head's middle.
const STEM_ROOT: f32 = 0.16;

/// Returns whether any stem or beam joins two staves.
pub fn draw(canvas: &mut Canvas, chords: &mut [PlacedChord]) -> bool {
    let mut crosses = chords.iter().any(|placed| placed.outer_staff(Side::Above) != placed.outer_staff(Side::Below));
    for group in beam_groups(chords) {
        crosses |= group.iter().any(|&index| chords[index].chord.staff != chords[group[0]].chord.staff);
        draw_beams(canvas, chords, &group);
    }
    for placed in chords.iter_mut().filter(|placed| !placed.ys.is_empty()) {
        let side = placed.stem_side();
        let staff = placed.outer_staff(side);
        let tremolo = |sign: &Sign| if let Sign::Tremolo(strokes) = *sign { Some(strokes) } else { None };
        let strokes = placed.chord.signs.iter().rev().find_map(tremolo).unwrap_or(0).min(Symbol::MAX_TREMOLO_STROKES);
        if placed.has_stem() && !placed.is_beamed {
            let flags = placed.chord.value.flags();
            let extra = flags.saturating_sub(2) + usize::from(strokes.saturating_sub(2));
            let tip = placed.outer_y(side) + side.sign() * (STEM_LENGTH + BEAM_PITCH * extra as f32) * placed.scale;
            let tip = to_middle_line(canvas, placed, tip);
            placed.tip = Some(tip);
            if flags > 0 {
                let nested = BEAM_PITCH * flags.saturating_sub(2) as f32 * placed.scale;
                let at = Point::new(placed.stem_x() - STEM_WIDTH / 2.0, tip - side.sign() * nested);
                canvas.glyph(staff, Symbol::flag(flags, placed.is_up), at, placed.scale, Ink::Print);
            }
            if placed.chord.is_slashed {
                let middle = Point::new(placed.stem_x() + 0.2, tip - side.sign() * 1.1);
                canvas.line(staff, [-0.7, 0.7].map(|way| middle + Point::new(way, 0.8 * way * side.sign())), 0.11);
            }
        }
        if let Some(tip) = placed.tip {
            let root = placed.outer_y(Side::of(!placed.is_up)) + side.sign() * STEM_ROOT;
            canvas.line(staff, [root, tip].map(|y| Point::new(placed.stem_x(), y)), STEM_WIDTH * placed.scale.sqrt());
        }
        if strokes > 0 {
            let x = if placed.has_stem() { placed.stem_x() } else { placed.middle_x() };
            let at = Point::new(x, placed.outer_y(side) + side.sign() * 1.9);
            canvas.glyph(staff, Symbol::tremolo(strokes), at, placed.scale, Ink::Print);
        }
    }
    crosses
}

/// The stem of a note on ledger lines reaches the staff's middle line.
fn to_middle_line(canvas: &Canvas, placed: &PlacedChord, tip: f32) -> f32 {
    let side = placed.stem_side();
    if placed.scale < 1.0 { tip } else { side.outer(tip, canvas.top(placed.outer_staff(side)) + STAFF_SPACES / 2.0) }
}

/// The outer edge of a group's first beam.
struct BeamLine {
    origin: Point,
    slope: f32,
    /// The side of the stems that it ends.
    side: Side,
}

impl BeamLine {
    fn y(&self, x: f32) -> f32 {
        self.origin.y + self.slope * (x - self.origin.x)
    }

    fn of(canvas: &Canvas, members: &[&PlacedChord]) -> Self {
        let (first, last) = (members[0], members[members.len() - 1]);
        let side = first.stem_side();
        let depth = members.iter().map(|placed| placed.chord.value.flags()).max().unwrap_or(1) as f32
            * BEAM_PITCH
            * first.scale;
        let origin = Point::new(first.stem_x(), 0.0);
        if members.iter().any(|placed| placed.is_up != first.is_up) {
            // The beams lie level, between the heads above them and those below.
            let edge = |side: Side| {
                let own = members.iter().filter(|placed| placed.stem_side() == side);
                own.map(|placed| placed.outer_y(side)).reduce(|a, b| side.outer(a, b)).unwrap_or(0.0)
            };
            let y = (edge(Side::Above) + edge(Side::Below) + side.sign() * depth) / 2.0;
            return Self { origin: origin + Point::y() * y, slope: 0.0, side };
        }
        let run = (last.stem_x() - first.stem_x()).max(0.5);
        let ends = [first, last].map(|placed| placed.outer_y(side));
        let is_concave =
            members.iter().any(|placed| (placed.outer_y(side) - side.outer(ends[0], ends[1])) * side.sign() > 0.0);
        let limit = (0.22 * run).min(1.25);
        let slope = if is_concave { 0.0 } else { (0.5 * (ends[1] - ends[0])).clamp(-limit, limit) / run };
        let needed = |placed: &&PlacedChord| {
            let tip = placed.outer_y(side) + side.sign() * (MIN_BEAMED_STEM * placed.scale + depth);
            to_middle_line(canvas, placed, tip) - slope * (placed.stem_x() - origin.x)
        };
        let y = members.iter().map(needed).reduce(|a, b| side.outer(a, b)).unwrap_or(0.0);
        Self { origin: origin + Point::y() * y, slope, side }
    }
}

fn draw_beams(canvas: &mut Canvas, chords: &mut [PlacedChord], group: &[usize]) {
    let members: Vec<&PlacedChord> = group.iter().map(|&index| &chords[index]).collect();
    let line = BeamLine::of(canvas, &members);
    let scale = members[0].scale;
    let inward = -line.side.sign() * scale;
    let mut staves: Vec<usize> = members.iter().map(|placed| placed.outer_staff(placed.stem_side())).collect();
    staves.sort_unstable();
    staves.dedup();
    let flags = |placed: &PlacedChord| placed.chord.value.flags();
    for level in 0..members.iter().map(|placed| flags(placed)).max().unwrap_or(0) {
        let mut first = 0;
        for run in members.chunk_by(|a, b| flags(a) > level && flags(b) > level) {
            let [mut left, mut right] = [run[0], run[run.len() - 1]].map(PlacedChord::stem_x);
            if let [only] = run {
                // A hook points towards the note that it shares its part of the beat with.
                let is_on_beat = (only.chord.at / (2.0 * only.chord.value.quarters())).fract() < SAME_QUARTERS;
                let points_right = first == 0 || is_on_beat && first + 1 < members.len();
                *(if points_right { &mut right } else { &mut left }) +=
                    if points_right { HOOK_LENGTH } else { -HOOK_LENGTH } * scale;
            }
            first += run.len();
            if flags(run[0]) > level {
                let offsets = [0.0, BEAM_THICKNESS].map(|edge| inward * (BEAM_PITCH * level as f32 + edge));
                draw_beam(canvas, &staves, &line, [left - STEM_WIDTH / 2.0, right + STEM_WIDTH / 2.0], offsets);
            }
        }
    }
    for &index in group {
        let placed = &mut chords[index];
        let through = if placed.stem_side() == line.side { 0.1 } else { BEAM_PITCH * flags(placed) as f32 - 0.35 };
        placed.tip = Some(line.y(placed.stem_x()) + inward * through);
    }
}

fn draw_beam(canvas: &mut Canvas, staves: &[usize], line: &BeamLine, [left, right]: [f32; 2], offsets: [f32; 2]) {
    let [top, bottom] = [offsets[0].min(offsets[1]), offsets[0].max(offsets[1])];
    let at = |x: f32, offset: f32| Point::new(x, line.y(x) + offset);
    canvas.add(Shape::Polygon([at(left, top), at(right, top), at(right, bottom), at(left, bottom)]), Ink::Print);
    for step in 0..(right - left).ceil() as usize {
        let [from, to] = [left + step as f32, right.min(left + step as f32 + 1.0)];
        let bounds = Bounds { min: at(from, top).inf(&at(to, top)), max: at(from, bottom).sup(&at(to, bottom)) };
        for &staff in staves {
            canvas.reserve(staff, bounds);
        }
    }
}
