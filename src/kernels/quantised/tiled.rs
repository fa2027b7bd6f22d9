//! Sums of bytes by [Winograd's method](winograd), for CPUs that multiply 16 bits as fast as 8.
//!
//! Points are whole numbers, so their products are exact. Only the way back to pixels is in floats. A 1x1 kernel
//! has nothing to save, so its points are its pixels.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i16x16, i16x32, i32x16};

use super::{Block, LANES, Pictures, Quantised};
use crate::kernels::Line;
use crate::kernels::winograd::{self, PATCH, POINTS, both_ways};

/// The tiles whose sums are in the registers together.
const GROUP: usize = 4;
/// The groups that share one pass over the weights.
const GROUPS: usize = 4;
/// The most pairs of an input and an output. Beyond it, fetching 36 weights for each takes the time that is saved.
const MOST_PAIRS: usize = 1 << 15;
/// The pairs of channels in a block. One instruction sums the products of a pair.
const PAIRS: usize = LANES / 2;
/// One point of each tile in a group, in a block of channels.
type Points = [[i32; PAIRS]; GROUP];
/// Each point of a tile, in a block of outputs.
type Products<S> = [f32x16<S>; POINTS];
/// One point's weights from a block of inputs to a block of outputs. A word has one output's for two inputs.
type Panel = [Line<i32>; PAIRS];

/// The points of a layer's kernels, by block of outputs, point and block of inputs.
#[derive(Debug)]
pub struct Tiled(Vec<Panel>);

impl Tiled {
    /// Nothing for a large layer, or if any input could overflow a sum.
    pub fn new(side: usize, filters: &[&[i8]]) -> Option<Tiled> {
        if filters.len() * filters[0].len() > MOST_PAIRS * side * side {
            return None;
        }
        dispatch!(Level::new(), simd => match side {
            1 => Tiled::of::<_, 1>(simd, filters),
            2 => Tiled::of::<_, 2>(simd, filters),
            3 => Tiled::of::<_, 3>(simd, filters),
            _ => None,
        })
    }

    #[inline(always)]
    fn of<S: Simd, const SIDE: usize>(simd: S, filters: &[&[i8]]) -> Option<Tiled> {
        let blocks = filters[0].len() / (SIDE * SIDE) / LANES;
        let mut weights = vec![Panel::default(); filters.len() / LANES * POINTS * blocks];
        for (filters, panels) in filters.chunks(LANES).zip(weights.chunks_mut(POINTS * blocks)) {
            let mut totals = [i32x16::splat(simd, 0); POINTS];
            for pair in 0..blocks * PAIRS {
                let weight =
                    |tap: usize, lane: usize| filters[lane / 2][(2 * pair + lane % 2) * SIDE * SIDE + tap];
                let read = |y, x| i16x32::from_fn(simd, |lane| weight(y * SIDE + x, lane).into());
                both_ways(winograd::of_kernel::<_, _, SIDE>, read, |y, row| {
                    for (point, weights) in (y * PATCH..).zip(row) {
                        panels[point * blocks + pair / PAIRS][pair % PAIRS] =
                            Line(bytemuck::cast(weights.to_array()));
                        totals[point] += weights.abs().pairwise_widening_add();
                    }
                });
            }
            let limit = |point| i32::MAX / (i32::from(u8::MAX) * winograd::reach(point));
            if (0..POINTS).any(|point| totals[point].reduce_max() > limit(point)) {
                return None;
            }
        }
        Some(Tiled(weights))
    }

    pub fn apply(&self, level: Level, layer: &Quantised, pictures: Pictures) {
        dispatch!(level, simd => match layer.side {
            1 => self.tiles::<_, 6>(simd, layer, pictures),
            2 => self.tiles::<_, 5>(simd, layer, pictures),
            _ => self.tiles::<_, 4>(simd, layer, pictures),
        });
    }

    #[inline(always)]
    fn tiles<S: Simd, const TILE: usize>(&self, simd: S, layer: &Quantised, mut pictures: Pictures) {
        let ([width, height], inputs) = (layer.size(&pictures), layer.inputs / LANES);
        let [stride, rows] = [width, height].map(|length| length.next_multiple_of(TILE) + PATCH - TILE);
        let padded = layer.padded(&pictures, [stride, rows]);
        let row_of_corners = |top| (0..width).step_by(TILE).map(move |left| [left, top]);
        let corners = Vec::from_iter((0..height).step_by(TILE).flat_map(row_of_corners));
        let groups = corners.len().div_ceil(GROUP).min(GROUPS);
        let mut points = vec![[Points::default(); POINTS]; groups * inputs];
        let mut products = vec![[[f32x16::splat(simd, 0.0); POINTS]; GROUP]; groups];
        for corners in corners.chunks(GROUPS * GROUP) {
            for (corners, points) in corners.chunks(GROUP).zip(points.chunks_exact_mut(inputs)) {
                for (plane, points) in padded.chunks_exact(stride * rows).zip(points) {
                    for (tile, [left, top]) in corners.iter().enumerate() {
                        note_patch::<S, TILE>(simd, &plane[top * stride + left..], stride, tile, points);
                    }
                }
            }
            let products = &mut products[..corners.len().div_ceil(GROUP)];
            for (block, weights) in self.0.chunks_exact(POINTS * inputs).enumerate() {
                weigh::<S, TILE>(simd, &points, weights, products);
                finish::<S, TILE>(
                    simd,
                    layer,
                    block,
                    products.as_flattened(),
                    corners,
                    [width, height],
                    &mut pictures,
                );
            }
        }
    }
}

/// Works out the points of one tile's patch, which starts at the first of the `pixels`.
#[inline(always)]
fn note_patch<S: Simd, const TILE: usize>(
    simd: S,
    pixels: &[Block],
    stride: usize,
    tile: usize,
    points: &mut [Points; POINTS],
) {
    let rows: [_; PATCH] = from_fn(|y| &pixels[y * stride..][..PATCH]);
    both_ways(
        #[inline(always)]
        |row| if TILE == PATCH { row } else { winograd::of_patch(row) },
        #[inline(always)]
        |y, x| i16x16::load_array(simd, rows[y][x].map(i16::from)),
        #[inline(always)]
        |y, row| {
            for (x, values) in row.into_iter().enumerate() {
                points[y * PATCH + x][tile] = bytemuck::cast(values.to_array());
            }
        },
    );
}

/// For each point of each tile, the sums of its channels times their weights for a block of outputs.
#[inline(always)]
fn weigh<S: Simd, const TILE: usize>(
    simd: S,
    points: &[[Points; POINTS]],
    weights: &[Panel],
    products: &mut [[Products<S>; GROUP]],
) {
    for (point, panels) in (0..POINTS).zip(weights.chunks_exact(weights.len() / POINTS)) {
        let worth = if TILE == PATCH { 1.0 } else { winograd::WORTHS[point] };
        for (points, products) in points.chunks_exact(panels.len()).zip(&mut *products) {
            let mut sums = [i32x16::splat(simd, 0); GROUP];
            for (points, panel) in points.iter().zip(panels) {
                for (pair, weights) in panel.iter().enumerate() {
                    let weights: i16x32<S> = i32x16::load_array(simd, weights.0).bitcast();
                    for (sum, tile) in sums.iter_mut().zip(&points[point]) {
                        let values: i16x32<S> = i32x16::splat(simd, tile[pair]).bitcast();
                        *sum += weights.pairwise_dot_product(values);
                    }
                }
            }
            for (products, sum) in products.iter_mut().zip(sums) {
                products[point] = sum.to_float::<f32x16<S>>() * worth;
            }
        }
    }
}

/// Turns the products of the tiles at these corners into one block of the bytes of a result of that size.
#[inline(always)]
fn finish<S: Simd, const TILE: usize>(
    simd: S,
    layer: &Quantised,
    block: usize,
    products: &[Products<S>],
    corners: &[[usize; 2]],
    [width, height]: [usize; 2],
    Pictures { addend, output, .. }: &mut Pictures,
) {
    let bias: f32x16<S> = i32x16::load_array(simd, layer.biases.as_chunks().0[block]).to_float();
    let (rounder, blocks) = (layer.rounding.of_block(simd, block), layer.biases.len() / LANES);
    for (products, &[left, top]) in products.iter().zip(corners) {
        both_ways(
            #[inline(always)]
            |row| {
                if TILE == PATCH {
                    *row.first_chunk().expect("it is as long")
                } else {
                    winograd::results::<S, TILE>(row)
                }
            },
            #[inline(always)]
            |y, x| products[y * PATCH + x],
            #[inline(always)]
            |y, sums| {
                for (x, sum) in sums.into_iter().enumerate() {
                    if top + y < height && left + x < width {
                        let place = ((top + y) * width + left + x) * blocks + block;
                        output[place] = rounder.round(sum + bias, addend.get(place));
                    }
                }
            },
        );
    }
}
