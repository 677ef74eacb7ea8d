//! Follows one person from frame to frame. A detector runs only until they are found, and then each frame's
//! landmarks say where to look in the next.

use image::RgbImage;

use super::crop::{self, Crop};
use super::detector::Detector;
use super::landmarks::{self, FACE_MODEL, NOSE, POSE_MODEL, Part, PoseFrame, PoseLandmarks};
use super::network::{Network, Runtime};
use crate::error::Error;
use crate::piano::Hand;
use crate::rig::Vec3;

/// A pose without a face counts once it has lasted this long, since furniture can pass for one in a frame or two.
const CONFIRMING_S: f64 = 0.45;
/// What the model sees in furniture is also tiny. A person's trunk has at least this share of the picture's height.
const MIN_TRUNK_SHARE: f32 = 0.1;

/// How often the body is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Never,
    /// As often as leaves a DAW its time.
    Live,
    EachFrame,
}

/// The landmarks of one frame.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// In pixels.
    pub face: Option<Vec<Vec3>>,
    pub pose: Option<PoseLandmarks>,
    /// When the pose was seen, which may be in an earlier frame.
    pub pose_s: f64,
}

/// A pose that is being followed.
struct Person {
    pose: PoseLandmarks,
    frame: PoseFrame,
    /// From when on it counts.
    counts_s: f64,
}

pub struct Finder {
    pub pace: Pace,
    face_detector: Detector,
    face_network: Network,
    pose_detector: Detector,
    pose_network: Network,
    face_crop: Option<Crop>,
    person: Option<Person>,
    pose_s: f64,
}

impl Finder {
    pub fn new(pace: Pace) -> Self {
        let runtime = Runtime::start();
        Self {
            pace,
            face_detector: Detector::of_faces(&runtime),
            face_network: Network::new(FACE_MODEL, &runtime),
            pose_detector: Detector::of_poses(&runtime),
            pose_network: Network::new(POSE_MODEL, &runtime),
            face_crop: None,
            person: None,
            pose_s: f64::MIN,
        }
    }

    /// Looks at the `picture` of `time_s`. Times must rise.
    pub fn find(&mut self, picture: &RgbImage, time_s: f64) -> Result<Found, Error> {
        /// Live, a pose is followed in every third frame of thirty a second, and searched for more seldom.
        const FOLLOWING_S: f64 = 0.09;
        const SEARCHING_S: f64 = 0.49;
        let period_s = match self.pace {
            Pace::Never => f64::INFINITY,
            Pace::Live if self.person.is_some() => FOLLOWING_S,
            Pace::Live => SEARCHING_S,
            Pace::EachFrame => 0.0,
        };
        self.person.take_if(|_| self.pace == Pace::Never);
        if time_s - self.pose_s >= period_s {
            (self.person, self.pose_s) = (self.find_person(picture, time_s)?, time_s);
        }
        let face = self.find_face(picture)?;
        if let Some(person) = self.person.as_mut().filter(|_| face.is_some()) {
            person.counts_s = time_s;
        }
        let person = self.person.as_ref().filter(|it| it.counts_s <= time_s && it.pose.shows_both(Part::Shoulder));
        Ok(Found { face, pose: person.map(|it| it.pose.clone()), pose_s: self.pose_s })
    }

    fn find_person(&mut self, picture: &RgbImage, time_s: f64) -> Result<Option<Person>, Error> {
        let (mut frame, counts_s) = match &self.person {
            Some(person) => (person.frame, person.counts_s),
            None => match self.pose_detector.detect(picture, &Crop::around(picture))?.first() {
                Some(detection) => (PoseFrame::new(detection.points), time_s + CONFIRMING_S),
                None => return Ok(None),
            },
        };
        let pose = landmarks::pose(&mut self.pose_network, picture, &mut frame)?;
        let trunk = |pose: &PoseLandmarks| (pose.middle(Part::Shoulder).pixel - pose.middle(Part::Hip).pixel).norm();
        Ok(pose.filter(|pose| trunk(pose) > MIN_TRUNK_SHARE * picture.height() as f32).map(|pose| Person {
            pose,
            frame,
            counts_s,
        }))
    }

    fn find_face(&mut self, picture: &RgbImage) -> Result<Option<Vec<Vec3>>, Error> {
        // The detector misses a small face in the whole picture.
        let size = crop::size(picture);
        let closer = self.person.as_ref().map_or(Crop::upright(size / 2.0, size.min()), |it| around_head(&it.pose));
        let mut crop = self.face_crop.take();
        for place in [Crop::around(picture), closer] {
            if crop.is_none() {
                crop = self.face_detector.detect(picture, &place)?.first().copied().map(landmarks::face_crop);
            }
        }
        let Some(crop) = crop else { return Ok(None) };
        let (face, next) = landmarks::face(&mut self.face_network, picture, &crop)?.unzip();
        self.face_crop = next;
        Ok(face)
    }
}

fn around_head(pose: &PoseLandmarks) -> Crop {
    const HEADS: f32 = 6.0;
    let nose = pose.0[NOSE].pixel;
    let [left, right] = Hand::BOTH.map(|side| (pose.point(Part::Ear, side).pixel - nose).norm());
    Crop::upright(nose, HEADS * left.max(right))
}
