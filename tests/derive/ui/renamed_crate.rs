use hfsm_core::{Chart, Lifecycle, Named, Own, Statechart};

#[derive(Named, Clone, Copy, PartialEq, Debug)]
#[named(crate = "hfsm_core")]
enum Quoted { A }

#[derive(Named, Clone, Copy, PartialEq, Debug)]
#[named(krate = hfsm_core)]
enum Misspelt { A }

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
#[life(crate)]
enum NoValue { #[life(enter)] A, #[life(update)] B, #[life(exit)] C }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(crate = "hfsm_core", context = Own<()>, rule = Statechart)]
enum QuotedChart { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart)]
enum OnVariant { #[state(crate = hfsm_core)] A }

fn main() {}
