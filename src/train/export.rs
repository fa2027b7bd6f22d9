//! Turning a checkpoint into an ONNX model, and proving that the model draws what the network does.

use serde::{Deserialize, Serialize};
use tch::Tensor;

use super::TrainError;
use super::calibration::calibrated;
use super::checkpoint::Checkpoint;
use super::dcgan::Dcgan;
use super::guided::Renderer;
use super::network::{Named, Network, Port, Recorder, Torch, values};
use super::stylegan::StyleGan;
use crate::imaging::Random;
use crate::onnx::{Card, Generator, Storage};
use crate::runtime::{Device, Input, Output, Runtime, RuntimeError, Session};

/// One step of an 8-bit image, in the graph's range of -1 to 1.
const GREY_LEVEL: f64 = 2.0 / 255.0;

/// The architecture of a generator.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Blueprint {
    /// A renderer of guides.
    Guided(Renderer),
    /// The generator of EADC-GAN or ADC-GAN.
    Dcgan(Dcgan),
    /// The generator of StyleGAN2 or StyleGAN3.
    StyleGan(StyleGan),
}

impl Blueprint {
    /// How a card describes it. A latent generator's pictures have that resolution, if it is known.
    pub fn on_card(&self, ppi: Option<u32>) -> Generator {
        match self {
            Blueprint::Guided(_) => Generator::Guided,
            Blueprint::Dcgan(Dcgan { signature, .. }) | Blueprint::StyleGan(StyleGan { signature, .. }) => {
                signature.on_card(ppi)
            }
        }
    }
}

/// The bytes of an ONNX file with the checkpoint's averaged generator and its card.
pub fn export(checkpoint: &Checkpoint, storage: Storage) -> Result<Vec<u8>, TrainError> {
    let model = match &checkpoint.header.blueprint {
        Blueprint::Guided(renderer) => export_network(renderer, checkpoint, storage),
        Blueprint::Dcgan(generator) => export_network(generator, checkpoint, storage),
        Blueprint::StyleGan(generator) => export_network(generator, checkpoint, storage),
    };
    calibrated(model?, &checkpoint.header.blueprint)
}

fn export_network(
    network: &impl Network,
    checkpoint: &Checkpoint,
    storage: Storage,
) -> Result<Vec<u8>, TrainError> {
    to_onnx(network, checkpoint.average(network, tch::Device::Cpu)?, &checkpoint.header.card, storage)
}

/// The bytes of an ONNX file that has been seen to draw what the network does with these weights.
pub fn to_onnx(
    network: &impl Network,
    weights: Named,
    card: &Card,
    storage: Storage,
) -> Result<Vec<u8>, TrainError> {
    let model = Recorder::record(network, &weights, storage).into_model(card);
    check(network, weights, &model, storage)?;
    Ok(model)
}

/// Compares the model in ONNX Runtime with the network in libtorch.
fn check(network: &impl Network, weights: Named, model: &[u8], storage: Storage) -> Result<(), TrainError> {
    let probe = network.probe(&mut Random::new("export check", &[]));
    let expected = network.draw(&Torch::new(weights), &probe);

    let output = run(&mut Runtime::load(Device::Cpu)?.session(model)?, &network.inputs(), &probe)?.remove(0);
    if output.shape != shape(&expected) {
        return Err(TrainError::Unfaithful(f64::INFINITY));
    }

    let error = (Tensor::from_slice(&output.values) - expected.reshape(-1)).abs().max().double_value(&[]);
    let tolerance = match storage {
        Storage::Full => GREY_LEVEL / 50.0,
        Storage::Half => GREY_LEVEL,
    };
    // A StyleGAN's output is not clipped, and rounding errors grow with its range.
    let range = expected.abs().max().double_value(&[]).max(1.0);
    if error.is_nan() || error > tolerance * range {
        return Err(TrainError::Unfaithful(error));
    }
    tracing::info!("the export matches the network to {:.4} grey levels", error / GREY_LEVEL);
    Ok(())
}

/// What ONNX Runtime makes of a tensor for each port.
pub fn run(session: &mut Session, ports: &[Port], tensors: &[Tensor]) -> Result<Vec<Output>, RuntimeError> {
    let arrays: Vec<_> = tensors.iter().map(|tensor| (shape(tensor), values(tensor))).collect();
    let inputs =
        ports.iter().zip(&arrays).map(|(port, (shape, values))| Input { name: port.name, shape, values });
    session.run_all(&inputs.collect::<Vec<_>>())
}

fn shape(tensor: &Tensor) -> Vec<usize> {
    tensor.size().iter().map(|&length| length as usize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::guided::tests::renderer;
    use crate::train::network::Weights;
    use crate::train::provenance::bare_card;
    use crate::types::Modality;

    #[test]
    fn the_check_passes_a_true_export_and_fails_one_with_a_wrong_layer() {
        for modality in [Modality::Fingerprint, Modality::Fingerphoto] {
            let (network, mut random) = (renderer(modality), Random::new("test", &[]));
            let weights = Weights::new(network.parameters(), &mut random, tch::Device::Cpu);
            let flat = &weights.flat + Tensor::from_slice(&random.noise(weights.flat.numel())) * 0.03;
            let card = bare_card("test".into(), modality, Generator::Guided, String::new());
            for storage in [Storage::Full, Storage::Half] {
                let model = Recorder::record(&network, &weights.split("", &flat), storage).into_model(&card);
                check(&network, weights.split("", &flat), &model, storage).unwrap();

                let mut wrong = weights.split("", &flat);
                wrong.insert("block1.weight".into(), wrong["block1.weight"].transpose(2, 3));
                assert!(matches!(check(&network, wrong, &model, storage), Err(TrainError::Unfaithful(_))));
            }
        }
    }
}
