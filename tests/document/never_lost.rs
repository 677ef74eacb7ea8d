//! Random sessions of opening, correcting, recording, undoing and saving, in which no file and no
//! correction may be lost. All pieces have the same pitches, so only their identity tells them apart.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use handoscope::internals::document::{self, Direction, Document, Entry, PieceId, Project, SaveOutcome, state};
use handoscope::internals::files::lesson::LessonFile;
use handoscope::internals::fingering::Player;
use handoscope::internals::piano::{Finger, Hand, HandSpan, Note, Piece};
use handoscope::internals::script::{Correction, Lesson};

use crate::{current, finger, pass, tune};

const NOTES: u32 = 10;

/// What the user would miss of a piece.
#[derive(Clone, Debug, PartialEq)]
struct Work {
    /// Each note's beat, with its velocity and its given hand and finger.
    notes: BTreeMap<i64, (u8, Option<Hand>, Option<Finger>)>,
    loop_beats: Option<Range<f64>>,
}

impl Work {
    fn of(lesson: &Lesson) -> Self {
        let note = |note: &Note| (beat_of(lesson, note), (note.velocity, note.hand, note.finger));
        Self { notes: lesson.piece.notes().iter().map(note).collect(), loop_beats: lesson.loop_beats.clone() }
    }
}

fn beat_of(lesson: &Lesson, note: &Note) -> i64 {
    lesson.beats_of(note.onset_s..note.offset_s).start.round() as i64
}

/// The work in the take and in the opened piece.
fn works(project: &Project) -> [Option<Work>; 2] {
    let document = project.document();
    [&document.take, &document.opened].map(|entry| entry.as_ref().map(|entry| Work::of(&entry.lesson)))
}

/// A piece's lesson file, as the test itself has kept track of it.
#[derive(Clone)]
struct OwnFile {
    path: PathBuf,
    bytes: Vec<u8>,
}

struct Session {
    rng: fastrand::Rng,
    project: Project,
    /// Four lesson files, and then a note table.
    paths: Vec<PathBuf>,
    own_files: BTreeMap<PieceId, OwnFile>,
    /// The hand size that each lesson had when it was last in view.
    spans: BTreeMap<PieceId, HandSpan>,
    /// The work before each step that can be undone.
    before_steps: Vec<[Option<Work>; 2]>,
    /// The work before each undo that no pass has followed.
    before_undos: Vec<[Option<Work>; 2]>,
    /// How often each kind of outcome was seen.
    seen: BTreeMap<&'static str, usize>,
}

impl Session {
    fn disk(&self) -> Vec<Vec<u8>> {
        self.paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
    }

    fn random_span(&mut self) -> HandSpan {
        HandSpan::clamped([165.0, 190.0, 220.0][self.rng.usize(..3)])
    }

    /// Somebody else saves a lesson to one of the files.
    fn write_elsewhere(&mut self, file: usize) {
        let note = |beat: u32| Note {
            hand: Some(Hand::Right),
            finger: Finger::from_number(self.rng.u8(..12)),
            ..Note::new(0.5 * f64::from(beat), 0.5 * f64::from(beat) + 0.4, tune(beat))
        };
        let lesson = Lesson::new("Tune".into(), Piece::from_notes((0..NOTES).map(note).collect()));
        let bytes = LessonFile { lesson, span: self.random_span() }.to_bytes();
        std::fs::write(&self.paths[file], bytes).unwrap();
    }

    /// Makes a change, and notes it if it was a step of undo.
    fn step(&mut self, is_pass: bool, change: impl FnOnce(&mut Project)) {
        let document = self.project.document().clone();
        let before = works(&self.project);
        change(&mut self.project);
        if *self.project.document() != document {
            self.note_step(&document, before);
            self.before_undos.clear();
            assert!(is_pass || self.project.next_step(Direction::Redo).is_none());
        }
    }

    fn open(&mut self) {
        let path = self.paths[self.rng.usize(..self.paths.len())].clone();
        let loaded = document::open(&path, &Default::default()).unwrap();
        let span = loaded.span;
        self.step(false, |project| project.open(&path, loaded));
        if let Some(span) = span {
            let id = current(&self.project).id;
            self.own_files.insert(id, OwnFile { bytes: std::fs::read(&path).unwrap(), path });
            self.spans.insert(id, span);
        }
    }

    fn correct(&mut self, entry: &Entry) {
        let index = self.rng.usize(..entry.lesson.script().len());
        let new_finger = Finger::ALL[self.rng.usize(..5)];
        let others = |project: &Project| {
            let mut notes = current(project).lesson.piece.notes();
            (notes.remove(index), notes)
        };
        let (before, others_before) = others(&self.project);
        let was_corrected =
            entry.lesson.corrected_notes(&[index], Correction::Remove)[0].1.given().finger != before.finger;
        self.step(false, |project| _ = project.correct(entry, &[index], Correction::Finger(new_finger)));
        let (after, others_after) = others(&self.project);
        assert_eq!((after.finger, others_after), (Some(new_finger), others_before));
        if !was_corrected && self.rng.u8(..4) == 0 {
            let entry = current(&self.project);
            self.step(false, |project| _ = project.correct(&entry, &[index], Correction::Remove));
            assert_eq!(others(&self.project).0.finger, before.finger, "Guess brings the printed finger back");
        }
    }

    fn record(&mut self) {
        let start = self.rng.u32(..NOTES);
        let pass =
            pass(start..self.rng.u32(start + 1..=NOTES), [0.5, 0.75][self.rng.usize(..2)], self.rng.u8(60..63), tune);
        let could_redo = self.project.next_step(Direction::Redo).is_some();
        let [take, opened] = works(&self.project);
        self.step(true, |project| assert_eq!(project.record(pass).lost_corrections, 0));
        let [new_take, new_opened] = works(&self.project);
        assert_eq!((self.project.next_step(Direction::Redo).is_some(), new_opened), (could_redo, opened));
        for (beat, (_, hand, finger)) in take.into_iter().flat_map(|take| take.notes) {
            let (_, new_hand, new_finger) = new_take.as_ref().unwrap().notes[&beat];
            assert_eq!((new_hand, new_finger), (hand, finger));
        }
    }

    fn undo(&mut self) {
        assert_eq!(self.project.next_step(Direction::Undo).is_some(), !self.before_steps.is_empty());
        if let Some(before) = self.before_steps.pop() {
            self.before_undos.push(works(&self.project));
            self.project.undo();
            assert_eq!(works(&self.project), before);
        }
    }

    fn redo(&mut self) {
        let document = self.project.document().clone();
        let before = works(&self.project);
        self.project.redo();
        let after = works(&self.project);
        if let Some(expected) = self.before_undos.pop() {
            assert_eq!(after, expected);
        } else if let [Some(old), Some(new)] = [&before[0], &after[0]] {
            assert!(old.notes.keys().all(|beat| new.notes.contains_key(beat)), "a redo after a pass keeps its notes");
            *self.seen.entry("redo after a pass").or_default() += usize::from(old != new);
        }
        if *self.project.document() != document {
            self.note_step(&document, before);
        }
    }

    /// A pass that changes nothing but the tempo is no step.
    fn note_step(&mut self, old: &Document, before: [Option<Work>; 2]) {
        let tempos = |document: &Document| document.take.as_ref().map(|take| take.lesson.piece.tempo_map.clone());
        if works(&self.project) != before || tempos(old) == tempos(self.project.document()) {
            self.before_steps.push(before);
        }
    }

    fn save(&mut self, entry: &Entry, is_save_as: bool) {
        let draft = self.project.draft().unwrap();
        let own = self.own_files.get(&entry.id).cloned();
        let is_as_left = own.as_ref().is_some_and(|own| std::fs::read(&own.path).unwrap() == own.bytes);
        let mut expected_disk = self.disk();
        let outcome = if is_save_as {
            SaveOutcome::Saved(draft.save_as(&self.paths[self.rng.usize(..4)]).unwrap())
        } else {
            draft.save().unwrap()
        };
        let kind = match outcome {
            SaveOutcome::Saved(file) => {
                assert!(is_save_as || (is_as_left && own.unwrap().path == file.path));
                let bytes = std::fs::read(&file.path).unwrap();
                let saved = LessonFile::read(&bytes).unwrap();
                assert_eq!(
                    (Work::of(&saved.lesson), saved.span),
                    (Work::of(&entry.lesson), self.project.fingerer().player().span)
                );
                expected_disk[self.paths.iter().position(|path| *path == file.path).unwrap()].clone_from(&bytes);
                self.own_files.insert(entry.id, OwnFile { path: file.path.clone(), bytes });
                self.project.set_file(entry.id, file);
                assert!(!self.project.has_unsaved_work());
                if is_save_as { "saved as" } else { "saved" }
            }
            SaveOutcome::ChangedOnDisk(path) => {
                assert!(!is_as_left && own.unwrap().path == path);
                "asked"
            }
            SaveOutcome::NeedsName => {
                assert!(own.is_none());
                "needed a name"
            }
        };
        *self.seen.entry(kind).or_default() += 1;
        assert!(self.disk() == expected_disk, "no other file has changed");
    }

    /// The DAW saves its project and loads it again.
    fn reload(&mut self) {
        let ids = |project: &Project| {
            [&project.document().take, &project.document().opened].map(|entry| entry.as_ref().map(|entry| entry.id))
        };
        let old_ids = ids(&self.project);
        let before = (works(&self.project), self.project.has_unsaved_work());
        let text = state::encode(&self.project, &());
        self.project.load(state::decode::<()>(&text).unwrap().project);
        assert_eq!((works(&self.project), self.project.has_unsaved_work()), before);
        for (old, new) in old_ids.into_iter().zip(ids(&self.project)).filter_map(|(old, new)| old.zip(new)) {
            self.own_files.extend(self.own_files.get(&old).cloned().map(|file| (new, file)));
            self.spans.extend(self.spans.get(&old).map(|&span| (new, span)));
        }
        self.before_steps.clear();
        self.before_undos.clear();
    }

    fn act(&mut self) {
        let entry = self.project.document().current().cloned();
        let mut span = None;
        match (self.rng.u8(..20), &entry) {
            (0..=1, _) => self.open(),
            (2, _) => self.step(false, Project::close),
            (3, _) if self.rng.bool() => self.step(false, Project::clear_take),
            (3, _) => self.reload(),
            (4..=6, _) => self.record(),
            (7..=9, _) => self.undo(),
            (10..=11, _) => self.redo(),
            (12, _) => self.write_elsewhere(self.rng.clone().usize(..4)),
            (13, Some(_)) if self.rng.bool() => span = Some(self.random_span()),
            (13, Some(_)) => {
                let loop_s = self.rng.bool().then(|| 0.0..f64::from(self.rng.u8(1..4)));
                self.step(false, |project| project.set_loop(loop_s));
            }
            (14..=16, Some(entry)) => self.correct(entry),
            (17..=18, Some(entry)) => self.save(entry, false),
            (19, Some(entry)) => self.save(entry, true),
            _ => {}
        }
        // The host sets the size that it is asked for, or the one that the user has chosen.
        let player = Player { span: span.unwrap_or(self.project.fingerer().player().span), ..Player::default() };
        self.project.report_player(player);
        if self.rng.bool() {
            finger(&mut self.project);
        }
        let Some(entry) = self.project.document().current() else { return };
        let last_span = self.spans.insert(entry.id, player.span);
        if let Some(own) = self.own_files.get(&entry.id) {
            assert!(span.is_some() || last_span == Some(player.span), "a lesson keeps its own hand size");
            let on_disk = LessonFile::read(&own.bytes).unwrap();
            let differs = Work::of(&on_disk.lesson) != Work::of(&entry.lesson) || on_disk.span != player.span;
            assert!(!differs || self.project.has_unsaved_work(), "unsaved work is asked about");
        }
    }
}

#[test]
fn no_file_and_no_correction_is_lost_in_random_sessions() {
    let mut seen = BTreeMap::new();
    for seed in 0..120 {
        let folder = tempfile::tempdir().unwrap();
        let names = ["a.handoscope", "b.handoscope", "c.handoscope", "d.handoscope", "table.tsv"];
        let mut session = Session {
            rng: fastrand::Rng::with_seed(seed),
            project: Project::default(),
            paths: names.map(|name| folder.path().join(name)).into(),
            own_files: BTreeMap::new(),
            spans: BTreeMap::new(),
            before_steps: Vec::new(),
            before_undos: Vec::new(),
            seen,
        };
        for file in 0..4 {
            session.write_elsewhere(file);
        }
        let rows: String = (0..NOTES).map(|beat| format!("{}\t{}\n", tune(beat), beat % 3)).collect();
        std::fs::write(&session.paths[4], format!("pitch\tfinger\n{rows}")).unwrap();
        println!("seed {seed}");
        for _ in 0..90 {
            session.act();
        }
        seen = session.seen;
    }
    assert!(seen.len() == 5 && seen.values().all(|&count| count >= 20), "{seen:?}");
}
