//! Choosing what the bytes of each tensor stand for.
//!
//! ONNX Runtime knows one step for a whole tensor, which is too coarse for its fainter channels. So each
//! channel has a gain too, which the weights of the convolutions before and after it absorb.

use std::collections::BTreeMap;

use super::Survey;
use crate::onnx::proto::Graph;

/// How far gains even the channels out. At 1, a faint channel would have no room above what was seen of it.
const EVENING: f32 = 0.9;
/// The least share of its tensor's range that a channel is taken to have.
const FAINTEST: f32 = 0.01;

/// A byte stands for `step * gains[channel] * (byte - zero)`.
#[derive(Debug, Clone)]
pub struct Levels {
    pub step: f32,
    pub zero: u8,
    pub gains: Vec<f32>,
}

impl Levels {
    /// The step of each channel.
    pub fn steps(&self) -> Vec<f32> {
        self.gains.iter().map(|gain| self.step * gain).collect()
    }
}

/// The levels of every tensor in the survey. Those of a rectifier reach `slack` times as high as it was seen to.
pub fn choose(survey: &Survey, slack: f32) -> BTreeMap<String, Levels> {
    let ranges: BTreeMap<_, _> =
        survey.ranges.keys().map(|name| (name, &survey.ranges[destination(&survey.graph, name)])).collect();
    let families = families(survey);
    let levels = |(&name, own): (&&String, &&Vec<[f32; 2]>)| {
        let family = ranges.iter().filter(|(other, _)| families[*other] == families[name]);
        let shares: Vec<_> = family.map(|(_, ranges)| shares(ranges)).collect();
        let gain = |channel: usize| {
            shares.iter().map(|shares| shares[channel]).fold(FAINTEST, f32::max).powf(EVENING)
        };
        let gains: Vec<f32> = (0..own.len()).map(gain).collect();
        let widen = |[low, high]: [f32; 2], ([least, greatest], gain): (&[f32; 2], &f32)| {
            [low.min(least / gain), high.max(greatest / gain)]
        };
        // A tensor that was zero throughout still needs a step.
        let [low, high] = own.iter().zip(&gains).fold([0.0, f32::EPSILON], widen);
        let step = (if low == 0.0 { slack * high } else { high - low }) / 255.0;
        (name.clone(), Levels { step, zero: (-low / step).round() as u8, gains })
    };
    ranges.iter().map(levels).collect()
}

/// Each channel's largest magnitude, as a share of the tensor's.
fn shares(ranges: &[[f32; 2]]) -> Vec<f32> {
    let magnitudes = ranges.iter().map(|[low, high]| high.max(-low));
    let largest = magnitudes.clone().fold(f32::MIN_POSITIVE, f32::max);
    magnitudes.map(|magnitude| magnitude / largest).collect()
}

/// A number for each tensor. Those that only a convolution parts may have different gains, and so numbers.
fn families(survey: &Survey) -> BTreeMap<&String, usize> {
    let mut families: BTreeMap<_, _> = survey.ranges.keys().zip(0..).collect();
    for node in survey.graph.node.iter().filter(|node| node.op_type != "Conv") {
        let Some(&own) = families.get(&node.output[0]) else { continue };
        let joined: Vec<usize> = node.input.iter().filter_map(|name| families.get(name).copied()).collect();
        families.values_mut().filter(|family| joined.contains(family)).for_each(|family| *family = own);
    }
    families
}

/// What is left of a tensor once it has been moved about and cut off. Rounding to the range of that does the
/// rectifier's work.
fn destination<'a>(graph: &'a Graph, tensor: &'a String) -> &'a String {
    match graph.sole_reader(tensor) {
        Some(node) if ["DepthToSpace", "Relu", "Slice"].contains(&&*node.op_type) => {
            destination(graph, &node.output[0])
        }
        _ => tensor,
    }
}
