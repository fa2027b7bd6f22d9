//! Which finger each image shows.

use serde::Deserialize;

use super::{DatasetError, ImageSet};
use crate::types::Finger;

/// A StyleGAN-style `dataset.json`, with the finger that each integer label stands for.
#[derive(Deserialize)]
struct Manifest {
    labels: Option<Vec<(String, usize)>>,
    #[serde(default)]
    classes: Vec<Finger>,
}

pub fn fingers(set: &ImageSet) -> Result<Vec<Option<Finger>>, DatasetError> {
    let mut fingers = vec![None; set.names().len()];
    let Some(name) = set.listing.annotations.iter().find(|name| *name == "dataset.json") else {
        return Ok(fingers);
    };
    let fault = |cause: String| DatasetError::Labels { name: name.clone(), cause };
    let bytes = set.source.read(name).map_err(|cause| fault(cause.to_string()))?;
    let manifest: Manifest = serde_json::from_slice(&bytes).map_err(|cause| fault(cause.to_string()))?;
    for (image, label) in manifest.labels.unwrap_or_default() {
        let unnamed = || fault(format!("`classes` names no finger for the label {label}"));
        let finger = manifest.classes.get(label).ok_or_else(unnamed)?;
        if let Ok(index) = set.names().binary_search(&image) {
            fingers[index] = Some(*finger);
        }
    }
    Ok(fingers)
}
