//! The user's MuseScore. It turns its own files, whose format changes with each version, into MusicXML, and it
//! engraves pages.

use std::io::Cursor;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::limits::read_bytes;
use crate::error::{Error, ErrorKind};
use crate::system::atomic::check_room;
use crate::system::program::{self, RunningProgram};
use crate::system::progress::Progress;

const NAMES: [&str; 8] =
    ["mscore", "musescore", "mscore4portable", "MuseScore4", "musescore4", "mscore3", "musescore3", "MuseScore3"];
/// MuseScore takes seconds even for a symphony. If it takes longer than this, it is waiting at a dialog.
const CONVERSION_TIMEOUT: Duration = Duration::from_secs(120);
const ADVICE: &str = "open it in MuseScore, choose File > Export > MusicXML, and use that file";
/// MuseScore's style for a page with fingers on it.
const PAGE_STYLE: &str = include_str!("../../assets/page.mss");

/// The extension that MuseScore wants for these bytes, if they are its own.
pub fn extension(bytes: &[u8]) -> Option<&'static str> {
    const PROLOGUE_BYTES: usize = 200;
    if bytes.starts_with(b"PK") {
        let archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
        return archive.file_names().flatten().any(|name| name.ends_with(".mscx")).then_some("mscz");
    }
    let prologue = &bytes[..bytes.len().min(PROLOGUE_BYTES)];
    String::from_utf8_lossy(prologue).contains("<museScore").then_some("mscx")
}

/// The score as MusicXML.
pub fn convert(bytes: &[u8], extension: &str) -> Result<Vec<u8>, Error> {
    let error = |cause: &str| Error::of_program(format!("it is a MuseScore file, and {cause}; {ADVICE}"));
    let musescore = MuseScore::find().map_err(|_| error("MuseScore was not found to convert it"))?;
    let converted = musescore.run(bytes, [extension, "musicxml"], None, &Progress::default());
    converted.map_err(Error::in_temporary_folder).map_err(|failure| {
        if failure.kind() == ErrorKind::ExternalProgram { error(&failure.to_string()) } else { failure }
    })
}

/// An installed MuseScore.
pub struct MuseScore(PathBuf);

impl MuseScore {
    pub fn find() -> Result<Self, Error> {
        program::find("HANDOSCOPE_MUSESCORE", &NAMES).map(Self).ok_or_else(|| {
            Error::of_program(
                "printing needs MuseScore 3 or 4, which was not found; install it from musescore.org, where it is \
                 free, or name its program in HANDOSCOPE_MUSESCORE",
            )
        })
    }

    /// The pages of a MusicXML `score`, as a PDF file.
    pub fn engrave(&self, score: &[u8], progress: &Progress) -> Result<Vec<u8>, Error> {
        // MuseScore 3 prints an import as it was laid out before the style was applied, so it is saved first.
        let styled = self.run(score, ["musicxml", "mscz"], Some(PAGE_STYLE), progress);
        let pages = styled.and_then(|styled| self.run(&styled, ["mscz", "pdf"], Some(PAGE_STYLE), progress));
        pages.map_err(Error::in_temporary_folder)
    }

    /// Converts in a temporary folder. `extensions` are those of the input and of the output.
    fn run(
        &self,
        bytes: &[u8],
        extensions: [&str; 2],
        style: Option<&str>,
        progress: &Progress,
    ) -> Result<Vec<u8>, Error> {
        let folder = tempfile::tempdir()?;
        let [input, output] = extensions.map(|extension| folder.path().join("score").with_extension(extension));
        std::fs::write(&input, bytes)?;
        let mut command = program::command(&self.0);
        if cfg!(target_os = "linux")
            && ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| std::env::var_os(name).is_none())
        {
            // MuseScore 3 obeys the first. MuseScore 4 overwrites it unless the second is set.
            command.env("QT_QPA_PLATFORM", "offscreen").env("MU_QT_QPA_PLATFORM", "offscreen");
        }
        if let Some(style) = style {
            let path = folder.path().join("page.mss");
            std::fs::write(&path, style)?;
            command.arg("-S").arg(path);
        }
        let started = Instant::now();
        let check = || {
            if started.elapsed() < CONVERSION_TIMEOUT {
                progress.check()
            } else {
                Err(Error::of_program("MuseScore did not finish converting it"))
            }
        };
        let mut musescore = RunningProgram::start(command.arg("-o").arg(&output).arg(&input))?;
        let status = musescore.wait(check)?;
        let written = output.is_file().then(|| read_bytes(&output)).transpose()?;
        let is_cut = written.is_some();
        if let Some(whole) = written.filter(|bytes| is_whole(bytes, extensions[1])) {
            return Ok(whole);
        }
        check_room(&output)?;
        let words = musescore.error_output();
        let cause = match (is_cut, words.as_str()) {
            (true, _) => "what it wrote is cut short",
            (false, "") => "the file may be from a newer version",
            (false, words) => words,
        };
        Err(Error::of_program(format!("{} did not convert it ({status}): {cause}", self.0.display())))
    }
}

/// Whether a file of MuseScore's ends as its format does. On a full disk MuseScore stops writing, and reports success.
fn is_whole(bytes: &[u8], extension: &str) -> bool {
    match extension {
        "pdf" => bytes.trim_ascii_end().ends_with(b"%%EOF"),
        "musicxml" => bytes.trim_ascii_end().ends_with(b"</score-partwise>"),
        _ => !bytes.is_empty() && (!bytes.starts_with(b"PK") || zip::ZipArchive::new(Cursor::new(bytes)).is_ok()),
    }
}
