//! A piece, and who plays it how: all that an export needs.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::character::{Cast, Casting, Character, Sex};
use crate::engine::{Event, Performance, ScriptEvent, Settings, Source, Timed, events};
use crate::error::Error;
use crate::files::table;
use crate::fingering::{Fingering, LookAhead, Model, finger_piece, settle_hints};
use crate::piano::{
    BarGrid, Choice, Hand, Handover, Hands, Note, PedalMove, Performer, Piece, Place, TimedControl, TimedPiece,
    key_moves,
};
use crate::rig::Skeleton;
use crate::script::{Follower, Lesson, Script};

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

/// A piece with the player and the mode that it is played in. Its fingering is found when it is first needed.
#[derive(Clone)]
pub struct ExportSource {
    pub piece: TimedPiece,
    /// The user's own character. The player must have its hands.
    pub character: Option<Arc<Character>>,
    /// The other files of the archive that the score came from.
    pub(super) attachments: Option<Arc<[u8]>>,
    grid: BarGrid,
    model: Arc<Model>,
    settings: Settings,
    mode: Mode,
    fingering: OnceLock<Fingering>,
}

impl ExportSource {
    pub fn new(piece: &Piece, model: Arc<Model>, settings: Settings, mode: Mode) -> Self {
        Self {
            piece: piece.timed(),
            character: None,
            attachments: piece.arrangement.as_ref().and_then(|arrangement| arrangement.attachments.clone()),
            grid: BarGrid::of(piece),
            model,
            settings,
            mode,
            fingering: OnceLock::new(),
        }
    }

    pub fn fingering(&self) -> &Fingering {
        self.fingering.get_or_init(|| {
            let mut notes = self.piece.notes.clone();
            if let Mode::Script(script) = &self.mode {
                let mut follower = Follower::new(Arc::clone(script));
                for press in key_moves(&notes).into_iter().filter(|key_move| key_move.down) {
                    let note = &mut notes[press.index];
                    *note = note.with_choice(note.key().and_then(|key| follower.hear(key, note.onset_s, None)));
                    note.performer = follower.recognised(None).map_or(note.performer, |it| script.note(it).performer);
                }
            }
            let look_ahead = match self.mode {
                Mode::WholePiece => LookAhead::WholePiece,
                _ => LookAhead::Seconds(self.settings.look_ahead_s),
            };
            finger_piece(&notes, &self.model, self.settings.player, look_ahead)
        })
    }

    /// A warning for each pair of given fingers that no hand can play together.
    pub fn conflicts(&self) -> impl ExactSizeIterator<Item = String> {
        self.fingering().conflicts.iter().map(|conflict| conflict.describe(&self.piece.notes, &self.grid))
    }

    /// Writes the note table, with a row for each written note.
    pub fn write_table(&self, output: &mut dyn Write, separator: char) -> io::Result<()> {
        table::write(
            output,
            &self.piece.written_notes(),
            &self.piece.written_choices(&self.fingering().choices),
            separator,
        )
    }

    /// The piece with the fingering that it is played with.
    pub fn script(&self) -> Script {
        Script::of_timed(&self.piece, &self.fingering().choices, self.settings.player.span)
    }

    /// The hands that may take the notes that the file gives to neither.
    pub(super) fn hands(&self) -> Hands {
        self.settings.player.hands
    }

    /// Whether the hands know which notes are coming.
    pub(super) fn is_foreseen(&self) -> bool {
        !matches!(self.mode, Mode::LiveGuess)
    }

    /// The bars that a musician counts: the file's own, or those that are found in free playing.
    pub(super) fn counted_bars(&self) -> BarGrid {
        let script = self.script();
        if script.is_in_free_time { script.grid } else { self.grid.clone() }
    }

    /// From the beginning of the first of two bars to the end of the second.
    pub fn bars_s(&self, bars: &[Place; 2]) -> Result<Range<f64>, Error> {
        let grid = self.counted_bars();
        let count = grid.bar_at(self.piece.end_s() - 0.05) + 1;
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
            span_s.contains(&(note.onset_s + 1e-4)) && choice.map_or(only.is_none(), |it| hands.have(note, it.hand))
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
        let (notes, choices) =
            self.piece.notes.iter().zip(&self.fingering().choices).filter(is_played).map(play).unzip();
        let pedal =
            self.piece.pedal.iter().map(|it| PedalMove::sustain(slowed(it.time_s), it.down && it.time_s < span_s.end));
        let controls = self.piece.controls.iter().map(|it| TimedControl { time_s: slowed(it.time_s), ..*it });
        let mut settings = self.settings;
        settings.player.hands = only.map_or(settings.player.hands, Hands::Only);
        Self {
            piece: TimedPiece { pedal: pedal.collect(), controls: controls.collect(), ..TimedPiece::of_notes(notes) },
            character: self.character.clone(),
            attachments: None,
            grid: self.grid.clone(),
            model: Arc::clone(&self.model),
            settings,
            mode: self.mode.clone(),
            fingering: Fingering { choices, conflicts: Vec::new() }.into(),
        }
    }

    fn is_duet(&self) -> bool {
        Performer::of(&self.piece.notes).len() > 1 || matches!(&self.mode, Mode::Script(script) if script.is_duet)
    }

    /// Who plays, with a built-in pianist of this `sex`.
    pub fn cast(&self, sex: Sex) -> Cast {
        Casting { sex, own: self.character.clone() }.cast(self.settings.player.span, self.is_duet())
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
            Mode::WholePiece => events(&self.piece, Source::Scheduled(&self.fingering().choices)),
            _ => {
                let mut heard = self.piece.clone();
                settle_hints(&mut heard.notes, self.settings.player);
                events(&heard, Source::Heard)
            }
        };
        if let Mode::Script(script) = &self.mode {
            events.insert(
                0,
                Timed { time_s: f64::MIN, event: Event::Script(ScriptEvent::Follow(Some(Arc::clone(script)))) },
            );
        }
        Performance::with_players(Arc::clone(&self.model), skeletons, self.settings, events, start_s)
    }

    /// A lesson, played with the fingering that it has. One that is not fully fingered is fingered anew.
    pub fn of_lesson(lesson: &Lesson, model: Arc<Model>, settings: Settings) -> Self {
        let source = Self::new(&lesson.piece, model, settings, Mode::WholePiece);
        if lesson.guesses.are_complete() {
            source.fingering.get_or_init(|| Fingering { choices: lesson.choices(), conflicts: Vec::new() });
        }
        source
    }
}
