//! Chooses the hand and the finger for each note.
//!
//! A [`Fingerer`] is a model and a player. It fingers in three phases:
//!
//! 1. Small networks predict each note's hand ([`hands`]).
//! 2. Other networks predict its finger, within that hand's notes ([`fingers`]).
//! 3. The [`search`] finds the cheapest hands and fingers that this player can really play. It starts from the
//!    predictions, and may overrule them. Its terms say [`why`] a choice was made.
//!
//! The first two are the [`network_scorer`], which the rest knows only as a [`scorer`]. One [`decoder`] runs the
//! phases, either over a whole piece at once ([`Fingerer::finger`]) or over the notes that [`Live`] has heard and
//! not yet made final.
//!
//! A passage that returns keeps its fingers, which the decoder finds in its [`memory`]. Live,
//! [`hindsight`] fingers past notes again once their continuation is known, and improves that memory.
//!
//! # Terms
//!
//! - *Outward* is towards the little finger, and *inward* towards the thumb. With these, one rule
//!   serves both hands.
//! - A *line* is one hand's notes in order of time, with each chord ordered outward.
//! - A *given* hand or finger came with the input, and is always kept. A staff's hand is only a *hint*, until
//!   [`hints`] has made it a given one.
//! - Costs and scores are in *nats*, the unit of a natural logarithm: one nat more of cost makes a
//!   choice e times less likely.

mod changes;
mod decoder;
pub(crate) mod features;
mod fingerer;
pub(crate) mod fingers;
mod glissando;
pub(crate) mod hands;
mod hindsight;
mod hints;
mod live;
pub(crate) mod look_ahead;
mod memory;
mod model;
pub(crate) mod network;
mod network_scorer;
mod piece;
mod pooling;
mod positions;
mod repeats;
mod repertoire;
mod scorer;
pub(crate) mod search;
pub(crate) mod strike;
mod tunes;
mod why;

pub use fingerer::{CharacterHands, Fingerer, FingererId, Learnt, Player, Settings};
pub use hints::settle_hints;
pub use live::Live;
pub use memory::Expectation;
pub use model::Model;
pub use repertoire::Repertoire;
pub use search::Term;
pub use strike::{NoteId, Update};
pub use why::{Alternative, Explanation, Naming, OtherWay};
