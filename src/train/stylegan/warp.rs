//! Affine warps that can be differentiated twice, as R1 needs. libtorch's `grid_sample` cannot.

use tch::{Kind, Tensor};

/// Where each pixel of the result is read from. Places are in pixels from the centre, across then down.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Warp([[f32; 3]; 2]);

impl Warp {
    pub const NONE: Warp = Warp([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);

    pub fn stretch(across: f32, down: f32) -> Warp {
        Warp([[across, 0.0, 0.0], [0.0, down, 0.0]])
    }

    pub fn turn(radians: f32) -> Warp {
        let (sine, cosine) = libm::sincosf(radians);
        Warp([[cosine, -sine, 0.0], [sine, cosine, 0.0]])
    }

    pub fn shift([across, down]: [f32; 2]) -> Warp {
        Warp([[1.0, 0.0, across], [0.0, 1.0, down]])
    }

    /// This warp of a picture, and then `next` of the result.
    pub fn then(self, Warp([first, second]): Warp) -> Warp {
        let row = |[x, y, shift]: [f32; 3]| {
            [x * first[0] + y * second[0], x * first[1] + y * second[1], x * first[2] + y * second[2] + shift]
        };
        Warp(self.0.map(row))
    }
}

/// Square pictures, each under its own warp. Interpolation is bicubic, so moves by whole pixels are exact,
/// and beyond its edges a picture is reflected.
pub fn warped(pictures: &Tensor, warps: &[Warp]) -> Tensor {
    let (count, channels, side, _) = pictures.size4().expect("a batch of pictures");
    let numbers: Vec<f32> = warps.iter().flat_map(|warp| warp.0.concat()).collect();
    let matrices = Tensor::from_slice(&numbers).view([count, 2, 3, 1, 1]).to_device(pictures.device());
    let centre = (side - 1) as f64 / 2.0;
    let places = Tensor::arange(side, (Kind::Float, pictures.device())) - centre;
    let [columns, rows] = [0, 1].map(|axis| {
        let factor = |index| matrices.select(1, axis).select(1, index);
        let sources = factor(0) * &places + factor(1) * places.unsqueeze(1) + factor(2) + centre;
        taps(&sources.view([count, 1, -1]), side)
    });

    let flat = pictures.reshape([count, channels, -1]);
    let mut sum = flat.zeros_like();
    for (row, row_weight) in &rows {
        for (column, column_weight) in &columns {
            let index = (row * side + column).expand([-1, channels, -1], false);
            sum += flat.gather(2, &index, false) * (row_weight * column_weight);
        }
    }
    sum.view_as(pictures)
}

/// The four pixels round each source along one axis, with their Catmull-Rom weights.
fn taps(sources: &Tensor, side: i64) -> [(Tensor, Tensor); 4] {
    let floor = sources.floor();
    let fraction = sources - &floor;
    let cubics =
        [[-0.5, 1.0, -0.5, 0.0], [1.5, -2.5, 0.0, 1.0], [-1.5, 2.0, 0.5, 0.0], [0.5, -0.5, 0.0, 0.0]];
    std::array::from_fn(|tap| {
        let phase = (floor.to_kind(Kind::Int64) + (tap as i64 - 1)).remainder(2 * side);
        let [cube, square, linear, constant]: [f64; 4] = cubics[tap];
        let weight = ((&fraction * cube + square) * &fraction + linear) * &fraction + constant;
        (phase.minimum(&(-&phase + (2 * side - 1))), weight)
    })
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;
    use crate::train::latent::testing::{noise, relative_error};

    #[test]
    fn blits_are_exact() {
        let picture = noise(1, &[1, 3, 8, 8]);
        let moved = Tensor::cat(&[picture.narrow(3, 2, 6), picture.narrow(3, 6, 2).flip([3])], 3);
        for (warp, expected) in [
            (Warp::NONE, picture.shallow_clone()),
            (Warp::stretch(-1.0, 1.0), picture.flip([3])),
            (Warp::turn(FRAC_PI_2), picture.rot90(1, [2, 3])),
            (Warp::shift([2.0, 0.0]).then(Warp::turn(FRAC_PI_2)), moved.rot90(1, [2, 3])),
        ] {
            assert!(relative_error(&warped(&picture, &[warp]), &expected) < 1e-5, "{warp:?}");
        }
    }

    #[test]
    fn a_parabola_is_moved_exactly_by_part_of_a_pixel() {
        let parabola =
            |start: f64| (Tensor::arange(8, tch::kind::FLOAT_CPU) + start).square().repeat([1, 1, 8, 1]);
        let moved = warped(&parabola(0.0), &[Warp::shift([0.3, 0.6])]);
        assert!(relative_error(&moved.narrow(3, 1, 5), &parabola(0.3).narrow(3, 1, 5)) < 1e-5);
    }
}
