//! The light on the hand, and the camera's response to it.

use std::f32::consts::PI;

use crate::imaging::{Colour, Point, Random};

/// How far light creeps past the edge of a shadow inside the skin. Red travels furthest.
const SCATTER: Colour = Colour([0.55, 0.28, 0.2]);
/// The share of photos that are taken with the flash or torch.
const FLASH_SHARE: f32 = 0.55;

/// A unit vector in the camera's frame: x right, y up, z towards the lens.
#[derive(Debug, Clone, Copy, Default)]
pub struct Facing {
    /// The x and y parts.
    pub across: Point,
    /// The z part.
    pub out: f32,
}

impl Facing {
    /// The unit vector along those parts.
    #[inline]
    pub fn new(across: Point, out: f32) -> Facing {
        let scale = 1.0 / (across.dot(across) + out * out).sqrt();
        Facing { across: across * scale, out: out * scale }
    }

    #[inline]
    fn dot(self, other: Facing) -> f32 {
        self.across.dot(other.across) + self.out * other.out
    }
}

/// One lamp and the room's diffuse light.
#[derive(Debug, Clone)]
pub struct Light {
    /// Whether the lamp is the phone's own, which leaves the background dim.
    pub flash: bool,
    /// The direction to the lamp.
    pub lamp: Facing,
    /// The surface normal that mirrors the lamp into the lens.
    halfway: Facing,
    direct: Colour,
    ambient: Colour,
    /// The colour that white comes out as, after exposure and an imperfect white balance.
    pub cast: Colour,
}

impl Light {
    /// Draws a light, exposed for skin that reflects `albedo`. `error` is the metering's deviation.
    pub fn new(random: &mut Random, albedo: Colour, error: f32) -> Light {
        let flash = random.chance(FLASH_SHARE);
        let (slant, direct) = if flash {
            (random.between(0.08, 0.3), random.between(0.8, 0.92))
        } else {
            (random.between(0.35, 0.85), random.between(0.55, 0.75))
        };
        let lamp = Facing::new(Point::at_angle(random.between(-0.15, 1.15) * PI) * slant, 1.0);
        let warmth = random.around(0.0, 0.04);
        let tint = Colour([1.0 + warmth, 1.0 + random.around(0.0, 0.008), 1.0 - 1.4 * warmth]);
        // Metering brightens dark skin, but only part of the way.
        let exposure = libm::powf(0.5 / albedo.luma(), 0.3) * random.around(0.9, error) / lamp.out.sqrt();
        let cast = tint * exposure;
        let sky = Colour([0.96, 1.0, 1.08]);
        Light {
            flash,
            lamp,
            halfway: Facing::new(lamp.across, lamp.out + 1.0),
            direct: cast * direct,
            ambient: cast * sky * (1.0 - direct),
            cast,
        }
    }

    /// The light that comes back out of white skin that faces that way.
    #[inline]
    pub fn diffuse(&self, normal: Facing) -> Colour {
        let incidence = normal.dot(self.lamp);
        let lit = SCATTER.map(|wrap| ((incidence + wrap) / (1.0 + wrap)).max(0.0));
        self.direct * lit * lit.map(|lit| 0.5 + 0.5 * lit) + self.ambient * (0.85 + 0.25 * normal.across.y)
    }

    /// The lamp's mirror image in a surface that faces that way. A higher `polish` narrows it.
    #[inline]
    pub fn highlight(&self, normal: Facing, polish: f32) -> Colour {
        let lobe = 1.0 / (1.0 + polish * (1.0 - normal.dot(self.halfway)));
        self.direct * (lobe * lobe)
    }

    /// The sRGB value, in 0..=1, that the camera records for an amount of light.
    #[inline]
    pub fn develop(light: Colour) -> Colour {
        // A gamma of 2, with a shoulder that rolls highlights off.
        light.map(|level| (1.1 * level / (1.0 + 0.5 * level * level).sqrt()).clamp(0.0, 1.0).sqrt())
    }
}
