//! The indexed triangle mesh that every shape is made into, and the tying of a vertex to its bones.

/// Triangles that share vertices of type `V`.
#[derive(Clone, Debug, Default)]
pub struct Mesh<V> {
    pub vertices: Vec<V>,
    /// Indices of vertices, counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl<V> Mesh<V> {
    /// The `value` of each vertex.
    pub fn each<T>(&self, value: impl Fn(&V) -> T) -> Vec<T> {
        self.vertices.iter().map(value).collect()
    }

    /// Adds a tube of rings, closed at the last. Each runs counter-clockwise seen from that end.
    pub fn loft<const N: usize>(&mut self, rings: impl IntoIterator<Item = [V; N]>) {
        let first = self.vertices.len() as u32;
        let count = N as u32;
        self.vertices.extend(rings.into_iter().flatten());
        let last = self.vertices.len() as u32 - count;
        for ring in (first..last).step_by(N) {
            for (a, b) in (0..count).map(|i| (ring + i, ring + (i + 1) % count)) {
                self.triangles.extend([[a, b, b + count], [a, b + count, a + count]]);
            }
        }
        // The lid is cut across from its first side on. A fan would have long slivers, which are slow to draw.
        let across = |i: u32| [[i, i + 1, (count + 1 - i) % count], [i + 1, count - i, (count + 1 - i) % count]];
        let lid = (1..count).flat_map(across).take(N - 2);
        self.triangles.extend(lid.map(|triangle| triangle.map(|corner| last + corner)));
    }
}

/// The four strongest bones among `shares`, in which a bone may come more than once, and their weights, which sum to 1.
pub fn strongest_bones(shares: impl IntoIterator<Item = (usize, f32)>) -> ([f32; 4], [f32; 4]) {
    let mut merged: Vec<(usize, f32)> = Vec::with_capacity(8);
    for (bone, share) in shares.into_iter().filter(|&(_, share)| share > 0.0) {
        match merged.iter_mut().find(|own| own.0 == bone) {
            Some(own) => own.1 += share,
            None => merged.push((bone, share)),
        }
    }
    merged.sort_by(|a, b| b.1.total_cmp(&a.1));
    merged.resize(4, (0, if merged.is_empty() { f32::EPSILON } else { 0.0 }));
    let total: f32 = merged.iter().map(|own| own.1).sum();
    (std::array::from_fn(|index| merged[index].0 as f32), std::array::from_fn(|index| merged[index].1 / total))
}
