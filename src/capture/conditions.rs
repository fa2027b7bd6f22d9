//! The conditions of one capture.

use std::ops::RangeInclusive;

use crate::types::{Modality, word_enum};

word_enum! {
    /// A condition that varies from capture to capture, and that a request can fix for a sweep.
    pub enum Condition {
        /// Turn in the image plane, in degrees counter-clockwise.
        Rotation,
        /// Distance of the finger from its ideal place, in millimetres, in a random direction.
        Shift,
        /// Elastic drag of the skin on the platen, from 0 to 1. Prints only.
        Distortion,
        /// From -1 (dry) through 0 (normal) to 1 (wet).
        Moisture,
        /// Defocus in a photo, or smear in a print, in pixels at 500 ppi.
        Blur,
        /// Turn about the finger's long axis, in degrees.
        Roll,
    }
}

impl Condition {
    /// The values that it can be fixed at.
    pub fn range(self) -> RangeInclusive<f32> {
        match self {
            Condition::Rotation => -180.0..=180.0,
            Condition::Shift => 0.0..=8.0,
            Condition::Distortion => 0.0..=1.0,
            Condition::Moisture => -1.0..=1.0,
            Condition::Blur => 0.0..=4.0,
            Condition::Roll => -45.0..=45.0,
        }
    }

    /// Whether it exists for that kind of picture: nothing distorts a finger that touches nothing.
    pub fn applies_to(self, modality: Modality) -> bool {
        self != Condition::Distortion || modality == Modality::Fingerprint
    }
}

/// Values for some or all conditions, each within its [`Condition::range`].
pub type Conditions = std::collections::BTreeMap<Condition, f32>;
