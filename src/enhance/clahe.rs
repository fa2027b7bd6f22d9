//! Contrast-limited adaptive histogram equalisation.
//!
//! Each tile gets a tone curve from its clipped histogram, and each pixel blends the curves of the four
//! nearest tiles. Padding, rounding and the order of float operations give OpenCV's result bit for bit.

use std::borrow::Cow;

use image::GrayImage;

use super::pixels::{grey_image, pad};
use crate::imaging::{ROUNDER, simd};

const LEVELS: usize = 256;

type Curve = [u8; LEVELS];

/// What `cv2.createCLAHE(clip, (tiles, tiles)).apply(image)` gives, for positive settings.
pub fn clahe(image: &GrayImage, clip: f32, tiles: u32) -> GrayImage {
    let (width, height, tiles) = (image.width() as usize, image.height() as usize, tiles as usize);
    // If either side does not divide, OpenCV pads both, even the one that does.
    let (padded, tile) = if width.is_multiple_of(tiles) && height.is_multiple_of(tiles) {
        (Cow::from(image.as_raw()), (width / tiles, height / tiles))
    } else {
        let after = (tiles - width % tiles, tiles - height % tiles);
        (Cow::from(pad(image, 0, after)), (width / tiles + 1, height / tiles + 1))
    };
    let area = tile.0 * tile.1;
    // OpenCV takes a double, so 2.3 has to mean the double nearest 2.3, not the float widened.
    let clip: f64 = clip.to_string().parse().expect("a float reads back");
    let limit = ((clip * area as f64 / LEVELS as f64) as u32).max(1);

    let mut curves = Vec::with_capacity(tiles * tiles);
    for band in padded.chunks_exact(area * tiles) {
        curves.extend(histograms(band, tile.0, tiles).into_iter().map(|counts| curve(counts, limit, area)));
    }
    grey_image(image.width(), image.height(), blend(image, &curves, tile, tiles))
}

/// The histograms of one row of tiles.
fn histograms(band: &[u8], tile_width: usize, tiles: usize) -> Vec<[u32; LEVELS]> {
    // Neighbours often share a level. Counting them apart keeps one count from waiting on the last.
    const LANES: usize = 4;
    let mut lanes = vec![[[0; LEVELS]; LANES]; tiles];
    for row in band.chunks_exact(tile_width * tiles) {
        for (counts, span) in lanes.iter_mut().zip(row.chunks_exact(tile_width)) {
            let (groups, rest) = span.as_chunks::<LANES>();
            for group in groups {
                (0..LANES).for_each(|lane| counts[lane][usize::from(group[lane])] += 1);
            }
            rest.iter().for_each(|&level| counts[0][usize::from(level)] += 1);
        }
    }
    lanes
        .iter()
        .map(|counts| std::array::from_fn(|level| counts.iter().map(|lane| lane[level]).sum()))
        .collect()
}

/// The tone curve of one tile: what rises above `limit` is spread over all levels, then summed up.
fn curve(mut counts: [u32; LEVELS], limit: u32, area: usize) -> Curve {
    let excess: u32 = counts.iter().map(|count| count.saturating_sub(limit)).sum();
    let (share, remainder) = (excess / LEVELS as u32, excess as usize % LEVELS);
    counts.iter_mut().for_each(|count| *count = limit.min(*count) + share);
    counts.iter_mut().step_by(LEVELS / remainder.max(1)).take(remainder).for_each(|count| *count += 1);

    let (scale, mut total) = ((LEVELS - 1) as f32 / area as f32, 0);
    counts.map(|count| {
        total += count;
        round(total as f32 * scale)
    })
}

#[inline(always)]
fn round(level: f32) -> u8 {
    (level + ROUNDER).to_bits() as u8
}

/// For a pixel along one axis: how many tile centres it has passed, and its share of the way to the next.
#[inline(always)]
fn between_centres(pixel: usize, tile_length: usize) -> (usize, f32) {
    let position = pixel as f32 * (1.0 / tile_length as f32) - 0.5;
    ((position.floor() + 1.0) as usize, position - position.floor())
}

simd! {
    fn blend(image: &GrayImage, curves: &[Curve], tile: (usize, usize), tiles: usize) -> Vec<u8> {
        let width = image.width() as usize;
        let (gaps, shares): (Vec<usize>, Vec<f32>) = (0..width).map(|x| between_centres(x, tile.0)).unzip();
        let spans: Vec<(usize, usize)> = gaps.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
        let around = |gap: usize| [gap.saturating_sub(1), gap.min(tiles - 1)];

        let mut result = vec![0; image.len()];
        // The four curves around each gap are interleaved, so that one load fetches all four values.
        let (mut tables, mut tables_gap) = (vec![[0u32; LEVELS]; tiles + 1], None);
        let mut corners = vec![0u32; width];
        for (y, (row, blended)) in image.chunks_exact(width).zip(result.chunks_exact_mut(width)).enumerate() {
            let (row_gap, down) = between_centres(y, tile.1);
            if tables_gap.replace(row_gap) != Some(row_gap) {
                for (gap, table) in tables.iter_mut().enumerate() {
                    let [[a, b], [c, d]] = around(row_gap).map(|y| around(gap).map(|x| &curves[y * tiles + x]));
                    for (level, entry) in table.iter_mut().enumerate() {
                        *entry = u32::from_le_bytes([a[level], b[level], c[level], d[level]]);
                    }
                }
            }
            let mut start = 0;
            for &(gap, length) in &spans {
                let table = &tables[gap];
                for (corner, &level) in corners[start..start + length].iter_mut().zip(&row[start..]) {
                    *corner = table[usize::from(level)];
                }
                start += length;
            }
            for ((pixel, corner), across) in blended.iter_mut().zip(&corners).zip(&shares) {
                let value = |index: u32| ((corner >> (8 * index)) & 0xff) as i32 as f32;
                let upper = value(0) * (1.0 - across) + value(1) * across;
                let lower = value(2) * (1.0 - across) + value(3) * across;
                *pixel = round(upper * (1.0 - down) + lower * down);
            }
        }
        result
    }
}
