//! Which morph targets make each expression: from a VRM's own presets, or else from the targets' names. And a VRM's rules
//! for showing them together.

use serde_json::Value;

use super::document::{Document, Vrm, index_in, items};
use crate::body::{Expression, Face};
use crate::rig::Vec3;

/// What an expression's targets may be called. The first word that any target has counts, with a share of that target.
/// They are those of ARKit, VRoid, Character Creator and others.
fn words(expression: Expression) -> &'static [(&'static str, f32)] {
    use Expression::*;
    match expression {
        Joy => &[("alljoy", 1.0), ("mouthsmile", 0.8), ("smileclose", 0.8), ("smile", 0.8), ("happy", 1.0)],
        Anger => &[("allangry", 1.0), ("browdown", 0.8), ("browdrop", 0.8), ("angry", 1.0)],
        Sorrow => &[("allsorrow", 1.0), ("browinnerup", 0.9), ("browraiseinner", 0.9), ("pityful", 0.8), ("sad", 1.0)],
        A => &[("visemeaa", 0.7), ("jawopen", 0.3), ("mouthopen", 0.4)],
        Blink => &[("eyeblink", 1.0), ("eyeclose", 1.0), ("eyesclosed", 1.0), ("blink", 1.0)],
        I => &[("visemei", 0.8), ("mthi", 1.0)],
        U => &[("visemeou", 0.8), ("visemeu", 0.8), ("mthu", 1.0), ("mouthpucker", 0.7)],
        E => &[("visemee", 0.8), ("mthe", 1.0)],
        O => &[("visemeoh", 0.8), ("visemeo", 0.8), ("mtho", 1.0), ("mouthfunnel", 0.8)],
        Surprised => &[("brwsurprised", 1.0), ("browouterup", 1.0), ("browraiseouter", 1.0), ("browsup", 1.0)],
        // A wink is half a blink, and the eyes have bones.
        BlinkLeft | BlinkRight | LookUp | LookDown | LookLeft | LookRight => &[],
    }
}

/// For each expression, the targets of the mesh at `node` that make it, with their weights.
pub fn of_mesh(document: &Document, node: usize, mesh: &gltf::Mesh) -> [Vec<(usize, f32)>; Expression::COUNT] {
    let bind = |bind: &Value, owner: (&str, usize), full: f64| {
        let weight = bind["weight"].as_f64().filter(|_| index_in(&bind[owner.0]) == Some(owner.1))? / full;
        Some((index_in(&bind["index"])?, weight.clamp(0.0, 1.0) as f32))
    };
    Expression::ALL.map(|expression| match document.vrm() {
        Some(vrm @ Vrm::Zero(_)) => {
            let binds = items(&preset(vrm, expression)["binds"]);
            binds.iter().filter_map(|it| bind(it, ("mesh", mesh.index()), 100.0)).collect()
        }
        Some(vrm) => {
            let binds = items(&preset(vrm, expression)["morphTargetBinds"]);
            binds.iter().filter_map(|it| bind(it, ("node", node), 1.0)).collect()
        }
        None => by_names(mesh, expression),
    })
}

/// What a VRM says of an expression. In VRM 0, one that has no preset goes by its name.
fn preset(vrm: Vrm<'_>, expression: Expression) -> &Value {
    match vrm {
        Vrm::One(root) => &root["expressions"]["preset"][expression.names()[1]],
        Vrm::Zero(root) => {
            let groups = items(&root["blendShapeMaster"]["blendShapeGroups"]);
            let by =
                |key: &str| groups.iter().find(|group| group[key].as_str().is_some_and(|it| expression.is_named(it)));
            by("presetName").or(by("name")).unwrap_or(&Value::Null)
        }
    }
}

/// The vertices that each expression moves in one part, and how far.
pub type Morphs = [Vec<(u32, Vec3)>; Expression::COUNT];

/// Gives a character the winks and the vowels that it lacks, from its blink and its open mouth. Each of its `parts` comes with a
/// vertex's X, which is 0 between the eyes.
pub fn complete(parts: &mut [(&mut Morphs, Vec<f32>)]) {
    use Expression::*;
    let stand_ins = [(BlinkLeft, Blink, [1.0, 0.0]), (BlinkRight, Blink, [0.0, 1.0])]
        .into_iter()
        .chain([(I, 0.3), (U, 0.3), (E, 0.6), (O, 0.7)].map(|(vowel, share)| (vowel, A, [share; 2])));
    for (lacking, source, shares) in stand_ins {
        if parts.iter().all(|(morphs, _)| morphs[lacking as usize].is_empty()) {
            for (morphs, across) in parts.iter_mut() {
                let scaled = |&(index, offset): &(u32, Vec3)| {
                    (index, offset * shares[usize::from(across[index as usize] > 0.0)])
                };
                morphs[lacking as usize] =
                    morphs[source as usize].iter().map(scaled).filter(|it| it.1 != Vec3::zeros()).collect();
            }
        }
    }
}

/// What an expression does to the mouth's, the blinks' or the looks' weights.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Override {
    #[default]
    None,
    /// They fade as it rises.
    Blend,
    /// They are off while it shows at all.
    Block,
}

/// A VRM's `isBinary` and overrides for each expression.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FaceRules([(bool, [Override; 3]); Expression::COUNT]);

impl FaceRules {
    pub fn of(document: &Document) -> Self {
        let Some(vrm) = document.vrm() else { return Self::default() };
        Self(Expression::ALL.map(|expression| {
            let preset = preset(vrm, expression);
            let overrides =
                ["overrideMouth", "overrideBlink", "overrideLookAt"].map(|key| match preset[key].as_str() {
                    Some("blend") => Override::Blend,
                    Some("block") => Override::Block,
                    _ => Override::None,
                });
            (preset["isBinary"] == true, overrides)
        }))
    }

    /// The weights that the character shows for `face`.
    pub fn apply(&self, face: Face) -> Face {
        Face::of(Expression::ALL.map(|expression| {
            let share = Self::group(expression).map_or(1.0, |group| self.share(face, group));
            // An expression that is all or nothing is off under any override.
            let is_off = self.0[expression as usize].0 && share < 1.0;
            (expression, if is_off { 0.0 } else { share * self.rounded(face, expression) })
        }))
    }

    /// How far the eyes may turn with `face`.
    pub fn gaze_share(&self, face: Face) -> f32 {
        self.share(face, 2)
    }

    fn group(expression: Expression) -> Option<usize> {
        use Expression::*;
        match expression {
            A | I | U | E | O => Some(0),
            Blink | BlinkLeft | BlinkRight => Some(1),
            LookUp | LookDown | LookLeft | LookRight => Some(2),
            Joy | Anger | Sorrow | Surprised => None,
        }
    }

    fn rounded(&self, face: Face, expression: Expression) -> f32 {
        if self.0[expression as usize].0 { f32::from(face[expression] > 0.5) } else { face[expression] }
    }

    /// What the other expressions leave of one `group`.
    fn share(&self, face: Face, group: usize) -> f32 {
        /// A weight that is fading out counts as none from here on.
        const FAINT: f32 = 0.01;
        let others = Expression::ALL.into_iter().filter(|&expression| Self::group(expression) != Some(group));
        let taken = others.map(|expression| match self.0[expression as usize].1[group] {
            Override::None => 0.0,
            Override::Blend => self.rounded(face, expression),
            Override::Block => f32::from(self.rounded(face, expression) > FAINT),
        });
        (1.0 - taken.sum::<f32>()).max(0.0)
    }
}

fn by_names(mesh: &gltf::Mesh, expression: Expression) -> Vec<(usize, f32)> {
    let extras: Value = mesh.extras().as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
    let plain = |name: &Value| name.as_str().unwrap_or("").to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let names: Vec<String> = items(&extras["targetNames"]).iter().map(plain).collect();
    if let Some(own) = names.iter().position(|name| *name == plain(&expression.name().into())) {
        return vec![(own, 1.0)];
    }
    let with = |&(word, share): &(&str, f32)| {
        let mut found: Vec<usize> = (0..names.len()).filter(|&target| names[target].contains(word)).collect();
        // Where there is a target for both sides beside one for each, it has the shortest name.
        found.sort_by_key(|&target| names[target].len());
        found.truncate(if found.len() % 2 == 1 { 1 } else { 2 });
        Some(found.into_iter().map(|target| (target, share)).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    words(expression).iter().find_map(with).unwrap_or_default()
}
