//! A whole generator: the mapping, truncation, and one of the two synthesis networks.

use serde::{Deserialize, Serialize};

use super::alias_free::{AliasFree, Variant};
use super::mapping::Mapping;
use super::skip::Skip;
use super::{Channels, sides};
use crate::train::latent::{Latent, Signature};
use crate::train::network::{Algebra, Parameter, Start};

/// The share of the mean style that each batch replaces.
const MEAN_STYLE_SHARE: f64 = 0.005;

/// Everything about a StyleGAN's generator but its weights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StyleGan {
    /// What it takes and returns.
    pub signature: Signature,
    /// The length of a style.
    pub w: usize,
    /// The layers of the mapping.
    pub mapping_layers: usize,
    /// The widths of the synthesis network.
    pub channels: Channels,
    /// The limit on its layers' outputs. Weights that were trained in fp16 have one.
    pub clamp: Option<f32>,
    /// Which StyleGAN3 it is. None for StyleGAN2.
    pub alias_free: Option<Variant>,
}

impl StyleGan {
    /// The styles for rows of `z`, and of one-hot classes if it has any.
    pub fn map<O: Algebra>(&self, ops: &O, z: &O::Value, classes: Option<&O::Value>) -> O::Value {
        let styles = self.mapping().map(ops, Some(z), classes);
        if let Some((batch, statistics)) = ops.training(&styles) {
            statistics.note(&self.mean_style(), batch.mean_dim(0, false, None), MEAN_STYLE_SHARE);
        }
        styles
    }

    /// How many styles [`synthesise`](Self::synthesise) takes.
    pub fn depth(&self) -> usize {
        self.alias_free.map_or(2 * sides(self.signature.side).count(), |variant| variant.layers + 2)
    }

    /// The pictures for a batch of styles at each depth.
    pub fn synthesise<O: Algebra>(&self, ops: &O, styles: &[&O::Value]) -> O::Value {
        match self.alias_free {
            Some(variant) => AliasFree::new(self, variant).draw(ops, styles),
            None => Skip::new(self).draw(ops, styles),
        }
    }

    fn mapping(&self) -> Mapping {
        Mapping::new(self.signature.z, self.signature.classes.len(), self.w, self.mapping_layers)
    }

    fn mean_style(&self) -> Parameter {
        Parameter::new("mapping", "w_avg", &[self.w], Start::Constant(0.0))
    }
}

impl Latent for StyleGan {
    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn learns(&self) -> Vec<Parameter> {
        let synthesis = match self.alias_free {
            Some(variant) => AliasFree::new(self, variant).parameters(),
            None => Skip::new(self).parameters(),
        };
        [self.mapping().parameters(), vec![self.mean_style()], synthesis].concat()
    }

    fn generate<O: Algebra>(&self, ops: &O, inputs: &[O::Value]) -> O::Value {
        let [z, classes @ .., psi] = inputs else { panic!("a StyleGAN takes z and psi") };
        let mean = ops.buffer(&self.mean_style());
        let deviation = ops.offset(&self.map(ops, z, classes.first()), &-&mean);
        let truncated = ops.offset(&ops.multiply(&deviation, psi), &mean);
        self.synthesise(ops, &vec![&truncated; self.depth()])
    }
}
