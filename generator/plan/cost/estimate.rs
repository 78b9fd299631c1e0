//! What the closed form says of a choice.

/// Microseconds. A pipe's time is that of the slowest core.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Estimate {
    pub total_us: f64,
    pub mmad_us: f64,
    pub mte1_us: f64,
    /// Copies from GM, at the slowest of the core's own rate, L2's and GM's.
    pub mte2_us: f64,
    pub fixpipe_us: f64,
    pub vector_us: f64,
    /// What the cube waits for L0C to drain, between blocks.
    pub l0c_stall_us: f64,
    /// Bytes that cross between GM and L2 or the cores, both ways.
    pub gm_bytes: f64,
    /// Whether so many cores read the same bytes at once that they slow each other.
    pub is_contested: bool,
    pub reduce: Option<Reduce>,
}

/// The four parts of summing K's slices, in microseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Reduce {
    pub write_partials_us: f64,
    pub read_partials_us: f64,
    pub sum_us: f64,
    pub write_output_us: f64,
    pub workspace_in_l2: bool,
}

impl Estimate {
    /// The busiest pipe, as msprof names it.
    pub fn limiting_pipe(&self) -> Option<&'static str> {
        let pipes = [
            ("mac", self.mmad_us),
            ("mte1", self.mte1_us),
            ("mte2", self.mte2_us),
            ("fixpipe", self.fixpipe_us),
            ("vec", self.vector_us),
        ];
        let busiest = pipes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        busiest.filter(|pipe| pipe.1 > 0.0).map(|pipe| pipe.0)
    }
}
