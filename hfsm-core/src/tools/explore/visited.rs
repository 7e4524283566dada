//! The set of situations that a search has seen.

use alloc::vec;
use alloc::vec::Vec;
use core::hash::Hasher;

use crate::compare::Key;

/// A key with half of its hash.
#[derive(Default)]
pub(super) struct HashedKey {
    pub key: Key,
    hash: u32,
}

impl HashedKey {
    /// Must follow each change of `key`. Reading bytes that were just written stalls, so it is a separate step.
    #[inline]
    pub fn update_hash(&mut self) {
        self.hash = self.key.finish() as u32;
    }
}

/// Numbers keys in the order of insertion. It stores whole keys, so a hash collision merges nothing.
///
/// The table probes linearly. Unlike those of a library's table, its entries can then be prefetched
/// without a branch.
pub(super) struct VisitedSet {
    /// The length is a power of two, and at least a quarter of the entries are vacant.
    entries: Vec<Entry>,
    bytes: Vec<u8>,
    /// Where each key starts in `bytes`, and where the last one ends.
    offsets: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    number: u32,
}

const VACANT: Entry = Entry { hash: 0, number: u32::MAX };

impl VisitedSet {
    pub fn new() -> Self {
        Self { entries: vec![VACANT; 16], bytes: Vec::new(), offsets: vec![0] }
    }

    /// Loads the entries for `keys` into the cache. The loads are independent, so they overlap.
    #[inline]
    pub fn prefetch<'a>(&self, keys: impl Iterator<Item = &'a HashedKey>) {
        let mask = self.entries.len() - 1;
        core::hint::black_box(
            keys.fold(0, |sum, key| sum ^ self.entries[key.hash as usize & mask].number),
        );
    }

    /// Returns the number of `key`, and `true` if it is new.
    #[inline]
    pub fn insert(&mut self, &HashedKey { ref key, hash }: &HashedKey) -> (u32, bool) {
        let index = self.probe(hash, |number| {
            self.bytes[self.offsets[number]..self.offsets[number + 1]] == key.0
        });
        if self.entries[index].number != VACANT.number {
            return (self.entries[index].number, false);
        }
        let number = (self.offsets.len() - 1) as u32;
        self.entries[index] = Entry { hash, number };
        self.bytes.extend_from_slice(&key.0);
        self.offsets.push(self.bytes.len());
        if self.offsets.len() > self.entries.len() / 4 * 3 {
            self.grow();
        }
        (number, true)
    }

    #[inline]
    pub fn count_bytes(&self) -> usize {
        size_of_val(&self.entries[..])
            + self.bytes.capacity()
            + self.offsets.capacity() * size_of::<usize>()
    }

    /// Returns the index of the entry with `hash` whose number `is_match` accepts, or else of a vacant one.
    #[inline]
    fn probe(&self, hash: u32, is_match: impl Fn(usize) -> bool) -> usize {
        let mask = self.entries.len() - 1;
        let mut index = hash as usize & mask;
        loop {
            let entry = self.entries[index];
            if entry.number == VACANT.number
                || (entry.hash == hash && is_match(entry.number as usize))
            {
                return index;
            }
            index = (index + 1) & mask;
        }
    }

    #[cold]
    fn grow(&mut self) {
        let doubled = vec![VACANT; 2 * self.entries.len()];
        for entry in core::mem::replace(&mut self.entries, doubled) {
            if entry.number != VACANT.number {
                let index = self.probe(entry.hash, |_| false);
                self.entries[index] = entry;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_their_numbers_through_collisions_and_growth() {
        // Every hash is one of three, and they wrap around the end of the table.
        let create_key = |number: u32| HashedKey {
            key: Key(number.to_le_bytes().into()),
            hash: u32::MAX - number % 3,
        };
        let mut visited = VisitedSet::new();
        for is_new in [true, false] {
            (0..100).for_each(|number| {
                assert_eq!(visited.insert(&create_key(number)), (number, is_new))
            });
        }
    }
}
