//! The flags by which `diff`, `report` and `explain` leave values unchecked.

use super::args::size;
use crate::run::ValueLimits;

#[derive(clap::Args)]
pub(super) struct ValueArgs {
    /// Compute no tensors, and so compare no values
    #[arg(long)]
    timing_only: bool,
    /// Compare no values of a case whose tensors are larger
    #[arg(long, value_name = "SIZE", default_value = "4GiB", value_parser = size, help_heading = "Limits")]
    max_tensor_bytes: u64,
}

impl ValueArgs {
    pub fn limits(&self) -> ValueLimits {
        ValueLimits { timing_only: self.timing_only, max_tensor_bytes: self.max_tensor_bytes }
    }
}
