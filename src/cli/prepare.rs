//! `ridgesmith-train prepare`. It needs no libtorch, so it lives beside the other commands on images.

use std::path::PathBuf;

use anyhow::Result;

use super::terminal;
use crate::dataset::{ImageSet, Preparation, PrepareError, Prepared, Squaring, prepare};
use crate::generate::word;
use crate::runtime::allocator;
use crate::types::Finger;

/// The flags of `prepare`.
#[derive(Debug, clap::Args)]
pub struct PrepareOptions {
    /// A folder or zip of images. Pascal VOC XML files in it give the fingertips' boxes
    data: PathBuf,
    /// A new or empty folder for the training set
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The side of the images that are written, in pixels
    #[arg(long, value_name = "N", default_value_t = 512, value_parser = clap::value_parser!(u32).range(8..=4096))]
    size: u32,
    /// How an image without boxes is made square: keep its middle, add bars, or change its proportions
    #[arg(long, default_value = "crop", value_parser = word::<Squaring>())]
    square: Squaring,
    /// The share of the images to drop as the blurriest, as 0.1 or 10%. 0 keeps all
    #[arg(long, value_name = "SHARE", default_value = "10%", value_parser = share)]
    drop_blurry: f64,
    /// The share of the people to hold out from training. 0 holds out none
    #[arg(long, value_name = "SHARE", default_value = "10%", value_parser = share)]
    validation: f64,
    /// Write no finger classes, and keep images whose finger is unknown
    #[arg(long)]
    no_labels: bool,
    /// Pass over XML files, and use whole images
    #[arg(long)]
    no_boxes: bool,
}

impl PrepareOptions {
    /// Writes the training set, logs each file that was left out, and returns the set's folder.
    pub fn run(self) -> Result<PathBuf> {
        let PrepareOptions { size, square, drop_blurry, validation, .. } = self;
        let preparation = Preparation {
            size,
            square,
            drop_blurry,
            validation,
            labels: !self.no_labels,
            boxes: !self.no_boxes,
        };
        allocator::return_freed_buffers();
        let set = ImageSet::open(&self.data)?;
        let progress = terminal::progress(set.names().len() as u64, "images");
        let prepared = prepare(&set, &self.out, preparation, || progress.inc(1));
        drop(progress);
        if let Ok(Prepared { left_out, .. }) | Err(PrepareError::NothingLeft(left_out)) = &prepared {
            left_out.iter().for_each(|skipped| tracing::warn!("left out {skipped}"));
        }
        summarise(&prepared?);
        Ok(self.out)
    }
}

fn summarise(Prepared { classes, images, left_out, .. }: &Prepared) {
    let classes: Vec<String> = classes.iter().map(Finger::to_string).collect();
    tracing::info!("classes: {}", if classes.is_empty() { "none".into() } else { classes.join(", ") });
    let held_out = images.iter().filter(|crop| crop.held_out).count();
    let (trained, left_out) = (images.len() - held_out, left_out.len());
    tracing::info!("{trained} images for training, {held_out} for validation, {left_out} left out");
}

/// A share below 1, or a percentage. A number from 1 upwards can only be a percentage.
fn share(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse::<f64>().ok();
    let share =
        number.map(|number| if text.ends_with('%') || number >= 1.0 { number / 100.0 } else { number });
    share.filter(|share| (0.0..1.0).contains(share)).ok_or("must be from 0 up to 100%, as 0.1 or 10%".into())
}

#[cfg(test)]
mod tests {
    use super::share;

    #[test]
    fn a_share_is_a_fraction_or_a_percentage() {
        assert_eq!(["0", "0.1", "10", "10%", "0.5%"].map(share), [0.0, 0.1, 0.1, 0.1, 0.005].map(Ok));
        assert!(["100", "-0.1", "NaN", "inf", "", "%"].into_iter().all(|text| share(text).is_err()));
    }
}
