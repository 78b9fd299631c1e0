//! What reads the results of the pipeline: each is the work behind one command or flag.

pub(crate) mod bench;
pub(crate) mod calibrate;
pub(crate) mod diff;
pub(crate) mod explain;
pub(crate) mod report;
pub(crate) mod slowness;
pub(crate) mod sweep;
pub(crate) mod tune;
