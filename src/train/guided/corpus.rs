//! The images that a run learns from, within a fixed amount of memory.

use std::ops::ControlFlow;

use sha2::{Digest, Sha256};

use super::example::Example;
use super::look::Look;
use crate::dataset::ImageSet;
use crate::train::TrainError;
use crate::train::reading::read_images;
use crate::train::recipe::Recipe;
use crate::types::{Modality, Ppi};

/// Reading stops once the planes take this much memory: about 1,500 photos of 512x512, or 2,500 prints.
const MAX_BYTES: usize = 4 << 30;

/// Images with their guides.
#[derive(Debug)]
pub struct Corpus {
    pub modality: Modality,
    /// At least one.
    pub examples: Vec<Example>,
    pub look: Look,
}

impl Corpus {
    /// Reads images of that resolution, until there are enough.
    pub fn load(images: &ImageSet, recipe: &Recipe, ppi: Ppi) -> Result<Corpus, TrainError> {
        let (names, modality) = (images.names(), recipe.modality());
        let (mut examples, mut bytes) = (Vec::new(), 0);
        let convert = |_, image| Example::new(image, ppi, modality).map_err(|why| why.to_string());
        read_images(images, recipe, convert, |example| {
            bytes += example.bytes().map(<[u8]>::len).sum::<usize>();
            examples.push(example);
            if bytes < MAX_BYTES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });

        let looks: Vec<Look> = examples.iter().map(|example| example.look).collect();
        let look = Look::of_set(&looks).ok_or(TrainError::NoUsableImages)?;
        tracing::info!(
            "holding {} of {} images in {} MiB: {look:?}",
            examples.len(),
            names.len(),
            bytes >> 20
        );
        Ok(Corpus { modality, examples, look })
    }

    /// A hash of every plane. Renaming or zipping the files leaves it alone, as long as their order stays.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new();
        self.examples.iter().flat_map(Example::bytes).for_each(|bytes| hash.update(bytes));
        hex::encode(hash.finalize())
    }
}
