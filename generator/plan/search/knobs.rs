//! The choices that remain once the blocks are set. A pin overrides its knob.

/// How long an operand stays in L1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Hold {
    /// Each chunk leaves as soon as it is used.
    #[default]
    Chunk,
    /// A block's panel stays for the core's next block.
    Panel,
    /// The whole matrix stays.
    Matrix,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Walk {
    /// The sliding window, dealt in turns.
    #[default]
    Window,
    /// A window of another height, which suits blocks that are far from square.
    WindowOf(u64),
    /// Regions whose inputs fit L2, along diagonals.
    Diagonal,
    /// Row order, dealt in turns. If a wave is whole rows, each core stays in one column.
    Rows,
    /// Column order, likewise.
    Columns,
    /// Each core runs along rows, keeping A.
    RowRuns,
    /// Each core runs down columns, keeping B.
    ColumnRuns,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Knobs {
    /// Doublings of a stage's usual depth in K; halvings if negative.
    pub deeper: i32,
    pub hold: [Hold; 2],
    pub walk: Walk,
    /// Whether cores start at different places along K.
    pub stagger: bool,
    /// Overrides the usual choice between UnitFlag and two L0C buffers.
    pub other_l0c_form: bool,
    /// For A and for B, overrides the usual choice of whether it bypasses L2.
    pub other_input_hint: [bool; 2],
    pub bypass_output: bool,
    /// Whether the vector cores write the output, which spares Fixpipe unaligned rows.
    pub through_ub: bool,
}
