//! The words of a problem's form, as users and libraries write them. A form that cubesmith lacks is
//! refused by name, with the nearest one that works.

use std::fmt::Display;

use cubesmith_verify::{Dtype, Epilogue, Format, GroupAxis, GroupList, Scale};
use strum::VariantArray;

use super::spelling::fold;
use super::value;

pub(super) const NO_BLOCK_SCALES: &str = "block and group scales, such as 128x128, are not \
    supported; convert them to mx as serving stacks do: repeat a power-of-two scale over its block's \
    rows and each 32 of K, and otherwise requantise to MXFP8";
pub(super) const NO_INT4: &str = "int4 is not supported; the nearest forms are fp4_e2m1 with mx \
    scales, and int8";
pub(super) const NO_WEIGHT_ONLY: &str = "weight-only quantisation is not supported; quantise the \
    activations too, or widen the weights";

/// Whether `text` says that a feature is not in use.
pub(super) fn is_unused(text: &str) -> bool {
    let words = ["null", "nil", "nullptr", "default", "identity", "disabled", "undefined", "无"];
    value::is_missing(text)
        || value::switch(text) == Ok(false)
        || words.contains(&fold(text).as_str())
        || text.trim() == "[]"
}

/// The variant that cubesmith spells as `word`, which is `text` folded.
fn own<T: VariantArray + Display + Copy>(word: &str, text: &str) -> Result<T, String> {
    T::VARIANTS.iter().copied().find(|it| fold(&it.to_string()) == word).ok_or_else(|| {
        let names = Vec::from_iter(T::VARIANTS.iter().map(T::to_string));
        format!("`{text}` is not supported; use one of {}", names.join(", "))
    })
}

pub(super) fn dtype(text: &str) -> Result<Dtype, String> {
    let plain = value::plain(text);
    // rocBLAS marks real types so.
    plain.strip_suffix("_r").unwrap_or(&plain).parse::<Dtype>().map_err(|unknown| {
        let word = fold(text);
        let cause = match word.as_str() {
            "i4" | "s4" | "u4" => NO_INT4,
            _ if word.contains("int4") => NO_INT4,
            "w8a16" | "w4a16" | "a16w8" | "a16w4" => NO_WEIGHT_ONLY,
            "fp8" | "float8" | "f8" => "say which: fp8_e4m3 or fp8_e5m2",
            "fp4" | "float4" | "f4" => "say which: fp4_e2m1 or fp4_e1m2",
            "tf32" => "the nearest type is hf32",
            _ if word.starts_with("mx") => {
                "give the elements' type, such as fp8_e4m3, with scale_a=mx and scale_b=mx"
            }
            _ => return unknown.to_string(),
        };
        format!("`{text}`: {cause}")
    })
}

pub(super) fn is_row_major(text: &str) -> bool {
    let word = fold(text);
    let prefixes = ["aclformat", "format", "cublasltorder", "cblas", "cutlasslayout", "layout"];
    let word = prefixes.iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(&word);
    let words = ["nd", "row", "rowmajor", "r", "ncl", "nchw", "contiguous", "dense", "strided"];
    words.contains(&word)
}

pub(super) fn format(text: &str) -> Result<Format, String> {
    match fold(text).trim_start_matches("acl").trim_start_matches("format") {
        _ if is_row_major(text) => Ok(Format::Nd),
        "fractalnz" => Ok(Format::Nz),
        word if word.contains("col") => {
            Err(format!("`{text}` is not a format; a column-major B is nd with trans_b=1"))
        }
        word => own(word, text),
    }
}

/// `by_row` is what PyTorch's "rowwise" means for this operand.
pub(super) fn scale(text: &str, by_row: Scale) -> Result<Scale, String> {
    let word = fold(text);
    let is_block_shape = word.contains('x') && word.starts_with(|it: char| it.is_ascii_digit());
    match word.trim_start_matches("per").trim_end_matches("wise") {
        _ if is_unused(text) => Ok(Scale::None),
        "row" => Ok(by_row),
        "col" | "column" => Ok(Scale::Channel),
        "mxfp8" | "mxfp4" | "e8m0" => Ok(Scale::Mx),
        word if is_block_shape || ["block", "group", "tile"].iter().any(|it| word.contains(it)) => {
            Err(format!("`{text}`: {NO_BLOCK_SCALES}"))
        }
        word => own(word, text),
    }
}

/// Also takes the numbers of the vendor's `groupType`.
pub(super) fn group_axis(text: &str) -> Result<GroupAxis, String> {
    match value::whole(text) {
        Ok(0) => Ok(GroupAxis::M),
        Ok(2) => Ok(GroupAxis::K),
        _ => own(&fold(text), text),
    }
}

pub(super) fn group_list(text: &str) -> Result<GroupList, String> {
    match fold(text).as_str() {
        "count" => Ok(GroupList::Counts),
        "cumsum" => Ok(GroupList::Cumulative),
        word if word.parse::<u128>().is_ok() => {
            Err(format!("`{text}` is not counts or cumulative; the groups' sizes go in group_rows"))
        }
        word => own(word, text),
    }
}

/// The vendor's `groupListType`.
pub(super) fn group_list_type(text: &str) -> Result<GroupList, String> {
    match value::whole(text) {
        Ok(0) => Ok(GroupList::Cumulative),
        Ok(1) => Ok(GroupList::Counts),
        Ok(_) => {
            Err(format!("`{text}` is not supported; use 0 for running totals or 1 for counts"))
        }
        Err(_) => group_list(text),
    }
}

/// The epilogue, and whether the word asks for a bias too, as cuBLASLt's do.
pub(super) fn epilogue(text: &str) -> Result<(Epilogue, bool), String> {
    let word = fold(text);
    let word = word.trim_start_matches("cublasltepilogue");
    let epilogue = match word.trim_start_matches("bias").trim_end_matches("bias") {
        _ if is_unused(text) => Epilogue::None,
        "" if word.contains("bias") => Epilogue::None,
        "default" | "linear" => Epilogue::None,
        "siluandmul" => Epilogue::Swiglu,
        word => own(word, text)?,
    };
    Ok((epilogue, word.contains("bias")))
}
