//! Finding a flow's cores and deltas, by how its direction turns round small squares.

use super::{Flow, Shape, Sheet};
use crate::imaging::Point;

/// The side of the squares, in millimetres: less than the two cores of the roundest whorl are apart.
const STEP: f32 = 0.25;
/// Halvings of a square that holds a point. Three place it to within half a pixel.
const HALVINGS: usize = 3;
/// A core and a delta within about one ridge of each other cancel out, in millimetres.
const CANCELLING: f32 = 0.6;
/// The corners of a square, counter-clockwise from its bottom left.
const CORNERS: [Point; 4] =
    [Point::new(0.0, 0.0), Point::new(1.0, 0.0), Point::new(1.0, 1.0), Point::new(0.0, 1.0)];

/// The cores and the deltas, each from the tip downwards.
pub fn find(flow: &Flow, shape: &Shape) -> (Vec<Point>, Vec<Point>) {
    let grid = Sheet::blank(shape, STEP);
    let width = grid.plane.width();
    let normals: Vec<Point> = grid.points().map(|point| flow.normal(point)).collect();
    let (mut cores, mut deltas) = (Vec::new(), Vec::new());
    for (x, y) in (1..grid.plane.height()).flat_map(|y| (0..width - 1).map(move |x| (x, y))) {
        let corners = [(x, y), (x + 1, y), (x + 1, y - 1), (x, y - 1)];
        let turns = winding(corners.map(|(x, y)| normals[y * width + x]));
        if turns != 0 {
            let found = if turns > 0 { &mut cores } else { &mut deltas };
            found.push(narrow_down(flow, grid.point(x, y), turns));
        }
    }
    deltas.retain(|&delta| {
        let partner = cores.iter().position(|&core| (core - delta).length() < CANCELLING);
        partner.map(|index| cores.remove(index)).is_none()
    });
    (cores, deltas)
}

/// The point that the flow turns round, in the square with that bottom left corner.
fn narrow_down(flow: &Flow, mut corner: Point, turns: i32) -> Point {
    let mut side = STEP;
    for _ in 0..HALVINGS {
        let half = side / 2.0;
        let holds = |&corner: &Point| winding(CORNERS.map(|step| flow.normal(corner + step * half))) == turns;
        let Some(quarter) = CORNERS.map(|step| corner + step * half).into_iter().find(holds) else { break };
        (corner, side) = (quarter, half);
    }
    corner + Point::new(side, side) * 0.5
}

/// The whole turns that a direction makes along a closed path: its net passes over the positive x axis.
fn winding(path: [Point; 4]) -> i32 {
    let passes = |(from, to): (Point, Point)| match (from.y < 0.0, to.y < 0.0, to.unturned(from).y > 0.0) {
        (true, false, true) => 1,
        (false, true, false) => -1,
        _ => 0,
    };
    (0..4).map(|index| passes((path[index], path[(index + 1) % 4]))).sum()
}
