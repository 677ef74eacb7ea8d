//! Google's MediaPipe models of the face and the pose, converted to ONNX and packed with gzip.
//!
//! They are statics, so that a program holds each once, and reads none from disk until it is used.

/// BlazeFace, for a short range.
pub static FACE_DETECTOR: &[u8] = include_bytes!("face-detector.onnx.gz");
/// The face mesh of 468 points.
pub static FACE_LANDMARKS: &[u8] = include_bytes!("face-landmarks.onnx.gz");
/// BlazePose's detector.
pub static POSE_DETECTOR: &[u8] = include_bytes!("pose-detector.onnx.gz");
/// BlazePose's landmarks, in the lite size.
pub static POSE_LANDMARKS: &[u8] = include_bytes!("pose-landmarks.onnx.gz");
