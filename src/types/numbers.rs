//! Numbers with a unit or a range.

use serde::{Deserialize, Serialize};

/// A number outside the range that its type allows.
#[derive(Debug, thiserror::Error)]
#[error("must be from {min} to {max}")]
pub struct OutOfRange {
    min: u64,
    max: u64,
}

/// A person. Seeds stay below 2^53, so that JavaScript and spreadsheets hold them exactly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub struct Seed(u64);

impl Seed {
    /// The largest seed.
    pub const MAX: u64 = (1 << 53) - 1;

    /// The seed's number.
    pub fn get(self) -> u64 {
        self.0
    }
}

impl TryFrom<u64> for Seed {
    type Error = OutOfRange;

    fn try_from(number: u64) -> Result<Self, OutOfRange> {
        if number <= Seed::MAX { Ok(Seed(number)) } else { Err(OutOfRange { min: 0, max: Seed::MAX }) }
    }
}

impl From<u32> for Seed {
    fn from(number: u32) -> Self {
        Seed(number.into())
    }
}

impl std::fmt::Display for Seed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A step on the Monk Skin Tone scale, from 1 (lightest) to 10 (darkest).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub struct SkinTone(u8);

impl SkinTone {
    /// All ten, lightest first.
    pub fn all() -> [SkinTone; 10] {
        std::array::from_fn(|step| SkinTone(step as u8 + 1))
    }

    /// The step, 1 to 10.
    pub fn get(self) -> u8 {
        self.0
    }
}

impl TryFrom<u64> for SkinTone {
    type Error = OutOfRange;

    fn try_from(step: u64) -> Result<Self, OutOfRange> {
        if (1..=10).contains(&step) { Ok(SkinTone(step as u8)) } else { Err(OutOfRange { min: 1, max: 10 }) }
    }
}

/// A resolution in pixels per inch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ppi(pub u32);

impl Ppi {
    /// The resolution that matchers expect, and that guides and renderers work at.
    pub const STANDARD: Ppi = Ppi(500);

    /// The side of one pixel, in millimetres.
    pub const fn pixel_mm(self) -> f32 {
        25.4 / self.0 as f32
    }
}
