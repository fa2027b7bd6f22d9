//! The `import` command.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::ensure;

use super::cli::ModelOptions;
use super::export::to_onnx;
use super::provenance::bare_card;
use super::recipe::resolution;
use super::stylegan::read_generator;
use crate::types::{Digit, Finger};

/// The arguments of `import`.
#[derive(Debug, clap::Args)]
pub struct ImportOptions {
    /// A generator's state_dict() as safetensors, with `architecture` and `init_kwargs` in its metadata
    weights: PathBuf,
    /// The finger of each of its classes, in order, such as left_index,left_middle [default: for eight
    /// classes, right_index to right_little, then left_index to left_little]
    #[arg(long, value_name = "FINGERS", value_delimiter = ',')]
    classes: Vec<Finger>,
    /// The resolution of its pictures, for the model to state [default: unknown]
    #[arg(long, value_parser = resolution())]
    ppi: Option<u32>,
    #[command(flatten)]
    model: ModelOptions,
}

impl ImportOptions {
    /// Writes the model, and returns its path.
    pub fn run(self) -> anyhow::Result<PathBuf> {
        let ImportOptions { weights, classes, ppi, model } = self;
        ensure!(BTreeSet::from_iter(&classes).len() == classes.len(), "--classes names a finger twice");
        model.write(|card_text, storage| {
            let assume = |count| assumed_classes(count, &classes);
            let (generator, weights) = read_generator(&weights, assume)?;
            let signature = &generator.signature;
            let command = "ridgesmith-train import WEIGHTS --out MODEL".into();
            let card = bare_card("imported".into(), signature.modality, signature.on_card(ppi), command);
            to_onnx(&generator, weights, &card_text.edit(card), storage)
        })
    }
}

/// The fingers for a generator with `count` classes. Only the fingerphoto paper's eight go without saying.
fn assumed_classes(count: usize, named: &[Finger]) -> Result<Vec<Finger>, String> {
    let eight: Vec<Finger> =
        Finger::ALL.iter().copied().filter(|finger| finger.digit() != Digit::Thumb).collect();
    if named.is_empty() && count == eight.len() {
        tracing::warn!(
            "taking its classes as right index to little, then left: if they are not, give --classes"
        );
        return Ok(eight);
    }
    if named.len() != count {
        return Err(format!("it has {count} classes, and --classes names {} fingers", named.len()));
    }
    Ok(named.into())
}
