//! The trained networks, and the file that holds them.
//!
//! A file of format 3 has the line `Handoscope model 3`, then the hand ensemble, the finger ensemble and the
//! recurrent network. Counts are `u32` and scales are `f32`, both little-endian.
//!
//! | Item | Contents |
//! |---|---|
//! | Ensemble | the number of networks, then each network |
//! | Network | the number of layers, then each layer |
//! | Layer | the number of rows, the width, then each row; the last row holds the biases |
//! | Row | a scale, then one signed byte for each weight |
//!
//! Format 2 has no recurrent network, and its finger networks foresee no regrets. Format 1 also has a single network
//! in place of each ensemble, and lacks the inputs that come last. What is missing gets weights of zero.

use std::sync::{Arc, LazyLock};

use xxhash_rust::xxh3::xxh3_64;

use super::hands::recurrent;
use super::network::{LANES, Network, QuantisedLayer};
use super::{fingers, hands};
use crate::error::{Error, ErrorKind};

const SIGNATURE: &str = "Handoscope model ";
/// The format that is written.
const FORMAT: &str = "3";

/// The trained networks that predict each note's hand and finger.
///
/// One model serves every player and every look-ahead. Fingering never changes it, so threads can share it.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// Each list is an ensemble: its networks are trained separately, and their scores are averaged.
    pub(crate) hands: Vec<Network>,
    pub(crate) fingers: Vec<Network>,
    /// It has no layers in a model of an earlier format.
    pub(crate) recurrent: Network,
    /// A hash of its file.
    digest: u64,
}

impl Model {
    pub(crate) fn new(hands: Vec<Network>, fingers: Vec<Network>, recurrent: Network) -> Self {
        let model = Self { hands, fingers, recurrent, digest: 0 };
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
        let [hand_inputs, finger_inputs] = [hands::input_count(), fingers::input_count()];
        let (mut hands, mut fingers) = match &*format {
            "1" => (
                vec![reader.network(hands::FORMAT_1_INPUTS, LANES)?],
                vec![reader.network(fingers::FORMAT_1_INPUTS, fingers::OUTPUTS)?],
            ),
            "2" | FORMAT => (reader.ensemble(hand_inputs, LANES)?, reader.ensemble(finger_inputs, fingers::OUTPUTS)?),
            newer => {
                let cause = format!("the model has format {newer:?}, which needs a newer Handoscope");
                return Err(Error::new(ErrorKind::NewerFormat, cause));
            }
        };
        let mut recurrent = Network::new();
        if format == FORMAT {
            let count = reader.u32()? as usize;
            let shapes = recurrent::shapes();
            reader.require([0, shapes.len()].contains(&count), "the recurrent network has the wrong size")?;
            for &[inputs, width] in &shapes[..count] {
                recurrent.push(reader.layer(inputs, Some(width))?);
            }
        } else {
            for (ensemble, inputs) in [(&mut hands, hand_inputs), (&mut fingers, finger_inputs)] {
                ensemble.iter_mut().for_each(|network| network[0] = network[0].edited(inputs, |_, weight| weight));
            }
            for last in fingers.iter_mut().filter_map(|network| network.last_mut()) {
                *last = last
                    .edited(last.inputs(), |column, weight| if column < fingers::chain::REGRETS { weight } else { 0 });
            }
        }
        reader.require(reader.offset == bytes.len(), "more follows its end")?;
        Ok(Self { hands, fingers, recurrent, digest: xxh3_64(bytes) })
    }

    /// The contents of a model file in the newest format. [`Model::from_bytes`] reads them back.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = format!("{SIGNATURE}{FORMAT}\n").into_bytes();
        let count_bytes = |count: usize| (count as u32).to_le_bytes();
        for (ensemble, is_counted) in
            [(&self.hands[..], true), (&self.fingers, true), (std::slice::from_ref(&self.recurrent), false)]
        {
            bytes.extend(count_bytes(ensemble.len()).into_iter().filter(|_| is_counted));
            for network in ensemble {
                bytes.extend(count_bytes(network.len()));
                for layer in network {
                    bytes.extend(count_bytes(layer.inputs() + 1));
                    bytes.extend(count_bytes(layer.width));
                    for (scale, weights) in layer.rows() {
                        bytes.extend(scale.to_le_bytes());
                        bytes.extend(weights.map(|weight| weight as u8));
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
            let layer = self.layer(inputs, None)?;
            inputs = layer.width;
            layers.push(layer);
        }
        self.require(inputs == outputs, "the last layer has the wrong size")?;
        Ok(layers)
    }

    fn layer(&mut self, inputs: usize, outputs: Option<usize>) -> Result<QuantisedLayer, Error> {
        /// No training gives a scale near this. The check also refuses NaN.
        const MAX_SCALE: f32 = 100.0;
        let rows = self.u32()? as usize;
        let width = self.u32()? as usize;
        let is_width_right = outputs.map_or(width > 0 && width.is_multiple_of(LANES), |outputs| width == outputs);
        self.require(rows == inputs + 1 && is_width_right, "a layer has the wrong size")?;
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

        let error = Model::from_bytes(b"Handoscope model 4\n").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NewerFormat);
        assert_eq!(error.to_string(), "the model has format \"4\", which needs a newer Handoscope");

        let bytes = Model::built_in().to_bytes();
        for length in [19, 22, 40, bytes.len() / 2, bytes.len() - 1] {
            let error = Model::from_bytes(&bytes[..length]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidInput);
            assert!(error.to_string().contains("cut short"), "{error}");
        }
    }
}
