//! The HTTP server, and its thread.

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, io};

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use hfsm_core::ReplayPage;
use tokio::sync::oneshot;

use crate::access::refuse_other_origins;
use crate::protocol::{Command, Poll, Status};
use crate::registry::Registry;

/// The server paces the polls, because a browser throttles the timers of a page that is not visible.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

const SCRIPT: &str = concat!(
    include_str!("page/protocol.js"),
    include_str!("page/recording.js"),
    include_str!("page/listing.js"),
    include_str!("page/breakpoints.js"),
    include_str!("page/inspector.js"),
);

/// Why an [`Inspector`](crate::Inspector) could not start.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// No address could be bound.
    #[error(
        "the inspector cannot listen on {address}: {source}; pass another address to `Inspector::start_at`"
    )]
    Bind {
        /// The last address that was tried.
        address: SocketAddr,
        /// Why that one failed.
        source: io::Error,
    },
    /// The server's thread or event loop could not be created.
    #[error("the inspector cannot start its server: {0}")]
    Server(#[from] io::Error),
}

/// The message, because this is what `unwrap` and a failing `main` print.
impl fmt::Debug for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Dropping it closes the port and all connections.
pub struct Server {
    pub address: SocketAddr,
    /// The thread ends when the sender is dropped.
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Listens on the first of `addresses` that is free. There must be at least one.
    pub fn start(addresses: &[SocketAddr], registry: Arc<Registry>) -> Result<Self, StartError> {
        let listener = TcpListener::bind(addresses).map_err(|source| StartError::Bind {
            address: addresses[addresses.len() - 1],
            source,
        })?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _context = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        runtime.spawn(axum::serve(listener, create_router(registry)).into_future());
        let (sender, receiver) = oneshot::channel();
        let thread = thread::Builder::new().name("hfsm-inspect".into()).spawn(move || {
            let _ = runtime.block_on(receiver);
        })?;
        Ok(Self { address, thread: Some((sender, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            // A panic on that thread has been printed, and must not become one of the program.
            let _ = thread.join();
        }
    }
}

fn create_router(registry: Arc<Registry>) -> Router {
    let page = ReplayPage::with_script(include_str!("page/panels.html"), SCRIPT);
    Router::new()
        .route("/", get(Html(page.into_html())))
        // The page puts its own copy of the recording in place of the `null`.
        .route("/template", get(Html(ReplayPage::from_json("null").into_html())))
        .route("/poll", post(handle_poll))
        .route("/command", post(handle_command))
        .layer(middleware::from_fn(refuse_other_origins))
        .with_state(registry)
}

async fn handle_poll(
    State(registry): State<Arc<Registry>>,
    Json(poll): Json<Poll>,
) -> Json<Status> {
    tokio::time::sleep(POLL_INTERVAL).await;
    Json(poll.create_status(&registry))
}

async fn handle_command(
    State(registry): State<Arc<Registry>>,
    Json(command): Json<Command>,
) -> Result<(), (StatusCode, String)> {
    command.execute(&registry).map_err(|message| (StatusCode::NOT_FOUND, message))
}
