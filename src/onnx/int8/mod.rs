//! The int8 form of a graph, which a CPU runs faster.
//!
//! A model's file holds one graph, in full precision. An export adds the [`Ranges`] that its tensors were
//! seen to take, if the int8 form proved faithful, and [`quantised`] derives that form as the model loads.
//! So a model stays one file, which any ONNX tool can run.

mod ranges;
mod rewrite;
#[cfg(test)]
mod tests;
mod weights;

use prost::Message;

pub use ranges::{Gauge, Ranges};

use super::metadata::{decode, with_entry};
use super::proto::{self, OperatorSet};
use super::{CardError, Graph};

/// The key of the ONNX metadata entry that holds the ranges as JSON.
const RANGES_KEY: &str = "ridgesmith.int8_ranges";
/// The domain of ONNX Runtime's own operators. The standard has no int8 sum, and no channels-last order.
const DOMAIN: &str = "com.microsoft";
/// A convolution with fewer weights saves less than converting its input and output costs.
const FEWEST_WEIGHTS: usize = 4096;

/// A copy of the model that states these ranges.
pub fn with_ranges(model: &[u8], ranges: &Ranges) -> Result<Vec<u8>, CardError> {
    with_entry(model, RANGES_KEY, serde_json::to_string(ranges).expect("ranges are plain data"))
}

/// The int8 form of a model, if it states its ranges.
pub fn quantised(model: &[u8]) -> Result<Option<Vec<u8>>, CardError> {
    let mut model = decode(model)?;
    let Some(entry) = model.metadata_props.iter().find(|entry| entry.key == RANGES_KEY) else {
        return Ok(None);
    };
    let ranges = serde_json::from_str(&entry.value).map_err(CardError::Malformed)?;
    model.graph = rewrite::rewritten(graph_of(&model)?, &ranges).0.encode_to_vec();
    model.opset_import.push(OperatorSet { domain: DOMAIN.into(), version: 1 });
    model.metadata_props.clear();
    Ok(Some(model.encode_to_vec()))
}

fn graph_of(model: &proto::Model) -> Result<Graph, CardError> {
    proto::Graph::decode(&*model.graph).map(Graph).map_err(|_| CardError::NotOnnx)
}

/// The node that reads this tensor, if only one does.
fn sole_reader<'a>(graph: &'a proto::Graph, tensor: &String) -> Option<&'a proto::Node> {
    let mut readers = graph.node.iter().filter(|node| node.input.contains(tensor));
    readers.next().filter(|_| readers.next().is_none())
}
