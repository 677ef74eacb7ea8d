//! Scores and MIDI files from a few words each.
//!
//! A score's bars are parted by `|`, and the voices of a bar by `&`. A voice is on staff 1 unless it begins with
//! `@` and another number. Its words are notes such as `C#4`, chords such as `C4+E4` and rests `r`, each with an
//! optional `:2` for its quarter notes and `.trill` for each sign. `"D.C._al_Fine"` is text, `!pp` a dynamic, and
//! `<...>` is XML with `_` for each space.

use handoscope::internals::files::text::pitch_from_name;
use handoscope::internals::files::{self, ReadOptions};
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::script::Lesson;

fn sign(name: &str) -> String {
    let inside = match name {
        "tie" => return r#"<tie type="start"/>"#.into(),
        "tied" => return r#"<tie type="stop"/>"#.into(),
        "slash" => return "<notehead>slash</notehead>".into(),
        "up" | "down" => return format!("<stem>{name}</stem>"),
        "trill" => "<ornaments><trill-mark/></ornaments>".into(),
        "sharptrill" => "<ornaments><trill-mark/><accidental-mark>sharp</accidental-mark></ornaments>".into(),
        "mordent" | "inverted-mordent" | "turn" | "delayed-turn" => format!("<ornaments><{name}/></ornaments>"),
        "repeated" => r#"<ornaments><tremolo type="single">2</tremolo></ornaments>"#.into(),
        "from" => r#"<ornaments><tremolo type="start">2</tremolo></ornaments>"#.into(),
        "to" => r#"<ornaments><tremolo type="stop">2</tremolo></ornaments>"#.into(),
        "staccato" | "accent" => format!("<articulations><{name}/></articulations>"),
        "slur" | "glissando" => format!(r#"<{name} type="start"/>"#),
        "slurred" => r#"<slur type="stop"/>"#.into(),
        "slid" => r#"<glissando type="stop"/>"#.into(),
        "arpeggiate" | "fermata" => format!("<{name}/>"),
        _ if name.starts_with("or") => {
            format!(r#"<technical><fingering alternate="yes">{}</fingering></technical>"#, &name[2..])
        }
        _ => format!("<technical><fingering>{name}</fingering></technical>"),
    };
    format!("<notations>{inside}</notations>")
}

fn voice(text: &str, number: usize) -> (String, f64) {
    let (mut xml, mut total, mut staff) = (String::new(), 0.0, "1");
    let direction = |inside: String| format!("<direction><direction-type>{inside}</direction-type></direction>");
    for word in text.split_whitespace() {
        match word.split_at(1) {
            ("@", number) => staff = number,
            ("<", _) => xml += &word.replace('_', " "),
            ("\"", _) => xml += &direction(format!("<words>{}</words>", word.trim_matches('"').replace('_', " "))),
            ("!", kind @ ("crescendo" | "diminuendo" | "stop")) => {
                xml += &direction(format!(r#"<wedge type="{kind}"/>"#))
            }
            ("!", name @ ("segno" | "coda")) => xml += &direction(format!("<{name}/>")),
            ("!", name) => xml += &direction(format!("<dynamics><{name}/></dynamics>")),
            _ => {
                let mut pieces = word.split('.');
                let head = pieces.next().unwrap();
                let (names, length) = head.split_once(':').unwrap_or((head, "1"));
                let length: f64 = length
                    .strip_prefix('/')
                    .map_or_else(|| length.parse().unwrap(), |by| 1.0 / by.parse::<f64>().unwrap());
                let signs: String = pieces.map(sign).collect();
                total += length;
                for (index, name) in names.split('+').enumerate() {
                    let alter = name.matches('#').count() as i32 - name.matches('b').count() as i32;
                    let (step, octave) = (&name[..1], &name[name.len() - 1..]);
                    let pitch =
                        format!("<pitch><step>{step}</step><alter>{alter}</alter><octave>{octave}</octave></pitch>");
                    xml += &format!(
                        "<note>{}{}<duration>{}</duration><voice>{number}</voice><staff>{staff}</staff>{}</note>\n",
                        if index > 0 { "<chord/>" } else { "" },
                        if name == "r" { "<rest/>" } else { &pitch },
                        length * 24.0,
                        if index == 0 { &signs } else { "" },
                    );
                }
            }
        }
    }
    (xml, total)
}

/// Each part has a name, its clefs such as "GF", and its bars.
pub fn score(parts: &[(&str, &str, &str)]) -> String {
    let (mut list, mut music) = (String::new(), String::new());
    for (id, (name, clefs, bars)) in parts.iter().enumerate() {
        list += &format!(r#"<score-part id="P{id}"><part-name>{name}</part-name></score-part>"#);
        music += &format!(r#"<part id="P{id}">"#);
        for (number, bar) in (1..).zip(bars.split('|')) {
            music += &format!(r#"<measure number="{number}">"#);
            if number == 1 {
                let clef =
                    |(staff, sign): (usize, char)| format!(r#"<clef number="{staff}"><sign>{sign}</sign></clef>"#);
                let signs: String = (1..).zip(clefs.chars()).map(clef).collect();
                let time = "<time><beats>4</beats><beat-type>4</beat-type></time>";
                music += &format!(
                    "<attributes><divisions>24</divisions>{time}<staves>{}</staves>{signs}</attributes>",
                    clefs.len()
                );
            }
            for (number, text) in (1..).zip(bar.split(" & ")) {
                let (xml, length) = voice(text, number);
                music += &format!("{xml}<backup><duration>{}</duration></backup>", length * 24.0);
            }
            music += "</measure>";
        }
        music += "</part>";
    }
    format!("<score-partwise><part-list>{list}</part-list>{music}</score-partwise>")
}

pub fn piano(bars: &str) -> String {
    score(&[("Piano", "GF", bars)])
}

pub const REPEAT: &str = "<barline><repeat_direction='backward'/></barline>";

/// A MIDI file. Each track has a name, a program and a quarter note or chord for each word, on a channel of its own.
pub fn song(tracks: &[(&[u8], u8, &str)]) -> Vec<u8> {
    let track = |(channel, &(name, program, notes)): (usize, &(&[u8], u8, &str))| {
        let name: String = name.iter().map(|byte| format!("{byte:X} ")).collect();
        let mut text = format!("00 FF 03 {:X} {name} 00 C{channel:X} {program:X} ", name.split_whitespace().count());
        for chord in notes.split_whitespace() {
            for (wait, velocity) in [("00", "40"), ("83 60", "00")] {
                for (index, name) in chord.split('+').enumerate() {
                    let wait = if index == 0 { wait } else { "00" };
                    text += &format!("{wait} 9{channel:X} {:X} {velocity} ", pitch_from_name(name).unwrap());
                }
            }
        }
        text
    };
    let tracks: Vec<String> = tracks.iter().enumerate().map(track).collect();
    crate::midi::file(&tracks.iter().map(String::as_str).collect::<Vec<_>>())
}

/// The file as a lesson that is fingered.
pub fn lesson(bytes: impl AsRef<[u8]>) -> Lesson {
    let lesson = files::parse(bytes.as_ref(), &ReadOptions::default()).unwrap().lesson;
    if lesson.guesses.are_complete() { lesson } else { lesson.fingered(&Fingerer::default()) }
}

/// The pitches of note names.
pub fn keys(names: &str) -> Vec<u8> {
    names.split_whitespace().map(|name| pitch_from_name(name).unwrap()).collect()
}

/// The pitches that the left hand and the right hand play.
pub fn by_hand(bytes: impl AsRef<[u8]>) -> [Vec<u8>; 2] {
    let notes = crate::open(bytes).finger(handoscope::Player::default()).notes();
    [handoscope::Hand::Left, handoscope::Hand::Right]
        .map(|hand| notes.iter().filter(|note| note.hand == Some(hand)).map(|note| note.pitch).collect())
}

#[track_caller]
pub fn assert_hands(bytes: impl AsRef<[u8]>, left: &str, right: &str) {
    assert_eq!(by_hand(bytes), [keys(left), keys(right)]);
}

#[track_caller]
pub fn assert_warns(bytes: impl AsRef<[u8]>, words: &str) {
    let piece = crate::open(bytes);
    assert!(piece.warnings().iter().any(|warning| warning.contains(words)), "{:?}", piece.warnings());
}
