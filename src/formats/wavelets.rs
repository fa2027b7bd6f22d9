//! WSQ and JPEG 2000 as the `image` crate's decoders, so that the limits on other formats hold for them too.
//!
//! Opening one reads only its header.

use hayro_jpeg2000::{DecodeSettings, DecoderContext};
use image::error::{DecodingError, ImageFormatHint};
use image::{ColorType, ImageDecoder, ImageError, ImageResult};
use wsq_codec::DecodeOptions;

use super::jp2;

/// The start-of-image marker, and the first byte of the next one.
const WSQ_START: &[u8] = b"\xff\xa0\xff";
/// A JPEG 2000 codestream without its boxes.
const CODESTREAM_START: &[u8] = b"\xff\x4f\xff\x51";
/// Both decoders hold the picture a few times over as floats.
const BYTES_PER_SAMPLE: u64 = 14;
const WSQ: &str = "WSQ";
const JPEG_2000: &str = "JPEG 2000";

/// A file whose header has been read.
pub struct Wavelets<'a> {
    coded: Coded<'a>,
    size: (u32, u32),
    colour: ColorType,
}

enum Coded<'a> {
    Wsq(&'a [u8]),
    Jpeg2000(Box<hayro_jpeg2000::Image<'a>>),
}

impl<'a> Wavelets<'a> {
    /// Opens the file, if it starts as one of the two formats does.
    pub fn open(bytes: &'a [u8]) -> Option<ImageResult<Wavelets<'a>>> {
        if bytes.starts_with(WSQ_START) {
            return Some(Wavelets::wsq(bytes));
        }
        let is_jpeg_2000 = [jp2::SIGNATURE, CODESTREAM_START].iter().any(|start| bytes.starts_with(start));
        is_jpeg_2000.then(|| Wavelets::jpeg_2000(bytes))
    }

    /// The bytes that decoding will take.
    pub fn memory(&self) -> u64 {
        self.total_bytes().saturating_mul(BYTES_PER_SAMPLE)
    }

    fn wsq(bytes: &'a [u8]) -> ImageResult<Wavelets<'a>> {
        let header = wsq_codec::read_info(bytes).map_err(|cause| damaged(WSQ, cause))?;
        let size = (header.width as u32, header.height as u32);
        Ok(Wavelets { coded: Coded::Wsq(bytes), size, colour: ColorType::L8 })
    }

    fn jpeg_2000(bytes: &'a [u8]) -> ImageResult<Wavelets<'a>> {
        // A lenient decoder would blur what is missing from a file that is cut short, and say nothing.
        let settings = DecodeSettings { strict: true, ..DecodeSettings::default() };
        let image =
            hayro_jpeg2000::Image::new(bytes, &settings).map_err(|cause| damaged(JPEG_2000, cause))?;
        let colour = match (image.color_space().num_channels(), image.has_alpha()) {
            (1, false) => ColorType::L8,
            (1, true) => ColorType::La8,
            (3, false) => ColorType::Rgb8,
            (3, true) => ColorType::Rgba8,
            _ => return Err(damaged(JPEG_2000, "it is neither grey nor RGB")),
        };
        Ok(Wavelets { size: (image.width(), image.height()), colour, coded: Coded::Jpeg2000(image.into()) })
    }
}

impl ImageDecoder for Wavelets<'_> {
    fn dimensions(&self) -> (u32, u32) {
        self.size
    }

    fn color_type(&self) -> ColorType {
        self.colour
    }

    fn read_image(self, buffer: &mut [u8]) -> ImageResult<()> {
        let (format, pixels) = match &self.coded {
            Coded::Wsq(bytes) => {
                let options = DecodeOptions::default().with_max_pixels(Some(buffer.len()));
                let decoded = wsq_codec::decode_with(bytes, &options);
                (WSQ, decoded.map(|image| image.pixels).map_err(|cause| cause.to_string()))
            }
            Coded::Jpeg2000(image) => (JPEG_2000, samples(image).map_err(|cause| cause.to_string())),
        };
        let pixels = pixels.map_err(|cause| damaged(format, cause))?;
        if pixels.len() != buffer.len() {
            return Err(damaged(format, "its pixels do not fit its header"));
        }
        buffer.copy_from_slice(&pixels);
        Ok(())
    }

    fn read_image_boxed(self: Box<Self>, buffer: &mut [u8]) -> ImageResult<()> {
        (*self).read_image(buffer)
    }
}

fn samples(image: &hayro_jpeg2000::Image) -> Result<Vec<u8>, super::Failure> {
    Ok(image.decode(&mut DecoderContext::default())?.data_u8()?)
}

fn damaged(format: &str, cause: impl ToString) -> ImageError {
    ImageError::Decoding(DecodingError::new(ImageFormatHint::Name(format.into()), cause.to_string()))
}
