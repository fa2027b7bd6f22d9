//! Seed to person to ridge pattern. No real print goes in.
//!
//! Skin coordinates are millimetres as seen in a print: the origin is the middle of the flexion crease
//! below the fingertip, x runs to the right and y towards the tip.
//!
//! Ridge growth is chaotic, so one rounding difference would make another person. This module keeps to
//! IEEE arithmetic in a fixed order, `libm` and [`Random`](crate::imaging::Random), and golden tests pin the result.

mod creases;
mod field;
mod flow;
mod furrows;
mod inserts;
mod minutiae;
mod pattern;
mod person;
mod phases;
mod ridges;
mod shape;
mod sheet;
mod singular;

use std::sync::OnceLock;

pub use furrows::Furrows;
pub use minutiae::SkinMinutia;
pub use person::Person;
pub use shape::Shape;
pub use sheet::Sheet;

use crate::imaging::Point;
use crate::types::{Finger, Pattern, Seed};
use field::Field;

/// One finger's skin, laid flat.
pub struct Fingertip {
    /// Whose it is.
    pub person: Person,
    /// Which one it is.
    pub finger: Finger,
    /// Its class.
    pub pattern: Pattern,
    /// Its size and outline.
    pub shape: Shape,
    /// The ridge wave: about 1 on crests and -1 in valleys.
    pub ridges: Sheet,
    /// Creases and scars.
    pub creases: Furrows,
    field: Field,
    landmarks: OnceLock<Landmarks>,
}

/// The points of a fingertip that matchers look for. A point's place in its list is its id.
#[derive(Debug, Clone, PartialEq)]
pub struct Landmarks {
    /// Where ridges turn back on themselves.
    pub cores: Vec<Point>,
    /// Where three flows meet.
    pub deltas: Vec<Point>,
    /// Where ridges end or fork. The gaps that creases and scars cut are not minutiae.
    pub minutiae: Vec<SkinMinutia>,
}

impl Fingertip {
    /// Grows the finger. Without a `pattern`, the class is drawn at its natural frequency.
    pub fn grow(seed: Seed, finger: Finger, pattern: Option<Pattern>) -> Fingertip {
        let person = Person::new(seed);
        let random = |purpose| person.random(purpose, finger);
        let pattern = pattern.unwrap_or_else(|| pattern::draw(&person, finger));
        let shape = Shape::new(&person, finger);
        let field = Field::new(&person, finger, pattern, &shape);
        let ridges = ridges::grow(&field, &shape, &mut random("ridges"));
        let creases = creases::draw(&shape, person.wear, &mut random("creases"));
        Fingertip { person, finger, pattern, shape, ridges, creases, field, landmarks: OnceLock::new() }
    }

    /// The unit vector across the ridges at a skin point, at [twice its angle](Point::doubled).
    pub fn normal(&self, point: Point) -> Point {
        self.field.normal(point).unit()
    }

    /// Its cores, deltas and minutiae, which are found the first time that they are asked for.
    pub fn landmarks(&self) -> &Landmarks {
        self.landmarks.get_or_init(|| {
            let (cores, deltas) = singular::find(&self.field);
            let mut minutiae = minutiae::find(&self.ridges, &self.field);
            // What a furrow has cut away shows in no picture.
            minutiae.retain(|minutia| self.creases.sheet.at(minutia.point) < 1.0);
            Landmarks { cores, deltas, minutiae }
        })
    }
}

#[cfg(test)]
mod tests;
