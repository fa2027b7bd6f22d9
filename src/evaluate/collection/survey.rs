//! A look at a few images, which settles whether a set holds prints or photos, and at what scale.

use image::{DynamicImage, GrayImage};
use rayon::prelude::*;

use super::captures::Capture;
use super::{Reading, picture};
use crate::dataset::ImageSet;
use crate::enhance::{Pipeline, resolution_by_ridges, to_grey};
use crate::evaluate::Input;
use crate::evaluate::store::Key;
use crate::imaging::quantile;
use crate::types::{Modality, Ppi};

const IMAGES_SURVEYED: usize = 32;
/// Of those, the number whose ridges are measured although they state a resolution.
const STATEMENTS_CHECKED: usize = 8;
const STANDARD: f32 = Ppi::STANDARD.0 as f32;
/// The mean gap between a pixel's strongest and weakest channel, above which an image is a photo.
const LEAST_PHOTO_CHROMA: usize = 8;
/// Lower figures in files, such as 72 and 96, are what programs write when they do not know.
const LEAST_STATED_PPI: f32 = 150.0;
/// Files are disbelieved if their ridges say otherwise by this factor, as with a camera's 300.
const STATED_TOLERANCE: f32 = 1.4;
/// People's ridges differ by this factor, so an estimate this near 500 ppi is taken as 500.
const STANDARD_TOLERANCE: f32 = 1.15;
/// A set whose quartiles of scale are further apart than this has no one scale.
const ONE_SCALE_SPREAD: f32 = 1.3;
/// A stray image is taken to be at a known scale if its own ridges are within this factor of it.
const STRAY_TOLERANCE: f32 = 1.3;

/// Where a set's resolution comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ResolutionSource {
    /// The user gave it.
    Given,
    /// The files state it.
    Stated,
    /// It is estimated from the ridge period, once for the set.
    Estimated,
    /// It is estimated for each image, as their scales differ.
    EstimatedForEach,
    /// Nothing states it and no ridges show.
    Assumed,
}

/// A set's scale.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Resolution {
    /// The median, in pixels per inch.
    pub ppi: f32,
    /// How it is known.
    pub source: ResolutionSource,
    /// The scale of the set that it is compared with, if that is neither its own nor 500 ppi.
    #[serde(skip)]
    other_ppi: Option<f32>,
    /// The least and the greatest side that is usual for its images, in pixels.
    #[serde(skip)]
    sides: [f32; 2],
    #[serde(skip)]
    files_are_believed: bool,
}

impl Resolution {
    /// Notes another set's scale, which a stray copy of one of its images would have.
    pub fn compare_with(&mut self, other: &Resolution) {
        self.other_ppi = Some(other.ppi).filter(|ppi| ![self.ppi, STANDARD].contains(ppi));
    }

    /// One image's pixels per inch, unless its own ridges have to tell. An image of an unusual size is a stray
    /// from another source, and so is one that states nothing where the others do.
    pub(super) fn of(&self, image: &DynamicImage, stated: Option<f32>) -> Option<f32> {
        let has_one_scale = matches!(self.source, ResolutionSource::Estimated | ResolutionSource::Assumed);
        let shares_it = has_one_scale && (self.sides[0]..=self.sides[1]).contains(&side(image));
        match self.source {
            ResolutionSource::Given => Some(self.ppi),
            _ => stated.filter(|_| self.files_are_believed).or(shares_it.then_some(self.ppi)),
        }
    }

    /// What an image's own ridges say, or else the set's figure.
    pub(super) fn by_ridges(&self, grey: &GrayImage) -> f32 {
        let Some(estimate) = resolution_by_ridges(grey) else { return self.ppi };
        let known = [self.ppi, STANDARD].into_iter().chain(self.other_ppi);
        let nearest = known.min_by(|a, b| (a - estimate).abs().total_cmp(&(b - estimate).abs()));
        let is_stray = self.source != ResolutionSource::EstimatedForEach;
        nearest.filter(|&ppi| is_stray && near(ppi, estimate, STRAY_TOLERANCE)).unwrap_or(rounded(estimate))
    }
}

struct Glance {
    kind: Modality,
    side: f32,
    stated: Option<f32>,
    estimated: Option<f32>,
}

/// How to read a set, where the user has not said.
pub fn reading(files: &ImageSet, captures: &[Capture], input: &Input) -> Reading {
    // Drawn by name, so that adding a file seldom changes the result, and with it every template.
    let mut chosen: Vec<&Capture> = captures.iter().collect();
    chosen.sort_by_cached_key(|capture| Key::new(&files.names()[capture.raw]).number());
    let glance = |(place, capture): (usize, &Capture)| {
        let (image, stated) = picture::read_with_ppi(files, capture).ok()?;
        let is_wanted = input.ppi.is_none() && (stated.is_none() || place < STATEMENTS_CHECKED);
        let estimated = is_wanted.then(|| resolution_by_ridges(&to_grey(&image))).flatten();
        Some(Glance { kind: kind_by_colour(&image), side: side(&image), stated, estimated })
    };
    let glances: Vec<Glance> =
        chosen.into_par_iter().enumerate().take(IMAGES_SURVEYED).filter_map(glance).collect();
    let photos = glances.iter().filter(|glance| glance.kind == Modality::Fingerphoto).count();
    let usual = if 2 * photos > glances.len() { Modality::Fingerphoto } else { Modality::Fingerprint };
    let kind = input.kind.unwrap_or(usual);
    Reading {
        kind,
        kind_is_given: input.kind.is_some(),
        resolution: resolution(&glances, input.ppi),
        pipeline: input.pipeline.or((kind == Modality::Fingerphoto).then_some(Pipeline::Clahe)),
        mirrored: false,
    }
}

fn resolution(glances: &[Glance], given: Option<Ppi>) -> Resolution {
    let median = |value: fn(&Glance) -> Option<f32>| quantile(glances.iter().filter_map(value), 0.5);
    let disagreement = median(|glance| Some(glance.stated? / glance.estimated?));
    let files_are_believed = disagreement.is_none_or(|factor| near(factor, 1.0, STATED_TOLERANCE));
    let most_state = 2 * glances.iter().filter(|glance| glance.stated.is_some()).count() > glances.len();
    let stated = median(|glance| glance.stated).filter(|_| files_are_believed && most_state);
    let estimates =
        [0.25, 0.5, 0.75].map(|share| quantile(glances.iter().filter_map(|glance| glance.estimated), share));
    let (ppi, source) = match (given, stated, estimates) {
        (Some(ppi), ..) => (ppi.0 as f32, ResolutionSource::Given),
        (_, Some(ppi), _) => (ppi, ResolutionSource::Stated),
        (.., [Some(low), Some(ppi), Some(high)]) if near(low, high, ONE_SCALE_SPREAD) => {
            (rounded(ppi), ResolutionSource::Estimated)
        }
        (.., [_, Some(ppi), _]) => (rounded(ppi), ResolutionSource::EstimatedForEach),
        _ => (STANDARD, ResolutionSource::Assumed),
    };
    let [small, large] =
        [0.25, 0.75].map(|share| quantile(glances.iter().map(|glance| glance.side), share).unwrap_or(0.0));
    // Tukey's outer fences, which close up on a set of one size.
    let sides = [small - 3.0 * (large - small), large + 3.0 * (large - small)];
    Resolution { ppi, source, other_ppi: None, sides, files_are_believed }
}

/// A photo is in colour, and a print is grey however it is stored.
pub fn kind_by_colour(image: &DynamicImage) -> Modality {
    let Some(colour) = image.as_rgb8() else { return Modality::Fingerprint };
    let chroma =
        |&[red, green, blue]: &[u8; 3]| usize::from(red.max(green).max(blue) - red.min(green).min(blue));
    let pixels = colour.as_chunks().0;
    let is_grey = pixels.iter().map(chroma).sum::<usize>() <= LEAST_PHOTO_CHROMA * pixels.len();
    if is_grey { Modality::Fingerprint } else { Modality::Fingerphoto }
}

/// The resolution that a PNG or a JPEG file states.
pub fn ppi_in_file(file: &[u8]) -> Option<f32> {
    let per_inch = match *file.get(..16)? {
        [0xff, 0xd8, 0xff, 0xe0, _, _, b'J', b'F', b'I', b'F', _, _, _, unit @ (1 | 2), high, low] => {
            f32::from(u16::from_be_bytes([high, low])) * if unit == 1 { 1.0 } else { 2.54 }
        }
        _ => {
            let density = png::Decoder::new(std::io::Cursor::new(file)).read_info().ok()?.info().pixel_dims?;
            (density.unit == png::Unit::Meter).then_some(density.xppu as f32 * 0.0254)?
        }
    };
    Some(per_inch.round())
}

/// Whether a stated resolution can be meant.
pub fn is_credible(ppi: &f32) -> bool {
    ppi.is_finite() && *ppi >= LEAST_STATED_PPI
}

fn rounded(estimate: f32) -> f32 {
    if near(estimate, STANDARD, STANDARD_TOLERANCE) { STANDARD } else { estimate.round() }
}

fn near(first: f32, second: f32, factor: f32) -> bool {
    first.max(second) <= factor * first.min(second)
}

fn side(image: &DynamicImage) -> f32 {
    (image.width() as f32 * image.height() as f32).sqrt()
}
