//! Writing lossless JPEG 2000. The JP2 boxes are written here, because OpenJPEG's have no resolution.

use bytes::BufMut;
use image::DynamicImage;

use super::{Failure, Metadata, narrow, openjpeg};
use crate::types::Ppi;

/// The box that every JP2 file starts with.
pub const SIGNATURE: &[u8] = b"\0\0\0\x0cjP  \r\n\x87\n";
/// Brand, minor version, and the one brand that it is compatible with.
const FILE_TYPE: &[u8] = b"jp2 \0\0\0\0jp2 ";
/// Eight unsigned bits, wavelet compression, a known colour space, and no rights statement.
const SAMPLE_FORMAT: [u8; 4] = [7, 7, 0, 0];
/// A colour space is named by its number, exactly and with no precedence.
const ENUMERATED: [u8; 3] = [1, 0, 0];
const SRGB: u32 = 16;
const GREYSCALE: u32 = 17;

/// Encodes an 8-bit grey or RGB image.
pub fn encode(image: &DynamicImage, metadata: &Metadata) -> Result<Vec<u8>, Failure> {
    let comment = metadata.comment.as_deref();
    // The encoder would let the segment's length wrap round.
    narrow::<u16>(comment.map_or(0, str::len) + 4, "comment")?;
    let codestream = openjpeg::codestream(image, comment).ok_or("the JPEG 2000 encoder failed")?;

    let mut shape = Vec::new();
    shape.put_u32(image.height());
    shape.put_u32(image.width());
    shape.put_u16(image.color().channel_count().into());
    shape.put_slice(&SAMPLE_FORMAT);
    let mut colour = ENUMERATED.to_vec();
    colour.put_u32(if image.color().has_color() { SRGB } else { GREYSCALE });
    let mut header = [boxed(b"ihdr", &shape)?, boxed(b"colr", &colour)?].concat();
    if let Some(ppi) = metadata.ppi {
        header.extend(boxed(b"res ", &boxed(b"resc", &resolution(ppi)?)?)?);
    }
    let boxes = [boxed(b"ftyp", FILE_TYPE)?, boxed(b"jp2h", &header)?, boxed(b"jp2c", &codestream)?];
    Ok([SIGNATURE, &boxes.concat()].concat())
}

fn boxed(kind: &[u8; 4], contents: &[u8]) -> Result<Vec<u8>, Failure> {
    let length: u32 = narrow(contents.len() + 8, "image")?;
    Ok([&length.to_be_bytes(), kind, contents].concat())
}

/// Pixels per metre, down and across, each as a fraction times a power of ten: exactly ppi / 254 x 10^4.
fn resolution(ppi: Ppi) -> Result<Vec<u8>, Failure> {
    let fraction = [narrow::<u16>(ppi.0, "resolution")?, 254].map(u16::to_be_bytes).concat();
    Ok([&fraction[..], &fraction, &[4, 4]].concat())
}
