//! The back pointers of a beam search.
//!
//! Each hypothesis keeps only its latest choice, as a node that points to the choice before. The
//! nodes form a tree. The path of the best hypothesis is kept written out, so that the search can
//! look up its earlier choices in constant time.

/// The index of a node in [`Backpointers`].
pub type NodeId = usize;

struct ChoiceNode<T> {
    parent: NodeId,
    choice: T,
}

/// The tree of a search's choices, with one level for each note.
pub struct Backpointers<T> {
    nodes: Vec<ChoiceNode<T>>,
    /// The best path's node for each note.
    best: Vec<NodeId>,
}

impl<T> Default for Backpointers<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), best: Vec::new() }
    }
}

impl<T: Copy> Backpointers<T> {
    /// Adds a choice after `parent`. The first note's `parent` is ignored.
    pub fn push(&mut self, parent: NodeId, choice: T) -> NodeId {
        self.nodes.push(ChoiceNode { parent, choice });
        self.nodes.len() - 1
    }

    /// Makes the path that ends in `node`, and has `length` choices, the best one. It is traced back
    /// only as far as it differs from the previous best.
    pub fn set_best(&mut self, mut node: NodeId, length: usize) {
        self.best.resize(length, NodeId::MAX);
        for slot in self.best.iter_mut().rev() {
            if std::mem::replace(slot, node) == node {
                break;
            }
            node = self.nodes[node].parent;
        }
    }

    /// The best path's choice for the note at `index`, if the path is that long.
    pub fn best_choice(&self, index: usize) -> Option<T> {
        self.best.get(index).map(|&node| self.nodes[node].choice)
    }

    pub fn best_choices(&self) -> impl Iterator<Item = T> {
        self.best.iter().map(|&node| self.nodes[node].choice)
    }
}
