//! Google's MediaPipe models of the hand, converted to ONNX and packed with gzip.
//!
//! They are statics, so that a program holds each once, and reads none from disk until it is used.

/// BlazePalm, in the lite size.
pub static PALM_DETECTOR: &[u8] = include_bytes!("palm-detector.onnx.gz");
/// A hand's 21 points, in the lite size.
pub static HAND_LANDMARKS: &[u8] = include_bytes!("hand-landmarks.onnx.gz");
