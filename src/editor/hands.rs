//! The menu for the player's hands: their size, which of them plays what, and the keyboard under them.

use egui::{Grid, Slider, Ui};

use super::session::Session;
use super::widgets::{self, choice_row, row};
use crate::piano::{Hand, HandSpan, Hands, Key};
use crate::render::Keyboard;
use crate::solver::Controls;

/// A word for each size, and the span that it stands for.
const SIZES: [(&str, f32); 5] =
    [("Child", 165.0), ("Small", 190.0), ("Medium", 205.0), ("Large", 220.0), ("Very large", 245.0)];
const KEYBOARDS: [(Keyboard, &str, &str); 8] = [
    (Keyboard::Follow, "Follow", "88 keys, of which the camera shows those in use"),
    (Keyboard::Fit, "Fit", "The keys of the piece"),
    (Keyboard::Keys25, "25", "Two octaves, which move to where you play"),
    (Keyboard::Keys37, "37", "Three octaves, which move to where you play"),
    (Keyboard::Keys49, "49", "C2 to C6, and any other key that is played"),
    (Keyboard::Keys61, "61", "C2 to C7, and any other key that is played"),
    (Keyboard::Keys76, "76", "E1 to G7, and any other key that is played"),
    (Keyboard::Keys88, "88", "The whole piano"),
];

/// `more_rows` come after the choice of hands.
pub fn menu(ui: &mut Ui, session: &mut Session, more_rows: impl FnOnce(&mut Ui, &mut Session)) {
    let label = format!("✋ Hands, {:.0} mm ⏷", session.fingerer().player().span.mm());
    widgets::panel_menu(ui, label, "Your hand span, which hand plays what, and your keyboard", |ui| {
        Grid::new("hands").num_columns(2).spacing([14.0, 7.0]).show(ui, |ui| {
            size(ui, session);
            which_hand(ui, &mut session.controls.settings.player.hands);
            more_rows(ui, session);
            choice_row(ui, "Keyboard", &mut session.preferences.look.keyboard, &KEYBOARDS);
            row(ui, "Octave", |ui| {
                let tip =
                    "Take the notes that come in as this many octaves higher. Your sound and MIDI stay as they are";
                let octaves: Vec<_> =
                    Controls::OCTAVES.map(|it| (it, if it == 0 { "0".into() } else { format!("{it:+}") })).collect();
                let choices: Vec<_> = octaves.iter().map(|(octave, label)| (*octave, label.as_str(), tip)).collect();
                widgets::choose(ui, &mut session.controls.octave, &choices);
            });
        });
    });
}

fn which_hand(ui: &mut Ui, hands: &mut Hands) {
    let split = if let Hands::Split(key) = *hands { key } else { Key::MIDDLE_C };
    let choices = [
        (Hands::Both, "Guess", "Each note goes to the hand that suits it"),
        (Hands::Split(split), "Split point", "The right hand plays from one key up, and the left hand below it"),
        (Hands::ByChannel, "By channel", "The left hand plays MIDI channels 2 and 3, and the right hand all others"),
        (Hands::Only(Hand::Left), "Left only", "The left hand plays every note"),
        (Hands::Only(Hand::Right), "Right only", "The right hand plays every note"),
    ];
    choice_row(ui, "Which hand", hands, &choices);
    if *hands == Hands::Split(split) {
        row(ui, "Right from", |ui| {
            let (mut pitch, tip) = (split.pitch(), "The right hand's lowest key. Middle C is C4");
            pitch -= u8::from(widgets::action(ui, true, "−", "A semitone lower"));
            pitch += u8::from(widgets::action(ui, true, "+", "A semitone higher"));
            ui.spacing_mut().slider_width = 200.0;
            ui.add(Slider::new(&mut pitch, 21..=108).show_value(false)).on_hover_text(tip);
            ui.label(split.to_string());
            *hands = Hands::Split(Key::from_pitch(pitch).unwrap_or(split));
        });
    }
}

fn size(ui: &mut Ui, session: &mut Session) {
    if session.character().is_some() {
        return row(ui, "Span", |ui| _ = ui.label("Your character's own hands set it"));
    }
    let span = session.controls.settings.player.span;
    let (mut mm, mut is_dragging_on) = (span.mm(), false);
    let tip = "Hand span: from thumb to little finger, stretched. An octave needs at least 167 mm, a tenth 220";
    choice_row(ui, "Span", &mut mm, &SIZES.map(|(word, mm)| (mm, word, tip)));
    row(ui, "", |ui| {
        ui.spacing_mut().slider_width = 230.0;
        let slider = ui.add(Slider::new(&mut mm, HandSpan::RANGE_MM).integer().suffix(" mm")).on_hover_text(tip);
        // Only the first change of a drag is a new step of undo.
        let is_held = slider.is_pointer_button_down_on();
        is_dragging_on = ui.data(|data| data.get_temp(slider.id)).unwrap_or(false);
        ui.data_mut(|data| data.insert_temp(slider.id, is_held && (is_dragging_on || slider.changed())));
    });
    if HandSpan::clamped(mm) != span {
        session.edit(|project| project.resize(HandSpan::clamped(mm), is_dragging_on));
        session.controls.settings.player.span = HandSpan::clamped(mm);
    }
}
