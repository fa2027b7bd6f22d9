//! Planes of floats, and the filters that every other module builds on.
//!
//! Everything here uses plain IEEE arithmetic in a fixed order, so results are the same bits on every
//! machine, whichever SIMD width runs them.

mod blur;
mod clouds;
mod colour;
mod curves;
mod morphology;
mod plane;
mod point;
mod quantile;
mod random;
mod resample;
mod resize;
mod ridge_filter;

pub use clouds::Clouds;
pub use colour::Colour;
pub use curves::{arctangent, bell, mix, smoothstep};
pub use plane::Plane;
pub use point::Point;
pub use quantile::quantile;
pub use random::Random;
pub use resample::{Enlarged, RUN, Run};
pub use resize::resized;
pub use ridge_filter::{RidgeFilter, comb};

/// Adding this leaves a small float in the low bits, rounded with ties to even. Unlike a cast, it vectorises.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

/// Compiles a function once for each SIMD width and picks one at run time. Only the width changes:
/// Rust never fuses or reorders float operations, so all versions give the same bits.
macro_rules! simd {
    ($function:item) => {
        #[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
        $function
    };
}
pub(crate) use simd;
