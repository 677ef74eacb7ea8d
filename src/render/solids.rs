//! Drawing a rigid mesh with a program for each material. Without a graphics card, one program for all would run every
//! material's code on every pixel.

use super::gl::{Blend, GpuMesh, Pass, Program, Uniforms, Winding};
use crate::error::Error;
use crate::mesh::{Mesh, SolidVertex};

/// A rigid mesh, and the shader that knows its materials by `MATERIAL`. A `Key` says what the mesh is made for.
pub struct Solids<Key> {
    source: String,
    filled: Option<Key>,
    /// In the order in which the mesh first has them.
    materials: Vec<Painted>,
}

struct Painted {
    material: f32,
    program: Program,
    mesh: GpuMesh,
}

impl<Key: PartialEq> Solids<Key> {
    pub fn new(defines: &str, source: &str) -> Self {
        Self { source: [defines, source].concat(), filled: None, materials: Vec::new() }
    }

    /// Takes the mesh that `make` gives for `key`, unless it has that already.
    pub fn fill(
        &mut self,
        gl: &glow::Context,
        key: Key,
        make: impl FnOnce(&Key) -> Mesh<SolidVertex>,
    ) -> Result<(), Error> {
        if self.filled.as_ref() == Some(&key) {
            return Ok(());
        }
        let mesh = make(&key);
        let material_of = |triangle: &[u32; 3]| mesh.vertices[triangle[0] as usize].material;
        for material in mesh.triangles.iter().map(material_of) {
            if self.materials.iter().all(|known| known.material != material) {
                let source = format!("#define MATERIAL {material:.3}\n{}", self.source);
                let program = Program::new(gl, &source, &["position", "normal", "nodeAndMaterial"])?;
                self.materials.push(Painted { material, program, mesh: GpuMesh::new(gl, &[3, 3, 2])? });
            }
        }
        for painted in &mut self.materials {
            let own: Vec<[u32; 3]> =
                mesh.triangles.iter().copied().filter(|it| material_of(it) == painted.material).collect();
            painted.mesh.fill(gl, &mesh.vertices, &own);
        }
        self.filled = Some(key);
        Ok(())
    }

    /// `set` gives each program its uniforms.
    pub fn draw(&self, gl: &glow::Context, set: impl Fn(&Uniforms)) {
        for Painted { program, mesh, .. } in &self.materials {
            set(&program.bind(gl));
            mesh.draw(gl, Pass { blend: Blend::Replace, front: Some(Winding::Plain) });
        }
    }
}
