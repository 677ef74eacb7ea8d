//! The editor in a DAW: following the song, correcting, messages, dialogs, and a small window.

use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use handoscope::internals::piano::{self, Hand, Hands, Input, Metre, MidiState, Note, Piece};
use handoscope::internals::render::{Look, Scene, Shot};
use handoscope::internals::rig::Vec2;
use handoscope::internals::script::{Correction, HostTransport, SongPosition};
use handoscope::internals::solver::ModeSetting;

use handoscope::internals::playback::Activity;

use crate::editor::Window;
use crate::music::{beats, by};

const TUNE: [u8; 9] = [60, 62, 64, 65, 67, 69, 71, 72, 74];

impl Window {
    /// Plays a note a beat from `first_beat` on, in 3/4, and does not stop.
    fn roll(&mut self, first_beat: f64, pitches: &[u8]) {
        for (count, &pitch) in pitches.iter().enumerate() {
            let position = SongPosition::START.after(0.5 * (first_beat + count as f64));
            let transport = HostTransport { position, metre: Metre { count: 3, unit: 4 }, bar: None, loop_range: None };
            let key = piano::Key::from_pitch(pitch).unwrap();
            let events = &mut self.running.events;
            events.begin_block(self.harness.state().controls, Some(transport));
            events.set_playhead(None);
            events.push_input(0, Input::Press(key, 80));
            events.push_input(22_000, Input::Release(key));
            events.end_block(24_000);
        }
    }

    fn stop_at(&mut self, beat: f64) {
        self.running.events.begin_block(self.harness.state().controls, None);
        self.running.events.set_playhead(Some(beat));
        self.running.events.end_block(64);
    }

    fn with_take() -> Self {
        let mut window = Self::new();
        window.click("Fingering");
        window.roll(0.0, &TUNE);
        window.stop_at(0.0);
        window.until_down(60);
        window
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(3);
    }

    fn until_marked(&mut self, pitch: usize, hand: Hand, finger: u8) {
        self.until(|window| {
            let key = window.view().unwrap().frame.keys[pitch - 21];
            key.depth == 1.0 && key.mark.is_some_and(|mark| (mark.hand, mark.finger.number()) == (hand, finger))
        });
    }

    fn pitches(&self) -> Vec<u8> {
        self.current().lesson.piece.notes.iter().map(|note| note.pitch).collect()
    }
}

#[test]
fn a_first_pass_shows_as_it_is_recorded_and_script_is_offered_after_it() {
    let mut window = Window::new();
    window.click("Fingering");
    window.roll(0.0, &TUNE[..5]);
    window.until_shown("G4 at bar 2, beat 2");
    assert!(window.project(|project| project.document().take.is_none()) && !window.shows("Use Script"));
    window.stop_at(5.0);
    window.click("Use Script");
    assert_eq!(window.harness.state().controls.mode, ModeSetting::Script);
    window.clicks(&["Play", "Live guess"]);
    assert!(!window.shows("Use Script"));
}

#[test]
fn the_lane_follows_the_song_and_the_playhead_in_both_modes() {
    for mode in [ModeSetting::LiveGuess, ModeSetting::Script] {
        let mut window = Window::with_take();
        window.roll(90.0, &[76, 77]);
        window.stop_at(0.0);
        window.until_down(60);
        window.harness.state_mut().controls.mode = mode;
        window.until(|window| window.shows("C4 at bar 1") && !window.shows("E5 at"));
        window.roll(90.0, &[76, 77]);
        window.until_shown("F5 at bar 31, beat 2");
        window.stop_at(4.0);
        window.until(|window| window.shows("G4 at bar 2") && !window.shows("F5 at"));
        window.until_down(67);
        window.stop_at(200.0);
        window.until(|window| window.shows("F5 at bar 31") && !window.shows("G4 at bar 2"));
    }
}

#[test]
fn script_mode_says_that_the_daw_plays_something_else_and_one_click_updates_the_take() {
    let mut window = Window::with_take();
    window.click("Use Script");
    window.until_shown("Stopped at bar 1, beat 1");
    window.roll(0.0, &[48, 50, 52]);
    window.roll(3.0, &TUNE[..4]);
    window.until_shown("something other than the take");
    assert!(!window.shows("Following"));
    window.click("Update the take");
    window.roll(7.0, &TUNE[4..]);
    window.stop_at(3.0);
    window.until_shown("Stopped at bar 2, beat 1");
    assert_eq!(window.pitches(), [&[48, 50, 52], &TUNE[..]].concat());
}

#[test]
fn silent_bars_are_named_and_cleared_only_by_a_click() {
    let mut window = Window::with_take();
    window.roll(0.0, &TUNE[..3]);
    window.running.events.end_block(24_000 * 6);
    window.stop_at(0.0);
    window.until_shown("The DAW played nothing in bars 2 to 3");
    assert_eq!(window.pitches(), TUNE);
    window.click("Clear them");
    assert!(window.pitches() == TUNE[..3] && !window.shows("played nothing"));
}

#[test]
fn a_take_that_is_cleared_is_kept_as_a_copy_that_opens() {
    let mut window = Window::with_take();
    // The folder outlives the run, and other tests write to it too.
    let name = format!("Track {}", fastrand::u64(..));
    window.instance.solver.edit(|project| project.set_track_name(&name));
    window.roll(9.0, &[76]);
    window.click("File");
    window.click("Clear the take");
    let copies = std::fs::read_dir(handoscope::internals::system::settings::path("recovery").unwrap()).unwrap();
    let mut pieces = copies.filter_map(|copy| handoscope::Piece::open(copy.ok()?.path()).ok());
    assert_eq!(pieces.find(|piece| piece.title() == name).unwrap().notes().len(), TUNE.len() + 1);
}

#[test]
fn a_recovery_copy_is_offered_and_comes_back_by_a_click() {
    let mut window = Window::new();
    let project = window.instance.save();
    window.roll(0.0, &TUNE);
    window.instance.load(project);
    window.instance.find_offers();
    window.until_shown("a take of 9 notes");
    window.click("Bring it back");
    assert!(window.pitches() == TUNE && !window.shows("was not saved"));
}

#[test]
fn the_hand_and_its_number_change_as_the_button_is_pressed() {
    let mut window = Window::with_script();
    window.click("E4 at");
    window.until_marked(64, Hand::Right, 3);
    window.click("2");
    window.until_marked(64, Hand::Right, 2);
    window.click("L.H.");
    window.until(|window| window.view().unwrap().frame.keys[64 - 21].mark.unwrap().hand == Hand::Left);
    window.until_shown("hand corrected");
}

#[test]
fn a_number_in_the_picture_is_clicked_and_corrected_with_the_lane_closed() {
    let mut window = Window::with_take();
    window.click("Play");
    // A number moves with its finger, so the hand must have come to rest on its key.
    window.until_marked(60, Hand::Right, 1);
    let marked_s = window.view().unwrap().frame.time_s;
    window.until(|window| window.view().unwrap().frame.time_s > marked_s + 2.0);
    // The picture is what lies between the two bars.
    let top = window.harness.get_by_label("Settings").rect().bottom() + 5.0;
    let bottom = window.harness.get_by_label("Script").rect().top() - 5.0;
    let left = window.harness.get_by_label("Play").rect().left() - 8.0;
    let view = window.view().unwrap();
    let scene = Scene::new(&view.frame, Look::default(), [(1000.0 - 2.0 * left) as u32, (bottom - top) as u32])
        .with_music(view.playback.key_range, None);
    let pixels = (0..100).flat_map(|x| (0..60).map(move |y| Vec2::new(10.0 * x as f32, 10.0 * y as f32)));
    let (_, middle) = pixels.into_iter().find_map(|pixel| Shot::of(&scene).number_at(pixel)).unwrap();
    let place = egui::pos2(left + middle.x, top + middle.y);
    window.harness.event(egui::Event::PointerMoved(place));
    window.harness.step();
    window.button(place, true);
    window.button(place, false);
    window.click("3");
    window.until_marked(60, Hand::Right, 3);
    window.click("Fingering");
    window.until_shown("C4 at bar 1, beat 1: right 3, corrected");
}

#[test]
fn keys_select_correct_delete_undo_and_play() {
    let mut window = Window::with_take();
    for key in [Key::ArrowRight, Key::ArrowRight, Key::Num3] {
        window.press(Modifiers::NONE, key);
    }
    window.until_marked(62, Hand::Right, 3);
    window.press(Modifiers::NONE, Key::L);
    window.until_shown("D4 at bar 1, beat 2: left");
    window.press(Modifiers::NONE, Key::Delete);
    assert!(!window.pitches().contains(&62));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.pitches(), TUNE);
    window.press(Modifiers::NONE, Key::Space);
    assert!(window.harness.query_by_label("Stop").is_none());
    window.harness.state_mut().has_own_keyboard = true;
    window.press(Modifiers::NONE, Key::Space);
    window.until_down(74);
}

#[test]
fn a_stray_note_and_a_range_are_deleted_by_mouse() {
    let mut window = Window::with_take();
    for label in ["D4 at", "Delete", "Selected notes", "F4 at", "Delete", "Whole bars"] {
        window.click(label);
    }
    assert_eq!(window.pitches(), [60, 64, 71, 72, 74]);
    for label in ["C5 at", "Delete", "All from the cursor on"] {
        window.click(label);
    }
    assert_eq!(window.pitches(), [60, 64, 71]);
    for label in ["E4 at", "Delete", "Whole bars", "B4 at", "Delete", "Selected notes"] {
        window.click(label);
    }
    window.until_shown("No notes yet");
    window.click("Undo");
    assert_eq!(window.pitches(), [71]);
}

#[test]
fn a_chords_numbers_do_not_overlap_and_one_finger_on_all_of_it_is_marked() {
    let mut window = Window::sized([640.0, 360.0]);
    let notes = [36, 60, 62, 64, 96].map(|pitch| Note { hand: Some(Hand::Right), ..Note::new(1.0, 1.1, pitch) });
    window.open_piece(Piece::from_notes(vec![
        Note { onset_s: 0.0, offset_s: 0.2, ..notes[0] },
        notes[1],
        notes[2],
        notes[3],
        Note { onset_s: 3.0, offset_s: 3.2, ..notes[4] },
    ]));
    window.click("Fingering");
    window.until_shown("E4 at 1.00 s: right");
    let tags = ["C4 at", "D4 at", "E4 at"].map(|label| window.harness.get_by_label_contains(label).rect());
    assert!(
        tags.iter().all(|tag| tags.iter().filter(|other| other.intersects(tag.shrink(0.5))).count() == 1),
        "{tags:?}"
    );
    let all = tags[0].union(tags[1]).union(tags[2]).expand(3.0);
    window.drag(all.min, all.max);
    window.click("3");
    window.until_shown("No hand can play 1.00 s: finger 3 cannot hold C4 and D4 at once");
}

#[test]
fn each_workspace_has_at_most_twelve_controls_and_they_fit_the_smallest_window() {
    let mut window = Window::sized([640.0, 360.0]);
    window.harness.state_mut().controls.mode = ModeSetting::Script;
    window.open_piece(Piece::from_notes(TUNE.map(|pitch| Note::new(f64::from(pitch - 60), 99.0, pitch)).into()));
    let assert_fits = |window: &Window, most: usize, is_counted: &dyn Fn(&str) -> bool| {
        let roles = [Role::Button, Role::Tab, Role::CheckBox, Role::Slider];
        let nodes = roles.into_iter().flat_map(|role| window.harness.query_all_by_role(role));
        let controls = nodes.map(|node| (node.accesskit_node().label().unwrap_or_default(), node.rect()));
        let controls: Vec<_> = controls.filter(|(label, _)| is_counted(label)).collect();
        let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(640.0, 360.0));
        for (label, rect) in &controls {
            let is_clear = controls.iter().filter(|other| other.1.intersects(rect.shrink(0.5))).count() == 1;
            assert!(screen.contains_rect(*rect) && is_clear, "{label} is at {rect:?}");
        }
        assert!((5..=most).contains(&controls.len()), "{controls:?}");
    };
    for workspace in ["Play", "Fingering", "Practise"] {
        window.click(workspace);
        // The notes themselves are buttons too.
        assert_fits(&window, 12, &|label| !label.contains(" at "));
    }
    window.clicks(&["File", "Export…"]);
    assert_fits(&window, 7, &|label| {
        ["Page", "Score", "MIDI", "Video", "Animation", "Export to…", "Close"].contains(&label)
    });
}

#[test]
fn esc_closes_a_window_and_then_the_selection_and_ctrl_s_saves() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::with_script();
    window.clicks(&["E4 at", "File", "Export…"]);
    window.press(Modifiers::NONE, Key::Escape);
    assert!(!window.shows("Export to…") && window.shows("L.H."));
    window.press(Modifiers::NONE, Key::Escape);
    assert!(!window.shows("L.H."));
    window.harness.state_mut().picks = Some(folder.path().join("Mine"));
    window.press(Modifiers::COMMAND, Key::S);
    window.until(|_| folder.path().join("Mine.handoscope").exists());
}

#[test]
fn the_newest_complaint_shows_and_goes_with_its_cause() {
    let mut window = Window::new();
    let chord =
        |time_s: f64| [60, 64].map(|pitch| Note { hand: Some(Hand::Right), ..Note::new(time_s, time_s + 0.5, pitch) });
    window.open_piece(Piece::from_notes([chord(1.0), chord(3.0)].concat()));
    window.click("Fingering");
    for (indices, place) in [([0, 1], "No hand can play 1.00 s"), ([2, 3], "No hand can play 3.00 s")] {
        let entry = window.current();
        window
            .instance
            .solver
            .edit(|project| project.correct(&entry, &indices, Correction::Finger(piano::Finger::Middle)));
        window.until_shown(place);
    }
    window.click("Undo");
    window.until_shown("No hand can play 1.00 s");
    window.click("Undo");
    assert!(!window.shows("No hand can play"));
}

#[test]
fn a_split_point_the_channel_or_a_range_of_bars_says_which_hand() {
    let mut window = Window::with_take();
    let hands = |window: &Window| -> String {
        let choices = window.current().lesson.choices();
        choices.iter().map(|choice| choice.map_or("?", |choice| &choice.hand.name()[..1])).collect()
    };
    window.harness.state_mut().controls.settings.player.hands = Hands::Split(piano::Key::from_pitch(67).unwrap());
    window.stop_at(0.0);
    window.until(|window| hands(window) == "LLLLRRRRR");

    window.clicks(&["Hands, 220 mm", "By channel"]);
    let mut midi = MidiState::default();
    for (count, &pitch) in TUNE.iter().enumerate() {
        let position = SongPosition::START.after(0.5 * count as f64);
        let transport = HostTransport { position, metre: Metre { count: 3, unit: 4 }, bar: None, loop_range: None };
        let events = &mut window.running.events;
        events.begin_block(window.harness.state().controls, Some(transport));
        for (offset, velocity) in [(0, 80), (22_000, 0)] {
            midi.message(&[0x90 + count as u8 % 2, pitch, velocity], &mut |input| events.push_input(offset, input));
        }
        events.end_block(24_000);
    }
    window.stop_at(0.0);
    window.until(|window| hands(window) == "RLRLRLRLR");
    window.instance.load(window.instance.save());
    assert!(window.current().lesson.piece.notes[1].is_on_left_channel);

    window.clicks(&["Fingering", "C4 at", "Hands, 220 mm", "To the left"]);
    window.until(|window| hands(window) == "LLLLRLRLR");
}

#[test]
fn an_octave_offset_moves_what_comes_in_and_leaves_no_key_down() {
    let mut window = Window::new();
    window.clicks(&["Hands, 220 mm", "-1"]);
    window.instance.solver.hear(Input::note(72, 80).unwrap());
    window.until_down(60);
    window.click("+2");
    window.instance.solver.hear(Input::note(72, 0).unwrap());
    window.until(|window| window.view().unwrap().frame.keys.iter().all(|key| key.depth == 0.0));
}

#[test]
fn exporting_twice_works_completes_the_name_and_says_so_for_a_moment() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::with_take();
    let export = |window: &mut Window, format: &str| {
        window.harness.state_mut().picks = Some(folder.path().join("Waltz no. 2"));
        for label in ["File", "Export…", format, "Export to…"] {
            window.click(label);
        }
    };
    for (format, name) in [("MIDI", "Waltz no. 2.mid"), ("Score", "Waltz no. 2.musicxml")] {
        export(&mut window, format);
        window.until_shown(&format!("Wrote {}", folder.path().join(name).display()));
        assert!(folder.path().join(name).is_file());
        window.until(|window| !window.shows("Wrote"));
    }
    std::fs::write(folder.path().join("Waltz no. 2.mid"), "mine").unwrap();
    export(&mut window, "MIDI");
    window.click("Go back");
    assert_eq!(std::fs::read(folder.path().join("Waltz no. 2.mid")).unwrap(), b"mine");
}

#[test]
fn a_dialog_that_is_lost_behind_the_daw_is_announced_and_holds_up_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::with_take();
    window.harness.state_mut().loses_dialog = true;
    for label in ["File", "Export…", "MIDI", "Export to…"] {
        window.click(label);
    }
    window.until_shown("A file dialog is open");
    window.harness.state_mut().picks = Some(folder.path().join("take.mid"));
    for label in ["File", "Export…", "Export to…"] {
        window.click(label);
    }
    window.until_shown("Wrote");
}

#[test]
fn the_name_and_unsaved_state_show_and_an_error_stays_above_the_picture_until_it_is_out_of_date() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::with_script();
    assert!(window.harness.query_by_label("Piece").is_some() && !window.shows("unsaved"));
    window.harness.state_mut().picks = Some(folder.path().join("absent.mid"));
    for label in ["File", "Open…", "F4 at", "1"] {
        window.click(label);
    }
    window.harness.run_steps(600);
    assert!(window.shows("unsaved") && window.harness.get_by_label_contains("absent.mid").rect().bottom() < 120.0);
    window.harness.state_mut().picks = Some(folder.path().join("Mine"));
    window.click("File");
    window.click("Save lesson");
    window.until_shown(&format!("Saved {}", folder.path().join("Mine.handoscope").display()));
    assert!(!window.shows("unsaved") && !window.shows("absent.mid"));
}

#[test]
fn the_grip_asks_for_a_smaller_window_down_to_the_least_size() {
    let mut window = Window::with_script();
    window.button(egui::pos2(985.0, 585.0), true);
    window.harness.event(egui::Event::PointerMoved(egui::pos2(300.0, 200.0)));
    window.harness.step();
    let commands = &window.harness.output().viewport_output[&egui::ViewportId::ROOT].commands;
    assert!(commands.contains(&egui::ViewportCommand::InnerSize(egui::vec2(640.0, 360.0))), "{commands:?}");
}

#[test]
fn a_chord_is_named_live_and_in_the_lane_and_its_name_is_corrected_by_mouse() {
    let mut window = Window::new();
    [51, 58, 62, 67].into_iter().for_each(|pitch| window.instance.solver.hear(Input::note(pitch, 80).unwrap()));
    window.until_shown("E♭maj7");
    window.open_piece(Piece::from_notes(beats("C3+E4+G4+C5 G2+D4+G4+B4 C3+E4+G4+C5", 2.0)));
    window.clicks(&["Fingering", "Chord G", "sus4", "OK"]);
    window.until_shown("Chord Gsus4");
    window.clicks(&["Undo", "Roll ⏷", "Roman numerals"]);
    window.until_shown("Chord V");
}

#[test]
fn a_mend_is_tried_and_taken_in_a_copy_and_a_rolled_chord_needs_none() {
    let mut window = Window::new();
    let wide = [by(Hand::Left, beats("C2+G2+G3 F2+C3+C4", 2.0)), by(Hand::Right, beats("E5+G5+C6 F5+A5+C6", 2.0))];
    window.open_piece(Piece::from_notes(wide.concat()));
    let before = window.current();
    window.clicks(&["Fingering", "Can it be played?", "C2 to G3", "Try it"]);
    window.until(|window| window.view().unwrap().playback.activity == Activity::Playing);
    assert_eq!(window.current().revision, before.revision);
    window.click("Take it");
    window.until(|window| window.current().id != before.id && !window.shows("C2 to G3") && window.shows("F2 to C4"));
    assert!(window.project(handoscope::internals::document::Project::has_unsaved_work));
    window.click("Mend all");
    window.until_shown("can play");
    window.clicks(&["Undo", "Undo"]);
    assert_eq!(window.current().lesson.piece, before.lesson.piece);

    window.clicks(&["C2 to G3", "Roll it"]);
    window.until(|window| !window.shows("C2 to G3") && window.shows("F2 to C4"));
    window.instance.load(window.instance.save());
    let folder = tempfile::tempdir().unwrap();
    for (job, name) in [("MIDI", "rolled.mid"), ("Score", "rolled.musicxml")] {
        window.menu("Export…", Some(&folder.path().join(name)));
        window.clicks(&[job, "Export to…"]);
        window.until(|_| folder.path().join(name).exists());
    }
    assert_eq!(
        std::fs::read_to_string(folder.path().join("rolled.musicxml")).unwrap().matches("<arpeggiate").count(),
        3
    );
    let notes = handoscope::Piece::open(folder.path().join("rolled.mid")).unwrap().notes();
    let onset_s = |pitch: u8| notes.iter().find(|note| note.pitch == pitch).unwrap().onset_s;
    assert!((onset_s(55) - onset_s(36) - 0.07).abs() < 0.005 && onset_s(76) == onset_s(36));
}

#[test]
fn a_window_in_which_nothing_moves_asks_for_no_frame_until_a_parameter_changes_or_a_note_comes() {
    let is_dozing =
        |window: &Window| window.harness.output().viewport_output.values().all(|it| it.repaint_delay.as_secs() > 60);
    let mut window = Window::new();
    window.until(is_dozing);
    let (waker, woken) = std::sync::mpsc::channel();
    window.harness.ctx.set_request_repaint_callback(move |_| _ = waker.send(()));
    window.running.instance.solver.add_news();
    woken.recv_timeout(std::time::Duration::from_secs(30)).expect("the parameter wakes the window");
    window.harness.step();
    window.until(is_dozing);
    woken.try_iter().for_each(drop);
    window.running.events.begin_block(window.harness.state().controls, None);
    window.running.events.push_input(0, Input::Press(piano::Key::from_pitch(60).unwrap(), 80));
    window.running.events.end_block(4800);
    woken.recv_timeout(std::time::Duration::from_secs(30)).expect("the note wakes the window");
    window.harness.step();
    assert!(!is_dozing(&window));
}
