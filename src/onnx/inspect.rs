//! Reading the graphs that this crate has written.

use half::f16;

use super::proto::{Attribute, DataType, Graph, Node, Tensor};

impl Graph {
    /// The node that reads this tensor, if only one does.
    pub fn sole_reader(&self, tensor: &String) -> Option<&Node> {
        let mut readers = self.node.iter().filter(|node| node.input.contains(tensor));
        readers.next().filter(|_| readers.next().is_none())
    }

    /// The shape and values of a constant, in either [`Storage`](super::Storage).
    pub fn floats(&self, name: &String) -> Option<(&[i64], Vec<f32>)> {
        let cast = self.node.iter().find(|node| node.op_type == "Cast" && node.output.contains(name));
        let tensor = self.constant(cast.map_or(name, |node| &node.input[0]))?;
        Some((&tensor.dims, tensor.floats()?))
    }

    /// Whether a node is a convolution that is worth doing in fewer bits.
    pub fn is_heavy(&self, node: &Node) -> bool {
        /// With fewer weights, it saves less than converting its input and output costs.
        const FEWEST_WEIGHTS: usize = 4096;
        // The layer that reads a latent vector has a side of 1. An error there would spread over the whole picture.
        let is_heavy = |(shape, weights): (&[i64], Vec<f32>)| shape[2] > 1 && weights.len() >= FEWEST_WEIGHTS;
        node.op_type == "Conv" && self.floats(&node.input[1]).is_some_and(is_heavy)
    }

    /// The values of a constant list of whole numbers.
    pub fn integers(&self, name: &String) -> Option<Vec<i64>> {
        self.constant(name).map(|tensor| tensor.elements(i64::from_le_bytes))
    }

    fn constant(&self, name: &String) -> Option<&Tensor> {
        self.initializer.iter().find(|tensor| tensor.name == *name)
    }
}

impl Node {
    /// The attribute of that name.
    pub fn setting(&self, name: &str) -> Option<&Attribute> {
        self.attribute.iter().find(|attribute| attribute.name == name)
    }
}

impl Tensor {
    /// Its values, if they are floats.
    pub fn floats(&self) -> Option<Vec<f32>> {
        match self.data_type {
            kind if kind == DataType::Float as i32 => Some(self.elements(f32::from_le_bytes)),
            kind if kind == DataType::Float16 as i32 => {
                Some(self.elements(|bytes| f16::from_le_bytes(bytes).into()))
            }
            _ => None,
        }
    }

    fn elements<const WIDTH: usize, T>(&self, read: impl Fn([u8; WIDTH]) -> T) -> Vec<T> {
        self.raw_data.as_chunks().0.iter().copied().map(read).collect()
    }
}
