//! `ridgesmith serve`.

use std::net::TcpListener;

use anyhow::{Context, Result};

use super::backend::Backend;
use super::terminal;
use crate::generate::SampleCache;
use crate::server;

#[derive(clap::Args)]
pub(super) struct Serve {
    /// The address to listen on
    #[arg(long, env = "RIDGESMITH_HOST", default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on. 0 takes a free one, which the log names
    #[arg(long, env = "RIDGESMITH_PORT", default_value_t = 8080)]
    port: u16,
    /// Megabytes of finished images to keep for repeated requests
    #[arg(long, env = "RIDGESMITH_CACHE_MB", default_value_t = 64, value_name = "MB")]
    cache_mb: u32,
    #[command(flatten)]
    backend: Backend,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let catalog = self.backend.folder.catalog()?;
        // Bound first, so that a busy port is reported before anything is fetched.
        let listener = TcpListener::bind((self.host.as_str(), self.port))
            .with_context(|| format!("cannot listen on {} port {}", self.host, self.port))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        if !address.ip().is_loopback() {
            tracing::warn!("anyone who can reach {address} can use this server");
        }
        let engine = self.backend.start(catalog)?;
        let cache = SampleCache::new(u64::from(self.cache_mb) * 1_000_000);
        tokio::runtime::Runtime::new()?.block_on(async {
            let stop = terminal::stop_signal()?;
            tracing::info!(device = %engine.device(), workers = engine.workers(), "listening on http://{address}");
            Ok(server::serve(listener.try_into()?, engine.clone(), cache, stop).await?)
        })
    }
}
