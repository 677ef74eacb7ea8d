//! Other fingerings of a phrase, and what speaks for and against each. They are the search's own terms.

use std::ops::Range;

use super::decoder::Decoder;
use super::fingerer::Fingerer;
use super::look_ahead::LookAheadWindow;
use super::search::{Term, Terms};
use super::strike::{Assignment, Strike};
use crate::piano::{Choice, Finger, Note, Performer, as_played, rows_by_onset};

/// This many notes on either side of a phrase are read with it.
const CONTEXT_NOTES: usize = 80;
/// This many of its hands' notes on either side may make way for another fingering.
const YIELDING_NOTES: usize = 4;
/// Two fingerings really differ if this share of the phrase has other fingers.
const MIN_DIFFERING_SHARE: f32 = 0.25;
/// What is taken, in turn, from the probability of each finger that has been found. The least gives the nearest way.
const AVOIDANCES: [f32; 8] = [0.12, 0.25, 0.4, 0.55, 0.8, 1.25, 2.5, 7.5];
/// A smaller difference in nats is not worth a word.
const MIN_COST: f32 = 0.05;

/// Another way to finger a phrase.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alternative {
    /// The index of each note that has another finger, and that finger.
    pub changes: Vec<(usize, Finger)>,
    /// How much more each term costs than in the chosen fingering, the dearest first. A gain is negative. About 1
    /// is a matter of taste, and from 8 on it is a blunder.
    pub costs: Vec<(Term, f32)>,
}

impl Fingerer {
    /// Up to `count` other fingerings of the notes whose indices are `phrase`, the cheapest first. `choices` are the
    /// fingering to compare them with. Hands and given fingers stay, and in a duet the first note's player counts.
    pub fn alternatives(
        &self,
        notes: &[Note],
        choices: &[Option<Choice>],
        phrase: &[usize],
        count: usize,
    ) -> Vec<Alternative> {
        let Some(performer) = phrase.first().map(|&index| notes[index].performer) else { return Vec::new() };
        let mut rows = rows_by_onset(notes);
        rows.retain(|&row| notes[row].performer == performer && choices[row].is_some());
        let Some(span) = span_of(rows.iter().map(|row| phrase.contains(row)), CONTEXT_NOTES) else { return Vec::new() };
        let rows = &rows[span];
        let in_hand = |&row: &usize| {
            let note = if Performer::of(notes).len() > 1 { performer.to_solo_register(notes[row]) } else { notes[row] };
            Note {
                hand: choices[row].map(|choice| choice.hand),
                finger: note.finger.and(choices[row].map(|choice| choice.finger)),
                ..note
            }
        };
        let fingerer = self.as_performer(performer);
        let strikes = Strike::sequence(&as_played(&rows.iter().map(in_hand).collect::<Vec<_>>()));
        let mut decoding = Decoder::new(&fingerer).decode(&strikes, LookAheadWindow::WHOLE_PIECE);
        let scores = decoding.scores.clone();
        let row = |index: usize| rows[scores[index].strike.id];
        let assigned =
            |index: usize| choices[row(index)].map(|Choice { hand, finger, .. }| Assignment { hand, finger });
        let chosen: Vec<Assignment> = (0..scores.len()).filter_map(assigned).collect();
        let within: Vec<usize> = (0..scores.len()).filter(|&index| phrase.contains(&row(index))).collect();
        let is_free = |index: usize| {
            let line: Vec<usize> =
                (0..scores.len()).filter(|&other| chosen[other].hand == chosen[index].hand).collect();
            span_of(line.iter().map(|other| within.contains(other)), YIELDING_NOTES)
                .is_some_and(|span| line[span].contains(&index))
        };
        let settled: Vec<Option<Assignment>> =
            (0..scores.len()).map(|index| (!is_free(index)).then_some(chosen[index])).collect();

        let mut found = vec![chosen];
        for avoidance in AVOIDANCES.into_iter().flat_map(|avoidance| std::iter::repeat_n(avoidance, count)) {
            for ((note, settled), own) in decoding.scores.iter_mut().zip(&settled).zip(&scores) {
                (note.strike.settled, note.fingers, note.recall) = (*settled, own.fingers, None);
            }
            for (&index, way) in within.iter().flat_map(|index| found.iter().map(move |way| (index, way))) {
                decoding.scores[index].fingers.probabilities[way[index].finger.index()] -= avoidance;
            }
            Decoder::new(&fingerer).search(&mut decoding);
            let way: Vec<Assignment> = decoding.decisions.iter().map(|decision| decision.assignment).collect();
            let differing =
                |other: &Vec<Assignment>| within.iter().filter(|&&index| way[index] != other[index]).count();
            if found.iter().all(|other| differing(other) as f32 >= MIN_DIFFERING_SHARE * within.len() as f32) {
                found.push(way);
            }
            if found.len() > 2 * count {
                break;
            }
        }

        let mut amounts = |way: &[Assignment]| {
            decoding.scores.clone_from(&scores);
            decoding.decisions.iter_mut().zip(way).for_each(|(decision, &assignment)| decision.assignment = assignment);
            Decoder::new(&fingerer).play(&mut decoding, way.len(), &mut |_, _| ())
        };
        let (own, prices) = (amounts(&found[0]), Terms::prices(LookAheadWindow::WHOLE_PIECE));
        let compare = |way: &Vec<Assignment>| {
            let other = amounts(way);
            let mut costs = Term::ALL.map(|term| (term, prices[term] * (other[term] - own[term]))).to_vec();
            costs.retain(|(_, cost)| cost.abs() >= MIN_COST);
            costs.sort_by(|a, b| b.1.total_cmp(&a.1));
            let changed = (0..way.len()).filter(|&index| way[index] != found[0][index]);
            Alternative { changes: changed.map(|index| (row(index), way[index].finger)).collect(), costs }
        };
        let mut alternatives: Vec<Alternative> = found[1..].iter().map(compare).collect();
        let total = |alternative: &Alternative| alternative.costs.iter().map(|(_, cost)| cost).sum::<f32>();
        alternatives.sort_by(|a, b| total(a).total_cmp(&total(b)));
        alternatives.truncate(count);
        alternatives
    }
}

/// The places from the first that is marked to the last, and `margin` more on either side.
fn span_of(marks: impl Iterator<Item = bool>, margin: usize) -> Option<Range<usize>> {
    let marks: Vec<bool> = marks.collect();
    let (first, last) = (marks.iter().position(|&mark| mark)?, marks.iter().rposition(|&mark| mark)?);
    Some(first.saturating_sub(margin)..marks.len().min(last + 1 + margin))
}
