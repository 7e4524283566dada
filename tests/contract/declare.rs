//! Macros that make both chart forms from one declaration, and run one test on both.

/// Declares a chart in the words of `#[state(..)]`, once for each `Name: Rule` given.
///
/// `Name::chart()` is the derived form and `Name::built()` the built one. Every state reports its
/// phases to the `Probe` and vetoes when told to; the root and history get only what is written.
macro_rules! chart {
    ($($name:ident: $rule:ident),+ => $body:tt) => { $(chart!(@one $name $rule $body);)+ };
    (@one $name:ident $rule:ident {
        $(#[limits = $limits:ident])?
        $(#[root $root:tt])?
        $($state:ident $(($($items:tt)*))?,)+
        $(#[history] $history:ident($($history_items:tt)*),)*
    }) => {
        #[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
        #[chart(life = Phase, context = Probed, rule = $rule $(, limits = $limits)?)]
        $(#[chart $root])?
        pub enum $name {
            $(
                #[state(on(Phase::Enter, seen(Phase::Enter)), on(Phase::Exit, seen(Phase::Exit)))]
                #[state(on(Phase::Update, seen(Phase::Update)), on(Phase::Render, seen(Phase::Render)))]
                #[state(on(Phase::Suspend, seen(Phase::Suspend)), on(Phase::Resume, seen(Phase::Resume)))]
                #[state(on(Phase::WindUp, seen(Phase::WindUp)), on(Phase::Leave, seen(Phase::Leave)))]
                #[state(can_exit = consents $(, $($items)*)?)]
                $state,
            )+
            $(#[state($($history_items)*)] $history,)*
        }

        impl $name {
            pub fn built() -> Built<Phase, Probed> {
                let mut states = States::<Phase, Probed>::new();
                states.clone_events();
                $(states.limits($limits);)?
                $(settings!(states.root(), $root);)?
                $(settings!(probed(states.add(stringify!($state))), ($($($items)*)?));)+
                $(settings!(states.add(stringify!($history)), ($($history_items)*));)*
                states.chart($rule).unwrap()
            }
        }
    };
}

macro_rules! settings {
    ($state:expr, ($($key:ident $(= $value:ident)? $(($($arguments:tt)*))?),* $(,)?)) => {
        let _state = $state;
        $(setting!(_state, $key $(= $value)? $(($($arguments)*))?);)*
    };
}

macro_rules! setting {
    ($state:ident, parent = $parent:ident) => { $state.parent(stringify!($parent)) };
    ($state:ident, kind = $kind:ident) => { $state.kind(Kind::$kind) };
    ($state:ident, behavior = $behavior:ident) => { $state.behavior(<$behavior>::default()) };
    ($state:ident, $key:ident = $hook:ident) => { $state.$key($hook) };
    ($state:ident, on $arguments:tt) => { $state.on $arguments };
    ($state:ident, every $arguments:tt) => { $state.every $arguments };
    ($state:ident, repeat $arguments:tt) => { $state.repeat $arguments };
    ($state:ident, wait_for($pattern:pat)) => { $state.wait_for_match(|event| matches!(event, $pattern)) };
    ($state:ident, $key:ident($weight:expr, cooldown = $duration:expr)) => { $state.$key($weight).cooldown($duration) };
    ($state:ident, defer($pattern:pat $(, timeout = $timeout:expr)?)) => {
        $state.defer(|event| matches!(event, $pattern), None$(.or(Some($timeout)))?)
    };
    ($state:ident, start($($rest:tt)*)) => { edge!($state.start(), $($rest)*) };
    ($state:ident, always($($rest:tt)*)) => { edge!($state.always(), $($rest)*) };
    ($state:ident, on_done($($rest:tt)*)) => { edge!($state.on_done(), $($rest)*) };
    ($state:ident, on_done_of($awaited:ident, $($rest:tt)*)) => {
        edge!($state.on_done_of(stringify!($awaited)), $($rest)*)
    };
    ($state:ident, on_event($pattern:pat, $($rest:tt)*)) => {
        edge!($state.on_match(|event| matches!(event, $pattern)), $($rest)*)
    };
    ($state:ident, $key:ident($argument:expr)) => { $state.$key($argument) };
    ($state:ident, $key:ident($trigger:expr, $($rest:tt)*)) => { edge!($state.$key($trigger), $($rest)*) };
}

macro_rules! edge {
    (
        $state:ident.$key:ident($($trigger:expr)?),
        $to:tt $(($pushed:ident))? $(, $option:ident $(= $value:expr)?)*
    ) => {
        $state.$key($($trigger,)? to!($to $($pushed)?))$(.$option($($value)?))*
    };
}

macro_rules! to {
    (stay) => { To::STAY };
    (pop) => { To::POP };
    (revert) => { To::REVERT };
    (push $target:ident) => { To::push(stringify!($target)) };
    ([$($target:ident),+]) => { [$(stringify!($target)),+] };
    ($target:ident) => { stringify!($target) };
}

/// Runs `body` on a fresh rig of each form, and then checks that a stop ends every visit.
macro_rules! both {
    ($chart:ident, |$rig:ident| $body:block) => {{
        both!(@run $chart "built", $chart::built(), $rig, $body);
        both!(@run $chart "derived", $chart::chart(), $rig, $body);
    }};
    (@run $chart:ident $form:literal, $definition:expr, $rig:ident, $body:block) => {
        println!("{} {}", $form, stringify!($chart));
        let mut $rig = Rig::new(Machine::new($definition));
        $body
        $rig.finish();
    };
}
