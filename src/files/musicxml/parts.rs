//! A score's parts and staves, and which of them the pianist plays.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use roxmltree::Node;

use super::measure::read_part;
use super::written::{Print, WrittenPart};
use super::xml::Element;
use crate::error::Error;
use crate::files::options::ReadOptions;
use crate::files::{limits, names};
use crate::notation::ClefSign;
use crate::piano::{Hand, Omission, Part, Performer, PlayedBy, Spelling};
use crate::system::message::{quoted, title};

/// A staff that has notes.
#[derive(Default)]
pub struct PartStaff {
    pub played_by: PlayedBy,
    pub performer: Performer,
    /// Whether the user has given it to the other hand, for which its printed fingers are not meant.
    pub has_changed_hands: bool,
    notes: usize,
    /// The sum of its notes' pitches, without their accidentals.
    pitch_sum: f64,
    /// The indices of the bars in which it has notes.
    bars: BTreeSet<usize>,
    is_ossia: bool,
    /// Whether it ever has a bass clef, and whether it ever has another.
    clefs: [bool; 2],
}

/// One `<part>` of the score, with the signs of whether it is the piano.
pub struct ScorePart {
    pub written: WrittenPart,
    /// By their numbers, from 1 at the top.
    pub staves: BTreeMap<u8, PartStaff>,
    name: String,
    /// The numbers of the staves that are no ossia, with or without notes.
    main_staves: Vec<u8>,
    bar_count: usize,
    is_named_piano: bool,
    has_piano_sound: bool,
    is_organ: bool,
    is_sung: bool,
}

impl ScorePart {
    fn new(entry: Option<Node>, written: WrittenPart) -> Self {
        let named = |tag: &'static str| entry?.descendants().find(|node| node.has_tag_name(tag))?.text();
        let name = [named("part-name"), named("part-abbreviation")].into_iter().flatten().map(title);
        let name = name.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
        let program = named("midi-program").and_then(|number| number.trim().parse::<u8>().ok()?.checked_sub(1));
        let has_program = |programs: std::ops::Range<u8>| program.is_some_and(|program| programs.contains(&program));
        let staves = staves_of(&written, names::is_ossia(&name));
        let count = staves.keys().copied().fold(written.stated_staves.max(1), u8::max);
        let main_staves = (1..=count).filter(|number| staves.get(number).is_none_or(|staff| !staff.is_ossia)).collect();
        let is_named_piano = names::is_piano(&name) || named("part-abbreviation").is_some_and(names::is_piano);
        let is_choir = !is_named_piano && (names::is_choir(&name) || has_program(names::CHOIR_PROGRAMS));
        let is_sung = is_choir || written.has_lyrics;
        Self {
            // Programs give any part that they know nothing of a piano as its instrument.
            is_named_piano: is_named_piano
                || (name.is_empty() && !is_sung && named("instrument-name").is_some_and(names::is_piano)),
            has_piano_sound: has_program(names::PIANO_PROGRAMS),
            is_organ: names::is_organ(&name) || has_program(names::ORGAN_PROGRAMS),
            main_staves,
            bar_count: written.bars.len(),
            staves,
            is_sung,
            name,
            written,
        }
    }

    pub fn is_played(&self) -> bool {
        self.staves.values().any(|staff| staff.played_by.is_played())
    }

    fn is_grand(&self) -> bool {
        self.main_staves.len() > 1
    }

    /// The hand that would play the staff `number`, if this is the only part that is played.
    pub fn usual_player(&self, number: u8) -> PlayedBy {
        // Four staves that each have notes in over two thirds of the bars are a duet.
        let is_used_throughout =
            |number: &u8| self.staves.get(number).is_some_and(|staff| 3 * staff.bars.len() > 2 * self.bar_count);
        let Some(place) = self.main_staves.iter().position(|&main| main == number) else {
            return PlayedBy::Nobody(Omission::Ossia);
        };
        let count = self.main_staves.len();
        let played = match count {
            3.. if self.is_organ => count - 1,
            4 if self.main_staves.iter().all(is_used_throughout) => 2,
            _ => count,
        };
        match place {
            _ if place >= played => {
                PlayedBy::Nobody(if self.is_organ { Omission::OrganPedal } else { Omission::OtherPlayer })
            }
            _ if count == 1 => names::hand(&self.name).map_or(PlayedBy::Either, PlayedBy::Hand),
            0 => PlayedBy::Hand(Hand::Right),
            _ if place + 1 == played => PlayedBy::Hand(Hand::Left),
            _ => PlayedBy::Either,
        }
    }

    fn set_players(&mut self, player: impl Fn(&Self, u8) -> PlayedBy) {
        let players: Vec<PlayedBy> = self.staves.keys().map(|&number| player(self, number)).collect();
        for (staff, played_by) in self.staves.values_mut().zip(players) {
            staff.played_by = played_by;
        }
    }

    /// Its staves as the user is shown them. `number` is the part's own, from 1.
    pub fn listed(&self, number: usize) -> impl Iterator<Item = Part> {
        let own = if self.name.is_empty() {
            format!("part {number}")
        } else {
            format!("part {number} {}", quoted(&self.name))
        };
        let has_one_staff = !self.is_grand() && self.staves.len() == 1;
        self.staves.iter().map(move |(staff_number, staff)| Part {
            name: if has_one_staff { own.clone() } else { format!("staff {staff_number} of {own}") },
            notes: staff.notes,
            played_by: staff.played_by,
            performer: staff.performer,
        })
    }
}

fn staves_of(part: &WrittenPart, is_ossia: bool) -> BTreeMap<u8, PartStaff> {
    let mut staves: BTreeMap<u8, PartStaff> = BTreeMap::new();
    let played_by = PlayedBy::Nobody(if is_ossia { Omission::Ossia } else { Omission::OtherInstrument });
    let new = || PartStaff { played_by, is_ossia, ..PartStaff::default() };
    for (index, bar) in part.bars.iter().enumerate() {
        for note in bar.written_notes().filter(|note| note.has_pitch()) {
            let staff = staves.entry(note.staff).or_insert_with(new);
            staff.notes += 1;
            staff.pitch_sum += f64::from(Spelling::natural_pitch(note.spelling.degree()));
            staff.bars.insert(index);
        }
    }
    for (number, staff) in &mut staves {
        staff.is_ossia |= part.ossias.contains(number);
    }
    for timed in part.bars.iter().flat_map(|bar| &bar.prints) {
        if let (Print::Clef(clef), Some(staff)) = (&timed.print, staves.get_mut(&timed.staff.number)) {
            staff.clefs[usize::from(clef.sign != ClefSign::F)] = true;
        }
    }
    staves
}

/// All parts, in the score's order, with nobody playing them yet.
pub fn read<'a>(root: Node<'a, 'a>) -> Result<Vec<ScorePart>, Error> {
    let id = |node: Node<'a, 'a>| node.attribute("id").unwrap_or("");
    let mut found: Vec<(&str, Vec<Node>)> = Vec::new();
    match root.tag_name().name() {
        "score-partwise" => found.extend(root.all("part").map(|part| (id(part), part.all("measure").collect()))),
        "score-timewise" => {
            let mut places = HashMap::new();
            for part in root.all("measure").flat_map(|measure| measure.all("part")) {
                let place = *places.entry(id(part)).or_insert(found.len());
                found.resize_with(found.len().max(place + 1), || (id(part), Vec::new()));
                found[place].1.push(part);
            }
        }
        other => {
            return Err(Error::invalid(format!(
                "it is XML, but not a MusicXML score: it begins with {}",
                quoted(other)
            )));
        }
    }
    let entries = root.all("part-list").flat_map(|list| list.all("score-part"));
    let mut entries: HashMap<&str, Node> = entries.map(|entry| (id(entry), entry)).collect();
    let mut parts = Vec::new();
    for (index, (id, measures)) in found.into_iter().enumerate() {
        parts.push(ScorePart::new(entries.remove(id), read_part(index, &measures)?));
    }
    // A sound that every part has is a program's default, and a bass among singers is a singer.
    let is_default_sound = parts.iter().all(|part| part.has_piano_sound);
    let has_choir = parts.iter().any(|part| names::is_choir(&part.name));
    for part in &mut parts {
        part.has_piano_sound &= !is_default_sound;
        part.is_sung |= has_choir && !part.is_named_piano && part.name.to_lowercase().starts_with("bass");
    }
    Ok(parts)
}

/// Decides who plays each staff. Returns whether only the clef of a lone staff has given the hand.
pub fn choose(parts: &mut [ScorePart], options: &ReadOptions) -> Result<bool, Error> {
    let has_notes = |number: usize| parts.get(number.wrapping_sub(1)).is_some_and(|part| !part.staves.is_empty());
    if let Some(number) = options.tracks.iter().find(|&&number| !has_notes(number)) {
        let all = (1..).zip(&*parts).filter(|(_, part)| !part.staves.is_empty()).take(limits::MAX_LISTED_PARTS);
        let all: Vec<String> = all.map(|(number, part)| format!("{number} {}", quoted(&part.name))).collect();
        return Err(Error::bad_options(format!("part {number} has no notes; those with notes are {}", all.join(", "))));
    }
    let mut chosen: Vec<&mut ScorePart> = Vec::new();
    if options.tracks.is_empty() {
        chosen = pianos(parts);
    } else {
        for (number, part) in (1..).zip(&mut *parts) {
            part.set_players(|_, _| PlayedBy::Nobody(Omission::NotChosen));
            chosen.extend(options.tracks.contains(&number).then_some(part));
        }
    }
    let is_by_clef = share_between_hands(&mut chosen);
    if !options.is_solo {
        seat_second_player(parts);
    }
    for (staff, &performer) in parts.iter_mut().flat_map(|part| part.staves.values_mut()).zip(&options.performers) {
        staff.performer = performer;
    }
    for (staff, &played_by) in parts.iter_mut().flat_map(|part| part.staves.values_mut()).zip(&options.played_by) {
        staff.has_changed_hands = staff.played_by.hand().is_some_and(|usual| played_by.hand() == Some(usual.other()));
        staff.played_by = played_by;
    }
    Ok(is_by_clef && parts.iter().filter(|part| part.is_played()).count() == 1)
}

/// If the staves of another player lie well below or above those that are played, the two share the keyboard.
fn seat_second_player(parts: &mut [ScorePart]) {
    let is_others = |staff: &&mut PartStaff| staff.played_by == PlayedBy::Nobody(Omission::OtherPlayer);
    let staves = parts.iter_mut().flat_map(|part| part.staves.values_mut());
    let (mut others, mut played): (Vec<&mut PartStaff>, Vec<&mut PartStaff>) =
        staves.filter(|staff| is_others(staff) || staff.played_by.is_played()).partition(is_others);
    let mean = |staves: &[&mut PartStaff]| {
        staves.iter().map(|it| it.pitch_sum).sum::<f64>() / staves.iter().map(|it| it.notes as f64).sum::<f64>()
    };
    let above = mean(&played) - mean(&others);
    let hands: &[PlayedBy] = match others.len() {
        _ if played.is_empty() || above.abs() < Performer::APART_SEMITONES => return,
        1 => &[PlayedBy::Either],
        2 => &[PlayedBy::Hand(Hand::Right), PlayedBy::Hand(Hand::Left)],
        _ => return,
    };
    for (staff, &played_by) in others.iter_mut().zip(hands) {
        staff.played_by = played_by;
    }
    for staff in if above > 0.0 { &mut others } else { &mut played } {
        staff.performer = Performer::Secondo;
    }
}

/// The parts that show the best sign of being the piano, as far as one player can play them.
fn pianos(parts: &mut [ScorePart]) -> Vec<&mut ScorePart> {
    let signs: [fn(&ScorePart) -> bool; 8] = [
        |part| part.is_named_piano && part.is_grand(),
        |part| part.is_grand() && part.has_piano_sound && !part.is_sung,
        |part| part.is_named_piano,
        |part| part.is_grand() && !part.is_sung,
        |part| part.is_grand(),
        |part| part.is_organ,
        |part| part.has_piano_sound && !part.is_sung,
        |_| true,
    ];
    let mut chosen: Vec<&mut ScorePart> = parts.iter_mut().filter(|part| !part.staves.is_empty()).collect();
    let mut leave_out = |omission: Omission, is_left_out: &dyn Fn(usize, &ScorePart) -> bool| {
        let verdicts: Vec<bool> = chosen.iter().enumerate().map(|(index, part)| is_left_out(index, part)).collect();
        let is_possible = verdicts.contains(&false);
        let mut verdicts = verdicts.into_iter();
        for part in chosen.extract_if(.., |_| is_possible && verdicts.next() == Some(true)) {
            part.set_players(|_, _| PlayedBy::Nobody(omission));
        }
        is_possible.then_some(chosen.len())
    };
    leave_out(Omission::Ossia, &|_, part| part.main_staves.is_empty());
    leave_out(Omission::OrganPedal, &|_, part| !part.is_grand() && names::is_pedal(&part.name));
    let count = signs.into_iter().find_map(|sign| leave_out(Omission::OtherInstrument, &|_, part| !sign(part)));
    leave_out(Omission::OtherPlayer, &|_, part| names::is_secondo(&part.name));
    leave_out(Omission::OrganPedal, &|index, part| count == Some(3) && index == 2 && part.is_organ);
    leave_out(Omission::OtherPlayer, &|index, part| count == Some(4) && index >= 2 && part.is_named_piano);
    let is_pair_with_song = chosen.iter().filter(|part| !part.is_sung || part.is_grand()).count() == 2;
    let first_grand = chosen.iter().position(|part| part.is_grand());
    for (index, part) in std::mem::take(&mut chosen).into_iter().enumerate() {
        match first_grand {
            Some(first) if first != index => part.set_players(|_, _| PlayedBy::Nobody(Omission::OtherPlayer)),
            None if is_pair_with_song && part.is_sung => {}
            _ => chosen.push(part),
        }
    }
    chosen
}

/// Returns whether only the clef of a lone staff has given the hand.
fn share_between_hands(chosen: &mut [&mut ScorePart]) -> bool {
    for part in chosen.iter_mut() {
        part.set_players(ScorePart::usual_player);
    }
    match chosen {
        [upper, lower] if !upper.is_grand() && !lower.is_grand() => {
            let named = names::hand(&upper.name).or(names::hand(&lower.name).map(Hand::other)).unwrap_or(Hand::Right);
            for (part, hand) in [(upper, named), (lower, named.other())] {
                for staff in part.staves.values_mut().filter(|staff| !staff.is_ossia) {
                    staff.played_by = PlayedBy::Hand(hand);
                }
            }
            false
        }
        [only] if !only.is_grand() => {
            let Some(staff) = only.staves.values_mut().find(|staff| staff.played_by == PlayedBy::Either) else {
                return false;
            };
            staff.played_by = match staff.clefs {
                [false, true] => PlayedBy::Hand(Hand::Right),
                [true, false] => PlayedBy::Hand(Hand::Left),
                _ => PlayedBy::Either,
            };
            true
        }
        _ => false,
    }
}
