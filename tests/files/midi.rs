//! MIDI files as they really come. A quarter note has 480 ticks (`83 60`) and lasts half a second.

use handoscope::internals::files::ReadOptions;
use handoscope::internals::piano::PedalMove;

use crate::{assert_refused, given, open, pitches, read, read_with, timed};

const END: &str = "00 FF 2F 00";
const C4: &str = "00 90 3C 40 83 60 80 3C 00";

fn hex(text: &str) -> Vec<u8> {
    text.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

fn chunk(kind: &str, data: &[u8]) -> Vec<u8> {
    [kind.as_bytes(), &(data.len() as u32).to_be_bytes(), data].concat()
}

fn divided(division: &str, tracks: &[&str]) -> Vec<u8> {
    let header = hex(&format!("00 {:X} 00 {:X} {division}", u8::from(tracks.len() > 1), tracks.len()));
    let tracks = tracks.iter().flat_map(|track| chunk("MTrk", &hex(&format!("{track} {END}"))));
    chunk("MThd", &header).into_iter().chain(tracks).collect()
}

pub fn file(tracks: &[&str]) -> Vec<u8> {
    divided("01 E0", tracks)
}

/// A named track of one quarter note.
pub fn track(name: &str, channel: u8, program: u8, pitch: u8) -> String {
    let letters: String = name.bytes().map(|byte| format!("{byte:X} ")).collect();
    format!(
        "00 FF 03 {:X} {letters} 00 C{channel:X} {program:X} 00 9{channel:X} {pitch:X} 40 83 60 {pitch:X} 00",
        name.len()
    )
}

#[test]
fn velocity_0_under_running_status_ends_a_note() {
    assert_eq!(timed(&open(file(&["00 90 3C 40 83 60 3C 00"]))), [(60, 0, 500)]);
}

#[test]
fn running_status_goes_on_after_sysex_and_meta_events() {
    let loaded = open(file(&["00 90 3C 40 00 F0 02 7E F7 83 60 3C 00 00 FF 01 01 41 00 40 40 83 60 40 00"]));
    assert_eq!(timed(&loaded), [(60, 0, 500), (64, 500, 1000)]);
    assert!(loaded.warnings().is_empty());
}

#[test]
fn the_pedal_neither_lengthens_nor_ends_a_note() {
    let piece = read(file(&[&format!("00 B0 40 7F {C4} 00 90 40 40 83 60 B0 40 00 83 60 80 40 00")]));
    assert_eq!(timed(&piece), [(60, 0, 500), (64, 500, 1500)]);
    assert_eq!(piece.pedal, [PedalMove::sustain(0.0, true), PedalMove::sustain(1.0, false)]);
}

#[test]
fn strikes_of_one_key_are_paired_first_in_first_out() {
    let overlapping = read(file(&["00 90 3C 40 83 60 3C 40 83 60 3C 00 83 60 3C 00"]));
    assert_eq!(timed(&overlapping), [(60, 0, 1000), (60, 500, 1500)]);
    let on_before_off = read(file(&["00 90 3C 40 83 60 3C 40 00 3C 00 83 60 3C 00"]));
    assert_eq!(timed(&on_before_off), [(60, 0, 500), (60, 500, 1000)]);
    assert_eq!(timed(&open(file(&["00 90 3C 40 00 3C 00"]))), [(60, 0, 20)]);
}

#[test]
fn drums_are_left_out_unless_they_are_asked_for() {
    let bytes = file(&[C4, &track("", 9, 0, 36)]);
    let loaded = open(&bytes);
    assert_eq!(pitches(&loaded), [60]);
    assert!(loaded.warnings()[0].contains("track 2: the drum channel"));
    assert_eq!(pitches(&read_with(&bytes, ReadOptions { keep_drums: true, ..ReadOptions::default() })), [36, 60]);
    assert_refused(file(&[&track("", 9, 0, 36)]), "only notes on the drum channel");
}

#[test]
fn one_track_leaves_the_hands_open_whatever_the_song_is_called() {
    assert_eq!(given(&open(file(&[&format!("00 90 30 40 {C4} 00 80 30 00")]))), "? ?");
    let song = read(file(&[&track("Right Here Waiting", 0, 0, 40)]));
    assert_eq!((given(&song).as_str(), song.title.as_str()), ("?", "Right Here Waiting"));
    assert_eq!(given(&open(file(&[&track("Piano left hand", 0, 0, 72)]))), "L");
}

#[test]
fn names_in_any_language_decide_the_hands_even_when_they_cross() {
    for (right, left) in [("R.H.", "L.H."), ("Rechts", "Links"), ("main droite", ""), ("右手", "左手")] {
        let bytes = file(&[&track(right, 0, 0, 58), &track(left, 0, 0, 62)]);
        assert_eq!(given(&open(&bytes)), "R L", "{right}");
        assert_eq!(
            given(&read_with(&bytes, ReadOptions { ignore_track_hands: true, ..ReadOptions::default() })),
            "? ?"
        );
    }
}

#[test]
fn unnamed_tracks_one_or_two_a_hand_go_by_register() {
    let [a, b, c, d] = [72, 43, 67, 48].map(|pitch| track("", 0, 0, pitch));
    assert_eq!(given(&open(file(&[&a, &b]))), "L R");
    assert_eq!(given(&open(file(&[&a, &b, &c, &d]))), "L L R R");
}

#[test]
fn of_a_band_the_piano_plays_unless_other_tracks_are_chosen() {
    let bytes = file(&[&track("Bass", 1, 33, 36), &track("Keys", 0, 0, 60), &track("Flute", 2, 73, 84)]);
    let loaded = open(&bytes);
    assert_eq!(pitches(&loaded), [60]);
    assert!(loaded.warnings()[0].contains(r#"1 "Bass" and track 3 "Flute""#));
    assert_eq!(pitches(&read_with(&bytes, ReadOptions { tracks: vec![1, 3], ..ReadOptions::default() })), [36, 84]);
}

#[test]
fn smpte_time_ignores_the_tempo_and_division_0_is_refused() {
    let bytes = divided("E7 28", &["00 FF 51 03 0F 42 40 87 68 90 3C 40 87 68 3C 00"]);
    assert_eq!(timed(&open(bytes)), [(60, 1000, 2000)]);
    assert_refused(divided("00 00", &[C4]), "header: the time division is 0");
}

#[test]
fn a_tempo_change_applies_to_all_tracks() {
    let piece = read(file(&[&format!("{C4} {C4}"), "83 60 FF 51 03 0F 42 40"]));
    assert_eq!(timed(&piece), [(60, 0, 500), (60, 500, 1500)]);
}

#[test]
fn a_riff_wrapper_and_unknown_chunks_change_nothing() {
    let plain = file(&[C4]);
    let wrapped = [b"RIFF\0\0\0\0RMIDdata\0\0\0\0".as_slice(), &plain].concat();
    let padded = [&plain[..14], &chunk("XFIH", b"MTrk"), &plain[14..]].concat();
    assert_eq!([read(wrapped), read(padded)], [read(&plain), read(&plain)]);
}

#[test]
fn a_damaged_file_keeps_its_whole_events_and_warns() {
    let bytes = file(&[&format!("{C4} 00 90 40 40 83 60 B0 07 40")]);
    for (cut, words) in [(0, "never ended"), (4, "no end-of-track"), (5, "cut short")] {
        let loaded = open(&bytes[..bytes.len() - cut]);
        assert_eq!(timed(&loaded), [(60, 0, 500), (64, 500, 1000)]);
        assert!(loaded.warnings()[0].contains(words), "{:?}", loaded.warnings());
    }
}

#[test]
fn a_key_switch_has_no_key_and_is_reported() {
    let loaded = open(file(&[&format!("00 90 0C 40 10 0C 00 {C4}")]));
    assert_eq!(read(file(&[&format!("00 90 0C 40 10 0C 00 {C4}")])).notes[0].key(), None);
    assert!(loaded.warnings()[0].contains("1 note outside the 88 keys"));
}

#[test]
fn synthesia_channels_name_fingers_when_asked() {
    let tracks = [(5, 48), (11, 50), (9, 60), (12, 62)].map(|(channel, pitch)| track("", channel, 0, pitch));
    let bytes = file(&tracks.each_ref().map(String::as_str));
    assert_eq!(given(&read_with(&bytes, ReadOptions { finger_channels: true, ..ReadOptions::default() })), "L5 L R4 R");
}

#[test]
fn more_than_a_day_is_refused() {
    assert_refused(file(&["00 90 3C 40 FF FF FF 7F 3C 00"]), "limit of 24 hours");
}

#[test]
fn a_songs_title_or_another_instruments_side_names_no_hand_and_no_piano() {
    let one_track =
        |name: &str, program: u8| file(&[&format!("{} {}", track(name, 0, 0, 72), track("", 1, program, 40))]);
    assert_eq!(given(&open(one_track("Right Here Waiting", 0))), "R L");
    let band = open(one_track("Piano Man", 33));
    assert!(pitches(&band) == [72] && band.warnings()[0].contains("1 on channel 2"), "{band:?}");
    assert_eq!(
        pitches(&read_with(&one_track("Piano Man", 33), ReadOptions { channels: vec![2], ..ReadOptions::default() })),
        [40]
    );
    assert_eq!(pitches(&open(file(&[&track("Piano", 0, 0, 40), &track("Guitar Left", 1, 27, 88)]))), [40]);
}

#[test]
fn a_title_in_an_old_code_page_keeps_its_accents() {
    assert_eq!(read(file(&[&format!("00 FF 03 03 46 FC 72 {C4}")])).title, "Für");
}
