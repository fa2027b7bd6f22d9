//! A band-pass filter that follows a ridge flow.
//!
//! It is the fourth derivative of a Gaussian, taken across the ridges: a blur, then a 3x3 second
//! difference applied twice. That passes waves of one period and direction, steers freely from pixel to
//! pixel, and costs a few dozen operations a pixel. The period can be steered too, by mixing two blurs.

use std::f32::consts::{E, PI, TAU};

use super::{Plane, Point, simd};

/// The shortest and the longest period that can be steered to, as multiples of the nominal one.
const SPAN: (f32, f32) = (0.84, 1.36);
/// How strongly waviness along the ridges counts against them. At 0 they grow in zigzags.
const STIFFNESS: f32 = 2.0;
/// Finite differences blur by about this variance themselves, in square pixels, as measured on grown ridges.
const DIFFERENCES_VARIANCE: f32 = 0.42;

/// Passes ridges of the local direction and period at a gain of about 1, and weakens all else.
pub struct RidgeFilter {
    period: f32,
    /// The deviation of the blur.
    sigma: f32,
    /// What the differences are multiplied by.
    gain: f32,
    mixture: Option<Mixture>,
    /// The cosine and sine of twice the angle of the ridges' normal.
    normal: (Plane, Plane),
}

/// What steers the period.
struct Mixture {
    /// The further blur that makes a wide one of the filter's own.
    sigma: f32,
    /// The weights of the narrow blur and the wide one.
    weights: (Plane, Plane),
}

impl RidgeFilter {
    /// A filter of one `period`, in its pixels, for planes `factor` times the size of the field given.
    ///
    /// `normal` holds the direction across the ridges, [doubled](Point::doubled), with y up.
    pub fn even(normal: (&Plane, &Plane), period: f32, factor: usize) -> RidgeFilter {
        let (mut cosine, mut sine) = (normal.0.enlarge(factor), normal.1.enlarge(factor));
        normalise(cosine.values_mut(), sine.values_mut());
        // Such a filter peaks where the wavenumber is 2 / sigma.
        let variance = (period / PI) * (period / PI);
        let (sigma, gain) =
            ((variance - DIFFERENCES_VARIANCE).sqrt(), (E * variance / 4.0) * (E * variance / 4.0));
        RidgeFilter { period, sigma, gain, mixture: None, normal: (cosine, sine) }
    }

    /// The same with a local period, which is `period` times `stretch`.
    pub fn new(normal: (&Plane, &Plane), period: f32, stretch: &Plane, factor: usize) -> RidgeFilter {
        let (narrow, wide) = (SPAN.0 * period / PI, SPAN.1 * period / PI);
        // Weights under which the mixture's response has the value 1 and no slope at the wanted period.
        let weight = |own: f32, other: f32| {
            stretch.map(|stretch| {
                let wavenumber = TAU / (period * stretch.clamp(SPAN.0, SPAN.1));
                let squared = wavenumber * wavenumber;
                let share = (4.0 / squared - other * other) / (own * own - other * other);

                share * libm::expf(0.5 * squared * own * own) / (squared * squared)
            })
        };
        let weights = (weight(narrow, wide).enlarge(factor), weight(wide, narrow).enlarge(factor));
        let mixture = Some(Mixture { sigma: (wide * wide - narrow * narrow).sqrt(), weights });
        RidgeFilter { period, gain: 1.0, mixture, ..RidgeFilter::even(normal, SPAN.0 * period, factor) }
    }

    /// Filters a plane.
    pub fn apply(&self, mut plane: Plane) -> Plane {
        let mut result = plane.blur(self.sigma);
        if let Some(Mixture { sigma, weights }) = &self.mixture {
            let wide = result.blur(*sigma);
            blend(&mut result, &wide, weights);
        }
        second_difference(&result, &self.normal, STIFFNESS, self.gain, &mut plane);
        second_difference(&plane, &self.normal, 0.0, 1.0, &mut result);
        result
    }

    /// Filters `rounds` times, saturating in between, so that whatever ridges the plane hints at grow to
    /// full strength and join up. The result is a wave with an amplitude of about 1.
    pub fn grow(&self, mut plane: Plane, rounds: usize) -> Plane {
        /// Ridges are faint round a minutia until they are levelled over this share of a period.
        const LEVELLING: f32 = 0.4;
        for _ in 0..rounds {
            saturate(&mut plane);
            plane = self.apply(plane);
        }
        plane.levelled(LEVELLING * self.period)
    }
}

/// Evens a field of [doubled](Point::doubled) normals out across its own ridges, and never along them. Ridges
/// that converge become parallel, and their bends stay. Each round spreads by a variance of 0.8 square
/// pixels, times the pixel's `freedom`.
pub fn comb(mut normal: (Plane, Plane), freedom: &Plane, rounds: usize) -> (Plane, Plane) {
    const STEP: f32 = 0.4;
    let (mut change, steps) = (normal.clone(), freedom.map(|freedom| STEP * freedom));
    for _ in 0..rounds {
        normalise(normal.0.values_mut(), normal.1.values_mut());
        second_difference(&normal.0, &normal, 0.0, 1.0, &mut change.0);
        second_difference(&normal.1, &normal, 0.0, 1.0, &mut change.1);
        advance(&mut normal.0, &change.0, &steps);
        advance(&mut normal.1, &change.1, &steps);
    }
    normal
}

impl Plane {
    /// A wave with its amplitude evened out to 1, as measured over a deviation of `sigma` pixels.
    pub fn levelled(&self, sigma: f32) -> Plane {
        level(self, sigma)
    }
}

simd! {
    fn level(wave: &Plane, sigma: f32) -> Plane {
        /// Keeps blank areas blank.
        const FLOOR: f32 = 0.002;
        let mut result = wave.map(|value| 2.0 * value * value).blur(sigma);
        for (power, value) in result.values_mut().iter_mut().zip(wave.values()) {
            *power = value / (power.sqrt() + FLOOR);
        }
        result
    }
}

simd! {
    fn saturate(plane: &mut Plane) {
        /// How hard each round saturates. Much more freezes kinks in; much less lets cores fade out.
        const GAIN: f32 = 3.0;
        /// A square wave's fundamental is 4 / pi of its height.
        const HEIGHT: f32 = PI / 4.0;
        for value in plane.values_mut() {
            *value = (*value * GAIN).clamp(-HEIGHT, HEIGHT);
        }
    }
}

simd! {
    fn normalise(xs: &mut [f32], ys: &mut [f32]) {
        for (x, y) in xs.iter_mut().zip(ys) {
            Point { x: *x, y: *y } = Point::new(*x, *y).unit();
        }
    }
}

simd! {
    fn advance(plane: &mut Plane, change: &Plane, steps: &Plane) {
        for ((value, change), step) in plane.values_mut().iter_mut().zip(change.values()).zip(steps.values()) {
            *value += step * change;
        }
    }
}

simd! {
    fn blend(narrow: &mut Plane, wide: &Plane, weights: &(Plane, Plane)) {
        let weights = weights.0.values().iter().zip(weights.1.values());
        for ((narrow, wide), weights) in narrow.values_mut().iter_mut().zip(wide.values()).zip(weights) {
            *narrow = *narrow * weights.0 + wide * weights.1;
        }
    }
}

simd! {
    /// `gain` times: the second difference along each pixel's normal, less `stiffness` times that along its ridge.
    fn second_difference(plane: &Plane, normal: &(Plane, Plane), stiffness: f32, gain: f32, result: &mut Plane) {
        // The plane is taken as one long row. What that makes of the outermost columns is replaced.
        let width = plane.width();
        let inner = plane.values().len() - 2 * (width + 1);
        let thirds = |row: usize| [&plane.values()[row * width..][..inner], &plane.values()[row * width + 1..][..inner], &plane.values()[row * width + 2..][..inner]];
        let (above, level, below) = (thirds(0), thirds(1), thirds(2));
        let (cosine, sine) = (&normal.0.values()[width + 1..][..inner], &normal.1.values()[width + 1..][..inner]);
        let values = &mut result.values_mut()[width + 1..][..inner];
        for x in 0..inner {
            let along_x = level[0][x] + level[2][x] - 2.0 * level[1][x];
            let along_y = above[1][x] + below[1][x] - 2.0 * level[1][x];
            let mixed = (above[2][x] + below[0][x]) - (above[0][x] + below[2][x]);
            let steered = cosine[x] * (along_x - along_y) + 0.5 * sine[x] * mixed;
            // Without this, a straight diagonal ridge would count as wavy.
            let corners = (above[2][x] + below[0][x]) + (above[0][x] + below[2][x]);
            let skew = 0.25 * sine[x] * sine[x] * (corners - 4.0 * level[1][x] - 2.0 * (along_x + along_y));
            let (across, along) = (0.5 * (along_x + along_y + steered), 0.5 * (along_x + along_y - steered));
            values[x] = gain * if stiffness == 0.0 { across } else { across - stiffness * (along + skew) };
        }
        repeat_edges(result);
    }
}

/// Makes the outermost pixels repeat their neighbours.
fn repeat_edges(plane: &mut Plane) {
    let (width, height, values) = (plane.width(), plane.height(), plane.values_mut());
    for row in values.chunks_exact_mut(width) {
        (row[0], row[width - 1]) = (row[1], row[width - 2]);
    }
    values.copy_within(width..2 * width, 0);
    values.copy_within((height - 2) * width..(height - 1) * width, (height - 1) * width);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The gain for a wave of that period and angle, of a filter steered to 30 degrees and `stretch` x 6.
    fn gain(stretch: f32, period: f32, degrees: f32) -> f32 {
        let flat = |value| Plane::filled(16, 16, value);
        let normal = Point::at_angle(30f32.to_radians()).doubled();
        let filter = RidgeFilter::new((&flat(normal.x), &flat(normal.y)), 6.0, &flat(stretch), 4);
        let across = Point::at_angle(degrees.to_radians()) * (TAU / period);
        let wave = Plane::from_fn(64, 64, |x, y| across.dot(Point::new(x as f32, -(y as f32))).sin());
        (2.0 * filter.apply(wave).crop(16, 16, 32, 32).map(|value| value * value).mean()).sqrt()
    }

    #[test]
    fn combing_evens_out_a_fan_and_keeps_a_bend() {
        // Nearly level ridges, whose slope ripples across them in a fan, and along them in a bend.
        let left_of = |slope: fn(usize, usize) -> f32| {
            let normal = |x, y| Point::new(-slope(x, y), 1.0).doubled();
            let field = (
                Plane::from_fn(48, 48, |x, y| normal(x, y).x),
                Plane::from_fn(48, 48, |x, y| normal(x, y).y),
            );
            let power = |sine: &Plane| sine.crop(12, 12, 24, 24).map(|value| value * value).mean();
            power(&comb(field.clone(), &Plane::filled(48, 48, 1.0), 19).1) / power(&field.1)
        };
        assert!(left_of(|_, y| 0.1 * (0.5 * y as f32).sin()) < 0.05);
        assert!(left_of(|x, _| 0.1 * (0.5 * x as f32).sin()) > 0.9);
    }

    #[test]
    fn passes_the_steered_wave_and_weakens_others() {
        for stretch in [0.85, 1.0, 1.3] {
            let period = 6.0 * stretch;
            assert!((gain(stretch, period, 30.0) - 1.0).abs() < 0.12);
            assert!(gain(stretch, period, 120.0) < 0.2);
            assert!(gain(stretch, period * 2.0, 30.0) < 0.45);
            assert!(gain(stretch, period * 0.55, 30.0) < 0.45);
        }
    }
}
