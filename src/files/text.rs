//! Bytes to text, in whatever encoding an editor or a spreadsheet saved them.

use super::Fault;

/// The text, with `\n` for every kind of line end.
pub fn decode(bytes: &[u8]) -> Result<String, Fault> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks::<2>().0.iter().map(|&pair| unit(pair));
        char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>()
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=127, 0, 1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, 0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => {
            let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
            // What is not UTF-8 is an old code page, and only titles and comments can show which.
            str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(|&b| char::from(b)).collect(), str::to_owned)
        }
    };
    if text.contains('\0') {
        return Err(Fault::whole("it is not in a format that Handoscope reads"));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// A MIDI note number from a name such as `C4`, `F#4`, `Bb3` or `E♭5`. Middle C is C4.
pub fn pitch_from_name(name: &str) -> Option<u8> {
    let mut characters = name.chars();
    let letter = "C D EF G A B".find(characters.next().filter(char::is_ascii_alphabetic)?.to_ascii_uppercase())?;
    let (signs, octave) = characters.as_str().split_at(characters.as_str().find(|c: char| c == '-' || c.is_ascii_digit())?);
    let shift = signs.chars().take(4).try_fold(0, |shift, sign| match sign {
        '#' | '♯' => Some(shift + 1),
        'x' => Some(shift + 2),
        'b' | 'B' | '♭' => Some(shift - 1),
        '♮' => Some(shift),
        _ => None,
    })?;
    let pitch = 12 * (i32::from(octave.parse::<i8>().ok()?) + 1) + letter as i32 + shift;
    u8::try_from(pitch).ok().filter(u8::is_ascii)
}

/// Somebody's text, made fit to stand in a message: short, quoted and free of control characters.
pub fn quoted(text: &str) -> String {
    const MOST: usize = 40;
    let shown: String = text.chars().take(MOST).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}
