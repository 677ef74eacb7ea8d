//! The buttons that record, play and practise, and those for the loop and the part.

use std::ops::Range;

use egui::{RichText, Ui};

use super::notes::Notes;
use super::tempo;
use crate::editor::session::Session;
use crate::editor::{theme, widgets};
use crate::piano::{Hand, Hands, Performer};
use crate::playback::{Activity, PlaybackCommand, PlaybackOptions, Practice};
use crate::script::Script;
use crate::solver::ModeSetting;

const PART_TIP: &str = "Which hands Play plays. When you practise they are yours, and the rest is played for you";
/// The last two are for duets.
const PARTS: [(Hands, &str, &str); 5] = [
    (Hands::Both, "Both hands", PART_TIP),
    (Hands::Only(Hand::Left), "Left hand", PART_TIP),
    (Hands::Only(Hand::Right), "Right hand", PART_TIP),
    (Hands::Of(Performer::Primo), "Primo", PART_TIP),
    (Hands::Of(Performer::Secondo), "Secondo", PART_TIP),
];

/// The parts that can be chosen of `script`.
pub fn parts_of(script: &Script) -> &'static [(Hands, &'static str, &'static str)] {
    &PARTS[..if script.is_duet { 5 } else { 3 }]
}

pub fn part_name(hands: Hands) -> &'static str {
    PARTS.iter().find(|part| part.0 == hands).map_or("", |part| part.1)
}

/// Makes `loop_s` the piece's loop, in the place of a section that was chosen.
pub fn set_loop(loop_s: Option<Range<f64>>, practice: &mut Practice, session: &mut Session) {
    practice.set_loop(session.edit(|project| {
        project.set_loop(loop_s);
        project.document().current()?.lesson.loop_s()
    }));
}

pub fn record_button(ui: &mut Ui, cursor_s: f64, session: &Session) {
    let solver = &session.instance.solver;
    let is_on = solver.is_record_on();
    let label = RichText::new("⏺ Record").color(if is_on { theme::ALERT } else { theme::TEXT });
    let tip = "Write what you play into the take, from the cursor or at the song position";
    if widgets::switch(ui, is_on, label, tip).clicked() {
        solver.set_cursor(cursor_s);
        solver.set_record(!is_on);
    }
}

/// Stepping by chords, Play, and the two kinds of practice.
pub fn buttons(ui: &mut Ui, practice: &mut Practice, session: &mut Session) {
    let (script, cursor_s) = (&practice.script, practice.cursor_s());
    let (first_s, next_s) = (script.next_chord_s(f64::MIN), script.next_chord_s(cursor_s));
    let previous_s = script.previous_chord_s(cursor_s);
    step_button(ui, "⏮", "Go to the beginning", first_s, practice);
    step_button(ui, "⏴", "The chord before", previous_s, practice);
    let label = if practice.is_playing() { "Stop" } else { "Play" };
    if widgets::action(ui, true, label, "Let the hands play the script from the cursor") {
        practice.play_or_stop();
    }
    step_button(ui, "⏵", "The next chord", next_s, practice);
    let mut switch = |own: Activity, command: fn(PlaybackOptions) -> PlaybackCommand, label: &str, tip: &str| {
        let is_on = practice.activity() == own;
        if widgets::switch(ui, is_on, label, tip).clicked() {
            // Practising in Live guess would be recorded over the take.
            session.controls.mode = ModeSetting::Script;
            if is_on { practice.stop() } else { practice.start(command) }
        }
    };
    let tip = "The script holds until you play its next keys. With one hand chosen, the other is played for you";
    switch(Activity::Waiting, PlaybackCommand::Wait, "Wait for me", tip);
    let tip = "The script keeps time, and you play with it. With one hand chosen, the other is played for you";
    switch(Activity::PlayingAlong, PlaybackCommand::PlayAlong, "Play along", tip);
}

fn step_button(ui: &mut Ui, label: &str, tip: &str, goal_s: Option<f64>, practice: &mut Practice) {
    if let (true, Some(goal_s)) = (widgets::action(ui, true, label, tip), goal_s) {
        practice.seek(goal_s);
    }
}

/// The loop, the tempo and the part.
pub fn options(ui: &mut Ui, notes: &Notes, practice: &mut Practice, session: &mut Session) {
    let (has_loop, cursor_s) = (practice.options().loop_s.is_some(), practice.cursor_s());
    let tip = "Repeat the bars of the selected notes, or the bar at the cursor";
    if widgets::switch(ui, has_loop, "Loop", tip).clicked() {
        set_loop((!has_loop).then(|| notes.selected_bars_s(cursor_s)), practice, session);
        practice.seek(cursor_s);
    }
    let mut options = practice.options().clone();
    tempo::menu(ui, &notes.script.grid, &mut options, &mut session.preferences);
    widgets::choice_menu(ui, part_name(options.hands), PART_TIP, &mut options.hands, parts_of(&notes.script));
    practice.set_options(options);
}
