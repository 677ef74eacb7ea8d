//! What is added to a picture after the renderer: a backdrop, the staff, the title, the count-in and the fades.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use image::imageops::FilterType;

use super::clip::{Clip, TITLE_S};
use super::lettering::{Lettering, over};
use super::staff::StaffBand;
use crate::error::Error;
use crate::files::read_bytes;
use crate::motion::ease;
use crate::piano::Pulse;
use crate::render::{Background, Image};
use crate::script::Script;

/// A count's number fades within this time.
const COUNT_S: f64 = 0.45;

pub struct Finishing {
    /// The size of what the renderer draws.
    pub scene_size: [u32; 2],
    size: [u32; 2],
    span_s: Range<f64>,
    speed: f64,
    fade_s: f64,
    /// What the picture fades to. It is `None` if it has no plain background that must stay as it is.
    keyed: Option<[u8; 4]>,
    backdrop: Option<Vec<u8>>,
    staff: Option<StaffBand>,
    title: Option<Lettering>,
    count_in: Vec<(Pulse, Lettering)>,
}

impl Finishing {
    /// For the pictures of `clip` over `span_s`.
    pub fn new(clip: &Clip, script: &Arc<Script>, span_s: Range<f64>) -> Result<Self, Error> {
        let options = &clip.options;
        let score = clip.whole.piece.score.as_deref();
        let staff = options.has_staff.then(|| StaffBand::new(script, score, options)).transpose()?;
        let size = options.size;
        let scene_size = [size[0], size[1] - staff.as_ref().map_or(0, StaffBand::height)];
        let backdrop = options.backdrop.as_deref().map(|path| backdrop(path, scene_size));
        let top_share = 1.0 - scene_size[1] as f32 / size[1] as f32;
        let count = |&pulse: &Pulse| {
            (pulse, Lettering::new(&pulse.count.to_string(), size, 0.17, top_share + 0.02).on_disc(size))
        };
        let is_keyed = options.look.background != Background::Dark && backdrop.is_none();
        Ok(Self {
            scene_size,
            size,
            span_s,
            speed: options.speed,
            fade_s: options.fade_s,
            keyed: is_keyed.then(|| options.look.background.colour().map(|channel| (255.0 * channel).round() as u8)),
            backdrop: backdrop.transpose()?,
            staff,
            title: (!options.title.is_empty()).then(|| Lettering::new(&options.title, size, 0.105, top_share + 0.13)),
            count_in: clip.count_in.iter().map(count).collect(),
        })
    }

    pub fn finish(&mut self, mut image: Image, time_s: f64) -> Image {
        for (pixel, below) in pixels(&mut image).zip(self.backdrop.iter().flat_map(|it| it.as_chunks::<4>().0)) {
            if pixel[3] < 255 {
                *pixel = over(*pixel, *below);
            }
        }
        let since_s = time_s - self.span_s.start;
        let shown = if self.title.is_some() { ease(TITLE_S as f32, TITLE_S as f32 - 0.6, since_s as f32) } else { 0.0 };
        if self.keyed.is_none() {
            fade(&mut image, [0, 0, 0, 255], 0.6 * shown);
        }
        if let Some(staff) = &mut self.staff {
            image = Image { size: self.size, rgba: [staff.draw(time_s * self.speed), image.rgba].concat() };
        }
        if let Some(title) = self.title.as_ref().filter(|_| shown > 0.0) {
            title.draw(&mut image, shown);
        }
        if let Some((pulse, number)) = self.count_in.iter().rfind(|it| (0.0..COUNT_S).contains(&(time_s - it.0.time_s)))
        {
            number.draw(&mut image, ease(1.0, 0.5, ((time_s - pulse.time_s) / COUNT_S) as f32));
        }
        if self.fade_s > 0.0 {
            let share = since_s.min(self.span_s.end - time_s) / self.fade_s;
            fade(&mut image, self.keyed.unwrap_or([0, 0, 0, 255]), ease(1.0, 0.0, share as f32));
        }
        image
    }
}

fn pixels(image: &mut Image) -> impl Iterator<Item = &mut [u8; 4]> {
    image.rgba.as_chunks_mut::<4>().0.iter_mut()
}

/// Takes `image` by `share` of the way to `colour`. Towards a clear one, only its alpha changes.
fn fade(image: &mut Image, colour: [u8; 4], share: f32) {
    let weight = (256.0 * share).round() as u32;
    let first = if colour[3] == 0 { 3 } else { 0 };
    for pixel in pixels(image).take_while(|_| weight > 0) {
        for at in first..4 {
            pixel[at] = ((u32::from(pixel[at]) * (256 - weight) + u32::from(colour[at]) * weight) >> 8) as u8;
        }
    }
}

/// The picture at `path`, scaled and cropped to fill `size`.
fn backdrop(path: &Path, [width, height]: [u32; 2]) -> Result<Vec<u8>, Error> {
    let unreadable = |cause: String| Error::invalid_at(format!("the background {}", path.display()), cause);
    let bytes = read_bytes(path).map_err(|error| unreadable(error.cause().into()))?;
    let picture = image::load_from_memory(&bytes)
        .map_err(|cause| unreadable(format!("it is not a PNG or JPEG picture that can be read: {cause}")))?;
    Ok(picture.resize_to_fill(width, height, FilterType::CatmullRom).into_rgba8().into_raw())
}
