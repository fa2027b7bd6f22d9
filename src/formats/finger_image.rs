//! ISO/IEC 19794-4:2011 finger image records: one finger in lossless JPEG 2000, as MOSIP enrols them.

use bytes::BufMut;
use image::DynamicImage;

use super::{CAPTURE_DATE, Failure, Metadata, jp2, narrow};

const FORMAT_AND_VERSION: &[u8] = b"FIR\x00020\0";
const GENERAL_HEADER_BYTES: usize = 16;
const PIXELS_PER_INCH: u8 = 1;
const BIT_DEPTH: u8 = 8;
const LOSSLESS_JPEG_2000: u8 = 5;
/// The type of an extended data block that holds free text.
const COMMENT_BLOCK: u16 = 3;

/// Encodes an 8-bit grey image whose resolution is known.
pub fn encode(image: &DynamicImage, metadata: &Metadata) -> Result<Vec<u8>, Failure> {
    let representation = representation(image, metadata)?;
    let length = representation.len() + size_of::<u32>();
    let mut record = FORMAT_AND_VERSION.to_vec();
    record.put_u32(narrow(GENERAL_HEADER_BYTES + length, "image")?);
    record.put_u16(1); // representations
    record.put_u8(0); // no certification blocks
    record.put_u8(1); // distinct fingers
    record.put_u32(narrow(length, "image")?);
    record.extend(representation);
    Ok(record)
}

/// What follows a representation's length.
fn representation(image: &DynamicImage, metadata: &Metadata) -> Result<Vec<u8>, Failure> {
    let ppi = narrow(metadata.ppi.ok_or("the resolution is unknown")?.0, "resolution")?;
    let (year, month, day) = CAPTURE_DATE;
    let mut fields = Vec::new();
    fields.put_u16(year);
    fields.put_slice(&[month, day]);
    fields.put_bytes(0, 5); // midnight, to the millisecond
    fields.put_bytes(0, 5); // the device's technology, vendor and type are unspecified
    fields.put_u8(0); // no quality blocks
    fields.put_u8(metadata.finger_code());
    fields.put_u8(0); // the first representation of this finger in the record
    fields.put_u8(PIXELS_PER_INCH);
    // The scanner's and then the image's, each across and down.
    (0..4).for_each(|_| fields.put_u16(ppi));
    fields.put_slice(&[BIT_DEPTH, LOSSLESS_JPEG_2000, metadata.impression_type()]);
    fields.put_u16(narrow(image.width(), "width")?);
    fields.put_u16(narrow(image.height(), "height")?);

    let file = jp2::encode(image, metadata)?;
    fields.put_u32(narrow(file.len(), "image")?);
    fields.extend(file);
    if let Some(text) = &metadata.comment {
        fields.put_u16(COMMENT_BLOCK);
        fields.put_u16(narrow(2 * size_of::<u16>() + text.len(), "comment")?);
        fields.extend(text.bytes());
    }
    Ok(fields)
}
