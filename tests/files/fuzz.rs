//! Damaged files, made by seeded mutation. Each is refused, or gives a sound piece that can be written.
//!
//! For a long run: `FUZZ_SECONDS=180 cargo test --test files fuzz -- --ignored --nocapture`.

use std::time::{Duration, Instant};

use fastrand::Rng;
use handoscope::internals::animation::timescript;
use handoscope::internals::files::lesson::LessonFile;
use handoscope::internals::files::midi::{self, Channels};
use handoscope::internals::files::{self, ReadOptions, musicxml};
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::notation::{Highlights, Numbers, Position};
use handoscope::internals::piano::{Choice, Finger, Note, TimedPiece};

use crate::midi::{file, track};
use crate::tables::{PIG, TABLE};
use crate::{as_given, utf16};

/// No mutant is larger than a few kilobytes, so none may take long, even on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(10);
const FORMATS: [&str; 10] = [
    "midi",
    "musicxml",
    "misread midi",
    "misread musicxml",
    "mxl",
    "table",
    "pig",
    "lesson",
    "synthesia",
    "timescript",
];
#[rustfmt::skip]
const WORDS: [&str; 24] = [
    "0", "-1", "100", "255", "99999", "4294967296", "1e308", "1e-300", "NaN", "inf", "0.5", "é", "♭", "\"", "+", "\n", "\t", ",",
    "<chord/>", "<grace/>", "<![CDATA[1]]>", "&#49;", "<backup><duration>9</duration></backup>", "<sound dacapo='yes'/>",
];

fn samples(format: &str) -> Vec<Vec<u8>> {
    let score = crate::musicxml::sampler();
    let performed = crate::performed::sampler();
    let worded = crate::words_and_marks::sampler();
    let marked = crate::own_exports::marked();
    let [exported, table] = ["a.xml", "a.tsv"].map(|name| crate::own_exports::exported(&marked, name));
    let conductor = "00 FF 51 03 07 A1 20 00 FF 58 04 03 02 18 08 00 F0 01 F7 00 B0 40 7F 60 7B 00";
    match format {
        "midi" => {
            let drums = "00 F0 0A 41 10 42 12 40 12 15 02 0F F7 00 F0 08 43 10 4C 08 09 07 00 F7 10 B0 00 7F";
            [conductor, drums]
                .map(|first| file(&[first, &track("Left", 0, 0, 48), &track("", 9, 0, 36), &track("", 1, 40, 72)]))
                .into()
        }
        "musicxml" => {
            vec![
                score.replace("?>", " encoding='latin1'?>").into(),
                score.into(),
                performed.into(),
                exported,
                worded.into(),
            ]
        }
        "mxl" => vec![musicxml::pack_with(score.as_bytes(), None).unwrap()],
        "table" => {
            vec![
                table,
                "start,duration,note\nms,ms,\n5,６,C4\n".into(),
                TABLE.into(),
                utf16(TABLE, u16::to_le_bytes),
                "pitch;finger # a\nC4+F#4;1+3\n\"Bb2\";\n".into(),
            ]
        }
        "lesson" => {
            use crate::lessons::{ASSIGNED, FORMAT_1, FORMAT_2, PERFORMED};
            [FORMAT_1, FORMAT_2, PERFORMED, ASSIGNED].map(Vec::from).to_vec()
        }
        "synthesia" => {
            let (song, piece, choices) = hinted_song();
            let text = midi::synthesia::write(&song, None, &piece, &choices).unwrap();
            vec![text.split_once('\n').unwrap().1.replace("t0: ", "t0: m1: 1s2-").into()]
        }
        "timescript" => vec!["0.5\n1,25 # a\n\n0 12p 20.0\n1 Head y -5\n".into()],
        "misread midi" => once_misread("mid"),
        "misread musicxml" => once_misread("musicxml"),
        _ => vec![PIG.into()],
    }
}

/// The small files that were once misread, of those whose names end in `extension`.
fn once_misread(extension: &str) -> Vec<Vec<u8>> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/seeds")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.into_iter().map(|path| std::fs::read(path).unwrap()).collect()
}

fn hinted_song() -> (Vec<u8>, TimedPiece, Vec<Option<Choice>>) {
    let song = crate::shorthand::song(&[(b"", 0, "C5 D5 E5 F5 G5"), (b"", 0, "C3+G3")]);
    let piece = crate::read(&song);
    let choices =
        as_given(&piece.notes.iter().map(|&note| Note { finger: Some(Finger::Index), ..note }).collect::<Vec<_>>());
    (song, piece, choices)
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..=bytes.len());
    let next = |from: usize, wanted: fn(&u8) -> bool| {
        bytes[from..].iter().position(wanted).map_or(bytes.len(), |ahead| from + ahead)
    };
    let word = WORDS[rng.usize(..WORDS.len())].as_bytes().to_vec();
    let (place, new) = match rng.u8(..8) {
        0 => (at..bytes.len().min(at + 1), vec![rng.u8(..)]),
        1 => (at..bytes.len().min(at + rng.usize(..4)), vec![[0, 0x7F, 0x80, 0xFF][rng.usize(..4)]; rng.usize(..4)]),
        2 => (at..bytes.len().min(at + rng.usize(..40)), Vec::new()),
        3 => (at..at, word),
        // The others mostly leave XML well formed, and so reach further in.
        4 | 5 => {
            let digits = next(at, u8::is_ascii_digit);
            (digits..next(digits, |byte| !byte.is_ascii_digit()), word)
        }
        _ => {
            let (tag, from) = (next(at, |&byte| byte == b'<'), next(rng.usize(..=bytes.len()), |&byte| byte == b'<'));
            (tag..tag, element(&bytes[from..]).unwrap_or(word))
        }
    };
    bytes.splice(place, new);
}

/// The XML element that `bytes` begin with.
fn element(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(bytes).ok()?;
    let (tag, name) = (text.split_inclusive('>').next()?, text.get(1..)?.split([' ', '>']).next()?);
    let whole = if tag.ends_with("/>") { tag } else { &text[..text.find(&format!("</{name}>"))? + name.len() + 3] };
    Some(whole.into())
}

/// Whether the file was read.
fn check(bytes: &[u8]) -> bool {
    if let Ok(gesture) = timescript::read(bytes) {
        assert_eq!(timescript::read(timescript::write(&gesture).as_bytes()), Ok(gesture));
        return true;
    }
    if bytes.starts_with(b"<Synthesia") {
        let (song, piece, choices) = hinted_song();
        let text = String::from_utf8_lossy(bytes);
        let options = ReadOptions { synthesia: Some(text.as_ref().into()), ..ReadOptions::default() };
        assert_eq!(files::parse(&song, &options).unwrap().lesson.piece.notes.len(), piece.notes.len());
        return midi::synthesia::write(&song, Some(&text), &piece, &choices).is_ok();
    }
    let Ok(loaded) = files::parse(bytes, &ReadOptions::default()) else { return false };
    if loaded.lesson.piece.notes.len() < 500 {
        let lesson = loaded.lesson.clone().fingered(&Fingerer::new(loaded.player()));
        assert_eq!(lesson.script().len(), lesson.piece.notes.len());
        let mut engraving = crate::staff::engraved(&lesson, Numbers::Needed);
        let highlights = Highlights { cursor_s: Some(1.0), ..Highlights::default() };
        assert!(engraving.picture(Position::default(), 300.0, &highlights).items.len() > 10);
        let saved = LessonFile { lesson, span: loaded.player().span }.to_bytes();
        assert_eq!(LessonFile::read(&saved).unwrap().lesson.piece.notes, loaded.lesson.piece.notes);
    }
    let piece = loaded.lesson.piece.timed();
    for note in &piece.notes {
        assert!(0.0 <= note.onset_s && note.onset_s <= note.offset_s && note.offset_s <= 86_400.0, "{note:?}");
        assert!(note.pitch < 128 && (1..128).contains(&note.velocity), "{note:?}");
    }
    assert!(piece.bars_s.is_sorted() && piece.pedal.is_sorted_by_key(|pedal| pedal.time_s));
    let choices =
        as_given(&piece.notes.iter().map(|&note| Note { finger: Some(Finger::Index), ..note }).collect::<Vec<_>>());
    midi::write(&mut Vec::new(), &piece, &choices, Channels::Fingers).unwrap();
    match crate::score_of(&piece, &choices, Numbers::All, Default::default()) {
        Ok(score) if piece.score.is_some() && loaded.span.is_none() => {
            assert_eq!(crate::timed(&crate::read(score)), crate::timed(&piece))
        }
        Ok(_) => {}
        Err(fault) => assert!(fault.cause().contains("limit") || loaded.span.is_some(), "{fault}"),
    }
    true
}

fn fuzz(goes_on: impl Fn(u64, Duration) -> bool) {
    for format in FORMATS {
        let (samples, started) = (samples(format), Instant::now());
        let (mut runs, mut read, mut slowest) = (0, 0, Duration::ZERO);
        while goes_on(runs, started.elapsed()) {
            let mut rng = Rng::with_seed(runs);
            let mut bytes = samples[rng.usize(..samples.len())].clone();
            (0..rng.u8(1..7)).for_each(|_| mutate(&mut bytes, &mut rng));
            let began = Instant::now();
            let outcome = std::panic::catch_unwind(|| check(&bytes));
            slowest = slowest.max(began.elapsed());
            assert!(outcome.is_ok() && slowest < TIMEOUT, "{format}, seed {runs}: {}", bytes.escape_ascii());
            (runs, read) = (runs + 1, read + u64::from(outcome.unwrap()));
        }
        println!("{format}: {runs} files, {read} of them read, the slowest in {slowest:?}");
        assert!(read > 0, "no mutant of {format} got past the first checks");
    }
}

#[test]
fn damaged_files_are_read_or_refused() {
    fuzz(|runs, _| runs < 2000);
}

#[test]
#[ignore = "takes minutes"]
fn damaged_files_are_read_or_refused_for_minutes() {
    let each = Duration::from_secs(std::env::var("FUZZ_SECONDS").map_or(60, |seconds| seconds.parse().unwrap()));
    fuzz(|_, elapsed| elapsed < each);
}
