//! `train` and `eval`: folders of labelled pieces.

use std::path::{Path, PathBuf};

use super::{args, console, input};
use crate::error::Error;
use crate::export::ExportSource;
use crate::files::{self, ReadOptions};
use crate::fingering::{Fingerer, Model};
use crate::piano::{Note, Piece};
use crate::system::atomic::{refuse_to_replace_inputs, save_atomically};
use crate::system::message::counted;
use crate::training::Trainer;

/// The music files in a folder, in the order of their names.
fn music_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let listing = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|error| Error::from(error).in_file(folder))?;
    let is = |path: &Path, extension: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    // A text file is as likely a licence or a note as PIG text.
    paths.retain(|path| {
        if is(path, "txt") {
            crate::document::open(path, &Default::default()).is_ok()
        } else {
            files::EXTENSIONS.iter().any(|known| is(path, known))
        }
    });
    paths.sort();
    if paths.is_empty() {
        return Err(Error::invalid("there is no note table or other music file in this folder").in_file(folder));
    }
    Ok(paths)
}

fn pieces(paths: &[PathBuf]) -> Result<Vec<Vec<Note>>, Error> {
    paths
        .iter()
        .map(|path| Ok(input::read(path, &ReadOptions { plain: true, ..ReadOptions::default() })?.lesson.piece.notes()))
        .collect()
}

pub fn train(arguments: &args::Train) -> Result<(), Error> {
    let paths = arguments.folders.iter().map(|folder| music_files(folder)).collect::<Result<Vec<_>, _>>()?.concat();
    refuse_to_replace_inputs(&arguments.output, &paths)?;
    let start = arguments.adapt.then(|| Model::clone(&Fingerer::default().model()));
    let trainer = Trainer::new(&pieces(&paths)?, start, arguments.seed, arguments.effort as f32);
    let trainer = trainer.map_err(|error| error.in_file(&arguments.folders[0]))?;
    // Inside the write, so that a name that cannot be written is refused before the long wait.
    save_atomically(&arguments.output, |output| {
        let model = console::with_bar(|progress| trainer.run(|done, steps| progress.report(done, steps)))?;
        Ok(output.write_all(&model.to_bytes())?)
    })
}

pub fn eval(arguments: &args::Eval) -> Result<(), Error> {
    let pieces = pieces(&music_files(&arguments.folder)?)?;
    let player = &arguments.player;
    let fingerer = player.fingerer(Default::default())?;
    // The model's choices for a piece, once `hide` has removed labels from its notes.
    let choices = |notes: &[Note], hide: fn(Note) -> Note| {
        let piece = Piece::from_notes(notes.iter().copied().map(hide).collect());
        ExportSource::new(&piece, fingerer.clone(), player.mode()).choices().to_vec()
    };
    let mut fingers = Vec::new();
    let mut hands = Vec::new();
    let measured = console::with_bar(|progress| {
        pieces.iter().enumerate().try_for_each(|(index, notes)| {
            let with_hands = notes.iter().zip(choices(notes, |note| Note { finger: None, ..note }));
            fingers.push(with_hands.filter_map(|(note, choice)| Some(note.finger? == choice?.finger)).collect());
            let unlabelled = notes.iter().zip(choices(notes, |note| Note { hand: None, finger: None, ..note }));
            hands.push(unlabelled.filter_map(|(note, choice)| Some(note.hand? == choice?.hand)).collect());
            progress.report(index, pieces.len())
        })
    });
    measured.map_err(|error| error.in_file(&arguments.folder))?;
    Ok(console::print(|output| {
        writeln!(output, "fingers, with hands given: {}", summary(fingers))?;
        writeln!(output, "hands: {}", summary(hands))
    })?)
}

/// The agreement over all labels, and its mean over the pieces that have any. Each piece lists whether the model meets
/// each of its labels.
fn summary(mut pieces: Vec<Vec<bool>>) -> String {
    pieces.retain(|piece| !piece.is_empty());
    if pieces.is_empty() {
        return "no labels".into();
    }
    let percent =
        |labels: &[bool]| 100.0 * labels.iter().filter(|&&is_met| is_met).count() as f64 / labels.len() as f64;
    let all = pieces.concat();
    let mean = pieces.iter().map(|piece| percent(piece)).sum::<f64>() / pieces.len() as f64;
    let labels = counted(all.len(), "label");
    format!("{:.1}% of {labels}; {mean:.1}% as the mean of {}", percent(&all), counted(pieces.len(), "piece"))
}
