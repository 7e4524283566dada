//! The fixed capacities of a build without `alloc` are tested in `examples/firmware`.

use alloc::vec::Vec;

use super::{InternalEvent, ParkedRequest, Pending, QueueAccess, Request};
use crate::chart::{Outline, StateId};
use crate::error::Error;
use crate::runtime::fixture::Fixture;
use crate::runtime::{Heap, RequestScope, Target, VetoPolicy};

type Queues = super::Queues<char, Heap>;

fn create_outline() -> Outline {
    Fixture::in_regions().outline
}

fn push_request(pending: &mut Pending, queues: &mut Queues, source: u16, target: u16) {
    let (source, target) = (StateId(source), Target::State(StateId(target)));
    let request = Request { source, target, policy: VetoPolicy::Respect, is_eligible: false };
    pending.push_request(queues, request);
}

fn get_target(request: Request) -> u16 {
    request.target.state().unwrap().0
}

fn take_targets(pending: &mut Pending, queues: &mut Queues, source: u16) -> Vec<u16> {
    core::iter::from_fn(|| pending.take_request(&create_outline(), queues, StateId(source)))
        .map(get_target)
        .collect()
}

/// Removes all events. A done event is `None`.
fn take_events(queues: &mut Queues) -> Vec<Option<char>> {
    let events = core::iter::from_fn(|| queues.pop_event());
    events
        .map(|event| if let InternalEvent::Raised(event) = event { Some(event) } else { None })
        .collect()
}

#[test]
fn a_single_request_does_not_allocate_the_queues() {
    let (mut pending, mut queues) = (Pending::NONE, Queues::EMPTY);
    push_request(&mut pending, &mut queues, 1, 10);
    pending.mark_eligible(&create_outline(), &mut queues);
    assert_eq!(take_targets(&mut pending, &mut queues, 1), [10]);
    assert!(pending.is_empty() && queues.contents.is_none());
}

#[test]
fn a_round_takes_the_earlier_requests_of_one_source_oldest_first() {
    let (mut pending, mut queues) = (Pending::NONE, Queues::EMPTY);
    for (source, target) in [(1, 10), (2, 20), (1, 11)] {
        push_request(&mut pending, &mut queues, source, target);
    }
    assert!(!pending.has_eligible_request(&create_outline(), &queues, StateId(1)));
    pending.mark_eligible(&create_outline(), &mut queues);
    push_request(&mut pending, &mut queues, 1, 12);

    assert_eq!(take_targets(&mut pending, &mut queues, 1), [10, 11]);
    assert!(pending.has_eligible_request(&create_outline(), &queues, StateId(2)));
    assert!(!pending.has_eligible_request(&create_outline(), &queues, StateId(1)));
}

#[test]
fn a_new_request_does_not_overtake_the_queue_once_the_front_is_free() {
    let (mut pending, mut queues) = (Pending::NONE, Queues::EMPTY);
    for target in [10, 11, 12] {
        push_request(&mut pending, &mut queues, 1, target);
    }
    pending.retain_requests(&create_outline(), &mut queues, RequestScope::All, |request| {
        get_target(*request) == 11
    });
    push_request(&mut pending, &mut queues, 1, 13);
    assert_eq!(pending.first_request(&queues).map(get_target), Some(11));
    pending.mark_eligible(&create_outline(), &mut queues);
    assert_eq!(take_targets(&mut pending, &mut queues, 1), [11, 13]);
}

#[test]
fn the_first_error_is_kept() {
    let (mut pending, mut queues) = (Pending::NONE, Queues::EMPTY);
    pending.fail(&mut queues, Error::EmptyStack);
    pending.fail(&mut queues, Error::NoPrevious);
    assert!(pending.uses_queues());
    assert_eq!([queues.take_error(), queues.take_error()], [Some(Error::EmptyStack), None]);
}

fn create_filled_queues() -> Queues {
    let mut queues = Queues::EMPTY;
    queues.push_event(InternalEvent::Raised('a'));
    queues.push_event(InternalEvent::Done(StateId(1)));
    queues.push_event(InternalEvent::Raised('b'));
    queues.set_error(Error::EmptyStack);
    queues.replace_parked(Some(ParkedRequest { target: StateId(2), vetoed_by: StateId(3) }));
    queues
}

#[test]
fn events_leave_in_order_and_a_transfer_drops_the_done_events() {
    assert_eq!(take_events(&mut create_filled_queues()), [Some('a'), None, Some('b')]);

    let (mut source, mut target) = (create_filled_queues(), Queues::EMPTY);
    source.transfer_events(&mut target, |state| state);
    assert_eq!(take_events(&mut target), [Some('a'), Some('b')]);
    assert_eq!((target.take_error(), source.has_events()), (Some(Error::EmptyStack), false));
}

#[test]
fn a_clone_has_only_what_outlasts_a_call() {
    let mut copy = create_filled_queues().clone();
    assert!(copy.has_vetoed_parked(StateId(3)));
    assert_eq!((copy.has_events(), copy.take_error()), (false, None));

    let mut reused = create_filled_queues();
    reused.clone_from(&Queues::EMPTY);
    assert!(reused.parked().is_none());
    assert_eq!((reused.has_events(), reused.take_error()), (false, None));
}
