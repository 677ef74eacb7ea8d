//! Selectively damped least squares (Buss and Kim, 2005).
//!
//! The Jacobian is split into its singular directions, and each is damped by itself: by how much
//! the joints would swing for the little that the tips would move. So a straight finger or a target
//! out of reach damps only the directions that it affects.
//!
//! The decomposition is one-sided Jacobi, started from the previous step's basis. A hand changes
//! little between steps, so most pairs of directions are already orthogonal and cost one product.

use multiversion::multiversion;
use nalgebra::{SMatrix, SVector};

/// The number of end effectors.
pub const TIPS: usize = 5;
const ROWS: usize = 3 * TIPS;
/// The hand's 21 degrees of freedom, padded to a whole number of vector registers.
pub const DOFS: usize = 24;

/// One value for each degree of freedom.
pub type JointVector = SVector<f32, DOFS>;
/// Three coordinates for each tip, and padding.
pub type TipVector = SVector<f32, 16>;
/// The Jacobian, transposed so that each tip coordinate's row is contiguous.
pub type Jacobian = SMatrix<f32, DOFS, ROWS>;

/// The most that a joint turns in one step, in radians.
const MAX_STEP_RADIANS: f32 = std::f32::consts::FRAC_PI_4;
/// Directions that move the tips by less than this, in millimetres a radian, fade out smoothly
/// instead of being cut off, which would show as a twitch.
const FADE_MM: f32 = 1.5;
/// Two directions count as orthogonal below this cosine. The next step corrects what that leaves.
const ORTHOGONAL: f32 = 0.01;
const MAX_SWEEPS: usize = 6;
/// The basis is reset this often, before rounding can skew it.
const BASIS_RESET_STEPS: u32 = 512;

/// The solver's state from one step to the next.
#[derive(Clone, Debug)]
pub struct Sdls {
    /// The left singular vectors of the last step.
    basis: [TipVector; ROWS],
    steps: u32,
}

impl Default for Sdls {
    fn default() -> Self {
        Self { basis: std::array::from_fn(|row| TipVector::ith(row, 1.0)), steps: 0 }
    }
}

impl Sdls {
    /// The change of angles that takes the tips towards cancelling `errors`.
    pub fn step(&mut self, jacobian: &Jacobian, errors: &TipVector) -> JointVector {
        if self.steps == BASIS_RESET_STEPS {
            *self = Self::default();
        }
        self.steps += 1;
        damped_step(self, jacobian, errors)
    }

    #[inline(always)]
    fn damp(&mut self, jacobian: &Jacobian, errors: &TipVector) -> JointVector {
        let scaled = self.decompose(jacobian);
        let rows = jacobian.data.0.map(JointVector::from);
        // How far all the tips move for a radian of each joint.
        let mut leverage = JointVector::zeros();
        for tip in 0..TIPS {
            let [x, y, z] = [&rows[3 * tip], &rows[3 * tip + 1], &rows[3 * tip + 2]];
            for joint in 0..DOFS {
                leverage[joint] += (x[joint] * x[joint] + y[joint] * y[joint] + z[joint] * z[joint]).sqrt();
            }
        }
        let mut change = JointVector::zeros();
        for (u, sigma_v) in self.basis.iter().zip(&scaled) {
            let sigma_squared = dot(sigma_v, sigma_v);
            let wanted = sigma_v * (dot(u, errors) / (sigma_squared + FADE_MM * FADE_MM));
            let tips_move: f32 = (0..TIPS).map(|tip| u.fixed_rows::<3>(3 * tip).norm()).sum();
            let joints_move = dot(&sigma_v.abs(), &leverage) / sigma_squared.max(f32::MIN_POSITIVE);
            change += clamp_step(wanted, MAX_STEP_RADIANS * (tips_move / joints_move).min(1.0));
        }
        clamp_step(change, MAX_STEP_RADIANS)
    }

    /// Updates the basis, and returns each right singular vector times its singular value.
    #[inline(always)]
    fn decompose(&mut self, jacobian: &Jacobian) -> [JointVector; ROWS] {
        // Owned rows compile to vector instructions, and nalgebra's views of them do not.
        let rows = jacobian.data.0.map(JointVector::from);
        let (mut scaled, mut squares) = ([JointVector::zeros(); ROWS], [0.0; ROWS]);
        for (index, u) in self.basis.iter().enumerate() {
            let mut sum = [0.0; DOFS];
            for row in 0..ROWS {
                for joint in 0..DOFS {
                    sum[joint] += rows[row][joint] * u[row];
                }
            }
            scaled[index] = sum.into();
            squares[index] = dot(&scaled[index], &scaled[index]);
        }
        for _ in 0..MAX_SWEEPS {
            let mut worst = 0.0_f32;
            for (i, j) in (1..ROWS).flat_map(|gap| (gap..ROWS).map(move |j| (j - gap, j))) {
                let product = dot(&scaled[i], &scaled[j]);
                let both = (squares[i] + FADE_MM * FADE_MM) * (squares[j] + FADE_MM * FADE_MM);
                if product * product <= ORTHOGONAL * ORTHOGONAL * both {
                    continue;
                }
                let half_gap = 0.5 * (squares[j] - squares[i]);
                let tangent =
                    product / (half_gap + (half_gap * half_gap + product * product).sqrt().copysign(half_gap));
                let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
                rotate(&mut scaled, i, j, cosine, cosine * tangent);
                rotate(&mut self.basis, i, j, cosine, cosine * tangent);
                squares[i] = (squares[i] - tangent * product).max(0.0);
                squares[j] = (squares[j] + tangent * product).max(0.0);
                worst = worst.max(product * product / both);
            }
            // A sweep about squares the cosines, so one that began this close has finished.
            if worst <= ORTHOGONAL {
                break;
            }
        }
        scaled
    }
}

/// Wider instructions do the same sums.
#[multiversion(targets("x86_64+avx2"))]
fn damped_step(sdls: &mut Sdls, jacobian: &Jacobian, errors: &TipVector) -> JointVector {
    sdls.damp(jacobian, errors)
}

/// A dot product in eight lanes, which the compiler keeps in registers.
#[inline(always)]
fn dot<const N: usize>(a: &SVector<f32, N>, b: &SVector<f32, N>) -> f32 {
    let mut lanes = [0.0; 8];
    for (a, b) in a.as_slice().as_chunks::<8>().0.iter().zip(b.as_slice().as_chunks::<8>().0) {
        for lane in 0..8 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

/// Applies a Givens rotation to two of the vectors.
#[inline(always)]
fn rotate<const N: usize>(vectors: &mut [SVector<f32, N>], i: usize, j: usize, cosine: f32, sine: f32) {
    let (mut first, mut second) = (vectors[i], vectors[j]);
    for at in 0..N {
        (first[at], second[at]) = (first[at] * cosine - second[at] * sine, first[at] * sine + second[at] * cosine);
    }
    (vectors[i], vectors[j]) = (first, second);
}

/// Shortens `change` until no joint turns by more than `max`.
#[inline(always)]
fn clamp_step(change: JointVector, max: f32) -> JointVector {
    let largest = change.amax();
    if largest > max { change * (max / largest) } else { change }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_singular_values_are_those_that_nalgebra_finds() {
        let mut rng = fastrand::Rng::with_seed(7);
        let jacobian = Jacobian::from_fn(|_, _| 100.0 * (rng.f32() - 0.5));
        let mut found = Sdls::default().decompose(&jacobian).map(|v| v.norm());
        found.sort_by(|a, b| b.total_cmp(a));
        for (found, expected) in found.iter().zip(jacobian.singular_values().iter()) {
            assert!((found / expected - 1.0).abs() < 0.01, "{found} {expected}");
        }
    }

    #[test]
    fn a_jacobian_of_zeros_moves_nothing() {
        assert_eq!(Sdls::default().step(&Jacobian::zeros(), &TipVector::repeat(5.0)), JointVector::zeros());
    }
}
