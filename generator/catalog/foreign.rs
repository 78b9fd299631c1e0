//! Arguments of other matmul libraries that change the result and have no column here. Ignoring one
//! would plan another problem, so its cell must be neutral, or agree with the rest of its row.
//!
//! Their names are too many to list. A name is taken for one if it is made of a telling word and
//! nothing but the words that libraries put beside those, such as an operand's name.

use std::sync::LazyLock;

use cubesmith_verify::{Dtype, Epilogue, Format, Problem, Scale};
use heck::ToSnakeCase;
use regex::Regex;

use super::spelling::{A, B, C, fold};
use super::value;
use super::word::{self, NO_BLOCK_SCALES, NO_WEIGHT_ONLY, is_row_major, is_unused};

pub(super) struct Foreign {
    /// Whole names, folded, as a regular expression.
    names: &'static str,
    /// Telling words, likewise.
    words: &'static str,
    /// Whether the text leaves the problem as it is.
    is_harmless: fn(&Problem, &str) -> bool,
    advice: &'static str,
}

/// The first entry that a name fits is its meaning.
const FOREIGN: &[Foreign] = &[
    Foreign {
        names: "nobias|skipbias(add)?",
        words: "",
        is_harmless: |problem, text| value::switch(text) == Ok(!problem.bias),
        advice: "say it in the column bias",
    },
    Foreign {
        names: "(mx)?blocksize|blockshape",
        words: "",
        is_harmless: |problem, text| !problem.is_quantised() || is_own_block(problem, text),
        advice: NO_BLOCK_SCALES,
    },
    Foreign {
        names: "gidx|(weights?|w|b|q|quant)block(size|shape)",
        words: "groupsizes?|scaleblock|blockscaled?|blockwise|perblock|pergroup|sfvecsize",
        is_harmless: is_own_block,
        advice: NO_BLOCK_SCALES,
    },
    Foreign {
        names: "sf[ab]?d?type",
        words: "",
        is_harmless: |problem, text| {
            is_unused(text) || problem.scale_b == Scale::Mx && fold(text).contains("e8m0")
        },
        advice: "the only block scales are e8m0: write scale_a=mx and scale_b=mx",
    },
    Foreign {
        names: "offs|splititem|maskedm|(m|split|seg|expert)(splits|sizes|indices|indptr)",
        words: "grouped|groupoffsets?|grouplist|groupindex",
        is_harmless: |problem, text| problem.groups.is_some() || is_unused(text),
        advice: "give the number of groups in groups, and a routing in group_rows",
    },
    Foreign {
        names: "(n|num|moenum)(local|routed)?experts?|(local|routed)experts|(local)?experts?(num|count)",
        words: "",
        is_harmless: |problem, text| value::whole(text) == Ok(problem.groups.unwrap_or(1)),
        advice: "if the experts are one launch, name the column groups",
    },
    Foreign {
        names: "(use|is|enable)?(fp8|int8|fp4|int4|w8a8|w4a8|w8a16|w4a16)",
        words: "",
        is_harmless: |problem, text| says(text, problem.is_quantised()),
        advice: TYPES,
    },
    Foreign {
        names: "(use|is|enable)?(bf16|bfloat16)",
        words: "",
        is_harmless: |problem, text| says(text, problem.dtype == Dtype::Bf16),
        advice: TYPES,
    },
    Foreign {
        names: "(use|is|enable|force)(fp32|float32)",
        words: "",
        is_harmless: |problem, text| says(text, problem.dtype.stored() == Dtype::Fp32),
        advice: TYPES,
    },
    Foreign {
        names: "(use|is|keep)?((fp|f|float)32(out|output|result)|(out|output|result)(in|is)?(fp|f|float)32)",
        words: "",
        // Off leaves C the type of the inputs, which may be fp32 too.
        is_harmless: |problem, text| {
            problem.dtype.stored() == Dtype::Fp32 || says(text, problem.out_dtype == Dtype::Fp32)
        },
        advice: "say it in out_dtype",
    },
    Foreign {
        names: "round(ing)?mode",
        words: "",
        is_harmless: |_, text| is_unused(text) || ["rint", "rne"].contains(&fold(text).as_str()),
        advice: "results round to nearest even",
    },
    Foreign {
        names: "equation|einsum|dimensionnumbers|(lhs|rhs)contractingdim(s|ensions)",
        words: "",
        is_harmless: |_, text| is_unused(text),
        advice: "give the axes' order as trans_a and trans_b, or as pitches and strides",
    },
    Foreign {
        names: "",
        words: "antiquant|weightonly|woq",
        is_harmless: |_, text| is_unused(text),
        advice: NO_WEIGHT_ONLY,
    },
    Foreign {
        names: "[abc]o|o[abc]",
        words: "zeropoints?|zeros|zp|azp|offsets?|asymmetric",
        is_harmless: |_, text| is_unused(text),
        advice: "zero points and offsets are not supported; fold one of A into the bias",
    },
    Foreign {
        names: "",
        words: "beta|β",
        is_harmless: |problem, text| number(text) == Some(u8::from(problem.accumulate).into()),
        advice: "for C += A·B write accumulate=1, and for a bias bias=1; neither is scaled",
    },
    Foreign {
        names: "(activation|act)(alpha|arg[12]|params?)",
        words: "clamp|clip|negativeslope|dropout|swiglulimit",
        is_harmless: |_, text| is_unused(text),
        advice: "no epilogue takes a parameter; they are relu, swiglu and swiglu_quant",
    },
    Foreign {
        names: "",
        words: "alpha|α",
        is_harmless: |_, text| is_one(text),
        advice: "the product is not scaled; fold the factor into an operand",
    },
    Foreign {
        // Either the type of the sums or a switch.
        names: "accum|accumulation",
        words: "",
        is_harmless: |problem, text| match value::switch(text) {
            Ok(is_on) => is_on == problem.accumulate,
            Err(_) => is_own_accumulator(problem, text),
        },
        advice: SUMS,
    },
    Foreign {
        names: "(compute|acc|accum|accumulator|accumulate|accumulation)(d?type|precision)\
                |element(accumulator|compute|epilogue)|accumulator|scaletype",
        words: "",
        is_harmless: is_own_accumulator,
        advice: SUMS,
    },
    Foreign {
        names: "(cube)?math(type|mode)|(op)?implmode|(float32)?matmulprecision",
        words: "hf32|tf32",
        is_harmless: |problem, text| {
            let is_off = is_unused(text) || ["keepdtype", "highest"].contains(&fold(text).as_str());
            let asks_fp16 = value::whole(text) == Ok(2) || fold(text) == "usefp16";
            match problem.dtype {
                Dtype::Fp32 => is_off,
                Dtype::Fp16 => true,
                dtype => !asks_fp16 && (dtype != Dtype::Hf32 || !is_off),
            }
        },
        advice: "say it in dtype: hf32 rounds fp32 inputs before multiplying, and fp32 does not",
    },
    Foreign {
        names: "(per)?token(scale)?",
        words: "pertoken",
        is_harmless: |problem, text| says(text, problem.scale_a == Scale::Token),
        advice: "write scale_a=token",
    },
    Foreign {
        // Either cuBLASLt's factor `scaleD` or a switch, so a bare 1 could be on.
        names: "scaled",
        words: "",
        is_harmless: |_, text| is_unused(text) || is_one(text) && text != "1",
        advice: SCALES,
    },
    Foreign {
        names: "(has|use|with|is|enable)(scale[abcd]?|scaling|mx)|mx|scalealphavec(tor)?",
        words: "perchannel|pertensor|rowwise|(de|re)?quant(i[sz](ed?|ation))?|qscheme|量化",
        is_harmless: |problem, text| says(text, problem.scale_b != Scale::None),
        advice: "give the types in dtype and dtype_b, and the scales in scale_a and scale_b",
    },
    Foreign {
        names: "",
        words: "(de|deq)?scales?|scaling|multiplier",
        is_harmless: |_, text| is_one(text),
        advice: SCALES,
    },
    Foreign {
        names: "",
        words: "n?bits|bitwidth",
        is_harmless: |problem, text| value::whole(text) == Ok(problem.b_type().bits()),
        advice: TYPES,
    },
    Foreign {
        names: "",
        words: "perm|permute|permutation",
        is_harmless: |_, text| {
            is_unused(text) || ["01", "012", "0123"].contains(&fold(text).as_str())
        },
        advice: "give permuted axes as trans_a and trans_b, or as pitches and strides",
    },
    Foreign {
        names: "batchsplitfactor|inc[xy]",
        words: "",
        is_harmless: |_, text| is_one(text),
        advice: "give the layout as pitches and strides",
    },
    Foreign {
        // `batch_dim` may be the batch's size or the place of its axis.
        names: "l|batchdim",
        words: "",
        is_harmless: |problem, text| value::whole(text) == Ok(problem.batch().count()),
        advice: "if this is the batch's size, name the column batch",
    },
    Foreign {
        names: "transab",
        words: "trans|transposed?|transposes|adjoint",
        is_harmless: |problem, text| is_unused(text) || spells_transposes(problem, text),
        advice: "write trans_a and trans_b; transposed batches and outputs are pitches and strides",
    },
    Foreign {
        names: "",
        words: "(fractal)?nz",
        is_harmless: |problem, text| says(text, problem.format_b == Format::Nz),
        advice: "only B may be NZ: write format_b=nz",
    },
    Foreign {
        names: "",
        words: "rowmajor|contiguous",
        is_harmless: |_, text| value::switch(text) == Ok(true),
        advice: LAYOUTS,
    },
    Foreign {
        // Also a usual name for a row's rank in its list.
        names: "order",
        words: "",
        is_harmless: |_, text| {
            let word = fold(text);
            !word.contains("col") && !["c", "f", "nz"].contains(&word.as_str())
        },
        advice: LAYOUTS,
    },
    Foreign {
        names: "",
        words: "layouts?|formats?|fmt|order|(col|column)?major",
        is_harmless: |problem, text| {
            is_row_major(text) || is_unused(text) || spells_transposes(problem, text)
        },
        advice: LAYOUTS,
    },
    Foreign {
        names: "ld|(row|col|column)strides?",
        words: "pitch|lead(ing)?dim(ension)?",
        is_harmless: |_, text| is_unused(text),
        advice: STRIDES,
    },
    Foreign {
        names: "",
        words: "strides?",
        // A stride of 0 makes one matrix serve them all.
        is_harmless: |problem, text| match value::whole(text) {
            Ok(0) => problem.batch().count() <= 1 && problem.groups.unwrap_or(1) == 1,
            _ => is_unused(text),
        },
        advice: STRIDES,
    },
    Foreign {
        names: "",
        words: "(leaky|p|squared?)relu|relu[26]",
        is_harmless: |_, text| is_unused(text),
        advice: FUSED_STEPS,
    },
    Foreign {
        names: "",
        words: "relu",
        is_harmless: |problem, text| says(text, problem.epilogue == Epilogue::Relu),
        advice: "write epilogue=relu",
    },
    Foreign {
        names: "x3|usee|fusedops?|fusion|(is)?gated",
        words: "(fast|quick)?gelu|[sc]?elu|silu|(hard|h)?(swish|sigmoid|tanh)|mish|softplus|softmax\
                |(swi|ge|re)?glu|activation|nonlinear(ity)?|激活|epilogue|postops?\
                |(unary|binary|element(wise)?|eltwise)(attr|op|operation)\
                |residual|addend|amax|aux|bgrad",
        is_harmless: |_, text| is_unused(text),
        advice: FUSED_STEPS,
    },
    Foreign {
        names: "(add|has|use|with)c|addtooutput",
        words: "inplace|atomic|accum(ulate|ulation)?",
        is_harmless: |problem, text| says(text, problem.accumulate),
        advice: "for C += A·B write accumulate=1",
    },
    Foreign {
        names: "",
        words: "bias",
        is_harmless: |problem, text| {
            is_unused(text) || problem.bias && value::whole(text) == Ok(problem.n)
        },
        advice: "a bias has one value for each column: write bias=1",
    },
    Foreign {
        names: "uplo|fillmode|diag|x2table",
        words: "sparse|sparsity|triangular|causal|mask|conj|conjugate|complex",
        is_harmless: |_, text| is_unused(text) || fold(text) == "dense",
        advice: "only full products of real, dense matrices are supported",
    },
];

const TYPES: &str = "give the types in dtype and dtype_b";
const SUMS: &str = "sums are always fp32, or int32 for int8; for C += A·B write accumulate=1";
const FUSED_STEPS: &str =
    "the only fused steps are bias, accumulate and an epilogue of relu, swiglu or swiglu_quant";
const STRIDES: &str =
    "write lda, ldb and ldc between rows, and stride_a, stride_b and stride_c between matrices";
const SCALES: &str =
    "scales are tensors, whose kinds go in scale_a and scale_b; C has none of its own";
const LAYOUTS: &str = "tensors are row-major; write trans_a=1 or trans_b=1 for a column-major \
    operand, and format_b=nz for NZ weights";

/// What libraries put beside a telling word, besides an operand's name.
const COMPANIONS: &str = "has|use|with|is|enabled?|allow|do|apply|fused?|add|per|pre|post|mode\
    |(d|data)?types?|precisions?|io|inputs|outputs|q|w?grad|gradient|fusion|是否|方式|模式|类型|函数\
    |kind|flag|value|val|factor|vec|vector|tensor|matrix|ptr|pointer|shape|size|len|dims?|axis|batch\
    |optional|min|max|token|channel|row|col|column|block|group|act|gemm|matmul|mm|memory|data|storage\
    |scheme|method|granularity|static|dynamic|smooth|mx|inv|src|dst|wei|first|second|[mnke012]";

/// Words that mean a matmul's argument in any company but that of [`REMARKS`].
const UNMISTAKABLE: &str = "zeropoint|antiquant|dequant|transpos|epilog|gelu|swiglu";
/// Words that make a column a measurement or a remark.
const REMARKS: &[&str] = &[
    "us", "ms", "ns", "time", "cycles", "bytes", "ratio", "note", "notes", "comment", "id", "name",
];

fn number(text: &str) -> Option<f64> {
    value::plain(text).replace(',', ".").parse().ok()
}

/// Whether a factor is 1, or not given. A factor of 0 is not neutral.
fn is_one(text: &str) -> bool {
    number(text).map_or_else(|| is_unused(text), |factor| factor == 1.0)
}

/// Whether `text` turns a feature on or off as the problem has it.
fn says(text: &str, is_on: bool) -> bool {
    is_unused(text) != is_on
}

fn is_own_accumulator(problem: &Problem, text: &str) -> bool {
    let own = problem.dtype.facts().cube.map(|(_, accumulator)| accumulator);
    let given = match fold(text).trim_start_matches("cublascompute").trim_start_matches("cudar") {
        "32f" | "cf32r" => Some(Dtype::Fp32),
        "32i" | "ci32r" => Some(Dtype::Int32),
        _ => word::dtype(text).ok(),
    };
    given == own || is_unused(text)
}

fn is_own_block(problem: &Problem, text: &str) -> bool {
    let is_mx = problem.scale_a == Scale::Mx
        && ["32", "1132", "1x1x32", "1x32"].contains(&fold(text).as_str());
    is_mx || is_unused(text) || text == "-1"
}

/// Whether `text` is the problem's transposes as BLAS writes them, such as `NT`.
fn spells_transposes(problem: &Problem, text: &str) -> bool {
    fold(text).chars().eq([problem.trans_a, problem.trans_b].map(|on| if on { 't' } else { 'n' }))
}

/// Whether a folded name has only words that libraries use for a matmul's arguments.
pub(super) fn is_in_vocabulary(folded: &str) -> bool {
    static VOCABULARY: LazyLock<Regex> = LazyLock::new(|| {
        let telling = FOREIGN.iter().map(|it| it.words).filter(|words| !words.is_empty());
        let words = Vec::from_iter(telling.chain([A, B, C].concat()).chain([COMPANIONS]));
        value::pattern(&format!("^({})+$", words.join("|")))
    });
    VOCABULARY.is_match(folded)
}

impl Foreign {
    pub fn named(name: &str) -> Option<&'static Self> {
        static PATTERNS: LazyLock<Vec<[Regex; 2]>> = LazyLock::new(|| {
            let patterns =
                |it: &Foreign| [&format!("^({})$", it.names), it.words].map(value::pattern);
            FOREIGN.iter().map(patterns).collect()
        });
        static TELLING: LazyLock<Regex> = LazyLock::new(|| value::pattern(UNMISTAKABLE));

        let folded = fold(name);
        let is_remark = name.to_snake_case().split('_').any(|word| REMARKS.contains(&word));
        let is_argument = is_in_vocabulary(&folded) || TELLING.is_match(&folded) && !is_remark;
        let entries = || FOREIGN.iter().zip(PATTERNS.iter());
        let by_name = entries().find(|(_, [names, _])| names.is_match(&folded));
        let by_word = || {
            entries().find(|(it, [_, words])| {
                is_argument && !it.words.is_empty() && words.is_match(&folded)
            })
        };
        by_name.or_else(by_word).map(|(foreign, _)| foreign)
    }

    pub fn check(&self, problem: &Problem, text: &str) -> Result<(), String> {
        match value::is_missing(text) || (self.is_harmless)(problem, text) {
            true => Ok(()),
            false => Err(format!("`{text}` would change the result: {}", self.advice)),
        }
    }
}
