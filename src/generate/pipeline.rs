//! Making samples: grow the finger, capture it, render it, enhance it, encode it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use bytes::Bytes;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::DynamicImage;

use super::fingertips::Fingertips;
use super::{Facts, Frame, GenerateError, Recipe, Sample, SampleId, Variant};
use crate::capture::{self, Capture, Shot};
use crate::enhance;
use crate::formats::{self, FormatError, Metadata};
use crate::identity::Fingertip;
use crate::runtime::{Model, Renderer, Runtime};

/// One worker's means of making samples.
pub(super) struct Pipeline {
    runtime: Runtime,
    batch: usize,
    fingertips: Fingertips,
    /// By model name. Each is opened when it is first needed.
    renderers: HashMap<String, Renderer>,
}

impl Pipeline {
    pub fn new(runtime: Runtime, batch: usize, fingertips: Fingertips) -> Pipeline {
        Pipeline { runtime, batch, fingertips, renderers: HashMap::new() }
    }

    /// Makes from one sample up to a batch of them. Their recipes share a model and a frame.
    pub fn make(&mut self, orders: &[(&Recipe, SampleId)]) -> Result<Vec<Sample>, GenerateError> {
        let Recipe { model, frame, .. } = orders[0].0;
        let fingertips: Vec<Arc<Fingertip>> = orders
            .iter()
            .map(|(recipe, id)| self.fingertips.grow(id.seed, id.finger, recipe.pattern))
            .collect();
        let captures: Vec<Capture> = orders
            .iter()
            .zip(&fingertips)
            .map(|(&(recipe, id), fingertip)| take(fingertip, recipe, id))
            .collect();
        let pictures = self.renderer(model)?.render(frame.rendered_side(), &captures);
        let pictures = pictures.map_err(|cause| GenerateError::of(model, cause))?;

        let mut samples = Vec::with_capacity(orders.len());
        for (((&(recipe, id), fingertip), capture), picture) in
            orders.iter().zip(fingertips).zip(captures).zip(pictures)
        {
            let raw = shrink(picture, frame.side());
            let images =
                files(&raw, &capture, recipe, id).map_err(|cause| GenerateError::of(model, cause))?;
            let facts = Facts {
                id,
                width: raw.width(),
                height: raw.height(),
                ppi: frame.ppi(),
                pattern: fingertip.pattern,
                skin_tone: capture.skin_tone,
                conditions: capture.conditions,
            };
            samples.push(Sample { facts, images });
        }
        Ok(samples)
    }

    /// The model's renderer, opened if this is its first use.
    pub fn renderer(&mut self, model: &Model) -> Result<&mut Renderer, GenerateError> {
        Ok(match self.renderers.entry(model.card.name.clone()) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(place) => {
                let renderer = Renderer::new(&self.runtime, model, self.batch);
                place.insert(renderer.map_err(|cause| GenerateError::of(model, cause))?)
            }
        })
    }
}

/// Presses or photographs the finger.
fn take(fingertip: &Fingertip, recipe: &Recipe, id: SampleId) -> Capture {
    let Recipe { quality, skin_tone, .. } = *recipe;
    let shot = Shot { impression: id.impression, quality, skin_tone, fixed: recipe.fixed.clone() };
    match recipe.frame {
        Frame::Print(size) => capture::print(fingertip, &shot, size),
        Frame::Photo => capture::photo(fingertip, &shot),
    }
}

/// At 200 ppi a ridge period is under four pixels, and Lanczos keeps more of it than softer filters do.
/// The 8-bit resizer sums in integers, so its result does not depend on the SIMD width.
fn shrink(picture: DynamicImage, side: u32) -> DynamicImage {
    if picture.width() == side {
        return picture;
    }
    let mut small = DynamicImage::new(side, side, picture.color());
    let lanczos = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Lanczos3));
    Resizer::new().resize(&picture, &mut small, &lanczos).expect("both images have one pixel type");
    small
}

/// Each variant as an image file, which says what it is.
fn files(
    raw: &DynamicImage,
    capture: &Capture,
    recipe: &Recipe,
    id: SampleId,
) -> Result<Vec<(Variant, Bytes)>, FormatError> {
    let Model { card, version, .. } = &*recipe.model;
    let comment = format!(
        "Synthetic {}, of no real person. generator=ridgesmith model={} model_version={version} seed={} finger={} impression={}",
        card.modality, card.name, id.seed, id.finger, id.impression
    );
    let metadata = Metadata { ppi: Some(recipe.frame.ppi()), comment: Some(comment) };
    let file = |&variant: &Variant| {
        let image = match variant {
            Variant::Raw => raw,
            Variant::Mask => &capture.mask.clone().into(),
            Variant::Enhanced(pipeline) => {
                &enhance::apply(raw, &capture.mask, card.modality, pipeline, &recipe.settings).into()
            }
        };
        // Boxing drops the encoder's spare capacity, which a cache would hold without counting it.
        Ok((variant, formats::encode(image, recipe.format, &metadata)?.into_boxed_slice().into()))
    };
    recipe.variants.iter().map(file).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{Options, Request};
    use crate::runtime::{Catalog, Device};
    use crate::types::Modality;

    #[test]
    fn a_sample_is_the_same_alone_and_anywhere_in_a_padded_batch() {
        let options = Options { seed: Some(3), count: Some(3), ..Options::default() };
        let request = Request::new(Modality::Fingerprint, options, &Catalog::load(None).unwrap()).unwrap();
        let orders = [0, 1, 2].map(|index| (&**request.recipe(), request.sample(index)));
        let pipeline = |batch| Pipeline::new(Runtime::load(Device::Cpu).unwrap(), batch, Fingertips::new(1));
        let mut single = pipeline(1);
        let alone: Vec<Sample> = orders.chunks(1).flat_map(|order| single.make(order).unwrap()).collect();
        let mut batched = pipeline(4);
        assert!(batched.make(&orders).unwrap() == alone);
        assert!(batched.make(&orders[2..]).unwrap() == alone[2..]);
    }
}
