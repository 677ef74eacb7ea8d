//! Which morph targets make each expression: from a VRM's own presets, or else from the targets' names.

use serde_json::Value;

use super::document::{Document, Vrm, index_in, items};
use crate::body::Expression;

/// What VRM 1 calls each of [`Expression::ALL`].
const PRESETS: [&str; Expression::COUNT] = ["happy", "angry", "sad", "aa", "blink"];

/// What an expression's targets may be called. The first word that any target has counts, with a share of that target.
/// They are those of ARKit, VRoid, Character Creator and others.
fn words(expression: Expression) -> &'static [(&'static str, f32)] {
    use Expression::*;
    match expression {
        Joy => &[("alljoy", 1.0), ("mouthsmile", 0.8), ("smileclose", 0.8), ("smile", 0.8), ("happy", 1.0)],
        Anger => &[("allangry", 1.0), ("browdown", 0.8), ("browdrop", 0.8), ("angry", 1.0)],
        Sorrow => &[("allsorrow", 1.0), ("browinnerup", 0.9), ("browraiseinner", 0.9), ("pityful", 0.8), ("sad", 1.0)],
        OpenMouth => &[("visemeaa", 0.7), ("jawopen", 0.3), ("mouthopen", 0.4)],
        Blink => &[("eyeblink", 1.0), ("eyeclose", 1.0), ("eyesclosed", 1.0), ("blink", 1.0)],
    }
}

/// For each expression, the targets of the mesh at `node` that make it, with their weights.
pub fn of_mesh(document: &Document, node: usize, mesh: &gltf::Mesh) -> [Vec<(usize, f32)>; Expression::COUNT] {
    let bind = |bind: &Value, owner: (&str, usize), full: f64| {
        let weight = bind["weight"].as_f64().filter(|_| index_in(&bind[owner.0]) == Some(owner.1))? / full;
        Some((index_in(&bind["index"])?, weight.clamp(0.0, 1.0) as f32))
    };
    Expression::ALL.map(|expression| match document.vrm() {
        Some(Vrm::Zero(root)) => {
            let groups = items(&root["blendShapeMaster"]["blendShapeGroups"]).iter();
            let own = groups.filter(|it| it["presetName"].as_str().is_some_and(|it| expression.is_named(it)));
            own.flat_map(|it| items(&it["binds"])).filter_map(|it| bind(it, ("mesh", mesh.index()), 100.0)).collect()
        }
        Some(Vrm::One(root)) => {
            let binds = items(&root["expressions"]["preset"][PRESETS[expression as usize]]["morphTargetBinds"]);
            binds.iter().filter_map(|it| bind(it, ("node", node), 1.0)).collect()
        }
        None => by_names(mesh, expression),
    })
}

fn by_names(mesh: &gltf::Mesh, expression: Expression) -> Vec<(usize, f32)> {
    let extras: Value = mesh.extras().as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
    let plain = |name: &Value| name.as_str().unwrap_or("").to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let names: Vec<String> = items(&extras["targetNames"]).iter().map(plain).collect();
    if let Some(own) = names.iter().position(|name| expression.is_named(name)) {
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
