//! The direction of the ridges at every point of a fingertip.
//!
//! Two systems of ridges share the skin. The *frame* lies flat along the crease and arches ever higher
//! towards the tip; alone, it is a plain arch. The *figure* is a nest of parallel curves round a spine:
//! hairpins round a long one, a whorl round a short one. The figure holds the skin near its spine and
//! the frame the rest, and deltas appear by themselves where the two meet at right angles.
//!
//! Lengths are millimetres on a finger of standard size. Their ranges were set by eye against MINEX.

use super::Shape;
use crate::imaging::{Clouds, Point, Random, arctangent, mix, simd, smoothstep};
use crate::types::{Hand, Pattern};

/// The half width and the length of the standard finger.
const STANDARD: Point = Point::new(8.3, 23.0);

/// The broad irregularity of the direction, in radians of the doubled angle. With less, strangers' prints
/// match each other more often than real ones do.
const SWAY: f32 = 0.3;

/// A finger's ridge flow. It is laid out to slant like a right loop, and mirrored for a left one.
pub struct Flow {
    /// The centre of the pattern on the skin.
    centre: Point,
    /// Skin millimetres to standard ones, with x negative for a mirrored flow.
    scale: Point,
    frame: Frame,
    figure: Option<Figure>,
    sway: Clouds,
}

/// Ridges that run from side to side over a hump. Points are relative to the pattern's centre.
struct Frame {
    /// The slope of the hump's flanks.
    steepness: f32,
    /// The half width of its rounded top, at the height of the centre.
    roundness: f32,
    /// The heights between which ridges go from flat to fully arched.
    rise: (f32, f32),
    /// The slope of the flat ridges, and how much they sag.
    base: (f32, f32),
    /// How far the hump's top moves right for each millimetre down. Towards the tip it straightens.
    lean: f32,
    /// How much steeper the right flank is than the mean of the two, as a share of it.
    skew: f32,
}

/// Curves parallel to a spine, which starts at the pattern's centre and runs down its own y axis.
struct Figure {
    /// The turn of the spine from straight down.
    tilt: Point,
    /// How quickly the spine bends to the right, in 1/mm.
    curvature: f32,
    /// The spine's length, where the curves close round its lower end too.
    closed_after: Option<f32>,
    /// How far down the figure holds the skin.
    depth: f32,
    /// How far it holds the skin to the left and to the right of the spine.
    radii: (f32, f32),
    /// How much taller than wide the curves are.
    elongation: f32,
    /// The turn of the middle against the rim, in radians, which makes spirals and twinned loops.
    twist: f32,
}

impl Flow {
    /// Draws a flow of that class.
    pub fn new(pattern: Pattern, hand: Hand, shape: &Shape, random: &mut Random) -> Flow {
        let mirrored = match pattern {
            Pattern::LeftLoop => true,
            Pattern::RightLoop => false,
            // Other patterns mostly slant like their hand's loops.
            _ => (hand == Hand::Left) != random.chance(0.2),
        };
        let side = if mirrored { -1.0 } else { 1.0 };
        let figure = match pattern {
            Pattern::Arch => None,
            Pattern::TentedArch => Some(Figure::tent(random)),
            Pattern::LeftLoop | Pattern::RightLoop => Some(Figure::hairpins(random)),
            Pattern::Whorl => Some(Figure::whorl(random)),
        };
        // A larger figure sits higher on the finger.
        let height =
            10.0 + 0.35 * figure.as_ref().map_or(0.0, |figure| figure.radii.0) + random.around(0.0, 0.9);
        let scale = Point::new(side * STANDARD.x / shape.half_width, STANDARD.y / shape.length);
        Flow {
            centre: Point::new(random.around(0.0, 0.7), height / scale.y),
            scale,
            frame: Frame::new(pattern, figure.as_ref(), random),
            figure,
            sway: Clouds::new(random, 7.5),
        }
    }

    /// How far the flow at a skin point may be combed out of this shape, from 0 to 1. Cores would smear.
    pub fn freedom(&self, point: Point) -> f32 {
        mix(0.1, 1.0, smoothstep(1.5, 5.0, (point - self.centre).length()))
    }

    /// The direction across the ridges at each skin point, [doubled](Point::doubled).
    pub fn normals(&self, points: &[Point]) -> Vec<Point> {
        normals(self, points)
    }
}

simd! {
    fn normals(flow: &Flow, points: &[Point]) -> Vec<Point> {
        let scaled = |offset: Point| Point::new(offset.x * flow.scale.x, offset.y * flow.scale.y);
        let locals = Vec::from_iter(points.iter().map(|&point| scaled(point - flow.centre)));
        let mut normals = locals.clone();
        for normal in &mut normals {
            *normal = flow.frame.normal(*normal).doubled();
        }
        if let Some(figure) = &flow.figure {
            for (normal, &local) in normals.iter_mut().zip(&locals) {
                let straight = figure.straighten(local);
                *normal = *normal + (figure.normal(local, straight).doubled() - *normal) * figure.hold(straight);
            }
        }
        for ((normal, point), sway) in normals.iter_mut().zip(points).zip(&flow.sway.over(points)) {
            normal.y *= flow.scale.x.signum();
            // The crease pulls its neighbours straight.
            let pulled = *normal + (Point::new(-1.0, 0.0) - *normal) * smoothstep(5.5, 0.5, point.y);
            *normal = pulled.turned(Point::new(1.0, SWAY * sway));
        }
        normals
    }
}

impl Frame {
    fn new(pattern: Pattern, figure: Option<&Figure>, random: &mut Random) -> Frame {
        let radius = figure.map_or(0.0, |figure| figure.radii.0);
        let (steepness, roundness, rise) = match pattern {
            Pattern::Arch => (
                random.between(0.8, 1.7),
                random.between(1.2, 3.6),
                (random.between(-9.5, -6.0), random.between(-1.0, 3.0)),
            ),
            Pattern::TentedArch => (
                random.between(1.0, 2.6),
                random.between(0.7, 2.0),
                (random.between(-8.0, -4.5), random.between(0.5, 4.5)),
            ),
            _ => (
                random.between(1.5, 3.0),
                2.0 + radius * random.between(0.35, 0.85),
                (-5.0 - 0.85 * radius, 2.5 - 0.3 * radius),
            ),
        };
        let base = (random.around(0.0, 0.12), random.around(0.002 * radius, 0.018));
        Frame {
            steepness,
            roundness,
            rise,
            base,
            lean: random.around(0.1, 0.18),
            skew: random.around(0.0, 0.2),
        }
    }

    #[inline(always)]
    fn normal(&self, point: Point) -> Point {
        let x = point.x + self.lean * point.y / (1.0 + 0.15 * point.y.max(0.0));
        let roundness = self.roundness + 0.6 * point.y.max(0.0);
        let flank = (x * x + roundness * roundness).sqrt();
        // Roughly the height at which the ridge through this point crosses the middle.
        let summit = point.y + 0.3 * (flank - roundness);
        let arched = smoothstep(self.rise.0, self.rise.1, summit);
        let flat = self.base.0 - self.base.1 * x;
        let slope = self.steepness * x / flank * (1.0 + self.skew * x / flank);
        Point::new(flat + (slope - flat) * arched, 1.0)
    }
}

impl Figure {
    fn tent(random: &mut Random) -> Figure {
        let radius = random.between(0.85, 1.15);
        Figure {
            tilt: Point::at_angle(random.around(0.06, 0.2)),
            curvature: 0.0,
            closed_after: None,
            depth: random.between(1.4, 3.2),
            radii: (radius, radius),
            elongation: 1.3,
            twist: 0.0,
        }
    }

    fn hairpins(random: &mut Random) -> Figure {
        let radius = random.between(3.4, 10.0);
        let tilt = random.between(0.08, 0.62) + 0.025 * (6.0 - radius);
        Figure {
            tilt: Point::at_angle(tilt),
            // A spine that turned past level would meet the frame in a second core.
            curvature: random.between(0.025, 0.092 - 0.06 * tilt),
            closed_after: None,
            depth: f32::INFINITY,
            radii: (radius, (radius * random.between(0.5, 0.8)).min(6.0)),
            elongation: random.between(1.2, 1.9),
            twist: random.around(0.0, 0.2),
        }
    }

    fn whorl(random: &mut Random) -> Figure {
        let twinned = random.chance(0.3);
        let length =
            if twinned { random.between(1.6, 3.2) } else { 0.3 + 3.0 * random.unit() * random.unit() };
        Figure {
            tilt: Point::at_angle(random.around(if twinned { 0.5 } else { 0.25 }, 0.22)),
            curvature: 0.0,
            closed_after: Some(length),
            depth: length,
            radii: (random.between(7.0, 9.4), random.between(5.8, 8.6)),
            elongation: random.between(1.12, 1.7),
            twist: if twinned { random.between(1.0, 1.7) } else { random.between(-0.2, 1.1) },
        }
    }

    /// The direction across the figure's curves, at a point that [straightens](Self::straighten) to `straight`.
    #[inline(always)]
    fn normal(&self, point: Point, straight: Point) -> Point {
        const STEP: f32 = 0.02;
        let across = from_spine(straight, self.closed_after.unwrap_or(f32::INFINITY));
        // A normal is carried back through the straightening by its transposed Jacobian.
        let (right, up) =
            (self.straighten(point + Point::new(STEP, 0.0)), self.straighten(point + Point::new(0.0, STEP)));
        Point::new(across.dot(right - straight), across.dot(up - straight)) * (1.0 / STEP)
    }

    /// The figure's share of the skin at a straightened point, from 0 to 1.
    #[inline(always)]
    fn hold(&self, straight: Point) -> f32 {
        let outward = from_spine(straight, self.depth);
        let radius = mix(self.radii.0, self.radii.1, smoothstep(-1.0, 1.0, outward.unit().x));
        let blend = 0.9 + 0.4 * radius;
        smoothstep(radius + blend, (radius - blend).max(-0.3), outward.length())
    }

    /// Maps a point to where it would be if the spine ran straight down from the origin.
    #[inline(always)]
    fn straighten(&self, point: Point) -> Point {
        const TWIST_RADIUS: f32 = 4.2;
        let half = self.closed_after.unwrap_or(0.0) / 2.0;
        let untwist = Point::at_small_angle(
            self.twist / (1.0 + point.dot(point) * (1.0 / TWIST_RADIUS / TWIST_RADIUS)),
        );
        let (upright, bend_radius) = (point.unturned(self.tilt).turned(untwist), 1.0 / self.curvature);
        let from_pivot = Point::new(bend_radius - upright.x, upright.y);
        // The tangent of half the angle round the pivot. The spine bends by a right angle at most.
        let tangent = (from_pivot.y / (from_pivot.length() + from_pivot.x)).max(-1.0);
        let unbent = Point::new(bend_radius - from_pivot.length(), 2.0 * arctangent(tangent) * bend_radius);
        let upright = if (self.curvature > 0.0) & (upright.y < 0.0) { unbent } else { upright };
        Point::new(upright.x, upright.y / self.elongation - half)
    }
}

/// The way to a straightened point from the nearest point of a spine of that length.
#[inline(always)]
fn from_spine(straight: Point, length: f32) -> Point {
    Point::new(straight.x, straight.y - straight.y.max(-length).min(0.0))
}
