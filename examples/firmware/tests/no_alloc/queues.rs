//! The capacities of the event queue and the request queue.

use hfsm_core::{Chart, Error, Life, Machine, Own, Statechart, Step};

#[derive(Debug)]
enum Event {
    Raise(usize),
    Item(usize),
    /// The last of `count` requests is the only one that is not vetoed.
    Request {
        count: usize,
        raises_first: bool,
    },
}

type Log = Vec<usize>;

fn request_switches(count: usize, raises_first: bool, step: &mut Step<Event>) {
    if raises_first {
        step.raise(Event::Item(0));
    }
    (1..count).for_each(|_| step.switch("Vetoed"));
    step.switch("Target");
}

macro_rules! declare_chart {
    ($name:ident $(, $($settings:tt)*)?) => {
        #[derive(Chart, Clone, Copy, PartialEq, Debug)]
        #[chart(context = Own<Log, Event>, rule = Statechart $(, $($settings)*)?)]
        #[chart(on_event(Event::Item(index), stay, action = |log, _| log.push(*index)))]
        enum $name {
            #[state(on_event(Event::Raise(count), stay, action = |_, step| {
                (0..*count).for_each(|index| step.raise(Event::Item(index)));
            }))]
            #[state(on_event(Event::Request { count, raises_first }, stay, action = |_, step| {
                request_switches(*count, *raises_first, step);
            }))]
            #[state(can_exit = |_, step| !step.is_heading_to("Vetoed"))]
            Source,
            Target,
            Vetoed,
        }
    };
}

declare_chart!(Defaults);
declare_chart!(Stated, capacity(events = 7, requests = 2));

fn check_event_capacity<D>(capacity: usize)
where
    D: Chart<Life = Life, Context = Own<Log, Event>, Definition: Default>,
{
    let mut machine = Machine::<D>::default();
    let full = Err(Error::QueueFull { queue: "events", capacity });
    // The last call shows that the error leaves the whole queue usable.
    for (count, expected) in [(capacity, Ok(true)), (capacity + 1, full), (capacity, Ok(true))] {
        let mut log = Log::new();
        assert_eq!(machine.send(&mut log, Event::Raise(count)), expected);
        assert_eq!(log, Log::from_iter(0..capacity));
    }
}

#[test]
fn an_event_past_the_capacity_is_an_error_and_the_earlier_ones_are_handled() {
    check_event_capacity::<Defaults>(4);
    check_event_capacity::<Stated>(7);
}

fn check_request_capacity<D>(capacity: usize)
where
    D: Chart<Life = Life, Context = Own<Log, Event>, Definition: Default>,
{
    let full = Err(Error::QueueFull { queue: "requests", capacity });
    // A request that is made while nothing is queued needs no slot.
    for (raises_first, limit) in [(true, capacity), (false, capacity + 1)] {
        for (count, expected, leaf) in [(limit, &Ok(true), "Target"), (limit + 1, &full, "Source")]
        {
            let (mut machine, mut log) = (Machine::<D>::default(), Log::new());
            assert_eq!(&machine.send(&mut log, Event::Request { count, raises_first }), expected);
            assert_eq!(crate::get_path(&machine), leaf);
            assert_eq!(log.len(), usize::from(raises_first));
        }
    }
}

#[test]
fn a_request_past_the_capacity_is_an_error() {
    check_request_capacity::<Defaults>(4);
    check_request_capacity::<Stated>(2);
}

#[test]
fn the_requests_before_an_overflow_are_served() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<()>, rule = Statechart, capacity(requests = 1))]
    enum Overflow {
        #[state(on(Life::Enter, |_, step| {
            [Self::Vetoed, Self::Queued, Self::Rejected].into_iter().for_each(|to| step.switch(to));
        }))]
        #[state(can_exit = |_, step| !step.is_heading_to(Self::Vetoed))]
        Source,
        Vetoed,
        Queued,
        Rejected,
    }

    let mut machine = Machine::new(Overflow::chart());
    assert_eq!(
        machine.start(&mut ()).unwrap_err().to_string(),
        "the queue of requests is full at 1; raise `#[chart(capacity(requests = ..))]`"
    );
    assert_eq!(machine.leaf(), Some(Overflow::Queued));
}
