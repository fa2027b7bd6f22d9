//! Finding a flow's cores and deltas, by how its direction turns round small squares.

use super::Field;
use crate::imaging::Point;

/// Halvings of a square that holds a point. Three place it to within a pixel.
const HALVINGS: usize = 3;
/// A core and a delta within about one ridge of each other cancel out, in millimetres.
const CANCELLING: f32 = 0.6;
/// The corners of a square, counter-clockwise from its bottom left.
const CORNERS: [Point; 4] =
    [Point::new(0.0, 0.0), Point::new(1.0, 0.0), Point::new(1.0, 1.0), Point::new(0.0, 1.0)];

/// The cores and the deltas, each from the tip downwards.
pub fn find(field: &Field) -> (Vec<Point>, Vec<Point>) {
    let (cosine, sine) = (&field.cosine.plane, &field.sine.plane);
    let (mut cores, mut deltas) = (Vec::new(), Vec::new());
    for (x, y) in (1..cosine.height()).flat_map(|y| (0..cosine.width() - 1).map(move |x| (x, y))) {
        let corners = [(x, y), (x + 1, y), (x + 1, y - 1), (x, y - 1)];
        let turns = winding(corners.map(|pixel| Point::new(cosine[pixel], sine[pixel])));
        if turns != 0 {
            let found = if turns > 0 { &mut cores } else { &mut deltas };
            found.push(narrow_down(field, field.cosine.point(x, y), turns));
        }
    }
    deltas.retain(|&delta| {
        let partner = cores.iter().position(|&core| (core - delta).length() < CANCELLING);
        partner.map(|index| cores.remove(index)).is_none()
    });
    (cores, deltas)
}

/// The point that the flow turns round, in the square with that bottom left corner.
fn narrow_down(field: &Field, mut corner: Point, turns: i32) -> Point {
    let mut side = field.cosine.pitch();
    for _ in 0..HALVINGS {
        let half = side / 2.0;
        let holds =
            |&corner: &Point| winding(CORNERS.map(|step| field.normal(corner + step * half))) == turns;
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
