//! FID and KID: how alike two sets of pictures look to a network that was trained on everyday photos.
//!
//! The canonical FID network is an Inception-v3 that costs three times as much. Figures from different
//! networks cannot be compared, so every figure goes with [`FeatureNetwork::NAME`].

mod distance;
mod resnet;
mod weights;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use image::DynamicImage;

pub use distance::{diversity, fid, kid};

use crate::imaging::resized;
use crate::runtime::{Device, Input, Runtime, RuntimeError, Session};

/// The mean and deviation of red, green and blue in ImageNet, by which the network's input is scaled.
const LEVELS: [(f32, f32); 3] = [(0.485, 0.229), (0.456, 0.224), (0.406, 0.225)];

/// Why pictures cannot be turned into features. Each message holds its cause.
#[derive(Debug, thiserror::Error)]
pub enum FidError {
    /// The weights are not in the cache, and could not be put there.
    #[error("cannot fetch the network for FID from {url}: {cause}. Without a connection, copy it to {}", path.display())]
    Fetch {
        /// Where they are published.
        url: String,
        /// Where they belong.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// The file in the cache is not the published one.
    #[error("{} is not {}: delete it, to fetch it again", .0.display(), FeatureNetwork::NAME)]
    Damaged(PathBuf),
    /// ONNX Runtime or the cache folder failed.
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
}

/// Turns pictures into features, on any number of threads.
#[derive(Debug)]
pub struct FeatureNetwork {
    runtime: Runtime,
    graph: Vec<u8>,
    idle: Mutex<Vec<Session>>,
}

impl FeatureNetwork {
    /// Its name on the Hugging Face Hub.
    pub const NAME: &str = "timm/resnet18.a1_in1k";

    /// Builds it on the CPU. The first call on a machine fetches 47 MB of weights.
    pub fn load() -> Result<FeatureNetwork, FidError> {
        let graph = resnet::graph(&weights::read()?);
        Ok(FeatureNetwork { runtime: Runtime::load(Device::Cpu)?, graph, idle: Mutex::default() })
    }

    /// The 512 features of a picture, which is stretched to 224x224.
    pub fn features(&self, picture: &DynamicImage) -> Result<Vec<f32>, FidError> {
        let pixels = resized(&picture.to_rgb8().into(), [resnet::SIDE as u32; 2]).into_bytes();
        let plane = |(channel, (mean, deviation)): (usize, (f32, f32))| {
            pixels[channel..]
                .iter()
                .step_by(3)
                .map(move |&level| (f32::from(level) / 255.0 - mean) / deviation)
        };
        let values: Vec<f32> = LEVELS.into_iter().enumerate().flat_map(plane).collect();

        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut session = spare.map_or_else(|| self.runtime.session(&self.graph), Ok)?;
        let output = session.run(&[Input { name: "image", shape: &resnet::INPUT, values: &values }])?;
        idle().push(session);
        Ok(output.values)
    }
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    #[test]
    fn features_are_those_of_timm() {
        let pattern = |x: u32, y: u32| Rgb([x * y / 7, 3 * x + y, (x ^ y) * 5].map(|level| level as u8));
        let features = FeatureNetwork::load().unwrap().features(&RgbImage::from_fn(224, 224, pattern).into());
        // The sums of each 64 of `timm.create_model(NAME, pretrained=True, num_classes=0)`'s outputs.
        let expected = [8.6675, 14.0585, 8.7015, 12.7672, 9.0988, 10.6903, 11.8154, 13.0824];
        let sums: Vec<f32> = features.unwrap().chunks(64).map(|part| part.iter().sum()).collect();
        assert_eq!(sums.len(), expected.len());
        assert!(sums.iter().zip(expected).all(|(sum, expected)| (sum - expected).abs() < 1e-3), "{sums:?}");
    }
}
