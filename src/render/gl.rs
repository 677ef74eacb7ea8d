//! The few OpenGL objects that the renderer needs, behind safe calls.
//!
//! Every call takes a [`Gl`], which proves that the context is current. What is left to justify in each `unsafe` block
//! is the memory that the driver reads or writes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use glow::{Context, HasContext, PixelUnpackData, TEXTURE_2D, UNSIGNED_BYTE};
use nalgebra::Matrix4;

use super::defines::defines;
use crate::error::{Error, ErrorKind};

const COMMON: &str = include_str!("shaders/common.glsl");
const FLOAT_BYTES: i32 = 4;
/// The texture unit of `lightMap` in `common.glsl`. It lies beyond those that any one program binds for itself.
const LIGHT_MAP_UNIT: u32 = 15;
/// The corners of a square from 0 to 1.
pub const SQUARE: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

/// There is no context, or it is too old.
pub fn no_opengl_error(cause: impl Display) -> Error {
    Error::new(ErrorKind::Graphics, format!("OpenGL 3.2 is not available: {cause}"))
}

/// A call into a working context has failed.
pub fn driver_error(cause: impl Display) -> Error {
    Error::new(ErrorKind::Graphics, format!("the graphics driver failed: {cause}"))
}

/// The proof that an OpenGL context is current. It cannot leave its thread.
#[derive(Clone, Copy)]
pub struct Gl<'a>(pub(super) &'a Context, PhantomData<*const ()>);

impl<'a> Gl<'a> {
    /// # Safety
    ///
    /// `context` must be current on this thread for as long as the result is used, and the result must be given only
    /// to objects that were made in that context.
    pub unsafe fn current(context: &'a Context) -> Self {
        Self(context, PhantomData)
    }

    /// The driver's version and its name.
    pub fn driver(self) -> [String; 2] {
        // SAFETY: every version of OpenGL has both strings.
        [glow::VERSION, glow::RENDERER].map(|name| unsafe { self.0.get_parameter_string(name) })
    }

    /// A texture of `format` (`RED`, `RGBA` or `RGBA16F`). Given pixels, it also gets mipmaps. Panics if they do not fill it.
    pub(super) fn texture(
        self,
        size: [u32; 2],
        format: u32,
        pixels: Option<&[u8]>,
        wrap: u32,
    ) -> Result<Texture, Error> {
        let (sized, format, channels) = match format {
            glow::RED => (glow::R8, glow::RED, 1),
            glow::RGBA16F => (glow::RGBA16F, glow::RGBA, 4),
            _ => (glow::RGBA8, glow::RGBA, 4),
        };
        assert!(pixels.is_none_or(|pixels| pixels.len() == channels * size[0] as usize * size[1] as usize));
        let shrink = if pixels.is_some() { glow::LINEAR_MIPMAP_LINEAR } else { glow::LINEAR };
        let ([width, height], data) = (size.map(|side| side as i32), PixelUnpackData::Slice(pixels));
        // SAFETY: with rows that are not padded, the driver reads as many bytes as were checked above.
        unsafe {
            let texture = self.0.create_texture().map_err(driver_error)?;
            self.0.bind_texture(TEXTURE_2D, Some(texture));
            self.0.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            self.0.tex_image_2d(TEXTURE_2D, 0, sized as i32, width, height, 0, format, UNSIGNED_BYTE, data);
            self.0.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, shrink as i32);
            self.0.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_WRAP_S, wrap as i32);
            self.0.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_WRAP_T, wrap as i32);
            if pixels.is_some() {
                self.0.generate_mipmap(TEXTURE_2D);
            }
            Ok(texture)
        }
    }

    /// A texture of two columns of vectors, which a shader reads with `texelFetch`. It holds more than uniforms can.
    pub(super) fn table(self, rows: &[[[f32; 4]; 2]]) -> Result<Texture, Error> {
        let (height, data) = (rows.len() as i32, PixelUnpackData::Slice(Some(bytemuck::cast_slice(rows))));
        // SAFETY: the driver reads two vectors of floats for each row, which need no padding.
        unsafe {
            let texture = self.0.create_texture().map_err(driver_error)?;
            self.0.bind_texture(TEXTURE_2D, Some(texture));
            self.0.tex_image_2d(TEXTURE_2D, 0, glow::RGBA32F as i32, 2, height, 0, glow::RGBA, glow::FLOAT, data);
            self.0.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
            Ok(texture)
        }
    }

    /// Sets how `texture` wraps across and down, and the filter that enlarges it.
    pub(super) fn set_sampler(self, texture: Texture, [across, down]: [u32; 2], magnification: u32) {
        // SAFETY: it passes no memory.
        unsafe {
            self.0.bind_texture(TEXTURE_2D, Some(texture));
            self.0.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_WRAP_S, across as i32);
            self.0.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_WRAP_T, down as i32);
            self.0.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MAG_FILTER, magnification as i32);
        }
    }

    /// Makes `texture` the `lightMap` of every program.
    pub(super) fn set_light_map(self, texture: Texture) {
        // SAFETY: it passes no memory.
        unsafe {
            self.0.active_texture(glow::TEXTURE0 + LIGHT_MAP_UNIT);
            self.0.bind_texture(TEXTURE_2D, Some(texture));
            self.0.active_texture(glow::TEXTURE0);
        }
    }

    pub(super) fn delete_texture(self, texture: Texture) {
        // SAFETY: it passes no memory.
        unsafe { self.0.delete_texture(texture) };
    }
}

pub type Texture = glow::Texture;
/// The attributes of a vertex in their order: each one's name in the shader, and its number of floats.
pub type Layout = &'static [(&'static str, i32)];

/// A source that holds both stages, told apart by `VERTEX`. It is compiled when it is first used with some `#define`s.
///
/// A line such as `GIVEN vec3 eye;` declares a uniform that reaches the pixels as a flat varying. Without a graphics card,
/// reading a uniform for each pixel takes twenty times as long.
pub struct Shader {
    source: &'static str,
    layout: Layout,
    programs: HashMap<String, (glow::Program, Locations)>,
}

/// The uniforms of a program that have been asked for.
type Locations = RefCell<HashMap<&'static str, Option<glow::UniformLocation>>>;

impl Shader {
    pub fn new(source: &'static str, layout: Layout) -> Self {
        Self { source, layout, programs: HashMap::new() }
    }

    /// Makes it the program that draws, with the lines of `own_defines` before its source.
    pub fn bind<'a>(&'a mut self, gl: Gl<'a>, own_defines: &str) -> Result<Program<'a>, Error> {
        if !self.programs.contains_key(own_defines) {
            self.programs.insert(own_defines.into(), (self.compile(gl, own_defines)?, Locations::default()));
        }
        let (program, ref locations) = self.programs[own_defines];
        // SAFETY: it passes no memory.
        unsafe { gl.0.use_program(Some(program)) };
        Ok(Program { gl, program, locations, layout: self.layout })
    }

    fn compile(&self, Gl(gl, _): Gl, own_defines: &str) -> Result<glow::Program, Error> {
        let stages = [
            (glow::VERTEX_SHADER, "#define VERTEX\n#define SHARED out\n#define GIVEN flat out\n#define main ownMain"),
            (glow::FRAGMENT_SHADER, "#define SHARED in\n#define GIVEN flat in"),
        ];
        // SAFETY: the only memory is in strings, which glow passes with their ends.
        unsafe {
            let program = gl.create_program().map_err(driver_error)?;
            for (stage, define) in stages {
                let shader = gl.create_shader(stage).map_err(driver_error)?;
                let source = format!("#version 150\n{}{own_defines}{COMMON}\n{define}\n{}", defines(), self.source);
                let source = if stage == glow::VERTEX_SHADER { with_given_passed_on(source) } else { source };
                gl.shader_source(shader, &source);
                gl.compile_shader(shader);
                if !gl.get_shader_compile_status(shader) {
                    return Err(driver_error(gl.get_shader_info_log(shader)));
                }
                gl.attach_shader(program, shader);
                gl.delete_shader(shader);
            }
            for (index, (name, _)) in (0..).zip(self.layout) {
                gl.bind_attrib_location(program, index, name);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(driver_error(gl.get_program_info_log(program)));
            }
            gl.use_program(Some(program));
            gl.uniform_1_i32(gl.get_uniform_location(program, "lightMap").as_ref(), LIGHT_MAP_UNIT as i32);
            Ok(program)
        }
    }
}

/// A vertex stage with a `main` that sets each `GIVEN` value from a uniform, and then calls the source's own.
fn with_given_passed_on(source: String) -> String {
    let given = source.lines().filter_map(|line| line.strip_prefix("GIVEN ")?.strip_suffix(';')?.split_once(' '));
    let lines = |(kind, name)| (format!("uniform {kind} given_{name};\n"), format!("{name} = given_{name};\n"));
    let (uniforms, settings): (String, String) = given.map(lines).unzip();
    format!("{source}\n#undef main\n{uniforms}void main() {{\n{settings}ownMain();\n}}\n")
}

/// The program that was bound last. Its uniforms are set by name, and a name that it lacks is ignored.
pub struct Program<'a> {
    gl: Gl<'a>,
    program: glow::Program,
    locations: &'a Locations,
    layout: Layout,
}

impl Program<'_> {
    fn location(&self, name: &'static str) -> Option<glow::UniformLocation> {
        // SAFETY: glow passes the name with its end.
        let find = |name: &str| unsafe { self.gl.0.get_uniform_location(self.program, name) };
        *self
            .locations
            .borrow_mut()
            .entry(name)
            .or_insert_with(|| find(name).or_else(|| find(&format!("given_{name}"))))
    }

    pub fn float(&self, name: &'static str, value: impl Into<f32>) -> &Self {
        self.set(name, &[[value.into()]])
    }

    /// Sets a vector of `N` floats, or an array of them.
    pub fn set<const N: usize>(&self, name: &'static str, values: &[[f32; N]]) -> &Self {
        let (gl, location, values) = (self.gl.0, self.location(name), values.as_flattened());
        // SAFETY: glow takes the count from the slice, and the driver refuses a uniform of another type.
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

    pub fn matrix(&self, name: &'static str, matrix: &Matrix4<f32>) -> &Self {
        // SAFETY: as in `set`.
        unsafe { self.gl.0.uniform_matrix_4_f32_slice(self.location(name).as_ref(), false, matrix.as_slice()) };
        self
    }

    /// Binds each texture to the sampler of that name.
    pub fn textures(&self, textures: &[(&'static str, Option<Texture>)]) -> &Self {
        // The first comes last, so that its unit is left as the active one.
        for (unit, &(name, texture)) in textures.iter().enumerate().rev() {
            // SAFETY: it passes no memory.
            unsafe {
                self.gl.0.active_texture(glow::TEXTURE0 + unit as u32);
                self.gl.0.bind_texture(TEXTURE_2D, texture);
                self.gl.0.uniform_1_i32(self.location(name).as_ref(), unit as i32);
            }
        }
        self
    }

    pub fn draw(&self, mesh: &GpuMesh, blend: Blend, faces: Faces) {
        self.draw_runs(mesh, std::iter::once(0..mesh.triangles), blend, faces);
    }

    /// Draws these `runs` of a mesh's triangles, which are in order. Panics if it has fewer.
    pub fn draw_runs(&self, mesh: &GpuMesh, runs: impl Iterator<Item = Range<usize>>, blend: Blend, faces: Faces) {
        let (gl, mut runs) = (self.gl.0, runs.peekable());
        // SAFETY: a mesh is drawn from within its own buffers, and `GpuMesh::new` has checked its indices.
        unsafe {
            let switch = |capability: u32, on: bool| if on { gl.enable(capability) } else { gl.disable(capability) };
            switch(glow::DEPTH_TEST, faces != Faces::Flat);
            switch(glow::CULL_FACE, matches!(faces, Faces::Outer { .. }));
            switch(glow::BLEND, matches!(blend, Blend::Over | Blend::Veil | Blend::Darken | Blend::Screen));
            gl.depth_func(if blend == Blend::Veil { glow::LESS } else { glow::LEQUAL });
            gl.depth_mask(blend != Blend::Veil);
            gl.front_face(if faces == (Faces::Outer { is_mirrored: true }) { glow::CW } else { glow::CCW });
            let paints = blend != Blend::DepthOnly;
            gl.color_mask(paints, paints, paints, paints);
            if blend == Blend::Darken {
                gl.blend_equation_separate(glow::MIN, glow::FUNC_ADD);
                gl.blend_func(glow::ZERO, glow::SRC_ALPHA);
            } else {
                gl.blend_equation(glow::FUNC_ADD);
                let kept = if blend == Blend::Screen { glow::ONE_MINUS_SRC_COLOR } else { glow::ONE_MINUS_SRC_ALPHA };
                gl.blend_func(glow::ONE, kept);
            }
            gl.bind_vertex_array(Some(mesh.array));
            while let Some(mut run) = runs.next() {
                while let Some(next) = runs.next_if(|next| next.start == run.end) {
                    run.end = next.end;
                }
                assert!(run.end <= mesh.triangles);
                let offset = run.start * size_of::<[u32; 3]>();
                gl.draw_elements(glow::TRIANGLES, 3 * run.len() as i32, glow::UNSIGNED_INT, offset as i32);
            }
            gl.depth_mask(true);
        }
    }

    /// Draws separate, flat quadrilaterals.
    pub fn draw_quads(&self, quads: &[[impl Pod; 4]], blend: Blend) -> Result<(), Error> {
        let halves = |quad: u32| [[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|corner| 4 * quad + corner));
        let triangles: Vec<_> = (0..quads.len() as u32).flat_map(halves).collect();
        let mesh = GpuMesh::new(self.gl, self.layout, quads.as_flattened(), &triangles)?;
        self.draw(&mesh, blend, Faces::Flat);
        mesh.delete(self.gl);
        Ok(())
    }
}

/// Triangles on the graphics card, whose vertices are floats throughout.
pub struct GpuMesh {
    array: glow::VertexArray,
    buffers: [glow::Buffer; 2],
    triangles: usize,
}

impl GpuMesh {
    /// Panics if a vertex has not the size of `layout`, or if a triangle names a vertex that is not there.
    pub fn new<V: Pod>(Gl(gl, _): Gl, layout: Layout, vertices: &[V], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        let stride = FLOAT_BYTES * layout.iter().map(|(_, floats)| floats).sum::<i32>();
        assert_eq!(stride as usize, size_of::<V>());
        assert!(triangles.as_flattened().iter().max().is_none_or(|&last| (last as usize) < vertices.len()));
        // SAFETY: glow takes each buffer's size from its slice, and the checks above keep every read inside it.
        unsafe {
            let array = gl.create_vertex_array().map_err(driver_error)?;
            let buffers = [gl.create_buffer().map_err(driver_error)?, gl.create_buffer().map_err(driver_error)?];
            gl.bind_vertex_array(Some(array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffers[0]));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(vertices), glow::STATIC_DRAW);
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(buffers[1]));
            gl.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(triangles), glow::STATIC_DRAW);
            let mut offset = 0;
            for (index, &(_, floats)) in (0..).zip(layout) {
                gl.enable_vertex_attrib_array(index);
                gl.vertex_attrib_pointer_f32(index, floats, glow::FLOAT, false, stride, offset);
                offset += FLOAT_BYTES * floats;
            }
            Ok(Self { array, buffers, triangles: triangles.len() })
        }
    }

    /// Replaces its vertices from the `first` on.
    pub fn update<V: Pod>(&self, Gl(gl, _): Gl, first: usize, vertices: &[V]) {
        // SAFETY: glow takes the size from the slice, and the driver refuses what would not fit.
        unsafe {
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.buffers[0]));
            gl.buffer_sub_data_u8_slice(
                glow::ARRAY_BUFFER,
                (first * size_of::<V>()) as i32,
                bytemuck::cast_slice(vertices),
            );
        }
    }

    pub fn delete(self, Gl(gl, _): Gl) {
        // SAFETY: it passes no memory, and the mesh cannot be drawn afterwards.
        unsafe {
            gl.delete_vertex_array(self.array);
            self.buffers.into_iter().for_each(|buffer| gl.delete_buffer(buffer));
        }
    }
}

/// Which faces of a mesh are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Faces {
    /// The outer faces of a solid. They run counter-clockwise as modelled, and clockwise in a mirror.
    Outer { is_mirrored: bool },
    /// Both sides of each face.
    Both,
    /// All those of an overlay, which ignores depth.
    Flat,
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
    /// As light adds up on film: each colour comes nearer to white, and never passes it.
    Screen,
}
