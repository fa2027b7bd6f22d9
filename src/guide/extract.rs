//! The guide of a real image, for a renderer to train on.
//!
//! The image is taken apart into a smooth tone, a clean ridge wave, creases, and a remainder. The guide
//! keeps only the remainder's strength, so the renderer has to learn what it looks like.

use std::f32::consts::TAU;

use image::DynamicImage;

use super::{CELL, Guide, clutter, marks};
use crate::imaging::{Plane, RidgeFilter};
use crate::types::Modality;

/// An adult's ridge period at 500 ppi, in pixels.
const PERIOD: f32 = 9.0;
/// Rounds of filtering: enough to heal pores and breaks, too few to move a minutia.
const ROUNDS: usize = 2;
/// Ridges come in fields. A response narrower than twice this many cells is an edge or a stroke.
const FIELD_RADIUS: usize = 3;

/// A training image, taken apart. All values are in shares of full scale.
pub struct Extraction {
    /// What a renderer is told, before it is scaled to the training set's typical values.
    pub guide: Guide,
    /// What it should draw: the ink of a print, or the sRGB planes of a photo.
    pub target: Vec<Plane>,
    /// The brightness of a print's blank paper. It is 1 for a photo.
    pub paper: f32,
    /// Per cell: 0 on and near lettering, rules and punched holes, else 1.
    pub usable: Plane,
}

/// Takes apart an image at 500 ppi, of at least four cells a side. Sides are cropped to whole cells.
pub fn extract(image: &DynamicImage, modality: Modality) -> Extraction {
    let whole = |side: u32| side - side % CELL as u32;
    let image = image.crop_imm(0, 0, whole(image.width()), whole(image.height()));
    let grey = Plane::from_channel(&image.to_luma8(), 0);
    // Crests are positive in `signal`: they carry a print's ink, and catch a photo's light.
    let (paper, signal, target) = match modality {
        Modality::Fingerprint => {
            let paper = paper_level(&grey);
            let ink = grey.map(|value| (paper - value).max(0.0));
            (paper, ink.clone(), vec![ink])
        }
        Modality::Fingerphoto => {
            let colour = image.to_rgb8();
            (1.0, grey, (0..3).map(|channel| Plane::from_channel(&colour, channel)).collect())
        }
    };

    let band = signal.zip(&signal.blur(PERIOD / 2.0), |value, mean| value - mean);
    let wave = ridge_wave(&band);
    let response = band.zip(&wave, |band, wave| 2.0 * band * wave).shrink(CELL).blur(1.0);
    let contrast = response.map(|value| value.max(0.0)).open(FIELD_RADIUS).blur(1.0);
    let amplitude = contrast.enlarge(CELL);
    let ridges = wave.zip(&amplitude, |wave, amplitude| wave * amplitude);

    let tone_of = |plane: &Plane| {
        let cells = plane.zip(&ridges, |value, ridge| value - ridge).shrink(CELL);
        match modality {
            Modality::Fingerprint => cells.blur(1.5),
            Modality::Fingerphoto => smooth_within_edges(&cells),
        }
    };
    let drawn = tone_of(&signal).enlarge(CELL).zip(&ridges, |tone, ridge| tone + ridge);
    let remainder = signal.zip(&drawn, |value, drawn| value - drawn);
    let marks = marks::find(&remainder, &amplitude);
    let speckle = remainder.zip(&marks, |rest, mark| (rest + mark).powi(2));
    let grain = speckle.shrink(CELL).blur(1.0).open(FIELD_RADIUS).blur(2.0).map(f32::sqrt);

    let tone: Vec<Plane> = target.iter().map(tone_of).collect();
    let usable = match modality {
        Modality::Fingerprint => clutter::clear_cells(&signal, &tone[0], &contrast),
        Modality::Fingerphoto => contrast.map(|_| 1.0),
    };
    Extraction { guide: Guide { ridges, marks, tone, contrast, grain }, target, paper, usable }
}

/// The brightness of blank paper. Pure white is left out, as it is often padding round a greyer card.
fn paper_level(grey: &Plane) -> f32 {
    let cells: Vec<f32> = grey.shrink(CELL).values().iter().copied().filter(|&value| value < 0.999).collect();
    let padded_only = cells.len() * CELL * CELL * 10 < grey.values().len();
    if padded_only { 1.0 } else { Plane::new(1, cells).quantile(0.95) }
}

/// The ridges in a band-passed image, as a clean wave with an amplitude of about 1.
fn ridge_wave(band: &Plane) -> Plane {
    let even = band.levelled(PERIOD);
    let (right, down) = even.blur(1.0).gradients();
    let cosine = right.zip(&down, |x, y| x * x - y * y).shrink(CELL).blur(1.4);
    let sine = right.zip(&down, |x, y| -2.0 * x * y).shrink(CELL).blur(1.4);
    let steered = |stretch: &Plane| RidgeFilter::new((&cosine, &sine), PERIOD, stretch, CELL);
    // What a filter passes is nearer to the true period than the filter is, so the estimate converges.
    let filter = (0..2)
        .fold(steered(&cosine.map(|_| 1.0)), |filter, _| steered(&stretch(&filter.apply(even.clone()))));
    filter.grow(filter.apply(even), ROUNDS)
}

/// The local period of a wave in each cell, as a multiple of [`PERIOD`], from its slope for its height.
fn stretch(wave: &Plane) -> Plane {
    let (right, down) = wave.gradients();
    let local = |power: Plane| power.shrink(CELL).blur(4.0);
    local(right.zip(&down, |x, y| x * x + y * y)).zip(
        &local(wave.map(|value| value * value)),
        |slope, height| {
            // A central difference measures the sine of the wavenumber.
            TAU / PERIOD / (slope / (height + 1e-6)).sqrt().clamp(0.1, 1.0).asin()
        },
    )
}

/// Smooths skin texture away but keeps outlines, which a photo's renderer can learn of in no other way.
fn smooth_within_edges(cells: &Plane) -> Plane {
    /// The local variance at which half of the detail is kept.
    const EDGE_VARIANCE: f32 = 0.022 * 0.022;
    let mean = cells.blur(1.1);
    let variance = cells.map(|value| value * value).blur(1.1).zip(&mean, |square, mean| square - mean * mean);
    let kept = variance.map(|variance| variance.powi(2) / (variance.powi(2) + EDGE_VARIANCE.powi(2)));
    cells
        .zip(&mean, |value, mean| value - mean)
        .zip(&kept, |detail, kept| detail * kept)
        .zip(&mean, |a, b| a + b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::{Random, bell};

    fn wave(x: usize, y: usize) -> f32 {
        ((0.8 * x as f32 + 0.6 * y as f32) * TAU / 9.0).sin()
    }

    /// Noisy stripes of ink, with whatever `change` does to them.
    fn print(change: impl Fn(usize, usize, f32) -> f32) -> Extraction {
        let mut random = Random::new("test", &[]);
        let ink = |x, y| if x < 160 { 0.3 + 0.2 * wave(x, y) + random.around(0.0, 0.04) } else { 0.0 };
        let ink = Plane::from_fn(258, 161, ink);
        let grey = Plane::from_fn(258, 161, |x, y| 0.95 - change(x, y, ink[(x, y)]));
        extract(&grey.to_grey().into(), Modality::Fingerprint)
    }

    #[test]
    fn recovers_the_parts_of_a_known_print() {
        let Extraction { guide, paper, usable, .. } = print(|_, _, ink| ink);
        let error = Plane::from_fn(80, 80, |x, y| {
            (guide.ridges[(x + 40, y + 40)] - 0.2 * wave(x + 40, y + 40)).abs()
        });
        assert!(error.mean() < 0.03, "{}", error.mean());
        assert!((paper - 0.95).abs() < 0.01);
        assert!((guide.tone[0][(20, 20)] - 0.3).abs() < 0.02);
        assert!((guide.grain[(20, 20)] - 0.04).abs() < 0.015);
        assert!(guide.contrast[(55, 20)] < 0.005 && guide.marks.crop(20, 20, 120, 120).mean() < 0.001);
        assert_eq!(usable.mean(), 1.0);
    }

    #[test]
    fn a_crease_goes_to_the_marks() {
        let guide = print(|_, y, ink| ink * (1.0 - bell((y as f32 - 80.0) / 1.8))).guide;
        assert!(guide.marks.crop(40, 80, 80, 1).mean() > 0.1);
        assert!(guide.marks.crop(40, 60, 80, 1).mean() < 0.01);
    }

    #[test]
    fn holes_and_rules_are_not_usable() {
        let hole = |x: usize, y: usize| x.abs_diff(80).pow(2) + y.abs_diff(40).pow(2) < 625;
        let usable = print(|x, y, ink| if hole(x, y) || (220..224).contains(&x) { 0.9 } else { ink }).usable;
        assert_eq!([usable[(20, 10)], usable[(55, 30)], usable[(20, 32)]], [0.0, 0.0, 1.0]);
    }
}
