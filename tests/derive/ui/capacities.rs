use hfsm_core::{Chart, Own, Statechart};

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart, capacity = 8)]
enum NoList { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart, capacity(8))]
enum NoKey { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart, capacity(event = 8))]
enum Misspelt { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart, capacity(stack = 1, stack = 2))]
enum Twice { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart, capacity(events = 8_u8))]
enum WrongType { A }

fn main() {}
