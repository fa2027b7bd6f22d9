//! The ridge wave as one phase for each cell of the coarse grid.
//!
//! Within a cell the wave is straight, and the flow gives its direction and period. So patches of ridges can
//! spread, and meet out of step, on a sixteenth of the pixels. Points are used as complex numbers here.

use std::f32::consts::{PI, TAU};

use super::Field;
use crate::imaging::{Plane, Point, Random, simd};

/// The side of a cell, in pixels.
pub const CELL: usize = 4;
/// The strength of a starting point's wave.
const SEEDLING: f32 = 0.2;
/// How much of each neighbour's wave a cell takes up in a round. The minutiae hardly depend on it.
const SHARE: f32 = 0.22;
/// How much a faint wave then grows.
const GAIN: f32 = 1.45;

/// A wave over the coarse grid.
pub struct Phases {
    width: usize,
    /// The wave's phase in the middle of each cell, at a length of up to 1.
    pub phasors: Vec<Point>,
    /// The way in which that phase rises. A neighbour's may be the opposite one, since a flow has no sense.
    pub normals: Vec<Point>,
    /// How the phase turns in half a pixel to the right, and downwards.
    turns: [Vec<Point>; 2],
}

impl Phases {
    /// Blank skin but for one cell anywhere in each square `plot` of cells. `periods` are in pixels.
    pub fn sown(field: &Field, periods: &[f32], plot: usize, random: &mut Random) -> Phases {
        let (width, height) = (field.cosine.plane.width(), field.cosine.plane.height());
        let mut phasors = vec![Point::default(); width * height];
        let (columns, rows) = (width / plot, height / plot);
        for plot in 0..columns * rows {
            let x = (plot % columns * width + random.below(width)) / columns;
            let y = (plot / columns * height + random.below(height)) / rows;
            phasors[y * width + x] = Point::at_angle(random.between(0.0, TAU)) * SEEDLING;
        }
        let normals = halved(field.cosine.plane.values(), field.sine.plane.values());
        let turns = [Point::new(1.0, 0.0), Point::new(0.0, -1.0)].map(|axis| turns(&normals, periods, axis));
        Phases { width, phasors, normals, turns }
    }

    /// In each round, every cell takes up some of its neighbours' waves, and grows towards full strength.
    pub fn spread(&mut self, rounds: usize) {
        let strides = [1, self.width];
        let mut links = [0, 1].map(|axis| links(&self.normals, &self.turns[axis], strides[axis]));
        // The last cell of a row is not beside the first of the next.
        for link in links[0].iter_mut().skip(self.width - 1).step_by(self.width) {
            link.turn = Point::default();
        }
        let mut mixed = self.phasors.clone();
        for _ in 0..rounds {
            exchange(&self.phasors, &links[0], strides[0], &mut mixed);
            exchange(&mixed, &links[1], strides[1], &mut self.phasors);
            saturate(&mut self.phasors);
        }
    }

    /// The wave at each pixel, at full strength. It has steps where cells disagree.
    pub fn wave(&self) -> Plane {
        wave(self)
    }
}

/// How a cell's phasor is read in the cell before it.
#[derive(Clone, Copy, Default)]
struct Link {
    /// It is turned by this, whose length is the share that is taken up...
    turn: Point,
    /// ...after its y is multiplied by this, which is -1 where the two normals are opposed.
    sense: f32,
}

#[inline(always)]
fn mirrored(phasor: Point, sense: f32) -> Point {
    Point::new(phasor.x, sense * phasor.y)
}

simd! {
    fn halved(cosines: &[f32], sines: &[f32]) -> Vec<Point> {
        let mut normals = vec![Point::default(); cosines.len()];
        for ((normal, &x), &y) in normals.iter_mut().zip(cosines).zip(sines) {
            *normal = Point::new(x, y).halved();
        }
        normals
    }
}

simd! {
    fn turns(normals: &[Point], periods: &[f32], axis: Point) -> Vec<Point> {
        let mut turns = vec![Point::default(); normals.len()];
        for ((turn, normal), period) in turns.iter_mut().zip(normals).zip(periods) {
            *turn = Point::at_small_angle(PI / period * normal.dot(axis));
        }
        turns
    }
}

simd! {
    /// The link from each cell to the one `stride` after it.
    fn links(normals: &[Point], turns: &[Point], stride: usize) -> Vec<Link> {
        let mut links = vec![Link::default(); normals.len() - stride];
        let pairs = normals.iter().zip(&normals[stride..]).zip(turns.iter().zip(&turns[stride..]));
        for (link, ((normal, &next_normal), (&turn, &next_turn))) in links.iter_mut().zip(pairs) {
            let sense = 1f32.copysign(normal.dot(next_normal));
            // The mean of the two cells' waves, over the four pixels between their middles.
            let one = turn.turned(mirrored(next_turn, sense));
            let two = one.turned(one);
            *link = Link { turn: mirrored(two.turned(two), -1.0) * SHARE, sense };
        }
        links
    }
}

simd! {
    fn exchange(phasors: &[Point], links: &[Link], stride: usize, results: &mut [Point]) {
        results[links.len()..].copy_from_slice(&phasors[links.len()..]);
        for (((result, &own), &next), link) in results.iter_mut().zip(phasors).zip(&phasors[stride..]).zip(links) {
            *result = own + mirrored(next, link.sense).turned(link.turn);
        }
        for ((result, &last), link) in results[stride..].iter_mut().zip(phasors).zip(links) {
            *result = *result + mirrored(last.unturned(link.turn), link.sense);
        }
    }
}

simd! {
    fn saturate(phasors: &mut [Point]) {
        for phasor in phasors {
            *phasor = *phasor * (1.0 / phasor.length().max(1.0 / GAIN));
        }
    }
}

simd! {
    fn wave(phases: &Phases) -> Plane {
        let width = phases.width;
        let mut wave = Plane::filled(CELL * width, CELL * phases.phasors.len() / width, 0.0);
        for y in 0..wave.height() {
            let [phasors, right, down] = [&phases.phasors, &phases.turns[0], &phases.turns[1]].map(|all| &all[y / CELL * width..][..width]);
            // Pixels lie one and three half pixels from the cell's middle, each way.
            let (is_outer, sense) = (matches!(y % CELL, 0 | 3), if y % CELL < 2 { -1.0 } else { 1.0 });
            let thrice = |turn: Point| turn.turned(turn).turned(turn);
            for (((pixels, phasor), &right), &down) in wave.row_mut(y).as_chunks_mut().0.iter_mut().zip(phasors).zip(right).zip(down) {
                let middle = phasor.unit().turned(mirrored(if is_outer { thrice(down) } else { down }, sense));
                let far = thrice(right);
                *pixels = [middle.dot(far), middle.dot(right), middle.turned(right).x, middle.turned(far).x];
            }
        }
        wave
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::identity::{Person, Shape, Sheet};
    use crate::types::Finger;

    #[test]
    fn one_point_spreads_into_one_straight_wave_whichever_way_the_normals_face() {
        let grid = Sheet::blank(&Shape::new(&Person::new(1.into()), Finger::LeftIndex), 2.0);
        let (width, height, mut random) = (grid.plane.width(), grid.plane.height(), Random::new("test", &[]));
        for degrees in [0.0_f32, 30.0, -45.0, 100.0] {
            // At -45 degrees, the least wobble turns a cell's normal round.
            let doubled = Vec::from_iter(
                (0..width * height)
                    .map(|_| Point::at_angle(2.0 * degrees.to_radians() + random.around(0.0, 1e-4))),
            );
            let part =
                |part: fn(&Point) -> f32| grid.with(Plane::new(width, doubled.iter().map(part).collect()));
            let field = Field { cosine: part(|point| point.x), sine: part(|point| point.y) };
            let mut phases = Phases::sown(&field, &vec![5.5; width * height], width, &mut random);
            phases.spread(height);

            let (wave, rate) = (phases.wave(), Point::at_angle(degrees.to_radians()) * (TAU / 5.5));
            let carrier = |x: usize, y: usize| Point::at_angle(rate.dot(Point::new(x as f32, -(y as f32))));
            let mean = |part: fn(Point) -> f32| {
                Plane::from_fn(wave.width(), wave.height(), |x, y| 2.0 * wave[(x, y)] * part(carrier(x, y)))
                    .mean()
            };
            let amplitude = mean(|point| point.x).hypot(mean(|point| point.y));
            assert!((amplitude - 1.0).abs() < 0.02, "{degrees}: {amplitude}");
        }
    }
}
