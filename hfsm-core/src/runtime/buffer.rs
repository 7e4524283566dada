//! Lists that grow on the heap with the `alloc` feature, and have a fixed capacity without it.

use core::ops::{DerefMut, Range};

/// A `Vec` or an `ArrayVec`.
pub trait Buffer<T>: DerefMut<Target = [T]> + Extend<T> + Default + Send + Sync {
    const EMPTY: Self;
    const CAPACITY: usize;

    /// Panics if the buffer is full.
    fn push(&mut self, item: T);
    fn remove_range(&mut self, range: Range<usize>);
    fn retain(&mut self, keeps: impl FnMut(&mut T) -> bool);
    fn truncate(&mut self, len: usize);

    fn clear(&mut self) {
        self.truncate(0);
    }
}

/// A `VecDeque` or an `ArrayVec`.
pub trait Fifo<T>: Default + Send + Sync {
    const EMPTY: Self;
    const CAPACITY: usize;

    fn count(&self) -> usize;
    /// Panics if the queue is full.
    fn push_back(&mut self, item: T);
    fn pop_front(&mut self) -> Option<T>;
    /// The index of the oldest item for which `matches` returns `true`.
    fn position(&self, matches: impl FnMut(&T) -> bool) -> Option<usize>;
    fn remove(&mut self, index: usize) -> Option<T>;
}

/// The lists of one chart's machines.
pub trait Capacity: 'static {
    type Requests<T: Send + Sync>: Buffer<T>;
    type Events<T: Send + Sync>: Fifo<T>;
    type Deferred<T: Send + Sync>: Buffer<T>;
    type Delayed<T: Send + Sync>: Buffer<T>;
    /// One item for each pushed state.
    type Frames<T: Send + Sync>: Buffer<T>;
    /// The words of all suspended states.
    type FrameWords<T: Send + Sync>: Buffer<T>;
    type PerState<T: Send + Sync>: Buffer<T>;
    /// Two items for each lane.
    type PerLane<T: Send + Sync>: Buffer<T>;
}

#[cfg(feature = "alloc")]
pub use heap::Heap;

#[cfg(feature = "alloc")]
mod heap {
    use alloc::collections::VecDeque;
    use alloc::vec::Vec;

    use super::{Buffer, Capacity, Fifo, Range};

    /// Lists without a bound.
    pub struct Heap;

    impl Capacity for Heap {
        type Requests<T: Send + Sync> = Vec<T>;
        type Events<T: Send + Sync> = VecDeque<T>;
        type Deferred<T: Send + Sync> = Vec<T>;
        type Delayed<T: Send + Sync> = Vec<T>;
        type Frames<T: Send + Sync> = Vec<T>;
        type FrameWords<T: Send + Sync> = Vec<T>;
        type PerState<T: Send + Sync> = Vec<T>;
        type PerLane<T: Send + Sync> = Vec<T>;
    }

    impl<T: Send + Sync> Buffer<T> for Vec<T> {
        const EMPTY: Self = Self::new();
        const CAPACITY: usize = usize::MAX;

        #[inline]
        fn push(&mut self, item: T) {
            self.push(item);
        }

        fn remove_range(&mut self, range: Range<usize>) {
            self.drain(range);
        }

        fn retain(&mut self, keeps: impl FnMut(&mut T) -> bool) {
            self.retain_mut(keeps);
        }

        #[inline]
        fn truncate(&mut self, len: usize) {
            self.truncate(len);
        }
    }

    impl<T: Send + Sync> Fifo<T> for VecDeque<T> {
        const EMPTY: Self = Self::new();
        const CAPACITY: usize = usize::MAX;

        fn count(&self) -> usize {
            self.len()
        }

        fn push_back(&mut self, item: T) {
            self.push_back(item);
        }

        fn pop_front(&mut self) -> Option<T> {
            self.pop_front()
        }

        fn position(&self, matches: impl FnMut(&T) -> bool) -> Option<usize> {
            self.iter().position(matches)
        }

        fn remove(&mut self, index: usize) -> Option<T> {
            self.remove(index)
        }
    }
}

#[cfg(not(feature = "alloc"))]
pub use fixed::Fixed;

#[cfg(not(feature = "alloc"))]
mod fixed {
    use arrayvec::ArrayVec;

    use super::{Buffer, Capacity, Fifo, Range};

    /// Lists with these capacities.
    pub struct Fixed<
        const REQUESTS: usize,
        const EVENTS: usize,
        const FRAMES: usize,
        const FRAME_WORDS: usize,
        const PER_STATE: usize,
        const PER_LANE: usize,
        const DEFERRED: usize,
        const DELAYED: usize,
    >;

    impl<
        const REQUESTS: usize,
        const EVENTS: usize,
        const FRAMES: usize,
        const FRAME_WORDS: usize,
        const PER_STATE: usize,
        const PER_LANE: usize,
        const DEFERRED: usize,
        const DELAYED: usize,
    > Capacity
        for Fixed<REQUESTS, EVENTS, FRAMES, FRAME_WORDS, PER_STATE, PER_LANE, DEFERRED, DELAYED>
    {
        type Requests<T: Send + Sync> = ArrayVec<T, REQUESTS>;
        type Events<T: Send + Sync> = ArrayVec<T, EVENTS>;
        type Deferred<T: Send + Sync> = ArrayVec<T, DEFERRED>;
        type Delayed<T: Send + Sync> = ArrayVec<T, DELAYED>;
        type Frames<T: Send + Sync> = ArrayVec<T, FRAMES>;
        type FrameWords<T: Send + Sync> = ArrayVec<T, FRAME_WORDS>;
        type PerState<T: Send + Sync> = ArrayVec<T, PER_STATE>;
        type PerLane<T: Send + Sync> = ArrayVec<T, PER_LANE>;
    }

    impl<T: Send + Sync, const N: usize> Buffer<T> for ArrayVec<T, N> {
        const EMPTY: Self = Self::new_const();
        const CAPACITY: usize = N;

        fn push(&mut self, item: T) {
            self.push(item);
        }

        fn remove_range(&mut self, range: Range<usize>) {
            self.drain(range);
        }

        fn retain(&mut self, keeps: impl FnMut(&mut T) -> bool) {
            self.retain(keeps);
        }

        fn truncate(&mut self, len: usize) {
            self.truncate(len);
        }
    }

    impl<T: Send + Sync, const N: usize> Fifo<T> for ArrayVec<T, N> {
        const EMPTY: Self = Self::new_const();
        const CAPACITY: usize = N;

        fn count(&self) -> usize {
            self.len()
        }

        fn push_back(&mut self, item: T) {
            self.push(item);
        }

        fn pop_front(&mut self) -> Option<T> {
            self.pop_at(0)
        }

        fn position(&self, matches: impl FnMut(&T) -> bool) -> Option<usize> {
            self.iter().position(matches)
        }

        fn remove(&mut self, index: usize) -> Option<T> {
            self.pop_at(index)
        }
    }
}
