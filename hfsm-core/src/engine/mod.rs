//! What a machine does: the order of docs/order.md, for both chart forms and for crowds.
//!
//! | Step | Decides | Acts |
//! |---|---|---|
//! | a tick | [`select`], [`condition`] | [`tick`], [`round`], [`timer`] |
//! | an event | [`event`], [`regions`] | [`event`] |
//! | a transition | [`domain`], [`exit_set`], [`entry_set`] | [`transition`], [`visit`] |
//! | run to completion | | [`completion`], [`failure`], [`postponed`] |
//!
//! What decides is a function of a [`View`] and changes nothing. What acts is a method of
//! [`Interpreter`].
//!
//! A function that is generic over a [`Leaf`](crate::program::Leaf) or a state is compiled once for
//! each in a derived chart. An optimised build inlines the common path into them, so that the leaf and
//! the edge are constants. What is rare runs through [`Interpreter::isolate`], and is compiled once.

/// Tests at compile time whether the program or handle `$type` may have any of some features.
macro_rules! may_use {
    ($type:ident, $($feature:ident)|+) => {
        const { $type::FEATURES.intersects($crate::chart::Features::NONE$(.or($crate::chart::Features::$feature))+) }
    };
}

/// [`may_use`], and then at run time whether the outline or node `$table` has any of them.
macro_rules! uses {
    ($type:ident, $table:expr, $($feature:ident)|+) => {
        may_use!($type, $($feature)|+) && $table.has($crate::chart::Features::NONE$(.or($crate::chart::Features::$feature))+)
    };
}

/// Declares a closure over leaves of any type that captures the interpreter and the context.
macro_rules! leaf_visitor {
    ($(#[$attribute:meta])* $name:ident($interpreter:ident, $leaf:ident, $cx:ident) -> $output:ty $body:block) => {
        $(#[$attribute])*
        struct $name<'r, 'a, 'c, P: Program, O>(&'r mut Interpreter<'a, P, O>, &'r mut ContextIn<'c, P>);

        impl<P: Program, O: Observer> LeafVisitor<P> for $name<'_, '_, '_, P, O> {
            type Output = $output;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn visit<L: Leaf<P>>(self, leaf: L) -> $output {
                // Not `always`, which would expand all leaves into one function before any is simplified.
                #[inline]
                fn run<P: Program, O: Observer, L: Leaf<P>>(
                    $interpreter: &mut Interpreter<'_, P, O>,
                    $leaf: L,
                    $cx: &mut ContextIn<'_, P>,
                ) -> $output {
                    $body
                }

                // A leaf that is too large to be inlined then slows no other.
                self.0.isolate(
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |interpreter| run(interpreter, leaf, self.1),
                )
            }
        }
    };
}

mod call;
mod cascade;
mod completion;
mod condition;
mod countdown;
mod domain;
mod entry_set;
mod event;
mod exit_set;
mod explain;
mod failure;
#[cfg(feature = "alloc")]
mod group;
mod history;
#[cfg(feature = "alloc")]
mod migration;
mod phase;
mod plan;
mod postponed;
#[cfg(feature = "alloc")]
mod probe;
mod regions;
mod request;
mod round;
mod select;
mod stack;
mod tick;
mod timer;
#[cfg(feature = "alloc")]
mod timer_heap;
mod transition;
mod visit;

pub(crate) use event::is_event_accepted;
#[cfg(feature = "alloc")]
pub(crate) use explain::{explain_event, explain_tick};
pub(crate) use select::find_next_state;
pub(crate) use transition::TransitionResult;
#[cfg(feature = "alloc")]
pub(crate) use {
    countdown::update_holds, group::Remainder, probe::list_tick_probes, probe::run_probe,
    round::LaneProgress,
};

use crate::chart::Outline;
use crate::observer::{Observer, Record};
use crate::program::Program;
use crate::runtime::{CallState, Configuration, CurrentEvent, Runtime, View};

/// One call on one machine.
pub(crate) struct Interpreter<'a, P: Program, O> {
    pub runtime: Runtime<'a, P>,
    pub observer: &'a mut O,
}

impl<'a, P: Program, O: Observer> Interpreter<'a, P, O> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn program(&self) -> &'a P {
        self.runtime.program
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn outline(&self) -> &'a Outline {
        self.runtime.program.outline()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn view(&self) -> View<'_, P> {
        self.runtime.view()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn configuration(&self) -> Configuration<'_> {
        self.runtime.configuration()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn report(&mut self, record: Record<'_>) {
        self.observer.observe(self.outline(), record);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reborrow(&mut self) -> Interpreter<'_, P, O> {
        Interpreter { runtime: self.runtime.reborrow(), observer: self.observer }
    }

    /// Runs `body`, which calls code that is not inlined, on a copy of this interpreter. The address of
    /// the original is then never taken, so a derived chart keeps it in registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn isolate<R>(&mut self, body: impl FnOnce(&mut Interpreter<'_, P, O>) -> R) -> R {
        if const { !P::IS_STATIC } {
            return body(self);
        }
        let mut copy = self.reborrow();
        let result = body(&mut copy);
        let CallState { pending, event, .. } = copy.runtime.call;
        if matches!(event, CurrentEvent::None) {
            self.runtime.call.event = CurrentEvent::None;
        }
        self.runtime.call.pending = pending;
        result
    }
}
