//! Hand-written schedules whose times follow from the chip's constants or from a measurement.

mod low_precision;
mod memory;
mod pipes;
mod start;
mod unit_flag;

use super::{Timing, TimingError, simulate};
use crate::schedule::KernelKind;
use crate::schedule::sketch::Kernel;
use crate::{Chip, L2State, Problem};

impl Kernel {
    /// Cube cores, and tensors large enough for any test.
    fn cubes(blocks: u32) -> Self {
        Self::new(Problem::new(16384, 16384, 16384), KernelKind::Cube, blocks)
    }

    fn simulate(&self, l2: L2State) -> Result<Timing, TimingError> {
        simulate(&self.schedule, &Chip::default(), l2, false)
    }

    fn timing(&self, l2: L2State) -> Timing {
        self.simulate(l2).unwrap()
    }

    /// From the first instruction to the end, with the inputs in L2.
    fn cycles(&self) -> f64 {
        let chip = Chip::default();
        (self.timing(L2State::Warm).time_us - chip.launch_us) * chip.cycles_per_us()
    }
}

/// An fp16 tile from `source`, such as `a[0]:f16`, to L1.
fn load(source: &str, rows: u64, columns: u64, pitch: u64) -> String {
    format!(
        "Nd2Nz dst=L1[0]:f16 src={source} nd_num=1 n_value={rows} d_value={columns} \
         src_nd_matrix_stride=0 src_d_value={pitch} dst_nz_c0_stride={rows} dst_nz_n_stride=1 \
         dst_nz_matrix_stride=0"
    )
}

fn mmad(l0c: u64, element: &str, [m, n, k]: [u64; 3], unit_flag: u8) -> String {
    format!(
        "Mmad c=L0C[{l0c}]:f32 a=L0A[0]:{element} b=L0B[0]:{element} m={m} n={n} k={k} \
         unit_flag={unit_flag}"
    )
}

fn store(destination: &str, l0c: u64, [m, n, pitch]: [u64; 3], unit_flag: u8) -> String {
    format!(
        "Fixpipe dst={destination} src=L0C[{l0c}]:f32 layout=ND n_size={n} m_size={m} \
         src_stride={m} dst_stride={pitch} quant_pre=NoQuant unit_flag={unit_flag} nd_num=1 \
         src_nd_stride=0 dst_nd_stride=0 dual_dst_ctl=0"
    )
}

fn set(from: &str, to: &str, id: u64) -> String {
    format!("SetFlag from={from} to={to} id={id}")
}

fn wait(from: &str, to: &str, id: u64) -> String {
    format!("WaitFlag from={from} to={to} id={id}")
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, share: f64) {
    assert!((actual - expected).abs() <= share * expected, "{actual} is not near {expected}");
}
