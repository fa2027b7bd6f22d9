//! Whole layers, which a CPU runs faster here than as ONNX Runtime's separate operators.
//!
//! Each is a convolution with the steps before and after it, done while the values are in the cache. Pictures
//! are channels last. Unlike those of [`imaging`](crate::imaging), results may differ in their last bits from one
//! kind of CPU to another.

mod quantised;
mod styled;
mod winograd;

pub use quantised::{Quantised, Rounding};
pub use styled::{Activation, Styled};

/// The channels in a block, which are worked on together. Layers have whole blocks.
pub const LANES: usize = 16;

/// Weights on a cache line of their own.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Line<T>([T; LANES]);
