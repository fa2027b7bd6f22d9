//! The strongest wave in each small window of a picture, from the window's spectrum.

use std::f32::consts::{PI, TAU};
use std::ops::RangeInclusive;

use image::GrayImage;

use crate::imaging::{Point, simd};

/// The side of a window, in pixels.
pub const WINDOW: usize = 32;
/// The distance between windows, in pixels.
pub const STRIDE: usize = WINDOW / 2;
/// The frequencies that compete for the peak, in cycles for each window. Lower ones are shading.
const SEARCHED: RangeInclusive<f32> = 2.0..=13.0;
/// The frequencies that may be ridges: over an octave, so that some halving of a photo brings them here.
const ACCEPTED: RangeInclusive<f32> = 3.6..=11.5;
/// From the share of power that the peak of an edge or of noise reaches, to that of clear ridges.
const PEAK_SHARE: RangeInclusive<f32> = 0.25..=0.55;
/// The share of its power by which a clear wave leads the next strongest.
const CLEAR_LEAD: f32 = 0.7;
/// Power added to every window, so that the steps of a smooth 8-bit gradient do not pass for a wave.
const POWER_FLOOR: f32 = 50_000.0;

/// The strongest wave in one window.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wave {
    /// How far the window is one plain wave, from 0 to 1.
    pub clarity: f32,
    /// The wave's height, in no particular unit.
    pub amplitude: f32,
    /// The distance between crests, in pixels.
    pub period: f32,
    /// The unit vector at twice the wave's angle, which is the same for opposite directions.
    pub orientation: Point,
}

/// The waves of an image that holds at least one window, row by row.
pub fn waves(image: &GrayImage) -> Vec<Vec<Wave>> {
    let (basis, bins, width) = (Basis::tapered(), searched_bins(), image.width() as usize);
    let wave_at =
        |left, top: usize| strongest(&spectrum(&image.as_raw()[top * width + left..], width, &basis), &bins);
    let starts = |length: u32| (0..=length as usize - WINDOW).step_by(STRIDE);
    starts(image.height()).map(|top| starts(image.width()).map(|left| wave_at(left, top)).collect()).collect()
}

/// A window's power by frequency along y, then along x. Negative frequencies along x only mirror the rest.
type Spectrum = [[f32; WINDOW / 2]; WINDOW];

/// The Fourier transform's waves by place, then frequency, under a Hann taper.
struct Basis {
    cosines: [[f32; WINDOW]; WINDOW],
    sines: [[f32; WINDOW]; WINDOW],
}

impl Basis {
    fn tapered() -> Basis {
        let table = |wave: fn(f32) -> f32| {
            std::array::from_fn(|place| {
                let taper = libm::sinf(PI * (place as f32 + 0.5) / WINDOW as f32).powi(2);
                std::array::from_fn(|cycles| {
                    taper * wave(TAU * (place * cycles % WINDOW) as f32 / WINDOW as f32)
                })
            })
        };
        Basis { cosines: table(libm::cosf), sines: table(libm::sinf) }
    }
}

simd! {
    /// The spectrum of the window that starts `pixels`. At this size plain sums in SIMD are quick, and
    /// unlike a library's FFT they give the same bits on every machine.
    fn spectrum(pixels: &[u8], width: usize, basis: &Basis) -> Spectrum {
        const HALF: usize = WINDOW / 2;
        let row = |y: usize| &pixels[y * width..][..WINDOW];
        let total: u32 = (0..WINDOW).flat_map(row).map(|&level| u32::from(level)).sum();
        let mean = total as f32 / WINDOW.pow(2) as f32;

        let mut rows = [([0.0; HALF], [0.0; HALF]); WINDOW];
        for (y, (real, imaginary)) in rows.iter_mut().enumerate() {
            for (x, &level) in row(y).iter().enumerate() {
                add_scaled(real, &basis.cosines[x], f32::from(level) - mean);
                add_scaled(imaginary, &basis.sines[x], f32::from(level) - mean);
            }
        }
        let mut powers = [[0.0; HALF]; WINDOW];
        for (cycles, power) in powers.iter_mut().enumerate() {
            let (mut real, mut imaginary) = ([0.0; HALF], [0.0; HALF]);
            for (y, (row_real, row_imaginary)) in rows.iter().enumerate() {
                let (cosine, sine) = (basis.cosines[y][cycles], basis.sines[y][cycles]);
                add_scaled(&mut real, row_real, cosine);
                add_scaled(&mut real, row_imaginary, -sine);
                add_scaled(&mut imaginary, row_real, sine);
                add_scaled(&mut imaginary, row_imaginary, cosine);
            }
            *power = std::array::from_fn(|x| real[x] * real[x] + imaginary[x] * imaginary[x]);
        }
        powers
    }
}

#[inline(always)]
fn add_scaled(sums: &mut [f32; WINDOW / 2], values: &[f32], factor: f32) {
    *sums = std::array::from_fn(|index| sums[index] + values[index] * factor);
}

/// The bins of a [`Spectrum`] that lie in [`SEARCHED`], each with its frequency.
fn searched_bins() -> Vec<(i32, i32, f32)> {
    let reach = *SEARCHED.end() as i32;
    let half = (0..=reach).flat_map(|x| (-reach..=reach).map(move |y| (x, y))).filter(|&bin| bin > (0, 0));
    half.map(|(x, y)| (x, y, ((x * x + y * y) as f32).sqrt()))
        .filter(|bin| SEARCHED.contains(&bin.2))
        .collect()
}

fn strongest(spectrum: &Spectrum, bins: &[(i32, i32, f32)]) -> Wave {
    let power = |x: i32, y: i32| {
        let y = if x < 0 { -y } else { y };
        spectrum[y.rem_euclid(WINDOW as i32) as usize][x.unsigned_abs() as usize]
    };
    // Scenes have most of their power at low frequencies. Weighing by frequency evens that out.
    let (mut total, mut peak) = (POWER_FLOOR, (0.0, 0, 0));
    for &(x, y, frequency) in bins {
        let weighted = power(x, y) * frequency;
        total += weighted;
        if weighted > peak.0 {
            peak = (weighted, x, y);
        }
    }
    // The taper spreads a wave over three bins each way, and their centroid is its exact frequency.
    let around = (-1..=1).flat_map(|x| (-1..=1).map(move |y| (peak.1 + x, peak.2 + y)));
    let mass: f32 = around.clone().map(|(x, y)| power(x, y)).sum();
    let centroid = around
        .fold(Point::default(), |sum, (x, y)| sum + Point::new(x as f32, y as f32) * (power(x, y) / mass));
    let frequency = centroid.length();
    if !ACCEPTED.contains(&frequency) {
        return Wave::default();
    }
    // Woven cloth has a second wave as strong as the first. Skin has not.
    let others = bins.iter().filter(|(x, y, _)| {
        (x - peak.1).abs().max((y - peak.2).abs()) > 2 && (x + peak.1).max((y + peak.2).abs()) > 2
    });
    let rival = others.map(|&(x, y, frequency)| power(x, y) * frequency).fold(0.0, f32::max);
    let lead = ((1.0 - rival / peak.0) / CLEAR_LEAD).min(1.0);
    let clarity = (mass * frequency / total - PEAK_SHARE.start()) / (PEAK_SHARE.end() - PEAK_SHARE.start());
    Wave {
        clarity: clarity.clamp(0.0, 1.0) * lead * lead,
        amplitude: mass.sqrt(),
        period: WINDOW as f32 / frequency,
        orientation: centroid.doubled(),
    }
}
