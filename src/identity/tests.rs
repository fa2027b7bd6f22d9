//! Properties of whole fingertips.

use std::f32::consts::TAU;

use sha2::{Digest, Sha256};

use super::*;
use crate::imaging::Point;
use crate::types::Digit;

/// The cores and the deltas of a flow, found by how its direction turns round each small square.
fn singular_points(flow: &Flow, shape: &Shape) -> (Vec<Point>, Vec<Point>) {
    const STEP: f32 = 0.25;
    let (mut cores, mut deltas) = (Vec::new(), Vec::new());
    let columns = (1.4 * shape.half_width / STEP) as i32;
    for (column, row) in
        (-columns..columns).flat_map(|x| (0..(shape.length / STEP) as i32).map(move |y| (x, y)))
    {
        let corner = |(right, up)| Point::new((column + right) as f32, (row + up) as f32) * STEP;
        let normals = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)].map(|step| flow.normal(corner(step)));
        let turns = normals.windows(2).map(|pair| pair[1].unturned(pair[0])).map(|turn| turn.y.atan2(turn.x));
        match (turns.sum::<f32>() / TAU).round() as i32 {
            1 => cores.push(corner((0, 0))),
            -1 => deltas.push(corner((0, 0))),
            _ => {}
        }
    }
    // A core and a delta within one ridge of each other cancel out.
    let mut cancel = |delta: &Point| {
        cores.iter().position(|&core| (core - *delta).length() < 0.6).map(|at| cores.remove(at))
    };
    deltas.retain(|delta| cancel(delta).is_none());
    (cores, deltas)
}

#[test]
fn each_class_has_its_cores_and_deltas() {
    use Pattern::*;
    for seed in 0..60 {
        for pattern in [Arch, TentedArch, LeftLoop, RightLoop, Whorl] {
            let (person, finger) = (Person::new(seed.into()), Finger::ALL[seed as usize % 10]);
            let shape = Shape::new(&person, finger);
            let flow = Flow::new(pattern, finger.hand(), &shape, &mut person.random("flow", finger));
            let (cores, deltas) = singular_points(&flow, &shape);
            let fits = match (pattern, &cores[..], &deltas[..]) {
                (Arch, [], []) => true,
                (TentedArch, [core], [delta]) => delta.y < core.y && (delta.x - core.x).abs() < 2.0,
                (LeftLoop, [core], [delta]) => delta.y < core.y && delta.x > core.x,
                (RightLoop, [core], [delta]) => delta.y < core.y && delta.x < core.x,
                (Whorl, [core, _], [left, right]) => left.x < core.x && core.x < right.x,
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
            .chain(creases.plane.values())
            .for_each(|value| hash.update(value.to_le_bytes()));
    }
    assert_eq!(hex::encode(&hash.finalize()[..8]), "64e3a866be7ea9b7");
}
