//! What an ONNX graph takes, returns and refers to, read without ONNX Runtime.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use prost::Message;

/// `TensorProto.DataType.FLOAT`.
const FLOAT: i32 = 1;
/// The starts of the names of operators that draw their own random numbers.
const RANDOM_OPERATORS: [&str; 3] = ["Random", "Multinomial", "Bernoulli"];

/// A graph without its weights and wiring.
pub(super) struct Outline {
    pub inputs: Vec<Tensor>,
    pub outputs: Vec<Tensor>,
    /// An operator whose result would differ from run to run, if there is one.
    pub random_operator: Option<String>,
    /// The files beside the model that hold its weights.
    pub weight_files: BTreeSet<String>,
}

/// An input or an output.
pub(super) struct Tensor {
    pub name: String,
    pub is_float: bool,
    /// Each axis's length, or `None` where it is free. Empty if the graph does not say.
    pub shape: Vec<Option<usize>>,
}

impl Outline {
    /// Reads an encoded `GraphProto`.
    pub fn read(graph: &[u8]) -> Result<Outline, prost::DecodeError> {
        let Graph { nodes, weights, inputs, outputs } = Graph::decode(graph)?;
        // Older exporters list every weight among the inputs.
        let named: HashSet<&str> = weights.iter().map(|weight| &*weight.name).collect();
        let is_random = |operator: &String| RANDOM_OPERATORS.iter().any(|start| operator.starts_with(start));
        let entries = weights.iter().flat_map(|weight| &weight.external_data);
        Ok(Outline {
            inputs: inputs
                .into_iter()
                .filter(|input| !named.contains(&*input.name))
                .map(Tensor::from)
                .collect(),
            outputs: outputs.into_iter().map(Tensor::from).collect(),
            random_operator: nodes.into_iter().map(|node| node.operator).find(is_random),
            weight_files: entries
                .filter(|entry| entry.key == "location")
                .map(|entry| entry.value.clone())
                .collect(),
        })
    }

    /// The input with that name.
    pub fn input(&self, name: &str) -> Option<&Tensor> {
        self.inputs.iter().find(|input| input.name == name)
    }
}

impl Tensor {
    /// The length of an axis, if the graph fixes it.
    pub fn length(&self, axis: usize) -> Option<usize> {
        *self.shape.get(axis)?
    }
}

/// As in `` `z` [?, 100] ``.
impl fmt::Display for Tensor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let axes: Vec<_> =
            self.shape.iter().map(|axis| axis.map_or("?".into(), |at| at.to_string())).collect();
        write!(formatter, "`{}` [{}]", self.name.escape_debug(), axes.join(", "))
    }
}

impl From<Value> for Tensor {
    fn from(Value { name, kind: Kind { tensor } }: Value) -> Tensor {
        let length = |axis: &Axis| usize::try_from(axis.length).ok().filter(|&length| length > 0);
        Tensor {
            name,
            is_float: tensor.element == FLOAT,
            shape: tensor.shape.axes.iter().map(length).collect(),
        }
    }
}

// The few fields of `onnx.proto` that are read. Decoding passes over the rest, the weights among them.

#[derive(Message)]
struct Graph {
    #[prost(message, repeated, tag = "1")]
    nodes: Vec<Node>,
    #[prost(message, repeated, tag = "5")]
    weights: Vec<Weight>,
    #[prost(message, repeated, tag = "11")]
    inputs: Vec<Value>,
    #[prost(message, repeated, tag = "12")]
    outputs: Vec<Value>,
}

#[derive(Message)]
struct Node {
    #[prost(string, tag = "4")]
    operator: String,
}

#[derive(Message)]
struct Weight {
    #[prost(string, tag = "8")]
    name: String,
    #[prost(message, repeated, tag = "13")]
    external_data: Vec<Entry>,
}

#[derive(Message)]
struct Entry {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(string, tag = "2")]
    value: String,
}

#[derive(Message)]
struct Value {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, required, tag = "2")]
    kind: Kind,
}

#[derive(Message)]
struct Kind {
    #[prost(message, required, tag = "1")]
    tensor: TensorKind,
}

#[derive(Message)]
struct TensorKind {
    #[prost(int32, tag = "1")]
    element: i32,
    #[prost(message, required, tag = "2")]
    shape: Shape,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    axes: Vec<Axis>,
}

#[derive(Message)]
struct Axis {
    #[prost(int64, tag = "1")]
    length: i64,
}
