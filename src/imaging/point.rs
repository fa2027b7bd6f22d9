//! Points and directions in the plane.

use std::ops::{Add, Mul, Sub};

/// A point or a direction, with y pointing up.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    /// The point at those coordinates.
    #[inline(always)]
    pub const fn new(x: f32, y: f32) -> Point {
        Point { x, y }
    }

    /// The unit vector at that many radians counter-clockwise from the x axis.
    pub fn at_angle(radians: f32) -> Point {
        let (y, x) = libm::sincosf(radians);
        Point { x, y }
    }

    /// Nearly the same for up to 1.7 radians each way, by Taylor's series, which vectorises.
    #[inline(always)]
    pub fn at_small_angle(radians: f32) -> Point {
        let square = radians * radians;
        let series = |[a, b, c, d]: [f32; 4]| 1.0 + square * (a + square * (b + square * (c + square * d)));
        let cosine = series([-1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0]);
        Point::new(cosine, radians * series([-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]))
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Point) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// The distance from the origin.
    #[inline(always)]
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The same direction at length 1. The origin stays where it is.
    #[inline(always)]
    pub fn unit(self) -> Point {
        self * (1.0 / self.length().max(1e-12))
    }

    /// Turned by the angle of the unit vector `turn`.
    #[inline(always)]
    pub fn turned(self, turn: Point) -> Point {
        Point::new(self.x * turn.x - self.y * turn.y, self.x * turn.y + self.y * turn.x)
    }

    /// Turned back by the angle of the unit vector `turn`.
    #[inline(always)]
    pub fn unturned(self, turn: Point) -> Point {
        self.turned(Point::new(turn.x, -turn.y))
    }

    /// The unit vector at twice the angle. Opposite directions then agree, so undirected lines can be
    /// averaged.
    #[inline(always)]
    pub fn doubled(self) -> Point {
        self.turned(self).unit()
    }

    /// One of the two unit vectors at half the angle, which undoes [`doubled`](Self::doubled).
    #[inline(always)]
    pub fn halved(self) -> Point {
        let Point { x, y } = self.unit();
        if x > 0.0 { Point::new(1.0 + x, y) } else { Point::new(y, 1.0 - x) }.unit()
    }
}

impl Add for Point {
    type Output = Point;

    #[inline(always)]
    fn add(self, other: Point) -> Point {
        Point::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Point;

    #[inline(always)]
    fn sub(self, other: Point) -> Point {
        Point::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Point {
    type Output = Point;

    #[inline(always)]
    fn mul(self, factor: f32) -> Point {
        Point::new(self.x * factor, self.y * factor)
    }
}
