//! Runs a model in stages, with our own [`Depthwise`] convolution between them. Its file lists the stages.

use std::collections::HashMap;
use std::error::Error;

use rten::{Model, NodeId, RunOptions, Value, ValueOrView};
use serde::Deserialize;

use super::depthwise::Depthwise;

type Failure = Box<dyn Error>;

/// A part of the graph, by the names of its tensors.
#[derive(Deserialize)]
struct Stage {
    /// What it reads of earlier stages and leaves for later ones, and what it is the last to read.
    shared: Vec<String>,
    spent: Vec<String>,
    outputs: Vec<String>,
    convolution: Option<Convolution>,
}

/// The convolution that follows a stage.
#[derive(Deserialize)]
struct Convolution {
    source: String,
    is_last_reader: bool,
    result: String,
    /// The names of its weights and its biases, and their values.
    constants: [String; 2],
    #[serde(skip)]
    values: Vec<Vec<f32>>,
    shape: Depthwise,
}

pub struct StagedModel {
    model: Model,
    stages: Vec<Stage>,
}

pub fn floats(value: Value) -> Option<Vec<f32>> {
    Some(value.into_tensor()?.into_data())
}

fn ids(model: &Model, names: &[String]) -> Result<Vec<NodeId>, Failure> {
    Ok(names.iter().map(|name| model.node_id(name)).collect::<Result<_, _>>()?)
}

impl StagedModel {
    pub fn new(model: Model, options: &RunOptions) -> Result<Self, Failure> {
        let mut stages: Vec<Stage> = serde_json::from_str(model.metadata().get("stages").unwrap_or_default())?;
        for convolution in stages.iter_mut().filter_map(|stage| stage.convolution.as_mut()) {
            let values = model.run(Vec::new(), &ids(&model, &convolution.constants)?, Some(options.clone()))?;
            convolution.values = values.into_iter().filter_map(floats).collect();
        }
        Ok(Self { model, stages })
    }

    /// The model's outputs for its one `input`, each as a flat list.
    pub fn run(&self, input: Value, options: &RunOptions) -> Result<Vec<Vec<f32>>, Failure> {
        const LOST: &str = "a tensor is missing";
        let model = &self.model;
        let mut tensors = HashMap::from([(model.input_ids()[0], input)]);
        for Stage { shared, spent, outputs, convolution } in &self.stages {
            let spent = ids(model, spent)?.into_iter().filter_map(|id| Some((id, tensors.remove(&id)?.into())));
            let mut inputs: Vec<(NodeId, ValueOrView)> = spent.collect();
            inputs.extend(ids(model, shared)?.into_iter().filter_map(|id| Some((id, tensors.get(&id)?.into()))));
            let outputs = ids(model, outputs)?;
            let values = model.run(inputs, &outputs, Some(options.clone()))?;
            tensors.extend(outputs.into_iter().zip(values));
            if let Some(Convolution { source, is_last_reader, result, values, shape, .. }) = convolution {
                let source = model.node_id(source)?;
                let planes = tensors.get(&source).and_then(|it| it.as_tensor_view()?.data()).ok_or(LOST)?;
                let [weights, biases] = &values[..] else { return Err(LOST.into()) };
                let filtered = shape.apply(planes, weights, biases);
                tensors.retain(|&id, _| id != source || !is_last_reader);
                let sizes = [1, biases.len(), shape.output_side, shape.output_side];
                tensors.insert(model.node_id(result)?, Value::from_shape(sizes, filtered)?);
            }
        }
        Ok(model.output_ids().iter().filter_map(|id| floats(tensors.remove(id)?)).collect())
    }
}
