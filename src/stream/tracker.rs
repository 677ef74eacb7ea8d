//! The latest that a camera or depth tracker has said by the VMC protocol.

use std::collections::BTreeMap;
use std::time::Instant;

use rosc::{OscMessage, OscPacket, OscType};

use super::humanoid::{self, UnityTransform};
use crate::body::{Expression, Tracked};
use crate::piano::Performer;
use crate::rig::Joint;

/// The OSC addresses of the VMC protocol.
pub const ROOT: &str = "/VMC/Ext/Root/Pos";
pub const BONE: &str = "/VMC/Ext/Bone/Pos";
pub const BLEND: &str = "/VMC/Ext/Blend/Val";
pub const APPLY: &str = "/VMC/Ext/Blend/Apply";

/// The limit on bones, on blend weights, and on messages waiting to be passed on. A face has about seventy
/// weights.
const MAX_ENTRIES: usize = 256;
const MAX_ARGUMENTS: usize = 64;
const MAX_NAME_BYTES: usize = 64;

/// A tracker's last root, bones and blend weights, by their names.
#[derive(Default)]
pub struct Tracker {
    /// When it last said something. It is `None` once it has been forgotten.
    pub heard: Option<Instant>,
    pub root: Option<OscMessage>,
    pub bones: BTreeMap<String, UnityTransform>,
    pub blends: BTreeMap<String, f32>,
    /// Messages that the protocol asks every program to pass on.
    pub pass_through: Vec<OscMessage>,
}

/// A message's name and its first `N` numbers. The protocol allows more, and forbids fewer or others.
fn arguments<const N: usize>(message: &OscMessage) -> Option<(&str, [f32; N])> {
    let [OscType::String(name), rest @ ..] = message.args.as_slice() else { return None };
    let number = |argument: &OscType| argument.clone().float().filter(|value| value.abs() < 1e6);
    let numbers: Vec<f32> = rest.iter().take(N).map_while(number).collect();
    Some((name.as_str(), numbers.try_into().ok()?)).filter(|_| name.len() <= MAX_NAME_BYTES)
}

fn insert_bounded<T>(entries: &mut BTreeMap<String, T>, (name, value): (&str, T)) {
    if entries.len() < MAX_ENTRIES || entries.contains_key(name) {
        entries.insert(name.into(), value);
    }
}

impl Tracker {
    /// Stores what a packet says. A message that is malformed or past a limit is ignored.
    pub fn take(&mut self, packet: OscPacket) {
        let message = match packet {
            OscPacket::Bundle(bundle) => return bundle.content.into_iter().for_each(|packet| self.take(packet)),
            OscPacket::Message(message) => message,
        };
        if message.args.len() > MAX_ARGUMENTS || message.addr.len() > 4 * MAX_NAME_BYTES {
            return;
        }
        let transform = arguments(&message).filter(|&(_, transform)| humanoid::rotation(transform).is_some());
        match (message.addr.as_str(), transform, arguments(&message)) {
            (ROOT, Some(_), _) => self.root = Some(message),
            (BONE, Some(bone), _) => insert_bounded(&mut self.bones, bone),
            (BLEND, _, Some((name, [weight]))) => insert_bounded(&mut self.blends, (name, weight)),
            (address, ..) if address.starts_with("/VMC/Thru/") && self.pass_through.len() < MAX_ENTRIES => {
                self.pass_through.push(message)
            }
            _ => return,
        }
        self.heard = Some(Instant::now());
    }

    /// Forgets everything if the tracker has gone.
    pub fn forget_if_silent(&mut self) {
        if self.heard.is_some_and(|heard| heard.elapsed().as_secs_f64() > Tracked::HOLDS_S) {
            *self = Self::default();
        }
    }

    /// What it last saw, which is the primo, as the engine takes it. `now_s` is the time on the engine's clock.
    pub fn tracked(&self, now_s: f64) -> Option<Tracked> {
        let age_s = Some(self.heard?.elapsed().as_secs_f64()).filter(|&age_s| age_s <= Tracked::HOLDS_S)?;
        let mut tracked = Tracked { performer: Performer::Primo, time_s: now_s - age_s, ..Tracked::default() };
        for (joint, rotation) in Joint::in_body().zip(&mut tracked.rotations) {
            *rotation = self.bones.get(&joint.name()).copied().and_then(humanoid::rotation);
        }
        for (name, &weight) in &self.blends {
            let face = tracked.face.get_or_insert_default();
            expression_of(name).into_iter().for_each(|expression| face.raise(expression, weight));
        }
        Some(tracked)
    }
}

/// The expression that a blend weight stands for, by its name in VRM 0, in VRM 1 or in Apple's face tracking.
fn expression_of(name: &str) -> Option<Expression> {
    match name.to_ascii_lowercase().as_str() {
        "happy" | "fun" | "mouthsmileleft" => Some(Expression::Joy),
        "browdownleft" => Some(Expression::Anger),
        "sad" | "browinnerup" => Some(Expression::Sorrow),
        "aa" | "jawopen" => Some(Expression::OpenMouth),
        "blink_l" | "blinkleft" | "eyeblinkleft" => Some(Expression::Blink),
        _ => Expression::ALL.into_iter().find(|expression| expression.is_named(name)),
    }
}
