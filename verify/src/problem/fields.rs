//! A problem as named values: for JSON, for stored files, and for telling two problems apart.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::batch::Strides;
use super::definition::Problem;
use super::form::Scale;
use super::tensor::{Layout, Tensor};

/// The fields that manifests and listings of format 1 have.
const FIRST_FIELDS: usize = 10;

#[doc(hidden)]
impl Problem {
    /// The same problem with `None` wherever a field has its default, so that it equals any other
    /// spelling of itself.
    #[must_use]
    pub fn canonical(mut self) -> Self {
        self.dtype_b = self.dtype_b.filter(|dtype| dtype.stored() != self.dtype.stored());
        let plain = Self { bias_dtype: None, scale_dtype: None, ..self };
        self.bias_dtype = self.bias_dtype.filter(|&dtype| self.bias && dtype != plain.bias_type());
        self.scale_dtype = self.scale_dtype.filter(|&dtype| Some(dtype) != plain.scale_b_type());
        let layouts = [
            (plain.a(), &mut self.lda, &mut self.stride_a),
            (plain.b(), &mut self.ldb, &mut self.stride_b),
            (plain.c(), &mut self.ldc, &mut self.stride_c),
        ];
        for (tensor, pitch, strides) in layouts {
            *pitch = pitch.filter(|&pitch| pitch != tensor.columns);
            *strides = strides.filter(|_| !tensor.has_packed_batches());
        }
        self
    }

    /// The fields beyond those of a dense, unquantised product that are not at their defaults. A
    /// file that holds any needs a format number above 1.
    pub fn extensions(&self) -> Map<String, Value> {
        object(json!(self.canonical())).into_iter().skip(FIRST_FIELDS).collect()
    }

    /// Every field with its default worked out, or null where it does not apply.
    pub fn spelled_out(&self) -> Map<String, Value> {
        let pitch = |tensor: Tensor| match tensor.layout {
            Layout::Nd { pitch } => Some(pitch),
            Layout::Nz { .. } => None,
        };
        let strides = |tensor: Tensor, given: Option<Strides>| {
            let mut packed = tensor.batch.axes().to_vec();
            packed.iter_mut().rev().fold(tensor.packed_stride(), |inside, axis| {
                std::mem::replace(axis, inside).saturating_mul(inside)
            });
            pitch(tensor).and(given.or(Strides::new(&packed).ok()))
        };
        let (a, b, c) = (self.a(), self.b(), self.c());
        let mut fields = object(json!(self));
        fields = fields.into_iter().take(FIRST_FIELDS).collect();
        fields.extend(object(json!({
            "dtype_b": self.b_type(),
            "bias_dtype": self.bias_type(),
            "format_b": self.format_b,
            "lda": pitch(a),
            "ldb": pitch(b),
            "ldc": pitch(c),
            "stride_a": strides(a, self.stride_a),
            "stride_b": strides(b, self.stride_b),
            "stride_c": strides(c, self.stride_c),
            "accumulate": self.accumulate,
            "scale_a": self.scale_a,
            "scale_b": self.scale_b,
            "scale_dtype": self.scale_b_type().filter(|_| self.scale_b != Scale::Mx),
            "groups": self.groups,
            "group_axis": self.group_axis,
            "group_list": self.group_list,
            "epilogue": self.epilogue,
            "batch_invariant": self.batch_invariant,
        })));
        fields
    }

    /// Reads a valid problem from a manifest or a listing. Every field there changes the problem, so
    /// one that this release does not know is refused.
    pub fn from_stored(fields: &Value) -> Result<Self, String> {
        let known = Self::new(0, 0, 0).spelled_out();
        let mut names = fields.as_object().into_iter().flat_map(Map::keys);
        if let Some(name) = names.find(|name| !known.contains_key(*name)) {
            return Err(format!(
                "this release does not know the field `{name}`; upgrade cubesmith"
            ));
        }
        let problem = Self::deserialize(fields).map_err(|error| error.to_string())?;
        problem.validate().map_err(|error| error.to_string())?;
        Ok(problem.canonical())
    }
}

fn object(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(fields) => fields,
        _ => unreachable!("a problem serialises as a map"),
    }
}
