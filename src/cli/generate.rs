//! `ridgesmith generate`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use tokio_stream::StreamExt;

use super::backend::Backend;
use super::output::Destination;
use super::terminal;
use crate::generate::{Dataset, Options, Request, Samples};
use crate::types::Modality;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Grey contact prints
    Fingerprints,
    /// Colour photos of fingertips
    Fingerphotos,
}

#[derive(clap::Args)]
pub(super) struct Generate {
    /// What to generate
    kind: Kind,
    /// A new or empty folder, or a new file whose name ends in .zip
    #[arg(long, value_name = "DIR|FILE.zip")]
    out: PathBuf,
    #[command(flatten)]
    backend: Backend,
    #[command(flatten, next_help_heading = "Dataset")]
    options: Options,
}

impl Generate {
    pub fn run(self) -> Result<()> {
        let modality = match self.kind {
            Kind::Fingerprints => Modality::Fingerprint,
            Kind::Fingerphotos => Modality::Fingerphoto,
        };
        let catalog = self.backend.folder.catalog()?;
        let request = Request::new(modality, self.options, &catalog)?;
        let destination = Destination::check(&self.out)?;
        let engine = self.backend.start(catalog)?;

        let started = Instant::now();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let written = runtime.block_on(write(engine.samples(&request, None), &request, destination));
        written.with_context(|| format!("{} is not complete", self.out.display()))?;
        let (images, seconds) = (request.images(), started.elapsed().as_secs_f32());
        let (out, seed) = (self.out.display(), request.seed());
        terminal::print(&format!("{out}: {images} images from seed {seed}, in {seconds:.1} s\n"))
    }
}

async fn write(mut samples: Samples, request: &Request, destination: Destination<'_>) -> Result<()> {
    // A signal is turned into an error, so that a partial zip is deleted on the way out.
    let mut stop = std::pin::pin!(terminal::stop_signal()?);
    let mut dataset = Dataset::new(destination.open()?, request)?;
    let progress = terminal::progress(request.samples(), "samples");
    loop {
        let sample = tokio::select! {
            () = &mut stop => bail!("interrupted"),
            sample = samples.try_next() => sample?,
        };
        let Some(sample) = sample else { return Ok(dataset.finish()?.finish()?) };
        dataset.add(&sample)?;
        progress.inc(1);
    }
}
