//! One step of Catmull-Clark subdivision, for whatever the vertices carry.

use std::collections::BTreeMap;

use nalgebra::SVector;

/// The indices of four points, in order around a face.
pub type Quad = [u32; 4];

/// Splits each quad into four, and smooths. The old points keep their indices, and those on an open rim their places.
pub fn subdivide<const N: usize>(points: &[SVector<f32, N>], quads: &[Quad]) -> (Vec<SVector<f32, N>>, Vec<Quad>) {
    let at = |index: u32| points[index as usize];
    let sides = |quad: &Quad| [0, 1, 2, 3].map(|i| (quad[i].min(quad[(i + 1) % 4]), quad[i].max(quad[(i + 1) % 4])));
    let faces: Vec<_> =
        quads.iter().map(|quad| quad.iter().map(|&corner| at(corner)).sum::<SVector<f32, N>>() / 4.0).collect();
    let mut edges: BTreeMap<(u32, u32), Vec<usize>> = BTreeMap::new();
    for (face, quad) in quads.iter().enumerate() {
        for side in sides(quad) {
            edges.entry(side).or_default().push(face);
        }
    }

    // For each old point: the sum of its neighbours and faces, their number, and whether it is on the rim.
    let mut around = vec![(SVector::zeros(), 0.0_f32, false); points.len()];
    let mut on_edges = Vec::with_capacity(edges.len());
    for (&(a, b), beside) in &edges {
        let face_mean = beside.iter().map(|&face| faces[face]).sum::<SVector<f32, N>>() / beside.len() as f32;
        let middle = (at(a) + at(b)) / 2.0;
        let is_rim = beside.len() == 1;
        on_edges.push(if is_rim { middle } else { (middle + face_mean) / 2.0 });
        for (end, other) in [(a, b), (b, a)] {
            let (sum, count, is_on_rim) = &mut around[end as usize];
            *sum = *sum + at(other) + face_mean;
            *count += 1.0;
            *is_on_rim |= is_rim;
        }
    }
    let moved = points.iter().zip(around).map(|(&point, (sum, count, is_rim))| {
        if is_rim || count == 0.0 { point } else { (point * (count - 2.0) + sum / count) / count }
    });

    let edge_index: BTreeMap<_, _> = edges.keys().copied().zip(points.len() as u32..).collect();
    let children = quads.iter().zip((points.len() + edges.len()) as u32..).flat_map(|(quad, middle)| {
        let on = sides(quad).map(|side| edge_index[&side]);
        [0, 1, 2, 3].map(|i| [quad[i], on[i], middle, on[(i + 3) % 4]])
    });
    (moved.chain(on_edges).chain(faces).collect(), children.collect())
}
