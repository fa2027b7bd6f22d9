//! The images that a run learns from, within a fixed amount of memory.

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::example::Example;
use super::look::Look;
use crate::dataset::ImageSet;
use crate::imaging::Random;
use crate::train::TrainError;
use crate::train::progress::Progress;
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
    /// Reads images in an order that the seed decides, until there are enough. Names those that it leaves out.
    pub fn load(images: &ImageSet, recipe: &Recipe) -> Result<Corpus, TrainError> {
        let (names, modality) = (images.names(), recipe.preset.modality());
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_cached_key(|&index| Random::new("image order", &[recipe.seed, index as u64]).bits());
        let read = |&index: &usize| {
            let image = images.read(index).map_err(|error| error.to_string())?;
            Example::new(image, Ppi(recipe.ppi), modality).map_err(|why| format!("{}: {why}", names[index]))
        };

        let mut progress = Progress::new("image", 0, names.len().min(recipe.max_images) as u64);
        images.skipped().iter().for_each(|skipped| progress.warn(&format!("left out {skipped}")));
        let (mut examples, mut bytes) = (Vec::new(), 0);
        let chunks = order.chunks(rayon::current_num_threads());
        for result in chunks.flat_map(|chunk| chunk.par_iter().map(read).collect::<Vec<_>>()) {
            match result {
                Ok(example) => {
                    bytes += example.bytes().map(<[u8]>::len).sum::<usize>();
                    examples.push(example);
                    progress.advance();
                }
                Err(why) => progress.warn(&format!("left out {why}")),
            }
            if examples.len() == recipe.max_images || bytes >= MAX_BYTES {
                break;
            }
        }
        drop(progress);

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
