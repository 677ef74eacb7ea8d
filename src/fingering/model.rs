//! The trained networks, and the file that holds them.
//!
//! A file of format 2 has the line `Handoscope model 2`, then the hand ensemble, then the finger
//! ensemble. Counts are `u32` and scales are `f32`, both little-endian.
//!
//! | Item | Contents |
//! |---|---|
//! | Ensemble | the number of networks, then each network |
//! | Network | the number of layers, then each layer |
//! | Layer | the number of rows, the width, then each row; the last row holds the biases |
//! | Row | a scale, then one signed byte for each weight |
//!
//! Format 1 has a single network in place of each ensemble. It lacks the inputs that come last in
//! format 2, and these get weights of zero when it is read.

use std::sync::{Arc, LazyLock};

use xxhash_rust::xxh3::xxh3_64;

use super::network::{LANES, Network, QuantisedLayer};
use super::{fingers, hands};
use crate::error::{Error, ErrorKind};

const SIGNATURE: &str = "Handoscope model ";
/// The format that is written.
const FORMAT: &str = "2";

/// The trained networks that predict each note's hand and finger.
///
/// One model serves every player and every look-ahead. Fingering never changes it, so threads can share it.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// Each list is an ensemble: its networks are trained separately, and their scores are averaged.
    pub(crate) hands: Vec<Network>,
    pub(crate) fingers: Vec<Network>,
    /// A hash of its [file](Self::to_bytes).
    digest: u64,
}

impl Model {
    pub(crate) fn new(hands: Vec<Network>, fingers: Vec<Network>) -> Self {
        let model = Self { hands, fingers, digest: 0 };
        Self { digest: xxh3_64(&model.to_bytes()), ..model }
    }

    /// A number that tells it from other models.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The model that is embedded in Handoscope. The first call parses it, and all calls share that copy.
    pub(super) fn built_in() -> Arc<Self> {
        static MODEL: LazyLock<Arc<Model>> = LazyLock::new(|| {
            let bytes = include_bytes!("../../assets/fingering.model");
            Arc::new(Model::from_bytes(bytes).expect("the embedded model is valid"))
        });
        Arc::clone(&MODEL)
    }

    /// Reads the contents of a model file that this or an earlier version of Handoscope wrote.
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::InvalidInput`] if the bytes are not a model, or are a damaged one.
    /// - [`ErrorKind::NewerFormat`] if the model has a format that this version does not know.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let not_a_model = || Error::invalid("this is not a Handoscope fingering model");
        let rest = bytes.strip_prefix(SIGNATURE.as_bytes()).ok_or_else(not_a_model)?;
        let format_length = rest.iter().take(16).position(|&byte| byte == b'\n').ok_or_else(not_a_model)?;
        let format = String::from_utf8_lossy(&rest[..format_length]);
        let mut reader = ModelReader { bytes, offset: SIGNATURE.len() + format_length + 1 };
        let hand_inputs = hands::input_count();
        let finger_inputs = fingers::input_count();
        let model = match &*format {
            "1" => Self::new(
                vec![reader.network(hands::FORMAT_1_INPUTS, LANES)?.with_inputs(hand_inputs)],
                vec![reader.network(fingers::FORMAT_1_INPUTS, fingers::OUTPUTS)?.with_inputs(finger_inputs)],
            ),
            FORMAT => Self {
                hands: reader.ensemble(hand_inputs, LANES)?,
                fingers: reader.ensemble(finger_inputs, fingers::OUTPUTS)?,
                digest: xxh3_64(bytes),
            },
            newer => {
                let cause = format!("the model has format {newer:?}, which needs a newer Handoscope");
                return Err(Error::new(ErrorKind::NewerFormat, cause));
            }
        };
        reader.require(reader.offset == bytes.len(), "more follows its end")?;
        Ok(model)
    }

    /// The contents of a model file in the newest format. [`Model::from_bytes`] reads them back as an
    /// equal model.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = format!("{SIGNATURE}{FORMAT}\n").into_bytes();
        let count_bytes = |count: usize| (count as u32).to_le_bytes();
        for ensemble in [&self.hands, &self.fingers] {
            bytes.extend(count_bytes(ensemble.len()));
            for network in ensemble {
                bytes.extend(count_bytes(network.layers.len()));
                for layer in &network.layers {
                    bytes.extend(count_bytes(layer.inputs() + 1));
                    bytes.extend(count_bytes(layer.width));
                    for (scale, weights) in layer.rows() {
                        bytes.extend(scale.to_le_bytes());
                        bytes.extend(weights.iter().map(|&weight| weight as u8));
                    }
                }
            }
        }
        bytes
    }
}

/// A position in a model file. Its errors name that position.
struct ModelReader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> ModelReader<'a> {
    fn require(&self, condition: bool, cause: &str) -> Result<(), Error> {
        if condition {
            return Ok(());
        }
        Err(Error::invalid(format!("the model is damaged at byte {}: {cause}", self.offset)))
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.require(count <= self.bytes.len() - self.offset, "it is cut short")?;
        self.offset += count;
        Ok(&self.bytes[self.offset - count..self.offset])
    }

    fn u32(&mut self) -> Result<u32, Error> {
        Ok(self.take(4)?.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)))
    }

    fn ensemble(&mut self, inputs: usize, outputs: usize) -> Result<Vec<Network>, Error> {
        let count = self.u32()?;
        self.require((1..=8).contains(&count), "an ensemble has 1 to 8 networks")?;
        (0..count).map(|_| self.network(inputs, outputs)).collect()
    }

    fn network(&mut self, mut inputs: usize, outputs: usize) -> Result<Network, Error> {
        let count = self.u32()?;
        self.require((1..=8).contains(&count), "a network has 1 to 8 layers")?;
        let mut layers = Vec::new();
        for _ in 0..count {
            let layer = self.layer(inputs)?;
            inputs = layer.width;
            layers.push(layer);
        }
        self.require(inputs == outputs, "the last layer has the wrong size")?;
        Ok(Network { layers })
    }

    fn layer(&mut self, inputs: usize) -> Result<QuantisedLayer, Error> {
        /// No training gives a scale near this. The check also refuses NaN.
        const MAX_SCALE: f32 = 100.0;
        let rows = self.u32()? as usize;
        let width = self.u32()? as usize;
        self.require(rows == inputs + 1 && width > 0 && width.is_multiple_of(LANES), "a layer has the wrong size")?;
        let mut weights = Vec::new();
        let mut scales = Vec::new();
        for _ in 0..rows {
            let scale = f32::from_bits(self.u32()?);
            self.require(scale.abs() <= MAX_SCALE, "a weight is out of range")?;
            scales.push(scale);
            weights.extend(self.take(width)?.iter().map(|&byte| byte as i8));
        }
        Ok(QuantisedLayer::new(width, &weights, scales))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_model_is_small_and_survives_a_round_trip() {
        let bytes = Model::built_in().to_bytes();
        assert!(bytes.len() < 2_000_000);
        assert!(Model::from_bytes(&bytes).unwrap() == *Model::built_in());
    }

    #[test]
    fn a_bad_file_is_refused_with_its_kind_and_cause() {
        let error = Model::from_bytes(b"MThd").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert_eq!(error.to_string(), "this is not a Handoscope fingering model");

        let error = Model::from_bytes(b"Handoscope model 3\n").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NewerFormat);
        assert_eq!(error.to_string(), "the model has format \"3\", which needs a newer Handoscope");

        let bytes = Model::built_in().to_bytes();
        for length in [19, 22, 40, bytes.len() / 2, bytes.len() - 1] {
            let error = Model::from_bytes(&bytes[..length]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidInput);
            assert!(error.to_string().contains("cut short"), "{error}");
        }
    }
}
