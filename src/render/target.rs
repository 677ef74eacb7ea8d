//! Framebuffers to draw into.
//!
//! SAFETY, for every block here: as in [`super::gl`].

use glow::{Context, HasContext, PixelPackData};

use super::error::driver_error;
use super::gl::texture;
use crate::error::Error;

/// A framebuffer and what it draws into.
pub struct RenderTarget {
    framebuffer: glow::Framebuffer,
    buffers: Vec<glow::Renderbuffer>,
    pub texture: Option<glow::Texture>,
    pub size: [u32; 2],
    pub samples: i32,
}

impl RenderTarget {
    fn empty(gl: &Context, size: [u32; 2], samples: i32) -> Result<Self, Error> {
        unsafe {
            let max = gl.get_parameter_i32(glow::MAX_RENDERBUFFER_SIZE) as u32;
            if size.iter().any(|side| !(1..=max).contains(side)) {
                return Err(driver_error(format!("it draws 1 to {max} pixels a side, not {} by {}", size[0], size[1])));
            }
            let framebuffer = gl.create_framebuffer().map_err(driver_error)?;
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            Ok(Self { framebuffer, buffers: Vec::new(), texture: None, size, samples })
        }
    }

    fn checked(self, gl: &Context) -> Result<Self, Error> {
        let status = unsafe { gl.check_framebuffer_status(glow::FRAMEBUFFER) };
        let [width, height] = self.size;
        if status == glow::FRAMEBUFFER_COMPLETE {
            return Ok(self);
        }
        self.delete(gl);
        Err(driver_error(format!("it cannot draw {width} by {height} pixels (status {status:#x})")))
    }

    /// A multisampled target with a depth buffer.
    pub fn multisampled(gl: &Context, size: [u32; 2], samples: i32) -> Result<Self, Error> {
        let mut target = Self::empty(gl, size, samples)?;
        target.attach(gl, glow::RGBA8, glow::COLOR_ATTACHMENT0)?;
        target.attach(gl, glow::DEPTH_COMPONENT24, glow::DEPTH_ATTACHMENT)?;
        target.checked(gl)
    }

    fn attach(&mut self, gl: &Context, format: u32, attachment: u32) -> Result<(), Error> {
        let [width, height] = self.size.map(|side| side as i32);
        unsafe {
            let buffer = gl.create_renderbuffer().map_err(driver_error)?;
            gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
            let samples = self.samples.min(gl.get_parameter_i32(glow::MAX_SAMPLES));
            gl.renderbuffer_storage_multisample(glow::RENDERBUFFER, samples, format, width, height);
            gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, Some(buffer));
            self.buffers.push(buffer);
        }
        Ok(())
    }

    /// A target that draws into its texture, and has no depth buffer.
    pub fn textured(gl: &Context, size: [u32; 2]) -> Result<Self, Error> {
        let mut target = Self::empty(gl, size, 0)?;
        target.texture = Some(texture(gl, size, glow::RGBA, None, false)?);
        unsafe {
            gl.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, target.texture, 0)
        };
        target.checked(gl)
    }

    /// The same with a depth buffer.
    pub fn textured_with_depth(gl: &Context, size: [u32; 2]) -> Result<Self, Error> {
        let mut target = Self::textured(gl, size)?;
        target.attach(gl, glow::DEPTH_COMPONENT24, glow::DEPTH_ATTACHMENT)?;
        target.checked(gl)
    }

    /// Until the next [`Self::begin`], draws only between these shares of the height from the top.
    pub fn keep_to_rows(&self, gl: &Context, shares: [f32; 2]) {
        let [top, bottom] = shares.map(|share| ((1.0 - share.clamp(0.0, 1.0)) * self.size[1] as f32) as i32);
        unsafe {
            gl.enable(glow::SCISSOR_TEST);
            gl.scissor(0, bottom - 1, self.size[0] as i32, (top - bottom + 3).max(0));
        }
    }

    pub fn clear_depth(&self, gl: &Context) {
        unsafe { gl.clear(glow::DEPTH_BUFFER_BIT) };
    }

    /// Draws into this target from now on, after clearing it if a colour is given.
    pub fn begin(&self, gl: &Context, clear: Option<[f32; 4]>) {
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            gl.viewport(0, 0, self.size[0] as i32, self.size[1] as i32);
            gl.disable(glow::SCISSOR_TEST);
            if let Some([red, green, blue, alpha]) = clear {
                gl.clear_color(red, green, blue, alpha);
                gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            }
        }
    }

    /// Copies to another target, or to the window.
    pub fn copy_to(&self, gl: &Context, other: Option<&Self>, [x, y]: [i32; 2]) {
        let [width, height] = self.size.map(|side| side as i32);
        unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, other.map(|other| other.framebuffer));
            gl.blit_framebuffer(
                0,
                0,
                width,
                height,
                x,
                y,
                x + width,
                y + height,
                glow::COLOR_BUFFER_BIT,
                glow::NEAREST,
            );
        }
    }

    pub fn bind_window(gl: &Context) {
        unsafe { gl.bind_framebuffer(glow::FRAMEBUFFER, None) };
    }

    /// RGBA, with the bottom row first.
    pub fn read(&self, gl: &Context) -> Vec<u8> {
        let mut pixels = vec![0; 4 * self.size[0] as usize * self.size[1] as usize];
        let [width, height] = self.size.map(|side| side as i32);
        unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.read_pixels(
                0,
                0,
                width,
                height,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                PixelPackData::Slice(Some(&mut pixels)),
            );
        }
        pixels
    }

    pub fn delete(self, gl: &Context) {
        unsafe {
            gl.delete_framebuffer(self.framebuffer);
            for buffer in self.buffers {
                gl.delete_renderbuffer(buffer);
            }
            if let Some(texture) = self.texture {
                gl.delete_texture(texture);
            }
        }
    }
}
