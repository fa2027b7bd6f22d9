//! Reading safetensors files.

use std::collections::HashMap;

use safetensors::{Dtype, SafeTensors};
use tch::{Kind, Tensor};

use super::network::Named;

/// The contents of a file, on the CPU and in single precision.
#[derive(Debug)]
pub struct TensorFile {
    /// The text in its header.
    pub metadata: HashMap<String, String>,
    /// Its tensors.
    pub tensors: Named,
}

impl TensorFile {
    /// Parses a file's bytes, or says what is wrong with them.
    pub fn parse(bytes: &[u8]) -> Result<TensorFile, String> {
        let damaged = |cause| format!("it is not a whole safetensors file ({cause})");
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let mut tensors = Named::new();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(damaged)?.iter() {
            let kind = match view.dtype() {
                Dtype::F32 => Kind::Float,
                Dtype::F16 => Kind::Half,
                Dtype::BF16 => Kind::BFloat16,
                other => return Err(format!("{name} holds {other:?}, and not F32, F16 or BF16")),
            };
            let shape: Vec<i64> = view.shape().iter().map(|&length| length as i64).collect();
            let tensor = Tensor::f_from_data_size(view.data(), &shape, kind);
            let tensor = tensor.map_err(|_| format!("{name} has the impossible shape {shape:?}"))?;
            tensors.insert(name.into(), tensor.to_kind(Kind::Float));
        }
        Ok(TensorFile { metadata: header.metadata().clone().unwrap_or_default(), tensors })
    }
}
