//! The command line of `ridgesmith-train`.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::ensure;

use super::TrainError;
use super::checkpoint::Checkpoint;
use super::export::export;
use super::fit::{FitOptions, fit};
use super::import::ImportOptions;
use super::provenance::{CardOptions, CardText};
use super::run::{CHECKPOINT, write_atomically};
use super::simulate::SimulateOptions;
use crate::cli::PrepareOptions;
use crate::onnx::Storage;

/// Trains fingerprint and fingerphoto generators on your own images, for `ridgesmith serve --models`
#[derive(Debug, clap::Parser)]
#[command(name = "ridgesmith-train", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Crop, resize, sift and label images for a latent preset
    Prepare(PrepareOptions),
    /// Train a generator, or resume its training, and write RUN/model.onnx
    Fit(Box<FitOptions>),
    /// Write a checkpoint's generator as a servable ONNX model
    Export(ExportOptions),
    /// Write the weights of a StyleGAN2 or StyleGAN3 generator as a servable ONNX model
    Import(ImportOptions),
    /// Write detailed simulated fingerphotos, to train on where there are no real ones
    Simulate(SimulateOptions),
}

#[derive(Debug, clap::Args)]
struct ExportOptions {
    /// A checkpoint, a snapshot, or the folder of a run
    checkpoint: PathBuf,
    #[command(flatten)]
    model: ModelOptions,
}

/// The flags of the commands that write a model.
#[derive(Debug, clap::Args)]
pub struct ModelOptions {
    /// The model to write
    #[arg(long, value_name = "FILE.onnx")]
    out: PathBuf,
    /// Store the weights in half precision, for half the size
    #[arg(long)]
    half: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    card: CardOptions,
}

impl Cli {
    /// Runs the command, and logs to standard error.
    pub fn run(self) -> anyhow::Result<()> {
        let logger = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false);
        logger.with_ansi(std::io::stderr().is_terminal()).init();
        let written = match self.command {
            Command::Prepare(options) => options.run()?,
            Command::Fit(options) => fit(&options)?,
            Command::Export(options) => options.run()?,
            Command::Import(options) => options.run()?,
            Command::Simulate(options) => options.run()?,
        };
        tracing::info!("wrote {}", written.display());
        Ok(())
    }
}

impl ExportOptions {
    fn run(self) -> anyhow::Result<PathBuf> {
        let path = if self.checkpoint.is_dir() { self.checkpoint.join(CHECKPOINT) } else { self.checkpoint };
        self.model.write(|card_text, storage| {
            let mut checkpoint = Checkpoint::read(&path)?;
            checkpoint.header.card = card_text.edit(checkpoint.header.card);
            export(&checkpoint, storage)
        })
    }
}

impl ModelOptions {
    /// Writes the model that `make` returns, unless that would cost the user a file.
    pub fn write(
        self,
        make: impl FnOnce(CardText, Storage) -> Result<Vec<u8>, TrainError>,
    ) -> anyhow::Result<PathBuf> {
        ensure!(self.force || !self.out.exists(), "{} exists: add --force to replace it", self.out.display());
        let storage = if self.half { Storage::Half } else { Storage::Full };
        write_atomically(&self.out, &make(self.card.read()?, storage)?)?;
        Ok(self.out)
    }
}
