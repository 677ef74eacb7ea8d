//! How one `<note>` looks.

use std::collections::HashMap;

use roxmltree::Node;

use crate::files::musicxml::measure::spelling;
use crate::files::musicxml::xml::Element;
use crate::notation::{Chord, Head, NoteValue, Rest, Slur, Symbol, Tuplet};

const MAX_SIGNS: usize = 6;

/// The chord that `note` begins, without its place and its heads.
pub fn of_note(note: Node, length: f64) -> Chord {
    let ratio =
        note.child("time-modification").and_then(|it| it.number_of("actual-notes").zip(it.number_of("normal-notes")));
    let ratio: Option<(u8, u8)> = ratio.filter(|&(actual, normal)| actual > 0 && normal > 0);
    let named = NoteValue::NAMES.iter().position(|&name| note.text_of("type") == Some(name));
    let by_length = match ratio {
        _ if length == 0.0 => 0.5,
        Some((actual, normal)) => length * f64::from(actual) / f64::from(normal),
        None => length,
    };
    let dots = note.all("dot").count().min(3) as u8;
    let grace = note.child("grace");
    let is_bar_rest = note.child("rest").is_some_and(|rest| rest.attribute("measure") == Some("yes"));
    Chord {
        length,
        value: named.map_or(NoteValue::within(by_length), |place| NoteValue { halvings: place as i8 - 1, dots }),
        rest: Some(if is_bar_rest { Rest::WholeBar } else { Rest::Plain }).filter(|_| note.child("rest").is_some()),
        is_stem_up: note.text_of("stem").filter(|stem| ["up", "down"].contains(stem)).map(|stem| stem == "up"),
        is_stemless: note.text_of("stem") == Some("none"),
        is_grace: grace.is_some(),
        is_slashed: grace.is_some_and(|grace| grace.attribute("slash") == Some("yes")),
        is_cue: note.child("cue").is_some(),
        tuplet: ratio.map(|(actual, normal)| Tuplet { actual, normal, starts: false, stops: false }),
        ..Chord::default()
    }
}

/// `ties` has, by pitch, the id of the head that was struck before each open tie.
pub fn head(note: Node, staff: usize, ties: &mut HashMap<i32, u32>) -> Option<Head> {
    let mut spelling = spelling(note.child("pitch")?);
    spelling.octave = spelling.octave.clamp(-1, 9);
    let id = note.range().start as u32;
    let kinds = || {
        note.all("tie")
            .chain(note.all("notations").flat_map(|it| it.all("tied")))
            .filter_map(|tie| tie.attribute("type"))
    };
    let tied_from =
        ties.get(&spelling.pitch()).copied().filter(|_| kinds().any(|kind| matches!(kind, "stop" | "continue")));
    let tie_starts = kinds().any(|kind| matches!(kind, "start" | "continue"));
    if tie_starts {
        ties.insert(spelling.pitch(), tied_from.unwrap_or(id));
    }
    Some(Head { id, spelling, staff, has_accidental: note.child("accidental").is_some(), tie_starts, tied_from })
}

/// Gives the chord what stands on any of its notes.
pub fn add_signs(chord: &mut Chord, note: Node) {
    let is_shown = |node: &Node| node.is_element() && node.attribute("print-object") != Some("no");
    for sign in note.all("notations").filter(is_shown).flat_map(|notations| notations.descendants()).filter(is_shown) {
        let kind = sign.attribute("type");
        let number = sign.attribute("number").and_then(|number| number.parse().ok()).unwrap_or(1);
        let name = sign.tag_name().name();
        match name {
            "slur" if kind == Some("start") && chord.slur_starts.len() < MAX_SIGNS => {
                let side = sign.attribute("placement").or(sign.attribute("orientation"));
                chord.slur_starts.push(Slur { number, is_above: side.map(|side| matches!(side, "above" | "over")) });
            }
            "slur" if kind == Some("stop") && chord.slur_stops.len() < MAX_SIGNS => chord.slur_stops.push(number),
            "tuplet" => {
                if let Some(tuplet) = &mut chord.tuplet {
                    tuplet.starts |= kind == Some("start") && sign.attribute("show-number") != Some("none");
                    tuplet.stops |= kind == Some("stop");
                }
            }
            "arpeggiate" => chord.is_rolled = true,
            "tremolo" => {
                chord.tremolo_strokes = sign.text().and_then(|text| text.trim().parse().ok()).unwrap_or(3).min(5)
            }
            "accidental-mark" => add(&mut chord.ornaments, accidental(sign.text().unwrap_or("").trim())),
            _ => {
                add(&mut chord.articulations, articulation(name));
                add(&mut chord.ornaments, ornament(name));
            }
        }
    }
    // A dot or a dash is nearest to the head.
    chord.articulations.sort_by_key(|&sign| ![Symbol::STACCATO, Symbol::TENUTO].contains(&sign));
}

fn add(signs: &mut Vec<Symbol>, sign: Option<Symbol>) {
    signs.extend(sign.filter(|sign| !signs.contains(sign)));
}

fn articulation(name: &str) -> Option<Symbol> {
    Some(match name {
        "staccato" => Symbol::STACCATO,
        "staccatissimo" | "spiccato" => Symbol::STACCATISSIMO,
        "tenuto" => Symbol::TENUTO,
        "detached-legato" => Symbol::PORTATO,
        "accent" => Symbol::ACCENT,
        "strong-accent" => Symbol::MARCATO,
        _ => return None,
    })
}

fn ornament(name: &str) -> Option<Symbol> {
    Some(match name {
        "trill-mark" | "shake" => Symbol::TRILL,
        "mordent" => Symbol::MORDENT,
        "inverted-mordent" => Symbol::INVERTED_MORDENT,
        "turn" | "delayed-turn" | "vertical-turn" | "haydn" => Symbol::TURN,
        "inverted-turn" | "delayed-inverted-turn" | "inverted-vertical-turn" => Symbol::INVERTED_TURN,
        "schleifer" => Symbol::SLIDE,
        "fermata" => Symbol::FERMATA,
        _ => return None,
    })
}

fn accidental(name: &str) -> Option<Symbol> {
    let names = ["flat-flat", "flat", "natural", "sharp", "double-sharp"];
    names.iter().position(|&known| known == name).map(|place| Symbol::accidental(place as i8 - 2))
}
