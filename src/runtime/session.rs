//! Running graphs.

use std::sync::{Arc, Mutex, PoisonError};

use ort::value::{DynValue, TensorRef};

use super::RuntimeError;
use crate::onnx::int8::HEADROOM;

/// A named tensor for a graph. It is borrowed, not copied.
#[derive(Debug, Clone, Copy)]
pub struct Input<'a> {
    /// The graph's name for it.
    pub name: &'a str,
    /// Its dimensions, outermost first.
    pub shape: &'a [usize],
    /// Its values, in row-major order.
    pub values: &'a [f32],
}

/// One of a graph's outputs.
#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    /// Its dimensions, outermost first.
    pub shape: Vec<usize>,
    /// Its values, in row-major order.
    pub values: Vec<f32>,
}

/// One graph, ready to run.
#[derive(Debug)]
pub struct Session {
    pub(super) graph: ort::session::Session,
    /// For an int8 form that can run out of [`HEADROOM`], the graph that it was made from.
    pub(super) exact: Option<Arc<Mutex<ort::session::Session>>>,
}

impl From<ort::session::Session> for Session {
    fn from(graph: ort::session::Session) -> Session {
        Session { graph, exact: None }
    }
}

impl Session {
    /// Runs the graph, and returns a copy of its first output.
    pub fn run(&mut self, inputs: &[Input]) -> Result<Output, RuntimeError> {
        self.run_with(inputs, |shape, values| Output { shape: shape.to_vec(), values: values.to_vec() })
    }

    /// Runs the graph, and returns a copy of every output.
    pub fn run_all(&mut self, inputs: &[Input]) -> Result<Vec<Output>, RuntimeError> {
        let outputs = self.graph.run(tensors(inputs)?)?;
        let copy =
            |output| lend(&output, |shape, values| Output { shape: shape.into(), values: values.into() });
        outputs.into_iter().map(|(_, output)| copy(output)).collect()
    }

    /// Runs the graph, and lends `read` the shape and the values of its first output.
    pub fn run_with<T>(
        &mut self,
        inputs: &[Input],
        read: impl FnOnce(&[usize], &[f32]) -> T,
    ) -> Result<T, RuntimeError> {
        let outputs = self.graph.run(tensors(inputs)?)?;
        match &self.exact {
            Some(exact) if outputs[HEADROOM].try_extract_scalar::<f32>()? == 0.0 => {
                lend(&exact.lock().unwrap_or_else(PoisonError::into_inner).run(tensors(inputs)?)?[0], read)
            }
            _ => lend(&outputs[0], read),
        }
    }
}

fn tensors<'a>(inputs: &[Input<'a>]) -> Result<Vec<(&'a str, TensorRef<'a, f32>)>, RuntimeError> {
    let view = |input: &Input<'a>| TensorRef::from_array_view((input.shape, input.values));
    inputs.iter().map(|input| Ok((input.name, view(input)?))).collect()
}

fn lend<T>(output: &DynValue, read: impl FnOnce(&[usize], &[f32]) -> T) -> Result<T, RuntimeError> {
    let (shape, values) = output.try_extract_tensor::<f32>()?;
    Ok(read(&Vec::from_iter(shape.iter().map(|&length| length as usize)), values))
}
