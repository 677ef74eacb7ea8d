//! The distance of a fingertip from a key, with what the model cannot see of it.

use crate::piano::size::HEAD_MM;
use crate::piano::{Finger, Hand, Key};
use crate::rig::Vec2;

/// A tip this near to a key may be playing it.
pub const NEAR_MM: f32 = 10.0;

/// How far `finger` is from playing `key`, if its `hand` has these `tips`.
pub fn distance_mm(tips: [Vec2; 5], hand: Hand, finger: Finger, key: Key) -> f32 {
    /// A bent finger hides its tip, which may then lie this much further in.
    const HIDDEN_MM: f32 = 8.0;
    /// A thumb that is nearer than this to the index may be passing under the hand, where the model loses it. It may be
    /// further on by this factor of the difference, up to a limit, and that part of the distance counts only by a share.
    const TUCKED_MM: f32 = 30.0;
    const UNDER_FACTOR: f32 = 1.5;
    const MAX_UNDER_MM: f32 = 35.0;
    const UNDER_SHARE: f32 = 0.12;
    /// Such a thumb is less likely to play than a finger that is plainly as near.
    const DOUBTED_MM: f32 = 2.0;
    let tip = tips[finger.index()];
    let outward_mm = (key.spot(Hand::Right).x_mm() - tip.x) * hand.outward();
    let tucked_mm = TUCKED_MM - (tips[1].x - tip.x) * hand.outward();
    let doubt_mm = if finger == Finger::Thumb { (UNDER_FACTOR * tucked_mm).clamp(0.0, MAX_UNDER_MM) } else { 0.0 };
    let under_mm = outward_mm.min(doubt_mm).max(0.0);
    let front_mm = if key.is_black() { HEAD_MM } else { 0.0 };
    (outward_mm - under_mm).abs()
        + UNDER_SHARE * under_mm
        + doubt_mm.min(DOUBTED_MM)
        + (front_mm - HIDDEN_MM - tip.y).max(0.0)
}
