//! The back pointers of the search.
//!
//! Each path keeps only its latest choice, as a node that points to the choice before. The nodes form a tree. The best
//! path is kept written out, so that the search can look up its earlier choices in constant time.

use crate::fingering::strike::Assignment;

pub type NodeId = u32;

#[derive(Clone, Copy)]
struct Node {
    parent: NodeId,
    note: u32,
    assignment: Assignment,
}

#[derive(Default)]
pub struct Trail {
    nodes: Vec<Node>,
    /// The best path's node for each note.
    best: Vec<NodeId>,
}

impl Trail {
    /// The parent of each hand's first note.
    pub const ROOT: NodeId = NodeId::MAX;

    pub fn push(&mut self, parent: NodeId, note: usize, assignment: Assignment) -> NodeId {
        self.nodes.push(Node { parent, note: note as u32, assignment });
        self.nodes.len() as NodeId - 1
    }

    /// Makes the hands' paths to these `nodes`, which have `length` notes together, the best. Each is traced back
    /// only as far as it differs from the previous best.
    pub fn set_best(&mut self, nodes: [NodeId; 2], length: usize) {
        self.best.resize(length, Self::ROOT);
        for mut id in nodes {
            while let Some(node) = self.nodes.get(id as usize)
                && std::mem::replace(&mut self.best[node.note as usize], id) != id
            {
                id = node.parent;
            }
        }
    }

    /// The best path's choice for the note at `index`, if the path is that long.
    pub fn best(&self, index: usize) -> Option<Assignment> {
        self.best.get(index).map(|&id| self.nodes[id as usize].assignment)
    }
}
