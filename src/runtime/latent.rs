//! Running a latent model: seeds and fingers in, 8-bit pictures out.

use std::f64::consts::TAU;

use image::DynamicImage;

use super::contract::{PictureShape, Signature};
use super::pixels::pictures;
use super::{Input, Model, Runtime, RuntimeError, Session};
use crate::imaging::Random;
use crate::types::{Finger, Seed};

/// The `z` of a seed and a finger: standard normal values, with the same bits on every machine.
pub fn latent_vector(seed: Seed, finger: Option<Finger>, length: usize) -> Vec<f32> {
    let mut random = Random::new("latent", &[seed.get(), finger.map_or(0, Finger::code).into()]);
    // Above 0, for the logarithm. With 53 bits the tails reach 8.5 deviations.
    let mut unit = || ((random.bits() >> 11) + 1) as f64 / (1u64 << 53) as f64;
    // The Box-Muller transform.
    let pair = |_| {
        let (radius, angle) = ((-2.0 * libm::log(unit())).sqrt(), TAU * unit());
        [libm::cos(angle), libm::sin(angle)].map(|share| (radius * share) as f32)
    };
    (0..length).flat_map(pair).take(length).collect()
}

/// A latent model's session.
#[derive(Debug)]
pub struct LatentRenderer {
    session: Session,
    signature: Signature,
    picture: PictureShape,
    classes: Vec<Finger>,
    batch: usize,
}

impl LatentRenderer {
    /// Opens the model and tries it once. As with a [`Renderer`](super::Renderer), every run is padded to
    /// `batch` pictures, unless the graph fixes another number.
    ///
    /// # Panics
    /// If the model is a guided one.
    pub fn new(runtime: &Runtime, model: &Model, batch: usize) -> Result<LatentRenderer, RuntimeError> {
        let (signature, picture) = model.latent.expect("the model is a latent one");
        let (session, classes) = (runtime.open(&model.files)?, model.card.generator.classes().into());
        let batch = signature.batch.unwrap_or(batch);
        let mut renderer = LatentRenderer { session, signature, picture, classes, batch };
        renderer.render(&[(Seed::from(0), renderer.classes.first().copied())], 1.0)?;
        Ok(renderer)
    }

    /// A picture for each seed and finger. `psi` goes unused if the graph has no truncation.
    pub fn render(
        &mut self,
        orders: &[(Seed, Option<Finger>)],
        psi: f32,
    ) -> Result<Vec<DynamicImage>, RuntimeError> {
        let [channels, height, width] = self.picture;
        let expected = [self.batch, channels, height, width];
        let mut drawn = Vec::with_capacity(orders.len());
        for orders in orders.chunks(self.batch) {
            // Padding repeats the orders, since a graph that normalises `z` would divide zeros by zero.
            let padded = orders.iter().cycle().take(self.batch);
            let class = |finger| self.classes.iter().position(|&class| Some(class) == finger).unwrap_or(0);
            let rows: Vec<_> = padded.map(|&(seed, finger)| (seed, finger, class(finger))).collect();
            drawn.extend(run(&mut self.session, self.signature, &rows, psi, |shape, values| match values
                .iter()
                .fold(false, |any, value| any | value.is_nan())
            {
                true => Err(RuntimeError::NotANumber),
                false => pictures(shape, values, expected, orders.len()),
            })??);
        }
        Ok(drawn)
    }
}

/// The shape of what a graph returns for one batch.
pub(super) fn output_shape(mut session: Session, signature: Signature) -> Result<Vec<usize>, RuntimeError> {
    let rows = vec![(Seed::from(0), None, 0); signature.batch.unwrap_or(1)];
    run(&mut session, signature, &rows, 1.0, |shape, _| shape.to_vec())
}

/// Runs the graph on rows of a seed, a finger and the finger's place in `c`.
fn run<T>(
    session: &mut Session,
    Signature { z, classes, truncation, .. }: Signature,
    rows: &[(Seed, Option<Finger>, usize)],
    psi: f32,
    read: impl FnOnce(&[usize], &[f32]) -> T,
) -> Result<T, RuntimeError> {
    let noise: Vec<f32> = rows.iter().flat_map(|&(seed, finger, _)| latent_vector(seed, finger, z)).collect();
    let one_hot = |&(_, _, class): &_| (0..classes).map(move |place| f32::from(place == class));
    let labels: Vec<f32> = rows.iter().flat_map(one_hot).collect();
    let (z_shape, c_shape, psi) = ([rows.len(), z], [rows.len(), classes], [psi]);
    let mut inputs = vec![Input { name: "z", shape: &z_shape, values: &noise }];
    inputs.extend((classes > 0).then_some(Input { name: "c", shape: &c_shape, values: &labels }));
    inputs.extend(truncation.then_some(Input { name: "psi", shape: &[1], values: &psi }));
    session.run_with(&inputs, read)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn z_has_the_same_bits_on_every_machine() {
        // From the Python in docs/models.md.
        assert_eq!(
            latent_vector(7.into(), Some(Finger::RightIndex), 3),
            [0.43231186, -0.42522728, -0.65464574]
        );
    }

    #[test]
    fn z_follows_the_normal_distribution_into_its_tails() {
        let mut values: Vec<f32> =
            (0..2_000).flat_map(|seed| latent_vector(seed.into(), None, 101)).collect();
        values.sort_by(f32::total_cmp);
        let count = values.len() as f64;
        let normal = |value: f32| 0.5 * libm::erfc(-f64::from(value) / std::f64::consts::SQRT_2);
        let gaps =
            values.iter().enumerate().map(|(rank, &value)| (normal(value) - rank as f64 / count).abs());
        // Kolmogorov and Smirnov's bound at the 1% level.
        assert!(gaps.fold(0.0, f64::max) < 1.63 / count.sqrt());
        assert!(values[0] < -4.0 && values[values.len() - 1] > 4.0);
    }
}
