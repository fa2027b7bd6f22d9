//! What is true of the ridges in one image.
//!
//! Positions are in the raw image's pixels, from the centre of its top left pixel, with y downwards.

use super::{Pattern, word_enum};

word_enum! {
    /// What a ridge does at a minutia.
    pub enum MinutiaKind {
        /// It ends.
        Ending,
        /// It forks.
        Bifurcation,
    }
}

/// A place where a ridge ends or forks.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct Minutia {
    /// The same in every impression of the finger, in prints and in photos.
    pub id: u32,
    /// Pixels from the left.
    pub x: f32,
    /// Pixels from the top.
    pub y: f32,
    /// Degrees counter-clockwise from the right, from 0 up to 360. As in ISO/IEC 19794-2, it points from an
    /// ending along its ridge, and from a bifurcation between its two branches.
    pub angle: f32,
    /// Whether the ridge ends or forks.
    pub kind: MinutiaKind,
}

/// A core or a delta.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct SingularPoint {
    /// The same in every impression of the finger, in prints and in photos.
    pub id: u32,
    /// Pixels from the left.
    pub x: f32,
    /// Pixels from the top.
    pub y: f32,
}

/// The features that lie inside an image's mask.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct Truth {
    /// The finger's class, as seen in a print.
    pub pattern: Pattern,
    /// Where ridges turn back on themselves. A whorl has two.
    pub cores: Vec<SingularPoint>,
    /// Where three flows meet.
    pub deltas: Vec<SingularPoint>,
    /// Where ridges end or fork.
    pub minutiae: Vec<Minutia>,
}
