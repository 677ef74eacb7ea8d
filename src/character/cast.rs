//! Who sits at the piano.

use std::sync::Arc;

use super::built_in::{Build, Sex};
use super::model::Character;
use crate::body::Figure;
use crate::piano::HandSpan;
use crate::rig::Skeleton;

/// The user's choice of a pianist.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Casting {
    /// The built-in pianist, whose partner in a duet is of the other sex.
    pub sex: Sex,
    /// The user's own character, who plays in place of the built-in one.
    pub own: Option<Arc<Character>>,
}

/// The characters of the soloist, or of the primo and the secondo. With none, only hands are shown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cast(pub Vec<Arc<Character>>);

impl Casting {
    /// Loads the built-in pianists that are needed for hands of `span`.
    pub fn cast(&self, span: HandSpan, is_duet: bool) -> Cast {
        let build = Build::new(self.sex, span);
        let primo = self.own.clone().unwrap_or_else(|| build.character());
        Cast(std::iter::once(primo).chain(is_duet.then(|| build.partner().character())).collect())
    }

    /// The skeletons for motion in which no built-in body shows, so that none is loaded.
    pub fn bare_skeletons(&self, is_duet: bool) -> Vec<Arc<Skeleton>> {
        let primo = self.own.as_ref().map_or_else(Skeleton::built_in, |own| Arc::clone(&own.skeleton));
        std::iter::once(primo).chain(is_duet.then(Skeleton::built_in)).collect()
    }
}

impl Cast {
    pub fn skeletons(&self) -> Vec<Arc<Skeleton>> {
        self.0.iter().map(|character| Arc::clone(&character.skeleton)).collect()
    }

    /// The character that `figure` was solved for, if it has a body to carry one.
    pub fn character_of(&self, figure: &Figure) -> Option<&Arc<Character>> {
        self.0.iter().find(|character| figure.body.is_some() && Arc::ptr_eq(&character.skeleton, &figure.skeleton))
    }
}
