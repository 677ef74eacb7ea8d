//! The most that is read. Each limit lies far above real music, and keeps a damaged or hostile file
//! from taking the machine's time and memory.

use super::Fault;
use crate::piano::Piece;

pub const FILE_BYTES: usize = 128 << 20;
pub const NOTES: usize = 1_000_000;
pub const DURATION_S: f64 = 24.0 * 3600.0;

pub fn check_bytes(count: usize) -> Result<(), Fault> {
    if count > FILE_BYTES {
        return Err(Fault::whole(format!("it is larger than the limit of {} MiB", FILE_BYTES >> 20)));
    }
    Ok(())
}

pub fn check_notes(count: usize) -> Result<(), Fault> {
    if count > NOTES {
        return Err(Fault::whole(format!("it has more than the limit of {NOTES} notes")));
    }
    Ok(())
}

pub fn check_piece(piece: &Piece) -> Result<(), Fault> {
    if piece.end_s() > DURATION_S {
        return Err(Fault::whole(format!("it lasts longer than the limit of {} hours", DURATION_S / 3600.0)));
    }
    check_notes(piece.notes.len())
}
