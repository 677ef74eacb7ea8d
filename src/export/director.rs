//! The camera's moves in a video: a slow orbit, cuts between views where phrases begin, or the user's shot list.

use std::f64::consts::TAU;
use std::ops::Range;

use super::options::{Cut, Direction};
use crate::piano::{BarGrid, Note, PedalMove, TimedPiece};
use crate::render::{Look, Orbit, Shown, View};

/// An orbit swings this far to each side, and comes round in this time.
const ORBIT_DEGREES: f64 = 26.0;
const ORBIT_S: f64 = 32.0;
/// How long a shot lasts, if the music allows.
const SHOT_S: Range<f64> = 3.0..6.5;
/// A cut comes this long before its note, so that the finger is seen to land.
const EARLY_S: f64 = 0.15;
/// The whole figure is seen from this long before a gesture, and no shot beside that is shorter than this.
const BEFORE_GESTURE_S: f64 = 1.0;
const LEAST_SHOT_S: f64 = 1.5;
/// Within a shot the camera turns by this many degrees a second.
const DRIFT_DEGREES: f64 = 1.1;
/// Hands that are further apart than this would be small in a close view.
const CLOSE_MM: f32 = 650.0;
/// A phrase with a higher mean velocity is best seen from the side, where the height of the hands shows.
const LOUD_VELOCITY: f32 = 85.0;
/// A phrase with fewer notes a second can do without the hands, and one with so many moves of a pedal shows the feet at work.
const CALM_NOTES_PER_S: f64 = 7.0;
const BUSY_PEDAL_MOVES: usize = 4;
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

impl Shot {
    fn wide(start_s: f64) -> Self {
        Self { start_s, view: View::Pianist, zoom: 1.0 }
    }
}

/// Chooses the look of each moment.
pub struct Director {
    direction: Direction,
    look: Look,
    start_s: f64,
    /// In order of time. Before the first, the camera has the look's own view.
    shots: Vec<Shot>,
}

impl Director {
    /// For a video of `piece` over `span_s`. `grid` gives the bars of the same notes at `speed` times this tempo.
    pub fn new<'a>(
        direction: Direction,
        look: Look,
        piece: &TimedPiece,
        grid: impl Fn() -> &'a BarGrid,
        speed: f64,
        span_s: Range<f64>,
    ) -> Self {
        let mut director = Self { direction, look, start_s: span_s.start, shots: Vec::new() };
        if direction != Direction::Automatic {
            return director;
        }
        let mut notes: Vec<Note> = piece.notes.iter().copied().filter(|note| span_s.contains(&note.onset_s)).collect();
        notes.sort_by(|a, b| a.onset_s.total_cmp(&b.onset_s));
        let pedal = if look.shown == Shown::Piano { piece.pedal_moves() } else { Vec::new() };
        director.shots.push(Shot::wide(span_s.start));
        let starts = phrase_starts(&notes, |time_s| bar_weight(grid(), time_s * speed));
        for (count, (rank, &start)) in (1..).zip(starts.iter().enumerate()) {
            let own = &notes[start..starts.get(rank + 1).copied().unwrap_or(notes.len())];
            let (view, zoom) = if count == starts.len() && count > 1 {
                (View::Pianist, 1.0)
            } else {
                view_for(own, &pedal, &director.shots, count + 1 == starts.len())
            };
            director.shots.push(Shot { start_s: notes[start].onset_s - EARLY_S, view, zoom });
        }
        director
    }

    /// The same, following a shot list from its first entry on. The shot of the first note, at `first_s`, also has the lead-in.
    pub fn with_cuts(mut self, cuts: &[Cut], speed: f64, first_s: f64) -> Self {
        let mut cuts = cuts.to_vec();
        cuts.sort_by(|a, b| a.at_s.total_cmp(&b.at_s));
        for Cut { at_s, view, zoom } in cuts {
            let start_s = at_s / speed - EARLY_S;
            let start_s = if start_s < first_s { self.start_s } else { start_s.max(self.start_s) };
            self.shots.retain(|shot| shot.start_s < start_s);
            self.shots.push(Shot { start_s, view, zoom });
        }
        self
    }

    /// The same, but a camera that cuts is on the whole figure before a gesture begins, and until it has ended.
    /// `end_s` is the video's.
    pub fn with_gestures(mut self, spans_s: impl Iterator<Item = Range<f64>>, end_s: f64) -> Self {
        let mut spans_s: Vec<_> = spans_s.filter(|span_s| span_s.end > self.start_s).collect();
        spans_s.sort_by(|a, b| a.start.total_cmp(&b.start));
        for span_s in spans_s {
            let from_s = (span_s.start - BEFORE_GESTURE_S).max(self.start_s);
            let [first, end] = [from_s - LEAST_SHOT_S, span_s.end + LEAST_SHOT_S].map(|time_s| self.begun_by(time_s));
            let Some(&after) = self.shots[..end].last() else { continue };
            let start_s = self.shots.get(first).map_or(from_s, |shot| shot.start_s.min(from_s));
            let resumed = Shot { start_s: after.start_s.max(span_s.end), ..after };
            let resumed = (span_s.end + LEAST_SHOT_S < end_s).then_some(resumed);
            self.shots.splice(first..end, [Shot::wide(start_s)].into_iter().chain(resumed));
        }
        self.shots.dedup_by(|later, earlier| (later.view, later.zoom) == (earlier.view, earlier.zoom));
        self
    }

    /// How many shots have begun at `time_s`.
    fn begun_by(&self, time_s: f64) -> usize {
        self.shots.partition_point(|shot| shot.start_s <= time_s)
    }

    /// A figure that `is_afoot` after its gesture, as dancers are until the next note, keeps the wide shot.
    pub fn look_at(&self, time_s: f64, is_afoot: bool) -> Look {
        let turned = |look: Look, degrees: f64| Look {
            orbit: Orbit { yaw_degrees: look.orbit.yaw_degrees + degrees as f32, ..look.orbit },
            ..look
        };
        let Some(index) = self.begun_by(time_s.max(self.start_s)).checked_sub(1) else {
            let degrees = if self.direction == Direction::Orbit { ORBIT_DEGREES } else { 0.0 };
            return turned(self.look, degrees * (TAU * (time_s - self.start_s) / ORBIT_S).sin());
        };
        let index =
            self.shots[..=index].iter().rposition(|shot| !is_afoot || shot.view == View::Pianist).unwrap_or(index);
        let Shot { start_s, view, zoom } = self.shots[index];
        let look = Look { view, orbit: Orbit { zoom, ..Orbit::default() }, standpoint: None, ..self.look };
        // The turn slows down in a long shot. Seen from above, the keys stay level.
        let swing = DRIFT_DEGREES * SHOT_S.end * (((time_s - start_s) / SHOT_S.end).tanh() - 0.35);
        turned(look, if view == View::Above { 0.0 } else { swing * if index % 2 == 0 { -1.0 } else { 1.0 } })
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
fn view_for(notes: &[Note], pedal: &[PedalMove], earlier: &[Shot], is_last_but_one: bool) -> (View, f32) {
    let places = notes.iter().filter_map(Note::key).map(|key| key.centre_mm());
    let width_mm = places.clone().fold(0.0, f32::max) - places.fold(f32::MAX, f32::min);
    let loudness = notes.iter().map(|note| f32::from(note.velocity)).sum::<f32>() / notes.len() as f32;
    let span_s = notes[0].onset_s..notes[notes.len() - 1].offset_s;
    let is_calm = (notes.len() as f64) < CALM_NOTES_PER_S * (span_s.end - span_s.start);
    let is_pedalled = pedal.iter().filter(|moved| span_s.contains(&moved.time_s)).count() >= BUSY_PEDAL_MOVES;
    // The feet are worth a short look now and then, once the hands have been seen.
    let are_feet_due = earlier.len() > 3 && earlier.iter().rev().take(12).all(|shot| shot.view != View::Pedals);
    let shows_feet = is_pedalled && are_feet_due && span_s.end - span_s.start < SHOT_S.end;
    // The hands are never out of sight for two shots running.
    let may_leave_keys = earlier.len() > 1 && earlier[earlier.len() - 1].view.has_keys();
    // Each view has its zoom and its merit. A merit of 1 is worth as much as one more shot since the view was last seen.
    let suits = [
        (View::CloseUp, 1.0, if width_mm < CLOSE_MM { 1.5 } else { 0.0 }),
        (View::Above, 1.0, if width_mm < CLOSE_MM { 0.2 } else { 1.0 }),
        (View::Side, 1.0, if loudness > LOUD_VELOCITY { 1.2 } else { 0.6 }),
        (View::Pianist, 2.6, if is_last_but_one { -9.0 } else { 0.4 }),
        (View::Player, 1.0, 0.0),
        (
            View::Face,
            1.0,
            if !may_leave_keys {
                -9.0
            } else if is_calm {
                1.4
            } else {
                1.05
            },
        ),
        (View::Pedals, 1.0, if may_leave_keys && shows_feet { 1.3 } else { -9.0 }),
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

    fn director(direction: Direction, notes: Vec<Note>) -> Director {
        let piece = TimedPiece { notes, ..TimedPiece::default() };
        let grid = BarGrid::default();
        Director::new(direction, Look::default(), &piece, || &grid, 1.0, -1.0..31.0)
    }

    #[test]
    fn a_shot_list_is_followed_in_order_of_time_and_its_first_note_has_the_lead_in() {
        let cuts = [Cut::new(4.0, View::Pedals), Cut::new(0.0, View::Above), Cut::new(2.0, View::Face)];
        let views = |cuts: &[Cut]| {
            let director = director(Direction::Still, Vec::new()).with_cuts(cuts, 0.5, 0.0);
            [-1.0, 3.8, 3.9, 7.9].map(|time_s| director.look_at(time_s, false).view)
        };
        assert_eq!(views(&cuts), [View::Above, View::Above, View::Face, View::Pedals]);
        assert_eq!(views(&cuts[..1]), [View::Player, View::Player, View::Player, View::Pedals]);
    }

    #[test]
    fn the_whole_figure_is_seen_before_a_gesture_begins_and_no_flash_of_a_shot_is_left() {
        let cuts = [(0.0, View::Face), (8.5, View::Side), (12.0, View::Above), (20.0, View::Pedals)];
        let director = director(Direction::Still, Vec::new())
            .with_cuts(&cuts.map(|(at_s, view)| Cut::new(at_s, view)), 1.0, 0.0)
            .with_gestures([25.0..31.0, 10.0..14.0].into_iter(), 31.0);
        let shots: Vec<_> = director.shots.iter().map(|shot| (shot.start_s.round(), shot.view)).collect();
        let wide = View::Pianist;
        assert_eq!(shots, [(-1.0, View::Face), (8.0, wide), (14.0, View::Above), (20.0, View::Pedals), (24.0, wide)]);
        assert_eq!([false, true].map(|is_afoot| director.look_at(15.0, is_afoot).view), [View::Above, wide]);
    }

    #[test]
    fn it_cuts_just_before_each_phrase_never_to_the_same_view_and_ends_on_the_whole_pianist() {
        let starts_s = [0.0, 5.0, 11.0, 15.5, 21.0, 25.0];
        let phrase = |&[start_s, end_s]: &[f64; 2]| {
            let onsets_s = (0..).map(move |index| start_s + 0.25 * f64::from(index));
            onsets_s
                .take_while(move |onset_s| *onset_s < end_s - 0.6)
                .map(|onset_s| Note::new(onset_s, onset_s + 0.25, 60))
        };
        let notes: Vec<Note> = starts_s.array_windows().flat_map(phrase).collect();
        let director = director(Direction::Automatic, notes);
        let cuts_s: Vec<f64> = director.shots[1..].iter().map(|shot| (shot.start_s + EARLY_S).round()).collect();
        assert_eq!(cuts_s, starts_s[1..5].iter().map(|start_s| start_s.round()).collect::<Vec<_>>());
        let views = starts_s.map(|start_s| director.look_at(start_s, false).view);
        assert!(views[..5].array_windows().all(|[a, b]| a != b) && views[4] == View::Pianist, "{views:?}");
        assert!(views.contains(&View::Face), "{views:?}");
    }
}
