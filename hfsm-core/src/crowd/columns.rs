//! A block's machines, taken apart into one column for each part.

use alloc::vec::Vec;
use core::ops::Range;

use crate::chart::Features;
use crate::machine::Machine;
use crate::program::{Chart, Definition, Program};
use crate::runtime::{
    CallState, Clock, Configuration, EventIn, Header, Queues, QueuesIn, View, Word,
};

/// By row. All run on the crowd's clock.
pub(super) struct Columns<P: Program, O> {
    pub headers: Vec<Header>,
    pub words: Vec<Word>,
    /// If the chart has no data, all share the first.
    pub data: Vec<P::Data>,
    pub observers: Vec<O>,
    /// Stacks and parked requests. Empty until some agent has one.
    pub queues: Vec<QueuesIn<P>>,
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn get_word_range(program: &impl Program, row: usize) -> Range<usize> {
    let stride = program.outline().shape.word_count as usize;
    row * stride..(row + 1) * stride
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn get_data_index(program: &impl Program, row: usize) -> usize {
    if program.outline().has(Features::DATA) { row } else { 0 }
}

impl<P: Program, O> Columns<P, O> {
    pub const EMPTY: Self = Self {
        headers: Vec::new(),
        words: Vec::new(),
        data: Vec::new(),
        observers: Vec::new(),
        queues: Vec::new(),
    };

    /// Appends a machine that has not started.
    pub fn push_fresh(&mut self, program: &P, observer: O) {
        let row = self.headers.len();
        self.headers.push(Header::FRESH);
        self.words.resize(get_word_range(program, row).end, Word::ZERO);
        self.data.resize_with(get_data_index(program, row) + 1, || program.create_data());
        self.observers.push(observer);
        if !self.queues.is_empty() {
            self.queues.push(Queues::EMPTY);
        }
    }

    pub fn swap_remove(&mut self, program: &P, row: usize) {
        let last_words = get_word_range(program, self.headers.len() - 1);
        self.headers.swap_remove(row);
        self.words.copy_within(last_words.clone(), get_word_range(program, row).start);
        self.words.truncate(last_words.start);
        if program.outline().has(Features::DATA) {
            self.data.swap_remove(row);
        }
        self.observers.swap_remove(row);
        if !self.queues.is_empty() {
            self.queues.swap_remove(row);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_configuration<'a>(
        &'a self,
        program: &'a P,
        row: usize,
        clock: Clock,
    ) -> Configuration<'a> {
        Configuration::new(
            program.outline(),
            &self.headers[row],
            &self.words[get_word_range(program, row)],
            clock,
        )
    }

    /// `empty_queues` stand in for those of an agent that has none.
    pub fn view<'a>(
        &'a self,
        program: &'a P,
        row: usize,
        empty_queues: &'a QueuesIn<P>,
        call: &'a CallState<'a, EventIn<P>>,
    ) -> View<'a, P> {
        View {
            program,
            header: &self.headers[row],
            words: P::cast_words(&self.words[get_word_range(program, row)]),
            data: &self.data[get_data_index(program, row)],
            queues: self.queues.get(row).unwrap_or(empty_queues),
            call,
        }
    }

    /// Exchanges the machine in `row` with `machine`, which is of the same chart and on the same clock.
    pub fn swap_machine<D: Chart<Program = P>>(&mut self, row: usize, machine: &mut Machine<D, O>) {
        let program = machine.chart.program();
        let (words, data) = program.open_memory(&mut machine.memory);
        if self.headers[row].has_persistent_queues() || machine.header.has_persistent_queues() {
            swap_queues(&mut self.queues, self.headers.len(), row, &mut machine.queues);
        }
        core::mem::swap(&mut self.headers[row], &mut machine.header);
        self.words[get_word_range(program, row)].swap_with_slice(words.as_mut());
        core::mem::swap(&mut self.data[get_data_index(program, row)], data);
        core::mem::swap(&mut self.observers[row], &mut machine.observer);
    }

    pub fn shrink_to_fit(&mut self) {
        if !self.headers.iter().any(Header::has_persistent_queues) {
            self.queues.clear();
        }
        self.headers.shrink_to_fit();
        self.words.shrink_to_fit();
        self.data.shrink_to_fit();
        self.observers.shrink_to_fit();
        self.queues.shrink_to_fit();
    }

    pub fn copy_from(&mut self, source: &Self)
    where
        O: Clone,
    {
        self.headers.clone_from(&source.headers);
        self.words.clone_from(&source.words);
        self.data.clone_from(&source.data);
        self.observers.clone_from(&source.observers);
        self.queues.clone_from(&source.queues);
    }
}

/// Exchanges the stack and the parked request of `row` with those in `other`.
#[cold]
pub(super) fn swap_queues<E: Send + Sync, C: crate::runtime::Capacity>(
    column: &mut Vec<Queues<E, C>>,
    len: usize,
    row: usize,
    other: &mut Queues<E, C>,
) {
    column.resize_with(len, || Queues::EMPTY);
    column[row].swap_persistent(other);
}
