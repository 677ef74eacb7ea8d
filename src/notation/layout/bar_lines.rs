//! Bar lines and repeat signs.

use super::canvas::Canvas;
use super::signatures;
use crate::notation::font::Symbol;
use crate::notation::shape::{Ink, Point, Shape};
use crate::notation::sheet::{BarLine, SheetBar};

const THIN: f32 = 0.16;
const THICK: f32 = 0.5;

/// Draws the changes of signature and the sign that opens a repeat. Returns where they end.
pub fn draw_opening(canvas: &mut Canvas, bar: &SheetBar) -> f32 {
    let x = signatures::draw_changes(canvas, bar);
    if !bar.repeat_starts {
        return x;
    }
    let x = if x > 0.0 { x + 0.8 } else { 0.0 };
    draw_heavy(canvas, x, 1.0, true);
    x + 1.7
}

pub fn draw_closing(canvas: &mut Canvas, bar: &SheetBar, width: f32) {
    match bar.bar_line {
        BarLine::Single => draw_line(canvas, width - THIN / 2.0, THIN),
        BarLine::Double => {
            draw_line(canvas, width - THIN / 2.0, THIN);
            draw_line(canvas, width - 0.6, THIN);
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
    draw_line(canvas, x + way * THICK / 2.0, THICK);
    draw_line(canvas, x + way * 0.95, THIN);
    for staff in (0..canvas.skylines.len()).filter(|_| has_dots) {
        for y in [1.5, 2.5] {
            let at = Point::new(x + way * 1.55 - Symbol::DOT.width() / 2.0, canvas.top(staff) + y);
            canvas.glyph(staff, Symbol::DOT, at, 1.0, Ink::Print);
        }
    }
}
