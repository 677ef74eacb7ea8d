//! MakeHuman's right hand, smoothed, bound to our bones and dressed in a sleeve.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::OnceLock;

use nalgebra::SVector;
use serde::Deserialize;

use super::bind::{MODELLED_HAND, bind_pose};
use super::complexion::{self, HandVertex, NO_NAIL, Nails};
use super::subdivide::{Quad, subdivide};
use super::triangles::{Mesh, strongest_bones};
use crate::piano::Finger;
use crate::rig::{Bone, Vec3};

/// Whether the hand's mesh is subdivided. The smooth one has four times as many faces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Coarse,
    Smooth,
}

/// `assets/hand.json`.
#[derive(Deserialize)]
struct Asset {
    vertices: Vec<[f32; 3]>,
    quads: Vec<Quad>,
    nail_quads: Vec<usize>,
    weights: BTreeMap<String, Vec<(usize, f32)>>,
}

/// A position, then a weight for each bone.
type Point = SVector<f32, { 3 + Bone::COUNT }>;

/// The right hand in its bind pose, in millimetres. It is built on first use.
pub fn hand(detail: Detail) -> &'static Mesh<HandVertex> {
    static MESHES: [OnceLock<Mesh<HandVertex>>; 2] = [OnceLock::new(), OnceLock::new()];
    MESHES[detail as usize].get_or_init(|| build(detail))
}

fn build(detail: Detail) -> Mesh<HandVertex> {
    let asset: Asset =
        serde_json::from_str(include_str!("../../assets/hand.json")).expect("the embedded hand is valid");
    let mut points: Vec<Point> =
        asset.vertices.iter().map(|position| Point::from_fn(|i, _| *position.get(i).unwrap_or(&0.0))).collect();
    for (name, weights) in &asset.weights {
        for &(vertex, weight) in weights {
            points[vertex][3 + our_bone(name).index()] += weight;
        }
    }
    let nail_corners = asset.nail_quads.iter().flat_map(|&quad| asset.quads[quad]);
    let nails = Nails::around(nail_corners.map(|corner| Vec3::from(asset.vertices[corner as usize])));
    let mut quads = asset.quads;
    quads.retain(|quad| quad.iter().any(|&corner| points[corner as usize][1] > HIDDEN_BELOW_MM));
    // The coarse hand has its corners on the smooth one.
    let (corners, (points, smooth)) = (points.len(), subdivide(&points, &quads));
    let (count, quads) = if detail == Detail::Smooth { (points.len(), &smooth) } else { (corners, &quads) };

    let mut positions: Vec<Vec3> = points.iter().map(|point| point.fixed_rows::<3>(0).into()).collect();
    let plain = normals(&positions, &smooth);
    for (position, normal) in positions.iter_mut().zip(plain) {
        *position += normal * complexion::relief_mm(*position, normal);
    }
    let vertex = |((point, &position), normal): ((&Point, &Vec3), Vec3)| {
        let (bones, weights) = strongest_bones(point.iter().skip(3).copied().enumerate());
        let strongest = Bone::all().nth(bones[0] as usize).unwrap_or(Bone::Hand);
        let [complexion, marks] = complexion::paint(position, normal, strongest, &nails);
        HandVertex { position: position.into(), normal: normal.into(), bones, weights, complexion, marks }
    };
    let vertices = points.iter().zip(&positions).zip(normals(&positions, &smooth)).take(count).map(vertex).collect();
    let mut mesh =
        Mesh { vertices, triangles: quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect() };
    add_sleeve(&mut mesh);
    mesh
}

/// The asset has bones for the palm and the forearm's twist, which ours take over.
fn our_bone(name: &str) -> Bone {
    let phalanx = Finger::ALL.into_iter().find_map(|finger| {
        let number: usize = name.strip_prefix(&finger.name().to_lowercase())?.parse().ok()?;
        Some(Bone::Phalanx { finger, index: number.checked_sub(1)? })
    });
    phalanx.unwrap_or(if matches!(name, "elbow" | "forearm_twist") { Bone::Forearm } else { Bone::Hand })
}

fn normals(positions: &[Vec3], quads: &[Quad]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::zeros(); positions.len()];
    for quad in quads {
        let [a, b, c, d] = quad.map(|corner| positions[corner as usize]);
        for &corner in quad {
            sums[corner as usize] += (c - a).cross(&(d - b));
        }
    }
    sums.iter().map(|sum| sum.try_normalize(1e-9).unwrap_or_else(Vec3::z)).collect()
}

/// Skin further up the arm than this is inside the sleeve.
const HIDDEN_BELOW_MM: f32 = -62.0;
const SIDES: usize = 28;

/// Adds a shirt cuff and a dark sleeve, so that the arm is not cut off.
fn add_sleeve(mesh: &mut Mesh<HandVertex>) {
    // Each ring: its distance from the wrist, its half width, and how deep its folds are.
    let cuff = [(56.0, 22.0, 0.0), (48.0, 29.0, 0.0), (49.0, 30.5, 0.0), (52.0, 31.0, 0.0), (80.0, 33.0, 0.0)];
    let hem = [(70.0, 29.0, 0.0), (63.0, 34.0, 0.0), (64.5, 36.0, 0.0), (70.0, 36.5, 0.2)];
    let arm =
        (1..=16).map(|ring| (74.0 + 12.0 * ring as f32, 36.8 + 0.65 * ring as f32, (0.35 * ring as f32).min(1.7)));
    let elbow = [(282.0, 42.0, 1.0), (296.0, 32.0, 0.5), (304.0, 14.0, 0.0)];
    tube(mesh, &cuff, 1.0);
    tube(mesh, &hem.into_iter().chain(arm).chain(elbow).collect::<Vec<_>>(), 2.0);
}

fn tube(mesh: &mut Mesh<HandVertex>, rings: &[(f32, f32, f32)], material: f32) {
    let forearm = bind_pose(Bone::Forearm);
    let at = |ring: usize, side: f32| {
        let (back_mm, half_mm, fold_mm) = rings[ring.min(rings.len() - 1)];
        let angle = TAU * side / SIDES as f32;
        let radius = half_mm + fold_mm * (0.11 * back_mm + 2.2 * (2.0 * angle + 0.02 * back_mm).sin() + angle).sin();
        Vec3::new(radius * angle.cos() + 1.0, MODELLED_HAND.forearm_mm - back_mm, 0.94 * radius * angle.sin())
    };
    let vertex = |ring: usize, side: f32| {
        let normal = (at(ring, side + 1.0) - at(ring, side - 1.0))
            .cross(&(at(ring + 1, side) - at(ring.saturating_sub(1), side)));
        HandVertex {
            position: forearm.transform_point(&at(ring, side).into()).into(),
            normal: (forearm * normal.normalize()).into(),
            bones: [Bone::Forearm.index() as f32; 4],
            weights: [1.0, 0.0, 0.0, 0.0],
            complexion: [0.0, 0.0, material, 0.0],
            marks: [0.0, NO_NAIL, 0.0, 0.0],
        }
    };
    mesh.loft((0..rings.len()).map(|ring| std::array::from_fn::<_, SIDES, _>(|side| vertex(ring, side as f32))));
}
