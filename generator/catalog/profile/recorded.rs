//! The tensors that a profile lists for a launch.

use anyhow::{Result, bail};
use csv::StringRecord;
use cubesmith_verify::Dtype;

use crate::catalog::delimited::Table;
use crate::catalog::spelling::fold;
use crate::catalog::{value, word};

const ROW_MAJOR_FORMATS: [&str; 6] = ["ND", "NCL", "NCHW", "NHWC", "NCDHW", "NDHWC"];

/// Why a matmul row gives no case.
pub(super) enum Unusable {
    /// The row is sound, but not a problem that cubesmith plans.
    Skipped(String),
    Malformed {
        column: usize,
        cause: String,
    },
}

pub(super) fn cell(row: &StringRecord, column: usize) -> Option<&str> {
    let text = row.get(column)?.trim_matches('"');
    (!value::is_missing(text)).then_some(text)
}

/// The columns that describe the inputs, or the outputs.
pub(super) struct TensorColumns {
    shapes: usize,
    dtypes: usize,
    formats: Option<usize>,
}

pub(super) struct Recorded<'a> {
    /// Empty for an input that was left out.
    pub shape: Vec<u64>,
    dtype: &'a str,
    format: &'a str,
}

impl TensorColumns {
    pub fn find(table: &Table, side: &str) -> Result<Self> {
        let position = |name: &str| table.position(&[&fold(&format!("{side} {name}"))]);
        let (Some(shapes), Some(dtypes)) = (position("Shapes"), position("Data Types")) else {
            bail!(
                "{}: this profile lacks the columns `{side} Shapes` and `{side} Data Types`; \
                 capture it again at level 1, with shapes recorded",
                table.place
            );
        };
        Ok(Self { shapes, dtypes, formats: position("Formats") })
    }

    pub fn are_in(&self, row: &StringRecord) -> bool {
        cell(row, self.dtypes).is_some()
    }

    /// The tensors of a row, without the omitted ones at the end.
    pub fn read<'a>(&self, row: &'a StringRecord) -> Result<Vec<Recorded<'a>>, Unusable> {
        let skipped = |reason: &str| Unusable::Skipped(reason.to_owned());
        let shapes = cell(row, self.shapes).ok_or_else(|| skipped("no shapes were recorded"))?;
        let list = |column: Option<usize>| {
            let text = column.and_then(|it| cell(row, it));
            text.into_iter().flat_map(|it| it.split(';').map(str::trim))
        };
        let (mut dtypes, mut formats) = (list(Some(self.dtypes)), list(self.formats));
        let tensors = shapes.trim_end_matches([';', ' ']).split(';').map(|shape| {
            let axes = shape.split(',').map(str::trim).filter(|axis| !axis.is_empty());
            let shape = axes.map(|axis| match axis {
                "-1" | "-2" => Err(skipped("a shape is dynamic")),
                _ => axis.parse::<u32>().map(u64::from).map_err(|_| Unusable::Malformed {
                    column: self.shapes,
                    cause: format!("`{shapes}` is not a list of shapes"),
                }),
            });
            Ok(Recorded {
                shape: shape.collect::<Result<_, _>>()?,
                dtype: dtypes.next().unwrap_or("N/A"),
                format: formats.next().unwrap_or("ND"),
            })
        });
        tensors.collect()
    }
}

impl Recorded<'_> {
    pub fn is_present(&self) -> bool {
        !self.shape.is_empty()
    }

    /// Whether it is NZ, or why its format is neither that nor row-major.
    pub fn is_nz(&self) -> Result<bool, String> {
        let upper = value::plain(self.format).to_ascii_uppercase();
        match upper.trim_start_matches("FORMAT_") {
            "FRACTAL_NZ" => Ok(true),
            // The blocks' width shows in the shape, which is checked.
            format if format.starts_with("FRACTAL_NZ_C0_") && self.shape.len() >= 4 => Ok(true),
            format if ROW_MAJOR_FORMATS.contains(&format) => Ok(false),
            _ => Err(format!("the format {} is not supported", self.format)),
        }
    }

    pub fn dtype(&self) -> Result<Dtype, String> {
        value::plain(self.dtype).parse().map_err(|_| match fold(self.dtype).contains("int4") {
            true => word::NO_INT4.to_owned(),
            false => format!("the dtype {} is not supported", self.dtype),
        })
    }

    /// Its shape without the axes of 1, which do not move any element.
    pub fn long_axes(&self) -> Vec<u64> {
        long_axes(self.shape.iter().copied())
    }
}

pub(super) fn long_axes(shape: impl IntoIterator<Item = u64>) -> Vec<u64> {
    shape.into_iter().filter(|&axis| axis != 1).collect()
}
