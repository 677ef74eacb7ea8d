//! What the hand network is told about a line that plays alone: where its phrase lies on the keyboard.
//! Nothing else says whose it is.

use super::surroundings::PITCH_KNOTS;
use crate::fingering::features::Features;
use crate::fingering::strike::{REST_S, Strike};

const MAX_NOTES: usize = 32;
const COUNT_KNOTS: [f32; 6] = [0.0, 1.0, 3.0, 7.0, 15.0, 32.0];
const SHARE_KNOTS: [f32; 4] = [0.0, 0.1, 0.5, 1.0];

/// Describes the phrase around `strikes[index]`, as far as it is heard by `heard_s`.
pub fn describe(strikes: &[Strike], index: usize, heard_s: f64, out: &mut Features) {
    // A rest in one voice is no rest if the note before that is still held.
    let joins = |at: &usize| {
        let nearest = &strikes[at.saturating_sub(4)..*at];
        nearest.iter().any(|earlier| strikes[*at].onset_s - earlier.offset_s < REST_S)
    };
    let before = (1..=index).rev().take(MAX_NOTES).take_while(joins).count();
    let heard = (index + 1..strikes.len()).take(MAX_NOTES).take_while(|&at| strikes[at].onset_s <= heard_s);
    let after = heard.take_while(joins).count();
    // Among chords these inputs say little, except which piece it is, and the network would learn that.
    let phrase = &strikes[index - before..=index + after];
    let is_alone = !phrase.array_windows().any(|[a, b]| a.same_chord(b));
    for notes in [&strikes[index - before..=index], &strikes[index..=index + after]] {
        let pitches = notes.iter().map(|strike| f32::from(strike.key.pitch())).filter(|_| is_alone);
        out.soft(&COUNT_KNOTS, is_alone.then_some(notes.len() as f32 - 1.0));
        out.soft(&PITCH_KNOTS, pitches.clone().reduce(f32::min));
        out.soft(&PITCH_KNOTS, pitches.reduce(f32::max));
        let leaps = notes.array_windows().filter(|[a, b]| a.key.pitch().abs_diff(b.key.pitch()) > 7).count();
        out.soft(&SHARE_KNOTS, (is_alone && notes.len() > 1).then(|| leaps as f32 / (notes.len() - 1) as f32));
    }
}
