//! What tells a finger from its surroundings: thin edges, and colours unlike those of its own pad.

use std::f32::consts::PI;

use image::RgbImage;

use crate::imaging::{Plane, Point};

/// The side of a pixel here: half a ridge period, so that ridges vanish and outlines do not.
pub const PIXEL_MM: f32 = 0.25;
/// The number of edge directions in half a turn.
const DIRECTIONS: usize = 12;

/// Blur against noise and what is left of the ridges, in pixels.
const SMOOTHING: f32 = 0.6;
/// Added before a logarithm, so that noise in deep shadow does not look like contrast.
const BLACK_LEVEL: f32 = 0.08;
/// Colour differences count for more than brightness, since shading hardly makes them.
const COLOUR_GAIN: f32 = 2.0;
/// An edge counts as far as it is steeper than the picture this far to either side. A round finger's
/// shading is a broad slope, and cancels.
const FLANK_MM: f32 = 0.7;
/// The slope, in log units for each millimetre, at which an edge has half its strength. It is low, so that
/// a long faint outline beats a short bold one.
const HALF_STRENGTH_SLOPE: f32 = 0.12;

/// The radius within which the pad's colours are learnt.
const PAD_RADIUS_MM: f32 = 4.5;
/// How much brighter than the pad skin may be, in log units.
const BRIGHTER: f32 = 0.2;
/// How much darker: flanks turn away from the light.
const DARKER: f32 = 0.8;
/// How far its colour may differ.
const OTHER_HUE: f32 = 0.2;

/// The way that an edge faces, or the opposite way.
#[derive(Debug, Clone, Copy)]
pub struct Direction(usize);

impl Direction {
    /// The direction nearest to a vector.
    pub fn of(vector: Point) -> Direction {
        let steps = libm::atan2f(vector.y, vector.x) / PI * DIRECTIONS as f32;
        Direction((steps.round() as isize).rem_euclid(DIRECTIONS as isize) as usize)
    }

    /// Its place in the planes that [`edges`] gives.
    pub fn index(self) -> usize {
        self.0
    }
}

/// Brightness and two colour differences, in logarithms, so that dark skin has the contrasts of light skin.
pub fn channels(patch: &RgbImage) -> [Plane; 3] {
    let logarithm = |channel| {
        Plane::from_channel(patch, channel).blur(SMOOTHING).map(|level| libm::logf(level + BLACK_LEVEL))
    };
    let [red, green, blue] = [0, 1, 2].map(logarithm);
    let yellow = red.zip(&green, f32::midpoint);
    let difference = |a: f32, b: f32| COLOUR_GAIN * (a - b);
    let (redness, blueness) = (red.zip(&green, difference), blue.zip(&yellow, difference));
    [yellow, redness, blueness]
}

/// For each [`Direction`], the strength of the edges that face it, from 0 to 1.
pub fn edges(channels: &[Plane; 3]) -> Vec<Plane> {
    let (width, height) = (channels[0].width(), channels[0].height());
    let normal = |direction: usize| Point::at_angle(PI * direction as f32 / DIRECTIONS as f32);
    // Squares have no sign, so the dark line between touching fingers is one edge, as a step is.
    let gradients = channels.each_ref().map(Plane::gradients);
    let tensor = |product: fn(f32, f32) -> f32| {
        let sum = |x, y| gradients.iter().map(|(across, down)| product(across[(x, y)], down[(x, y)])).sum();
        Plane::from_fn(width, height, sum).blur(SMOOTHING)
    };
    let (xx, xy, yy) = (tensor(|x, _| x * x), tensor(|x, y| x * y), tensor(|_, y| y * y));
    let slope_along = |Point { x: cos, y: sin }| {
        let straight = xx.zip(&yy, |xx, yy| cos * cos * xx + sin * sin * yy);
        straight.zip(&xy, |straight, xy| (straight + 2.0 * cos * sin * xy).max(0.0).sqrt() / PIXEL_MM)
    };
    let slopes: Vec<Plane> = (0..DIRECTIONS).map(normal).map(slope_along).collect();

    let strengths = |direction: usize| {
        let (slope, sideways) = (&slopes[direction], &slopes[(direction + DIRECTIONS / 2) % DIRECTIONS]);
        let flank = normal(direction) * (FLANK_MM / PIXEL_MM);
        Plane::from_fn(width, height, |x, y| {
            let beside = |side: f32| slope.sample(x as f32 + side * flank.x, y as f32 + side * flank.y);
            let excess = (slope[(x, y)] - beside(-1.0).midpoint(beside(1.0)).max(sideways[(x, y)])).max(0.0);
            excess / (excess + HALF_STRENGTH_SLOPE)
        })
    };
    (0..DIRECTIONS).map(strengths).collect()
}

/// How far each pixel is from the nearest of the colours on the pad, glints included, from 0 to 1.
pub fn foreign(channels: &[Plane; 3], pad: Point) -> Plane {
    let grid = (-3..=3).flat_map(|y| (-3..=3).map(move |x| Point::new(x as f32 / 3.0, y as f32 / 3.0)));
    let spots = grid.filter(|spot| spot.length() <= 1.0).map(|spot| pad + spot * (PAD_RADIUS_MM / PIXEL_MM));
    let mut nearest = channels[0].map(|_| f32::MAX);
    for spot in spots {
        let skin = channels.each_ref().map(|plane| plane.sample(spot.x, spot.y));
        let colours = channels[0].values().iter().zip(channels[1].values()).zip(channels[2].values());
        for (distance, ((light, red), blue)) in nearest.values_mut().iter_mut().zip(colours) {
            let (light, red, blue) =
                (light - skin[0], (red - skin[1]) / OTHER_HUE, (blue - skin[2]) / OTHER_HUE);
            *distance =
                distance.min((light / BRIGHTER).max(-light / DARKER).powi(2) + red * red + blue * blue);
        }
    }
    nearest.map(|distance| distance * distance / (1.0 + distance * distance))
}
