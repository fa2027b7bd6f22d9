//! A hand, a light, a backdrop and a lens.

use super::backdrop::Backdrop;
use super::complexion::Complexion;
use super::hand::{Body, Hit};
use super::light::{Facing, Light};
use crate::capture::frame::{self, Placement};
use crate::capture::{Condition, Conditions, PHOTO_SIDE, Shot, conditions};
use crate::identity::Fingertip;
use crate::imaging::{Colour, Point, mix, smoothstep};
use crate::types::{Modality, Ppi, SkinTone};

/// How far the tip is above the middle of a well-framed photo, in millimetres.
const TIP_HEIGHT: f32 = 11.2;
/// The true millimetres in a nominal one at the middle of the pad. Skin that slants away looks smaller, so
/// this makes the pad as a whole come out nearer to 500 ppi.
const PAD_ZOOM: f32 = 0.975;
/// The heights between which the skin below the crease has plain ridges that carry no identity.
const PLAIN_SKIN: (f32, f32) = (-4.2, -1.8);
/// The share of light that a nail's free edge reflects.
const NAIL: Colour = Colour([0.62, 0.52, 0.4]);
/// What a finger's shadow leaves of the light. It is red, as it is lit through and off the skin.
const SHADOW: Colour = Colour([0.62, 0.4, 0.36]);
/// How narrow the skin's sheen is, once the ridges are averaged out.
const POLISH: f32 = 14.0;

/// Everything that a photo shows but the skin's relief.
pub struct Scene {
    /// The capture's conditions.
    pub conditions: Conditions,
    /// The tone of the skin.
    pub skin_tone: SkinTone,
    /// The light.
    pub light: Light,
    /// The sensor's noise, in the guide's unit of grain.
    pub noise: f32,
    /// The strength of the sheen on the skin.
    pub sheen: f32,
    placement: Placement,
    /// The true millimetres in a nominal one: the phone is never at quite the right distance.
    zoom: f32,
    /// Pixels of blur for each millimetre out of the focal plane.
    aperture: f32,
    bodies: Vec<Body>,
    complexion: Complexion,
    backdrop: Backdrop,
}

/// What one point of a photo shows.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spot {
    /// The light that is scattered back to the camera.
    pub diffuse: Colour,
    /// The light that is mirrored off the skin.
    pub gloss: Colour,
    /// The point of the photographed finger's skin whose relief shows here.
    pub skin: Point,
    /// How much of that relief shows, from 0 to 1.
    pub relief: f32,
    /// Which way the skin faces.
    pub normal: Facing,
    /// The lens blur, in pixels.
    pub blur: f32,
    /// The distance inside the photographed finger's outline, in millimetres.
    pub inside: f32,
}

impl Scene {
    /// Stages one capture of a finger.
    pub fn new(fingertip: &Fingertip, shot: &Shot) -> Scene {
        let conditions = conditions::settle(shot, fingertip, Modality::Fingerphoto);
        let person = &fingertip.person;
        let skin_tone = shot.skin_tone.unwrap_or(person.skin_tone);
        let complexion =
            Complexion::new(skin_tone, person.flush, &mut person.random("complexion", fingertip.finger));
        let shared = |purpose| shot.shared_random(purpose, fingertip);
        let light = Light::new(&mut shared("light"), complexion.pad, shot.by_quality([0.05, 0.1, 0.17]));
        let mut camera = shared("camera");
        let pitch = camera.around(0.0, shot.by_quality([0.09, 0.11, 0.14]));
        let tilt = Point::new(conditions[&Condition::Roll].to_radians(), pitch);
        let gain = if light.flash { 1.0 } else { 1.4 };
        Scene {
            placement: Placement::new(&conditions, &mut shot.random("photo placement", fingertip)),
            zoom: PAD_ZOOM + camera.between(-1.0, 1.0) * shot.by_quality([0.064, 0.125, 0.17]),
            aperture: camera.between(0.7, 1.3) * shot.by_quality([0.27, 0.38, 0.44]),
            noise: camera.between(0.7, 1.3) * gain * shot.by_quality([0.25, 0.38, 0.5]),
            sheen: camera.between(0.7, 1.3) * mix(0.045, 0.095, conditions[&Condition::Moisture].max(-0.6)),
            bodies: Body::hand(fingertip, tilt, &mut shared("hand")),
            backdrop: Backdrop::new(
                &light,
                shot.quality,
                &mut shared("backdrop"),
                &mut shot.random("view", fingertip),
            ),
            conditions,
            skin_tone,
            light,
            complexion,
        }
    }

    /// The photo at `count` x `count` points, in reading order.
    pub fn spots(&self, count: usize) -> Vec<Spot> {
        let footprint = Ppi::STANDARD.pixel_mm() * PHOTO_SIDE as f32 / count as f32;
        let defocus = self.conditions[&Condition::Blur];
        frame::grid(PHOTO_SIDE, count).into_iter().map(|point| self.spot(point, footprint, defocus)).collect()
    }

    /// The lamp's slant over the skin, in skin coordinates: the longer, the more it rakes across ridges.
    pub(super) fn raking(&self, spot: &Spot) -> Point {
        let lamp = self.light.lamp;
        let slant = self.placement.unturned(lamp.across * spot.normal.out - spot.normal.across * lamp.out);
        Point::new(-slant.x, slant.y)
    }

    /// Paints one point from back to front. Edges are softened over the sample's `footprint` too.
    fn spot(&self, point: Point, footprint: f32, defocus: f32) -> Spot {
        // A photo is the mirror image of a print.
        let upright = self.placement.upright(point) * self.zoom;
        let at = Point::new(-upright.x, upright.y + self.bodies[0].shape.length - TIP_HEIGHT);
        let mut hits = [const { None }; 3];
        self.bodies.iter().zip(&mut hits).for_each(|(body, hit)| *hit = Some(body.hit(at)));

        let mut spot = Spot { diffuse: self.backdrop.at(point), skin: at, ..Spot::default() };
        for (index, body) in self.bodies.iter().enumerate().rev() {
            let Some(hit) = &hits[index] else { continue };
            spot.inside = hit.inside;
            if hit.inside > -3.0 {
                let others = hits.iter().enumerate().filter(|&(other, _)| other != index);
                let nearest =
                    others.filter_map(|(_, hit)| hit.as_ref()).map(|hit| -hit.inside).fold(99.0, f32::min);
                self.paint(&mut spot, body, hit, nearest, footprint, defocus);
            }
        }
        spot
    }

    /// Paints a finger and its nail over a spot that is `clearance` millimetres from the next finger.
    fn paint(&self, spot: &mut Spot, body: &Body, hit: &Hit, clearance: f32, footprint: f32, defocus: f32) {
        let blur_at = |depth: f32| Point::new(defocus, self.aperture * (depth - 0.8)).length();
        let softness =
            Point::new(2.0 * Ppi::STANDARD.pixel_mm() * blur_at(body.setback + 6.0), 0.8 * footprint)
                .length();
        let nail = smoothstep(-1.3 * softness, 1.3 * softness, body.inside_nail(hit));
        let under_nail = Colour::grey(1.0).towards(SHADOW * 0.7, smoothstep(-0.7, 0.1, hit.inside));
        let nail_colour = NAIL.towards(self.complexion.pad, 0.35) * self.light.cast * under_nail;
        spot.diffuse = spot.diffuse.towards(nail_colour, 0.85 * nail);
        if hit.inside < -softness - footprint {
            return;
        }

        let cover = smoothstep(-softness, softness, hit.inside);
        let surface = body.surface(hit);
        let (across, out) = surface.normal;
        let normal = Facing::new(self.placement.turned(Point::new(-across.x, across.y)), out);
        let albedo = self.complexion.albedo(surface.skin, surface.flank, hit.local.y / body.shape.length);
        let grazing = (1.0 - normal.out) * (1.0 - normal.out);
        let crowded = smoothstep(3.0 + 0.5 * body.setback, -0.5, clearance);
        let lit = self.light.diffuse(normal) * Colour::grey(1.0).towards(SHADOW, crowded);
        // At a grazing angle the skin mirrors what is behind it.
        let rim = self.backdrop.glow * (0.22 * grazing * grazing * (1.0 - crowded));
        spot.diffuse = spot.diffuse.towards(albedo * lit + rim, cover);
        spot.gloss = spot.gloss.towards(self.light.highlight(normal, POLISH) * self.sheen, cover);

        // Ridges give way to plain skin round the flanks, and crowd together out of sight at the outline.
        let ridged = smoothstep(1.42, 1.1, surface.flank) * smoothstep(0.15, 1.3, hit.inside);
        spot.relief = mix(spot.relief, ridged, cover);
        spot.normal = normal;
        spot.blur = blur_at(surface.depth);
        spot.skin = if body.setback > 0.0 {
            // Growing the neighbours' ridges would treble the cost, so they borrow plain ones, arched.
            let arch = 0.07 * smoothstep(0.0, 12.0, surface.skin.y) * surface.skin.x * surface.skin.x;
            Point::new(0.8 * surface.skin.x, onto_plain_skin(surface.skin.y + arch))
        } else if surface.skin.y < PLAIN_SKIN.0 {
            Point::new(surface.skin.x, onto_plain_skin(surface.skin.y))
        } else {
            surface.skin
        };
    }
}

/// Folds any height back and forth over the plain skin.
fn onto_plain_skin(y: f32) -> f32 {
    let span = PLAIN_SKIN.1 - PLAIN_SKIN.0;
    let laps = (y - PLAIN_SKIN.0).abs() / (2.0 * span);
    PLAIN_SKIN.1 - span * (2.0 * (laps - laps as i32 as f32) - 1.0).abs()
}
