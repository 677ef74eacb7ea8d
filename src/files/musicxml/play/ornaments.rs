//! Playing the signs on the notes: rolls, ornaments, accents and staccato.

use super::strikes::{SAME_S, Stroke};
use crate::error::Error;
use crate::files::clock::Clock;
use crate::files::limits;
use crate::files::musicxml::marks::{Figure, PORTATO_SHARE};
use crate::piano::{Finger, Hand, Key, Note, Ornament};

/// The time from one stroke of a trill to the next: twelve a second, as a good player takes it.
const TRILL_S: f64 = 0.083;
/// The same for a mordent or a turn.
const FLOURISH_S: f64 = 0.07;
/// An ornament whose strokes would come closer than this is left out.
const MIN_STROKE_S: f64 = 0.04;
/// One key is not repeated faster than this.
const MIN_REPEAT_S: f64 = 0.1;
/// The time from one key of a rolled chord or a glissando to the next.
const ROLL_S: f64 = 0.045;
/// The share of its time for which a stroke's key is down.
const HELD_SHARE: f64 = 0.9;
/// The same for a key that is struck again at once, and has to rise first.
const REPEATED_HELD_SHARE: f64 = 0.6;
const MIN_DETACHED_S: f64 = 0.06;
/// How many strokes further on the other end of a tremolo or a glissando is looked for.
const MAX_DISTANCE: usize = 256;

/// `strokes` are in the order of their written places. Those that are added go at the end.
pub fn perform(strokes: &mut Vec<Stroke>, tempo: &Clock) -> Result<(), Error> {
    for chord in strokes.chunk_by_mut(|a, b| a.note.onset_s == b.note.onset_s) {
        roll(chord);
    }
    let count = strokes.len();
    let mut is_done = vec![false; count];
    for index in 0..count {
        let stroke = strokes[index];
        let marks = stroke.written.marks;
        strokes[index].note.velocity = stroke.note.velocity.saturating_add(marks.accent).min(127);
        let on_tied_note = stroke.tied_to.marks.figure.filter(|figure| figure.kind != Ornament::Tremolo);
        let figure = marks.figure.or(on_tied_note).filter(|_| stroke.written.grace.is_none());
        let later = &strokes[index + 1..count.min(index + MAX_DISTANCE)];
        match figure {
            _ if is_done[index] => {}
            Some(figure) if figure.kind == Ornament::Tremolo => tremolo(strokes, index, figure, tempo, &mut is_done)?,
            Some(figure) if figure.kind == Ornament::Glissando => {
                let is_end = |end: &&Stroke| end.written.marks.ends_glissando && end.note.onset_s > stroke.note.onset_s;
                // Of a glissando in octaves, each note leads to the end that is as far from the first as it is.
                let rank =
                    strokes[..index].iter().rev().take_while(|other| starts_glissando_with(other, &stroke)).count();
                let end = later.iter().filter(is_end).nth(rank).map(|end| end.note.pitch);
                replace(strokes, index, &end.map(|end| glissando(&stroke.note, end)).unwrap_or_default());
            }
            Some(figure) if !is_written_out(&stroke, later) => {
                limits::check_notes(strokes.len() + ((stroke.note.offset_s - stroke.note.onset_s) / TRILL_S) as usize)?;
                let onset_s = if marks.figure.is_some() { stroke.note.onset_s } else { stroke.tied_s };
                let mut played = flourish(&Note { onset_s, ..stroke.note }, figure);
                if onset_s > stroke.note.onset_s {
                    let is_held = played.first().is_some_and(|first| first.1 == stroke.note.pitch);
                    played.splice(..usize::from(is_held), [(stroke.note.onset_s, stroke.note.pitch)]);
                }
                replace(strokes, index, &played);
            }
            _ => detach(&mut strokes[index]),
        }
        limits::check_notes(strokes.len())?;
    }
    Ok(())
}

fn starts_glissando_with(stroke: &Stroke, other: &Stroke) -> bool {
    stroke.note.onset_s == other.note.onset_s && stroke.written.marks.ornament() == Some(Ornament::Glissando)
}

/// Whether hidden notes play the ornament, as some engravers add them for playback.
fn is_written_out(stroke: &Stroke, later: &[Stroke]) -> bool {
    let during = later.iter().take_while(|other| other.note.onset_s < stroke.note.offset_s - SAME_S);
    during.into_iter().any(|other| other.written.look.is_hidden && other.note.pitch.abs_diff(stroke.note.pitch) <= 2)
}

/// Spreads the notes with an arpeggio sign, from the beat on and over half of their length at most.
fn roll(chord: &mut [Stroke]) {
    let mut rolled: Vec<&mut Stroke> = chord.iter_mut().filter(|stroke| stroke.written.marks.roll.is_some()).collect();
    let number = |stroke: &Stroke| stroke.written.marks.roll.map(|roll| roll.number);
    rolled.sort_by_key(|stroke| (number(stroke), stroke.note.pitch));
    for one in rolled.chunk_by_mut(|a, b| number(a) == number(b)) {
        if one.iter().any(|stroke| stroke.written.marks.roll.is_some_and(|roll| roll.falls)) {
            one.reverse();
        }
        let shortest_s = one.iter().map(|stroke| stroke.note.offset_s - stroke.note.onset_s).fold(f64::MAX, f64::min);
        let gap_s = ROLL_S.min(0.5 * shortest_s / (one.len() - 1).max(1) as f64);
        let mut delay_s = 0.0;
        for index in 1..one.len() {
            delay_s += if one[index].note.pitch == one[index - 1].note.pitch { 0.0 } else { gap_s };
            one[index].note.onset_s += delay_s;
        }
    }
}

fn detach(stroke: &mut Stroke) {
    let Some(share) = stroke.tied_to.marks.detached_share.filter(|_| stroke.written.grace.is_none()) else { return };
    let note = &mut stroke.note;
    // Dots under a slur ask for portato, and a dot at the end of a tie only for a clean release.
    let is_held_longer = note.is_slurred || !std::ptr::eq(stroke.written, stroke.tied_to);
    let share = if is_held_longer { share.max(PORTATO_SHARE) } else { share };
    let length_s = note.offset_s - note.onset_s;
    note.offset_s = note.onset_s + (length_s * f64::from(share)).max(MIN_DETACHED_S).min(length_s);
    note.is_slurred = false;
}

/// The onset and the pitch of each stroke of a trill, a mordent or a turn. There are none if the note is too short.
fn flourish(note: &Note, figure: Figure) -> Vec<(f64, u8)> {
    let main = note.pitch;
    let [lower, upper] = figure.neighbours.map(|semitones| main.saturating_add_signed(semitones).min(127));
    let length_s = note.offset_s - note.onset_s;
    let alternate = |first: u8, second: u8, count: usize| [first, second].into_iter().cycle().take(count).collect();
    let fitting = (length_s / TRILL_S).round() as usize;
    let mordent_strokes = if figure.is_variant { 5 } else { 3 };
    let pitches: Vec<u8> = match figure.kind {
        Ornament::Trill if figure.is_variant => alternate(upper, main, (fitting & !1).max(2)),
        Ornament::Trill => alternate(main, upper, (fitting.max(3) - 1) | 1),
        Ornament::Mordent => alternate(main, lower, mordent_strokes),
        Ornament::InvertedMordent => alternate(main, upper, mordent_strokes),
        Ornament::Turn => [main, upper, main, lower, main][usize::from(!figure.is_variant)..].into(),
        _ => [main, lower, main, upper, main][usize::from(!figure.is_variant)..].into(),
    };
    let count = pitches.len() as f64;
    let even_s = length_s / count;
    let each_s = if figure.kind == Ornament::Trill { even_s } else { even_s.min(FLOURISH_S) };
    let is_delayed = figure.is_variant && matches!(figure.kind, Ornament::Turn | Ornament::InvertedTurn);
    let onset_s = |index: usize| match index {
        1.. if is_delayed => note.offset_s - (count - index as f64) * even_s.min(1.5 * FLOURISH_S),
        _ => note.onset_s + index as f64 * each_s,
    };
    let strokes = pitches.into_iter().enumerate().map(|(index, pitch)| (onset_s(index), pitch));
    strokes.filter(|_| even_s >= MIN_STROKE_S).collect()
}

/// The note and the keys between it and `end`: the black ones if both are black, and otherwise the white.
fn glissando(note: &Note, end: u8) -> Vec<(f64, u8)> {
    let is_black = |pitch: u8| Key::from_pitch(pitch).is_some_and(Key::is_black);
    let is_on_black = is_black(note.pitch) && is_black(end);
    let between = note.pitch.min(end) + 1..note.pitch.max(end);
    let mut pitches: Vec<u8> = between.filter(|&pitch| is_black(pitch) == is_on_black).collect();
    if end > note.pitch {
        pitches.reverse();
    }
    let each_s = ROLL_S.min((note.offset_s - note.onset_s) / (pitches.len() + 1) as f64);
    let backwards = (1..).zip(pitches).map(|(count, pitch)| (note.offset_s - f64::from(count) * each_s, pitch));
    let mut strokes: Vec<(f64, u8)> = backwards.chain([(note.onset_s, note.pitch)]).collect();
    strokes.reverse();
    strokes
}

/// Plays the stroke at `index` as these onsets and pitches, unless there are none.
fn replace(strokes: &mut Vec<Stroke>, index: usize, figure: &[(f64, u8)]) {
    let whole = strokes[index];
    let Some(main) = figure.iter().position(|&(_, pitch)| pitch == whole.note.pitch) else { return };
    let is_glissando =
        whole.written.marks.figure.or(whole.tied_to.marks.figure).is_some_and(|it| it.kind == Ornament::Glissando);
    // No finger lies beyond the fifth, so that number on an ornament is for its outer key.
    let outward = whole.note.hand.map_or(0.0, Hand::outward);
    let outer = figure.iter().position(|&(_, pitch)| (f32::from(pitch) - f32::from(whole.note.pitch)) * outward > 0.0);
    let fingered = outer.filter(|_| whole.note.finger == Some(Finger::Little) && !is_glissando).unwrap_or(main);
    for (place, &(onset_s, pitch)) in figure.iter().enumerate() {
        let next_s = figure.get(place + 1).map(|next| next.0);
        let offset_s =
            next_s.map_or(whole.note.offset_s, |next_s| next_s - (1.0 - HELD_SHARE) * (next_s - onset_s).min(TRILL_S));
        let note = Note {
            onset_s,
            offset_s,
            pitch,
            velocity: if place == 0 { whole.note.velocity } else { softer(whole.note.velocity) },
            finger: whole.note.finger.filter(|_| place == fingered),
            is_slurred: whole.note.is_slurred && next_s.is_none(),
            continues_ornament: place > 0 && !is_glissando,
            ..whole.note
        };
        put(strokes, index, note, place != main);
    }
}

fn put(strokes: &mut Vec<Stroke>, index: usize, note: Note, is_added: bool) {
    let stroke = Stroke { note, is_added, ..strokes[index] };
    if is_added { strokes.push(stroke) } else { strokes[index] = stroke }
}

/// Quick strokes are lighter than the one that begins them.
fn softer(velocity: u8) -> u8 {
    velocity - velocity / 8
}

/// Repeats the chord that begins at `index`, or lets it alternate with the next of its voice.
fn tremolo(
    strokes: &mut Vec<Stroke>,
    index: usize,
    figure: Figure,
    tempo: &Clock,
    is_done: &mut [bool],
) -> Result<(), Error> {
    let first = strokes[index];
    let chord_at = |onset_s: f64| -> Vec<usize> {
        let is_member = |stroke: &Stroke| {
            stroke.written.voice == first.written.voice && (stroke.note.onset_s - onset_s).abs() < SAME_S
        };
        (index..is_done.len().min(index + MAX_DISTANCE)).filter(|&at| !is_done[at] && is_member(&strokes[at])).collect()
    };
    let mut chords = vec![chord_at(first.note.onset_s)];
    chords.extend(figure.alternates.then(|| chord_at(first.note.offset_s)).filter(|second| !second.is_empty()));
    let length_s = strokes[chords[chords.len() - 1][0]].note.offset_s - first.note.onset_s;
    let written_s = f64::from(figure.stroke_beats) * tempo.stretch_at(first.note.onset_s).unit_s;
    let min_s = if chords.len() == 1 { MIN_REPEAT_S } else { FLOURISH_S };
    let rounds = ((length_s / written_s.max(min_s) / chords.len() as f64 + 1e-6) as usize).max(1);
    limits::check_notes(strokes.len().saturating_add(rounds.saturating_mul(chords.iter().map(Vec::len).sum())))?;
    let each_s = length_s / (rounds * chords.len()) as f64;
    let held_s = each_s * if chords.len() == 1 { REPEATED_HELD_SHARE } else { HELD_SHARE };
    for (turn, chord) in chords.iter().enumerate() {
        for &member in chord {
            is_done[member] = true;
            let whole = strokes[member].note;
            for round in 0..rounds {
                let place = round * chords.len() + turn;
                let onset_s = first.note.onset_s + place as f64 * each_s;
                let is_last = place + 1 == rounds * chords.len();
                let note = Note {
                    onset_s,
                    offset_s: onset_s + if is_last { each_s } else { held_s },
                    velocity: if place == 0 { whole.velocity } else { softer(whole.velocity) },
                    finger: whole.finger.filter(|_| round == 0),
                    is_slurred: false,
                    continues_ornament: place > 0,
                    ..whole
                };
                put(strokes, member, note, round > 0);
            }
        }
    }
    Ok(())
}
