//! The layer that reads a latent vector. Each weight is used once, so its time is that of fetching them.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16};

use super::LANES;
use crate::imaging::ROUNDER;

/// The outputs whose sums are taken together, so that none waits for its last product.
const RUN: usize = 4 * LANES;

/// A product with a matrix that is held in 16 bits.
#[derive(Debug)]
pub struct Dense {
    /// By run of outputs and input.
    weights: Vec<[i16; RUN]>,
    /// The worth of each output's weights.
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Dense {
    /// The layer, if its outputs are whole runs. The `weights` are by output and input.
    pub fn new(weights: &[f32], biases: Vec<f32>) -> Option<Dense> {
        let inputs = weights.len().checked_div(biases.len()).filter(|&inputs| inputs > 0)?;
        if !biases.len().is_multiple_of(RUN) {
            return None;
        }
        let (mut whole, mut scales) = (vec![[0; RUN]; weights.len() / RUN], Vec::new());
        for (output, row) in weights.chunks_exact(inputs).enumerate() {
            let scale = row.iter().fold(1e-20, |most, weight| weight.abs().max(most)) / f32::from(i16::MAX);
            for (run, weight) in whole[output / RUN * inputs..].iter_mut().zip(row) {
                run[output % RUN] = (weight / scale + ROUNDER).to_bits() as i16;
            }
            scales.push(scale);
        }
        Some(Dense { weights: whole, scales, biases })
    }

    /// The lengths of its input, and of its result.
    pub fn channels(&self) -> [usize; 2] {
        [self.weights.len() * RUN / self.biases.len(), self.biases.len()]
    }

    /// Works out one vector.
    pub fn apply(&self, level: Level, input: &[f32], output: &mut [f32]) {
        dispatch!(level, simd => self.sums(simd, input, output));
        for ((sum, scale), bias) in output.iter_mut().zip(&self.scales).zip(&self.biases) {
            *sum = *sum * scale + bias;
        }
    }

    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, input: &[f32], output: &mut [f32]) {
        for (weights, results) in self.weights.chunks_exact(input.len()).zip(output.chunks_exact_mut(RUN)) {
            let mut sums = [f32x16::splat(simd, 0.0); RUN / LANES];
            for (weights, &value) in weights.iter().zip(input) {
                for (sum, block) in sums.iter_mut().zip(weights.as_chunks().0) {
                    let weights: f32x16<S> = i32x16::load_array(simd, block.map(i32::from)).to_float();
                    *sum = weights.mul_add(value, *sum);
                }
            }
            for (sum, results) in sums.iter().zip(results.chunks_exact_mut(LANES)) {
                sum.store_slice(results);
            }
        }
    }
}
