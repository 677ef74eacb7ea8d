//! Synthesia's `.synthesia` file: XML beside a MIDI file, which gives a finger for each of its notes.
//!
//! A `<Song>` names its MIDI file by the MD5 of that. Its `FingerHints` have a sign for each note-on, in the
//! order of the file: 1 to 5 are the left thumb to little finger, 6 to 9 and 0 the right, and `-` is none.
//! `s` and a second sign are a change of finger. `t2:` goes to the track with that index from 0, and `m5:` to
//! the bar with that number from 1.
//!
//! Our own attribute has a letter for each note of each track, which tells a guess from a correction.

use std::collections::BTreeMap;
use std::fmt::Write;

use md5::{Digest, Md5};
use roxmltree::{Document, Node};

use super::parse::{self, Message, MidiFile, Track};
use crate::error::Error;
use crate::files::clock::Clock;
use crate::files::marked::OwnMark;
use crate::files::musicxml::xml;
use crate::piano::{Choice, Finger, Given, Hand, Note, Origin, TimedPiece};
use crate::system::message::quoted;

pub const EXTENSION: &str = "synthesia";
const HINTS: &str = "FingerHints";
const ORIGINS: &str = "HandoscopeOrigins";
const EMPTY: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<SynthesiaMetadata Version=\"1\">\n  <Songs>\n  </Songs>\n</SynthesiaMetadata>\n";
/// A note of the piece is the song's if their onsets are this close.
const SAME_NOTE_S: f64 = 0.012;

/// What the file says of one note.
#[derive(Clone, Copy)]
pub struct Hint {
    pub given: Given,
    /// The sign of the finger that takes the held key over. Only rewriting the file uses it.
    change: Option<char>,
    /// It is `None` unless Handoscope wrote the hint as a guess or a correction.
    pub mark: Option<OwnMark>,
}

impl Hint {
    /// Its sign, that of its change of finger, and the letter of its origin.
    fn as_written(self) -> Option<(char, Option<char>, char)> {
        let letter = match self.mark {
            Some(OwnMark { correction: Some(given), .. }) => letter_of(true, given.finger),
            Some(_) => letter_of(false, None),
            None => letter_of(false, self.given.finger),
        };
        Some((sign_of(self.given.hand?, self.given.finger?), self.change, letter))
    }
}

fn id_of(song: &[u8]) -> String {
    Md5::digest(song).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn find_song<'a>(document: &'a Document, id: &str) -> Option<Node<'a, 'a>> {
    let is_it = |node: &Node| node.attribute("UniqueId").is_some_and(|own| own.eq_ignore_ascii_case(id));
    document
        .descendants()
        .filter(|node| node.has_tag_name("Song"))
        .find(|node| is_it(node) && node.parent_element().is_some_and(|songs| songs.has_tag_name("Songs")))
}

/// The time and the pitch of each note-on.
fn note_ons(track: &Track, clock: &Clock) -> Vec<(f64, u8)> {
    let on = |event: &parse::ChannelEvent| match event.message {
        Message::On { pitch, .. } => Some((clock.seconds(event.tick as f64), pitch)),
        _ => None,
    };
    track.events.iter().filter_map(on).collect()
}

/// For each track of `file`, whose bytes are `song`, the hint for each note-on.
pub(super) fn hints(text: &str, song: &[u8], file: &MidiFile) -> Result<Vec<Vec<Option<Hint>>>, Error> {
    let document = xml::parse(text)?;
    let song = find_song(&document, &id_of(song));
    let song = song.ok_or_else(|| Error::invalid("it is for another song, or for another version of this one"))?;
    let notes: Vec<Vec<(f64, u8)>> = file.tracks.iter().map(|track| note_ons(track, &file.clock)).collect();
    let mut hints: Vec<Vec<Option<Hint>>> = notes.iter().map(|track| vec![None; track.len()]).collect();
    let origins: Vec<&str> = song.attribute(ORIGINS).unwrap_or("").split(',').collect();
    let bars_s = &file.outline.bars_s;
    let mut track = 0;
    let mut next: usize = 0;
    let all = song.attribute(HINTS).unwrap_or("");
    let mut signs = all.char_indices().filter(|(_, sign)| !sign.is_whitespace());
    while let Some((at, sign)) = signs.next() {
        let wrong = |cause: &str| Error::invalid(format!("the finger hints {cause} at {}", quoted(&all[at..])));
        match sign.to_ascii_lowercase() {
            kind @ ('t' | 'm') => {
                let digits: String = signs.by_ref().map(|(_, digit)| digit).take_while(|&digit| digit != ':').collect();
                let number: usize = digits.parse().map_err(|_| wrong("lack a number and a colon"))?;
                track = if kind == 't' { number } else { track };
                let from_s =
                    if kind == 't' { 0.0 } else { bars_s.get(number.saturating_sub(1)).copied().unwrap_or(f64::MAX) };
                next = notes.get(track).map_or(0, |notes| notes.partition_point(|note| note.0 < from_s));
            }
            's' => {
                let change = signs.next().map(|(_, sign)| sign).filter(char::is_ascii_digit);
                if let Some(Some(hint)) = next.checked_sub(1).and_then(|last| hints.get_mut(track)?.get_mut(last)) {
                    hint.change = change;
                }
            }
            '-' => next += 1,
            '0'..='9' => {
                let index = (sign as usize - '0' as usize + 9) % 10;
                let given = Given { hand: Some(Hand::BOTH[index / 5]), finger: Some(Finger::ALL[index % 5]) };
                let origin = origins.get(track).and_then(|letters| letters.as_bytes().get(next));
                if let Some(hint) = hints.get_mut(track).and_then(|hints| hints.get_mut(next)) {
                    *hint = Some(Hint { given, change: None, mark: origin.and_then(|&letter| mark_of(letter, given)) });
                }
                next += 1;
            }
            _ => return Err(wrong("have an unknown sign")),
        }
    }
    Ok(hints)
}

/// A guess, a corrected finger, a corrected hand, or a finger that the file gave.
fn letter_of(is_corrected: bool, given: Option<Finger>) -> char {
    match (is_corrected, given.is_some()) {
        (false, false) => 'g',
        (true, true) => 'c',
        (true, false) => 'h',
        (false, true) => 'p',
    }
}

fn mark_of(letter: u8, shown: Given) -> Option<OwnMark> {
    let correction = match letter {
        b'g' => None,
        b'c' => Some(shown),
        b'h' => Some(Given { finger: None, ..shown }),
        _ => return None,
    };
    Some(OwnMark { shown, correction })
}

fn sign_of(hand: Hand, finger: Finger) -> char {
    char::from(b'0' + (finger.number() + 5 * u8::from(hand == Hand::Right)) % 10)
}

/// The text of a `.synthesia` file that gives the piece's fingers to the MIDI file `song`. All else in the `old`
/// text stays, with its fingers for notes that the piece leaves out and its changes of finger. It is an error if the song is not the piece.
pub fn write(song: &[u8], old: Option<&str>, piece: &TimedPiece, choices: &[Option<Choice>]) -> Result<String, Error> {
    let file = parse::parse(song, &mut Vec::new())?;
    let key = |pitch: u8, time_s: f64| (pitch, (time_s * 1e6).round() as i64);
    let fingered = piece.notes.iter().zip(choices).filter_map(|(note, choice)| Some((note, (*choice)?)));
    let mut by_key: BTreeMap<(u8, i64), (&Note, Choice, bool)> =
        fingered.map(|(note, choice)| (key(note.pitch, note.onset_s), (note, choice, false))).collect();
    let old_hints = old.and_then(|old| hints(old, song, &file).ok()).unwrap_or_default();
    let mut hints = String::new();
    let mut origins = Vec::new();
    for (index, track) in file.tracks.iter().enumerate() {
        let mut signs = String::new();
        let mut letters = String::new();
        for (number, (time_s, pitch)) in note_ons(track, &file.clock).into_iter().enumerate() {
            let old = old_hints.get(index).and_then(|hints| hints[number]);
            let near = by_key.range_mut(key(pitch, time_s - SAME_NOTE_S)..=key(pitch, time_s + SAME_NOTE_S));
            let nearest = near.min_by_key(|(own, _)| own.1.abs_diff(key(pitch, time_s).1));
            let (sign, change, letter) = match nearest {
                Some((_, (note, choice, is_found))) => {
                    *is_found = true;
                    let kept = old.filter(|old| old.mark.is_none() && old.given == choice.given());
                    let own = choice.handover.map(|handover| sign_of(choice.hand, handover.to));
                    let letter = letter_of(note.origin == Origin::User, note.finger);
                    (sign_of(choice.hand, choice.finger), kept.and_then(|old| old.change).or(own), letter)
                }
                None => old.and_then(Hint::as_written).unwrap_or(('-', None, '-')),
            };
            letters.push(letter);
            signs.push(sign);
            signs.extend(change.into_iter().flat_map(|change| ['s', change]));
        }
        if let Some(signs) = Some(signs.trim_end_matches('-')).filter(|signs| !signs.is_empty()) {
            let _ = write!(hints, "t{index}: {signs} ");
        }
        origins.push(letters.trim_end_matches('-').to_owned());
    }
    if 10 * by_key.values().filter(|(.., is_found)| !is_found).count() > by_key.len() {
        return Err(Error::invalid("the MIDI file of that name holds other music; choose another name"));
    }
    let attributes = format!(r#" {HINTS}="{}" {ORIGINS}="{}""#, hints.trim_end(), origins.join(","));
    spliced(old.unwrap_or(EMPTY), &id_of(song), &attributes)
}

/// `text` with these attributes on the song that has this id. A song that it lacks is added.
fn spliced(text: &str, id: &str, attributes: &str) -> Result<String, Error> {
    let document = xml::parse(text)?;
    let mut result = text.to_owned();
    if let Some(song) = find_song(&document, id) {
        let is_ours = |attribute: &roxmltree::Attribute| [HINTS, ORIGINS].contains(&attribute.name());
        let end = song.attributes().next_back().map_or(0, |last| last.range().end);
        result.insert_str(end, attributes);
        for old in song.attributes().rev().filter(is_ours) {
            result.replace_range(text[..old.range().start].trim_end().len()..old.range().end, "");
        }
    } else {
        let song = format!("\n    <Song UniqueId=\"{id}\"{attributes} />");
        let songs = document.root_element().children().find(|node| node.has_tag_name("Songs"));
        let songs = songs.ok_or_else(|| Error::invalid("it is there already, and is no file of Synthesia's"))?;
        match songs.first_child() {
            Some(first) => result.insert_str(first.range().start, &song),
            None => result.replace_range(songs.range(), &format!("<Songs>{song}</Songs>")),
        }
    }
    Ok(result)
}
