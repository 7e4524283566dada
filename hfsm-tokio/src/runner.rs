//! The task that drives a machine.

use std::fmt;
use std::time::Duration;

use hfsm_core::{Chart, Error, Machine, Observer, Own, StateId, Status};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use crate::handle::{Handle, Message, SendError};
use crate::task::{TaskMessage, Tasks};

const DEFAULT_MAILBOX_CAPACITY: usize = 64;

type ErrorHandler = Box<dyn FnMut(Error) -> Result<(), Error> + Send>;

/// A machine that is about to run as a task.
///
/// It wakes for an event or at the machine's next deadline. Each time it first ticks the machine by the
/// time that has passed, and then sends the event.
pub struct Runner<D: Chart, O = ()> {
    machine: Machine<D, O>,
    mailbox_capacity: usize,
    handle_error: ErrorHandler,
}

/// Why the runner has woken.
enum Wakeup<E> {
    Deadline,
    Message(Message<E>),
    TaskMessage(TaskMessage<E>),
}

impl<D: Chart, O> Runner<D, O> {
    /// A runner for `machine`, which may have started already.
    pub fn new(machine: Machine<D, O>) -> Self {
        Self { machine, mailbox_capacity: DEFAULT_MAILBOX_CAPACITY, handle_error: Box::new(Err) }
    }

    /// Sets how many events of handles, and how many of tasks, may wait. The default is 64.
    ///
    /// # Panics
    ///
    /// If `mailbox_capacity` is zero.
    #[must_use]
    pub fn mailbox_capacity(self, mailbox_capacity: usize) -> Self {
        assert!(mailbox_capacity > 0, "`mailbox_capacity` must be at least 1");
        Self { mailbox_capacity, ..self }
    }

    /// Passes `handler` each error that no sender waits for, such as one in a timer's action. The runner
    /// continues if it returns `Ok`. By default such an error exits every state and ends the runner.
    #[must_use]
    pub fn on_error(
        self,
        handler: impl FnMut(Error) -> Result<(), Error> + Send + 'static,
    ) -> Self {
        Self { handle_error: Box::new(handler), ..self }
    }
}

impl<D, T, E, O> Runner<D, O>
where
    D: Chart<Context = Own<T, E>, Name: Send + Sync>,
    T: Send + 'static,
    E: fmt::Debug + Send + Sync + 'static,
    O: Observer + Send + 'static,
{
    /// Spawns the runner on the current runtime, with the context that `create_context` returns.
    ///
    /// It ends when the last handle is dropped, when the machine stops or finishes, or on an
    /// [error](Self::on_error). Its result is the context, or that error.
    pub fn spawn(
        self,
        create_context: impl FnOnce(Tasks<E>) -> T,
    ) -> (Handle<D>, JoinHandle<Result<T, Error>>) {
        let (mailbox, messages) = mpsc::channel(self.mailbox_capacity);
        let (task_mailbox, task_messages) = mpsc::channel(self.mailbox_capacity);
        let (publisher, states) = watch::channel(Vec::new());
        let (id_publisher, state_ids) = watch::channel(Vec::new());
        let Self { machine, handle_error, .. } = self;
        let handle = Handle { mailbox, states, state_ids, chart: machine.chart().clone() };
        let cx = create_context(Tasks(task_mailbox));
        let service =
            Service { machine, cx, handle_error, messages, task_messages, publisher, id_publisher };
        (handle, tokio::spawn(service.run(Instant::now())))
    }
}

struct Service<D: Chart, T, E, O> {
    machine: Machine<D, O>,
    cx: T,
    handle_error: ErrorHandler,
    messages: mpsc::Receiver<Message<E>>,
    task_messages: mpsc::Receiver<TaskMessage<E>>,
    publisher: watch::Sender<Vec<D::Name>>,
    id_publisher: watch::Sender<Vec<StateId>>,
}

impl<D, T, E, O> Service<D, T, E, O>
where
    D: Chart<Context = Own<T, E>>,
    T: 'static,
    E: fmt::Debug + Send + Sync + 'static,
    O: Observer,
{
    async fn run(mut self, start_time: Instant) -> Result<T, Error> {
        let result = self.serve(start_time).await;
        let has_finished = self.machine.status() == Status::Finished;
        let stop_result = self.machine.stop(&mut self.cx);
        // A waiter that has not run yet must still see the final state.
        if !has_finished {
            self.publish_states();
        }
        self.messages.close();
        while let Some(message) = self.messages.recv().await {
            refuse_message(message);
        }
        result.and(stop_result).map(|()| self.cx)
    }

    async fn serve(&mut self, mut last_tick: Instant) -> Result<(), Error> {
        let mut wakeup = Wakeup::Deadline;
        loop {
            let now = Instant::now();
            let dt = now - std::mem::replace(&mut last_tick, now);
            let result = self.machine.tick(&mut self.cx, dt).or_else(&mut self.handle_error);
            let is_running = result.is_ok() && self.machine.status() == Status::Running;
            let message = match wakeup {
                Wakeup::Deadline => None,
                Wakeup::Message(message) => Some(message),
                // Only now, because a timer in the tick may have left the task's state.
                Wakeup::TaskMessage(message) => {
                    message.into_event().map(|event| Message { event, reply: None })
                }
            };
            match message {
                Some(message) if is_running => self.deliver_message(message)?,
                message => message.into_iter().for_each(refuse_message),
            }
            result?;
            self.publish_states();
            if self.machine.status() != Status::Running {
                return Ok(());
            }
            let timeout = self.find_timeout().map(|timeout| timeout.saturating_sub(now.elapsed()));
            wakeup = tokio::select! {
                message = self.messages.recv() => match message {
                    Some(message) => Wakeup::Message(message),
                    None => return Ok(()),
                },
                Some(message) = self.task_messages.recv() => Wakeup::TaskMessage(message),
                () = sleep(timeout.unwrap_or_default()), if timeout.is_some() => Wakeup::Deadline,
            };
        }
    }

    fn deliver_message(&mut self, Message { event, reply }: Message<E>) -> Result<(), Error> {
        let result = self.machine.send(&mut self.cx, event);
        // A sender that has its result must not see older states.
        self.publish_states();
        let result = result
            .map_err(|error| SendError::Failed { error, failure: self.machine.take_failure() });
        let unreceived = match reply {
            Some(reply) => reply.send(result).err(),
            None => Some(result),
        };
        match unreceived {
            Some(Err(SendError::Failed { error, .. })) => (self.handle_error)(error),
            _ => Ok(()),
        }
    }

    /// Zero if a condition holds, which only a tick acts on.
    fn find_timeout(&self) -> Option<Duration> {
        match self.machine.check(&self.cx) {
            Ok(Some(_)) => Some(Duration::ZERO),
            _ => self.machine.next_timeout(),
        }
    }

    fn publish_states(&self) {
        publish_if_changed(&self.publisher, || self.machine.active());
        publish_if_changed(&self.id_publisher, || self.machine.active_ids());
    }
}

fn publish_if_changed<T: Clone + PartialEq, I: Iterator<Item = T>>(
    publisher: &watch::Sender<Vec<T>>,
    list_states: impl Fn() -> I,
) {
    publisher.send_if_modified(|states| {
        let is_modified = !list_states().eq(states.iter().cloned());
        if is_modified {
            *states = list_states().collect();
        }
        is_modified
    });
}

fn refuse_message<E>(Message { event, reply }: Message<E>) {
    if let Some(reply) = reply {
        _ = reply.send(Err(SendError::Stopped(event)));
    }
}

impl<D: Chart, O> fmt::Debug for Runner<D, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").field("machine", &self.machine).finish_non_exhaustive()
    }
}
