//! Framebuffers to draw into. As in [`super::gl`], a [`Gl`] proves that the context is current.

use glow::{
    COLOR_ATTACHMENT0, COLOR_BUFFER_BIT, FRAMEBUFFER, HasContext, PixelPackData, PixelUnpackData, RENDERBUFFER, RGBA,
};

use super::gl::{Gl, Texture, driver_error};
use crate::error::Error;

/// The samples in each pixel of a multisampled target, if the driver has that many.
const SAMPLES: i32 = 4;

/// What a target draws into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Buffers {
    Texture,
    /// One that keeps the sum of many faint lights.
    FloatTexture,
    TextureAndDepth,
    /// Colour and depth, which no shader can read.
    Multisampled,
}

/// A framebuffer with its buffers.
pub struct Target {
    framebuffer: glow::Framebuffer,
    renderbuffers: Vec<glow::Renderbuffer>,
    /// It is `None` if the target is multisampled.
    pub texture: Option<Texture>,
    /// Width and height in pixels. Reading the pixels relies on it.
    size: [i32; 2],
}

impl Target {
    /// Fails if the driver cannot draw so many pixels.
    pub fn new(gl: Gl, size: [u32; 2], buffers: Buffers) -> Result<Self, Error> {
        // SAFETY: each of these parameters is one integer.
        let [max, max_samples] =
            [glow::MAX_RENDERBUFFER_SIZE, glow::MAX_SAMPLES].map(|name| unsafe { gl.0.get_parameter_i32(name) });
        if size.iter().any(|side| !(1..=max as u32).contains(side)) {
            return Err(driver_error(format!("it draws 1 to {max} pixels a side, not {} by {}", size[0], size[1])));
        }
        let [width, height] = size.map(|side| side as i32);
        let (colour, depth) = ((glow::RGBA8, COLOR_ATTACHMENT0), (glow::DEPTH_COMPONENT32F, glow::DEPTH_ATTACHMENT));
        let (samples, attachments) = match buffers {
            Buffers::Texture | Buffers::FloatTexture => (0, vec![]),
            Buffers::TextureAndDepth => (0, vec![depth]),
            Buffers::Multisampled => (SAMPLES.min(max_samples), vec![colour, depth]),
        };
        let is_textured = buffers != Buffers::Multisampled;
        let format = if buffers == Buffers::FloatTexture { glow::RGBA16F } else { RGBA };
        let texture = is_textured.then(|| gl.texture(size, format, None, glow::CLAMP_TO_EDGE)).transpose()?;
        // SAFETY: it passes no memory.
        unsafe {
            let framebuffer = gl.0.create_framebuffer().map_err(driver_error)?;
            let mut target = Self { framebuffer, renderbuffers: Vec::new(), texture, size: [width, height] };
            gl.0.bind_framebuffer(FRAMEBUFFER, Some(framebuffer));
            gl.0.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, glow::TEXTURE_2D, texture, 0);
            for (format, attachment) in attachments {
                let buffer = gl.0.create_renderbuffer().map_err(driver_error)?;
                gl.0.bind_renderbuffer(RENDERBUFFER, Some(buffer));
                gl.0.renderbuffer_storage_multisample(RENDERBUFFER, samples, format, width, height);
                gl.0.framebuffer_renderbuffer(FRAMEBUFFER, attachment, RENDERBUFFER, Some(buffer));
                target.renderbuffers.push(buffer);
            }
            let status = gl.0.check_framebuffer_status(FRAMEBUFFER);
            if status == glow::FRAMEBUFFER_COMPLETE {
                return Ok(target);
            }
            target.delete(gl);
            Err(driver_error(format!("it cannot draw {width} by {height} pixels (status {status:#x})")))
        }
    }

    /// Draws into this target from now on, after clearing it if a colour is given.
    pub fn begin(&self, gl: Gl, clear: Option<[f32; 4]>) {
        // SAFETY: it passes no memory.
        unsafe {
            gl.0.bind_framebuffer(FRAMEBUFFER, Some(self.framebuffer));
            gl.0.viewport(0, 0, self.size[0], self.size[1]);
            gl.0.disable(glow::SCISSOR_TEST);
            if let Some([red, green, blue, alpha]) = clear {
                gl.0.clear_color(red, green, blue, alpha);
                gl.0.clear(COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            }
        }
    }

    /// Until the next [`Self::begin`], draws only between these shares of the height from the top, and a row beyond.
    pub fn keep_to_rows(&self, gl: Gl, shares: [f32; 2]) {
        let [top, bottom] = shares.map(|share| ((1.0 - share.clamp(0.0, 1.0)) * self.size[1] as f32) as i32);
        // SAFETY: it passes no memory.
        unsafe {
            gl.0.enable(glow::SCISSOR_TEST);
            gl.0.scissor(0, bottom - 1, self.size[0], (top - bottom + 3).max(0));
        }
    }

    pub fn clear_depth(&self, gl: Gl) {
        // SAFETY: it passes no memory.
        unsafe { gl.0.clear(glow::DEPTH_BUFFER_BIT) };
    }

    /// Copies to another target, or to the window, with its lower left corner at the given pixel.
    pub fn copy_to(&self, gl: Gl, other: Option<&Self>, [x, y]: [i32; 2]) {
        let ([width, height], nearest) = (self.size, glow::NEAREST);
        // SAFETY: it passes no memory, and the driver leaves out what lies beyond a framebuffer.
        unsafe {
            gl.0.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.0.bind_framebuffer(glow::DRAW_FRAMEBUFFER, other.map(|other| other.framebuffer));
            gl.0.blit_framebuffer(0, 0, width, height, x, y, x + width, y + height, COLOR_BUFFER_BIT, nearest);
        }
    }

    pub fn bind_window(gl: Gl) {
        // SAFETY: it passes no memory.
        unsafe { gl.0.bind_framebuffer(FRAMEBUFFER, None) };
    }

    /// Sets `pixels` to RGBA, with the bottom row first.
    pub fn read(&self, gl: Gl, pixels: &mut Vec<u8>) {
        let [width, height] = self.size;
        pixels.resize(4 * width as usize * height as usize, 0);
        let data = PixelPackData::Slice(Some(pixels));
        // SAFETY: rows of four bytes a pixel are not padded, so the driver fills exactly these bytes.
        unsafe {
            gl.0.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.0.read_pixels(0, 0, width, height, RGBA, glow::UNSIGNED_BYTE, data);
        }
    }

    /// The reverse of [`Self::read`], for a target with a texture. Panics if the pixels do not fill it.
    pub fn write(&self, gl: Gl, pixels: &[u8]) {
        let ([width, height], data) = (self.size, PixelUnpackData::Slice(Some(pixels)));
        assert_eq!(pixels.len(), 4 * width as usize * height as usize);
        // SAFETY: the driver reads as many bytes as were checked above.
        unsafe {
            gl.0.bind_texture(glow::TEXTURE_2D, self.texture);
            gl.0.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, width, height, RGBA, glow::UNSIGNED_BYTE, data);
        }
    }

    pub fn delete(self, gl: Gl) {
        self.texture.into_iter().for_each(|texture| gl.delete_texture(texture));
        // SAFETY: it passes no memory.
        unsafe {
            gl.0.delete_framebuffer(self.framebuffer);
            self.renderbuffers.into_iter().for_each(|buffer| gl.0.delete_renderbuffer(buffer));
        }
    }
}
