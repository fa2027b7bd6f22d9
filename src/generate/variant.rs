//! The files that a sample can have.

use std::fmt;

use strum::VariantNames;

use super::list::unknown_word;
use crate::enhance::Pipeline;
use crate::formats::Template;

/// One of a sample's files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Variant {
    /// What the model drew.
    #[default]
    Raw,
    /// 255 on the finger and 0 elsewhere, in the raw image's frame.
    Mask,
    /// The raw image after a pipeline.
    Enhanced(Pipeline),
    /// The true minutiae, in the raw image's frame.
    Minutiae(Template),
}

impl Variant {
    /// What `truth` adds to each sample.
    pub(super) const TRUTH: [Variant; 3] =
        [Variant::Mask, Variant::Minutiae(Template::Iso), Variant::Minutiae(Template::Xyt)];

    /// Every variant's name.
    pub fn words() -> Vec<&'static str> {
        [&["raw", "mask"], Pipeline::VARIANTS, Template::VARIANTS].concat()
    }

    /// Whether its file has pixels.
    pub fn is_image(self) -> bool {
        !matches!(self, Variant::Minutiae(_))
    }

    /// Whether it is an image that a matcher could be given.
    pub fn shows_ridges(self) -> bool {
        matches!(self, Variant::Raw | Variant::Enhanced(_))
    }
}

impl TryFrom<String> for Variant {
    type Error = String;

    fn try_from(word: String) -> Result<Variant, String> {
        match word.as_str() {
            "raw" => Ok(Variant::Raw),
            "mask" => Ok(Variant::Mask),
            word => (word.parse().map(Variant::Enhanced))
                .or_else(|_| word.parse().map(Variant::Minutiae))
                .map_err(|_| unknown_word(word, &Variant::words())),
        }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Variant::Raw => formatter.write_str("raw"),
            Variant::Mask => formatter.write_str("mask"),
            Variant::Enhanced(pipeline) => pipeline.fmt(formatter),
            Variant::Minutiae(template) => template.fmt(formatter),
        }
    }
}
