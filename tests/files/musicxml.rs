//! Scores as notation programs write them. A duration of 1 is a quarter note, half a second long.

use std::io::{Cursor, Write};

use handoscope::internals::files::musicxml::pack_with;
use handoscope::internals::files::{self, ReadOptions};
use handoscope::internals::notation::Numbers;
use handoscope::internals::piano::{Finger, Hand, Note, Origin, Ornament, TimedPiece};

use crate::{as_given, assert_refused, given, open, pitches, read, timed, utf16};

const GRAND: &str = "<attributes><divisions>1</divisions><staves>2</staves></attributes>";
const LEFT: &str = "<voice>5</voice><staff>2</staff>";
const BACK: &str = "<backup><duration>1</duration></backup>";
const START: &str = r#"<tie type="start"/>"#;
const STOP: &str = r#"<tie type="stop"/>"#;
const FORWARD: &str = r#"<barline location="left"><repeat direction="forward"/></barline>"#;
const REPEAT: &str = r#"<barline><repeat direction="backward"/></barline>"#;

/// A quarter note such as "C4", with more elements.
fn note(name: &str, more: &str) -> String {
    let (step, octave) = name.split_at(1);
    format!("<note><pitch><step>{step}</step><octave>{octave}</octave></pitch><duration>1</duration>{more}</note>")
}

fn plain(name: &str) -> String {
    note(name, "")
}

fn grace(name: &str) -> String {
    plain(name).replace("<duration>1</duration>", "").replace("<note>", "<note><grace/>")
}

fn chord(name: &str, more: &str) -> String {
    note(name, more).replace("<note>", "<note><chord/>")
}

fn fingers(texts: &[&str]) -> String {
    let elements: String = texts.iter().map(|text| format!("<fingering>{text}</fingering>")).collect();
    format!("<notations><technical>{elements}</technical></notations>")
}

fn ending(number: &str, notes: &str) -> String {
    let mark = |kind: &str| format!(r#"<barline><ending number="{number}" type="{kind}"/></barline>"#);
    [mark("start"), notes.into(), mark("stop")].concat()
}

fn sound(attribute: &str) -> String {
    format!("<direction><sound {attribute}/></direction>")
}

fn score(parts: &[(&str, &[String])]) -> String {
    let (mut list, mut music) = (String::new(), String::new());
    for (id, (name, bars)) in parts.iter().enumerate() {
        list += &format!(r#"<score-part id="P{id}"><part-name>{name}</part-name></score-part>"#);
        let bars: String =
            (1..).zip(*bars).map(|(number, bar)| format!("\n<measure number=\"{number}\">{bar}</measure>")).collect();
        music += &format!(r#"<part id="P{id}">{bars}</part>"#);
    }
    format!("<?xml version=\"1.0\"?><score-partwise><part-list>{list}</part-list>{music}</score-partwise>")
}

fn piano(bars: &[String]) -> String {
    score(&[("Piano", &[&[[GRAND, &bars[0]].concat()], &bars[1..]].concat())])
}

/// A score with some of everything.
pub fn sampler() -> String {
    piano(&[
        [
            sound(r#"tempo="90" dynamics="60" segno="a""#),
            FORWARD.into(),
            grace("D4"),
            note("C4", &fingers(&["3-1"])),
            chord("E4", START),
        ]
        .concat(),
        ending("1", &[note("E4", STOP), BACK.into(), note("C3", LEFT), REPEAT.into(), sound(r#"tocoda="b""#)].concat()),
        ending(
            "2",
            &[
                r#"<direction><pedal type="start"/><words>l.h.</words></direction>"#,
                &plain("G4"),
                &sound(r#"dalsegno="a""#),
            ]
            .concat(),
        ),
        [
            "<attributes><time><beats>3</beats><beat-type>8</beat-type></time></attributes>",
            &sound(r#"coda="b""#),
            &plain("A4"),
        ]
        .concat(),
    ])
}

fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The score with the middle finger on every note that has none.
fn with_middle_fingers(piece: &TimedPiece) -> Vec<u8> {
    let notes: Vec<Note> =
        piece.notes.iter().map(|&note| Note { finger: note.finger.or(Some(Finger::Middle)), ..note }).collect();
    crate::score_of(piece, &as_given(&notes), Numbers::All, Default::default()).unwrap()
}

#[test]
fn every_encoding_and_wrapping_gives_the_same_notes() {
    let text = sampler();
    let doctype = r#"?><!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" "partwise.dtd">"#;
    let container = br#"<container><rootfiles><rootfile full-path="b/own.xml"/></rootfiles></container>"#;
    let forms = [
        utf16(&text, u16::to_le_bytes),
        utf16(&text, u16::to_be_bytes),
        format!("\u{FEFF}{text}").into(),
        format!("\n\n{text}").into(),
        text.replace("?>", doctype).into(),
        text.replace("?>", " encoding='UTF-16'?>").into(),
        zipped(&[("a.xml", b"<other/>"), ("META-INF/container.xml", container), ("b/own.xml", text.as_bytes())]),
        zipped(&[("bare.musicxml", text.as_bytes())]),
        pack_with(text.as_bytes(), None).unwrap(),
    ];
    forms.iter().for_each(|bytes| assert_eq!(read(bytes).notes, read(&text).notes));
}

#[test]
fn a_timewise_score_is_read_too() {
    let bars: String =
        ["C4", "D4"].map(|name| format!(r#"<measure><part id="P">{}</part></measure>"#, plain(name))).concat();
    assert_eq!(timed(&open(format!("<score-timewise>{bars}</score-timewise>"))), [(60, 0, 500), (62, 500, 1000)]);
}

#[test]
fn a_tie_into_a_first_ending_ends_at_the_bar_line_the_second_time() {
    let piece = read(piano(&[note("C4", START), ending("1", &(note("C4", STOP) + REPEAT)), ending("2", &plain("C4"))]));
    assert_eq!(timed(&piece), [(60, 0, 1000), (60, 1000, 1500), (60, 1500, 2000)]);
    assert_eq!(piece.bars_s, [0.0, 0.5, 1.0, 1.5]);
}

#[test]
fn grace_notes_get_a_length_and_move_no_later_note() {
    let piece = read(piano(&[[plain("C4"), grace("D4"), grace("E4"), plain("F4")].concat()]));
    assert_eq!(timed(&piece), [(60, 0, 360), (62, 360, 430), (64, 430, 500), (65, 500, 1000)]);
    let before_backup = read(piano(&[[plain("C4"), grace("D4"), BACK.into(), note("C3", LEFT)].concat(), plain("E4")]));
    assert_eq!(timed(&before_backup), [(48, 0, 500), (60, 0, 430), (62, 430, 500), (64, 500, 1000)]);
    assert_eq!(timed(&open(piano(&[grace("D4") + &plain("C4")]))), [(60, 0, 500), (62, 0, 70)]);
}

#[test]
fn a_voice_keeps_its_hand_on_the_other_staff() {
    let up = "<voice>5</voice><staff>1</staff>";
    let piece =
        read(piano(&[[note("C3", LEFT), note("G3", LEFT), note("E4", up)].concat(), note("G4", up), plain("C5")]));
    assert_eq!(given(&piece), "L L L L R");
}

#[test]
fn one_voice_number_on_both_staves_at_once_is_two_voices() {
    let on = |staff: u8| format!("<voice>1</voice><staff>{staff}</staff>");
    assert_eq!(given(&open(piano(&[[note("C5", &on(1)), BACK.into(), note("C3", &on(2))].concat()]))), "L R");
}

#[test]
fn repeats_and_endings_are_played_out() {
    let letters = |bars: &[String]| {
        pitches(&open(piano(bars)))
            .iter()
            .map(|pitch| char::from(b"C D EF G A B"[usize::from(pitch % 12)]))
            .collect::<String>()
    };
    let [c, d, e, f, g] = ["C4", "D4", "E4", "F4", "G4"].map(plain);
    let repeated = |bar: &str| [bar, REPEAT].concat();
    assert_eq!(letters(&[repeated(&c), repeated(&d)]), "CCDD");
    assert_eq!(
        letters(&[c.clone(), repeated(&[FORWARD, &d].concat()).replace("backward\"", "backward\" times=\"3\"")]),
        "CDDD"
    );
    assert_eq!(letters(&[c.clone(), ending("1, 2", &repeated(&d)), ending("3", &e), repeated(&f)]), "CDCDCEFF");
    let (fine, da_capo) = (sound(r#"fine="yes""#), sound(r#"dacapo="yes""#));
    assert_eq!(
        letters(&[c.clone(), ending("1", &repeated(&d)), ending("2", &(e.clone() + &fine)), f.clone() + &da_capo]),
        "CDCEFCE"
    );
    let endings = |first: &str| [c.clone(), ending("1", first), ending("2", &e)];
    assert_eq!(letters(&endings(&(d.clone() + &da_capo))), "CDCE");
    assert_eq!(letters(&endings(&d)), "CDE");
    let [segno, to_coda, dal_segno, coda] =
        ["segno", "tocoda", "dalsegno", "coda"].map(|name| sound(&format!("{name}='x'")));
    assert_eq!(letters(&[c, segno + &d, e + &to_coda, f + &dal_segno, coda + &g]), "CDEFDEG");
}

#[test]
fn two_staves_and_two_parts_give_the_same_hands_and_a_singer_none() {
    let (upper, lower, sung) = ([plain("C5")], [plain("C3")], [note("G4", "<lyric><text>la</text></lyric>")]);
    let grand = [[GRAND, &upper[0], BACK, &note("C3", LEFT)].concat()];
    let scores = [
        score(&[("Piano", &grand)]),
        score(&[("", &upper), ("", &lower)]),
        score(&[("Left", &lower), ("Right", &upper)]),
        score(&[("", &sung), ("", &upper), ("", &lower)]),
        score(&[("Voice", &sung), ("Pianoforte", &grand)]),
    ];
    for text in &scores {
        assert_eq!((pitches(&open(text)), given(&open(text))), (vec![48, 72], "L R".into()), "{text}");
    }
    assert!(open(&scores[4]).warnings()[0].contains("Voice"));
}

#[test]
fn fingerings_are_read_as_meant() {
    let single = |texts: &[&str]| given(&open(piano(&[note("C4", &fingers(texts))])));
    assert_eq!([single(&["3", "1"]), single(&["3-1"]), single(&["(2)"]), single(&["p"])], ["R3", "R3", "R2", "R"]);
    assert_eq!([single(&["l.h."]), single(&["m.g. 2"]), single(&["2", "L.H."])], ["L", "L2", "L2"]);
    let triad = |texts: &[&str], hand: &str| {
        given(&open(piano(&[[note("C4", &(fingers(texts) + hand)), chord("E4", hand), chord("G4", hand)].concat()])))
    };
    for texts in [&["1", "3", "5"][..], &["5\n3\n1"], &["5&#10;3&#10;1"], &["1-3-5"]] {
        assert_eq!([triad(texts, ""), triad(texts, LEFT)], ["R1 R3 R5", "L5 L3 L1"], "{texts:?}");
    }
    assert_eq!(triad(&["2-1"], ""), "R2 R R");
    let words = "<direction><direction-type><words>l.h.</words></direction-type></direction>";
    assert_eq!(
        given(&open(piano(&[[plain("C4"), words.into(), plain("E5"), chord("G5", ""), plain("C4")].concat()]))),
        "R L L R"
    );
}

#[test]
fn tempo_loudness_and_pedal_follow_the_directions() {
    let pedal =
        |kind: &str| format!(r#"<direction><direction-type><pedal type="{kind}"/></direction-type></direction>"#);
    let mark =
        "<direction><metronome><beat-unit>half</beat-unit><per-minute>c. 30</per-minute></metronome></direction>";
    let piece = read(piano(&[
        "<attributes><time><beats>1</beats><beat-type>4</beat-type></time></attributes>".to_owned()
            + &pedal("start")
            + &plain("C4"),
        [mark.into(), sound("dynamics='50'"), pedal("change"), plain("D4"), pedal("stop")].concat(),
    ]));
    assert_eq!((timed(&piece), piece.notes[1].velocity), (vec![(60, 0, 500), (62, 500, 1500)], 45));
    assert_eq!(
        piece.pedal.iter().map(|pedal| ((pedal.time_s * 1e3).round(), pedal.down)).collect::<Vec<_>>(),
        [(0.0, true), (500.0, false), (580.0, true), (1500.0, false)]
    );
}

#[test]
fn an_export_adds_one_fingering_to_each_written_note_and_nothing_else() {
    let text = sampler().replace('\n', "\r\n<!-- é -->");
    let result = String::from_utf8(with_middle_fingers(&read(&text))).unwrap();
    let added = |side: &str, words: &str| {
        let style = format!(r##"placement="{side}" font-style="italic" color="#1F5FA8""##);
        format!("<notations><technical><fingering {style}>{words}</fingering></technical></notations>")
    };
    let [above, below] = [added("above", "3"), added("below", "3")];
    assert_eq!([result.matches(&above).count(), result.matches(&below).count()], [3, 2]);
    assert_eq!(result.replace(&above, "").replace(&below, ""), text);
}

#[test]
fn an_export_keeps_the_encoding_but_not_a_false_claim_of_one() {
    let declaring = |name: &str| {
        piano(&[note("C4", &fingers(&["1"])) + "<!-- é -->"]).replace("?>", &format!(" encoding='{name}'?>"))
    };
    let latin1: Vec<u8> = declaring("ISO-8859-1").chars().map(|c| c as u8).collect();
    for bytes in
        [latin1, utf16(&declaring("UTF-16"), u16::to_le_bytes), format!("\u{FEFF}{}", declaring("UTF-8")).into()]
    {
        assert_eq!(with_middle_fingers(&read(&bytes)), bytes);
    }
    assert_eq!(with_middle_fingers(&read(declaring("UTF-16"))), declaring("UTF-8").as_bytes());
}

#[test]
fn a_correction_reaches_the_score_and_other_notes_are_refused() {
    let mut piece = read(piano(&[note("C4", &fingers(&["3-1"])) + &plain("D4")]));
    (piece.notes[0].finger, piece.notes[1].hand) = (Some(Finger::Ring), Some(Hand::Left));
    piece.notes.iter_mut().for_each(|note| note.origin = Origin::User);
    let result = String::from_utf8(with_middle_fingers(&piece)).unwrap();
    assert!(result.contains(">4-1<") && result.contains(">l.h. 3<"), "{result}");
    assert_eq!(given(&open(result)), "R4 L");
    piece.written[0].as_mut().unwrap().id += 1;
    assert!(
        crate::score_of(&piece, &as_given(&piece.notes), Numbers::All, Default::default())
            .unwrap_err()
            .cause()
            .contains("no longer")
    );
}

#[test]
fn a_piece_from_no_score_gets_a_new_one_with_its_title_as_text() {
    let table =
        "onset offset pitch hand finger\n0 2.5 F#2 L 5\n0 0.1667 D4 R 1\n0.1667 0.3333 E4 R 2\n0.3333 1.01 F#4 R 3\n";
    let piece = TimedPiece { title: "<Tom & Jerry>".into(), ..read(table) };
    let back = read(crate::score_of(&piece, &as_given(&piece.notes), Numbers::All, Default::default()).unwrap());
    assert_eq!(timed(&back), [(42, 0, 2500), (62, 0, 167), (64, 167, 333), (66, 333, 1000)]);
    assert_eq!((given(&back), back.title), (given(&piece), piece.title));
}

#[test]
fn faults_name_their_place() {
    let text = piano(&[plain("C4"), plain("D4")]);
    assert_refused(text.replace(">D<", ">H<"), r#"line 3, bar 2: the pitch "H4""#);
    assert_refused(text.replace("<divisions>1", "<divisions>0"), "line 2, bar 1: the divisions");
    assert_refused(text.replace("<duration>1", "<duration>-1"), "the duration \"-1\"");
    assert_refused(text.replacen("</note>", "</nota>", 1), "line 2: the XML is damaged");
    assert_refused(&text[..text.len() - 17], "line 3: the XML is cut short");
    assert_refused("<html><body/></html>", "not a MusicXML score");
    assert_refused(zipped(&[("a.txt", b"a")]), "no MusicXML score");
    assert_refused(&pack_with(text.as_bytes(), None).unwrap()[..200], "damaged or cut short");
}

#[test]
fn what_is_beyond_the_limits_is_refused() {
    assert_refused(format!("<score-partwise>{}", "<a b='/>'>".repeat(100_000)), "64 levels of nesting");
    assert_refused(format!("<score-partwise {}/>", "a='' ".repeat(1000)), "100 attributes");
    assert_refused("<!DOCTYPE a [<!ENTITY b 'c'>]><score-partwise>&b;</score-partwise>", "entities");
    assert_refused(format!("<score-partwise>{}", "<a xmlns:b='c'>".repeat(17)), "16 namespaces");
    let times = |count: u32| REPEAT.replace("/>", &format!(" times='{count}'/>"));
    assert_refused(piano(&[plain("C4") + &times(101)]), "limit of 100 times");
    assert_refused(piano(&vec![plain("C4") + &times(100); 1001]), "100000 bars");
    assert_refused(piano(&[chord("C4", "").repeat(10_001) + &times(100)]), "1000000 notes");
    assert_refused(zipped(&[("a.xml", &vec![b' '; 129 << 20])]), "limit of 128 MiB");
}

#[test]
fn a_new_score_beams_its_short_notes_by_the_beat() {
    let piece = read(
        "onset offset pitch hand finger\n0 .25 C5 R 1\n.25 .375 D5 R 2\n.375 .5 E5 R 3\n.5 .75 F5 R 4\n1 1.5 G5 R 5\n",
    );
    let score =
        String::from_utf8(crate::score_of(&piece, &as_given(&piece.notes), Numbers::All, Default::default()).unwrap())
            .unwrap();
    let beams: Vec<&str> =
        score.split("<beam number=\"1\">").skip(1).filter_map(|rest| rest.split('<').next()).collect();
    assert_eq!(beams, ["begin", "continue", "end"]);
}

#[test]
fn a_title_is_read_in_the_declared_code_page_and_written_back_in_it() {
    let titled = |name: &str, title: &str| {
        let text = piano(&[note("C4", &fingers(&["1"]))]).replace("?>", &format!(" encoding='{name}'?>"));
        text.replace("<part-list>", &format!("<movement-title>{title}</movement-title><part-list>"))
    };
    for (name, title) in [("Shift_JIS", "月の光"), ("windows-1251", "Этюд"), ("windows-1252", "“Für Elise”")]
    {
        let bytes =
            encoding_rs::Encoding::for_label(name.as_bytes()).unwrap().encode(&titled(name, title)).0.into_owned();
        assert_eq!(open(&bytes).title(), title);
        assert_eq!(with_middle_fingers(&read(&bytes)), bytes);
    }
    let without_mark: Vec<u8> = titled("UTF-16BE", "月").encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!(open(without_mark).title(), "月");
}

#[test]
fn each_played_note_knows_its_written_note_bar_and_pass() {
    let sharp = plain("F4").replace("<octave>", "<alter>1</alter><octave>");
    let flat = note("G4", "<notations><ornaments><trill-mark/></ornaments></notations>")
        .replace("<octave>", "<alter>-1</alter><octave>");
    let key = "<attributes><key><fifths>-2</fifths><mode>minor</mode></key></attributes>";
    let text = piano(&[[key, &sharp, BACK, &note("C3", LEFT), REPEAT].concat(), flat])
        .replace("number=\"2\"", "number=\"7a\"");
    let piece = files::parse(text.as_bytes(), &ReadOptions::default()).unwrap().lesson.piece;
    let written: Vec<_> = piece.notes.iter().map(|note| note.written.unwrap()).filter(|note| !note.is_added).collect();
    let described = written.iter().map(|note| {
        let bar = piece.bars[note.bar as usize].number.as_ref().unwrap();
        format!("{} bar {bar} pass {} voice {}", note.spelling, piece.bars[note.bar as usize].pass, note.voice)
    });
    assert_eq!(
        described.collect::<Vec<_>>(),
        [
            "C3 bar 1 pass 1 voice 0",
            "F#4 bar 1 pass 1 voice 1",
            "C3 bar 1 pass 2 voice 0",
            "F#4 bar 1 pass 2 voice 1",
            "Gb4 bar 7a pass 1 voice 1"
        ]
    );
    assert!(written[1].id == written[3].id && written[1].id != written[4].id);
    assert_eq!((written[3].ornament, written[4].ornament), (None, Some(Ornament::Trill)));
    assert_eq!(
        piece.timed().keys.iter().map(|change| (change.key.fifths, change.key.is_minor)).collect::<Vec<_>>(),
        [(-2, true)]
    );
}
