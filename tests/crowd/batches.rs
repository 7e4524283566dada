//! The batches of a built chart: each way out of one, compared with machines that run alone.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::rig::*;

const AGENT_COUNT: usize = 70;

#[derive(Default)]
struct Shared {
    /// Each hook and guard that has run, with the number of its agent.
    log: RefCell<Vec<(usize, &'static str)>>,
    /// The entry of `log` that panics.
    panic_at: Option<(usize, &'static str)>,
    context_count: Cell<usize>,
}

struct Borrows<'a, G> {
    number: usize,
    shared: &'a Shared,
    _guard: G,
}

impl<G> Borrows<'_, G> {
    /// Logs `hook`, and returns `true` if the agent's number modulo 7 is `remainder`.
    fn log(&self, hook: &'static str, remainder: usize) -> bool {
        assert_ne!(self.shared.panic_at, Some((self.number, hook)), "`panic_at` is reached");
        self.shared.log.borrow_mut().push((self.number, hook));
        self.number % 7 == remainder
    }
}

/// Fails if two exist at once, as a lock would.
struct Exclusive<'a>(&'a Cell<usize>);

impl<'a> Exclusive<'a> {
    fn new(shared: &'a Shared) -> Self {
        assert_eq!(shared.context_count.replace(1), 0, "two contexts exist at once");
        Self(&shared.context_count)
    }
}

impl Drop for Exclusive<'_> {
    fn drop(&mut self) {
        self.0.set(0);
    }
}

/// Declares a context whose `_guard` has the type `$guard`, and the chart for it.
macro_rules! declare_context {
    ($name:ident, $guard:ty, $create_guard:expr) => {
        struct $name;

        impl Context for $name {
            type Of<'a> = Borrows<'a, $guard>;
            type Event = Cue;
        }

        impl Lend for $name {
            type Agent = usize;
            type World<'w> = Shared;
            type Output = ();

            fn lend<'a>(
                number: &'a mut usize,
                shared: &'a Self::World<'_>,
                _: &'a Outbox<()>,
            ) -> Self::Of<'a> {
                Borrows { number: *number, shared, _guard: $create_guard(shared) }
            }
        }

        impl $name {
            fn create_chart() -> Built<Life, Self> {
                let mut states = States::<Life, Self>::new();
                let outer = states.add("Outer").on(Life::Update, |cx, step| {
                    if cx.log("request", 1) {
                        step.switch("Other");
                    }
                });
                outer.when(|cx, _| cx.log("stay", 2), "Inner");
                outer.when(|cx, _| cx.log("hidden by the stay", 2), "Other");
                outer.on_event(Cue::Whistle, "Other").guard(|cx, _| cx.log("outer guard", 0));
                let inner = states.add("Inner").parent("Outer").on(Life::Update, |cx, step| {
                    if cx.log("raise", 3) {
                        step.raise(Cue::Stun);
                    }
                });
                inner.on(Life::Update, |cx, step| {
                    if cx.log("push", 4) {
                        step.push("Other");
                    }
                });
                inner.when(|cx, _| cx.log("condition", 5), "Other");
                inner.check(|cx, _| cx.log("check", 6).then_some("Other"));
                inner.on_event(Cue::Stun, "Other");
                inner.on_event(Cue::Whistle, To::STAY).guard(|cx, _| cx.log("inner guard", 2));
                states.add("Other").on(Life::Enter, |cx, _| _ = cx.log("enter", 0));
                states.chart(Statechart).unwrap()
            }
        }
    };
}

declare_context!(Plain, (), |_| ());
declare_context!(Locking, Exclusive<'a>, Exclusive::new);

/// Keeps the records that an observer gets whether or not it hears ticks.
#[derive(Clone, Default)]
struct Records(Vec<String>);

impl Observer for Records {
    const HEARS_TICKS: bool = false;

    fn observe(&mut self, _: &Outline, record: Record<'_>) {
        if !matches!(record, Record::Call(Call::Tick(_)) | Record::Phase { phase: "Update", .. }) {
            self.0.push(format!("{record:?}"));
        }
    }
}

fn create_crowd<C>(chart: &Built<Life, C>) -> (Crowd<Built<Life, C>, Records>, Vec<AgentId>)
where
    C: for<'w> Lend<Agent = usize, World<'w> = Shared>,
{
    let mut crowd = Crowd::new(chart.clone()).observed();
    let ids = Vec::from_iter((0..AGENT_COUNT).map(|number| crowd.spawn(number)));
    for &id in &ids {
        crowd.with(&Shared::default(), id, |machine, cx| machine.start(cx)).unwrap();
    }
    (crowd, ids)
}

/// Ticks a crowd, or sends it an event, and compares it with machines that run alone. Returns `true`
/// if the hooks of different agents have interleaved.
fn compare_with_machines<C>(chart: &Built<Life, C>, sends: bool) -> bool
where
    C: for<'w> Lend<Agent = usize, World<'w> = Shared, Output = (), Event = Cue>,
{
    let ((mut crowd, ids), together, alone) =
        (create_crowd(chart), Shared::default(), Shared::default());
    let handled_count = if sends {
        crowd.send_all(&together, Cue::Whistle).unwrap()
    } else {
        crowd.tick(&together, SECOND).map(|()| 0).unwrap()
    };

    let mut expected_count = 0;
    for (mut number, id) in ids.into_iter().enumerate() {
        let (mut machine, outbox) =
            (Machine::new(chart.clone()).observed_by(Records::default()), Outbox::default());
        let cx = &mut <C as Lend>::lend(&mut number, &alone, &outbox);
        machine.start(cx).unwrap();
        if sends {
            expected_count += usize::from(machine.send(cx, Cue::Whistle).unwrap());
        } else {
            machine.tick(cx, SECOND).unwrap();
        }
        assert_eq!(crowd.observer(id).unwrap().0, machine.observer().0, "{id}");
        assert_eq!(crowd.leaf(id), machine.leaf(), "{id}");
        assert!(crowd.machine(id).unwrap().suspended().eq(machine.suspended()), "{id}");
    }
    assert_eq!(handled_count, expected_count);

    let mut log = together.log.take();
    let is_interleaved = log.chunk_by(|a, b| a.0 == b.0).count() > AGENT_COUNT;
    log.sort_by_key(|&(number, _)| number);
    assert_eq!(log, alone.log.take());
    is_interleaved
}

#[test]
fn agents_leave_a_batch_by_requests_events_stays_conditions_and_checks_as_they_would_alone() {
    for sends in [false, true] {
        assert!(compare_with_machines(&Plain::create_chart(), sends), "the call was not batched");
    }
}

#[test]
fn contexts_with_a_destructor_exist_one_at_a_time() {
    for sends in [false, true] {
        assert!(!compare_with_machines(&Locking::create_chart(), sends));
    }
}

#[test]
fn a_panic_in_a_batch_poisons_only_its_agent() {
    // In an update hook, in a guard, and in the transition of an agent that has left the batch.
    for (number, hook) in [(35, "raise"), (35, "condition"), (36, "enter"), (38, "enter")] {
        let (mut crowd, ids) = create_crowd(&Plain::create_chart());
        let shared = Shared { panic_at: Some((number, hook)), ..Shared::default() };
        catch_unwind(AssertUnwindSafe(|| crowd.tick(&shared, SECOND))).unwrap_err();
        assert!(crowd.iter().map(|(id, &number)| (id, number)).eq(ids.iter().copied().zip(0..)));

        let poisoned = CrowdError::Agents(vec![(ids[number], Error::Poisoned)]);
        assert_eq!(crowd.tick(&Shared::default(), SECOND), Err(poisoned));
        let expected = those(&ids, |other| other != number && [0, 2].contains(&(other % 7)));
        let inside = crowd.in_state("Inner").filter(|&id| id != ids[number]);
        assert_eq!(Vec::from_iter(inside), expected, "after a panic in {hook}");
    }
}
