//! How other tasks reach a running machine.

use std::fmt;

use hfsm_core::{Chart, Definition, Error, EventOf, Named, StateId};
use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, oneshot, watch};

/// An event from a handle, and where its result goes if the sender waits for it.
pub(crate) struct Message<E> {
    pub event: E,
    pub reply: Option<oneshot::Sender<Result<bool, SendError<E>>>>,
}

/// Sends events to a running machine, and watches its states. Dropping the last clone lets the machine
/// handle what is in its mailbox, and then exits every state.
pub struct Handle<D: Chart> {
    pub(crate) mailbox: mpsc::Sender<Message<EventOf<D>>>,
    pub(crate) states: watch::Receiver<Vec<D::Name>>,
    /// Unlike `states`, these include the states of a derived chart that have no variant.
    pub(crate) state_ids: watch::Receiver<Vec<StateId>>,
    pub(crate) chart: D::Definition,
}

/// Why [`Handle::wait_until`] returned without its state.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WaitError {
    /// The chart has no state of this name, or several sub-charts have.
    #[error("cannot wait for `{0}`, which is not the name of a state")]
    UnknownState(Box<str>),
    /// The runner ended before the state of this name was seen active.
    #[error("the machine stopped while a task waited for `{0}`")]
    Stopped(Box<str>),
}

/// Why an event had no result, or a bad one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SendError<E> {
    /// The runner has ended, and did not handle this event.
    #[error("the machine has stopped, so it did not handle the event")]
    Stopped(E),
    /// The mailbox had no room for this event.
    #[error(
        "the machine's mailbox is full; call `send`, which waits, or raise `Runner::mailbox_capacity`"
    )]
    Full(E),
    /// The runner has panicked or was aborted before it replied.
    #[error("the machine's task panicked or was aborted before it replied")]
    Aborted,
    /// The machine's call failed.
    #[error("{error}")]
    Failed {
        /// What the call returned.
        error: Error,
        /// The hook's own error, if `error` is [`Error::HookFailed`].
        failure: Option<E>,
    },
}

impl<D: Chart> Handle<D> {
    /// Sends `event`, waiting for room in the mailbox, and returns whether an edge took or deferred it.
    pub async fn send(&self, event: EventOf<D>) -> Result<bool, SendError<EventOf<D>>> {
        let (reply, result) = oneshot::channel();
        let message = Message { event, reply: Some(reply) };
        self.mailbox.send(message).await.map_err(|error| SendError::Stopped(error.0.event))?;
        result.await.unwrap_or(Err(SendError::Aborted))
    }

    /// Puts `event` in the mailbox without waiting. An error that it causes has no sender to go to, and
    /// so [ends the runner](crate::Runner::on_error).
    pub fn try_send(&self, event: EventOf<D>) -> Result<(), SendError<EventOf<D>>> {
        self.mailbox.try_send(Message { event, reply: None }).map_err(|error| match error {
            TrySendError::Full(message) => SendError::Full(message.event),
            TrySendError::Closed(message) => SendError::Stopped(message.event),
        })
    }

    /// The active states in document order, updated when they change. A slow receiver sees only the
    /// latest, and does not keep the machine running.
    pub fn watch(&self) -> watch::Receiver<Vec<D::Name>> {
        self.states.clone()
    }

    /// Waits until `state` is active, or is the final state in which the machine has finished. It can miss
    /// a state that is left before this task runs again.
    pub async fn wait_until(&self, state: impl Named) -> Result<(), WaitError> {
        let name = Box::from(state.name());
        let Some(id) = self.chart.outline().find(state) else {
            return Err(WaitError::UnknownState(name));
        };
        let mut state_ids = self.state_ids.clone();
        let is_active = state_ids.wait_for(|ids| ids.contains(&id)).await.is_ok();
        is_active.ok_or(WaitError::Stopped(name))
    }
}

impl<D: Chart> Clone for Handle<D> {
    fn clone(&self) -> Self {
        Self {
            mailbox: self.mailbox.clone(),
            states: self.states.clone(),
            state_ids: self.state_ids.clone(),
            chart: self.chart.clone(),
        }
    }
}

impl<D: Chart> fmt::Debug for Handle<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").field("states", &*self.states.borrow()).finish_non_exhaustive()
    }
}
