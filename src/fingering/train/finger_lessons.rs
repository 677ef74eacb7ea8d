//! Lessons for the finger network.
//!
//! Editions mark the surprising fingers and leave the obvious ones blank. So some lessons are
//! pieces with no fingers, labelled by the ergonomic rules: these teach the obvious, and real timing.

use fastrand::Rng;

use super::descent::{Lessons, Pupil, Trace};
use super::{excerpt, finger_loss, primer};
use crate::fingering::features::Features;
use crate::fingering::fingers::chain::{Link, NO_BELIEF};
use crate::fingering::fingers::{Judge, Reading, describe};
use crate::fingering::network::Network;
use crate::fingering::strike::{Sight, Step, Strike};
use crate::fingering::{Foresight, arbiter, decoder, hands};
use crate::piano::{Hand, HandSpan, Note, PerHand, Piece, Reach};

const EXCERPTS_A_STEP: usize = 24;
/// An excerpt's notes: those that are taught, and those on either side that are only seen.
const TAUGHT: usize = 20;
const AROUND: usize = 130;
/// The notes at either end of the taught ones that only lead up to the labels.
const MARGIN: usize = 3;
/// The shares of excerpts that are played backwards, and with a player's timing.
const BACKWARDS_SHARE: f32 = 0.35;
const HUMANISED_SHARE: f32 = 0.3;
/// The share of excerpts from the primer, and from unedited pieces before and after graduating.
/// Every note of theirs has a label, and none is an editor's, so each label weighs less.
const PRIMER_SHARE: f32 = 0.06;
const PRIMER_WEIGHT: f32 = 0.3;
const UNEDITED_SHARES: [f32; 2] = [0.12, 0.35];
const UNEDITED_WEIGHT: f32 = 0.15;

/// One hand's notes in one piece.
struct Part {
    hand: Hand,
    notes: Vec<Note>,
    performed: bool,
}

/// Notes to centre an excerpt on, by part and note, with the running sum of their weights.
#[derive(Default)]
struct Pool(Vec<(f64, u32, u32)>);

impl Pool {
    fn add(&mut self, part: usize, note: usize, weight: f64) {
        self.0.push((self.total() + weight, part as u32, note as u32));
    }

    fn total(&self) -> f64 {
        self.0.last().map_or(0.0, |entry| entry.0)
    }

    fn draw(&self, rng: &mut Rng) -> (usize, usize) {
        let mark = rng.f64() * self.total();
        let (_, part, note) = self.0[self.0.partition_point(|entry| entry.0 < mark)];
        (part as usize, note as usize)
    }
}

pub struct FingerLessons {
    parts: Vec<Part>,
    edited: Pool,
    ruled: Pool,
    primer: Pool,
    graduated: bool,
}

impl FingerLessons {
    pub fn new(pieces: &[Piece]) -> Option<Self> {
        let mut lessons = Self {
            parts: Vec::new(),
            edited: Pool::default(),
            ruled: Pool::default(),
            primer: Pool::default(),
            graduated: false,
        };
        let primer = primer::exercises();
        for (rank, piece) in pieces.iter().chain(&primer).enumerate() {
            let mut notes = excerpt::handed_notes(piece);
            let labels = notes.iter().filter(|note| note.finger.is_some()).count();
            if labels == 0 {
                label(&mut notes, Judge::Rules(Reach::new(HandSpan::DEFAULT)));
            }
            let performed = excerpt::is_performed(&notes);
            for hand in Hand::BOTH {
                let notes: Vec<Note> = notes.iter().copied().filter(|n| n.hand == Some(hand)).collect();
                let pool = match labels {
                    _ if rank >= pieces.len() => &mut lessons.primer,
                    0 => &mut lessons.ruled,
                    _ => &mut lessons.edited,
                };
                for index in (0..notes.len()).filter(|&index| notes[index].finger.is_some()) {
                    // An excerpt teaches all its labels, so crowded ones are drawn less often; and
                    // a long piece counts for more than a short one, but not in proportion.
                    let near = &notes[index.saturating_sub(TAUGHT / 2)..notes.len().min(index + TAUGHT / 2)];
                    let crowd = near.iter().filter(|note| note.finger.is_some()).count() as f64;
                    let weight = (labels as f64 + 30.0).powf(-0.3) / crowd;
                    pool.add(lessons.parts.len(), index, weight);
                }
                lessons.parts.push(Part { hand, notes, performed });
            }
        }
        (lessons.labels() > 0).then_some(lessons)
    }

    /// Lets a trained network, which sees each piece whole, take over from the rules. What it
    /// chooses then teaches the live guess to keep a finger free for what tends to follow.
    pub fn graduate(&mut self, network: &Network) {
        let mut ruled: Vec<u32> = self.ruled.0.iter().map(|entry| entry.1).collect();
        ruled.dedup();
        ruled.into_iter().for_each(|part| label(&mut self.parts[part as usize].notes, Judge::Learned(network)));
        self.graduated = true;
    }

    pub fn labels(&self) -> usize {
        self.edited.0.len()
    }

    /// A varied excerpt, the place in it of a labelled note, and how to read it.
    fn excerpt(&self, pool: &Pool, rng: &mut Rng) -> (Vec<Step>, usize, Reading) {
        let (part, centre) = pool.draw(rng);
        let part = &self.parts[part];
        // A player's keys do not rise together, so only a score keeps its chords backwards.
        let backwards = !part.performed && rng.f32() < BACKWARDS_SHARE;
        let (before, after) = if backwards { (2 * TAUGHT, AROUND) } else { (AROUND, 2 * TAUGHT) };
        let start = centre.saturating_sub(before);
        let mut notes = part.notes[start..part.notes.len().min(centre + after)].to_vec();
        excerpt::change_tempo(&mut notes, 1.5, rng);
        excerpt::transpose(&mut notes, [-12, 0, 0, 12][rng.usize(..4)]);
        if backwards {
            for note in &mut notes {
                (note.onset_s, note.offset_s) = (-note.offset_s, -note.onset_s);
            }
        }
        if !part.performed && rng.f32() < HUMANISED_SHARE {
            excerpt::humanise(&mut notes, rng);
        }
        let mut line: Vec<Step> = Strike::sequence(&notes).iter().map(|s| s.step(part.hand)).collect();
        Step::arrange(&mut line);
        let place = line.iter().position(|step| step.id == centre - start).unwrap_or(0);
        (line, place, Reading { hand: part.hand, sight: excerpt::random_sight(rng), backwards })
    }
}

impl Lessons for FingerLessons {
    fn dropout(&self) -> [f32; 2] {
        [0.2, 0.2]
    }

    fn teach(&self, pupil: &mut Pupil, _progress: f32) {
        let mut features = Features::default();
        let mut traces = vec![Trace::default(); TAUGHT + 2 * MARGIN];
        for _ in 0..EXCERPTS_A_STEP {
            let (pool, weight) = match pupil.rng.f32() {
                luck if luck < PRIMER_SHARE => (&self.primer, PRIMER_WEIGHT),
                luck if luck > 1.0 - UNEDITED_SHARES[usize::from(self.graduated)] && !self.ruled.0.is_empty() => {
                    (&self.ruled, UNEDITED_WEIGHT)
                }
                _ => (&self.edited, 1.0),
            };
            let (line, place, reading) = self.excerpt(pool, &mut pupil.rng);
            let start = place.saturating_sub(pupil.rng.usize(..TAUGHT));
            let mut labelled = (start..line.len().min(start + TAUGHT)).filter(|&i| line[i].finger.is_some());
            let first = labelled.next().unwrap_or(place);
            let last = labelled.next_back().unwrap_or(first);
            let whole = reading.sight.is_whole();
            let taught = first.saturating_sub(MARGIN)..line.len().min(last + 1 + if whole { MARGIN } else { 0 });

            let link = |(index, trace): (usize, &mut Trace)| {
                describe(&line, index, reading, &mut features);
                Link::new(pupil.answer(&features.inputs, trace), !whole)
            };
            let links: Vec<Link> = taught.clone().zip(&mut traces).map(link).collect();
            let labels: Vec<_> = line[taught].iter().map(|step| step.finger).collect();
            for (trace, slopes) in traces.iter().zip(finger_loss::slopes(&links, &labels, !whole)) {
                pupil.correct(trace, &slopes.map(|slope| slope * weight));
            }
        }
    }
}

/// Gives each note, whose hand is known, the finger that `judge` and the hard limits choose.
fn label(notes: &mut [Note], judge: Judge) {
    notes.iter_mut().for_each(|note| note.finger = None);
    let (reach, sight) = (Reach::new(HandSpan::DEFAULT), Sight::unhurried(Foresight::WholePiece));
    let strikes = Strike::sequence(notes);
    let given = |strike: &Strike| hands::Opinion { hand: strike.hand.unwrap_or(Hand::Right), margin: f32::INFINITY };
    let hands: Vec<_> = strikes.iter().map(given).collect();
    let beliefs = PerHand([NO_BELIEF; 2]);
    let (cases, _) = decoder::cases(judge, &strikes, &hands, &mut PerHand::default(), &beliefs, sight);
    for (case, ruling) in cases.iter().zip(arbiter::decide(reach, &PerHand::default(), &cases, sight)) {
        notes[case.strike.id].finger = Some(ruling.finger);
    }
}
