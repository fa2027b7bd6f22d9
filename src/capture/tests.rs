//! Properties of whole captures.

use sha2::{Digest, Sha256};
use strum::VariantArray;

use super::*;
use crate::imaging::{Plane, Point};
use crate::types::{Finger, Minutia, MinutiaKind, Modality, PrintSize};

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
fn only_low_quality_photos_are_blurred_past_legibility() {
    let fingertip = fingertip(0);
    let most = |&quality| {
        let shots = (0..2000).map(|impression| Shot { impression, quality, ..Shot::default() });
        let blur = |shot| conditions::settle(&shot, &fingertip, Modality::Fingerphoto)[&Condition::Blur];
        shots.map(blur).fold(0.0, f32::max)
    };
    let [high, typical, low] = [Quality::High, Quality::Typical, Quality::Low].each_ref().map(most);
    assert!(high < typical && typical <= 3.0 && low > 3.5, "{high}, {typical}, {low}");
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

fn with_truth(impression: u32) -> Shot {
    Shot { impression, quality: Quality::High, truth: true, ..Shot::default() }
}

#[test]
fn asking_for_the_truth_changes_nothing_else() {
    let fingertip = fingertip(2);
    let plain = both(&fingertip, &Shot { truth: false, ..with_truth(0) });
    for (plain, told) in plain.iter().zip(both(&fingertip, &with_truth(0))) {
        assert!(plain.truth.is_none() && plain.guide == told.guide && plain.mask == told.mask);
        assert_eq!(told.truth.unwrap().pattern, fingertip.pattern);
    }
}

#[test]
fn true_minutiae_point_along_their_ridge_or_valley_at_any_rotation() {
    let (mut right, mut all) = (0, 0);
    for seed in 0..6 {
        let fixed = [(Condition::Rotation, 60.0 * seed as f32 - 170.0)].into();
        for Capture { guide, truth, mask, .. } in both(&fingertip(seed), &Shot { fixed, ..with_truth(seed) })
        {
            for Minutia { x, y, angle, kind, .. } in truth.unwrap().minutiae {
                assert!(mask[(x.round() as u32, y.round() as u32)][0] > 0 && (0.0..360.0).contains(&angle));
                let ahead = Point::at_angle(angle.to_radians()) * 4.0;
                let wave = guide.ridges.sample(x + ahead.x, y - ahead.y);
                all += usize::from(wave != 0.0);
                right += usize::from(if kind == MinutiaKind::Ending { wave > 0.0 } else { wave < 0.0 });
            }
        }
    }
    assert!(all > 500 && right * 100 > all * 92, "{right} of {all}");
}

#[test]
fn mindtct_finds_the_true_minutiae_in_a_guide_and_few_others() {
    // How many of the points, 20 pixels or more inside the mask, have one of the others within 10.
    let agreement = |points: &[Point], others: &[Point], inner: &Plane| -> Vec<bool> {
        let inside = points.iter().filter(|point| inner.sample(point.x / 4.0, point.y / 4.0) == 1.0);
        inside.map(|&point| others.iter().any(|&other| (other - point).length() <= 10.0)).collect()
    };
    let (mut found, mut real) = (Vec::new(), Vec::new());
    for seed in 0..10 {
        let capture = print(&fingertip(seed), &with_truth(0), PrintSize::Full);
        let inner = covered(&capture).shrink(4).erode(5);
        let grey = capture.guide.ridges.map(|ridge| 0.5 - 0.4 * ridge).to_grey();
        let detected =
            fprint_mindtct::detect_minutiae(fprint_mindtct::GrayImage::new(&grey, 512, 512, 500).unwrap());
        let reliable = detected.iter().filter(|minutia| minutia.quality >= 20);
        let seen: Vec<_> =
            reliable.map(|minutia| Point::new(minutia.x as f32, 512.0 - minutia.y as f32)).collect();
        let truth: Vec<_> =
            capture.truth.unwrap().minutiae.iter().map(|minutia| Point::new(minutia.x, minutia.y)).collect();
        found.extend(agreement(&truth, &seen, &inner));
        real.extend(agreement(&seen, &truth, &inner));
    }
    for agreed in [found, real] {
        let count = agreed.iter().filter(|&&agreed| agreed).count();
        assert!(agreed.len() > 300 && count * 100 >= agreed.len() * 85, "{count} of {}", agreed.len());
    }
}

#[test]
fn a_minutia_has_one_id_in_every_picture_and_one_place_at_both_sizes() {
    let fingertip = fingertip(1);
    let minutiae = |capture: Capture| capture.truth.unwrap().minutiae;
    let shared = |one: &[Minutia], other: &[Minutia]| -> Vec<(Minutia, Minutia)> {
        let pairs: Vec<_> = one
            .iter()
            .filter_map(|&one| Some((one, *other.iter().find(|other| other.id == one.id)?)))
            .collect();
        assert!(pairs.len() > 20);
        pairs
    };
    let [full, small] =
        [PrintSize::Full, PrintSize::Small].map(|size| minutiae(print(&fingertip, &with_truth(0), size)));
    for (full, small) in shared(&full, &small) {
        let enlarged = |at: f32| (at + 0.5) * 2.5 - 0.5 + 96.0;
        assert!((enlarged(small.x) - full.x).hypot(enlarged(small.y) - full.y) < 0.1);
    }
    let apart = |one: &Minutia, other: &Minutia| (one.x - other.x).hypot(one.y - other.y);
    for other in both(&fingertip, &with_truth(1)).map(minutiae) {
        let pairs = shared(&full, &other);
        for (first, second) in pairs.iter().zip(&pairs[5..]) {
            let (here, there) = (apart(&first.0, &second.0), apart(&first.1, &second.1));
            assert!(first.0.kind == first.1.kind && (here - there).abs() < 5.0 + 0.3 * here);
        }
    }
}

/// If this fails and the change is meant, raise [`REVISION`] along with the digest.
#[test]
fn captures_give_the_same_bits_on_every_machine() {
    let mut hash = Sha256::new();
    for (seed, &quality) in (0..12).zip(Quality::VARIANTS.iter().cycle()) {
        for capture in both(&fingertip(seed), &Shot { quality, ..with_truth(seed) }) {
            let planes = capture.guide.fine().into_iter().chain(capture.guide.coarse());
            planes
                .flat_map(Plane::values)
                .chain(&capture.noise)
                .for_each(|value| hash.update(value.to_le_bytes()));
            hash.update(capture.mask.as_raw());
            hash.update(serde_json::to_vec(&capture.truth).unwrap());
        }
    }
    assert_eq!((REVISION, hex::encode(&hash.finalize()[..8]).as_str()), (4, "9b17d5275b1d7316"));
}
