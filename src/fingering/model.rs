//! The two networks together, and their file.
//!
//! Format 1 is the line `Handoscope model 1`, then the hand network and the finger network. A
//! network is its number of layers; a layer is its number of rows and its width; a row is a scale
//! and one signed byte a weight. Counts are `u32` and scales `f32`, little-endian.

use std::sync::{Arc, LazyLock};

use super::network::{LANES, Layer, Network};
use super::{fingers, hands};

const SIGNATURE: &str = "Handoscope model ";
const FORMAT: &str = "1";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("this is not a Handoscope fingering model")]
    NotAModel,
    #[error("the model has format {0:?}, which needs a newer Handoscope")]
    Newer(String),
    #[error("the model is damaged at byte {offset}: {cause}")]
    Damaged { offset: usize, cause: &'static str },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(super) hands: Network,
    pub(super) fingers: Network,
}

impl Model {
    /// The shipped model, shared by all instances.
    pub fn built_in() -> Arc<Self> {
        static MODEL: LazyLock<Arc<Model>> = LazyLock::new(|| {
            let bytes = include_bytes!("../../assets/fingering.model");
            Arc::new(Model::from_bytes(bytes).expect("the embedded model is valid"))
        });
        Arc::clone(&MODEL)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let rest = bytes.strip_prefix(SIGNATURE.as_bytes()).ok_or(ModelError::NotAModel)?;
        let length = rest.iter().take(16).position(|&b| b == b'\n').ok_or(ModelError::NotAModel)?;
        if &rest[..length] != FORMAT.as_bytes() {
            return Err(ModelError::Newer(String::from_utf8_lossy(&rest[..length]).into()));
        }
        let mut reader = Reader { bytes, offset: SIGNATURE.len() + length + 1 };
        let hands = reader.network(hands::input_count(), LANES)?;
        let fingers = reader.network(fingers::input_count(), fingers::OUTPUTS)?;
        reader.require(reader.offset == bytes.len(), "more follows its end")?;
        Ok(Self { hands, fingers })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = format!("{SIGNATURE}{FORMAT}\n").into_bytes();
        for network in [&self.hands, &self.fingers] {
            bytes.extend((network.layers.len() as u32).to_le_bytes());
            for layer in &network.layers {
                bytes.extend((layer.inputs() as u32 + 1).to_le_bytes());
                bytes.extend((layer.width as u32).to_le_bytes());
                for row in layer.weights.chunks(layer.width) {
                    let scale = row.iter().fold(1e-12_f32, |most, w| most.max(w.abs())) / 127.0;
                    bytes.extend(scale.to_le_bytes());
                    bytes.extend(row.iter().map(|weight| (weight / scale).round() as i8 as u8));
                }
            }
        }
        bytes
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    fn require(&self, holds: bool, cause: &'static str) -> Result<(), ModelError> {
        if holds { Ok(()) } else { Err(ModelError::Damaged { offset: self.offset, cause }) }
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], ModelError> {
        self.require(count <= self.bytes.len() - self.offset, "it is cut short")?;
        self.offset += count;
        Ok(&self.bytes[self.offset - count..self.offset])
    }

    fn word(&mut self) -> Result<u32, ModelError> {
        Ok(self.take(4)?.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)))
    }

    fn network(&mut self, mut inputs: usize, outputs: usize) -> Result<Network, ModelError> {
        const LARGEST_SCALE: f32 = 100.0;
        let count = self.word()?;
        self.require((1..=8).contains(&count), "a network has 1 to 8 layers")?;
        let mut layers = Vec::new();
        for _ in 0..count {
            let (rows, width) = (self.word()? as usize, self.word()? as usize);
            let fits = rows == inputs + 1 && width > 0 && width.is_multiple_of(LANES);
            self.require(fits, "a layer has the wrong size")?;
            let mut weights = Vec::new();
            for _ in 0..rows {
                let scale = f32::from_bits(self.word()?);
                self.require(scale.abs() <= LARGEST_SCALE, "a weight is out of range")?;
                weights.extend(self.take(width)?.iter().map(|&byte| f32::from(byte as i8) * scale));
            }
            layers.push(Layer::new(width, &weights));
            inputs = width;
        }
        self.require(inputs == outputs, "the last layer has the wrong size")?;
        Ok(Network { layers })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_model_is_small_and_survives_a_round_trip() {
        let bytes = Model::built_in().to_bytes();
        assert!(bytes.len() < 1_000_000);
        let again = Model::from_bytes(&bytes).unwrap();
        let weights = |model: &Model| model.fingers.layers[0].weights.to_vec();
        let pairs = weights(&again).into_iter().zip(weights(&Model::built_in()));
        assert!(pairs.into_iter().all(|(a, b)| (a - b).abs() < 1e-5));
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let bytes = Model::built_in().to_bytes();
        assert_eq!(Model::from_bytes(b"MThd"), Err(ModelError::NotAModel));
        assert_eq!(Model::from_bytes(b"Handoscope model 2\n"), Err(ModelError::Newer("2".into())));
        for length in [19, 22, 40, bytes.len() / 2, bytes.len() - 1] {
            let error = Model::from_bytes(&bytes[..length]).unwrap_err().to_string();
            assert!(error.contains("cut short"), "{error}");
        }
    }
}
