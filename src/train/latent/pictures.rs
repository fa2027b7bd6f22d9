//! The images that a latent generator learns from, held as bytes at the generator's size.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use image::DynamicImage;
use sha2::{Digest, Sha256};
use tch::{Device, Kind, Tensor};

use crate::dataset::ImageSet;
use crate::guide::tone_channels;
use crate::imaging::{Random, resized};
use crate::train::TrainError;
use crate::train::network::picture;
use crate::train::reading::read_images;
use crate::train::recipe::Recipe;
use crate::types::{Finger, Modality};

/// Room for 10,922 colour images of 512x512. The fingerphoto paper had 7,434.
const MAX_BYTES: usize = 8 << 30;

/// Square images of one size, with their fingers if classes are learnt.
#[derive(Debug)]
pub struct Pictures {
    /// The fingers that occur, by code. Empty if classes are not learnt.
    pub classes: Vec<Finger>,
    pictures: Vec<(Vec<u8>, Option<Finger>)>,
    side: i64,
    seed: u64,
    /// The epoch that was last drawn from, and the order of its pictures.
    epoch: Option<(u64, Vec<usize>)>,
}

/// Real pictures for one step.
#[derive(Debug)]
pub struct Batch {
    /// `[batch, channels, side, side]`, in -1..1.
    pub real: Tensor,
    /// Their one-hot classes, if there are any.
    pub classes: Option<Tensor>,
}

impl Pictures {
    /// Reads and resizes the images. If `conditional` and any has a label, those without one are left out.
    pub fn load(
        images: &ImageSet,
        recipe: &Recipe,
        side: usize,
        conditional: bool,
    ) -> Result<Pictures, TrainError> {
        let (modality, listed) = (recipe.modality(), images.names().len());
        let each = side * side * tone_channels(modality);
        if listed.min(recipe.max_images) > MAX_BYTES / each {
            return Err(TrainError::TooManyImages { gibibytes: MAX_BYTES >> 30, most: MAX_BYTES / each });
        }
        let fingers = if conditional { images.fingers()? } else { vec![None; listed] };
        let labelled = fingers.iter().any(Option::is_some);
        let convert = |index: usize, image| match fingers[index] {
            None if labelled => Err("it has no finger label, and other images do".into()),
            finger => Ok((square_bytes(image, modality, side as u32), finger)),
        };
        let mut pictures = Vec::new();
        read_images(images, recipe, convert, |picture| {
            pictures.push(picture);
            ControlFlow::Continue(())
        });
        if pictures.is_empty() {
            return Err(TrainError::NoReadableImages);
        }

        let classes: BTreeSet<Finger> = pictures.iter().filter_map(|&(_, finger)| finger).collect();
        let (held, megabytes) = (pictures.len(), (pictures.len() * each) >> 20);
        tracing::info!(
            "holding {held} of {listed} images in {megabytes} MiB, with {} classes",
            classes.len()
        );
        let classes = classes.into_iter().collect();
        Ok(Pictures { classes, pictures, side: side as i64, seed: recipe.seed, epoch: None })
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.pictures.len()
    }

    /// The picture at that index.
    pub fn image(&self, index: usize) -> DynamicImage {
        picture(&self.levels(&self.pictures[index].0, 1, Device::Cpu).get(0))
    }

    /// A hash of every pixel and label.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new();
        for (bytes, finger) in &self.pictures {
            hash.update(bytes);
            hash.update([finger.map_or(0, Finger::code)]);
        }
        hex::encode(hash.finalize())
    }

    /// The batch of a step, counted from 1. Each epoch shows every picture once.
    pub fn batch(&mut self, step: u64, size: usize, device: Device) -> Batch {
        let shown = (step - 1) * size as u64..step * size as u64;
        let chosen: Vec<usize> = shown.map(|place| self.shown_at(place)).collect();
        let chosen = || chosen.iter().map(|&index| &self.pictures[index]);
        let bytes = chosen().map(|(bytes, _)| bytes.as_slice()).collect::<Vec<_>>().concat();
        let classes = (!self.classes.is_empty()).then(|| {
            let one_hot = |finger| self.classes.iter().map(move |&class| f32::from(Some(class) == finger));
            let rows: Vec<f32> = chosen().flat_map(|&(_, finger)| one_hot(finger)).collect();
            Tensor::from_slice(&rows).view([size as i64, -1]).to_device(device)
        });
        Batch { real: self.levels(&bytes, size, device), classes }
    }

    fn levels(&self, bytes: &[u8], count: usize, device: Device) -> Tensor {
        let pixels =
            Tensor::from_slice(bytes).to_device(device).view([count as i64, self.side, self.side, -1]);
        pixels.permute([0, 3, 1, 2]).to_kind(Kind::Float) / 127.5 - 1.0
    }

    /// The picture at that place in the endless row of shuffled epochs.
    fn shown_at(&mut self, place: u64) -> usize {
        let count = self.count();
        let epoch = place / count as u64;
        self.epoch.take_if(|(held, _)| *held != epoch);
        let (_, order) = self.epoch.get_or_insert_with(|| {
            let (mut random, mut order) =
                (Random::new("epoch", &[self.seed, epoch]), Vec::from_iter(0..count));
            order.sort_by_cached_key(|_| random.bits());
            (epoch, order)
        });
        order[(place % count as u64) as usize]
    }
}

/// The image's bytes, stretched to a square with a Lanczos filter.
fn square_bytes(image: DynamicImage, modality: Modality, side: u32) -> Vec<u8> {
    let image: DynamicImage = match modality {
        Modality::Fingerprint => image.into_luma8().into(),
        Modality::Fingerphoto => image.into_rgb8().into(),
    };
    resized(&image, [side; 2]).into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::network::values;

    #[test]
    fn each_epoch_shows_every_picture_once_with_its_own_class() {
        let classes = vec![Finger::RightIndex, Finger::LeftRing];
        let pictures = (0..6).map(|level| (vec![level], Some(classes[usize::from(level % 2)]))).collect();
        let mut pictures = Pictures { classes, pictures, side: 1, seed: 0, epoch: None };
        let mut shown = Vec::new();
        for step in 1..=3 {
            let Batch { real, classes } = pictures.batch(step, 4, Device::Cpu);
            let levels = ((real + 1.0) * 127.5).round();
            assert_eq!(values(&levels.remainder(2)), values(&classes.unwrap().argmax(1, false)));
            shown.extend(values(&levels));
        }
        assert_ne!(shown[..6], shown[6..]);
        for epoch in shown.chunks_mut(6) {
            epoch.sort_by(f32::total_cmp);
            assert_eq!(epoch, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
        }
    }
}
