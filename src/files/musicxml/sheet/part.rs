//! One part's measures, with what stays in force from each to the next.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use roxmltree::Node;

use super::chord;
use crate::files::musicxml::measure::{key_of, metre_of, printed_number, snapped};
use crate::files::musicxml::xml::Element;
use crate::files::text::number;
use crate::notation::{
    BarLine, Chord, Clef, ClefChange, ClefSign, Direction, DirectionKind, Ending, Rest, SheetBar, Signature, Symbol,
};
use crate::system::message::title;

/// A bar is drawn no longer than this many quarter notes.
const MAX_QUARTERS: f64 = 4096.0;
const MAX_HEADS: usize = 24;
const MAX_DIRECTIONS: usize = 16;
const MAX_WORDS_CHARACTERS: usize = 48;

/// One staff that is drawn.
struct Staff {
    /// Its index among all that are drawn.
    place: usize,
    clef: Clef,
    /// The octaves of an 8va sign that is open.
    octaves: i8,
    repeats_bars: bool,
}

pub struct PartReader<'a> {
    part: usize,
    /// By their numbers in the part.
    staves: BTreeMap<u8, Staff>,
    signature: Signature,
    divisions: f64,
    voices: HashMap<&'a str, u16>,
    last_number: Option<Arc<str>>,
    /// By pitch, the id of the head that was struck before a tie.
    ties: HashMap<i32, u32>,
    is_in_ending: bool,
    repeat_follows: bool,
    now: f64,
    /// For this bar: the open beam of each voice and of its grace notes, and where each octave sign begins or ends.
    beams: HashMap<(u16, bool), usize>,
    shifts: Vec<(f64, u8, i8)>,
    /// Whether the last of the bar's chords is that of the last note, which may have been left out.
    is_chord_open: bool,
}

impl<'a> PartReader<'a> {
    /// `places` has the index of each of its staves that is drawn, by its number.
    pub fn new(part: usize, places: BTreeMap<u8, usize>) -> Self {
        let staff = |(number, place): (u8, usize)| {
            let clef = if number == 2 { Clef::BASS } else { Clef::TREBLE };
            (number, Staff { place, clef, octaves: 0, repeats_bars: false })
        };
        Self {
            part,
            staves: places.into_iter().map(staff).collect(),
            signature: Signature::default(),
            divisions: 1.0,
            voices: HashMap::new(),
            last_number: None,
            ties: HashMap::new(),
            is_in_ending: false,
            repeat_follows: false,
            now: 0.0,
            beams: HashMap::new(),
            shifts: Vec::new(),
            is_chord_open: false,
        }
    }

    /// Adds this part's share of `bar`. Of a part that is not drawn, that is its bar lines and, for the top one, its tempo.
    pub fn read(&mut self, measure: Option<Node<'a, 'a>>, bar: &mut SheetBar) {
        self.now = 0.0;
        self.beams.clear();
        self.is_chord_open = false;
        bar.signature.clefs.extend(self.staves.values().map(|staff| staff.clef));
        bar.repeat_starts |= std::mem::take(&mut self.repeat_follows);
        bar.ending = bar.ending.take().or(self.is_in_ending.then(Ending::default));
        let Some(measure) = measure else { return };
        let number = printed_number(measure, &mut self.last_number);
        bar.number = bar.number.take().or(number);
        let first_chord = bar.chords.len();
        for element in measure.children().filter(Node::is_element) {
            match element.tag_name().name() {
                "attributes" => self.attributes(element, bar),
                "note" => self.note(element, bar),
                "backup" => self.advance(-self.duration(element)),
                "forward" => self.advance(self.duration(element)),
                "direction" => self.direction(element, bar),
                "barline" => self.barline(element, bar),
                _ => {}
            }
            bar.length = bar.length.max(self.now);
        }
        if self.staves.values().next().is_some_and(|first| first.place == 0) {
            bar.signature = Signature { clefs: std::mem::take(&mut bar.signature.clefs), ..self.signature };
        }
        self.finish(bar, first_chord);
    }

    fn finish(&mut self, bar: &mut SheetBar, first_chord: usize) {
        self.shifts.sort_by(|a, b| a.0.total_cmp(&b.0).then((a.2 != 0).cmp(&(b.2 != 0))));
        for (number, staff) in &mut self.staves {
            let shifts = || self.shifts.iter().filter(|shift| shift.1 == *number);
            for chord in bar.chords[first_chord..].iter_mut().filter(|chord| chord.staff == staff.place) {
                chord.octaves = shifts().rfind(|shift| shift.0 <= chord.at).map_or(staff.octaves, |shift| shift.2);
                chord.heads.sort_by_key(|head| head.spelling.degree());
                let fills_bar =
                    chord.at == 0.0 && self.signature.metre.is_some_and(|metre| chord.length == metre.bar_beats());
                chord.rest = chord.rest.map(|rest| if fills_bar { Rest::WholeBar } else { rest });
            }
            staff.octaves = shifts().next_back().map_or(staff.octaves, |shift| shift.2);
            let changes = bar.clef_changes.iter().filter(|change| change.staff == staff.place);
            staff.clef =
                changes.max_by(|a, b| a.at.total_cmp(&b.at)).map_or(bar.signature.clefs[staff.place], |it| it.clef);
            if staff.repeats_bars && bar.chords.iter().all(|chord| chord.staff != staff.place || chord.rest.is_some()) {
                bar.chords.retain(|chord| chord.staff != staff.place);
                bar.chords.insert(
                    first_chord.min(bar.chords.len()),
                    Chord { staff: staff.place, rest: Some(Rest::Simile), ..Chord::default() },
                );
            }
        }
        self.shifts.clear();
    }

    fn advance(&mut self, quarters: f64) {
        self.now = snapped(self.now + quarters).min(MAX_QUARTERS);
    }

    fn duration(&self, element: Node) -> f64 {
        let quarters = element.text_of("duration").and_then(number).map(|divisions| divisions / self.divisions);
        quarters.filter(|quarters| (0.0..=MAX_QUARTERS).contains(quarters)).unwrap_or(0.0)
    }

    fn attributes(&mut self, attributes: Node, bar: &mut SheetBar) {
        let divisions = attributes.text_of("divisions").and_then(number);
        self.divisions =
            divisions.filter(|divisions| divisions.is_normal() && *divisions > 0.0).unwrap_or(self.divisions);
        if let Some(time) = attributes.child("time").filter(|time| time.attribute("print-object") != Some("no")) {
            self.signature.metre = metre_of(time);
            self.signature.metre_sign = match time.attribute("symbol") {
                Some("common") => Some(Symbol::COMMON_TIME),
                Some("cut") => Some(Symbol::CUT_TIME),
                _ => None,
            };
        }
        if let Some(key) = attributes.child("key") {
            self.signature.fifths = key_of(key).map_or(0, |key| key.fifths.clamp(-7, 7));
        }
        let number_of = |element: Node| element.attribute("number").and_then(|number| number.parse::<u8>().ok());
        for element in attributes.all("clef") {
            let Some(staff) = self.staves.get(&number_of(element).unwrap_or(1)) else { continue };
            let (sign, line) = match element.text_of("sign") {
                Some("F") => (ClefSign::F, 4),
                Some("C") => (ClefSign::C, 3),
                _ => (ClefSign::G, 2),
            };
            let small =
                |name, usual: i8| element.number_of::<i8>(name).filter(|it| (-2..=5).contains(it)).unwrap_or(usual);
            let clef = Clef { sign, line: small("line", line), octaves: small("clef-octave-change", 0) };
            if self.now == 0.0 {
                bar.signature.clefs[staff.place] = clef;
            } else if clef != bar.clef_at(staff.place, self.now) {
                bar.clef_changes.push(ClefChange { at: self.now, staff: staff.place, clef });
            }
        }
        for style in attributes.all("measure-style") {
            let Some(repeat) = style.child("measure-repeat") else { continue };
            for (_, staff) in self.staves.iter_mut().filter(|staff| number_of(style).is_none_or(|it| it == *staff.0)) {
                staff.repeats_bars = repeat.attribute("type") == Some("start");
            }
        }
    }

    fn note(&mut self, note: Node<'a, 'a>, bar: &mut SheetBar) {
        let length = if note.child("grace").is_some() { 0.0 } else { self.duration(note) };
        let joins = note.child("chord").is_some();
        let at = if joins { (self.now - length).max(0.0) } else { self.now };
        self.advance(if joins { 0.0 } else { length });
        self.is_chord_open &= joins;
        let staff = self.staves.get(&note.number_of("staff").unwrap_or(1).max(1)).map(|staff| staff.place);
        let Some(staff) = staff.filter(|_| note.attribute("print-object") != Some("no")) else { return };
        let head = chord::head(note, staff, &mut self.ties);
        if !std::mem::replace(&mut self.is_chord_open, true) {
            let count = self.voices.len().min(63) as u16;
            let voice = (self.part % 1024) as u16 * 64
                + *self.voices.entry(note.text_of("voice").unwrap_or("")).or_insert(count);
            let mut chord = Chord { at: snapped(at), voice, staff, ..chord::of_note(note, length) };
            let open = (voice, chord.is_grace);
            let first_beam = note.all("beam").find(|beam| beam.attribute("number").is_none_or(|number| number == "1"));
            chord.beam = match first_beam.and_then(|beam| beam.text()).map(str::trim) {
                Some("begin") => Some(*self.beams.entry(open).insert_entry(bar.chords.len()).get()),
                Some("continue") => Some(*self.beams.entry(open).or_insert(bar.chords.len())),
                Some("end") => self.beams.remove(&open),
                _ => None,
            };
            bar.chords.push(chord);
        }
        if let Some(chord) = bar.chords.last_mut().filter(|chord| chord.heads.len() < MAX_HEADS) {
            chord.heads.extend(head);
            chord.rest = chord.rest.filter(|_| chord.heads.is_empty());
            chord::add_signs(chord, note);
        }
    }

    fn direction(&mut self, element: Node, bar: &mut SheetBar) {
        let number = element.number_of("staff").unwrap_or(1);
        let own = self.staves.get(&number).map(|staff| staff.place);
        let is_tempo = self.part == 0 && element.child("sound").is_some_and(|sound| sound.has_attribute("tempo"));
        let Some(staff) = own.or(is_tempo.then_some(0)) else { return };
        let inside = || element.all("direction-type").flat_map(|kind| kind.children()).filter(Node::is_element);
        let mut kinds = Vec::new();
        let words: Vec<&str> = inside().filter(|it| it.has_tag_name("words")).filter_map(|it| it.text()).collect();
        let words: String =
            title(&words.join(" ")).chars().filter(|&c| c < '\u{2100}').take(MAX_WORDS_CHARACTERS).collect();
        kinds.extend((!words.trim().is_empty()).then(|| DirectionKind::Words(words.trim().into())));
        let mut is_above = element.attribute("placement") != Some("below") || own.is_none();
        for sign in inside() {
            match sign.tag_name().name() {
                "dynamics" => {
                    let letters = sign.first_element_child().map_or("", |mark| mark.tag_name().name());
                    kinds.extend(
                        letters.chars().map(Symbol::dynamic).collect::<Option<_>>().map(DirectionKind::Symbols),
                    );
                    is_above = element.attribute("placement") == Some("above");
                }
                "segno" => kinds.push(DirectionKind::Symbols(vec![Symbol::SEGNO])),
                "coda" => kinds.push(DirectionKind::Symbols(vec![Symbol::CODA])),
                "octave-shift" => {
                    let size = if sign.attribute("size") == Some("15") { 2 } else { 1 };
                    // The type says which way the notes have been moved on the page.
                    let octaves = [("down", size), ("up", -size), ("stop", 0)]
                        .into_iter()
                        .find(|it| sign.attribute("type") == Some(it.0));
                    self.shifts.extend(
                        octaves.filter(|_| self.shifts.len() < MAX_DIRECTIONS).map(|it| (self.now, number, it.1)),
                    );
                }
                _ => {}
            }
        }
        let room = MAX_DIRECTIONS.saturating_sub(bar.directions.len());
        bar.directions.extend(kinds.into_iter().take(room).map(|kind| Direction {
            at: self.now,
            staff,
            is_above,
            kind,
        }));
    }

    fn barline(&mut self, barline: Node, bar: &mut SheetBar) {
        let is_at_end = barline.attribute("location").is_none_or(|location| location == "right");
        match (barline.child("repeat").map(|repeat| repeat.attribute("direction")), barline.text_of("bar-style")) {
            (Some(Some("forward")), _) if barline.attribute("location") == Some("right") => self.repeat_follows = true,
            (Some(Some("forward")), _) => bar.repeat_starts = true,
            (Some(_), _) => bar.bar_line = BarLine::Repeat,
            _ if !is_at_end || bar.bar_line == BarLine::Repeat => {}
            (None, Some("light-light")) => bar.bar_line = BarLine::Double,
            (None, Some("light-heavy")) => bar.bar_line = BarLine::Final,
            _ => {}
        }
        for sign in barline.all("ending") {
            let ending = bar.ending.get_or_insert_default();
            self.is_in_ending = sign.attribute("type") == Some("start");
            if self.is_in_ending {
                ending.label = Some(format!("{}.", title(sign.attribute("number").unwrap_or(""))));
            }
            ending.closes |= sign.attribute("type") == Some("stop");
        }
    }
}
