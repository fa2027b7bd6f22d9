//! A convolution on bytes, with the rectifier and the sum that follow it.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16};

use super::{LANES, Line};
use crate::imaging::ROUNDER;

/// The pixels of a row whose sums are in the registers together.
const RUN: usize = 16;
/// The channels that one instruction sums the products of.
const QUAD: usize = 4;
/// A block of one pixel's channels, four to a word.
type Block = [i32; LANES / QUAD];
/// One tap's weights from a block of inputs to a block of outputs. A word has one output's for four inputs.
type Tap = [Line<i32>; LANES / QUAD];

/// A 1x1 or 3x3 convolution that keeps its input's size, and its [`Rounding`].
#[derive(Debug)]
pub struct Quantised {
    side: usize,
    inputs: usize,
    /// The byte that stands for 0 in its input.
    zero: u8,
    /// By block of outputs, block of inputs and tap.
    weights: Vec<Tap>,
    /// With what the input's zero adds to each sum taken off.
    biases: Vec<i32>,
    rounding: Rounding,
}

/// How sums become bytes.
#[derive(Debug)]
pub struct Rounding {
    /// What each channel's sum is multiplied by.
    pub scales: Vec<f32>,
    /// The rectifier's slope below zero, from 0 to 1.
    pub slope: f32,
    /// What the bytes of another picture are multiplied by, if one is added.
    pub addend: f32,
    /// A last term.
    pub offset: f32,
}

impl Quantised {
    /// Whether this CPU has AVX-512, whose level here includes VNNI. Without that, ONNX Runtime is faster.
    pub fn suits(level: Level) -> bool {
        dispatch!(level, simd => native_lanes(simd) == LANES)
    }

    /// The `weights` are by output, input and tap.
    pub fn new(side: usize, zero: u8, weights: &[i8], biases: &[i32], rounding: Rounding) -> Quantised {
        let filters = Vec::from_iter(weights.chunks_exact(weights.len() / biases.len()));
        let (taps, inputs, mut packed) = (side * side, filters[0].len() / (side * side), Vec::new());
        for filters in filters.as_chunks::<LANES>().0 {
            for first in (0..inputs).step_by(LANES) {
                let word = |filter: &[i8], quad: usize, tap: usize| {
                    let weight = |input| filter[(first + quad * QUAD + input) * taps + tap] as u8;
                    i32::from_le_bytes(from_fn(weight))
                };
                let line = |quad, tap| Line(filters.map(|filter| word(filter, quad, tap)));
                packed.extend((0..taps).map(|tap| from_fn(|quad| line(quad, tap))));
            }
        }
        let bias = |(bias, filter): (&i32, &[i8])| {
            bias - i32::from(zero) * filter.iter().copied().map(i32::from).sum::<i32>()
        };
        let biases = biases.iter().zip(filters).map(bias).collect();
        Quantised { side, inputs, zero, weights: packed, biases, rounding }
    }

    /// The channels of its input, and of its result.
    pub fn channels(&self) -> [usize; 2] {
        [self.inputs, self.biases.len()]
    }

    /// Works out one picture of that width. The `addend` is like the output, and is empty if none is added.
    pub fn apply(&self, level: Level, width: usize, input: &[u8], addend: &[u8], output: &mut [u8]) {
        let (addend, output) = (addend.as_chunks().0, output.as_chunks_mut().0);
        dispatch!(level, simd => match self.side {
            1 => self.rows::<_, 1>(simd, width, input, addend, output),
            _ => self.rows::<_, 3>(simd, width, input, addend, output),
        });
    }

    #[inline(always)]
    fn rows<S: Simd, const SIDE: usize>(
        &self,
        simd: S,
        width: usize,
        input: &[u8],
        addend: &[[u8; LANES]],
        output: &mut [[u8; LANES]],
    ) {
        let (height, outputs) = (input.len() / self.inputs / width, self.biases.len() / LANES);
        let (stride, rows) = (width.next_multiple_of(RUN) + SIDE - 1, height + SIDE - 1);
        let padded = self.padded(input, width, [stride, rows]);
        // Where each row of the kernel starts, in each block of the input.
        let starts = Vec::from_iter(
            (0..self.inputs / LANES * SIDE).map(|row| (row / SIDE * rows + row % SIDE) * stride),
        );
        let mut sums = vec![[i32x16::splat(simd, 0); RUN]; width.div_ceil(RUN)];
        let (mut addends, nothing) =
            (addend.chunks_exact(width * outputs), vec![[0; LANES]; width * outputs]);
        for (y, row) in output.chunks_exact_mut(width * outputs).enumerate() {
            let addend = addends.next().unwrap_or(&nothing);
            for (block, weights) in self.weights.as_chunks::<SIDE>().0.chunks_exact(starts.len()).enumerate()
            {
                for (run, result) in sums.iter_mut().enumerate() {
                    let mut sums = [i32x16::load_array(simd, self.biases.as_chunks().0[block]); RUN];
                    for (start, weights) in starts.iter().zip(weights) {
                        add_row(simd, &mut sums, &padded[y * stride + run * RUN + start..], weights);
                    }
                    *result = sums;
                }
                self.rounding.round(simd, sums.as_flattened(), block, addend, row);
            }
        }
    }

    /// The input by block of channels, on a larger ground of zeros.
    #[inline(always)]
    fn padded(&self, input: &[u8], width: usize, [stride, rows]: [usize; 2]) -> Vec<Block> {
        let (blocks, margin) = (self.inputs / LANES, self.side / 2);
        let mut padded = vec![bytemuck::cast([self.zero; LANES]); blocks * stride * rows];
        for (y, row) in input.as_chunks::<LANES>().0.chunks_exact(width * blocks).enumerate() {
            for block in 0..blocks {
                let places = &mut padded[(block * rows + y + margin) * stride + margin..];
                for (place, pixel) in places.iter_mut().zip(row.chunks_exact(blocks)) {
                    *place = bytemuck::cast(pixel[block]);
                }
            }
        }
        padded
    }
}

impl Rounding {
    /// Fills one block of channels in a row of pixels.
    #[inline(always)]
    fn round<S: Simd>(
        &self,
        simd: S,
        sums: &[i32x16<S>],
        block: usize,
        addend: &[[u8; LANES]],
        row: &mut [[u8; LANES]],
    ) {
        let (scales, blocks) =
            (f32x16::load_array(simd, self.scales.as_chunks().0[block]), self.scales.len() / LANES);
        let (leaks, share, offset) = (scales * self.slope, self.addend, self.offset);
        for ((sum, addend), pixel) in
            sums.iter().zip(addend.chunks_exact(blocks)).zip(row.chunks_exact_mut(blocks))
        {
            let addend: f32x16<S> = i32x16::load_array(simd, addend[block].map(i32::from)).to_float();
            let (sum, rest) = (sum.to_float::<f32x16<S>>(), addend.mul_add(share, offset));
            let value = sum.mul_add(scales, rest).max(sum.mul_add(leaks, rest));
            pixel[block] = (value.max(0.0).min(255.0) + ROUNDER).to_bits().to_array().map(|bits| bits as u8);
        }
    }
}

/// Adds what one row of the kernel makes of a block of channels.
#[inline(always)]
fn add_row<S: Simd, const SIDE: usize>(
    simd: S,
    sums: &mut [i32x16<S>; RUN],
    pixels: &[Block],
    weights: &[Tap; SIDE],
) {
    let pixels = &pixels[..RUN + SIDE - 1];
    for quad in 0..LANES / QUAD {
        // In this order, a word stays in a register for all the taps that read it.
        for (x, sum) in sums.iter_mut().enumerate() {
            for (tap, weights) in weights.iter().enumerate() {
                *sum = add_products(simd, *sum, pixels[x + tap][quad], &weights[quad]);
            }
        }
    }
}

fn native_lanes<S: Simd>(_: S) -> usize {
    S::i32s::LEN
}

/// Adds to each sum the products of a word's four bytes and that sum's four signed weights.
#[inline(always)]
fn add_products<S: Simd>(simd: S, sums: i32x16<S>, word: i32, weights: &Line<i32>) -> i32x16<S> {
    let weights = i32x16::load_array(simd, weights.0);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        use std::arch::x86_64::{__m512i, _mm512_dpbusd_epi32, _mm512_set1_epi32};
        fearless_simd::kernel!(
            #[inline(always)]
            fn vnni(avx512: Avx512, sums: __m512i, word: i32, weights: __m512i) -> __m512i {
                _mm512_dpbusd_epi32(sums, _mm512_set1_epi32(word), weights)
            }
        );
        return vnni(avx512, sums.into(), word, weights.into()).simd_into(simd);
    }
    let product = |byte: u32| (weights << (24 - 8 * byte) >> 24) * (word >> (8 * byte) & 0xff);
    sums + product(0) + product(1) + product(2) + product(3)
}
