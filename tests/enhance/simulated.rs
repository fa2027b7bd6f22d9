//! Masks and rescaling on the trainer's simulated photos. The ignored tests print the documented figures.

use image::imageops::FilterType;
use image::{DynamicImage, GrayImage};
use ridgesmith::capture::{self, Condition, Shot};
use ridgesmith::identity::Fingertip;
use ridgesmith::imaging::Random;
use ridgesmith::types::{Finger, Quality, SkinTone};

use super::simulator::simulate;
use super::{enhance, overlap};

/// No constant was tuned on seeds from here on.
const FIRST_SEED: u32 = 900_000;

/// A photo of one of a new person's fingers, and its true mask.
fn photo(number: u32, shot: &Shot) -> (DynamicImage, GrayImage) {
    let finger = Finger::ALL[number as usize % Finger::ALL.len()];
    let fingertip = Fingertip::grow((FIRST_SEED + number).into(), finger, None);
    (simulate(&fingertip, shot).into(), capture::photo(&fingertip, shot).mask)
}

/// For each skin tone, the mean overlap of `count` photos in colour and in grey.
fn mean_overlaps(count: u32, quality: Quality, askew: bool) -> [[f32; 2]; 10] {
    let mut random = Random::new("askew", &[]);
    SkinTone::all().map(|tone| {
        let mut means = [0.0; 2];
        for index in 0..count {
            let mut shot = Shot { quality, skin_tone: Some(tone), ..Shot::default() };
            if askew {
                shot.fixed =
                    [(Condition::Rotation, random.between(-180.0, 180.0)), (Condition::Shift, 4.0)].into();
            }
            let (photo, truth) = photo(u32::from(tone.get()) * count + index, &shot);
            means[0] += overlap(&photo, &truth) / count as f32;
            means[1] += overlap(&photo.grayscale(), &truth) / count as f32;
        }
        means
    })
}

#[test]
fn masks_fit_on_every_skin_tone() {
    let means = mean_overlaps(3, Quality::Typical, false);
    assert!(means.iter().all(|[colour, _]| *colour >= 0.93), "{means:?}");
}

#[test]
#[ignore = "measures 600 photos"]
fn measure_masks() {
    for (quality, askew) in [(Quality::Typical, false), (Quality::Low, false), (Quality::Typical, true)] {
        let means = mean_overlaps(20, quality, askew);
        println!("{quality}, askew {askew}, colour {:.3?}", means.map(|[colour, _]| colour));
        println!("{quality}, askew {askew}, grey   {:.3?}", means.map(|[_, grey]| grey));
        assert!(means.iter().all(|[colour, _]| *colour >= 0.93));
    }
}

#[test]
#[ignore = "measures 50 photos at six sizes"]
fn measure_rescaling() {
    let photos: Vec<_> = (0..50).map(|number| photo(number, &Shot::default()).0).collect();
    let widths_from = |side: u32| -> Vec<Option<f32>> {
        let rescaled =
            |photo: &DynamicImage| enhance(&photo.resize(side, side, FilterType::CatmullRom), true).ok();
        photos.iter().map(|photo| Some(rescaled(photo)?.image.width() as f32)).collect()
    };
    let originals = widths_from(512);
    let known: Vec<f32> = originals.iter().flatten().copied().collect();
    println!(
        "512 px: {} accepted, mean width {:.0}",
        known.len(),
        known.iter().sum::<f32>() / known.len() as f32
    );
    for side in [154, 205, 307, 768, 1536] {
        let pairs = widths_from(side).into_iter().zip(&originals);
        let mut errors: Vec<f32> =
            pairs.filter_map(|(copy, original)| Some((copy? / (*original)? - 1.0).abs())).collect();
        errors.sort_by(f32::total_cmp);
        let (median, worst) = (errors[errors.len() / 2], errors[errors.len() - 1]);
        println!("{side} px: {} accepted, median error {median:.3}, worst {worst:.3}", errors.len());
        // The smallest copy is under the stated limit of 200 ppi, and shows what happens there.
        assert!(median < 0.03 || side < 205);
    }
}
