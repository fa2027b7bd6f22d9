//! The `simulate` command: a folder of simulated photos.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::ensure;
use rayon::prelude::*;

use super::error::at;
use super::progress::Progress;
use super::run::write_atomically;
use super::simulator::simulate;
use crate::capture::Shot;
use crate::formats::{Format, Metadata, encode};
use crate::identity::Fingertip;
use crate::types::{Finger, Ppi, Quality};

/// The qualities, in turn. Sharp photos have the most to teach.
const QUALITIES: [Quality; 7] = [
    Quality::High,
    Quality::Typical,
    Quality::High,
    Quality::Typical,
    Quality::High,
    Quality::Low,
    Quality::High,
];

/// What to simulate.
#[derive(Debug, clap::Args)]
pub struct SimulateOptions {
    /// A new or empty folder for the photos
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many photos to make, each of another person
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// The first person
    #[arg(long, default_value_t = 0)]
    seed: u32,
}

impl SimulateOptions {
    /// Writes the photos, and returns their folder.
    pub fn run(self) -> anyhow::Result<PathBuf> {
        let Some(end) = self.seed.checked_add(self.count) else {
            anyhow::bail!("--seed plus --count must be at most {}", u32::MAX);
        };
        std::fs::create_dir_all(&self.out).map_err(at(&self.out))?;
        let empty = self.out.read_dir().map_err(at(&self.out))?.next().is_none();
        ensure!(empty, "{} is not empty: choose another --out", self.out.display());

        let progress = Mutex::new(Progress::new("photo", 0, self.count.into()));
        (self.seed..end).into_par_iter().try_for_each(|seed| {
            self.write(seed)?;
            progress.lock().expect("no panic while counting").advance();
            anyhow::Ok(())
        })?;
        Ok(self.out)
    }

    fn write(&self, seed: u32) -> anyhow::Result<()> {
        let finger = Finger::ALL[seed as usize % Finger::ALL.len()];
        let shot = Shot { quality: QUALITIES[seed as usize % QUALITIES.len()], ..Shot::default() };
        let photo = simulate(&Fingertip::grow(seed.into(), finger, None), &shot);
        let comment = format!("Synthetic fingerphoto from the ridgesmith simulator, seed {seed}");
        let bytes = encode(
            &photo.into(),
            Format::Png,
            &Metadata { ppi: Some(Ppi::STANDARD), comment: Some(comment), ..Metadata::default() },
        )?;
        Ok(write_atomically(&self.out.join(format!("{seed}_{:02}_0.png", finger.code())), &bytes)?)
    }
}
