//! What the discriminator sees its pictures through: the ADA paper's blits, geometry and colour (appendix B).

use std::f32::consts::{FRAC_PI_2, PI};

use tch::Tensor;

use super::warp::{Warp, warped};
use crate::imaging::Random;

/// The reach of a whole-pixel shift, and the deviation of a free one, as shares of the side.
const SHIFT: f32 = 0.125;
/// The deviations of zoom, of aspect ratio, of contrast and of saturation, in octaves.
const ZOOM: f32 = 0.2;
const ASPECT: f32 = 0.2;
const CONTRAST: f32 = 0.5;
const SATURATION: f32 = 1.0;
/// The deviation of brightness, in the pictures' range of -1 to 1.
const BRIGHTNESS: f32 = 0.2;

/// A strength of augmentation.
#[derive(Debug, Clone, Copy)]
pub struct Augmentation {
    /// The chance of each change, for each picture.
    pub chance: f32,
    /// Whether pictures are mirrored. A mirrored left finger is a right one, so not if they have labels.
    pub mirrors: bool,
}

impl Augmentation {
    /// The pictures, each changed in its own way. Gradients of any order pass through.
    pub fn apply(self, pictures: &Tensor, random: &mut Random) -> Tensor {
        if self.chance == 0.0 {
            return pictures.shallow_clone();
        }
        let (count, _, side, _) = pictures.size4().expect("a batch of pictures");
        let warps: Vec<Warp> = (0..count).map(|_| self.warp(side as f32, random)).collect();
        let colourings: Vec<f32> = (0..count).flat_map(|_| self.colouring(random)).collect();
        let colourings = Tensor::from_slice(&colourings).view([count, 4, 1, 1]).to_device(pictures.device());
        let factor = |index| colourings.narrow(1, index, 1);

        // Hue turns about the grey axis, and the difference of two rolls is the cross product with it.
        let pictures = warped(pictures, &warps);
        let luma = pictures.mean_dim(1, true, None);
        let across = (pictures.roll([1], [1]) - pictures.roll([-1], [1])) / 3.0_f64.sqrt();
        (&luma + factor(0)) * factor(1) + (pictures - luma) * factor(2) + across * factor(3)
    }

    fn warp(self, side: f32, random: &mut Random) -> Warp {
        let mut warp = Warp::NONE;
        let mut maybe = |chance: f32, draw: &dyn Fn(&mut Random) -> Warp| {
            if random.chance(chance) {
                warp = warp.then(draw(random));
            }
        };
        let turn = |random: &mut Random| Warp::turn(random.between(-PI, PI));
        // There is a turn on either side of the stretch, and together they are as likely as it is.
        let turn_chance = 1.0 - (1.0 - self.chance).sqrt();
        maybe(if self.mirrors { self.chance } else { 0.0 }, &|random| Warp::stretch(random.sign(), 1.0));
        maybe(self.chance, &|random| Warp::turn(random.below(4) as f32 * FRAC_PI_2));
        maybe(self.chance, &|random| {
            Warp::shift([(); 2].map(|()| (side * random.between(-SHIFT, SHIFT)).round()))
        });
        maybe(self.chance, &|random| {
            let zoom = random.around(0.0, ZOOM).exp2();
            Warp::stretch(zoom, zoom)
        });
        maybe(turn_chance, &turn);
        maybe(self.chance, &|random| {
            let aspect = random.around(0.0, ASPECT).exp2();
            Warp::stretch(aspect, aspect.recip())
        });
        maybe(turn_chance, &turn);
        maybe(self.chance, &|random| Warp::shift([(); 2].map(|()| side * random.around(0.0, SHIFT))));
        warp
    }

    /// The luma's offset and factor, and the factors of the chroma and of its quarter turn.
    fn colouring(self, random: &mut Random) -> [f32; 4] {
        let mut maybe = |otherwise: f32, draw: fn(&mut Random) -> f32| {
            if random.chance(self.chance) { draw(random) } else { otherwise }
        };
        let brightness = maybe(0.0, |random| random.around(0.0, BRIGHTNESS));
        let contrast = maybe(1.0, |random| random.around(0.0, CONTRAST).exp2());
        let luma_flip = maybe(1.0, Random::sign);
        let (sine, cosine) = libm::sincosf(maybe(0.0, |random| random.between(-PI, PI)));
        let chroma = contrast * maybe(1.0, |random| random.around(0.0, SATURATION).exp2());
        [brightness, contrast * luma_flip, chroma * cosine, chroma * sine]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::latent::testing::{noise, relative_error};
    use crate::train::network::values;

    #[test]
    fn handedness_changes_only_where_mirroring_is_allowed() {
        // Two ramps, whose slopes at the centre keep their orientation under anything but a mirror.
        let ramp = Tensor::arange(32, tch::kind::FLOAT_CPU).repeat([32, 1]);
        let ramps = Tensor::stack(&[&ramp, &ramp.tr()], 0).repeat([200, 1, 1, 1]);
        let mirrored = |mirrors| {
            let (augmentation, mut random) =
                (Augmentation { chance: 1.0, mirrors }, Random::new("test", &[]));
            let warps: Vec<Warp> = (0..200).map(|_| augmentation.warp(8.0, &mut random)).collect();
            let centre = warped(&ramps, &warps).narrow(2, 15, 2).narrow(3, 15, 2);
            let corner = |y, x| centre.select(3, x).select(2, y);
            let slopes = Tensor::stack(&[corner(0, 1) - corner(0, 0), corner(1, 0) - corner(0, 0)], 2);
            values(&slopes.det()).iter().filter(|&&area| area < 0.0).count()
        };
        assert_eq!(mirrored(false), 0);
        assert!((70..130).contains(&mirrored(true)));
    }

    #[test]
    fn the_share_of_untouched_pictures_follows_the_chance() {
        let pictures = noise(1, &[200, 3, 8, 8]);
        let untouched = |chance| {
            let changed =
                Augmentation { chance, mirrors: true }.apply(&pictures, &mut Random::new("test", &[]));
            (0..200).filter(|&index| relative_error(&changed.get(index), &pictures.get(index)) < 1e-5).count()
        };
        // Of the twelve changes, ten on average do something, and 0.93 to the tenth is a half.
        assert!((80..120).contains(&untouched(0.07)), "{}", untouched(0.07));
        assert_eq!([untouched(1e-9), untouched(1.0)], [200, 0]);
    }
}
