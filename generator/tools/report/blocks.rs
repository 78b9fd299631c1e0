//! Which core writes each block of C, and in which wave. It is read from the recorded stores, so it
//! shows what the sources do, whatever the plan says.

use cubesmith_verify::schedule::{Buffer, Instruction, Memory, Schedule};

/// Past this many blocks, or rows of blocks, the map shows only the first rows of C.
const MAX_BLOCKS: usize = 512;
const MAX_BANDS: usize = 36;
const WIDTH: f64 = 480.0;
/// Leaves each of `MAX_BANDS` room for its labels.
const MAX_HEIGHT: f64 = 380.0;
/// The least size of a block that has room for its core's number.
const LABEL_ROOM: (f64, f64) = (13.0, 10.0);

pub(super) struct BlockMap {
    pub width: f64,
    pub height: f64,
    pub blocks: Vec<Block>,
    /// The rows drawn and the rows of C, with its batches stacked.
    pub rows: (u64, u64),
}

pub(super) struct Block {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub core: u32,
    /// How many stores its core made before it.
    pub wave: u64,
    pub labelled: bool,
}

struct Store {
    row: u64,
    column: u64,
    rows: u64,
    columns: u64,
    core: u32,
    wave: u64,
}

/// The rows and columns of C that an instruction writes.
fn extent_in_c(instruction: &Instruction, element_bytes: u64) -> Option<(u64, u64)> {
    let (destination, rows, columns) = match instruction {
        Instruction::Fixpipe(it) => {
            (it.dst, u64::from(it.m_size) * u64::from(it.nd_num.max(1)), u64::from(it.n_size))
        }
        Instruction::DataCopyPad(it) => {
            (it.dst, u64::from(it.block_count), u64::from(it.block_len) / element_bytes)
        }
        _ => return None,
    };
    (destination.memory == Memory::Gm(Buffer::C)).then_some((rows, columns))
}

impl BlockMap {
    pub fn new(schedule: &Schedule) -> Option<Self> {
        let problem = &schedule.problem;
        let (n, element_bytes) = (problem.n.max(1), problem.out_dtype.bytes());
        let extents: Vec<_> =
            schedule.ops.iter().map(|op| extent_in_c(&op.instruction, element_bytes)).collect();
        let mut stores = Vec::new();
        for core in &schedule.cores {
            let writes = core
                .steps
                .iter()
                .filter_map(|step| Some((extents[step.op as usize]?, step.gm_offset)));
            for (wave, ((rows, columns), offset)) in (0..).zip(writes) {
                let element = offset.max(0) as u64 / element_bytes;
                // A store longer than a row wraps around.
                let (rows, columns) = (rows * columns.div_ceil(n), columns.min(n));
                stores.push(Store {
                    row: element / n,
                    column: element % n,
                    rows,
                    columns,
                    core: core.id.index,
                    wave,
                });
            }
            stores.sort_by_key(|store| (store.row, store.column));
            stores.truncate(MAX_BLOCKS);
        }
        let bands = stores.chunk_by(|a, b| a.row == b.row);
        stores.truncate(bands.take(MAX_BANDS).map(<[_]>::len).sum());
        let rows =
            stores.iter().map(|store| store.row + store.rows).max().filter(|&rows| rows > 0)?;
        let least_rows = stores.iter().map(|store| store.rows).min()?.max(1);
        let height = (24.0 * rows as f64 / least_rows as f64).min(MAX_HEIGHT);
        let (across, down) = (WIDTH / n as f64, height / rows as f64);
        let blocks = stores.iter().map(|store| {
            let (width, height) = (store.columns as f64 * across, store.rows as f64 * down);
            Block {
                x: store.column as f64 * across,
                y: store.row as f64 * down,
                width,
                height,
                core: store.core,
                wave: store.wave,
                labelled: width >= LABEL_ROOM.0 && height >= LABEL_ROOM.1,
            }
        });
        Some(Self {
            width: WIDTH,
            height,
            blocks: blocks.collect(),
            rows: (rows, problem.c_elements() / n),
        })
    }
}
