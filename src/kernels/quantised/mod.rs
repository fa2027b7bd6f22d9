//! A convolution on bytes, with the rectifier and the sum that follow it.

mod direct;
mod rounding;
#[cfg(test)]
mod tests;
mod tiled;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

pub use rounding::Rounding;

use self::direct::Direct;
use self::tiled::Tiled;
use super::LANES;

/// A block of one pixel's channels.
type Block = [u8; LANES];

/// A way to take a convolution's sums.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Product by product, with AVX-512's instruction for four at once.
    Direct,
    /// By Winograd's method in 16 bits, which takes a quarter of the products of a 3x3 kernel.
    Tiled,
}

impl Method {
    /// The one that beats ONNX Runtime on this CPU. With ARM's dot products or a lesser VNNI, neither is known to.
    pub fn best(level: Level) -> Option<Method> {
        #[cfg(target_arch = "x86_64")]
        if level.as_avx2().is_some()
            && !is_x86_feature_detected!("avx512vnni")
            && !is_x86_feature_detected!("avxvnni")
        {
            return Some(Method::Tiled);
        }
        dispatch!(level, simd => native_lanes(simd) == LANES).then_some(Method::Direct)
    }
}

/// A convolution with a margin of half its side, rounded down, and its [`Rounding`].
#[derive(Debug)]
pub struct Quantised {
    side: usize,
    inputs: usize,
    /// The byte that stands for 0 in its input.
    zero: u8,
    weights: Weights,
    /// With what the input's zero adds to each sum taken off.
    biases: Vec<i32>,
    rounding: Rounding,
}

#[derive(Debug)]
enum Weights {
    Direct(Direct),
    Tiled(Tiled),
}

/// One picture's bytes. The `addend` is like the output, and is empty if none is added.
struct Pictures<'a> {
    input: &'a [Block],
    width: usize,
    addend: &'a [Block],
    output: &'a mut [Block],
}

impl Quantised {
    /// The layer, if the method suits it. The `weights` are by output, input and tap.
    pub fn new(
        method: Method,
        side: usize,
        zero: u8,
        weights: &[i8],
        biases: &[i32],
        rounding: Rounding,
    ) -> Option<Quantised> {
        let filters = Vec::from_iter(weights.chunks_exact(weights.len() / biases.len()));
        let weights = match method {
            Method::Direct => Weights::Direct(Direct::new(side, &filters)?),
            Method::Tiled => Weights::Tiled(Tiled::new(side, &filters)?),
        };
        let bias = |(bias, filter): (&i32, &&[i8])| {
            bias - i32::from(zero) * filter.iter().copied().map(i32::from).sum::<i32>()
        };
        let (inputs, biases) =
            (filters[0].len() / side.pow(2), biases.iter().zip(&filters).map(bias).collect());
        Some(Quantised { side, inputs, zero, weights, biases, rounding })
    }

    /// The channels of its input, and of its result.
    pub fn channels(&self) -> [usize; 2] {
        [self.inputs, self.biases.len()]
    }

    /// How much wider and higher its result is than its input.
    pub fn growth(&self) -> usize {
        1 - self.side % 2
    }

    /// Works out one picture of that width. The `addend` is like the output, and is empty if none is added.
    pub fn apply(&self, level: Level, width: usize, input: &[u8], addend: &[u8], output: &mut [u8]) {
        let [input, addend] = [input, addend].map(|bytes| bytes.as_chunks().0);
        let pictures = Pictures { input, width, addend, output: output.as_chunks_mut().0 };
        match &self.weights {
            Weights::Direct(weights) => weights.apply(level, self, pictures),
            Weights::Tiled(weights) => weights.apply(level, self, pictures),
        }
    }

    /// The width and height of the result.
    fn size(&self, pictures: &Pictures) -> [usize; 2] {
        let height = pictures.input.len() * LANES / self.inputs / pictures.width;
        [pictures.width + self.growth(), height + self.growth()]
    }

    /// The input by block of channels, on a larger ground of zeros.
    #[inline(always)]
    fn padded(&self, pictures: &Pictures, [stride, rows]: [usize; 2]) -> Vec<Block> {
        let (blocks, margin) = (self.inputs / LANES, self.side / 2);
        let mut padded = vec![[self.zero; LANES]; blocks * stride * rows];
        for (y, row) in pictures.input.chunks_exact(pictures.width * blocks).enumerate() {
            for block in 0..blocks {
                let places = &mut padded[(block * rows + y + margin) * stride + margin..];
                for (place, pixel) in places.iter_mut().zip(row.chunks_exact(blocks)) {
                    *place = pixel[block];
                }
            }
        }
        padded
    }
}

fn native_lanes<S: Simd>(_: S) -> usize {
    S::i32s::LEN
}
