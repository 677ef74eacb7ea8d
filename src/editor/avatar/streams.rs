//! Switching the streams on, and showing how they are.

use egui::{Color32, DragValue, TextEdit, Ui};

use crate::editor::session::Session;
use crate::editor::widgets::Action;
use crate::editor::{theme, widgets};
use crate::stream::{Endpoint, StreamKind, StreamState};

const STREAMS: [(StreamKind, &str, &str); 3] = [
    (StreamKind::VmcOut, "VMC out", "Send bones and a face to VSeeFace, Warudo, Unity or Blender"),
    (StreamKind::VmcIn, "VMC in", "Take body and face from a tracker, and pass them on with these fingers"),
    (StreamKind::BvhOut, "BVH feed", "Send BVH over TCP to an animation server, 24 frames a second"),
];

fn state(session: &Session, kind: StreamKind) -> StreamState {
    session.view.as_ref().map(|view| view.streams[kind as usize].clone()).unwrap_or_default()
}

fn describe(kind: StreamKind, state: StreamState) -> (Color32, String) {
    match (state, kind) {
        (StreamState::Off, _) => (theme::MUTED, "Off".into()),
        (StreamState::NeedsConsent, _) => (theme::ALERT, "Waiting for your yes".into()),
        (StreamState::NoPeer, StreamKind::VmcIn) => (theme::MUTED, "No tracker is sending".into()),
        (StreamState::NoPeer, _) => (theme::ALERT, "Nobody is listening there".into()),
        (StreamState::Flowing, StreamKind::VmcIn) => (theme::GOOD, "Receiving".into()),
        (StreamState::Flowing, _) => (theme::GOOD, "Sending".into()),
        (StreamState::Stalled, _) => (theme::ALERT, "The server is slow; dropping frames".into()),
        (StreamState::Failed(cause), _) => (theme::ALERT, format!("Failed: {cause}")),
    }
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    let before = session.preferences.streams.clone();
    let scopes = [
        (true, "Whole pianist", "Send the body and the face too"),
        (false, "Hands only", "Send just the wrists and fingers"),
    ];
    ui.horizontal(|ui| widgets::choose(ui, &mut session.preferences.streams.whole_figure, &scopes));
    for (kind, name, tip) in STREAMS {
        let (colour, words) = describe(kind, state(session, kind));
        let endpoint = session.preferences.streams.endpoint_mut(kind);
        ui.separator();
        ui.checkbox(&mut endpoint.is_on, name).on_hover_text(tip);
        ui.horizontal(|ui| {
            let tip = if kind == StreamKind::VmcIn {
                "127.0.0.1 hears this computer only; 0.0.0.0 also a phone or another computer"
            } else {
                "The receiver's name or address. 127.0.0.1 is this computer"
            };
            ui.add(TextEdit::singleline(&mut endpoint.host).desired_width(140.0).char_limit(253)).on_hover_text(tip);
            ui.add(DragValue::new(&mut endpoint.port).range(1..=u16::MAX).speed(0.1).update_while_editing(false))
                .on_hover_text("The port");
        });
        ui.colored_label(colour, words);
    }
    if session.preferences.streams != before {
        session.instance.mark_edited();
    }
}

/// Asks about each stream that would reach beyond this computer.
pub fn ask_consent(ui: &mut Ui, session: &mut Session) {
    for (kind, name, _) in STREAMS {
        let endpoint = session.preferences.streams.endpoint(kind).clone();
        if state(session, kind) != StreamState::NeedsConsent {
            continue;
        }
        let Endpoint { host, port, .. } = &endpoint;
        let request = if kind == StreamKind::VmcIn {
            "listen to other computers, on"
        } else {
            "send your playing to another computer,"
        };
        let host: String = host.chars().take(80).collect();
        let answers = [
            (true, Action::new("Allow", "Until this project is closed")),
            (false, Action::new("Switch it off", "Keep to this computer")),
        ];
        match widgets::card(ui, &format!("May {name} {request} {host:?} port {port}?"), theme::TEXT, answers) {
            Some(true) => session.instance.allow_stream(kind, endpoint),
            Some(false) => session.preferences.streams.endpoint_mut(kind).is_on = false,
            None => {}
        }
    }
}
