//! Schedules written by hand, for the forms and orders that neither our kernels nor the faulty ones
//! in `tests/kernels` use. Their operands are worked out from the vendor's layouts.

mod layouts;
mod listings;
mod orders;
mod overflow;
mod random;
mod shuffles;

use crate::schedule::sketch::Kernel;
use crate::{Chip, Code, Dtype, Inputs, Options, Problem, Severity, judge};

const DRAIN: &str = "PipeBarrier";

/// `A[m][k] · B[n][k]ᵀ` from fp16 to fp32.
fn problem(m: u64, n: u64, k: u64) -> Problem {
    Problem { trans_b: true, out_dtype: Dtype::Fp32, ..Problem::new(m, n, k) }
}

impl Kernel {
    /// Appends instructions, each of which finishes before the next starts.
    fn in_turn(&mut self, core: u64, text: &str) -> &mut Self {
        for instruction in text.split(';') {
            self.push(core, instruction).push(core, DRAIN);
        }
        self
    }

    /// The codes of the errors, which must be the same for both kinds of input.
    fn errors(&self) -> Vec<Code> {
        let [exact, random] = [Inputs::Exact, Inputs::Random].map(|inputs| {
            let options = Options { inputs, ..Options::default() };
            let verdict = judge(&self.schedule, &Chip::default(), &options).unwrap();
            let errors = verdict.findings.iter().filter(|it| it.severity == Severity::Error);
            errors
                .inspect(|it| println!("{}", it.render(false)))
                .map(|it| it.code)
                .collect::<Vec<_>>()
        });
        assert_eq!(exact, random);
        exact
    }
}

fn to_nz(dst: &str, src: &str, rows: u64, columns: u64, height: u64) -> String {
    format!(
        "Nd2Nz dst={dst} src={src} nd_num=1 n_value={rows} d_value={columns} src_nd_matrix_stride=0 \
         src_d_value={columns} dst_nz_c0_stride={height} dst_nz_n_stride=1 dst_nz_matrix_stride=0"
    )
}

/// `steps` and `strides` are `[m, k]` and `[source, destination]`.
fn load(dst: &str, src: &str, steps: [u64; 2], strides: [u64; 2], transposes: bool) -> String {
    format!(
        "LoadData dst={dst} src={src} m_start_position=0 k_start_position=0 m_step={} k_step={} \
         src_stride={} dst_stride={} if_transpose={transposes}",
        steps[0], steps[1], strides[0], strides[1]
    )
}

fn mmad(element: &str, [m, n, k]: [u64; 3], unit_flag: u8) -> String {
    format!(
        "Mmad c=L0C[0]:f32 a=L0A[0]:{element} b=L0B[0]:{element} m={m} n={n} k={k} \
         unit_flag={unit_flag} cmatrix_init_val=true"
    )
}

/// Stores `[m, n]` of L0C, whose column blocks are `m` rounded up to 16 high.
fn fixpipe(dst: &str, layout: &str, [m, n]: [u64; 2], dst_stride: u64, unit_flag: u8) -> String {
    format!(
        "Fixpipe dst={dst} src=L0C[0]:f32 layout={layout} n_size={n} m_size={m} src_stride={} \
         dst_stride={dst_stride} quant_pre=NoQuant unit_flag={unit_flag} nd_num=1 src_nd_stride=0 \
         dst_nd_stride=0 dual_dst_ctl=0",
        m.next_multiple_of(16)
    )
}

/// Brings an fp16 operand, stored with K contiguous, to L0.
fn operand(l0: &str, gm: &str, rows: u64, k: u64) -> String {
    let fractals = rows.div_ceil(16);
    let copy = to_nz("L1[0]:f16", &format!("{gm}[0]:f16"), rows, k, fractals * 16);
    let steps = [fractals, k.div_ceil(16)];
    copy + ";" + &load(&format!("{l0}[0]:f16"), "L1[0]:f16", steps, [fractals; 2], false)
}

fn operands([m, n, k]: [u64; 3]) -> String {
    operand("L0A", "a", m, k) + ";" + &operand("L0B", "b", n, k)
}
