//! How real strangers score, for when the user has no real set or a small one.

use super::{Count, Survival};

/// The number of pairs with each Bozorth3 score from 0 up, among all pairs of different people in 637 plain
/// prints of NIST's MINEX III validation imagery, as `evaluate` measures them.
const MINEX: [u32; 44] = [
    19912, 0, 0, 22292, 28246, 28849, 25410, 20285, 14709, 10816, 7715, 5458, 4008, 2810, 2022, 1460, 1099,
    780, 608, 381, 274, 185, 138, 103, 84, 48, 37, 30, 18, 9, 9, 3, 2, 2, 3, 1, 2, 1, 0, 0, 0, 1, 0, 1,
];

/// The scores of strangers in MINEX.
pub fn minex_strangers() -> Survival {
    let counts = (0..MINEX.len() as u32).zip(MINEX).filter(|&(_, pairs)| pairs > 0);
    let counts = counts.map(|(score, pairs)| (f64::from(score), Count::ungrouped(pairs.into())));
    Survival::new(counts).expect("the table is not empty")
}
