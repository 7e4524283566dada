//! Turns sub-charts, sequences and weights into plain states, edges and hooks, as the builder does.

mod choice;
mod nest;
mod sequence;

pub use choice::lower_choices;
pub use nest::nest_sub_charts;
pub use sequence::lower_sequences;
