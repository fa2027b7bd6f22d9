//! Colour as amounts of light.

use std::ops::{Add, Mul};

use super::{Plane, mix};

/// Red, green and blue light, or the shares of them that a surface reflects.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Colour(pub [f32; 3]);

impl Colour {
    /// Equal amounts of all three.
    #[inline(always)]
    pub const fn grey(level: f32) -> Colour {
        Colour([level; 3])
    }

    /// The light that a screen colour `0xRRGGBB` stands for, at a gamma of 2.
    pub fn hex(code: u32) -> Colour {
        let [_, red, green, blue] = code.to_be_bytes();
        Colour([red, green, blue].map(f32::from)).map(|level| (level / 255.0) * (level / 255.0))
    }

    /// Applies `change` to each channel.
    #[inline(always)]
    pub fn map(self, change: impl Fn(f32) -> f32) -> Colour {
        Colour([change(self.0[0]), change(self.0[1]), change(self.0[2])])
    }

    /// Combines two colours, channel by channel.
    #[inline(always)]
    pub fn zip(self, other: Colour, combine: impl Fn(f32, f32) -> f32) -> Colour {
        Colour([
            combine(self.0[0], other.0[0]),
            combine(self.0[1], other.0[1]),
            combine(self.0[2], other.0[2]),
        ])
    }

    /// The colour `share` of the way to `other`.
    #[inline(always)]
    pub fn towards(self, other: Colour, share: f32) -> Colour {
        self.zip(other, |from, to| mix(from, to, share))
    }

    /// The brightness, with the weights of Rec. 601.
    #[inline(always)]
    pub fn luma(self) -> f32 {
        0.299 * self.0[0] + 0.587 * self.0[1] + 0.114 * self.0[2]
    }

    /// The three planes of a picture, given in reading order.
    pub fn planes(width: usize, picture: &[Colour]) -> [Plane; 3] {
        [0, 1, 2].map(|channel| Plane::new(width, picture.iter().map(|colour| colour.0[channel]).collect()))
    }
}

impl Add for Colour {
    type Output = Colour;

    #[inline(always)]
    fn add(self, other: Colour) -> Colour {
        self.zip(other, |a, b| a + b)
    }
}

impl Mul for Colour {
    type Output = Colour;

    #[inline(always)]
    fn mul(self, other: Colour) -> Colour {
        self.zip(other, |a, b| a * b)
    }
}

impl Mul<f32> for Colour {
    type Output = Colour;

    #[inline(always)]
    fn mul(self, factor: f32) -> Colour {
        self.map(|level| level * factor)
    }
}
