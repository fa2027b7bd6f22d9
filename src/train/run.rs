//! A run's folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::TrainError;
use super::checkpoint::Checkpoint;
use super::error::at;
use super::latent::Score;
use super::plot::plot;
use super::recipe::Recipe;

/// The checkpoint's name in a run's folder.
pub const CHECKPOINT: &str = "checkpoint.safetensors";
/// Marks a folder as a run's, and is locked while a process trains in it.
const MARKER: &str = ".ridgesmith-run";
const FIGURES: &str = "figures.jsonl";
const SCORES: &str = "scores.jsonl";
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
    pub losses: BTreeMap<String, f64>,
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
        let old: Vec<Figures> = self.lines(FIGURES)?;
        let standing: String = old.iter().filter(|line| line.step <= step).map(json_line).collect();
        self.write(FIGURES, standing.as_bytes())
    }

    /// Appends a line of figures.
    pub fn log(&self, figures: &Figures) -> Result<(), TrainError> {
        let path = self.folder.join(FIGURES);
        let file = File::options().append(true).open(&path);
        file.and_then(|mut file| file.write_all(json_line(figures).as_bytes())).map_err(at(&path))
    }

    /// Replaces the checkpoint and the plot, and adds a grid of samples from the same step. A latent
    /// generator leaves a snapshot too.
    pub fn save(&self, checkpoint: &Checkpoint, samples: &DynamicImage) -> Result<(), TrainError> {
        let step = checkpoint.header.step;
        let mut png = Cursor::new(Vec::new());
        samples.write_to(&mut png, ImageFormat::Png).expect("an 8-bit image, written to memory");
        self.write(&format!("{SAMPLES}/{step:07}.png"), png.get_ref())?;
        if step > 0 {
            self.write("losses.svg", plot(&self.lines(FIGURES)?).as_bytes())?;
        }
        if step > 0 && checkpoint.header.recipe.latent().is_some() {
            fs::create_dir_all(self.folder.join(SNAPSHOTS)).map_err(at(&self.folder))?;
            self.write(&snapshot_name(step), &checkpoint.snapshot().to_bytes())?;
        }
        self.write(CHECKPOINT, &checkpoint.to_bytes())
    }

    /// The steps that have a snapshot, in order.
    pub fn snapshots(&self) -> Result<BTreeSet<u64>, TrainError> {
        let folder = self.folder.join(SNAPSHOTS);
        let step = |entry: io::Result<fs::DirEntry>| {
            entry.ok()?.file_name().to_str()?.strip_suffix(".safetensors")?.parse().ok()
        };
        Ok(fs::read_dir(&folder).map_err(at(&folder))?.filter_map(step).collect())
    }

    /// The generator as it was at that step.
    pub fn snapshot(&self, step: u64) -> Result<Checkpoint, TrainError> {
        Checkpoint::read(&self.folder.join(snapshot_name(step)))
    }

    /// The snapshots' scores so far.
    pub fn scores(&self) -> Result<Vec<Score>, TrainError> {
        self.lines(SCORES)
    }

    /// Replaces them.
    pub fn save_scores(&self, scores: &[Score]) -> Result<(), TrainError> {
        self.write(SCORES, scores.iter().map(json_line).collect::<String>().as_bytes())
    }

    /// The whole lines of a JSONL file, if there is one. A kill may have torn the last.
    fn lines<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>, TrainError> {
        let path = self.folder.join(name);
        let text = if path.exists() { fs::read_to_string(&path).map_err(at(&path))? } else { String::new() };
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

fn snapshot_name(step: u64) -> String {
    format!("{SNAPSHOTS}/{step:07}.safetensors")
}

fn json_line(record: &impl Serialize) -> String {
    serde_json::to_string(record).expect("figures are plain data") + "\n"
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
