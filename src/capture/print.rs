//! Pressing a finger on a platen.

use std::f32::consts::TAU;

use super::frame::{self, Glimpse, Placement};
use super::{Capture, Condition, Conditions, Shot, conditions, truth};
use crate::guide::{CELL, Guide};
use crate::identity::{Fingertip, Shape};
use crate::imaging::{Clouds, Plane, Point, Random, mix, smoothstep};
use crate::types::{Modality, PrintSize};

/// The depth of mark that takes typical ink back to paper: ink is about twice the ridges' amplitude.
const MARK_PER_INK: f32 = 2.0;
/// The grain of blank paper, and the trace of ink on it.
const PAPER: (f32, f32) = (0.04, 0.008);

/// Presses a finger on a platen. The guide is `size.rendered_side()` pixels wide.
pub fn print(fingertip: &Fingertip, shot: &Shot, size: PrintSize) -> Capture {
    let conditions = conditions::settle(shot, fingertip, Modality::Fingerprint);
    let placement = Placement::new(&conditions, &mut shot.random("print placement", fingertip));
    let contact = Contact::new(&fingertip.shape, &conditions, shot, &mut shot.random("contact", fingertip));
    let drag = Drag::new(conditions[&Condition::Distortion], &mut shot.random("drag", fingertip));
    let film = Film::new(fingertip, &conditions, shot);

    let side = size.rendered_side();
    let cells = side / CELL;
    let (mut glimpses, mut inks, mut inside) = (Vec::new(), Vec::new(), Vec::new());
    for point in frame::grid(side, cells) {
        let platen = placement.upright(point);
        let skin = contact.centre + platen + drag.at(platen);
        let depth = contact.depth(contact.centre + platen);
        let ink = film.ink(skin, depth);
        glimpses.push(Glimpse { skin, contrast: ink.contrast, crease_depth: MARK_PER_INK * ink.tone });
        inks.push(ink);
        inside.push(depth);
    }

    let (ridges, marks) = frame::look_up(fingertip, &glimpses, 1.0);
    let plane = |part: fn(&Ink) -> f32| Plane::new(cells, inks.iter().map(part).collect());
    // As smooth as extracted planes are: the renderer sharpens those, and would give sharp ones a dark rim.
    let guide = Guide {
        ridges,
        marks,
        tone: vec![plane(|ink| ink.tone + PAPER.1).blur(1.35)],
        contrast: plane(|ink| ink.contrast),
        grain: plane(|ink| ink.grain + PAPER.0).blur(1.3),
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
    fn depth(&self, point: Point) -> f32 {
        // The pad is flattest in its middle, and falls away towards the joint.
        let half_width =
            self.spread * self.shape.girth(point.y) * (1.0 - self.waist * smoothstep(10.0, 1.0, point.y));
        let rise = point.y - self.belly.y;
        let along = rise / (if rise > 0.0 { self.ends.1 } else { self.ends.0 } - self.belly.y);
        // The pad stays broad down to the joint, and narrows towards the tip.
        let along = if rise > 0.0 { along } else { along * (0.15 + 0.85 * along.min(1.0) * along.min(1.0)) };
        let across = (point.x - self.belly.x - self.shape.axis(point.y)) / half_width;
        let depth = (1.0 - self.shape.reach(Point::new(across, along))) * half_width;
        if depth < -2.0 {
            return depth;
        }
        let clear_of_crease = 1.3 * (point.y.abs() - 0.45);
        depth.min(clear_of_crease) + 0.17 * self.unevenness[0].at(point) + 0.1 * self.unevenness[1].at(point)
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

    fn at(&self, point: Point) -> Point {
        let offset = point - self.anchor;
        let slipping = smoothstep(1.5, 10.0, offset.length());
        let moved = self.slide + Point::new(-offset.y, offset.x) * self.twist;
        let stretched = Point::new(point.x * self.stretch.x, point.y * self.stretch.y);
        moved * slipping + stretched + self.ripples.drift(point) * self.ripple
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
#[derive(Default)]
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
    fn ink(&self, skin: Point, depth: f32) -> Ink {
        const OVERHANG: f32 = -0.5;
        if depth < OVERHANG {
            return Ink::default();
        }
        let patch = self.patches[0].at(skin);
        // The outline is crisp where the film is thick, and frays where it is thin.
        let touch = smoothstep(OVERHANG, self.fade * (1.0 - 0.45 * patch).max(0.3), depth);
        // Ink is squeezed into the valleys only where the finger presses, well inside the outline.
        let squeeze = mix(0.68, 1.0, smoothstep(0.0, 3.0, depth));
        let joint = smoothstep(6.0, 1.0, skin.y);
        let wetness =
            self.moisture + 0.05 - 0.15 * joint + self.patchiness * (patch + 0.5 * self.patches[1].at(skin));
        let (dry, wet) =
            (smoothstep(0.1, -1.3, wetness), smoothstep(0.0, 1.3, wetness) * smoothstep(-0.5, 2.5, depth));
        let thickness = self.thickness.at(skin);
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
