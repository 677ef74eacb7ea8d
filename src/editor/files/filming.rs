//! The Export window's rows for pictures and video.

use egui::{DragValue, TextEdit, Ui};

use crate::editor::look_rows;
use crate::editor::widgets::{self, choice_row, row};
use crate::export::limits::{FADES_S, SPEEDS};
use crate::export::{Direction, Picture, VideoOptions};
use crate::piano::Hand;
use crate::render::{Background, DISTANCES_MM, Look, Quality, Shown};

const DIRECTIONS: [(Direction, &str, &str); 3] = [
    (Direction::Still, "Still", "The view of this window"),
    (Direction::Orbit, "Orbit", "It circles slowly from side to side"),
    (Direction::Automatic, "Automatic", "It cuts between views where phrases begin"),
];
const PARTS: [(Option<Hand>, &str, &str); 3] = [
    (None, "Both hands", "The piece as it is"),
    (Some(Hand::Left), "Left", "The right hand rests, and is silent"),
    (Some(Hand::Right), "Right", "The left hand rests, and is silent"),
];
const QUALITIES: [(Quality, &str, &str); 3] = [
    (Quality::Fast, "Fast", "For a draft"),
    (Quality::Fine, "Fine", "Smooth edges and fine skin"),
    (Quality::Finest, "Finest", "Without a graphics card, the smoothest edges in twice the time"),
];
const SHOWN: [(Shown, &str, &str); 3] = [
    (Shown::Piano, "Piano", "The hands and the whole instrument"),
    (Shown::Keys, "Keys", "The hands and the keys, with no case"),
    (Shown::Hands, "Hands alone", "To lay over a film of a real keyboard"),
];
/// A camera that is given its own distance begins about where a pianist's eyes are.
const FIRST_DISTANCE_MM: f32 = 800.0;

/// The rows for what the picture holds. `look` is the window's. Returns whether a picture is wanted as the background.
pub fn picture_rows(ui: &mut Ui, picture: &mut Picture, look: &mut Look) -> bool {
    let mut wants_picture = false;
    row(ui, "View", |ui| {
        let mut view = Some(look.view).filter(|_| look.standpoint.is_none());
        let name = look_rows::VIEWS.iter().find(|it| it.0 == view).map_or("", |it| it.1);
        let tip = "Where the camera stands. Drag the window's picture to turn it";
        if widgets::choice_menu(ui, name, tip, &mut view, &look_rows::VIEWS[..5]) {
            look.standpoint = None;
            look.set_view(view.unwrap_or_default());
        }
        let distance = &mut look.orbit.distance_mm;
        let tip = "The hands keep their size, so a nearer camera has a stronger perspective";
        if widgets::switch(ui, distance.is_some(), "Own distance", tip).clicked() {
            *distance = distance.is_none().then_some(FIRST_DISTANCE_MM);
        }
        if let Some(distance_mm) = distance {
            ui.add(DragValue::new(distance_mm).range(DISTANCES_MM).speed(10.0).suffix(" mm")).on_hover_text(tip);
        }
    });
    choice_row(ui, "Draw", &mut picture.look.shown, &SHOWN);
    row(ui, "Background", |ui| {
        let before = picture.look.background;
        look_rows::background(ui, &mut picture.look.background, true);
        let tip = picture.backdrop.as_ref().map_or("A PNG or JPEG file".into(), |path| path.display().to_string());
        wants_picture = widgets::switch(ui, picture.backdrop.is_some(), "Picture…", &tip).clicked();
        picture.backdrop.take_if(|_| picture.look.background != before);
        if picture.backdrop.is_some() {
            picture.look.background = Background::Transparent;
        }
    });
    look_rows::marks(ui, look);
    choice_row(ui, "Played by", &mut picture.only, &PARTS);
    wants_picture
}

/// The rows that only moving pictures have.
pub fn video_rows(ui: &mut Ui, options: &mut VideoOptions) {
    choice_row(ui, "Camera", &mut options.direction, &DIRECTIONS);
    row(ui, "Speed", |ui| {
        let tip = "Of the piece's own tempo. The sound keeps its pitch";
        widgets::choose(ui, &mut options.picture.speed, &[(0.5, "½", tip), (0.75, "¾", tip), (1.0, "Full", tip)]);
        ui.add(DragValue::new(&mut options.picture.speed).range(SPEEDS).speed(0.01).max_decimals(2).suffix("×"))
            .on_hover_text(tip);
        ui.checkbox(&mut options.has_count_in, "Count-in").on_hover_text("A bar of beats before the first note");
        ui.label("fade");
        ui.add(DragValue::new(&mut options.fade_s).range(FADES_S).speed(0.02).max_decimals(1).suffix(" s"))
            .on_hover_text("How long the picture and the sound take to come and to go");
    });
    choice_row(ui, "Quality", &mut options.picture.look.quality, &QUALITIES);
    row(ui, "Title", |ui| {
        let field = TextEdit::multiline(&mut options.title).desired_rows(2).char_limit(200).hint_text("None");
        ui.add(field).on_hover_text("It shows before the music. A second line is smaller");
    });
}
