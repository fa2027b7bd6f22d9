//! Portable random numbers.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

/// A stream of random numbers that is the same on every machine.
///
/// The conversions to floats are spelt out here because what a seed gives is a promise, and the
/// distributions of the `rand` crate may change between its releases.
#[derive(Debug, Clone)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// The stream for a purpose and its keys. Streams that differ in either are unrelated.
    pub fn new(purpose: &str, keys: &[u64]) -> Random {
        let mut hash = Sha256::new_with_prefix(purpose);
        keys.iter().for_each(|key| hash.update(key.to_le_bytes()));
        Random(Xoshiro256PlusPlus::from_seed(hash.finalize().into()))
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform in `0..1`.
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// Uniform between the two bounds.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// Uniform in `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// True with that probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    /// -1 or 1.
    pub fn sign(&mut self) -> f32 {
        if self.chance(0.5) { -1.0 } else { 1.0 }
    }

    /// Bell-shaped, as the sum of four uniforms, so never more than 3.5 deviations from the mean:
    /// no seed gives a monster.
    pub fn around(&mut self, mean: f32, deviation: f32) -> f32 {
        let bits = self.bits();
        let sum: u64 = (0..4).map(|quarter| (bits >> (16 * quarter)) & 0xffff).sum();
        mean + deviation * (sum as f32 / 65535.0 - 2.0) * SQRT_3
    }

    /// White noise: uniform values with a mean of 0 and a deviation of 1.
    pub fn noise(&mut self, count: usize) -> Vec<f32> {
        let bytes: Vec<[u8; 8]> = (0..count.div_ceil(8)).map(|_| self.bits().to_le_bytes()).collect();
        bytes.as_flattened()[..count]
            .iter()
            .map(|&byte| (f32::from(byte) - 127.5) * (SQRT_3 / 128.0))
            .collect()
    }
}

const SQRT_3: f32 = 1.732_050_8;

#[cfg(test)]
mod tests {
    use super::*;

    fn mean_and_deviation(values: &[f32]) -> (f32, f32) {
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32).sqrt())
    }

    #[test]
    fn draws_have_the_stated_moments() {
        let mut random = Random::new("test", &[]);
        let bell: Vec<f32> = (0..20_000).map(|_| random.around(0.0, 1.0)).collect();
        for (mean, deviation) in [mean_and_deviation(&bell), mean_and_deviation(&random.noise(20_001))] {
            assert!(mean.abs() < 0.03 && (deviation - 1.0).abs() < 0.02, "{mean} ± {deviation}");
        }
    }

    #[test]
    fn purpose_and_keys_both_pick_the_stream() {
        let first = |purpose, keys: &[u64]| Random::new(purpose, keys).bits();
        assert_eq!(first("a", &[1, 2]), first("a", &[1, 2]));
        assert_ne!(first("a", &[1, 2]), first("a", &[2, 1]));
        assert_ne!(first("a", &[1, 2]), first("b", &[1, 2]));
    }
}
