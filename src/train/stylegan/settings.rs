//! The `init_kwargs` of official weights. A setting that would change the pictures is honoured or refused.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::alias_free::{
    CRITICAL_LAYERS, FILTER_SIZE, FIRST_CUTOFF, FIRST_STOPBAND_OCTAVES, LAST_STOPBAND_OCTAVES, MARGIN,
    OUTPUT_SCALE, OVERSAMPLING,
};
use super::discriminator::MAPPING_LAYERS;

/// Settings that only bear on the speed or on the training of the official code.
const IRRELEVANT: [&str; 6] = [
    "num_fp16_res",
    "fp16_channels_last",
    "fused_modconv_default",
    "magnitude_ema_beta",
    "mapping_kwargs.w_avg_beta",
    "block_kwargs.freeze_layers",
];

/// The settings that have not been read yet. Nested ones have dotted names.
#[derive(Debug)]
pub struct Settings(BTreeMap<String, Value>);

impl Settings {
    pub fn parse(json: &str) -> Result<Settings, String> {
        let outer: Map<String, Value> = serde_json::from_str(json)
            .map_err(|cause| format!("its init_kwargs are not a JSON object: {cause}"))?;
        let mut settings = BTreeMap::new();
        for (name, value) in outer {
            match value {
                // Earlier releases nest what later ones do not.
                Value::Object(inner) if name == "synthesis_kwargs" => settings.extend(inner),
                Value::Object(inner) => {
                    settings.extend(inner.into_iter().map(|(part, value)| (format!("{name}.{part}"), value)));
                }
                value => settings.extend([(name, value)]),
            }
        }
        Ok(Settings(settings))
    }

    /// Reads a setting. Without a default, it has to be there.
    pub fn take<T: DeserializeOwned>(&mut self, name: &str, default: Option<T>) -> Result<T, String> {
        match self.0.remove(name) {
            Some(value) => T::deserialize(value).map_err(|cause| format!("its {name} is wrong: {cause}")),
            None => default.ok_or_else(|| format!("its init_kwargs lack {name}")),
        }
    }

    /// Reads a whole number within limits.
    pub fn count(
        &mut self,
        name: &str,
        default: Option<usize>,
        limits: RangeInclusive<usize>,
    ) -> Result<usize, String> {
        let count = self.take(name, default)?;
        let (least, most) = (limits.start(), limits.end());
        limits
            .contains(&count)
            .then_some(count)
            .ok_or_else(|| format!("its {name} is {count}, and not {least} to {most}"))
    }

    /// Refuses whatever is left, unless it changes nothing.
    pub fn finish(self, is_discriminator: bool) -> Result<(), String> {
        let published = json!({
            "architecture": if is_discriminator { "resnet" } else { "skip" },
            "activation": "lrelu",
            "resample_filter": [1, 3, 3, 1],
            "use_noise": true,
            "cmap_dim": null,
            "mapping_kwargs.num_layers": MAPPING_LAYERS,
            "mapping_kwargs.activation": "lrelu",
            "mapping_kwargs.lr_multiplier": 0.01,
            "mapping_kwargs.embed_features": null,
            "mapping_kwargs.layer_features": null,
            "epilogue_kwargs.mbstd_num_channels": 1,
            "num_critical": CRITICAL_LAYERS,
            "first_cutoff": FIRST_CUTOFF,
            "first_stopband": FIRST_STOPBAND_OCTAVES.exp2(),
            "last_stopband_rel": LAST_STOPBAND_OCTAVES.exp2(),
            "margin_size": MARGIN,
            "output_scale": OUTPUT_SCALE,
            "filter_size": FILTER_SIZE,
            "lrelu_upsampling": OVERSAMPLING,
        });
        let is_published = |name: &str, value: &Value| {
            published.get(name).is_some_and(|usual| match usual.as_f64().zip(value.as_f64()) {
                Some((usual, value)) => (usual - value).abs() < 1e-9,
                None => usual == value,
            })
        };
        match self
            .0
            .iter()
            .find(|(name, value)| !IRRELEVANT.contains(&name.as_str()) && !is_published(name, value))
        {
            Some((name, value)) => Err(format!("its setting {name} = {value} is not supported")),
            None => Ok(()),
        }
    }
}
