//! The server's log. Lines go out from a thread of their own, so that a pipe that nobody reads, or a full
//! disk, loses lines and does not stop the server.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use super::terminal;

/// Lines that may wait for a slow reader. Further ones are dropped.
const WAITING_LINES: usize = 1024;
/// How long the last lines may hold up the exit.
const LAST_LINES: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum LogFormat {
    /// Lines for people
    Text,
    /// One JSON object on each line
    Json,
}

/// The running log. Dropping it lets the waiting lines out.
pub(super) struct ServerLog {
    lines: Arc<Lines>,
    /// Closed when the thread ends.
    ended: Receiver<()>,
}

/// The way to the thread, which ends at `None`.
struct Lines(SyncSender<Option<Vec<u8>>>);

impl ServerLog {
    /// Takes over this process's log, panics included.
    pub fn start(format: LogFormat) -> ServerLog {
        let ((lines, waiting), (running, ended)) = (sync_channel(WAITING_LINES), sync_channel(0));
        let lines = Arc::new(Lines(lines));
        std::thread::spawn(move || {
            waiting.iter().map_while(|line| line).for_each(|line| _ = io::stderr().write_all(&line));
            drop(running);
        });
        let logs = terminal::logs(tracing::Level::INFO.into()).with_writer(lines.clone());
        match format {
            LogFormat::Text => logs.init(),
            LogFormat::Json => logs.with_ansi(false).json().flatten_event(true).with_span_list(false).init(),
        }
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        ServerLog { lines, ended }
    }
}

impl Drop for ServerLog {
    fn drop(&mut self) {
        self.lines.0.try_send(None).ok();
        self.ended.recv_timeout(LAST_LINES).ok();
    }
}

/// `tracing` writes each line in one piece.
impl Write for &Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.try_send(Some(line.into())).ok();
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
