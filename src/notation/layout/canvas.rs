//! What has been drawn of a bar, and how far that reaches above and below each staff.

use ab_glyph::Font;

use crate::notation::font::{STAFF_SPACES, Symbol, TEXT_FONT, em_units};
use crate::notation::shape::{Bounds, Ink, Item, Point, Shape};

/// The width of one step of a skyline.
const STEP: f32 = 0.25;

/// The width of `text` at an em of `size`.
pub fn text_width(text: &str, size: f32) -> f32 {
    let units: f32 = text.chars().map(|character| TEXT_FONT.h_advance_unscaled(TEXT_FONT.glyph_id(character))).sum();
    size * units / em_units(&TEXT_FONT)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Above,
    Below,
}

impl Side {
    pub fn of(is_above: bool) -> Self {
        if is_above { Self::Above } else { Self::Below }
    }

    /// The way in which y goes towards it.
    pub fn sign(self) -> f32 {
        if self == Self::Above { -1.0 } else { 1.0 }
    }

    /// Of two heights, the one that is further this way.
    pub fn outer(self, a: f32, b: f32) -> f32 {
        if self == Self::Above { a.min(b) } else { a.max(b) }
    }
}

/// The top and the bottom of all that belongs to one staff, step by step along the bar.
#[derive(Clone)]
pub struct Skyline {
    /// The y of the staff's top line.
    pub top: f32,
    steps: Vec<[f32; 2]>,
    /// The highest and the lowest y of all, the staff's own lines included.
    pub extent: [f32; 2],
}

impl Skyline {
    const EMPTY: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];

    fn range(left: f32, right: f32) -> std::ops::Range<usize> {
        (left / STEP) as usize..(right / STEP).ceil() as usize
    }

    fn add(&mut self, bounds: Bounds) {
        let range = Self::range(bounds.min.x, bounds.max.x);
        self.steps.resize(self.steps.len().max(range.end), Self::EMPTY);
        for step in self.steps.get_mut(range).into_iter().flatten().chain([&mut self.extent]) {
            *step = [step[0].min(bounds.min.y), step[1].max(bounds.max.y)];
        }
    }

    /// How far what is drawn from `left` to `right` reaches. With nothing there it is infinitely far the other way.
    pub fn edge(&self, side: Side, left: f32, right: f32) -> f32 {
        let range = Self::range(left, right);
        let steps = self.steps.iter().take(range.end).skip(range.start);
        steps.fold(Self::EMPTY[side as usize], |edge, step| side.outer(edge, step[side as usize]))
    }

    /// The same, but never within the staff.
    pub fn outside(&self, side: Side, left: f32, right: f32) -> f32 {
        side.outer(self.edge(side, left, right), self.top + STAFF_SPACES * side as usize as f32)
    }

    /// How far this reaches into the skyline of the staff `below`. It is negative if there is room between them.
    pub fn overlap_with(&self, below: &Self) -> f32 {
        let overlap = |step: usize| {
            let [left, right] = [step as f32 * STEP, (step + 1) as f32 * STEP];
            self.outside(Side::Below, left, right) - below.outside(Side::Above, left - STEP, right + STEP)
        };
        (0..self.steps.len().max(below.steps.len())).map(overlap).fold(f32::MIN, f32::max)
    }
}

/// Collects a bar's items.
pub struct Canvas {
    pub items: Vec<Item>,
    pub skylines: Vec<Skyline>,
}

impl Canvas {
    pub fn new(staves: usize, gap: f32) -> Self {
        let skyline = |staff: usize| {
            let top = staff as f32 * (STAFF_SPACES + gap);
            Skyline { top, steps: Vec::new(), extent: [top, top + STAFF_SPACES] }
        };
        Self { items: Vec::new(), skylines: (0..staves).map(skyline).collect() }
    }

    pub fn top(&self, staff: usize) -> f32 {
        self.skylines[staff].top
    }

    /// The y of the lowest staff's bottom line.
    pub fn bottom(&self) -> f32 {
        self.skylines.last().map_or(0.0, |last| last.top) + STAFF_SPACES
    }

    /// Adds a shape that nothing has to keep clear of.
    pub fn add(&mut self, shape: Shape, ink: Ink) {
        self.items.push(Item { shape, ink });
    }

    pub fn reserve(&mut self, staff: usize, bounds: Bounds) {
        self.skylines[staff].add(bounds);
    }

    pub fn glyph(&mut self, staff: usize, symbol: Symbol, at: Point, scale: f32, ink: Ink) -> Bounds {
        let bounds = symbol.bounds().scaled(scale).moved(at);
        self.add(Shape::Glyph { character: symbol.0, at, scale }, ink);
        self.reserve(staff, bounds);
        bounds
    }

    /// Draws glyphs one after the other from `at` on.
    pub fn glyphs(&mut self, staff: usize, symbols: &[Symbol], mut at: Point, scale: f32, ink: Ink) {
        for &symbol in symbols {
            self.glyph(staff, symbol, at, scale, ink);
            at.x += symbol.advance() * scale;
        }
    }

    pub fn line(&mut self, staff: usize, ends: [Point; 2], width: f32) {
        self.add(Shape::Line { ends, width }, Ink::Print);
        self.reserve(staff, Bounds::between(ends[0], ends[1]).grown(width / 2.0));
    }

    pub fn text(&mut self, staff: usize, text: &str, at: Point, size: f32, ink: Ink) {
        self.add(Shape::Text { text: text.into(), at, size }, ink);
        self.reserve(staff, text_bounds(text, size).moved(at));
    }

    /// The origin for something with `bounds` about it, which puts it at `x` and `clearance` outside all else.
    pub fn place(&self, staff: usize, side: Side, bounds: Bounds, x: f32, clearance: f32) -> Point {
        let edge = self.skylines[staff].outside(side, x + bounds.min.x, x + bounds.max.x);
        Point::new(x, edge + side.sign() * clearance - if side == Side::Above { bounds.max.y } else { bounds.min.y })
    }
}

pub fn text_bounds(text: &str, size: f32) -> Bounds {
    /// How far letters reach over and under their baseline, in ems.
    const REACH: [f32; 2] = [0.72, 0.15];
    Bounds { min: Point::new(0.0, -REACH[0] * size), max: Point::new(text_width(text, size), REACH[1] * size) }
}

/// The box of glyphs that stand one after the other.
pub fn row_bounds(symbols: &[Symbol], scale: f32) -> Bounds {
    let mut bounds = symbols.first().map(|first| first.bounds()).unwrap_or_default();
    let mut x = 0.0;
    for symbol in symbols {
        let own = symbol.bounds().moved(Point::x() * x);
        bounds = Bounds { min: bounds.min.inf(&own.min), max: bounds.max.sup(&own.max) };
        x += symbol.advance();
    }
    bounds.scaled(scale)
}
