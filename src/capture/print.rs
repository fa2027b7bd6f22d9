//! Pressing a finger on a platen.

use std::f32::consts::TAU;

use super::card::Card;
use super::frame::{self, Glimpse, Placement};
use super::{Capture, Condition, Conditions, Shot, conditions, truth};
use crate::guide::{CELL, Guide};
use crate::identity::{Fingertip, Shape};
use crate::imaging::{Clouds, Plane, Point, Random, mix, simd, smoothstep};
use crate::types::{Modality, PrintSize};

/// The depth of mark that takes typical ink back to paper: ink is about twice the ridges' amplitude.
const MARK_PER_INK: f32 = 2.0;

/// Presses a finger on a platen. The guide is `size.rendered_side()` pixels wide.
pub fn print(fingertip: &Fingertip, shot: &Shot, size: PrintSize) -> Capture {
    let conditions = conditions::settle(shot, fingertip, Modality::Fingerprint);
    let placement = Placement::new(&conditions, &mut shot.random("print placement", fingertip));
    let contact = Contact::new(&fingertip.shape, &conditions, shot, &mut shot.random("contact", fingertip));
    let drag = Drag::new(conditions[&Condition::Distortion], &mut shot.random("drag", fingertip));
    let film = Film::new(fingertip, &conditions, shot);

    let side = size.rendered_side();
    let cells = side / CELL;
    let points = frame::grid(side, cells);
    let platen: Vec<Point> = points.iter().map(|&point| placement.upright(point)).collect();
    let pressed: Vec<Point> = platen.iter().map(|&point| contact.centre + point).collect();
    let (skin, inside) = (dragged(&drag, &platen, &pressed), depths(&contact, &pressed));
    let inks = inks(&film, &skin, &inside);
    let glimpse = |(&skin, ink): (&Point, &Ink)| Glimpse {
        skin,
        contrast: ink.contrast,
        crease_depth: MARK_PER_INK * ink.tone,
    };
    let glimpses: Vec<Glimpse> = skin.iter().zip(&inks).map(glimpse).collect();

    let (mut ridges, mut marks) = frame::look_up(fingertip, &glimpses, 1.0);
    let plane = |part: fn(&Ink) -> f32| Plane::new(cells, inks.iter().map(part).collect());
    let (card, mut tone, mut grain) =
        (Card::new(fingertip, shot), plane(|ink| ink.tone), plane(|ink| ink.grain));
    card.underlay(&points, &mut tone, &mut grain);
    card.dust(&mut ridges, &mut marks, |cell| glimpses[cell].crease_depth);
    // As smooth as extracted planes are: the renderer sharpens those, and would give sharp ones a dark rim.
    let guide = Guide {
        ridges,
        marks,
        tone: vec![tone.blur(1.35)],
        contrast: plane(|ink| ink.contrast),
        grain: grain.blur(1.3),
    };
    let mask = frame::mask(&Plane::new(cells, inside), size.side());
    let truth = shot.truth.then(|| truth::locate(fingertip, &glimpses, &mask));
    Capture { noise: shot.noise(fingertip, &guide), guide, mask, conditions, skin_tone: None, truth }
}

/// The patch of skin that touches the platen, in skin coordinates.
struct Contact<'a> {
    shape: &'a Shape,
    /// The skin point that lands in the middle of the picture.
    centre: Point,
    /// Where the patch is widest.
    belly: Point,
    /// Its width, as a share of the finger's.
    spread: f32,
    /// The share of that width which is lost at the joint.
    waist: f32,
    /// The heights of its ends.
    ends: (f32, f32),
    unevenness: [Clouds; 2],
}

impl<'a> Contact<'a> {
    fn new(shape: &'a Shape, conditions: &Conditions, shot: &Shot, random: &mut Random) -> Contact<'a> {
        // A light touch makes a small patch, and a raised finger lands on its tip.
        let lightness = random.unit() * shot.by_quality([0.62, 0.72, 0.76]);
        let pitch = random.around(0.0, shot.by_quality([1.0, 1.5, 1.7]));
        let roll = conditions[&Condition::Roll].to_radians();
        let top = shape.length - 0.6 - 2.2 * lightness + pitch.min(0.0) + 0.25 * pitch.max(0.0);
        let bottom = (-1.0 + 3.5 * lightness + 1.5 * pitch).clamp(-3.0, 0.45 * shape.length);
        let belly = Point::new(roll * 0.9 * shape.half_width, mix(bottom, top, random.around(0.52, 0.05)));
        Contact {
            shape,
            centre: Point::new(belly.x, mix(bottom.max(0.0), top, 0.52)),
            belly,
            spread: (0.99 - 0.24 * lightness) * (1.0 - 0.35 * roll * roll),
            waist: random.between(0.02, 0.2),
            ends: (bottom, top),
            unevenness: [Clouds::new(random, 5.0), Clouds::new(random, 0.9)],
        }
    }

    /// Roughly how far inside the patch a point is, in millimetres. It is negative outside.
    #[inline(always)]
    fn depth(&self, point: Point, [broad, fine]: [f32; 2]) -> f32 {
        // The pad is flattest in its middle, and falls away towards the joint.
        let half_width =
            self.spread * self.shape.girth(point.y) * (1.0 - self.waist * smoothstep(10.0, 1.0, point.y));
        let rise = point.y - self.belly.y;
        let along = rise / (if rise > 0.0 { self.ends.1 } else { self.ends.0 } - self.belly.y);
        // The pad stays broad down to the joint, and narrows towards the tip.
        let along = if rise > 0.0 { along } else { along * (0.15 + 0.85 * along.min(1.0) * along.min(1.0)) };
        let across = (point.x - self.belly.x - self.shape.axis(point.y)) / half_width;
        let depth = (1.0 - self.shape.reach(Point::new(across, along))) * half_width;
        let clear_of_crease = 1.3 * (point.y.abs() - 0.45);
        if depth < -2.0 { depth } else { depth.min(clear_of_crease) + 0.17 * broad + 0.1 * fine }
    }
}

simd! {
    fn depths(contact: &Contact, points: &[Point]) -> Vec<f32> {
        let [mut depths, fine] = contact.unevenness.each_ref().map(|clouds| clouds.over(points));
        for ((depth, &point), &fine) in depths.iter_mut().zip(points).zip(&fine) {
            *depth = contact.depth(point, [*depth, fine]);
        }
        depths
    }
}

/// Elastic distortion: the middle of the patch sticks to the platen while the finger slides and twists.
struct Drag {
    /// The middle of the part that sticks.
    anchor: Point,
    /// How far the outer skin slides, in millimetres.
    slide: Point,
    /// How far it twists, in radians.
    twist: f32,
    /// The strain across and along the finger.
    stretch: Point,
    /// The size of the irregular part, in millimetres.
    ripple: f32,
    ripples: Clouds,
}

impl Drag {
    fn new(amount: f32, random: &mut Random) -> Drag {
        Drag {
            anchor: Point::new(random.around(0.0, 1.5), random.around(0.0, 2.0)),
            slide: Point::at_angle(random.between(0.0, TAU)) * (1.0 * amount),
            twist: random.around(0.0, 0.1 * amount),
            stretch: Point::new(random.around(0.0, 0.05 * amount), random.around(0.0, 0.06 * amount)),
            ripple: 0.25 * amount,
            ripples: Clouds::new(random, 7.0),
        }
    }

    #[inline(always)]
    fn at(&self, point: Point, ripple: Point) -> Point {
        let offset = point - self.anchor;
        let slipping = smoothstep(1.5, 10.0, offset.length());
        let moved = self.slide + Point::new(-offset.y, offset.x) * self.twist;
        let stretched = Point::new(point.x * self.stretch.x, point.y * self.stretch.y);
        moved * slipping + stretched + ripple * self.ripple
    }
}

simd! {
    /// The skin that comes to lie on these points of the platen, where it would have been `pressed` without drag.
    fn dragged(drag: &Drag, platen: &[Point], pressed: &[Point]) -> Vec<Point> {
        let ([xs, ys], mut skin) = (drag.ripples.drift_over(platen), pressed.to_vec());
        for (((skin, &point), &x), &y) in skin.iter_mut().zip(platen).zip(&xs).zip(&ys) {
            *skin = *skin + drag.at(point, Point::new(x, y));
        }
        skin
    }
}

/// The film of ink or sweat between skin and platen.
struct Film {
    moisture: f32,
    /// How much the moisture varies over the finger.
    patchiness: f32,
    patches: [Clouds; 2],
    /// Where the ridges are a little thicker or thinner, in every impression.
    thickness: Clouds,
    /// How far in from the outline the ridges reach full strength, in millimetres.
    fade: f32,
    /// How dark the ink is.
    density: f32,
    /// The share of the ridges' amplitude that smearing leaves.
    sharpness: f32,
}

/// A cell's coarse channels, in the guide's units.
#[derive(Clone, Default)]
struct Ink {
    tone: f32,
    contrast: f32,
    grain: f32,
}

impl Film {
    fn new(fingertip: &Fingertip, conditions: &Conditions, shot: &Shot) -> Film {
        let random = &mut shot.random("film", fingertip);
        Film {
            moisture: conditions[&Condition::Moisture],
            patchiness: random.between(0.6, 1.4) * shot.by_quality([0.11, 0.2, 0.24]),
            patches: [Clouds::new(random, 6.0), Clouds::new(random, 1.8)],
            thickness: Clouds::new(&mut fingertip.person.random("thickness", fingertip.finger), 0.75),
            fade: random.between(0.35, 1.2),
            density: random.between(0.72, 1.08),
            sharpness: frame::sharpness(conditions[&Condition::Blur]),
        }
    }

    /// The curves are set by eye against the guides of MINEX prints. At the outline grain outlasts contrast,
    /// and contrast outlasts tone, which the renderer draws as dark, broken ridge ends on clean paper.
    #[inline(always)]
    fn ink(&self, skin: Point, depth: f32, [patch, fleck, thickness]: [f32; 3]) -> Ink {
        const OVERHANG: f32 = -0.5;
        // The outline is crisp where the film is thick, and frays where it is thin.
        let touch = smoothstep(OVERHANG, self.fade * (1.0 - 0.45 * patch).max(0.3), depth);
        // Ink is squeezed into the valleys only where the finger presses, well inside the outline.
        let squeeze = mix(0.68, 1.0, smoothstep(0.0, 3.0, depth));
        let joint = smoothstep(6.0, 1.0, skin.y);
        let wetness = self.moisture + 0.05 - 0.15 * joint + self.patchiness * (patch + 0.5 * fleck);
        let (dry, wet) =
            (smoothstep(0.1, -1.3, wetness), smoothstep(0.0, 1.3, wetness) * smoothstep(-0.5, 2.5, depth));
        let ink = touch * self.density;
        Ink {
            tone: 0.88
                * ink
                * mix(0.6, 1.0, touch)
                * squeeze
                * (1.0 - 0.75 * dry + 1.1 * wet)
                * (1.0 + 0.1 * thickness),
            contrast: 1.25
                * ink
                * self.sharpness
                * (1.0 - 0.88 * dry)
                * (1.0 - 0.85 * wet * wet)
                * (1.0 + 0.08 * thickness),
            grain: 0.88
                * ink
                * (1.6 - 0.6 * touch)
                * (1.0 + 0.4 * joint)
                * (1.0 - 0.5 * dry)
                * mix(0.6, 1.0, self.sharpness),
        }
    }
}

simd! {
    fn inks(film: &Film, skin: &[Point], depths: &[f32]) -> Vec<Ink> {
        let [patches, flecks, thickness] = [&film.patches[0], &film.patches[1], &film.thickness].map(|clouds| clouds.over(skin));
        let (mut inks, clouds) = (vec![Ink::default(); skin.len()], patches.iter().zip(&flecks).zip(&thickness));
        for (((ink, &skin), &depth), ((&patch, &fleck), &thickness)) in inks.iter_mut().zip(skin).zip(depths).zip(clouds) {
            *ink = film.ink(skin, depth, [patch, fleck, thickness]);
        }
        inks
    }
}
