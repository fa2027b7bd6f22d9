//! Tests that span the guided trainer's parts.

use tch::{Device, Tensor};

use super::Renderer;
use super::look::Look;
use crate::guide::CELL;
use crate::imaging::{Plane, Random};
use crate::train::network::{Network, Torch, Weights, values};
use crate::types::Modality;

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
    renderer.draw(&Torch(named), inputs)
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
        let detail = plane(&inputs[0], 0).zip(&plane(&inputs[0], 1), |ridge, mark| 0.2 * (ridge - mark));
        let expected = plane(&inputs[1], last).enlarge(CELL).zip(&detail, |tone, detail| match modality {
            Modality::Fingerprint => 0.95 - (0.3 * tone + detail).max(0.0),
            Modality::Fingerphoto => tone + detail,
        });
        let errors =
            plane(&drawn, last).zip(&expected, |drawn, level| drawn - (2.0 * level.clamp(0.0, 1.0) - 1.0));
        assert!(errors.values().iter().all(|error| error.abs() < 1e-5), "{modality}");
    }
}
