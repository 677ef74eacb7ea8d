//! Whether a video file is whole. ffmpeg can end with success after it has failed to write its last bytes.
//!
//! Each container states the length of its outermost parts, and ffmpeg fills those in last.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::format::Format;

/// The longest header of a part, in either container.
const HEADER_BYTES: usize = 16;
/// The name of the part that ffmpeg completes last: an MP4's or a QuickTime file's index, and a WebM file's segment.
const INDEX: [u8; 4] = *b"moov";
const SEGMENT: [u8; 4] = [0x18, 0x53, 0x80, 0x67];

/// A part's name, and its length in bytes with its header.
type Part = ([u8; 4], u64);

/// Whether the file's parts fill it exactly, and the last to be completed is among them.
pub fn is_whole(path: &Path, format: Format) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let file_bytes = file.metadata()?.len();
    let (mut at, mut is_completed) = (0, false);
    while at < file_bytes {
        let mut header = Vec::new();
        file.seek(SeekFrom::Start(at))?;
        (&file).take(HEADER_BYTES as u64).read_to_end(&mut header)?;
        let part = if format == Format::WebM { ebml_element(&header) } else { mp4_box(&header) };
        let Some((name, bytes)) = part else { return Ok(false) };
        is_completed |= [INDEX, SEGMENT].contains(&name);
        at = at.saturating_add(bytes);
    }
    Ok(is_completed && at == file_bytes)
}

/// A length of 1 says that one of 64 bits follows the name. One of 0 has not been filled in.
fn mp4_box(header: &[u8]) -> Option<Part> {
    let (&length, rest) = header.split_first_chunk()?;
    let (&name, rest) = rest.split_first_chunk()?;
    let bytes = match u32::from_be_bytes(length) {
        1 => u64::from_be_bytes(*rest.first_chunk()?),
        bytes => bytes.into(),
    };
    (bytes > 0).then_some((name, bytes))
}

/// The length's leading zeros say how many more bytes it has. One that has not been filled in is longer than any file.
fn ebml_element(header: &[u8]) -> Option<Part> {
    let (&name, rest) = header.split_first_chunk()?;
    let width = 1 + rest.first().filter(|&&first| first != 0)?.leading_zeros() as usize;
    let marked = rest.get(..width)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    Some((name, (name.len() + width) as u64 + (marked ^ 1 << (7 * width))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_with_lengths_of_64_bits_is_whole_until_it_is_cut_anywhere() {
        let mp4 = b"\0\0\0\x08ftyp\0\0\0\x01mdat\0\0\0\0\0\0\0\x12ab\0\0\0\x09moovc".as_slice();
        let webm = b"\x1A\x45\xDF\xA3\x81a\x18\x53\x80\x67\x01\0\0\0\0\0\0\x02bc".as_slice();
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        for (format, bytes) in [(Format::ProRes, mp4), (Format::WebM, webm)] {
            for kept in 0..=bytes.len() {
                std::fs::write(&path, &bytes[..kept]).unwrap();
                assert_eq!(is_whole(&path, format).unwrap(), kept == bytes.len(), "{format:?}, {kept}");
            }
        }
    }
}
