//! A hidden layer of StyleGAN2, in full precision.

use std::convert::identity;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::winograd::{self, PATCH, POINTS, both_ways};
use super::{LANES, Line};

/// The side of a tile of results.
const TILE: usize = 4;
/// The tiles whose sums are in the registers together.
const GROUP: usize = 6;
/// The groups that share one pass over the weights.
const GROUPS: usize = 8;
/// Each point of each tile in a group, in a block of channels.
type Group<S> = [[f32x16<S>; GROUP]; POINTS];
/// The column and row of the first pixel of each tile in a group.
type Corners = [[usize; 2]; GROUP];
/// A block of one pixel's channels.
type Block = [f32; LANES];

/// Modulation, a 3x3 convolution, demodulation and an [`Activation`], on square pictures.
#[derive(Debug)]
pub struct Styled {
    /// The side of its results, which is a multiple of 4.
    side: usize,
    /// Whether that is twice its input's.
    doubles: bool,
    /// Its input's channels.
    inputs: usize,
    /// By point, block of outputs and input.
    weights: Vec<Line<f32>>,
    activation: Activation,
}

/// What follows demodulation.
#[derive(Debug)]
pub struct Activation {
    /// A term for each pixel.
    pub noise: Vec<f32>,
    /// A term for each channel.
    pub biases: Vec<f32>,
    /// The rectifier's slope below zero.
    pub slope: f32,
    /// The least and the greatest result.
    pub limits: [f32; 2],
}

impl Styled {
    /// `weight` takes an output, an input and one of the nine taps. A layer that `doubles` first enlarges its
    /// input with the taps `[1, 3, 3, 1]` both ways.
    pub fn new(
        inputs: usize,
        doubles: bool,
        weight: impl Fn(usize, usize, usize) -> f32,
        activation: Activation,
    ) -> Styled {
        let weights =
            dispatch!(Level::new(), simd => points(simd, [inputs, activation.biases.len()], &weight));
        Styled { side: activation.noise.len().isqrt(), doubles, inputs, weights, activation }
    }

    /// The height, width and channels of its input, and of its result.
    pub fn shapes(&self) -> [[usize; 3]; 2] {
        let from = if self.doubles { self.side / 2 } else { self.side };
        [[from, from, self.inputs], [self.side, self.side, self.activation.biases.len()]]
    }

    /// Works out one picture. `factors` has one for each of its input's channels, and one for each of its own.
    pub fn apply(&self, level: Level, input: &[f32], factors: [&[f32]; 2], output: &mut [f32]) {
        let factors = factors.map(|factors| factors.as_chunks().0);
        dispatch!(level, simd => self.tiles(simd, input.as_chunks().0, factors, output.as_chunks_mut().0));
    }

    #[inline(always)]
    fn tiles<S: Simd>(&self, simd: S, input: &[Block], factors: [&[Block]; 2], output: &mut [Block]) {
        let (tiles, [inputs, outputs]) = ((self.side / TILE).pow(2), factors.map(<[_]>::len));
        let blank = [[f32x16::splat(simd, 0.0); GROUP]; POINTS];
        let [mut points, mut products] = [inputs, outputs].map(|blocks| vec![blank; GROUPS * blocks]);
        for first in (0..tiles).step_by(GROUPS * GROUP) {
            // The last group is filled up with the last tile.
            let group = |start: usize| std::array::from_fn(|tile| self.corner((start + tile).min(tiles - 1)));
            let groups: Vec<Corners> = (first..tiles).step_by(GROUP).take(GROUPS).map(group).collect();
            for (corners, points) in groups.iter().zip(points.chunks_exact_mut(inputs)) {
                self.modulate(simd, input, corners, factors[0], points);
            }
            let points = &points[..groups.len() * inputs];
            // Only 512-bit registers hold the sums of several blocks.
            match (S::f32s::LEN, outputs % 4) {
                (LANES, 0) => self.weigh::<S, 4>(simd, points, &mut products),
                (LANES, 2) => self.weigh::<S, 2>(simd, points, &mut products),
                _ => self.weigh::<S, 1>(simd, points, &mut products),
            }
            for (corners, products) in groups.iter().zip(products.chunks_exact(outputs)) {
                self.demodulate(simd, products, corners, factors[1], output);
            }
        }
    }

    /// Works out the points of a group's patches, times their channels' factors.
    #[inline(always)]
    fn modulate<S: Simd>(
        &self,
        simd: S,
        input: &[Block],
        corners: &Corners,
        factors: &[Block],
        points: &mut [Group<S>],
    ) {
        for (block, (group, &factors)) in points.iter_mut().zip(factors).enumerate() {
            for (tile, &[x, y]) in corners.iter().enumerate() {
                // A closure takes an attribute only as an argument.
                let write = identity(
                    #[inline(always)]
                    |y: usize, row: [f32x16<S>; PATCH]| {
                        for (x, values) in row.into_iter().enumerate() {
                            group[y * PATCH + x][tile] = values * f32x16::load_array(simd, factors);
                        }
                    },
                );
                let [left, top] = if self.doubles { [x / 2, y / 2] } else { [x, y] };
                let read = identity(
                    #[inline(always)]
                    |y: usize, x: usize| self.pixel(simd, input, [left + x, top + y], block),
                );
                match self.doubles {
                    true => both_ways(
                        #[inline(always)]
                        |row| winograd::of_doubled(row),
                        read,
                        write,
                    ),
                    false => both_ways(
                        #[inline(always)]
                        |row| winograd::of_patch(row),
                        read,
                        write,
                    ),
                }
            }
        }
    }

    /// Turns a group's products, times their channels' factors, into its finished tiles.
    #[inline(always)]
    fn demodulate<S: Simd>(
        &self,
        simd: S,
        products: &[Group<S>],
        corners: &Corners,
        factors: &[Block],
        output: &mut [Block],
    ) {
        for (block, (group, &factors)) in products.iter().zip(factors).enumerate() {
            for (tile, &[left, top]) in corners.iter().enumerate() {
                both_ways(
                    #[inline(always)]
                    |row| winograd::results(row),
                    #[inline(always)]
                    |y, x| group[y * PATCH + x][tile] * f32x16::load_array(simd, factors),
                    #[inline(always)]
                    |y, sums| self.activate(simd, sums, (top + y) * self.side + left, block, output),
                );
            }
        }
    }

    /// For each point of each tile, the sums of its channels times their weights: `BLOCKS` of outputs at once.
    #[inline(always)]
    fn weigh<S: Simd, const BLOCKS: usize>(&self, simd: S, points: &[Group<S>], products: &mut [Group<S>]) {
        let (inputs, outputs) = (self.inputs / LANES, self.activation.biases.len() / LANES);
        for (part, weights) in self.weights.as_chunks::<LANES>().0.chunks_exact(BLOCKS * inputs).enumerate() {
            let (point, first) = (part * BLOCKS / outputs, part * BLOCKS % outputs);
            let panels: [_; BLOCKS] = std::array::from_fn(|block| &weights[block * inputs..][..inputs]);
            for (points, products) in points.chunks_exact(inputs).zip(products.chunks_exact_mut(outputs)) {
                let mut sums = [[f32x16::splat(simd, 0.0); GROUP]; BLOCKS];
                for (input, group) in points.iter().enumerate() {
                    for channel in 0..LANES {
                        for (sums, panel) in sums.iter_mut().zip(panels) {
                            let weights = f32x16::load_array(simd, panel[input][channel].0);
                            for (sum, tile) in sums.iter_mut().zip(&group[point]) {
                                *sum = weights.mul_add(tile[channel], *sum);
                            }
                        }
                    }
                }
                for (group, sums) in products[first..].iter_mut().zip(sums) {
                    group[point] = sums;
                }
            }
        }
    }

    #[inline(always)]
    fn corner(&self, tile: usize) -> [usize; 2] {
        [tile * TILE % self.side, tile * TILE / self.side * TILE]
    }

    /// The pixel above and left of that place. There are zeros round the picture.
    #[inline(always)]
    fn pixel<S: Simd>(&self, simd: S, input: &[Block], [x, y]: [usize; 2], block: usize) -> f32x16<S> {
        let [[side, ..], _] = self.shapes();
        match (1..=side).contains(&x) && (1..=side).contains(&y) {
            true => input[((y - 1) * side + x - 1) * (self.inputs / LANES) + block].simd_into(simd),
            false => f32x16::splat(simd, 0.0),
        }
    }

    /// Activates a tile's row of sums, and puts them in their places from the `first` pixel on. NaN stays NaN.
    #[inline(always)]
    fn activate<S: Simd>(
        &self,
        simd: S,
        sums: [f32x16<S>; TILE],
        first: usize,
        block: usize,
        output: &mut [Block],
    ) {
        let Activation { ref noise, ref biases, slope, limits } = self.activation;
        let (bias, blocks) = (f32x16::load_array(simd, biases.as_chunks().0[block]), biases.len() / LANES);
        let (low, high) = (f32x16::splat(simd, limits[0]), f32x16::splat(simd, limits[1]));
        for (sum, pixel) in sums.into_iter().zip(first..) {
            let sum = sum + noise[pixel] + bias;
            let rectified = sum.simd_lt(0.0).select(sum * slope, sum);
            let raised = rectified.simd_lt(low).select(low, rectified);
            output[pixel * blocks + block] = raised.simd_gt(high).select(high, raised).to_array();
        }
    }
}

/// The points of the kernels between that many inputs and outputs.
#[inline(always)]
fn points<S: Simd>(
    simd: S,
    [inputs, outputs]: [usize; 2],
    weight: impl Fn(usize, usize, usize) -> f32,
) -> Vec<Line<f32>> {
    let pairs = outputs / LANES * inputs;
    let mut points = vec![Line::default(); POINTS * pairs];
    for pair in 0..pairs {
        let weight = |tap, lane| weight(pair / inputs * LANES + lane, pair % inputs, tap);
        both_ways(
            #[inline(always)]
            |taps: [_; 3]| winograd::of_kernel(taps),
            #[inline(always)]
            |y, x| f32x16::from_fn(simd, |lane| weight(y * 3 + x, lane)),
            #[inline(always)]
            |y, row| {
                for (point, values) in (y * PATCH..).zip(row) {
                    points[point * pairs + pair] = Line((values * winograd::WORTHS[point]).to_array());
                }
            },
        );
    }
    points
}
