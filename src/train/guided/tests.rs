//! Tests that span the guided trainer's parts.

use std::f32::consts::TAU;

use tch::{Device, Tensor};

use super::Renderer;
use super::corpus::Corpus;
use super::example::Example;
use super::look::Look;
use super::patches::{Batch, Patches};
use crate::guide::CELL;
use crate::imaging::{Plane, Random};
use crate::train::network::{Network, Torch, Weights, values};
use crate::types::{Modality, Ppi};

/// A small renderer with a made-up look.
pub fn renderer(modality: Modality) -> Renderer {
    Renderer {
        modality,
        width: 16,
        blocks: 2,
        look: Look { paper: 0.95, ink: 0.3, contrast: 0.2, grain: 0.04 },
    }
}

fn untrained(renderer: &Renderer, inputs: &[Tensor]) -> Tensor {
    let weights = Weights::new(renderer.parameters(), &mut Random::new("test", &[]), Device::Cpu);
    let mut named = weights.split("", &weights.flat);
    let _ = named.get_mut("head.weight").unwrap().zero_();
    renderer.draw(&Torch::new(named), inputs)
}

#[test]
fn an_untrained_renderer_draws_enlarged_tone_plus_ridges_less_marks() {
    for modality in [Modality::Fingerprint, Modality::Fingerphoto] {
        let renderer = renderer(modality);
        let inputs = renderer.probe(&mut Random::new("test", &[]));
        let drawn = untrained(&renderer, &inputs);
        assert!(drawn.allclose(&renderer.plain(&inputs[0], &inputs[1]), 0.0, 1e-5, false));

        let plane = |batch: &Tensor, channel| {
            Plane::new(batch.size()[3] as usize, values(&batch.get(1).get(channel)))
        };
        let last = drawn.size()[1] - 1;
        let tint = if last == 0 { 1.0 } else { 1.06 };
        let detail =
            plane(&inputs[0], 0).zip(&plane(&inputs[0], 1), |ridge, mark| 0.2 * (ridge - tint * mark));
        let expected = plane(&inputs[1], last).enlarge(CELL).zip(&detail, |tone, detail| match modality {
            Modality::Fingerprint => 0.95 - (0.3 * tone + detail).max(0.0),
            Modality::Fingerphoto => tone + detail,
        });
        let errors =
            plane(&drawn, last).zip(&expected, |drawn, level| drawn - (2.0 * level.clamp(0.0, 1.0) - 1.0));
        assert!(errors.values().iter().all(|error| error.abs() < 1e-5), "{modality}");
    }
}

/// Patches of two images with clean stripes on the left and blank paper on the right.
fn stripes(modality: Modality) -> Patches {
    let example = |ridged_width: usize| {
        let wave = |x: usize, y: usize| ((0.8 * x as f32 + 0.6 * y as f32) * TAU / 9.5).sin();
        let level = |x, y| if x < ridged_width { 0.55 + 0.2 * wave(x, y) } else { 0.9 };
        Example::new(Plane::from_fn(320, 200, level).to_grey().into(), Ppi::STANDARD, modality).unwrap()
    };
    let examples = vec![example(220), example(160)];
    let look = Look::of_set(&[examples[0].look, examples[1].look]).unwrap();
    Patches::new(Corpus { modality, examples, look }, Device::Cpu)
}

#[test]
fn the_look_of_known_stripes_is_found() {
    let Look { paper, ink, contrast, .. } = stripes(Modality::Fingerprint).corpus.look;
    let errors = [paper - 0.9, ink - 0.35, contrast - 0.2];
    assert!(errors.iter().all(|error| error.abs() < 0.025), "{errors:?}");
}

#[test]
fn guides_and_pictures_are_turned_and_scaled_alike() {
    for modality in [Modality::Fingerprint, Modality::Fingerphoto] {
        let patches = stripes(modality);
        let Batch { inputs, real } = patches.batch(200, &mut Random::new("test", &[]));
        let plain =
            Renderer { look: patches.corpus.look, ..renderer(modality) }.plain(&inputs[0], &inputs[1]);
        // A guide that was turned otherwise than its picture would be out by about 0.3.
        let worst = (plain - real).abs().flatten(1, -1).mean_dim(1, false, None).max().double_value(&[]);
        assert!(worst < 0.12, "{modality}: {worst}");

        let contrast = inputs[1].select(1, -2).flatten(1, -1);
        let ridged = values(&contrast.gt(0.25).mean_dim(1, false, tch::Kind::Float));
        let elsewhere = ridged.iter().filter(|&&share| share < 0.9).count();
        assert!((25..65).contains(&elsewhere), "{modality}: {elsewhere} of 200 patches are not all ridges");
    }
}
