//! Minutiae as matchers read them: ISO/IEC 19794-2:2005 records, and NBIS's `.xyt` text.

use bytes::BufMut;

use super::{Failure, FormatError, Metadata, narrow};
use crate::types::{Minutia, MinutiaKind, word_enum};

const FORMAT_AND_VERSION: &[u8] = b"FMR\0 20\0";
/// Every true minutia is certain.
const BEST_QUALITY: u8 = 100;
/// A position shares two bytes with two other bits.
const POSITION_BITS: u32 = 14;
const CENTIMETRES_PER_INCH: f32 = 2.54;
/// "RS". An extended data area is a vendor's own if neither byte of its type is zero.
const OWN_AREA: u16 = 0x5253;

word_enum! {
    /// A file format for minutiae.
    pub enum Template {
        /// An ISO/IEC 19794-2:2005 finger minutiae record.
        #[serde(rename = "iso19794_2")]
        #[strum(serialize = "iso19794_2")]
        Iso,
        /// The text that NBIS's `mindtct` writes and `bozorth3` reads.
        Xyt,
    }
}

impl Template {
    /// The end of a file's name, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Template::Iso => "fmr",
            Template::Xyt => "xyt",
        }
    }

    /// The bytes of a file with the minutiae of an image of that width and height.
    pub fn encode(
        self,
        minutiae: &[Minutia],
        size: [u32; 2],
        metadata: &Metadata,
    ) -> Result<Vec<u8>, FormatError> {
        match self {
            Template::Iso => iso(minutiae, size, metadata)
                .map_err(|cause| FormatError::Unwritable(self.to_string(), cause.to_string())),
            Template::Xyt => Ok(minutiae.iter().flat_map(|minutia| xyt_line(minutia, size)).collect()),
        }
    }
}

/// NBIS counts rows from the bottom, and its angles point the opposite way to ISO's.
fn xyt_line(minutia: &Minutia, size: [u32; 2]) -> Vec<u8> {
    let ([x, y], angle) = (pixel(minutia, size), (minutia.angle.round() as u32 + 180) % 360);
    format!("{x} {} {angle} {BEST_QUALITY}\n", size[1] - y).into()
}

fn iso(minutiae: &[Minutia], size: [u32; 2], metadata: &Metadata) -> Result<Vec<u8>, Failure> {
    if size.iter().any(|&side| side > 1 << POSITION_BITS) {
        return Err("the image is too large".into());
    }
    let per_centimetre = metadata.ppi.ok_or("the resolution is unknown")?.0 as f32 / CENTIMETRES_PER_INCH;
    let mut fields = Vec::new();
    fields.put_u16(0); // the device is unspecified
    size.iter().for_each(|&side| fields.put_u16(side as u16));
    (0..2).for_each(|_| fields.put_u16(per_centimetre.round() as u16));
    fields.put_slice(&[1, 0]); // one view, and a reserved byte

    // The first view, of a plain live scan: this edition has no code for a contactless one.
    fields.put_slice(&[metadata.finger_code(), 0, BEST_QUALITY]);
    let minutiae = &minutiae[..minutiae.len().min(u8::MAX.into())];
    fields.put_u8(minutiae.len() as u8);
    for minutia in minutiae {
        let kind = if minutia.kind == MinutiaKind::Ending { 1 } else { 2 };
        let [x, y] = pixel(minutia, size);
        fields.put_u16(kind << POSITION_BITS | x as u16);
        fields.put_u16(y as u16);
        // In 256ths of a turn. The cast wraps a whole turn to none.
        fields.put_slice(&[(minutia.angle / 360.0 * 256.0).round() as u32 as u8, BEST_QUALITY]);
    }
    let extension = metadata.comment.as_deref().map(comment_area).transpose()?.unwrap_or_default();
    fields.put_u16(narrow(extension.len(), "comment")?);
    fields.extend(extension);

    let length: u32 = narrow(FORMAT_AND_VERSION.len() + size_of::<u32>() + fields.len(), "record")?;
    Ok([FORMAT_AND_VERSION, &length.to_be_bytes(), &fields].concat())
}

/// Readers disagree on whether an area's length counts its four bytes of type and length. This one suits
/// both: its last four bytes are the end of its data to those that do not, and an empty area to those that do.
fn comment_area(text: &str) -> Result<Vec<u8>, Failure> {
    let head = |length: u16| [OWN_AREA, length].map(u16::to_be_bytes).concat();
    Ok([&head(narrow(text.len() + 4, "comment")?), text.as_bytes(), &head(4)].concat())
}

/// The nearest pixel inside the image.
fn pixel(minutia: &Minutia, [width, height]: [u32; 2]) -> [u32; 2] {
    [(minutia.x, width), (minutia.y, height)].map(|(place, side)| (place.round() as u32).min(side - 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::{Finger, Ppi};

    const MINUTIAE: [Minutia; 2] = [
        Minutia { id: 1, x: 300.4, y: 20.6, angle: 90.0, kind: MinutiaKind::Ending },
        Minutia { id: 2, x: -0.5, y: 399.5, angle: 359.9, kind: MinutiaKind::Bifurcation },
    ];

    #[test]
    fn an_iso_record_has_the_standards_layout() {
        let (ppi, finger) = (Some(Ppi::STANDARD), Some(Finger::LeftIndex));
        let metadata = Metadata { ppi, finger, comment: Some("hi".into()), ..Metadata::default() };
        let expected = "464d5200 20323000 00000034 0000 0200 0190 00c5 00c5 01 00  07 00 64 02 \
                        412c 0015 40 64  8000 018f 00 64  000a 5253 0006 6869 5253 0004";
        let record = Template::Iso.encode(&MINUTIAE, [512, 400], &metadata).unwrap();
        assert_eq!(hex::encode(record), expected.replace(' ', ""));
    }

    #[test]
    fn xyt_counts_from_the_bottom_and_points_the_other_way() {
        let text = Template::Xyt.encode(&MINUTIAE, [512, 400], &Metadata::default()).unwrap();
        assert_eq!(text, b"300 379 270 100\n0 1 180 100\n");
    }
}
