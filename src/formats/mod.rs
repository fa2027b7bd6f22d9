//! Files as users send and receive them: images, and zips of images.

mod decode;
mod jpeg;
mod png;
#[cfg(test)]
mod tests;
mod zip_stream;

use image::DynamicImage;

pub use decode::{MAX_PIXELS, decode};
pub use zip_stream::{ZipStream, spool};

use crate::types::{Ppi, word_enum};

word_enum! {
    /// An image file format that the product writes.
    #[derive(Default)]
    pub enum Format {
        /// Lossless PNG.
        #[default]
        Png,
        /// JPEG at a high quality, with full colour resolution.
        Jpeg,
    }
}

impl Format {
    /// The end of a file's name, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Png => "png",
            Format::Jpeg => "jpg",
        }
    }

    /// The value of `Content-Type`.
    pub fn media_type(self) -> &'static str {
        match self {
            Format::Png => "image/png",
            Format::Jpeg => "image/jpeg",
        }
    }
}

/// What a file says about its pixels.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Metadata {
    /// The resolution, where it is known.
    pub ppi: Option<Ppi>,
    /// Free text, stored as the format's comment.
    pub comment: Option<String>,
}

/// Why an image could not be read or written. Each message holds its cause.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// The bytes are not an image that [`decode`] knows.
    #[error("not a PNG, JPEG, BMP, TIFF or PGM image")]
    Unrecognised,
    /// The default format of many phones.
    #[error("HEIC and AVIF images cannot be read: save the photo as JPEG or PNG")]
    Heic,
    /// The header states more than [`MAX_PIXELS`].
    #[error("the image is {width}x{height}, over the limit of {} megapixels", MAX_PIXELS / 1_000_000)]
    TooLarge {
        /// The stated width.
        width: u32,
        /// The stated height.
        height: u32,
    },
    /// The format is known, but the file is damaged or uses a feature that cannot be read.
    #[error("the image cannot be read: {0}")]
    Unreadable(String),
    /// The format has no room for this image or its metadata.
    #[error("the image cannot be written as {0}: {1}")]
    Unwritable(Format, String),
}

/// What an encoder may fail with.
type Failure = Box<dyn std::error::Error>;

/// The bytes of a file that holds an 8-bit grey or RGB image. The same input gives the same bytes.
pub fn encode(image: &DynamicImage, format: Format, metadata: &Metadata) -> Result<Vec<u8>, FormatError> {
    let bytes = match format {
        _ if !is_plain(image) => Err("only 8-bit grey and RGB are supported".into()),
        Format::Png => png::encode(image, metadata),
        Format::Jpeg => jpeg::encode(image, metadata),
    };
    bytes.map_err(|cause| FormatError::Unwritable(format, cause.to_string()))
}

/// Whether the pixels are 8-bit grey or RGB, the two kinds that the rest of the product handles.
fn is_plain(image: &DynamicImage) -> bool {
    matches!(image, DynamicImage::ImageLuma8(_) | DynamicImage::ImageRgb8(_))
}
