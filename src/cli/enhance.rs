//! `ridgesmith enhance`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::output::Destination;
use super::terminal;
use crate::dataset::ImageSet;
use crate::generate::{EnhanceOptions, Enhancer, Sink};

/// Photos in hand for each thread: enough to even out their sizes, and few enough to keep memory flat.
const PHOTOS_PER_THREAD: usize = 4;

#[derive(clap::Args)]
pub(super) struct Enhance {
    /// A photo, or a folder or zip of photos
    input: PathBuf,
    /// A new or empty folder, or a new file whose name ends in .zip
    #[arg(long, value_name = "DIR|FILE.zip")]
    out: PathBuf,
    #[command(flatten)]
    options: EnhanceOptions,
}

impl Enhance {
    /// A photo that fails is named and does not end the job, but the exit code tells of it.
    pub fn run(self) -> Result<()> {
        let enhancer = Enhancer::new(&self.options)?;
        let destination = Destination::check(&self.out)?;
        let photos = ImageSet::open(&self.input)?;
        photos.skipped().iter().for_each(|skipped| tracing::warn!("left out {skipped}"));
        let unwritable = || format!("{} is not complete", self.out.display());
        let mut output = destination.open().with_context(unwritable)?;

        let enhance = |index: usize| -> Result<Vec<u8>> {
            enhancer.enhance(photos.read(index)?).with_context(|| photos.names()[index].clone())
        };
        let names: Vec<_> =
            result_names(photos.names(), enhancer.format().extension()).into_iter().enumerate().collect();
        let progress = terminal::progress(names.len() as u64, "photos");
        let mut written = 0;
        for round in names.chunks(PHOTOS_PER_THREAD * rayon::current_num_threads()) {
            let results: Vec<_> = round.par_iter().map(|(index, name)| (name, enhance(*index))).collect();
            for (name, result) in results {
                match result {
                    Ok(file) => output.add(name, &file).map(|()| written += 1).with_context(unwritable)?,
                    Err(error) => progress.suspend(|| tracing::warn!("{error:#}")),
                }
                progress.inc(1);
            }
        }
        drop(progress);
        output.finish().with_context(unwritable)?;
        terminal::print(&format!("{}: {written} images\n", self.out.display()))?;
        ensure!(
            written == names.len(),
            "{} of {} photos could not be enhanced",
            names.len() - written,
            names.len()
        );
        Ok(())
    }
}

/// Each name with its extension replaced. Names that would then meet, even on a disk that ignores letter
/// case, get a number: `a.jpg` and `a.png` give `a.png` and `a-2.png`.
fn result_names(names: &[String], extension: &str) -> Vec<String> {
    let mut taken = HashSet::new();
    let rename = |name: &String| {
        let stem = Path::new(name).with_extension("");
        let numbered = (2..).map(|number| format!("{}-{number}.{extension}", stem.display()));
        let mut choices = std::iter::once(format!("{}.{extension}", stem.display())).chain(numbered);
        choices.find(|choice| taken.insert(choice.to_lowercase())).expect("the numbers never end")
    };
    names.iter().map(rename).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_never_share_a_name() {
        let names = ["A.jpg", "a-2.bmp", "a.png", "v1.2/a.b.JPG"].map(String::from);
        assert_eq!(super::result_names(&names, "png"), ["A.png", "a-2.png", "a-3.png", "v1.2/a.b.png"]);
    }
}
