//! Quantiles.

use super::Plane;

/// The value that a `share` of the values lie below, unless there are none.
pub fn quantile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let rank = (values.len().checked_sub(1)? as f32 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

impl Plane {
    /// The value that a `share` of the pixels lie below.
    pub fn quantile(&self, share: f32) -> f32 {
        quantile(self.values().iter().copied(), share).expect("a plane with pixels")
    }
}
