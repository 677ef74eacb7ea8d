//! Plays a score as a person or a sequencer would, once or several times over.

use fastrand::Rng;

use super::random::{chance, pick, weighted};
use super::score::GeneratedScore;
use crate::piano::{Note, as_played};

/// A piece is repeated only while its notes stay within this number.
const MAX_NOTES: usize = 240;

/// How a player treats the written times.
struct PlayingStyle {
    /// The largest time by which an onset is early or late.
    jitter_s: f64,
    /// The share of its last beat for which a note is held. Above 1, notes overlap.
    gate: f64,
    /// The largest time by which a release is late, on top of the gate.
    overlap_s: f64,
    velocity: u8,
    /// The largest difference of one note's velocity from `velocity`.
    velocity_spread: u8,
}

impl PlayingStyle {
    fn random(rng: &mut Rng) -> Self {
        let is_person = rng.bool();
        let detached = 0.4 + 0.6 * rng.f64();
        let overlapping = if is_person { 1.0 } else { 1.0 + 0.2 * rng.f64() };
        Self {
            jitter_s: if is_person { 0.004 + 0.02 * rng.f64() } else { 0.0 },
            gate: weighted(rng, &[(1.0, 4), (detached, 3), (overlapping, 3)]),
            overlap_s: if is_person { 0.08 * rng.f64() } else { 0.0 },
            // A file that has no velocities is read as 64.
            velocity: if rng.bool() { 64 } else { rng.u8(40..=110) },
            velocity_spread: if is_person { pick(rng, &[0, 6, 14]) } else { 0 },
        }
    }
}

/// Plays `score` up to three times, at a random tempo and in a random style. The score must fit the
/// keyboard. The notes come in order of time.
pub fn perform(score: &GeneratedScore, rng: &mut Rng) -> Vec<Note> {
    let beat_s = score.min_beat_s * (score.max_beat_s / score.min_beat_s).powf(rng.f64());
    let style = PlayingStyle::random(rng);
    let playings = weighted(rng, &[(1, 5), (2, 3), (3, 1)]).min(MAX_NOTES / score.notes.len()).max(1);
    // Only music in whole bars is looped without a rest, and not if that would repeat its last key.
    let is_in_bars = score.end_beat() % 4.0 == 0.0 || score.end_beat() % 3.0 == 0.0;
    let ends_as_it_begins = score.notes.first().map(|note| note.pitch) == score.notes.last().map(|note| note.pitch);
    let rest_s = if is_in_bars && !ends_as_it_begins && chance(rng, 0.4) { 0.0 } else { 0.4 * 7_f64.powf(rng.f64()) };
    let period_s = score.end_beat() * beat_s + rest_s;

    // Now and then, slow chords are spread from the bass up.
    let spread_s = if beat_s > 0.4 && chance(rng, score.spread_share) { 0.008 * 9_f64.powf(rng.f64()) } else { 0.0 };

    let mut notes = Vec::with_capacity(playings * score.notes.len());
    for start_s in (0..playings).map(|playing| playing as f64 * period_s) {
        for written in &score.notes {
            let due_s = start_s + written.beat * beat_s;
            let below = score
                .notes
                .iter()
                .filter(|other| spread_s > 0.0 && other.beat == written.beat && other.pitch < written.pitch);
            let onset_s =
                due_s + spread_s * below.count() as f64 + style.jitter_s.min(beat_s / 6.0) * (rng.f64() - rng.f64());
            let held_beats = written.beats + written.beats.min(1.0) * (style.gate - 1.0);
            let offset_s = due_s + held_beats * beat_s + style.overlap_s * rng.f64();
            notes.push(Note {
                velocity: style.velocity - style.velocity_spread + rng.u8(..=2 * style.velocity_spread),
                hand: Some(written.hand),
                finger: written.finger,
                ..Note::new(onset_s, offset_s.max(onset_s + 0.03), written.pitch as u8)
            });
        }
    }
    notes.sort_by(|a, b| a.onset_s.total_cmp(&b.onset_s));
    if style.jitter_s + spread_s > 0.0 {
        lift_before_repeats(&mut notes, 0.03 + 0.07 * rng.f64());
    }
    as_played(&notes)
}

/// Ends each note `lift_s` before its key is struck again, but no sooner than halfway there.
fn lift_before_repeats(notes: &mut [Note], lift_s: f64) {
    let mut next_onsets_s = [f64::INFINITY; 128];
    for note in notes.iter_mut().rev() {
        let next_s = std::mem::replace(&mut next_onsets_s[usize::from(note.pitch)], note.onset_s);
        note.offset_s = note.offset_s.min((next_s - lift_s).max((note.onset_s + next_s) / 2.0));
    }
}
