//! The filters against OpenCV's stored results (`tests/fixtures/make.py`), and the order of the pipelines.

use super::*;

fn fixture(name: &str) -> DynamicImage {
    image::open(format!("{}/tests/fixtures/opencv/{name}.png", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn grey_part(width: u32, height: u32) -> GrayImage {
    fixture("grey").crop_imm(0, 0, width, height).into_luma8()
}

#[test]
fn grey_conversion_equals_opencv() {
    assert_eq!(pixels::to_grey(&fixture("input")), fixture("grey").into_luma8());
}

#[test]
fn clahe_equals_opencv() {
    let cases = [(48, 64, 8.0, 4), (48, 61, 2.0, 8), (37, 53, 40.0, 3), (40, 64, 2.3, 1), (5, 3, 4.0, 8)];
    for (width, height, clip, tiles) in cases {
        let name = format!("clahe_{width}_{height}_{clip}_{tiles}");
        assert!(
            clahe::clahe(&grey_part(width, height), clip, tiles) == fixture(&name).into_luma8(),
            "{name}"
        );
    }
}

#[test]
fn denoising_equals_opencv() {
    for (width, height, strength) in [(48, 140, 10.0), (31, 17, 25.0), (4, 1, 3.0)] {
        let name = format!("denoise_{width}_{height}_{strength}");
        assert!(
            denoise::denoise(&grey_part(width, height), strength) == fixture(&name).into_luma8(),
            "{name}"
        );
    }
}

#[test]
fn a_photo_is_equalised_then_inverted_then_masked_then_mirrored() {
    let photo = fixture("input").crop_imm(0, 0, 48, 64);
    let mask = GrayImage::from_fn(48, 64, |x, _| [if x < 30 { 255 } else { 0 }].into());
    let settings = Settings { clahe_clip: 8.0, clahe_tiles: 4, mirror: true };
    let equalised = fixture("clahe_48_64_8_4").into_luma8();
    let expected = |x: u32, y| [if x < 18 { 255 } else { 255 - equalised[(47 - x, y)][0] }].into();
    let processed = apply(&photo, &mask, Modality::Fingerphoto, Pipeline::Clahe, &settings);
    assert_eq!(processed, GrayImage::from_fn(48, 64, expected));
}

#[test]
fn a_print_is_not_inverted_and_is_denoised_after_clahe() {
    let (print, mask) = (grey_part(48, 64), GrayImage::from_pixel(48, 64, [255].into()));
    let settings = Settings { clahe_clip: 8.0, clahe_tiles: 4, mirror: false };
    let run = |pipeline| apply(&print.clone().into(), &mask, Modality::Fingerprint, pipeline, &settings);
    assert_eq!(run(Pipeline::Grayscale), print);
    let equalised = fixture("clahe_48_64_8_4").into_luma8();
    assert_eq!(run(Pipeline::ClaheDenoise), denoise::denoise(&equalised, DENOISE_STRENGTH));
}

#[test]
fn denoising_under_a_mask_equals_denoising_everything() {
    let whole = fixture("denoise_48_140_10").into_luma8();
    for (columns, rows) in [(20..26, 50..90), (0..3, 135..140), (0..0, 0..0)] {
        let inside = |x, y| columns.contains(&x) && rows.contains(&y);
        let mut image = grey_part(48, 140);
        denoise::denoise_under(
            &mut image,
            &GrayImage::from_fn(48, 140, |x, y| [inside(x, y).into()].into()),
            10.0,
        );
        assert!(image.enumerate_pixels().all(|(x, y, pixel)| !inside(x, y) || *pixel == whole[(x, y)]));
    }
}
