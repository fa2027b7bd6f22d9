//! Finding a fingertip's ridges in a photo of unknown scale, which gives both its place and the scale.
//!
//! The photo is halved again and again. At each size, a disc as wide as a finger pad is scored for how
//! much of it holds waves of one period that bend smoothly. Wood grain and cloth are too straight.

use std::borrow::Cow;

use fast_image_resize::FilterType;
use image::{GrayImage, imageops};

use super::pixels::resize;
use super::waves::{STRIDE, WINDOW, Wave, waves};
use crate::imaging::Point;

/// The mean distance between an adult's ridges, as measured on MINEX prints.
const RIDGE_PERIOD_MM: f32 = 0.49;
/// Larger photos are halved before the search. A finger that spans a sixteenth of one is still found.
const LARGEST_SIDE: u32 = 2048;
/// The radius of the disc, in ridge periods: about 6 mm, which fits inside a little finger.
const DISC_RADIUS: f32 = 12.0;
/// The periods that are tried at each size, in pixels.
const PERIODS: [f32; 4] = [3.4, 4.4, 5.6, 7.1];
/// The ratio by which a wave's period may stray from the disc's before it stops counting.
const PERIOD_TOLERANCE: f32 = 1.5;
/// The spread of orientations, from 0 for parallel lines to 1, that even an arch's ridges reach.
const ARCH_SPREAD: f32 = 0.15;
/// The score under which a disc is not worth a look. Scenes without a finger seldom reach it.
const LEAST_SCORE: f32 = 0.1;
/// The share of its score that a disc in a corner loses: of several fingers, the central one is meant.
const CORNER_PENALTY: f32 = 0.6;
/// The power to which the ridges' amplitude counts: of several fingers, the one in focus is meant.
const FOCUS_POWER: f32 = 0.3;
/// How far from the patch ridges are measured for [`Ridges::scale_over`].
const MEASURED_REACH_MM: f32 = 24.0;
/// The period that they are brought to for it, in pixels: the middle of what a window sees well.
const MEASURED_PERIOD: f32 = 5.0;

/// The clearest patch of ridges in a photo.
#[derive(Debug, Clone, Copy)]
pub struct Ridges {
    /// How much of the patch holds clear ridges, from 0 to 1.
    pub clarity: f32,
    /// The middle of the patch, in pixels from the photo's top left corner.
    pub centre: Point,
    /// The photo's scale, if the ridges lie [`RIDGE_PERIOD_MM`] apart.
    pub pixels_per_mm: f32,
}

impl Ridges {
    /// The photo's pixels for each millimetre, from the median period of the whole finger. The period
    /// changes from tip to crease, so this depends less on where the patch fell than its own scale does.
    pub fn scale_over(&self, photo: &GrayImage, mask: &GrayImage) -> f32 {
        let reach = MEASURED_REACH_MM * self.pixels_per_mm;
        let (left, top) = ((self.centre.x - reach) as u32, (self.centre.y - reach) as u32);
        let (right, bottom) = ((self.centre.x + reach) as u32, (self.centre.y + reach) as u32);
        let part = imageops::crop_imm(photo, left, top, right - left, bottom - top).to_image();
        let step = self.pixels_per_mm * RIDGE_PERIOD_MM / MEASURED_PERIOD;
        let size = [part.width(), part.height()]
            .map(|side| ((side as f32 / step).round() as u32).max(WINDOW as u32));

        let middle = |index: usize| (((index + 1) * STRIDE) as f32 * step) as u32;
        let on_finger = |x, y| {
            mask.get_pixel_checked(left + middle(x), top + middle(y)).is_some_and(|pixel| pixel[0] != 0)
        };
        let mut found = Vec::new();
        for (y, row) in waves(&resize(&part, size.into(), FilterType::Lanczos3)).into_iter().enumerate() {
            found.extend(row.into_iter().enumerate().filter(|(x, _)| on_finger(*x, y)).map(|(_, wave)| wave));
        }
        median_period(found).map_or(self.pixels_per_mm, |period| period * step / RIDGE_PERIOD_MM)
    }
}

/// The period with half of all clarity on either side, if any wave is clear at all.
fn median_period(mut waves: Vec<Wave>) -> Option<f32> {
    waves.sort_by(|a, b| a.period.total_cmp(&b.period));
    let mut remaining = waves.iter().map(|wave| wave.clarity).sum::<f32>() / 2.0;
    let median = waves.iter().find(|wave| {
        remaining -= wave.clarity;
        remaining < 0.0
    });
    median.map(|wave| wave.period)
}

/// The ridges of the clearest and most central finger, if there is one.
pub fn find_ridges(photo: &GrayImage) -> Option<Ridges> {
    let halve = |level: &Cow<GrayImage>| {
        let size = (level.width() / 2, level.height() / 2);
        (size.0.min(size.1) > 0).then(|| Cow::Owned(resize(level, size, FilterType::CatmullRom)))
    };
    let levels = std::iter::successors(Some(Cow::Borrowed(photo)), halve)
        .take_while(|level| level.width().min(level.height()) as usize >= WINDOW)
        .skip_while(|level| level.width().max(level.height()) > LARGEST_SIDE);
    let best_of_level = |level: Cow<GrayImage>| {
        let size = Point::new(level.width() as f32, level.height() as f32);
        let disc = discs(&continuous(&waves(&level))).max_by(|a, b| a.rank(size).total_cmp(&b.rank(size)))?;
        let step = photo.width() as f32 / size.x;
        let pixels_per_mm = disc.period * step / RIDGE_PERIOD_MM;
        Some((disc.rank(size), Ridges { clarity: disc.score, centre: disc.centre * step, pixels_per_mm }))
    };
    levels.filter_map(best_of_level).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, ridges)| ridges)
}

/// Keeps each wave as far as its neighbours carry it on. Noise and gravel have waves, but no flow.
fn continuous(waves: &[Vec<Wave>]) -> Vec<Vec<Wave>> {
    let mut kept = waves.to_vec();
    for (y, row) in kept.iter_mut().enumerate() {
        for (x, wave) in row.iter_mut().enumerate() {
            // Windows two steps apart share no pixels, so their agreement is no accident.
            let places = [(x.wrapping_sub(2), y), (x + 2, y), (x, y.wrapping_sub(2)), (x, y + 2)];
            let neighbours = places.iter().filter_map(|&(x, y)| waves.get(y)?.get(x));
            let agreement =
                |other: &Wave| wave.orientation.dot(other.orientation).max(0.0) * other.clarity.sqrt();
            wave.clarity *= (neighbours.map(agreement).sum::<f32>() / 2.0).min(1.0);
        }
    }
    kept
}

/// A patch of ridges, in the pixels of one size of the photo.
struct Disc {
    score: f32,
    amplitude: f32,
    centre: Point,
    period: f32,
}

impl Disc {
    /// How likely it is to be the finger that was meant, in a picture of that width and height.
    fn rank(&self, size: Point) -> f32 {
        let off_centre = (self.centre * 2.0 - size).length() / size.length();
        self.score * libm::powf(self.amplitude, FOCUS_POWER) * (1.0 - CORNER_PENALTY * off_centre)
    }
}

/// Every disc that reaches [`LEAST_SCORE`].
fn discs(waves: &[Vec<Wave>]) -> impl Iterator<Item = Disc> {
    let places = (0..waves.len()).flat_map(|y| (0..waves[y].len()).map(move |x| (x, y)));
    let places = places.filter(|&(x, y)| waves[y][x].clarity > 0.0);
    let discs = places.flat_map(|place| PERIODS.map(|period| disc(waves, place, period)));
    discs.filter(|disc| disc.score >= LEAST_SCORE)
}

fn disc(waves: &[Vec<Wave>], (x, y): (usize, usize), period: f32) -> Disc {
    let radius = DISC_RADIUS * period / STRIDE as f32;
    let span = -(radius as isize)..=radius as isize;
    let (mut area, mut mass, mut periods, mut amplitudes) = (0.0, 0.0, 0.0, 0.0);
    let (mut offsets, mut orientations) = (Point::default(), Point::default());
    for (right, down) in span.clone().flat_map(|down| span.clone().map(move |right| (right, down))) {
        let offset = Point::new(right as f32, down as f32);
        let nearness = (1.0 - (offset.length() / radius).powi(4)).max(0.0);
        area += nearness;
        let wave =
            waves.get(y.wrapping_add_signed(down)).and_then(|row| row.get(x.wrapping_add_signed(right)));
        if let Some(wave) = wave.filter(|wave| wave.clarity > 0.0) {
            let stray = ((wave.period / period).max(period / wave.period) - 1.0) / (PERIOD_TOLERANCE - 1.0);
            let weight = wave.clarity * nearness * (1.0 - stray.powi(4)).max(0.0);
            mass += weight;
            periods += weight * wave.period;
            amplitudes += weight * wave.amplitude;
            offsets = offsets + offset * weight;
            orientations = orientations + wave.orientation * weight;
        }
    }
    let mass = mass.max(f32::EPSILON);
    let spread = 1.0 - orientations.length() / mass;
    Disc {
        score: mass / area * (spread / ARCH_SPREAD).min(1.0).powi(2),
        // A window is two strides wide, so its middle is one stride from its corner.
        centre: (Point::new(x as f32 + 1.0, y as f32 + 1.0) + offsets * mass.recip()) * STRIDE as f32,
        period: periods / mass,
        amplitude: amplitudes / mass,
    }
}
