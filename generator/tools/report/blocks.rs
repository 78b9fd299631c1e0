//! Which core writes each block of C, and in which wave. It is read from the recorded stores, so it
//! shows what the sources do, whatever the plan says.

use cubesmith_verify::problem::{Role, Tensor};
use cubesmith_verify::schedule::{
    Access, AccessKind, Buffer, CoreId, Memory, Op, Pattern, Placement, Schedule,
};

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
    pub core: CoreId,
    /// How many stores its core made before it.
    pub wave: u64,
    pub labelled: bool,
}

struct Store {
    row: u64,
    column: u64,
    rows: u64,
    columns: u64,
    core: CoreId,
    wave: u64,
}

impl Store {
    /// The rectangle from the first byte of a store to its last, with C's matrices stacked. `None` if
    /// either is outside C, which is a finding.
    fn new(
        c: &Placement,
        pattern: &Pattern,
        gm_offset: i64,
        core: CoreId,
        wave: u64,
    ) -> Option<Self> {
        let Tensor { rows, columns, dtype, .. } = c.tensor;
        let locate = |byte: i64| {
            let [matrix, row, column] = c.locate(u64::try_from(gm_offset + byte).ok()?)?;
            Some((matrix * rows + row, column))
        };
        let ((top, left), (bottom, right)) = (locate(pattern.start)?, locate(pattern.end() - 1)?);
        let wraps = right < left || pattern.run * 8 > columns * dtype.bits();
        let (column, columns) = if wraps { (0, columns) } else { (left, right + 1 - left) };
        Some(Self {
            row: top.min(bottom),
            column,
            rows: top.abs_diff(bottom) + 1,
            columns,
            core,
            wave,
        })
    }
}

impl BlockMap {
    pub fn new(schedule: &Schedule) -> Option<Self> {
        let c = schedule.placement(Role::C)?;
        let n = c.tensor.columns.max(1);
        let store_in = |op: &Op| {
            let is_store = |it: &Access| {
                it.operand.memory == Memory::Gm(Buffer::C) && it.kind != AccessKind::Read
            };
            op.instruction.accesses().into_iter().find(is_store).map(|access| access.pattern)
        };
        let patterns: Vec<_> = schedule.ops.iter().map(store_in).collect();
        let mut stores = Vec::new();
        for core in &schedule.cores {
            let writes = core
                .steps
                .iter()
                .filter_map(|step| Some((patterns[step.op as usize].as_ref()?, step.gm_offset)));
            let store = |(wave, (pattern, offset))| Store::new(&c, pattern, offset, core.id, wave);
            stores.extend((0..).zip(writes).filter_map(store));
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
            rows: (rows, c.tensor.batch.count() * c.tensor.rows),
        })
    }
}

#[cfg(test)]
mod tests {
    use cubesmith_verify::{Dtype, Epilogue, GroupAxis, Problem, Strides};

    use super::*;

    /// Where the map puts a store of 4 rows of 8 floats, as shares of its width and height.
    fn placed(problem: Problem, pitch: u64, element: u64) -> [f64; 4] {
        let copy = format!(
            "MTE3 DataCopy dst=c[{}]:f32 src=UB[0]:f32 block_count=4 block_len=1 src_gap=0 dst_gap={}",
            4 * element,
            pitch / 8 - 1
        );
        let listing = format!(
            "cubesmith-schedule 1\nproblem {}\nlaunch kind=vector blocks=1 workspace_bytes=0\n\
             core vector 0\n{copy}\nend",
            serde_json::json!(Problem::new(1, 1, 1))
        );
        let mut schedule = Schedule::read_listing(listing.as_bytes(), 1).unwrap();
        schedule.problem = problem;
        let map = BlockMap::new(&schedule).unwrap();
        let (block, rows) = (&map.blocks[0], map.rows.0 as f64 / map.rows.1 as f64 / map.height);
        [block.x / map.width, block.y * rows, block.width / map.width, block.height * rows]
    }

    #[test]
    fn a_store_is_drawn_at_its_rows_and_columns_in_any_layout() {
        let mut dense = Problem::new(8, 32, 16).with_batch(2);
        dense.out_dtype = Dtype::Fp32;
        let (mut pitched, mut interleaved, mut gated) = (dense, dense, dense);
        pitched.ldc = Some(48);
        (interleaved.ldc, interleaved.stride_c) = (Some(64), Strides::new(&[32]).ok());
        (gated.n, gated.epilogue) = (64, Epilogue::Swiglu);
        let mut grouped = dense.with_batch(1);
        (grouped.groups, grouped.group_axis) = (Some(2), GroupAxis::K);
        // Each store starts at row 4 and column 16 of the second matrix.
        for (problem, pitch, matrix) in [
            (dense, 32, 256),
            (pitched, 48, 384),
            (interleaved, 64, 32),
            (gated, 32, 256),
            (grouped, 32, 256),
        ] {
            assert_eq!(
                placed(problem, pitch, matrix + 4 * pitch + 16),
                [0.5, 0.75, 0.25, 0.25],
                "{problem:?}"
            );
        }
    }
}
