//! A score's text to written bars.

use super::bar::{ScoreNote, Unplayed, WrittenBar};
use super::measure::MeasureReader;
use super::xml::{self, Element};
use super::{chord_fingers, parts, staves};
use crate::error::Error;
use crate::files::limits;
use crate::files::options::ReadOptions;
use crate::piano::{Part, PlayedBy};
use crate::system::message::counted;

/// Which staves' notes are read.
#[derive(Clone, Copy)]
pub enum Staves<'a> {
    Chosen(&'a ReadOptions),
    /// Those that are usually left out too.
    All,
}

/// The piano's music as it is written.
pub struct Score {
    pub title: String,
    pub bars: Vec<WrittenBar>,
    /// Every staff that has notes.
    pub parts: Vec<Part>,
    /// Whether only the clef of a lone staff has given the hand.
    pub is_hand_by_clef: bool,
}

impl Score {
    pub fn read(text: &str, staves: Staves) -> Result<Self, Error> {
        let document = xml::parse(text)?;
        let root = document.root_element();
        let mut parts = parts::list(root)?;
        let is_hand_by_clef = match staves {
            Staves::Chosen(options) => parts::choose(&mut parts, options)?,
            Staves::All => parts::choose(&mut parts, &ReadOptions::default())?,
        };
        let reads_all = matches!(staves, Staves::All);
        let mut bars: Vec<WrittenBar> = Vec::new();
        // Every part counts for the length of a bar, and tempo and repeats may stand in any.
        for (index, part) in parts.iter().enumerate() {
            limits::check_bars(part.measures.len())?;
            let mut reader = MeasureReader::new(index, reads_all || part.is_played());
            let mut own = part.measures.iter().map(|&measure| reader.read(measure)).collect::<Result<Vec<_>, _>>()?;
            let player_of = |number: u8| match part.staves.get(&number).map(|staff| staff.played_by) {
                Some(PlayedBy::Nobody(_)) if reads_all => PlayedBy::Either,
                Some(played_by) => played_by,
                None => part.usual_player(number),
            };
            fill_similes(&mut own)?;
            staves::give_hands(&mut own, player_of);
            bars.resize_with(bars.len().max(own.len()), WrittenBar::default);
            for (bar, mut own) in bars.iter_mut().zip(own) {
                for chord in own.notes.chunk_by_mut(|_, next| next.joins_chord) {
                    chord_fingers::share_out(chord);
                }
                let has_changed_hands =
                    |staff: u8| part.staves.get(&staff).is_some_and(|staff| staff.has_changed_hands);
                for note in own.notes.iter_mut().filter(|note| has_changed_hands(note.staff) && !note.is_hand_named) {
                    own.unplayed.extend(note.printed.pop().map(|_| (note.staff_id(), Unplayed::Finger)));
                }
                for note in &mut own.notes {
                    note.performer = part.staves.get(&note.staff).map_or(note.performer, |staff| staff.performer);
                }
                bar.merge(own);
            }
        }
        for bar in &mut bars {
            bar.sort();
        }
        let title = root.child("work").and_then(|work| work.text_of("work-title")).or(root.text_of("movement-title"));
        Ok(Self {
            title: crate::system::message::title(title.unwrap_or("")),
            bars,
            parts: (1..).zip(&parts).flat_map(|(number, part)| part.listed(number)).collect(),
            is_hand_by_clef,
        })
    }

    /// A remark for each kind of thing that is not played.
    pub fn unplayed(&self) -> impl Iterator<Item = String> {
        let kinds = [
            (Unplayed::Slash, "slash note"),
            (Unplayed::Cue, "cue note"),
            (Unplayed::Ornament, "unknown ornament"),
            (Unplayed::Finger, "other hand's printed finger"),
        ];
        kinds.into_iter().filter_map(|(kind, noun)| {
            let count_in = |bar: &WrittenBar| bar.unplayed.iter().filter(|unplayed| unplayed.1 == kind).count();
            let first = self.bars.iter().position(|bar| count_in(bar) > 0)?;
            let count = self.bars.iter().map(count_in).sum();
            Some(format!("left out {}, from {} on", counted(count, noun), self.bars[first].name(first)))
        })
    }
}

/// Gives each empty staff under a bar-repeat sign the notes of the bar that it repeats.
fn fill_similes(bars: &mut [WrittenBar]) -> Result<(), Error> {
    let mut count = 0;
    for index in 0..bars.len() {
        let (earlier, [bar, ..]) = bars.split_at_mut(index) else { break };
        for &(staff, distance) in &bar.similes {
            let is_on_staff = |note: &&ScoreNote| [0, note.staff].contains(&staff);
            let repeated = earlier.get(index.wrapping_sub(distance));
            if let Some(repeated) = repeated.filter(|_| !bar.notes.iter().any(|note| is_on_staff(&note))) {
                bar.notes.extend(repeated.notes.iter().filter(is_on_staff).cloned());
                bar.length = bar.length.max(repeated.length);
            }
        }
        count += bar.notes.len();
        limits::check_notes(count)?;
    }
    Ok(())
}
