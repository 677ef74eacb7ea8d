//! A picture to pixels, for videos.

use ab_glyph::{Font, FontRef, OutlineCurve};
use tiny_skia::{Color, FillRule, LineCap, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

use super::font::{MUSIC_FONT, STAFF_SPACES, TEXT_FONT, em_units};
use super::picture::Picture;
use super::shape::{Bounds, PAPER, Point, Shape, curve_points};

/// Opaque RGBA, with the top row first. A staff space takes `scale` pixels.
pub fn paint(picture: &Picture, [width, height]: [u32; 2], scale: f32) -> Vec<u8> {
    let Some(mut pixmap) = Pixmap::new(width, height) else { return Vec::new() };
    pixmap.fill(Color::from_rgba8(PAPER[0], PAPER[1], PAPER[2], 255));
    let transform = Transform::from_scale(scale, scale);
    for item in &picture.items {
        let [red, green, blue, alpha] = item.ink.colour();
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, alpha);
        let (path, line_width, is_filled) = outline(&item.shape);
        let Some(path) = path else { continue };
        if is_filled {
            pixmap.fill_path(&path, &paint, FillRule::Winding, transform, None);
        }
        if line_width > 0.0 {
            let stroke = Stroke { width: line_width, line_cap: LineCap::Butt, ..Stroke::default() };
            pixmap.stroke_path(&path, &paint, &stroke, transform, None);
        }
    }
    pixmap.take()
}

/// The path of a shape, the width of the line along it, and whether it is filled.
fn outline(shape: &Shape) -> (Option<Path>, f32, bool) {
    /// The text's font is light, and is made bolder by this share of its size.
    const EMBOLDEN: f32 = 0.025;
    let mut path = PathBuilder::new();
    let (line_width, is_filled) = match *shape {
        Shape::Glyph { character, at, scale } => {
            add_glyph(&mut path, &MUSIC_FONT, character, at, STAFF_SPACES * scale);
            (0.0, true)
        }
        Shape::Text { ref text, mut at, size } => {
            for character in text.chars() {
                at.x += add_glyph(&mut path, &TEXT_FONT, character, at, size);
            }
            (EMBOLDEN * size, true)
        }
        Shape::Line { ends, width } => {
            add_points(&mut path, ends);
            (width, false)
        }
        Shape::Polygon(corners) => {
            add_points(&mut path, corners);
            (0.0, true)
        }
        Shape::Curve(points) => {
            let edge =
                |way: f32| curve_points(points).map(move |(point, width)| point + Point::y() * (way * width / 2.0));
            let back: Vec<Point> = edge(1.0).collect();
            add_points(&mut path, edge(-1.0).chain(back.into_iter().rev()));
            (0.03, true)
        }
        Shape::Frame { bounds, radius, is_filled } => {
            add_frame(&mut path, bounds, radius);
            (if is_filled { 0.0 } else { Shape::FRAME_WIDTH }, is_filled)
        }
    };
    (path.finish(), line_width, is_filled)
}

fn add_points(path: &mut PathBuilder, points: impl IntoIterator<Item = Point>) {
    for point in points {
        if path.is_empty() { path.move_to(point.x, point.y) } else { path.line_to(point.x, point.y) }
    }
}

fn add_frame(path: &mut PathBuilder, Bounds { min, max }: Bounds, radius: f32) {
    let corners = [min, Point::new(max.x, min.y), max, Point::new(min.x, max.y)];
    for (index, corner) in corners.into_iter().enumerate() {
        let [from, to] = [3, 1].map(|turn| corner + (corners[(index + turn) % 4] - corner).cap_magnitude(radius));
        add_points(path, [from]);
        path.quad_to(corner.x, corner.y, to.x, to.y);
    }
    path.close();
}

/// Returns how far the glyph moves the pen.
fn add_glyph(path: &mut PathBuilder, font: &FontRef, character: char, origin: Point, em: f32) -> f32 {
    let id = font.glyph_id(character);
    let per_unit = em / em_units(font);
    let at = |point: ab_glyph::Point| origin + Point::new(point.x, -point.y) * per_unit;
    let mut pen = None;
    for curve in font.outline(id).into_iter().flat_map(|outline| outline.curves) {
        let [first, second, third, last] = match curve {
            OutlineCurve::Line(a, b) => [a, a, b, b].map(at),
            OutlineCurve::Quad(a, b, c) => [at(a), at(a).lerp(&at(b), 2.0 / 3.0), at(c).lerp(&at(b), 2.0 / 3.0), at(c)],
            OutlineCurve::Cubic(a, b, c, d) => [a, b, c, d].map(at),
        };
        if pen.replace(last) != Some(first) {
            path.move_to(first.x, first.y);
        }
        path.cubic_to(second.x, second.y, third.x, third.y, last.x, last.y);
    }
    font.h_advance_unscaled(id) * per_unit
}
