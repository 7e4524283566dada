//! Copying into an existing machine or crowd.

use crate::rig::*;

type Bare = Own<u32>;

/// Holds heap memory, which its `clone_from` reuses.
#[derive(PartialEq, Debug)]
struct Path(Vec<u32>);

impl Default for Path {
    fn default() -> Self {
        Self(vec![0; 4])
    }
}

impl Clone for Path {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Behavior<Phase, Bare> for Path {
    fn execute(&mut self, _: Phase, score: &mut u32, _: &mut Step) {
        self.0[0] += 1;
        *score = score.wrapping_mul(31).wrapping_add(self.0[0]);
    }
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(life = Phase, context = Bare, rule = Statechart)]
enum Runner {
    #[state(behavior = Path, after_ticks(3, push(Stun)), after_ticks(5, Rest))]
    Run,
    #[state(behavior = Count, after_ticks(2, pop))]
    Stun,
    #[state(after(Duration::from_secs(2), Run))]
    Rest,
}

fn built_runner() -> Built<Phase, Bare> {
    let mut states = States::new();
    let run = states.add("Run").behavior(Path::default());
    run.after_ticks(3, To::push("Stun"));
    run.after_ticks(5, "Rest");
    states.add("Stun").behavior(Count(0)).after_ticks(2, To::POP);
    states.add("Rest").after(secs(2), "Run");
    states.chart(Statechart).unwrap()
}

/// Rewinds two ticks on every tick. The first round sizes the copies; the second must not allocate.
fn assert_free_rollback<T: Clone>(mut live: T, tick: impl Fn(&mut T) -> u32) {
    let mut copy = live.clone();
    for warm in [false, true] {
        let mut allocations = 0;
        for _ in 0..18 {
            allocations += allocation_counter::measure(|| copy.clone_from(&live)).count_total;
            let first_time = [tick(&mut live), tick(&mut live)];
            allocations += allocation_counter::measure(|| live.clone_from(&copy)).count_total;
            assert_eq!([tick(&mut live), tick(&mut live)], first_time);
            allocations += allocation_counter::measure(|| live.clone_from(&copy)).count_total;
            tick(&mut live);
        }
        assert_eq!(allocations == 0, warm, "{allocations} allocations");
    }
}

fn roll_back_a_machine<D: Chart<Context = Bare>>(machine: Machine<D>) {
    assert_free_rollback(machine, |machine| {
        let mut score = 0;
        machine.tick(&mut score, secs(1)).unwrap();
        score + 1000 * machine.suspended().count() as u32
    });
}

fn roll_back_a_crowd<D: Chart<Context = Bare>>(mut crowd: Crowd<D>) {
    for score in 0..200 {
        crowd.spawn(score);
        if score % 50 == 49 && score < 199 {
            crowd.send_all(&(), ()).unwrap();
            crowd.tick(&(), Duration::ZERO).unwrap();
        }
    }
    assert_free_rollback(crowd, |crowd| {
        crowd.tick(&(), secs(1)).unwrap();
        crowd.iter().fold(0, |sum, (_, &score)| sum.rotate_left(1) ^ score)
    });
}

#[test]
fn rolling_a_machine_back_with_its_data_and_stack_allocates_nothing() {
    roll_back_a_machine(Machine::new(Runner::chart()));
    roll_back_a_machine(Machine::new(built_runner()));
}

#[test]
fn rolling_a_crowd_back_with_its_data_and_stacks_allocates_nothing() {
    roll_back_a_crowd(Crowd::new(Runner::chart()));
    roll_back_a_crowd(Crowd::new(built_runner()));
}
