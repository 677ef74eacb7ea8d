//! The choices that a beam search has made, as a tree, and the path through it that is best so far.

/// A place in the tree.
pub type Node = usize;

pub struct Trail<T> {
    /// Each choice, with the node before it.
    nodes: Vec<(Node, T)>,
    /// The best path's node at each step.
    best: Vec<Node>,
}

impl<T: Copy> Trail<T> {
    pub fn new() -> Self {
        Self { nodes: Vec::new(), best: Vec::new() }
    }

    /// Adds a choice after `parent`, which is ignored at the first step.
    pub fn push(&mut self, parent: Node, choice: T) -> Node {
        self.nodes.push((parent, choice));
        self.nodes.len() - 1
    }

    /// Makes the best path the one that ends in `node` after `steps` choices.
    pub fn prefer(&mut self, mut node: Node, steps: usize) {
        self.best.resize(steps, Node::MAX);
        for slot in self.best.iter_mut().rev() {
            if std::mem::replace(slot, node) == node {
                break;
            }
            node = self.nodes[node].0;
        }
    }

    /// The best path's choice at a step, if it has got that far.
    pub fn choice(&self, step: usize) -> Option<T> {
        self.best.get(step).map(|&node| self.nodes[node].1)
    }

    pub fn choices(&self) -> impl Iterator<Item = T> {
        self.best.iter().map(|&node| self.nodes[node].1)
    }
}
