//! The timing model: a lower bound from the problem alone, and a simulator of recorded schedules.

mod attribution;
mod bound;
mod core;
mod cost;
mod handover;
mod l2;
mod memory;
mod mutex;
mod perfetto;
mod profiled_pipe;
mod queue;
mod result;
mod shared;
mod signals;
mod simulate;
mod start;
mod tally;
#[cfg(test)]
mod tests;
mod tiles;
mod timeline;
mod trail;
mod transfer;

pub use attribution::{Attribution, Cause, CauseKind, Stall, attribute};
pub use bound::bound_us;
pub use profiled_pipe::ProfiledPipe;
pub use result::{Busy, Timing, TimingError};
pub use simulate::simulate;
pub use start::argument_wait_us;
pub use timeline::{Lane, Slice, Timeline};
