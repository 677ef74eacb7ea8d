//! The take's three pedals, each with its depth, as passes and deletions change them.

use std::ops::Range;

use imbl::Vector;

use super::comparison::{Bars, Comparison, SAME_PLACE_BEATS, bar_of};
use super::recorder::{MAX_PEDAL_MOVES, Pass, PedalMove};
use super::splice::{copy_range, splice};
use crate::piano::{AtBeat, Control, Pedal, Piece, index_at};

/// A pedal that a pass leaves down comes up with its last note, but no sooner than this many beats after its last move.
const MIN_PRESS_BEATS: f64 = 0.2;

/// A stretch of the take's pedalling, taken out to be changed.
pub struct Pedalling {
    beats: Range<f64>,
    /// All of the take's controllers.
    controls: Vector<AtBeat<Control>>,
    /// The indices among them of the stretch.
    indices: Range<usize>,
    old: Vec<PedalMove>,
    new: Vec<PedalMove>,
}

impl Pedalling {
    /// The pedalling of `take` after `pass`. In the bars in which that heard a key or a pedal, the pedal moves
    /// as it did in the pass.
    pub fn after(take: &Piece, pass: &Pass, comparison: &Comparison) -> Self {
        let ends = comparison.heard.iter().map(|heard| heard.note.offset_beat);
        let ends = ends.chain(pass.pedals.last().map(|last| last.beat + MIN_PRESS_BEATS));
        let lift_beat = ends.fold(pass.beats.end, f64::max);
        let mut this = Self::of(take, pass.beats.start - SAME_PLACE_BEATS..lift_beat.next_up());
        for pedal in Pedal::ALL {
            let heard = moves_of(&pass.pedals, pedal);
            let old = moves_of(&this.old, pedal);
            if !heard.is_empty() || !old.is_empty() {
                let lane = Lane { pedal, depth_before: this.depth_before(pedal), moves: old };
                this.new.extend(lane.after(&heard, take, comparison, pass, lift_beat));
            }
        }
        this
    }

    /// The pedalling of `take` without the presses that begin and end within `beats`.
    pub fn without(take: &Piece, beats: Range<f64>) -> Self {
        let mut this = Self::of(take, beats);
        for pedal in Pedal::ALL {
            let moves = moves_of(&this.old, pedal);
            let Some(last_lift) = moves.iter().rposition(|moved| moved.value.1 == 0) else {
                this.new.extend(moves);
                continue;
            };
            let first_lift = moves.iter().position(|moved| moved.value.1 == 0).unwrap_or(last_lift);
            let lead = if this.depth_before(pedal) > 0 { first_lift + 1 } else { 0 };
            this.new.extend(moves[..lead].iter().chain(&moves[last_lift + 1..]));
        }
        this
    }

    pub fn has_changed(&self) -> bool {
        Pedal::ALL.into_iter().any(|pedal| moves_of(&self.old, pedal) != moves_of(&self.new, pedal))
    }

    /// Whether the take could not hold it.
    pub fn overflows(&self) -> bool {
        self.controls.len() - self.old.len() + self.new.len() > MAX_PEDAL_MOVES
    }

    /// Puts the stretch into `take`, unless it overflows.
    pub fn write(mut self, take: &mut Piece) {
        if !self.has_changed() || self.overflows() {
            return;
        }
        self.new.sort_by(|a, b| a.beat.total_cmp(&b.beat));
        let at = |beat: f64| index_at(&take.pedal, beat, |moved| moved.beat);
        let replaced = at(self.beats.start)..at(self.beats.end);
        let mut was_down = replaced.start.checked_sub(1).is_some_and(|index| take.pedal[index].value);
        let sustain = moves_of(&self.new, Pedal::Sustain).into_iter();
        let sustain = sustain.map(|moved| AtBeat { beat: moved.beat, value: Pedal::is_down(moved.value.1) });
        let changes = sustain.filter(|moved| std::mem::replace(&mut was_down, moved.value) != moved.value);
        splice(&mut take.pedal, replaced, changes);
        splice(&mut self.controls, self.indices, self.new.into_iter().map(control_of));
        take.controls = self.controls;
    }

    fn of(take: &Piece, beats: Range<f64>) -> Self {
        // A take of an earlier release has only the sustain pedal's ups and downs.
        let full_depth =
            |moved: &AtBeat<bool>| AtBeat { beat: moved.beat, value: (Pedal::Sustain, 127 * u8::from(moved.value)) };
        let controls = if take.controls.is_empty() {
            take.pedal.iter().map(full_depth).map(control_of).collect()
        } else {
            take.controls.clone()
        };
        let at = |beat: f64| index_at(&controls, beat, |control| control.beat);
        let indices = at(beats.start)..at(beats.end.max(beats.start));
        let moved = |control: AtBeat<Control>| Some(AtBeat { beat: control.beat, value: control.value.pedal()? });
        let old = copy_range(&controls, indices.clone()).into_iter().filter_map(moved).collect();
        Self { beats, controls, indices, old, new: Vec::new() }
    }

    fn depth_before(&self, pedal: Pedal) -> u8 {
        let mut earlier = (0..self.indices.start).rev().filter_map(|index| self.controls[index].value.pedal());
        earlier.find(|&(moved, _)| moved == pedal).map_or(0, |(_, depth)| depth)
    }
}

/// One pedal's old moves in a stretch.
struct Lane {
    pedal: Pedal,
    depth_before: u8,
    moves: Vec<PedalMove>,
}

impl Lane {
    fn after(
        &self,
        heard: &[PedalMove],
        take: &Piece,
        comparison: &Comparison,
        pass: &Pass,
        lift_beat: f64,
    ) -> Vec<PedalMove> {
        let sure = &comparison.sure_beats;
        // A host lifts the pedals when it stops or jumps, which is no part of the music.
        let is_reset = |moved: &PedalMove| {
            let is_at_end = moved.beat >= sure.end && self.depth_at(moved.beat) > 0;
            moved.value.1 == 0 && (moved.beat < pass.beats.start + SAME_PLACE_BEATS || is_at_end)
        };
        let is_new = |moved: &&PedalMove| !is_reset(moved) && !has(&self.moves, moved);
        let mut bars = Bars::default();
        for moved in heard.iter().filter(|moved| !is_reset(moved) && moved.beat >= sure.start) {
            bars.push(bar_of(&take.tempo_map, moved.beat));
        }
        let is_replaced =
            |beat: f64| sure.contains(&beat) && (bars.contains(beat) || comparison.heard_bars.contains(beat));
        let kept = self.moves.iter().filter(|old| !is_replaced(old.beat) || has(heard, old)).map(|&old| (old, true));
        let mut merged: Vec<(PedalMove, bool)> =
            kept.chain(heard.iter().filter(is_new).map(|&new| (new, false))).collect();
        merged.sort_by(|(a, _), (b, _)| a.beat.total_cmp(&b.beat));
        let mut depth = self.depth_before;
        merged.retain(|(moved, is_old)| std::mem::replace(&mut depth, moved.value.1) != depth || *is_old);
        let mut merged = Self { moves: merged.into_iter().map(|(moved, _)| moved).collect(), ..*self };
        if merged.depth_at(f64::MAX) > 0 && self.depth_at(f64::MAX) == 0 {
            merged.moves.push(AtBeat { beat: lift_beat, value: (self.pedal, 0) });
        }
        merged.moves
    }

    /// The depth just before `beat`.
    fn depth_at(&self, beat: f64) -> u8 {
        let before = &self.moves[..self.moves.partition_point(|moved| moved.beat < beat)];
        before.last().map_or(self.depth_before, |moved| moved.value.1)
    }
}

fn moves_of(moves: &[PedalMove], pedal: Pedal) -> Vec<PedalMove> {
    moves.iter().copied().filter(|moved| moved.value.0 == pedal).collect()
}

/// Whether `moves` has `wanted`, as nearly as a host tells its place.
fn has(moves: &[PedalMove], wanted: &PedalMove) -> bool {
    let near = &moves[moves.partition_point(|moved| moved.beat < wanted.beat - SAME_PLACE_BEATS)..];
    near.iter().take_while(|moved| moved.beat < wanted.beat + SAME_PLACE_BEATS).any(|moved| moved.value == wanted.value)
}

fn control_of(AtBeat { beat, value: (pedal, depth) }: PedalMove) -> AtBeat<Control> {
    AtBeat { beat, value: Control::controller(pedal.controller(), depth) }
}
