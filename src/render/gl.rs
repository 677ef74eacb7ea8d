//! The few OpenGL objects that the renderer needs, behind safe calls.
//!
//! SAFETY, for every block here: the context that is passed in is current on this thread and is the
//! one that made the object, and every slice is as long as the call is told.

use bytemuck::Pod;
use glow::{Context, HasContext, PixelUnpackData};
use nalgebra::Matrix4;

use super::defines::defines;
use super::error::driver_error;
use crate::error::Error;

const COMMON: &str = include_str!("shaders/common.glsl");

/// A linked vertex and fragment shader.
pub struct Program(glow::Program);

impl Program {
    /// `source` holds both stages, told apart by `VERTEX`. `attributes` are in the vertex's order.
    pub fn new(gl: &Context, source: &str, attributes: &[&str]) -> Result<Self, Error> {
        unsafe {
            let program = gl.create_program().map_err(driver_error)?;
            for (stage, define) in [
                (glow::VERTEX_SHADER, "#define VERTEX\n#define SHARED out"),
                (glow::FRAGMENT_SHADER, "#define SHARED in"),
            ] {
                let shader = gl.create_shader(stage).map_err(driver_error)?;
                gl.shader_source(shader, &format!("#version 150\n{}{COMMON}\n{define}\n{source}", defines()));
                gl.compile_shader(shader);
                if !gl.get_shader_compile_status(shader) {
                    return Err(driver_error(gl.get_shader_info_log(shader)));
                }
                gl.attach_shader(program, shader);
                gl.delete_shader(shader);
            }
            for (index, name) in (0..).zip(attributes) {
                gl.bind_attrib_location(program, index, name);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(driver_error(gl.get_program_info_log(program)));
            }
            Ok(Self(program))
        }
    }

    /// Makes this the program that draws.
    pub fn bind<'a>(&'a self, gl: &'a Context) -> Uniforms<'a> {
        unsafe { gl.use_program(Some(self.0)) };
        Uniforms { gl, program: self.0 }
    }
}

/// Sets the uniforms of the bound program by name. A name that the program lacks is ignored.
pub struct Uniforms<'a> {
    gl: &'a Context,
    program: glow::Program,
}

impl Uniforms<'_> {
    fn location(&self, name: &str) -> Option<glow::UniformLocation> {
        unsafe { self.gl.get_uniform_location(self.program, name) }
    }

    /// Sets a float or a vector of `N` floats, or an array of them.
    pub fn set<const N: usize>(&self, name: &str, values: &[[f32; N]]) -> &Self {
        let gl = self.gl;
        let location = self.location(name);
        let values = values.as_flattened();
        unsafe {
            match N {
                1 => gl.uniform_1_f32_slice(location.as_ref(), values),
                2 => gl.uniform_2_f32_slice(location.as_ref(), values),
                3 => gl.uniform_3_f32_slice(location.as_ref(), values),
                _ => gl.uniform_4_f32_slice(location.as_ref(), values),
            }
        }
        self
    }

    pub fn matrix(&self, name: &str, matrix: &Matrix4<f32>) -> &Self {
        unsafe { self.gl.uniform_matrix_4_f32_slice(self.location(name).as_ref(), false, matrix.as_slice()) };
        self
    }

    /// Binds each texture to the sampler of that name.
    pub fn textures(&self, textures: &[(&str, glow::Texture)]) -> &Self {
        // The first comes last, so that its unit is left as the active one.
        for (unit, (name, texture)) in textures.iter().enumerate().rev() {
            unsafe {
                self.gl.active_texture(glow::TEXTURE0 + unit as u32);
                self.gl.bind_texture(glow::TEXTURE_2D, Some(*texture));
                self.gl.uniform_1_i32(self.location(name).as_ref(), unit as i32);
            }
        }
        self
    }
}

/// Triangles whose vertices are floats throughout.
pub struct GpuMesh {
    array: glow::VertexArray,
    buffers: [glow::Buffer; 2],
    indices: i32,
}

impl GpuMesh {
    /// `widths` are the number of floats in each attribute.
    pub fn new(gl: &Context, widths: &[i32]) -> Result<Self, Error> {
        unsafe {
            let array = gl.create_vertex_array().map_err(driver_error)?;
            let buffers = [gl.create_buffer().map_err(driver_error)?, gl.create_buffer().map_err(driver_error)?];
            gl.bind_vertex_array(Some(array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffers[0]));
            let stride = 4 * widths.iter().sum::<i32>();
            let mut offset = 0;
            for (index, &width) in (0..).zip(widths) {
                gl.enable_vertex_attrib_array(index);
                gl.vertex_attrib_pointer_f32(index, width, glow::FLOAT, false, stride, offset);
                offset += 4 * width;
            }
            Ok(Self { array, buffers, indices: 0 })
        }
    }

    pub fn fill(&mut self, gl: &Context, vertices: &[impl Pod], triangles: &[[u32; 3]]) {
        self.indices = 3 * triangles.len() as i32;
        unsafe {
            gl.bind_vertex_array(Some(self.array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.buffers[0]));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(vertices), glow::DYNAMIC_DRAW);
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(self.buffers[1]));
            gl.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(triangles), glow::DYNAMIC_DRAW);
        }
    }

    /// Fills the mesh with separate quadrilaterals.
    pub fn fill_quads<V: Pod>(&mut self, gl: &Context, quads: &[[V; 4]]) {
        let corners = (0..quads.len() as u32)
            .flat_map(|quad| [[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|i| 4 * quad + i)));
        self.fill(gl, quads.as_flattened(), &corners.collect::<Vec<_>>());
    }

    pub fn draw(&self, gl: &Context, pass: Pass) {
        let switch =
            |capability: u32, on: bool| unsafe { if on { gl.enable(capability) } else { gl.disable(capability) } };
        unsafe {
            switch(glow::DEPTH_TEST, pass.front.is_some());
            switch(glow::CULL_FACE, pass.front.is_some_and(|front| front != Winding::Either));
            switch(glow::BLEND, matches!(pass.blend, Blend::Over | Blend::Veil | Blend::Darken));
            gl.depth_func(if pass.blend == Blend::Veil { glow::LESS } else { glow::LEQUAL });
            gl.depth_mask(pass.blend != Blend::Veil);
            gl.front_face(if pass.front == Some(Winding::Mirrored) { glow::CW } else { glow::CCW });
            let paints = pass.blend != Blend::DepthOnly;
            gl.color_mask(paints, paints, paints, paints);
            if pass.blend == Blend::Darken {
                gl.blend_equation_separate(glow::MIN, glow::FUNC_ADD);
                gl.blend_func(glow::ZERO, glow::SRC_ALPHA);
            } else {
                gl.blend_equation(glow::FUNC_ADD);
                gl.blend_func(glow::ONE, glow::ONE_MINUS_SRC_ALPHA);
            }
            gl.bind_vertex_array(Some(self.array));
            gl.draw_elements(glow::TRIANGLES, self.indices, glow::UNSIGNED_INT, 0);
            gl.depth_mask(true);
        }
    }

    pub fn delete(self, gl: &Context) {
        unsafe {
            gl.delete_vertex_array(self.array);
            self.buffers.into_iter().for_each(|buffer| gl.delete_buffer(buffer));
        }
    }
}

/// The fixed-function state of one draw call.
#[derive(Clone, Copy)]
pub struct Pass {
    pub blend: Blend,
    /// For a solid, which way its outer faces wind. A flat overlay has none, and ignores depth.
    pub front: Option<Winding>,
}

/// Whether outer faces run counter-clockwise, as modelled, or clockwise after a mirror.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Winding {
    Plain,
    Mirrored,
    /// Both sides are drawn.
    Either,
}

impl Winding {
    pub fn of(is_mirrored: bool) -> Self {
        if is_mirrored { Self::Mirrored } else { Self::Plain }
    }
}

/// How a fragment is combined with what the target holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blend {
    Replace,
    DepthOnly,
    /// With colours already multiplied by alpha.
    Over,
    /// The same, only in front of what is there, and without hiding what comes later.
    Veil,
    /// The lesser of each colour, and the product of the alphas.
    Darken,
}

/// A texture of `format` (`RED` or `RGBA`). Given pixels, it also gets mipmaps.
pub fn texture(
    gl: &Context,
    size: [u32; 2],
    format: u32,
    pixels: Option<&[u8]>,
    repeats: bool,
) -> Result<glow::Texture, Error> {
    let sized = if format == glow::RED { glow::R8 } else { glow::RGBA8 };
    let wrap = if repeats { glow::REPEAT } else { glow::CLAMP_TO_EDGE };
    let shrink = if pixels.is_some() { glow::LINEAR_MIPMAP_LINEAR } else { glow::LINEAR };
    let [width, height] = size.map(|side| side as i32);
    unsafe {
        let texture = gl.create_texture().map_err(driver_error)?;
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
        gl.tex_image_2d(
            glow::TEXTURE_2D,
            0,
            sized as i32,
            width,
            height,
            0,
            format,
            glow::UNSIGNED_BYTE,
            PixelUnpackData::Slice(pixels),
        );
        for (parameter, value) in [
            (glow::TEXTURE_MIN_FILTER, shrink),
            (glow::TEXTURE_MAG_FILTER, glow::LINEAR),
            (glow::TEXTURE_WRAP_S, wrap),
            (glow::TEXTURE_WRAP_T, wrap),
        ] {
            gl.tex_parameter_i32(glow::TEXTURE_2D, parameter, value as i32);
        }
        if pixels.is_some() {
            gl.generate_mipmap(glow::TEXTURE_2D);
        }
        Ok(texture)
    }
}

pub fn delete_texture(gl: &Context, texture: glow::Texture) {
    unsafe { gl.delete_texture(texture) };
}
