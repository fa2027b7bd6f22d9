//! Finding the minutiae of a ridge wave.
//!
//! The edges of ridges are where the wave is zero. An edge runs along the flow, except where it turns back
//! round the tip of a ridge, which is an ending, or round the tip of a valley, which is a bifurcation.

use std::f32::consts::SQRT_2;

use super::{Field, Sheet};
use crate::imaging::Point;
use crate::types::MinutiaKind;

/// The wave's slope is about 0.6 a pixel on the flank of a ridge, and stays below this at a tip.
const STEEPEST_TIP: f32 = 0.42;
/// How far to each side of a tip its neighbours are looked for, in millimetres.
const FLANK: f32 = 0.1;
/// Tips that face the same way within this many millimetres are the corners of one blunt tip.
const BLUNT: f32 = 0.2;
/// Tips that face opposite ways within this many millimetres are a nick, a speck or a spur. mindtct drops
/// such pairs too, up to 16 pixels apart.
const FLAW: f32 = 0.65;

/// A minutia on the skin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SkinMinutia {
    /// The tip of the ridge or the valley that ends.
    pub point: Point,
    /// The unit vector from there along that ridge or valley.
    pub direction: Point,
    /// Which of the two ends.
    pub kind: MinutiaKind,
}

/// The minutiae, from the tip of the finger downwards.
pub fn find(ridges: &Sheet, field: &Field) -> Vec<SkinMinutia> {
    let (width, height) = (ridges.plane.width(), ridges.plane.height());
    let mut tips = Vec::new();
    for y in 1..height - 2 {
        let (above, below) = (ridges.plane.row(y), ridges.plane.row(y + 1));
        for x in 1..width - 2 {
            let signs = [above[x], above[x + 1], below[x], below[x + 1]].map(|value| value > 0.0);
            if signs != [signs[0]; 4] {
                tips.extend(tip_in_square(ridges, field, x, y));
            }
        }
    }
    without_flaws(tips)
}

/// The tip, if there is one, between the pixel `(x, y)` and its three neighbours to the right and below.
fn tip_in_square(ridges: &Sheet, field: &Field, x: usize, y: usize) -> Option<SkinMinutia> {
    let wave = &ridges.plane;
    let falling = Point::new(wave[(x + 1, y + 1)] - wave[(x, y)], wave[(x + 1, y)] - wave[(x, y + 1)]);
    if falling.length() > SQRT_2 * STEEPEST_TIP {
        return None;
    }
    let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1), (x, y)];
    let mut edges = corners.windows(2).filter_map(|pair| crossing(ridges, pair[0], pair[1]));
    let (entry, exit) = (edges.next()?, edges.next()?);
    // The slope across the ridges changes its sign from one side of a tip to the other.
    let (normal, other) = (field.normal(entry.0).halved(), field.normal(exit.0).halved());
    let (before, after) = (entry.1.dot(normal), exit.1.dot(other) * normal.dot(other).signum());
    if (before > 0.0) == (after > 0.0) {
        return None;
    }
    let point = entry.0 + (exit.0 - entry.0) * (before / (before - after));
    let along = Point::new(-normal.y, normal.x);
    let uphill = along * along.dot(entry.1 + exit.1).signum();
    let (direction, kind) = match ridges.at(point + normal * FLANK) + ridges.at(point - normal * FLANK) > 0.0
    {
        true => (uphill * -1.0, MinutiaKind::Bifurcation),
        false => (uphill, MinutiaKind::Ending),
    };
    Some(SkinMinutia { point, direction, kind })
}

/// The skin point between two neighbouring pixels where the wave is zero, and its slope there.
fn crossing(ridges: &Sheet, one: (usize, usize), other: (usize, usize)) -> Option<(Point, Point)> {
    // In a fixed order, so that the squares on both sides get the same bits and only one claims a tip.
    let (wave, from, to) = (&ridges.plane, one.min(other), one.max(other));
    let slope = |(x, y)| Point::new(wave[(x + 1, y)] - wave[(x - 1, y)], wave[(x, y - 1)] - wave[(x, y + 1)]);
    ((wave[from] > 0.0) != (wave[to] > 0.0)).then(|| {
        let between = |near: Point, far: Point| near + (far - near) * (wave[from] / (wave[from] - wave[to]));
        (between(ridges.point(from.0, from.1), ridges.point(to.0, to.1)), between(slope(from), slope(to)))
    })
}

/// Merges the corners of blunt tips, and drops both ends of each flaw.
fn without_flaws(tips: Vec<SkinMinutia>) -> Vec<SkinMinutia> {
    let mut kept: Vec<SkinMinutia> = Vec::new();
    for tip in tips {
        let opposed = |other: &SkinMinutia| other.direction.dot(tip.direction) < 0.0;
        let near = |other: &SkinMinutia, within: f32| (other.point - tip.point).length() < within;
        if let Some(index) = kept.iter().position(|other| opposed(other) && near(other, FLAW)) {
            kept.remove(index);
        } else if !kept.iter().any(|other| near(other, BLUNT)) {
            kept.push(tip);
        }
    }
    kept
}
