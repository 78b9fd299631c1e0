//! What the Matmul library lacks.

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Lack {
    #[error("multiplies batches one by one, and cannot merge them")]
    Merging,
    #[error("has at most two L1 buffers for an operand")]
    MoreStages,
    #[error("has one accumulator under UnitFlag")]
    SecondAccumulator,
    #[error("keeps no operand in L1 from one block to the next")]
    Residence,
    #[error("walks K from its start, and cannot stagger the cores")]
    Staggering,
    #[error("copies its first stage whole")]
    HalfStage,
    #[error("runs on the cube core alone here, and so writes nothing through UB")]
    RouteThroughUb,
    #[error("needs the copies of A and of B along K to nest")]
    UnevenCopies,
    #[error("holds pitches in 31 bits")]
    LongPitch,
    #[error("is built for the buffer sizes of the 950")]
    OtherBuffers,
    #[error(
        "is used here for plain 16-bit and 32-bit forms only, and not with {0}; use --api basic"
    )]
    Form(&'static str),
}
