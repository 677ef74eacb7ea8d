//! A piece, and who plays it how: all that an export needs.

use std::sync::{Arc, OnceLock};

use super::{Performance, Settings, Source, events};
use crate::fingering::{Fingering, Foresight, Model, finger_piece};
use crate::piano::Piece;

/// What the hands know of the piece in advance.
#[derive(Clone, Debug)]
pub enum Knowledge {
    Whole,
    /// Nothing: it is heard note by note, as the plugin hears it.
    Nothing,
}

#[derive(Clone)]
pub struct Rendition {
    pub piece: Piece,
    model: Arc<Model>,
    settings: Settings,
    knowledge: Knowledge,
    fingering: OnceLock<Fingering>,
}

impl Rendition {
    pub fn new(piece: Piece, model: Arc<Model>, settings: Settings, knowledge: Knowledge) -> Self {
        Self { piece, model, settings, knowledge, fingering: OnceLock::new() }
    }

    pub fn fingering(&self) -> &Fingering {
        self.fingering.get_or_init(|| {
            let finger = |foresight| finger_piece(&self.piece.notes, &self.model, self.settings.player, foresight);
            match self.knowledge {
                Knowledge::Whole => finger(Foresight::WholePiece),
                Knowledge::Nothing => finger(Foresight::LookAhead(self.settings.look_ahead_s)),
            }
        })
    }

    /// The motion, from the beginning.
    pub fn performance(&self) -> Performance {
        let source = match self.knowledge {
            Knowledge::Whole => Source::Foreseen(&self.fingering().choices),
            Knowledge::Nothing => Source::Heard,
        };
        Performance::new(Arc::clone(&self.model), self.settings, events(&self.piece, source))
    }
}
