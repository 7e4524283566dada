//! The situations and transitions that a search has found, as indices.

use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

/// Situations are numbered breadth first from the start, which is 0. Transition number
/// `situation * input_count + input` applies that input to that situation.
pub(super) struct Graph {
    input_count: usize,
    /// For each situation but the start, the transition that found it.
    parents: Vec<usize>,
    /// For each transition that has run, the situation that it leads to.
    targets: Vec<u32>,
    has_start: bool,
}

impl Graph {
    pub fn new(input_count: usize) -> Self {
        Self { input_count, parents: Vec::new(), targets: Vec::new(), has_start: false }
    }

    #[inline]
    pub fn situation_count(&self) -> usize {
        self.parents.len() + usize::from(self.has_start)
    }

    /// How many transitions have run, which is also the number of the next.
    pub fn transition_count(&self) -> usize {
        self.targets.len()
    }

    #[inline]
    pub fn count_bytes(&self) -> usize {
        self.parents.capacity() * size_of::<usize>() + self.targets.capacity() * size_of::<u32>()
    }

    /// Adds the start, or else the situation that the next transition leads to.
    #[inline]
    pub fn add_situation(&mut self) {
        if core::mem::replace(&mut self.has_start, true) {
            self.parents.push(self.targets.len());
        }
    }

    #[inline]
    pub fn add_transition(&mut self, target: u32) {
        self.targets.push(target);
    }

    /// The source situation and the input of `transition`.
    pub fn split(&self, transition: usize) -> (usize, usize) {
        (transition / self.input_count, transition % self.input_count)
    }

    pub fn get_target(&self, transition: usize) -> usize {
        self.targets[transition] as usize
    }

    /// The transition that found `situation`; `None` for the start.
    pub fn get_parent(&self, situation: usize) -> Option<usize> {
        situation.checked_sub(1).map(|index| self.parents[index])
    }

    /// The transitions from `situation` that have run.
    pub fn get_transitions(&self, situation: usize) -> Range<usize> {
        situation * self.input_count..self.targets.len().min((situation + 1) * self.input_count)
    }

    /// The shortest sequence of inputs from the start to `situation`.
    pub fn find_inputs_to(&self, situation: usize) -> Vec<usize> {
        self.get_parent(situation).map_or_default(|parent| self.find_inputs_through(parent))
    }

    /// The shortest sequence of inputs from the start that ends with `transition`.
    pub fn find_inputs_through(&self, transition: usize) -> Vec<usize> {
        self.trace_back(transition, |situation| self.get_parent(situation))
    }

    /// Of the transitions from `start` on that `is_goal` accepts, returns the nearest of those whose target
    /// has the lowest of the [`ranks`](Self::rank_components), and the inputs up to and with it.
    pub fn find_next_goal(
        &self,
        start: usize,
        ranks: &[u32],
        is_goal: impl Fn(usize) -> bool,
    ) -> Option<(usize, Vec<usize>)> {
        let mut parents = vec![None; self.situation_count()];
        let (mut queue, mut best, mut best_rank) = (VecDeque::from([start]), None, u32::MAX);
        // Ranks never fall along a path, so nothing can beat that of `start`.
        while best_rank > ranks[start]
            && let Some(situation) = queue.pop_front()
        {
            for transition in self.get_transitions(situation) {
                let target = self.get_target(transition);
                if ranks[target] < best_rank && is_goal(transition) {
                    (best, best_rank) = (Some(transition), ranks[target]);
                }
                if target != start && parents[target].is_none() {
                    parents[target] = Some(transition);
                    queue.push_back(target);
                }
            }
        }
        best.map(|last| (last, self.trace_back(last, |situation| parents[situation])))
    }

    /// For each situation, the topological rank of its strongly connected component, by Kosaraju's algorithm.
    pub fn rank_components(&self) -> Vec<u32> {
        let mut is_seen =
            Vec::from_iter((0..self.situation_count()).map(|situation| situation == 0));
        let mut stack = Vec::from_iter(self.has_start.then(|| (0, self.get_transitions(0))));
        let mut post_order = Vec::new();
        while let Some((situation, transitions)) = stack.last_mut() {
            let mut targets = transitions.map(|transition| self.get_target(transition));
            if let Some(target) = targets.find(|&target| !is_seen[target]) {
                is_seen[target] = true;
                stack.push((target, self.get_transitions(target)));
            } else {
                post_order.push(*situation);
                stack.pop();
            }
        }
        let (reversed, mut ranks) = (self.reverse(), vec![u32::MAX; post_order.len()]);
        for (rank, &situation) in (0..).zip(post_order.iter().rev()) {
            reversed.flood(situation, |source| {
                let is_new = ranks[source] == u32::MAX;
                ranks[source] = ranks[source].min(rank);
                is_new
            });
        }
        ranks
    }

    /// The situations from which none can be reached that `is_goal` accepts, nearest first. One that
    /// was not fully expanded may lead anywhere, and counts as a goal.
    pub fn find_trapped(&self, is_goal: impl Fn(usize) -> bool) -> impl Iterator<Item = usize> {
        let count = self.situation_count();
        let is_open = |situation| self.get_transitions(situation).len() < self.input_count;
        let (reversed, mut can_reach) = (self.reverse(), vec![false; count]);
        for goal in (0..count).filter(|&situation| is_open(situation) || is_goal(situation)) {
            reversed.flood(goal, |source| !core::mem::replace(&mut can_reach[source], true));
        }
        (0..count).filter(move |&index| !can_reach[index])
    }

    fn reverse(&self) -> ReversedGraph {
        let mut offsets = vec![0; self.situation_count() + 1];
        self.targets.iter().for_each(|&target| offsets[target as usize] += 1);
        for index in 1..offsets.len() {
            offsets[index] += offsets[index - 1];
        }
        let mut sources = vec![0; self.targets.len()];
        for (transition, &target) in self.targets.iter().enumerate() {
            offsets[target as usize] -= 1;
            sources[offsets[target as usize]] = self.split(transition).0 as u32;
        }
        ReversedGraph { offsets, sources }
    }

    fn trace_back(&self, last: usize, get_parent: impl Fn(usize) -> Option<usize>) -> Vec<usize> {
        let transitions =
            core::iter::successors(Some(last), |&next| get_parent(self.split(next).0));
        let mut inputs = Vec::from_iter(transitions.map(|transition| self.split(transition).1));
        inputs.reverse();
        inputs
    }
}

struct ReversedGraph {
    /// Where the transitions to each situation start in `sources`, and where the last ones end.
    offsets: Vec<usize>,
    /// The source of each transition, sorted by target.
    sources: Vec<u32>,
}

impl ReversedGraph {
    /// Calls `mark` on `start`, and on the predecessors of each situation for which it returns `true`.
    fn flood(&self, start: usize, mut mark: impl FnMut(usize) -> bool) {
        let mut pending = Vec::from_iter(mark(start).then_some(start));
        while let Some(target) = pending.pop() {
            let sources = &self.sources[self.offsets[target]..self.offsets[target + 1]];
            pending.extend(
                sources.iter().map(|&source| source as usize).filter(|&source| mark(source)),
            );
        }
    }
}
