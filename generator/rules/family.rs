//! The families of kernels, as the traits that rules and costs depend on. Code asks for a trait, and
//! never which family it has, so that a new one is not taken for another.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Family {
    /// The leading digit of its tiling keys.
    pub id: u64,
    /// Whether the cube multiplies. If not, the vector cores do all the work.
    pub on_cube: bool,
    /// Whether the last blocks are cut along K, and the vector cores sum their slices.
    pub splits_k: bool,
    /// Whether cores are dealt whole batches, and not blocks.
    pub deals_batches: bool,
    /// Whether several batches lie whole in L1, and do not stream along K.
    pub holds_batches: bool,
    /// Whether several batches make one Mmad.
    pub merges_batches: bool,
    /// Whether an operand may stay in L1 from one block to the next.
    pub keeps_operands: bool,
    /// Whether its blocks depend on a group list, and so are known only on the device.
    pub reads_groups: bool,
}

/// Blocks dealt to the cores, each streamed along K.
pub const ASW: Family = Family {
    id: 1,
    on_cube: true,
    splits_k: false,
    deals_batches: false,
    holds_batches: false,
    merges_batches: false,
    keeps_operands: true,
    reads_groups: false,
};

/// The same, with the last blocks cut along K.
pub const STREAM_K: Family = Family {
    id: 2,
    on_cube: true,
    splits_k: true,
    deals_batches: false,
    holds_batches: false,
    merges_batches: false,
    keeps_operands: false,
    reads_groups: false,
};

/// Batches dealt to the cores, and whole in L1.
pub const ITER_BATCH: Family = Family {
    id: 3,
    on_cube: true,
    splits_k: false,
    deals_batches: true,
    holds_batches: true,
    merges_batches: false,
    keeps_operands: false,
    reads_groups: false,
};

/// Batches dealt to the cores, with one operand or both streamed along K.
pub const ITER_BATCH_STREAMED: Family = Family {
    id: 4,
    on_cube: true,
    splits_k: false,
    deals_batches: true,
    holds_batches: false,
    merges_batches: false,
    keeps_operands: true,
    reads_groups: false,
};

/// Several batches in one Mmad.
pub const MERGE_BATCH: Family = Family {
    id: 5,
    on_cube: true,
    splits_k: false,
    deals_batches: true,
    holds_batches: false,
    merges_batches: true,
    keeps_operands: false,
    reads_groups: false,
};

/// K of 0 or 1, on the vector cores.
pub const SPECIAL: Family = Family {
    id: 6,
    on_cube: false,
    splits_k: false,
    deals_batches: false,
    holds_batches: false,
    merges_batches: false,
    keeps_operands: false,
    reads_groups: false,
};

/// Groups along M or K, which each core shares out from the list.
pub const GROUPED: Family = Family {
    id: 7,
    on_cube: true,
    splits_k: false,
    deals_batches: false,
    holds_batches: false,
    merges_batches: false,
    keeps_operands: false,
    reads_groups: true,
};
