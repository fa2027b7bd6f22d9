//! A run's folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat};
use serde::{Deserialize, Serialize};

use super::TrainError;
use super::checkpoint::Checkpoint;
use super::error::at;
use super::plot::plot;
use super::recipe::Recipe;

/// The checkpoint's name in a run's folder.
pub const CHECKPOINT: &str = "checkpoint.safetensors";
/// Marks a folder as a run's, and is locked while a process trains in it.
const MARKER: &str = ".ridgesmith-run";
const FIGURES: &str = "figures.jsonl";
const SAMPLES: &str = "samples";
const SNAPSHOTS: &str = "snapshots";

/// One line of `figures.jsonl`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Figures {
    /// The last step that it covers.
    pub step: u64,
    /// The speed since the line before.
    pub steps_per_second: f64,
    /// The mean of each loss since the line before.
    #[serde(flatten)]
    pub losses: std::collections::BTreeMap<String, f64>,
}

/// A run's folder, held by this process alone. A kill at any moment leaves it fit to resume.
#[derive(Debug)]
pub struct Run {
    folder: PathBuf,
    _lock: File,
}

impl Run {
    /// Opens a run, or makes one of a new or empty folder.
    pub fn open(folder: &Path) -> Result<Run, TrainError> {
        fs::create_dir_all(folder).map_err(at(folder))?;
        let marker = folder.join(MARKER);
        if !marker.exists() && fs::read_dir(folder).map_err(at(folder))?.next().is_some() {
            return Err(TrainError::NotARun(folder.into()));
        }
        let lock = File::create(&marker).map_err(at(&marker))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => TrainError::Busy(folder.into()),
            TryLockError::Error(cause) => at(&marker)(cause),
        })?;
        fs::create_dir_all(folder.join(SAMPLES)).map_err(at(folder))?;
        Ok(Run { folder: folder.into(), _lock: lock })
    }

    /// The latest checkpoint, if the run has come that far.
    pub fn checkpoint(&self) -> Result<Option<Checkpoint>, TrainError> {
        let path = self.folder.join(CHECKPOINT);
        path.exists().then(|| Checkpoint::read(&path)).transpose()
    }

    /// Saves the options, and drops the figures after `step`, which a killed run is about to write again.
    pub fn begin(&self, recipe: &Recipe, step: u64) -> Result<(), TrainError> {
        self.write("options.json", &serde_json::to_vec_pretty(recipe).expect("a recipe is plain data"))?;
        let path = self.folder.join(FIGURES);
        let old = if path.exists() { fs::read_to_string(&path).map_err(at(&path))? } else { String::new() };
        let stands = |line: &&str| serde_json::from_str::<Figures>(line).is_ok_and(|line| line.step <= step);
        self.write(FIGURES, old.split_inclusive('\n').filter(stands).collect::<String>().as_bytes())
    }

    /// Appends a line of figures.
    pub fn log(&self, figures: &Figures) -> Result<(), TrainError> {
        let path = self.folder.join(FIGURES);
        let line = serde_json::to_string(figures).expect("figures are plain data") + "\n";
        let file = File::options().append(true).open(&path);
        file.and_then(|mut file| file.write_all(line.as_bytes())).map_err(at(&path))
    }

    /// Replaces the checkpoint and the plot, and adds a grid of samples from the same step. A latent
    /// generator's last weights are seldom its best, so it leaves a snapshot too.
    pub fn save(&self, checkpoint: &Checkpoint, samples: &DynamicImage) -> Result<(), TrainError> {
        let step = checkpoint.header.step;
        let mut png = Cursor::new(Vec::new());
        samples.write_to(&mut png, ImageFormat::Png).expect("an 8-bit image, written to memory");
        self.write(&format!("{SAMPLES}/{step:07}.png"), png.get_ref())?;
        if step > 0 {
            self.write("losses.svg", plot(&self.figures()?).as_bytes())?;
        }
        if step > 0 && checkpoint.header.recipe.latent().is_some() {
            fs::create_dir_all(self.folder.join(SNAPSHOTS)).map_err(at(&self.folder))?;
            self.write(&format!("{SNAPSHOTS}/{step:07}.safetensors"), &checkpoint.snapshot().to_bytes())?;
        }
        self.write(CHECKPOINT, &checkpoint.to_bytes())
    }

    fn figures(&self) -> Result<Vec<Figures>, TrainError> {
        let path = self.folder.join(FIGURES);
        let text = fs::read_to_string(&path).map_err(at(&path))?;
        Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }

    /// Writes the finished model, and returns its path.
    pub fn finish(&self, model: &[u8]) -> Result<PathBuf, TrainError> {
        let path = self.folder.join("model.onnx");
        write_atomically(&path, model).map(|()| path)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), TrainError> {
        write_atomically(&self.folder.join(name), bytes)
    }
}

/// Gives `path` all of `bytes` or leaves it as it was, even if the process or the machine dies.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), TrainError> {
    let write = || -> io::Result<()> {
        let partial = path.with_added_extension("partial");
        let mut file = File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(partial, path)
    };
    write().map_err(at(path))
}
