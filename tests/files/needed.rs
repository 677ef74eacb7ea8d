//! Needed numbers, held against a pupil who has only the exported page and the rule in the manual.

use handoscope::internals::files::demo_piece;
use handoscope::internals::files::musicxml::fingered_text;
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::notation::{Needed, Numbers};
use handoscope::internals::piano::Piece;
use handoscope::internals::script::Lesson;
use roxmltree::{Document, Node, ParsingOptions};

use crate::shorthand::{REPEAT, lesson, piano};
use crate::staff::engraved;

/// A note on the page.
#[derive(Clone, Debug)]
struct Written {
    bar: usize,
    /// Grace notes are counted before their beat.
    place: (i64, usize),
    is_left: bool,
    /// Its line or space and its accidental, with the left hand's mirrored.
    key: (i32, i32),
    /// Its number, and the one that it changes to.
    numbers: Vec<i32>,
}

fn notes_on(page: &str) -> Vec<Written> {
    let document =
        Document::parse_with_options(page, ParsingOptions { allow_dtd: true, ..Default::default() }).unwrap();
    let mut notes = Vec::new();
    for (bar, measure) in document.descendants().filter(|it| it.has_tag_name("measure")).enumerate() {
        let (mut now, mut onset) = (0, 0);
        for node in measure.children().filter(Node::is_element) {
            let all = |name: &'static str| node.descendants().filter(move |it| it.has_tag_name(name));
            let text = |name| all(name).next().map(|it| it.text().unwrap_or(""));
            let number = |name| text(name).map_or(0, |text| text.parse::<i64>().unwrap());
            if text("chord").is_none() {
                onset = now;
                now += number("duration") * if node.has_tag_name("backup") { -1 } else { 1 };
            }
            let Some(step) = text("step").filter(|_| all("tie").all(|tie| tie.attribute("type") != Some("stop")))
            else {
                continue;
            };
            let side = all("fingering").find_map(|it| it.attribute("placement"));
            let is_left = side.map_or(number("staff") == 2, |side| side == "below");
            let (line, way) =
                ("CDEFGAB".find(step).unwrap() as i64 + 7 * number("octave"), if is_left { -1 } else { 1 });
            let digit = |it: Node| it.text()?.chars().last()?.to_digit(10).map(|digit| digit as i32);
            notes.push(Written {
                bar,
                place: (onset, if text("grace").is_some() { notes.len() } else { usize::MAX }),
                is_left,
                key: (way * line as i32, way * number("alter") as i32),
                numbers: all("fingering").filter_map(digit).collect(),
            });
        }
    }
    notes.sort_by_key(|note| (note.is_left, note.bar, note.place, note.key));
    notes
}

/// The page with the numbers that a pupil pencils in by the rule.
fn read_by_the_rule(mut notes: Vec<Written>) -> Vec<Written> {
    let keys = |chord: &[Written]| {
        let mut keys: Vec<_> = chord.iter().map(|note| note.key).collect();
        keys.dedup();
        keys
    };
    let grip = |chord: &[Written]| {
        let mut grip: Vec<_> = chord.iter().map(|note| (note.key, *note.numbers.last().unwrap())).collect();
        grip.dedup_by_key(|touch| touch.0);
        grip
    };
    for hand in notes.chunk_by_mut(|a, b| a.is_left == b.is_left) {
        let mut played: Vec<&[Written]> = Vec::new();
        for now in hand.chunk_by_mut(|a, b| (a.bar, a.place) == (b.bar, b.place)) {
            let (own, recent) = (keys(now), &played[played.partition_point(|it| it[0].bar + 8 < now[0].bar)..]);
            let had = if own.len() > 1 {
                recent.iter().rfind(|it| keys(it) == own)
            } else {
                let is_same =
                    |pair: &&[&[Written]]| keys(pair[1]) == own && grip(pair[0]) == grip(played[played.len() - 1]);
                recent.windows(2).rfind(is_same).map(|pair| &pair[1])
            };
            let (thumbs, outer) = (own[0].0, own[own.len() - 1].0);
            for note in now.iter_mut().filter(|note| note.numbers.is_empty()) {
                note.numbers = vec![match had {
                    Some(had) => had.iter().find(|it| it.key == note.key).unwrap().numbers[0],
                    None if outer - thumbs >= 4 && note.key.0 == thumbs => 1,
                    None if outer - thumbs >= 4 => (5 - (outer - note.key.0)).max(2),
                    None => {
                        let last = grip(played.last().expect("a hand's first note has a number"));
                        let (from, finger) = last.into_iter().min_by_key(|it| it.0.0.abs_diff(note.key.0)).unwrap();
                        (finger + note.key.0 - from.0).clamp(1, 5)
                    }
                }];
            }
            played.push(now);
        }
    }
    notes
}

fn page(lesson: &Lesson, numbers: Numbers) -> Vec<Written> {
    notes_on(&fingered_text(&lesson.piece.timed(), lesson.script(), numbers, Default::default()).unwrap())
}

/// Returns the share of the notes that have a number.
#[track_caller]
fn assert_reader_arrives(lesson: &Lesson) -> f64 {
    let [needed, all] = [Numbers::Needed, Numbers::All].map(|numbers| page(lesson, numbers));
    let share = needed.iter().filter(|note| !note.numbers.is_empty()).count() as f64 / all.len() as f64;
    assert_eq!(needed.len(), all.len());
    for (read, ours) in read_by_the_rule(needed).iter().zip(&all) {
        assert_eq!(read.numbers, ours.numbers, "{}: {read:?}", lesson.name);
    }
    share
}

/// Petzold's minuet in G, as far as the second half's eighth bar.
pub fn minuet() -> String {
    let bars = format!(
        "D5 G4:/2.slur A4:/2 B4:/2 C5:/2 & @2 G3+B3+D4:2 A3 | D5.slurred G4.staccato G4.staccato & @2 B3:3 | \
         E5 C5:/2.slur D5:/2 E5:/2 F#5:/2 & @2 C4:3 | G5.slurred G4 G4 & @2 B3:3 | \
         C5 D5:/2.slur C5:/2 B4:/2 A4:/2.slurred & @2 A3:3 | B4 C5:/2.slur B4:/2 A4:/2 G4:/2.slurred & @2 G3:3 | \
         A4 B4:/2.slur A4:/2 G4:/2 F#4:/2 & @2 C4.slur D4 D3.slurred | G4:3.slurred & @2 G3:2 G2 {REPEAT} | \
         B5 G5:/2.slur A5:/2 B5:/2 G5:/2.slurred & @2 G3:3 | A5 D5:/2.slur E5:/2 F#5:/2 D5:/2.slurred & @2 F#3:3 | \
         G5 E5:/2.slur F#5:/2 G5:/2 D5:/2 & @2 E3.slur G3 E3.slurred | C#5.slurred B4:/2.slur C#5:/2.slurred A4 & @2 A3:2 A2 | \
         A4:/2.slur B4:/2 C#5:/2 D5:/2 E5:/2 F#5:/2.slurred & @2 A3:3 | G5.slur F#5 E5.slurred & @2 r D4:2 & @2 B3:2 C#4 | \
         F#5 A4.slur C#5.slurred & @2 D4:2 r & @2 r F#3.slur A3.slurred | D5:3 & @2 D4.slur D3.slurred C4"
    );
    piano(&bars).replace("<beats>4", "<beats>3")
}

#[test]
fn a_pupil_who_follows_the_rule_arrives_at_the_whole_fingering() {
    let waltz = "E5:2 D5 C5 & @2 C2 E3+G3+C4 G2 E3+G3+C4 | B4:/2 C5:/2 D5 G5+B5 F5+A5 & @2 D2 F3+G3+B3 G2 F3+G3+B3 | ";
    let mut played = Piece { score: None, ..demo_piece() };
    played.notes.iter_mut().for_each(|note| (note.printed_finger, note.written) = (None, None));
    let demo = Lesson::new("demo".into(), played).fingered(&Fingerer::default());
    for lesson in [lesson(minuet()), lesson(piano(&(waltz.repeat(6) + "C5+E5+G5+C6:4"))), demo] {
        let share = assert_reader_arrives(&lesson);
        assert!((0.05..0.5).contains(&share), "{share}");
    }
}

#[test]
fn the_second_half_of_a_minuet_begins_with_a_number_in_each_hand() {
    let notes = page(&lesson(minuet()), Numbers::Needed);
    let opening: Vec<_> = notes.iter().filter(|note| (note.bar, note.place.0) == (8, 0)).collect();
    assert!(opening.len() == 2 && opening.iter().all(|note| !note.numbers.is_empty()), "{opening:?}");
}

#[test]
fn a_bass_under_its_chords_needs_no_5_and_a_chord_that_returns_no_numbers() {
    let bars = "@2 C2 E3+G3+C4 G2 E3+G3+C4 | @2 D2 F3+G3+B3 G2 F3+G3+B3 | @2 E2 E3+G3+C4 F2 F3+G3+B3";
    let notes = page(&lesson(piano(bars)), Numbers::Needed);
    let is_free = |note: &&Written| note.bar == 2 || note.place.0 == 48;
    assert!(notes.iter().filter(is_free).all(|note| note.numbers.is_empty()), "{notes:?}");
}

/// `EDITIONS` names a folder of note tables with their editors' fingers.
#[test]
#[ignore = "needs fingered editions"]
fn needed_numbers_on_fingered_editions() {
    let [mut notes, mut shown, mut printed, mut included] = [0.0; 4];
    let mut shares = Vec::new();
    for file in std::fs::read_dir(std::env::var("EDITIONS").unwrap()).unwrap().flatten() {
        let edition = handoscope::internals::files::parse(&std::fs::read(file.path()).unwrap(), &Default::default());
        let mut piece = edition.unwrap().lesson.piece;
        let is_printed: Vec<bool> = piece.notes.iter_mut().map(|note| note.printed_finger.take().is_some()).collect();
        let lesson = Lesson::new(file.file_name().display().to_string(), piece).fingered(&Fingerer::default());
        shares.push(assert_reader_arrives(&lesson));
        let needed = Needed::everywhere(Numbers::Needed, || engraved(&lesson, Numbers::Given).music);
        notes += is_printed.len() as f64;
        shown += needed.len() as f64;
        printed += is_printed.iter().filter(|&&it| it).count() as f64;
        included += needed.iter().filter(|&&id| is_printed[id as usize]).count() as f64;
    }
    shares.sort_by(f64::total_cmp);
    let [low, median, high] = [1, 5, 9].map(|tenths| shares[tenths * shares.len() / 10]);
    println!(
        "{:.3} of {notes} notes are shown, with {:.3} of the editors' {printed}",
        shown / notes,
        included / printed
    );
    println!("of a piece's notes {median:.3}, and in four pieces of five {low:.3} to {high:.3}");
    assert!((0.15..=0.35).contains(&(shown / notes)));
}
