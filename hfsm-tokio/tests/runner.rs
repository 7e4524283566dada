//! The runner under tokio's paused clock.

use std::assert_matches;
use std::sync::Arc;
use std::time::Duration;

use hfsm_core::{Chart, Error, Life, Machine, Own, Statechart, Step};
use hfsm_tokio::{Handle, Runner, SendError, Task, TaskSender, Tasks, WaitError};
use tokio::task::{JoinError, JoinHandle};
use tokio::time::{Instant, sleep};

const HOUR: Duration = Duration::from_secs(3600);

#[derive(PartialEq, Debug)]
enum Event {
    Start(Job),
    Cancel,
    Done,
    Failed,
    Panicked,
    Nap,
    Arm,
    FailNow,
    FailLater,
    Quit,
}

#[derive(PartialEq, Debug)]
enum Job {
    Succeed,
    Fail,
    Panic,
    /// Sends `Done` and `Failed` at once, and never ends.
    Report,
    Hold(Arc<()>),
}

impl From<JoinError> for Event {
    fn from(_: JoinError) -> Self {
        Self::Panicked
    }
}

#[derive(Debug)]
struct Worker {
    tasks: Tasks<Event>,
    log: Vec<String>,
    tick_count: u32,
    is_armed: bool,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<Worker, Event>, rule = Statechart)]
#[chart(on(Life::Update, |worker, _| worker.tick_count += 1), on(Life::Exit, |worker, _| worker.log.push("exit".into())))]
#[chart(on_event(Event::Done | Event::Failed | Event::Panicked, Idle, action = log_event))]
#[chart(on_event(Event::FailNow, stay, action = |_, _| Err(Event::FailLater)))]
enum Work {
    #[state(
        on_event(Event::Start(_), Busy),
        on_event(Event::Nap, Napping),
        on_event(Event::Quit, Finished)
    )]
    #[state(on_event(Event::Arm, stay, action = |worker, _| worker.is_armed = true), when(|worker, _| worker.is_armed, Armed))]
    Idle,
    #[state(data(Task, start_job), on_event(Event::Cancel, Idle), after(HOUR, Idle))]
    Busy,
    #[state(after(HOUR, Idle))]
    Napping,
    Armed,
    #[state(kind = Final)]
    Finished,
}

fn log_event(worker: &mut Worker, step: &mut Step<Event>) {
    worker.log.push(format!("{:?}", step.event().unwrap()));
}

fn start_job(worker: &mut Worker, step: &mut Step<Event>) -> Result<Task, Event> {
    let Some(Event::Start(job)) = step.take_event() else { return Err(Event::Failed) };
    let run_job = async move |events: TaskSender<Event>| match job {
        Job::Succeed => Ok(Event::Done),
        Job::Fail => Err(Event::Failed),
        Job::Panic => panic!("the job panics on purpose"),
        Job::Report => {
            events.send(Event::Done).await;
            events.send(Event::Failed).await;
            std::future::pending().await
        }
        Job::Hold(_token) => std::future::pending().await,
    };
    Ok(worker.tasks.spawn_with(run_job, Event::from))
}

type Outcome = JoinHandle<Result<Worker, Error>>;

fn spawn_with(configure: impl FnOnce(Runner<Work>) -> Runner<Work>) -> (Handle<Work>, Outcome) {
    configure(Runner::new(Machine::new(Work::chart()))).spawn(|tasks| Worker {
        tasks,
        log: Vec::new(),
        tick_count: 0,
        is_armed: false,
    })
}

fn spawn() -> (Handle<Work>, Outcome) {
    spawn_with(|runner| runner)
}

async fn finish((handle, outcome): (Handle<Work>, Outcome)) -> Worker {
    drop(handle);
    outcome.await.unwrap().unwrap()
}

#[tokio::test(start_paused = true)]
async fn it_sleeps_until_the_deadline_without_polling() {
    let (runner, start_time) = (spawn(), Instant::now());
    runner.0.send(Event::Nap).await.unwrap();
    runner.0.wait_until(Work::Idle).await.unwrap();
    assert_eq!(start_time.elapsed(), HOUR);
    sleep(HOUR).await;
    // The start, the event and the deadline.
    assert_eq!(finish(runner).await.tick_count, 3);
}

#[tokio::test(start_paused = true)]
async fn a_result_an_error_and_a_panic_come_back_as_events() {
    let runner = spawn();
    for job in [Job::Succeed, Job::Fail, Job::Panic, Job::Report] {
        runner.0.send(Event::Start(job)).await.unwrap();
        runner.0.wait_until(Work::Idle).await.unwrap();
    }
    assert_eq!(finish(runner).await.log, ["Done", "Failed", "Panicked", "Done", "exit"]);
}

#[tokio::test(start_paused = true)]
async fn leaving_the_state_drops_the_future() {
    let ((handle, _outcome), token) = (spawn(), Arc::new(()));
    handle.send(Event::Start(Job::Hold(token.clone()))).await.unwrap();
    sleep(HOUR / 2).await;
    assert_eq!(Arc::strong_count(&token), 2);
    sleep(HOUR).await;
    assert_eq!(Arc::strong_count(&token), 1);
}

#[tokio::test(start_paused = true)]
async fn a_result_that_is_already_in_the_mailbox_is_not_delivered_after_a_cancellation() {
    let runner = spawn();
    runner.0.send(Event::Start(Job::Report)).await.unwrap();
    runner.0.wait_until(Work::Idle).await.unwrap();
    // The job has queued two events, and the first has left its state.
    sleep(HOUR).await;
    let worker = finish(runner).await;
    assert_eq!(worker.log, ["Done", "exit"]);
    // The start, `Start`, `Done`, and the wakeup for the cancelled `Failed`.
    assert_eq!(worker.tick_count, 4);
}

#[tokio::test(start_paused = true)]
async fn a_condition_that_an_event_makes_true_is_acted_on_at_once() {
    let ((handle, _outcome), start_time) = (spawn(), Instant::now());
    handle.send(Event::Arm).await.unwrap();
    handle.wait_until(Work::Armed).await.unwrap();
    assert_eq!(start_time.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn only_the_last_handle_ends_the_runner_and_the_mailbox_is_served_first() {
    let (handle, outcome) = spawn();
    let (clone, watcher) = (handle.clone(), handle.watch());
    drop(handle);
    assert!(!clone.send(Event::Cancel).await.unwrap());
    clone.try_send(Event::Done).unwrap();
    assert_eq!(finish((clone, outcome)).await.log, ["Done", "exit"]);
    assert_eq!(*watcher.borrow(), []);
}

#[tokio::test(start_paused = true)]
async fn a_full_mailbox_and_a_finished_machine_return_the_event() {
    let (handle, outcome) = spawn_with(|runner| runner.mailbox_capacity(1));
    handle.try_send(Event::Quit).unwrap();
    assert_matches!(handle.try_send(Event::Nap), Err(SendError::Full(Event::Nap)));
    assert_matches!(handle.send(Event::Nap).await, Err(SendError::Stopped(Event::Nap)));
    assert!(outcome.await.unwrap().is_ok());
    assert_eq!(handle.wait_until(Work::Napping).await, Err(WaitError::Stopped("Napping".into())));
}

#[tokio::test(start_paused = true)]
async fn an_error_goes_to_its_sender_or_else_ends_the_runner() {
    let (handle, outcome) = spawn();
    let result = handle.send(Event::FailNow).await;
    assert_matches!(result, Err(SendError::Failed { failure: Some(Event::FailLater), .. }));
    handle.try_send(Event::FailNow).unwrap();
    assert_matches!(outcome.await.unwrap(), Err(Error::HookFailed { .. }));

    let (handle, _outcome) = spawn_with(|runner| runner.on_error(|_| Ok(())));
    handle.try_send(Event::FailNow).unwrap();
    assert!(handle.send(Event::Nap).await.unwrap());
}

#[tokio::test(start_paused = true)]
async fn waiting_finds_steps_and_the_final_state_and_refuses_an_unknown_name() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<()>, rule = Statechart)]
    enum Oven {
        #[state(wait(HOUR), wait(Duration::from_secs(1)), on_done(Off))]
        Baking,
        #[state(kind = Final)]
        Off,
    }

    let (oven, outcome) = Runner::new(Machine::new(Oven::chart())).spawn(|_| ());
    let start_time = Instant::now();
    assert_eq!(oven.wait_until("Bakng").await, Err(WaitError::UnknownState("Bakng".into())));
    assert_eq!((oven.wait_until("Baking.wait2").await, start_time.elapsed()), (Ok(()), HOUR));
    assert_eq!(oven.wait_until(Oven::Off).await, Ok(()));
    outcome.await.unwrap().unwrap();
    assert_eq!(oven.wait_until(Oven::Off).await, Ok(()));
}
