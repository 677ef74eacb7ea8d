//! The linear system of one planning step, which is block pentadiagonal and solved in linear time.
//!
//! Each tick has four unknowns. They are coupled to each other within the tick, and each to itself over two
//! ticks either way.

use multiversion::multiversion;
use nalgebra::Vector4;

/// The coefficients that couple the unknowns of two ticks, by columns. Those compile to vector instructions, and
/// nalgebra's matrices do not.
pub type Block = [Unknowns; 4];
const ZERO: Block = [Unknowns::new(0.0, 0.0, 0.0, 0.0); 4];
/// The wrist's x, y, z and yaw at one tick.
pub type Unknowns = Vector4<f64>;

/// A symmetric, positive definite matrix of blocks, with its right-hand side.
#[derive(Clone)]
pub struct Banded<const N: usize> {
    pub diagonal: [Block; N],
    /// The diagonals of the blocks that tie each tick to the one before, and to the one before that.
    pub near: [Unknowns; N],
    pub far: [Unknowns; N],
    /// The right-hand side, and after [`Self::solve`] the solution.
    pub values: [Unknowns; N],
    /// The factor's blocks next to the diagonal, before they are divided by it.
    reduced: [Block; N],
}

impl<const N: usize> Banded<N> {
    pub fn new() -> Self {
        let blocks = [ZERO; N];
        let vectors = [Unknowns::zeros(); N];
        Self { diagonal: blocks, near: vectors, far: vectors, values: vectors, reduced: blocks }
    }

    /// Solves the first `count` ticks by block elimination, which overwrites the matrix.
    pub fn solve(&mut self, count: usize) {
        eliminate(&mut self.diagonal[..count], &mut self.reduced, &self.near, &self.far, &mut self.values);
    }
}

/// Leaves the inverse of each pivot in `diagonal`, and the solution in `values`. Wider instructions do the same sums.
#[multiversion(targets("x86_64+avx2"))]
fn eliminate(
    diagonal: &mut [Block],
    reduced: &mut [Block],
    near: &[Unknowns],
    far: &[Unknowns],
    values: &mut [Unknowns],
) {
    let count = diagonal.len();
    // The two ticks before, the nearer first: each one's inverted pivot and its values.
    let (mut inverses, mut before) = ([ZERO; 2], [Unknowns::zeros(); 2]);
    let mut last_reduced = ZERO;
    for i in 0..count {
        let [mut far_factor, mut own, mut factor, mut pivot] = [ZERO; 4];
        for c in 0..4 {
            far_factor[c] = inverses[1][c].component_mul(&far[i]);
        }
        for c in 0..4 {
            own[c] = Unknowns::ith(c, near[i][c]) - times(&far_factor, row(&last_reduced, c));
        }
        for c in 0..4 {
            factor[c] = times(&own, inverses[0][c]);
        }
        for c in 0..4 {
            pivot[c] = diagonal[i][c] - far_factor[c] * far[i][c] - times(&factor, row(&own, c));
        }
        values[i] -= times(&far_factor, before[1]) + times(&factor, before[0]);
        (diagonal[i], reduced[i]) = (inverse(&pivot), own);
        (inverses, before, last_reduced) = ([diagonal[i], inverses[0]], [values[i], before[0]], own);
    }
    // What the next tick and the one after it take from this one.
    let mut taken = [Unknowns::zeros(); 2];
    for i in (0..count).rev() {
        values[i] = times(&diagonal[i], values[i] - taken[0]);
        taken = [taken[1] + times(&transposed(&reduced[i]), values[i]), far[i].component_mul(&values[i])];
    }
}

#[inline(always)]
fn row([a, b, c, d]: &Block, index: usize) -> Unknowns {
    Unknowns::new(a[index], b[index], c[index], d[index])
}

#[inline(always)]
fn transposed(block: &Block) -> Block {
    [row(block, 0), row(block, 1), row(block, 2), row(block, 3)]
}

#[inline(always)]
fn times([a, b, c, d]: &Block, by: Unknowns) -> Unknowns {
    (a * by.x + b * by.y) + (c * by.z + d * by.w)
}

/// The inverse of a symmetric, positive definite block, by Gauss-Jordan elimination.
#[inline(always)]
fn inverse(block: &Block) -> Block {
    // Rounding leaves a block slightly unsymmetric, and that would grow from tick to tick until it spoilt the plan.
    let mut columns = transposed(block);
    for c in 0..4 {
        columns[c] = (columns[c] + block[c]) * 0.5;
    }
    for k in 0..4 {
        let scale = 1.0 / columns[k][k];
        columns[k][k] = 1.0;
        let pivot = columns[k] * scale;
        for other in &mut columns {
            let share = std::mem::replace(&mut other[k], 0.0);
            *other -= pivot * share;
        }
        columns[k] = pivot;
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The residual of a system with the planner's stiffness, in which some ticks have steep costs along slanting lines.
    #[test]
    fn a_long_stiff_system_is_solved_accurately() {
        const N: usize = 64;
        let mut rng = fastrand::Rng::with_seed(5);
        let inertia = Unknowns::new(6500.0, 10_800.0, 2700.0, 13_600.0);
        for _ in 0..20 {
            let mut system = Banded::<N>::new();
            for i in 0..N {
                let slant = Unknowns::from_fn(|_, _| 40.0 * (rng.f64() - 0.5)) * f64::from(i % 16 < 9);
                system.diagonal[i] = [0, 1, 2, 3].map(|c| slant * slant[c] + Unknowns::ith(c, 6.0 * inertia[c] + 0.1));
                (system.near[i], system.far[i]) = (-4.0 * inertia, inertia);
                system.values[i] = Unknowns::from_fn(|_, _| rng.f64());
            }
            let given = system.clone();
            system.solve(N);
            for i in 0..N {
                let term = |j: usize| match i.abs_diff(j) {
                    0 => times(&given.diagonal[i], system.values[j]),
                    1 => given.near[i.max(j)].component_mul(&system.values[j]),
                    2 => given.far[i.max(j)].component_mul(&system.values[j]),
                    _ => Unknowns::zeros(),
                };
                assert!(((0..N).map(term).sum::<Unknowns>() - given.values[i]).norm() < 1e-7);
            }
        }
    }
}
