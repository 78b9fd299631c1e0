//! Numbers, switches and names as people and spreadsheets write them.

use std::borrow::Cow;
use std::sync::LazyLock;

use cubesmith_verify::{Batch, Strides};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::spelling::fold;

/// Full-width digits and no-break spaces become plain ones.
pub(super) fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfkc().collect::<String>().into() }
}

/// A whole number: `4096`, `4096.0`, `4,096`, `4 096` or `4.096e3`.
pub(crate) fn whole(text: &str) -> Result<u64, String> {
    static AMBIGUOUS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[1-9]\d{0,2}(\.\d{3}|,000)$"));
    static GROUPED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^[1-9]\d{0,2}(([, _']\d{3})+(\.0+)?|(\.\d{3}){2,})$"));

    let number = plain(text);
    if let Ok(value) = number.parse() {
        return Ok(value);
    }
    if AMBIGUOUS.is_match(&number) {
        return Err(format!(
            "`{text}` is ambiguous, as its mark may part thousands or decimals; write digits only"
        ));
    }
    let decimal = if !GROUPED.is_match(&number) {
        number.replace(',', ".")
    } else if number.matches('.').count() > 1 {
        number.replace('.', "")
    } else {
        number.replace([',', ' ', '_', '\''], "")
    };
    match decimal.parse::<f64>() {
        Ok(value) if value < 0.0 => Err(format!("`{text}` is negative")),
        // Past 2^53 a float no longer tells neighbouring integers apart.
        Ok(value) if value.is_finite() && value > 9e15 => Err(format!("`{text}` is too large")),
        Ok(value) if value.fract() == 0.0 => Ok(value as u64),
        _ => Err(format!("`{text}` is not a whole number")),
    }
}

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A time. Where both marks appear the last is the decimal one; a lone comma is decimal only in a
/// file whose cells commas do not separate.
pub(crate) fn microseconds(text: &str, decimal_comma: bool) -> Result<f64, String> {
    let number = plain(text).replace(' ', "");
    let comma_is_decimal = match (number.rfind(','), number.rfind('.')) {
        (Some(comma), Some(point)) => comma > point,
        (comma, _) => comma.is_some() && decimal_comma,
    };
    let number = if comma_is_decimal {
        number.replace('.', "").replace(',', ".")
    } else {
        number.replace(',', "")
    };
    let time = number.parse().ok().filter(|time: &f64| time.is_finite() && *time >= 0.0);
    time.ok_or_else(|| format!("`{text}` is not a time in microseconds"))
}

/// Whether `text` is how a profiler or a spreadsheet says that there is no value.
pub(super) fn is_missing(text: &str) -> bool {
    ["", "-", "–", "—", "N/A", "NA", "#N/A"].iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

pub(super) fn switch(text: &str) -> Result<bool, String> {
    match (plain(text).to_lowercase().as_str(), whole(text)) {
        ("true" | "yes" | "y" | "on" | "是", _) | (_, Ok(1)) => Ok(true),
        ("false" | "no" | "n" | "off" | "none" | "否", _) | (_, Ok(0)) => Ok(false),
        _ => Err(format!("`{text}` is not one of 0, 1, true, false, yes and no")),
    }
}

/// A switch, or BLAS's letter. `C` conjugates too, which leaves real numbers as they are.
pub(super) fn transpose(text: &str) -> Result<bool, String> {
    match fold(text).trim_start_matches("cublasop").trim_start_matches("cblas") {
        "t" | "c" | "trans" | "transpose" | "transposed" | "conjtrans" => Ok(true),
        "n" | "notrans" | "notranspose" => Ok(false),
        _ => switch(text).map_err(|_| format!("`{text}` is not one of 0, 1, true, false, N and T")),
    }
}

/// One of n and k.
pub(super) fn size(text: &str) -> Result<u64, String> {
    whole(text).map_err(|cause| match text.contains("..") {
        true => format!(
            "`{text}` is a range, which only m can be; list the sizes that matter, and the \
             bundle serves the others by its run-time rules"
        ),
        false => cause,
    })
}

pub(super) fn strides(text: &str) -> Result<Strides, String> {
    check_axis_marks(text)?;
    batch(text)
        .map_or_else(|_| plain(text).parse(), |axes| Strides::new(axes.axes()))
        .map_err(|error| error.to_string())
}

pub(super) fn batch(text: &str) -> Result<Batch, String> {
    check_axis_marks(text)?;
    match whole(text) {
        // `8,128` may be two axes, so a comma is not taken for a thousands mark here.
        Ok(count) if !plain(text).contains(',') => Ok(count.into()),
        _ => plain(text).parse::<Batch>().map_err(|error| error.to_string()),
    }
}

/// Refuses `8,128` and `8 128`. No axis is written `024`, and only thousands get a no-break space.
fn check_axis_marks(text: &str) -> Result<(), String> {
    static AMBIGUOUS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^[1-9]\d{0,2}((,\d{3})+|( [1-9]\d{2})+)$"));

    match AMBIGUOUS.is_match(&plain(text)) && !text.contains(['\u{a0}', '\u{2009}', '\u{202f}']) {
        true => Err(format!(
            "`{text}` is ambiguous, as its mark may part thousands or axes; write digits only, with \
             x between axes"
        )),
        false => Ok(()),
    }
}

/// A pin's value in the plain spelling that the planner takes.
pub(super) fn pin(text: &str) -> String {
    whole(text).map_or_else(|_| plain(text).to_lowercase(), |number| number.to_string())
}

/// A name in the one Unicode form under which names are stored and compared.
pub(crate) fn name(text: &str) -> String {
    text.nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_take_the_forms_that_spreadsheets_write() {
        for text in ["4096", "4096.0", "4096,00", "4,096", "4\u{a0}096", "4.096E+03", "４０９６"]
        {
            assert_eq!(whole(text), Ok(4096), "{text}");
        }
        for text in ["1,048,576", "1.048.576", "1_048_576", "1,048,576.00"] {
            assert_eq!(whole(text), Ok(1 << 20), "{text}");
        }
    }

    #[test]
    fn a_number_that_is_not_plainly_whole_is_refused_with_the_cause() {
        for (text, cause) in [
            ("4.096", "ambiguous"),
            ("32.000", "ambiguous"),
            ("32,000", "ambiguous"),
            ("-1", "negative"),
            ("1e30", "too large"),
            ("99999999999999999999", "too large"),
            ("2.5", "not a whole number"),
            ("NaN", "not a whole number"),
            ("inf", "not a whole number"),
            ("#DIV/0!", "not a whole number"),
        ] {
            assert!(whole(text).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn a_comma_in_a_batch_is_never_guessed_at() {
        assert!(batch("8,128").is_err());
        assert_eq!(batch("32.0"), Ok(32.into()));
        assert_eq!(batch("8 × 1").unwrap().axes(), [8, 1]);
    }

    #[test]
    fn times_follow_the_files_decimal_mark() {
        assert_eq!(microseconds("99,220", true), Ok(99.22));
        assert_eq!(microseconds("7,415", false), Ok(7415.0));
        assert_eq!(microseconds("7.415,5", false), Ok(7415.5));
        assert_eq!(microseconds("7,415.5", true), Ok(7415.5));
        assert!(microseconds("-1", false).is_err());
    }
}
