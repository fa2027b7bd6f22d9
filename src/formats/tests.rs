//! Images and zips, out and back in.

use std::io::{self, Cursor, Read, Write};

use image::{GenericImageView, GrayImage, RgbImage};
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

/// Ridges, large enough for WSQ.
fn ridges() -> DynamicImage {
    let level = |x: u32, y: u32| 128.0 + 90.0 * ((x as f32).hypot(y as f32) * 0.7).sin();
    GrayImage::from_fn(97, 120, |x, y| [level(x, y) as u8].into()).into()
}

fn commented(text: &str) -> Metadata {
    Metadata { ppi: Some(Ppi(500)), comment: Some(text.into()), ..Metadata::default() }
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

#[test]
fn pixels_survive_each_format() {
    for image in [ramp(), ramp().into_luma8().into()] {
        for (format, tolerance) in [(Format::Png, 0), (Format::Jpeg, 4), (Format::Jp2, 0)] {
            let back = decode(&encode(&image, format, &Metadata::default()).unwrap()).unwrap();
            assert_eq!((back.dimensions(), back.color()), (image.dimensions(), image.color()));
            assert!(back.as_bytes().iter().zip(image.as_bytes()).all(|(a, b)| a.abs_diff(*b) <= tolerance));
        }
    }
}

#[test]
fn files_state_their_resolution_and_comment() {
    let metadata = commented("synthetic");
    let png = encode(&ramp(), Format::Png, &metadata).unwrap();
    assert!(holds(&png, b"pHYs\0\0\x4c\xe5\0\0\x4c\xe5\x01") && holds(&png, b"tEXtComment\0synthetic"));
    let jpeg = encode(&ramp(), Format::Jpeg, &metadata).unwrap();
    assert_eq!(&jpeg[6..33], b"JFIF\0\x01\x02\x01\x01\xf4\x01\xf4\0\0\xff\xfe\0\x0bsynthetic");
    assert!(!holds(&encode(&ramp(), Format::Png, &Metadata::default()).unwrap(), b"pHYs"));
    let jp2 = encode(&ramp(), Format::Jp2, &metadata).unwrap();
    assert!(holds(&jp2, b"resc\x01\xf4\0\xfe\x01\xf4\0\xfe\x04\x04"));
    assert!(holds(&encode(&ridges(), Format::Wsq, &metadata).unwrap(), b"\nPPI 500\n"));
}

#[test]
fn jpeg_2000_is_exact_for_noise_of_any_size() {
    let mut random = Random::new("noise", &[]);
    for (width, height) in [(1, 1), (1, 40), (33, 2), (31, 32), (130, 65)] {
        let noise = RgbImage::from_fn(width, height, |_, _| [(); 3].map(|()| random.below(256) as u8).into());
        let noise = DynamicImage::from(noise);
        assert!(decode(&encode(&noise, Format::Jp2, &Metadata::default()).unwrap()).unwrap() == noise);
    }
}

#[test]
fn wsq_keeps_ridges_and_takes_a_blank_page() {
    for image in [ridges(), GrayImage::from_pixel(81, 81, [255].into()).into()] {
        let back = decode(&encode(&image, Format::Wsq, &Metadata::default()).unwrap()).unwrap();
        assert_eq!((back.dimensions(), back.color()), (image.dimensions(), image.color()));
        assert!(back.as_bytes().iter().zip(image.as_bytes()).all(|(a, b)| a.abs_diff(*b) <= 24));
    }
}

#[test]
fn a_format_says_what_it_cannot_hold() {
    let message = |image, format| encode(&image, format, &Metadata::default()).unwrap_err().to_string();
    for format in [Format::Wsq, Format::Iso, Format::An2] {
        assert!(message(ramp(), format).ends_with(&format!("as {format}: the format cannot hold colour")));
    }
    assert!(message(ramp().into_luma8().into(), Format::An2).contains("at least 81 pixels"));
    assert!(message(ridges(), Format::Iso).contains("resolution"));
}

#[test]
fn merged_transactions_number_their_fingers_and_keep_their_images() {
    let metadata = |finger| Metadata { finger: Some(finger), contactless: true, ..commented("A. B\x1c") };
    let fingers = [Finger::LeftLittle, Finger::RightThumb];
    let singles = fingers.map(|finger| encode(&ridges(), Format::An2, &metadata(finger)).unwrap());
    assert!(merge_transactions([&singles[0][..]]).unwrap() == singles[0]);
    let both = merge_transactions(singles.iter().map(Vec::as_slice)).unwrap();
    assert!(holds(&both, b"1.003:1\x1f3\x1e2\x1f0\x1e14\x1f1\x1e14\x1f2\x1d"));
    assert!(holds(&both, b"14.002:2\x1d14.003:24\x1d") && holds(&both, b"14.013:10\x1d14.020:A.\x1d"));
    let image = encode(&ridges(), Format::Wsq, &metadata(fingers[1])).unwrap();
    assert!(both.ends_with(&[b"14.999:", &image[..], b"\x1c"].concat()));
    assert_eq!(merge_transactions([&b"1.001:9\x1c"[..]]), None);
}

#[test]
fn a_wavelet_header_that_claims_too_much_is_refused_before_decoding() {
    let mut wsq = encode(&ridges(), Format::Wsq, &Metadata::default()).unwrap();
    let size = wsq.windows(6).position(|frame| frame == [0, 255, 0, 120, 0, 97]).unwrap() + 2;
    wsq[size..size + 4].fill(0xf0);
    assert!(matches!(decode(&wsq), Err(FormatError::TooLarge { width: 0xf0f0, .. })));

    let jp2 = encode(&ramp(), Format::Jp2, &Metadata::default()).unwrap();
    let claiming = |side: u32| {
        let mut codestream = jp2[jp2.windows(4).position(|kind| kind == b"jp2c").unwrap() + 4..].to_vec();
        // The width and height of the image, and of its one tile.
        for place in [8, 12, 24, 28] {
            codestream[place..place + 4].copy_from_slice(&side.to_be_bytes());
        }
        decode(&codestream).unwrap_err().to_string()
    };
    assert!(claiming(20_000).contains("over the limit of 120 megapixels"));
    assert!(claiming(10_000).contains("Memory limit"));
}

#[test]
fn a_comment_may_be_any_text_that_fits() {
    for &format in Format::VARIANTS {
        assert!(holds(&encode(&ridges(), format, &commented("指紋")).unwrap(), "指紋".as_bytes()));
        assert_eq!(encode(&ridges(), format, &commented(&"x".repeat(70_000))).is_ok(), format == Format::Png);
    }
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
    for format in [Format::Png, Format::Jpeg, Format::Jp2, Format::Wsq] {
        let whole = encode(&ridges(), format, &Metadata::default()).unwrap();
        assert!(message(&whole[..whole.len() - 30]).starts_with("the image cannot be read"));
    }
}

#[test]
fn damaged_uploads_give_an_error_or_a_plain_image() {
    let mut random = Random::new("damage", &[]);
    let wavelets = [(Format::Jp2, ramp()), (Format::Wsq, ridges())]
        .map(|(format, image)| (format.to_string(), encode(&image, format, &Metadata::default()).unwrap()));
    for (name, bytes) in uploads().into_iter().chain(wavelets) {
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
