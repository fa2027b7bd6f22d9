//! Reading the images of a run.

use std::ops::ControlFlow;

use image::DynamicImage;
use rayon::prelude::*;

use super::progress::Progress;
use super::recipe::Recipe;
use crate::dataset::ImageSet;
use crate::imaging::Random;

/// Reads images in an order that the seed decides, until there are enough or `keep` breaks off.
/// `convert` gets each with its index in the set. Those that it refuses, or that are unreadable, are named.
pub fn read_images<T: Send>(
    images: &ImageSet,
    recipe: &Recipe,
    convert: impl Fn(usize, DynamicImage) -> Result<T, String> + Sync,
    mut keep: impl FnMut(T) -> ControlFlow<()>,
) {
    let names = images.names();
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_cached_key(|&index| Random::new("image order", &[recipe.seed, index as u64]).bits());
    let read = |&index: &usize| {
        let image = images.read(index).map_err(|error| error.to_string())?;
        convert(index, image).map_err(|why| format!("{}: {why}", names[index]))
    };

    let mut progress = Progress::new("image", 0, names.len().min(recipe.max_images) as u64);
    images.skipped().iter().for_each(|skipped| progress.warn(&format!("left out {skipped}")));
    let mut kept = 0;
    let chunks = order.chunks(rayon::current_num_threads());
    for result in chunks.flat_map(|chunk| chunk.par_iter().map(read).collect::<Vec<_>>()) {
        match result {
            Ok(converted) => {
                kept += 1;
                progress.advance();
                if keep(converted).is_break() || kept == recipe.max_images {
                    break;
                }
            }
            Err(why) => progress.warn(&format!("left out {why}")),
        }
    }
}
