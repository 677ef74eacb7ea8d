//! What frames the notes: staff lines, clefs, key and time signatures, bar lines and repeat signs.

use super::canvas::{Canvas, row_bounds};
use crate::notation::font::{STAFF_SPACES, Symbol};
use crate::notation::shape::{Ink, Point, Shape};
use crate::notation::sheet::{BarLine, Clef, ClefSign, SheetBar, Signature};

const CHANGE_SCALE: f32 = 0.78;
const ACCIDENTAL_STEP: f32 = 1.05;
const GAP: f32 = 0.7;
/// Where the staves begin, after the brace, and where the key does.
const STAVES_X: f32 = 1.6;
const KEY_X: f32 = STAVES_X + 4.0;
const METRE_WIDTH: f32 = 3.4;
const THIN_LINE: f32 = 0.16;
const THICK_LINE: f32 = 0.5;
/// The width of a double bar line.
pub const DOUBLE_BAR: f32 = 0.6;
const BRACE: char = '\u{E000}';

/// The width of the left edge, for keys of up to so many `accidentals`.
pub fn header_width(accidentals: u8) -> f32 {
    KEY_X + ACCIDENTAL_STEP * f32::from(accidentals) + METRE_WIDTH
}

/// The brace and all that holds at the left edge.
pub fn draw_header(canvas: &mut Canvas, signature: &Signature, width: f32) {
    let bottom = canvas.bottom();
    for staff in 0..signature.clefs.len() {
        draw_lines(canvas, staff, [STAVES_X, width]);
        draw_clef(canvas, staff, signature.clefs[staff], STAVES_X + 0.7, 1.0);
    }
    canvas.add(Shape::Line { ends: [0.0, bottom].map(|y| Point::new(STAVES_X, y)), width: 0.18 }, Ink::Print);
    if signature.clefs.len() > 1 {
        // The glyph is as high as one staff.
        let brace = Shape::Glyph { character: BRACE, at: Point::new(0.2, bottom), scale: bottom / STAFF_SPACES };
        canvas.add(brace, Ink::Print);
    }
    let x = KEY_X + draw_key(canvas, signature, 0, KEY_X);
    draw_metre(canvas, signature, x + 0.3);
}

pub fn draw_lines(canvas: &mut Canvas, staff: usize, xs: [f32; 2]) {
    for line in 0..5 {
        let y = canvas.top(staff) + line as f32;
        canvas.add(Shape::Line { ends: xs.map(|x| Point::new(x, y)), width: 0.11 }, Ink::Faint);
    }
}

/// Draws what differs from the bar before, and returns where that ends.
fn draw_changes(canvas: &mut Canvas, bar: &SheetBar) -> f32 {
    let Some(before) = &bar.before else { return 0.0 };
    let now = &bar.signature;
    let changed = now.clefs.iter().zip(&before.clefs).enumerate().filter(|(_, (now, before))| now != before);
    let widths = changed.map(|(staff, (&clef, _))| GAP + draw_clef_change(canvas, staff, clef, GAP));
    let mut x = widths.fold(0.0, f32::max);
    if now.fifths != before.fifths {
        x += GAP + draw_key(canvas, now, before.fifths, x + GAP);
    }
    if (now.metre, now.metre_sign) != (before.metre, before.metre_sign) {
        x += GAP + draw_metre(canvas, now, x + GAP);
    }
    x
}

/// Returns its width.
pub fn draw_clef_change(canvas: &mut Canvas, staff: usize, clef: Clef, x: f32) -> f32 {
    draw_clef(canvas, staff, clef, x, CHANGE_SCALE)
}

fn draw_clef(canvas: &mut Canvas, staff: usize, clef: Clef, x: f32, scale: f32) -> f32 {
    let symbol = match (clef.sign, clef.octaves) {
        (ClefSign::G, ..0) => Symbol::G_CLEF_LOW,
        (ClefSign::G, 0) => Symbol::G_CLEF,
        (ClefSign::G, _) => Symbol::G_CLEF_HIGH,
        (ClefSign::F, ..0) => Symbol::F_CLEF_LOW,
        (ClefSign::F, 0) => Symbol::F_CLEF,
        (ClefSign::F, _) => Symbol::F_CLEF_HIGH,
        (ClefSign::C, _) => Symbol::C_CLEF,
    };
    let at = Point::new(x, canvas.top(staff) + f32::from(5 - clef.line));
    canvas.glyph(staff, symbol, at, scale, Ink::Print).max.x - x
}

/// How many lines and spaces below the top line each sharp or flat of a key stands.
fn key_places(clef: Clef, fifths: i8) -> impl Iterator<Item = i32> {
    /// F, the first sharp, and B, the first flat, as degrees. Each next is a fifth above or below.
    const FIRST: [i32; 2] = [3, 6];
    let is_flat = usize::from(fifths < 0);
    // They keep within seven steps, whose highest is a step above the first sharp or three above the first flat.
    let first = (clef.top_degree() - FIRST[is_flat]).rem_euclid(7);
    let highest = if fifths < 0 { if first < 3 { first + 4 } else { first - 3 }.min(3) } else { (first - 1).min(1) };
    let step = if fifths < 0 { 4 } else { 3 };
    (0..i32::from(fifths.unsigned_abs().min(7)))
        .map(move |count| highest + (first + step * count - highest).rem_euclid(7))
}

/// Draws the key, after naturals if it has fewer signs than the `old` one had. Returns its width.
fn draw_key(canvas: &mut Canvas, signature: &Signature, old: i8, x: f32) -> f32 {
    let new = signature.fifths;
    let kept = if new.signum() == old.signum() { new.unsigned_abs().into() } else { 0 };
    let mut width = 0.0;
    for (staff, &clef) in signature.clefs.iter().enumerate() {
        let naturals = key_places(clef, old).skip(kept).map(|place| (place, 0));
        width = 0.0;
        for (place, alter) in naturals.chain(key_places(clef, new).map(|place| (place, new.signum()))) {
            let at = Point::new(x + width, canvas.top(staff) + place as f32 / 2.0);
            canvas.glyph(staff, Symbol::accidental(alter), at, 1.0, Ink::Print);
            width += ACCIDENTAL_STEP;
        }
    }
    width
}

/// Returns its width.
fn draw_metre(canvas: &mut Canvas, signature: &Signature, x: f32) -> f32 {
    let Some(metre) = signature.metre else { return 0.0 };
    let rows = match signature.metre_sign {
        Some(sign) => vec![(vec![sign], STAFF_SPACES / 2.0)],
        None => vec![(Symbol::metre_digits(metre.count), 1.0), (Symbol::metre_digits(metre.unit), 3.0)],
    };
    let width = rows.iter().map(|(row, _)| row_bounds(row, 1.0).max.x).fold(0.0, f32::max);
    for staff in 0..signature.clefs.len() {
        for (row, y) in &rows {
            let at = Point::new(x + (width - row_bounds(row, 1.0).max.x) / 2.0, canvas.top(staff) + y);
            canvas.glyphs(staff, row, at, 1.0, Ink::Print);
        }
    }
    width
}

/// Draws the changes of signature and the sign that opens a repeat. Returns where they end.
pub fn draw_opening(canvas: &mut Canvas, bar: &SheetBar) -> f32 {
    let x = draw_changes(canvas, bar);
    if !bar.repeat_starts {
        return x;
    }
    let x = if x > 0.0 { x + 0.8 } else { 0.0 };
    draw_heavy(canvas, x, 1.0, true);
    x + 1.7
}

pub fn draw_closing(canvas: &mut Canvas, bar: &SheetBar, width: f32) {
    match bar.bar_line {
        BarLine::Single => draw_line(canvas, width - THIN_LINE / 2.0, THIN_LINE),
        BarLine::Double => {
            draw_line(canvas, width - THIN_LINE / 2.0, THIN_LINE);
            draw_line(canvas, width - DOUBLE_BAR, THIN_LINE);
        }
        BarLine::Final | BarLine::Repeat => draw_heavy(canvas, width, -1.0, bar.bar_line == BarLine::Repeat),
    }
}

fn draw_line(canvas: &mut Canvas, x: f32, width: f32) {
    let ends = [0.0, canvas.bottom()].map(|y| Point::new(x, y));
    canvas.add(Shape::Line { ends, width }, Ink::Print);
}

/// A thick line at `x`, and then a thin one and perhaps dots, towards the right for a `way` of 1.
fn draw_heavy(canvas: &mut Canvas, x: f32, way: f32, has_dots: bool) {
    const THIN_LINE_X: f32 = 0.95;
    const DOTS_X: f32 = 1.55;
    draw_line(canvas, x + way * THICK_LINE / 2.0, THICK_LINE);
    draw_line(canvas, x + way * THIN_LINE_X, THIN_LINE);
    for staff in (0..canvas.skylines.len()).filter(|_| has_dots) {
        for y in [1.5, 2.5] {
            let at = Point::new(x + way * DOTS_X - Symbol::DOT.width() / 2.0, canvas.top(staff) + y);
            canvas.glyph(staff, Symbol::DOT, at, 1.0, Ink::Print);
        }
    }
}
