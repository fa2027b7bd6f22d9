//! Sums of bytes product by product, for CPUs with AVX-512 and its VNNI.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};

use super::{Block, LANES, Pictures, Quantised};
use crate::kernels::Line;

/// The pixels of a row whose sums are in the registers together.
const RUN: usize = 16;
/// The channels that one instruction sums the products of.
const QUAD: usize = 4;
/// One tap's weights from a block of inputs to a block of outputs. A word has one output's for four inputs.
type Tap = [Line<i32>; LANES / QUAD];

/// A layer's weights, by block of outputs, block of inputs and tap.
#[derive(Debug)]
pub struct Direct(Vec<Tap>);

impl Direct {
    /// For 1x1 and 3x3 kernels. A 2x2 one's results have an odd width, which would leave runs half empty.
    pub fn new(side: usize, filters: &[&[i8]]) -> Option<Direct> {
        if !matches!(side, 1 | 3) {
            return None;
        }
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
        Some(Direct(packed))
    }

    pub fn apply(&self, level: Level, layer: &Quantised, pictures: Pictures) {
        dispatch!(level, simd => match layer.side {
            1 => self.rows::<_, 1>(simd, layer, pictures),
            _ => self.rows::<_, 3>(simd, layer, pictures),
        });
    }

    #[inline(always)]
    fn rows<S: Simd, const SIDE: usize>(&self, simd: S, layer: &Quantised, pictures: Pictures) {
        let ([width, height], [inputs, outputs]) =
            (layer.size(&pictures), layer.channels().map(|all| all / LANES));
        let (stride, rows) = (width.next_multiple_of(RUN) + SIDE - 1, height + SIDE - 1);
        let padded = layer.padded(&pictures, [stride, rows]);
        // Where each row of the kernel starts, in each block of the input.
        let starts = Vec::from_iter((0..inputs * SIDE).map(|row| (row / SIDE * rows + row % SIDE) * stride));
        let mut sums = vec![[i32x16::splat(simd, 0); RUN]; width.div_ceil(RUN)];
        let mut addends = pictures.addend.chunks_exact(width * outputs);
        for (y, row) in pictures.output.chunks_exact_mut(width * outputs).enumerate() {
            let addend = addends.next().unwrap_or_default();
            for (block, weights) in self.0.as_chunks::<SIDE>().0.chunks_exact(starts.len()).enumerate() {
                for (run, result) in sums.iter_mut().enumerate() {
                    let mut sums = [i32x16::load_array(simd, layer.biases.as_chunks().0[block]); RUN];
                    for (start, weights) in starts.iter().zip(weights) {
                        add_row(simd, &mut sums, &padded[y * stride + run * RUN + start..], weights);
                    }
                    *result = sums;
                }
                let (rounder, pixels) = (layer.rounding.of_block(simd, block), row.chunks_exact_mut(outputs));
                for (x, (sum, pixel)) in sums.as_flattened().iter().zip(pixels).enumerate() {
                    pixel[block] = rounder.round(sum.to_float(), addend.get(x * outputs + block));
                }
            }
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
                *sum = add_products(
                    simd,
                    *sum,
                    i32::from_le_bytes(pixels[x + tap].as_chunks().0[quad]),
                    &weights[quad],
                );
            }
        }
    }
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
