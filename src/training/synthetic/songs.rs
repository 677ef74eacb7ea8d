//! Generators that put whole pieces together from tunes and accompaniments.

use fastrand::Rng;

use super::accompaniment::Progression;
use super::method_book;
use super::random::{any_hand, chance, pick, weighted};
use super::score::{GeneratedNote, GeneratedScore, unfingered};
use super::tunes::Tune;
use crate::piano::Hand::{self, Left, Right};

/// An empty score for 60 to 240 beats a minute.
pub fn moderate_score() -> GeneratedScore {
    GeneratedScore::new(0.25, 1.0)
}

pub fn random_tune(progression: &Progression, rng: &mut Rng) -> Tune {
    Tune::random(progression.key, progression.chords.len(), progression.metre, rng)
}

/// A tune for one hand, which is more often the right.
pub fn lone_tune(rng: &mut Rng) -> GeneratedScore {
    let progression = Progression::random(rng);
    let mut score = moderate_score();
    let hand = weighted(rng, &[(Right, 2), (Left, 1)]);
    random_tune(&progression, rng).write(&mut score, hand, 60, None);
    score.place_alone(hand, rng);
    score
}

/// A tune for both hands, one or two octaves apart.
pub fn tune_in_unison(rng: &mut Rng) -> GeneratedScore {
    let progression = Progression::random(rng);
    let mut score = moderate_score();
    let tune = random_tune(&progression, rng);
    tune.write(&mut score, Left, pick(rng, &[36, 48, 48]), None);
    tune.write(&mut score, Right, 60, None);
    score
}

/// The right hand's chords, or one of the left hand's patterns, with nothing else.
pub fn lone_accompaniment(rng: &mut Rng) -> GeneratedScore {
    let progression = Progression::random(rng);
    let mut score = moderate_score();
    match rng.u8(..13) {
        0..2 => progression.write_block_chords(&mut score, Right, rng.i32(59..70), rng),
        2 => progression.write_broken_chords(&mut score, Right, rng.i32(60..74), rng),
        3..5 => progression.write_left_voicings(&mut score, rng),
        _ => progression.write_bass(&mut score, rng.i32(29..=42), rng),
    }
    score
}

/// Adds a bass pattern, and lowers it by octaves until it stays below the right hand's notes.
fn add_bass(progression: &Progression, score: &mut GeneratedScore, rng: &mut Rng) {
    let mut bass = moderate_score();
    progression.write_bass(&mut bass, rng.i32(29..=46), rng);
    let overlaps = |bass: &GeneratedScore| {
        let is_above = |low: &GeneratedNote| {
            score.notes.iter().any(|high| high.pitch <= low.pitch && (high.beat - low.beat).abs() < 2.0)
        };
        bass.notes.iter().any(is_above)
    };
    while overlaps(&bass) {
        bass.transpose(-12);
    }
    // Sometimes one hand begins alone.
    match rng.u8(..10) {
        0 => bass.notes.retain(|note| note.beat >= progression.metre as f64),
        1 => score.notes.retain(|note| note.beat >= progression.metre as f64),
        _ => {}
    }
    score.notes.extend(bass.notes);
    (score.min_beat_s, score.max_beat_s) = (bass.min_beat_s, bass.max_beat_s);
}

/// A tune over a bass pattern. Now and then it is doubled in thirds, sixths or octaves.
pub fn tune_with_bass(rng: &mut Rng) -> GeneratedScore {
    let progression = Progression::random(rng);
    let mut score = moderate_score();
    let doubled = weighted(rng, &[(None, 12), (Some(2), 1), (Some(5), 1), (Some(7), 1)]);
    let floor = rng.i32(58..=68) + doubled.unwrap_or(0);
    random_tune(&progression, rng).write(&mut score, Right, floor, doubled);
    add_bass(&progression, &mut score, rng);
    score
}

/// A tune that comes in over the left hand's close chords.
pub fn tune_over_voicings(rng: &mut Rng) -> GeneratedScore {
    let progression = Progression::random(rng);
    let mut score = moderate_score();
    random_tune(&progression, rng).write(&mut score, Right, rng.i32(66..=72), None);
    let entry = pick(rng, &[0.0, 0.5, 1.0, 2.0]);
    score.notes.retain(|note| note.beat >= entry);
    progression.write_left_voicings(&mut score, rng);
    score
}

/// Block chords or broken chords over a bass pattern.
pub fn chords_with_bass(rng: &mut Rng) -> GeneratedScore {
    let progression = Progression::random(rng);
    let mut score = moderate_score();
    if chance(rng, 0.65) {
        progression.write_block_chords(&mut score, Right, rng.i32(55..69), rng);
    } else {
        progression.write_broken_chords(&mut score, Right, rng.i32(54..70), rng);
    }
    add_bass(&progression, &mut score, rng);
    score
}

/// Each chord rises through the left hand and on through the right.
pub fn shared_arpeggios(rng: &mut Rng) -> GeneratedScore {
    let progression = Progression::random(rng);
    let mut score = GeneratedScore::new(0.13, 0.45);
    // The left hand's tones of the chord: 0 is the root, and 3 its octave.
    let lower: &[i32] = pick(rng, &[&[0, 2, 3][..], &[0, 2, 3], &[0, 3, 4], &[0, 2], &[0, 1], &[0, 1, 2], &[0, 3]]);
    let floor = rng.i32(52..=58) - 4 * lower[lower.len() - 1] - rng.i32(0..4);
    let (upper_size, upper_times) = pick(rng, &[(3, 1), (3, 2), (4, 1), (4, 1)]);
    let holds_bass = chance(rng, 0.35);
    let ends_on_step = rng.bool();
    let last_beats = pick(rng, &[1.0, 1.0, 2.0, 3.0]);
    let times = pick(rng, &[1, 1, 2]);
    // The next bass note may come with the right hand's last note, or after it.
    let overlap_beats = if last_beats > 1.0 && chance(rng, 0.7) { last_beats } else { 0.0 };
    for chord in progression.chords.iter().flat_map(|chord| std::iter::repeat_n(chord, times)) {
        let start = (score.end_beat() - overlap_beats).max(0.0);
        let tone = |&tone: &i32| method_book::degree_pitch(chord.root_from(floor), &chord.steps[..3], tone);
        let left: Vec<i32> = lower.iter().map(tone).collect();
        let mut right = chord.close_voicing(left[left.len() - 1] + 1, upper_size);
        if upper_size == 4 && ends_on_step {
            right[3] = progression.key.pitch(progression.key.degree_from(right[2] + 1));
        }
        let right = method_book::chord(Right, &right).repeat(upper_times);
        let length = (left.len() + right.len()) as f64;
        for (index, key) in method_book::chord(Left, &left).into_iter().enumerate() {
            // A figure wider than a ninth is not one position of the hand, so the rule does not apply.
            let key = if left[left.len() - 1] - left[0] > 14 { unfingered(key.pitch) } else { key };
            score.add_chord(Left, start + index as f64, if holds_bass { length - index as f64 } else { 1.0 }, &[key]);
        }
        score.add_melody(Right, start + left.len() as f64, 1.0, &right[..right.len() - 1]);
        score.add_chord(Right, start + length - 1.0, last_beats, &right[right.len() - 1..]);
    }
    score
}

/// Chords in four voices, without fingers. The left hand plays the tenor where it can reach it, and the
/// right hand does otherwise.
pub fn hymn(rng: &mut Rng) -> GeneratedScore {
    let key = Progression::random(rng).key;
    let mut score = GeneratedScore::new(0.45, 1.1);
    let mut soprano = rng.i32(64..74);
    let bass_floor = rng.i32(40..=45);
    for chord in key.random_chords(16, rng) {
        soprano = chord.close_voicing((soprano + rng.i32(-4..=1)).clamp(62, 74), 1)[0];
        let mut below = chord.close_voicing(soprano - 24, 9);
        below.retain(|&pitch| pitch < soprano);
        let bass = chord.root_from(bass_floor);
        let is_open = rng.bool() && below[below.len() - 4] > bass;
        let [alto, tenor] = (if is_open { [2, 4] } else { [1, 2] }).map(|down| below[below.len() - down]);
        let is_left = tenor > bass && (tenor - bass <= 12 || soprano - tenor > 12);
        let beat = score.end_beat();
        let beats = pick(rng, &[1.0, 1.0, 1.0, 2.0]);
        score.add_chord(Left, beat, beats, &[unfingered(bass)]);
        if tenor > bass && (tenor - bass <= 16 || !is_left) {
            score.add_chord(if is_left { Left } else { Right }, beat, beats, &[unfingered(tenor)]);
        }
        score.add_chord(Right, beat, beats, &[unfingered(alto), unfingered(soprano)]);
    }
    score
}

/// One hand breaks a chord without pause, and the other plays on either side of it.
pub fn crossing_hands(rng: &mut Rng) -> GeneratedScore {
    let progression = Progression::random(rng);
    let mut score = GeneratedScore::new(0.11, 0.22);
    let steady: Hand = if chance(rng, 0.8) { Right } else { any_hand(rng) };
    let pitches = progression.chords[0].close_voicing(rng.i32(55..66), 3);
    let keys = method_book::chord(steady, &pitches);
    let figure: Vec<_> =
        pick(rng, &[&[0, 1, 2, 1][..], &[0, 2, 1, 2], &[0, 1, 2]]).iter().map(|&at| keys[at]).collect();
    let beats = 1.0 + rng.f64();
    for bar in 0..12 {
        let start = (bar * figure.len()) as f64;
        score.add_melody(steady, start, 1.0, &figure);
        let octaves = if bar == 0 { pick(rng, &[-2, -1]) } else { pick(rng, &[-2, -1, -1, 1, 2]) };
        let pitch = pick(rng, &pitches) + 12 * octaves * steady.outward() as i32;
        score.add_chord(steady.other(), start, beats, &[unfingered(pitch)]);
    }
    score
}
