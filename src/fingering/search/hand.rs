//! Takes one hand's paths on by a chord, and keeps the best.

use super::beam::{HandBeam, MAX_KEYS, Path};
use super::stroke::{Advice, Grip, Outcome, Stroke};
use super::terms::{Term, Terms};
use super::trail::Trail;
use crate::fingering::strike::{Assignment, NoteId, Strike, Update};
use crate::piano::{CHORD_S, Hand, Reach};

/// The search keeps this many paths.
const MAX_PATHS: usize = 8;
/// A second path to one grip is kept if it costs at most this much more than the best of all.
const SECOND_MARGIN: f32 = 3.0;
/// What every stroke of a search shares.
pub struct Workshop<'a> {
    pub reach: Reach,
    pub look_ahead_s: f64,
    pub prices: Terms,
    pub trail: Trail,
    /// With one path and fixed fingers, this hears of each term and each key that is left. A search has none.
    pub witness: Option<Witness<'a>>,
    pub buffers: Buffers,
}

pub struct Witness<'a> {
    pub amounts: &'a mut Terms,
    pub on_update: &'a mut dyn FnMut(NoteId, Update),
}

/// Lists for one stroke, which are kept to save allocations.
#[derive(Default)]
pub struct Buffers {
    grips: Vec<Grip>,
    /// For each grip, its own cost and the two best paths that end in it.
    endings: Vec<(f32, [Option<Path>; 2])>,
    outcomes: Vec<(usize, Outcome)>,
}

impl HandBeam {
    /// The hand after a chord of `notes` in outward order, and what that adds to the cost. A chord that it cannot
    /// strike at once is rolled, from the bass up or as it was spread, and ends on as many keys as it can hold.
    pub fn play(&self, hand: Hand, notes: &[Strike], advice: &[Advice], shop: &mut Workshop) -> (Self, f32) {
        let can_strike = |notes: &[Strike], shop: &mut Workshop| {
            shop.buffers.grips.clear();
            Grip::list(shop.reach, notes, &mut shop.buffers.grips);
            !shop.buffers.grips.is_empty()
        };
        if can_strike(notes, shop) {
            return self.strike(hand, notes, advice, shop);
        }
        let is_spread = notes.iter().any(|a| notes.iter().any(|b| b.onset_s - a.onset_s > CHORD_S));
        let mut order: Vec<usize> = (0..notes.len()).collect();
        let time_s = |index: usize| if is_spread { notes[index].onset_s } else { 0.0 };
        order.sort_by(|&a, &b| time_s(a).total_cmp(&time_s(b)).then(notes[a].key.cmp(&notes[b].key)));
        let pick = |indices: &[usize]| -> (Vec<Strike>, Vec<Advice>) {
            let mut outward = indices.to_vec();
            outward.sort_unstable();
            outward.into_iter().map(|index| (notes[index], advice[index])).unzip()
        };
        let mut first = order.len() - 1;
        while can_strike(&pick(&order[first - 1..]).0, shop) {
            first -= 1;
        }
        let [(earlier, earlier_advice), (last, last_advice)] = [pick(&order[..first]), pick(&order[first..])];
        let (beam, earlier_cost) = self.play(hand, &earlier, &earlier_advice, shop);
        let (beam, last_cost) = beam.play(hand, &last, &last_advice, shop);
        (beam, earlier_cost + last_cost)
    }

    /// Extends each path by each of the grips in the buffer, and keeps the best.
    fn strike(&self, hand: Hand, notes: &[Strike], advice: &[Advice], shop: &mut Workshop) -> (Self, f32) {
        let stroke = Stroke::new(shop.reach, hand, self, notes, advice, shop.look_ahead_s);
        if stroke.down.len() + notes.len() > MAX_KEYS {
            return Self { paths: vec![self.paths[0]], ..self.clone() }.strike(hand, notes, advice, shop);
        }
        let Workshop { prices, trail, witness, buffers: Buffers { grips, endings, outcomes }, .. } = shop;
        if let Some(Witness { amounts, on_update }) = witness {
            let mut charge = |term: Term, amount: f32| amounts[term] += amount;
            stroke.charge_grip(&grips[0], &mut charge);
            let path = stroke.follow(&self.paths[0], &grips[0], &mut charge, on_update).path;
            return (self.after(&stroke, notes, vec![path]), 0.0);
        }
        endings.clear();
        endings.extend(grips.iter().map(|grip| {
            let mut cost = 0.0;
            stroke.charge_grip(grip, &mut |term, amount| cost += prices[term] * amount);
            (cost, [None; 2])
        }));
        let margin = 1.4 * prices[Term::Break];
        // A single note takes no finger that is busy while a free one could play it.
        let spares_held_keys = notes.len() == 1 && stroke.down.iter().any(|key| key.loss.would_stay);
        let mut least = f32::INFINITY;
        for path in &self.paths {
            for (index, (grip, (own_cost, [best, _]))) in grips.iter().zip(endings.iter()).enumerate() {
                let mut cost = path.cost + own_cost;
                let limit = best.map_or(least + margin, |best| best.cost.max(least + SECOND_MARGIN));
                if cost < limit || spares_held_keys {
                    let mut outcome =
                        stroke.follow(path, grip, &mut |term, amount| cost += prices[term] * amount, &mut |_, _| ());
                    outcome.path.cost = cost;
                    outcomes.push((index, outcome));
                }
            }
            let has_free_finger = spares_held_keys && outcomes.iter().any(|(_, outcome)| outcome.is_free);
            for (index, Outcome { path, .. }) in
                outcomes.drain(..).filter(|(_, it)| !(it.is_blocked && has_free_finger))
            {
                least = least.min(path.cost);
                admit(&mut endings[index].1, path);
            }
        }
        // The best path to each grip is kept for longer than the second, since the next chord may need that grip.
        let mut kept: Vec<(usize, Path)> = Vec::with_capacity(2 * MAX_PATHS);
        for (rank, margin) in [margin, SECOND_MARGIN].into_iter().enumerate() {
            let ranked = endings.iter().enumerate().filter_map(|(index, ending)| Some((index, ending.1[rank]?)));
            kept.extend(ranked.filter(|(_, path)| path.cost <= least + margin));
        }
        kept.sort_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
        let record = |(index, path): (usize, Path)| {
            let fingers = grips[index].fingers.into_iter().zip(advice);
            let node = fingers
                .fold(path.node, |node, (finger, advice)| trail.push(node, advice.index, Assignment { hand, finger }));
            Path { node, cost: path.cost - least, ..path }
        };
        (self.after(&stroke, notes, kept.into_iter().take(MAX_PATHS).map(record).collect()), least)
    }

    fn after(&self, stroke: &Stroke, notes: &[Strike], paths: Vec<Path>) -> Self {
        let keys = stroke.down.iter().map(|key| self.keys[key.index]).chain(notes.iter().copied()).collect();
        Self { keys, latest_chord: stroke.down.len(), figure: stroke.figure, paths, ..*self }
    }
}

/// Offers `path` for the two `best` that end in one grip. They must differ in their held keys or the chord before.
fn admit(best: &mut [Option<Path>; 2], path: Path) {
    let is_like = |other: &Path| other.posture == path.posture && other.chords as u16 == path.chords as u16;
    match *best {
        [Some(first), second] if first.cost <= path.cost => {
            if !is_like(&first) && second.is_none_or(|second| path.cost < second.cost) {
                best[1] = Some(path);
            }
        }
        [first, second] => *best = [Some(path), first.filter(|first| !is_like(first)).or(second)],
    }
}
