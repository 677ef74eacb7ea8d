//! The Export window's picture of one frame, drawn in the background as the export would draw it.

use egui::{ColorImage, Image, Slider, TextureHandle, TextureOptions, Ui, vec2};

use crate::editor::session::Session;
use crate::editor::task::Task;
use crate::editor::theme;
use crate::export::{self, ExportOptions, Format};
use crate::render;

/// The room that the picture has, in points.
const ROOM: [f32; 2] = [320.0, 260.0];

/// What a preview is of: the format, the options, and the share of a video's length.
type Wanted = (Format, ExportOptions, f64);

pub struct Preview {
    share: f64,
    /// What is being drawn, or was drawn last.
    asked: Option<Wanted>,
    drawing: Option<Task<(render::Image, Vec<String>)>>,
    picture: Option<TextureHandle>,
    /// Why there is no picture, or the export's warnings.
    remarks: Vec<String>,
}

impl Default for Preview {
    fn default() -> Self {
        Self { share: 0.3, asked: None, drawing: None, picture: None, remarks: Vec::new() }
    }
}

impl Preview {
    /// Has the next frame draw it again, since the piece may have changed.
    pub fn forget(&mut self) {
        self.asked = None;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, format: Format, options: ExportOptions) {
        let scale = (ROOM[0] / options.size[0] as f32).min(ROOM[1] / options.size[1] as f32);
        let points = vec2(options.size[0] as f32, options.size[1] as f32) * scale;
        let size = [points.x, points.y].map(|side| (side * 2.0) as u32);
        self.update(ui, session, (format, ExportOptions { size, ..options }, self.share));
        ui.set_width(ROOM[0]);
        let (rect, response) = ui.allocate_exact_size(points, egui::Sense::hover());
        response.on_hover_text("One frame of the export. Grey is transparent");
        ui.painter().rect_filled(rect, 0.0, egui::Color32::from_gray(90));
        if let Some(picture) = &self.picture {
            Image::new(picture).paint_at(ui, rect);
        }
        if format != Format::Png {
            ui.spacing_mut().slider_width = ROOM[0];
            ui.add(Slider::new(&mut self.share, 0.0..=1.0).show_value(false))
                .on_hover_text("The moment that the preview shows");
        }
        for remark in &self.remarks {
            ui.colored_label(theme::ALERT, format!("Warning: {remark}."));
        }
    }

    fn update(&mut self, ui: &Ui, session: &Session, wanted: Wanted) {
        if let Some(finished) = self.drawing.take_if(|task| task.is_finished()) {
            (self.picture, self.remarks) = match finished.result() {
                Ok((image, warnings)) => {
                    let image = ColorImage::from_rgba_unmultiplied(image.size.map(|side| side as usize), &image.rgba);
                    (Some(ui.ctx().load_texture("preview", image, TextureOptions::LINEAR)), warnings)
                }
                Err(error) => (None, vec![error.to_string()]),
            };
        }
        if self.drawing.is_none() && self.asked.as_ref() != Some(&wanted) {
            let (format, options, share) = self.asked.insert(wanted).clone();
            self.drawing = session.export_source(&session.document).map(|source| {
                Task::start("The preview".into(), move |progress| {
                    let (source, share) = (source(), (format != Format::Png).then_some(share));
                    let image = export::preview(&source, &format.fitted(options.clone()), share, progress)?;
                    Ok((image, export::warnings(&source, format, &options)))
                })
            });
        }
        if self.drawing.is_some() {
            ui.ctx().request_repaint_after_secs(0.1);
        }
    }
}
