//! The `ridgesmith` command line.
//!
//! Results go to standard output, and logs and progress to standard error. The exit code is 0 on success,
//! 2 for a wrong option and 1 for any other failure.

mod backend;
mod enhance;
mod evaluate;
mod examples;
mod generate;
mod info;
mod output;
mod prepare;
mod serve;
mod server_log;
mod terminal;
mod workplace;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

pub use prepare::PrepareOptions;

use crate::generate::OptionError;

/// The code that clap exits with for a flag that it cannot parse.
const USAGE: u8 = 2;

/// A mistake in what the user asked for, which no flag's name points to.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// Synthetic fingerprints and contactless fingerphotos, over HTTP or straight to files.
#[derive(Parser)]
#[command(version, after_help = examples::ALL)]
enum Command {
    /// Serve the HTTP API
    #[command(after_help = examples::SERVE)]
    Serve(serve::Serve),
    /// Write a dataset to a folder or a zip, without a server
    #[command(after_help = examples::GENERATE)]
    Generate(Box<generate::Generate>),
    /// Process your own fingertip photos
    #[command(after_help = examples::ENHANCE)]
    Enhance(enhance::Enhance),
    /// Measure how realistic, private and varied a set of images is
    #[command(after_help = examples::EVALUATE)]
    Evaluate(Box<evaluate::Evaluate>),
    /// Fetch ONNX Runtime ahead of time, and print the path of its library
    #[command(after_help = examples::SETUP)]
    Setup(info::Setup),
    /// List the models
    #[command(after_help = examples::MODELS)]
    Models(info::ListModels),
    /// Print the OpenAPI spec
    #[command(after_help = examples::OPENAPI)]
    Openapi,
    /// Print a script that makes a shell complete commands, flags and their values
    #[command(after_help = examples::COMPLETIONS)]
    Completions(info::Completions),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let matches = Command::command().get_matches();
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (_, flags) = matches.subcommand().expect("clap requires one");
    // The server sets up its own log.
    if !matches!(command, Command::Serve(_)) {
        terminal::start_logging(matches!(command, Command::Generate(_)));
    }
    let outcome = match command {
        Command::Serve(serve) => serve.run(),
        Command::Generate(generate) => generate.run(flags),
        Command::Enhance(enhance) => enhance.run(),
        Command::Evaluate(evaluate) => evaluate.run(),
        Command::Setup(setup) => setup.run(),
        Command::Models(models) => models.run(),
        Command::Openapi => terminal::print(&crate::server::spec()),
        Command::Completions(completions) => completions.run(Command::command()),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if let Some(OptionError { field, reason, .. }) = error.downcast_ref() {
        eprintln!("error: --{}: {reason}", field.replace('_', "-"));
        return USAGE.into();
    }
    eprintln!("error: {error:#}");
    if error.is::<Usage>() { USAGE.into() } else { ExitCode::FAILURE }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let all = Command::command();
        for command in all.get_subcommands().chain([&all]) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = help.lines().filter(|line| line.starts_with("  ridgesmith ")).collect();
            assert!(!examples.is_empty(), "{}", command.get_name());
            for example in examples {
                let words = example.split_whitespace().take_while(|word| !word.starts_with(['>', '(']));
                assert!(Command::try_parse_from(words).is_ok(), "{example}");
            }
        }
    }
}
