//! A problem as the C API's `cubesmith_problem_ex` holds it.

use std::fmt::Display;

use super::batch::{MAX_AXES, Strides};
use super::definition::Problem;
use super::dtype::Dtype;
use super::tensor::Tensor;

/// `cubesmith_type` starts here, so that no type is 0 or one of `cubesmith_dtype`.
const FIRST_TYPE: u64 = 16;

/// The value of one field.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum ApiValue {
    Number(u64),
    Axes([u64; MAX_AXES]),
    /// One of the header's constants, with its name.
    Constant(u64, String),
}

impl ApiValue {
    /// The constant `CUBESMITH_<kind>_<word>`.
    pub fn constant(kind: &str, word: impl Display, number: u64) -> Self {
        Self::Constant(number, format!("CUBESMITH_{kind}_{word}").to_uppercase())
    }

    /// `None` is the default.
    pub fn of_type(dtype: Option<Dtype>) -> Self {
        match dtype {
            Some(dtype) => Self::constant("type", dtype, FIRST_TYPE + dtype as u64),
            None => Self::constant("type", "default", 0),
        }
    }

    /// As it lies in the struct.
    pub fn words(&self) -> &[u64] {
        match self {
            Self::Number(number) | Self::Constant(number, _) => std::slice::from_ref(number),
            Self::Axes(axes) => axes,
        }
    }
}

/// As C spells it.
impl Display for ApiValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Axes(axes) => write!(f, "{{{}}}", axes.map(|axis| axis.to_string()).join(", ")),
            Self::Constant(_, name) => name.fmt(f),
        }
    }
}

#[doc(hidden)]
impl Problem {
    /// The fields from `m` to `batch_invariant`, in the struct's order. `None` becomes 0.
    pub fn api_fields(&self) -> Vec<(&'static str, ApiValue)> {
        use ApiValue::{Axes, Number};
        let flag = |flag: bool| Number(flag.into());
        let size = |size: Option<u64>| Number(size.unwrap_or(0));
        let strides = |given: Option<Strides>, tensor: Tensor| {
            Axes(given.map_or([0; MAX_AXES], |_| tensor.strides))
        };
        macro_rules! word {
            ($kind:literal, $value:expr) => {
                ApiValue::constant($kind, $value, $value as u64)
            };
        }
        vec![
            ("m", Number(self.m)),
            ("n", Number(self.n)),
            ("k", Number(self.k)),
            ("batch_a", Axes(self.batch_a.padded())),
            ("batch_b", Axes(self.batch_b.padded())),
            ("dtype", ApiValue::of_type(Some(self.dtype))),
            ("out_dtype", ApiValue::of_type(Some(self.out_dtype))),
            ("trans_a", flag(self.trans_a)),
            ("trans_b", flag(self.trans_b)),
            ("bias", flag(self.bias)),
            ("dtype_b", ApiValue::of_type(self.dtype_b)),
            ("bias_dtype", ApiValue::of_type(self.bias_dtype)),
            ("format_b", word!("format", self.format_b)),
            ("lda", size(self.lda)),
            ("ldb", size(self.ldb)),
            ("ldc", size(self.ldc)),
            ("has_stride_a", flag(self.stride_a.is_some())),
            ("has_stride_b", flag(self.stride_b.is_some())),
            ("has_stride_c", flag(self.stride_c.is_some())),
            ("stride_a", strides(self.stride_a, self.a())),
            ("stride_b", strides(self.stride_b, self.b())),
            ("stride_c", strides(self.stride_c, self.c())),
            ("accumulate", flag(self.accumulate)),
            ("scale_a", word!("scale", self.scale_a)),
            ("scale_b", word!("scale", self.scale_b)),
            ("scale_dtype", ApiValue::of_type(self.scale_dtype)),
            ("groups", size(self.groups)),
            ("group_axis", word!("group_axis", self.group_axis)),
            ("group_list", word!("group_list", self.group_list)),
            ("epilogue", word!("epilogue", self.epilogue)),
            ("batch_invariant", flag(self.batch_invariant)),
        ]
    }

    /// Those fields as the struct's 64-bit words.
    pub fn api_words(&self) -> Vec<u64> {
        self.api_fields().iter().flat_map(|(_, value)| value.words()).copied().collect()
    }

    /// What is fixed when a kernel is compiled: the problem without its sizes, pitches and strides.
    #[must_use]
    pub fn form(&self) -> Self {
        let Self { m, n, k, batch_a, batch_b, .. } = Self::new(0, 0, 0);
        let (groups, lda, ldb, ldc) = (self.groups.map(|_| 1), None, None, None);
        let sizeless = Self { m, n, k, batch_a, batch_b, groups, lda, ldb, ldc, ..*self };
        Self { stride_a: None, stride_b: None, stride_c: None, ..sizeless }.canonical()
    }
}
