//! The solver's work for the body: who it is, whether frames have one, its gestures, and the streams.

use std::path::PathBuf;
use std::sync::Arc;

use super::casting::CastLoader;
use super::controls::NamedGesture;
use super::notices::Notices;
use crate::animation::timescript;
use crate::body::Gesture;
use crate::character::Sex;
use crate::engine::{BodyEvent, Event, Presence};
use crate::error::Error;
use crate::piano::HandSpan;
use crate::playback::Playback;
use crate::stream::{Endpoint, StreamKind, StreamSettings, Streams};

/// The user's choices that concern the body and the streams.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AvatarSettings {
    /// Whether the editor draws the whole figure, which then breathes even at rest.
    pub shows_figure: bool,
    /// The built-in pianist, and the file of the user's own character, who plays instead.
    pub sex: Sex,
    pub avatar: Option<PathBuf>,
    pub streams: StreamSettings,
    /// The streams beyond this machine that the user has agreed to.
    pub allowed: Vec<(StreamKind, Endpoint)>,
    /// The user's own timescript. It is empty if they have none.
    pub own_gesture: String,
    pub repeats_gestures: bool,
}

/// The streams, and what the engine has been told about the body.
#[derive(Default)]
pub struct AvatarDriver {
    pub settings: AvatarSettings,
    pub streams: Streams,
    pub loader: CastLoader,
    presence: Presence,
}

impl AvatarDriver {
    /// Opens and closes streams as the settings say, and tells the engine what has changed.
    /// Nothing is loaded until it `is_drawn` or streamed.
    pub fn update(&mut self, playback: &mut Playback, notices: &Notices, span: HandSpan, is_drawn: bool, now_s: f64) {
        self.streams.follow(&self.settings.streams, &self.settings.allowed);
        if is_drawn || self.streams.is_sending() || self.loader.own().is_some() {
            self.loader.open(self.settings.avatar.as_ref(), notices);
        }
        if let Some(skeletons) = self.loader.skeletons(self.settings.sex, span, playback.is_duet(), is_drawn) {
            playback.seat(skeletons, now_s);
        }
        let presence = match () {
            () if is_drawn && self.settings.shows_figure || self.streams.wants_body() => Presence::Alive,
            () if self.loader.cast.0.is_empty() => Presence::HandsOnly,
            () => Presence::Quiet,
        };
        if std::mem::replace(&mut self.presence, presence) != presence {
            playback.engine.send(now_s, Event::Body(BodyEvent::Presence(presence)));
        }
        if let Some(tracked) = self.streams.tracked(now_s).filter(|_| presence != Presence::HandsOnly) {
            playback.engine.send(now_s, Event::Body(BodyEvent::Tracked(Box::new(tracked))));
        }
    }

    /// Forgets what the engine was told, because it has been replaced.
    pub fn reset(&mut self) {
        self.presence = Presence::HandsOnly;
        self.loader.reset();
    }

    /// The event that begins a gesture. [`NamedGesture::None`] gives one that ends the current gesture.
    pub fn gesture(&self, name: NamedGesture) -> Result<Event, Error> {
        let [nod, sway, bow] = timescript::BUILT_IN.map(|(_, text)| text);
        let text = match name {
            NamedGesture::None => "",
            NamedGesture::Nod => nod,
            NamedGesture::Sway => sway,
            NamedGesture::Bow => bow,
            NamedGesture::Own => &self.settings.own_gesture,
        };
        let gesture = if text.is_empty() { Gesture::default() } else { timescript::read(text.as_bytes())? };
        Ok(Event::Body(BodyEvent::Gesture { gesture: Arc::new(gesture), repeats: self.settings.repeats_gestures }))
    }
}
