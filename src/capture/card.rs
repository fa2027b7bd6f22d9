//! The card that a print is made on, and the dust that comes between it and the finger.

use std::f32::consts::TAU;

use super::Shot;
use crate::guide::CELL;
use crate::identity::Fingertip;
use crate::imaging::{Clouds, Plane, Point, Random, smoothstep};
use crate::types::Ppi;

/// How far from the middle of the picture dust may lie, in millimetres.
const DUSTY: f32 = 13.0;

/// One card. Its amounts are set by eye against MINEX.
pub struct Card {
    /// The paper's greyness, in the unit of ink.
    shade: f32,
    /// The strength of its fibres, in the unit of grain.
    fibres: f32,
    /// Where handling has left it greyer.
    smudges: Clouds,
    motes: Vec<Mote>,
}

/// A grain of dust. Lengths are in millimetres of the picture.
struct Mote {
    centre: Point,
    radius: f32,
    /// Its long axis.
    axis: Point,
    /// Whether it is a speck of ink. If not, it keeps the skin round it off the card.
    is_inky: bool,
}

impl Card {
    pub fn new(fingertip: &Fingertip, shot: &Shot) -> Card {
        let random = &mut shot.random("card", fingertip);
        let wear = random.unit() * shot.by_quality([0.25, 1.0, 1.0]);
        let [voids, specks] = [[0.0, 14.0, 20.0], [8.0, 40.0, 50.0]]
            .map(|most| (random.unit() * random.unit() * shot.by_quality(most)) as usize);
        Card {
            shade: 0.008 + 0.15 * wear * wear,
            fibres: 0.04 + 0.11 * wear,
            smudges: Clouds::new(random, 4.0),
            motes: (0..voids + specks).map(|number| Mote::new(number < specks, random)).collect(),
        }
    }

    /// Adds the paper to the ink's tone and grain, whose cells lie at these points.
    pub fn underlay(&self, points: &[Point], tone: &mut Plane, grain: &mut Plane) {
        for (tone, smudge) in tone.values_mut().iter_mut().zip(self.smudges.over(points)) {
            *tone += self.shade * (1.0 + 0.25 * smudge) * (1.0 - *tone).max(0.0);
        }
        for grain in grain.values_mut() {
            *grain += self.fibres * (1.0 - *grain).max(0.0);
        }
    }

    /// Puts the dust on a guide's ridges and marks. `bare` is the mark that takes a cell's ink back to paper.
    pub fn dust(&self, ridges: &mut Plane, marks: &mut Plane, bare: impl Fn(usize) -> f32) {
        /// The mark of a speck of ink.
        const INKY: f32 = -1.5;
        let (side, pitch) = (ridges.width(), Ppi::STANDARD.pixel_mm());
        for mote in &self.motes {
            let centre = Point::new(mote.centre.x, -mote.centre.y) * (1.0 / pitch);
            let (radius, middle) = (mote.radius / pitch, (side / 2) as f32);
            let span = |at: f32| {
                (middle + at - 2.0 * radius) as usize..((middle + at + 2.0 * radius + 1.0) as usize).min(side)
            };
            for (x, y) in span(centre.y).flat_map(|y| span(centre.x).map(move |x| (x, y))) {
                let offset = (Point::new(x as f32 - middle, y as f32 - middle) - centre).unturned(mote.axis);
                let cover =
                    smoothstep(1.4 * radius, 0.5 * radius, Point::new(0.75 * offset.x, offset.y).length());
                if mote.is_inky {
                    marks[(x, y)] += cover * INKY;
                } else {
                    ridges[(x, y)] *= 1.0 - cover;
                    marks[(x, y)] = marks[(x, y)].max(cover * bare(y / CELL * (side / CELL) + x / CELL));
                }
            }
        }
    }
}

impl Mote {
    fn new(is_inky: bool, random: &mut Random) -> Mote {
        let size = random.unit() * random.unit();
        Mote {
            centre: Point::new(random.between(-DUSTY, DUSTY), random.between(-DUSTY, DUSTY)),
            radius: if is_inky { 0.04 + 0.1 * size } else { 0.2 + 0.45 * size },
            axis: Point::at_angle(random.between(0.0, TAU)),
            is_inky,
        }
    }
}
