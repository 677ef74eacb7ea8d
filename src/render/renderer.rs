//! The drawing of one picture, step by step.

use glow::HasContext;

use super::bloom::Bloom;
use super::edges::Smoother;
use super::figures::{FigureRenderer, Skin};
use super::gl::{Gl, Texture, no_opengl_error};
use super::lights::Light;
use super::look::{Background, Quality, Shown};
use super::radiance::Radiance;
use super::scene::Scene;
use super::shadows::Shadows;
use super::shot::Shot;
use super::solids::{Piano, Room};
use super::sprites::{Overlay, SpriteRenderer};
use super::target::{Buffers, Target};
use super::{falling, labels};
use crate::error::Error;
use crate::mesh::{self, Detail};
use crate::rig::Vec3;

const SEE_THROUGH_OPACITY: f32 = 0.5;

/// The size and the buffers of a scene's target.
type Format = ([u32; 2], Buffers);

/// Draws scenes with the OpenGL context in which it was made. Its objects are freed with that context.
pub struct Renderer {
    painters: Painters,
    is_software: bool,
    /// The scene's target, the plain one that it is resolved into, and that of the hands in the fallboard.
    targets: Option<([Target; 3], Format)>,
    /// What the targets hold. A scene has no time, so a still picture is not drawn again.
    drawn: Option<Scene>,
}

/// What draws each part of a scene.
struct Painters {
    shadows: Shadows,
    piano: Piano,
    room: Room,
    figures: FigureRenderer,
    smoother: Smoother,
    sprites: SpriteRenderer,
    bloom: Bloom,
}

impl Renderer {
    /// Fails if the context is older than OpenGL 3.2. A shader is compiled when a picture first needs it.
    pub fn new(gl: Gl) -> Result<Self, Error> {
        let version = gl.0.version();
        if version.is_embedded || (version.major, version.minor) < (3, 2) {
            return Err(no_opengl_error(format!("this driver has version {}.{}", version.major, version.minor)));
        }
        let [_, name] = gl.driver().map(|text| text.to_lowercase());
        let is_software = ["llvmpipe", "softpipe", "swiftshader", "software"].iter().any(|word| name.contains(word));
        let painters = Painters {
            shadows: Shadows::new(gl)?,
            piano: Piano::new(include_str!("shaders/piano.glsl")),
            room: Room::new(include_str!("shaders/room.glsl")),
            figures: FigureRenderer::new(gl)?,
            smoother: Smoother::default(),
            sprites: SpriteRenderer::new(gl)?,
            bloom: Bloom::new(),
        };
        Ok(Self { painters, is_software, targets: None, drawn: None })
    }

    /// Draws `scene` and copies it to the window's framebuffer, with its lower left at `corner`.
    pub fn present(&mut self, gl: Gl, scene: &Scene, corner: [i32; 2]) -> Result<(), Error> {
        let drawn = self.draw(gl, scene).map(|target| target.copy_to(gl, None, corner));
        Target::bind_window(gl);
        drawn
    }

    pub(super) fn draw(&mut self, gl: Gl, scene: &Scene) -> Result<&Target, Error> {
        let (detail, buffers) = match (scene.look.quality, self.is_software) {
            (Quality::Fast, _) | (Quality::Automatic, true) => (Detail::Coarse, Buffers::TextureAndDepth),
            (Quality::Fine, true) => (Detail::Smooth, Buffers::TextureAndDepth),
            (Quality::Finest, _) | (Quality::Automatic | Quality::Fine, false) => {
                (Detail::Smooth, Buffers::Multisampled)
            }
        };
        if let Some((stale, _)) = self.targets.take_if(|(_, made_for)| *made_for != (scene.size, buffers)) {
            stale.into_iter().for_each(|target| target.delete(gl));
        }
        let ([main, resolved, mirror], _) = match &mut self.targets {
            Some(targets) => targets,
            empty => {
                let main = Target::new(gl, scene.size, buffers);
                let resolved_size = if buffers == Buffers::Multisampled { scene.size } else { [1; 2] };
                let resolved = Target::new(gl, resolved_size, Buffers::Texture);
                let mirror = Target::new(gl, scene.size.map(|side| side.div_ceil(2)), Buffers::TextureAndDepth);
                empty.insert(([main?, resolved?, mirror?], (scene.size, buffers)))
            }
        };

        let (painters, is_fine) = (&mut self.painters, detail == Detail::Smooth);
        let last = if main.texture.is_none() { &*resolved } else { &*main };
        if self.drawn.take().as_ref() != Some(scene) {
            let shot = &Shot::of(scene);
            let (lights, glows) = (scene.lights(), scene.look.glows());
            let radiance = if glows { Radiance::of(shot, &lights, detail) } else { Radiance::default() };
            if glows {
                painters.bloom.light(gl, &lights)?;
            }
            let mirrored = if is_fine && shot.has_reflection { painters.reflection(gl, shot, mirror)? } else { None };
            painters.world(gl, shot, detail, main, mirrored, (&lights, &radiance.sharp))?;
            if main.texture.is_none() {
                main.copy_to(gl, Some(resolved), [0, 0]);
            } else if is_fine {
                // Without a graphics card, smoothing the edges takes a fraction of the time that multisampling adds.
                main.read(gl, &mut painters.smoother.rgba);
                main.write(gl, painters.smoother.smooth(scene.size[0] as usize));
            }
            if glows {
                painters.bloom.draw(gl, &mut painters.sprites, scene.size_px(), &radiance.soft, last)?;
            }
            last.begin(gl, None);
            painters.sprites.draw(gl, scene.size_px(), &labels::lay_out(shot), false)?;
        }
        self.drawn = Some(scene.clone());
        last.begin(gl, None);
        Ok(last)
    }
}

impl Painters {
    /// Draws the hands as the fallboard mirrors them, and returns that picture.
    fn reflection(&mut self, gl: Gl, shot: &Shot, target: &Target) -> Result<Option<Texture>, Error> {
        let [foot, top] = mesh::FALLBOARD_FACE_MM;
        target.begin(gl, Some([0.0; 4]));
        let corners = shot.keyboard.edges_mm().map(|x| [foot, top].map(|it| shot.camera.project(it + Vec3::x() * x)));
        if let Some(corners) = corners.concat().into_iter().collect::<Option<Vec<_>>>() {
            let rows = corners.iter().map(|corner| corner.pixel.y / shot.scene.size[1] as f32);
            target.keep_to_rows(gl, [rows.clone().fold(1.0, f32::min), rows.fold(0.0, f32::max)]);
        }
        let camera = shot.camera.mirrored(foot, Vec3::x().cross(&(top - foot)).normalize());
        for skin in [Skin::Hands, Skin::Character] {
            self.figures.draw(gl, &Shot { camera, has_arms_alone: true, ..*shot }, Detail::Coarse, skin, 1.0)?;
        }
        Ok(target.texture)
    }

    fn world(
        &mut self,
        gl: Gl,
        shot: &Shot,
        detail: Detail,
        to: &Target,
        mirrored: Option<Texture>,
        (lights, sparks): (&[Light], &Overlay),
    ) -> Result<(), Error> {
        let (scene, look) = (shot.scene, &shot.scene.look);
        let shadows = self.shadows.on_keys(gl, scene)?;
        let floor_shadows =
            if shot.has_grand && shot.has_stage_light { self.shadows.on_floor(gl, scene)? } else { shadows };
        let is_see_through = look.see_through && look.shown != Shown::Hands;
        let opacity = if is_see_through { SEE_THROUGH_OPACITY } else { 1.0 };
        let mut figures = |skin: Skin, opacity: f32| {
            if scene.shows_figures { self.figures.draw(gl, shot, detail, skin, opacity) } else { Ok(()) }
        };
        to.begin(gl, Some(look.ground()));
        // A background that is keyed out must not show through the hands, so solid ones lie under the piano.
        if is_see_through && look.background != Background::Dark {
            figures(Skin::Hands, 1.0)?;
            figures(Skin::Character, 1.0)?;
            to.clear_depth(gl);
        }
        // Solid hands go first if they can, so that the keys behind them are never shaded.
        let are_hands_first = !is_see_through && scene.falling.is_none() && !look.glows();
        if are_hands_first {
            figures(Skin::Hands, opacity)?;
        }
        if look.shown != Shown::Hands {
            self.piano.draw(gl, shot, detail, shadows, mirrored, lights)?;
        }
        if shot.has_grand {
            self.room.draw(gl, shot, detail, floor_shadows)?;
        }
        self.sprites.draw(gl, scene.size_px(), &falling::lay_out(shot), look.glows())?;
        self.sprites.shine(gl, scene.size_px(), sparks)?;
        if !are_hands_first {
            figures(Skin::Hands, opacity)?;
        }
        figures(Skin::Character, opacity)
    }
}
