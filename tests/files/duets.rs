//! Four hands: finding the two players in a file, and keeping them through every format that can say who plays.

use handoscope::internals::files::midi::{self, Channels};
use handoscope::internals::files::table;
use handoscope::internals::notation::Numbers;
use handoscope::internals::piano::{Hand, Performer, TimedPiece};

use crate::shorthand::lesson;
use crate::staff::engraved;
use crate::{as_given, read};

/// Two piano parts of two staves each, with one note on each staff, in these octaves.
fn score(names: [&str; 2], octaves: [[u8; 2]; 2]) -> String {
    let note = |octave: u8, staff: u8| {
        format!(
            "<note><pitch><step>C</step><octave>{octave}</octave></pitch><duration>4</duration><voice>{staff}</voice><staff>{staff}</staff></note>"
        )
    };
    let part = |id: usize| {
        let notes = [note(octaves[id][0], 1), note(octaves[id][1], 2)].join("<backup><duration>4</duration></backup>");
        format!("<part id='{id}'><measure><attributes><staves>2</staves></attributes>{notes}</measure></part>")
    };
    let name = |id: usize| format!("<score-part id='{id}'><part-name>{}</part-name></score-part>", names[id]);
    format!("<score-partwise><part-list>{}{}</part-list>{}{}</score-partwise>", name(0), name(1), part(0), part(1))
}

fn players(piece: &TimedPiece) -> Vec<(u8, Performer, Option<Hand>)> {
    let mut players: Vec<_> = piece.notes.iter().map(|note| (note.pitch, note.performer, note.hand)).collect();
    players.sort();
    players
}

const FOUR_HANDS: [(u8, Performer, Option<Hand>); 4] = [
    (36, Performer::Secondo, Some(Hand::Left)),
    (48, Performer::Secondo, Some(Hand::Right)),
    (72, Performer::Primo, Some(Hand::Left)),
    (84, Performer::Primo, Some(Hand::Right)),
];

#[test]
fn two_pianists_in_different_registers_are_a_duet_and_two_in_one_register_are_not() {
    assert_eq!(players(&read(score(["Primo", "Secondo"], [[6, 5], [3, 2]]))), FOUR_HANDS);
    assert_eq!(players(&read(score(["Piano", "Piano"], [[3, 2], [6, 5]]))), FOUR_HANDS);
    let two_pianos = read(score(["Piano I", "Piano II"], [[5, 3], [5, 3]]));
    assert_eq!(
        players(&two_pianos),
        [(48, Performer::Primo, Some(Hand::Left)), (72, Performer::Primo, Some(Hand::Right))]
    );
}

#[test]
fn a_table_a_midi_file_and_a_score_each_keep_the_players() {
    let piece = read(score(["Primo", "Secondo"], [[6, 5], [3, 2]]));
    let (choices, mut tabled, mut tracks) = (as_given(&piece.notes), Vec::new(), Vec::new());
    table::write(&mut tabled, &piece.notes, &choices, &[], '\t').unwrap();
    midi::write(&mut tracks, &piece, &choices, Channels::Hands).unwrap();
    assert!(String::from_utf8_lossy(&tabled).lines().next().unwrap().contains("\tplayer"));
    let written =
        crate::score_of(&TimedPiece { score: None, ..piece }, &choices, Numbers::All, Default::default()).unwrap();
    for bytes in [tabled, tracks, written] {
        assert_eq!(players(&read(bytes)), FOUR_HANDS);
    }
}

#[test]
fn each_players_numbers_stand_at_their_own_staves() {
    let duet = lesson(score(["Primo", "Secondo"], [[6, 5], [3, 2]]));
    let heads = engraved(&duet, Numbers::All).bar(0).heads.clone();
    assert_eq!(heads.len(), 4);
    let mut rows: Vec<f32> = Vec::new();
    for (staff, head) in heads.iter().enumerate() {
        let [number, note] = [head.label.unwrap(), head.bounds].map(|bounds| bounds.middle().y);
        rows.extend(if staff % 2 == 0 { [number, note] } else { [note, number] });
    }
    assert!(rows.is_sorted(), "{rows:?}");
}

#[test]
fn a_saved_duet_opens_with_both_players() {
    assert_eq!(players(&read(include_str!("../fixtures/lesson-2-duet.handoscope"))), FOUR_HANDS);
}

#[test]
fn a_player_column_that_names_one_person_makes_no_duet() {
    for name in ["2", "Clara"] {
        assert_eq!(Performer::of(&read(format!("pitch\tplayer\nC4\t{name}\n")).notes), [Performer::Primo]);
        assert_eq!(read(format!("pitch\tplayer\nC4\t{name}\n")).notes[0].performer, Performer::Primo);
    }
}
