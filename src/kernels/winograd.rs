//! Winograd's method, as in "Fast algorithms for convolutional neural networks" (Lavin and Gray, 2016).
//!
//! A kernel and a patch of 6x6 pixels are each turned into 36 points. The products of those turn into a tile of
//! results: 4x4 for a 3x3 kernel, where the plain sums take 144 products, or 5x5 for a 2x2 one, where they take 100.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// The side of the patch that a tile depends on.
pub const PATCH: usize = 6;
/// The points of a patch or a kernel.
pub const POINTS: usize = PATCH * PATCH;
/// What each point's product is to be multiplied by. Without these fractions, whole numbers stay whole.
pub const WORTHS: [f32; POINTS] = {
    let (divisors, mut worths, mut point) = ([4.0, -6.0, -6.0, 24.0, 24.0, 1.0], [0.0; POINTS], 0);
    while point < POINTS {
        worths[point] = 1.0 / (divisors[point / PATCH] * divisors[point % PATCH]);
        point += 1;
    }
    worths
};

/// The most times that a point of a patch can be as large as its largest pixel.
pub fn reach(point: usize) -> i32 {
    let each_way = [10, 10, 10, 6, 6, 10];
    each_way[point / PATCH] * each_way[point % PATCH]
}

/// Transforms the columns of a square, and then its rows. `read` is given a row and a column, and `write` a row.
///
/// Neither square is ever held whole, since a compiler copies arrays of that size where it could keep registers.
#[inline(always)]
pub fn both_ways<V: Copy, const FROM: usize, const TO: usize>(
    transform: impl Fn([V; FROM]) -> [V; TO],
    read: impl Fn(usize, usize) -> V,
    mut write: impl FnMut(usize, [V; TO]),
) {
    let mut columns = [[read(0, 0); TO]; FROM];
    unrolled::<FROM>(
        #[inline(always)]
        |x| {
            let mut column = [columns[x][0]; FROM];
            unrolled::<FROM>(
                #[inline(always)]
                |y| column[y] = read(y, x),
            );
            columns[x] = transform(column);
        },
    );
    unrolled::<TO>(
        #[inline(always)]
        |y| {
            let mut row = [columns[0][y]; FROM];
            unrolled::<FROM>(
                #[inline(always)]
                |x| row[x] = columns[x][y],
            );
            write(y, transform(row));
        },
    );
}

/// A loop of up to six steps that is certain to be unrolled, so that the arrays which it indexes can be registers.
#[inline(always)]
fn unrolled<const STEPS: usize>(mut step: impl FnMut(usize)) {
    macro_rules! steps {
        ($($place:literal)*) => { $(if $place < STEPS { step($place) })* };
    }
    steps!(0 1 2 3 4 5);
}

/// The points of a kernel's row: its values as a polynomial at 0, 1, -1, 2, -2 and infinity.
#[inline(always)]
pub fn of_kernel<S: Simd, V: SimdBase<S>, const SIDE: usize>(taps: [V; SIDE]) -> [V; PATCH] {
    let mut points = [taps[SIDE - 1]; PATCH];
    for &tap in taps.iter().rev().skip(1) {
        let [_, b, c, d, e, f] = points;
        points = [tap, tap + b, tap - c, tap + d + d, tap - e - e, f];
    }
    points
}

/// The points of a patch's row.
#[inline(always)]
pub fn of_patch<S: Simd, V: SimdBase<S, Element: From<i8>>>([a, b, c, d, e, f]: [V; PATCH]) -> [V; PATCH] {
    let (two, four) = (V::Element::from(2), V::Element::from(4));
    let (even, odd) = ((e - c * four, e - c), (d - b * four, (d - b) * two));
    let ends = ((a - c) * four + even.1, f - d - odd.1 * two);
    [ends.0, even.0 + odd.0, even.0 - odd.0, even.1 + odd.1, even.1 - odd.1, ends.1]
}

/// The points of the row that lies between these pixels, once zeros are put between them and `[1, 3, 3, 1]` has
/// blurred that.
#[inline(always)]
pub fn of_doubled<S: Simd>([a, b, c, d]: [f32x16<S>; 4]) -> [f32x16<S>; PATCH] {
    of_patch([a * 3.0 + b, a + b * 3.0, b * 3.0 + c, b + c * 3.0, c * 3.0 + d, c + d * 3.0])
}

/// The results that a row of products stands for. The sides of a tile and its kernel add up to 7.
#[inline(always)]
pub fn results<S: Simd, const TILE: usize>([a, b, c, d, e, f]: [f32x16<S>; PATCH]) -> [f32x16<S>; TILE] {
    let (pairs, mut row) = ([(b + c, d + e), (b - c, d - e)], [a; TILE]);
    for (power, result) in row.iter_mut().enumerate() {
        let (ones, twos) = pairs[power % 2];
        *result = twos.mul_add((1 << power) as f32, ones);
    }
    (row[0], row[TILE - 1]) = (row[0] + a, row[TILE - 1] + f);
    row
}
