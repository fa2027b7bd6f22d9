//! Files as users send and receive them: images, biometric records, minutiae and zips.

mod decode;
mod files;
mod finger_image;
mod jp2;
mod jpeg;
mod openjpeg;
mod png;
mod template;
#[cfg(test)]
mod tests;
mod transaction;
mod wavelets;
mod wsq;
mod zip_stream;

use image::DynamicImage;

pub use decode::{MAX_PIXELS, Opened, decode, open};
pub use files::{unmarked, write_whole};
pub use template::Template;
pub use transaction::merge_transactions;
pub use zip_stream::{ZipStream, spool};

use crate::types::{Finger, Ppi, word_enum};

/// The media type of formats that have none of their own.
pub const BINARY: &str = "application/octet-stream";

/// The year, month and day in records that must have one. It is fixed, so that their bytes repeat.
const CAPTURE_DATE: (u16, u8, u8) = (2000, 1, 1);

word_enum! {
    /// An image file format that the product writes.
    #[derive(Default)]
    pub enum Format {
        /// Lossless PNG.
        #[default]
        Png,
        /// JPEG at a high quality, with full colour resolution.
        Jpeg,
        /// Lossless JPEG 2000.
        Jp2,
        /// The FBI's wavelet compression. Grey only.
        Wsq,
        /// An ISO/IEC 19794-4:2011 finger image record, with lossless JPEG 2000 inside. Grey only.
        #[serde(rename = "iso19794_4")]
        #[strum(serialize = "iso19794_4")]
        Iso,
        /// An ANSI/NIST-ITL transaction of Type-14 records, with WSQ inside. Grey only.
        An2,
    }
}

impl Format {
    /// The end of a file's name, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Png => "png",
            Format::Jpeg => "jpg",
            Format::Jp2 => "jp2",
            Format::Wsq => "wsq",
            Format::Iso => "fir",
            Format::An2 => "an2",
        }
    }

    /// The value of `Content-Type`.
    pub fn media_type(self) -> &'static str {
        match self {
            Format::Png => "image/png",
            Format::Jpeg => "image/jpeg",
            Format::Jp2 => "image/jp2",
            Format::Wsq => "image/x-wsq",
            Format::Iso | Format::An2 => BINARY,
        }
    }

    /// Whether it is made for grey images of ridges, and nothing else.
    pub fn is_biometric(self) -> bool {
        matches!(self, Format::Wsq | Format::Iso | Format::An2)
    }

    /// Checks that it can hold such a picture.
    pub fn check(self, picture: Picture) -> Result<(), Unfit> {
        match self {
            _ if self.is_biometric() && picture.has_colour => Err(Unfit::Colour),
            Format::Wsq | Format::An2 if picture.shorter_side < wsq::LEAST_SIDE => Err(Unfit::TooSmall),
            Format::Iso if !picture.has_ppi => Err(Unfit::NoResolution),
            _ => Ok(()),
        }
    }
}

/// What decides whether a format can hold a picture.
#[derive(Debug, Clone, Copy)]
pub struct Picture {
    /// Whether it is RGB.
    pub has_colour: bool,
    /// The lesser of its width and height, in pixels.
    pub shorter_side: u32,
    /// Whether its resolution is known.
    pub has_ppi: bool,
}

/// Why a format cannot hold a picture. Each message follows the format's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    /// It is RGB.
    #[error("cannot hold colour")]
    Colour,
    /// It is too small for WSQ.
    #[error("needs at least {} pixels along each side", wsq::LEAST_SIDE)]
    TooSmall,
    /// Its resolution is unknown.
    #[error("must state a resolution, and none is known")]
    NoResolution,
}

/// What a file says about its pixels.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Metadata {
    /// The resolution, where it is known.
    pub ppi: Option<Ppi>,
    /// Free text, stored as the format's comment.
    pub comment: Option<String>,
    /// The finger, where it is known. Only biometric records state it.
    pub finger: Option<Finger>,
    /// Whether the finger was photographed and not pressed. Only biometric records state it.
    pub contactless: bool,
}

impl Metadata {
    /// The position code that ISO and ANSI/NIST share, where 0 is an unknown finger.
    fn finger_code(&self) -> u8 {
        self.finger.map_or(0, Finger::code)
    }

    /// The impression type that ISO/IEC 19794-4 and ANSI/NIST share.
    fn impression_type(&self) -> u8 {
        const PLAIN_LIVE_SCAN: u8 = 0;
        const PLAIN_OPTICAL_CONTACTLESS: u8 = 24;
        if self.contactless { PLAIN_OPTICAL_CONTACTLESS } else { PLAIN_LIVE_SCAN }
    }
}

/// Why an image could not be read or written. Each message holds its cause.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// The bytes are not an image that [`decode`] knows.
    #[error("not a PNG, JPEG, BMP, TIFF, PGM, WSQ or JPEG 2000 image")]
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
    Unwritable(String, String),
}

/// What an encoder may fail with.
type Failure = Box<dyn std::error::Error>;

/// The bytes of a file that holds an 8-bit grey or RGB image. The same input gives the same bytes.
pub fn encode(image: &DynamicImage, format: Format, metadata: &Metadata) -> Result<Vec<u8>, FormatError> {
    let unwritable = |cause: String| FormatError::Unwritable(format.to_string(), cause);
    let picture = Picture {
        has_colour: image.color().has_color(),
        shorter_side: image.width().min(image.height()),
        has_ppi: metadata.ppi.is_some(),
    };
    format.check(picture).map_err(|unfit| unwritable(format!("the format {unfit}")))?;
    let bytes = match format {
        _ if !is_plain(image) => Err("only 8-bit grey and RGB are supported".into()),
        Format::Png => png::encode(image, metadata),
        Format::Jpeg => jpeg::encode(image, metadata),
        Format::Jp2 => jp2::encode(image, metadata),
        Format::Wsq => wsq::encode(image, metadata),
        Format::Iso => finger_image::encode(image, metadata),
        Format::An2 => transaction::encode(image, metadata),
    };
    bytes.map_err(|cause| unwritable(cause.to_string()))
}

/// The number as a field's narrower type. `what` is blamed if it does not fit.
fn narrow<T>(number: impl TryInto<T>, what: &str) -> Result<T, Failure> {
    number.try_into().map_err(|_| format!("the {what} is too large").into())
}

/// Whether the pixels are 8-bit grey or RGB, the two kinds that the rest of the product handles.
fn is_plain(image: &DynamicImage) -> bool {
    matches!(image, DynamicImage::ImageLuma8(_) | DynamicImage::ImageRgb8(_))
}
