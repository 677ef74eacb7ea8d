//! The bones of one forearm and hand, and their hierarchy.

use crate::piano::Finger;

/// A bone of a forearm or a hand, on either side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bone {
    /// From the elbow to the wrist.
    Forearm,
    /// From the wrist to the knuckles.
    Hand,
    /// One of a digit's three bones.
    Phalanx {
        /// The digit.
        finger: Finger,
        /// 0 at the knuckle, and 2 at the tip.
        index: usize,
    },
}

impl Bone {
    /// The forearm, the hand, and three bones for each digit.
    pub const COUNT: usize = 17;

    /// Every bone in order of index, which puts each after its parent.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT).map(Self::at)
    }

    /// The reverse of [`Self::index`].
    pub(crate) fn at(index: usize) -> Self {
        match index {
            0 => Self::Forearm,
            1 => Self::Hand,
            _ => Self::Phalanx { finger: Finger::ALL[(index - 2) / 3], index: (index - 2) % 3 },
        }
    }

    /// Its place in an array of bones.
    pub fn index(self) -> usize {
        match self {
            Self::Forearm => 0,
            Self::Hand => 1,
            Self::Phalanx { finger, index } => 2 + 3 * finger.index() + index,
        }
    }

    /// The bone that carries it. The forearm has none.
    pub fn parent(self) -> Option<Self> {
        match self {
            Self::Forearm => None,
            Self::Hand => Some(Self::Forearm),
            Self::Phalanx { index: 0, .. } => Some(Self::Hand),
            Self::Phalanx { finger, index } => Some(Self::Phalanx { finger, index: index - 1 }),
        }
    }

    /// Its name in Unity's humanoid, without the side.
    pub fn name(self) -> String {
        match self {
            Self::Forearm => "LowerArm".into(),
            Self::Hand => "Hand".into(),
            Self::Phalanx { finger, index } => {
                format!("{}{}", finger.name(), ["Proximal", "Intermediate", "Distal"][index])
            }
        }
    }
}
