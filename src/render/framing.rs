//! What each view of the keys shows, and where in the picture. Whatever the view, the zoom and the picture's shape, the hands that
//! play are whole in it.

use super::camera::{Camera, Subject};
use super::look::{Keyboard, Orbit, PITCHES_DEGREES, View};
use super::scene::Scene;
use crate::motion::ease;
use crate::piano::{KeyRange, Note, size};
use crate::playback::Flow;
use crate::rig::{Vec2, Vec3};

/// A picture that is narrower than this, for its height, is upright.
const UPRIGHT_ASPECT: f32 = 0.8;
/// Between these, a picture becomes flat.
const FLAT_ASPECTS: [f32; 2] = [2.0, 2.7];
/// Between these headrooms, the keys are left only a strip.
const LOW_HEADROOMS: [f32; 2] = [0.46, 0.6];

impl Scene {
    /// The camera that frames `subject` and the fingertips that play, turned and moved as the user has it.
    pub(super) fn camera_on(&self, mut subject: Subject) -> Camera {
        /// Half a fingertip's width, with some room.
        const PAD_MM: f32 = 16.0;
        let playing = self.playing().filter(|_| self.look.view.has_keys());
        // They are taken both on and in the keys, or each stroke would nudge the camera.
        let pads = playing
            .filter_map(|(_, mark)| Some(self.finger_chain(mark)?[3]))
            .flat_map(|pad| [pad.y.max(0.0), -size::DIP_MM].map(|y| Vec3::new(pad.x, y, pad.z)));
        subject.points.extend(pads.flat_map(|pad| [pad - Vec3::x() * PAD_MM, pad + Vec3::x() * PAD_MM]));
        subject.area[0].y = subject.area[0].y.max(self.headroom);
        subject.distance_mm = self.orbit().distance_mm.unwrap_or(subject.distance_mm);
        Camera::fitting(&subject, self.angles(), self.size_px())
    }

    pub(super) fn orbit(&self) -> Orbit {
        self.look.orbit.limited(self.look.view)
    }

    pub(super) fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1].max(1) as f32
    }

    pub(super) fn is_upright(&self) -> bool {
        self.aspect() < UPRIGHT_ASPECT
    }

    /// The camera's yaw towards the treble and its pitch above the keys, in degrees. In an upright picture the
    /// keyboard runs up the frame, unless notes fall onto it. Across the room it goes to where falling notes
    /// do not hide each other, nor the players of a duet.
    pub(super) fn angles(&self) -> [f32; 2] {
        let (orbit, [yaw, pitch]) = (self.orbit(), self.look.view.angles());
        let [yaw, pitch] = [yaw + orbit.yaw_degrees, pitch + orbit.pitch_degrees];
        let [turn, tilt] = match self.look.view {
            View::Pianist if self.falling.is_some() => [-48.0, 4.0],
            View::Pianist if self.is_duet() => [13.0, 4.0],
            View::Face if self.is_duet() => [22.0, 3.0],
            _ if !self.is_upright() || self.falling.is_some() => [0.0, 0.0],
            View::Player => [80.0, -15.0],
            View::Above => [90.0, 0.0],
            View::CloseUp => [32.0, 8.0],
            View::Side => [14.0, 10.0],
            View::Pedals => [12.0, 6.0],
            View::Pianist | View::Face => [0.0, 0.0],
        };
        [yaw + turn, (pitch + tilt).clamp(PITCHES_DEGREES[0], PITCHES_DEGREES[1])]
    }

    /// Frames the keys that `flow` has played lately and will play soon, so that the camera moves seldom and early.
    pub fn framed_ahead(self, flow: &Flow) -> Self {
        if self.is_upright() { self.framed(flow, 1.0, 30.0, 330.0) } else { self.framed(flow, 7.0, 12.0, 470.0) }
    }

    /// The same for a picture that shares its window. It is closer, and closest while the music `stands_still`.
    pub fn framed_near(self, flow: &Flow, stands_still: bool) -> Self {
        if stands_still { self.framed(flow, 0.0, 400.0, 400.0) } else { self.framed(flow, 2.5, 25.0, 430.0) }
    }

    /// A key holds the frame for `kept_s`, and then lets go at `mm_per_square_s`. At least `least_mm` is shown.
    fn framed(mut self, flow: &Flow, kept_s: f64, mm_per_square_s: f32, least_mm: f32) -> Self {
        /// A key's hold on the frame ends within this time.
        const EASING_S: f64 = 7.0;
        const MARGIN_MM: f32 = 62.0;
        let falling_s = if self.falling.is_some() { self.look.fall_s() } else { 0.0 };
        let [from_s, to_s] = [flow.position_s - kept_s, flow.position_s + kept_s + falling_s];
        let mut edges = [f32::MAX, f32::MIN];
        for index in flow.script.sounding(from_s - EASING_S..to_s + EASING_S).filter(|&index| flow.plays(index)) {
            let note = flow.script.note(index);
            let Some(key) = flow.key(index) else { continue };
            let outside_s = (note.onset_s - to_s).max(from_s - note.offset_s).max(0.0) as f32;
            let room_mm = MARGIN_MM - mm_per_square_s * outside_s * outside_s;
            edges = [edges[0].min(key.centre_mm() - room_mm), edges[1].max(key.centre_mm() + room_mm)];
        }
        let [left, right] = self.hands_mm();
        self.focus.calm_mm = widened([edges[0].min(left), edges[1].max(right)], least_mm);
        self
    }

    /// Frames all the keys that `flow` plays, so that none moves while a pupil aims at it.
    pub fn framed_whole(mut self, flow: &Flow) -> Self {
        const MARGIN_MM: f32 = 62.0;
        let span_s = flow.lap_s.as_ref().unwrap_or(&flow.span_s);
        let notes = &flow.script.notes()[flow.script.first_note_from(span_s.start)..flow.script.index_at(span_s.end)];
        let [left, right] = KeyRange::default().with(notes.iter().filter_map(Note::key)).edges_mm();
        self.focus.calm_mm = widened([left - MARGIN_MM, right + MARGIN_MM], 470.0);
        self
    }

    /// The stretch of keyboard that the hands take, with little to spare.
    pub(super) fn hands_mm(&self) -> [f32; 2] {
        widened([self.focus.close_mm[0] + 18.0, self.focus.close_mm[1] - 18.0], 190.0)
    }

    /// The subject of a view of the keys.
    pub(super) fn keys_and_hands(&self, keyboard: KeyRange) -> Subject {
        const MARGIN_MM: f32 = 22.0;
        /// From the back of the keys to the wrists.
        const FULL_DEPTH_MM: f32 = 270.0;
        let zoom = self.orbit().zoom;
        let is_close = matches!(self.look.view, View::CloseUp | View::Side);
        let usual = match self.look.keyboard {
            _ if is_close && self.falling.is_none() => widened(self.focus.close_mm, 230.0),
            Keyboard::Follow => self.focus.calm_mm,
            _ if is_close => self.focus.calm_mm,
            _ => [keyboard.edges_mm()[0] - MARGIN_MM, keyboard.edges_mm()[1] + MARGIN_MM],
        };
        // Zooming in closes on the hands, and stops where they would be cut off.
        let hands = self.hands_mm();
        let [usual_mm, hands_mm] = [usual, hands].map(|[left, right]| right - left);
        let share = (usual_mm * (1.0 - 1.0 / zoom) / (usual_mm - hands_mm).max(1.0)).clamp(0.0, 1.0);
        let [left, right] = [0, 1].map(|side| usual[side] + (hands[side] - usual[side]) * share);
        let nearer = (1.0 - 1.0 / zoom).max(0.0);
        // A flat picture gives up the wrists, as far as it has room to spare beside the keys.
        let spare = ease(1.0, 1.5, self.aspect() * FULL_DEPTH_MM / (right - left));
        let flatness = ease(FLAT_ASPECTS[0], FLAT_ASPECTS[1], self.aspect()) * spare;
        // Video sites lay their captions over the lowest sixth of an upright picture.
        let ([top, bottom], spare_before) = match (self.is_upright(), self.falling.is_some()) {
            (true, true) => ([0.45, 0.88], [0.5, 1.0]),
            // The keys run up the picture. Most of any spare width goes to the piano's side, and not to the lap.
            (true, false) => ([0.06, 0.84], [0.1, 0.5]),
            (false, true) => ([if is_close { 0.25 } else { 0.46 - 0.14 * flatness }, 1.0], [0.5, 1.0]),
            (false, false) => ([0.05 - 0.04 * flatness, 0.98], [0.5, 0.85]),
        };
        // So does one that leaves the keys only a strip. Under an upright one's keys, there is room for them anyway.
        let flatness = flatness.max(ease(LOW_HEADROOMS[0], LOW_HEADROOMS[1], self.headroom));
        let flatness = if self.is_upright() && self.falling.is_some() { 1.0 } else { flatness };
        // Falling notes must be seen to land.
        let hidden_mm = if self.falling.is_some() { 0.0 } else { 25.0 * nearer.max(0.6 * flatness) };
        let [back_mm, wrist_mm] = [hidden_mm - size::LENGTH_MM - 8.0, 108.0 - 16.0 * nearer - 75.0 * flatness];
        // The outline of the subject's left end, as a distance inward, a height and a Z. A close view has the hand alone.
        let outline = if is_close && self.falling.is_none() {
            [[25.0, 10.0, -118.0], [15.0, 0.0, -20.0], [60.0, 78.0, -30.0], [75.0, 45.0, 62.0]]
        } else {
            [[0.0, 12.0, back_mm], [0.0; 3], [45.0, 80.0, -30.0], [55.0, 48.0, wrist_mm]]
        };
        // Under falling notes a picture often has width to spare, which goes to the keys and not to what lies beside them.
        let [yaw, pitch] = self.angles().map(f32::to_radians);
        let frontal = if self.falling.is_some() && !is_close { yaw.cos().max(0.0).powi(4) } else { 0.0 };
        let seen_mm = (wrist_mm - back_mm) * pitch.sin() - 36.0 * pitch.cos();
        let room_mm = frontal * seen_mm * self.aspect() / (bottom - top.max(self.headroom));
        let ends = [keyboard.edges_mm()[0] - MARGIN_MM, keyboard.edges_mm()[1] + MARGIN_MM];
        let [left, right] = widened_within([left, right], room_mm, ends);
        let points = [(left, 1.0), (right, -1.0)]
            .map(|(x, inward)| outline.map(|[inset, y, z]| Vec3::new(x + inward * inset, y, z)));
        let area = [Vec2::new(0.005, top), Vec2::new(0.995, bottom)];
        let distance_mm = if is_close { 450.0 + 0.9 * (right - left) } else { 500.0 + 0.8 * (right - left) };
        Subject { points: points.concat(), area, spare_before: spare_before.into(), fill: zoom.min(1.0), distance_mm }
    }

    pub(super) fn is_duet(&self) -> bool {
        self.partner.as_ref().is_some_and(|partner| partner.body.is_none_or(|body| body.bearing.place.is_duet))
    }
}

/// The stretch between `edges`, made at least `least_mm` wide about its middle.
fn widened([left, right]: [f32; 2], least_mm: f32) -> [f32; 2] {
    let more_mm = (least_mm - (right - left)).max(0.0) / 2.0;
    [left - more_mm, right + more_mm]
}

/// The same, but it goes no further beyond `ends` than it did.
fn widened_within([left, right]: [f32; 2], least_mm: f32, ends: [f32; 2]) -> [f32; 2] {
    let [first, last] = [ends[0].min(left), ends[1].max(right)];
    let [left, right] = widened([left, right], least_mm.min(last - first));
    let shift_mm = (first - left).max(0.0) + (last - right).min(0.0);
    [left + shift_mm, right + shift_mm]
}
