//! The process's surroundings: logs, progress, standard output and signals.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::SubscriberBuilder;
use tracing_subscriber::fmt::format::{DefaultFields, Format};

/// Logs to standard error, at the levels that `RUST_LOG` names. Without it, a `quiet` command tells a pipe or
/// a file only of trouble.
pub(super) fn start_logging(quiet: bool) {
    let level = if quiet && !io::stderr().is_terminal() { LevelFilter::WARN } else { LevelFilter::INFO };
    logs(level).with_writer(io::stderr).init();
}

/// The settings of every command's log.
pub(super) fn logs(level: LevelFilter) -> SubscriberBuilder<DefaultFields, Format, EnvFilter> {
    let filter = EnvFilter::builder().with_default_directive(level.into()).from_env_lossy();
    tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_ansi(io::stderr().is_terminal())
}

/// A bar on standard error, which draws nothing unless that is a terminal.
pub(super) fn progress(total: u64, unit: &'static str) -> ProgressBar {
    let template = "{wide_bar} {human_pos}/{human_len} {msg}, {per_sec:0}, {eta} left";
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    ProgressBar::new(total).with_style(style).with_message(unit).with_finish(ProgressFinish::AndClear)
}

/// Writes to standard output. A reader that leaves early, as `head` does, is no error.
pub(super) fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Takes over Ctrl-C and SIGTERM from now on, and completes when one arrives.
#[cfg(unix)]
pub(super) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Takes over Ctrl-C from now on, and completes when it arrives.
#[cfg(windows)]
pub(super) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
