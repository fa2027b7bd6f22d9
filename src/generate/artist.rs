//! The two ways to a raw picture: grow, capture and render a finger, or turn a seed into `z`.

use image::{DynamicImage, GrayImage};

use super::fingertips::Fingertips;
use super::metrics::Stage;
use super::{Facts, Frame, Recipe, SampleId, Variant, mask};
use crate::capture::{self, Capture, Shot};
use crate::identity::Fingertip;
use crate::imaging::resized;
use crate::onnx::Generator;
use crate::runtime::{LatentRenderer, Model, Renderer, Runtime, RuntimeError};

/// One sample to make.
pub(super) type Order<'a> = (&'a Recipe, SampleId);

/// A sample before it is enhanced and encoded.
pub(super) struct Drawing {
    pub raw: DynamicImage,
    /// Left out if it would have to be searched for, and no variant needs it.
    pub mask: Option<GrayImage>,
    pub facts: Facts,
}

/// An open model.
pub(super) enum Artist {
    Guided(Renderer, Fingertips),
    Latent(LatentRenderer),
}

impl Artist {
    pub fn new(
        runtime: &Runtime,
        model: &Model,
        batch: usize,
        fingertips: &Fingertips,
    ) -> Result<Artist, RuntimeError> {
        Ok(match model.card.generator {
            Generator::Guided => Artist::Guided(Renderer::new(runtime, model, batch)?, fingertips.clone()),
            Generator::Latent { .. } => Artist::Latent(LatentRenderer::new(runtime, model, batch)?),
        })
    }

    /// Draws from one order up to a batch of them, whose recipes batch with each other.
    pub fn draw(&mut self, orders: &[Order]) -> Result<Vec<Drawing>, RuntimeError> {
        match self {
            Artist::Guided(renderer, fingertips) => guided(renderer, fingertips, orders),
            Artist::Latent(renderer) => latent(renderer, orders),
        }
    }
}

fn guided(
    renderer: &mut Renderer,
    fingertips: &Fingertips,
    orders: &[Order],
) -> Result<Vec<Drawing>, RuntimeError> {
    let frame = orders[0].0.frame;
    let grow_and_take = |&(recipe, id): &Order| {
        let finger = id.finger.expect("a guided model knows every finger");
        let fingertip = Stage::Grow.time(|| fingertips.grow(id.seed, finger, recipe.pattern));
        (fingertip.pattern, Stage::Capture.time(|| take(&fingertip, recipe, id)))
    };
    let (patterns, captures): (Vec<_>, Vec<_>) = orders.iter().map(grow_and_take).unzip();
    let pictures = Stage::Render.time(|| renderer.render(frame.rendered_side(), &captures))?;

    let mut drawings = Vec::with_capacity(orders.len());
    for (((&order, pattern), capture), picture) in orders.iter().zip(patterns).zip(captures).zip(pictures) {
        let (raw, Capture { mask, skin_tone, conditions, truth, .. }) =
            (shrink(picture, frame.side()), capture);
        let facts =
            Facts { pattern: Some(pattern), skin_tone, conditions, truth, ..plain_facts(order, &raw) };
        drawings.push(Drawing { raw, mask: Some(mask), facts });
    }
    Ok(drawings)
}

fn latent(renderer: &mut LatentRenderer, orders: &[Order]) -> Result<Vec<Drawing>, RuntimeError> {
    let keys: Vec<_> = orders.iter().map(|(_, id)| (id.seed, id.finger)).collect();
    let psi = orders[0].0.truncation.unwrap_or(Recipe::NO_TRUNCATION);
    let pictures = Stage::Render.time(|| renderer.render(&keys, psi))?;
    let drawing = |(&order, raw): (&Order, DynamicImage)| {
        let Recipe { model, variants, .. } = order.0;
        let needs_mask = variants.iter().any(|&variant| variant != Variant::Raw);
        let (mask, finger_found) = needs_mask.then(|| mask::from_pixels(&raw, model.card.modality)).unzip();
        Drawing { facts: Facts { finger_found, ..plain_facts(order, &raw) }, raw, mask }
    };
    Ok(orders.iter().zip(pictures).map(drawing).collect())
}

/// What is known of any picture.
fn plain_facts((recipe, id): Order, raw: &DynamicImage) -> Facts {
    Facts {
        id,
        width: raw.width(),
        height: raw.height(),
        ppi: recipe.frame.ppi(),
        pattern: None,
        skin_tone: None,
        conditions: Default::default(),
        truncation: recipe.truncation,
        finger_found: None,
        truth: None,
    }
}

/// Presses or photographs the finger.
fn take(fingertip: &Fingertip, recipe: &Recipe, id: SampleId) -> Capture {
    let Recipe { quality, skin_tone, .. } = *recipe;
    let (fixed, truth) = (recipe.fixed.clone(), recipe.needs_truth());
    let shot = Shot { impression: id.impression, quality, skin_tone, fixed, truth };
    match recipe.frame {
        Frame::Print(size) => capture::print(fingertip, &shot, size),
        Frame::Photo => capture::photo(fingertip, &shot),
        Frame::Latent { .. } => unreachable!("only latent models have that frame"),
    }
}

/// At 200 ppi a ridge period is under four pixels, and Lanczos keeps more of it than softer filters do.
fn shrink(picture: DynamicImage, side: u32) -> DynamicImage {
    if picture.width() == side { picture } else { resized(&picture, [side; 2]) }
}
