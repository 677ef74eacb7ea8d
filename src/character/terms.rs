//! A character's own terms of use, as its file states them.

use serde_json::Value;

use super::document::{Document, Vrm, items};
use crate::system::message::{one_line, title};

/// A licence's address can be long, since it spells out each permission.
const MAX_CHARACTERS: usize = 1000;

/// What the author of a character allows.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// The character's own name, or nothing.
    pub title: String,
    /// Each thing that the file says, with what it is about.
    pub lines: Vec<(&'static str, String)>,
    /// Whether the file says that the character may not be passed on, as an exported glTF file would do.
    pub forbids_passing_on: bool,
}

/// What each line is about, its field in VRM 0 and in VRM 1, and what VRM 1 means if that is absent.
const FIELDS: [(&str, &str, &str, &str); 11] = [
    ("Author", "author", "authors", ""),
    ("Who may perform as it", "allowedUserName", "avatarPermission", "onlyAuthor"),
    ("Commercial use", "commercialUssageName", "commercialUsage", "personalNonProfit"),
    ("Credit", "", "creditNotation", "required"),
    ("Passing on", "", "allowRedistribution", "no"),
    ("Changes", "", "modification", "prohibited"),
    ("Violent use", "violentUssageName", "allowExcessivelyViolentUsage", "no"),
    ("Sexual use", "sexualUssageName", "allowExcessivelySexualUsage", "no"),
    ("Licence", "licenseName", "licenseUrl", ""),
    ("More terms", "otherLicenseUrl", "otherLicenseUrl", ""),
    ("More permissions", "otherPermissionUrl", "", ""),
];

impl Terms {
    pub(super) fn of(document: &Document) -> Self {
        let Some(vrm @ (Vrm::Zero(root) | Vrm::One(root))) = document.vrm() else {
            let copyright = document.gltf.as_json().asset.copyright.as_deref();
            return Self {
                lines: copyright.map(|text| ("Copyright", title(text))).into_iter().collect(),
                ..Self::default()
            };
        };
        let meta = &root["meta"];
        let is_first = matches!(vrm, Vrm::Zero(_));
        let line = |(about, old, new, absent): (&'static str, &str, &str, &str)| {
            let said = if is_first { text(&meta[old]) } else { text(&meta[new]).or(text(&absent.into())) }?;
            Some((about, if about == "Author" || said.contains(':') { said } else { in_words(&said) }))
        };
        Self {
            title: text(&meta[if is_first { "title" } else { "name" }]).unwrap_or_default(),
            lines: FIELDS.into_iter().filter_map(line).collect(),
            forbids_passing_on: if is_first {
                meta["licenseName"] == "Redistribution_Prohibited"
            } else {
                meta["allowRedistribution"] != true
            },
        }
    }

    /// All of it in one line.
    pub fn summary(&self) -> String {
        let lines: Vec<String> = self.lines.iter().map(|(about, said)| format!("{about}: {said}")).collect();
        if lines.is_empty() { "The file states none; ask its author".into() } else { lines.join("; ") }
    }
}

fn text(value: &Value) -> Option<String> {
    let text = match value {
        Value::Bool(is_allowed) => if *is_allowed { "yes" } else { "no" }.into(),
        Value::String(text) => one_line(text, MAX_CHARACTERS),
        list => title(&items(list).iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")),
    };
    Some(text).filter(|text| !text.is_empty())
}

/// Such as "only author" for `onlyAuthor`, and "CC BY" for `CC_BY`.
fn in_words(code: &str) -> String {
    if !code.contains(char::is_lowercase) {
        return code.replace('_', " ");
    }
    let spaced: String =
        code.chars().flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain(c.to_lowercase())).collect();
    title(&spaced.replace('_', " "))
}
