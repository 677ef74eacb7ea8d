//! Which way each stem points, and where the heads lie on it.

use std::collections::BTreeMap;

use super::canvas::Side;
use crate::notation::font::{STAFF_SPACES, Symbol};
use crate::notation::sheet::{Chord, Head, SAME_QUARTERS, SheetBar, Sign};

const SMALL_SCALE: f32 = 0.68;
pub const STEM_WIDTH: f32 = 0.12;
/// Heads whose heights are closer than this are a second apart at most, and would touch.
pub const TOUCHING: f32 = 0.75;

/// A chord on its way to the page.
pub struct PlacedChord<'a> {
    pub chord: &'a Chord,
    pub scale: f32,
    pub is_up: bool,
    /// The side that its voice keeps to, if its staff has others.
    pub voice_side: Option<Side>,
    /// For each head, its y, and how far it stands aside as one of a second.
    pub ys: Vec<f32>,
    pub asides: Vec<f32>,
    /// For each head, how far the origin of its accidental is from `x`.
    pub accidentals: Vec<f32>,
    /// The left edge of its heads, or of the rest.
    pub x: f32,
    /// How far from `x` its dots begin, and its arpeggio sign stands.
    pub dots_x: f32,
    pub roll_x: f32,
    /// Where its stem ends, once that is drawn.
    pub tip: Option<f32>,
    /// Whether it shares a beam with another.
    pub is_beamed: bool,
}

impl PlacedChord<'_> {
    pub fn head_width(&self) -> f32 {
        Symbol::head(self.chord.value.halvings).width() * self.scale
    }

    pub fn middle_x(&self) -> f32 {
        self.x + self.head_width() / 2.0
    }

    pub fn has_stem(&self) -> bool {
        !self.ys.is_empty() && self.chord.value.halvings > 0 && !self.chord.is_stemless
    }

    pub fn is_rolled(&self) -> bool {
        self.chord.signs.contains(&Sign::Roll)
    }

    pub fn stem_x(&self) -> f32 {
        self.x + if self.is_up { self.head_width() - STEM_WIDTH / 2.0 } else { STEM_WIDTH / 2.0 }
    }

    /// The y of its outermost head on `side`.
    pub fn outer_y(&self, side: Side) -> f32 {
        self.ys.iter().copied().reduce(|a, b| side.outer(a, b)).unwrap_or(0.0)
    }

    /// The staff of that head.
    pub fn outer_staff(&self, side: Side) -> usize {
        let staves = self.chord.heads.iter().map(|head| head.staff);
        if side == Side::Above { staves.min() } else { staves.max() }.unwrap_or(self.chord.staff)
    }

    pub fn stem_side(&self) -> Side {
        Side::of(self.is_up)
    }

    /// The side for what belongs at its heads: away from the stem, or else away from the other voice.
    pub fn free_side(&self) -> Side {
        self.voice_side.unwrap_or(Side::of(!self.is_up))
    }
}

pub fn prepare<'a>(bar: &SheetBar, chords: &'a [Chord], gap: f32) -> Vec<PlacedChord<'a>> {
    let top = |staff: usize| staff as f32 * (STAFF_SPACES + gap);
    let place = |chord: &'a Chord| {
        let y = |head: &Head| {
            let degree = head.spelling.degree() - 7 * i32::from(chord.octaves);
            top(head.staff) + (bar.clef_at(head.staff, chord.at).top_degree() - degree) as f32 / 2.0
        };
        PlacedChord {
            chord,
            scale: if chord.is_grace || chord.is_cue { SMALL_SCALE } else { 1.0 },
            is_up: true,
            voice_side: None,
            ys: chord.heads.iter().map(y).collect(),
            asides: vec![0.0; chord.heads.len()],
            accidentals: vec![0.0; chord.heads.len()],
            x: 0.0,
            dots_x: 0.0,
            roll_x: 0.0,
            tip: None,
            is_beamed: false,
        }
    };
    let mut placed: Vec<PlacedChord> = chords.iter().map(place).collect();
    part_voices(&mut placed);
    let mut groups = beam_groups(&placed);
    for &index in groups.iter().flatten() {
        placed[index].is_beamed = true;
    }
    groups.extend((0..placed.len()).filter(|&index| !placed[index].is_beamed).map(|index| vec![index]));
    for group in groups {
        direct_stems(&mut placed, &group, &top);
    }
    for chord in &mut placed {
        part_seconds(chord);
    }
    placed
}

/// The indices of the chords under each beam.
pub fn beam_groups(chords: &[PlacedChord]) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, placed) in chords.iter().enumerate().filter(|(_, it)| it.has_stem() && it.chord.value.flags() > 0) {
        if let Some(beam) = placed.chord.beam {
            groups.entry(beam).or_default().push(index);
        }
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// Where voices of one staff meet, the highest keeps above and the others below.
fn part_voices(chords: &mut [PlacedChord]) {
    /// The score's own stems say more than the pitches do, and count as so many spaces of height.
    const STEM_LEAN: f32 = 8.0;
    /// One voice on one staff: the sum of its heights with their number, and its time.
    struct Voice {
        heights: (f32, f32),
        span: [f64; 2],
    }
    let mut voices: BTreeMap<(usize, u16), Voice> = BTreeMap::new();
    for placed in chords.iter().filter(|placed| !placed.chord.is_grace && !placed.ys.is_empty()) {
        let Chord { staff, voice, at, length, is_stem_up, .. } = *placed.chord;
        let own = voices.entry((staff, voice)).or_insert(Voice { heights: (0.0, 0.0), span: [at, at] });
        let lean = is_stem_up.map_or(0.0, |is_up| STEM_LEAN * Side::of(is_up).sign());
        own.heights = (own.heights.0 + placed.ys[0] + lean, own.heights.1 + 1.0);
        own.span = [own.span[0].min(at), own.span[1].max(at + length)];
    }
    let height = |voice: &Voice| voice.heights.0 / voice.heights.1;
    for placed in chords {
        let Chord { staff, voice, at, length, .. } = *placed.chord;
        let meets =
            |other: &Voice| other.span[0] < at + length.max(1e-3) - SAME_QUARTERS && at < other.span[1] - SAME_QUARTERS;
        let others = voices.range((staff, 0)..=(staff, u16::MAX)).filter(|(key, other)| key.1 != voice && meets(other));
        let Some((&(_, other), highest)) = others.min_by(|a, b| height(a.1).total_cmp(&height(b.1))) else { continue };
        let own = voices.get(&(staff, voice)).map(height).filter(|&own| own != height(highest));
        let is_above = own.map_or(voice < other, |own| own < height(highest));
        placed.voice_side = Some(Side::of(placed.chord.is_stem_up.unwrap_or(is_above)));
    }
}

/// Sets the stems of one beam, or of one chord.
fn direct_stems(chords: &mut [PlacedChord], group: &[usize], top: &dyn Fn(usize) -> f32) {
    let members = || group.iter().map(|&index| &chords[index]);
    let staves = members().flat_map(|placed| &placed.chord.heads).map(|head| head.staff);
    let Some((first_staff, last_staff)) = staves.clone().min().zip(staves.max()) else { return };
    let middle = top(first_staff) + STAFF_SPACES / 2.0;
    let offsets = members().flat_map(|placed| &placed.ys).map(|y| y - middle);
    let lean = offsets.clone().fold(f32::MAX, f32::min) + offsets.clone().fold(f32::MIN, f32::max);
    let by_pitch = if lean == 0.0 { offsets.sum::<f32>() > 0.0 } else { lean > 0.0 };
    let by_voice = members().find_map(|placed| placed.voice_side).map(|side| side == Side::Above);
    let given = members().find_map(|placed| placed.chord.is_stem_up);
    for &index in group {
        let placed = &mut chords[index];
        let by_staff = (first_staff < last_staff && group.len() > 1).then_some(placed.chord.staff > first_staff);
        let by_grace = placed.chord.is_grace.then_some(true);
        placed.is_up = placed.chord.is_stem_up.or(by_staff).or(given).or(by_voice).or(by_grace).unwrap_or(by_pitch);
    }
}

/// Of two heads a step apart, the one further along the stem goes to its other side.
fn part_seconds(placed: &mut PlacedChord) {
    let aside = (placed.head_width() - STEM_WIDTH) * if placed.is_up { 1.0 } else { -1.0 };
    let mut order: Vec<usize> = (0..placed.ys.len()).collect();
    order.sort_by(|&a, &b| {
        (placed.ys[a] * placed.stem_side().sign()).total_cmp(&(placed.ys[b] * placed.stem_side().sign()))
    });
    for pair in order.windows(2) {
        if (placed.ys[pair[0]] - placed.ys[pair[1]]).abs() < TOUCHING && placed.asides[pair[0]] == 0.0 {
            placed.asides[pair[1]] = aside;
        }
    }
}
