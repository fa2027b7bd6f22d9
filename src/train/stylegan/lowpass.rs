//! Low-pass filters, and resampling with them. A result is always centred on its source.

use std::f64::consts::{PI, TAU};

use tch::{Kind, Tensor};

use crate::train::network::{Algebra, Kernel};

/// A longer separable filter is faster in two passes than in one.
const LONGEST_IN_ONE_PASS: i64 = 4;

/// The taps of a symmetric filter: a row if it is separable, and a square otherwise.
#[derive(Debug)]
pub struct Lowpass(pub Tensor);

/// The frequencies that a filter keeps, in cycles across the picture.
#[derive(Debug, Clone, Copy)]
pub struct Band {
    /// Where it passes half the amplitude.
    pub cutoff: f64,
    /// From there to where it stops everything.
    pub half_width: f64,
}

/// The shape of one change of size.
#[derive(Debug, Clone, Copy)]
pub struct Resizing {
    pub channels: i64,
    /// The input's side.
    pub from: i64,
    /// The output's side.
    pub to: i64,
}

impl Lowpass {
    /// StyleGAN2's filter.
    pub fn binomial() -> Lowpass {
        Lowpass(Tensor::from_slice(&[1.0_f32, 3.0, 3.0, 1.0]) / 8.0)
    }

    /// A sinc under a Kaiser window, with an even number of taps, for `rate` samples across the picture.
    pub fn separable(taps: i64, band: Band, rate: f64) -> Lowpass {
        let sinc = |place: &f64| (TAU * band.cutoff * place).sin() / place;
        let ideal: Vec<f64> = places(taps, rate).iter().map(sinc).collect();
        Lowpass::normalised(Tensor::from_slice(&ideal) * window(taps, band, rate))
    }

    /// The same with a jinc, which treats all directions alike.
    pub fn radial(taps: i64, band: Band, rate: f64) -> Lowpass {
        let (places, window) = (places(taps, rate), window(taps, band, rate));
        let jinc = |radius: f64| libm::j1(TAU * band.cutoff * radius) / radius;
        let radii = places.iter().flat_map(|y| places.iter().map(|x| x.hypot(*y)));
        let ideal: Vec<f64> = radii.map(jinc).collect();
        Lowpass::normalised(Tensor::from_slice(&ideal).view([taps, taps]) * window.outer(&window))
    }

    fn normalised(taps: Tensor) -> Lowpass {
        Lowpass((&taps / taps.sum(None)).to_kind(Kind::Float))
    }

    /// The taps in two dimensions.
    pub fn square(&self) -> Tensor {
        if self.0.dim() == 1 { self.0.outer(&self.0) } else { self.0.shallow_clone() }
    }

    /// Multiplies the sampling rate by `factor`.
    pub fn up<O: Algebra>(&self, ops: &O, input: &O::Value, factor: i64, size: Resizing) -> O::Value {
        let crop = ((size.from - 1) * factor + self.0.size()[0] - size.to) / 2;
        ops.spread(input, &size.kernel(self.square() * factor.pow(2), [factor; 2], [crop; 2]))
    }

    /// Divides the sampling rate by `factor`, which is 1 for a blur.
    pub fn down<O: Algebra>(&self, ops: &O, input: &O::Value, factor: i64, size: Resizing) -> O::Value {
        let taps = self.0.size()[0];
        let padding = ((size.to - 1) * factor + taps - size.from) / 2;
        if self.0.dim() == 2 || taps <= LONGEST_IN_ONE_PASS {
            return ops.convolve(input, &size.kernel(self.square(), [factor; 2], [padding; 2]));
        }
        let rows = ops.convolve(input, &size.kernel(self.0.unsqueeze(1), [factor, 1], [padding, 0]));
        ops.convolve(&rows, &size.kernel(self.0.unsqueeze(0), [1, factor], [0, padding]))
    }
}

impl Resizing {
    fn kernel(self, taps: Tensor, stride: [i64; 2], padding: [i64; 2]) -> Kernel {
        let weights = taps.repeat([self.channels, 1, 1, 1]);
        Kernel { weights, bias: None, stride, padding, groups: self.channels }
    }
}

/// The places of `count` samples about the picture's centre, in widths of the picture.
pub fn places(count: i64, rate: f64) -> Vec<f64> {
    (0..count).map(|index| (index as f64 - (count - 1) as f64 / 2.0) / rate).collect()
}

/// The window that stops most for this length and band, by Kaiser's formulas (StyleGAN3, appendix C).
fn window(taps: i64, band: Band, rate: f64) -> Tensor {
    let transition = 2.0 * band.half_width / (rate / 2.0);
    let decibels = 2.285 * (taps - 1) as f64 * PI * transition + 7.95;
    let beta = match decibels {
        ..=21.0 => 0.0,
        ..=50.0 => 0.5842 * (decibels - 21.0).powf(0.4) + 0.07886 * (decibels - 21.0),
        _ => 0.1102 * (decibels - 8.7),
    };
    Tensor::kaiser_window_beta(taps, false, beta, (Kind::Double, tch::Device::Cpu))
}
