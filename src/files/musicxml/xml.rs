//! XML within limits, and short ways to look into it. No DTD or other file is ever fetched.

use std::ops::Range;
use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};

use crate::error::Error;
use crate::files::limits;

pub fn parse(text: &str) -> Result<Document<'_>, Error> {
    check_shape(text)?;
    let options = ParsingOptions { allow_dtd: true, nodes_limit: limits::MAX_XML_NODES, ..ParsingOptions::default() };
    let worded = |error: &roxmltree::Error| match error {
        roxmltree::Error::NodesLimitReached => {
            Error::over_limit(format!("it has more than the limit of {} XML nodes", limits::MAX_XML_NODES))
        }
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            error_at(text, text.len(), "the XML is cut short")
        }
        _ => Error::invalid_at(format!("line {}", error.pos().row), format!("the XML is damaged: {error}")),
    };
    Document::parse_with_options(text, options).map_err(|error| worded(&error).because(error))
}

/// The place of a byte in `text`, such as "line 3".
pub fn line_at(text: &str, byte: usize) -> String {
    format!("line {}", 1 + text[..byte].matches('\n').count())
}

fn error_at(text: &str, byte: usize, cause: impl std::fmt::Display) -> Error {
    Error::invalid_at(line_at(text, byte), cause)
}

/// Refuses what would cost the parser its stack, or time and memory out of step with the file.
fn check_shape(text: &str) -> Result<(), Error> {
    if let Some(at) = text.find("<!ENTITY") {
        return Err(error_at(text, at, "it defines XML entities, which MusicXML has no use for"));
    }
    // For each open element, the namespaces that are declared on it and around it.
    let mut rest = text;
    let mut open = Vec::new();
    while let Some(start) = rest.find('<') {
        let at = text.len() - rest.len() + start;
        let tag = &rest[start..];
        let skipped = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
        if let Some((opening, closing)) = skipped.into_iter().find(|(opening, _)| tag.starts_with(opening)) {
            rest = tag[opening.len()..].split_once(closing).map_or("", |(_, after)| after);
            continue;
        }
        let (length, attributes) = measure_tag(tag);
        let inside = &tag[..length];
        let namespaces = open.last().unwrap_or(&0) + inside.matches("xmlns").count();
        if inside.starts_with("</") {
            open.pop();
        } else if !inside.starts_with("<!") && !inside.ends_with('/') {
            open.push(namespaces);
        }
        let counts = [
            (open.len(), limits::MAX_XML_DEPTH, "levels of nesting"),
            (attributes, limits::MAX_XML_ATTRIBUTES, "attributes"),
            (namespaces, limits::MAX_XML_NAMESPACES, "namespaces"),
        ];
        if let Some((_, most, what)) = counts.into_iter().find(|(count, most, _)| count > most) {
            let error = Error::over_limit(format!("an element has more than the limit of {most} {what}"));
            return Err(error.at(line_at(text, at)));
        }
        rest = &tag[length..];
    }
    Ok(())
}

/// The length of the tag that `text` begins with, without its `>`, and its number of attributes.
fn measure_tag(text: &str) -> (usize, usize) {
    let mut quote = None;
    let mut attributes = 0;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match (quote, byte) {
            (None, b'>') | (_, b'<') => return (at, attributes),
            (None, b'"' | b'\'') => {
                quote = Some(byte);
                attributes += 1;
            }
            (Some(opening), _) if opening == byte => quote = None,
            _ => {}
        }
    }
    (text.len(), attributes)
}

/// Text as XML holds it, without the characters that XML has no way to hold.
pub fn escaped(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), "");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// `text` with each range of `edits` replaced. An edit that begins within an earlier one is dropped.
pub fn with_edits(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(replaced, _)| replaced.start);
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for (replaced, added) in edits {
        if replaced.start >= copied {
            result.extend([&text[copied..replaced.start], &added]);
            copied = replaced.end;
        }
    }
    result + &text[copied..]
}

/// Ways to reach an element's children by name.
pub trait Element<'a>: Copy {
    /// The children of that name.
    fn all(self, name: &'static str) -> impl Iterator<Item = Self>;

    /// The text of the first child of that name, trimmed, unless there is none.
    fn text_of(self, name: &'static str) -> Option<&'a str>;

    /// The `number` attribute, which names a staff, or tells signs that overlap apart.
    fn numbered(self) -> Option<u8>;

    fn is_printed(self) -> bool;

    fn child(self, name: &'static str) -> Option<Self> {
        self.all(name).next()
    }

    fn number_of<T: FromStr>(self, name: &'static str) -> Option<T> {
        self.text_of(name)?.parse().ok()
    }
}

impl<'a> Element<'a> for Node<'a, 'a> {
    fn all(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.has_tag_name(name))
    }

    fn text_of(self, name: &'static str) -> Option<&'a str> {
        Some(self.child(name)?.text()?.trim()).filter(|text| !text.is_empty())
    }

    fn numbered(self) -> Option<u8> {
        self.attribute("number")?.parse().ok()
    }

    fn is_printed(self) -> bool {
        self.attribute("print-object") != Some("no")
    }
}
