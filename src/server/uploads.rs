//! The memory that uploads may take together.
//!
//! Once admitted, an upload passes three stages: its body arrives, its pixels are worked on, and its result is sent. Each
//! has an allowance of bytes, and an upload takes its share of the next before it gives up the last. They
//! are always taken in that order, so no two uploads can wait for each other.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use super::Problem;
use crate::formats;
use crate::generate::{Busy, UploadError};

/// One of the largest uploads, or about ten phone photos.
const BODY_BYTES: u32 = 32 << 20;
/// One 12-megapixel photo, or several smaller ones.
const WORK_BYTES: u32 = 160 << 20;
/// A 12-megapixel result is a few megabytes.
const RESULT_BYTES: u32 = 24 << 20;
/// How long an upload waits for its share of a stage.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

/// The allowances of the three stages.
#[derive(Clone)]
pub(super) struct Uploads {
    pub bodies: Allowance,
    pub work: Allowance,
    pub results: Allowance,
    most_pixels: u64,
    /// Headers are read one at a time, because even one can unpack to megabytes.
    header_turn: Arc<Mutex<()>>,
}

/// What working on a file will take.
pub(super) struct Need {
    pub pixels: u64,
    pub bytes: u64,
}

impl Uploads {
    /// At most `workers` uploads are worked on at once, however small they are.
    pub fn new(workers: usize, most_pixels: u64) -> Uploads {
        Uploads {
            bodies: Allowance::new(BODY_BYTES, 0),
            work: Allowance::new(WORK_BYTES, WORK_BYTES / workers as u32),
            results: Allowance::new(RESULT_BYTES, 0),
            most_pixels,
            header_turn: Arc::default(),
        }
    }

    /// Reads a file's header, and refuses one that is unreadable or states too many pixels.
    pub async fn need(&self, file: &[u8]) -> Result<Need, Problem> {
        let _turn = self.header_turn.lock().await;
        let opened = tokio::task::block_in_place(|| formats::open(file)).map_err(UploadError::from)?;
        if opened.pixels() > self.most_pixels {
            let ((width, height), most) = (opened.decoder.dimensions(), self.most_pixels / 1_000_000);
            let reason = format!("the image is {width}x{height}, over the limit of {most} megapixels");
            return Err(Problem::in_body(StatusCode::PAYLOAD_TOO_LARGE, reason));
        }
        Ok(Need { pixels: opened.pixels(), bytes: opened.work_bytes() })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn large_photos_take_turns_and_small_ones_share() {
        let uploads = Uploads::new(8, formats::MAX_PIXELS);
        let fits = async |header: &[u8]| {
            let bytes = uploads.need(header).await.unwrap().bytes;
            tokio::time::timeout(Duration::from_millis(20), uploads.work.take(bytes)).await.ok()
        };
        let (phone, small, huge) = (b"P6 4000 3000 255 ", b"P6 512 512 255 ", b"P6 12000 9000 255 ");
        let held = [fits(phone).await, fits(small).await, fits(phone).await, fits(huge).await];
        assert_eq!(held.map(|permit| permit.is_some()), [true, true, false, false]);
        assert!(fits(huge).await.is_some());
    }
}
