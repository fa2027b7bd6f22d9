//! Images and zips, out and back in.

use std::io::{self, Cursor, Read, Write};

use image::{GenericImageView, RgbImage};
use strum::VariantArray;

use super::*;
use crate::imaging::Random;

const UPLOADS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/uploads");

fn uploads() -> Vec<(String, Vec<u8>)> {
    let mut names: Vec<_> =
        std::fs::read_dir(UPLOADS).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    let read = |name: String| (name.clone(), std::fs::read(format!("{UPLOADS}/{name}")).unwrap());
    names.into_iter().map(|name| read(name.into_string().unwrap())).collect()
}

fn ramp() -> DynamicImage {
    RgbImage::from_fn(37, 21, |x, y| [x as u8 * 6, y as u8 * 9, 90].into()).into()
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

#[test]
fn pixels_survive_each_format() {
    for image in [ramp(), ramp().into_luma8().into()] {
        for (format, tolerance) in [(Format::Png, 0), (Format::Jpeg, 4)] {
            let back = decode(&encode(&image, format, &Metadata::default()).unwrap()).unwrap();
            assert_eq!((back.dimensions(), back.color()), (image.dimensions(), image.color()));
            assert!(back.as_bytes().iter().zip(image.as_bytes()).all(|(a, b)| a.abs_diff(*b) <= tolerance));
        }
    }
}

#[test]
fn files_state_their_resolution_and_comment() {
    let metadata = Metadata { ppi: Some(Ppi(500)), comment: Some("synthetic".into()) };
    let png = encode(&ramp(), Format::Png, &metadata).unwrap();
    assert!(holds(&png, b"pHYs\0\0\x4c\xe5\0\0\x4c\xe5\x01") && holds(&png, b"tEXtComment\0synthetic"));
    let jpeg = encode(&ramp(), Format::Jpeg, &metadata).unwrap();
    assert_eq!(&jpeg[6..33], b"JFIF\0\x01\x02\x01\x01\xf4\x01\xf4\0\0\xff\xfe\0\x0bsynthetic");
    assert!(!holds(&encode(&ramp(), Format::Png, &Metadata::default()).unwrap(), b"pHYs"));
}

#[test]
fn a_comment_may_be_any_text_that_fits() {
    let commented = |text: String| Metadata { ppi: None, comment: Some(text) };
    for &format in Format::VARIANTS {
        assert!(holds(&encode(&ramp(), format, &commented("指紋".into())).unwrap(), "指紋".as_bytes()));
    }
    assert!(encode(&ramp(), Format::Jpeg, &commented("x".repeat(70_000))).is_err());
}

#[test]
fn every_way_of_saving_a_picture_reads_the_same() {
    assert_eq!(uploads().len(), 12);
    for (name, bytes) in uploads() {
        let image = decode(&bytes).unwrap();
        assert!(is_plain(&image) && image.color().has_color() == name.starts_with("colour"), "{name}");
        assert_eq!(image.dimensions(), (24, 16), "{name}");
        for (x, _, pixel) in image.to_rgb8().enumerate_pixels() {
            assert!(pixel.0.iter().all(|level| level.abs_diff(if x < 8 { 64 } else { 255 }) <= 2), "{name}");
        }
    }
}

#[test]
fn bad_uploads_are_refused_with_their_cause() {
    let message = |bytes: &[u8]| decode(bytes).unwrap_err().to_string();
    assert!(message(b"").starts_with("not a PNG") && message(b"GIF89a").starts_with("not a PNG"));
    assert!(message(b"\0\0\0\x18ftypheic\0\0\0\0").contains("HEIC"));
    assert!(message(b"P5 20000 20000 255 ").contains("20000x20000, over the limit of 120 megapixels"));
    for &format in Format::VARIANTS {
        let whole = encode(&ramp(), format, &Metadata::default()).unwrap();
        assert!(message(&whole[..whole.len() - 30]).starts_with("the image cannot be read"));
    }
}

#[test]
fn damaged_uploads_give_an_error_or_a_plain_image() {
    let mut random = Random::new("damage", &[]);
    for (name, bytes) in uploads() {
        for _ in 0..40 {
            let mut damaged = bytes.clone();
            damaged[random.below(bytes.len())] ^= 1 << random.below(8);
            damaged.truncate(1 + random.below(2 * bytes.len()));
            assert!(decode(&damaged).ok().is_none_or(|image| is_plain(&image)), "{name}");
        }
    }
}

#[test]
fn a_zip_reads_front_to_back_and_past_65535_entries() {
    let mut stream = ZipStream::new(Vec::new());
    (0..66_000).for_each(|number| stream.add(&format!("raw/{number}"), b"pixels").unwrap());
    let bytes = stream.finish().unwrap();
    let mut archive = zip::ZipArchive::new(Cursor::new(&bytes)).unwrap();
    assert_eq!(archive.len(), 66_000);
    assert_eq!(io::read_to_string(archive.by_name("raw/65999").unwrap()).unwrap(), "pixels");
    // No flags, so no trailing sizes; stored; midnight on 1 January 1980.
    assert_eq!(bytes[6..14], [0, 0, 0, 0, 0, 0, 0x21, 0]);
    let (mut front, mut first) = (&bytes[..], Vec::new());
    zip::read::read_zipfile_from_stream(&mut front).unwrap().unwrap().read_to_end(&mut first).unwrap();
    assert_eq!(first, b"pixels");
}

#[test]
fn a_dropped_zip_has_no_directory() {
    let mut bytes = Vec::new();
    ZipStream::new(&mut bytes).add("a.png", b"pixels").unwrap();
    assert!(bytes.ends_with(b"a.pngpixels"));
}

#[test]
fn a_failed_zip_reports_the_writers_error_and_cannot_be_finished() {
    struct FailsOnce(Vec<u8>, bool);
    impl Write for FailsOnce {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let fails = bytes == b"second" && !std::mem::replace(&mut self.1, true);
            if fails { Err(io::ErrorKind::StorageFull.into()) } else { self.0.write(bytes) }
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut writer = FailsOnce(Vec::new(), false);
    let mut stream = ZipStream::new(&mut writer);
    stream.add("a", b"first").unwrap();
    assert_eq!(stream.add("b", b"second").unwrap_err().kind(), io::ErrorKind::StorageFull);
    assert!(stream.add("c", b"third").is_err() && stream.finish().is_err());
    assert!(!holds(&writer.0, b"PK\x05\x06"));
}
