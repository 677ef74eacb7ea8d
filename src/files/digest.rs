//! Telling whether a file still holds what was last read from it or written to it.

use serde::{Deserialize, Serialize};

/// The XXH3 hash of a file's bytes. Projects store it, so the algorithm never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest(u64);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(bytes))
    }
}

impl From<Digest> for u64 {
    fn from(digest: Digest) -> Self {
        digest.0
    }
}
