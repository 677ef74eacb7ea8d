//! The passes of one picture, in their order.

use glow::HasContext;

use super::character::CharacterRenderer;
use super::edges::EdgeSmoother;
use super::error::no_opengl_error;
use super::hands::HandRenderer;
use super::look::{Background, Quality, Shown};
use super::piano::PianoRenderer;
use super::room::RoomRenderer;
use super::scene::Scene;
use super::shadows::ShadowRenderer;
use super::shot::Shot;
use super::sprites::SpriteRenderer;
use super::target::RenderTarget;
use super::{capsules, falling, labels};
use crate::error::Error;
use crate::mesh::{self, Detail};
use crate::rig::Vec3;

const SEE_THROUGH_OPACITY: f32 = 0.5;

/// Draws scenes with the OpenGL context in which it was made. Its objects are freed with that context.
pub struct Renderer {
    passes: Passes,
    is_software: bool,
    /// The scene's target, the plain one that it is resolved into, and that of the hands in the fallboard.
    targets: Option<[RenderTarget; 3]>,
    /// What the targets hold. A scene has no time, so a still picture is not drawn again.
    drawn: Option<Scene>,
}

/// What draws each part of a scene.
struct Passes {
    shadows: ShadowRenderer,
    piano: PianoRenderer,
    room: RoomRenderer,
    hands: HandRenderer,
    characters: CharacterRenderer,
    edges: EdgeSmoother,
    sprites: SpriteRenderer,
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
            passes: Passes {
                shadows: ShadowRenderer::new(gl)?,
                piano: PianoRenderer::default(),
                room: RoomRenderer::default(),
                hands: HandRenderer::new(gl)?,
                characters: CharacterRenderer::new(gl)?,
                edges: EdgeSmoother::new(gl)?,
                sprites: SpriteRenderer::new(gl)?,
            },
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
        let (is_fine, is_multisampled) = match scene.look.quality {
            Quality::Automatic => (!self.is_software, !self.is_software),
            Quality::Fast => (false, false),
            Quality::Fine => (true, !self.is_software),
            Quality::Finest => (true, true),
        };
        let samples = if is_multisampled { 4 } else { 0 };
        if let Some(stale) = self.targets.take_if(|[main, ..]| (main.size, main.samples) != (scene.size, samples)) {
            stale.into_iter().for_each(|target| target.delete(gl));
        }
        let [main, resolved, mirror] = match &mut self.targets {
            Some(targets) => targets,
            empty => empty.insert([
                if is_multisampled {
                    RenderTarget::multisampled(gl, scene.size, samples)?
                } else {
                    RenderTarget::textured_with_depth(gl, scene.size)?
                },
                RenderTarget::textured(gl, scene.size)?,
                RenderTarget::textured_with_depth(gl, scene.size.map(|side| side.div_ceil(2)))?,
            ]),
        };

        let last = if is_fine { &*resolved } else { &*main };
        if self.drawn.take().as_ref() != Some(scene) {
            let capsules: Vec<_> = scene.figures().map(capsules::of_hands).collect();
            let detail = if is_fine { Detail::Smooth } else { Detail::Coarse };
            let shot = Shot { scene, camera: &scene.camera(), capsules: &capsules, detail };
            let is_mirrored = is_fine && scene.look.shown == Shown::Piano && !scene.is_wide();
            let mirrored = if is_mirrored { self.passes.draw_mirrored(gl, &shot, mirror)? } else { None };
            self.passes.draw_world(gl, &shot, main, mirrored)?;
            match main.texture {
                Some(rough) if is_fine => self.passes.edges.draw(gl, rough, resolved),
                Some(_) => {}
                None => main.copy_to(gl, Some(resolved), [0, 0]),
            }
            last.begin(gl, None);
            self.passes.sprites.draw(gl, scene.size, &labels::lay_out(scene, shot.camera));
        }
        self.drawn = Some(scene.clone());
        last.begin(gl, None);
        Ok(last)
    }
}

impl Passes {
    /// Draws the hands as the fallboard mirrors them, and returns that picture.
    fn draw_mirrored(
        &mut self,
        gl: &glow::Context,
        shot: &Shot,
        target: &RenderTarget,
    ) -> Result<Option<glow::Texture>, Error> {
        let [foot, top] = mesh::FALLBOARD_FACE_MM;
        let camera = shot.camera.mirrored(foot, Vec3::x().cross(&(top - foot)).normalize());
        let mirrored = Shot { camera: &camera, detail: Detail::Coarse, ..*shot };
        target.begin(gl, Some([0.0; 4]));
        let corners =
            shot.scene.keyboard().edges_mm().map(|x| [foot, top].map(|it| shot.camera.project(it + Vec3::x() * x)));
        if let Some(corners) = corners.concat().into_iter().collect::<Option<Vec<_>>>() {
            let rows = corners.iter().map(|corner| corner.pixel.y / shot.scene.size[1] as f32);
            target.keep_to_rows(gl, [rows.clone().fold(1.0, f32::min), rows.fold(0.0, f32::max)]);
        }
        self.hands.draw(gl, &mirrored, 1.0);
        self.characters.draw(gl, &mirrored, 1.0)?;
        Ok(target.texture)
    }

    fn draw_world(
        &mut self,
        gl: &glow::Context,
        shot: &Shot,
        target: &RenderTarget,
        mirrored: Option<glow::Texture>,
    ) -> Result<(), Error> {
        let Shot { scene, camera, .. } = *shot;
        let shadow_map = self.shadows.draw(gl, &shot.capsules.concat())?;
        let is_see_through = scene.look.see_through && scene.look.shown != Shown::Hands;
        target.begin(gl, Some(scene.look.background.colour()));
        // A background that is keyed out must not show through the hands, so solid ones lie under the piano.
        if is_see_through && scene.look.background != Background::Dark {
            self.hands.draw(gl, shot, 1.0);
            self.characters.draw(gl, shot, 1.0)?;
            target.clear_depth(gl);
        }
        // Solid hands go first if they can, so that the keys behind them are never shaded.
        let are_hands_first = !is_see_through && scene.falling.is_none();
        if are_hands_first {
            self.hands.draw(gl, shot, 1.0);
        }
        if scene.look.shown != Shown::Hands {
            self.piano.draw(gl, shot, shadow_map, mirrored)?;
        }
        if scene.has_grand() {
            self.room.draw(gl, shot)?;
        }
        self.sprites.draw(gl, scene.size, &falling::lay_out(scene, camera));
        let opacity = if is_see_through { SEE_THROUGH_OPACITY } else { 1.0 };
        if !are_hands_first {
            self.hands.draw(gl, shot, opacity);
        }
        self.characters.draw(gl, shot, opacity)
    }
}
