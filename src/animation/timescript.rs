//! Gestures as text: each step's seconds on a line, a blank line, and then lines such as `0 12p 20.0` or
//! `1 step left 50`.

use std::fmt::Write;

use crate::body::room::Place;
use crate::body::{ArmMove, FootMove, Footing, Footwork, Gesture, Hold, HoldMove, Keyframe, MAX_SITTING_MM, Stride};
use crate::error::Error;
use crate::files::text;
use crate::piano::{Hand, Performer};
use crate::rig::{Axis, Joint, Skeleton};
use crate::system::message::quoted;

/// The file name extension of a timescript.
pub const EXTENSION: &str = "ts";
/// The gestures that are built in, by name.
pub const BUILT_IN: [(&str, &str); 3] = [
    ("nod", include_str!("../../assets/gestures/nod.ts")),
    ("sway", include_str!("../../assets/gestures/sway.ts")),
    ("bow", include_str!("../../assets/gestures/bow.ts")),
];
/// The figures of Argentine tango, each with a title.
pub const TANGO: [(&str, &str, &str); 5] = [
    ("back-crosses", "Back crosses", include_str!("../../assets/gestures/back-crosses.ts")),
    ("side-left", "Side left", include_str!("../../assets/gestures/side-left.ts")),
    ("side-right", "Side right", include_str!("../../assets/gestures/side-right.ts")),
    ("calesita", "Calesita", include_str!("../../assets/gestures/calesita.ts")),
    ("ochos", "Ochos", include_str!("../../assets/gestures/ochos.ts")),
];
/// The limit is low because a timescript is saved whole in the project.
const MAX_BYTES: usize = 256 << 10;
const MM_PER_CM: f32 = 10.0;
/// A heading begins the part of one performer, or with `None` that of both.
const PARTS: [Option<Performer>; 3] = [None, Some(Performer::Primo), Some(Performer::Secondo)];
const FOOTWORK: [&str; 7] = ["start", "place", "stand", "step", "pivot", "turn", "sit"];
/// The most centimetres and degrees of a step, and of a start.
const MAX_STRIDE: [f64; 2] = [80.0, 90.0];
const MAX_START: [f64; 2] = [1000.0, 360.0];
const STEP_S: std::ops::RangeInclusive<f64> = 0.01..=3600.0;

/// The text of the built-in gesture or tango figure of this `name`.
pub fn built_in(name: &str) -> Option<&'static str> {
    BUILT_IN
        .into_iter()
        .chain(TANGO.map(|(name, _, text)| (name, text)))
        .find(|known| known.0 == name)
        .map(|known| known.1)
}

/// Parses a timescript in any text encoding. An error names the line and the cause.
pub fn read(bytes: &[u8]) -> Result<Gesture, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::over_limit(format!("it is larger than a timescript's limit of {} KiB", MAX_BYTES >> 10)));
    }
    let mut gesture = Gesture::default();
    let mut performer = None;
    // The line of each move of the feet.
    let mut lines = Vec::new();
    // The first line that needs a partner.
    let mut paired_line = None;
    for (index, line) in text::decode_lines(bytes)?.lines().enumerate() {
        let words: Vec<&str> = line.split('#').next().unwrap_or("").split_whitespace().collect();
        let steps = gesture.steps_s.len();
        let outcome = match *words.as_slice() {
            [] => Ok(()),
            [word] if let Some(part) = parse_part(word) => {
                performer = part;
                Ok(())
            }
            [step, verb, ref rest @ ..] if FOOTWORK.iter().any(|known| known.eq_ignore_ascii_case(verb)) => {
                lines.push(index + 1);
                paired_line = paired_line.or(verb.eq_ignore_ascii_case("turn").then_some(index + 1));
                let moved = |(step, footwork)| gesture.footwork.push(FootMove { step, performer, footwork });
                parse_step(step, steps).and_then(|step| Ok((step, parse_footwork(verb, rest, step)?))).map(moved)
            }
            [step, verb, ref rest @ ..] if verb.eq_ignore_ascii_case("hold") => {
                paired_line.get_or_insert(index + 1);
                let held = |(step, (side, hold))| gesture.holds.push(HoldMove { step, performer, side, hold });
                parse_step(step, steps).and_then(|step| Ok((step, parse_hold(rest)?))).map(held)
            }
            [word] if gesture.moves.is_empty() && lines.is_empty() && gesture.holds.is_empty() => {
                parse_duration(word).map(|duration_s| gesture.steps_s.push(duration_s))
            }
            [step, joint, axis, degrees] => parse_keyframe(step, joint, axis, degrees, steps)
                .map(|keyframe| gesture.moves.push(Keyframe { performer, ..keyframe })),
            [step, both, degrees] => {
                let (joint, axis) = both.split_at(both.floor_char_boundary(both.len() - 1));
                parse_keyframe(step, joint, axis, degrees, steps)
                    .map(|keyframe| gesture.moves.push(Keyframe { performer, ..keyframe }))
            }
            _ => Err("a move needs a step, a joint with p, y or r, and degrees, as in \"0 12p 20.0\"".into()),
        };
        outcome.map_err(|cause| Error::invalid_at(format!("line {}", index + 1), cause))?;
    }
    if gesture.steps_s.is_empty() {
        return Err(Error::invalid("it has no steps; it must begin with each step's seconds, one a line"));
    }
    if let Some(line) = paired_line.filter(|_| !gesture.is_for_two()) {
        let cause = "hold and turn need a partner; add a line \"secondo\", and below it one such as \"0 place 0 200\"";
        return Err(Error::invalid_at(format!("line {line}"), cause));
    }
    gesture.moves.sort_by_key(|keyframe| keyframe.step);
    gesture.holds.sort_by_key(|held| held.step);
    let mut footwork: Vec<(FootMove, usize)> = gesture.footwork.iter().copied().zip(lines).collect();
    footwork.sort_by_key(|(moved, _)| moved.step);
    Performer::BOTH.into_iter().try_for_each(|performer| check_footwork(&footwork, performer))?;
    gesture.footwork = footwork.into_iter().map(|(moved, _)| moved).collect();
    Ok(gesture)
}

/// Whose part a heading begins, if `word` is one. `None` within stands for all figures.
fn parse_part(word: &str) -> Option<Option<Performer>> {
    let word = word.trim_matches([':', '[', ']']);
    PARTS.into_iter().find(|part| part.map_or("both", Performer::name).eq_ignore_ascii_case(word))
}

fn side(word: &str) -> Option<Hand> {
    Hand::BOTH.into_iter().find(|side| side.name().eq_ignore_ascii_case(word))
}

fn parse_hold(words: &[&str]) -> Result<(Hand, Option<Hold>), String> {
    let mut holds = Hold::ALL.map(Some).into_iter().chain([None]);
    match words {
        [hand, held]
            if let Some(side) = side(hand)
                && let Some(hold) =
                    holds.find(|hold| hold.map_or("nothing", Hold::name).eq_ignore_ascii_case(held)) =>
        {
            Ok((side, hold))
        }
        _ => {
            Err("a hold needs left or right, and then hand, back, shoulder or nothing, as in \"0 hold left hand\""
                .into())
        }
    }
}

fn parse_footwork(verb: &str, words: &[&str], step: usize) -> Result<Footwork, String> {
    let degrees = |word: &str, max: f64| parse_stride(&["0", "0", word], [0.0, max]).map(|stride| stride.degrees);
    match (verb.to_ascii_lowercase().as_str(), words) {
        ("stand", []) => Ok(Footwork::Stand),
        ("sit", []) => Ok(Footwork::Sit),
        ("start", _) if step == 0 => parse_stride(words, MAX_START).map(Footwork::Start),
        ("place", _) if step == 0 => parse_stride(words, MAX_START).map(Footwork::Place),
        (verb @ ("start" | "place"), _) => Err(format!("{verb} belongs to step 0")),
        ("pivot", [foot, angle]) if let Some(side) = side(foot) => Ok(Footwork::Pivot(side, degrees(angle, 180.0)?)),
        ("turn", [foot, angle]) if let Some(side) = side(foot) => {
            Ok(Footwork::Turn(side, degrees(angle, MAX_STRIDE[1])?))
        }
        (verb @ ("pivot" | "turn"), _) => Err(format!("a {verb} needs a foot and degrees, as in \"1 {verb} left 45\"")),
        ("step", [foot, rest @ ..]) if let Some(side) = side(foot) => {
            Ok(Footwork::Step(side, parse_stride(rest, MAX_STRIDE)?))
        }
        ("step", _) => Err("a step needs left or right, as in \"1 step left 50\"".into()),
        (verb, _) => Err(format!("nothing follows {verb}")),
    }
}

/// Up to three numbers: centimetres forward and to the right, and degrees to the right. `limits` are the greatest of each unit.
fn parse_stride(words: &[&str], [max_cm, max_degrees]: [f64; 2]) -> Result<Stride, String> {
    if words.len() > 3 {
        return Err(
            "there are at most three numbers: centimetres forward, centimetres to the right, and degrees".into()
        );
    }
    let number = |index: usize, max: f64, unit: &str| {
        let word = words.get(index).unwrap_or(&"0");
        let number = text::number(word).filter(|number| number.abs() <= max).map(|number| number as f32);
        number.ok_or_else(|| format!("this is from -{max} to {max} {unit}, not {}", quoted(word)))
    };
    let mm = |index: usize| number(index, max_cm, "centimetres").map(|cm| MM_PER_CM * cm);
    Ok(Stride { forward_mm: mm(0)?, right_mm: mm(1)?, degrees: number(2, max_degrees, "degrees")? })
}

/// Walks through one figure's moves, which come in order of step and with their lines.
fn check_footwork(footwork: &[(FootMove, usize)], performer: Performer) -> Result<(), Error> {
    let mut footing = Footing::seated(&Skeleton::built_in(), Place::default());
    let mut last_step = None;
    for &(moved, line) in footwork.iter().filter(|it| it.0.performer.is_none_or(|own| own == performer)) {
        let cause = match moved.footwork {
            _ if last_step.replace(moved.step) == Some(moved.step) => {
                format!("the feet move twice in step {}; one must stay planted", moved.step)
            }
            Footwork::Step(..) | Footwork::Pivot(..) | Footwork::Turn(..) | Footwork::Sit if !footing.is_standing => {
                "the pianist is seated, and must stand first".into()
            }
            Footwork::Sit if !footing.can_sit() => {
                let max_cm = MAX_SITTING_MM / MM_PER_CM;
                format!("to sit, the pianist must face the piano within {max_cm} cm of where they stood up")
            }
            footwork => {
                footing = footing.after(Some(footwork));
                continue;
            }
        };
        return Err(Error::invalid_at(format!("line {line}"), cause));
    }
    Ok(())
}

fn parse_step(word: &str, steps: usize) -> Result<usize, String> {
    let cause = || format!("there is no step {}; the steps above count from 0, and there are {steps}", quoted(word));
    word.parse().ok().filter(|&step| step < steps).ok_or_else(cause)
}

fn parse_duration(word: &str) -> Result<f64, String> {
    let cause = || format!("a step lasts from {} to {} seconds, not {}", STEP_S.start(), STEP_S.end(), quoted(word));
    text::number(word).filter(|seconds| STEP_S.contains(seconds)).ok_or_else(cause)
}

fn parse_keyframe(step: &str, joint: &str, axis: &str, degrees: &str, steps: usize) -> Result<Keyframe, String> {
    let step = parse_step(step, steps)?;
    let axis = (Axis::ALL.into_iter().find(|known| known.name()[..1].eq_ignore_ascii_case(axis)))
        .ok_or_else(|| format!("the joint must end in p, y or r, not {}", quoted(axis)))?;
    let is_meant = |known: &Joint| joint.parse() == Ok(known.number()) || known.name().eq_ignore_ascii_case(joint);
    let joint = Joint::all().find(is_meant).ok_or_else(|| format!("there is no joint {}", quoted(joint)))?;
    if joint.finger().is_some() {
        return Err(format!(
            "{} is moved by the music; a gesture turns the body, the elbows and the wrists",
            joint.name()
        ));
    }
    if Skeleton::built_in().body.limits(joint, axis).or(ArmMove::limits(joint, axis)).is_none() {
        return Err(format!("{} does not {}", joint.name(), axis.name()));
    }
    let degrees = (text::number(degrees).filter(|degrees| degrees.abs() <= 180.0))
        .ok_or_else(|| format!("an angle is from -180 to 180 degrees, not {}", quoted(degrees)))?;
    Ok(Keyframe { step, performer: None, joint, axis, degrees: degrees as f32 })
}

/// The timescript that [`read`] turns back into `gesture`.
pub fn write(gesture: &Gesture) -> String {
    let mut text: String = gesture.steps_s.iter().map(|duration_s| format!("{duration_s}\n")).collect();
    text.push('\n');
    let stride = |it: Stride| format!("{} {} {}", it.forward_mm / MM_PER_CM, it.right_mm / MM_PER_CM, it.degrees);
    for part in PARTS {
        let turned = |it: &Keyframe| format!("{} {} {} {}", it.step, it.joint.name(), &it.axis.name()[..1], it.degrees);
        let moved = |&FootMove { step, footwork, .. }: &FootMove| match footwork {
            Footwork::Start(way) => format!("{step} start {}", stride(way)),
            Footwork::Place(way) => format!("{step} place {}", stride(way)),
            Footwork::Pivot(side, degrees) => format!("{step} pivot {} {degrees}", side.name().to_lowercase()),
            Footwork::Turn(side, degrees) => format!("{step} turn {} {degrees}", side.name().to_lowercase()),
            Footwork::Stand => format!("{step} stand"),
            Footwork::Sit => format!("{step} sit"),
            Footwork::Step(side, way) => format!("{step} step {} {}", side.name().to_lowercase(), stride(way)),
        };
        let mut lines: Vec<String> = gesture.moves.iter().filter(|it| it.performer == part).map(turned).collect();
        lines.extend(gesture.footwork.iter().filter(|it| it.performer == part).map(moved));
        let held = |it: &HoldMove| {
            format!("{} hold {} {}", it.step, it.side.name().to_lowercase(), it.hold.map_or("nothing", Hold::name))
        };
        lines.extend(gesture.holds.iter().filter(|it| it.performer == part).map(held));
        for line in part.filter(|_| !lines.is_empty()).map(|it| it.name().to_lowercase()).iter().chain(&lines) {
            let _ = writeln!(text, "{line}");
        }
    }
    text
}
