//! What an export cannot do as it was asked.

use super::format::{Format, FormatKind};
use super::lettering::missing_letters;
use super::options::{Direction, ExportOptions, Soundtrack};
use super::source::ExportSource;
use crate::piano::Hand;
use crate::render::{Background, Keyboard, Shown, View};

/// A sentence for each option that has no effect, or not the one that its name suggests.
pub fn warnings(source: &ExportSource, format: Format, options: &ExportOptions) -> Vec<String> {
    let end_s = source.piece.end_s();
    let look = &options.look;
    let is_still = format == Format::Png;
    let last_s = if is_still { Some(options.at_s) } else { options.to_s.or(options.from_s) };
    let is_past = last_s.is_some_and(|last_s| last_s > end_s + options.ring_out_s + 2.0)
        || !is_still && options.from_s >= Some(end_s);
    let mut warnings = Vec::new();
    if is_past && format.kind() != FormatKind::Fingering {
        let what = if is_still { "the moment is" } else { "the range goes" };
        warnings.push(format!("{what} past the end of the piece, which is at {end_s:.1} s"));
    }
    for (time_s, gesture) in &options.gestures {
        let during_s = *time_s..time_s + gesture.duration_s();
        if !gesture.footwork.is_empty() && source.piece.notes.iter().any(|note| during_s.contains(&note.onset_s)) {
            warnings.push(format!("a note puts the pianist back on the bench during the gesture at {time_s} s"));
        } else if options.to_s.is_some_and(|to_s| *time_s >= to_s) {
            warnings.push(format!("the gesture at {time_s} s comes after the range"));
        }
    }
    if format.kind() != FormatKind::Picture {
        return warnings;
    }
    let missing = missing_letters(&options.title);
    warnings.extend((!missing.is_empty()).then(|| format!("the title's font has no {missing}, so boxes stand there")));
    let is_wide = look.view == View::Pianist && !options.direction.cuts();
    let is_close = matches!(look.view, View::CloseUp | View::Side) && !options.direction.cuts();
    let is_recorded = format.is_video() && matches!(options.soundtrack, Soundtrack::Recording(_));
    let is_clear = look.background == Background::Transparent && options.backdrop.is_none();
    let has_keys = look.shown != Shown::Hands;
    let has_notes = |hand| source.choices().iter().flatten().any(|choice| choice.hand == hand);
    let is_late =
        matches!(&options.soundtrack, Soundtrack::Recording(it) if it.offset_s >= options.to_s.unwrap_or(end_s));
    let other_hand = source.hands().only().map(Hand::other).filter(|_| options.only.is_none());
    let cases = [
        (is_recorded && is_late, "the audio file begins after the last note that is shown; its offset is in seconds"),
        (
            other_hand.is_some_and(has_notes),
            "the file gives notes to both hands, so both play; to silence one, use --only, or Played by in Export",
        ),
        (
            is_clear && format == Format::Mp4,
            "an MP4 cannot be transparent, so it has the studio behind it; a .webm or a .mov file can",
        ),
        (
            is_clear && format == Format::Gif && (look.see_through || options.fade_s > 0.0),
            "a GIF's pixels are clear or solid, so nothing fades or shows through",
        ),
        (is_wide && look.keyboard != Keyboard::Follow, "the whole pianist always has 88 keys"),
        (is_wide && look.note_names, "the view of the whole pianist has no note names"),
        (is_close && look.keyboard == Keyboard::Keys88, "this view follows the hands, and does not show all 88 keys"),
        (!has_keys && look.see_through, "with hands alone, there are no keys to see through them"),
        (
            options.direction == Direction::Automatic && look.standpoint.is_some(),
            "the automatic camera chooses its own views",
        ),
        (is_recorded && options.only.is_some(), "the audio file is played as it is, with both hands"),
        (is_recorded && options.has_count_in, "with an audio file, the count-in is seen and not heard"),
        (options.only.is_some_and(|hand| !has_notes(hand)), "that hand has no notes in this piece"),
    ];
    warnings.extend(cases.into_iter().filter(|case| case.0).map(|case| case.1.into()));
    warnings
}
