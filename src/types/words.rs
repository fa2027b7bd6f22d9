//! Choices that users name.

use super::{Ppi, word_enum};

word_enum! {
    /// The two kinds of picture.
    pub enum Modality {
        /// A grey contact print.
        Fingerprint,
        /// A colour photo of a fingertip.
        Fingerphoto,
    }
}

word_enum! {
    /// A ridge pattern's class, as seen in a print. A photo shows its mirror image.
    pub enum Pattern {
        /// Ridges rise and fall from side to side, with no core or delta.
        Arch,
        /// An arch around an upright spine.
        TentedArch,
        /// A loop that opens to the left, with its delta on the right.
        LeftLoop,
        /// A loop that opens to the right, with its delta on the left.
        RightLoop,
        /// Closed or spiral ridges between two deltas.
        Whorl,
    }
}

word_enum! {
    /// How well a finger is captured. It never changes the identity.
    #[derive(Default)]
    pub enum Quality {
        /// A careful, attended capture.
        High,
        /// Everyday use.
        #[default]
        Typical,
        /// Careless placement, difficult skin, poor focus.
        Low,
    }
}

/// The frame of a contact print.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PrintSize {
    /// 128x128 at 200 ppi: the central 16 mm of the full frame.
    Small,
    /// 512x512 at 500 ppi, 26 mm across.
    Full,
}

impl PrintSize {
    /// The side of the finished image, in pixels.
    pub fn side(self) -> u32 {
        match self {
            PrintSize::Small => 128,
            PrintSize::Full => 512,
        }
    }

    /// The resolution of the finished image.
    pub fn ppi(self) -> Ppi {
        match self {
            PrintSize::Small => Ppi(200),
            PrintSize::Full => Ppi::STANDARD,
        }
    }

    /// The side at 500 ppi, where every print is rendered before it is shrunk to [`side`](Self::side).
    pub fn rendered_side(self) -> usize {
        (self.side() * Ppi::STANDARD.0 / self.ppi().0) as usize
    }
}
