//! Picks each note's finger: the one whose tip stays nearest to the key just after the onset.

use super::Footage;
use super::alignment::Alignment;
use crate::piano::size::HEAD_MM;
use crate::piano::{Finger, Fit, Hand, HandSpan, Key, Note, Reach, Sighting, rows_by_onset};
use crate::rig::Vec2;

/// A tip this near to a key may be playing it, and one within the second is not ruled out.
pub const NEAR_MM: f32 = 10.0;
const POSSIBLE_MM: f32 = 25.0;
/// The nearest tip is sure within this distance, if each other is this much further away or is busy.
const SURE_MM: f32 = 12.0;
const MARGIN_MM: f32 = 7.5;
/// It is watched for this long, unless it leaves the key sooner.
const WATCHED_S: f64 = 0.1;
/// Nothing is seen where, of this many notes on each side, less than that share has a tip near. The film then shows something else.
const NEIGHBOURS: usize = 10;
const MIN_NEAR_SHARE: f32 = 0.55;

/// A distance from a key, and whose it is.
type Candidate = (f32, Hand, Finger);

/// How far `finger` is from playing `key`, if its `hand` has these `tips`.
fn distance_mm(tips: [Vec2; 5], hand: Hand, finger: Finger, key: Key) -> f32 {
    /// A bent finger hides its tip, which may then lie this much further in.
    const HIDDEN_MM: f32 = 8.0;
    /// A thumb that is nearer than this to the index may be passing under the hand, where the model loses it. It may be
    /// further on by this factor of the difference, up to a limit, and that part of the distance counts only by a share.
    const TUCKED_MM: f32 = 30.0;
    const UNDER_FACTOR: f32 = 1.5;
    const MAX_UNDER_MM: f32 = 35.0;
    const UNDER_SHARE: f32 = 0.18;
    let tip = tips[finger.index()];
    let outward_mm = (key.spot(Hand::Right).x_mm() - tip.x) * hand.outward();
    let tucked_mm = TUCKED_MM - (tips[1].x - tip.x) * hand.outward();
    let doubt_mm = if finger == Finger::Thumb { (UNDER_FACTOR * tucked_mm).clamp(0.0, MAX_UNDER_MM) } else { 0.0 };
    let under_mm = outward_mm.min(doubt_mm).max(0.0);
    let front_mm = if key.is_black() { HEAD_MM } else { 0.0 };
    (outward_mm - under_mm).abs() + UNDER_SHARE * under_mm + (front_mm - HIDDEN_MM - tip.y).max(0.0)
}

/// Each finger that is seen during the start of `note`, with its mean distance from the key. The nearest comes first.
fn candidates(footage: &Footage, alignment: &Alignment, note: &Note) -> Vec<Candidate> {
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
pub fn nearest_mm(footage: &Footage, alignment: &Alignment, note: &Note) -> Option<f32> {
    Some(candidates(footage, alignment, note).first()?.0)
}

pub fn choose(footage: &Footage, alignment: &Alignment, notes: &[Note]) -> Vec<Option<Sighting>> {
    let rows = rows_by_onset(notes);
    let mut possible: Vec<Vec<Candidate>> =
        rows.iter().map(|&row| candidates(footage, alignment, &notes[row])).collect();
    let is_near: Vec<Option<bool>> = possible.iter().map(|it| Some(it.first()?.0 < NEAR_MM)).collect();
    let around = |place: usize| place.saturating_sub(NEIGHBOURS)..rows.len().min(place + NEIGHBOURS + 1);
    for (place, own) in possible.iter_mut().enumerate() {
        let filmed = is_near[around(place)].iter().flatten();
        let is_this_music = filmed.clone().filter(|&&it| it).count() as f32 >= MIN_NEAR_SHARE * filmed.count() as f32;
        let best_mm = own.first().map_or(0.0, |best| best.0);
        own.retain(|it| is_this_music && best_mm < POSSIBLE_MM && it.0 < best_mm + MARGIN_MM);
    }
    let mut sightings = vec![None; notes.len()];
    for (place, &row) in rows.iter().enumerate() {
        let is_free = |&(_, hand, finger): &Candidate| {
            around(place).all(|other| match possible[other][..] {
                [(_, its_hand, its_finger)] if its_hand == hand => {
                    !clash(hand, (&notes[row], finger), (&notes[rows[other]], its_finger))
                }
                _ => true,
            })
        };
        let mut free: Vec<Candidate> = possible[place].iter().copied().filter(is_free).collect();
        if free.is_empty() {
            free.clone_from(&possible[place]);
        }
        let is_sure = |best_mm: f32| free.len() == 1 && best_mm < SURE_MM;
        sightings[row] =
            free.first().map(|&(best_mm, hand, finger)| Sighting { hand, finger, is_sure: is_sure(best_mm) });
        possible[place] = free;
    }
    sightings
}

/// Whether two fingers of `hand` cannot have played these two notes, which are down together or joined.
fn clash(hand: Hand, (a, first): (&Note, Finger), (b, second): (&Note, Finger)) -> bool {
    const JOINED_S: f64 = 0.05;
    let fit = a
        .key()
        .zip(b.key())
        .map(|(a, b)| Reach::new(HandSpan::DEFAULT).fit((first, a.spot(hand)), (second, b.spot(hand))));
    a.pitch != b.pitch
        && a.onset_s.max(b.onset_s) < a.offset_s.min(b.offset_s) + JOINED_S
        && matches!(fit, Some(Fit::SameFinger | Fit::Shared | Fit::Crossed))
}
