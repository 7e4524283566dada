//! Small built charts whose hooks write a log.

pub use core::time::Duration;

pub use hfsm_core::*;

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
pub enum Phase {
    #[life(enter)]
    Enter,
    #[life(update)]
    Update,
    #[life(suspend)]
    Suspend,
    #[life(resume)]
    Resume,
    #[life(exit)]
    Exit,
    WindUp,
}

/// Each state winds up for three ticks.
pub struct Heavy;

impl LifeRule<Phase> for Heavy {
    const SWITCH: Switch<Phase> = Switch::STATECHART;

    fn advance(&self, phase: Phase, ticks: u32) -> Phase {
        match (phase, ticks) {
            (Phase::Enter, _) | (Phase::WindUp, ..3) => Phase::WindUp,
            _ => Phase::Update,
        }
    }
}

pub type Log = Vec<String>;
pub type Logged = Own<Log, u8>;
pub type List = States<Phase, Logged>;
pub type Plan = Built<Phase, Logged>;

pub fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// Adds a state that logs `+A`, `-A`, `<A` (suspend), `>A` (resume) and `~A` (wind-up).
pub fn add<'a>(
    list: &'a mut List,
    name: &str,
    parent: Option<&str>,
) -> &'a mut State<Phase, Logged> {
    use Phase::*;
    let state = list.add(name.to_owned());
    if let Some(parent) = parent {
        state.parent(parent.to_owned());
    }
    for (phase, sign) in [(Enter, '+'), (Exit, '-'), (Suspend, '<'), (Resume, '>'), (WindUp, '~')] {
        state.on(phase, move |log, step| log.push(format!("{sign}{}", step.state())));
    }
    state
}

/// The states of `"P P/A P/B"`. A trailing `|` marks a parallel state, `.` a final one, and `?` and
/// `*` shallow and deep history.
pub fn list(text: &str) -> List {
    let mut list = List::new();
    for word in text.split_whitespace() {
        let path = word.trim_end_matches(['|', '.', '?', '*']);
        let (parent, name) = path.split_once('/').map_or((None, path), |(a, b)| (Some(a), b));
        let kind = match &word[path.len()..] {
            "|" => Kind::Parallel,
            "." => Kind::Final,
            "?" => Kind::ShallowHistory,
            "*" => Kind::DeepHistory,
            _ => Kind::Plain,
        };
        if kind.is_history() {
            list.add(name.to_owned()).parent(parent.unwrap().to_owned()).kind(kind);
        } else {
            add(&mut list, name, parent).kind(kind);
        }
    }
    list
}

pub fn chart(text: &str) -> Plan {
    list(text).chart(Statechart).unwrap()
}

pub fn started(chart: Plan) -> Machine<Plan> {
    let mut machine = Machine::new(chart);
    machine.start(&mut Log::new()).unwrap();
    machine
}

/// The hooks that `call` runs.
pub fn hooks<T>(call: impl FnOnce(&mut Log) -> Result<T, Error>) -> String {
    let mut log = Log::new();
    call(&mut log).unwrap();
    log.join(" ")
}

/// The hooks that a move runs, and what it loses.
pub fn migrate(machine: &mut Machine<Plan>, chart: &Plan) -> (String, Vec<Loss>) {
    let mut log = Log::new();
    let migration = machine.migrate(&mut log, chart).unwrap();
    assert_eq!(migration.error, None);
    (log.join(" "), migration.lost)
}

pub fn words(names: impl Iterator<Item = Name>) -> String {
    names.map(|name| name.to_string()).collect::<Vec<_>>().join(" ")
}

/// Counts the updates of its visit.
#[derive(Clone, Default, PartialEq, Debug, serde::Serialize, serde::Deserialize)]
pub struct Count(pub u32);

impl<C: Context> Behavior<Phase, C> for Count {
    fn execute(&mut self, phase: Phase, _: &mut C::Of<'_>, _: &mut Step<'_, C::Event>) {
        self.0 += u32::from(phase == Phase::Update);
    }
}

#[derive(Clone, Default, PartialEq, Debug, serde::Serialize, serde::Deserialize)]
pub struct Motto(pub String);

impl Behavior<Phase, Logged> for Motto {}
