//! Heads with their ledger lines, accidentals and dots, and rests.

use std::ops::Range;

use super::canvas::{Canvas, Side};
use super::chords::PlacedChord;
use super::columns::DOT_STEP;
use crate::notation::font::{STAFF_SPACES, Symbol};
use crate::notation::shape::{Bounds, Ink, Point};
use crate::notation::sheet::{Head, Rest};

const LEDGER_WIDTH: f32 = 0.16;
const LEDGER_OVERHANG: f32 = 0.33;

/// A head where it is drawn.
#[derive(Clone, Copy)]
pub struct PlacedHead {
    pub head: Head,
    /// The index of its chord in the bar.
    pub chord: usize,
    pub at: f64,
    pub bounds: Bounds,
    /// The index of its glyph among the bar's items.
    pub item: usize,
    /// Where its finger's number is, if it has one.
    pub label: Option<Bounds>,
}

/// `inside` is the part of the bar that is left for music. Returns the heads, chord by chord.
pub fn draw(canvas: &mut Canvas, chords: &[PlacedChord], inside: Range<f32>) -> Vec<PlacedHead> {
    let mut heads = Vec::new();
    for (index, placed) in chords.iter().enumerate() {
        let mut dot_ys: Vec<f32> = Vec::new();
        let first = heads.len();
        for (place, &head) in placed.chord.heads.iter().enumerate() {
            let at = Point::new(placed.x + placed.asides[place], placed.ys[place]);
            draw_ledger_lines(canvas, head.staff, at, placed);
            if head.has_accidental {
                let origin = Point::new(placed.x + placed.accidentals[place], at.y);
                canvas.glyph(head.staff, Symbol::accidental(head.spelling.alter), origin, placed.scale, Ink::Print);
            }
            let item = canvas.items.len();
            let bounds =
                canvas.glyph(head.staff, Symbol::head(placed.chord.value.halvings), at, placed.scale, Ink::Print);
            heads.push(PlacedHead { head, chord: index, at: placed.chord.at, bounds, item, label: None });
        }
        // A dot stands in a space: above a head that is on a line, unless that is taken or its voice is the lower.
        for (head, &y) in heads[first..].iter().zip(&placed.ys).rev() {
            let is_on_line = (y - canvas.top(head.head.staff)).fract() == 0.0;
            let lean = if placed.voice_side == Some(Side::Below) { 0.5 } else { -0.5 };
            let choices = if is_on_line { [y + lean, y - lean] } else { [y, y + 1.0] };
            if let Some(y) = choices.into_iter().find(|y| !dot_ys.contains(y)) {
                dot_ys.push(y);
                draw_dots(canvas, head.head.staff, placed, y);
            }
        }
        if placed.is_rolled() && !placed.ys.is_empty() {
            draw_roll(canvas, placed);
        }
    }
    for placed in chords.iter().filter(|placed| placed.chord.rest.is_some()) {
        draw_rest(canvas, placed, &inside);
    }
    heads
}

fn draw_ledger_lines(canvas: &mut Canvas, staff: usize, at: Point, placed: &PlacedChord) {
    let top = canvas.top(staff);
    let above = (1..=(top - at.y) as i32).map(|line| top - line as f32);
    let below = (1..=(at.y - top - STAFF_SPACES) as i32).map(|line| top + STAFF_SPACES + line as f32);
    let overhang = LEDGER_OVERHANG * placed.scale;
    for y in above.chain(below) {
        let ends = [at.x - overhang, at.x + placed.head_width() + overhang].map(|x| Point::new(x, y));
        canvas.line(staff, ends, LEDGER_WIDTH);
    }
}

fn draw_dots(canvas: &mut Canvas, staff: usize, placed: &PlacedChord, y: f32) {
    for dot in 0..placed.chord.value.dots {
        let at = Point::new(placed.x + placed.dots_x + DOT_STEP * f32::from(dot), y);
        canvas.glyph(staff, Symbol::DOT, at, placed.scale, Ink::Print);
    }
}

/// The wavy line of an arpeggio.
fn draw_roll(canvas: &mut Canvas, placed: &PlacedChord) {
    const HALF_WAVE: f32 = 0.5;
    let top = placed.outer_y(Side::Above) - 0.75;
    let count = ((placed.outer_y(Side::Below) + 0.75 - top) / HALF_WAVE).round() as usize;
    let corner = |turn: usize| {
        Point::new(
            placed.x + placed.roll_x + if turn.is_multiple_of(2) { 0.2 } else { -0.2 },
            top + HALF_WAVE * turn as f32,
        )
    };
    for turn in 0..count {
        canvas.line(placed.chord.staff, [corner(turn), corner(turn + 1)], if turn % 2 == 0 { 0.12 } else { 0.26 });
    }
}

/// A rest stands in the middle of its staff, or as far to its voice's side as the other voice demands.
fn draw_rest(canvas: &mut Canvas, placed: &PlacedChord, inside: &Range<f32>) {
    let staff = placed.chord.staff;
    let halvings = if placed.chord.rest == Some(Rest::Plain) { placed.chord.value.halvings } else { 0 };
    let symbol = if placed.chord.rest == Some(Rest::Simile) { Symbol::SIMILE } else { Symbol::rest(halvings) };
    let x = if placed.chord.rest == Some(Rest::Plain) {
        placed.x
    } else {
        (inside.start + inside.end - symbol.width()) / 2.0
    };
    let top = canvas.top(staff);
    let mut y = top + if symbol == Symbol::rest(0) { 1.0 } else { 2.0 };
    if let Some(side) = placed.voice_side {
        let bounds = symbol.bounds();
        let edge = canvas.skylines[staff].edge(side, x - 0.2, x + bounds.max.x + 0.2);
        let inner = if side == Side::Above { bounds.max.y } else { bounds.min.y };
        y += side.sign() * (side.sign() * (edge - y - inner) + 0.3).ceil().max(1.0);
    }
    let bounds = canvas.glyph(staff, symbol, Point::new(x, y), placed.scale, Ink::Print);
    if symbol != Symbol::SIMILE && halvings <= 1 && !(top..=top + STAFF_SPACES).contains(&y) {
        canvas.line(staff, [bounds.min.x - 0.4, bounds.max.x + 0.4].map(|x| Point::new(x, y)), LEDGER_WIDTH);
    }
    if placed.chord.rest == Some(Rest::Plain) {
        draw_dots(canvas, staff, placed, y - 0.5);
    }
}
