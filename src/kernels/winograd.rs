//! Winograd's F(4x4, 3x3), as in "Fast algorithms for convolutional neural networks" (Lavin and Gray, 2016).
//!
//! A kernel and a patch of 6x6 pixels are each turned into 36 points. The products of those turn into a tile of
//! 4x4 results, for which the plain sums take 144 products.

use fearless_simd::{Simd, f32x16};

/// The side of a tile of results.
pub const TILE: usize = 4;
/// The side of the patch that it depends on.
pub const PATCH: usize = 6;
/// The points of a patch or a kernel.
pub const POINTS: usize = PATCH * PATCH;

/// A square of pixels or points, row by row, with a block of channels each.
pub type Square<S, const SIDE: usize> = [Row<S, SIDE>; SIDE];
type Row<S, const LENGTH: usize> = [f32x16<S>; LENGTH];

/// A kernel's points.
#[inline(always)]
pub fn of_kernel<S: Simd>(kernel: &Square<S, 3>) -> Square<S, PATCH> {
    both_ways(
        kernel,
        #[inline(always)]
        |[a, b, c]| {
            let (even, odd) = (a / 24.0 + c / 6.0, b / 12.0);
            [a / 4.0, (a + c + b) / -6.0, (a + c - b) / -6.0, even + odd, even - odd, c]
        },
    )
}

/// A patch's points.
#[inline(always)]
pub fn of_patch<S: Simd>(patch: &Square<S, PATCH>) -> Square<S, PATCH> {
    both_ways(
        patch,
        #[inline(always)]
        |row| of_row(row),
    )
}

/// The points of the patch that lies between these pixels, once zeros are put between them and `[1, 3, 3, 1]`
/// has blurred that.
#[inline(always)]
pub fn of_doubled<S: Simd>(pixels: &Square<S, 4>) -> Square<S, PATCH> {
    both_ways(
        pixels,
        #[inline(always)]
        |[a, b, c, d]| of_row([a * 3.0 + b, a + b * 3.0, b * 3.0 + c, b + c * 3.0, c * 3.0 + d, c + d * 3.0]),
    )
}

/// The results that the products of points stand for.
#[inline(always)]
pub fn tile<S: Simd>(products: &Square<S, PATCH>) -> Square<S, TILE> {
    both_ways(
        products,
        #[inline(always)]
        |[a, b, c, d, e, f]| {
            let (even, odd) = ((b + c, d + e), (b - c, d - e));
            [a + even.0 + even.1, odd.0 + odd.1 * 2.0, even.0 + even.1 * 4.0, odd.0 + odd.1 * 8.0 + f]
        },
    )
}

#[inline(always)]
fn of_row<S: Simd>([a, b, c, d, e, f]: Row<S, PATCH>) -> Row<S, PATCH> {
    let (even, odd) = ((e - c * 4.0, e - c), (d - b * 4.0, (d - b) * 2.0));
    let ends = ((a - c) * 4.0 + even.1, f - d - odd.1 * 2.0);
    [ends.0, even.0 + odd.0, even.0 - odd.0, even.1 + odd.1, even.1 - odd.1, ends.1]
}

/// Transforms a square's rows, and then its columns.
#[inline(always)]
fn both_ways<S: Simd, const FROM: usize, const TO: usize>(
    square: &Square<S, FROM>,
    transform: impl Fn(Row<S, FROM>) -> Row<S, TO>,
) -> Square<S, TO> {
    let (mut columns, mut rows) = ([[square[0][0]; FROM]; TO], [[square[0][0]; TO]; TO]);
    for (y, &row) in square.iter().enumerate() {
        columns.iter_mut().zip(transform(row)).for_each(|(column, value)| column[y] = value);
    }
    for (x, &column) in columns.iter().enumerate() {
        rows.iter_mut().zip(transform(column)).for_each(|(row, value)| row[x] = value);
    }
    rows
}
