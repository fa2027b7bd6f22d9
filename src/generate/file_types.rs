//! Which format each of a sample's files has, and whether the format can hold it.

use strum::VariantArray;

use super::{Frame, OptionError, Options, Recipe, Variant};
use crate::formats::{BINARY, Format, Picture, Unfit};
use crate::runtime::Model;
use crate::types::Modality;

impl Options {
    /// The formats that can hold a model's raw images.
    pub fn formats_for(model: &Model) -> Vec<Format> {
        let frame = Frame::new(&model.card, None).expect("every model has a default size");
        let fits = |format: &Format| format.check(raw_picture(model, frame)).is_ok();
        Format::VARIANTS.iter().copied().filter(fits).collect()
    }
}

impl Recipe {
    /// The format of one of its images. A mask that goes with other images has to stay exact, so it is PNG.
    pub fn format_of(&self, variant: Variant) -> Format {
        if variant == Variant::Mask && self.variants.len() > 1 { Format::Png } else { self.format }
    }

    /// The end of a variant's file name, without the dot.
    pub fn extension(&self, variant: Variant) -> &'static str {
        match variant {
            Variant::Minutiae(template) => template.extension(),
            image => self.format_of(image).extension(),
        }
    }

    /// A variant's `Content-Type`.
    pub fn media_type(&self, variant: Variant) -> &'static str {
        if variant.is_image() { self.format_of(variant).media_type() } else { BINARY }
    }

    /// Refuses a format that cannot hold one of the images, and says what to ask for.
    pub(super) fn check_format(&self) -> Result<(), OptionError> {
        let raw = raw_picture(&self.model, self.frame);
        for &variant in self.variants.iter().filter(|variant| variant.is_image()) {
            let format = self.format_of(variant);
            let picture = Picture { has_colour: raw.has_colour && variant == Variant::Raw, ..raw };
            let reason = match format.check(picture) {
                _ if variant == Variant::Mask && format.is_biometric() => {
                    "holds ridges, and not a mask; use png or jp2".into()
                }
                Err(unfit @ Unfit::Colour) => format!(
                    "{unfit}, which the raw images of {} have; use png, jpeg or jp2, or ask only for processed \
                     versions: `raw=false`, or a `variant` such as `clahe` for one image",
                    self.model.card.name
                ),
                Err(unfit) => format!("{unfit}, so it cannot hold the images of {}", self.model.card.name),
                Ok(()) => continue,
            };
            return Err(OptionError::new("format", format!("{format} {reason}")));
        }
        Ok(())
    }
}

fn raw_picture(model: &Model, frame: Frame) -> Picture {
    let (has_colour, shorter_side) = match model.latent_shape() {
        Some([channels, height, width]) => (channels > 1, height.min(width) as u32),
        None => (model.card.modality == Modality::Fingerphoto, frame.side()),
    };
    Picture { has_colour, shorter_side, has_ppi: frame.ppi().is_some() }
}
