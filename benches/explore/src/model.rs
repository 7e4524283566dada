//! The model that all contenders explore: a rover that drives on a map of cells, scans for 3 s and parks.

/// Driving, parked, and scanning with 3, 2 or 1 s left.
pub const SITUATIONS_PER_CELL: u32 = 5;
pub const SCAN_SECONDS: u8 = 3;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Command {
    East,
    North,
    Scan,
    Halt,
    Resume,
}

pub const COMMANDS: [Command; 5] =
    [Command::East, Command::North, Command::Scan, Command::Halt, Command::Resume];

/// How cells are connected. The cost of a search can depend on its depth, so there is a map for each extreme.
#[derive(Clone, Copy, PartialEq, Hash, Debug)]
pub enum Map {
    /// Rows of 500 cells, so the farthest cell is hundreds of inputs away.
    Deep,
    /// A binary tree that wraps around, so every cell is within 20 inputs.
    Shallow,
}

#[derive(Clone, Copy, PartialEq, Hash, Debug)]
pub struct Position {
    cell: u32,
    cell_count: u32,
    map: Map,
}

impl Position {
    pub fn new(map: Map, cell_count: u32) -> Self {
        Self { cell: 0, cell_count, map }
    }

    pub fn move_east(&mut self) {
        self.cell =
            if self.map == Map::Deep { self.cell + 1 } else { 2 * self.cell } % self.cell_count;
    }

    pub fn move_north(&mut self) {
        self.cell = if self.map == Map::Deep { self.cell + 500 } else { 2 * self.cell + 1 }
            % self.cell_count;
    }

    /// The invariant. It always holds, so every search is exhaustive.
    pub fn is_inside(&self) -> bool {
        self.cell < self.cell_count
    }
}
