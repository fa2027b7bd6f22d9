//! Making samples: draw the picture, enhance it, encode it.

use std::sync::{Arc, Weak};

use image::DynamicImage;

use super::artist::{Artist, Drawing, Order};
use super::fingertips::Fingertips;
use super::metrics::Stage;
use super::{Facts, GenerateError, Recipe, Sample, Variant};
use crate::enhance;
use crate::formats::{self, FormatError, Metadata};
use crate::runtime::{Model, Runtime};
use crate::types::Modality;

/// One worker's means of making samples.
pub(super) struct Pipeline {
    runtime: Runtime,
    batch: usize,
    fingertips: Fingertips,
    /// Each is opened when it is first needed. After a reload, two models may have one name.
    artists: Vec<(Weak<Model>, Artist)>,
}

impl Pipeline {
    pub fn new(runtime: Runtime, batch: usize, fingertips: Fingertips) -> Pipeline {
        Pipeline { runtime, batch, fingertips, artists: vec![] }
    }

    /// Makes from one sample up to a batch of them. Their recipes batch with each other.
    pub fn make(&mut self, orders: &[Order]) -> Result<Vec<Sample>, GenerateError> {
        let model = &orders[0].0.model;
        let drawings = self.artist(model)?.draw(orders).map_err(|cause| GenerateError::of(model, cause))?;
        let samples = orders.iter().zip(drawings).map(|((recipe, _), drawing)| finish(drawing, recipe));
        samples.collect::<Result<_, _>>().map_err(|cause| GenerateError::of(model, cause))
    }

    /// The model, opened if this is its first use.
    pub fn artist(&mut self, model: &Arc<Model>) -> Result<&mut Artist, GenerateError> {
        self.artists.retain(|(known, _)| known.strong_count() > 0);
        let place = self.artists.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(model));
        Ok(match place {
            Some(place) => &mut self.artists[place].1,
            None => {
                let artist = self.open(model)?;
                &mut self.artists.push_mut((Arc::downgrade(model), artist)).1
            }
        })
    }

    /// Checks that a fresh session of the model runs.
    pub fn check(&self, model: &Model) -> Result<(), GenerateError> {
        self.open(model).map(drop)
    }

    fn open(&self, model: &Model) -> Result<Artist, GenerateError> {
        Artist::new(&self.runtime, model, self.batch, &self.fingertips)
            .map_err(|cause| GenerateError::of(model, cause))
    }
}

/// Makes each variant into a file, which says what it is.
fn finish(Drawing { raw, mask, mut facts }: Drawing, recipe: &Recipe) -> Result<Sample, FormatError> {
    let (metadata, modality) = (metadata(&facts, recipe), recipe.model.card.modality);
    let mask = || mask.as_ref().expect("a drawing has the mask that its variants need");
    let truth = || facts.truth.as_ref().expect("a drawing has the truth that its variants need");
    let file = |&variant: &Variant| {
        let encode = |image: &DynamicImage| {
            Stage::Encode.time(|| formats::encode(image, recipe.format_of(variant), &metadata))
        };
        let file = match variant {
            Variant::Raw => encode(&raw),
            Variant::Mask => encode(&mask().clone().into()),
            Variant::Enhanced(pipeline) => {
                let apply = || enhance::apply(&raw, mask(), modality, pipeline, &recipe.settings);
                encode(&Stage::Enhance.time(apply).into())
            }
            Variant::Minutiae(template) => {
                template.encode(&truth().minutiae, [facts.width, facts.height], &metadata)
            }
        };
        // Boxing drops the encoder's spare capacity, which a cache would hold without counting it.
        Ok((variant, file?.into_boxed_slice().into()))
    };
    let files = recipe.variants.iter().map(file).collect::<Result<_, FormatError>>()?;
    facts.truth.take_if(|_| !recipe.truth);
    Ok(Sample { facts, files })
}

/// What each of a sample's files says about itself.
fn metadata(&Facts { id, ppi, .. }: &Facts, recipe: &Recipe) -> Metadata {
    let Model { card, version, .. } = &*recipe.model;
    // No real print goes into a guided identity. A latent model could repeat one that it was trained on.
    let origin = if recipe.is_guided() { ", of no real person" } else { "" };
    let finger = id.finger.map_or("unknown".into(), |finger| finger.to_string());
    let comment = format!(
        "Synthetic {}{origin}. generator=ridgesmith model={} model_version={version} seed={} finger={finger} impression={}",
        card.modality, card.name, id.seed, id.impression
    );
    let contactless = card.modality == Modality::Fingerphoto;
    Metadata { ppi, comment: Some(comment), finger: id.finger, contactless }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{Options, Request};
    use crate::runtime::{Catalog, Device};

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
