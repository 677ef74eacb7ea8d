//! Drawing with no window, for exports and tests.

#[cfg_attr(target_os = "macos", path = "cgl.rs")]
#[cfg_attr(windows, path = "wgl.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "egl.rs")]
mod context;

use super::{RenderError, Renderer, Scene};

/// 8-bit sRGB with straight alpha, top row first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub size: [u32; 2],
    pub rgba: Vec<u8>,
}

/// A renderer with a context of its own, which stays current on this thread: one a thread at a time.
pub struct Offscreen {
    renderer: Renderer,
    gl: glow::Context,
    _context: context::Context,
}

impl Offscreen {
    pub fn new() -> Result<Self, RenderError> {
        let context = context::Context::new().map_err(RenderError::NoOpenGl)?;
        // SAFETY: the context is current, and outlives the functions that are loaded from it.
        let gl = unsafe { glow::Context::from_loader_function_cstr(|name| context.function(name)) };
        Ok(Self { renderer: Renderer::new(&gl)?, gl, _context: context })
    }

    pub fn draw(&mut self, scene: &Scene) -> Result<Image, RenderError> {
        let pixels = self.renderer.draw(&self.gl, scene)?.read(&self.gl);
        let mut rgba = pixels.rchunks(4 * scene.size[0] as usize).collect::<Vec<_>>().concat();
        for [colour @ .., alpha] in rgba.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| (1..255).contains(&pixel[3]))
        {
            *colour = colour.map(|channel| (255 * u32::from(channel) / u32::from(*alpha)).min(255) as u8);
        }
        Ok(Image { size: scene.size, rgba })
    }
}
