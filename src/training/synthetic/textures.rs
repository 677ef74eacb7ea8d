//! Generators of music in which the register alone does not tell the hands, and of tunes that change position.

use fastrand::Rng;

use super::accompaniment::Progression;
use super::method_book;
use super::random::{any_hand, chance, pick, weighted};
use super::score::{GeneratedNote, GeneratedScore, fingered, is_black, unfingered};
use super::songs::{self, moderate_score, random_tune};
use super::tunes::Tune;
use crate::piano::Hand::{Left, Right};

/// A tune in octaves for one hand, well on its own side of the keyboard.
pub fn tune_in_octaves(rng: &mut Rng) -> GeneratedScore {
    let mut score = GeneratedScore::new(0.3, 1.0);
    let (hand, floor) = weighted(rng, &[((Right, 79), 4), ((Left, 34), 1)]);
    random_tune(&Progression::random(rng), rng).write(&mut score, hand, floor, Some(7));
    score
}

/// Two lines as in a primer, each under five fingers, with the thumbs near each other.
pub fn two_lines(rng: &mut Rng) -> GeneratedScore {
    let Progression { key, chords, metre } = Progression::random(rng);
    let (mut score, mut lower) = (GeneratedScore::new(0.3, 0.9), moderate_score());
    let degree = pick(rng, &[0, 0, 1, 4]);
    let upper = Tune::within(key, degree, 4, chords.len(), metre, rng);
    upper.write(&mut score, Right, rng.i32(58..=70), None);
    let below = degree - rng.i32(5..=8);
    let floor = score.lowest() + key.pitch(below) - key.pitch(degree);
    Tune::within(key, below, pick(rng, &[3, 4, 4]), chords.len(), metre, rng).write(&mut lower, Left, floor, None);
    // The lower line often keeps to the upper one's rhythm.
    if rng.bool() {
        let keys = lower.notes.iter().cycle();
        lower.notes = score
            .notes
            .iter()
            .zip(keys)
            .map(|(high, low)| GeneratedNote { beat: high.beat, beats: high.beats, ..*low })
            .collect();
    }
    score.notes.extend(lower.notes);
    score
}

/// A fifth, a seventh, an octave or a tenth in the left hand, and a close chord just above it in the right.
pub fn open_voicings(rng: &mut Rng) -> GeneratedScore {
    let progression = Progression::random(rng);
    let mut score = GeneratedScore { spread_share: 0.45, ..GeneratedScore::new(0.3, 0.9) };
    let floor = rng.i32(33..=41);
    let beats = pick(rng, &[2.0_f64, 3.0, 4.0]).min(progression.metre as f64);
    for (start, chord) in progression.bars() {
        let (third, fifth) = (chord.steps[1], chord.steps[2]);
        let seventh = *chord.steps.get(3).unwrap_or(&10);
        let shapes: [&[i32]; 7] =
            [&[0, fifth], &[0, fifth], &[0, seventh], &[0, 12], &[0, 12 + third], &[0, fifth, 12 + third], &[0]];
        let left: Vec<i32> = pick(rng, &shapes).iter().map(|step| chord.root_from(floor) + step).collect();
        let upper = if chord.steps.len() == 4 && rng.bool() { chord.rootless_with_ninth() } else { chord.clone() };
        let right =
            upper.close_voicing((left[left.len() - 1] + rng.i32(2..=6)).max(rng.i32(54..=60)), pick(rng, &[3, 4, 4]));
        let left = if let [root] = left[..] { vec![fingered(root, 5)] } else { method_book::chord(Left, &left) };
        score.add_chord(Left, start, progression.metre as f64, &left);
        score.add_chord(Right, start, beats, &method_book::chord(Right, &right));
        // A few notes of melody may fill the bar.
        let top = progression.key.degree_from(right[right.len() - 1]);
        let fill = (0..2 * (progression.metre - beats as usize))
            .map(|_| unfingered(progression.key.pitch(top + rng.i32(-1..=5))));
        score.add_melody(Right, start + beats, 0.5, &fill.collect::<Vec<_>>());
    }
    score
}

/// Short phrases that each lie under the hand, which moves only from one to the next. The last may be a few steps.
pub fn changing_positions(rng: &mut Rng) -> GeneratedScore {
    let Progression { key, metre, .. } = Progression::random(rng);
    let (mut score, hand) = (GeneratedScore::new(0.2, 0.8), weighted(rng, &[(Right, 2), (Left, 1)]));
    let mut lowest = rng.i32(0..7);
    for _ in 0..rng.usize(..5) {
        let mut phrase = moderate_score();
        Tune::within(key, lowest, 4, 2, metre, rng).write(&mut phrase, hand, key.pitch(lowest), None);
        append(&mut score, &phrase);
        lowest += pick(rng, &[-3, -2, -1, 1, 2, 3]);
    }
    let count = rng.i32(3..=5);
    let outward = hand.outward() as i32;
    let first = 1 + i32::from(is_black(key.pitch(lowest)));
    let mut steps: Vec<_> =
        (0..count).map(|step| fingered(key.pitch(lowest + outward * step), (first + step) as u8)).collect();
    if chance(rng, 0.3) {
        steps.reverse();
    }
    if first + count <= 6 {
        score.add_melody(hand, score.end_beat(), 1.0, &steps);
    }
    if !score.notes.is_empty() {
        score.place_alone(hand, rng);
    }
    score
}

/// A chord of an octave that is broken over and over in one hand, as a synthesiser does it.
pub fn arpeggiator(rng: &mut Rng) -> GeneratedScore {
    let hand = if chance(rng, 0.7) { Right } else { any_hand(rng) };
    let mut score = GeneratedScore::new(0.1, 0.3);
    let floor = if hand == Right { rng.i32(53..70) } else { rng.i32(31..41) };
    let order: &[usize] = pick(rng, &[&[0, 1, 2, 3], &[0, 1, 2, 3], &[3, 2, 1, 0], &[0, 1, 2, 3, 2, 1], &[0, 2, 1, 3]]);
    let times = rng.usize(1..=4);
    for mut chord in Progression::random(rng).chords.into_iter().take(4) {
        chord.steps.truncate(3);
        let lowest = if chance(rng, 0.7) { chord.root_from(floor) } else { floor + 4 };
        let keys = method_book::chord(hand, &chord.close_voicing(lowest, 4));
        score.add_melody(
            hand,
            score.end_beat(),
            1.0,
            &order.iter().map(|&place| keys[place]).collect::<Vec<_>>().repeat(times),
        );
    }
    score
}

/// A bar or two for both hands and then one hand alone, or the other way round.
pub fn sections(rng: &mut Rng) -> GeneratedScore {
    let both = pick(rng, &[songs::chords_with_bass, songs::tune_with_bass, open_voicings])(rng);
    let alone = pick(rng, &[arpeggiator, arpeggiator, songs::lone_tune, songs::lone_accompaniment])(rng);
    let [mut score, next] = if chance(rng, 0.7) { [both, alone] } else { [alone, both] };
    let beats = pick(rng, &[4.0, 8.0, 12.0]);
    score.notes.retain(|note| note.beat + note.beats <= beats);
    append(&mut score, &next);
    GeneratedScore { notes: score.notes, ..next }
}

fn append(score: &mut GeneratedScore, next: &GeneratedScore) {
    let start = score.end_beat();
    score.notes.extend(next.notes.iter().map(|note| GeneratedNote { beat: start + note.beat, ..*note }));
}
