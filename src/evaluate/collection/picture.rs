//! From a stored capture to what the matcher sees.

use image::{DynamicImage, GenericImageView, GrayImage, imageops};
use strum::VariantArray;

use super::captures::Capture;
use super::{Collection, ResolutionSource, survey};
use crate::dataset::ImageSet;
use crate::enhance::{self, Pipeline, Settings, to_grey};
use crate::formats;
use crate::generate::Variant;
use crate::imaging::resized;
use crate::types::{Modality, Ppi};

/// The longest side at 500 ppi: about 20 cm, which holds a whole hand.
const LONGEST_SIDE: f32 = 4096.0;

impl Collection {
    /// A capture as dark ridges on white at 500 ppi, or the reason why it cannot be.
    pub fn ridges(&self, image: usize, pipeline: Option<Pipeline>) -> Result<GrayImage, String> {
        let (capture, reading) = (&self.captures[image], &self.reading);
        let (raw, stated) = read_with_ppi(&self.files, capture)?;
        let kind = if reading.kind_is_given { reading.kind } else { survey::kind_by_colour(&raw) };
        let is_photo = kind == Modality::Fingerphoto;
        let mut ppi = reading.resolution.of(&raw, stated);
        let beside = |variant| {
            let image = self.files.read(capture.variant(variant)?).ok()?;
            (image.dimensions() == raw.dimensions()).then(|| to_grey(&image))
        };
        let processed = |pipeline| Some(facing_as(&to_grey(&raw), beside(Variant::Enhanced(pipeline))?));
        // A processed image is white outside the finger, which is a truer mask than one found from the pixels.
        let mask = || {
            beside(Variant::Mask).or_else(|| {
                let mut mask = Pipeline::VARIANTS.iter().find_map(|&pipeline| processed(pipeline))?;
                imageops::invert(&mut mask);
                Some(mask)
            })
        };

        let settings = Settings::default();
        let mut grey = match pipeline.or(is_photo.then_some(Pipeline::Clahe)) {
            None => to_grey(&raw),
            Some(pipeline) if let Some(stored) = processed(pipeline) => stored,
            Some(pipeline) if let Some(mask) = mask() => {
                enhance::apply(&raw, &mask, kind, pipeline, &settings)
            }
            Some(pipeline) if is_photo => {
                let rescale =
                    ppi.is_none() && reading.resolution.source == ResolutionSource::EstimatedForEach;
                let enhanced = enhance::enhance_photo(raw, pipeline, &settings, rescale)
                    .map_err(|cause| cause.to_string())?;
                ppi = ppi.or(enhanced.ppi.map(|ppi| ppi.0 as f32));
                enhanced.image
            }
            Some(pipeline) => {
                let everywhere = GrayImage::from_pixel(raw.width(), raw.height(), [u8::MAX].into());
                enhance::apply(&raw, &everywhere, kind, pipeline, &settings)
            }
        };
        if is_photo && reading.mirrored {
            imageops::flip_horizontal_in_place(&mut grey);
        }
        let ppi = ppi.unwrap_or_else(|| reading.resolution.by_ridges(&grey));
        at_standard_scale(grey, ppi)
    }
}

/// A capture's raw image, and the resolution that its set or its file states.
pub fn read_with_ppi(files: &ImageSet, capture: &Capture) -> Result<(DynamicImage, Option<f32>), String> {
    let file = files.bytes(&files.names()[capture.raw]).map_err(|cause| cause.to_string())?;
    let ppi = capture.stated_ppi.or_else(|| survey::ppi_in_file(&file)).filter(survey::is_credible);
    Ok((formats::decode(&file).map_err(|cause| cause.to_string())?, ppi))
}

/// A dataset's processed image, flipped back if it was made with `mirror`.
fn facing_as(raw: &GrayImage, processed: GrayImage) -> GrayImage {
    let slopes = |image: &GrayImage| -> Vec<i64> {
        image
            .iter()
            .zip(&image.as_raw()[image.width() as usize..])
            .map(|(&a, &b)| i64::from(a) - i64::from(b))
            .collect()
    };
    let own = slopes(raw);
    let likeness = |image: &GrayImage| own.iter().zip(slopes(image)).map(|(a, b)| a * b).sum::<i64>().abs();
    let flipped = imageops::flip_horizontal(&processed);
    if likeness(&flipped) > likeness(&processed) { flipped } else { processed }
}

fn at_standard_scale(grey: GrayImage, ppi: f32) -> Result<GrayImage, String> {
    let own = [grey.width(), grey.height()];
    let size = own.map(|side| (side as f32 * Ppi::STANDARD.0 as f32 / ppi).round().max(1.0));
    if size.iter().any(|&side| side > LONGEST_SIDE) {
        return Err(format!("at {ppi} ppi it is over 20 cm across, which is too large for a finger"));
    }
    let size = size.map(|side| side as u32);
    Ok(if size == own { grey } else { resized(&grey.into(), size).into_luma8() })
}
