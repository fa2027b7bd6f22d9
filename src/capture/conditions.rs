//! The conditions of one capture.

use std::ops::RangeInclusive;

use strum::VariantArray;

use super::Shot;
use crate::identity::Fingertip;
use crate::types::{Modality, word_enum};

/// With more defocus, in pixels, a photo of fine, dry ridges can show no minutiae at all.
const MOST_LEGIBLE_BLUR: f32 = 3.0;

word_enum! {
    /// A condition that varies from capture to capture, and that a request can fix for a sweep.
    pub enum Condition {
        /// Turn in the image plane, in degrees counter-clockwise.
        Rotation,
        /// Distance of the finger from its ideal place, in millimetres, in a random direction.
        Shift,
        /// Elastic drag of the skin on the platen, from 0 to 1. Prints only.
        Distortion,
        /// From -1 (dry) through 0 (normal) to 1 (wet).
        Moisture,
        /// Defocus in a photo, or smear in a print, in pixels at 500 ppi.
        Blur,
        /// Turn about the finger's long axis, in degrees.
        Roll,
    }
}

impl Condition {
    /// The values that it can be fixed at.
    pub fn range(self) -> RangeInclusive<f32> {
        match self {
            Condition::Rotation => -180.0..=180.0,
            Condition::Shift => 0.0..=8.0,
            Condition::Distortion => 0.0..=1.0,
            Condition::Moisture => -1.0..=1.0,
            Condition::Blur => 0.0..=4.0,
            Condition::Roll => -45.0..=45.0,
        }
    }

    /// Whether it exists for that kind of picture: nothing distorts a finger that touches nothing.
    pub fn applies_to(self, modality: Modality) -> bool {
        self != Condition::Distortion || modality == Modality::Fingerprint
    }
}

/// Values for some or all conditions, each within its [`Condition::range`].
pub type Conditions = std::collections::BTreeMap<Condition, f32>;

/// Every condition that applies to a capture: as the shot fixes it, or else drawn for its quality.
pub(super) fn settle(shot: &Shot, fingertip: &Fingertip, modality: Modality) -> Conditions {
    let settled = |condition: Condition| {
        // Rounded, so that a reported value, fixed in a later request, gives the same picture. Adding zero
        // turns -0 into 0.
        let drawn = (draw(condition, shot, fingertip, modality) * 100.0).round() / 100.0 + 0.0;
        let range = condition.range();
        (condition, shot.fixed.get(&condition).copied().unwrap_or(drawn.clamp(*range.start(), *range.end())))
    };
    Condition::VARIANTS
        .iter()
        .copied()
        .filter(|condition| condition.applies_to(modality))
        .map(settled)
        .collect()
}

/// The spreads are set so that error rates span those of real collections: see `docs/realism.md`.
fn draw(condition: Condition, shot: &Shot, fingertip: &Fingertip, modality: Modality) -> f32 {
    use Modality::{Fingerphoto, Fingerprint};
    let purpose = format!("{modality} {condition}");
    let own = shot.random(&purpose, fingertip).around(0.0, 1.0);
    let shared = shot.shared_random(&purpose, fingertip).around(0.0, 1.0);
    // A hand turns, sweats and leaves the focal plane as a whole.
    let mostly_shared = 0.8 * shared + 0.6 * own;
    match (condition, modality) {
        (Condition::Rotation, Fingerprint) => own * shot.by_quality([5.0, 9.0, 13.0]),
        (Condition::Rotation, Fingerphoto) => mostly_shared * shot.by_quality([3.5, 6.0, 9.0]),
        (Condition::Shift, Fingerprint) => own.abs() * shot.by_quality([0.8, 1.6, 2.4]),
        (Condition::Shift, Fingerphoto) => own.abs() * shot.by_quality([0.4, 0.8, 1.3]),
        (Condition::Distortion, _) => (0.5 + 0.6 * own.abs()) * shot.by_quality([0.27, 0.33, 0.35]),
        (Condition::Moisture, _) => {
            // Poor captures are those of skin that is too dry or too wet, and seldom in between.
            let moisture = fingertip.person.moisture + 0.35 * mostly_shared;
            let (spread, least) = match modality {
                Fingerprint => ([0.45, 1.05, 0.45], [0.0, 0.28, 0.69]),
                Fingerphoto => ([0.45, 1.2, 0.45], [0.0, 0.11, 0.7]),
            };
            moisture * shot.by_quality(spread) + moisture.signum() * shot.by_quality(least)
        }
        (Condition::Blur, Fingerprint) => own * own * shot.by_quality([0.1, 0.3, 0.45]),
        (Condition::Blur, Fingerphoto) => {
            let blur =
                shot.by_quality([0.3, 0.5, 1.55]) + mostly_shared.abs() * shot.by_quality([0.25, 1.4, 0.95]);
            blur.min(shot.by_quality([MOST_LEGIBLE_BLUR, MOST_LEGIBLE_BLUR, f32::INFINITY]))
        }
        (Condition::Roll, Fingerprint) => own * shot.by_quality([5.0, 9.0, 10.0]),
        (Condition::Roll, Fingerphoto) => mostly_shared * shot.by_quality([10.0, 17.0, 23.0]),
    }
}
