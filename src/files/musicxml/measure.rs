//! A `<measure>` element to a written bar.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use roxmltree::Node;

use super::bar::{Direction, Grace, ScoreNote, StaffId, TempoMark, TimedDirection, Unplayed, VoiceId, WrittenBar};
use super::directions::{self, DirectionElement, PedalLine};
use super::fingers;
use super::insertion::InsertionPoint;
use super::marks::Marks;
use super::marks_in_bar;
use super::signs::{Jumps, Passes};
use super::xml::{Element, line_at};
use crate::error::Error;
use crate::files::text::{number, pitch_from_name};
use crate::piano::{Hand, KeySignature, Metre, Performer, Spelling};
use crate::system::message::{quoted, title};

/// More quarter notes than a day holds at any real tempo.
const MAX_QUARTERS: f64 = 1e6;

/// A hand that words such as "l.h." ask for.
struct HandRequest {
    /// Where the words stand, in quarter notes from the bar line.
    at: f64,
    hand: Hand,
}

/// Reads one part's measures in order, and carries over what stays in force.
pub struct MeasureReader<'a> {
    part: usize,
    /// Whether the pianist plays this part. Of any other, only time, tempo and repeats count.
    is_played: bool,
    divisions: f64,
    metre: Option<Metre>,
    key: Option<KeySignature>,
    /// The semitones from written to sounding pitch, by staff. Staff 0 stands for all that have none of their own.
    transpositions: HashMap<u8, i32>,
    /// The staves that are in slash notation, with 0 for all.
    slashed: HashSet<u8>,
    similes: Vec<(u8, usize)>,
    pedal_lines: Vec<PedalLine<'a>>,
    /// The voice in which the open slur of each number began.
    open_slurs: [Option<VoiceId>; 32],
    last_number: Option<Arc<str>>,
    voices: HashMap<&'a str, usize>,
    /// Where in this bar the next note begins.
    now: f64,
    /// Where in this bar the last note began.
    chord_at: f64,
    /// The requests that no note has taken yet, by staff.
    requested: HashMap<u8, HandRequest>,
}

impl<'a> MeasureReader<'a> {
    pub fn new(part: usize, is_played: bool) -> Self {
        Self {
            part,
            is_played,
            divisions: 1.0,
            metre: None,
            key: None,
            transpositions: HashMap::new(),
            slashed: HashSet::new(),
            similes: Vec::new(),
            pedal_lines: Vec::new(),
            open_slurs: [None; 32],
            last_number: None,
            voices: HashMap::new(),
            now: 0.0,
            chord_at: 0.0,
            requested: HashMap::new(),
        }
    }

    pub fn read(&mut self, measure: Node<'a, 'a>) -> Result<WrittenBar, Error> {
        let mut bar = WrittenBar::default();
        self.now = 0.0;
        self.chord_at = 0.0;
        self.requested.clear();
        let number = printed_number(measure, &mut self.last_number);
        for element in measure.children().filter(Node::is_element) {
            self.element(element, &mut bar).map_err(|error| {
                let line = line_at(measure.document().input_text(), element.range().start);
                match &number {
                    Some(number) => error.at(format!("{line}, bar {}", quoted(number).trim_matches('"'))),
                    None => error.at(line),
                }
            })?;
            bar.length = bar.length.max(self.now);
        }
        for run in
            bar.notes.chunk_by_mut(|a, b| (a.grace.is_some(), a.voice, a.at) == (b.grace.is_some(), b.voice, b.at))
        {
            let strikes = run.chunk_by(|_, next| next.joins_chord).count();
            for (index, chord) in run.chunk_by_mut(|_, next| next.joins_chord).enumerate() {
                for note in chord.iter_mut() {
                    note.grace = note.grace.and(Some(Grace { index, run: strikes }));
                }
            }
        }
        for chord in bar.notes.chunk_by_mut(|_, next| next.joins_chord) {
            marks_in_bar::share_in_chord(chord);
            self.follow_slurs(chord);
        }
        marks_in_bar::find_neighbours(&mut bar.notes, self.key);
        for timed in &mut bar.directions {
            timed.at = timed.at.min(bar.length);
        }
        bar.similes.clone_from(&self.similes);
        bar.metre = self.metre;
        bar.key = self.key.filter(|_| self.is_played);
        bar.number = number;
        Ok(bar)
    }

    fn follow_slurs(&mut self, chord: &mut [ScoreNote]) {
        let voice = Some(chord[0].voice);
        let (starts, stops) = chord
            .iter()
            .fold((0, 0), |(starts, stops), note| (starts | note.marks.slur_starts, stops | note.marks.slur_stops));
        for (number, open) in self.open_slurs.iter_mut().enumerate() {
            *open = if starts >> number & 1 == 1 { voice } else { open.filter(|_| stops >> number & 1 == 0) };
        }
        for note in chord {
            note.marks.is_slurred = self.open_slurs.contains(&voice);
        }
    }

    fn element(&mut self, element: Node<'a, 'a>, bar: &mut WrittenBar) -> Result<(), Error> {
        match element.tag_name().name() {
            "attributes" => self.attributes(element)?,
            "note" => self.note(element, bar)?,
            "backup" => self.advance(-self.duration(element)?),
            "forward" => self.advance(self.duration(element)?),
            "direction" | "sound" => self.direction(element, bar),
            "barline" => bar.signs.read_barline(element)?,
            _ => {}
        }
        Ok(())
    }

    /// Moves on or back.
    fn advance(&mut self, quarters: f64) {
        self.now = snapped(self.now + quarters);
    }

    fn duration(&self, element: Node) -> Result<f64, Error> {
        let text = element.text_of("duration").ok_or_else(|| Error::invalid("the duration is missing"))?;
        let quarters = number(text)
            .map(|divisions| divisions / self.divisions)
            .filter(|quarters| (0.0..=MAX_QUARTERS).contains(quarters));
        quarters.ok_or_else(|| Error::invalid(format!("the duration {} is not a length of time", quoted(text))))
    }

    fn attributes(&mut self, attributes: Node) -> Result<(), Error> {
        if let Some(text) = attributes.text_of("divisions") {
            let divisions = number(text).filter(|divisions| divisions.is_normal() && *divisions > 0.0);
            self.divisions = divisions
                .ok_or_else(|| Error::invalid(format!("the divisions {} are not a number above 0", quoted(text))))?;
        }
        if let Some(time) = attributes.child("time") {
            self.metre = metre_of(time);
        }
        if let Some(key) = attributes.child("key") {
            self.key = key_of(key);
        }
        let staff_of = |element: Node| element.attribute("number").and_then(|number| number.parse().ok()).unwrap_or(0);
        for transpose in attributes.all("transpose") {
            let steps = |name| i32::from(transpose.number_of::<i8>(name).unwrap_or(0));
            if staff_of(transpose) == 0 {
                self.transpositions.clear();
            }
            self.transpositions.insert(staff_of(transpose), steps("chromatic") + 12 * steps("octave-change"));
        }
        for style in attributes.all("measure-style") {
            if let Some(repeat) = style.child("measure-repeat") {
                self.similes.retain(|simile| ![0, simile.0].contains(&staff_of(style)));
                let bars = style.number_of("measure-repeat").unwrap_or(1);
                self.similes.extend((repeat.attribute("type") == Some("start")).then_some((staff_of(style), bars)));
            }
            // With a voice that is excepted, only the noteheads tell which notes are slashes.
            match style.child("slash").map(|slash| (slash.attribute("type"), slash.child("except-voice"))) {
                Some((Some("start"), None)) => drop(self.slashed.insert(staff_of(style))),
                Some(_) => self.slashed.retain(|&staff| ![0, staff].contains(&staff_of(style))),
                None => {}
            }
        }
        Ok(())
    }

    fn note(&mut self, note: Node<'a, 'a>, bar: &mut WrittenBar) -> Result<(), Error> {
        let grace = note.child("grace").map(|_| Grace { index: 0, run: 1 });
        let length = if grace.is_some() { 0.0 } else { self.duration(note)? };
        let is_chord = note.child("chord").is_some();
        if !is_chord {
            self.chord_at = self.now;
            self.advance(length);
        }
        let at = self.chord_at;
        let staff = note.number_of("staff").unwrap_or(1).max(1);
        let staff_id = StaffId { part: self.part, number: staff };
        let mut direct =
            |direction| bar.directions.push(TimedDirection { at, direction, staff: staff_id, passes: Passes::ALL });
        if length > 0.0 && note.all("notations").any(|notations| notations.child("fermata").is_some()) {
            direct(Direction::Tempo(TempoMark::Fermata { length }));
        }
        if !self.is_played {
            return Ok(());
        }
        for mark in note.all("notations").flat_map(directions::written_dynamics) {
            direct(Direction::Dynamic(mark));
        }
        let Some(pitch) = note.child("pitch") else {
            bar.rests.push((staff, note.attribute("print-object") != Some("no")));
            return Ok(());
        };
        let is_slash =
            note.text_of("notehead") == Some("slash") || [0, staff].iter().any(|it| self.slashed.contains(it));
        if is_slash || note.child("cue").is_some() {
            let kind = if is_slash { Unplayed::Slash } else { Unplayed::Cue };
            bar.unplayed.extend((note.attribute("print-object") != Some("no")).then_some((staff_id, kind)));
            return Ok(());
        }
        let marks = Marks::read(note);
        bar.unplayed.extend(marks.has_unknown_ornament.then_some((staff_id, Unplayed::Ornament)));
        let before = bar.notes.last().filter(|before| is_chord && before.at == at);
        let voice = match before {
            Some(before) if note.child("voice").is_none() => before.voice,
            _ => {
                let count = self.voices.len();
                VoiceId {
                    part: self.part,
                    index: *self.voices.entry(note.text_of("voice").unwrap_or("")).or_insert(count),
                }
            }
        };
        let ties = note.all("tie").chain(note.all("notations").flat_map(|notations| notations.all("tied")));
        let ties: Vec<&str> = ties.filter_map(|tie| tie.attribute("type")).collect();
        let (printed, named) = fingers::read(note);
        // Words ask for the next chord in their staff.
        let requested =
            self.requested.get(&staff).filter(|requested| requested.at <= at).map(|requested| requested.hand);
        let hand = named
            .or(requested)
            .or(before.and_then(|before| before.hand.filter(|_| before.staff == staff && before.printed.is_empty())));
        if requested.is_some() && grace.is_none() {
            self.requested.remove(&staff);
        }
        bar.notes.push(ScoreNote {
            at,
            length,
            pitch: self.pitch(pitch, staff)?,
            spelling: spelling(pitch),
            marks,
            passes: Passes::of(note),
            byte: note.range().start,
            voice,
            staff,
            joins_chord: before.is_some(),
            grace,
            tie_starts: ties.iter().any(|kind| matches!(*kind, "start" | "continue")),
            tie_stops: ties.iter().any(|kind| matches!(*kind, "stop" | "continue")),
            velocity: directions::velocity(note),
            has_stem_up: note.text_of("stem").filter(|stem| ["up", "down"].contains(stem)).map(|stem| stem == "up"),
            hand,
            performer: Performer::Primo,
            is_hand_named: hand.is_some(),
            printed,
            insertion: InsertionPoint::of(note),
        });
        Ok(())
    }

    fn pitch(&self, pitch: Node, staff: u8) -> Result<u8, Error> {
        let transposition = [staff, 0].iter().find_map(|staff| self.transpositions.get(staff)).unwrap_or(&0);
        let name = ["step", "octave"].map(|name| pitch.text_of(name).unwrap_or("")).concat();
        // A quarter tone goes to the nearer key.
        let alter = pitch.text_of("alter").map_or(Some(0.0), number).map(f64::round);
        let sounding =
            pitch_from_name(&name).zip(alter).map(|(plain, alter)| f64::from(i32::from(plain) + transposition) + alter);
        let sounding = sounding.filter(|pitch| (0.0..=127.0).contains(pitch)).map(|pitch| pitch as u8);
        sounding.ok_or_else(|| Error::invalid(format!("the pitch {} is not a note from C-1 to G9", quoted(&name))))
    }

    /// A `<direction>`, or a `<sound>` by itself.
    fn direction(&mut self, node: Node<'a, 'a>, bar: &mut WrittenBar) {
        let element = DirectionElement::new(node);
        let at = snapped(self.now + (element.offset() / self.divisions).clamp(-MAX_QUARTERS, MAX_QUARTERS));
        let staff = StaffId { part: self.part, number: node.number_of("staff").unwrap_or(1) };
        let passes = element.sound.map_or(Passes::ALL, Passes::of);
        let timed = |direction| TimedDirection { at, direction, staff, passes };
        bar.directions.extend(element.tempo(self.metre.unwrap_or(Metre::COMMON)).map(Direction::Tempo).map(timed));
        bar.signs.jumps.add(element.sound.map(Jumps::of_sound).unwrap_or_default());
        bar.signs.printed.add(element.printed_jumps(self.now == 0.0));
        bar.signs.times_in_words = bar.signs.times_in_words.or(element.words.times());
        if !self.is_played {
            return;
        }
        bar.unplayed.extend(element.words.is_trill().then_some((staff, Unplayed::Ornament)));
        bar.directions.extend(element.pedals(&mut self.pedal_lines).chain(element.dynamics()).map(timed));
        if let Some(hand) = element.inside("words").find_map(|words| fingers::hand(words.text()?)) {
            self.requested.insert(staff.number, HandRequest { at: self.now, hand });
        }
    }
}

/// A bar that is not counted has a number such as "X1" in the file, and belongs to the `last` one.
pub fn printed_number(measure: Node, last: &mut Option<Arc<str>>) -> Option<Arc<str>> {
    let measure = measure.ancestors().find(|node| node.has_tag_name("measure"))?;
    let number = measure.attribute("text").or(measure.attribute("number"))?;
    let is_counted = !number.starts_with('X') || measure.has_attribute("text");
    let earlier = last.take().unwrap_or_else(|| "0".into());
    Some(Arc::clone(last.insert(if is_counted { title(number).into() } else { earlier })))
}

pub fn metre_of(time: Node) -> Option<Metre> {
    let add = |sum: u8, term: &str| sum.checked_add(term.trim().parse().ok()?);
    let count = time.text_of("beats")?.split('+').try_fold(0, add)?;
    let unit: u8 = time.number_of("beat-type")?;
    (count > 0 && unit.is_power_of_two()).then_some(Metre { count, unit })
}

pub fn key_of(key: Node) -> Option<KeySignature> {
    Some(KeySignature { fifths: key.number_of("fifths")?, is_minor: key.text_of("mode") == Some("minor") })
}

/// A place in a bar on a fine grid, so that triplets meet the beat exactly.
pub fn snapped(quarters: f64) -> f64 {
    /// Steps in a quarter note: a multiple of every usual tuplet and subdivision.
    const GRID: f64 = (1024 * 27 * 25 * 7 * 11 * 13) as f64;
    ((quarters * GRID).round() / GRID).max(0.0) + 0.0
}

/// The spelling of a `<pitch>` that has been found valid.
pub fn spelling(pitch: Node) -> Spelling {
    Spelling {
        letter: pitch
            .text_of("step")
            .and_then(|step| step.bytes().next())
            .unwrap_or(b'C')
            .to_ascii_uppercase()
            .clamp(b'A', b'G'),
        alter: pitch.text_of("alter").and_then(number).map_or(0, |alter| alter.round() as i8),
        octave: pitch.number_of("octave").unwrap_or(4),
    }
}
