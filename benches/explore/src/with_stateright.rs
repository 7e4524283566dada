//! The rover as a hand-written `match`, which drops each input that changes nothing before it is hashed.

use stateright::{Checker, Model, Property};

use crate::model::{COMMANDS, Command, Position, SCAN_SECONDS};

#[derive(Clone, Copy, PartialEq, Hash, Debug)]
enum Mode {
    Driving,
    Scanning { seconds_left: u8 },
    Parked,
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Input {
    Send(Command),
    Tick,
}

struct Rover(Position);

impl Model for Rover {
    type State = (Mode, Position);
    type Action = Input;

    fn init_states(&self) -> Vec<Self::State> {
        vec![(Mode::Driving, self.0)]
    }

    fn actions(&self, _: &Self::State, actions: &mut Vec<Input>) {
        actions.extend(COMMANDS.map(Input::Send));
        actions.push(Input::Tick);
    }

    fn next_state(
        &self,
        &(mut mode, mut position): &Self::State,
        input: Input,
    ) -> Option<Self::State> {
        match (mode, input) {
            (Mode::Driving, Input::Send(Command::East)) => position.move_east(),
            (Mode::Driving, Input::Send(Command::North)) => position.move_north(),
            (Mode::Driving, Input::Send(Command::Scan)) => {
                mode = Mode::Scanning { seconds_left: SCAN_SECONDS }
            }
            (Mode::Driving | Mode::Scanning { .. }, Input::Send(Command::Halt)) => {
                mode = Mode::Parked
            }
            (Mode::Scanning { seconds_left: 1 }, Input::Tick)
            | (Mode::Parked, Input::Send(Command::Resume)) => {
                mode = Mode::Driving;
            }
            (Mode::Scanning { seconds_left }, Input::Tick) => {
                mode = Mode::Scanning { seconds_left: seconds_left - 1 }
            }
            _ => return None,
        }
        Some((mode, position))
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("inside", |_, (_, position): &Self::State| position.is_inside())]
    }
}

pub fn explore(start: Position, thread_count: usize) -> usize {
    let checker = Rover(start).checker().threads(thread_count).spawn_bfs().join();
    checker.assert_properties();
    checker.unique_state_count()
}
