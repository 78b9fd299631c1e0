//! The timing model: a lower bound from the problem alone, and a simulator of recorded schedules.

mod bound;
mod result;
mod timeline;

pub use bound::bound_us;
pub use result::{Busy, ProfiledPipe, Timing, TimingError};
pub use timeline::{Lane, Slice, Timeline};
