//! Fingers as solid bodies, side by side.
//!
//! Points here are as a print would show them, before the mirroring that makes a photo.

use crate::identity::{Fingertip, Shape};
use crate::imaging::{Point, Random, bell, smoothstep};
use crate::types::{Digit, Finger, Hand};

/// The four fingers that lie side by side, and how far each one's tip reaches past the index's, in mm.
const ROW: [(Digit, f32); 4] =
    [(Digit::Index, 0.0), (Digit::Middle, 10.0), (Digit::Ring, 2.5), (Digit::Little, -16.0)];
/// How far the pad stands out from the finger's axis, as a share of its half width.
const THICKNESS: f32 = 0.72;

/// One finger in the picture.
pub struct Body {
    pub shape: Shape,
    /// Where its skin origin lies, in the photographed finger's coordinates.
    origin: Point,
    /// Its turn against the photographed finger.
    splay: Point,
    /// How far it is behind the photographed finger, in millimetres.
    pub setback: f32,
    /// Its turn about its long axis (x) and about the axis across it (y), in radians.
    tilt: Point,
    /// How far its nail reaches past the tip, in millimetres.
    nail: f32,
}

/// Where a line of sight meets a finger, or comes closest to it.
pub struct Hit {
    /// The point in the finger's own outline.
    pub local: Point,
    /// The distance inside the outline, in millimetres. It is negative outside.
    pub inside: f32,
    relative: Point,
    reach: f32,
}

/// The skin at a [`Hit`].
pub struct Surface {
    /// Its skin coordinates.
    pub skin: Point,
    /// The sideways part of its normal, and the part towards the camera. They are not normalised.
    pub normal: (Point, f32),
    /// How far it lies behind the top of the pad, in millimetres.
    pub depth: f32,
    /// How far round the finger it is: 0 on the pad, about 1.3 on the outline.
    pub flank: f32,
}

impl Body {
    /// The photographed finger, and then its neighbours.
    pub fn hand(fingertip: &Fingertip, tilt: Point, random: &mut Random) -> Vec<Body> {
        let Fingertip { person, finger, shape, .. } = fingertip;
        let nail = |finger| person.random("nail", finger).around(0.0, 0.15) + person.nail;
        let upright = Point::new(1.0, 0.0);
        let own = Body {
            shape: shape.clone(),
            origin: Point::default(),
            splay: upright,
            setback: 0.0,
            tilt,
            nail: nail(*finger),
        };
        let openness = random.unit();
        let gap = 0.1 + 6.5 * openness * openness;

        let place = ROW.iter().position(|&(digit, _)| digit == finger.digit());
        let sides = place.into_iter().flat_map(|place| [-1, 1].map(|step| (place, step)));
        let neighbours = sides.filter_map(|(place, step): (usize, isize)| {
            let (digit, reach) = ROW.get(place.checked_add_signed(step)?)?;
            let neighbour = Finger::on(finger.hand(), *digit);
            let other = Shape::new(person, neighbour);
            // In a print, the right hand's little finger is on the right.
            let side = step as f32 * if finger.hand() == Hand::Right { 1.0 } else { -1.0 };
            let tip = shape.length + (reach - ROW[place].1) * person.size + random.around(0.0, 1.2);
            Some(Body {
                origin: Point::new(side * (shape.half_width + other.half_width + gap), tip - other.length),
                splay: Point::at_angle(-side * (0.09 * openness - 0.015)),
                setback: random.between(0.5, 4.0),
                tilt,
                nail: nail(neighbour),
                shape: other,
            })
        });
        std::iter::once(own).chain(neighbours).collect()
    }

    /// Looks at a point.
    #[inline]
    pub fn hit(&self, point: Point) -> Hit {
        let local = (point - self.origin).unturned(self.splay);
        let relative = self.shape.relative(local);
        let reach = self.shape.reach(relative);
        Hit { local, inside: (1.0 - reach) * self.shape.half_width, relative, reach }
    }

    /// The skin that a hit shows. Just outside the outline, it is the skin on the outline.
    #[inline]
    pub fn surface(&self, hit: &Hit) -> Surface {
        let squared = (hit.reach * hit.reach).min(1.0);
        // The pad is flatter than an ellipse.
        let height = (1.0 - squared * (0.7 + 0.3 * squared)).max(0.0).sqrt();
        let thickness = THICKNESS * self.shape.half_width;
        let outward = Point::new(hit.relative.x, 0.8 * hit.relative.y) * (THICKNESS * (0.7 + 0.6 * squared));
        let swell = |y: f32| {
            0.75 * bell((y / self.shape.length - 0.46) * 4.6) - 0.3 * bell(y / 1.7) - 0.06 * bell(y / 0.55)
        };
        let slope = (swell(hit.local.y + 0.05) - swell(hit.local.y - 0.05)) / 0.1;

        // Skin near the outline is seen at a slant, so more of it lies in each millimetre.
        let wrap = squared * (0.09 + 0.21 * squared * squared);
        let dome = (hit.local.y - self.shape.shoulder()).max(0.0);
        let unrolled = Point::new(hit.local.x * (1.0 + wrap), hit.local.y + 0.55 * wrap * dome);
        // The crease curves round the finger, so a turn along it moves the pad more than the outline.
        let skin = unrolled
            + Point::new(
                self.tilt.x * thickness * (0.5 + 0.5 * height),
                self.tilt.y * thickness * (height - 0.8),
            );
        let side = skin.x / self.shape.half_width;
        Surface {
            skin,
            normal: (Point::new(outward.x, outward.y - slope * height).turned(self.splay), height + 0.04),
            depth: self.setback + thickness * (1.0 - height)
                - self.tilt.y * (hit.local.y - 0.5 * self.shape.length),
            flank: (side * side + 0.8 * hit.relative.y * hit.relative.y * squared).sqrt(),
        }
    }

    /// The distance inside the free edge of the nail, which lies behind the tip, in millimetres.
    #[inline]
    pub fn inside_nail(&self, hit: &Hit) -> f32 {
        let radius = 0.58 * self.shape.half_width;
        let centre = Point::new(self.shape.axis(hit.local.y), self.shape.length + self.nail - radius);
        let offset = hit.local - centre;
        (radius - offset.length()) - 3.0 * smoothstep(0.5 * radius, 0.0, offset.y)
    }
}
