//! Accepting connections, timing out those that stall, and draining them at the end.

use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::{Sleep, sleep, timeout};
use tokio_util::sync::CancellationToken;

/// Open connections. As many again can wait in the system's backlog.
pub const MAX_CONNECTIONS: usize = 4096;
/// The most that a connection buffers each way, and so the limit on a request's head.
const BUFFER_BYTES: usize = 64 << 10;
/// How long a client that has had its last answer may be silent before it is taken to have finished sending.
const LINGER: Duration = Duration::from_secs(2);

/// Serves connections.
#[derive(Clone)]
pub(super) struct Connections {
    pub router: Router,
    /// How long a client may take over a request's head, or without reading.
    pub timeout: Duration,
    pub stopping: CancellationToken,
}

impl Connections {
    /// Serves until it is told to stop, and then until the responses under way have ended or `drain` is up.
    pub async fn serve(self, mut listener: TcpListener, drain: Duration) {
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        let (mut running, mut late) = (JoinSet::new(), JoinSet::new());
        self.stopping.run_until_cancelled(self.accept(&mut listener, &places, &mut running)).await;
        // The port stays open meanwhile, so that a probe is told why the server is not ready.
        tokio::select! {
            _ = timeout(drain, async { while running.join_next().await.is_some() {} }) => {}
            () = self.accept(&mut listener, &places, &mut late) => {}
        }
        if !running.is_empty() {
            tracing::warn!(connections = running.len(), "cutting off what has not finished");
        }
        tokio::join!(running.shutdown(), late.shutdown());
    }

    /// Adds a task for each connection, for ever.
    async fn accept(&self, listener: &mut TcpListener, places: &Arc<Semaphore>, tasks: &mut JoinSet<()>) {
        while let Ok(place) = places.clone().acquire_owned().await {
            let (stream, _) = Listener::accept(listener).await;
            while tasks.try_join_next().is_some() {}
            tasks.spawn(self.clone().converse(stream, place, self.stopping.is_cancelled()));
        }
    }

    /// Answers one connection's requests. One that came too late gets a single answer.
    async fn converse(self, mut stream: TcpStream, place: OwnedSemaphorePermit, is_late: bool) {
        // Nagle's algorithm would hold the end of a streamed response back for tens of milliseconds.
        stream.set_nodelay(true).ok();
        let outcome = {
            let socket =
                TokioIo::new(Impatient { stream: &mut stream, timeout: self.timeout, stalled: None });
            let mut connection = pin!(
                http1::Builder::new()
                    .timer(TokioTimer::new())
                    .header_read_timeout(self.timeout)
                    .max_buf_size(BUFFER_BYTES)
                    .keep_alive(!is_late)
                    .serve_connection(socket, TowerToHyperService::new(self.router))
            );
            tokio::select! {
                outcome = &mut connection => outcome,
                () = self.stopping.cancelled(), if !is_late => {
                    connection.as_mut().graceful_shutdown();
                    connection.await
                }
            }
        };
        match outcome {
            // A head that is malformed or too long has had its answer.
            Err(cause) if !cause.is_parse() => tracing::debug!("a connection broke: {cause}"),
            _ => _ = tokio::spawn(timeout(self.timeout, linger(stream, place))),
        }
    }
}

/// Discards what a client still sends. Closing on an unread body would reset the connection, and a client
/// that reads only after it has sent would never see why it was refused.
async fn linger(mut stream: TcpStream, _place: OwnedSemaphorePermit) {
    stream.shutdown().await.ok();
    let mut discarded = vec![0; BUFFER_BYTES];
    while let Ok(Ok(1..)) = timeout(LINGER, stream.read(&mut discarded)).await {}
}

/// A socket whose writes fail once the reader has made no room for too long.
struct Impatient<'a> {
    stream: &'a mut TcpStream,
    timeout: Duration,
    /// Runs from the first write that had to wait.
    stalled: Option<Pin<Box<Sleep>>>,
}

impl AsyncRead for Impatient<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Impatient<'_> {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        pieces: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, pieces);
        if written.is_ready() {
            self.stalled = None;
            return written;
        }
        let timeout = self.timeout;
        ready!(self.stalled.get_or_insert_with(|| Box::pin(sleep(timeout))).as_mut().poll(context));
        tracing::info!("cutting off a client that has read too little for {} s", timeout.as_secs());
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
