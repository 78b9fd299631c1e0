//! What a kernel must compute: `C[batch, m, n] = A · B + bias[n]`, row-major, accumulated in fp32.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The most batch axes that an operand may have.
const MAX_AXES: usize = 4;
/// The largest size or batch axis.
const MAX_EXTENT: u64 = i32::MAX as u64;
/// The copy engines hold strides in 40 bits, so no tensor may be larger.
const MAX_TENSOR_BYTES: u64 = (1 << 40) - 1;

/// Why a problem, or a part of one, is not valid.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProblemError {
    #[error("`{0}` is not a dtype; use fp16, bf16, fp32 or hf32")]
    UnknownDtype(String),
    #[error("`{0}` is not a batch shape; write it as `32` or `8x1`")]
    MalformedBatch(String),
    #[error("a batch has at most {MAX_AXES} axes, not {0}")]
    TooManyAxes(usize),
    #[error("batch_a {0} and batch_b {1} do not broadcast: each axis must match or be 1")]
    NoBroadcast(Batch, Batch),
    #[error("out_dtype must be fp32 or the input's {input}, not {output}")]
    OutputDtype { input: Dtype, output: Dtype },
    #[error("{name} is {value}, above the limit of {MAX_EXTENT}")]
    ExtentTooLarge { name: &'static str, value: u64 },
    #[error("{0} is too large: a tensor must be smaller than 1 TiB")]
    TensorTooLarge(&'static str),
}

/// An element type. `Hf32` is stored as fp32 and rounded to 10 fraction bits before multiplying.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Dtype {
    #[default]
    Fp16 = 0,
    Bf16 = 1,
    Fp32 = 2,
    Hf32 = 3,
}

impl Dtype {
    /// Bytes in one element.
    pub fn bytes(self) -> u64 {
        match self {
            Self::Fp16 | Self::Bf16 => 2,
            Self::Fp32 | Self::Hf32 => 4,
        }
    }

    /// The type as it lies in memory.
    pub fn stored(self) -> Self {
        if self == Self::Hf32 { Self::Fp32 } else { self }
    }
}

impl FromStr for Dtype {
    type Err = ProblemError;

    /// Takes the spellings of PyTorch, NumPy, AscendC and CANN, in any letter case.
    fn from_str(text: &str) -> Result<Self, ProblemError> {
        let lower = text.trim().to_lowercase();
        let name = ["torch.", "numpy.", "np.", "ge::dt_", "dt_", "acl_"]
            .iter()
            .find_map(|prefix| lower.strip_prefix(prefix))
            .unwrap_or(&lower);
        match name {
            "fp16" | "f16" | "half" | "float16" | "float16_t" => Ok(Self::Fp16),
            "bf16" | "bfloat16" | "bfloat16_t" => Ok(Self::Bf16),
            "fp32" | "f32" | "float" | "float32" => Ok(Self::Fp32),
            "hf32" | "hfloat32" => Ok(Self::Hf32),
            _ => Err(ProblemError::UnknownDtype(text.trim().to_owned())),
        }
    }
}

/// The batch axes of a tensor, outermost first, written `32` or `8x1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Batch {
    padded: [u64; MAX_AXES],
    rank: usize,
}

impl Batch {
    /// No axes at all stand for one batch.
    pub fn new(axes: &[u64]) -> Result<Self, ProblemError> {
        let unused = MAX_AXES.checked_sub(axes.len());
        let unused = unused.ok_or(ProblemError::TooManyAxes(axes.len()))?;
        let mut padded = [1; MAX_AXES];
        padded[unused..].copy_from_slice(axes);
        Ok(Self { padded, rank: axes.len().max(1) })
    }

    /// The axes as they were given.
    pub fn axes(&self) -> &[u64] {
        &self.padded[MAX_AXES - self.rank..]
    }

    /// Four axes, right-aligned and padded with 1.
    pub fn padded(&self) -> [u64; MAX_AXES] {
        self.padded
    }

    /// The number of matrices.
    pub fn count(&self) -> u64 {
        self.padded.iter().fold(1, |count, &axis| count.saturating_mul(axis))
    }

    /// Which of these matrices serves matrix `index` of the broadcast `output`.
    pub fn source_of(&self, output: &Batch, mut index: u64) -> u64 {
        let (mut source, mut stride) = (0, 1);
        for (&own, &broadcast) in self.padded.iter().zip(&output.padded).rev() {
            source += index % broadcast % own * stride;
            index /= broadcast;
            stride *= own;
        }
        source
    }
}

impl Default for Batch {
    fn default() -> Self {
        Self::from(1)
    }
}

impl From<u64> for Batch {
    fn from(count: u64) -> Self {
        Self { padded: [1, 1, 1, count], rank: 1 }
    }
}

impl FromStr for Batch {
    type Err = ProblemError;

    fn from_str(text: &str) -> Result<Self, ProblemError> {
        let axes: Result<Vec<u64>, _> =
            text.split(['x', 'X', '×', '*']).map(|axis| axis.trim().parse()).collect();
        Self::new(&axes.map_err(|_| ProblemError::MalformedBatch(text.trim().to_owned()))?)
    }
}

impl TryFrom<String> for Batch {
    type Error = ProblemError;

    fn try_from(text: String) -> Result<Self, ProblemError> {
        text.parse()
    }
}

impl From<Batch> for String {
    fn from(batch: Batch) -> Self {
        batch.to_string()
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let axes: Vec<String> = self.axes().iter().map(u64::to_string).collect();
        f.write_str(&axes.join("x"))
    }
}

/// One batch matmul. Start from [`Problem::new`], set fields, then [`Problem::validate`]; the other
/// methods assume a valid problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    pub m: u64,
    pub n: u64,
    pub k: u64,
    pub batch_a: Batch,
    pub batch_b: Batch,
    pub dtype: Dtype,
    /// The type of C and of the bias: fp32, or `dtype` as stored.
    pub out_dtype: Dtype,
    /// A is stored `[k, m]`.
    pub trans_a: bool,
    /// B is stored `[n, k]`.
    pub trans_b: bool,
    pub bias: bool,
}

impl Problem {
    /// One fp16 product, with no transposes and no bias.
    pub fn new(m: u64, n: u64, k: u64) -> Self {
        Self {
            m,
            n,
            k,
            batch_a: Batch::default(),
            batch_b: Batch::default(),
            dtype: Dtype::Fp16,
            out_dtype: Dtype::Fp16,
            trans_a: false,
            trans_b: false,
            bias: false,
        }
    }

    /// The same problem in `dtype`, output included.
    #[must_use]
    pub fn with_dtype(self, dtype: Dtype) -> Self {
        Self { dtype, out_dtype: dtype.stored(), ..self }
    }

    /// The same problem with `count` matrices on both sides.
    #[must_use]
    pub fn with_batch(self, count: u64) -> Self {
        Self { batch_a: count.into(), batch_b: count.into(), ..self }
    }

    /// Checks the broadcast, the output type and the size limits.
    pub fn validate(&self) -> Result<(), ProblemError> {
        let (a, b) = (self.batch_a.padded, self.batch_b.padded);
        let sizes = [("m", self.m), ("n", self.n), ("k", self.k)];
        let axes = a.into_iter().chain(b).map(|axis| ("a batch axis", axis));
        if let Some((name, value)) = sizes.into_iter().chain(axes).find(|it| it.1 > MAX_EXTENT) {
            return Err(ProblemError::ExtentTooLarge { name, value });
        }
        if a.iter().zip(&b).any(|(&a, &b)| a != b && a != 1 && b != 1) {
            return Err(ProblemError::NoBroadcast(self.batch_a, self.batch_b));
        }
        if self.out_dtype != Dtype::Fp32 && self.out_dtype != self.dtype.stored() {
            return Err(ProblemError::OutputDtype { input: self.dtype, output: self.out_dtype });
        }
        let tensors = [
            ("A", a, [self.m, self.k, self.dtype.bytes()]),
            ("B", b, [self.k, self.n, self.dtype.bytes()]),
            ("C", self.batch().padded, [self.m, self.n, self.out_dtype.bytes()]),
        ];
        for (name, batch, matrix) in tensors {
            // An empty axis counts as 1, so that an empty tensor's strides fit too.
            let extents = batch.into_iter().chain(matrix).map(|extent| extent.max(1));
            if extents.fold(1, u64::saturating_mul) > MAX_TENSOR_BYTES {
                return Err(ProblemError::TensorTooLarge(name));
            }
        }
        Ok(())
    }

    /// The batch axes of C.
    pub fn batch(&self) -> Batch {
        let (a, b) = (self.batch_a, self.batch_b);
        let axis = |i: usize| if a.padded[i] == 1 { b.padded[i] } else { a.padded[i] };
        Batch { padded: std::array::from_fn(axis), rank: a.rank.max(b.rank) }
    }

    /// Whether C has no elements, so that nothing is launched.
    pub fn is_empty(&self) -> bool {
        self.c_elements() == 0
    }

    pub fn a_elements(&self) -> u64 {
        self.batch_a.count() * self.m * self.k
    }

    pub fn b_elements(&self) -> u64 {
        self.batch_b.count() * self.k * self.n
    }

    pub fn c_elements(&self) -> u64 {
        self.batch().count() * self.m * self.n
    }

    pub fn a_bytes(&self) -> u64 {
        self.a_elements() * self.dtype.bytes()
    }

    pub fn b_bytes(&self) -> u64 {
        self.b_elements() * self.dtype.bytes()
    }

    pub fn c_bytes(&self) -> u64 {
        self.c_elements() * self.out_dtype.bytes()
    }

    pub fn bias_bytes(&self) -> u64 {
        u64::from(self.bias) * self.n * self.out_dtype.bytes()
    }

    /// Unpadded floating-point operations; a multiply-add is two.
    pub fn flop(&self) -> f64 {
        2.0 * self.c_elements() as f64 * self.k as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batched(a: &str, b: &str) -> Problem {
        Problem {
            batch_a: a.parse().unwrap(),
            batch_b: b.parse().unwrap(),
            ..Problem::new(2, 3, 4)
        }
    }

    #[test]
    fn dtypes_take_their_usual_spellings() {
        for (text, dtype) in [
            ("Half", Dtype::Fp16),
            (" torch.bfloat16 ", Dtype::Bf16),
            ("DT_BF16", Dtype::Bf16),
            ("DT_FLOAT", Dtype::Fp32),
            ("HF32", Dtype::Hf32),
        ] {
            assert_eq!(text.parse(), Ok(dtype));
        }
        assert!("int8".parse::<Dtype>().is_err());
    }

    #[test]
    fn batches_broadcast_as_in_numpy() {
        let problem = batched("3x1", "5");
        let output = problem.batch();
        assert_eq!(output.to_string(), "3x5");
        assert_eq!(problem.batch_a.source_of(&output, 13), 2);
        assert_eq!(problem.batch_b.source_of(&output, 13), 3);
        assert!(batched("0", "1").is_empty());
        assert!(matches!(batched("2", "3").validate(), Err(ProblemError::NoBroadcast(..))));
    }

    #[test]
    fn sizes_that_would_overflow_are_refused() {
        let huge = Problem::new(1 << 30, 1 << 30, 0).with_batch(1 << 30);
        assert_eq!(huge.validate(), Err(ProblemError::TensorTooLarge("A")));
        let wide = Problem::new(1, u64::MAX, 1).validate();
        assert!(matches!(wide, Err(ProblemError::ExtentTooLarge { name: "n", .. })));
    }
}
