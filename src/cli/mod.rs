//! The `ridgesmith` command line.
//!
//! Results go to standard output, and logs and progress to standard error. The exit code is 0 on success,
//! 2 for a wrong option and 1 for any other failure.

mod backend;
mod enhance;
mod generate;
mod info;
mod output;
mod prepare;
mod serve;
mod server_log;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

pub use prepare::PrepareOptions;

use crate::generate::OptionError;

/// The code that clap exits with for a flag that it cannot parse.
const USAGE: u8 = 2;

/// Synthetic fingerprints and contactless fingerphotos, over HTTP or straight to files.
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples:
  ridgesmith serve
  ridgesmith generate fingerprints --seed 1 --count 100 --impressions 2 --size 512 --out prints
  ridgesmith generate fingerphotos --seed 1 --count 10 --fingers all --out photos.zip
  ridgesmith enhance my-photos --rescale --out enhanced"
)]
enum Command {
    /// Serve the HTTP API
    Serve(serve::Serve),
    /// Write a dataset to a folder or a zip, without a server
    Generate(Box<generate::Generate>),
    /// Process your own fingertip photos
    Enhance(enhance::Enhance),
    /// Fetch ONNX Runtime ahead of time, and print the path of its library
    Setup(info::Setup),
    /// List the models
    Models(info::ListModels),
    /// Print the OpenAPI spec
    Openapi,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = Command::parse();
    // The server sets up its own log.
    if !matches!(command, Command::Serve(_)) {
        terminal::start_logging();
    }
    let outcome = match command {
        Command::Serve(serve) => serve.run(),
        Command::Generate(generate) => generate.run(),
        Command::Enhance(enhance) => enhance.run(),
        Command::Setup(setup) => setup.run(),
        Command::Models(models) => models.run(),
        Command::Openapi => terminal::print(&crate::server::spec()),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if let Some(OptionError { field, reason, .. }) = error.downcast_ref() {
        eprintln!("error: --{}: {reason}", field.replace('_', "-"));
        return USAGE.into();
    }
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
