//! Turning a convolution's sums into bytes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::Block;
use crate::imaging::ROUNDER;

/// How sums become bytes.
#[derive(Debug, Clone)]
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

/// The same for one block of channels.
pub(super) struct Rounder<S: Simd> {
    scales: f32x16<S>,
    leaks: f32x16<S>,
    addend: f32,
    offset: f32,
}

impl Rounding {
    #[inline(always)]
    pub(super) fn of_block<S: Simd>(&self, simd: S, block: usize) -> Rounder<S> {
        let scales = f32x16::load_array(simd, self.scales.as_chunks().0[block]);
        Rounder { scales, leaks: scales * self.slope, addend: self.addend, offset: self.offset }
    }
}

impl<S: Simd> Rounder<S> {
    /// One pixel's bytes.
    #[inline(always)]
    pub fn round(&self, sum: f32x16<S>, addend: Option<&Block>) -> Block {
        let addend = i32x16::load_array(sum.simd, addend.unwrap_or(&[0; _]).map(i32::from));
        let rest = addend.to_float::<f32x16<S>>().mul_add(self.addend, self.offset);
        let value = sum.mul_add(self.scales, rest).max(sum.mul_add(self.leaks, rest));
        (value.max(0.0).min(255.0) + ROUNDER).to_bits().to_array().map(|bits| bits as u8)
    }
}
