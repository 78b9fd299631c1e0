//! Whether a command that is not `verify` compares a case's values.

use cubesmith_verify::schedule::{Buffer, Schedule};

#[derive(Clone, Copy)]
pub(crate) struct ValueLimits {
    pub timing_only: bool,
    pub max_tensor_bytes: u64,
}

impl ValueLimits {
    /// What keeps the values of `schedule` from being compared, if anything does.
    pub fn obstacle(self, schedule: &Schedule) -> Option<&'static str> {
        if self.timing_only {
            return Some("--timing-only was given");
        }
        let sizes = Buffer::ALL.map(|buffer| schedule.buffer_bytes(buffer));
        (sizes.into_iter().fold(0, u64::saturating_add) > self.max_tensor_bytes)
            .then_some("the tensors are above --max-tensor-bytes")
    }

    /// The memory that comparing needs, for tensors of this size.
    pub fn memory_for(self, tensor_bytes: u64) -> u64 {
        if self.timing_only || tensor_bytes > self.max_tensor_bytes { 0 } else { tensor_bytes }
    }
}
