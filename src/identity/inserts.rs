//! Short ridges, lakes, spurs and crossovers: pairs of minutiae that face opposite ways.
//!
//! Growth heals most faults but those that the spreading of the flow demands, and these all point the way
//! that it spreads. Real prints have many more that face each other, above all round the core: among
//! MINEX's minutiae within 25 pixels of each other, 42% do.

use super::{Field, Sheet};
use crate::imaging::{Point, RUN, Random, Run, simd, smoothstep};

/// The pairs in a square centimetre where ridges bend most, on the plainest and on the busiest finger.
const DENSITY: (f32, f32) = (8.5, 19.5);
/// The share of that density where ridges run straight.
const WHERE_STRAIGHT: f32 = 0.02;
/// How far apart a pair is along the ridges, in millimetres. Closer ones heal.
const LENGTH: (f32, f32) = (1.1, 2.6);
/// The deviation of how far apart it is across them.
const STAGGER: f32 = 0.4;
/// The share of pairs that add a piece of ridge. The others take one away.
const ADDING: f32 = 0.7;
/// How far past a pair its neighbours make room for it, in millimetres.
const ROOM: f32 = 1.2;

/// Scatters pairs over a ridge wave whose period is about `period` millimetres.
pub fn scatter(ridges: &mut Sheet, field: &Field, period: f32, random: &mut Random) {
    let (width, height) = (ridges.plane.width(), ridges.plane.height());
    let square_centimetres = (width * height) as f32 * ridges.pitch() * ridges.pitch() / 100.0;
    for _ in 0..(random.between(DENSITY.0, DENSITY.1) * square_centimetres) as usize {
        let middle = ridges.point(random.below(width), random.below(height));
        let normal = field.normal(middle).halved();
        let ahead = Point::new(-normal.y, normal.x);
        let bend = (field.normal(middle + ahead).unit() - field.normal(middle - ahead).unit()).length();
        if random.chance(WHERE_STRAIGHT + smoothstep(0.3, 1.2, bend)) {
            let length = random.between(LENGTH.0, LENGTH.1) * if random.chance(ADDING) { 1.0 } else { -1.0 };
            let span = normal * random.around(0.0, STAGGER) + ahead * length;
            insert(ridges, field, middle, span * 0.5, period);
        }
    }
}

/// Winds the wave's phase once round `middle + half`, and once the other way round `middle - half`.
fn insert(ridges: &mut Sheet, field: &Field, middle: Point, half: Point, period: f32) {
    let pair = Pair { middle, half, normal: field.normal(middle).halved(), period };
    let reach = half.length() + ROOM;
    let pixels = ridges.pixels_within(middle, reach);
    let runs: Vec<Run> = pixels.chunks(RUN).map(|pixels| wound(ridges, field, &pair, pixels)).collect();
    pixels.into_iter().zip(runs.as_flattened()).for_each(|(pixel, &value)| ridges.plane[pixel] = value);
}

/// Two minutiae to be.
struct Pair {
    middle: Point,
    /// From the middle to one of them.
    half: Point,
    /// The way in which the wave's phase is taken to rise.
    normal: Point,
    period: f32,
}

simd! {
    /// The wave at up to a run of pixels, once the pair is in it.
    fn wound(ridges: &Sheet, field: &Field, pair: &Pair, pixels: &[(usize, usize)]) -> Run {
        /// Half, and a tenth more for what interpolation takes from so coarse a wave.
        const GAIN: f32 = 0.55;
        let (mut xs, mut ys, mut wave) = ([0.0; RUN], [0.0; RUN], [0.0; RUN]);
        for (lane, &(x, y)) in pixels.iter().enumerate() {
            Point { x: xs[lane], y: ys[lane] } = ridges.point(x, y);
            wave[lane] = ridges.plane[(x, y)];
        }
        // The wave a quarter of a period on is the sine to its cosine.
        let normals = (field.cosine.at_run(&xs, &ys), field.sine.at_run(&xs, &ys));
        let (mut ahead, mut behind) = ((xs, ys), (xs, ys));
        for lane in 0..RUN {
            let (point, across) = (Point::new(xs[lane], ys[lane]), Point::new(normals.0[lane], normals.1[lane]).halved());
            let quarter = across * (pair.period / 4.0).copysign(across.dot(pair.normal));
            Point { x: ahead.0[lane], y: ahead.1[lane] } = point + quarter;
            Point { x: behind.0[lane], y: behind.1[lane] } = point - quarter;
        }
        let (ahead, behind) = (ridges.at_run(&ahead.0, &ahead.1), ridges.at_run(&behind.0, &behind.1));
        for lane in 0..RUN {
            let offset = Point::new(xs[lane], ys[lane]) - pair.middle;
            let fading = smoothstep(pair.half.length(), pair.half.length() + ROOM, offset.length());
            let winding = (offset + pair.half).unturned(offset - pair.half).unit();
            let turn = (winding + (Point::new(1.0, 0.0) - winding) * fading).unit();
            wave[lane] = turn.dot(Point::new(wave[lane], GAIN * (ahead[lane] - behind[lane])));
        }
        wave
    }
}
