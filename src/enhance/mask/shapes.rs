//! Stiff finger shapes, and the search for those that fit a scene.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::ops::RangeInclusive;

use super::Station;
use super::cues::Direction;
use super::scene::Scene;
use crate::imaging::Point;

/// How much of a finger a mask holds, from the tip: the fingertip and most of the next segment.
const LENGTH_MM: f32 = 42.0;
/// The length of the fingertip itself. Close crops end about there.
const FINGERTIP_MM: f32 = 26.0;
/// How much the rest counts: fingers bend and meet there, and a long edge is more often a table's.
const SHAFT_WEIGHT: f32 = 0.4;
/// The length of the rounded end, in half widths.
const CAP_LENGTH: f32 = 1.25;
/// The stations on each half of the rounded end and on each side, which puts them about 0.8 mm apart.
const STATIONS: (usize, usize) = (16, 40);

/// The half widths that are tried, in millimetres. Two fingers together are wider than any.
const HALF_WIDTHS: RangeInclusive<i32> = 6..=12;
/// How far ahead of the pad the tip may be, in millimetres. The next segment has ridges too.
const AHEAD: RangeInclusive<i32> = 4..=34;
/// How far the finger's axis may pass from the pad, in millimetres.
const ASIDE: RangeInclusive<i32> = -5..=5;
/// How much of the tip the frame may cut off.
const CUT_OFF_MM: f32 = 4.0;
const TURNS: usize = 36;
/// The number of shapes that go on to be traced.
const SHORTLIST: usize = 12;

/// The search looks at one station in this many.
const PROBE_STEP: usize = 3;
/// The edge strength that clutter reaches. An outline loses where it has less.
const CLUTTER: f32 = 0.1;
/// How far inside the outline the colour is checked.
const INSET_MM: f32 = 2.0;
/// The cost of a foreign colour there.
const FOREIGN_COST: f32 = 0.3;
/// What a probe's fit is worth beside [`Shape::oddness`].
const PROBE_WORTH: f32 = 4.8;

/// Two parallel sides and a rounded tip.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// The unit vector towards the tip.
    axis: Point,
    /// The end of the finger, as ahead of the pad and aside.
    tip: Point,
    half_width: f32,
}

impl Shape {
    /// The outline, from the base up one side and down the other.
    pub fn outline(&self) -> Vec<Station> {
        let cap = CAP_LENGTH * self.half_width;
        let share = |index: usize, count: usize| (index as f32 + 0.5) / count as f32;
        let round = (0..STATIONS.0).map(|index| {
            let Point { x: cos, y: sin } = Point::at_angle(FRAC_PI_2 * share(index, STATIONS.0));
            (Point::new(cap * (cos - 1.0), self.half_width * sin), Point::new(cos, sin * CAP_LENGTH))
        });
        let straight = (0..STATIONS.1).map(|index| {
            (
                Point::new(-cap - (LENGTH_MM - cap) * share(index, STATIONS.1), self.half_width),
                Point::new(0.0, 1.0),
            )
        });
        let side = round.chain(straight);
        let flip = |point: Point| Point::new(point.x, -point.y);
        let mirrored = side.clone().rev().map(|(place, outwards)| (flip(place), flip(outwards)));
        let station = |(place, outwards): (Point, Point)| Station {
            place: (self.tip + place).turned(self.axis),
            outwards: outwards.unit().turned(self.axis),
            weight: if -place.x < FINGERTIP_MM { 1.0 } else { SHAFT_WEIGHT },
        };
        mirrored.chain(side).map(station).collect()
    }

    /// How unlike a usual finger it is, 16 mm wide with its pad 12 mm behind the tip, counted in stations
    /// of perfect edge. It only settles close calls.
    pub fn oddness(&self) -> f32 {
        ((self.half_width - 8.0) / 2.0).powi(2) + (self.tip.y / 3.0).powi(2) + (self.tip.x - 12.0).abs() / 6.0
    }

    /// Whether tracing would bend both shapes to the same outline.
    fn resembles(&self, other: &Shape) -> bool {
        let tips_apart = (self.tip.turned(self.axis) - other.tip.turned(other.axis)).length();
        self.axis.dot(other.axis) > 0.9
            && tips_apart <= 3.0
            && (self.half_width - other.half_width).abs() <= 1.0
    }
}

/// The few shapes, each unlike the others, whose outlines lie best along edges.
pub fn best(scene: &Scene) -> Vec<Shape> {
    let mut scored = Vec::new();
    for half_width in HALF_WIDTHS {
        for axis in (0..TURNS).map(|turn| Point::at_angle(TAU * turn as f32 / TURNS as f32)) {
            scored.extend(slide(scene, Shape { axis, tip: Point::default(), half_width: half_width as f32 }));
        }
    }
    let take_best = || {
        let &(_, shape) = scored.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        scored.retain(|(_, other)| !other.resembles(&shape));
        Some(shape)
    };
    std::iter::from_fn(take_best).take(SHORTLIST).collect()
}

/// Scores a shape whose tip is on the pad at every place that it can slide to.
fn slide(scene: &Scene, shape: Shape) -> impl Iterator<Item = (f32, Shape)> {
    let stations =
        shape.outline().into_iter().filter(|station| station.weight > SHAFT_WEIGHT).step_by(PROBE_STEP);
    let probe =
        |Station { place, outwards, .. }| (place, Direction::of(outwards), place - outwards * INSET_MM);
    let probes: Vec<_> = stations.map(probe).collect();

    let tips = AHEAD.flat_map(|ahead| ASIDE.map(move |aside| Point::new(ahead as f32, aside as f32)));
    let in_frame =
        move |tip: &Point| scene.foreign(tip.turned(shape.axis) - shape.axis * CUT_OFF_MM).is_some();
    tips.filter(in_frame).map(move |tip| {
        let (moved, shift) = (Shape { tip, ..shape }, tip.turned(shape.axis));
        let fit = |&(place, direction, inside): &(Point, Direction, Point)| {
            let edge = scene.near_edge(place + shift, direction).map_or(0.0, |edge| edge - CLUTTER);
            edge - FOREIGN_COST * scene.foreign(inside + shift).unwrap_or(0.0)
        };
        (PROBE_WORTH * probes.iter().map(fit).sum::<f32>() - moved.oddness(), moved)
    })
}
