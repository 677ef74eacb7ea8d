//! Running one of the embedded models.

use std::io::Read;
use std::sync::Arc;

use image::RgbImage;
use rten::{Model, ModelOptions, RunOptions, ThreadPool, ValueView, op_registry};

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
    model: Option<Model>,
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
        let model = match &mut self.model {
            Some(model) => model,
            empty => empty.insert(load(packed)?),
        };
        let planes = crop.sample(picture, side, least, border);
        let input = ValueView::from_shape([1, 3, side, side], &planes[..]).map_err(failure)?;
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(&self.runtime.0)));
        let outputs = model.run(vec![(model.input_ids()[0], input.into())], model.output_ids(), Some(options));
        let lists = outputs.map_err(failure)?.into_iter().filter_map(|it| Some(it.into_tensor::<f32>()?.into_data()));
        lists.collect::<Vec<_>>().try_into().map_err(|_| failure("it has other outputs"))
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
