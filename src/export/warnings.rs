//! What an export cannot do as it was asked.

use std::ops::Range;

use super::format::Format;
use super::options::{Export, Passage, Soundtrack, Stage, VideoOptions};
use super::source::ExportSource;
use super::typesetting::missing_letters;
use crate::piano::Hand;
use crate::render::{Background, Keyboard, Shown, View};

/// An export may go on for this long after the ring-out before that looks like a mistake.
const SPARE_S: f64 = 2.0;
/// No walk on or off lasts longer.
const MAX_WALK_S: f64 = 30.0;

/// A sentence for each option that has no effect, or not the one that its name suggests.
pub fn warnings(source: &ExportSource, format: Format, export: &Export) -> Vec<String> {
    let end_s = source.piece.end_s();
    let busy_s = export.stage().map_or(end_s, |stage| {
        let ends_s = stage.gestures.iter().map(|(time_s, gesture)| time_s + gesture.duration_s());
        if stage.mirroring.is_some() { f64::INFINITY } else { ends_s.fold(end_s, f64::max) }
    });
    let is_late = |time_s: f64, passage: Passage| time_s > busy_s + passage.ring_out_s + SPARE_S;
    let past = |what: &str| format!("{what} past the end of the piece, which is at {end_s:.1} s");
    let of_passage = |passage: Passage| {
        let is_past = passage.from_s >= Some(busy_s) || passage.to_s.is_some_and(|to_s| is_late(to_s, passage));
        is_past.then(|| past("the range goes"))
    };
    let span_s = |passage: Passage| passage.from_s.unwrap_or(0.0)..passage.to_s.unwrap_or(end_s + passage.ring_out_s);
    // A film that cannot be read is refused by the export itself.
    let of_film = |span_s: Range<f64>| {
        let stage = export.stage()?;
        let [before_s, after_s] = [stage.walks_on, stage.walks_off].map(|walks| f64::from(walks) * MAX_WALK_S);
        stage.mirroring.as_ref()?.warning(span_s.start - before_s..span_s.end + after_s).ok()?
    };
    let mut warnings = Vec::new();
    match export {
        Export::Score(_) => {}
        Export::Motion(motion) => {
            warnings.extend(of_passage(motion.passage).or_else(|| of_film(span_s(motion.passage))));
            warnings.extend(of_gestures(source, &motion.stage, motion.passage));
            if motion.stage.moves_body() && !motion.has_body(format, source.character.is_some()) {
                warnings.push("the rig has no body, so nobody walks or gestures".into());
            }
            if format == Format::Vrma && source.is_duet() {
                warnings.push("a VRM animation holds one figure, so the secondo is left out".into());
            }
        }
        Export::Still(still) => {
            warnings.extend(is_late(still.at_s, Passage::default()).then(|| past("the moment is")));
            warnings.extend(of_film(still.at_s..still.at_s));
            warnings.extend(of_pictures(source, format, &still.video()));
        }
        Export::Video(video) => {
            warnings.extend(of_passage(video.passage).or_else(|| of_film(span_s(video.passage))));
            warnings.extend(of_pictures(source, format, video));
        }
    }
    warnings
}

fn of_gestures(source: &ExportSource, stage: &Stage, passage: Passage) -> Vec<String> {
    let mut warnings = Vec::new();
    for (time_s, gesture) in &stage.gestures {
        let during_s = *time_s..time_s + gesture.duration_s();
        let needs_rest = !gesture.footwork.is_empty() && !gesture.is_dance();
        if needs_rest && source.piece.notes.iter().any(|note| during_s.contains(&note.onset_s)) {
            warnings.push(format!("a note puts the pianist back on the bench during the gesture at {time_s} s"));
        } else if passage.to_s.is_some_and(|to_s| *time_s >= to_s) {
            warnings.push(format!("the gesture at {time_s} s comes after the range"));
        }
    }
    warnings
}

fn of_pictures(source: &ExportSource, format: Format, options: &VideoOptions) -> Vec<String> {
    let (picture, look, passage) = (&options.picture, &options.picture.look, options.passage);
    let mut warnings = of_gestures(source, &picture.stage, passage);
    let missing = missing_letters(&options.title);
    warnings.extend(
        (!missing.is_empty())
            .then(|| format!("no font on this computer has the title's {missing}, so boxes stand there")),
    );
    let cuts = options.has_cuts();
    let is_wide = look.view.is_of_figure() && !cuts;
    let is_close = matches!(look.view, View::CloseUp | View::Side) && !cuts;
    let has_audio_file = format.has_sound() && matches!(options.soundtrack, Soundtrack::AudioFile { .. });
    let is_clear = look.background == Background::Transparent && picture.backdrop.is_none();
    let has_pedal_view = look.view == View::Pedals || options.cuts.iter().any(|cut| cut.view == View::Pedals);
    let has_keys = look.shown != Shown::Hands;
    let has_notes = |hand| source.choices().iter().flatten().any(|choice| choice.hand == hand);
    let last_s = passage.to_s.unwrap_or(source.piece.end_s());
    let is_late = matches!(options.soundtrack, Soundtrack::AudioFile { offset_s, .. } if offset_s >= last_s);
    let has_lead_in = options.is_excerpt || passage.from_s.is_none();
    let other_hand = source.hands().only().map(Hand::other).filter(|_| picture.only.is_none());
    let cases = [
        (
            has_audio_file && is_late,
            "the audio file begins after the last note that is shown; its offset is in seconds",
        ),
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
        (
            look.glow && look.background == Background::Green,
            "a glow cannot be keyed out of green; a transparent background keeps it",
        ),
        (!has_keys && look.see_through, "with hands alone, there are no keys to see through them"),
        (cuts && look.standpoint.is_some(), "a camera that cuts has its own views"),
        (options.cuts.iter().any(|cut| cut.at_s >= last_s), "a shot begins after the last note that is shown"),
        (has_pedal_view && look.shown != Shown::Piano, "the pedals are drawn only with the whole piano"),
        (options.has_count_in && !has_lead_in, "only an excerpt has a count-in before a passage within the piece"),
        (has_audio_file && picture.only.is_some(), "the audio file is played as it is, with both hands"),
        (has_audio_file && options.has_count_in, "with an audio file, the count-in is seen and not heard"),
        (
            has_audio_file && picture.stage.has_applause,
            "applause is added only to the piano's sound, not to an audio file",
        ),
        (picture.only.is_some_and(|hand| !has_notes(hand)), "that hand has no notes in this piece"),
    ];
    warnings.extend(cases.into_iter().filter(|case| case.0).map(|case| case.1.into()));
    warnings
}
