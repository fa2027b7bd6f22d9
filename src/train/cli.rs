//! The command line of `ridgesmith-train`.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::ensure;

use super::checkpoint::Checkpoint;
use super::export::export;
use super::fit::{FitOptions, fit};
use super::provenance::CardOptions;
use super::run::{CHECKPOINT, write_atomically};
use super::simulate::SimulateOptions;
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
    /// Train a generator, or resume its training, and write RUN/model.onnx
    Fit(FitOptions),
    /// Write a checkpoint's generator as a servable ONNX model
    Export(ExportOptions),
    /// Write detailed simulated fingerphotos, to train on where there are no real ones
    Simulate(SimulateOptions),
}

#[derive(Debug, clap::Args)]
struct ExportOptions {
    /// A checkpoint, or the folder of a run
    checkpoint: PathBuf,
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
            Command::Fit(options) => fit(&options)?,
            Command::Export(options) => options.run()?,
            Command::Simulate(options) => options.run()?,
        };
        tracing::info!("wrote {}", written.display());
        Ok(())
    }
}

impl ExportOptions {
    fn run(self) -> anyhow::Result<PathBuf> {
        ensure!(self.force || !self.out.exists(), "{} exists: add --force to replace it", self.out.display());
        let path = if self.checkpoint.is_dir() { self.checkpoint.join(CHECKPOINT) } else { self.checkpoint };
        let mut checkpoint = Checkpoint::read(&path)?;
        checkpoint.header.card = self.card.read()?.edit(checkpoint.header.card);
        let storage = if self.half { Storage::Half } else { Storage::Full };
        write_atomically(&self.out, &export(&checkpoint, storage)?)?;
        Ok(self.out)
    }
}
