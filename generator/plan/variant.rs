//! Kernel variants: what is fixed when a kernel is compiled.

use cubesmith_verify::{Dtype, Problem};

use super::request::{Api, shape_of};
use crate::rules::choice::{self, Choice, tiling_key};

/// A family of kernels; the rules' KERNEL constants say what each does.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::FromRepr,
)]
#[strum(serialize_all = "snake_case")]
#[repr(u64)]
pub(crate) enum Kernel {
    Asw = choice::KERNEL_ASW,
    StreamK = choice::KERNEL_STREAM_K,
    IterBatch = choice::KERNEL_ITER_BATCH,
    IterBatchStreamed = choice::KERNEL_ITER_BATCH_STREAMED,
    MergeBatch = choice::KERNEL_MERGE_BATCH,
    Special = choice::KERNEL_SPECIAL,
}

impl Kernel {
    pub fn of(choice: &Choice) -> Self {
        Self::from_repr(choice.kernel).expect("the rules use only the KERNEL constants")
    }
}

/// One compiled kernel. Variants sort by key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variant {
    key: u64,
    pub api: Api,
    pub kernel: Kernel,
    pub dtype: Dtype,
    pub out_dtype: Dtype,
    pub trans_a: bool,
    pub trans_b: bool,
    pub bias: bool,
    pub unit_flag: bool,
}

impl Variant {
    /// `kernel` for the types, transposes and bias of `problem`.
    pub fn new(problem: &Problem, kernel: Kernel, unit_flag: bool, api: Api) -> Self {
        let on_cube = kernel != Kernel::Special;
        Self {
            key: tiling_key(&shape_of(problem), kernel as u64, unit_flag),
            api,
            kernel,
            dtype: problem.dtype,
            out_dtype: problem.out_dtype,
            trans_a: on_cube && problem.trans_a,
            trans_b: on_cube && problem.trans_b,
            bias: problem.bias,
            unit_flag: on_cube && unit_flag,
        }
    }

    /// The two kernels that between them serve every size and batch of `problem`'s types,
    /// transposes and bias: asw, and the vector kernel for K = 0.
    pub fn general(problem: &Problem, api: Api) -> [Self; 2] {
        [Kernel::Asw, Kernel::Special].map(|kernel| Self::new(problem, kernel, true, api))
    }

    pub fn key(&self) -> u64 {
        self.key
    }

    /// Such as `asw_bf16_nt_bias`; `t` marks a transposed operand.
    pub fn name(&self) -> String {
        let mut words = vec![self.kernel.to_string(), self.dtype.to_string()];
        if self.out_dtype != self.dtype.stored() {
            words.push(format!("to_{}", self.out_dtype));
        }
        if self.kernel != Kernel::Special {
            words.push([self.trans_a, self.trans_b].map(|t| if t { "t" } else { "n" }).concat());
        }
        if self.bias {
            words.push("bias".to_owned());
        }
        if !self.unit_flag && !matches!(self.kernel, Kernel::Special | Kernel::MergeBatch) {
            words.push("events".to_owned());
        }
        words.join("_")
    }

    /// The name as C++ spells a type, such as `AswBf16NtBias`.
    pub fn camel_name(&self) -> String {
        self.name().split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
    }
}
