//! One capture of one finger, finished.

use std::fmt;

use bytes::Bytes;

use super::Variant;
use crate::capture::Conditions;
use crate::types::{Finger, Pattern, Ppi, Seed, SkinTone, Truth};

/// Which capture of whose finger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, utoipa::ToSchema)]
pub struct SampleId {
    /// The person.
    #[schema(value_type = u64)]
    pub seed: Seed,
    /// The finger, or null from a model without classes.
    #[schema(required)]
    pub finger: Option<Finger>,
    /// The capture's number.
    pub impression: u32,
}

impl SampleId {
    /// The finger's ANSI/NIST position code, where 0 is an unknown finger.
    pub fn finger_code(&self) -> u8 {
        self.finger.map_or(0, Finger::code)
    }
}

/// The stem of the sample's file names, such as `7_02_0`.
impl fmt::Display for SampleId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}_{:02}_{}", self.seed, self.finger_code(), self.impression)
    }
}

/// What is true of a sample.
#[derive(Debug, Clone, PartialEq, serde::Serialize, utoipa::ToSchema)]
pub struct Facts {
    /// Which one it is.
    #[serde(flatten)]
    #[schema(inline)]
    pub id: SampleId,
    /// The width of each of its images, in pixels.
    pub width: u32,
    /// The height of each of its images, in pixels.
    pub height: u32,
    /// The resolution in pixels per inch, or null if the model does not know it.
    #[schema(value_type = Option<u32>, required)]
    pub ppi: Option<Ppi>,
    /// The finger's class, as seen in a print. Latent models do not know it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<Pattern>,
    /// The step on the Monk scale that a photo shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<u8>)]
    pub skin_tone: Option<SkinTone>,
    /// Each capture condition, as drawn or fixed, under the name of its option.
    #[schema(value_type = std::collections::BTreeMap<String, f32>)]
    pub conditions: Conditions,
    /// The psi of a latent model that has truncation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncation: Option<f32>,
    /// Whether a latent model's picture showed a finger, if an image needed its mask. If not, the mask is
    /// the whole frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finger_found: Option<bool>,
    /// The features inside the mask, in the raw image's pixels, if `truth` asked for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Truth>,
}

/// A sample's facts and files.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    /// What is true of it.
    pub facts: Facts,
    /// The bytes of a file for each of the recipe's variants.
    pub files: Vec<(Variant, Bytes)>,
}
