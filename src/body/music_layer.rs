//! How the body moves with the playing: it leans after the hands, sways with the phrases, looks ahead and breathes.

use std::f32::consts::PI;
use std::f64::consts::TAU;

use super::face::Mood;
use super::room::Place;
use crate::motion::{Arms, Spring, TICK_S, ease};
use crate::piano::Hand;
use crate::rig::{Angles, BodyPart, Joint, Posture, world};

/// How the trunk's lean is shared from the hips up.
pub const TRUNK_SHARES: [f32; 4] = [0.3, 0.3, 0.22, 0.18];
/// The trunk's roll and yaw for each millimetre that the hands are off the middle.
const ROLL_DEGREES: f32 = 0.04;
const YAW_DEGREES: f32 = 0.035;
const BREATH_S: f64 = 4.2;
/// The two players of a duet blink this far apart.
const BLINK_APART_S: f64 = 1.9;
/// With no key down for this long, a phrase has ended.
const BREAK_S: f32 = 0.3;
/// Music that never breaks is taken in phrases of this length.
const USUAL_PHRASE_S: f32 = 6.0;

/// The posture and the face that one player's music asks for.
#[derive(Default)]
pub struct MusicLayer {
    place: Place,
    /// The middle of the seat, along the keyboard.
    seat_mm: f32,
    /// Where the latest notes were, from the middle of the seat.
    attention_mm: f32,
    /// Where the eyes look, from there. They get to a leap's key before the hand does.
    pub gaze_mm: Spring,
    /// From 0 to 1. A loud note raises it, which dips the head, and it then decays.
    accent: f32,
    phrase: Phrase,
    pub mood: Mood,
    /// How far to the right the hips have moved along the bench.
    pub shift_mm: Spring,
}

impl MusicLayer {
    pub fn new(place: Place, seat_mm: f32) -> Self {
        Self { place, seat_mm, ..Self::default() }
    }

    /// Takes in the notes that land in this tick, and looks to the next leap. Only a face that `is_alive` blinks.
    pub fn listen(&mut self, time_s: f64, arms: &Arms, is_alive: bool) {
        /// A key that is this far from its hand's knuckles is looked at beforehand.
        const LEAP_MM: f32 = 150.0;
        const GAZE_LAG_S: f32 = 0.07;
        /// The share of the way to a note that the attention goes, and of an accent that fades in a second.
        const ATTENTION_SHARE: f32 = 0.2;
        const FADING_PER_S: f32 = 5.0;
        self.accent *= 1.0 - FADING_PER_S * TICK_S as f32;
        let mut leap: Option<(f64, f32)> = None;
        for hand in Hand::BOTH {
            let wrist_mm = world::point(hand, arms.arm(hand).pose.wrist).x;
            for stroke in arms.arm(hand).strokes.all() {
                let key_mm = stroke.key.centre_mm();
                if stroke.land_s > time_s && (key_mm - wrist_mm).abs() > LEAP_MM {
                    leap = leap.filter(|sooner| sooner.0 < stroke.land_s).or(Some((stroke.land_s, key_mm)));
                }
                let lands = (time_s - TICK_S..time_s).contains(&stroke.land_s) && stroke.leave_s >= time_s - TICK_S;
                if lands && !stroke.is_expected() {
                    self.mood.hear(stroke.velocity);
                    self.phrase.hear(key_mm, hand);
                    self.attention_mm += ATTENTION_SHARE * (key_mm - self.seat_mm - self.attention_mm);
                    self.accent = self.accent.max((f32::from(stroke.velocity) / 127.0).powi(3));
                }
            }
        }
        let is_held =
            |hand: Hand| arms.arm(hand).strokes.all().iter().any(|it| (it.land_s..it.leave_s).contains(&time_s));
        self.phrase.step(Hand::BOTH.into_iter().any(is_held));
        self.gaze_mm.follow(leap.map_or(self.attention_mm, |(_, key_mm)| key_mm - self.seat_mm), GAZE_LAG_S);
        self.mood.step(time_s + BLINK_APART_S * f64::from(self.place.performer as u8), is_alive);
    }

    /// The posture of this tick, of which a figure that is `seated` by less than 1 takes only that share. Only a body
    /// that `is_alive` breathes.
    pub fn posture(&mut self, time_s: f64, arms: &Arms, seated: f32, is_alive: bool) -> Posture {
        /// A hand that has left the keys counts as this far to its side.
        const LAP_MM: f32 = 135.0;
        /// Hands that are further off the middle move the hips, and hands further apart bring the trunk forward.
        const LEANING_MM: f32 = 200.0;
        const APART_MM: f32 = 450.0;
        /// From the eyes to the keys.
        const SIGHT_MM: f32 = 450.0;
        let from_seat = |hand: Hand| (world::point(hand, arms.arm(hand).pose.wrist).x - self.seat_mm) * hand.outward();
        let [left, right] =
            Hand::BOTH.map(|hand| if arms.arm(hand).is_at_keyboard() { from_seat(hand) } else { LAP_MM });
        let middle_mm = (right - left) / 2.0;
        // Nobody leans into their partner.
        let is_to_partner = self.place.is_duet && middle_mm * self.place.performer.side() < 0.0;
        let lean_mm = if is_to_partner { 0.3 * middle_mm } else { middle_mm };
        self.shift_mm.follow(0.2 * (lean_mm - lean_mm.clamp(-LEANING_MM, LEANING_MM)), 0.7);
        let apart_mm = (right + left - APART_MM).max(0.0);
        let breath = f32::from(is_alive) * (TAU * time_s / BREATH_S).sin() as f32;
        let forward = 6.0 + 7.0 * self.mood.loudness + 0.02 * (apart_mm + middle_mm.abs()) + 3.0 * self.accent;
        let trunk = Angles::new(forward, YAW_DEGREES * middle_mm, ROLL_DEGREES * lean_mm) + self.phrase.sway();
        // The eyes do a part of the looking, and the head stays more level than the trunk.
        let looked_mm = self.attention_mm.midpoint(self.gaze_mm.value);
        let gaze = Angles::new(17.0 + 9.0 * self.accent, 0.7 * (looked_mm / SIGHT_MM).atan().to_degrees(), 0.0);
        let mut posture = Posture::default();
        for (number, share) in TRUNK_SHARES.into_iter().chain([0.5; 2]).enumerate() {
            let own = if number < BodyPart::Neck as usize { trunk } else { gaze - 0.6 * trunk };
            posture[number] = own * share * seated;
        }
        posture[BodyPart::UpperChest as usize].x -= 0.7 * breath;
        posture[BodyPart::Neck as usize].x += 0.6 * breath;
        for side in Hand::BOTH {
            posture[Joint::of(BodyPart::Shoulder, side).number()] = Angles::new(0.0, -5.0 * seated, 3.0 - 0.8 * breath);
        }
        posture
    }
}

/// The sway of the trunk with a phrase: forward as it unfolds, back as it ends, and aside with its rise and fall.
#[derive(Default)]
struct Phrase {
    age_s: f32,
    silent_s: f32,
    /// Where the right hand's latest note lay, and where its notes have lain for a while.
    melody_mm: Option<(f32, Spring)>,
    forward: Spring,
    aside: Spring,
}

impl Phrase {
    fn hear(&mut self, key_mm: f32, hand: Hand) {
        if hand == Hand::Right {
            self.melody_mm.get_or_insert((key_mm, Spring::at(key_mm))).0 = key_mm;
        }
    }

    /// Moves on by a tick, during which a key is down or not.
    fn step(&mut self, is_sounding: bool) {
        self.silent_s = if is_sounding { 0.0 } else { self.silent_s + TICK_S as f32 };
        self.age_s = if self.silent_s > BREAK_S || self.melody_mm.is_none() { 0.0 } else { self.age_s + TICK_S as f32 };
        let rise_mm = self.melody_mm.as_mut().map_or(0.0, |(latest_mm, usual)| {
            usual.follow(*latest_mm, 2.5);
            *latest_mm - usual.value
        });
        self.forward.follow(6.0 * (PI * self.age_s / USUAL_PHRASE_S).sin().powi(2), 0.4);
        self.aside.follow(4.5 * (rise_mm / 70.0).tanh() * ease(0.0, 0.5, self.age_s), 0.6);
    }

    /// What it adds to the trunk's angles.
    fn sway(&self) -> Angles {
        Angles::new(self.forward.value, 0.4 * self.aside.value, self.aside.value)
    }
}
