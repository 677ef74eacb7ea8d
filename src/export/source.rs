//! A piece, and who plays it how: all that an export needs.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::character::{Cast, Casting, Character, Sex};
use crate::engine::{Event, Performance, ScriptEvent, Source, Timed, events};
use crate::error::Error;
use crate::files::table;
use crate::fingering::{Alternative, Fingerer, Player, settle_hints};
use crate::parallel;
use crate::piano::{
    BarGrid, Choice, Chord, Hand, Handover, Hands, Note, Numbers, PedalMove, Performer, Piece, Place, TimedControl,
    TimedPiece, rows_by_onset, written_rows,
};
use crate::rig::Skeleton;
use crate::script::{Follower, Lesson, ROUNDING_S, Script, Task, Use, named_live};
use crate::system::message::counted;

/// What the hands know of the piece in advance.
#[derive(Clone, Debug)]
pub enum Mode {
    /// Every note is known from the start.
    WholePiece,
    /// It is heard note by note, as the plugin hears it.
    LiveGuess,
    /// It is heard note by note, and is a performance of this script.
    Script(Arc<Script>),
}

impl Mode {
    /// A performance of `script`, which keeps its stored fingers if they serve for `fingerer`.
    pub fn following(script: &Lesson, fingerer: &Fingerer) -> Self {
        let anew = || Lesson::new(script.name.clone(), script.piece.clone()).fingered(fingerer).script_in_own_bars();
        Self::Script(Arc::new(if script.is_fingered_for(fingerer) { script.script_in_own_bars() } else { anew() }))
    }
}

/// A piece with its fingerer and the mode that it is played in. Its fingers are found when they are first needed.
#[derive(Clone)]
pub struct ExportSource {
    pub piece: TimedPiece,
    /// The user's own character. The fingerer must have its hands.
    pub character: Option<Arc<Character>>,
    /// The other files of the archive that the score came from.
    pub(super) attachments: Option<Arc<[u8]>>,
    /// The lesson's own choice of numbers, and its assignment.
    pub numbers: Option<Numbers>,
    pub(super) tasks: Vec<Task>,
    grid: BarGrid,
    fingerer: Fingerer,
    mode: Mode,
    /// If the piece is heard note by note, only the notes that begin before this are fingered.
    heard_until_s: f64,
    choices: OnceLock<Vec<Option<Choice>>>,
    /// The bars that are found if it is in free time.
    found_bars: OnceLock<Option<BarGrid>>,
}

impl ExportSource {
    pub fn new(piece: &Piece, fingerer: Fingerer, mode: Mode) -> Self {
        Self {
            piece: piece.timed(),
            character: None,
            attachments: piece.arrangement.as_ref().and_then(|arrangement| arrangement.attachments.clone()),
            numbers: None,
            tasks: Vec::new(),
            grid: BarGrid::of(piece),
            fingerer,
            mode,
            heard_until_s: f64::INFINITY,
            choices: OnceLock::new(),
            found_bars: OnceLock::new(),
        }
    }

    /// A lesson, played with the fingering that it has. One that is not fully fingered is fingered anew.
    pub fn of_lesson(lesson: &Lesson, fingerer: Fingerer) -> Self {
        let choices = if lesson.guesses.are_complete() { lesson.choices().into() } else { OnceLock::new() };
        Self { choices, ..Self::unfingered(lesson, fingerer, Mode::WholePiece) }
    }

    fn unfingered(lesson: &Lesson, fingerer: Fingerer, mode: Mode) -> Self {
        Self { numbers: lesson.numbers, tasks: lesson.tasks(), ..Self::new(&lesson.piece, fingerer, mode) }
    }

    /// What a file holds. A lesson keeps the fingers that it was saved with, unless another player, model or mode is
    /// asked for.
    pub fn of_file(lesson: &Lesson, fingerer: Fingerer, mode: Mode) -> Self {
        match mode {
            Mode::WholePiece if lesson.is_fingered_for(&fingerer) => Self::of_lesson(lesson, fingerer),
            mode => Self::unfingered(lesson, fingerer, mode),
        }
    }

    /// The hand and finger of each note. It is `None` for a pitch that a piano does not have.
    pub fn choices(&self) -> &[Option<Choice>] {
        self.choices.get_or_init(|| match self.mode {
            Mode::WholePiece => self.fingerer.finger(&self.piece.notes),
            _ => self.heard_choices(),
        })
    }

    fn heard_choices(&self) -> Vec<Option<Choice>> {
        let is_heard = |note: &Note| note.onset_s < self.heard_until_s;
        let mut notes: Vec<Note> = self.piece.notes.iter().copied().filter(is_heard).collect();
        if let Mode::Script(script) = &self.mode {
            let mut follower = Follower::new(Arc::clone(script));
            for row in rows_by_onset(&notes) {
                notes[row] = follower.follow(notes[row], None, Use::Everything).note;
            }
        }
        let mut heard = self.fingerer.finger_live(&notes).into_iter();
        self.piece.notes.iter().map(|note| if is_heard(note) { heard.next().flatten() } else { None }).collect()
    }

    /// The same piece for an export that shows no finger of a note after `end_s`. If it is heard note by note, it then
    /// need not be heard much further.
    pub fn until(&self, end_s: f64) -> Cow<'_, Self> {
        /// The slowest notes fall for less than this, and a camera looks no further ahead.
        const AHEAD_S: f64 = 30.0;
        if matches!(self.mode, Mode::WholePiece)
            || self.choices.get().is_some()
            || end_s + AHEAD_S >= self.heard_until_s
        {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self { heard_until_s: end_s + AHEAD_S, ..self.clone() })
    }

    /// A warning of the bars that two hands cannot play, and one for each pair of given fingers that contradict each
    /// other, among the notes that begin within `span_s`. Free playing has its places in seconds, unless it `finds_bars`.
    pub fn conflicts(&self, span_s: Range<f64>, finds_bars: bool) -> Vec<String> {
        let within =
            |(note, choice): (&Note, &Option<Choice>)| choice.filter(|_| span_s.contains(&(note.onset_s + ROUNDING_S)));
        let choices: Vec<_> = self.piece.notes.iter().zip(self.choices()).map(within).collect();
        let script = Script::in_own_bars(&self.piece, &choices, self.fingerer.player().span);
        let warnings = |grid: &BarGrid| script.beyond_two_hands(grid).into_iter().chain(script.conflicts(grid));
        let grid = if script.is_in_free_time { &BarGrid::default() } else { &self.grid };
        let own: Vec<String> = warnings(grid).collect();
        // Bars are looked for only if a warning names one.
        if finds_bars && !own.is_empty() { warnings(self.counted_bars()).collect() } else { own }
    }

    /// Up to `count` other fingerings of a `phrase`. All indices are those of the written notes.
    pub fn alternatives(&self, phrase: &[usize], count: usize) -> Result<Vec<Alternative>, Error> {
        let rows = written_rows(&self.piece.notes, &self.piece.written);
        let no_such_note = |row: usize| {
            Error::bad_options(format!(
                "there is no note at index {row}; the piece has {}",
                counted(rows.len(), "note")
            ))
        };
        let strokes = phrase.iter().map(|&row| Ok(rows.get(row).ok_or_else(|| no_such_note(row))?.index));
        let strokes = strokes.collect::<Result<Vec<usize>, Error>>()?;
        let mut alternatives = self.fingerer.alternatives(&self.piece.notes, self.choices(), &strokes, count);
        for alternative in &mut alternatives {
            let written = |&(stroke, finger)| Some((rows.iter().position(|row| row.index == stroke)?, finger));
            alternative.changes = alternative.changes.iter().filter_map(written).collect();
        }
        Ok(alternatives)
    }

    /// Writes the note table, with a row for each written note.
    pub fn write_table(&self, output: &mut dyn Write, separator: char) -> io::Result<()> {
        let (chords, choices) = (self.chords(), self.piece.written_choices(self.choices()));
        table::write(output, &self.piece.written_notes(), &choices, &chords, separator)
    }

    /// The chord at each written note. If the piece is heard note by note, it is the name that was given then.
    pub fn chords(&self) -> Vec<Option<Chord>> {
        let rows = self.piece.written_notes();
        if !matches!(self.mode, Mode::WholePiece) {
            let look_ahead_s = self.fingerer.settings().look_ahead_s;
            return named_live(&rows, &self.piece.notes, &self.piece.pedal_moves(), look_ahead_s);
        }
        let script = self.script();
        rows.iter().map(|note| script.chord_at(note.onset_s)?.chord).collect()
    }

    /// The piece with the fingering that it is played with.
    pub fn script(&self) -> Script {
        let (mut script, found) =
            parallel::join(self.piece.notes.len(), || self.script_in_own_bars(), || self.found_bars());
        if let Some(found) = found {
            script.grid = found.clone();
        }
        script
    }

    /// The same for what shows no bars, which are slow to find in free playing.
    pub(super) fn script_in_own_bars(&self) -> Script {
        Script::in_own_bars(&self.piece, self.choices(), self.fingerer.player().span)
    }

    fn found_bars(&self) -> Option<&BarGrid> {
        let find = || Script::of_timed(&self.piece, &vec![None; self.piece.notes.len()], self.fingerer.player().span);
        self.found_bars.get_or_init(|| Some(find()).filter(|it| it.is_in_free_time).map(|it| it.grid)).as_ref()
    }

    /// The hands that may take the notes that the file gives to neither.
    pub(super) fn hands(&self) -> Hands {
        self.fingerer.player().hands
    }

    /// Whether the hands know which notes are coming.
    pub(super) fn is_foreseen(&self) -> bool {
        !matches!(self.mode, Mode::LiveGuess)
    }

    /// The bars that a musician counts: the file's own, or those that are found in free playing.
    pub(super) fn counted_bars(&self) -> &BarGrid {
        self.found_bars().unwrap_or(&self.grid)
    }

    /// From the beginning of the first of two bars to the end of the second.
    pub fn bars_s(&self, bars: &[Place; 2]) -> Result<Range<f64>, Error> {
        /// A last note that ends this little after a bar line begins no bar.
        const OVERHANG_S: f64 = 0.05;
        let grid = self.counted_bars();
        let count = grid.bar_at(self.piece.end_s() - OVERHANG_S) + 1;
        let [first, last] = bars.each_ref().map(|place| {
            let cause = || format!("it has no {}; its last is {}", place.bar, grid.bar_name(count - 1));
            grid.index_of(place, count).ok_or_else(|| Error::bad_options(cause()))
        });
        let (first, last) = (first?, last?);
        if last < first {
            return Err(Error::bad_options(format!("{} comes before {}", bars[1].bar, bars[0].bar)));
        }
        Ok(grid.measure_s(first).start.max(0.0)..grid.measure_s(last).end)
    }

    /// The notes that begin within `span_s`, of `only` one hand if that is given, at `speed` times their tempo and with the
    /// fingers that they have in the whole piece. It has no bars, and serves for motion and sound.
    pub(super) fn performed(&self, span_s: &Range<f64>, only: Option<Hand>, speed: f64) -> Self {
        let hands = only.map_or(Hands::Both, Hands::Only);
        let slowed = |time_s: f64| time_s.min(span_s.end) / speed;
        let is_played = |(note, choice): &(&Note, &Option<Choice>)| {
            span_s.contains(&(note.onset_s + ROUNDING_S))
                && choice.map_or(only.is_none(), |it| hands.have(note, it.hand))
        };
        let play = |(note, choice): (&Note, &Option<Choice>)| {
            let choice = choice.map(|choice| Choice {
                let_go_s: choice.let_go_s.map(slowed),
                handover: choice
                    .handover
                    .filter(|it| it.time_s < span_s.end)
                    .map(|it| Handover { time_s: slowed(it.time_s), ..it }),
                ..choice
            });
            (
                Note {
                    onset_s: slowed(note.onset_s),
                    offset_s: slowed(note.offset_s),
                    hand: only.or(note.hand),
                    ..*note
                },
                choice,
            )
        };
        let (notes, choices): (_, Vec<_>) =
            self.piece.notes.iter().zip(self.choices()).filter(is_played).map(play).unzip();
        let pedal =
            self.piece.pedal.iter().map(|it| PedalMove::sustain(slowed(it.time_s), it.down && it.time_s < span_s.end));
        let controls = self.piece.controls.iter().map(|it| TimedControl { time_s: slowed(it.time_s), ..*it });
        let player = Player { hands: only.map_or(self.hands(), Hands::Only), ..self.fingerer.player() };
        Self {
            piece: TimedPiece { pedal: pedal.collect(), controls: controls.collect(), ..TimedPiece::of_notes(notes) },
            character: self.character.clone(),
            attachments: None,
            numbers: self.numbers,
            tasks: Vec::new(),
            grid: self.grid.clone(),
            fingerer: self.fingerer.exactly_for(player),
            mode: self.mode.clone(),
            heard_until_s: self.heard_until_s,
            choices: choices.into(),
            found_bars: OnceLock::new(),
        }
    }

    pub(super) fn is_duet(&self) -> bool {
        Performer::of(&self.piece.notes).len() > 1 || matches!(&self.mode, Mode::Script(script) if script.is_duet)
    }

    /// Who plays, with a built-in pianist of this `sex`. A soloist who `has_guest` is followed by a partner for dances.
    pub fn cast(&self, sex: Sex, has_guest: bool) -> Cast {
        Casting { sex, own: self.character.clone() }.cast(self.fingerer.player().span, self.is_duet() || has_guest)
    }

    /// The motion of the hands, from the beginning.
    pub fn performance(&self) -> Performance {
        self.performance_of(
            &Casting { own: self.character.clone(), ..Casting::default() }.bare_skeletons(self.is_duet()),
            0.0,
        )
    }

    /// The motion of these `skeletons`, from `start_s` or from the beginning if that is sooner.
    pub fn performance_of(&self, skeletons: &[Arc<Skeleton>], start_s: f64) -> Performance {
        let mut events = match self.mode {
            Mode::WholePiece => events(&self.piece, Source::Scheduled(self.choices())),
            _ => {
                let mut heard = self.piece.clone();
                settle_hints(&mut heard.notes, self.fingerer.player());
                events(&heard, Source::Heard)
            }
        };
        if let Mode::Script(script) = &self.mode {
            events.insert(
                0,
                Timed { time_s: f64::MIN, event: Event::Script(ScriptEvent::Follow(Some(Arc::clone(script)))) },
            );
        }
        Performance::with_players(&self.fingerer, skeletons, events, start_s)
    }
}
