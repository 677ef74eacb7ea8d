//! A lesson file: JSON with one lesson and the hand size that it is for.

use serde::{Deserialize, Serialize};

use super::saved::format1::SavedScript;
use super::saved::format2::SavedLesson;
use super::saved::{format_of, parse};
use super::text;
use crate::error::Error;
use crate::piano::HandSpan;
use crate::script::Lesson;

pub const EXTENSION: &str = "handoscope";
const FORMAT: u64 = 2;
const KIND: &str = "Handoscope lesson";

/// What a lesson file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct LessonFile {
    pub lesson: Lesson,
    pub span: HandSpan,
}

#[derive(Deserialize)]
struct Format1 {
    hand_span_mm: f32,
    /// In seconds.
    looped: Option<(f64, f64)>,
    script: SavedScript,
}

#[derive(Serialize, Deserialize)]
struct Format2 {
    kind: String,
    format: u64,
    hand_span_mm: f32,
    lesson: SavedLesson,
}

/// Whether the file says that it is a lesson. One that is cut off or damaged must say so near its start.
pub fn is_lesson(bytes: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Header {
        kind: Option<String>,
    }
    let start = text::decode(&bytes[..bytes.len().min(256)]);
    if !start.trim_start().starts_with('{') {
        return false;
    }
    match serde_json::from_str::<Header>(&text::decode(bytes)) {
        Ok(header) => header.kind.as_deref() == Some(KIND),
        Err(_) => start.contains(KIND) || format!(r#"{{"kind":"{KIND}"#).starts_with(&start),
    }
}

impl LessonFile {
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let file = Self::from_text(&text::decode(bytes));
        file.map_err(|error| error.explaining("this lesson cannot be opened"))
    }

    fn from_text(text: &str) -> Result<Self, Error> {
        if format_of(text, FORMAT)? < 2 {
            let Format1 { hand_span_mm, looped, script } = parse(text)?;
            let lesson = script.migrate(looped.map(|(start_s, end_s)| start_s..end_s))?;
            return Ok(Self { lesson, span: HandSpan::clamped(hand_span_mm) });
        }
        let Format2 { hand_span_mm, lesson, .. } = parse(text)?;
        Ok(Self { lesson: lesson.restore()?, span: HandSpan::clamped(hand_span_mm) })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let lesson = SavedLesson::of(&self.lesson);
        let file = Format2 { kind: KIND.into(), format: FORMAT, hand_span_mm: self.span.mm(), lesson };
        serde_json::to_vec(&file).expect("plain data is valid JSON")
    }
}
