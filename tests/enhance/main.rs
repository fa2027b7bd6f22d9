//! Users' own photos, through the public API: masks, rescaling and refusals.
//!
//! The scenes are drawn here from geometry, so the true mask and ridge period are known exactly.

mod simulated;
// The simulator needs no libtorch, so it is built in here and these tests run without the trainer.
#[path = "../../src/train/simulator/mod.rs"]
mod simulator;

use image::imageops::FilterType;
use image::{DynamicImage, GrayImage, RgbImage};
use ridgesmith::enhance::{EnhanceError, Enhanced, Pipeline, Settings, enhance_photo, find_mask};
use ridgesmith::imaging::{Plane, Random};
use ridgesmith::types::Ppi;
use ridgesmith::{capture, identity, imaging, types};

/// The Monk Skin Tone swatches.
const MONK: [u32; 10] =
    [0xf6ede4, 0xf3e7db, 0xf7ead0, 0xeadaba, 0xd7bd96, 0xa07e56, 0x825c43, 0x604134, 0x3a312a, 0x292420];
const PERIOD_MM: f32 = 0.49;
const HALF_WIDTH_MM: f32 = 8.0;

/// A whorl on a round finger, with a neighbour touching each side, over planks of the skin's own colour.
#[derive(Clone, Copy)]
struct Scene {
    size: (u32, u32),
    pixels_per_mm: f32,
    /// Where the whorl is, as shares of the width and the height.
    pad: (f32, f32),
    degrees: f32,
    skin: u32,
}

const CLOSE: Scene =
    Scene { size: (384, 384), pixels_per_mm: 14.0, pad: (0.5, 0.5), degrees: 0.0, skin: MONK[5] };

/// A finger's brightness at millimetres from its pad, where the point is on it.
fn finger(across: f32, along: f32, ridge_depth: f32) -> Option<f32> {
    let radius = across.hypot((along - 3.0).max(0.0)) / HALF_WIDTH_MM;
    let wave = (across.hypot(along) / PERIOD_MM * std::f32::consts::TAU).sin();
    (radius < 1.0).then(|| (0.55 + 0.4 * (1.0 - radius * radius).sqrt()) * (1.0 + ridge_depth * wave))
}

impl Scene {
    /// The photo and its true mask, which ends 42 mm from the tip.
    fn draw(self) -> (DynamicImage, GrayImage) {
        let (sin, cos) = self.degrees.to_radians().sin_cos();
        let mut random = Random::new("scene", &[self.skin.into()]);
        let mut mask = GrayImage::new(self.size.0, self.size.1);
        let photo = RgbImage::from_fn(self.size.0, self.size.1, |column, row| {
            let x = (column as f32 - self.pad.0 * self.size.0 as f32) / self.pixels_per_mm;
            let y = (self.pad.1 * self.size.1 as f32 - row as f32) / self.pixels_per_mm;
            let (across, along) = (x * cos + y * sin, y * cos - x * sin);
            let own = finger(across, along, 0.06);
            mask[(column, row)][0] = if own.is_some() && along > -31.0 { 255 } else { 0 };
            let neighbours =
                finger(across - 15.5, along - 5.0, 0.02).or(finger(across + 15.5, along + 7.0, 0.02));
            let wood = 0.8 + 0.07 * (1.7 * x + 0.6 * y + (0.3 * y).sin()).sin();
            let (light, noise) = (own.or(neighbours).unwrap_or(wood), random.around(0.0, 1.5));
            let [_, channels @ ..] = self.skin.to_be_bytes();
            channels.map(|level| (f32::from(level) * light + noise) as u8).into()
        });
        (photo.into(), mask)
    }
}

/// The found mask's intersection over union with the true one.
fn overlap(photo: &DynamicImage, truth: &GrayImage) -> f32 {
    let Ok(found) = find_mask(photo) else { return 0.0 };
    let count = |combine: fn(u8, u8) -> u8| {
        found.iter().zip(truth.iter()).filter(|(a, b)| combine(**a, **b) > 0).count()
    };
    count(|a, b| a & b) as f32 / count(|a, b| a | b) as f32
}

fn enhance(photo: &DynamicImage, rescale: bool) -> Result<Enhanced, EnhanceError> {
    enhance_photo(photo.clone(), Pipeline::Clahe, &Settings::default(), rescale)
}

#[test]
fn the_mask_leaves_out_neighbours_and_wood_on_every_skin_tone_at_any_angle() {
    let mut random = Random::new("angles", &[]);
    for skin in MONK {
        let (photo, truth) = Scene { skin, degrees: random.between(-180.0, 180.0), ..CLOSE }.draw();
        let scores = [overlap(&photo, &truth), overlap(&photo.grayscale(), &truth)];
        assert!(scores.iter().all(|&score| score > 0.93), "{skin:06x}: {scores:?}");
    }
}

#[test]
fn a_finger_is_found_off_centre_in_a_large_photo() {
    let (photo, truth) = Scene { size: (2101, 1500), pad: (0.3, 0.35), degrees: 50.0, ..CLOSE }.draw();
    let score = overlap(&photo, &truth);
    assert!(score > 0.9, "{score}");
}

#[test]
fn rescaling_gives_500_ppi_from_any_scale() {
    for pixels_per_mm in [7.0, 11.0, 19.7, 29.0, 47.0] {
        let side = (27.0 * pixels_per_mm) as u32;
        let enhanced = enhance(&Scene { size: (side, side), pixels_per_mm, ..CLOSE }.draw().0, true).unwrap();
        let millimetres = enhanced.image.width() as f32 * Ppi::STANDARD.pixel_mm();
        assert!((millimetres / 27.0 - 1.0).abs() < 0.03, "{millimetres} mm at {pixels_per_mm}");
        assert_eq!(enhanced.ppi, Some(Ppi::STANDARD));
    }
}

#[test]
fn without_rescaling_the_size_stays_and_no_resolution_is_claimed() {
    let enhanced = enhance(&CLOSE.draw().0, false).unwrap();
    assert_eq!((enhanced.image.dimensions(), enhanced.ppi), (CLOSE.size, None));
    assert!(enhanced.image.rows().all(|mut row| row.next().unwrap()[0] == 255));
    assert!(enhanced.image.iter().any(|&level| level < 64));
}

#[test]
fn a_finger_without_ridges_has_a_mask_but_cannot_be_rescaled() {
    let (photo, truth) = CLOSE.draw();
    let soft = photo.resize(48, 48, FilterType::Triangle).resize(384, 384, FilterType::CatmullRom);
    assert!(overlap(&soft, &truth) > 0.88);
    assert_eq!(enhance(&soft, true), Err(EnhanceError::NoRidges));
}

#[test]
fn pictures_without_a_finger_are_refused() {
    let noise = Plane::new(300, Random::new("noise", &[]).noise(300 * 300));
    let wave = |phase: usize| (0.6 * phase as f32).sin();
    for (name, plane) in [
        ("flat", noise.map(|_| 0.0)),
        ("noise", noise.clone()),
        ("clouds", noise.blur(8.0).map(|value| 25.0 * value)),
        ("stripes", Plane::from_fn(300, 300, |x, _| wave(x))),
        ("cloth", Plane::from_fn(300, 300, |x, y| wave(x) + wave(y) + 0.2 * noise[(x, y)])),
    ] {
        let picture = plane.map(|value| 0.5 + 0.15 * value).to_grey().into();
        for rescale in [false, true] {
            assert_eq!(enhance(&picture, rescale).err(), Some(EnhanceError::NoFinger), "{name}");
        }
    }
}

#[test]
fn slivers_and_specks_give_an_answer_of_their_own_size_or_an_error() {
    let photo = CLOSE.draw().0;
    for (width, height) in [(0, 0), (1, 1), (384, 1), (15, 384), (16, 16), (32, 33), (384, 32), (70, 300)] {
        let part = photo.crop_imm((384 - width) / 2, (384 - height) / 2, width, height);
        assert!(enhance(&part, false).ok().is_none_or(|done| done.image.dimensions() == (width, height)));
    }
}
