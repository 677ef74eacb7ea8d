//! Finds when a film begins, which octave it shows, and whether it is a mirror image: whatever brings fingertips nearest to the played keys.

use super::attacks::HOP_S;
use super::distance::{NEAR_MM, distance_mm};
use super::footage::Footage;
use crate::capture::overhead::Fingertips;
use crate::piano::size::OCTAVE_MM;
use crate::piano::{Finger, Hand, Key, KeySet, Note, PerHand};
use crate::rig::Vec2;

/// So many notes, evenly spread, are tried against every offset.
const MAX_PROBES: usize = 400;
const COARSE_STEP_S: f64 = 0.06;
/// The finger is looked for this long after the onset.
const SETTLED_S: f64 = 0.04;
/// It is watched for this long, unless it leaves the key sooner.
const WATCHED_S: f64 = 0.1;
/// A fingertip lies near about this share of the keys that other music has in the same register.
const CHANCE: f32 = 0.5;
/// The share of the notes that must have a fingertip near.
const MIN_SHARE: f32 = 0.7;
/// The picture alone leaves the offset in doubt by up to this.
const DOUBT_S: f64 = 0.2;

#[derive(Clone, Copy)]
pub struct Alignment {
    /// The time in the piece at which the film begins.
    pub offset_s: f64,
    /// Where the film's D lies from D4.
    origin_mm: f32,
    is_mirror_image: bool,
}

impl Alignment {
    /// It is `None` if the film does not show these `notes`.
    pub fn find(footage: &Footage, notes: &[Note]) -> Option<Self> {
        let mut probes: Vec<Note> = notes.iter().copied().filter(|note| note.key().is_some()).collect();
        probes.sort_by(|a, b| a.onset_s.total_cmp(&b.onset_s));
        // Of a long piece, a short film must still meet enough of them.
        let parts = ((probes.last()?.onset_s - probes[0].onset_s) / footage.length_s()).clamp(1.0, 20.0) as usize;
        let probes: Vec<Note> = probes.iter().copied().step_by(probes.len().div_ceil(parts * MAX_PROBES)).collect();
        let ways = [false, true].into_iter().flat_map(|is_mirror_image| {
            (-4..=4_i8).map(move |octave| Self {
                offset_s: 0.0,
                origin_mm: f32::from(octave) * OCTAVE_MM,
                is_mirror_image,
            })
        });
        let scored = ways.filter_map(|way| way.best_offset(footage, &probes));
        let (_, rough) = scored.reduce(|best, other| if other.0 > best.0 { other } else { best })?;
        let found = rough.refined(footage, &probes);
        let distances_mm: Vec<f32> = probes.iter().filter_map(|note| nearest_mm(footage, &found, note)).collect();
        let near = distances_mm.iter().filter(|&&it| it < NEAR_MM).count();
        (near as f32 >= MIN_SHARE * distances_mm.len().max(1) as f32).then_some(found)
    }

    /// `tips` as they lie on the real keys, from D4.
    pub fn on_keys(&self, tips: &Fingertips) -> Fingertips {
        let sign = if self.is_mirror_image { -1.0 } else { 1.0 };
        PerHand::from_fn(|hand| {
            let own = tips[if self.is_mirror_image { hand.other() } else { hand }]?;
            Some(own.map(|tip| Vec2::new(sign * tip.x + self.origin_mm, tip.y)))
        })
    }

    /// This way to lie, at the offset where most `probes` have a fingertip near, and how many more those are than by chance.
    fn best_offset(self, footage: &Footage, probes: &[Note]) -> Option<(f32, Self)> {
        let touched = |tips: &Fingertips| {
            let mut keys = KeySet::default();
            for tip in self.on_keys(tips).0.into_iter().flatten().flatten() {
                let is_near = |key: &Key| (key.spot(Hand::Right).x_mm() - tip.x).abs() < NEAR_MM;
                Key::all().filter(is_near).for_each(|key| keys.set(key, true));
            }
            keys
        };
        let touched: Vec<KeySet> = footage.frames.iter().map(touched).collect();
        let (first_s, last_s, length_s) = (probes[0].onset_s, probes.last()?.onset_s, footage.length_s());
        // The two must overlap for half of the shorter.
        let least_s = length_s.min(last_s - first_s) / 2.0;
        let earliest_s = first_s + least_s - length_s;
        let scored = (0..=((last_s - least_s - earliest_s) / COARSE_STEP_S) as usize).map(|step| {
            let offset_s = earliest_s + step as f64 * COARSE_STEP_S;
            let filmed = probes[probes.partition_point(|note| note.onset_s < offset_s)..].iter().map_while(|note| {
                let keys = touched.get(((note.onset_s + SETTLED_S - offset_s) * footage.fps + 0.5) as usize)?;
                Some(f32::from(keys.contains(note.key()?)) - CHANCE)
            });
            (filmed.sum::<f32>(), Self { offset_s, ..self })
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The offset nearby at which the sound has its attacks with the notes, or else at which the fingertips are nearest.
    fn refined(self, footage: &Footage, probes: &[Note]) -> Self {
        /// The attacks must be this many times as strong as at the usual offset.
        const CLEAR: f32 = 2.5;
        let best_by = |around: Self, score: &dyn Fn(&Self) -> f32| {
            let steps = (DOUBT_S / HOP_S) as i32;
            let nearby =
                (-steps..=steps).map(|step| Self { offset_s: around.offset_s + f64::from(step) * HOP_S, ..self });
            let mut scored: Vec<(f32, Self)> = nearby.map(|it| (score(&it), it)).collect();
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            (scored[0].1, scored[0].0 / scored[scored.len() / 2].0)
        };
        let nearness = |way: &Self| {
            probes.iter().filter_map(|note| Some((2.0 * NEAR_MM - nearest_mm(footage, way, note)?).max(0.0))).sum()
        };
        let (seen, _) = best_by(self, &nearness);
        let (heard, clearness) =
            best_by(seen, &|way| probes.iter().map(|note| footage.attacks.at(note.onset_s - way.offset_s)).sum());
        // A film's sound may itself be out of step with its picture.
        const KEPT_NEARNESS: f32 = 0.95;
        if clearness > CLEAR && nearness(&heard) > KEPT_NEARNESS * nearness(&seen) { heard } else { seen }
    }
}

/// A distance from a key, and whose it is.
pub type Candidate = (f32, Hand, Finger);

/// Each finger that is seen during the start of `note`, with its mean distance from the key. The nearest comes first.
pub fn candidates(footage: &Footage, alignment: &Alignment, note: &Note) -> Vec<Candidate> {
    let frame = |time_s: f64| (time_s - alignment.offset_s) * footage.fps;
    let first = frame(note.onset_s).ceil();
    let last = frame(note.offset_s.min(note.onset_s + WATCHED_S)).max(first);
    let Some(key) = note.key().filter(|_| first >= 0.0) else { return Vec::new() };
    let frames = footage.frames.iter().take(last as usize + 1).skip(first as usize).map(|tips| alignment.on_keys(tips));
    let mut found = Vec::new();
    for (hand, finger) in Hand::BOTH.into_iter().flat_map(|hand| Finger::ALL.map(|finger| (hand, finger))) {
        let distances = frames.clone().filter_map(|tips| Some(distance_mm(tips[hand]?, hand, finger, key)));
        let (sum, count) = distances.fold((0.0, 0.0), |(sum, count), distance| (sum + distance, count + 1.0));
        found.extend((count > 0.0).then(|| (sum / count, hand, finger)));
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found
}

/// The distance of the tip that is nearest to `note`, if any hand is seen then.
fn nearest_mm(footage: &Footage, alignment: &Alignment, note: &Note) -> Option<f32> {
    Some(candidates(footage, alignment, note).first()?.0)
}
