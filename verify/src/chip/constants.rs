//! Every constant of a chip, with the values it may take and how the timing model uses it.

use std::collections::BTreeMap;

use super::error::ChipError;

/// The keys of a chip file that are not constants.
pub(super) const OTHER_KEYS: [&str; 5] = ["name", "extends", "documented", "measured", "assumed"];

/// What a constant's value rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// Stated by the vendor.
    Documented,
    /// Derived from device measurements.
    Measured,
    /// Neither.
    Assumed,
}

/// What a constant describes, which decides who may change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A count or size that must be a whole multiple of this.
    Whole(u64),
    /// A rate, latency or share that the simulator reads and a fit may move.
    Timing,
    /// A figure that only a planning policy reads.
    Policy,
}

/// A constant's name, limits and accessors.
pub(super) struct Constant {
    pub name: &'static str,
    pub role: Role,
    pub min: f64,
    pub max: f64,
    pub get: fn(&Chip) -> f64,
    pub set: fn(&mut Chip, f64),
}

impl Constant {
    pub fn named(name: &str) -> Result<&'static Self, ChipError> {
        CONSTANTS.iter().find(|c| c.name == name).ok_or_else(|| {
            let known = CONSTANTS.iter().map(|c| c.name).chain(OTHER_KEYS);
            let distance = |known: &&str| (!known.contains(name), strsim::levenshtein(known, name));
            let nearest = known.min_by_key(distance);
            ChipError::new(format!(
                "unknown key `{name}`; the nearest is `{}`",
                nearest.unwrap_or_default()
            ))
        })
    }

    fn check(&self, value: f64) -> Result<(), ChipError> {
        let Self { name, min, max, .. } = self;
        let rule = match self.role {
            _ if !(*min..=*max).contains(&value) => format!("between {min} and {max}"),
            Role::Whole(1) if value.fract() != 0.0 => "a whole number".to_owned(),
            Role::Whole(unit) if value % unit as f64 != 0.0 => format!("a multiple of {unit}"),
            _ => return Ok(()),
        };
        Err(ChipError::new(format!("`{name}` must be {rule}, not {value}")))
    }
}

impl Chip {
    /// Sets a constant by its key in a chip file, under the same checks as a file.
    #[doc(hidden)]
    pub fn set(&mut self, name: &str, value: f64, basis: Basis) -> Result<(), ChipError> {
        let constant = Constant::named(name)?;
        constant.check(value)?;
        (constant.set)(self, value);
        self.bases.insert(constant.name, basis);
        Ok(())
    }
}

macro_rules! chip {
    ($($(#[$doc:meta])* $name:ident: $type:ty, $role:expr, $min:literal..=$max:literal;)*) => {
        /// One chip: its sizes, rates and latencies. Rates and cycles are per core unless named
        /// `_tbps`, which are for the whole chip.
        ///
        /// An instruction *occupies* its pipe for a time, after which the pipe starts the next one.
        /// Its result *lands* one latency later; only flags and barriers wait for that.
        ///
        /// A copy from or to GM occupies its pipe for the longest of four times:
        /// - its charged bytes at the core's own rate, and at least the `_copy_min_cycles`;
        /// - its turn at L2, where all cores share `l2_tbps`;
        /// - its turn at GM, where all cores share `gm_tbps`, for misses and write-backs;
        /// - the arrival of data that another core is already fetching.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Chip {
            /// The name shown in reports.
            pub name: String,
            $($(#[$doc])* pub $name: $type,)*
            pub(super) bases: BTreeMap<&'static str, Basis>,
        }

        impl Chip {
            /// The starting point for the one file that sets every constant.
            pub(super) fn blank() -> Self {
                Self { name: String::new(), $($name: Default::default(),)* bases: BTreeMap::new() }
            }
        }

        pub(super) const CONSTANTS: &[Constant] = &[$(Constant {
            name: stringify!($name),
            role: $role,
            min: $min as f64,
            max: $max as f64,
            get: |chip| chip.$name as f64,
            set: |chip, value| chip.$name = value as $type,
        },)*];
    };
}

use Role::{Policy, Timing, Whole};

chip! {
    /// Cube cores. Each has two vector cores.
    cube_cores: u64, Whole(1), 1..=256;
    /// The clock of all cores: a microsecond is `1000 * clock_ghz` cycles.
    clock_ghz: f64, Timing, 0.1..=10;
    /// L1 of one cube core.
    l1_bytes: u64, Whole(1024), 16384..=16777216;
    /// L0A of one cube core.
    l0a_bytes: u64, Whole(1024), 4096..=4194304;
    /// L0B of one cube core.
    l0b_bytes: u64, Whole(1024), 4096..=4194304;
    /// L0C of one cube core.
    l0c_bytes: u64, Whole(1024), 4096..=4194304;
    /// The unified buffer of one vector core.
    ub_bytes: u64, Whole(1024), 16384..=16777216;
    /// The bias table of one cube core.
    bias_table_bytes: u64, Whole(64), 256..=1048576;
    /// The shared L2. Reads and writes allocate unless a hint bypasses it, the least recently used
    /// tile leaves first, and a dirty tile that leaves costs its bytes at `gm_tbps`. Output still
    /// in L2 when the kernel ends costs nothing.
    l2_bytes: u64, Whole(1024), 1048576..=68719476736_u64;
    /// The unit in which cores read: each row of a read is rounded up to this. Rows that follow
    /// each other in GM without a gap count as one row, except that a copy to L1 in fractal layout
    /// pays the core's own rate for at least one sector a row.
    sector_bytes: u64, Whole(32), 32..=4096;
    /// A line of L2, and the shortest row that is known to be read at the full rate.
    l2_line_bytes: u64, Whole(32), 32..=65536;
    /// The unit in which a scalar unit fetches a launch's arguments and its group list.
    scalar_line_bytes: u64, Whole(8), 8..=4096;

    /// GM bandwidth, shared by all cores' misses, bypassing accesses and write-backs.
    gm_tbps: f64, Timing, 0.01..=100;
    /// The share of `gm_tbps` that GM keeps up.
    gm_sustained_share: f64, Timing, 0.01..=1;
    /// L2 bandwidth, shared by every byte that any core reads or writes, hit or miss.
    l2_tbps: f64, Timing, 0.01..=1000;
    /// The share of a GM transfer's time, beyond what L2 would take for its bytes, in which L2
    /// serves nothing else. At 0 hits overlap misses and write-backs freely; at 1 their times add.
    gm_blocking_share: f64, Timing, 0..=1;
    /// Time from the launch to the first instruction, added once to every kernel.
    launch_us: f64, Timing, 0..=1000;
    /// What the first block of a launch that is not repeated waits for its code and for its first
    /// translations of addresses.
    cold_start_cycles: f64, Timing, 0..=1000000;
    /// How much later than the one before it each further block of such a launch starts.
    cold_block_cycles: f64, Timing, 0..=100000;
    /// A scalar unit's wait for a line that it has not cached.
    scalar_miss_cycles: f64, Timing, 0..=100000;
    /// How many such lines it can wait for at once.
    scalar_misses_in_flight: u64, Whole(1), 1..=64;
    /// The share of L2 that is dirty under [`L2State::Dirty`](super::L2State::Dirty): each of the
    /// first `l2_bytes` that a kernel allocates costs this many bytes of write-back.
    dirty_share: f64, Timing, 0..=1;

    /// fp16 and bf16 multiply-adds. An `Mmad` occupies the cube for M·N·K over this rate, with M
    /// and N rounded up to 16 and K to 32 bytes.
    fp16_macs_per_cycle: f64, Timing, 1..=1048576;
    /// The same for fp32 operands in HF32 mode.
    hf32_macs_per_cycle: f64, Timing, 1..=1048576;
    /// The same for exact fp32.
    fp32_macs_per_cycle: f64, Timing, 1..=1048576;
    /// Occupancy added to every `Mmad`.
    mmad_gap_cycles: f64, Timing, 0..=10000;
    /// Latency of an `Mmad`: paid before its flag, a barrier or its UnitFlag handover.
    mmad_latency_cycles: f64, Timing, 0..=100000;

    /// A cube core's own rate from L2 or GM to L1.
    mte2_bytes_per_cycle: f64, Timing, 1..=65536;
    /// Latency of every read from L2, to L1 or UB. Back-to-back copies overlap it, so a stage of A
    /// and B pays it once.
    read_latency_cycles: f64, Timing, 0..=100000;
    /// Latency added to a read that misses L2.
    gm_latency_cycles: f64, Timing, 0..=100000;
    /// The least occupancy of one copy to L1.
    l1_copy_min_cycles: f64, Timing, 0..=100000;
    /// The least charge for one row of a read, at the core, at L2 and at GM. GM never charges a row
    /// more than its pitch.
    short_row_bytes: f64, Timing, 0..=65536;
    /// Charge added to each row of a read that takes more than one sector and less than a line.
    part_line_bytes: f64, Timing, 0..=65536;
    /// Charge added to each row of a read whose start or pitch is not a multiple of `sector_bytes`.
    unaligned_row_bytes: f64, Timing, 0..=65536;
    /// How many cores can read the same tile into L1 at once at full rate. With n more than this,
    /// the reads are charged n over this times their bytes at L2 and, if they bypass it, at GM.
    same_address_cores: f64, Timing, 1..=1024;

    /// From L1 to L0A or L0B, in whole 512-byte fractals. Loads to the two share the pipe.
    mte1_bytes_per_cycle: f64, Timing, 1..=65536;
    /// From L1 to the bias table, and to the buffers of MX and Fixpipe scales.
    bias_bytes_per_cycle: f64, Timing, 1..=65536;
    /// Latency of a load from L1.
    mte1_latency_cycles: f64, Timing, 0..=100000;
    /// A load from L1 takes this share longer for the part of it during which MTE2 fills L1.
    l1_contention: f64, Timing, 0..=10;

    /// Fixpipe's own rate, in bytes written: M·N of the output type, each row rounded up to 32
    /// bytes. Under UnitFlag it trails the last `Mmad` of its block by 512 bytes of L0C, and the
    /// next block's first `Mmad` trails it likewise, so a block stalls the cube by
    /// `max(0, fixpipe + mmad_latency_cycles - last Mmad - first Mmad)`.
    fixpipe_bytes_per_cycle: f64, Timing, 1..=65536;
    /// How many times longer Fixpipe takes for a row in GM that starts inside a sector and crosses
    /// its end. Copies from UB pay nothing for that.
    fixpipe_unaligned_factor: f64, Timing, 1..=100;
    /// The least occupancy of one Fixpipe to GM.
    fixpipe_min_cycles: f64, Timing, 0..=100000;
    /// Copies that stay on the chip: from L0C to L1 or UB, from UB to L1, and fills of L1. They land
    /// after `mte1_latency_cycles`.
    local_copy_bytes_per_cycle: f64, Timing, 1..=65536;
    /// Latency of a write to L2 or GM, from Fixpipe or UB.
    write_latency_cycles: f64, Timing, 0..=100000;

    /// From L2 or GM to UB, shared by the two vector cores of a cube core.
    ub_read_bytes_per_cycle: f64, Timing, 1..=65536;
    /// From UB to L2 or GM, shared likewise.
    ub_write_bytes_per_cycle: f64, Timing, 1..=65536;
    /// The least occupancy of one copy to or from UB.
    ub_copy_min_cycles: f64, Timing, 0..=100000;
    /// One vector core's rate, in bytes of the instruction's widest operand, which is rounded up to
    /// 256 bytes a repeat.
    vector_bytes_per_cycle: f64, Timing, 1..=65536;
    /// Latency of a vector instruction: paid before a flag or a barrier.
    vector_latency_cycles: f64, Timing, 0..=100000;

    /// The scalar unit's time to issue any one instruction, flags included, in program order.
    issue_cycles: f64, Timing, 0..=10000;
    /// Instructions that can wait at one pipe. A full queue stops issue to every pipe.
    queue_depth: u64, Whole(1), 1..=4096;
    /// From a `SetFlag`, which waits for its pipe's results to land, to the end of its `WaitFlag`.
    flag_cycles: f64, Timing, 0..=100000;
    /// The same for a cross-core flag or `SyncAll`, counted from the last core to arrive.
    cross_core_cycles: f64, Timing, 0..=1000000;

    /// The fp16 peak that the `analysis` policy assumes, which counts the vector cores too.
    analysis_cube_tflops: f64, Policy, 0.1..=100000;
    /// All vector cores' rate of additions in the `analysis` policy's cost of a reduce.
    analysis_vector_tflops: f64, Policy, 0.01..=100000;
    /// The smallest tile that the `analysis` policy deems efficient to copy.
    analysis_min_tile_bytes: u64, Whole(1), 1..=16777216;
    /// The least that a core must load for the `analysis` policy to merge batches.
    analysis_min_core_bytes: u64, Whole(1), 1..=1073741824;
    /// The least share of busy cores at which the `analysis` policy deals out whole batches.
    analysis_min_balance: f64, Policy, 0..=1;
    /// The share of the balance point above which the analysis calls a block cube-bound.
    analysis_cube_bound_ratio: f64, Policy, 0..=1;
    /// A core's rate from GM as the `vendor` policy assumes it.
    vendor_gm_bytes_per_cycle: f64, Policy, 1..=65536;
    /// A core's rate from L2 as the `vendor` policy assumes it.
    vendor_l2_bytes_per_cycle: f64, Policy, 1..=65536;
}
