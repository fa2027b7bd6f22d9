//! `ridgesmith generate`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use clap::{ArgMatches, FromArgMatches};
use tokio_stream::StreamExt;

use super::backend::Backend;
use super::workplace::{Workplace, read_record};
use super::{Usage, terminal};
use crate::generate::{Dataset, Engine, OptionError, Options, Record, Request, Shard};
use crate::runtime::Catalog;
use crate::types::Modality;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Grey contact prints
    Fingerprints,
    /// Colour photos of fingertips
    Fingerphotos,
}

impl From<Kind> for Modality {
    fn from(kind: Kind) -> Modality {
        match kind {
            Kind::Fingerprints => Modality::Fingerprint,
            Kind::Fingerphotos => Modality::Fingerphoto,
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Generate {
    /// What to generate
    #[arg(required_unless_present = "request")]
    kind: Option<Kind>,
    /// A new or empty folder, or a new .zip file. The same command carries on a job that was stopped there
    #[arg(long, value_name = "DIR|FILE.zip")]
    out: PathBuf,
    /// Take the options from a dataset's request.json, to make it again. Flags replace its values
    #[arg(long, value_name = "FILE")]
    request: Option<PathBuf>,
    /// Make only share I, from 0, of N equal shares of the people. Each shard needs its own --out
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    backend: Backend,
    #[command(flatten, next_help_heading = "Dataset")]
    options: Options,
}

impl Generate {
    /// `flags` are what `self` was parsed from.
    pub fn run(self, flags: &ArgMatches) -> Result<()> {
        let catalog = self.backend.folder.catalog()?;
        let place = Workplace::new(&self.out, self.shard.is_some());
        let request = match &self.request {
            Some(path) => self.recorded_request(path, flags, &place, &catalog)?,
            None => {
                let kind = self.kind.expect("clap requires it");
                self.validate(kind.into(), self.options.clone(), &place, &catalog)?
            }
        };
        let (out, images, seed) = (self.out.display(), request.images(), request.seed());
        let report =
            |outcome: &str| terminal::print(&format!("{out}: {images} images from seed {seed}, {outcome}\n"));
        if place.is_done(&request.record())? {
            return report("already complete");
        }
        let engine = self.backend.start(catalog)?;

        let journal = place.lock().map_err(|cause| anyhow!("cannot write {out}: {cause}"))?;
        // Another process may have got there while the engine started.
        if place.is_done(&request.record())? {
            return report("already complete");
        }
        let started = Instant::now();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let kept = runtime.block_on(write(&engine, &request, &place, &journal)).map_err(|cause| {
            anyhow!("{out} is not complete: {cause:#}. The same command carries on from here")
        })?;
        let kept = if kept > 0 { format!("{kept} of them kept from before, ") } else { String::new() };
        report(&format!("{kept}in {:.1} s", started.elapsed().as_secs_f32()))
    }

    fn validate(
        &self,
        modality: Modality,
        options: Options,
        place: &Workplace,
        catalog: &Catalog,
    ) -> Result<Request, OptionError> {
        let request = Request::new(modality, options.clone(), catalog)?;
        if let Some(shard) = self.shard {
            return request.shard(shard);
        }
        // The command that started a job carries it on, even if it left the seed to chance.
        let resumed = place.unfinished().and_then(|earlier| {
            let seed = options.seed.or(earlier.options().ok()?.seed);
            let resumed = Request::new(modality, Options { seed, ..options }, catalog).ok()?;
            earlier.difference(&resumed.record()).is_none().then_some(resumed)
        });
        Ok(resumed.unwrap_or(request))
    }

    /// The request in a file, with the flags laid over it.
    fn recorded_request(
        &self,
        path: &Path,
        flags: &ArgMatches,
        place: &Workplace,
        catalog: &Catalog,
    ) -> Result<Request> {
        let fault = |cause: &dyn std::fmt::Display| Usage(format!("{}: {cause}", path.display()));
        let bytes = File::open(path).and_then(read_record).map_err(|cause| fault(&cause))?;
        let record = Record::parse(&bytes).map_err(|cause| fault(&cause))?;
        let modality =
            match (record.modality().map_err(|cause| fault(&cause))?, self.kind.map(Modality::from)) {
                (Some(own), Some(named)) if own != named => {
                    bail!(fault(&format!("it is for {own}s, not {named}s")))
                }
                (Some(modality), _) | (_, Some(modality)) => modality,
                (None, None) => bail!(fault(&"it has no `modality`; name fingerprints or fingerphotos")),
            };
        let mut options = record.options().map_err(|cause| fault(&cause))?;
        options.update_from_arg_matches(flags)?;
        self.validate(modality, options, place, catalog).map_err(|error| match error {
            _ if flags.try_contains_id(&error.field).unwrap_or(false) => error.into(),
            OptionError { conflict: true, .. } => {
                let release = record.release().map(|name| format!(" (release {name})")).unwrap_or_default();
                let advice = format!(
                    "For the same data, use the ridgesmith{release} or the --models folder that made it. For \
                     new data with the same options, give the loaded version as --model-version"
                );
                fault(&format!("{error}. {advice}")).into()
            }
            _ => fault(&error).into(),
        })
    }
}

/// Writes what is missing of the dataset, and returns the number of images that were there already.
async fn write(engine: &Arc<Engine>, request: &Request, place: &Workplace, journal: &File) -> Result<u64> {
    // The dataset gets a second handle, so that the lock is held until the job has its name.
    let mut dataset =
        Dataset::resume(place.open(journal, &request.record())?, request, journal.try_clone()?)?;
    let remaining = dataset.remaining();
    let mut samples = engine.samples(&remaining, None);
    let mut stop = std::pin::pin!(terminal::stop_signal()?);
    let progress = terminal::progress(remaining.samples(), "samples");
    loop {
        let sample = tokio::select! {
            () = &mut stop => bail!("interrupted"),
            sample = samples.try_next() => sample?,
        };
        let Some(sample) = sample else { break };
        dataset.add(&sample)?;
        progress.inc(1);
    }
    place.finish(dataset.finish()?)?;
    Ok(request.images() - remaining.images())
}
