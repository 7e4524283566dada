//! The program's handle on the inspector.

use std::fmt;
use std::io::{Write, stdout};
use std::net::{Ipv4Addr, SocketAddr};
use std::ops::Range;
use std::sync::Arc;

use hfsm_core::{Chart, Machine};

use crate::registry::Registry;
use crate::server::{Server, StartError};
use crate::{CrowdProbe, Probe};

/// A restarted program gets the same port again, so that an open page can reconnect.
const DEFAULT_PORTS: Range<u16> = 7357..7373;

/// A web server, on a thread of its own, that shows the machines attached to it.
///
/// Clones share the server. It stops when the last clone and the last probe have been dropped.
#[derive(Clone)]
pub struct Inspector {
    pub(crate) registry: Arc<Registry>,
    server: Arc<Server>,
}

impl Inspector {
    /// Listens on 127.0.0.1, on the first free port from 7357 to 7372, and prints the URL on stdout.
    pub fn start() -> Result<Self, StartError> {
        Self::start_on_any(&Vec::from_iter(
            DEFAULT_PORTS.map(|port| (Ipv4Addr::LOCALHOST, port).into()),
        ))
    }

    /// Listens on `address`, and prints the URL on stdout. The port 0 picks a free one.
    ///
    /// There is no password: whoever can connect to `address` can read the machines and pause the program.
    pub fn start_at(address: impl Into<SocketAddr>) -> Result<Self, StartError> {
        Self::start_on_any(&[address.into()])
    }

    fn start_on_any(addresses: &[SocketAddr]) -> Result<Self, StartError> {
        let registry = Arc::new(Registry::new());
        let server = Arc::new(Server::start(addresses, Arc::clone(&registry))?);
        let inspector = Self { registry, server };
        // A program without a console can still be inspected.
        let _ = writeln!(stdout(), "hfsm inspector: {}", inspector.url());
        Ok(inspector)
    }

    /// The address on which the server listens.
    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    /// The URL to open in a browser on this computer.
    pub fn url(&self) -> String {
        match self.address() {
            address if address.ip().is_unspecified() => {
                format!("http://localhost:{}/", address.port())
            }
            address => format!("http://{address}/"),
        }
    }

    /// Lists `machine` as `name`, until it is dropped.
    pub fn attach<D: Chart>(
        &self,
        name: impl Into<String>,
        machine: Machine<D>,
    ) -> Machine<D, Probe> {
        let probe = self.create_probe(name, &machine);
        machine.observed_by(probe)
    }

    /// The observer that lists `machine` as `name`, for pairing with another. It must become a part of
    /// that machine's observer before the machine is called again.
    pub fn create_probe<D: Chart, O>(
        &self,
        name: impl Into<String>,
        machine: &Machine<D, O>,
    ) -> Probe {
        Probe::new(self, name.into(), machine)
    }

    /// Lists a crowd as `name`, until the result is dropped. Call its [`update`](CrowdProbe::update) in
    /// each frame.
    pub fn create_crowd_probe(&self, name: impl Into<String>) -> CrowdProbe {
        CrowdProbe::new(self, name.into())
    }

    /// Returns `true` if the program should skip this frame, because of a breakpoint or the Pause button.
    /// It never blocks.
    ///
    /// Call it once in each frame: the Step button makes it return `false` once. A pause ends when no
    /// browser has been connected for five seconds.
    pub fn should_pause(&self) -> bool {
        self.registry.control.lock().should_pause(std::time::Instant::now())
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").field("address", &self.address()).finish_non_exhaustive()
    }
}
