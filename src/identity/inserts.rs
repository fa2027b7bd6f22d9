//! Short ridges, lakes, spurs and crossovers: pairs of minutiae that face opposite ways.
//!
//! Growth heals most faults but those that the spreading of the flow demands, and these all point the way
//! that it spreads. Real prints have many more that face each other, above all round the core: among
//! MINEX's minutiae within 25 pixels of each other, 42% do.

use super::Field;
use super::phases::Phases;
use crate::imaging::{Point, Random, smoothstep};

/// The pairs in a square centimetre where ridges bend most, on the plainest and on the busiest finger.
const DENSITY: (f32, f32) = (12.5, 28.5);
/// The share of that density where ridges run straight.
const WHERE_STRAIGHT: f32 = 0.06;
/// How far apart a pair is along the ridges, in millimetres. Closer ones heal.
const LENGTH: (f32, f32) = (1.1, 2.6);
/// The deviation of how far apart it is across them.
const STAGGER: f32 = 0.4;
/// The share of pairs that add a piece of ridge. The others take one away.
const ADDING: f32 = 0.7;
/// How far past a pair its neighbours make room for it, in millimetres.
const ROOM: f32 = 1.2;

/// Scatters pairs over a ridge wave.
pub fn scatter(phases: &mut Phases, field: &Field, random: &mut Random) {
    let grid = &field.cosine;
    let (width, height) = (grid.plane.width(), grid.plane.height());
    let square_centimetres = (width * height) as f32 * grid.pitch() * grid.pitch() / 100.0;
    for _ in 0..(random.between(DENSITY.0, DENSITY.1) * square_centimetres) as usize {
        let within = Point::new(random.unit() - 0.5, random.unit() - 0.5) * grid.pitch();
        let middle = grid.point(random.below(width), random.below(height)) + within;
        let normal = field.normal(middle).halved();
        let ahead = Point::new(-normal.y, normal.x);
        let bend = (field.normal(middle + ahead).unit() - field.normal(middle - ahead).unit()).length();
        if random.chance(WHERE_STRAIGHT + smoothstep(0.3, 1.2, bend)) {
            let length = random.between(LENGTH.0, LENGTH.1) * if random.chance(ADDING) { 1.0 } else { -1.0 };
            let span = normal * random.around(0.0, STAGGER) + ahead * length;
            insert(phases, field, middle, span * 0.5);
        }
    }
}

/// Winds the wave's phase once round `middle + half`, and once the other way round `middle - half`.
fn insert(phases: &mut Phases, field: &Field, middle: Point, half: Point) {
    let (grid, normal) = (&field.cosine, field.normal(middle).halved());
    for (x, y) in grid.pixels_within(middle, half.length() + ROOM) {
        let (offset, cell) = (grid.point(x, y) - middle, y * grid.plane.width() + x);
        let fading = smoothstep(half.length(), half.length() + ROOM, offset.length());
        let winding = (offset + half).unturned(offset - half).unit();
        let mut turn = (winding + (Point::new(1.0, 0.0) - winding) * fading).unit();
        turn.y *= phases.normals[cell].dot(normal).signum();
        phases.phasors[cell] = phases.phasors[cell].turned(turn);
    }
}
