//! The ten fingers.

use super::word_enum;

word_enum! {
    /// A finger position, in the order of the ANSI/NIST codes 1 to 10.
    #[allow(missing_docs)]
    pub enum Finger {
        RightThumb,
        RightIndex,
        RightMiddle,
        RightRing,
        RightLittle,
        LeftThumb,
        LeftIndex,
        LeftMiddle,
        LeftRing,
        LeftLittle,
    }
}

/// One of the two hands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Hand {
    Right,
    Left,
}

/// A finger's place on its hand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::VariantArray)]
#[allow(missing_docs)]
pub enum Digit {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

impl Finger {
    /// All ten, by code.
    pub const ALL: &[Finger] = <Finger as strum::VariantArray>::VARIANTS;

    /// The finger at that place on that hand.
    pub fn on(hand: Hand, digit: Digit) -> Finger {
        Finger::ALL[hand as usize * 5 + digit as usize]
    }

    /// The ANSI/NIST position code, 1 to 10.
    pub fn code(self) -> u8 {
        self as u8 + 1
    }

    /// The hand that it is on.
    pub fn hand(self) -> Hand {
        if self <= Finger::RightLittle { Hand::Right } else { Hand::Left }
    }

    /// Its place on the hand.
    pub fn digit(self) -> Digit {
        <Digit as strum::VariantArray>::VARIANTS[self as usize % 5]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_follow_ansi_nist() {
        let codes = [Finger::RightThumb, Finger::RightIndex, Finger::LeftThumb, Finger::LeftLittle];
        assert_eq!(codes.map(Finger::code), [1, 2, 6, 10]);
    }

    #[test]
    fn hand_and_digit_name_the_finger() {
        for &finger in Finger::ALL {
            assert_eq!(Finger::on(finger.hand(), finger.digit()), finger);
        }
    }
}
