//! Progress with the time left: a bar on a terminal, and a log line now and then elsewhere.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

/// Often enough to show life, and seldom enough for the log of a job that runs for days.
const LOG_INTERVAL: Duration = Duration::from_secs(15);
const BAR: &str = "{prefix} {pos}/{len} {wide_bar} {eta} left {msg}";

/// The progress of one job.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    logged: Instant,
}

impl Progress {
    /// A job of `total` units, each called `unit`, of which `done` are done already.
    pub fn new(unit: &'static str, done: u64, total: u64) -> Progress {
        let style = ProgressStyle::with_template(BAR).expect("a valid template");
        let bar = ProgressBar::new(total).with_style(style).with_prefix(unit).with_position(done);
        bar.reset_eta();
        Progress { bar, logged: Instant::now() }
    }

    /// Counts one more unit as done.
    pub fn advance(&mut self) {
        let bar = &self.bar;
        bar.inc(1);
        if bar.is_hidden() && self.logged.elapsed() >= LOG_INTERVAL {
            let (done, total, left) = (bar.position(), bar.length().unwrap_or(0), HumanDuration(bar.eta()));
            tracing::info!("{} {done}/{total}, {left} left {}", bar.prefix(), bar.message());
            self.logged = Instant::now();
        }
    }

    /// Sets the text that follows the time left.
    pub fn describe(&self, text: String) {
        self.bar.set_message(text);
    }

    /// Logs a warning without tearing the bar.
    pub fn warn(&self, text: &str) {
        self.bar.suspend(|| tracing::warn!("{text}"));
    }
}
