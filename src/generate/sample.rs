//! One capture of one finger, finished.

use std::fmt;

use bytes::Bytes;

use super::Variant;
use crate::capture::Conditions;
use crate::types::{Finger, Pattern, Ppi, Seed, SkinTone};

/// Which capture of whose finger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, utoipa::ToSchema)]
pub struct SampleId {
    /// The person.
    #[schema(value_type = u64)]
    pub seed: Seed,
    /// The finger.
    pub finger: Finger,
    /// The capture's number.
    pub impression: u32,
}

/// The stem of the sample's file names, such as `7_02_0`.
impl fmt::Display for SampleId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}_{:02}_{}", self.seed, self.finger.code(), self.impression)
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
    /// The resolution, in pixels per inch.
    #[schema(value_type = u32)]
    pub ppi: Ppi,
    /// The finger's class, as seen in a print.
    pub pattern: Pattern,
    /// The step on the Monk scale that a photo shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<u8>)]
    pub skin_tone: Option<SkinTone>,
    /// Each capture condition, as drawn or fixed, under the name of its option.
    #[schema(value_type = std::collections::BTreeMap<String, f32>)]
    pub conditions: Conditions,
}

/// A sample's facts and files.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    /// What is true of it.
    pub facts: Facts,
    /// The bytes of an image file for each of the recipe's variants.
    pub images: Vec<(Variant, Bytes)>,
}
