//! Every score has to equal that of `fprint-bozorth3`, a line-by-line port of NIST's program.

use super::web::{LONGEST, agreeing_lengths, lengths_agree};
use super::*;
use crate::imaging::Random;

/// Minutiae that point along a curved flow, in mindtct's steps of 11.25 degrees. A small `side` crowds them.
fn finger(random: &mut Random, count: usize, side: f32) -> Vec<Xyt> {
    let (tilt, bend) = (random.between(0.0, 360.0), random.between(-150.0, 150.0));
    let minutia = |_| {
        let (x, y) = (random.between(0.0, side), random.between(0.0, side));
        let degrees = tilt + bend * (x + 0.3 * y) / side + 90.0 * random.sign() + random.around(0.0, 10.0);
        let theta = ((degrees / 11.25).round() * 11.25).rem_euclid(360.0) as u16;
        Xyt { x: 500 + x as u16, y: 500 + y as u16, theta }
    };
    (0..count).map(minutia).collect()
}

/// The finger turned and jittered, with a fifth of its minutiae lost.
fn impression(random: &mut Random, finger: &[Xyt]) -> Vec<Xyt> {
    let turn = random.between(0.0, 360.0);
    let (sin, cos) = turn.to_radians().sin_cos();
    let moved = |&Xyt { x, y, theta }: &Xyt| {
        let (x, y) = (random.around(x.into(), 2.0), random.around(y.into(), 2.0));
        let theta = (f32::from(theta) + turn) as u16 % 360;
        random.chance(0.8).then_some(Xyt {
            x: (2e3 + x * cos - y * sin) as u16,
            y: (2e3 + x * sin + y * cos) as u16,
            theta,
        })
    };
    finger.iter().filter_map(moved).collect()
}

#[track_caller]
fn checked(matcher: &mut Matcher, probe: &[Xyt], gallery: &[Xyt]) -> u32 {
    let theirs = |print: &[Xyt]| -> Vec<fprint_bozorth3::Minutia> {
        print
            .iter()
            .map(|minutia| (minutia.x.into(), minutia.y.into(), minutia.theta.into()).into())
            .collect()
    };
    let [probe_web, gallery_web] = [probe, gallery].map(|print| Web::new(print.iter().copied()));
    let score = matcher.score(&probe_web, &Gallery::new(&gallery_web));
    assert_eq!(
        score,
        fprint_bozorth3::match_score(&theirs(probe), &theirs(gallery)),
        "{probe:?} {gallery:?}"
    );
    score
}

#[test]
fn strangers_and_mates_score_as_in_nbis() {
    let (mut random, mut matcher) = (Random::new("bozorth", &[]), Matcher::default());
    let (mut strangers, mut mates) = (0, 0);
    for _ in 0..600 {
        let [count, other_count] = [(); 2].map(|()| 5 + random.below(70));
        let side = random.between(200.0, 450.0);
        let (first, other) = (finger(&mut random, count, side), finger(&mut random, other_count, side));
        strangers += checked(&mut matcher, &first, &other);
        mates += checked(&mut matcher, &first, &impression(&mut random, &first));
    }
    assert!(strangers > 600 * 3 && mates > 5 * strangers, "{strangers} {mates}");
}

#[test]
fn prints_that_fill_nists_tables_score_as_in_nbis() {
    let (mut random, mut matcher) = (Random::new("crowded", &[]), Matcher::default());
    for (count, side) in [(170, 450.0), (150, 300.0), (120, 150.0), (150, 110.0)] {
        let crowded = finger(&mut random, count, side);
        checked(&mut matcher, &crowded, &impression(&mut random, &crowded));
        checked(&mut matcher, &crowded, &crowded);
    }
    let lattice: Vec<_> = (0..36).map(|at| Xyt { x: 20 * (at % 6), y: 20 * (at / 6), theta: 0 }).collect();
    checked(&mut matcher, &lattice, &lattice);
    let far_apart: Vec<_> =
        (0..12).map(|at| Xyt { x: 5900 * at, y: 65_000 - 5900 * at, theta: 90 }).collect();
    assert_eq!(checked(&mut matcher, &far_apart, &lattice) + checked(&mut matcher, &lattice, &[]), 0);
}

#[test]
fn the_range_of_agreeing_lengths_ends_where_agreement_does() {
    for length in 0..=LONGEST {
        let [first, end] = agreeing_lengths(length).map(i32::from);
        let agrees =
            |other: i32| (0..=LONGEST).contains(&other) && lengths_agree(length as f32, other as f32);
        assert_eq!([first - 1, first, end - 1, end].map(agrees), [false, true, true, false], "{length}");
    }
}
