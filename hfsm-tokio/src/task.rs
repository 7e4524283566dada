//! Futures that run while a state is active.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinError};

/// An event from a task.
pub(crate) struct TaskMessage<E> {
    event: E,
    is_cancelled: Arc<AtomicBool>,
}

impl<E> TaskMessage<E> {
    /// `None` if the task has been cancelled since it sent this.
    pub fn into_event(self) -> Option<E> {
        (!self.is_cancelled.load(Ordering::Relaxed)).then_some(self.event)
    }
}

/// Spawns futures whose results come back to the machine as events. Keep it in the context.
pub struct Tasks<E>(pub(crate) mpsc::Sender<TaskMessage<E>>);

/// A running future. Dropping this cancels it, and none of its events is delivered from then on, so a
/// state that holds it as its data cancels it on exit.
#[derive(Debug)]
#[must_use = "dropping a `Task` cancels its future; keep it as the state's data"]
pub struct Task {
    /// The future, and the task that forwards its result.
    abort_handles: [AbortHandle; 2],
    is_cancelled: Arc<AtomicBool>,
}

/// Lets a running future send events before its result.
pub struct TaskSender<E> {
    mailbox: mpsc::Sender<TaskMessage<E>>,
    is_cancelled: Arc<AtomicBool>,
}

impl<E: Send + 'static> Tasks<E> {
    /// Runs `future`, and sends the machine its result, its error or, through `From`, its panic.
    pub fn spawn(&self, future: impl Future<Output = Result<E, E>> + Send + 'static) -> Task
    where
        E: From<JoinError>,
    {
        self.spawn_with(|_| future, E::from)
    }

    /// The general form of [`spawn`](Self::spawn). The future gets a sender for events before its result,
    /// and `convert_panic` makes the event for its panic.
    pub fn spawn_with<F>(
        &self,
        create_future: impl FnOnce(TaskSender<E>) -> F,
        convert_panic: impl FnOnce(JoinError) -> E + Send + 'static,
    ) -> Task
    where
        F: Future<Output = Result<E, E>> + Send + 'static,
    {
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let create_sender =
            || TaskSender { mailbox: self.0.clone(), is_cancelled: is_cancelled.clone() };
        let (future, sender) = (tokio::spawn(create_future(create_sender())), create_sender());
        let abort_future = future.abort_handle();
        let forwarder = tokio::spawn(async move {
            match future.await {
                Ok(Ok(event) | Err(event)) => sender.send(event).await,
                Err(error) if error.is_panic() => sender.send(convert_panic(error)).await,
                Err(_) => {}
            }
        });
        Task { abort_handles: [abort_future, forwarder.abort_handle()], is_cancelled }
    }
}

impl<E> TaskSender<E> {
    /// Sends `event`, waiting for room in the mailbox. It is dropped if the task is cancelled first.
    pub async fn send(&self, event: E) {
        // The mailbox closes only after the runner has exited every state.
        _ = self.mailbox.send(TaskMessage { event, is_cancelled: self.is_cancelled.clone() }).await;
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        self.abort_handles.iter().for_each(AbortHandle::abort);
    }
}

impl<E> Clone for Tasks<E> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<E> fmt::Debug for Tasks<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tasks").finish_non_exhaustive()
    }
}

impl<E> fmt::Debug for TaskSender<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskSender").finish_non_exhaustive()
    }
}
