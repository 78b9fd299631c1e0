//! The table of columns: each one's names, and what its cell sets.

use cubesmith_verify::{Batch, Dtype, GroupAxis, Problem, Scale};

use super::spelling::{A, B, C, fold};
use super::{range, routing, value, word};

pub(super) const REQUIRED: [&str; 3] = ["m", "n", "k"];

/// The columns of a dense product, which every written catalog has.
pub(super) const DENSE_COLUMNS: [&str; 10] =
    ["batch_a", "batch_b", "m", "n", "k", "dtype", "out_dtype", "trans_a", "trans_b", "bias"];

/// The columns that `--format csv` adds to a catalog. They are results, so reading skips them.
pub(super) const RESULT_COLUMNS: [&str; 3] = ["workspace_bytes", "estimate_us", "bound_us"];

/// What a row's cells have said. The fields beside the problem have defaults that depend on others.
#[derive(Clone, PartialEq)]
pub(super) struct Draft {
    problem: Problem,
    batch: Option<Batch>,
    batch_a: Option<Batch>,
    batch_b: Option<Batch>,
    out_dtype: Option<Dtype>,
    trans_a: Option<bool>,
    pub m_from: Option<u64>,
    pub group_rows: Option<Vec<u64>>,
    pub name: String,
    pub count: u64,
}

impl Default for Draft {
    fn default() -> Self {
        Self {
            problem: Problem::new(0, 0, 0),
            batch: None,
            batch_a: None,
            batch_b: None,
            out_dtype: None,
            trans_a: None,
            m_from: None,
            group_rows: None,
            name: String::new(),
            count: 1,
        }
    }
}

impl Draft {
    /// The problem with every default filled in. It may not be valid.
    pub fn problem(&self) -> Problem {
        let mut problem = self.problem.with_dtype(self.problem.dtype);
        problem.out_dtype = self.out_dtype.unwrap_or(problem.out_dtype);
        problem.batch_a = self.batch_a.or(self.batch).unwrap_or_default();
        problem.batch_b = self.batch_b.or(self.batch).unwrap_or_default();
        problem.trans_a = self.trans_a.unwrap_or(problem.group_axis == GroupAxis::K);
        problem
    }
}

type Words = &'static [&'static str];

pub(super) struct Column {
    /// As the docs, JSON and written catalogs spell it.
    pub name: &'static str,
    /// Other names, folded.
    pub aliases: Words,
    /// Any word of one list beside any of the other is a name too.
    pub compounds: (Words, Words),
    pub read: fn(&mut Draft, &str) -> Result<(), String>,
}

const NO_COMPOUNDS: (Words, Words) = (&[], &[]);
const SIZE: Words = &["size", "dim"];
const BATCH: Words = &[
    "batch",
    "batches",
    "batchsize",
    "batchcount",
    "batchshape",
    "batchdims",
    "batchsz",
    "batchcnt",
    "批大小",
    "批量大小",
    "批次大小",
];
const TYPE: Words = &["dtype", "type", "datatype", "element", "elementtype", "precision"];
const TRANSPOSE: Words = &[
    "trans",
    "transpose",
    "transposed",
    "istrans",
    "istransposed",
    "adj",
    "adjoint",
    "op",
    "转置",
];
const PITCH: Words =
    &["ld", "pitch", "rowpitch", "rowstride", "leaddim", "leadingdim", "leadingdimension"];
const STRIDE: Words = &["stride", "strides", "batchstride", "batchstrides"];
const ACTIVATION: Words = &["act", "activation", "nonlinearity", "激活"];
const SCALE: Words = &["scale", "scales", "scaling", "scalemode", "quantmode"];

/// A column whose cell, read by `$parse`, goes to a field of the draft.
macro_rules! column {
    ($name:literal, $aliases:expr, $compounds:expr, $($field:ident).+ = $parse:expr) => {
        Column {
            name: $name,
            aliases: &$aliases,
            compounds: $compounds,
            read: |draft, text| $parse(text).map(|value| draft.$($field).+ = value.into()),
        }
    };
}

/// In the order in which cells are read and written. Where two columns have a name, the first has it.
#[rustfmt::skip]
pub(super) const COLUMNS: &[Column] = &[
    column!("name", [], NO_COMPOUNDS, name = name),
    column!("count", ["calls", "callcount", "numcalls"], NO_COMPOUNDS, count = value::whole),
    Column { name: "m", aliases: &[], compounds: (SIZE, &["m"]), read: |draft, text| range::parse(text).map(|it| (draft.m_from, draft.problem.m) = it) },
    column!("n", [], (SIZE, &["n"]), problem.n = value::size),
    column!("k", [], (SIZE, &["k"]), problem.k = value::size),
    column!("batch", ["b", "bs", "bsz"], (BATCH, &["", "n", "num"]), batch = value::batch),
    column!("batch_a", [], (BATCH, A), batch_a = value::batch),
    column!("batch_b", [], (BATCH, B), batch_b = value::batch),
    column!("dtype", ["datatype", "precision", "abtype", "srctype", "srcdtype", "actdtype", "activationdtype", "torchdtype", "itype", "idtype", "数据类型", "输入类型", "输入数据类型"], (TYPE, A), problem.dtype = word::dtype),
    column!("out_dtype", ["dsttype", "dstdtype", "otype", "odtype", "输出类型", "输出数据类型"], (TYPE, C), out_dtype = stored_dtype),
    column!("trans_a", ["ta"], (TRANSPOSE, A), trans_a = value::transpose),
    column!("trans_b", ["tb", "adjy", "transy", "transposey"], (TRANSPOSE, B), problem.trans_b = value::transpose),
    column!("bias", ["偏置"], (&["bias"], &["has", "use", "with", "add", "is", "enable", "vector", "flag", "term"]), problem.bias = value::switch),
    column!("dtype_b", [], (TYPE, B), problem.dtype_b = optional(word::dtype)),
    column!("bias_dtype", [], (TYPE, &["bias"]), problem.bias_dtype = optional(stored_dtype)),
    column!("format_b", [], (&["format", "fmt", "layout", "order"], B), problem.format_b = or_default(word::format)),
    column!("lda", [], (PITCH, A), problem.lda = optional(value::whole)),
    column!("ldb", [], (PITCH, B), problem.ldb = optional(value::whole)),
    column!("ldc", [], (PITCH, C), problem.ldc = optional(value::whole)),
    column!("stride_a", [], (STRIDE, A), problem.stride_a = optional(value::strides)),
    column!("stride_b", [], (STRIDE, B), problem.stride_b = optional(value::strides)),
    column!("stride_c", [], (STRIDE, C), problem.stride_c = optional(value::strides)),
    column!("accumulate", [], NO_COMPOUNDS, problem.accumulate = or_default(value::switch)),
    Column { name: "scale_a", aliases: &["actscale", "activationscale"], compounds: (SCALE, A), read: |draft, text| scale(draft, text, Scale::Token).map(|it| draft.problem.scale_a = it) },
    Column { name: "scale_b", aliases: &[], compounds: (SCALE, B), read: |draft, text| scale(draft, text, Scale::Channel).map(|it| draft.problem.scale_b = it) },
    column!("scale_dtype", ["scalebdtype", "weightscaledtype"], NO_COMPOUNDS, problem.scale_dtype = optional(word::dtype)),
    column!("groups", [], (&["group", "groups"], &["n", "num", "count"]), problem.groups = optional(value::whole)),
    column!("group_axis", [], NO_COMPOUNDS, problem.group_axis = or_default(word::group_axis)),
    Column { name: "group_type", aliases: &[], compounds: NO_COMPOUNDS, read: group_type },
    column!("group_list", [], NO_COMPOUNDS, problem.group_list = or_default(word::group_list)),
    Column { name: "group_list_type", aliases: &[], compounds: NO_COMPOUNDS, read: group_list_type },
    column!("group_rows", ["groupcounts", "tokensperexpert"], NO_COMPOUNDS, group_rows = optional(routing::parse)),
    Column { name: "epilogue", aliases: &["epilog", "fusedoptype", "postop"], compounds: (ACTIVATION, &["", "type", "fn", "func", "function", "fused", "mode", "name", "kind", "hidden", "mlp", "ffn", "函数"]), read: epilogue },
    column!("batch_invariant", [], NO_COMPOUNDS, problem.batch_invariant = or_default(value::switch)),
];

/// For a column that may not apply to a row, and that an export then marks as `n/a` or `None`.
fn optional<T>(parse: fn(&str) -> Result<T, String>) -> impl Fn(&str) -> Result<Option<T>, String> {
    move |text| match value::is_missing(text) || ["none", "null"].contains(&fold(text).as_str()) {
        true => Ok(None),
        false => parse(text).map(Some),
    }
}

/// The same for a field that always has a value.
fn or_default<T: Default>(
    parse: fn(&str) -> Result<T, String>,
) -> impl Fn(&str) -> Result<T, String> {
    move |text| optional(parse)(text).map(Option::unwrap_or_default)
}

fn name(text: &str) -> Result<String, String> {
    match text.contains('\0') {
        true => Err(format!("`{text}` holds a NUL character, where C would cut the name short")),
        false => Ok(value::name(text)),
    }
}

fn stored_dtype(text: &str) -> Result<Dtype, String> {
    word::dtype(text).map(Dtype::stored)
}

/// Other libraries give a factor under these names, and 1 leaves a product of floats as it is.
fn scale(draft: &Draft, text: &str, by_row: Scale) -> Result<Scale, String> {
    let is_neutral = !draft.problem.is_quantised() && value::whole(text) == Ok(1);
    if is_neutral { Ok(Scale::None) } else { word::scale(text, by_row) }
}

/// The vendor's attribute, in which -1 means that there are no groups.
fn group_type(draft: &mut Draft, text: &str) -> Result<(), String> {
    match (text == "-1", draft.problem.groups) {
        _ if value::is_missing(text) => Ok(()),
        (true, None) => Ok(()),
        (true, Some(_)) => Err("-1 means no groups, but groups is set".into()),
        (false, None) => Err(format!("`{text}` asks for groups, but groups is not set")),
        (false, Some(_)) => word::group_axis(text).map(|axis| draft.problem.group_axis = axis),
    }
}

/// The vendor's attribute has a value even where there are no groups.
fn group_list_type(draft: &mut Draft, text: &str) -> Result<(), String> {
    let list = or_default(word::group_list_type)(text)?;
    if draft.problem.groups.is_some() {
        draft.problem.group_list = list;
    }
    Ok(())
}

fn epilogue(draft: &mut Draft, text: &str) -> Result<(), String> {
    let (epilogue, has_bias) = word::epilogue(text)?;
    draft.problem.epilogue = epilogue;
    draft.problem.bias |= has_bias;
    Ok(())
}
