//! The buttons that record, play and practise, and where and how they begin.

use std::ops::Range;

use egui::{RichText, Ui};

use super::state::Lane;
use crate::editor::session::Session;
use crate::editor::{theme, widgets};
use crate::piano::{Hand, Hands, Performer};
use crate::playback::{Activity, PlaybackOptions};
use crate::script::Script;
use crate::solver::{Command, ModeSetting};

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

impl Lane {
    /// Moves the cursor, and the hands with it. What is playing goes on from there.
    pub(super) fn seek(&mut self, time_s: f64, session: &Session) {
        self.options.from_s = time_s.max(0.0);
        self.staff.forget_playing();
        session.instance.solver.set_cursor(self.options.from_s);
        let options = self.options.clone();
        session.send(match session.activity() {
            Activity::Playing => Command::Play(PlaybackOptions { has_count_in: false, ..options }),
            Activity::Practice => Command::Practise(options),
            Activity::PlayingAlong => Command::PlayAlong(options),
            Activity::Listening | Activity::Demo | Activity::Hearing => {
                Command::Seek { script_s: options.from_s, hands: options.hands }
            }
        });
    }

    pub(super) fn play_or_stop(&self, session: &Session) {
        let options = self.starting_options();
        session.send(match session.activity() {
            Activity::Playing | Activity::PlayingAlong | Activity::Hearing => Command::Stop,
            _ => Command::Play(PlaybackOptions {
                has_count_in: options.has_count_in && options.has_metronome,
                ..options
            }),
        });
    }

    /// Makes `loop_s` the piece's loop, in the place of a section that was chosen.
    pub(super) fn set_loop(&mut self, loop_s: Option<Range<f64>>, session: &mut Session) {
        self.section = None;
        self.options.loop_s = session.edit(|project| {
            project.set_loop(loop_s);
            project.document().current()?.lesson.loop_s()
        });
    }

    pub(super) fn record_button(&mut self, ui: &mut Ui, session: &mut Session) {
        let solver = &session.instance.solver;
        let is_on = solver.is_record_on();
        let label = RichText::new("⏺ Record").color(if is_on { theme::ALERT } else { theme::TEXT });
        let tip = "Write what you play into the take, from the cursor or at the song position";
        if widgets::switch(ui, is_on, label, tip).clicked() {
            solver.set_cursor(self.options.from_s);
            solver.set_record(!is_on);
        }
    }

    pub(super) fn transport_buttons(&mut self, ui: &mut Ui, session: &mut Session) {
        let cursor_s = self.options.from_s;
        let activity = session.activity();
        let mut goal_s = None;
        if widgets::action(ui, true, "⏮", "Go to the beginning") {
            goal_s = self.script.next_chord_s(f64::MIN);
        }
        if widgets::action(ui, true, "⏴", "The chord before") {
            goal_s = self.script.previous_chord_s(cursor_s);
        }
        let is_playing = matches!(activity, Activity::Playing | Activity::PlayingAlong | Activity::Hearing);
        if widgets::action(
            ui,
            true,
            if is_playing { "Stop" } else { "Play" },
            "Let the hands play the script from the cursor",
        ) {
            self.play_or_stop(session);
        }
        if widgets::action(ui, true, "⏵", "The next chord") {
            goal_s = self.script.next_chord_s(cursor_s);
        }
        let mut practice = |own: Activity, command: fn(PlaybackOptions) -> Command, label: &str, tip: &str| {
            if widgets::switch(ui, activity == own, label, tip).clicked() {
                // Practising in Live guess would be recorded over the take.
                session.controls.mode = ModeSetting::Script;
                session.send(if activity == own { Command::Stop } else { command(self.starting_options()) });
            }
        };
        let tip = "The script holds until you play its next keys. With one hand chosen, the other is played for you";
        practice(Activity::Practice, Command::Practise, "Wait for me", tip);
        let tip = "The script keeps time, and you play with it. With one hand chosen, the other is played for you";
        practice(Activity::PlayingAlong, Command::PlayAlong, "Play along", tip);
        if let Some(goal_s) = goal_s {
            self.seek(goal_s, session);
        }
    }

    pub(super) fn playback_options(&mut self, ui: &mut Ui, session: &mut Session) {
        let before = self.options.clone();
        let has_loop = before.loop_s.is_some();
        if widgets::switch(ui, has_loop, "Loop", "Repeat the bars of the selected notes, or the bar at the cursor")
            .clicked()
        {
            self.set_loop((!has_loop).then(|| self.selected_bars_s()), session);
        }
        self.tempo_menu(ui, session);
        widgets::choice_menu(ui, part_name(before.hands), PART_TIP, &mut self.options.hands, parts_of(&self.script));
        if self.options != before {
            self.seek(before.from_s, session);
        }
    }

    /// Playback starts at the cursor, or at the top if no note is left after it.
    fn starting_options(&self) -> PlaybackOptions {
        let is_at_end = self.script.index_at(self.options.from_s) == self.script.len();
        PlaybackOptions { from_s: if is_at_end { 0.0 } else { self.options.from_s }, ..self.options.clone() }
    }
}
