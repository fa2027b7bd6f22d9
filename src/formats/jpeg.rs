//! Writing JPEG, and the little of its structure that the codecs leave to us.

use image::DynamicImage;
use jpeg_encoder::{ColorType, Encoder, PixelDensity, SamplingFactor};

use super::{Failure, Metadata, narrow};

/// High enough that block edges do not pass for ridge detail.
const QUALITY: u8 = 95;

const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const COMMENT: [u8; 2] = [0xff, 0xfe];
/// The first segment follows the two bytes of the start-of-image marker.
const FIRST_SEGMENT: usize = 2;

/// Encodes an 8-bit grey or RGB image.
pub fn encode(image: &DynamicImage, metadata: &Metadata) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, QUALITY);
    encoder.set_sampling_factor(SamplingFactor::R_4_4_4);
    if let Some(ppi) = metadata.ppi {
        encoder.set_density(PixelDensity::dpi(narrow(ppi.0, "resolution")?));
    }
    let colour = if image.color().has_color() { ColorType::Rgb } else { ColorType::Luma };
    encoder.encode(
        image.as_bytes(),
        narrow(image.width(), "width")?,
        narrow(image.height(), "height")?,
        colour,
    )?;

    // The encoder writes no comments. JFIF wants its own segment first, so ours comes second.
    if let Some(text) = &metadata.comment {
        let length = narrow::<u16>(text.len() + size_of::<u16>(), "comment")?.to_be_bytes();
        let second = segment_end(&bytes, FIRST_SEGMENT).ok_or("the encoder wrote no header")?;
        bytes.splice(second..second, COMMENT.into_iter().chain(length).chain(text.bytes()));
    }
    Ok(bytes)
}

/// Whether a file stops before its pixels end. The decoder would fill the rest with grey and say nothing.
pub fn is_cut_short(bytes: &[u8]) -> bool {
    // Segments are stepped over, since an EXIF thumbnail has an end marker of its own.
    let mut start = FIRST_SEGMENT;
    while let (Some(&[0xff, marker]), Some(end)) = (bytes.get(start..start + 2), segment_end(bytes, start)) {
        match marker {
            START_OF_SCAN => break,
            0xff => start += 1,
            _ => start = end,
        }
    }
    !bytes.get(start..).unwrap_or_default().windows(2).any(|pair| pair == END_OF_IMAGE)
}

/// Where the segment whose marker is at `start` ends.
fn segment_end(bytes: &[u8], start: usize) -> Option<usize> {
    let length = bytes.get(start + 2..)?.first_chunk()?;
    Some(start + 2 + usize::from(u16::from_be_bytes(*length)))
}
