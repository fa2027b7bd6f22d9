//! The models that a process can serve: those in the binary, and those in the user's folder.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Model, ModelError};
use crate::types::Modality;

/// Models with distinct names, the shipped ones first.
#[derive(Debug)]
pub struct Catalog(Vec<Arc<Model>>);

impl Catalog {
    /// The shipped models, and every `.onnx` file in `folder`.
    pub fn load(folder: Option<&Path>) -> Result<Catalog, ModelError> {
        let mut catalog = Catalog(Model::shipped().map(Arc::new).collect());
        let Some(folder) = folder else { return Ok(catalog) };
        let fault =
            |path: &Path, cause: Box<dyn Error>| ModelError { path: path.into(), cause: cause.to_string() };
        for path in onnx_files(folder).map_err(|cause| fault(folder, cause))? {
            catalog.add(&path).map_err(|cause| fault(&path, cause))?;
        }
        Ok(catalog)
    }

    /// Every model.
    pub fn models(&self) -> &[Arc<Model>] {
        &self.0
    }

    /// The model with that name.
    pub fn named(&self, name: &str) -> Option<&Arc<Model>> {
        self.0.iter().find(|model| model.card.name == name)
    }

    /// The model that answers when a request names none.
    pub fn default_for(&self, modality: Modality) -> &Arc<Model> {
        self.0.iter().find(|model| model.card.modality == modality).expect("one of each modality is shipped")
    }

    /// Whether the model is the default of its modality.
    pub fn is_default(&self, model: &Model) -> bool {
        self.default_for(model.card.modality).card.name == model.card.name
    }

    fn add(&mut self, path: &Path) -> Result<(), Box<dyn Error>> {
        let mut model = Model::read(path)?;
        // A retrained preset may carry the name of the shipped model, which it must not displace.
        if self.named(&model.card.name).is_some() {
            model.card.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        if self.named(&model.card.name).is_some() {
            return Err(format!("another model is named {}; rename the file", model.card.name).into());
        }
        crate::onnx::model_name(&model.card.name)?;
        self.0.push(Arc::new(model));
        Ok(())
    }
}

/// Sorted, and without hidden files such as the `._` companions that macOS leaves.
fn onnx_files(folder: &Path) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.ends_with(".onnx") && !name.starts_with('.') {
            paths.push(entry.path());
        }
    }
    paths.sort();
    if paths.is_empty() { Err("it holds no .onnx file".into()) } else { Ok(paths) }
}
