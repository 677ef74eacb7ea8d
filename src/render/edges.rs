//! Smooths a finished picture's edges, in the manner of Lottes's FXAA. Few pixels lie on one, and a shader without a graphics
//! card would do the same work for all.

use multiversion::multiversion;

use crate::motion::ease;

/// Neighbours whose brightness differs by more than this have an edge between them.
const LEAST_RISE: i16 = 17;
/// An edge is followed to these distances.
const REACHES: [usize; 6] = [1, 2, 4, 7, 11, 17];

/// A picture, and the room for smoothing it.
#[derive(Default)]
pub struct Smoother {
    pub rgba: Vec<u8>,
    brightness: Vec<i16>,
}

impl Smoother {
    /// Smooths the picture, which has rows of `width` pixels.
    pub fn smooth(&mut self, width: usize) -> &[u8] {
        let pixels = self.rgba.as_chunks_mut::<4>().0;
        measure(pixels, &mut self.brightness);
        let mixed = |[x, y]: [usize; 2]| {
            let (at, (other, share)) = (y * width + x, blend(&self.brightness, width, [x, y]));
            let weight = (256.0 * share) as u16;
            let mix =
                |own: u8, other: u8| ((u16::from(own) * (256 - weight) + u16::from(other) * weight + 128) >> 8) as u8;
            (at, std::array::from_fn(|channel| mix(pixels[at][channel], pixels[other][channel])))
        };
        let changes: Vec<(usize, [u8; 4])> = on_edges(&self.brightness, width).into_iter().map(mixed).collect();
        changes.into_iter().for_each(|(at, pixel)| pixels[at] = pixel);
        &self.rgba
    }
}

/// The edge of a dark thing against a clear background counts too.
#[multiversion(targets("x86_64+avx2"))]
fn measure(pixels: &[[u8; 4]], brightness: &mut Vec<i16>) {
    brightness.resize(pixels.len(), 0);
    for (own, &pixel) in brightness.iter_mut().zip(pixels) {
        let pixel = u32::from_le_bytes(pixel);
        *own = ((77 * (pixel & 255) + 154 * (pixel >> 8 & 255) + 26 * (pixel >> 16 & 255) + 102 * (pixel >> 24)) >> 8)
            as i16;
    }
}

/// The column and the row of each pixel that lies on an edge, apart from those on the picture's border.
#[multiversion(targets("x86_64+avx2"))]
fn on_edges(brightness: &[i16], width: usize) -> Vec<[usize; 2]> {
    let (mut found, inner) = (Vec::new(), width.saturating_sub(2));
    let mut marks = vec![0_u8; inner.next_multiple_of(8)];
    for y in (1..(brightness.len() / width).saturating_sub(1)).filter(|_| inner > 0) {
        let row = |at: usize| &brightness[at..][..inner];
        let first = y * width + 1;
        let (own, left, right, below, above) =
            (row(first), row(first - 1), row(first + 1), row(first - width), row(first + width));
        for (x, mark) in marks[..inner].iter_mut().enumerate() {
            let (least, most) =
                (left[x].min(right[x]).min(below[x]).min(above[x]), left[x].max(right[x]).max(below[x]).max(above[x]));
            *mark = u8::from((most - own[x]).max(own[x] - least) > LEAST_RISE);
        }
        for (start, &eight) in (1..).step_by(8).zip(marks.as_chunks().0) {
            let mut bits = u64::from_le_bytes(eight);
            while bits != 0 {
                found.push([start + bits.trailing_zeros() as usize / 8, y]);
                bits &= bits - 1;
            }
        }
    }
    found
}

/// The neighbour across the edge that the pixel lies on, and how much of its colour the pixel takes.
fn blend(brightness: &[i16], width: usize, [x, y]: [usize; 2]) -> (usize, f32) {
    let at = y * width + x;
    let rise_to = |other: usize| brightness[other] - brightness[at];
    let steeper = |one: usize, other: usize| if rise_to(one).abs() > rise_to(other).abs() { one } else { other };
    let other = steeper(steeper(at - 1, at + 1), steeper(at - width, at + width));
    let rise = rise_to(other);
    let (stride, room) = if other.abs_diff(at) == 1 {
        (width, [at - x, brightness.len() - width - (at - x)])
    } else {
        (1, [x, width - 1 - x])
    };

    // The edge is followed both ways, to where it steps to the next row of pixels.
    let follow = |way: isize, room: usize| {
        let mut end = (0, 0);
        for reach in REACHES {
            let along = |from: usize| brightness[from.wrapping_add_signed(way * (stride * reach).min(room) as isize)];
            end = (reach, along(at) + along(other) - brightness[at] - brightness[other]);
            if 2 * end.1.abs() > rise.abs() {
                break;
            }
        }
        end
    };
    let (back, on) = (follow(-1, room[0]), follow(1, room[1]));
    // The nearer a pixel is to a step towards its own side, the more of the other side's colour it takes.
    let (nearest, change) = if back.0 < on.0 { back } else { on };
    let is_towards = change.signum() == rise.signum();
    let share = if is_towards { 0.5 - (nearest as f32 - 0.5) / (back.0 + on.0 - 1) as f32 } else { 0.0 };
    let around: i16 = [at - 1, at + 1, at - width, at + width].into_iter().map(rise_to).sum();
    (other, share.max(0.3 * ease(0.25, 0.7, f32::from(around.abs()) / f32::from(4 * rise.abs()))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shallow_staircase_comes_nearer_to_its_true_slope() {
        const SIDE: usize = 64;
        for is_upright in [false, true] {
            let cover = |at: usize| {
                let [x, y] = if is_upright { [at / SIDE, at % SIDE] } else { [at % SIDE, at / SIDE] };
                (20.3 + x as f32 / 7.0 - y as f32).clamp(0.0, 1.0)
            };
            let rgba: Vec<u8> = (0..SIDE * SIDE).flat_map(|at| [255 * cover(at).round() as u8; 4]).collect();
            let error = |rgba: &[u8]| -> f32 {
                (0..SIDE * SIDE).map(|at| (f32::from(rgba[4 * at]) / 255.0 - cover(at)).powi(2)).sum()
            };
            let before = error(&rgba);
            let after = error(Smoother { rgba, ..Smoother::default() }.smooth(SIDE));
            assert!(after < 0.4 * before, "{after} {before}");
        }
        for width in [1, 2, 20, 40] {
            let rgba: Vec<u8> = (0..160).map(|at| (at * 97) as u8).collect();
            assert_eq!(Smoother { rgba: rgba.clone(), ..Smoother::default() }.smooth(width), rgba);
        }
    }
}
