//! Checkpoints: a safetensors file with a run's tensors, and a JSON header in its metadata.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

use super::TrainError;
use super::error::at;
use super::export::Blueprint;
use super::network::{Named, Network, Parameter, values};
use super::recipe::Recipe;
use super::tensor_file::TensorFile;
use crate::onnx::Card;

/// The version of the format. It changes whenever a header or a tensor changes its meaning.
const FORMAT: u32 = 1;
const FORMAT_KEY: &str = "ridgesmith.format";
const HEADER_KEY: &str = "ridgesmith.header";
/// What comes before the names of the weights to export: the running average of the generator's.
pub const AVERAGE: &str = "average.";

/// What a checkpoint holds beside its tensors.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Header {
    /// The steps taken so far.
    pub step: u64,
    /// The run's options.
    pub recipe: Recipe,
    /// A hash of the training data.
    pub data_digest: String,
    /// The generator's architecture.
    pub blueprint: Blueprint,
    /// The card that an export starts from.
    pub card: Card,
}

/// A run, frozen between two steps. It needs no random state, because each step derives its own.
#[derive(Debug)]
pub struct Checkpoint {
    /// Everything but the tensors.
    pub header: Header,
    /// Weights and optimiser state, all in single precision.
    pub tensors: Named,
}

impl Checkpoint {
    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let floats: Vec<Vec<f32>> = self.tensors.values().map(values).collect();
        let views = self.tensors.iter().zip(&floats).map(|((name, tensor), floats)| {
            let shape = tensor.size().iter().map(|&length| length as usize).collect();
            (name, TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(floats)).expect("a whole tensor"))
        });
        let header = serde_json::to_string(&self.header).expect("a header is plain data");
        let metadata = HashMap::from([(FORMAT_KEY.into(), FORMAT.to_string()), (HEADER_KEY.into(), header)]);
        safetensors::serialize(views, Some(metadata)).expect("whole tensors with distinct names")
    }

    /// Reads a checkpoint onto the CPU.
    pub fn read(path: &Path) -> Result<Checkpoint, TrainError> {
        let refuse = |why: &dyn Display| TrainError::Checkpoint(format!("{}: {why}", path.display()));
        let bytes = std::fs::read(path).map_err(at(path))?;
        let TensorFile { metadata, tensors } = TensorFile::parse(&bytes).map_err(|cause| refuse(&cause))?;
        let entry = |key| metadata.get(key).ok_or_else(|| refuse(&"it was not written by ridgesmith-train"));
        let format = entry(FORMAT_KEY)?;
        if *format != FORMAT.to_string() {
            return Err(refuse(&format!("it has format {format}, and this release reads format {FORMAT}")));
        }
        let header = serde_json::from_str(entry(HEADER_KEY)?).map_err(|cause| refuse(&cause))?;
        Ok(Checkpoint { header, tensors })
    }

    /// Only what an export needs.
    pub fn snapshot(&self) -> Checkpoint {
        let exported = self.tensors.iter().filter(|(name, _)| name.starts_with(AVERAGE));
        let tensors = exported.map(|(name, tensor)| (name.clone(), tensor.shallow_clone())).collect();
        Checkpoint { header: self.header.clone(), tensors }
    }

    /// The weights to export, by the network's own names for them.
    pub fn average(&self, network: &impl Network, device: Device) -> Result<Named, TrainError> {
        let find = |Parameter { name, shape, .. }| {
            let tensor = self.tensor(&format!("{AVERAGE}{name}"), &shape)?;
            Ok((name, tensor.to_device(device)))
        };
        network.parameters().into_iter().map(find).collect()
    }

    /// The tensor of that name, which must have that shape.
    fn tensor(&self, name: &str, shape: &[i64]) -> Result<&Tensor, TrainError> {
        let found = self.tensors.get(name).filter(|tensor| tensor.size() == shape);
        found.ok_or_else(|| TrainError::Checkpoint(format!("it has no tensor {name} of shape {shape:?}")))
    }

    /// Overwrites each tensor of a trainer's `state` with the saved one.
    pub fn restore(&self, state: Named) -> Result<(), TrainError> {
        for (name, mut tensor) in state {
            tensor.copy_(self.tensor(&name, &tensor.size())?);
        }
        Ok(())
    }
}
