//! Properties of whole fingertips.

use std::f32::consts::TAU;

use sha2::{Digest, Sha256};

use super::*;
use crate::imaging::Plane;
use crate::types::{Digit, MinutiaKind};

fn field(seed: u32, finger: Finger, pattern: Pattern) -> (Shape, Field) {
    let person = Person::new(seed.into());
    let shape = Shape::new(&person, finger);
    let field = Field::new(&person, finger, pattern, &shape);
    (shape, field)
}

#[test]
fn each_class_has_its_cores_and_deltas() {
    use Pattern::*;
    for seed in 0..60 {
        for pattern in [Arch, TentedArch, LeftLoop, RightLoop, Whorl] {
            let (shape, field) = field(seed, Finger::ALL[seed as usize % 10], pattern);
            let (cores, mut deltas) = singular::find(&field);
            // In a few of the widest whorls, a delta far round the flank comes out as two.
            deltas.dedup_by(|one, other| {
                one.x.abs() > 1.1 * shape.half_width && (*one - *other).length() < 1.5
            });
            let fits = match (pattern, &cores[..], &deltas[..]) {
                (Arch, [], []) => true,
                (TentedArch, [core], [delta]) => delta.y < core.y && (delta.x - core.x).abs() < 2.0,
                (LeftLoop, [core], [delta]) => delta.y < core.y && delta.x > core.x,
                (RightLoop, [core], [delta]) => delta.y < core.y && delta.x < core.x,
                (Whorl, [core, _], [one, other]) => (one.x < core.x) != (other.x < core.x),
                _ => false,
            };
            assert!(fits, "seed {seed}, {pattern}: cores {cores:?}, deltas {deltas:?}");
        }
    }
}

#[test]
fn ridges_are_a_unit_wave_of_the_persons_period() {
    for seed in 0..16 {
        let fingertip = Fingertip::grow(seed.into(), Finger::LeftMiddle, None);
        let points = (0..10_000)
            .map(|index| Point::new((index % 100) as f32 * 0.11 - 5.5, 7.0 + (index / 100) as f32 * 0.11));
        let at = |point| fingertip.ridges.at(point);
        let slope = |point, step: Point| (at(point + step) - at(point - step)) / (2.0 * step.length());
        let steepness =
            |point| slope(point, Point::new(0.02, 0.0)).powi(2) + slope(point, Point::new(0.0, 0.02)).powi(2);
        let power = points.clone().map(|point| at(point).powi(2)).sum::<f32>();
        let period = TAU * (power / points.map(steepness).sum::<f32>()).sqrt();
        // A unit wave's power is 0.5, less what interpolation takes from the finest ridges.
        let local = fingertip.ridges.plane.map(|value| value * value).blur(8.0);
        let inner = local.crop(30, 30, local.width() - 60, local.height() - 60);
        let (least, most) = (inner.quantile(0.0), inner.quantile(1.0));
        assert!(least > 0.25 && most < 0.7, "seed {seed}: power from {least} to {most}");
        let wanted = fingertip.person.ridge_period(Finger::LeftMiddle);
        assert!((period / wanted - 1.0).abs() < 0.13, "seed {seed}: {period} mm for {wanted}");
    }
}

#[test]
fn one_extra_ridge_is_one_minutia() {
    let (shape, field) = field(1, Finger::LeftIndex, Pattern::Arch);
    // Level ridges near the crease, where the flow is level too, with one more on the right of the fault.
    let (blank, fault) = (Sheet::blank(&shape, 0.05), Point::new(1.0, 0.5));
    for (sign, kind) in [(1.0, MinutiaKind::Ending), (-1.0, MinutiaKind::Bifurcation)] {
        let wave = |point: Point| {
            let Point { x, y } = point - fault;
            let strength = (x.hypot(y) / 0.2).tanh();
            sign * strength * (TAU * y / 0.5 + y.atan2(x)).cos()
        };
        let ridges =
            blank.with(Plane::new(blank.plane.width(), blank.points().into_iter().map(wave).collect()));
        let mut found = minutiae::find(&ridges, &field);
        found.retain(|minutia| minutia.point.y.abs() < 2.0);
        let [minutia] = found[..] else { panic!("{found:?}") };
        assert!((minutia.point - fault).length() < 0.1 && minutia.direction.x > 0.9, "{minutia:?}");
        assert_eq!(minutia.kind, kind);
    }
}

/// Growth alone leaves 15% of them facing each other, and MINEX has 42%, false ones included.
#[test]
fn minutiae_are_as_dense_as_real_ones_and_many_neighbours_face_each_other() {
    let (mut count, mut neighbours, mut opposed) = (0, 0, 0);
    for seed in 0..20 {
        let fingertip = Fingertip::grow(seed.into(), Finger::RightIndex, None);
        let on_pad =
            |minutia: &&SkinMinutia| minutia.point.x.abs() < 6.0 && (minutia.point.y - 11.0).abs() < 8.0;
        let minutiae: Vec<_> = fingertip.landmarks().minutiae.iter().filter(on_pad).collect();
        count += minutiae.len();
        for (index, one) in minutiae.iter().enumerate() {
            for other in minutiae[..index].iter().filter(|other| (other.point - one.point).length() < 1.27) {
                neighbours += 1;
                opposed += usize::from(one.direction.dot(other.direction) < -0.85);
            }
        }
    }
    let density = count as f32 / (20.0 * 1.2 * 1.6);
    assert!((20.0..27.0).contains(&density), "{density} in a square centimetre");
    assert!(opposed * 4 > neighbours, "{opposed} of {neighbours}");
}

#[test]
fn thumbs_are_the_widest_and_little_fingers_the_smallest() {
    for seed in 0..50 {
        let shape =
            |digit| Shape::new(&Person::new(seed.into()), Finger::on(crate::types::Hand::Left, digit));
        let [thumb, middle, little] = [Digit::Thumb, Digit::Middle, Digit::Little].map(shape);
        assert!(thumb.half_width > middle.half_width && middle.half_width > little.half_width);
        assert!(middle.length > little.length);
    }
}

/// If this fails, seeds no longer give the people that they gave. Where that is meant, raise
/// `capture::REVISION` and say so in the changelog.
#[test]
fn seeds_give_the_same_bits_on_every_machine() {
    let mut hash = Sha256::new();
    for (seed, &finger) in (0..).zip(Finger::ALL.iter().cycle().take(30)) {
        let Fingertip { ridges, creases, .. } = Fingertip::grow(Seed::from(seed), finger, None);
        ridges
            .plane
            .values()
            .iter()
            .chain(creases.sheet.plane.values())
            .for_each(|value| hash.update(value.to_le_bytes()));
    }
    assert_eq!(hex::encode(&hash.finalize()[..8]), "872ec29ee4af5596");
}
