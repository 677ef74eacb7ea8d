//! What a hand can and cannot do, and what it does when the music asks for more.

use handoscope::internals::fingering::Player;
use handoscope::internals::piano::Hand::{Left, Right};
use handoscope::internals::piano::{CHORD_S, Finger, Fit, Hand, HandSpan, Hands, Key, Note, Reach, Spot, as_played};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::music::*;

fn given(hand: Hand, finger: u8, note: Note) -> Note {
    Note { hand: Some(hand), finger: Finger::from_number(finger), ..note }
}

fn sized(mm: f32) -> Player {
    Player { span: HandSpan::clamped(mm), hands: Hands::Both, ..Player::default() }
}

#[test]
fn with_the_left_middle_finger_held_a_higher_note_never_gets_the_left_ring_or_little() {
    for (pitch, hand, look_ahead_s) in
        (49..=108).flat_map(|pitch| [(pitch, None, LIVE), (pitch, Some(Left), LIVE), (pitch, Some(Left), WHOLE)])
    {
        let notes = [given(Left, 3, Note::new(0.0, 2.0, 48)), Note { hand, ..Note::new(0.15, 1.0, pitch) }];
        let next = choices(&notes, Player::default(), look_ahead_s)[1];
        assert!(next.hand == Right || next.finger < Finger::Middle, "{pitch}: {next:?}");
    }
}

#[test]
fn no_held_finger_of_either_hand_is_taken_or_crossed_except_by_the_thumb() {
    for (hand, held) in Hand::BOTH.into_iter().flat_map(|hand| Finger::ALL.map(|finger| (hand, finger))) {
        for (home, distance, look_ahead_s) in [60_u8, 63]
            .into_iter()
            .flat_map(|home| (-16..=16_i8).flat_map(move |d| [(home, d, LIVE), (home, d, WHOLE)]))
        {
            let notes = [
                given(hand, held.number(), Note::new(0.0, 2.0, home)),
                Note::new(0.5, 1.0, home.saturating_add_signed(distance)),
            ];
            let found = choices(&notes, Player::default(), look_ahead_s);
            if distance != 0 && found[1].hand == hand && found[0].released_s().is_none() {
                let (finger, is_outward) = (found[1].finger, (distance > 0) == (hand == Right));
                let passes = [held, finger].contains(&Finger::Thumb)
                    && ![held, finger].contains(&Finger::Little)
                    && distance.abs() <= 6;
                assert!(
                    finger != held && ((finger > held) == is_outward || passes),
                    "{hand:?} {held:?} {distance}: {finger:?}"
                );
            }
        }
    }
}

#[test]
fn given_fingers_are_kept_and_the_rest_is_solved_around_them() {
    let mut notes = by(Right, beats("C4 D4 E4 F4 G4", 0.3));
    assert_eq!(digits(&notes, WHOLE), "12345");
    notes[3].finger = Some(Finger::Thumb);
    assert_eq!(digits(&notes, WHOLE), "12312");
}

#[test]
fn given_fingers_that_contradict_each_other_are_kept_and_reported() {
    let notes = [given(Right, 4, Note::new(0.0, 1.0, 60)), given(Right, 2, Note::new(0.0, 1.0, 64))];
    assert_eq!(digits(&notes, WHOLE), "42");
    assert_eq!(
        fingered(notes.to_vec()).script().conflicts(&Default::default()),
        ["finger 4 on C4 at 0.000 s and finger 2 on E4 at 0.000 s cross; both are kept"]
    );
}

#[test]
fn a_small_hand_shares_rolls_or_lets_go_of_what_a_large_one_holds() {
    let tenth = beats("C2+G2+E3", 1.0);
    let hands = |mm: f32| choices(&tenth, sized(mm), WHOLE).iter().filter(|choice| choice.hand == Left).count();
    assert!(hands(170.0) < 3);
    let held = by(Left, vec![Note::new(0.0, 2.0, 36), Note::new(0.5, 2.0, 52)]);
    for notes in [by(Left, tenth.clone()), held] {
        let released =
            |mm: f32| choices(&notes, sized(mm), WHOLE).iter().filter(|choice| choice.released_s().is_some()).count();
        assert_eq!((released(235.0), released(170.0).min(1)), (0, 1));
    }
}

#[test]
fn a_childs_hand_takes_wider_fingers_than_a_large_one() {
    let fingers = |text: &str, mm: f32| -> Vec<u8> {
        choices(&by(Right, beats(text, 0.3)), sized(mm), WHOLE).iter().map(|choice| choice.finger.number()).collect()
    };
    assert_eq!([165.0, 250.0].map(|mm| fingers("D4+F4+Bb4", mm)), [[1, 2, 5], [1, 3, 5]]);
    assert_eq!(fingers("Eb4+F4+Bb4", 165.0), [1, 2, 5]);
    assert_eq!(fingers("F#4 Ab4 C#5 Ab4 F#4", 165.0)[2], 5);
}

#[test]
fn a_childs_hand_shares_an_octave_with_an_idle_hand_and_not_with_a_busy_one() {
    let (alone, accompanied) = (beats("G4+B4+D5+G5", 1.0), beats("G2+G4+B4+D5+G5", 1.0));
    for look_ahead_s in [WHOLE, LIVE] {
        let left =
            |notes: &[Note], mm: f32| choices(notes, sized(mm), look_ahead_s).iter().filter(|c| c.hand == Left).count();
        assert_eq!([left(&alone, 220.0), left(&alone, 165.0), left(&accompanied, 165.0)], [0, 1, 1]);
    }
}

#[test]
fn small_hands_roll_a_chord_sooner_than_cross_their_arms_and_keep_a_tune_in_one_hand() {
    for (mm, look_ahead_s) in [165.0, 175.0, 185.0].into_iter().flat_map(|mm| [(mm, WHOLE), (mm, LIVE)]) {
        for text in ["C2+C3+C4+E4+G4+C5", "C2+C3+E4+G4+C5", "G2+G3+D4+B4"] {
            let found = choices(&beats(text, 1.0), sized(mm), look_ahead_s);
            assert!(found.is_sorted_by_key(|choice| choice.hand), "{mm} {text}: {found:?}");
        }
        let tune = choices(&beats("C4 C4 G4 G4 A4 A4 G4", 0.5), sized(mm), look_ahead_s);
        assert!(tune.iter().all(|choice| choice.hand == Right), "{mm}: {tune:?}");
    }
}

#[test]
fn the_thumb_takes_two_keys_of_a_six_note_chord() {
    assert_eq!(digits(&by(Right, beats("C4+D4+F4+G4+A4+C5", 1.0)), WHOLE), "112345");
}

#[test]
fn a_finger_changes_silently_on_a_held_key_when_nothing_else_is_possible() {
    let notes = [given(Right, 5, Note::new(0.0, 2.0, 72)), given(Right, 0, Note::new(1.0, 2.0, 76))];
    let found = choices(&notes, Player::default(), WHOLE);
    let handover = found[0].handover.unwrap();
    assert!(handover.to < found[1].finger && found[0].released_s() == Some(handover.time_s) && handover.time_s < 1.0);
    // With 30 ms of warning there is no time for that, and the key is let go.
    let live = choices(&notes, Player::default(), LIVE)[0];
    assert!(live.handover.is_none() && live.let_go_s.is_some());
}

#[test]
fn of_the_thumbs_two_keys_the_one_that_is_still_down_is_handed_over() {
    let notes = [(0.0, 0.5, 60), (0.0, 3.0, 62), (1.0, 2.0, 57)]
        .map(|(on, off, pitch)| given(Right, 1, Note::new(on, off, pitch)));
    let found = choices(&notes, Player::default(), WHOLE);
    assert!(found[0].released_s().is_none() && found[1].handover.is_some(), "{found:?}");
}

#[test]
fn every_note_of_a_forearm_cluster_gets_a_finger() {
    let notes: Vec<Note> = (21..=108).map(|pitch| Note::new(0.0, 1.0, pitch)).collect();
    for look_ahead_s in [WHOLE, LIVE, 0.0] {
        let held = choices(&notes, Player::default(), look_ahead_s)
            .iter()
            .filter(|choice| choice.released_s().is_none())
            .count();
        assert!((2..=12).contains(&held), "{held}");
    }
}

#[test]
fn confidence_is_higher_where_there_is_less_choice() {
    let confidence = |text: &str| choices(&beats(text, 0.5), Player::default(), LIVE)[0].confidence;
    assert!(confidence("C2+C3+E5") > 0.8 && confidence("D4") < 0.6);
}

/// Chords that two hands of this reach can strike, anywhere on the keyboard, as a sequencer or a person plays them.
fn playable_chords(seed: u64, reach: Reach) -> Vec<Note> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (beat_s, jitter_s) = (0.12 + rng.f64().powi(2), [0.0, 0.01, 0.028][rng.usize(..3)]);
    let overlap_s = [0.0, 0.02, 0.06, 0.2, 2.0][rng.usize(..5)];
    let mut notes = Vec::new();
    for beat in 0..16 {
        for (hand, pitches) in [(Left, 24..50), (Right, 66..92)] {
            let (lowest, mut touches) = (rng.u8(pitches), Vec::new());
            for _ in 0..rng.usize(..12) {
                let key = Key::from_pitch(lowest + rng.u8(..16)).unwrap();
                let touch = (Finger::ALL[rng.usize(..5)], key.spot(hand));
                if touches
                    .iter()
                    .all(|&other: &(Finger, Spot)| other.1 != touch.1 && reach.fit(other, touch) == Fit::Easy)
                {
                    let onset_s = 1.0 + f64::from(beat) * beat_s + jitter_s * rng.f64();
                    notes.push(Note::new(onset_s, onset_s + beat_s + overlap_s, key.pitch()));
                    touches.push(touch);
                }
            }
        }
    }
    notes
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_chord_that_two_hands_can_strike_is_never_impossible(seed: u64, mm in 150.0_f32..270.0) {
        let reach = Reach::new(HandSpan::clamped(mm));
        let notes = playable_chords(seed, reach);
        for look_ahead_s in [WHOLE, LIVE, 0.5] {
            let found = choices(&notes, sized(mm), look_ahead_s);
            let touch = |index: usize| (found[index].finger, notes[index].key().unwrap().spot(found[index].hand));
            for (a, b) in (0..notes.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                if found[a].hand == found[b].hand && (notes[a].onset_s - notes[b].onset_s).abs() <= CHORD_S {
                    let fit = reach.fit(touch(a), touch(b));
                    prop_assert!(matches!(fit, Fit::Easy | Fit::Shared), "{look_ahead_s:?}: {:?} {:?} and {:?} {:?}", notes[a], found[a], notes[b], found[b]);
                }
            }
        }
    }

    #[test]
    fn no_single_note_gets_a_busy_finger_while_a_free_one_could_take_it(seed: u64, mm in 150.0_f32..270.0, is_live: bool) {
        let (notes, reach) = (as_played(&random_playing(seed, 120)), Reach::new(HandSpan::clamped(mm)));
        let found = choices(&notes, sized(mm), if is_live { LIVE } else { WHOLE });
        let spot = |index: usize| notes[index].key().unwrap().spot(found[index].hand);
        for (index, (note, choice)) in notes.iter().zip(&found).enumerate() {
            // The keys that the hand had down just before, other than this one.
            let is_down = |&other: &usize| {
                let is_near = (notes[other].onset_s - note.onset_s).abs() <= CHORD_S;
                let until_s = found[other].let_go_s.map_or(notes[other].offset_s, |let_go_s| let_go_s + 0.03);
                other != index && found[other].hand == choice.hand && (is_near || (notes[other].onset_s < note.onset_s && until_s > note.onset_s + 0.006))
            };
            let finger_on = |other: usize| found[other].handover.filter(|change| change.time_s < note.onset_s).map_or(found[other].finger, |change| change.to);
            let down: Vec<usize> = (0..notes.len()).filter(is_down).filter(|&other| spot(other) != spot(index)).collect();
            let fits = |finger: Finger, other: usize| reach.fit((finger_on(other), spot(other)), (finger, spot(index)));
            // A finger that is merely late in lifting is not busy. Live, only a key held over another note is sure not to be.
            let is_old = |other: usize| {
                let is_between = |at: usize| found[at].hand == choice.hand && notes[at].onset_s > notes[other].onset_s + 0.08 && notes[at].onset_s < note.onset_s - 0.08;
                note.onset_s - notes[other].onset_s > 0.08 && notes[other].offset_s > note.onset_s + 0.2 && (!is_live || (0..index).any(is_between))
            };
            let is_single = notes.iter().filter(|other| (other.onset_s - note.onset_s).abs() < 0.08).count() == 1;
            if is_single && down.iter().any(|&other| is_old(other) && finger_on(other) == choice.finger) {
                let free = Finger::ALL.into_iter().find(|&finger| down.iter().all(|&other| fits(finger, other) == Fit::Easy));
                prop_assert_eq!(free, None, "note {}", index);
            }
            // And whatever stays down beside it is within the hand.
            for &other in down.iter().filter(|&&other| found[other].let_go_s.is_none() && choice.let_go_s.is_none()) {
                let is_short = notes[other].offset_s.min(note.offset_s) < note.onset_s.max(notes[other].onset_s) + CHORD_S;
                prop_assert!(is_short || matches!(fits(choice.finger, other), Fit::Easy | Fit::Shared | Fit::Passing), "{:?} {:?} and {:?} {:?}", notes[other], found[other], note, choice);
            }
        }
    }

    #[test]
    fn live_choices_do_not_depend_on_the_future(seed: u64, look_ahead_s in prop::sample::select(vec![0.0, 0.03, 0.2, 1.0]), cut in 10_usize..90) {
        let notes = random_playing(seed, 100);
        let heard_s = notes[cut].onset_s + look_ahead_s + 0.001;
        let longer = |note: &Note| Note { offset_s: if note.offset_s > heard_s { note.offset_s + 1.0 } else { note.offset_s }, ..*note };
        let heard: Vec<Note> = notes.iter().filter(|note| note.onset_s <= heard_s).map(longer).collect();
        let settled = |notes: &[Note]| choices(notes, Player::default(), look_ahead_s)[..=cut].iter().map(|c| (c.hand, c.finger)).collect::<Vec<_>>();
        prop_assert_eq!(settled(&heard), settled(&notes));
    }
}
