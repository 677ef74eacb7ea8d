//! `track`: what is found in each frame of a film, as a table.

use std::io::{self, Write};

use super::{args, console};
use crate::body::Expression;
use crate::capture::{FACE_POINTS, Film, FilmFrame, POSE_POINTS};
use crate::error::Error;
use crate::system::atomic::{refuse_to_replace_inputs, save_atomically};
use crate::system::progress::Progress;

pub fn track(&args::Track { ref film, ref output, landmarks }: &args::Track) -> Result<(), Error> {
    let mut frames = Film::open(film)?.with_hands();
    // A failure of the film is kept apart from one of the output, since each names its own file.
    let mut outcome = Ok(());
    let mut write = |output: &mut dyn Write, progress: &Progress| {
        write_header(output, landmarks)?;
        let checked = frames.by_ref().map(|frame| progress.check().and(frame));
        let mut good = checked.map_while(|frame| frame.map_err(|error| outcome = Err(error)).ok());
        good.try_for_each(|frame| write_row(output, &frame, landmarks)).map(|()| outcome.clone())
    };
    let Some(path) = output else {
        console::print(|output| write(output, &Progress::default()).map(drop))?;
        return outcome;
    };
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tsv")) {
        return Err(Error::bad_options("the table needs a name that ends in .tsv").in_file(path));
    }
    refuse_to_replace_inputs(path, [film])?;
    let saved = console::with_bar(|progress| save_atomically(path, |output| write(output, progress)?));
    outcome.and(saved)
}

fn write_header(output: &mut dyn Write, has_landmarks: bool) -> io::Result<()> {
    write!(output, "time\tface\tbody\thands\tyaw\tpitch\troll\t{}", Expression::ALL.map(Expression::name).join("\t"))?;
    for (name, count) in [("face", FACE_POINTS), ("body", POSE_POINTS)].into_iter().filter(|_| has_landmarks) {
        (0..count).try_for_each(|index| write!(output, "\t{name}{index}_x\t{name}{index}_y"))?;
    }
    writeln!(output)
}

fn write_row(output: &mut dyn Write, frame: &FilmFrame, has_landmarks: bool) -> io::Result<()> {
    let FilmFrame { found, hands, head, tracked, voice, .. } = frame;
    let (has_face, has_body) = (found.face.is_some(), found.pose.is_some());
    write!(output, "{:.3}\t{}\t{}\t{hands}", tracked.time_s, u8::from(has_face), u8::from(has_body))?;
    let mut cell = |value: Option<f32>, digits: usize| match value {
        Some(value) => write!(output, "\t{value:.digits$}"),
        None => write!(output, "\t"),
    };
    [1, 0, 2].into_iter().try_for_each(|axis| cell(head.filter(|_| has_face).map(|head| head[axis]), 1))?;
    let face = tracked.face.filter(|_| has_face).unwrap_or_default().with_voice(voice.unwrap_or_default());
    for expression in Expression::ALL {
        let is_known = has_face || voice.is_some() && Expression::VOWELS.contains(&expression);
        cell(is_known.then_some(face[expression]), 3)?;
    }
    let on_face = (0..FACE_POINTS).map(|index| found.face.as_ref().map(|face| face[index].xy()));
    let on_body = (0..POSE_POINTS).map(|index| found.pose.as_ref().map(|pose| pose.0[index].pixel));
    for point in on_face.chain(on_body).filter(|_| has_landmarks) {
        (0..2).try_for_each(|axis| cell(point.map(|point| point[axis] / frame.size[axis]), 5))?;
    }
    writeln!(output)
}
