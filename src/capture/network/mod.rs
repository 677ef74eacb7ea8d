//! Running one of the embedded models.

mod depthwise;
mod stages;

use std::io::Read;
use std::sync::Arc;

use image::RgbImage;
use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, op_registry};
use stages::StagedModel;

use super::crop::{Border, Crop};
use crate::error::{Error, ErrorKind};
use crate::system::unload;

/// A packed model, and the picture that it takes.
#[derive(Clone, Copy)]
pub struct Specification {
    pub packed: &'static [u8],
    pub side: usize,
    /// The value of black.
    pub least: f32,
    pub border: Border,
}

/// Where networks run: on a single thread, so that a DAW keeps the other cores.
#[derive(Clone)]
pub struct Runtime(Arc<ThreadPool>);

impl Runtime {
    pub fn start() -> Self {
        // Its threads cannot be joined.
        unload::keep_code_loaded();
        Self(Arc::new(ThreadPool::with_num_threads(1)))
    }
}

/// A model that is unpacked when it first runs.
pub struct Network {
    pub specification: Specification,
    runtime: Runtime,
    model: Option<StagedModel>,
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Internal, format!("a tracking model failed: {cause}"))
}

impl Network {
    pub fn new(specification: Specification, runtime: &Runtime) -> Self {
        Self { specification, runtime: runtime.clone(), model: None }
    }

    /// The model's outputs for a `crop` of the `picture`, each as a flat list.
    pub fn run<const N: usize>(&mut self, picture: &RgbImage, crop: &Crop) -> Result<[Vec<f32>; N], Error> {
        let Specification { packed, side, least, border } = self.specification;
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(&self.runtime.0)));
        let model = match &mut self.model {
            Some(model) => model,
            empty => empty.insert(StagedModel::new(load(packed)?, &options).map_err(failure)?),
        };
        let input =
            Value::from_shape([1, 3, side, side], crop.sample(picture, side, least, border)).map_err(failure)?;
        // From within the pool, no stage has to wake its thread.
        let outputs = self.runtime.0.run(|| model.run(input, &options).map_err(failure))?;
        outputs.try_into().map_err(|_| failure("it has other outputs"))
    }
}

fn load(packed: &[u8]) -> Result<Model, Error> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(packed).read_to_end(&mut bytes)?;
    let operators = op_registry!(
        Add,
        Cast,
        Clip,
        Concat,
        Conv,
        DepthToSpace,
        Flatten,
        Gemm,
        GlobalAveragePool,
        MaxPool,
        Pad,
        PRelu,
        Relu,
        Reshape,
        Resize,
        Sigmoid,
        Transpose
    );
    ModelOptions::with_ops(operators).load(bytes).map_err(failure)
}

/// The probability that a logit stands for.
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_gives_the_same_in_stages_as_when_rten_runs_it_whole() {
        let models = [
            (figure_models::FACE_DETECTOR, 128),
            (figure_models::FACE_LANDMARKS, 192),
            (figure_models::POSE_DETECTOR, 224),
            (figure_models::POSE_LANDMARKS, 256),
            (hand_models::PALM_DETECTOR, 192),
            (hand_models::HAND_LANDMARKS, 224),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for (packed, side) in models {
            let input =
                Value::from_shape([1, 3, side, side], (0..3 * side * side).map(|_| random.f32()).collect::<Vec<_>>())
                    .unwrap();
            let model = load(packed).unwrap();
            let whole = model.run(vec![(model.input_ids()[0], (&input).into())], model.output_ids(), None).unwrap();
            let whole: Vec<f32> = whole.into_iter().filter_map(stages::floats).flatten().collect();
            let options = RunOptions::default();
            let staged = StagedModel::new(model, &options).unwrap().run(input, &options).unwrap().concat();
            assert_eq!(whole.len(), staged.len());
            assert!(whole.iter().zip(staged).all(|(a, b)| (a - b).abs() < 1e-3 * (1.0 + a.abs())), "{side}");
        }
    }
}
