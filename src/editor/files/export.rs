//! The Export window: a choice of job, and the rows of its formats.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{DragValue, Grid, Label, RichText, ScrollArea, TextEdit, Ui};

use super::filming::{self, place, seconds};
use super::preview::Preview;
use crate::capture::LinedUpFilm;
use crate::editor::dialog::Dialog;
use crate::editor::host::FileRequest;
use crate::editor::lane::NUMBERS;
use crate::editor::session::Session;
use crate::editor::widgets::{Action, choice_row, row};
use crate::editor::{look_rows, theme, widgets};
use crate::export::limits::{MOTION_FPS, OFFSETS_S, PAUSES_S};
use crate::export::{
    Export, Ffmpeg, Format, Job, MotionOptions, Passage, Preset, ScoreOptions, Soundtrack, StillOptions, VideoOptions,
};
use crate::files::MuseScore;
use crate::files::musicxml::Heading;
use crate::render::{Background, Look};
use crate::rig::Rig;

/// What a user may want to make, each with its tooltip and its formats, the usual one first.
const JOBS: [(&str, &str, &[Format]); 5] = [
    ("Page", "Sheet music with the fingers, to print", &[Format::Pdf]),
    (
        "Score",
        "For a notation program, or as a table",
        &[Format::MusicXml, Format::Mxl, Format::Table, Format::Csv, Format::Pig],
    ),
    ("MIDI", "For a DAW or for Synthesia", &[Format::Midi, Format::FingerChannels, Format::Synthesia]),
    (
        "Video",
        "The hands as a video or a picture",
        &[Format::Mp4, Format::WebM, Format::ProRes, Format::Gif, Format::PngSequence, Format::Png],
    ),
    ("Animation", "The motion, for Blender or a game engine", &[Format::Gltf, Format::Bvh, Format::Vrma]),
];
const PRESETS: [(Preset, &str); 4] =
    [(Preset::Hd, "720p"), (Preset::FullHd, "1080p60"), (Preset::UltraHd, "4K"), (Preset::Vertical, "Vertical")];
const RIGS: [(Rig, &str, &str); 2] =
    [(Rig::Hands, "Hands", "From the elbows on"), (Rig::Body, "Body", "The whole pianist")];
const RATES: [(f64, &str, &str); 3] = [(24.0, "24", "Film"), (30.0, "30", "Video"), (60.0, "60", "Games")];
/// In points: the width of the rows, their width with the preview beside them, and the window's width that this needs.
const ROWS_WIDTH: f32 = 540.0;
const FULL_WIDTH: f32 = 880.0;
const MIN_WINDOW_WIDTH: f32 = 920.0;
/// The points that the title, the buttons and the margins take from the window's height.
const FRAME_HEIGHT: f32 = 180.0;

/// The Export window, with the choices that were last made in it.
pub struct ExportPanel {
    pub is_open: bool,
    pub format: Format,
    /// The film that the piece has its fingers from.
    pub film: Option<Arc<LinedUpFilm>>,
    preset: Preset,
    heading: Heading,
    motion: MotionOptions,
    still_s: f64,
    /// A still has its picture from here, and motion its passage and its walks, so they stay when the format changes.
    video: VideoOptions,
    dialog: Dialog<Wanted>,
    preview: Preview,
    /// The formats that a program is missing for, each with the cause, as found when the window opened.
    obstacles: Vec<(Format, String)>,
}

/// The kind of file that a dialog is open for.
enum Wanted {
    Backdrop,
    Font,
    AudioFile,
}

impl Default for ExportPanel {
    fn default() -> Self {
        Self {
            is_open: false,
            format: Format::Mp4,
            film: None,
            preset: Preset::Hd,
            heading: Heading::default(),
            motion: MotionOptions::default(),
            still_s: 0.0,
            video: VideoOptions { is_excerpt: true, ..VideoOptions::default() },
            dialog: Dialog::default(),
            preview: Preview::default(),
            obstacles: Vec::new(),
        }
    }
}

impl ExportPanel {
    pub fn open(&mut self, session: &Session) {
        self.is_open = true;
        self.preview.forget();
        self.video.picture.look.background = session.preferences.look.background;
        let videos = Format::all(&[Job::Video]).filter(|it| it.has_sound()).map(|it| (it, Ffmpeg::find(it).err()));
        let missing = videos.chain([(Format::Pdf, MuseScore::find().err())]);
        self.obstacles = missing.filter_map(|(format, error)| Some((format, format!("{}.", error?)))).collect();
        let untitled = session.document.current().map(|entry| entry.lesson.name.clone()).unwrap_or_default();
        if untitled != self.heading.untitled {
            self.heading = Heading { untitled, ..Heading::default() };
            self.video.cuts.clear();
        }
        self.still_s = session.position_s().unwrap_or(0.0).max(0.0);
        let loop_s = session.document.current().and_then(|entry| entry.lesson.loop_s());
        (self.video.passage.from_s, self.video.passage.to_s) = loop_s.map(|span| (span.start, span.end)).unzip();
        if self.video.soundtrack == Soundtrack::Piano(None) {
            self.video.soundtrack = Soundtrack::Piano(session.host.soundfont());
        }
    }

    /// The export that is chosen. It shares the numbers, and most of the look, with the window.
    pub fn export(&self, session: &Session) -> Export {
        let (numbers, look) = (session.preferences.numbers, session.preferences.look);
        let mut video =
            self.video.clone().with_preset(if self.format == Format::Gif { Preset::Gif } else { self.preset });
        let Look { background, shown, quality, .. } = video.picture.look;
        video.picture.look = Look { background, shown, quality, ..look };
        video.picture.stage.passion_percent = session.controls.passion.percent().into();
        video.picture.chords = session.preferences.chords;
        video.picture.staff = video.picture.staff.and(Some(numbers));
        match self.format.job() {
            Job::Score => {
                let has_finger_channels = self.format == Format::FingerChannels;
                Export::Score(ScoreOptions {
                    numbers,
                    chords: session.preferences.chords,
                    heading: self.heading.clone(),
                    has_finger_channels,
                })
            }
            Job::Motion => {
                let (passage, stage) = (video.passage, video.picture.stage);
                let camera = self.motion.camera.and(Some(look.view));
                Export::Motion(MotionOptions {
                    passage,
                    stage,
                    camera,
                    pianist: look.pianist,
                    skin: look.skin,
                    ..self.motion
                })
            }
            Job::Still => Export::Still(StillOptions { picture: video.picture, at_s: self.still_s }),
            Job::Video => Export::Video(video),
        }
    }

    /// Returns whether the user asks for the export.
    pub fn show(&mut self, ui: &Ui, session: &mut Session) -> bool {
        match self.dialog.poll(ui.ctx(), session.instance) {
            Some((Wanted::Font, path)) => self.video.soundtrack = Soundtrack::Piano(Some(path)),
            Some((Wanted::AudioFile, path)) => self.video.soundtrack = Soundtrack::AudioFile { path, offset_s: 0.0 },
            Some((Wanted::Backdrop, path)) => self.video.picture.backdrop = Some(path),
            None => {}
        }
        let is_wanted = widgets::modal(ui.ctx(), "Export", |ui| {
            let height = ui.ctx().content_rect().height() - FRAME_HEIGHT;
            let has_preview = Job::PICTURES.contains(&self.format.job());
            let is_beside = has_preview && ui.ctx().content_rect().width() > MIN_WINDOW_WIDTH;
            ui.set_width(if is_beside { FULL_WIDTH } else { ROWS_WIDTH });
            self.jobs(ui);
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    ui.set_width(ROWS_WIDTH);
                    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                        Grid::new("export").num_columns(2).spacing([14.0, 7.0]).show(ui, |ui| {
                            self.format_row(ui);
                            match self.format.job() {
                                Job::Score => self.score_rows(ui, session),
                                Job::Motion => self.motion_rows(ui, session),
                                Job::Still | Job::Video => self.picture_rows(ui, session),
                            }
                        });
                        if has_preview && !is_beside {
                            self.show_preview(ui, session);
                        }
                    });
                });
                if is_beside {
                    self.show_preview(ui, session);
                }
            });
            let obstacle = self.obstacles.iter().find(|it| it.0 == self.format).map(|it| &it.1);
            if let Some(obstacle) = obstacle {
                ui.colored_label(theme::ALERT, obstacle);
            } else if has_preview {
                ui.colored_label(theme::MUTED, "The view and the marks are shared with the window. Scroll for more.");
            }
            let export = Action::new("Export to…", "Choose the file, and write it").enabled(obstacle.is_none());
            widgets::answers(ui, [(true, export), (false, Action::way_out("Close", "Export nothing"))])
        });
        self.is_open = is_wanted.is_none();
        is_wanted == Some(true)
    }

    fn show_preview(&mut self, ui: &mut Ui, session: &Session) {
        let export = self.export(session);
        ui.vertical(|ui| self.preview.show(ui, session, self.format, export));
    }

    /// The formats of the current job.
    fn formats(&self) -> &'static [Format] {
        JOBS.iter().map(|job| job.2).find(|formats| formats.contains(&self.format)).unwrap_or_default()
    }

    fn jobs(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            // The buttons stay where they are when a preview widens the window.
            ui.add_space((ui.available_width() - ROWS_WIDTH) / 2.0);
            ui.spacing_mut().button_padding = [18.0, 6.0].into();
            let mut formats = self.formats();
            if widgets::choose(ui, &mut formats, &JOBS.map(|(name, tip, formats)| (formats, name, tip))) {
                self.format = formats[0];
            }
        });
        ui.add_space(6.0);
    }

    fn format_row(&mut self, ui: &mut Ui) {
        let choices: Vec<_> =
            self.formats().iter().map(|&format| (format, format.short_name(), format.name())).collect();
        row(ui, "Format", |ui| {
            ui.spacing_mut().button_padding.x = 6.0;
            let background = &mut self.video.picture.look.background;
            let is_new = widgets::choose(ui, &mut self.format, &choices);
            if is_new && self.format == Format::PngSequence && *background == Background::Dark {
                *background = Background::Transparent;
            }
        });
    }

    fn score_rows(&mut self, ui: &mut Ui, session: &mut Session) {
        if self.format.has_numbers() {
            choice_row(ui, "Numbers", &mut session.preferences.numbers, &NUMBERS);
            look_rows::chords(ui, &mut session.preferences.chords);
        }
        if self.format == Format::Pdf {
            for (name, text) in [("Title", &mut self.heading.title), ("Composer", &mut self.heading.composer)] {
                let field = TextEdit::singleline(text).char_limit(200).hint_text("The piece's own");
                row(ui, name, |ui| _ = ui.add(field).on_hover_text("It stands over the first system"));
            }
        }
    }

    fn motion_rows(&mut self, ui: &mut Ui, session: &Session) {
        if self.format != Format::Vrma {
            choice_row(ui, "Rig", &mut self.motion.rig, &RIGS);
        }
        let MotionOptions { rests_in_t_pose, has_furniture, camera, .. } = &mut self.motion;
        match self.format {
            Format::Bvh => row(ui, "Rest pose", |ui| {
                ui.checkbox(rests_in_t_pose, "T-pose").on_hover_text("Straight arms and palms down, for retargeting");
            }),
            Format::Gltf => row(ui, "With", |ui| {
                let mut has_camera = camera.is_some();
                ui.checkbox(has_furniture, "Bench and pedals").on_hover_text("The bench, and the whole grand piano");
                ui.checkbox(&mut has_camera, "Camera")
                    .on_hover_text("It has the window's view, and follows the playing");
                *camera = has_camera.then_some(session.preferences.look.view);
            }),
            _ => {}
        }
        row(ui, "Frames a second", |ui| {
            widgets::choose(ui, &mut self.motion.fps, &RATES);
            ui.add(DragValue::new(&mut self.motion.fps).range(MOTION_FPS)).on_hover_text("Drag for any other rate");
        });
        self.passage_rows(ui, session, self.motion.has_body(self.format, false));
        let forbidden = session.character().and_then(|character| character.terms.forbidden);
        if let Some(forbidden) = forbidden.filter(|_| self.format == Format::Gltf) {
            let warning =
                format!("The file will hold a changed copy of your character, whose terms forbid {forbidden}.");
            row(ui, "", |ui| _ = ui.add(Label::new(RichText::new(warning).color(theme::ALERT)).wrap()));
        }
    }

    fn picture_rows(&mut self, ui: &mut Ui, session: &mut Session) {
        if self.format != Format::Gif {
            let presets = PRESETS.map(|(preset, name)| (preset, name, "The size and the frame rate"));
            choice_row(ui, "Size", &mut self.preset, &presets);
        }
        let mut has_staff = self.video.picture.staff.is_some();
        row(ui, "Staff", |ui| {
            ui.checkbox(&mut has_staff, "A staff above the hands").on_hover_text("It follows the playing");
        });
        if has_staff {
            choice_row(ui, "Numbers", &mut session.preferences.numbers, &NUMBERS);
        }
        self.video.picture.staff = has_staff.then_some(session.preferences.numbers);
        look_rows::chords(ui, &mut session.preferences.chords);
        if self.format.job() == Job::Still {
            let script = session.script.clone().unwrap_or_default();
            row(ui, "Moment", |ui| place(ui, &mut self.still_s, 0.0, &script.grid, "The place in the piece"));
        } else {
            self.passage_rows(ui, session, session.preferences.look.view.is_of_figure() || self.video.has_cuts());
            filming::video_rows(ui, &mut self.video, &session.script.clone().unwrap_or_default().grid);
        }
        if self.format.has_sound() {
            row(ui, "Sound", |ui| self.sound(ui, session));
            if let Soundtrack::AudioFile { offset_s, .. } = &mut self.video.soundtrack {
                let tip = "The time in the piece at which the audio file begins; negative if it begins earlier";
                row(ui, "Begins at", |ui| seconds(ui, offset_s, OFFSETS_S, tip));
            }
        }
        let mut has_film = self.video.picture.film.is_some();
        if self.film.is_some() {
            let tip = "It takes the place of the drawn hands and keys, and is lined up with the falling notes";
            row(ui, "Film", |ui| _ = ui.checkbox(&mut has_film, "Your own hands, from the film").on_hover_text(tip));
            session.preferences.look.falling_notes |= has_film && self.video.picture.film.is_none();
        }
        self.video.picture.film = self.film.clone().filter(|_| has_film);
        if filming::picture_rows(ui, &mut self.video.picture, &mut session.preferences.look) {
            self.dialog.ask(
                Wanted::Backdrop,
                FileRequest::open("Choose a background", &["png", "jpg", "jpeg"]),
                session.host,
            );
        }
    }

    /// The range, and what comes before and after it. Walking on and off is offered where the whole figure shows for the
    /// whole piece.
    fn passage_rows(&mut self, ui: &mut Ui, session: &Session, has_figure: bool) {
        let script = session.script.clone().unwrap_or_default();
        let Passage { from_s, to_s, ring_out_s } = &mut self.video.passage;
        let mut is_part = from_s.is_some();
        row(ui, "Range", |ui| {
            let ranges = [(false, "All", "The whole piece"), (true, "Bars", "From one place to another")];
            if widgets::choose(ui, &mut is_part, &ranges) {
                (*from_s, *to_s) = is_part.then_some((0.0, script.end_s())).unzip();
            }
            if let Some((from_s, to_s)) = from_s.as_mut().zip(to_s.as_mut()) {
                place(ui, from_s, 0.0, &script.grid, "Where to begin");
                ui.label("to");
                place(ui, to_s, *from_s, &script.grid, "Where to end");
            }
        });
        let is_video = self.format.job() == Job::Video;
        if is_video || !is_part {
            row(ui, "", |ui| {
                if is_video {
                    ui.label("lead-in");
                    seconds(ui, &mut self.video.lead_in_s, PAUSES_S, "How long the hands wait before the piece");
                }
                ui.label("ring-out");
                seconds(ui, ring_out_s, PAUSES_S, "How long to go on after the last note");
            });
        }
        let stage = &mut self.video.picture.stage;
        if !has_figure || is_part {
            *stage = Default::default();
            return;
        }
        row(ui, "Pianist", |ui| {
            ui.checkbox(&mut stage.walks_on, "Walk on").on_hover_text("Come in, bow and sit down before the piece");
            ui.checkbox(&mut stage.walks_off, "Walk off").on_hover_text("Rise, bow and leave after the piece");
        });
        if stage.walks_on || stage.walks_off {
            row(ui, "", |ui| {
                ui.checkbox(&mut stage.has_short_walk, "Short walk").on_hover_text("Begin and end beside the piano");
                ui.checkbox(&mut stage.has_short_bow, "Short bow").on_hover_text("Bow briefly, and less deeply");
                if is_video {
                    ui.checkbox(&mut stage.has_applause, "Applause")
                        .on_hover_text("An audience claps during the walks");
                }
            });
        }
    }

    fn sound(&mut self, ui: &mut Ui, session: &mut Session) {
        let soundtrack = &mut self.video.soundtrack;
        let (font, audio) = match &*soundtrack {
            Soundtrack::Piano(font) => (font.as_ref(), None),
            Soundtrack::AudioFile { path, .. } => (None, Some(path)),
            Soundtrack::Silence => (None, None),
        };
        let tip =
            |path: Option<&PathBuf>, otherwise: &str| path.map_or(otherwise.into(), |path| path.display().to_string());
        let wants_piano =
            widgets::switch(ui, *soundtrack == Soundtrack::Piano(None), "Piano", "The built-in piano").clicked();
        if widgets::switch(ui, font.is_some(), "SoundFont…", &tip(font, "Play the piece on an .sf2 or .sf3 file"))
            .clicked()
        {
            self.dialog.ask(Wanted::Font, FileRequest::open("Choose a SoundFont", &["sf2", "sf3"]), session.host);
        }
        if widgets::switch(ui, audio.is_some(), "Audio file…", &tip(audio, "Use an audio file of your own")).clicked()
        {
            let request =
                FileRequest::open("Choose the video's sound", &["wav", "flac", "aif", "aiff", "mp3", "m4a", "ogg"]);
            self.dialog.ask(Wanted::AudioFile, request, session.host);
        }
        if widgets::switch(ui, *soundtrack == Soundtrack::Silence, "None", "A silent video").clicked() {
            *soundtrack = Soundtrack::Silence;
        } else if wants_piano {
            *soundtrack = Soundtrack::Piano(None);
        }
    }
}
