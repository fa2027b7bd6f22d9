//! Finding creases and scars: thin lines along which crests are missing.

use std::f32::consts::PI;

use super::CELL;
use crate::imaging::{Plane, Point, smoothstep};

const DIRECTIONS: usize = 16;
/// Half the length that a line must run for, in pixels. Shorter flaws are texture.
const REACH: isize = 13;
/// The depths between which a line goes from ignored to kept, in deviations of the texture around it.
/// Lower ones would hand the renderer texture that it must learn to invent.
const DEPTH: (f32, f32) = (0.75, 1.1);
/// A mark is also at least this share of the ridges' amplitude...
const SHALLOWEST: f32 = 0.45;
/// ...and at most this many times it, which keeps outlines out.
const DEEPEST: f32 = 4.0;

/// The depth of the lines in what is left of an image once tone and ridges are taken away.
pub fn find(remainder: &Plane, amplitude: &Plane) -> Plane {
    let dips = remainder.blur(0.9);
    let deepest = (0..DIRECTIONS)
        .map(|step| mean_along(&dips, Point::at_angle(PI * step as f32 / DIRECTIONS as f32)))
        .fold(dips.map(|_| 0.0), |deepest, mean| deepest.zip(&mean, |depth, mean| depth.max(-mean)));
    let texture = remainder.map(|value| value * value).shrink(CELL).blur(3.0).map(f32::sqrt).enlarge(CELL);
    Plane::from_fn(remainder.width(), remainder.height(), |x, y| {
        let (depth, amplitude) = (deepest[(x, y)], amplitude[(x, y)]);
        let unit = texture[(x, y)].max(SHALLOWEST * amplitude / DEPTH.0) + 0.002;
        depth.min(DEEPEST * amplitude) * smoothstep(DEPTH.0, DEPTH.1, depth / unit)
    })
}

/// The mean along a line through each pixel, taking what lies beyond the edges as 0.
fn mean_along(plane: &Plane, direction: Point) -> Plane {
    let (width, height) = (plane.width(), plane.height());
    let mut sums = Plane::filled(width, height, 0.0);
    for step in -REACH..=REACH {
        let [right, down] = [direction.x, direction.y].map(|part| (part * step as f32).round() as isize);
        let (from, to) = ((right.max(0) as usize).min(width), ((-right).max(0) as usize).min(width));
        for y in 0..height {
            let Some(source) = y.checked_add_signed(down).filter(|&y| y < height) else { continue };
            sums.row_mut(y)[to..]
                .iter_mut()
                .zip(&plane.row(source)[from..])
                .for_each(|(sum, value)| *sum += value);
        }
    }
    sums.map(|sum| sum / (2 * REACH + 1) as f32)
}
