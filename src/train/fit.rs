//! The training loop, which every preset shares.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use image::DynamicImage;
use tch::Tensor;

use super::TrainError;
use super::checkpoint::{Checkpoint, Header};
use super::export::{Blueprint, export};
use super::guided::GuidedTrainer;
use super::latent::{Pictures, Scorer};
use super::machine::{Machine, MachineOptions};
use super::network::Named;
use super::progress::Progress;
use super::provenance::{CardOptions, run_card};
use super::recipe::{Family, Recipe, RecipeFlags, up_to};
use super::run::{Figures, Run};
use super::snapshots::{best_score, scored_snapshot};
use super::{dcgan, stylegan};
use crate::dataset::ImageSet;
use crate::evaluate::fid::FeatureNetwork;
use crate::imaging::Random;
use crate::onnx::{Card, Storage};
use crate::runtime::{Device, Runtime, allocator};

/// The steps that one line of figures covers, at most.
const FIGURES_EVERY: u64 = 100;

/// About a CPU-minute for each snapshot, and enough to rank them.
const FID_IMAGES: usize = 2000;

/// The arguments of `fit`.
#[derive(Debug, clap::Args)]
pub struct FitOptions {
    /// A folder or zip of images
    #[arg(long)]
    data: PathBuf,
    /// The run's folder. A run that is there already is resumed
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    #[command(flatten)]
    recipe: RecipeFlags,
    /// Steps from one checkpoint, sample grid and snapshot to the next
    #[arg(long, value_name = "STEPS", default_value_t = 2000, value_parser = up_to(1_000_000_000))]
    save_every: usize,
    /// Latent presets: the samples that score each snapshot by FID and KID. The lowest FID is exported.
    /// 0 scores nothing, and exports the last step [default: 2000]
    #[arg(long, value_name = "COUNT", value_parser = sample_count)]
    fid_images: Option<usize>,
    #[command(flatten)]
    machine: MachineOptions,
    #[command(flatten)]
    card: CardOptions,
}

fn sample_count(text: &str) -> Result<usize, &'static str> {
    let count = text.parse().ok().filter(|count| matches!(count, 0 | 2..=100_000));
    count.ok_or("expected 0, or a number from 2 to 100000")
}

/// A step's losses and other figures, by name. A step need not give them all.
pub type Losses = Vec<(&'static str, Tensor)>;

/// One family of GANs, with its data, in training.
pub trait Trainer {
    /// Takes the step of that number, counted from 1, and returns its losses by name. All of its
    /// randomness comes from `random`, so that a resumed run repeats an unbroken one.
    fn step(&mut self, step: u64, random: &mut Random) -> Losses;
    /// Views of every tensor that a step changes. Those under [`AVERAGE`](super::checkpoint::AVERAGE)
    /// are exported.
    fn state(&self) -> Named;
    /// A grid that shows how far the generator has come, on the same inputs each time.
    fn samples(&self) -> DynamicImage;
    /// The generator's architecture.
    fn blueprint(&self) -> Blueprint;
    /// The number of images that it learns from.
    fn images(&self) -> usize;
    /// Those images, if it learns them whole.
    fn pictures(&self) -> Option<&Pictures> {
        None
    }
    /// A hash of what it learns from.
    fn data_digest(&self) -> String;
}

/// Trains or resumes a run to its last step, and returns the path of its model.
pub fn fit(options: &FitOptions) -> Result<PathBuf, TrainError> {
    // Whatever can be refused at once is, before minutes go into reading images and training.
    let (recipe, card_text) = (&options.recipe.clone().recipe()?, options.card.read()?);
    let images = ImageSet::open(&options.data)?;
    Runtime::load(Device::Cpu)?;
    let fid_images = match (recipe.latent(), options.fid_images) {
        (Some(_), count) => count.unwrap_or(FID_IMAGES),
        (None, None) => 0,
        (None, Some(_)) => {
            return Err(TrainError::ForeignFlag("--fid-images".into(), recipe.preset.to_string()));
        }
    };
    let network = (fid_images > 0 && recipe.steps > 0).then(FeatureNetwork::load).transpose()?;
    let machine = options.machine.start()?;
    let run = Run::open(&options.out)?;
    let saved = run.checkpoint()?;
    if let Some(difference) = saved.as_ref().and_then(|saved| conflict(&saved.header, recipe)) {
        return Err(TrainError::OtherOptions(difference));
    }

    let mut trainer = trainer(recipe, &images, machine)?;
    let mut header = match saved {
        Some(saved) => resume(trainer.as_ref(), saved)?,
        None => Header {
            step: 0,
            recipe: recipe.clone(),
            data_digest: trainer.data_digest(),
            blueprint: trainer.blueprint(),
            card: run_card(recipe, &trainer.blueprint(), trainer.images()),
        },
    };
    header.card = Card { command: recipe.command(), ..card_text.edit(header.card) };
    header.recipe = recipe.clone();
    run.begin(recipe, header.step)?;
    let scorer = network.zip(trainer.pictures());
    let scorer = scorer.map(|(network, pictures)| Scorer::new(network, pictures, fid_images, machine.device));
    let best = train(trainer.as_mut(), &run, header, options.save_every as u64, scorer.transpose()?)?;
    run.finish(&export(&best, Storage::Full)?)
}

fn trainer(recipe: &Recipe, images: &ImageSet, machine: Machine) -> Result<Box<dyn Trainer>, TrainError> {
    Ok(match &recipe.family {
        Family::Guided(options) => Box::new(GuidedTrainer::new(recipe, *options, images, machine)?),
        Family::Dcgan(options) => Box::new(dcgan::trainer(recipe, *options, images, machine)?),
        Family::Style(options) => Box::new(stylegan::trainer(recipe, options, images, machine)?),
    })
}

/// Why a saved run cannot go on under `recipe`. No step of a latent preset depends on the length of its
/// run, so that one may be given another end.
fn conflict(saved: &Header, recipe: &Recipe) -> Option<String> {
    let may_move_end = recipe.latent().is_some() && recipe.steps >= saved.step;
    let steps = if may_move_end { recipe.steps } else { saved.recipe.steps };
    Recipe { steps, ..saved.recipe.clone() }.difference(recipe)
}

fn resume(trainer: &dyn Trainer, saved: Checkpoint) -> Result<Header, TrainError> {
    if saved.header.data_digest != trainer.data_digest() {
        return Err(TrainError::OtherData);
    }
    saved.restore(trainer.state())?;
    tracing::info!("resuming after step {}", saved.header.step);
    Ok(saved.header)
}

/// Takes the remaining steps, and returns the weights to export: the best if they are scored, or else the last.
fn train(
    trainer: &mut dyn Trainer,
    run: &Run,
    mut header: Header,
    save_every: u64,
    scorer: Option<Scorer>,
) -> Result<Checkpoint, TrainError> {
    let Recipe { steps, seed, .. } = header.recipe;
    allocator::keep_freed_tensors();
    let mut progress = Progress::new("step", header.step, steps);
    loop {
        header.card.figures.insert("training_steps".into(), header.step as f64);
        let checkpoint = Checkpoint { header: header.clone(), tensors: trainer.state() };
        run.save(&checkpoint, &trainer.samples())?;
        let best = match &scorer {
            Some(scorer) if header.step > 0 => best_score(run, scorer, header.step)?,
            _ => None,
        };
        if header.step >= steps {
            return best.map_or(Ok(checkpoint), |score| scored_snapshot(run, score, &header.card));
        }
        let next_save = (header.step + 1).next_multiple_of(save_every).min(steps);
        while header.step < next_save {
            let last = (header.step + 1).next_multiple_of(FIGURES_EVERY).min(next_save);
            run.log(&stretch(trainer, seed, header.step, last, &mut progress)?)?;
            header.step = last;
        }
    }
}

/// Takes the steps after `done` up to `last`, and sums them up.
fn stretch(
    trainer: &mut dyn Trainer,
    seed: u64,
    done: u64,
    last: u64,
    progress: &mut Progress,
) -> Result<Figures, TrainError> {
    let start = Instant::now();
    // Losses stay tensors until the end, because reading one makes the CPU wait for a GPU.
    let mut history: BTreeMap<&str, Vec<Tensor>> = BTreeMap::new();
    for step in done + 1..=last {
        for (name, loss) in trainer.step(step, &mut Random::new("training step", &[seed, step])) {
            history.entry(name).or_default().push(loss.detach());
        }
        progress.advance();
    }
    let mean = |losses: &[Tensor]| Tensor::stack(losses, 0).mean(None).double_value(&[]);
    let losses: BTreeMap<_, _> = history.iter().map(|(&name, losses)| (name.into(), mean(losses))).collect();
    if !losses.values().all(|loss| loss.is_finite()) {
        return Err(TrainError::Diverged(last));
    }
    let summary: Vec<_> = losses.iter().map(|(name, loss)| format!("{name} {loss:.3}")).collect();
    progress.describe(format!("({})", summary.join(", ")));
    Ok(Figures { step: last, steps_per_second: (last - done) as f64 / start.elapsed().as_secs_f64(), losses })
}
