//! Why a plan won. The numbers come from the rules and the cost model that chose it, and every time
//! is the closed form's estimate.

mod buffers;
mod conditions;
mod handover;
mod page;
mod prices;
mod ranking;
mod reasons;
mod rounding;

pub(crate) use reasons::Explanation;
