//! Drawing with no window, for exports and tests.

#[cfg_attr(target_os = "macos", path = "cgl.rs")]
#[cfg_attr(windows, path = "wgl.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "egl.rs")]
mod context;

use super::gl::{Gl, no_opengl_error};
use super::renderer::Renderer;
use super::scene::Scene;
use crate::error::Error;

/// 8-bit sRGB with straight alpha, top row first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub size: [u32; 2],
    pub rgba: Vec<u8>,
}

/// A renderer with a context of its own. It stays on the thread that made it.
pub struct Offscreen {
    renderer: Renderer,
    functions: glow::Context,
    context: context::Context,
}

impl Offscreen {
    /// Fails with [`ErrorKind::Graphics`](crate::error::ErrorKind::Graphics) if the system has no OpenGL 3.2.
    pub fn new() -> Result<Self, Error> {
        let context = context::Context::new().map_err(no_opengl_error)?;
        // SAFETY: a new context is current, and it outlives the functions that are loaded from it.
        let functions = unsafe { glow::Context::from_loader_function_cstr(|name| context.function(name)) };
        // SAFETY: it is still current, and the renderer is made in it.
        Ok(Self { renderer: Renderer::new(unsafe { Gl::current(&functions) })?, functions, context })
    }

    /// Draws `scene`, and reads its pixels back.
    pub fn draw(&mut self, scene: &Scene) -> Result<Image, Error> {
        self.context.make_current().map_err(no_opengl_error)?;
        // SAFETY: the context has just been made current, and is the renderer's own.
        let gl = unsafe { Gl::current(&self.functions) };
        let mut rgba = Vec::new();
        self.renderer.draw(gl, scene)?.read(gl, &mut rgba);
        let mut rows = rgba.chunks_mut(4 * scene.size[0] as usize);
        while let (Some(upper), Some(lower)) = (rows.next(), rows.next_back()) {
            upper.swap_with_slice(lower);
        }
        let pixels = if scene.look.ground()[3] == 1.0 { &mut [] } else { rgba.as_chunks_mut::<4>().0 };
        for [colour @ .., alpha] in pixels.iter_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
            *colour = colour.map(|channel| (255 * u32::from(channel) / u32::from(*alpha)).min(255) as u8);
        }
        Ok(Image { size: scene.size, rgba })
    }
}
