//! Finding a table's header, and with it the separator and the place of each column.

use crate::error::Error;

/// A column that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Onset,
    Offset,
    Pitch,
    Velocity,
    Hand,
    Finger,
    Duration,
    /// What Handoscope had guessed when it wrote the row.
    Guessed,
    Corrected,
    /// 2 for the secondo of a duet.
    Player,
}

impl Column {
    pub const ALL: [Self; 10] = [
        Self::Onset,
        Self::Offset,
        Self::Pitch,
        Self::Velocity,
        Self::Hand,
        Self::Finger,
        Self::Duration,
        Self::Guessed,
        Self::Corrected,
        Self::Player,
    ];
    pub const TIMES: [Self; 3] = [Self::Onset, Self::Offset, Self::Duration];

    /// Its own name, and then those that count where no column has that.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Onset => &["onset", "start", "onsettime", "starttime", "begin", "time"],
            Self::Offset => &["offset", "end", "offsettime", "endtime", "stop"],
            Self::Pitch => &["pitch", "note", "midipitch", "midinote", "notenumber", "notename"],
            Self::Velocity => &["velocity", "vel"],
            Self::Hand => &["hand"],
            Self::Finger => &["finger", "fingering"],
            Self::Duration => &["duration", "length", "dur"],
            Self::Guessed => &["guessed"],
            Self::Corrected => &["corrected"],
            Self::Player => &["player"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    pub fn is_named(self, cell: &str) -> bool {
        self.names().iter().any(|name| cell.eq_ignore_ascii_case(name))
    }
}

/// What a time is counted in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    Seconds,
    Milliseconds,
    /// Beats or ticks, which mean nothing without a tempo.
    Musical,
}

impl Unit {
    pub fn named(text: &str) -> Option<Self> {
        match letters(text).trim_start_matches("in") {
            "s" | "sec" | "secs" | "second" | "seconds" => Some(Self::Seconds),
            "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => Some(Self::Milliseconds),
            "beat" | "beats" | "tick" | "ticks" | "quarter" | "quarters" | "div" => Some(Self::Musical),
            _ => None,
        }
    }
}

/// A header cell without its spaces, brackets and capitals.
fn letters(cell: &str) -> String {
    cell.chars().filter(|c| !" _-()[]/".contains(*c)).flat_map(char::to_lowercase).collect()
}

/// What a table's header line says.
#[derive(Default)]
pub struct TableLayout {
    /// A space stands for any run of spaces and tabs.
    pub separator: u8,
    /// The index of each [`Column`] that the table has.
    pub places: [Option<usize>; Column::ALL.len()],
    /// The unit of each column that holds a time.
    pub units: [Unit; Column::ALL.len()],
    /// The number of columns, including those that are not read.
    pub width: usize,
    /// The first column that is not read.
    pub unknown_column: Option<String>,
    /// The header's line, from 1.
    pub line: usize,
}

impl TableLayout {
    pub fn has(&self, column: Column) -> bool {
        self.places[column as usize].is_some()
    }

    /// The header is the first line with a `pitch` cell. What stands above it is a title.
    pub fn find(text: &str) -> Result<Self, Error> {
        const TITLE_LINES: usize = 200;
        let lines = (1..).zip(text.lines().map(without_comment)).take(TITLE_LINES);
        let headers = lines.flat_map(|(line, text)| b"\t;,| ".map(|separator| Self::of(line, text, separator)));
        let mut headers = headers.flatten();
        let missing = "it is not in a format that Handoscope reads (a note table needs a header line that names its \
                       columns: onset, offset, pitch, velocity, hand, finger)";
        headers.next().unwrap_or_else(|| Err(Error::invalid(missing)))
    }

    fn of(line: usize, text: &str, separator: u8) -> Option<Result<Self, Error>> {
        let cells = text.split(char::from(separator)).map(|cell| cell.trim().trim_matches('"').trim());
        let cells: Vec<&str> = cells.filter(|cell| separator != b' ' || !cell.is_empty()).collect();
        let found = Column::ALL.map(|column| cells_of(column, &cells));
        let known = found.iter().filter(|places| !places.is_empty()).count();
        // One word of a title is not a header.
        let &(pitch, _) = found[Column::Pitch as usize].first()?;
        let has_own_name = |column: &&Column| cells.iter().any(|cell| letters(cell).starts_with(column.name()));
        let is_header = match separator {
            b' ' => 2 * known > cells.len() || known > 1 && Column::ALL.iter().filter(has_own_name).count() > 1,
            _ => known > 1 || cells.len() == 1 || letters(cells[pitch]).starts_with("pitch"),
        };
        if !is_header {
            return None;
        }
        let error = |cause: String| Some(Err(Error::invalid_at(format!("line {line}"), cause)));
        if let Some(twice) = Column::ALL.into_iter().find(|&column| found[column as usize].len() > 1) {
            return error(format!("there are two columns named {}", twice.name()));
        }
        let places = found.each_ref().map(|found| found.first().map(|&(place, _)| place));
        let units = found.each_ref().map(|found| found.first().map_or(Unit::Seconds, |&(_, unit)| unit));
        if places[Column::Onset as usize].is_none() && places[Column::Offset as usize].is_some() {
            return error("there is an offset column but no onset column".into());
        }
        let unknown_column =
            (0..cells.len()).find(|&i| !cells[i].is_empty() && !places.contains(&Some(i))).map(|i| cells[i].into());
        Some(Ok(Self { separator, places, units, unknown_column, width: cells.len(), line }))
    }
}

/// The cells that have the column's best name, each with its unit. One in beats counts only if it is the only one.
fn cells_of(column: Column, cells: &[&str]) -> Vec<(usize, Unit)> {
    let named = |name: &str, is_musical: bool| {
        let unit_of = |cell: &str| match letters(cell).strip_prefix(name)? {
            "" | "midi" => Some(Unit::Seconds),
            unit => Unit::named(unit),
        };
        let found = cells.iter().enumerate().filter_map(|(place, cell)| Some((place, unit_of(cell)?)));
        found.filter(|&(_, unit)| (unit == Unit::Musical) == is_musical).collect::<Vec<_>>()
    };
    let tries =
        [false, true].into_iter().flat_map(|is_musical| column.names().iter().map(move |name| (name, is_musical)));
    tries.map(|(name, is_musical)| named(name, is_musical)).find(|found| !found.is_empty()).unwrap_or_default()
}

/// A comment begins with `#` or `//`, at the start of a line or after white space. `F#4` is none,
/// and neither is a spreadsheet's `#N/A`. The fence around a table from a chat or a wiki counts as one.
pub fn without_comment(line: &str) -> &str {
    if line.starts_with("```") {
        return "";
    }
    let begins = |&(at, _): &(usize, &str)| {
        let (before, rest) = line.split_at(at);
        let is_marked = rest.starts_with("//") || rest == "#" || rest.starts_with("# ");
        before.is_empty() && (is_marked || rest.starts_with('#') && !is_spreadsheet_error(rest))
            || is_marked && before.ends_with(char::is_whitespace)
    };
    line.match_indices(['#', '/']).find(begins).map_or(line, |(at, _)| &line[..at])
}

/// Whether a row begins with a cell such as `#N/A`, `#WERT!` or `####`.
fn is_spreadsheet_error(row: &str) -> bool {
    let is_error = |cell: &str| cell.len() > 2 && !cell.contains(|c: char| c.is_lowercase() || c == ' ');
    row.split_once(['\t', ';', ',', '|']).is_some_and(|(first, _)| is_error(first))
}
