//! Whole layers, which a CPU runs faster here than as ONNX Runtime's separate operators.
//!
//! Most are a convolution with the steps before and after it, done while the values are in the cache. Pictures
//! are channels last. Unlike those of [`imaging`](crate::imaging), results may differ in their last bits from one
//! kind of CPU to another.

mod dense;
mod quantised;
mod styled;
mod winograd;

pub use dense::Dense;
pub use quantised::{Method, Quantised, Rounding};
pub use styled::{Activation, Styled};

/// The channels in a block, which are worked on together. Layers have whole blocks.
pub const LANES: usize = 16;

/// Weights on a cache line of their own.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Line<T>([T; LANES]);

/// Each width of vector that this CPU has.
#[cfg(test)]
pub(crate) fn levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}
