//! The choices that need the whole set: what is dropped, and who is held out.

use std::collections::{BTreeSet, HashMap};

use sha2::{Digest, Sha256};

use super::{Crop, title};
use crate::dataset::{SkipReason, Skipped};

/// Keeps the crops against which there is no reason, in order.
fn sift(
    crops: &mut Vec<Crop>,
    left_out: &mut Vec<Skipped>,
    mut reason: impl FnMut(&Crop) -> Option<SkipReason>,
) {
    crops.retain(|crop| {
        let Some(reason) = reason(crop) else { return true };
        left_out.push(Skipped { name: title(&crop.source, crop.box_number), reason });
        false
    });
}

/// A set has classes throughout or not at all, and the majority decides which.
pub fn drop_unlabelled(crops: &mut Vec<Crop>, left_out: &mut Vec<Skipped>) {
    let labelled = crops.iter().filter(|crop| crop.finger.is_some()).count();
    if 2 * labelled >= crops.len() {
        sift(crops, left_out, |crop| crop.finger.is_none().then_some(SkipReason::Unlabelled));
    } else if labelled > 0 {
        tracing::warn!(
            "only {labelled} of {} images name their finger, so the set has no classes",
            crops.len()
        );
        crops.iter_mut().for_each(|crop| crop.finger = None);
    }
}

/// Of crops with the same pixels, the first stays.
pub fn drop_duplicates(crops: &mut Vec<Crop>, left_out: &mut Vec<Skipped>) {
    let mut seen = HashMap::new();
    sift(crops, left_out, |crop| {
        let first = seen.get(&crop.digest).cloned();
        seen.entry(crop.digest).or_insert_with(|| title(&crop.source, crop.box_number));
        first.map(SkipReason::SamePixels)
    });
}

/// Drops that share of the crops, rounded down.
pub fn drop_blurriest(crops: &mut Vec<Crop>, share: f64, left_out: &mut Vec<Skipped>) {
    /// Keeps a product such as 0.29 x 100 from falling just short of its whole number.
    const ROUNDING_ROOM: f64 = 1e-6;
    let mut order: Vec<&Crop> = crops.iter().collect();
    order.sort_by(|a, b| a.sharpness.total_cmp(&b.sharpness));
    let count = (share * crops.len() as f64 + ROUNDING_ROOM) as usize;
    let blurriest: BTreeSet<String> = order.iter().take(count).map(|crop| crop.file.clone()).collect();
    sift(crops, left_out, |crop| {
        blurriest.contains(&crop.file).then_some(SkipReason::Blurry(crop.sharpness))
    });
}

/// Holds out that share of the people: at least one, and never all. An image of nobody known counts as a
/// person. They are taken in the order of their names' hashes, so a growing set keeps most of its split.
pub fn hold_out(crops: &mut [Crop], share: f64) {
    if share == 0.0 {
        return;
    }
    let key = |crop: &Crop| Sha256::digest(crop.person.as_ref().unwrap_or(&crop.source));
    let people: BTreeSet<_> = crops.iter().map(key).collect();
    let count = ((share * people.len() as f64).round() as usize).max(1).min(people.len().saturating_sub(1));
    let held_out: BTreeSet<_> = people.into_iter().take(count).collect();
    crops.iter_mut().for_each(|crop| crop.held_out = held_out.contains(&key(crop)));

    let nameless = crops.iter().filter(|crop| crop.person.is_none()).count();
    if nameless > 0 {
        tracing::warn!("{nameless} images name no person, so one person's may be on both sides of the split");
    } else if count == 0 && !crops.is_empty() {
        tracing::warn!("all images are of one person, so none is held out for validation");
    }
}
