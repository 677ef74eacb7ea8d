//! The camera's moves in a video: a slow orbit, or cuts between views where phrases begin.

use std::f64::consts::TAU;
use std::ops::Range;

use super::options::Direction;
use crate::piano::{BarGrid, Note};
use crate::render::{Look, Orbit, View};

/// An orbit swings this far to each side, and comes round in this time.
const ORBIT_DEGREES: f64 = 26.0;
const ORBIT_S: f64 = 32.0;
/// How long a shot lasts, if the music allows.
const SHOT_S: Range<f64> = 3.5..9.0;
/// A cut comes this long before its note, so that the finger is seen to land.
const EARLY_S: f64 = 0.15;
/// Within a shot the camera turns by this many degrees a second.
const DRIFT_DEGREES: f64 = 1.1;
/// Hands that are further apart than this would be small in a close view.
const CLOSE_MM: f32 = 650.0;
/// A phrase with a higher mean velocity is best seen from the side, where the height of the hands shows.
const LOUD_VELOCITY: f32 = 85.0;
/// Notes this near to each other are one chord, and a note this near to a bar line is on it.
const CHORD_S: f64 = 0.04;
const ON_BAR_LINE_S: f64 = 0.05;

/// One view, from its beginning until the next.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Shot {
    start_s: f64,
    view: View,
    zoom: f32,
}

/// Chooses the look of each moment.
pub struct Director {
    direction: Direction,
    look: Look,
    start_s: f64,
    shots: Vec<Shot>,
}

impl Director {
    /// For a video of `notes` over `span_s`. `grid` has the bars of the same notes at `speed` times this tempo.
    pub fn new(
        direction: Direction,
        look: Look,
        notes: &[Note],
        grid: &BarGrid,
        speed: f64,
        span_s: Range<f64>,
    ) -> Self {
        let is_cut_to = |note: &Note| direction == Direction::Automatic && span_s.contains(&note.onset_s);
        let mut notes: Vec<Note> = notes.iter().copied().filter(is_cut_to).collect();
        notes.sort_by(|a, b| a.onset_s.total_cmp(&b.onset_s));
        let mut shots = vec![Shot { start_s: span_s.start, view: View::Pianist, zoom: 1.0 }];
        let starts = phrase_starts(&notes, |time_s| bar_weight(grid, time_s * speed));
        for (count, (rank, &start)) in (1..).zip(starts.iter().enumerate()) {
            let own = &notes[start..starts.get(rank + 1).copied().unwrap_or(notes.len())];
            let (view, zoom) = if count == starts.len() && count > 1 {
                (View::Pianist, 1.0)
            } else {
                view_for(own, &shots, count + 1 == starts.len())
            };
            shots.push(Shot { start_s: notes[start].onset_s - EARLY_S, view, zoom });
        }
        Self { direction, look, start_s: span_s.start, shots }
    }

    pub fn look_at(&self, time_s: f64) -> Look {
        let turned = |look: Look, degrees: f64| Look {
            orbit: Orbit { yaw_degrees: look.orbit.yaw_degrees + degrees as f32, ..look.orbit },
            ..look
        };
        match self.direction {
            Direction::Still => self.look,
            Direction::Orbit => turned(self.look, ORBIT_DEGREES * (TAU * (time_s - self.start_s) / ORBIT_S).sin()),
            Direction::Automatic => {
                let index = self.shots.partition_point(|shot| shot.start_s <= time_s).saturating_sub(1);
                let Shot { start_s, view, zoom } = self.shots[index];
                let look = Look { view, orbit: Orbit { zoom, ..Orbit::default() }, standpoint: None, ..self.look };
                // The turn slows down in a long shot. Seen from above, the keys stay level.
                let swing = DRIFT_DEGREES * SHOT_S.end * (((time_s - start_s) / SHOT_S.end).tanh() - 0.35);
                turned(look, if view == View::Above { 0.0 } else { swing * if index % 2 == 0 { -1.0 } else { 1.0 } })
            }
        }
    }
}

/// What a bar line at `time_s` adds to the case for a cut. Phrases mostly have two or four bars.
fn bar_weight(grid: &BarGrid, time_s: f64) -> f64 {
    let index = grid.bar_at(time_s + ON_BAR_LINE_S);
    if grid.bars_s.is_empty() || (grid.measure_s(index).start - time_s).abs() > ON_BAR_LINE_S {
        return 0.0;
    }
    let number: u32 = grid.bar_name(index).number.parse().unwrap_or(0);
    [1, 2, 4].into_iter().filter(|bars| number % bars == 1 % bars).count() as f64 * 0.35
}

/// The indices of the notes to cut at. Each is the best that gives its shot a good length: after a silence, after a long
/// note, or on a strong bar line.
fn phrase_starts(notes: &[Note], bar_weight: impl Fn(f64) -> f64) -> Vec<usize> {
    let (Some(first), Some(last)) = (notes.first(), notes.last()) else { return Vec::new() };
    let mut sounding_s = first.offset_s;
    let mut weights = vec![0.0];
    for [before, note] in notes.array_windows() {
        let waited_s = note.onset_s - before.onset_s;
        let silent_s = (note.onset_s - sounding_s).clamp(0.0, 1.0);
        let weight = 2.0 * silent_s + waited_s.min(1.5) + bar_weight(note.onset_s);
        weights.push(if waited_s < CHORD_S { f64::MIN } else { weight });
        sounding_s = sounding_s.max(note.offset_s);
    }
    let at = |time_s: f64| notes.partition_point(|note| note.onset_s < time_s);
    let next = |&cut: &usize| {
        let (cut_s, end) = (notes[cut].onset_s, at(last.onset_s - 0.6 * SHOT_S.start));
        let from = at(cut_s + SHOT_S.start);
        (from..at(cut_s + SHOT_S.end).max(from + 1).min(end)).rev().max_by(|&a, &b| weights[a].total_cmp(&weights[b]))
    };
    std::iter::successors(Some(0), next).skip(1).collect()
}

/// The view and the zoom that suit a phrase, and that have not been seen for longest. The last shot but one
/// leaves the whole pianist to the last.
fn view_for(notes: &[Note], earlier: &[Shot], is_last_but_one: bool) -> (View, f32) {
    let places = notes.iter().filter_map(Note::key).map(|key| key.centre_mm());
    let width_mm = places.clone().fold(0.0, f32::max) - places.fold(f32::MAX, f32::min);
    let loudness = notes.iter().map(|note| f32::from(note.velocity)).sum::<f32>() / notes.len() as f32;
    // Each view has its zoom and its merit. A merit of 1 is worth as much as one more shot since the view was last seen.
    let suits = [
        (View::CloseUp, 1.0, if width_mm < CLOSE_MM { 1.5 } else { 0.0 }),
        (View::Above, 1.0, if width_mm < CLOSE_MM { 0.2 } else { 1.0 }),
        (View::Side, 1.0, if loudness > LOUD_VELOCITY { 1.2 } else { 0.6 }),
        (View::Pianist, 2.6, if is_last_but_one { -9.0 } else { 0.4 }),
        (View::Player, 1.0, 0.0),
    ];
    let merit = |&(view, _, merit): &(View, f32, f32)| {
        merit + earlier.iter().rev().take(4).position(|shot| shot.view == view).unwrap_or(4) as f32
    };
    let best = suits.into_iter().max_by(|a, b| merit(a).total_cmp(&merit(b)));
    best.map_or((View::Player, 1.0), |(view, zoom, _)| (view, zoom))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_cuts_just_before_each_phrase_never_to_the_same_view_and_ends_on_the_whole_pianist() {
        let starts_s = [0.0, 5.0, 12.0, 16.5, 24.0, 30.0];
        let phrase = |&[start_s, end_s]: &[f64; 2]| {
            let onsets_s = (0..).map(move |index| start_s + 0.25 * f64::from(index));
            onsets_s
                .take_while(move |onset_s| *onset_s < end_s - 0.6)
                .map(|onset_s| Note::new(onset_s, onset_s + 0.25, 60))
        };
        let notes: Vec<Note> = starts_s.array_windows().flat_map(phrase).collect();
        let director =
            Director::new(Direction::Automatic, Look::default(), &notes, &BarGrid::default(), 1.0, -1.0..31.0);
        let cuts_s: Vec<f64> = director.shots[1..].iter().map(|shot| (shot.start_s + EARLY_S).round()).collect();
        assert_eq!(cuts_s, starts_s[1..5].iter().map(|start_s| start_s.round()).collect::<Vec<_>>());
        let views = starts_s.map(|start_s| director.look_at(start_s).view);
        assert!(views[..5].array_windows().all(|[a, b]| a != b) && views[4] == View::Pianist, "{views:?}");
    }
}
