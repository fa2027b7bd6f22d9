//! Reading the graphs that this crate has written.

use half::f16;

use super::proto::{Attribute, DataType, Graph, Node, Tensor};

impl Graph {
    /// The node that makes this tensor.
    pub fn maker(&self, tensor: &String) -> Option<&Node> {
        self.node.iter().find(|node| node.output.contains(tensor))
    }

    /// The node that reads this tensor, if only one does.
    pub fn sole_reader(&self, tensor: &String) -> Option<&Node> {
        let mut readers = self.node.iter().filter(|node| node.input.contains(tensor));
        readers.next().filter(|_| readers.next().is_none())
    }

    /// The sole reader of a node's result, if it is that operator.
    pub fn after(&self, node: &Node, operator: &str) -> Option<&Node> {
        self.sole_reader(node.output.first()?)
            .filter(|next| next.op_type == operator && next.output.len() == 1)
    }

    /// The constant of that name.
    pub fn constant(&self, name: &String) -> Option<&Tensor> {
        self.initializer.iter().find(|tensor| tensor.name == *name)
    }

    /// The constant that a tensor of floats is stored as, in either [`Storage`](super::Storage).
    pub fn stored(&self, name: &String) -> Option<&Tensor> {
        let cast = self.maker(name).filter(|node| node.op_type == "Cast");
        self.constant(cast.and_then(|node| node.input.first()).unwrap_or(name))
    }

    /// The shape and values of such a tensor.
    pub fn floats(&self, name: &String) -> Option<(&[i64], Vec<f32>)> {
        let tensor = self.stored(name)?;
        let values = match tensor.data_type {
            kind if kind == DataType::Float as i32 => tensor.elements(f32::from_le_bytes),
            kind if kind == DataType::Float16 as i32 => {
                tensor.elements(|bytes| f16::from_le_bytes(bytes).into())
            }
            _ => return None,
        };
        (values.len() as i64 == tensor.dims.iter().product::<i64>()).then_some((&tensor.dims, values))
    }

    /// The value of a constant float.
    pub fn number(&self, name: &String) -> Option<f32> {
        self.floats(name)?.1.pop()
    }

    /// The values of a constant list of whole numbers.
    pub fn integers(&self, name: &String) -> Option<Vec<i64>> {
        self.constant(name).map(|tensor| tensor.elements(i64::from_le_bytes))
    }

    /// The shape of a convolution's weights, if the node is one.
    pub fn kernel(&self, node: &Node) -> Option<&[i64]> {
        Some(&self.stored(node.input.get(1).filter(|_| node.op_type == "Conv")?)?.dims)
    }

    /// Whether a node is a convolution that is worth doing in fewer bits.
    pub fn is_heavy(&self, node: &Node) -> bool {
        /// With fewer weights, it saves less than converting its input and output costs.
        const FEWEST_WEIGHTS: i64 = 4096;
        // The layer that reads a latent vector has a side of 1. An error there would spread over the whole picture.
        self.kernel(node).is_some_and(|shape| shape[2] > 1 && shape.iter().product::<i64>() >= FEWEST_WEIGHTS)
    }
}

impl Node {
    /// The attribute of that name.
    pub fn setting(&self, name: &str) -> Option<&Attribute> {
        self.attribute.iter().find(|attribute| attribute.name == name)
    }

    /// Whether a convolution has this stride, padding and number of groups, and no unusual setting.
    pub fn moves_by(&self, stride: i64, padding: i64, groups: i64) -> bool {
        let is_stated = |name, value, default| value == default || self.setting(name).is_some();
        let agrees = |setting: &Attribute| match &*setting.name {
            "strides" => setting.ints == [stride; 2],
            "pads" => setting.ints == [padding; 4],
            "group" => setting.int == Some(groups),
            name => name == "channels_last",
        };
        self.attribute.iter().all(agrees)
            && is_stated("strides", stride, 1)
            && is_stated("pads", padding, 0)
            && is_stated("group", groups, 1)
    }
}

impl Tensor {
    /// Its values, as `read` makes them of their bytes.
    pub fn elements<const WIDTH: usize, T>(&self, read: impl Fn([u8; WIDTH]) -> T) -> Vec<T> {
        self.raw_data.as_chunks().0.iter().copied().map(read).collect()
    }
}
