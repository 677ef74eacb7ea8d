//! The passes of one picture, in their order.

use glow::HasContext;

use super::character::CharacterRenderer;
use super::error::no_opengl_error;
use super::gl::RenderTarget;
use super::hands::HandRenderer;
use super::look::Quality;
use super::piano::PianoRenderer;
use super::room::RoomRenderer;
use super::scene::Scene;
use super::shadows::ShadowRenderer;
use super::sprites::SpriteRenderer;
use super::{capsules, labels};
use crate::error::Error;
use crate::mesh::Detail;

/// Draws scenes with the OpenGL context in which it was made. Its objects are freed with that context.
pub struct Renderer {
    shadows: ShadowRenderer,
    piano: PianoRenderer,
    hands: HandRenderer,
    sprites: SpriteRenderer,
    /// These are made when they are first needed.
    room: Option<RoomRenderer>,
    characters: Option<CharacterRenderer>,
    is_software: bool,
    /// The scene's target, and the plain one that it is resolved into.
    targets: Option<[RenderTarget; 2]>,
    /// What the targets hold. A scene has no time, so a still picture is not drawn again.
    drawn: Option<Scene>,
}

impl Renderer {
    /// Compiles the shaders and uploads the hands. It fails if the context is older than OpenGL 3.2.
    pub fn new(gl: &glow::Context) -> Result<Self, Error> {
        let version = gl.version();
        if version.is_embedded || (version.major, version.minor) < (3, 2) {
            return Err(no_opengl_error(format!("this driver has version {}.{}", version.major, version.minor)));
        }
        // SAFETY: a query of the current context.
        let name = unsafe { gl.get_parameter_string(glow::RENDERER) }.to_lowercase();
        Ok(Self {
            shadows: ShadowRenderer::new(gl)?,
            piano: PianoRenderer::new(gl)?,
            hands: HandRenderer::new(gl)?,
            sprites: SpriteRenderer::new(gl)?,
            room: None,
            characters: None,
            is_software: ["llvmpipe", "softpipe", "swiftshader", "software"].iter().any(|word| name.contains(word)),
            targets: None,
            drawn: None,
        })
    }

    /// Draws `scene` and copies it to the window's framebuffer, with its lower left at `corner`.
    pub fn present(&mut self, gl: &glow::Context, scene: &Scene, corner: [i32; 2]) -> Result<(), Error> {
        let drawn = self.draw(gl, scene).map(|target| target.copy_to(gl, None, corner));
        RenderTarget::bind_window(gl);
        drawn
    }

    pub(super) fn draw(&mut self, gl: &glow::Context, scene: &Scene) -> Result<&RenderTarget, Error> {
        let is_fine =
            scene.look.quality == Quality::Fine || (scene.look.quality == Quality::Automatic && !self.is_software);
        let samples = if is_fine { 4 } else { 0 };
        if let Some(stale) = self.targets.take_if(|[main, _]| (main.size, main.samples) != (scene.size, samples)) {
            for target in stale {
                target.delete(gl);
            }
        }
        let [main, resolved] = match &mut self.targets {
            Some(targets) => targets,
            empty => empty
                .insert([RenderTarget::with_depth(gl, scene.size, samples)?, RenderTarget::textured(gl, scene.size)?]),
        };

        let last = if is_fine { &*resolved } else { &*main };
        if self.drawn.replace(scene.clone()).as_ref() == Some(scene) {
            last.begin(gl, None);
            return Ok(last);
        }
        let camera = scene.camera();
        let capsules: Vec<_> = scene.figures().map(capsules::of_hands).collect();
        let detail = if is_fine { Detail::Smooth } else { Detail::Coarse };
        let shadow_map = self.shadows.draw(gl, &capsules.concat());
        main.begin(gl, Some(scene.look.background.colour()));
        // Opaque hands go first, so that the keys behind them are never shaded.
        let draw_hands = || {
            for (figure, capsules) in scene.figures().zip(&capsules) {
                self.hands.draw(gl, scene, &camera, figure, capsules, detail);
            }
        };
        if !scene.look.see_through {
            draw_hands();
        }
        self.piano.draw(gl, scene, &camera, shadow_map);
        if scene.is_wide() {
            let room = self.room.take().map_or_else(|| RoomRenderer::new(gl), Ok)?;
            self.room.insert(room).draw(gl, scene, &camera);
        }
        if scene.look.see_through {
            draw_hands();
        }
        if !scene.cast.0.is_empty() {
            let characters = self.characters.take().map_or_else(|| CharacterRenderer::new(gl), Ok)?;
            self.characters.insert(characters).draw(gl, scene, &camera, detail)?;
        }
        if is_fine {
            main.copy_to(gl, Some(resolved), [0, 0]);
        }
        last.begin(gl, None);
        self.sprites.draw(gl, scene.size, &labels::lay_out(scene, &camera));
        Ok(last)
    }
}
