//! The table of element types. Code elsewhere reads a type's row, and does not match on the type.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// An element type. The numbers are those of the C API.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Dtype {
    #[default]
    Fp16 = 0,
    Bf16 = 1,
    Fp32 = 2,
    /// Stored as fp32, and rounded to 10 fraction bits before multiplying.
    Hf32 = 3,
    Int8 = 4,
    Int32 = 5,
    Fp8E4m3 = 6,
    Fp8E5m2 = 7,
    Hif8 = 8,
    /// Two to a byte, the first in the low nibble.
    Fp4E2m1 = 9,
    Fp4E1m2 = 10,
    /// An MX scale: 2^(byte - 127).
    E8m0 = 11,
    /// Fixpipe's 64-bit word of scale, offset and signedness.
    Packed = 12,
    /// An entry of a group list.
    Int64 = 13,
}

/// Which of the chip's rates the cube multiplies a type at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CubeRate {
    /// This many times that of fp16.
    TimesFp16(u8),
    Hf32,
    Fp32,
}

/// One row of the table.
#[derive(Debug)]
pub struct DtypeFacts {
    /// As catalogs and JSON spell it.
    pub name: &'static str,
    pub bits: u64,
    /// The type as it lies in memory.
    pub stored: Dtype,
    /// The cube's rate and its accumulator's type, if it multiplies this type.
    pub cube: Option<(CubeRate, Dtype)>,
    /// Its names in AscendC, in CANN's graphs and profiles, and in PyTorch if it has one there.
    pub ascendc: &'static str,
    pub graph: &'static str,
    pub torch: Option<&'static str>,
    /// Further names that people write.
    spellings: &'static [&'static str],
}

/// The rows, in the order of the types' numbers.
#[rustfmt::skip]
const TABLE: &[DtypeFacts] = {
    use CubeRate::TimesFp16;
    use Dtype::*;
    macro_rules! rows {
        ($(($name:expr, $bits:expr, $stored:expr, $cube:expr, $ascendc:expr, $graph:expr, $torch:expr, $spellings:expr),)*) => {
            &[$(DtypeFacts {
                name: $name, bits: $bits, stored: $stored, cube: $cube,
                ascendc: $ascendc, graph: $graph, torch: $torch, spellings: &$spellings,
            }),*]
        };
    }
    rows![
        ("fp16",     16, Fp16,    Some((TimesFp16(1), Fp32)),   "half",         "DT_FLOAT16",       Some("float16"),          ["f16", "float16_t"]),
        ("bf16",     16, Bf16,    Some((TimesFp16(1), Fp32)),   "bfloat16_t",   "DT_BF16",          Some("bfloat16"),         []),
        ("fp32",     32, Fp32,    Some((CubeRate::Fp32, Fp32)), "float",        "DT_FLOAT",         Some("float32"),          ["f32"]),
        ("hf32",     32, Fp32,    Some((CubeRate::Hf32, Fp32)), "float",        "DT_FLOAT",         Some("float32"),          ["hfloat32"]),
        ("int8",      8, Int8,    Some((TimesFp16(2), Int32)),  "int8_t",       "DT_INT8",          Some("int8"),             ["i8", "s8", "qint8"]),
        ("int32",    32, Int32,   None,                         "int32_t",      "DT_INT32",         Some("int32"),            ["i32", "s32"]),
        ("fp8_e4m3",  8, Fp8E4m3, Some((TimesFp16(2), Fp32)),   "fp8_e4m3fn_t", "DT_FLOAT8_E4M3FN", Some("float8_e4m3fn"),    ["e4m3", "e4m3fn", "fp8_e4m3fn", "float8_e4m3", "f8_e4m3"]),
        ("fp8_e5m2",  8, Fp8E5m2, Some((TimesFp16(2), Fp32)),   "fp8_e5m2_t",   "DT_FLOAT8_E5M2",   Some("float8_e5m2"),      ["e5m2", "f8_e5m2"]),
        ("hif8",      8, Hif8,    Some((TimesFp16(2), Fp32)),   "hifloat8_t",   "DT_HIFLOAT8",      None,                     ["hifp8"]),
        ("fp4_e2m1",  4, Fp4E2m1, Some((TimesFp16(4), Fp32)),   "fp4x2_e2m1_t", "DT_FLOAT4_E2M1",   Some("float4_e2m1fn_x2"), ["e2m1", "float4_e2m1fn"]),
        ("fp4_e1m2",  4, Fp4E1m2, Some((TimesFp16(4), Fp32)),   "fp4x2_e1m2_t", "DT_FLOAT4_E1M2",   None,                     ["e1m2", "float4_e1m2fn_x2"]),
        ("e8m0",      8, E8m0,    None,                         "fp8_e8m0_t",   "DT_FLOAT8_E8M0",   Some("float8_e8m0fnu"),   ["fp8_e8m0", "ue8m0"]),
        ("packed",   64, Packed,  None,                         "uint64_t",     "DT_UINT64",        Some("uint64"),           ["u64"]),
        ("int64",    64, Int64,   None,                         "int64_t",      "DT_INT64",         Some("int64"),            ["i64"]),
    ]
};
const _: () = assert!(TABLE.len() == Dtype::VARIANTS.len(), "each type needs its row");

impl Dtype {
    /// Bytes in one element; a 4-bit type counts as 1.
    pub fn bytes(self) -> u64 {
        self.bits().div_ceil(8)
    }

    /// Bits in one element.
    pub fn bits(self) -> u64 {
        self.facts().bits
    }

    /// The type as it lies in memory.
    pub fn stored(self) -> Self {
        self.facts().stored
    }

    #[doc(hidden)]
    pub fn facts(self) -> &'static DtypeFacts {
        &TABLE[self as usize]
    }
}

impl DtypeFacts {
    /// Elements in a 32-byte block: the vendor's C0.
    pub fn c0(&self) -> u64 {
        256 / self.bits
    }

    /// Bytes that `elements` in a row take.
    pub fn bytes_of(&self, elements: u64) -> u64 {
        elements.saturating_mul(self.bits).div_ceil(8)
    }

    fn is_called(&self, name: &str) -> bool {
        let graph = self.graph.trim_start_matches("DT_");
        let own = [self.name, self.ascendc, graph].into_iter().chain(self.torch);
        own.chain(self.spellings.iter().copied()).any(|known| known.eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.facts().name)
    }
}

/// The type with this name in PyTorch, NumPy, AscendC or CANN, in any letter case.
pub(super) fn named(text: &str) -> Option<Dtype> {
    let lower = text.trim().to_lowercase().replace(['-', ' '], "_");
    let prefixes =
        ["torch.", "torch_npu.", "numpy.", "np.", "ml_dtypes.", "ge::dt_", "dt_", "acl_"];
    let name = prefixes.iter().find_map(|prefix| lower.strip_prefix(prefix)).unwrap_or(&lower);
    Dtype::VARIANTS.iter().copied().find(|dtype| dtype.facts().is_called(name))
}
