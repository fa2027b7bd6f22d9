//! The flexion crease, the fine lines of worn skin, and scars.

use std::f32::consts::{FRAC_PI_2, PI};

use super::{Furrows, Shape};
use crate::imaging::{Clouds, Point, Random};

/// The fine lines on the most worn skin.
const MOST_LINES: f32 = 45.0;
/// The share of fingers with a scar.
const SCARRED: f32 = 0.1;

/// A furrow in the skin. Lengths are in millimetres.
struct Line {
    middle: Point,
    angle: f32,
    half_length: f32,
    /// The deviation of its bell-shaped section.
    width: f32,
    /// 1 cuts through the ridges.
    depth: f32,
    /// Its curvature, in 1/mm.
    bow: f32,
}

/// The furrows of a fingertip, for `wear` from 0 to 1.
pub fn draw(shape: &Shape, wear: f32, random: &mut Random) -> Furrows {
    let mut lines = flexion_crease(shape, random);
    let count = 0.8 + MOST_LINES * wear * wear * random.between(0.6, 1.2);
    lines.extend((0..count as usize).map(|_| fine_line(shape, random)));
    if random.chance(SCARRED) {
        lines.push(scar(shape, random));
    }
    let mut furrows = Furrows::none(shape);
    let wander = Clouds::new(random, 1.1);
    lines.iter().for_each(|line| line.cut(&mut furrows, &wander));
    furrows
}

/// One deep fold across the joint, braided with shorter, shallower ones.
fn flexion_crease(shape: &Shape, random: &mut Random) -> Vec<Line> {
    let main = Line {
        middle: Point::default(),
        angle: random.around(0.0, 0.03),
        half_length: 2.0 * shape.half_width,
        width: random.between(0.12, 0.2),
        depth: random.between(1.5, 2.1),
        bow: random.around(0.0, 0.008),
    };
    let strands = (0..5 + random.below(5)).map(|_| Line {
        middle: Point::new(random.around(0.0, 0.55 * shape.half_width), random.around(-0.15, 0.55)),
        angle: random.around(0.0, 0.12),
        half_length: random.between(2.0, 6.5),
        width: random.between(0.07, 0.12),
        depth: random.between(0.7, 1.4),
        bow: random.around(0.0, 0.015),
    });
    let mut lines: Vec<Line> = strands.chain([main]).collect();
    // The skin puckers across the fold.
    lines.extend((0..12 + random.below(14)).map(|_| Line {
        middle: Point::new(random.between(-1.2, 1.2) * shape.half_width, random.around(-0.5, 1.0)),
        angle: random.around(FRAC_PI_2, 0.35),
        half_length: random.between(0.5, 1.6),
        width: random.between(0.05, 0.08),
        depth: random.between(0.35, 0.8),
        bow: random.around(0.0, 0.15),
    }));
    lines
}

/// Most fine lines run across the finger, and a few along it. They spare the tip.
fn fine_line(shape: &Shape, random: &mut Random) -> Line {
    let lengthwise = random.chance(0.3);
    Line {
        middle: Point::new(
            random.between(-1.0, 1.0) * shape.half_width,
            random.between(0.08, 0.72) * shape.length,
        ),
        angle: random.around(if lengthwise { FRAC_PI_2 } else { 0.0 }, 0.22),
        half_length: random.between(1.5, 5.5),
        width: random.between(0.055, 0.095),
        depth: random.between(0.4, 1.1),
        bow: random.around(0.0, 0.03),
    }
}

fn scar(shape: &Shape, random: &mut Random) -> Line {
    Line {
        middle: Point::new(
            random.around(0.0, 0.4 * shape.half_width),
            random.between(0.3, 0.85) * shape.length,
        ),
        angle: random.between(0.0, PI),
        half_length: random.between(1.5, 4.5),
        width: random.between(0.11, 0.19),
        depth: random.between(1.1, 1.5),
        bow: random.around(0.0, 0.07),
    }
}

impl Line {
    /// Cuts the line into the skin, as a row of overlapping round dents.
    fn cut(&self, furrows: &mut Furrows, wander: &Clouds) {
        let direction = Point::at_angle(self.angle);
        let steps = (self.half_length / (0.7 * self.width)) as i32;
        let shares = Vec::from_iter((-steps..=steps).map(|step| step as f32 / steps as f32));
        let place =
            |along: f32| self.middle + Point::new(along, self.bow * along * along / 2.0).turned(direction);
        let course = Vec::from_iter(shares.iter().map(|share| place(share * self.half_length)));
        let ([jitters, swells], bends) = (
            wander.drift_over(&course),
            wander.over(&Vec::from_iter(course.iter().map(|&point| point * 0.35))),
        );
        for (step, (share, point)) in shares.into_iter().zip(course).enumerate() {
            let (square, swell) = (share * share, swells[step]);
            let stray = self.width * (0.4 * jitters[step] + 0.55 * bends[step]);
            let depth = self.depth * (1.0 - square * square) * (1.0 + 0.24 * swell);
            furrows.dent(
                point + Point::new(0.0, stray).turned(direction),
                self.width * (1.0 + 0.12 * swell),
                depth,
            );
        }
    }
}
