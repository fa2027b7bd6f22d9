//! `ridgesmith serve`.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use clap::value_parser;

use super::backend::{Backend, ModelFolder};
use super::server_log::{LogFormat, ServerLog};
use super::terminal;
use crate::formats::MAX_PIXELS;
use crate::generate::{Engine, OptionError, SampleCache};
use crate::server::{self, Access, ApiKey, Guard, Origin, Settings};

const MILLION: u64 = 1_000_000;

#[derive(clap::Args)]
pub(super) struct Serve {
    /// The address to listen on. Any but loopback needs --api-key or --allow-anonymous
    #[arg(long, env = "RIDGESMITH_HOST", default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on. 0 takes a free one, which the log names
    #[arg(long, env = "RIDGESMITH_PORT", default_value_t = 8080)]
    port: u16,
    #[command(flatten)]
    backend: Backend,
    /// The form of the log on standard error
    #[arg(
        long,
        env = "RIDGESMITH_LOG_FORMAT",
        default_value = "text",
        ignore_case = true,
        value_name = "FORMAT"
    )]
    log_format: LogFormat,

    /// The key that clients must send as `Authorization: Bearer KEY`. Prefer the variable, which other
    /// users of the machine cannot see
    #[arg(long, env = "RIDGESMITH_API_KEY", hide_env_values = true, allow_hyphen_values = true)]
    #[arg(value_name = "KEY", help_heading = "Access")]
    api_key: Option<String>,
    /// Serve whoever can reach the address, without a key
    #[arg(long, env = "RIDGESMITH_ALLOW_ANONYMOUS", value_parser = BoolishValueParser::new(), help_heading = "Access")]
    allow_anonymous: bool,
    /// Sites whose pages may call the API, such as `https://app.example.org`, with commas between them
    #[arg(
        long,
        env = "RIDGESMITH_CORS_ORIGIN",
        value_delimiter = ',',
        value_name = "ORIGIN",
        help_heading = "Access"
    )]
    cors_origin: Vec<Origin>,

    /// Megabytes of finished images to keep for repeated requests
    #[arg(
        long,
        env = "RIDGESMITH_CACHE_MB",
        default_value_t = 32,
        value_name = "MB",
        help_heading = "Limits"
    )]
    cache_mb: u32,
    /// The work that each lane holds before it answers 429. Default: 24 for each worker
    #[arg(long, env = "RIDGESMITH_LANE_MEGAPIXELS", value_parser = value_parser!(u32).range(1..))]
    #[arg(value_name = "N", help_heading = "Limits")]
    lane_megapixels: Option<u32>,
    /// The largest photo that /v1/enhance takes. It needs 11 to 16 MB for each megapixel
    #[arg(long, env = "RIDGESMITH_UPLOAD_MEGAPIXELS", default_value_t = MAX_PIXELS / MILLION)]
    #[arg(value_parser = value_parser!(u64).range(1..=MAX_PIXELS / MILLION), value_name = "N", help_heading = "Limits")]
    upload_megapixels: u64,
    /// How long a client may take to send a request's head or body, or to read more of a response
    #[arg(long, env = "RIDGESMITH_TIMEOUT", default_value_t = server::BODY_TIMEOUT.as_secs() as u32)]
    #[arg(value_parser = value_parser!(u32).range(1..), value_name = "SECONDS", help_heading = "Limits")]
    timeout: u32,
    /// How long running responses may take to finish after SIGTERM or Ctrl-C
    #[arg(
        long,
        env = "RIDGESMITH_DRAIN",
        default_value_t = 10,
        value_name = "SECONDS",
        help_heading = "Limits"
    )]
    drain: u32,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let _log = ServerLog::start(self.log_format);
        // Bound first, so that a busy port is reported before anything is fetched.
        let listener =
            self.listen().with_context(|| format!("cannot listen on {} port {}", self.host, self.port))?;
        let address = listener.local_addr()?;
        let settings = Settings {
            access: Access { guard: self.guard(address)?, origins: self.cors_origin },
            cache: SampleCache::new(u64::from(self.cache_mb) * MILLION),
            upload_pixels: self.upload_megapixels * MILLION,
            timeout: Duration::from_secs(self.timeout.into()),
            drain: Duration::from_secs(self.drain.into()),
        };
        let engine = self.backend.start(self.backend.folder.catalog()?)?;
        if let Some(megapixels) = self.lane_megapixels {
            engine.admission().set_room(u64::from(megapixels) * MILLION);
        }

        let runtime = tokio::runtime::Runtime::new()?;
        let outcome = runtime.block_on(async {
            let stop = terminal::stop_signal()?;
            let reloads = tokio::spawn(reload_on_hangup(engine.clone(), self.backend.folder)?);
            let device = engine.device();
            tracing::info!(%device, workers = engine.workers(), "listening on http://{address}");
            let outcome = server::serve(listener.try_into()?, engine.clone(), settings, stop).await;
            // A reload that is under way ends first, so that nothing is inside ONNX Runtime at the exit.
            reloads.abort();
            reloads.await.ok();
            outcome.with_context(|| format!("the device {device} has stopped working"))
        });
        // An upload that was cut off may still be worked on, and nobody waits for it.
        runtime.shutdown_background();
        outcome
    }

    fn listen(&self) -> io::Result<TcpListener> {
        let listener = TcpListener::bind((self.host.trim(), self.port))?;
        // With the usual backlog of 128, a burst of clients would make a probe's connection wait a second.
        socket2::SockRef::from(&listener).listen(server::MAX_CONNECTIONS as i32)?;
        listener.set_nonblocking(true)?;
        Ok(listener)
    }

    fn guard(&self, address: SocketAddr) -> Result<Guard, OptionError> {
        // The key is checked here because clap would print a value that it refuses.
        let unusable =
            || OptionError::new("api_key", "must be ASCII letters, digits or punctuation, and not empty");
        match &self.api_key {
            Some(key) => ApiKey::new(key).map(Guard::Key).ok_or_else(unusable),
            None if self.allow_anonymous => {
                tracing::warn!("anyone who can reach {address} can use this server");
                Ok(Guard::Waived)
            }
            None if address.ip().to_canonical().is_loopback() => Ok(Guard::Loopback),
            None => Err(OptionError::new(
                "host",
                format!(
                    "other machines can reach {}: set --api-key or RIDGESMITH_API_KEY, or waive the key with --allow-anonymous",
                    self.host
                ),
            )),
        }
    }
}

/// Takes over SIGHUP from now on, and reads the models again at each one.
#[cfg(unix)]
fn reload_on_hangup(engine: Arc<Engine>, folder: ModelFolder) -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut hangups = signal(SignalKind::hangup())?;
    Ok(async move {
        while hangups.recv().await.is_some() {
            match tokio::task::block_in_place(|| anyhow::Ok(engine.replace_catalog(folder.catalog()?)?)) {
                Ok(()) => tracing::info!(models = ?engine.catalog().models(), "reloaded the models"),
                Err(cause) => tracing::error!("keeping the models as they were: {cause:#}"),
            }
        }
    })
}

#[cfg(not(unix))]
fn reload_on_hangup(_: Arc<Engine>, _: ModelFolder) -> io::Result<impl Future<Output = ()>> {
    Ok(async {})
}
