//! `ridgesmith setup`, `models` and `completions`.

use anyhow::Result;

use super::backend::ModelFolder;
use super::terminal;
use crate::runtime::Bundle;
use crate::server::Models;

#[derive(clap::Args)]
pub(super) struct Setup {
    /// Also fetch the GPU build and its CUDA libraries: 1.4 GB, for Linux on x86-64
    #[arg(long)]
    cuda: bool,
}

impl Setup {
    pub fn run(self) -> Result<()> {
        let cpu = Bundle::Cpu.install()?;
        let library = if self.cuda { Bundle::Cuda.install()? } else { cpu };
        terminal::print(&format!("{}\n", library.display()))
    }
}

#[derive(clap::Args)]
pub(super) struct ListModels {
    /// Print the full cards, as GET /v1/models does
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    folder: ModelFolder,
}

impl ListModels {
    pub fn run(self) -> Result<()> {
        let catalog = self.folder.catalog()?;
        if self.json {
            return terminal::print(&(serde_json::to_string_pretty(&Models::from(&catalog))? + "\n"));
        }
        let width = catalog.models().iter().map(|model| model.card.name.len()).max().unwrap_or(0);
        catalog.models().iter().try_for_each(|model| {
            let (card, version) = (&model.card, &model.version);
            let description = card.description.replace(char::is_control, " ");
            terminal::print(&format!("{:width$}  {}  {version}  {description}\n", card.name, card.modality))
        })
    }
}

#[derive(clap::Args)]
pub(super) struct Completions {
    /// The shell that the script is for
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, mut command: clap::Command) -> Result<()> {
        // By way of memory, because the generator panics if its reader leaves.
        let (name, mut script) = (command.get_name().to_owned(), Vec::new());
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        terminal::print(&String::from_utf8(script)?)
    }
}
