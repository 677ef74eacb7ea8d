//! Drawing characters: their skinned parts, with their textures and their faces.

use std::sync::Arc;

use super::camera::Camera;
use super::capsules;
use super::gl::{self, Blend, GpuMesh, Pass, Program, Uniforms, Winding};
use super::look::{Background, Shown};
use super::scene::Scene;
use super::shot::Shot;
use crate::body::{Face, Figure};
use crate::character::{Alpha, Character, Material, Part, Shading, SkinBone, SkinVertex, Texture};
use crate::error::Error;
use crate::mesh::{Detail, linear};
use crate::motion::ease;
use crate::piano::{Hand, Performer};
use crate::rig::BodyPart;

const ATTRIBUTES: [&str; 6] = ["position", "normal", "uv", "colour", "bones", "weights"];
const WIDTHS: [i32; 6] = [3, 3, 2, 3, 4, 4];

/// Draws the characters of a scene, and keeps those of the last one on the graphics card.
pub struct CharacterRenderer {
    /// By [`Detail`].
    programs: [Program; 2],
    white: glow::Texture,
    uploaded: Vec<Uploaded>,
}

struct Uploaded {
    character: Arc<Character>,
    parts: Vec<UploadedPart>,
    textures: Vec<glow::Texture>,
}

struct UploadedPart {
    mesh: GpuMesh,
    /// Those of its triangles that an arm moves.
    arms: GpuMesh,
    /// The expression that the mesh has.
    face: Face,
    /// Whether it all belongs to the head and the neck.
    is_of_head: bool,
}

impl Uploaded {
    fn new(gl: &glow::Context, character: &Arc<Character>) -> Result<Self, Error> {
        let is_of_head = |part: &Part| {
            let is_high = |bone: f32| {
                matches!(SkinBone::at(bone as usize).joint().body_part(), Some(BodyPart::Head | BodyPart::Neck))
            };
            10 * part.mesh.vertices.iter().filter(|vertex| !is_high(vertex.bones[0])).count() < part.mesh.vertices.len()
        };
        let part = |part: &Part| {
            let mut mesh = GpuMesh::new(gl, &WIDTHS)?;
            mesh.fill(gl, &part.mesh.vertices, &part.mesh.triangles);
            let is_of_arm = |&corner: &u32| {
                let SkinVertex { bones, weights, .. } = part.mesh.vertices[corner as usize];
                let is_arm = |bone: f32| {
                    matches!(SkinBone::at(bone as usize).joint().body_part(), None | Some(BodyPart::UpperArm))
                };
                bones.into_iter().zip(weights).any(|(bone, weight)| weight > 0.5 && is_arm(bone))
            };
            let triangles: Vec<[u32; 3]> =
                part.mesh.triangles.iter().copied().filter(|it| it.iter().any(is_of_arm)).collect();
            let mut arms = GpuMesh::new(gl, &WIDTHS)?;
            arms.fill(gl, if triangles.is_empty() { &[] } else { &part.mesh.vertices[..] }, &triangles);
            Ok(UploadedPart { mesh, arms, face: Face::default(), is_of_head: is_of_head(part) })
        };
        let texture = |it: &Texture| {
            gl::texture(gl, it.pixels.dimensions().into(), glow::RGBA, Some(it.pixels.as_raw()), it.repeats)
        };
        Ok(Self {
            character: Arc::clone(character),
            parts: character.parts.iter().map(part).collect::<Result<_, Error>>()?,
            textures: character.textures.iter().map(texture).collect::<Result<_, _>>()?,
        })
    }

    fn delete(self, gl: &glow::Context) {
        self.parts.into_iter().flat_map(|part| [part.mesh, part.arms]).for_each(|mesh| mesh.delete(gl));
        self.textures.into_iter().for_each(|texture| gl::delete_texture(gl, texture));
    }
}

impl CharacterRenderer {
    pub fn new(gl: &glow::Context) -> Result<Self, Error> {
        let program =
            |define: &str| Program::new(gl, &[define, include_str!("shaders/character.glsl")].concat(), &ATTRIBUTES);
        let white = gl::texture(gl, [1, 1], glow::RGBA, Some(&[255; 4]), false)?;
        Ok(Self { programs: [program("")?, program("#define FINE\n")?], white, uploaded: Vec::new() })
    }

    /// It must come after all that is opaque, since hair and a head that gives way are blended over that.
    pub fn draw(&mut self, gl: &glow::Context, shot: &Shot, opacity: f32) -> Result<(), Error> {
        let Shot { scene, camera, detail, .. } = *shot;
        self.uploaded.extract_if(.., |it| !scene.cast.0.contains(&it.character)).for_each(|it| it.delete(gl));
        let uniforms = self.programs[detail as usize].bind(gl);
        uniforms.matrix("camera", &camera.matrix).set("eye", &[camera.eye.into()]);
        uniforms.set("wide", &[[f32::from(scene.is_wide())]]).set("overShoulder", &[[over_shoulder(scene)]]);
        uniforms.set("opacity", &[[opacity]]);
        let has_arms_alone = has_arms_alone(shot);
        for (figure, performer) in scene.figures().zip(Performer::BOTH) {
            let Some((character, body)) = scene.cast.character_of(figure).zip(figure.body) else { continue };
            // The fallboard mirrors hands alone.
            if camera.is_mirrored && character.hands.is_none() {
                continue;
            }
            let known = self.uploaded.iter().position(|it| it.character == *character);
            if known.is_none() {
                self.uploaded.push(Uploaded::new(gl, character)?);
            }
            let index = known.unwrap_or(self.uploaded.len() - 1);
            let Uploaded { parts, textures, .. } = &mut self.uploaded[index];
            let palette = character.palette(figure);
            let rows: Vec<[f32; 4]> =
                palette.iter().flat_map(|it| [0, 1, 2].map(|row| it.row(row).transpose().into())).collect();
            uniforms.set("palette", &rows).set("capsules", capsules::of_body(figure).as_flattened());
            uniforms.set("fingerTints", Hand::BOTH.map(|hand| scene.finger_tints(performer, hand)).as_flattened());
            let shows_head = !has_arms_alone && shows_head(scene, camera, figure);
            let mut shown: Vec<(&Part, &mut UploadedPart)> = character.parts.iter().zip(parts).collect();
            shown.retain(|(_, uploaded)| shows_head || !uploaded.is_of_head);
            shown.sort_by_key(|(part, _)| part.material.alpha == Alpha::Blended);
            for (part, uploaded) in
                shown.iter_mut().filter(|(part, uploaded)| part.has_morphs() && uploaded.face != body.bearing.face)
            {
                uploaded.face = body.bearing.face;
                uploaded.mesh.fill(gl, &part.with_face(uploaded.face), &part.mesh.triangles);
            }
            let layers: &[Layer] = if opacity < 1.0 { &Layer::ALL } else { &Layer::ALL[1..] };
            for (&layer, (part, uploaded)) in
                layers.iter().flat_map(|layer| shown.iter().map(move |part| (layer, part)))
            {
                if let Some((blend, cut_out)) = layer.of(part.material.alpha) {
                    set_material(&uniforms, &part.material, scene, |index| index.map_or(self.white, |it| textures[it]));
                    uniforms.set("cutOut", &[cut_out]);
                    let front = Some(if part.material.is_double_sided {
                        Winding::Either
                    } else {
                        Winding::of(camera.is_mirrored)
                    });
                    if has_arms_alone { &uploaded.arms } else { &uploaded.mesh }.draw(gl, Pass { blend, front });
                }
            }
        }
        Ok(())
    }
}

/// One drawing of a character's parts.
#[derive(Clone, Copy)]
enum Layer {
    /// A see-through figure shows only its nearest surface.
    Depth,
    Solid,
    /// The soft edges of hair and lashes, which hide nothing behind them.
    Edges,
}

impl Layer {
    const ALL: [Self; 3] = [Self::Depth, Self::Solid, Self::Edges];

    /// How a material is drawn in it, if at all, and the shader's `cutOut`.
    fn of(self, alpha: Alpha) -> Option<(Blend, [f32; 2])> {
        let least = match alpha {
            Alpha::Opaque => -1.0,
            Alpha::CutOut(least) => least,
            Alpha::Blended => 0.8,
        };
        match self {
            Self::Depth => Some((Blend::DepthOnly, [least, 0.0])),
            Self::Solid => Some((Blend::Over, [least, 0.0])),
            Self::Edges => (alpha == Alpha::Blended).then_some((Blend::Veil, [0.02, 1.0])),
        }
    }
}

fn set_material(
    uniforms: &Uniforms,
    material: &Material,
    scene: &Scene,
    texture: impl Fn(Option<usize>) -> glow::Texture,
) {
    let mut base = material.colour;
    // The first number of a surface is its place among the shadings in `defines.rs`.
    let (surface, shade, shade_texture) = match material.shading {
        Shading::Lit { roughness } => ([0.0, roughness, 0.0, 0.0], [0.0; 3], None),
        Shading::Skin => {
            base[..3].copy_from_slice(&linear(scene.look.skin.colours()[0]));
            ([1.0, 0.55, 0.0, 0.0], [0.0; 3], None)
        }
        Shading::Unlit => ([2.0, 1.0, 0.0, 0.0], [0.0; 3], None),
        Shading::Toon { shade, shade_texture, edge } => ([3.0, 1.0, edge[0], edge[1]], shade, shade_texture),
    };
    uniforms.set("base", &[base]).set("surface", &[surface]).set("shade", &[shade]);
    uniforms.textures(&[("baseMap", texture(material.texture)), ("shadeMap", texture(shade_texture))]);
}

/// Whether all but the arms are left out: from a picture that goes over another, from the fallboard, and from a fast
/// picture that would show only the knees.
fn has_arms_alone(&Shot { scene, camera, detail, .. }: &Shot) -> bool {
    let is_overlay = scene.look.background != Background::Dark || scene.look.shown != Shown::Piano;
    let is_fast = matches!(detail, Detail::Coarse) && over_shoulder(scene) == 1.0;
    !scene.is_wide() && (is_overlay || is_fast || camera.is_mirrored)
}

/// From 0 to 1, how far a camera on the keys looks over the pianist's shoulders.
fn over_shoulder(scene: &Scene) -> f32 {
    let [yaw, pitch] = scene.angles();
    f32::from(!scene.is_wide()) * ease(50.0, 35.0, yaw.abs()) * ease(84.0, 76.0, pitch)
}

/// Whether any of the head is in the picture. It has most of a character's vertices.
fn shows_head(scene: &Scene, camera: &Camera, figure: &Figure) -> bool {
    let head = figure.transforms()[BodyPart::Head as usize].translation.vector;
    let is_in_view = camera.project(head).is_none_or(|seen| {
        let margin = 2.5 * figure.skeleton.body.crown.y * seen.px_per_mm;
        (0..2).all(|axis| (-margin..scene.size[axis] as f32 + margin).contains(&seen.pixel[axis]))
    });
    is_in_view && over_shoulder(scene) < 1.0
}
