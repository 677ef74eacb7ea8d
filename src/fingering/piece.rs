//! Fingers a finished list of notes, with the whole piece known or as if it were heard live.

use std::sync::Arc;

use super::decoder::Decoder;
use super::grip::Grip;
use super::hints::settle_hints;
use super::live::Live;
use super::look_ahead::{LookAhead, LookAheadWindow};
use super::model::Model;
use super::player::Player;
use super::strike::{NoteId, Strike};
use super::update::Update;
use crate::piano::{BarGrid, CHORD_S, Choice, Fit, KeyMove, Note, PerHand, Performer, as_played, key_moves};

/// The hands and fingers for a list of notes.
#[derive(Clone, Debug, PartialEq)]
pub struct Fingering {
    /// One choice for each note, in the notes' order. It is `None` for a pitch that a piano does not have.
    pub choices: Vec<Option<Choice>>,
    /// The pairs of given fingers that contradict each other.
    pub conflicts: Vec<Conflict>,
}

/// Two notes whose given fingers no hand can play together. Both fingers are kept all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The index of the note that must be let go.
    pub held: usize,
    /// The index of the note that it is let go for.
    pub struck: usize,
    pub reason: Fit,
}

/// Chooses a hand and a finger for each of `notes`, which may come in any order. Given hands and
/// fingers are kept, and each player of a duet is fingered alone. The same arguments always give the same result.
pub fn finger_piece(notes: &[Note], model: &Arc<Model>, player: Player, look_ahead: LookAhead) -> Fingering {
    if Performer::of(notes).len() == 1 {
        return finger_solo(notes, model, player, look_ahead);
    }
    let mut joined = Fingering { choices: vec![None; notes.len()], conflicts: Vec::new() };
    for performer in Performer::BOTH {
        let indices: Vec<usize> = (0..notes.len()).filter(|&index| notes[index].performer == performer).collect();
        let own: Vec<Note> = indices.iter().map(|&index| performer.to_solo_register(notes[index])).collect();
        let Fingering { choices, conflicts } = finger_solo(&own, model, player.as_performer(performer), look_ahead);
        for (&index, choice) in indices.iter().zip(choices) {
            joined.choices[index] = choice;
        }
        let renumbered = |it: Conflict| Conflict { held: indices[it.held], struck: indices[it.struck], ..it };
        joined.conflicts.extend(conflicts.into_iter().map(renumbered));
    }
    joined
}

fn finger_solo(notes: &[Note], model: &Arc<Model>, player: Player, look_ahead: LookAhead) -> Fingering {
    let mut played = as_played(notes);
    settle_hints(&mut played, player);
    let mut fingering = Fingering { choices: vec![None; notes.len()], conflicts: Vec::new() };
    let mut record = |id: NoteId, update: Update| fingering.record(&played, id, update);
    match look_ahead {
        LookAhead::WholePiece => finger_at_once(&played, model, player, &mut record),
        LookAhead::Seconds(seconds) => replay(&played, Live::new(Arc::clone(model), player, seconds), &mut record),
    }
    fingering.copy_between_unisons(&played);
    // A key that is struck again before its written end has also been let go early.
    for ((choice, played), written) in fingering.choices.iter_mut().zip(&played).zip(notes) {
        if let Some(choice) = choice {
            choice.let_go_s = choice.let_go_s.or(Some(played.offset_s)).filter(|&time_s| time_s < written.offset_s);
        }
    }
    fingering
}

/// Decodes all notes in one run, and then plays them to find the keys that change finger or are let go.
fn finger_at_once(notes: &[Note], model: &Arc<Model>, player: Player, on_update: &mut impl FnMut(NoteId, Update)) {
    let window = LookAheadWindow::offline(LookAhead::WholePiece);
    let decisions = Decoder::new(Arc::clone(model), player).decode(&Strike::sequence(notes), window);
    for decision in &decisions {
        on_update(decision.strike.id, decision.chosen());
    }
    let reach = player.reach();
    let mut grips = PerHand::<Grip>::default();
    for decision in &decisions {
        decision.play(reach, &mut grips[decision.assignment.hand], on_update);
    }
}

/// Feeds every press and release to `live`, in order of time.
fn replay(notes: &[Note], mut live: Live, on_update: &mut impl FnMut(NoteId, Update)) {
    for KeyMove { time_s, index, down } in key_moves(notes) {
        if down {
            live.press(index, &notes[index], on_update);
        } else {
            live.release(index, time_s, on_update);
        }
    }
    live.advance(f64::INFINITY, on_update);
}

impl Fingering {
    /// Voices that strike one key together are one stroke, but the grip reports only on the last of
    /// them. This copies its release and its change of finger to the others.
    fn copy_between_unisons(&mut self, notes: &[Note]) {
        let mut order: Vec<usize> = (0..notes.len()).collect();
        order.sort_by(|&a, &b| notes[a].pitch.cmp(&notes[b].pitch).then(notes[a].onset_s.total_cmp(&notes[b].onset_s)));
        for &[earlier, later] in order.array_windows().rev() {
            let is_unison =
                notes[earlier].pitch == notes[later].pitch && notes[later].onset_s - notes[earlier].onset_s <= CHORD_S;
            if is_unison
                && let Some(last) = self.choices[later]
                && let Some(first) = &mut self.choices[earlier]
                && first.hand == last.hand
                && first.finger == last.finger
            {
                first.let_go_s = first.let_go_s.or(last.let_go_s);
                first.handover = first.handover.or(last.handover);
            }
        }
    }

    /// Applies an update to the choice of `notes[id]`.
    fn record(&mut self, notes: &[Note], id: NoteId, update: Update) {
        /// Given fingers that overlap for less than this are legato, and no conflict.
        const MAX_LEGATO_OVERLAP_S: f64 = 0.08;
        match (update, &mut self.choices[id]) {
            (Update::Chosen { hand, finger, confidence }, choice) => {
                *choice = Some(Choice { hand, finger, confidence, handover: None, let_go_s: None });
            }
            (Update::Handover(handover), Some(choice)) => choice.handover = Some(handover),
            (Update::LetGo { time_s, by, reason }, Some(choice)) => {
                let held = &notes[id];
                let struck = &notes[by];
                choice.let_go_s = Some(time_s).filter(|&time_s| time_s < held.offset_s);
                let are_simultaneous = (struck.onset_s - held.onset_s).abs() <= CHORD_S;
                let sound_together = are_simultaneous || held.offset_s > struck.onset_s + MAX_LEGATO_OVERLAP_S;
                if sound_together && held.finger.is_some() && struck.finger.is_some() {
                    self.conflicts.push(Conflict { held: id, struck: by, reason });
                }
            }
            (_, None) => {}
        }
    }
}

impl Conflict {
    /// A warning for the user. `notes` must be the notes that were fingered, and `grid` their bars.
    pub fn describe(&self, notes: &[Note], grid: &BarGrid) -> String {
        let name = |index: usize| {
            let note = &notes[index];
            let key = note.key().map_or_else(String::new, |key| key.to_string());
            format!(
                "finger {} on {key} at {}",
                note.finger.map_or(0, |finger| finger.number()),
                grid.describe_exactly(note.onset_s)
            )
        };
        let cause = match self.reason {
            Fit::TooWide => "are too far apart for this hand",
            Fit::SameFinger => "need one finger in two places",
            _ => "cross",
        };
        format!("{} and {} {cause}; both are kept", name(self.held), name(self.struck))
    }
}
