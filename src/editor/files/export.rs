//! The Export window.

use std::path::PathBuf;

use egui::{DragValue, Grid, Label, RichText, ScrollArea, TextEdit, Ui};

use super::filming;
use super::preview::Preview;
use crate::document::Project;
use crate::editor::dialog::Dialog;
use crate::editor::file_request::FileRequest;
use crate::editor::lane::NUMBERS;
use crate::editor::session::Session;
use crate::editor::widgets::{Action, row};
use crate::editor::{theme, widgets};
use crate::export::{Direction, ExportOptions, Ffmpeg, Format, FormatKind, Preset, Recording, Soundtrack};
use crate::files::MuseScore;
use crate::files::musicxml::Heading;
use crate::piano::{BarGrid, Place};
use crate::render::{Background, Look, Quality, View};
use crate::rig::Rig;
use crate::script::Script;

const MAX_TIME_S: f64 = 86_400.0;

/// The Export window, with the choices that were last made in it.
pub struct ExportPanel {
    pub is_open: bool,
    pub format: Format,
    preset: Preset,
    motion_fps: f64,
    options: ExportOptions,
    dialog: Dialog<Wanted>,
    preview: Preview,
    /// The formats that a program is missing for, each with the cause, as found when the window opened.
    obstacles: Vec<(Format, String)>,
}

/// The kind of file that a dialog is open for.
enum Wanted {
    Backdrop,
    Font,
    Recording,
}

enum Answer {
    Export,
    Close,
}

impl Default for ExportPanel {
    fn default() -> Self {
        Self {
            is_open: false,
            format: Format::Mp4,
            preset: Preset::Hd,
            motion_fps: 24.0,
            options: ExportOptions {
                is_excerpt: true,
                look: Look { quality: Quality::Fine, ..Look::default() },
                ..ExportOptions::default()
            },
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
        self.options.look.background = session.preferences.look.background;
        let videos = Format::ALL.into_iter().filter(|format| format.is_video()).map(|it| (it, Ffmpeg::find(it).err()));
        let missing = videos.chain([(Format::Pdf, MuseScore::find().err())]);
        self.obstacles = missing.filter_map(|(format, error)| Some((format, format!("{}.", error?)))).collect();
        let untitled = session.document.current().map(|entry| entry.lesson.name.clone()).unwrap_or_default();
        if untitled != self.options.heading.untitled {
            self.options.heading = Heading { untitled, ..Heading::default() };
        }
        self.options.at_s = session.position_s().unwrap_or(0.0).max(0.0);
        let loop_s = session.document.current().and_then(|entry| entry.lesson.loop_s());
        self.options.from_s = loop_s.as_ref().map(|span| span.start);
        self.options.to_s = loop_s.map(|span| span.end);
        if self.options.soundtrack == Soundtrack::Piano(None) {
            self.options.soundtrack = Soundtrack::Piano(session.host.soundfont());
        }
    }

    pub fn options(&self, session: &Session) -> ExportOptions {
        let mut inputs = session.project(Project::paths);
        inputs.extend(session.preferences.avatar.clone());
        let Look { background, shown, quality, .. } = self.options.look;
        let options = ExportOptions {
            look: Look { background, shown, quality, ..session.preferences.look },
            numbers: session.preferences.numbers,
            inputs,
            ..self.options.clone()
        };
        match (self.format, self.format.kind()) {
            (Format::Gif, _) => Preset::gif(options),
            (_, FormatKind::Picture) => self.preset.apply(options),
            _ => ExportOptions { fps: self.motion_fps, ..options },
        }
    }

    /// Returns whether the user asks for the export.
    pub fn show(&mut self, ui: &Ui, session: &mut Session) -> bool {
        match self.dialog.poll(ui.ctx(), session.instance) {
            Some((Wanted::Font, path)) => self.options.soundtrack = Soundtrack::Piano(Some(path)),
            Some((Wanted::Recording, path)) => {
                self.options.soundtrack = Soundtrack::Recording(Recording { path, offset_s: 0.0 })
            }
            Some((Wanted::Backdrop, path)) => self.options.backdrop = Some(path),
            None => {}
        }
        let answer = widgets::modal(ui.ctx(), "Export", |ui| {
            let height = ui.ctx().content_rect().height() - 140.0;
            let has_preview = self.format.kind() == FormatKind::Picture;
            let is_beside = has_preview && ui.ctx().content_rect().width() > 920.0;
            ui.set_width(if is_beside { 880.0 } else { 540.0 });
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    ui.set_width(540.0);
                    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                        self.formats(ui);
                        ui.separator();
                        Grid::new("export").num_columns(2).spacing([14.0, 7.0]).show(ui, |ui| self.rows(ui, session));
                        if has_preview && !is_beside {
                            ui.vertical(|ui| self.show_preview(ui, session));
                        }
                    });
                });
                if is_beside {
                    ui.vertical(|ui| self.show_preview(ui, session));
                }
            });
            let obstacle = self.obstacles.iter().find(|it| it.0 == self.format).map(|it| &it.1);
            if let Some(obstacle) = obstacle {
                ui.colored_label(theme::ALERT, obstacle);
            } else if self.format.kind() == FormatKind::Picture {
                ui.colored_label(theme::MUTED, "The view and the marks are shared with the window. Scroll for more.");
            }
            let export = Action::new("Export to…", "Choose the file, and write it").enabled(obstacle.is_none());
            widgets::answers(ui, [(Answer::Export, export), (Answer::Close, Action::new("Close", "Export nothing"))])
        });
        self.is_open = answer.is_none();
        matches!(answer, Some(Answer::Export))
    }

    fn show_preview(&mut self, ui: &mut Ui, session: &Session) {
        let options = self.options(session);
        self.preview.show(ui, session, self.format, options);
    }

    /// Every format is in view at once, with a line for each kind.
    fn formats(&mut self, ui: &mut Ui) {
        let kinds =
            [(FormatKind::Fingering, "Fingering"), (FormatKind::Motion, "Motion"), (FormatKind::Picture, "Pictures")];
        Grid::new("formats").num_columns(2).spacing([14.0, 5.0]).show(ui, |ui| {
            for (kind, name) in kinds {
                row(ui, name, |ui| {
                    ui.spacing_mut().item_spacing.x = 2.0;
                    ui.spacing_mut().button_padding.x = 6.0;
                    for format in Format::ALL.into_iter().filter(|format| format.kind() == kind) {
                        let tip = format!("{}, in a .{} file", format.label(), format.extension());
                        if widgets::switch(ui, self.format == format, short_name(format), &tip).clicked() {
                            self.format = format;
                            if format == Format::PngSequence && self.options.look.background == Background::Dark {
                                self.options.look.background = Background::Transparent;
                            }
                        }
                    }
                });
            }
        });
    }

    fn rows(&mut self, ui: &mut Ui, session: &mut Session) {
        let kind = self.format.kind();
        if kind == FormatKind::Picture && self.format != Format::Gif {
            let presets = Preset::ALL.map(|preset| (preset, preset.label(), "The size and the frame rate"));
            row(ui, "Size", |ui| _ = widgets::choose(ui, &mut self.preset, &presets));
        }
        if kind == FormatKind::Picture {
            row(ui, "Staff", |ui| {
                ui.checkbox(&mut self.options.has_staff, "A staff above the hands")
                    .on_hover_text("It follows the playing");
            });
        }
        let has_staff = kind == FormatKind::Picture && self.options.has_staff;
        if has_staff || matches!(self.format, Format::MusicXml | Format::Mxl | Format::Pdf) {
            row(ui, "Numbers", |ui| _ = widgets::choose(ui, &mut session.preferences.numbers, &NUMBERS));
        }
        if self.format == Format::Pdf {
            let Heading { title, composer, .. } = &mut self.options.heading;
            for (name, text) in [("Title", title), ("Composer", composer)] {
                let field = TextEdit::singleline(text).char_limit(200).hint_text("The piece's own");
                row(ui, name, |ui| _ = ui.add(field).on_hover_text("It stands over the first system"));
            }
        }
        if kind == FormatKind::Motion {
            let rigs = [(Rig::Hands, "Hands", "From the elbows on"), (Rig::Body, "Body", "The whole pianist")];
            row(ui, "Rig", |ui| _ = widgets::choose(ui, &mut self.options.rig, &rigs));
            row(ui, "Frames a second", |ui| {
                widgets::choose(
                    ui,
                    &mut self.motion_fps,
                    &[(24.0, "24", "Film"), (30.0, "30", "Video"), (60.0, "60", "Games")],
                );
                ui.add(DragValue::new(&mut self.motion_fps).range(1.0..=1000.0))
                    .on_hover_text("Drag for any other rate");
            });
        }
        let script = session.script.clone().unwrap_or_default();
        if self.format == Format::Png {
            row(ui, "Moment", |ui| place(ui, &mut self.options.at_s, 0.0, &script.grid, "The place in the piece"));
        } else if kind != FormatKind::Fingering {
            self.range(ui, &script, kind);
            self.walks(ui, session);
        }
        let forbidden = session.character().and_then(|character| character.terms.forbidden);
        if let Some(forbidden) = forbidden.filter(|_| self.format == Format::Gltf) {
            let warning =
                format!("The file will hold a changed copy of your character, whose terms forbid {forbidden}.");
            row(ui, "", |ui| _ = ui.add(Label::new(RichText::new(warning).color(theme::ALERT)).wrap()));
        }
        if kind == FormatKind::Picture && self.format != Format::Png {
            filming::video_rows(ui, &mut self.options);
        }
        if self.format.is_video() {
            row(ui, "Sound", |ui| self.sound(ui, session));
            if let Soundtrack::Recording(audio) = &mut self.options.soundtrack {
                let tip = "The time in the piece at which the audio file begins; negative if it begins earlier";
                row(ui, "Begins at", |ui| seconds(ui, &mut audio.offset_s, -MAX_TIME_S, tip));
            }
        }
        if kind == FormatKind::Picture && filming::picture_rows(ui, &mut self.options, &mut session.preferences.look) {
            self.dialog.ask(Wanted::Backdrop, FileRequest::open("Picture", &["png", "jpg", "jpeg"]), session.host);
        }
    }

    fn range(&mut self, ui: &mut Ui, script: &Script, kind: FormatKind) {
        let ExportOptions { from_s, to_s, lead_in_s, ring_out_s, .. } = &mut self.options;
        row(ui, "Range", |ui| {
            let mut is_part = from_s.is_some();
            if widgets::choose(
                ui,
                &mut is_part,
                &[(false, "All", "The whole piece"), (true, "Bars", "From one place to another")],
            ) {
                *from_s = is_part.then_some(0.0);
                *to_s = is_part.then_some(script.end_s());
            }
            if let Some((from_s, to_s)) = from_s.as_mut().zip(to_s.as_mut()) {
                place(ui, from_s, 0.0, &script.grid, "Where to begin");
                ui.label("to");
                place(ui, to_s, *from_s, &script.grid, "Where to end");
            }
        });
        if from_s.is_some() && kind != FormatKind::Picture {
            return;
        }
        row(ui, "", |ui| {
            if kind == FormatKind::Picture {
                ui.label("lead-in");
                seconds(ui, lead_in_s, 0.0, "How long the hands wait before the piece");
            }
            ui.label("ring-out");
            seconds(ui, ring_out_s, 0.0, "How long to go on after the last note");
        });
    }

    /// Walking on and off is offered where the whole figure shows for the whole piece.
    fn walks(&mut self, ui: &mut Ui, session: &Session) {
        let ExportOptions { walks_on, walks_off, rig, from_s, direction, .. } = &mut self.options;
        let has_figure = match self.format.kind() {
            FormatKind::Motion => *rig == Rig::Body,
            _ => session.preferences.look.view == View::Pianist || *direction == Direction::Automatic,
        };
        if !has_figure || from_s.is_some() {
            (*walks_on, *walks_off) = (false, false);
            return;
        }
        row(ui, "Pianist", |ui| {
            ui.checkbox(walks_on, "Walk on").on_hover_text("Come in, bow and sit down before the piece");
            ui.checkbox(walks_off, "Walk off").on_hover_text("Rise, bow and leave after the piece");
        });
    }

    fn sound(&mut self, ui: &mut Ui, session: &mut Session) {
        let soundtrack = &mut self.options.soundtrack;
        let (font, recording) = match &*soundtrack {
            Soundtrack::Piano(font) => (font.as_ref(), None),
            Soundtrack::Recording(audio) => (None, Some(&audio.path)),
            Soundtrack::Silence => (None, None),
        };
        let tip =
            |path: Option<&PathBuf>, otherwise: &str| path.map_or(otherwise.into(), |path| path.display().to_string());
        let wants_piano =
            widgets::switch(ui, *soundtrack == Soundtrack::Piano(None), "Piano", "The built-in piano").clicked();
        if widgets::switch(ui, font.is_some(), "SoundFont…", &tip(font, "Play the piece on an .sf2 file")).clicked() {
            self.dialog.ask(Wanted::Font, FileRequest::open("SoundFont", &["sf2"]), session.host);
        }
        if widgets::switch(ui, recording.is_some(), "Audio file…", &tip(recording, "Use an audio file of your own"))
            .clicked()
        {
            let request = FileRequest::open("Audio", &["wav", "flac", "aif", "aiff", "mp3", "m4a", "ogg"]);
            self.dialog.ask(Wanted::Recording, request, session.host);
        }
        if widgets::switch(ui, *soundtrack == Soundtrack::Silence, "None", "A silent video").clicked() {
            *soundtrack = Soundtrack::Silence;
        } else if wants_piano {
            *soundtrack = Soundtrack::Piano(None);
        }
    }
}

fn short_name(format: Format) -> &'static str {
    match format {
        Format::Table => "Table",
        Format::Csv => "CSV",
        Format::Pig => "PIG",
        Format::Midi => "MIDI",
        Format::FingerChannels => "Channels",
        Format::Synthesia => "Synthesia",
        Format::MusicXml => "MusicXML",
        Format::Mxl => "MXL",
        Format::Pdf => "PDF",
        Format::Bvh | Format::Gltf | Format::Png | Format::Gif | Format::Mp4 => format.label(),
        Format::PngSequence => "Sequence",
        Format::WebM => "WebM",
        Format::ProRes => "ProRes",
    }
}

/// A place in bars and beats, or in seconds if the piece has no bars.
fn place(ui: &mut Ui, value_s: &mut f64, min_s: f64, grid: &BarGrid, tip: &str) {
    if grid.bars_s.is_empty() {
        return seconds(ui, value_s, min_s, tip);
    }
    let parse = |text: &str| grid.time_s(&Place::parse(text)?);
    let value = DragValue::new(value_s).range(min_s..=MAX_TIME_S).speed(0.05);
    ui.add(value.custom_formatter(|time_s, _| grid.describe(time_s)).custom_parser(parse))
        .on_hover_text(format!("{tip}. Drag, or type a bar and a beat, such as 12:3, or 12(2):3 for the second time"));
}

fn seconds(ui: &mut Ui, value_s: &mut f64, min_s: f64, tip: &str) {
    ui.add(DragValue::new(value_s).range(min_s..=MAX_TIME_S).speed(0.05).max_decimals(2).suffix(" s"))
        .on_hover_text(tip);
}
