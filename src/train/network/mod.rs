//! Networks that are defined once, and both trained and exported from that definition.
//!
//! A [`Network`] is written against [`Ops`], or the wider [`Algebra`].
//! [`Torch`] runs those operations on tensors, with gradients, and [`Recorder`] writes them into an ONNX graph.

mod algebra;
mod layer;
mod recorder;
mod torch;
mod weights;

use std::ops::Range;

pub use algebra::{Algebra, Function, Kernel, Statistics};
pub use layer::{Conv, Filter, Parameter, Start};
pub use recorder::Recorder;
pub use torch::{Torch, channels_last, picture, values};
pub use weights::{Named, Weights};

use crate::imaging::Random;
use crate::onnx::Axis;

/// The slope of [`Ops::leaky_relu`] below zero, as is usual in GANs.
pub const LEAK: f32 = 0.2;

/// The operations that networks are made of. Values are `[batch, channels, height, width]`.
pub trait Ops {
    /// A tensor, or its place in a graph.
    type Value;

    /// A learnt convolution, padded with zeros.
    fn conv(&self, input: &Self::Value, layer: &Conv) -> Self::Value;
    /// A fixed convolution in full precision. Edges extend outwards.
    fn filter(&self, input: &Self::Value, filter: &Filter) -> Self::Value;
    /// The leaky rectifier.
    fn leaky_relu(&self, input: &Self::Value) -> Self::Value;
    /// The sum of two values of one shape.
    fn add(&self, left: &Self::Value, right: &Self::Value) -> Self::Value;
    /// The product. An axis of length 1 is repeated.
    fn multiply(&self, left: &Self::Value, right: &Self::Value) -> Self::Value;
    /// Limits every element to `low..=high`.
    fn clip(&self, input: &Self::Value, low: f32, high: f32) -> Self::Value;
    /// Some of the channels.
    fn channels(&self, input: &Self::Value, range: Range<usize>) -> Self::Value;
    /// The channels of all the parts, in order.
    fn concat(&self, parts: &[&Self::Value]) -> Self::Value;
    /// Appends channels of zeros.
    fn pad_channels(&self, input: &Self::Value, count: usize) -> Self::Value;
    /// Turns blocks of pixels into channels, ordered by row in the block, column, then channel.
    fn space_to_depth(&self, input: &Self::Value, block: usize) -> Self::Value;
    /// Turns channels, ordered by channel, row in the block, then column, into blocks of pixels.
    fn depth_to_space(&self, input: &Self::Value, block: usize) -> Self::Value;
}

/// The name and shape of an input or an output.
#[derive(Debug, Clone)]
pub struct Port {
    /// Its name in the exported graph.
    pub name: &'static str,
    /// Its axes.
    pub shape: Vec<Axis>,
}

/// A generator that can be exported.
pub trait Network {
    /// What it learns.
    fn parameters(&self) -> Vec<Parameter>;
    /// What it takes, in the order of [`draw`](Self::draw).
    fn inputs(&self) -> Vec<Port>;
    /// What it returns.
    fn output(&self) -> Port;
    /// Inputs of a plausible size and range, on which an export is compared with the network.
    fn probe(&self, random: &mut Random) -> Vec<tch::Tensor>;
    /// The pictures for a batch of inputs.
    fn draw<O: Algebra>(&self, ops: &O, inputs: &[O::Value]) -> O::Value;
}
