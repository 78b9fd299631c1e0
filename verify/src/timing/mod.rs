//! The timing model: a lower bound from the problem alone, and a simulator of recorded schedules.

mod bound;
mod core;
mod cost;
mod handover;
mod l2;
mod memory;
mod perfetto;
mod queue;
mod result;
mod signals;
mod simulate;
#[cfg(test)]
mod tests;
mod tiles;
mod timeline;

pub use bound::bound_us;
pub use result::{Busy, ProfiledPipe, Timing, TimingError};
pub use simulate::simulate;
pub use timeline::{Lane, Slice, Timeline};
