//! A file's materials, and the pictures that they use.

use std::io::Cursor;

use gltf::material::AlphaMode;
use gltf::texture::WrappingMode;
use image::{ImageError, ImageReader};
use serde_json::Value;

use super::document::{Document, Vrm, damaged, embedded, index_in, items};
use super::model::{Alpha, Material, Shading, Texture};
use crate::error::Error;

const MAX_TEXTURE_SIDE: u32 = 4096;
const MAX_PIXELS: u64 = 100_000_000;

/// Reads materials, and lists the textures that they use.
pub struct Materials<'a> {
    document: &'a Document<'a>,
    used: Vec<gltf::Texture<'a>>,
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, used: Vec::new() }
    }

    /// The place among the character's textures of the file's one at `index`.
    fn texture(&mut self, index: Option<usize>) -> Option<usize> {
        let texture = self.document.gltf.textures().nth(index?)?;
        let known = self.used.iter().position(|used| used.source().index() == texture.source().index());
        self.used.extend(known.is_none().then_some(texture));
        Some(known.unwrap_or(self.used.len() - 1))
    }

    pub fn read(&mut self, material: &gltf::Material) -> Material {
        /// A map of roughness is not read, and its factor is usually 1, so this stands in for it.
        const MAPPED_ROUGHNESS: f32 = 0.7;
        let surface = material.pbr_metallic_roughness();
        let roughness = surface.metallic_roughness_texture().map_or(surface.roughness_factor(), |_| MAPPED_ROUGHNESS);
        let plain = if material.unlit() { Shading::Unlit } else { Shading::Lit { roughness } };
        Material {
            name: crate::system::message::title(material.name().unwrap_or("")),
            colour: surface.base_color_factor(),
            texture: self.texture(surface.base_color_texture().map(|info| info.texture().index())),
            alpha: match material.alpha_mode() {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::CutOut(material.alpha_cutoff().unwrap_or(0.5)),
                AlphaMode::Blend => Alpha::Blended,
            },
            is_double_sided: material.double_sided(),
            shading: self.toon(material).unwrap_or(plain),
        }
    }

    fn toon(&mut self, material: &gltf::Material) -> Option<Shading> {
        let number = |value: &Value, usual: f32| value.as_f64().map_or(usual, |number| number as f32);
        let colour = |value: &Value| [0, 1, 2].map(|channel| number(&value[channel], 1.0).max(0.0));
        let (shade, texture, [from, to]) = if let Some(Vrm::Zero(root)) = self.document.vrm() {
            let own =
                items(&root["materialProperties"]).get(material.index()?).filter(|it| it["shader"] == "VRM/MToon")?;
            let shift = number(&own["floatProperties"]["_ShadeShift"], 0.0);
            let toony = number(&own["floatProperties"]["_ShadeToony"], 0.9);
            let shade = colour(&own["vectorProperties"]["_ShadeColor"]).map(|channel| channel.powf(2.2));
            (shade, &own["textureProperties"]["_ShadeTexture"], [shift, 1.0 + (shift - 1.0) * toony])
        } else {
            let own = material.extension_value("VRMC_materials_mtoon")?;
            let shift = number(&own["shadingShiftFactor"], 0.0);
            let toony = number(&own["shadingToonyFactor"], 0.9);
            let edge = [toony - 1.0 - shift, 1.0 - toony - shift];
            (colour(&own["shadeColorFactor"]), &own["shadeMultiplyTexture"]["index"], edge)
        };
        Some(Shading::Toon { shade, shade_texture: self.texture(index_in(texture)), edge: [from, to.max(from + 0.02)] })
    }

    /// Decodes the textures that have been used. All their sizes are checked first.
    pub fn into_textures(self) -> Result<Vec<Texture>, Error> {
        let mut pixels = 0;
        let mut checked = Vec::new();
        for texture in &self.used {
            let place = format!("image {}", texture.source().index());
            let unreadable =
                |cause: ImageError| Error::invalid_at(&place, format!("it is no readable PNG or JPEG ({cause})"));
            let encoded = self.encoded(&texture.source()).map_err(|error| error.at(&place))?;
            let format = image::guess_format(&encoded).map_err(unreadable)?;
            let (width, height) =
                ImageReader::with_format(Cursor::new(&encoded), format).into_dimensions().map_err(unreadable)?;
            pixels += u64::from(width) * u64::from(height);
            if width.max(height) > MAX_TEXTURE_SIDE || pixels > MAX_PIXELS {
                let limit = format!("{MAX_TEXTURE_SIDE} pixels a side, and {} million in all", MAX_PIXELS / 1_000_000);
                let cause = format!("it is {width} by {height}, and textures are limited to {limit}");
                return Err(Error::over_limit(cause).at(place));
            }
            checked.push((place, encoded, format, texture.sampler().wrap_s() != WrappingMode::ClampToEdge));
        }
        let decoded = |(place, encoded, format, repeats): (String, Vec<u8>, image::ImageFormat, bool)| {
            let pixels = image::load_from_memory(&encoded).map_err(|cause| damaged(cause).at(place))?.into_rgba8();
            Ok(Texture { encoded, mime_type: format.to_mime_type(), pixels, repeats })
        };
        checked.into_iter().map(decoded).collect()
    }

    fn encoded(&self, image: &gltf::Image) -> Result<Vec<u8>, Error> {
        match image.source() {
            gltf::image::Source::Uri { uri, .. } => embedded(uri),
            gltf::image::Source::View { view, .. } => {
                let buffer = self.document.buffer(view.buffer());
                let bytes = buffer.and_then(|bytes| bytes.get(view.offset()..)?.get(..view.length()));
                bytes.map(<[u8]>::to_vec).ok_or_else(|| damaged("it lies beyond the file's end"))
            }
        }
    }
}
