//! Keeping a player's place in a script.

use std::sync::Arc;

use handoscope::internals::engine::{Engine, Event, ScriptEvent, Settings, Source, events};
use handoscope::internals::export::Mode;
use handoscope::internals::files::demo_piece;
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::piano::{Finger, Hand, Note};
use handoscope::internals::script::{Correction, Follower, Lesson, Script};

use crate::music::*;

fn script() -> Arc<Script> {
    Arc::new(fingered(demo_piece().notes()).script())
}

/// The share of the played notes, each with its index in the script, that get the script's choice.
fn followed(script: &Arc<Script>, mut played: Vec<(Option<usize>, f64, u8)>) -> f64 {
    played.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut follower = Follower::new(Arc::clone(script));
    let heard = played
        .iter()
        .map(|&(index, time_s, pitch)| (index, follower.hear(Note::new(0.0, 0.0, pitch).key().unwrap(), time_s, None)));
    let hits: Vec<bool> = heard.filter_map(|(index, choice)| Some(choice == script.choice(index?))).collect();
    hits.iter().filter(|&&hit| hit).count() as f64 / hits.len() as f64
}

fn played(
    script: &Script,
    indices: impl Iterator<Item = usize>,
    mut time_s: impl FnMut(f64) -> f64,
) -> Vec<(Option<usize>, f64, u8)> {
    indices.map(|index| (Some(index), time_s(script.note(index).onset_s), script.note(index).pitch)).collect()
}

#[test]
fn the_place_is_kept_through_tempo_changes_pauses_and_rolled_chords() {
    let (script, mut rng) = (script(), fastrand::Rng::with_seed(1));
    let rubato = |t: f64| 2.0 * t + 2.0 * (t / 2.0).sin() + if t > 9.1 { 6.0 } else { 0.0 } + 0.05 * rng.f64();
    assert!(followed(&script, played(&script, 0..script.len(), rubato)) > 0.98);
}

#[test]
fn the_place_is_kept_through_wrong_missed_and_extra_notes() {
    let (script, mut rng) = (script(), fastrand::Rng::with_seed(2));
    let faulty = played(&script, 0..script.len(), |t| t).into_iter().flat_map(|right| match rng.u8(..20) {
        0 => vec![],
        1 => vec![(None, right.1, right.2 + 1)],
        2 => vec![right, (None, right.1 + 0.01, right.2 - 2)],
        _ => vec![right],
    });
    assert!(followed(&script, faulty.collect()) > 0.95);
}

#[test]
fn one_hand_alone_is_followed() {
    let script = script();
    for hand in Hand::BOTH {
        let indices = (0..script.len()).filter(|&index| script.note(index).hand == Some(hand));
        assert!(followed(&script, played(&script, indices, |t| 1.5 * t)) > 0.9, "{hand:?}");
    }
}

#[test]
fn starting_again_anywhere_is_found_within_a_few_notes() {
    let script = script();
    for start in [0, 30, 70, 120] {
        let mut again = played(&script, 0..100, |t| t);
        again.iter_mut().for_each(|note| note.0 = None);
        again.extend(played(&script, start..start + 50, |t| t + 40.0));
        let share = followed(&script, again);
        // The demo's scales share runs of eight notes, within which nobody could tell the bar.
        assert!(share >= 0.8, "{start}: {share}");
    }
}

#[test]
fn the_song_position_tells_two_like_passages_apart() {
    let mut notes = by(Hand::Right, beats("C5 D5 E5 - - - C5 D5 E5", 0.5));
    (0..).zip(&mut notes).for_each(|(index, note)| note.finger = Finger::from_number([1, 2, 3, 3, 4, 5][index]));
    let script = Arc::new(fingered(notes).script());
    let first =
        |song_s| Follower::new(Arc::clone(&script)).hear(script.note(0).key().unwrap(), 0.0, song_s).unwrap().finger;
    assert_eq!((first(None), first(Some(4.0))), (Finger::Thumb, Finger::Middle));
}

#[test]
fn other_music_gets_the_live_guess() {
    let notes = beats(&"Db2 Ab2 Db3 Gb2 ".repeat(3), 0.3);
    let fingers = |mode| source_of(notes.clone(), Settings::default(), mode).choices().to_vec();
    assert_eq!(fingers(Mode::Script(script())), fingers(Mode::LiveGuess));
}

#[test]
fn switching_the_mode_in_mid_phrase_makes_no_jump_and_sticks_no_key() {
    let (script, mut engine) = (script(), Engine::new(&Fingerer::default(), 0.0));
    events(&demo_piece().timed(), Source::Heard).into_iter().for_each(|timed| engine.send(timed.time_s, timed.event));
    (0..30).for_each(|turn| {
        let followed = (turn % 2 == 0).then(|| Arc::clone(&script));
        engine.send(0.77 * f64::from(turn), Event::Script(ScriptEvent::Follow(followed)));
    });
    let mut last = engine.frame();
    while engine.time_s() < 26.0 {
        engine.step();
        let frame = engine.frame();
        assert!(
            Hand::BOTH
                .iter()
                .all(|&hand| (frame.figure.hands[hand].wrist - last.figure.hands[hand].wrist).norm() < 45.0),
            "{}",
            frame.time_s
        );
        last = frame;
    }
    assert!(last.keys.iter().all(|key| key.depth == 0.0));
}

#[test]
fn a_correction_solved_locally_is_what_a_whole_new_plan_gives() {
    let lesson = fingered(demo_piece().notes());
    let fingers = |lesson: &Lesson| lesson.choices().iter().flatten().map(|choice| choice.finger).collect::<Vec<_>>();
    let other = if fingers(&lesson)[100] == Finger::Ring { Finger::Little } else { Finger::Ring };
    let corrected = corrected(&lesson, 100, Correction::Finger(other));
    assert_eq!(fingers(&corrected), fingers(&corrected.clone().fingered(&Fingerer::default())));
    assert_ne!(fingers(&corrected), fingers(&lesson));
}
