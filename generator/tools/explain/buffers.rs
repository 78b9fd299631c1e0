//! What a plan keeps in each on-chip memory, and in its workspace.

use serde::Serialize;

use crate::rules::choice::{Choice, Resources};
use crate::rules::memory::{
    l0c_bytes, mmad_cols, mmad_rows, slot_bytes_a, slot_bytes_b, stacked_products,
    stage_bias_bytes, stage_scale_bytes,
};
use crate::rules::shape::{ACCUMULATOR_BYTES, input_bytes};
use crate::rules::split::workspace_bytes;
use crate::rules::tiling::L1Ring;
use crate::rules::vector::{ub_bytes, uses_vector_cores};

/// `count` equal buffers in one memory.
#[derive(Serialize)]
pub(super) struct Buffer {
    pub memory: &'static str,
    pub holds: &'static str,
    pub count: u64,
    pub bytes_each: u64,
    /// `None` for GM.
    pub capacity: Option<u64>,
    /// Where each starts; given for L1, whose addresses the plan chooses.
    pub addresses: Vec<u64>,
}

impl Buffer {
    fn new(
        memory: &'static str,
        capacity: u64,
        holds: &'static str,
        count: u64,
        bytes_each: u64,
    ) -> Self {
        Self { memory, holds, count, bytes_each, capacity: Some(capacity), addresses: Vec::new() }
    }
}

pub(super) fn map(choice: &Choice, resources: &Resources) -> Vec<Buffer> {
    let family = choice.family;
    let mut buffers = if family.on_cube { on_cube(choice, resources) } else { Vec::new() };
    if uses_vector_cores(&choice.shape, &family) {
        buffers.push(Buffer::new("UB", resources.ub, "vector stages", 1, ub_bytes(&choice.shape)));
    }
    if family.splits_k {
        let slices = choice.tiling.split.blocks * choice.tiling.split.grid_k;
        let each = workspace_bytes(choice) / slices;
        buffers
            .push(Buffer { capacity: None, ..Buffer::new("GM", 0, "partial sums", slices, each) });
    } else if workspace_bytes(choice) > 0 {
        let waiting = Buffer::new("GM", 0, "values to quantise", 1, workspace_bytes(choice));
        buffers.push(Buffer { capacity: None, ..waiting });
    }
    buffers
}

fn on_cube(choice: &Choice, resources: &Resources) -> Vec<Buffer> {
    let tiling = &choice.tiling;
    let in_l1 = |holds, addresses: Vec<u64>, bytes_each| Buffer {
        count: addresses.len() as u64,
        addresses,
        ..Buffer::new("L1", resources.l1, holds, 0, bytes_each)
    };
    let slots = |ring: &L1Ring| {
        let address =
            |slot| ring.address + slot % 2 * ring.odd_offset + slot / 2 * ring.pair_stride;
        (0..ring.slots).map(address).collect()
    };
    let biases =
        (0..tiling.l1_stages).map(|stage| tiling.bias_address + stage * tiling.bias_stride);
    let scales = [0, 1].map(|stage| tiling.scales.address + stage * tiling.scales.stride);
    let depth_bytes = input_bytes(&choice.shape, stacked_products(choice) * tiling.base_k);
    let (rows, cols) = (mmad_rows(choice), mmad_cols(choice));
    let table_bytes = u64::from(choice.shape.bias) * cols * ACCUMULATOR_BYTES;
    let mut buffers = vec![
        in_l1("A", slots(&tiling.a), slot_bytes_a(choice)),
        in_l1("B", slots(&tiling.b), slot_bytes_b(choice)),
        in_l1("bias", biases.collect(), stage_bias_bytes(choice)),
        in_l1("scales", scales.into(), stage_scale_bytes(choice)),
        Buffer::new("L0A", resources.l0a, "A", tiling.l0_stages, rows * depth_bytes),
        Buffer::new("L0B", resources.l0b, "B", tiling.l0_stages, cols * depth_bytes),
        Buffer::new("bias table", resources.bias_table, "bias", tiling.l0_stages, table_bytes),
        Buffer::new("L0C", resources.l0c, "sums", tiling.db_l0c, l0c_bytes(choice)),
    ];
    buffers.retain(|buffer| buffer.bytes_each > 0);
    buffers
}
