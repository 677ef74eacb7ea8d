//! The labels' letters, drawn once into an atlas.

use std::sync::LazyLock;

use ab_glyph::{Font, ScaleFont, point};

use crate::notation::TEXT_FONT;

const CHARACTERS: &str = "0123456789ABCDEFG#bXPedal";
/// The side of a cell.
pub const CELL_PX: usize = 64;
const FONT_PX: f32 = 56.0;
/// The font is light. Its strokes are widened by this on each side, to be read at small sizes.
const EMBOLDEN_PX: f32 = 2.3;

/// One row of square cells, each with a character in its middle.
pub struct Atlas {
    /// One byte a pixel, row by row from the top.
    pub coverage: Vec<u8>,
    /// How far each character advances the pen, in cells.
    advances: Vec<f32>,
}

/// The one atlas, drawn on first use.
pub static ATLAS: LazyLock<Atlas> = LazyLock::new(Atlas::new);

impl Atlas {
    pub const CELLS: usize = CHARACTERS.len();

    fn new() -> Self {
        let font = &*TEXT_FONT;
        let scaled = font.as_scaled(FONT_PX);
        let width = Self::CELLS * CELL_PX;
        let mut atlas = Self { coverage: vec![0; width * CELL_PX], advances: Vec::new() };
        let height_px =
            font.outline_glyph(scaled.scaled_glyph('E')).map_or(0.0, |outline| outline.px_bounds().height());
        for (cell, character) in CHARACTERS.chars().enumerate() {
            let mut glyph = scaled.scaled_glyph(character);
            let advance_px = scaled.h_advance(glyph.id);
            atlas.advances.push((advance_px + EMBOLDEN_PX) / CELL_PX as f32);
            glyph.position = point((CELL_PX as f32 - advance_px) / 2.0, (CELL_PX as f32 + height_px) / 2.0);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, ink| {
                for (dx, dy) in (-3..=3).flat_map(|dx| (-3..=3).map(move |dy| (dx as f32, dy as f32))) {
                    let ink = ink * (EMBOLDEN_PX + 0.5 - dx.hypot(dy)).clamp(0.0, 1.0);
                    let [x, y] =
                        [corner.x + x as f32 + dx, corner.y + y as f32 + dy].map(|px| (px as usize).min(CELL_PX - 1));
                    let pixel = &mut atlas.coverage[y * width + cell * CELL_PX + x];
                    *pixel = (*pixel).max((255.0 * ink) as u8);
                }
            });
        }
        atlas
    }

    /// A character's cell and its advance, if the atlas has it.
    pub fn find(&self, character: char) -> Option<(usize, f32)> {
        CHARACTERS.find(character).map(|cell| (cell, self.advances[cell]))
    }
}
