//! Building a graph, node by node.

use half::f16;
use prost::Message;

use super::Attribute::Ints;
use super::Card;
use super::metadata::card_entry;
use super::proto::{self, AttributeKind, DataType};

/// Later operator sets have lacked CUDA kernels for Resize, Pad and ConvTranspose.
const OPSET: i64 = 17;
/// The file format that came with [`OPSET`].
const IR_VERSION: i64 = 8;

/// How a file holds its weights. The graph computes in single precision either way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// Single precision.
    Full,
    /// Half precision, for half the size. ONNX Runtime widens them once, as it loads the file.
    Half,
}

/// A tensor in a [`Graph`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Value(pub(super) String);

/// One axis of an input or an output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    /// Always this long.
    Fixed(usize),
    /// As long as the caller likes. Axes with one name have one length.
    Free(&'static str),
}

/// A setting of an operator.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Attribute<'a> {
    /// A number.
    Float(f32),
    /// A whole number.
    Int(i64),
    /// A list of whole numbers.
    Ints(&'a [i64]),
    /// A word.
    Text(&'a str),
}

/// An ONNX graph under construction. Its inputs and outputs are floats.
#[derive(Debug, Default)]
pub struct Graph(pub(super) proto::Graph);

impl Graph {
    /// Adds an input.
    pub fn input(&mut self, name: &str, shape: &[Axis]) -> Value {
        self.0.input.push(describe(name, shape));
        Value(name.into())
    }

    /// Makes `value` an output.
    pub fn output(&mut self, name: &str, shape: &[Axis], value: &Value) {
        self.add_node(name.into(), "Identity", &[value], &[]);
        self.0.output.push(describe(name, shape));
    }

    /// Adds an operator of the standard, and returns its one output.
    pub fn node(&mut self, operator: &str, inputs: &[&Value], attributes: &[(&str, Attribute)]) -> Value {
        let name = new_name(operator, self.0.node.iter().map(|node| &node.name));
        self.add_node(name, operator, inputs, attributes)
    }

    /// As [`node`](Self::node), for an operator from outside the standard.
    pub(super) fn node_in(
        &mut self,
        domain: &str,
        operator: &str,
        inputs: &[&Value],
        attributes: impl IntoIterator<Item = proto::Attribute>,
    ) -> Value {
        let result = self.node(operator, inputs, &[]);
        let node = self.0.node.last_mut().expect("it was just added");
        (node.domain, node.attribute) = (domain.into(), attributes.into_iter().collect());
        result
    }

    /// The same elements under other axes. One may be -1, and 0 keeps the axis at that place.
    pub fn reshaped(&mut self, input: &Value, shape: &[i64]) -> Value {
        let shape = self.integers(shape);
        self.node("Reshape", &[input, &shape], &[])
    }

    /// The axes in another order.
    pub(super) fn transposed(&mut self, input: &Value, order: &[i64]) -> Value {
        self.node("Transpose", &[input], &[("perm", Ints(order))])
    }

    /// Pictures as `[batch, height, width, channels]`.
    pub(super) fn channels_last(&mut self, planes: &Value) -> Value {
        self.transposed(planes, &[0, 2, 3, 1])
    }

    /// The reverse of [`channels_last`](Self::channels_last).
    pub(super) fn channels_first(&mut self, pixels: &Value) -> Value {
        self.transposed(pixels, &[0, 3, 1, 2])
    }

    /// Adds a constant tensor of floats.
    pub fn floats(&mut self, shape: &[i64], values: &[f32], storage: Storage) -> Value {
        match storage {
            Storage::Full => self.constant(shape, DataType::Float, values.iter().map(|v| v.to_le_bytes())),
            Storage::Half => {
                let halves = values.iter().map(|&value| f16::from_f32(value).to_le_bytes());
                let stored = self.constant(shape, DataType::Float16, halves);
                self.node("Cast", &[&stored], &[("to", Attribute::Int(DataType::Float as i64))])
            }
        }
    }

    /// Adds a constant list of whole numbers.
    pub fn integers(&mut self, values: &[i64]) -> Value {
        self.constant(&[values.len() as i64], DataType::Int64, values.iter().map(|v| v.to_le_bytes()))
    }

    /// The bytes of a model file that holds this graph and its card.
    pub fn into_model(self, card: &Card) -> Vec<u8> {
        self.encode(vec![card_entry(card)])
    }

    /// The same for a graph that is no generator, and has no card.
    pub fn into_plain_model(self) -> Vec<u8> {
        self.encode(Vec::new())
    }

    fn encode(mut self, metadata_props: Vec<proto::Entry>) -> Vec<u8> {
        self.0.name = "generator".into();
        let model = proto::Model {
            ir_version: IR_VERSION,
            producer_name: env!("CARGO_PKG_NAME").into(),
            graph: self.0.encode_to_vec().into(),
            opset_import: vec![proto::OperatorSet { domain: String::new(), version: OPSET }],
            metadata_props,
            ..Default::default()
        };
        model.encode_to_vec()
    }

    fn add_node(
        &mut self,
        name: String,
        operator: &str,
        inputs: &[&Value],
        attributes: &[(&str, Attribute)],
    ) -> Value {
        self.0.node.push(proto::Node {
            input: inputs.iter().map(|input| input.0.clone()).collect(),
            output: vec![name.clone()],
            name: name.clone(),
            op_type: operator.into(),
            domain: String::new(),
            attribute: attributes.iter().map(|&(name, value)| value.named(name)).collect(),
        });
        Value(name)
    }

    pub(super) fn constant<const WIDTH: usize>(
        &mut self,
        shape: &[i64],
        data_type: DataType,
        elements: impl ExactSizeIterator<Item = [u8; WIDTH]>,
    ) -> Value {
        assert_eq!(shape.iter().product::<i64>(), elements.len() as i64, "a constant fills its shape");
        self.add_constant(shape.to_vec(), data_type as i32, elements.flatten().collect())
    }

    /// Adds one of that many equal `parts` of a constant, along its first axis.
    pub(super) fn part(&mut self, whole: &proto::Tensor, part: usize, parts: usize) -> Value {
        let (mut shape, length) = (whole.dims.clone(), whole.raw_data.len() / parts);
        shape.iter_mut().take(1).for_each(|rows| *rows /= parts as i64);
        self.add_constant(shape, whole.data_type, whole.raw_data[part * length..][..length].to_vec())
    }

    fn add_constant(&mut self, dims: Vec<i64>, data_type: i32, bytes: Vec<u8>) -> Value {
        let name = new_name("constant", self.0.initializer.iter().map(|tensor| &tensor.name));
        self.0.initializer.push(proto::Tensor {
            dims,
            data_type,
            name: name.clone(),
            raw_data: bytes.into(),
        });
        Value(name)
    }
}

impl Attribute<'_> {
    pub(super) fn named(self, name: &str) -> proto::Attribute {
        let blank = |kind| proto::Attribute { name: name.into(), kind: kind as i32, ..Default::default() };
        match self {
            Attribute::Float(value) => proto::Attribute { float: Some(value), ..blank(AttributeKind::Float) },
            Attribute::Int(value) => proto::Attribute { int: Some(value), ..blank(AttributeKind::Int) },
            Attribute::Ints(values) => proto::Attribute { ints: values.into(), ..blank(AttributeKind::Ints) },
            Attribute::Text(text) => {
                proto::Attribute { text: Some(text.into()), ..blank(AttributeKind::Text) }
            }
        }
    }
}

/// The stem with the next number. A graph that has been pruned may hold numbers above its count.
fn new_name<'a>(stem: &str, taken: impl ExactSizeIterator<Item = &'a String> + Clone) -> String {
    let mut names = (taken.len()..).map(|number| format!("{stem}_{number}"));
    names.find(|name| taken.clone().all(|other| other != name)).expect("there is always another number")
}

fn describe(name: &str, shape: &[Axis]) -> proto::ValueInfo {
    let dimension = |axis: &Axis| match *axis {
        Axis::Fixed(length) => proto::Dimension { dim_value: Some(length as i64), dim_param: None },
        Axis::Free(name) => proto::Dimension { dim_value: None, dim_param: Some(name.into()) },
    };
    let shape = proto::Shape { dim: shape.iter().map(dimension).collect() };
    let tensor_type = proto::TensorType { elem_type: DataType::Float as i32, shape };
    proto::ValueInfo { name: name.into(), value_type: proto::Type { tensor_type } }
}
