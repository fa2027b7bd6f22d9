//! StyleGAN3's synthesis network. Each layer rectifies at twice its sampling rate and filters the result,
//! so that no detail is tied to the grid of pixels. The numbers are the paper's (section 3.2).

use serde::{Deserialize, Serialize};
use tch::Tensor;

use super::fourier::Fourier;
use super::lowpass::{Band, Lowpass, Resizing};
use super::modulated::Modulated;
use super::{RECTIFIER_GAIN, StyleGan, activated, clamped};
use crate::train::network::{Algebra, Kernel, Named, Parameter, Start};

/// The first layer's cutoff, in cycles across the picture.
pub const FIRST_CUTOFF: f64 = 2.0;
/// The first layer stops everything above 2 to this power.
pub const FIRST_STOPBAND_OCTAVES: f64 = 2.1;
/// The last layers stop everything this far above their cutoff.
pub const LAST_STOPBAND_OCTAVES: f64 = 0.3;
/// The last layers, whose cutoff is the output's Nyquist frequency.
pub const CRITICAL_LAYERS: usize = 2;
/// The pixels round each hidden picture, which keep its border out of sight.
pub const MARGIN: i64 = 10;
/// A filter's length, in pixels of the lower rate.
pub const FILTER_SIZE: i64 = 6;
/// The rectifier runs at this multiple of the layer's rate.
pub const OVERSAMPLING: i64 = 2;
/// The factor on the output.
pub const OUTPUT_SCALE: f32 = 0.25;
/// The half-life of a layer's running mean square, in images.
const MAGNITUDE_HALF_LIFE: f64 = 20_000.0;

/// What tells StyleGAN3's variants apart.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    /// The hidden layers.
    pub layers: usize,
    /// The side of their kernels: 3 for T, and 1 for R.
    pub kernel: usize,
    /// Whether they filter all directions alike, as R does.
    pub radial: bool,
}

/// How a layer's output is sampled.
#[derive(Debug, Clone, Copy)]
struct Level {
    band: Band,
    rate: i64,
    side: i64,
    channels: usize,
}

#[derive(Debug)]
struct Layer {
    name: String,
    conv: Modulated,
    /// The running mean square of its input.
    magnitude: Parameter,
    from: Level,
    to: Level,
    radial: bool,
}

/// The layers.
#[derive(Debug)]
pub struct AliasFree {
    input: Fourier,
    hidden: Vec<Layer>,
    colours: Layer,
    kernel: i64,
    clamp: Option<f32>,
}

impl Level {
    /// Cutoffs and stopbands grow geometrically, and the rate is the power of two that holds them.
    fn new(generator: &StyleGan, layers: usize, index: usize) -> Level {
        let side = generator.signature.side as i64;
        let progress = (index as f64 / (layers - CRITICAL_LAYERS) as f64).min(1.0);
        let between = |first: f64, last: f64| first * (last / first).powf(progress);
        let nyquist = side as f64 / 2.0;
        let cutoff = between(FIRST_CUTOFF, nyquist);
        let stopband = between(FIRST_STOPBAND_OCTAVES.exp2(), nyquist * LAST_STOPBAND_OCTAVES.exp2());
        let rate = side.min(1 << (2.0 * stopband).log2().ceil() as u32);
        let channels = (generator.channels.base as f64 / 2.0 / cutoff).round_ties_even() as usize;
        Level {
            band: Band { cutoff, half_width: stopband.max(rate as f64 / 2.0) - cutoff },
            rate,
            side: if index + 1 < layers { rate + 2 * MARGIN } else { side },
            channels: if index < layers {
                channels.min(generator.channels.most)
            } else {
                generator.signature.channels()
            },
        }
    }
}

impl AliasFree {
    pub fn new(generator: &StyleGan, Variant { layers, kernel, radial }: Variant) -> AliasFree {
        let level = |index| Level::new(generator, layers, index);
        let layer = |index: usize, kernel| {
            let (from, to) = (level(index.saturating_sub(1)), level(index));
            let name = format!("synthesis.L{index}_{}_{}", to.side, to.channels);
            Layer {
                conv: Modulated::new(&name, generator.w, [from.channels, to.channels], kernel),
                magnitude: Parameter::new(&name, "magnitude_ema", &[], Start::Constant(1.0)),
                radial: radial && index < layers - CRITICAL_LAYERS,
                name,
                from,
                to,
            }
        };
        let first = level(0);
        AliasFree {
            input: Fourier::new(generator.w, first.channels, FIRST_CUTOFF, first.side, first.rate as f64),
            hidden: (0..layers).map(|index| layer(index, kernel)).collect(),
            colours: layer(layers, 1),
            kernel: kernel as i64,
            clamp: generator.clamp,
        }
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        let layers = self.hidden.iter().chain([&self.colours]);
        let learnt = layers.flat_map(|layer| layer.conv.parameters().chain([layer.magnitude.clone()]));
        self.input.parameters().chain(learnt).collect()
    }

    /// The constants that official weights carry along, as this network computes them.
    pub fn constants(&self) -> Named {
        let identity = Tensor::eye(3, (tch::Kind::Float, tch::Device::Cpu));
        let mut constants = Named::from([("synthesis.input.transform".into(), identity)]);
        for layer in &self.hidden {
            let [up, down] = layer.filters();
            constants.insert(format!("{}.up_filter", layer.name), up.0);
            constants.insert(format!("{}.down_filter", layer.name), down.0);
        }
        constants
    }

    /// `styles` has one for the input, and one for each layer.
    pub fn draw<O: Algebra>(&self, ops: &O, styles: &[&O::Value]) -> O::Value {
        let mut hidden = self.input.draw(ops, styles[0]);
        for (layer, style) in self.hidden.iter().zip(&styles[1..]) {
            let gain = layer.input_gain(ops, &hidden) * RECTIFIER_GAIN;
            let linear = layer.conv.demodulated(ops, &hidden, style, |input, weights| {
                ops.convolve(input, &Kernel::new(weights * gain, 1, self.kernel - 1))
            });
            let linear = ops.offset(&linear, &(layer.conv.bias(ops) * RECTIFIER_GAIN));

            let ([up, down], channels) = (layer.filters(), layer.conv.outputs());
            let fine_side = (layer.to.side - 1 + FILTER_SIZE) * OVERSAMPLING;
            let growing = Resizing { channels, from: layer.from.side + self.kernel - 1, to: fine_side };
            let fine = activated(ops, &up.up(ops, &linear, layer.upsampling(), growing), self.clamp);
            hidden = down.down(
                ops,
                &fine,
                OVERSAMPLING,
                Resizing { channels, from: fine_side, to: layer.to.side },
            );
        }
        let gain = self.colours.input_gain(ops, &hidden);
        let colours = self.colours.conv.colours(ops, &hidden, styles[self.hidden.len() + 1], &gain);
        ops.scale(&clamped(ops, colours, self.clamp), &Tensor::from(OUTPUT_SCALE))
    }
}

impl Layer {
    fn upsampling(&self) -> i64 {
        OVERSAMPLING * self.to.rate / self.from.rate
    }

    /// The filters before and after the rectifier.
    fn filters(&self) -> [Lowpass; 2] {
        let rate = (OVERSAMPLING * self.to.rate) as f64;
        let down = if self.radial { Lowpass::radial } else { Lowpass::separable };
        [
            Lowpass::separable(FILTER_SIZE * self.upsampling(), self.from.band, rate),
            down(FILTER_SIZE * OVERSAMPLING, self.to.band, rate),
        ]
    }

    /// What brings its input to a mean square of 1, in the long run.
    fn input_gain<O: Algebra>(&self, ops: &O, input: &O::Value) -> Tensor {
        if let Some((batch, statistics)) = ops.training(input) {
            let share = 1.0 - (-batch.size()[0] as f64 / MAGNITUDE_HALF_LIFE).exp2();
            statistics.note(&self.magnitude, batch.detach().square().mean(tch::Kind::Float), share);
        }
        ops.buffer(&self.magnitude).rsqrt()
    }
}
