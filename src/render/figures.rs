//! Drawing the figures. The built-in hands and a character are skinned, tinted, shaded by capsules and layered in
//! one way, by `figure.glsl`. They differ only in their meshes, and in how the surface takes light.

use std::ops::Range;

use super::capsules::Capsule;
use super::chunks::Sight;
use super::gl::{Blend, Faces, Gl, GpuMesh, Layout, Program, Shader, Texture};
use super::look::Quality;
use super::shot::Shot;
use super::uploaded::{self, Uploaded};
use super::{capsules, defines};
use crate::body::Figure;
use crate::character::{self, Alpha, Character, Deformation, Material, Outline, OutlineWidth, Shading};
use crate::error::Error;
use crate::mesh::{self, Detail, Mesh, linear};
use crate::motion::ease;
use crate::piano::{Finger, Hand, Performer};
use crate::rig::BodyPart::UpperArm;
use crate::rig::{Joint, Transform, Vec3, world};

const HANDS: &str = concat!("#define HANDS\n", include_str!("shaders/figure.glsl"), include_str!("shaders/hand.glsl"));
const CHARACTER: &str = concat!(include_str!("shaders/figure.glsl"), include_str!("shaders/character.glsl"));
const HAND_LAYOUT: Layout =
    &[("position", 3), ("normal", 3), ("bones", 4), ("weights", 4), ("complexion", 4), ("marks", 4)];

/// The two skins that a figure can have. A built-in pianist has both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Skin {
    /// The built-in hands, for a figure whose character has none of its own. They are opaque.
    Hands,
    /// It must be drawn after all that is opaque, since hair and a head that gives way are blended over that.
    Character,
}

/// A mesh of a skin, ready to be drawn.
struct Piece<'a> {
    mesh: &'a GpuMesh,
    /// The runs of its triangles that are in sight.
    runs: Vec<(Range<usize>, Sight)>,
    alpha: Alpha,
    faces: Faces,
    surface: Surface<'a>,
}

#[derive(Clone, Copy)]
enum Surface<'a> {
    Hand(Hand),
    /// With the character's textures.
    Material(&'a Material, &'a [Texture]),
}

/// Draws the figures of a scene, and keeps the characters of the last one on the graphics card.
pub struct FigureRenderer {
    /// By [`Skin`].
    shaders: [Shader; 2],
    /// The right hand by [`Detail`], once it has been drawn. It is mirrored for the left.
    hand: [Option<GpuMesh>; 2],
    characters: Vec<Uploaded>,
    /// It stands in for a texture that a material lacks.
    white: Texture,
}

impl FigureRenderer {
    pub fn new(gl: Gl) -> Result<Self, Error> {
        let shaders = [Shader::new(HANDS, HAND_LAYOUT), Shader::new(CHARACTER, uploaded::LAYOUT)];
        let white = gl.texture([1, 1], glow::RGBA, Some(&[255; 4]), glow::CLAMP_TO_EDGE)?;
        Ok(Self { shaders, hand: [None, None], characters: Vec::new(), white })
    }

    /// Draws that `skin` of each figure that has it.
    pub fn draw(&mut self, gl: Gl, shot: &Shot, detail: Detail, skin: Skin, opacity: f32) -> Result<(), Error> {
        let Shot { scene, camera, .. } = *shot;
        self.characters.extract_if(.., |it| !scene.cast.0.contains(&it.character)).for_each(|it| it.delete(gl));
        for (figure, performer) in scene.figures().zip(Performer::BOTH) {
            let character = scene.cast.character_of(figure);
            let has_own_hands = character.is_some_and(|character| character.hands.is_some());
            let (palette, capsules, pieces) = match (skin, character) {
                (Skin::Hands, _) if !has_own_hands => {
                    let detail = if is_seen_closely(shot, figure) { detail } else { Detail::Coarse };
                    let (hand, Mesh { vertices, triangles }) = (&mut self.hand[detail as usize], mesh::hand(detail));
                    let mesh = match hand {
                        Some(mesh) => mesh,
                        empty => empty.insert(GpuMesh::new(gl, HAND_LAYOUT, vertices, triangles)?),
                    };
                    // The sleeves come last, and a pianist has their own.
                    let is_shown = |triangle: &[u32; 3]| {
                        character.is_none() || vertices[triangle[0] as usize].complexion[2] == 0.0
                    };
                    let pieces = hand_pieces(mesh, triangles.partition_point(is_shown), shot, figure);
                    (character::hands_palette(figure), capsules::of_hands(figure), pieces)
                }
                // The fallboard mirrors hands alone.
                (Skin::Character, Some(character)) if has_own_hands || !camera.is_mirrored => {
                    let known = self.characters.iter().position(|it| it.character == *character);
                    let uploaded = match known {
                        Some(index) => &mut self.characters[index],
                        None => self.characters.push_mut(Uploaded::new(gl, character)?),
                    };
                    let palette = character.palette(figure);
                    let pieces = character_pieces(gl, uploaded, shot, detail, figure, &palette);
                    (palette, capsules::of_body(figure), pieces)
                }
                _ => continue,
            };
            let bends =
                character.filter(|_| skin == Skin::Character).and_then(|it| bends(gl, it, figure)).transpose()?;
            let palette: Vec<_> = palette.iter().flat_map(Deformation::vectors).collect();
            let (tints, fade_mm) = (finger_tints(shot, performer), fade_mm(figure));
            let is_fine = skin == Skin::Character && detail == Detail::Smooth;
            let layering = Layering { opacity, has_outlines: is_fine, has_fade: is_fine && !shot.has_stage_light };
            for layer in [Layer::Depth, Layer::Solid, Layer::Outline, Layer::Edges] {
                for piece in &pieces {
                    let Some((blend, cut_out)) = layering.of(layer, piece) else { continue };
                    let outline = piece.outline().filter(|_| layer == Layer::Outline);
                    let is_only_fade = layer == Layer::Edges && piece.alpha != Alpha::Blended;
                    let runs = piece.runs.iter().filter(|run| !is_only_fade || run.1 == Sight::MayFade);
                    let springs = bends.map_or("", |_| "#define SPRINGS\n");
                    let sleeves = if character.is_none() { "#define SLEEVES\n" } else { "" };
                    let defines = [
                        defines::of_detail(detail),
                        defines::of_light(&scene.look),
                        springs,
                        sleeves,
                        &piece.defines(&capsules),
                    ];
                    let program = self.shaders[skin as usize].bind(gl, &defines.concat())?;
                    program.matrix("camera", &camera.matrix).set("eye", &[camera.eye.into()]).float("opacity", opacity);
                    program.set("palette", &palette).set("fingerTints", &tints).set("fade", &[fade_mm]);
                    program
                        .set("capsules", piece.shading(&capsules).as_flattened())
                        .set("skin", &scene.look.skin.colours().map(linear));
                    program.float("stageLight", shot.has_stage_light).float("overShoulder", shot.over_shoulder);
                    program.float("dims", !shot.has_arms_alone).float("focal", camera.focal_px);
                    match piece.surface {
                        Surface::Hand(hand) => set_hand(&program, figure, hand),
                        Surface::Material(material, textures) => {
                            set_material(
                                &program,
                                material,
                                |index| index.map_or(self.white, |it| textures[it]),
                                bends,
                            );
                            set_outline(&program, shot, outline);
                        }
                    }
                    let faces = outline.map_or(piece.faces, |_| Faces::Outer { is_mirrored: !camera.is_mirrored });
                    program.set("cutOut", &[cut_out]).draw_runs(
                        piece.mesh,
                        runs.map(|run| run.0.clone()),
                        blend,
                        faces,
                    );
                }
            }
            bends.into_iter().for_each(|table| gl.delete_texture(table));
        }
        Ok(())
    }
}

impl Piece<'_> {
    /// Those of a figure's `capsules` that may shade it. A hand needs the other's only while they are near.
    fn shading<'a>(&self, capsules: &'a [Capsule]) -> &'a [Capsule] {
        let Surface::Hand(hand) = self.surface else { return capsules };
        if capsules::are_hands_near(capsules) {
            capsules
        } else {
            &capsules[hand as usize * capsules.len() / 2..][..capsules.len() / 2]
        }
    }

    /// Without a graphics card, both sides of a branch take their time. So what a material lacks is not compiled.
    fn defines(&self, capsules: &[Capsule]) -> String {
        let own = if let Surface::Material(material, _) = self.surface {
            defines::of_material(material)
        } else {
            String::new()
        };
        format!("#define CAPSULES {}\n{own}", self.shading(capsules).len())
    }

    fn outline(&self) -> Option<Outline> {
        if let Surface::Material(material, _) = self.surface { material.outline } else { None }
    }
}

/// One drawing of a skin's pieces.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layer {
    /// A see-through figure shows only its nearest surface, and not its own insides.
    Depth,
    Solid,
    Outline,
    /// The soft edges of hair, of lashes and of a body that gives way, which hide nothing behind them.
    Edges,
}

/// Which layers a skin has. A fast picture saves itself the outlines, and draws a fading body with the solid one.
struct Layering {
    opacity: f32,
    has_outlines: bool,
    has_fade: bool,
}

impl Layering {
    /// How a piece is drawn in a layer, if at all, and the shader's `cutOut`.
    fn of(&self, layer: Layer, piece: &Piece) -> Option<(Blend, [f32; 3])> {
        /// A blended material is solid from the first alpha up, and not worth drawing below the second.
        const SOLID_ALPHA: f32 = 0.8;
        const FAINTEST_ALPHA: f32 = 0.02;
        const SOLID_PRESENCE: f32 = 0.99;
        let least = match piece.alpha {
            Alpha::Opaque => -1.0,
            Alpha::CutOut(least) => least,
            Alpha::Blended => SOLID_ALPHA,
        };
        let (is_whole, solid) = (self.opacity == 1.0, [least, 0.0, f32::from(self.has_fade) * SOLID_PRESENCE]);
        let is_opaque = is_whole && matches!(piece.surface, Surface::Hand(_));
        match layer {
            Layer::Depth => (!is_whole).then_some((Blend::DepthOnly, solid)),
            Layer::Solid => Some((if is_opaque { Blend::Replace } else { Blend::Over }, solid)),
            Layer::Outline => piece.outline().filter(|_| self.has_outlines && is_whole).map(|_| (Blend::Over, solid)),
            Layer::Edges if piece.alpha == Alpha::Blended => Some((Blend::Veil, [FAINTEST_ALPHA, 1.0, 0.0])),
            Layer::Edges => self.has_fade.then_some((Blend::Veil, [least, 0.0, 0.0])),
        }
    }
}

/// The table of how a character's spring joints bend its mesh, if it has any.
fn bends(gl: Gl, character: &Character, figure: &Figure) -> Option<Result<Texture, Error>> {
    let bends = Some(character.springs.bends(figure.sway.as_deref())).filter(|bends| !bends.is_empty())?;
    let row = |bend: Transform| [bend.rotation.coords.into(), bend.translation.vector.push(0.0).into()];
    Some(gl.table(&std::iter::once(Transform::identity()).chain(bends).map(row).collect::<Vec<_>>()))
}

/// The heights between which a body gives way to a camera behind it, well below its own shoulders, and the Z of its hips.
fn fade_mm(figure: &Figure) -> [f32; 3] {
    const SHOULDERS_MM: [f32; 2] = [80.0, 380.0];
    let frames = figure.transforms();
    let [left, right] = Hand::BOTH.map(|side| frames[Joint::of(UpperArm, side).number()].translation.y);
    let shoulders_mm = left.midpoint(right).clamp(SHOULDERS_MM[0], SHOULDERS_MM[1]);
    [0.1 * shoulders_mm, 0.6 * shoulders_mm, figure.skeleton.seat.distance_mm]
}

/// The linear colour and the strength of the tint on each finger, from the left thumb on.
fn finger_tints(shot: &Shot, performer: Performer) -> [[f32; 4]; 10] {
    let (look, mut tints) = (&shot.scene.look, [[0.0; 4]; 10]);
    let is_tinted = look.finger_tint && shot.has_marks;
    for (_, mark) in shot.scene.playing().filter(|(_, mark)| is_tinted && mark.performer == performer) {
        let [red, green, blue] = linear(look.palette.colour(mark));
        tints[mark.hand as usize * Finger::ALL.len() + mark.finger.index()] = [red, green, blue, 1.0];
    }
    tints
}

/// Whether the coarse hand's corners would show, by more than half a pixel.
fn is_seen_closely(shot: &Shot, figure: &Figure) -> bool {
    const PX_PER_MM: f32 = 2.6;
    let wrists = Hand::BOTH.map(|hand| shot.camera.project(world::point(hand, figure.hands[hand].wrist)));
    shot.scene.look.quality == Quality::Finest || wrists.iter().flatten().any(|seen| seen.px_per_mm > PX_PER_MM)
}

fn hand_pieces<'a>(mesh: &'a GpuMesh, triangles: usize, shot: &Shot, figure: &Figure) -> Vec<Piece<'a>> {
    /// From the lap, the key bed is between a wrist and the fallboard.
    const KEY_BED_MM: f32 = -30.0;
    let is_in_mirror = shot.camera.is_mirrored;
    let is_seen = |&hand: &Hand| !is_in_mirror || world::point(hand, figure.hands[hand].wrist).y >= KEY_BED_MM;
    let piece = |hand: Hand| {
        let faces = Faces::Outer { is_mirrored: (hand == Hand::Left) != is_in_mirror };
        Piece {
            mesh,
            runs: vec![(0..triangles, Sight::Solid)],
            alpha: Alpha::Opaque,
            faces,
            surface: Surface::Hand(hand),
        }
    };
    Hand::BOTH.into_iter().filter(is_seen).map(piece).collect()
}

/// The parts that the shot shows, with the face of `figure`. Blended ones come last.
fn character_pieces<'a>(
    gl: Gl,
    uploaded: &'a mut Uploaded,
    shot: &Shot,
    detail: Detail,
    figure: &Figure,
    palette: &[Deformation],
) -> Vec<Piece<'a>> {
    let Uploaded { character, parts, textures } = uploaded;
    let is_behind = shot.over_shoulder == 1.0;
    // A fast picture from behind would show only the knees besides.
    let has_arms_alone = shot.has_arms_alone || detail == Detail::Coarse && is_behind;
    let face = figure.body.map(|body| character.face_rules.apply(body.bearing.face)).unwrap_or_default();
    let mut pieces = Vec::new();
    for (part, own) in character.parts.iter().zip(parts) {
        let shown = own.chunks.iter().filter(|it| it.is_of_arm || !(has_arms_alone || it.is_of_head && is_behind));
        let runs = shown.map(|chunk| (chunk.triangles.clone(), chunk.sight(palette, &shot.camera)));
        let runs: Vec<_> = runs.filter(|run| run.1 != Sight::Nothing).collect();
        if runs.is_empty() {
            continue;
        }
        own.set_face(gl, part, face);
        let Material { alpha, is_double_sided, .. } = part.material;
        let faces = if is_double_sided { Faces::Both } else { Faces::Outer { is_mirrored: shot.camera.is_mirrored } };
        pieces.push(Piece {
            mesh: &own.mesh,
            runs,
            alpha,
            faces,
            surface: Surface::Material(&part.material, textures),
        });
    }
    pieces.sort_by_key(|piece| piece.alpha == Alpha::Blended);
    pieces
}

fn set_hand(program: &Program, figure: &Figure, hand: Hand) {
    /// The thumb's spread beside the hand, and under the palm.
    const SPREADS: [f32; 2] = [-30_f32.to_radians(), 12_f32.to_radians()];
    let [_, joint, _, pad] = figure.posed_hand(hand).chain(Finger::Thumb).map(|it| world::point(hand, it).into());
    program.matrix("world", &world::matrix(hand)).set::<3>("thumb", &[joint, pad]).float("side", hand as u8);
    program.float("opposition", ease(SPREADS[0], SPREADS[1], figure.hands[hand].digits[0][0]));
}

fn set_material(
    program: &Program,
    material: &Material,
    texture: impl Fn(Option<usize>) -> Texture,
    bends: Option<Texture>,
) {
    const SKIN_ROUGHNESS: f32 = 0.55;
    let (surface, shade, shade_texture) = match material.shading {
        Shading::Lit { roughness } => ([roughness, 0.0, 0.0], [0.0; 3], None),
        Shading::Skin | Shading::Unlit => ([SKIN_ROUGHNESS, 0.0, 0.0], [0.0; 3], None),
        Shading::Toon { shade, shade_texture, edge } => ([1.0, edge[0], edge[1]], shade, shade_texture),
    };
    let texture = |index: Option<usize>| Some(texture(index));
    program.set("base", &[material.colour]).set("surface", &[surface]).set("shade", &[shade]);
    program.set("emission", &[material.emission]).textures(&[
        ("baseMap", texture(material.texture)),
        ("shadeMap", texture(shade_texture)),
        ("emissionMap", texture(material.emission_texture)),
        ("outlineMap", texture(material.outline.and_then(|outline| outline.width_texture))),
        ("bends", bends.or(texture(None))),
    ]);
}

/// Has the next piece drawn as its `outline`, or without one as its surface.
fn set_outline(program: &Program, shot: &Shot, outline: Option<Outline>) {
    const DEPTH_MM: f32 = 1000.0;
    let ahead = shot.camera.eye + shot.camera.matrix.fixed_view::<1, 3>(3, 0).transpose() * DEPTH_MM;
    let height_mm = shot.camera.project(ahead).map_or(0.0, |seen| shot.scene.size[1] as f32 / seen.px_per_mm);
    let width = outline.map_or([0.0; 2], |outline| match outline.width {
        OutlineWidth::Millimetres(width_mm) => [width_mm, 0.0],
        OutlineWidth::OfPicture(share) => [0.0, share * height_mm / DEPTH_MM],
    });
    let colour = outline.map_or([0.0; 4], |outline| Vec3::from(outline.colour).push(outline.lighting).into());
    program.set("outlineWidth", &[width]).set("outline", &[colour]);
}
