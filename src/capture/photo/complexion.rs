//! The colour of skin.

use crate::imaging::{Clouds, Colour, Point, Random, bell, smoothstep};
use crate::types::SkinTone;

/// The swatches of the Monk Skin Tone scale (Ellis Monk and Google, CC BY 4.0).
const MONK: [u32; 10] =
    [0xf6ede4, 0xf3e7db, 0xf7ead0, 0xeadaba, 0xd7bd96, 0xa07e56, 0x825c43, 0x604134, 0x3a312a, 0x292420];
/// The pad for each tone, set by eye. Palm skin has little melanin, so it is pinker than the swatch, and
/// on a dark hand much lighter.
const PADS: [u32; 10] =
    [0xe6bcaa, 0xe3b7a2, 0xe0b39c, 0xdcad95, 0xd5a48b, 0xcb9980, 0xbf8e74, 0xb08268, 0x9f745c, 0x8b6550];
/// The darkest swatches are nearly grey, and living skin is not.
const WARMTH: Colour = Colour([1.3, 0.95, 0.72]);
/// The light that a unit of extra blood takes away.
const BLOOD: Colour = Colour([0.09, 0.32, 0.3]);

/// How one person's fingers are coloured.
pub struct Complexion {
    /// The share of light that the pad reflects.
    pub pad: Colour,
    /// The same for the flanks and the creases, where the back of the hand's pigment shows.
    pigmented: Colour,
    flush: f32,
    mottling: [Clouds; 3],
}

impl Complexion {
    /// The complexion for a tone, and a `flush` relative to the average.
    pub fn new(tone: SkinTone, flush: f32, random: &mut Random) -> Complexion {
        let step = usize::from(tone.get()) - 1;
        let pad = Colour::hex(PADS[step]);
        let pigmented = (Colour::hex(MONK[step]) * WARMTH).zip(pad * Colour([0.92, 0.86, 0.8]), f32::min);
        Complexion { pad, pigmented, flush, mottling: [5.0, 1.7, 0.7].map(|size| Clouds::new(random, size)) }
    }

    /// The share of light reflected at a skin point. `flank` runs from 0 in the middle of the pad to about
    /// 1.3 where the finger's side turns to its back, and `tipward` from 0 at the crease to 1 at the tip.
    #[inline]
    pub fn albedo(&self, skin: Point, flank: f32, tipward: f32) -> Colour {
        let [broad, patchy, fine] = [0, 1, 2].map(|scale| self.mottling[scale].at(skin));
        let fold = bell((skin.y + 0.1 * patchy) / 0.5) * (1.0 + 0.25 * broad);
        // Blood gathers in the tip and the fold, and is pressed out of the skin beside the joint.
        let gathered = 0.48 * smoothstep(0.35, 1.0, tipward) + 0.3 * fold - 0.22 * bell(skin.y / 2.6);
        let blood = self.flush * (0.8 + gathered + 0.14 * broad + 0.09 * patchy + 0.035 * fine) - 1.0;
        let pigment =
            0.85 * smoothstep(0.7, 1.45, flank + 0.01 * patchy) + 0.28 * fold + 0.16 * bell(skin.y / 1.6);
        let melanin = (pigment + 0.02 * broad).min(1.0);
        self.pad.towards(self.pigmented, melanin) * BLOOD.map(|taken| 1.0 / (1.0 + taken * blood))
    }
}
