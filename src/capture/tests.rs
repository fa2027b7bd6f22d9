//! Properties of whole captures.

use sha2::{Digest, Sha256};
use strum::VariantArray;

use super::*;
use crate::imaging::Plane;
use crate::types::{Finger, Modality, PrintSize};

fn fingertip(seed: u32) -> Fingertip {
    Fingertip::grow(seed.into(), Finger::ALL[seed as usize % 10], None)
}

fn both(fingertip: &Fingertip, shot: &Shot) -> [Capture; 2] {
    [print(fingertip, shot, PrintSize::Full), photo(fingertip, shot)]
}

fn covered(capture: &Capture) -> Plane {
    Plane::from_channel(&capture.mask, 0)
}

/// The direction of the ridges in each block of 32 pixels, as the sine of twice its angle.
fn slant(ridges: &Plane) -> Plane {
    let (right, down) = ridges.gradients();
    let power = right.zip(&down, |x, y| x * x + y * y).shrink(32);
    right.zip(&down, |x, y| 2.0 * x * y).shrink(32).zip(&power, |product, power| product / (power + 1e-4))
}

#[test]
fn a_photo_is_the_mirror_image_of_the_print() {
    let upright = [Condition::Rotation, Condition::Shift, Condition::Roll].map(|condition| (condition, 0.0));
    let shot = Shot { quality: Quality::High, fixed: upright.into(), ..Shot::default() };
    for seed in 0..6 {
        let fingertip =
            Fingertip::grow(seed.into(), Finger::RightMiddle, Some(crate::types::Pattern::RightLoop));
        let [print, photo] =
            both(&fingertip, &shot).map(|capture| slant(&capture.guide.ridges).crop(5, 3, 6, 10));
        let mirrored = Plane::from_fn(6, 10, |x, y| -photo[(5 - x, y)]);
        let distance = |other: &Plane| print.zip(other, |a, b| (a - b).abs()).mean();
        assert!(distance(&mirrored) < 0.6 * distance(&photo), "seed {seed}");
    }
}

#[test]
fn a_small_print_is_the_middle_of_the_full_one() {
    let (fingertip, shot) = (fingertip(3), Shot::default());
    let [small, full] = [PrintSize::Small, PrintSize::Full].map(|size| print(&fingertip, &shot, size));
    let (small_ridges, full_ridges) =
        (small.guide.ridges.crop(4, 4, 312, 312), full.guide.ridges.crop(100, 100, 312, 312));
    assert!(small_ridges.zip(&full_ridges, |a, b| (a - b).abs()).mean() < 1e-4);
    assert_eq!(small.mask.dimensions(), (128, 128));
    assert!((covered(&small).mean() - covered(&full).crop(96, 96, 320, 320).mean()).abs() < 0.005);
}

#[test]
fn fixing_the_reported_conditions_gives_the_same_capture() {
    let (fingertip, drawn) = (fingertip(4), Shot { impression: 2, quality: Quality::Low, ..Shot::default() });
    for (kind, first) in both(&fingertip, &drawn).iter().enumerate() {
        let again = both(&fingertip, &Shot { fixed: first.conditions.clone(), ..drawn.clone() });
        assert!(first.guide == again[kind].guide);
    }
}

#[test]
fn every_condition_changes_the_guide_and_is_safe_at_its_limits() {
    let fingertip = fingertip(7);
    for &condition in Condition::VARIANTS {
        let at = |value| both(&fingertip, &Shot { fixed: [(condition, value)].into(), ..Shot::default() });
        let (low, high) = (at(*condition.range().start()), at(0.9 * condition.range().end()));
        for (kind, modality) in [Modality::Fingerprint, Modality::Fingerphoto].into_iter().enumerate() {
            assert_eq!(
                low[kind].guide != high[kind].guide,
                condition.applies_to(modality),
                "{modality} {condition}"
            );
        }
        for capture in low.iter().chain(&high) {
            let planes = capture.guide.fine().into_iter().chain(capture.guide.coarse());
            assert!(planes.flat_map(Plane::values).all(|value| value.abs() < 20.0), "{condition}");
            assert!(covered(capture).mean() > 0.1, "{condition}");
        }
    }
}

#[test]
fn rotation_is_counter_clockwise() {
    let fixed = [(Condition::Rotation, 30.0), (Condition::Shift, 0.0)].into();
    for capture in both(&fingertip(2), &Shot { fixed, quality: Quality::High, ..Shot::default() }) {
        let corner = |left| covered(&capture).crop(left, 0, 256, 150).mean();
        assert!(corner(0) > 1.5 * corner(256));
    }
}

#[test]
fn darker_tones_give_darker_pads_and_nothing_else_moves() {
    let fingertip = fingertip(1);
    let photos =
        SkinTone::all().map(|tone| photo(&fingertip, &Shot { skin_tone: Some(tone), ..Shot::default() }));
    let pad = |capture: &Capture| capture.guide.tone[1].crop(48, 48, 32, 32).mean();
    assert!(photos.windows(2).all(|pair| pad(&pair[0]) > pad(&pair[1]) && pair[0].mask == pair[1].mask));
}

#[test]
fn the_fingers_of_one_impression_share_the_light() {
    let lamp = |finger, impression| {
        let shot = Shot { impression, ..Shot::default() };
        photo::Scene::new(&Fingertip::grow(5.into(), finger, None), &shot).light.lamp.across
    };
    assert_eq!(lamp(Finger::RightIndex, 0), lamp(Finger::LeftRing, 0));
    assert_ne!(lamp(Finger::RightIndex, 0), lamp(Finger::RightIndex, 1));
}

/// If this fails and the change is meant, raise [`REVISION`] along with the digest.
#[test]
fn captures_give_the_same_bits_on_every_machine() {
    let mut hash = Sha256::new();
    for (seed, &quality) in (0..12).zip(Quality::VARIANTS.iter().cycle()) {
        for capture in both(&fingertip(seed), &Shot { impression: seed, quality, ..Shot::default() }) {
            let planes = capture.guide.fine().into_iter().chain(capture.guide.coarse());
            planes
                .flat_map(Plane::values)
                .chain(&capture.noise)
                .for_each(|value| hash.update(value.to_le_bytes()));
            hash.update(capture.mask.as_raw());
        }
    }
    assert_eq!((REVISION, hex::encode(&hash.finalize()[..8]).as_str()), (1, "ee78c262c58b4f66"));
}
