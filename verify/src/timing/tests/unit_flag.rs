//! UnitFlag against the L0C double buffer. The kernels differ in their flags alone.

use super::*;

#[derive(Clone, Copy)]
struct Form {
    unit_flag: bool,
    buffers: u64,
}

const SERIAL: Form = Form { unit_flag: false, buffers: 1 };
const DOUBLE_BUFFER: Form = Form { unit_flag: false, buffers: 2 };
const UNIT_FLAG: Form = Form { unit_flag: true, buffers: 1 };
const BOTH: Form = Form { unit_flag: true, buffers: 2 };

#[derive(Clone, Copy)]
struct Block {
    /// Of one `Mmad`.
    size: [u64; 3],
    mmads: u64,
    output: &'static str,
    /// Rows of 512 bytes that MTE2 loads for each block, one block ahead.
    loaded_rows: u64,
}

impl Block {
    const fn new(size: [u64; 3], mmads: u64, output: &'static str) -> Self {
        Self { size, mmads, output, loaded_rows: 0 }
    }

    fn one_mmad(self) -> f64 {
        let chip = Chip::default();
        self.size.iter().product::<u64>() as f64 / chip.fp16_macs_per_cycle + chip.mmad_gap_cycles
    }

    fn fixpipe(self) -> f64 {
        let bytes = self.size[0] * self.size[1] * if self.output == "f32" { 4 } else { 2 };
        bytes as f64 / Chip::default().fixpipe_bytes_per_cycle
    }

    fn kernel(self, form: Form, blocks: u64) -> Kernel {
        let [m, n, _] = self.size;
        let mut kernel = Kernel::cubes(1);
        for block in 0..blocks {
            let (buffer, stage) = (block % form.buffers, block % 2);
            let l0c = buffer * m * n * 4;
            if self.loaded_rows > 0 {
                if block >= 2 {
                    kernel.push(0, &wait("M", "MTE2", stage));
                }
                kernel.push(0, &load("a[0]:f16", self.loaded_rows, 256, 1024));
                kernel.push(0, &set("MTE2", "M", stage)).push(0, &wait("MTE2", "M", stage));
            }
            if !form.unit_flag && block >= form.buffers {
                kernel.push(0, &wait("FIX", "M", buffer));
            }
            let mode = |last: bool| u8::from(form.unit_flag) * (2 + u8::from(last));
            for step in 1..=self.mmads {
                kernel.push(0, &mmad(l0c, "f16", self.size, mode(step == self.mmads)));
            }
            kernel.push(0, &set("M", "MTE2", stage));
            if !form.unit_flag {
                kernel.push(0, &set("M", "FIX", buffer)).push(0, &wait("M", "FIX", buffer));
            }
            kernel.push(0, &store(&format!("c[0]:{}", self.output), l0c, [m, n, n], mode(true)));
            kernel.push(0, &set("FIX", "M", buffer));
        }
        kernel
    }

    /// Cycles a block in the steady state.
    fn period(self, form: Form) -> f64 {
        (self.kernel(form, 24).cycles() - self.kernel(form, 12).cycles()) / 12.0
    }
}

const CUBE_BOUND: Block = Block::new([128, 256, 128], 1, "f16");
const WRITE_BOUND: Block = Block::new([128, 256, 64], 1, "f32");
const MTE2_BOUND: Block = Block { loaded_rows: 512, ..CUBE_BOUND };
const LONG_K: Block = Block::new([128, 256, 64], 8, "f32");
const LARGE: Block = Block::new([256, 256, 64], 8, "f16");
const LARGE_FP32: Block = Block::new([256, 256, 64], 8, "f32");

#[test]
fn without_either_the_two_times_add() {
    let chip = Chip::default();
    let latencies = chip.mmad_latency_cycles + chip.write_latency_cycles + 2.0 * chip.flag_cycles;
    for block in [CUBE_BOUND, WRITE_BOUND] {
        assert_near(block.period(SERIAL), block.one_mmad() + block.fixpipe() + latencies, 1e-6);
    }
}

#[test]
fn with_one_mmad_either_gives_the_larger_time_and_both_give_no_more() {
    for block in [CUBE_BOUND, WRITE_BOUND] {
        let larger = block.one_mmad().max(block.fixpipe());
        assert_near(block.period(DOUBLE_BUFFER), larger, 0.07);
        assert_near(block.period(UNIT_FLAG), larger, 1e-6);
        assert_near(block.period(BOTH), larger, 1e-6);
    }
}

#[test]
fn unit_flag_leaves_a_tail_of_one_unit_and_the_latencies() {
    let chip = Chip::default();
    let last_unit = CUBE_BOUND.fixpipe() * 512.0 / (128.0 * 256.0 * 4.0);
    let tail = last_unit + chip.mmad_latency_cycles + chip.write_latency_cycles;
    let expected = chip.issue_cycles + CUBE_BOUND.one_mmad() + tail;
    assert_near(CUBE_BOUND.kernel(UNIT_FLAG, 1).cycles(), expected, 1e-6);
}

#[test]
fn a_block_that_waits_for_mte2_gains_nothing() {
    assert!(MTE2_BOUND.period(SERIAL) > 1.1 * CUBE_BOUND.period(SERIAL));
    assert_near(MTE2_BOUND.period(UNIT_FLAG), MTE2_BOUND.period(SERIAL), 0.02);
}

#[test]
fn with_several_mmads_unit_flag_hides_two_of_them_and_the_double_buffer_all() {
    for block in [LONG_K, LARGE, LARGE_FP32] {
        let hidden = 2.0 * block.one_mmad() - Chip::default().mmad_latency_cycles;
        let stall = (block.fixpipe() - hidden).max(0.0);
        assert_near(block.period(UNIT_FLAG), 8.0 * block.one_mmad() + stall, 0.003);
    }
    assert_near(LONG_K.period(DOUBLE_BUFFER), 8.0 * LONG_K.one_mmad(), 1e-6);
    assert!(LONG_K.period(UNIT_FLAG) > 1.1 * LONG_K.period(DOUBLE_BUFFER));
}

#[test]
fn the_docs_table_is_what_the_simulator_gives() {
    let docs = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/timing.md");
    let docs = std::fs::read_to_string(docs).unwrap();
    let rows = [CUBE_BOUND, WRITE_BOUND, MTE2_BOUND, LONG_K, LARGE, LARGE_FP32].map(|block| {
        let [m, n, _] = block.size;
        let periods = [SERIAL, DOUBLE_BUFFER, UNIT_FLAG, BOTH].map(|form| {
            let fits = form.buffers * m * n * 4 <= Chip::default().l0c_bytes;
            if fits { format!("{:.0}", block.period(form)) } else { "does not fit".to_owned() }
        });
        let cube = block.one_mmad() * block.mmads as f64;
        format!("| {cube:.0} | {:.0} | {} |", block.fixpipe(), periods.join(" | "))
    });
    assert!(rows.iter().all(|row| docs.contains(row)), "expected:\n{}", rows.join("\n"));
}
