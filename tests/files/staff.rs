//! The rules of the staff's layout, on scores of a bar or two. Lengths are staff spaces.

use std::sync::Arc;

use handoscope::internals::files::musicxml::{for_page, page_text, read_sheet};
use handoscope::internals::files::{self, ReadOptions};
use handoscope::internals::fingering::{Fingerer, Player};
use handoscope::internals::notation::{
    Bounds, Engraving, Highlights, Ink, Music, Numbers, Picture, Position, Shape, Symbol,
};
use handoscope::internals::piano::{Finger, Hand, HandSpan, PlayedBy};
use handoscope::internals::script::{Correction, Lesson, Slip, SlipKind};

use crate::shorthand::{REPEAT, lesson, piano, score};

const WIDTH: f32 = 400.0;

pub fn engraved(lesson: &Lesson, numbers: Numbers) -> Engraving {
    let script = Arc::new(lesson.script());
    let sheet = lesson.piece.score.as_ref().and_then(|score| read_sheet(score, &script).ok());
    Engraving::new(Music::new(script, sheet.map(Arc::new)), numbers, None)
}

fn picture_of(lesson: &Lesson, numbers: Numbers) -> Picture {
    engraved(lesson, numbers).picture(Position::default(), WIDTH, &Highlights::default())
}

fn picture(bars: &str) -> Picture {
    picture_of(&lesson(piano(bars)), Numbers::All)
}

pub fn corrected(lesson: &Lesson, indices: &[usize], correction: Correction) -> Lesson {
    lesson.with_corrections(&lesson.corrected_notes(indices, correction), &Fingerer::default()).unwrap()
}

fn boxes(picture: &Picture, symbol: Symbol) -> Vec<Bounds> {
    let placed = |shape: &Shape| match *shape {
        Shape::Glyph { character, at, scale } if character == symbol.0 => Some(symbol.bounds().scaled(scale).moved(at)),
        _ => None,
    };
    picture.items.iter().filter_map(|item| placed(&item.shape)).collect()
}

fn count(picture: &Picture, is_it: impl Fn(&Shape) -> bool) -> usize {
    picture.items.iter().filter(|item| is_it(&item.shape)).count()
}

fn inked(picture: &Picture, ink: Ink) -> usize {
    picture.items.iter().filter(|item| item.ink == ink).count()
}

fn words(picture: &Picture, words: &str) -> usize {
    count(picture, |shape| matches!(shape, Shape::Text { text, .. } if &**text == words))
}

#[track_caller]
fn assert_apart(boxes: &[Bounds]) {
    for (index, a) in boxes.iter().enumerate() {
        assert!(boxes[..index].iter().all(|b| !a.grown(-0.07).overlaps(b.grown(-0.07))), "{index} of {boxes:?}");
    }
}

#[test]
fn a_head_stands_on_the_line_of_its_pitch_and_notes_that_begin_together_stand_in_one_column() {
    let mut engraving = engraved(&lesson(piano("F5 E4 C4 B#3 & @2 A3:2 G2:2")), Numbers::All);
    let bar = engraving.bar(0);
    let lower = 4.0 + engraving.spacing.gap;
    let ys: Vec<f32> = bar.heads.iter().map(|head| (2.0 * head.bounds.middle().y).round() / 2.0).collect();
    assert_eq!(ys, [0.0, 4.0, 5.0, 5.5, lower, lower + 4.0]);
    let x = |index: usize| bar.heads[index].bounds.min.x;
    assert!((x(0) - x(4)).abs() < 0.01 && (x(2) - x(5)).abs() < 0.01);
}

#[test]
fn a_longer_note_gets_more_room_but_not_in_proportion() {
    let heads = picture("C5:2 C5 C5:/2 C5:/2").heads;
    let [half, quarter, eighth] = [0, 1, 2].map(|index| heads[index + 1].bounds.min.x - heads[index].bounds.min.x);
    assert!(eighth < quarter && quarter < half && half < 3.0 * eighth, "{half} {quarter} {eighth}");
}

#[test]
fn an_accidental_holds_for_its_line_until_the_bar_line() {
    let picture = picture("F#4 F#4 F#5 F4 | F#4 F4:3 | F4:4");
    assert_eq!([1, 0].map(|alter| boxes(&picture, Symbol::accidental(alter)).len()), [3, 2]);
}

#[test]
fn heads_accidentals_and_numbers_keep_apart_in_clusters_voices_and_quick_notes() {
    let quick = "C#5:/8 Eb5:/8 D5:/8 F#5:/8 ".repeat(8);
    let picture = picture(&format!("C#4+D#4+F#4+G#4+A#4:4 & @2 Db3+Eb3+Gb3:4 | D5:2 A4:2 & C5:2 Bb4:2 | {quick}"));
    let mut all: Vec<Bounds> = picture.heads.iter().flat_map(|head| [head.bounds, head.label.unwrap()]).collect();
    all.extend([-1, 1].into_iter().flat_map(|alter| boxes(&picture, Symbol::accidental(alter))));
    assert_eq!(all.len(), 2 * 44 + 12);
    assert_apart(&all);
}

#[test]
fn the_right_hands_numbers_stand_above_and_the_lefts_below_in_the_order_of_their_notes() {
    let heads = picture("C5+E5+G5:4 & @2 C3+E3+G3:4").heads;
    let [right, left] = [&heads[..3], &heads[3..]];
    assert!(right.iter().all(|head| head.label.unwrap().max.y < right[2].bounds.min.y));
    assert!(left.iter().all(|head| head.label.unwrap().min.y > left[0].bounds.max.y));
    assert!([right, left].iter().all(|chord| chord.is_sorted_by_key(|head| -head.label.unwrap().min.y)));
}

#[test]
fn short_notes_are_beamed_by_the_beat_and_ties_slurs_and_ornaments_are_drawn() {
    let picture = picture("C5:/2 D5:/2 E5:/4 F5:/4 G5:/2 A5.trill G5.tie | G5.tied F5.slur E5.slurred r");
    // The second beat has a second beam over its sixteenths.
    assert_eq!(count(&picture, |shape| matches!(shape, Shape::Polygon(_))), 3);
    assert_eq!(count(&picture, |shape| matches!(shape, Shape::Curve(_))), 2);
    assert_eq!(boxes(&picture, Symbol::TRILL).len(), 1);
    let tied = picture.heads.iter().filter(|head| !head.is_struck);
    assert_eq!(tied.map(|head| head.label).collect::<Vec<_>>(), [None]);
}

#[test]
fn a_repeat_is_drawn_once_and_the_cursor_goes_back_for_it() {
    let lesson = lesson(piano(&format!("C5:4 | D5:4 {REPEAT} | E5:4")));
    let mut engraving = engraved(&lesson, Numbers::All);
    assert_eq!([0.5, 2.5, 4.5, 6.5, 8.5].map(|time_s| engraving.position_at(time_s).bar), [0, 1, 0, 1, 2]);
    let highlights = Highlights { cursor_s: Some(6.5), ..Highlights::default() };
    let picture = engraving.picture(Position::default(), WIDTH, &highlights);
    assert_eq!(picture.heads.iter().map(|head| head.index).collect::<Vec<_>>(), [2, 3, 4]);
    assert_eq!((inked(&picture, Ink::RightHand), ["1", "2", "3"].map(|number| words(&picture, number))), (1, [1; 3]));
}

#[test]
fn printed_corrected_and_guessed_fingers_look_different_and_move_no_note() {
    let plain = lesson(piano("C5.1 D5 E5 F5"));
    let changed = corrected(&plain, &[3], Correction::Finger(Finger::Little));
    let [before, after] = [&plain, &changed].map(|lesson| picture_of(lesson, Numbers::All));
    assert_eq!([inked(&before, Ink::Guess), inked(&before, Ink::Correction)], [3, 0]);
    // A correction has a box as well as its colour, and a guess is italic.
    assert_eq!([inked(&after, Ink::Guess), inked(&after, Ink::Correction)], [2, 2]);
    assert_eq!([false, true].map(|is_italic| boxes(&after, Symbol::finger(1, is_italic)).len()), [1, 0]);
    assert!(before.heads.iter().zip(&after.heads).all(|(a, b)| a.bounds.min.x == b.bounds.min.x));
}

#[test]
fn the_page_keeps_a_tempo_mark_and_drops_the_changes_that_are_only_heard() {
    let marked = "<direction><direction-type><words>Lento</words></direction-type><sound tempo='50'/></direction>";
    let score =
        format!("<score-partwise><part><measure>{marked}<sound tempo='52.5'/></measure></part></score-partwise>");
    let page = for_page(&score, &Default::default()).unwrap();
    assert!(page.contains(marked) && !page.contains("52.5"), "{page}");
}

#[test]
fn what_a_small_hand_cannot_reach_is_marked() {
    let grown = lesson(piano("C4+C5:4 & @2 C2+G2:4"));
    let child = grown.clone().fingered(&Fingerer::new(Player { span: HandSpan::clamped(150.0), ..Player::default() }));
    assert_eq!(inked(&picture_of(&grown, Numbers::All), Ink::OutOfReach), 0);
    assert!((1..=2).contains(&inked(&picture_of(&child, Numbers::Given), Ink::OutOfReach)));
}

#[test]
fn a_reader_is_told_the_start_and_the_thumb_passing_under_on_the_staff_and_in_the_export() {
    let lesson = lesson(piano("C4 D4 E4 F4 | G4 A4 B4 C5.5"));
    let (piece, choices) = (lesson.piece.timed(), lesson.choices());
    for (numbers, shown) in
        [(Numbers::All, (0..8).collect()), (Numbers::Needed, vec![0, 2, 3, 7]), (Numbers::Given, vec![7])]
    {
        let heads = picture_of(&lesson, numbers).heads;
        assert_eq!(heads.iter().filter(|head| head.label.is_some()).map(|head| head.index).collect::<Vec<_>>(), shown);
        let score = String::from_utf8(crate::score_of(&piece, &choices, numbers, Default::default()).unwrap()).unwrap();
        let notes = score.split("<note>").skip(1).enumerate().filter(|(_, note)| note.contains("<fingering"));
        assert_eq!(notes.map(|(index, _)| index).collect::<Vec<_>>(), shown);
    }
}

#[test]
fn a_run_in_the_other_hand_is_named_once() {
    let lesson = corrected(&lesson(piano("C4 D4 E4 F4 | C6 D6 E6 F6")), &[0, 1, 2, 3], Correction::Hand(Hand::Left));
    assert_eq!(words(&picture_of(&lesson, Numbers::All), "l.h."), 1);
    let score = crate::score_of(&lesson.piece.timed(), &lesson.choices(), Numbers::All, Default::default()).unwrap();
    assert_eq!(String::from_utf8_lossy(&score).matches("l.h.").count(), 1);
    crate::shorthand::assert_hands(score, "C4 D4 E4 F4", "C6 D6 E6 F6");
}

#[test]
fn each_slip_is_marked_at_its_note() {
    let lesson = lesson(piano("C5 D5 E5 F5"));
    let kinds = [SlipKind::Wrong { played: 71 }, SlipKind::Missed, SlipKind::Early, SlipKind::Late];
    for (index, kind) in kinds.into_iter().enumerate() {
        let slips = [Slip::on_note(kind, &lesson.script(), index)];
        let highlights = Highlights { slips: &slips, ..Highlights::default() };
        let picture = engraved(&lesson, Numbers::All).picture(Position::default(), WIDTH, &highlights);
        let marks: Vec<_> = picture.items.iter().filter(|item| matches!(item.ink, Ink::Slip | Ink::Timing)).collect();
        let head = picture.heads[index].bounds;
        let is_right = match (kind, &marks[0].shape) {
            (SlipKind::Wrong { .. }, Shape::Glyph { at, .. }) => (at.y - head.middle().y - 0.5).abs() < 0.01,
            (SlipKind::Missed, Shape::Frame { bounds, .. }) => bounds.overlaps(head),
            (SlipKind::Early, Shape::Polygon(corners)) => corners[1].x < head.min.x,
            (SlipKind::Late, Shape::Polygon(corners)) => corners[1].x > head.max.x,
            _ => false,
        };
        assert!(is_right && marks.len() == 1, "{marks:?}");
    }
}

/// The fingers on each head of the staff, in the order of the score's text.
pub fn fingers_on_staff(engraving: &mut Engraving) -> Vec<String> {
    let mut heads = Vec::new();
    for index in 0..engraving.music.bar_count() {
        let bar = engraving.bar(index);
        for placed in &bar.heads {
            let digit = |shape: &Shape| {
                let Shape::Glyph { character, at, scale } = *shape else { return None };
                let middle = Symbol(character).bounds().scaled(scale).moved(at).middle();
                let is_it = |&number: &u8| [false, true].iter().any(|&it| Symbol::finger(number, it).0 == character);
                (1..=5)
                    .find(is_it)
                    .filter(|_| placed.label.is_some_and(|it| it.overlaps(Bounds::between(middle, middle))))
            };
            let digits = bar.items.iter().filter_map(|item| digit(&item.shape));
            heads.push((placed.head.id, digits.map(|digit| digit.to_string()).collect()));
        }
    }
    heads.sort();
    heads.into_iter().map(|(_, digits)| digits).collect()
}

/// The fingers on each note of an exported score, without the alternatives for other passes.
fn fingers_on_page(score: &str) -> Vec<String> {
    let digits = |note: &str| {
        let elements = note.split("<fingering").skip(1).filter(|element| !element.starts_with(" alternate"));
        let texts = elements.map(|element| element.split(['>', '<']).nth(1).unwrap());
        texts.flat_map(str::chars).filter(char::is_ascii_digit).collect()
    };
    score.split("<note>").filter(|note| note.contains("<pitch>")).map(digits).collect()
}

/// Holds for each choice of numbers. Returns the fingers when all are shown, and how often a hand is named then.
#[track_caller]
pub fn assert_staff_is_as_page(lesson: &Lesson) -> (Vec<String>, usize) {
    let [.., all] = [Numbers::Given, Numbers::Needed, Numbers::All].map(|numbers| {
        let score = String::from_utf8(
            crate::score_of(&lesson.piece.timed(), &lesson.choices(), numbers, Default::default()).unwrap(),
        )
        .unwrap();
        let fingers = fingers_on_staff(&mut engraved(lesson, numbers));
        // A new score lists its notes staff by staff, and the staff numbers its heads by time.
        let mut lists = [fingers.clone(), fingers_on_page(&score)];
        lists.iter_mut().filter(|_| lesson.piece.score.is_none()).for_each(|list| list.sort());
        assert_eq!(lists[0], lists[1], "{numbers:?}");
        let page = page_text(&lesson.piece.timed(), lesson.script(), numbers, Default::default()).unwrap();
        let [on_staff, printed] = [&fingers, &fingers_on_page(&page)].map(|list| {
            let mut digits = list.concat().into_bytes();
            digits.sort_unstable();
            digits
        });
        assert_eq!(on_staff, printed, "{numbers:?}");
        let named = ["l.h.", "r.h."].map(|hand| words(&picture_of(lesson, numbers), hand));
        assert_eq!(named, ["l.h.", "r.h."].map(|hand| score.matches(hand).count()), "{numbers:?}");
        (fingers, named.iter().sum())
    });
    all
}

#[test]
fn the_staff_and_the_page_show_the_same_finger_on_each_note() {
    let plain = lesson(piano("C4.1 D4 E4 F4 & @2 C3+E3+G3:4.5 | G4 A4.trill B4.tie B4.tied & @2 r G2 B2:2"));
    let (fingers, named) = assert_staff_is_as_page(&plain);
    assert_eq!((fingers.iter().filter(|fingers| fingers.is_empty()).count(), named), (1, 0));
    assert_staff_is_as_page(&corrected(&plain, &[3, 4], Correction::Finger(Finger::Middle)));
}

#[test]
fn numbers_that_are_stacked_on_one_note_stay_so_on_the_page_and_go_to_their_heads_on_the_staff() {
    let lesson = lesson(piano("C4+E4+G4:4.5.3.1"));
    let score = String::from_utf8(
        crate::score_of(&lesson.piece.timed(), &lesson.choices(), Numbers::All, Default::default()).unwrap(),
    )
    .unwrap();
    assert_eq!(fingers_on_page(&score), ["531", "", ""]);
    assert_eq!(fingers_on_staff(&mut engraved(&lesson, Numbers::All)), ["1", "3", "5"]);
}

#[test]
fn a_printed_finger_stays_on_the_staff_where_another_key_takes_it_or_none_is_struck() {
    // The trill's upper key takes the 5.
    assert_eq!(assert_staff_is_as_page(&lesson(piano("C5:2.trill.5 G4:2"))).0[0], "5");
    assert_eq!(assert_staff_is_as_page(&lesson(piano("C5:2.tie.1 C5:2.tied.3"))).0, ["1", "3"]);
}

#[test]
fn of_two_corrected_passes_the_one_with_a_corrected_finger_is_shown() {
    let plain = lesson(piano(&format!("C5 D5 E5 F5 {REPEAT}")));
    let by_hand = corrected(&plain, &[0], Correction::Hand(Hand::Right));
    let mut both = corrected(&by_hand, &[4], Correction::Finger(Finger::Ring));
    both.piece.notes[0].correction = by_hand.piece.notes[0].correction;
    assert_eq!(assert_staff_is_as_page(&both).0[0], "4");
}

#[test]
fn a_hand_that_the_score_itself_asks_for_is_not_named_again() {
    assert_eq!(assert_staff_is_as_page(&lesson(piano("C5 D5 \"l.h.\" A5 E5 & @2 C3:2 r:2"))).1, 1);
    // Both hands share the upper staff in the second bar.
    let shared = lesson(piano("E5:4 & @2 C3:4 | E5:2.up F5:2.up & C4:2.down D4:2.down | E5:4 & @2 C3:4"));
    assert_eq!(shared.choices()[2].unwrap().hand, Hand::Left);
    assert_eq!(assert_staff_is_as_page(&shared).1, 0);
}

#[test]
fn a_number_for_the_other_hand_gives_way_on_the_page_too_and_is_not_lost() {
    let text = piano("C4.1 D4 E4 F4 | G4:4");
    let options = ReadOptions { played_by: vec![PlayedBy::Hand(Hand::Left)], ..ReadOptions::default() };
    let left = files::parse(text.as_bytes(), &options).unwrap().lesson.fingered(&Fingerer::default());
    let played = left.choices()[0].unwrap().finger;
    assert_ne!(played, Finger::Thumb);
    assert_eq!(assert_staff_is_as_page(&left).0[0], played.number().to_string());
    let score = crate::score_of(&left.piece.timed(), &left.choices(), Numbers::All, Default::default()).unwrap();
    assert_eq!(lesson(score).piece.score.as_deref(), Some(&*text));
}

#[test]
fn a_pitch_that_is_no_note_matters_only_in_a_part_that_is_played() {
    let song = score(&[("Voice", "G", "H5:4"), ("Piano", "GF", "C5:4 & @2 C3:4")]);
    let lesson = lesson(&song);
    assert_eq!(picture_of(&lesson, Numbers::All).heads.len(), 2);
    assert!(crate::score_of(&lesson.piece.timed(), &lesson.choices(), Numbers::All, Default::default()).is_ok());
    let error = files::parse(song.as_bytes(), &ReadOptions { tracks: vec![1], ..ReadOptions::default() }).unwrap_err();
    assert!(error.to_string().contains("bar 1"), "{error}");
}

fn curves(bars: &str) -> usize {
    count(&picture(bars), |shape| matches!(shape, Shape::Curve(_)))
}

#[test]
fn every_tie_reaches_its_second_head() {
    // One that is never stopped, and one that a voice takes over from a later voice in the text.
    for bars in ["C5:2.tie C5:2", "r:2 C5:2.tied & C5:2.tie r:2", "C5:4.tie | C5:4"] {
        let tied = picture(bars).heads.iter().filter(|head| !head.is_struck).count();
        assert_eq!((curves(bars), tied), (1, 1), "{bars}");
    }
    // The second half of one into a second ending, and one that is left to ring.
    assert_eq!(curves("C5:4.tie | C5:2.tied D5:2 | C5:4.tied"), 2);
    assert_eq!(curves("C5:4.tie"), 1);
}

#[test]
fn a_hairpin_is_one_wedge_across_bars_and_the_pedal_lies_under_all_else() {
    let pedal = |kind: &str| format!("<direction><direction-type><pedal_type='{kind}'/></direction-type></direction>");
    let [down, up] = ["start", "stop"].map(pedal);
    let plain = picture("!p C5:4 & @2 C2:4 | D5:2 !f E5:2 & @2 C2:4");
    let marked = picture(&format!("!p !crescendo C5:4 & @2 {down} C2:4 | D5:2 !stop !f E5:2 & @2 C2:4 {up}"));
    let is_slanted = |shape: &Shape| matches!(shape, Shape::Line { ends: [a, b], .. } if b.x - a.x > 4.0 && a.y != b.y);
    assert_eq!(count(&marked, is_slanted), count(&plain, is_slanted) + 2);
    let [sign] = boxes(&marked, Symbol::PEDAL)[..] else { panic!("one sign is wanted") };
    assert!(marked.heads.iter().filter_map(|head| head.label).all(|label| label.max.y < sign.min.y));
}

#[test]
fn neither_a_tuplet_nor_a_bare_tempo_can_be_taken_for_a_finger() {
    let triplet = "<time-modification><actual-notes>3</actual-notes><normal-notes>2</normal-notes></time-modification>";
    let text = piano("\"=_54\" E4:/3 F4:/3 G4:/3 r:3")
        .replace("<duration>8</duration>", &format!("<duration>8</duration><type>eighth</type>{triplet}"))
        .replacen(triplet, &format!("{triplet}<notations><tuplet type=\"start\"/></notations>"), 1);
    let picture = picture_of(&lesson(&text), Numbers::All);
    let [digit] = boxes(&picture, Symbol::tuplet_digits(3)[0])[..] else { panic!("one digit is wanted") };
    assert!(picture.heads.iter().all(|head| digit.max.y < head.label.unwrap().min.y));
    let is_bracket =
        |shape: &Shape| matches!(shape, Shape::Line { ends, .. } if (ends[1].y - digit.middle().y).abs() < 0.01);
    assert_eq!((count(&picture, is_bracket), words(&picture, "= 54")), (4, 0));

    let hidden = text.replace("<words>", "<words print-object=\"no\">");
    assert_eq!(words(&picture_of(&lesson(hidden.replace("= 54", "q = 54")), Numbers::All), "q = 54"), 0);
    let page = for_page(&hidden, &Default::default()).unwrap();
    assert!(page.contains("bracket=\"yes\"") && !page.contains("= 54"));
}

#[test]
fn a_chord_of_a_score_that_the_user_rolls_has_its_sign_on_the_staff_and_in_the_export() {
    let plain = lesson(piano("C4+E4+G4:4"));
    let rolled = corrected(&plain, &[0, 1, 2], Correction::Roll);
    let [before, after] = [plain, rolled].map(|lesson| {
        let score =
            crate::score_of(&lesson.piece.timed(), &lesson.choices(), Numbers::All, Default::default()).unwrap();
        let signs = engraved(&lesson, Numbers::All).music.bar(0).chords.iter().map(|it| it.signs.len()).sum::<usize>();
        (signs, String::from_utf8(score).unwrap().matches("<arpeggiate").count())
    });
    assert_eq!([before, after], [(0, 0), (1, 3)]);
}
