//! Drawing the skinned hands. Bones are blended as dual quaternions, so knuckles keep their volume.

use nalgebra::UnitDualQuaternion;

use super::gl::{Blend, GpuMesh, Pass, Program, Winding};
use super::shot::Shot;
use crate::body::Figure;
use crate::error::Error;
use crate::mesh::{self, Detail, linear};
use crate::motion::ease;
use crate::piano::{Finger, Hand, PerHand, Performer};
use crate::rig::{Bone, Pose, world};

/// Draws both hands from one mesh, which is mirrored for the left.
pub struct HandRenderer {
    /// By [`Detail`].
    levels: [DetailLevel; 2],
}

struct DetailLevel {
    program: Program,
    mesh: GpuMesh,
}

impl HandRenderer {
    pub fn new(gl: &glow::Context) -> Result<Self, Error> {
        let level = |detail: Detail, define: &str| -> Result<_, Error> {
            let source = [define, include_str!("shaders/hand.glsl")].concat();
            let attributes = ["position", "normal", "bones", "weights", "complexion", "marks"];
            let (mut mesh, geometry) = (GpuMesh::new(gl, &[3, 3, 4, 4, 4, 4])?, mesh::hand(detail));
            mesh.fill(gl, &geometry.vertices, &geometry.triangles);
            Ok(DetailLevel { program: Program::new(gl, &source, &attributes)?, mesh })
        };
        Ok(Self { levels: [level(Detail::Coarse, "")?, level(Detail::Smooth, "#define FINE\n")?] })
    }

    /// Draws the hands of each figure whose character has none of its own.
    pub fn draw(&self, gl: &glow::Context, shot: &Shot, opacity: f32) {
        for (figure, performer) in shot.scene.figures().zip(Performer::BOTH) {
            self.draw_figure(gl, shot, figure, performer, opacity);
        }
    }

    fn draw_figure(&self, gl: &glow::Context, shot: &Shot, figure: &Figure, performer: Performer, opacity: f32) {
        let Shot { scene, camera, capsules, detail } = *shot;
        let character = scene.cast.character_of(figure);
        if character.is_some_and(|character| character.hands.is_some()) {
            return;
        }
        let posed = PerHand::from_fn(|hand| figure.posed_hand(hand));
        let DetailLevel { program, mesh } = &self.levels[detail as usize];
        let uniforms = program.bind(gl);
        uniforms
            .matrix("camera", &camera.matrix)
            .set("eye", &[camera.eye.into()])
            .set("capsules", capsules[performer as usize].as_flattened())
            .set("skin", &scene.look.skin.colours().map(linear))
            .set("sleeves", &[[f32::from(character.is_none())]])
            .set("wide", &[[f32::from(scene.is_wide())]])
            .set("opacity", &[[opacity]]);
        // A see-through hand shows only its nearest surface, not its own insides.
        let blends: &[Blend] = if opacity < 1.0 { &[Blend::DepthOnly, Blend::Over] } else { &[Blend::Replace] };
        for (&blend, hand) in blends.iter().flat_map(|blend| Hand::BOTH.map(|hand| (blend, hand))) {
            // From the lap, the key bed is between a hand and the fallboard.
            if camera.is_mirrored && world::point(hand, figure.hands[hand].wrist).y < -30.0 {
                continue;
            }
            let scale = figure.hands[hand].scale;
            let [_, joint, _, pad] = posed[hand].chain(Finger::Thumb).map(|it| world::point(hand, it).into());
            uniforms.set::<3>("thumb", &[joint, pad]);
            let skinning = |bone: Bone| {
                let bind = mesh::bind_transform(&figure.skeleton.hands[hand], bone, scale);
                let skinning = UnitDualQuaternion::from_isometry(&(posed[hand].bones[bone.index()] * bind.inverse()));
                [skinning.real.coords.into(), skinning.dual.coords.into()]
            };
            let quaternions: Vec<[f32; 4]> = Bone::all().flat_map(skinning).collect();
            uniforms.set("opposition", &[[opposition(&figure.hands[hand])]]);
            uniforms.set("skinning", &quaternions).set("scale", &[[scale]]).matrix("world", &world::matrix(hand));
            uniforms.set("fingerTints", &scene.finger_tints(performer, hand));
            let front = Some(Winding::of((hand == Hand::Left) != camera.is_mirrored));
            mesh.draw(gl, Pass { blend, front });
        }
    }
}

/// From 0 for a thumb beside the hand to 1 for one under the palm.
fn opposition(pose: &Pose) -> f32 {
    ease(-30_f32.to_radians(), 12_f32.to_radians(), pose.digits[0][0])
}
