//! Turning a checkpoint into an ONNX model, and proving that the model draws what the network does.

use serde::{Deserialize, Serialize};
use tch::Tensor;

use super::TrainError;
use super::checkpoint::{AVERAGE, Checkpoint};
use super::guided::Renderer;
use super::network::{Named, Network, Recorder, Torch, values};
use crate::imaging::Random;
use crate::onnx::Storage;
use crate::runtime::{Device, Input, Runtime};

/// One step of an 8-bit image, in the graph's range of -1 to 1.
const GREY_LEVEL: f64 = 2.0 / 255.0;

/// The architecture of a generator.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Blueprint {
    /// A renderer of guides.
    Guided(Renderer),
}

/// The bytes of an ONNX file with the checkpoint's averaged generator and its card.
pub fn export(checkpoint: &Checkpoint, storage: Storage) -> Result<Vec<u8>, TrainError> {
    match &checkpoint.header.blueprint {
        Blueprint::Guided(renderer) => export_network(renderer, checkpoint, storage),
    }
}

fn export_network(
    network: &impl Network,
    checkpoint: &Checkpoint,
    storage: Storage,
) -> Result<Vec<u8>, TrainError> {
    let mut weights = Named::new();
    for parameter in network.parameters() {
        let tensor = checkpoint.tensor(&format!("{AVERAGE}{}", parameter.name), &parameter.shape)?;
        weights.insert(parameter.name, tensor.to_device(tch::Device::Cpu));
    }
    let model = Recorder::record(network, &weights, storage).into_model(&checkpoint.header.card);
    check(network, weights, &model, storage)?;
    Ok(model)
}

/// Compares the model in ONNX Runtime with the network in libtorch.
fn check(network: &impl Network, weights: Named, model: &[u8], storage: Storage) -> Result<(), TrainError> {
    let probe = network.probe(&mut Random::new("export check", &[]));
    let expected = network.draw(&Torch(weights), &probe);

    let shape = |tensor: &Tensor| tensor.size().iter().map(|&length| length as usize).collect::<Vec<_>>();
    let arrays: Vec<_> = probe.iter().map(|tensor| (shape(tensor), values(tensor))).collect();
    let ports = network.inputs();
    let inputs =
        ports.iter().zip(&arrays).map(|(port, (shape, values))| Input { name: port.name, shape, values });
    let output = Runtime::load(Device::Cpu)?.session(model)?.run(&inputs.collect::<Vec<_>>())?;
    if output.shape != shape(&expected) {
        return Err(TrainError::Unfaithful(f64::INFINITY));
    }

    let error = (Tensor::from_slice(&output.values) - expected.reshape(-1)).abs().max().double_value(&[]);
    let tolerance = match storage {
        Storage::Full => GREY_LEVEL / 50.0,
        Storage::Half => GREY_LEVEL,
    };
    if error.is_nan() || error > tolerance {
        return Err(TrainError::Unfaithful(error));
    }
    tracing::info!("the export matches the network to {:.4} grey levels", error / GREY_LEVEL);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::guided::tests::renderer;
    use crate::train::network::Weights;
    use crate::train::provenance::default_card;
    use crate::train::recipe::Preset;

    #[test]
    fn the_check_passes_a_true_export_and_fails_one_with_a_wrong_layer() {
        for preset in [Preset::GuidedPrint, Preset::GuidedPhoto] {
            let (network, mut random) = (renderer(preset.modality()), Random::new("test", &[]));
            let weights = Weights::new(network.parameters(), &mut random, tch::Device::Cpu);
            let flat = &weights.flat + Tensor::from_slice(&random.noise(weights.flat.numel())) * 0.03;
            let card = default_card(preset, String::new(), 1);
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
