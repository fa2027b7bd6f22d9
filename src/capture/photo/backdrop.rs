//! What lies behind the hand, well out of focus.

use std::f32::consts::PI;

use super::Light;
use crate::capture::{PHOTO_SIDE, frame};
use crate::imaging::{Clouds, Colour, Plane, Point, Random, smoothstep};
use crate::types::{Ppi, Quality};

/// Samples along each side. Nothing in a blurred background is finer.
const SIDE: usize = 64;
/// Samples in a millimetre of the photo.
const DENSITY: f32 = SIDE as f32 / (PHOTO_SIDE as f32 * Ppi::STANDARD.pixel_mm());

const WALLS: [u32; 6] = [0xd9d6cf, 0xc9ccd0, 0xe2dccb, 0xb9bfba, 0xa9adb5, 0xcfc6b8];
const THINGS: [u32; 10] =
    [0x1c1d20, 0x2c2e33, 0x55575c, 0xeeeeea, 0x6b4c33, 0x33435e, 0x8a8d90, 0x3f5446, 0x7a3430, 0xb59f78];
const WOODS: [u32; 4] = [0xa98559, 0x6b4a30, 0xc4a87f, 0x4a352a];
const CLOTHS: [u32; 5] = [0x2f3d57, 0x3b3d42, 0x77797d, 0x47554b, 0x1d1f24];

/// A blurred picture of a wall, a room, a desk, a keyboard, cloth or leaves.
pub struct Backdrop {
    planes: [Plane; 3],
    /// Its mean light.
    pub glow: Colour,
}

/// The sharp colour at each point.
type Painter = Box<dyn Fn(Point) -> Colour>;

/// A kind of place: how to paint it, how far to blur it in millimetres, and how many lights shine in it.
struct Place(Painter, f32, usize);

impl Backdrop {
    /// Draws a place from `random`, and the part of it that is behind this finger from `view`.
    ///
    /// An attended capture is made before a pale wall, which is near enough to be lit like the hand.
    pub fn new(light: &Light, quality: Quality, random: &mut Random, view: &mut Random) -> Backdrop {
        let places = [room, room, desk, desk, keyboard, cloth, leaves];
        let anywhere = places[random.below(places.len())];
        let place = if quality == Quality::High { wall } else { anywhere };
        let Place(painter, blur, lights) = place(random);
        let turn = Point::at_angle(random.around(0.0, 0.25));
        let falloff = match (quality, light.flash) {
            (Quality::High, _) => random.between(1.0, 1.3),
            (_, true) => random.between(0.15, 0.6),
            (_, false) => random.between(0.6, 1.0),
        };
        let shading = Point::at_angle(random.between(-PI, PI)) * random.between(0.005, 0.025);
        let offset = Point::new(view.between(-8.0, 8.0), view.between(-4.0, 4.0));

        let lit = |point: Point| {
            painter(point.turned(turn) + offset) * light.cast * (falloff * (1.0 + shading.dot(point)))
        };
        let sharp: Vec<Colour> = frame::grid(PHOTO_SIDE, SIDE).into_iter().map(lit).collect();
        let mut planes = Colour::planes(SIDE, &sharp).map(|plane| plane.blur(blur * DENSITY));
        for _ in 0..lights {
            add_bokeh(&mut planes, 2.0 * blur, falloff, view);
        }
        Backdrop { glow: Colour([0, 1, 2].map(|channel| planes[channel].mean())), planes }
    }

    /// The light from a point of the photo, in millimetres from its middle.
    #[inline]
    pub fn at(&self, point: Point) -> Colour {
        let middle = (SIDE - 1) as f32 / 2.0;
        let (x, y) = (middle + point.x * DENSITY, middle - point.y * DENSITY);
        Colour([self.planes[0].sample(x, y), self.planes[1].sample(x, y), self.planes[2].sample(x, y)])
    }
}

/// Adds the disc that the lens makes of a small, bright light.
fn add_bokeh(planes: &mut [Plane; 3], radius: f32, strength: f32, random: &mut Random) {
    let centre = Point::new(random.between(-14.0, 14.0), random.between(-10.0, 14.0));
    let warmth = random.around(0.05, 0.12);
    let colour = Colour([1.0 + warmth, 1.0, 0.9 - warmth]) * (strength * random.between(0.03, 0.28));
    for (index, point) in frame::grid(PHOTO_SIDE, SIDE).into_iter().enumerate() {
        let disc = smoothstep(radius + 0.45, radius - 0.45, (point - centre).length());
        planes.iter_mut().zip(colour.0).for_each(|(plane, level)| plane.values_mut()[index] += disc * level);
    }
}

fn pick(palette: &[u32], random: &mut Random) -> Colour {
    Colour::hex(palette[random.below(palette.len())]) * random.between(0.8, 1.1)
}

/// A bare wall, unevenly lit.
fn wall(random: &mut Random) -> Place {
    let (paint, shadows) = (pick(&WALLS, random), Clouds::new(random, 14.0));
    Place(Box::new(move |point| paint * (1.0 + 0.08 * shadows.at(point))), 1.0, 0)
}

/// A wall, with the upright and level edges of doors, shelves and screens.
fn room(random: &mut Random) -> Place {
    let wall = pick(&WALLS, random);
    let thing = |_| {
        let centre = Point::new(random.between(-22.0, 22.0), random.between(-18.0, 14.0));
        let (long, short) = (random.between(5.0, 25.0), random.between(0.6, 5.0));
        let half = if random.chance(0.5) { Point::new(long, short) } else { Point::new(short, long) };
        (centre, half, pick(&THINGS, random))
    };
    let things: Vec<_> = (0..9).map(thing).collect();
    let painter = move |point: Point| {
        things.iter().fold(wall, |colour, &(centre, half, own)| {
            let outside = ((point.x - centre.x).abs() - half.x).max((point.y - centre.y).abs() - half.y);
            colour.towards(own, smoothstep(0.3, -0.3, outside))
        })
    };
    Place(Box::new(painter), random.between(0.8, 1.4), random.below(4))
}

/// Wood grain, with the edge of a sheet of paper or a device on it.
fn desk(random: &mut Random) -> Place {
    let (wood, thing) = (pick(&WOODS, random), pick(&THINGS[..4], random));
    let (grain, figure) = (Clouds::new(random, 0.9), Clouds::new(random, 9.0));
    let (along, edge) = (Point::at_angle(random.between(0.0, PI)), Point::at_angle(random.between(-PI, PI)));
    let distance = random.between(6.0, 26.0);
    let painter = move |point: Point| {
        let (board, figure) = (point.turned(along), figure.at(point));
        let streak = 0.16 * grain.at(Point::new(0.05 * board.x, board.y + 0.6 * figure)) + 0.07 * figure;
        let beyond = point.dot(edge) - distance;
        let shaded = 1.0 - 0.5 * smoothstep(-1.8, 0.0, beyond);
        (wood * Colour([0.8, 1.0, 1.2]).map(|depth| (1.0 + depth * streak) * shaded))
            .towards(thing, smoothstep(-0.3, 0.3, beyond))
    };
    Place(Box::new(painter), random.between(0.35, 0.7), 0)
}

/// Staggered rows of keys, each with the smudge of a letter.
fn keyboard(random: &mut Random) -> Place {
    let (key, deck) = (pick(&THINGS[..2], random), pick(&[0x9a9da2, 0x121214, 0x5a5c61], random));
    let pitch = random.between(7.0, 11.0);
    let painter = move |point: Point| {
        let row = (point.y / pitch).round();
        let column = point.x / pitch + 0.3 * row;
        let within = Point::new(column - column.round(), point.y / pitch - row);
        let letter = 0.3 * smoothstep(0.13, 0.05, (within - Point::new(-0.1, 0.1)).length());
        deck.towards(key + Colour::grey(letter), smoothstep(0.45, 0.4, within.x.abs().max(within.y.abs())))
    };
    Place(Box::new(painter), random.between(0.5, 0.9), 0)
}

/// The folds of clothes or upholstery.
fn cloth(random: &mut Random) -> Place {
    let (dye, folds, along) =
        (pick(&CLOTHS, random), Clouds::new(random, 4.0), Point::at_angle(random.between(0.0, PI)));
    let painter = move |point: Point| {
        let point = point.turned(along);
        let fold = folds.at(Point::new(0.2 * point.x, point.y + 0.5 * folds.at(point * 0.4)));
        dye * (0.45 + 0.7 * fold.abs())
    };
    Place(Box::new(painter), random.between(0.4, 0.8), 0)
}

/// Foliage, with daylight between the leaves.
fn leaves(random: &mut Random) -> Place {
    let (shade, sun) = (pick(&[0x1f2b1a, 0x2a3320], random), pick(&[0x6f8348, 0x57704a, 0x8a9060], random));
    let (boughs, sprays) = (Clouds::new(random, 8.0), Clouds::new(random, 2.0));
    let painter = move |point| shade.towards(sun, smoothstep(-1.0, 1.8, boughs.at(point) + sprays.at(point)));
    Place(Box::new(painter), random.between(0.7, 1.1), 6 + random.below(10))
}
