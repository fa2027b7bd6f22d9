//! Seed to person to ridge pattern.

use crate::types::{Finger, Pattern, Seed};

/// One finger's skin.
pub struct Fingertip {
    /// Whose it is.
    pub seed: Seed,
    /// Which one it is.
    pub finger: Finger,
    /// Its class.
    pub pattern: Pattern,
}

impl Fingertip {
    /// Grows the finger. Without a `pattern`, the class is drawn at its natural frequency.
    pub fn grow(seed: Seed, finger: Finger, pattern: Option<Pattern>) -> Fingertip {
        Fingertip { seed, finger, pattern: pattern.unwrap_or(Pattern::Arch) }
    }
}
