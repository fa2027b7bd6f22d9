//! ANSI/NIST-ITL 1-2011 transactions in the traditional encoding, with a Type-14 record for each finger.
//!
//! A record is a list of fields such as `14.003:0`. Its first field is its own length in bytes, and its
//! second is its number in the transaction, which the Type-1 record at the front lists.

use image::DynamicImage;
use sha2::{Digest, Sha256};

use super::{CAPTURE_DATE, Failure, Metadata, wsq};

/// Ends a record.
const FS: u8 = 0x1c;
/// Stands between fields.
const GS: u8 = 0x1d;
/// Stands between a field's repeats.
const RS: char = '\x1e';
/// Stands between a repeat's items.
const US: char = '\x1f';

const HEADER: u8 = 1;
const DESCRIPTION: u8 = 2;
const FINGER_IMAGE: u8 = 14;
/// Stands in the fields that name an agency.
const AGENCY: &str = "RIDGESMITH";
/// The most that field 14.020 holds.
const COMMENT_LETTERS: usize = 126;

/// Encodes an 8-bit grey image as a transaction of one finger.
pub fn encode(image: &DynamicImage, metadata: &Metadata) -> Result<Vec<u8>, Failure> {
    // Without a unit, the two scales give only the shape of a pixel.
    let (unit, scale) = metadata.ppi.map_or((0, 1), |ppi| (1, ppi.0));
    let mut texts = vec![
        (3, metadata.impression_type().to_string()),
        (4, AGENCY.into()),
        (5, date()),
        (6, image.width().to_string()),
        (7, image.height().to_string()),
        (8, unit.to_string()),
        (9, scale.to_string()),
        (10, scale.to_string()),
        (11, "WSQ20".into()),
        (12, "8".into()), // bits per pixel
        (13, metadata.finger_code().to_string()),
    ];
    if let Some(comment) = &metadata.comment {
        // The comment field gets the first sentence, and a user-defined field gets it all.
        let whole = comment.replace(char::is_control, " ");
        let sentence = whole.split_inclusive('.').next().unwrap_or_default();
        texts.extend([(20, sentence.chars().take(COMMENT_LETTERS).collect()), (200, whole.clone())]);
    }
    let mut finger = fields(FINGER_IMAGE, &texts);
    finger.extend(field(FINGER_IMAGE, 999, &wsq::encode(image, metadata)?));
    Ok(transaction(&[&finger]))
}

/// One transaction with the fingers of several that [`encode`](super::encode) wrote, or nothing if one of
/// them is not such a transaction.
pub fn merge_transactions<'a>(singles: impl IntoIterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    let finger = |single: &'a [u8]| {
        // The two records in front are text, so their ends cannot be mistaken.
        let record = single.splitn(3, |&byte| byte == FS).nth(2)?.strip_suffix(&[FS])?;
        let (third_field, _) = record.iter().enumerate().filter(|&(_, &byte)| byte == GS).nth(1)?;
        Some(&record[third_field..])
    };
    Some(transaction(&singles.into_iter().map(finger).collect::<Option<Vec<_>>>()?))
}

/// A transaction of Type-14 records, each given from its third field on.
fn transaction(fingers: &[&[u8]]) -> Vec<u8> {
    let numbered = |kind, number: usize, rest: &[u8]| {
        record(kind, &[&field(kind, 2, number.to_string().as_bytes()), rest].concat())
    };
    let mut records = numbered(DESCRIPTION, 0, &[]);
    let mut contents = format!("{HEADER}{US}{}{RS}{DESCRIPTION}{US}0", fingers.len() + 1);
    for (number, finger) in (1..).zip(fingers) {
        records.extend(numbered(FINGER_IMAGE, number, finger));
        contents += &format!("{RS}{FINGER_IMAGE}{US}{number}");
    }
    let header = [
        (2, "0500".into()), // the 2011 edition
        (3, contents),
        (4, "TEST".into()), // the type of transaction
        (5, date()),
        (7, AGENCY.into()),
        (8, AGENCY.into()),
        // The control number has to differ between transactions, and to repeat with the same one.
        (9, hex::encode_upper(&Sha256::digest(&records)[..10])),
        // The two resolutions are for Type-4 records only.
        (11, "00.00".into()),
        (12, "00.00".into()),
    ];
    [record(HEADER, &fields(HEADER, &header)), records].concat()
}

/// Puts the length in front of a record's other fields. It counts its own digits.
fn record(kind: u8, rest: &[u8]) -> Vec<u8> {
    let tag = format!("{kind}.001:");
    let others = tag.len() + rest.len() + 1;
    let length = (others..).find(|length| others + length.to_string().len() == *length);
    [format!("{tag}{}", length.expect("some number of digits fits")).as_bytes(), rest, &[FS]].concat()
}

fn fields(kind: u8, texts: &[(u16, String)]) -> Vec<u8> {
    texts.iter().flat_map(|(number, text)| field(kind, *number, text.as_bytes())).collect()
}

/// A field, with the separator that goes before it.
fn field(kind: u8, number: u16, value: &[u8]) -> Vec<u8> {
    [&[GS], format!("{kind}.{number:03}:").as_bytes(), value].concat()
}

fn date() -> String {
    let (year, month, day) = CAPTURE_DATE;
    format!("{year}{month:02}{day:02}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_states_its_own_length_where_the_digits_grow() {
        for size in (0..120).chain(980..1000) {
            let record = record(FINGER_IMAGE, &vec![GS; size]);
            let digits: String =
                record[7..].iter().map(|&byte| byte as char).take_while(char::is_ascii_digit).collect();
            assert_eq!(digits.parse(), Ok(record.len()));
        }
    }
}
