//! The names of a duet's joints in a motion file.

/// What goes before the joints' names of the figure at `index` of a frame. The primo's are a soloist's.
pub fn joint_prefix(index: usize) -> &'static str {
    if index == 0 { "" } else { "Secondo" }
}
