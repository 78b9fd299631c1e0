//! What an attribution reports, and its JSON form.

use serde::Serialize;

use crate::timing::ProfiledPipe;
use crate::{Label, Location};

/// Where the modelled time above the bound goes.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Attribution {
    /// The waits on the critical path, largest first.
    pub stalls: Vec<Stall>,
    /// Largest first. They add up to the time above the bound.
    pub causes: Vec<Cause>,
}

/// What the waits of one source line cost.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stall {
    /// `None` in a listing that names no lines.
    pub file: Option<String>,
    /// From 1.
    pub line: Option<u32>,
    /// The pipe that waits.
    pub pipe: ProfiledPipe,
    /// Its part of its cause's time.
    pub us: f64,
    /// The cause that it counts towards.
    pub cause: CauseKind,
    /// The call and its callers, for the calls of this line that cost most.
    #[serde(skip)]
    pub(super) stack: Vec<Location>,
}

/// One reason why a kernel is slower than the bound.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// The kind of reason.
    pub kind: CauseKind,
    /// What mending it is modelled to gain.
    pub us: f64,
    /// The file to look at first, if one line is to blame.
    pub file: Option<String>,
    /// The line to look at first.
    pub line: Option<u32>,
    /// What happens.
    pub message: String,
    /// The calls involved, the costliest first.
    pub labels: Vec<Label>,
}

impl Cause {
    pub(super) fn new(kind: CauseKind, us: f64, message: String, mut labels: Vec<Label>) -> Self {
        labels.retain(|label| !label.stack.is_empty());
        let first = labels.first().map(|label| &label.stack[0]);
        let (file, line) = first.map(|it| (it.file.clone(), it.line)).unzip();
        Self { kind, us, file, line, message, labels }
    }
}

/// The kind of a [`Cause`]. Its spelling in JSON is stable.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum CauseKind {
    /// A `PipeBarrier` keeps work from overlapping.
    Barrier,
    /// A pipe waits until a later one frees its buffer.
    Buffer,
    /// A core waits for another.
    OtherCore,
    /// A full queue keeps the scalar unit from feeding another pipe.
    FullQueue,
    /// A block starts only when the one before has left its core.
    Waves,
    /// The time before a core's first instruction runs.
    StartUp,
    /// The busiest pipe waits for its data, or is done before the last store.
    FillAndDrain,
    /// Cores without work, or with less than the busiest.
    IdleCores,
    /// Copies are charged more than their bytes.
    Rows,
    /// Many cores read one tile at once.
    SameTile,
    /// Copies queue for L2 or GM in bursts.
    Contention,
    /// Bytes come from GM more than once.
    GmRereads,
    /// The cube does more than the problem's work.
    Padding,
    /// The scalar unit cannot issue fast enough.
    Scalar,
    /// Bytes come from L2 more than once.
    L2Rereads,
    /// Loads from L1 take longer than the work that they feed.
    L1Rereads,
    /// Vector arithmetic.
    Vector,
    /// Results on their way out.
    Stores,
    /// L2 writes evicted results to GM.
    WriteBacks,
}

impl CauseKind {
    /// What usually mends it.
    pub fn help(self) -> &'static str {
        match self {
            Self::Barrier => "order only what shares a buffer, with a flag for each buffer",
            Self::Buffer => "use more stages, smaller if need be: one fills while another is read",
            Self::OtherCore => "hand over through more buffers, or meet less often",
            Self::FullQueue => "issue it earlier in the program, ahead of the long run of work",
            Self::Waves => "launch one block for each core, and loop over the work inside it",
            Self::StartUp => "pass fewer bytes of arguments, and issue the first copy early",
            Self::FillAndDrain => "make the first loads and the last stores smaller",
            Self::IdleCores => {
                "launch one block for each core, with equal shares: smaller tiles, or a split K"
            }
            Self::Rows => "copy longer rows, and start each on a multiple of 128 bytes",
            Self::SameTile => "start the cores at different places along K",
            Self::Contention => "keep more loads in flight, or load fewer bytes",
            Self::GmRereads => "order the blocks so that those which share inputs run together",
            Self::Padding => "cut blocks into whole fractals of 16, and shorten the last one",
            Self::Scalar => "issue fewer, larger instructions",
            Self::L2Rereads => "use larger or squarer blocks, or keep an operand in L1",
            Self::L1Rereads => "use larger or squarer blocks, or keep an operand in L0",
            Self::Vector => "make fewer passes over the data, or leave conversions to Fixpipe",
            Self::Stores => "write each result once, and spread the stores over the kernel",
            Self::WriteBacks => "let inputs that are read once bypass L2",
        }
    }
}
