//! Frames to animation channels.
//!
//! glTF wants all of one bone's rotations together, while frames come one at a time. So the bones'
//! channels are laid out in a temporary file and filled a batch at a time. Keys mostly lie still,
//! and keep only the frames around which they move.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use gltf_json::animation::{self as json, Interpolation, Property, Sampler};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, Node};

use super::builder::{GltfBuilder, check_length};
use super::skeleton::FigureNodes;
use crate::body::{Expression, Figure};
use crate::character::SkinBone;
use crate::engine::Frame;
use crate::error::Error;
use crate::mesh::key_angle;
use crate::piano::Key;
use crate::rig::{Rotation, Vec3};

/// About half a megabyte of motion.
const BATCH_FRAMES: usize = 1024;
const FLOAT_BYTES: u64 = 4;

/// A bone's rotation or its position, or the weights of a face.
struct Channel {
    /// The indices of its figure and of its bone.
    figure: usize,
    bone: usize,
    nodes: Vec<Index<Node>>,
    property: Property,
    /// Where it begins in the temporary file.
    start: u64,
    batch: Vec<f32>,
    last_rotation: Rotation,
}

impl Channel {
    fn width(&self) -> usize {
        match self.property {
            Property::Rotation => 4,
            Property::MorphTargetWeights => Expression::COUNT,
            _ => 3,
        }
    }
}

/// Collects the motion of the joints and the keys, frame by frame.
pub struct AnimationRecorder {
    figures: Vec<FigureNodes>,
    key_nodes: Vec<Index<Node>>,
    fps: f64,
    channels: Vec<Channel>,
    spool: File,
    /// The frames that have come, and those of them that are in the file.
    added: usize,
    spooled: usize,
    /// For each key, its depth in the frames around which it moves.
    depths: Vec<Vec<DepthSample>>,
}

#[derive(Clone, Copy)]
struct DepthSample {
    frame: usize,
    depth: f32,
}

impl AnimationRecorder {
    /// Lays out the channels for exactly `frames` frames. Each figure comes with the nodes of its face.
    pub fn new(
        figures: Vec<(FigureNodes, Vec<Index<Node>>)>,
        key_nodes: Vec<Index<Node>>,
        frames: usize,
        fps: f64,
    ) -> Result<Self, Error> {
        let mut channels = Vec::new();
        let mut start = 0;
        for (figure, (own, faces)) in figures.iter().enumerate() {
            let of_bone = |bone: &SkinBone, property| (bone.index(), vec![own.node(*bone)], property);
            let rotations = own.bones.iter().map(|bone| of_bone(bone, Property::Rotation));
            let roots = own.bones.iter().filter(|&&bone| own.parent(bone).is_none());
            let face = (!faces.is_empty()).then(|| (0, faces.clone(), Property::MorphTargetWeights));
            for (bone, nodes, property) in
                rotations.chain(roots.map(|bone| of_bone(bone, Property::Translation))).chain(face)
            {
                let last_rotation = Rotation::identity();
                let channel = Channel { figure, bone, nodes, property, start, batch: Vec::new(), last_rotation };
                start += FLOAT_BYTES * (frames * channel.width()) as u64;
                channels.push(channel);
            }
        }
        check_length(start)?;
        let depths = vec![Vec::new(); Key::COUNT];
        let figures = figures.into_iter().map(|(nodes, _)| nodes).collect();
        Ok(Self { figures, key_nodes, fps, channels, spool: tempfile::tempfile()?, added: 0, spooled: 0, depths })
    }

    pub fn add(&mut self, frame: &Frame) -> io::Result<()> {
        let posed = |(nodes, figure): (&FigureNodes, &Figure)| {
            (nodes.local_transforms(figure), figure.body.map(|it| nodes.face_rules.apply(it.bearing.face)))
        };
        let posed: Vec<_> = self.figures.iter().zip(frame.figures()).map(posed).collect();
        for channel in &mut self.channels {
            let (local, face) = &posed[channel.figure];
            let transform = local[channel.bone];
            if channel.property == Property::MorphTargetWeights {
                channel.batch.extend(face.unwrap_or_default().weights());
            } else if channel.property == Property::Rotation {
                // Of a rotation's two quaternions, the one that is nearer to the last.
                let sign = transform.rotation.dot(&channel.last_rotation).signum();
                channel.last_rotation = Rotation::new_unchecked(transform.rotation.into_inner() * sign);
                channel.batch.extend(&channel.last_rotation.coords);
            } else {
                channel.batch.extend(&transform.translation.vector);
            }
        }
        for (depths, key) in self.depths.iter_mut().zip(&frame.keys) {
            match depths.as_mut_slice() {
                [.., before, last] if before.depth == key.depth && last.depth == key.depth => last.frame = self.added,
                _ => depths.push(DepthSample { frame: self.added, depth: key.depth }),
            }
        }
        self.added += 1;
        if self.added - self.spooled == BATCH_FRAMES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        for channel in &mut self.channels {
            self.spool.seek(SeekFrom::Start(channel.start + FLOAT_BYTES * (self.spooled * channel.width()) as u64))?;
            self.spool.write_all(bytemuck::cast_slice(&channel.batch))?;
            channel.batch.clear();
        }
        self.spooled = self.added;
        Ok(())
    }

    /// Adds the animation to `builder`, and returns the file that must follow its buffer.
    pub fn finish(mut self, builder: &mut GltfBuilder, name: &str) -> io::Result<File> {
        self.flush()?;
        let mut samplers = Vec::new();
        let mut channels = Vec::new();
        let mut connect = |input: Index<Accessor>, output: Index<Accessor>, node: Index<Node>, property: Property| {
            let interpolation = Valid(Interpolation::Linear);
            let sampler =
                Index::push(&mut samplers, Sampler { input, output, interpolation, extensions: None, extras: None });
            let target = json::Target { node, path: Valid(property), extensions: None, extras: None };
            channels.push(json::Channel { sampler, target, extensions: None, extras: None });
        };
        let time_s = |frame: usize| [(frame as f64 / self.fps) as f32];
        for (key, depths) in
            Key::all().zip(&self.depths).filter(|(_, depths)| depths.iter().any(|sample| sample.depth > 0.0))
        {
            let rotation =
                |depth: f32| <[f32; 4]>::from(Rotation::from_axis_angle(&Vec3::x_axis(), key_angle(key, depth)).coords);
            let (times, rotations): (Vec<_>, Vec<[f32; 4]>) =
                depths.iter().map(|&DepthSample { frame, depth }| (time_s(frame), rotation(depth))).unzip();
            connect(builder.times(&times), builder.floats(&rotations), self.key_nodes[key.index()], Property::Rotation);
        }
        let times = builder.times(&(0..self.added).map(time_s).collect::<Vec<_>>());
        for channel in &self.channels {
            // Morph weights are a flat list.
            let rows = if channel.property == Property::MorphTargetWeights { channel.width() } else { 1 };
            let values =
                builder.floats_at(builder.buffer_bytes() + channel.start, rows * self.added, channel.width() / rows);
            channel.nodes.iter().for_each(|&node| connect(times, values, node, channel.property));
        }
        let name = Some(name.into());
        builder.json.push(json::Animation { name, samplers, channels, extensions: None, extras: None });
        Ok(self.spool)
    }
}
