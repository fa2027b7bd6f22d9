//! Trains generators and exports them to ONNX.

use clap::Parser;
use ridgesmith::train::Cli;

fn main() -> anyhow::Result<()> {
    Cli::parse().run()
}
