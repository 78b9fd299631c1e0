//! A problem's fields, and what each defaults to.

use serde::{Deserialize, Serialize};

use super::batch::{Batch, Strides};
use super::dtype::Dtype;
use super::form::{Epilogue, Format, GroupAxis, GroupList, Scale};

/// One batch matmul. Start from [`Problem::new`], set fields, then [`Problem::validate`]; the other
/// methods assume a valid problem. Each field is the catalog's column of the same name, and `None`
/// takes that column's default.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    pub m: u64,
    pub n: u64,
    pub k: u64,
    pub batch_a: Batch,
    pub batch_b: Batch,
    /// The type of A.
    pub dtype: Dtype,
    /// The type of C.
    pub out_dtype: Dtype,
    /// A is stored `[k, m]`.
    pub trans_a: bool,
    /// B is stored `[n, k]`.
    pub trans_b: bool,
    pub bias: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub dtype_b: Option<Dtype>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bias_dtype: Option<Dtype>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub format_b: Format,
    /// Elements from one stored row of A to the next.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lda: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ldb: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ldc: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stride_a: Option<Strides>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stride_b: Option<Strides>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stride_c: Option<Strides>,
    /// The product is added to what C holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accumulate: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale_a: Scale,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale_b: Scale,
    /// The type of B's tensor or channel scale.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale_dtype: Option<Dtype>,
    /// The length of the group list, which only the device reads.
    #[serde(default, skip_serializing_if = "is_default")]
    pub groups: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub group_axis: GroupAxis,
    #[serde(default, skip_serializing_if = "is_default")]
    pub group_list: GroupList,
    #[serde(default, skip_serializing_if = "is_default")]
    pub epilogue: Epilogue,
    /// A row of C has the same bits whatever M and the batch are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub batch_invariant: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Problem {
    /// One dense fp16 product, with no transposes and no bias.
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
            dtype_b: None,
            bias_dtype: None,
            format_b: Format::Nd,
            lda: None,
            ldb: None,
            ldc: None,
            stride_a: None,
            stride_b: None,
            stride_c: None,
            accumulate: false,
            scale_a: Scale::None,
            scale_b: Scale::None,
            scale_dtype: None,
            groups: None,
            group_axis: GroupAxis::M,
            group_list: GroupList::Counts,
            epilogue: Epilogue::None,
            batch_invariant: false,
        }
    }

    /// The same problem with inputs of `dtype`, and the output that is usual for them. That depends
    /// on the scales and the epilogue, so set those first.
    #[must_use]
    pub fn with_dtype(self, dtype: Dtype) -> Self {
        let typed = Self { dtype, ..self };
        let is_unscaled = self.scale_a == Scale::None && self.scale_b == Scale::None;
        let out_dtype = match dtype {
            _ if !typed.is_quantised() || self.epilogue == Epilogue::SwigluQuant => dtype.stored(),
            Dtype::Int8 if is_unscaled => Dtype::Int32,
            _ => Dtype::Bf16,
        };
        Self { out_dtype, ..typed }
    }

    /// The same problem with `count` matrices on both sides.
    #[must_use]
    pub fn with_batch(self, count: u64) -> Self {
        Self { batch_a: count.into(), batch_b: count.into(), ..self }
    }

    /// The batch axes of C.
    pub fn batch(&self) -> Batch {
        self.batch_a.broadcast(&self.batch_b)
    }

    /// Whether the inputs have 8 bits or fewer.
    pub fn is_quantised(&self) -> bool {
        self.dtype.bits() <= 8
    }

    /// The type of B.
    pub fn b_type(&self) -> Dtype {
        self.dtype_b.unwrap_or(self.dtype)
    }

    /// The type that the bias has, or would have.
    pub fn bias_type(&self) -> Dtype {
        self.bias_dtype.unwrap_or(match self.dtype.facts().cube {
            Some((_, accumulator)) if self.is_quantised() && !self.widens_b() => accumulator,
            _ if self.epilogue == Epilogue::SwigluQuant => Dtype::Bf16,
            _ => self.out_dtype,
        })
    }

    /// The type of B's scales, if it has any. It defaults to fp32 where the vendor's operator takes
    /// that, and else to Fixpipe's own word.
    pub fn scale_b_type(&self) -> Option<Dtype> {
        let takes_fp32 = self.scale_a != Scale::None
            || self.dtype == Dtype::Int8 && self.out_dtype == Dtype::Bf16;
        let usual = if takes_fp32 { Dtype::Fp32 } else { Dtype::Packed };
        match self.scale_b {
            Scale::None => None,
            Scale::Mx => Some(Dtype::E8m0),
            Scale::Tensor | Scale::Token | Scale::Channel => {
                Some(self.scale_dtype.unwrap_or(usual))
            }
        }
    }

    /// Whether B is narrower than A, and must be widened before the cube can take it.
    pub(super) fn widens_b(&self) -> bool {
        self.b_type().bits() < self.dtype.bits()
    }

    /// Unpadded floating-point operations; a multiply-add is two. Groups count at their capacity.
    pub fn flop(&self) -> f64 {
        2.0 * (self.batch().count() * self.m) as f64 * self.n as f64 * self.k as f64
    }
}
