//! The memory that uploads may take together.
//!
//! Once admitted, an upload passes three stages: its body arrives, its pixels are worked on, and its result is sent. Each
//! has an allowance of bytes, and an upload takes its share of the next before it gives up the last. They
//! are always taken in that order, so no two uploads can wait for each other.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use image::{ImageDecoder, ImageReader};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Problem;
use crate::generate::Busy;

/// One of the largest uploads, or about ten phone photos.
const BODY_BYTES: u32 = 32 << 20;
/// One 12-megapixel photo, or several smaller ones.
const WORK_BYTES: u32 = 160 << 20;
/// A 12-megapixel result is a few megabytes.
const RESULT_BYTES: u32 = 24 << 20;
/// Beside the decoded pixels: the decoder's own buffers, or later the grey planes and the mask.
const WORK_BYTES_PER_PIXEL: u64 = 7;
/// How long an upload waits for its share of a stage.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

/// The allowances of the three stages.
#[derive(Clone)]
pub(super) struct Uploads {
    pub bodies: Allowance,
    pub work: Allowance,
    pub results: Allowance,
}

impl Uploads {
    /// At most `workers` uploads are worked on at once, however small they are.
    pub fn new(workers: usize) -> Uploads {
        Uploads {
            bodies: Allowance::new(BODY_BYTES, 0),
            work: Allowance::new(WORK_BYTES, WORK_BYTES / workers as u32),
            results: Allowance::new(RESULT_BYTES, 0),
        }
    }
}

/// Bytes that are lent in the order in which they are asked for.
#[derive(Clone)]
pub(super) struct Allowance {
    free: Arc<Semaphore>,
    least: u32,
    total: u32,
}

impl Allowance {
    fn new(total: u32, least: u32) -> Allowance {
        Allowance { free: Semaphore::new(total as usize).into(), least, total }
    }

    /// Waits for that many bytes, which return when the permit is dropped. A need above the whole
    /// allowance gets all of it, and so has the stage to itself.
    pub async fn take(&self, bytes: u64) -> Result<OwnedSemaphorePermit, Problem> {
        let share = bytes.clamp(self.least.into(), self.total.into()) as u32;
        let permit = tokio::time::timeout(PATIENCE, self.free.clone().acquire_many_owned(share)).await;
        permit.or(Err(Busy))?.map_err(Problem::internal)
    }
}

/// What working on a file will take.
#[derive(Default)]
pub(super) struct Need {
    pub pixels: u64,
    pub bytes: u64,
}

impl Need {
    /// By the file's header. One without a readable header fails at no cost.
    pub fn of(file: &[u8]) -> Need {
        let estimate = || {
            let mut reader = ImageReader::new(Cursor::new(file)).with_guessed_format().ok()?;
            reader.no_limits();
            let decoder = reader.into_decoder().ok()?;
            let pixels = u64::from(decoder.dimensions().0) * u64::from(decoder.dimensions().1);
            let bytes = decoder.total_bytes().saturating_add(pixels.saturating_mul(WORK_BYTES_PER_PIXEL));
            Some(Need { pixels, bytes })
        };
        estimate().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn large_photos_take_turns_and_small_ones_share() {
        let work = Uploads::new(4).work;
        let fits = async |header: &[u8]| {
            tokio::time::timeout(Duration::from_millis(20), work.take(Need::of(header).bytes)).await.ok()
        };
        let (phone, small, huge) = (b"P6 4000 3000 255 ", b"P6 512 512 255 ", b"P6 12000 9000 255 ");
        let held = [fits(phone).await, fits(small).await, fits(phone).await, fits(huge).await];
        assert_eq!(held.map(|permit| permit.is_some()), [true, true, false, false]);
        assert!(fits(huge).await.is_some());
    }
}
