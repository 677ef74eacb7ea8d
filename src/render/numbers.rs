//! Where each finger's number stands: on its finger just behind the tip, and never on another hand.

use super::camera::{Camera, Projection};
use super::capsules;
use super::scene::Scene;
use super::shot::Shot;
use crate::engine::Mark;
use crate::piano::{Finger, Hand, Key, Performer, size};
use crate::rig::{Vec2, Vec3};

/// Two numbers are at least this many radii apart.
const APART: f32 = 1.9;
/// How many places are tried along each bone of a finger.
const PLACES: usize = 8;

/// A number's radius in pixels, where a millimetre takes `px_per_mm`.
pub fn badge_radius(scene: &Scene, px_per_mm: f32) -> f32 {
    /// It is as wide as a finger, within a least and a greatest share of the picture's shorter side.
    const RADIUS_MM: f32 = 8.2;
    const SHARES: [f32; 2] = [0.019, 0.036];
    let [least_px, greatest_px] = SHARES.map(|share| share * scene.size_px().min());
    (RADIUS_MM * px_per_mm).clamp(least_px, greatest_px)
}

/// A finger's number, in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub key: Key,
    pub mark: Mark,
    pub middle: Vec2,
    pub radius: f32,
    /// If it has had to leave its finger, the point that a line joins it to.
    pub stem: Option<Vec2>,
}

/// One bone of a hand as the camera sees it.
struct Outline {
    owner: (Performer, Hand),
    /// It is `None` for the forearm and the palm.
    finger: Option<Finger>,
    ends: [Projection; 2],
    radius_px: f32,
}

impl Outline {
    /// If it comes within `margin_px` of `pixel`, the pixels that a millimetre takes on it there.
    fn near(&self, pixel: Vec2, margin_px: f32) -> Option<f32> {
        let [from, to] = self.ends;
        let axis = to.pixel - from.pixel;
        let share = ((pixel - from.pixel).dot(&axis) / (axis.norm_squared() + 1e-3)).clamp(0.0, 1.0);
        let is_near = (from.pixel + axis * share - pixel).norm() < self.radius_px + margin_px;
        is_near.then_some(from.px_per_mm + (to.px_per_mm - from.px_per_mm) * share)
    }
}

/// Places the numbers of one picture, each clear of those before it.
pub struct Placer<'a> {
    scene: &'a Scene,
    camera: &'a Camera,
    outlines: Vec<Outline>,
    taken: Vec<Vec2>,
}

impl<'a> Placer<'a> {
    pub fn new(Shot { scene, camera, .. }: &'a Shot) -> Self {
        let mut outlines = Vec::new();
        for (figure, performer) in scene.figures().zip(Performer::BOTH) {
            for (bones, hand) in capsules::of_hands(figure).chunks(capsules::HAND_CAPSULES / 2).zip(Hand::BOTH) {
                outlines.extend(bones.iter().enumerate().filter_map(|(index, ends)| {
                    let [from, to] = ends.map(|[x, y, z, _]| camera.project(Vec3::new(x, y, z)));
                    let finger = capsules::finger_of(index);
                    let radius_px = ends[0][3].max(ends[1][3]) * to?.px_per_mm;
                    Some(Outline { owner: (performer, hand), finger, ends: [from?, to?], radius_px })
                }));
            }
        }
        Self { scene, camera, outlines, taken: Vec::new() }
    }

    /// Whether another hand than that of `mark` is at `pixel`, and nearer than where a millimetre takes `px_per_mm`.
    fn is_hidden(&self, mark: Mark, pixel: Vec2, margin_px: f32, px_per_mm: f32) -> bool {
        let others = self.outlines.iter().filter(|outline| outline.owner != (mark.performer, mark.hand));
        others.filter_map(|outline| outline.near(pixel, margin_px)).any(|nearness| nearness > px_per_mm)
    }

    /// Whether another finger of its own hand is at `pixel`, and clearly nearer.
    fn is_behind_neighbour(&self, mark: Mark, pixel: Vec2, px_per_mm: f32) -> bool {
        let own = self.outlines.iter().filter(|outline| outline.owner == (mark.performer, mark.hand));
        let neighbours = own.filter(|outline| outline.finger.is_some_and(|finger| finger != mark.finger));
        neighbours.filter_map(|it| it.near(pixel, -0.25 * it.radius_px)).any(|nearness| nearness > 1.008 * px_per_mm)
    }

    fn is_taken(&self, pixel: Vec2, radius: f32) -> bool {
        self.taken.iter().any(|other| (other - pixel).norm() < APART * radius)
    }

    /// The first free place on the finger of `mark` from its tip back, and a number's radius there.
    pub fn on_finger(&mut self, mark: Mark) -> Option<(Vec2, f32)> {
        /// From a bone up to the skin that a number lies on, and from the pad to the end of the nail.
        const SKIN_MM: f32 = 5.0;
        const NAIL_MM: f32 = 9.0;
        let chain = self.scene.finger_chain(mark)?.map(|joint| self.camera.project(joint + Vec3::y() * SKIN_MM));
        let [knuckle, middle, last, tip] = [chain[0]?, chain[1]?, chain[2]?, chain[3]?];
        let radius = badge_radius(self.scene, last.px_per_mm);
        let along = [(tip, last), (last, middle), (middle, knuckle)].into_iter().flat_map(|(from, to)| {
            (0..PLACES).map(move |step| from.pixel.lerp(&to.pixel, step as f32 / PLACES as f32))
        });
        // The nail stays in sight, unless the finger points at the camera.
        let nail_px = (radius + NAIL_MM * tip.px_per_mm).min(0.5 * (knuckle.pixel - tip.pixel).norm());
        // The thumb's first bone lies in the palm.
        let along = along.take(if mark.finger == Finger::Thumb { 2 * PLACES + 3 } else { 3 * PLACES });
        let mut places = along.filter(|place| (place - tip.pixel).norm() >= nail_px);
        let is_seen = |it: Vec2| {
            !self.is_hidden(mark, it, 0.5 * radius, last.px_per_mm)
                && !self.is_behind_neighbour(mark, it, last.px_per_mm)
        };
        let place = places.find(|&it| !self.is_taken(it, radius) && is_seen(it))?;
        self.taken.push(place);
        Some((place, radius))
    }

    /// The number for `key`. If its finger is elsewhere or out of sight, it stands above the key on a stem.
    fn number(&mut self, key: Key, mark: Mark) -> Option<Number> {
        /// A fingertip that is further than this from the middle of its key has left it.
        const ON_KEY_MM: f32 = 20.0;
        let tip = Some(self.scene.finger_chain(mark)?[3]).filter(|tip| (tip.x - key.centre_mm()).abs() < ON_KEY_MM);
        if let Some((middle, radius)) = tip.and_then(|_| self.on_finger(mark)) {
            return Some(Number { key, mark, middle, radius, stem: None });
        }
        let foot = self.camera.project(tip.unwrap_or(Vec3::new(key.centre_mm(), 8.0, -size::LENGTH_MM)))?;
        let radius = badge_radius(self.scene, foot.px_per_mm);
        let mut places = (6..200).map(|step| foot.pixel - Vec2::y() * 0.25 * radius * step as f32);
        let is_clear = |it: Vec2| self.outlines.iter().all(|outline| outline.near(it, radius).is_none());
        let middle = places.find(|&it| !self.is_taken(it, radius) && is_clear(it))?;
        let middle = Vec2::new(middle.x, middle.y.max(radius));
        self.taken.push(middle);
        Some(Number { key, mark, middle, radius, stem: Some(foot.pixel) })
    }

    /// The numbers of the keys that are rightly down, or that a lesson waits for.
    pub fn numbers(&mut self) -> Vec<Number> {
        let scene = self.scene;
        let is_plain =
            |(key, _): &(Key, Mark)| scene.keys[key.index()].prompt.is_none() && !scene.keys[key.index()].is_wrong;
        let prompts = Key::all().filter_map(|key| Some((key, scene.keys[key.index()].prompt?)));
        prompts.chain(scene.playing().filter(is_plain)).filter_map(|(key, mark)| self.number(key, mark)).collect()
    }
}

impl Shot<'_> {
    /// The finger numbers that are drawn.
    pub fn numbers(&self) -> Vec<Number> {
        if self.has_marks && self.scene.look.finger_numbers { Placer::new(self).numbers() } else { Vec::new() }
    }

    /// The key whose finger number is at `pixel`, and the middle of that number.
    pub fn number_at(&self, pixel: Vec2) -> Option<(Key, Vec2)> {
        let hit = self.numbers().into_iter().rfind(|number| (number.middle - pixel).norm() <= 1.15 * number.radius)?;
        Some((hit.key, hit.middle))
    }
}
