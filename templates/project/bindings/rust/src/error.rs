//! The C API's statuses.

use std::ffi::{c_int, CStr};
use std::fmt;

/// A `cubesmith_status` other than success.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Error(c_int);

impl Error {
{%- for status in statuses %}
{%- if status.code() != 0 %}
    /// When {{ status.text() }}.
    pub const {{ status.name() }}: Self = Self({{ status.code() }});
{%- endif %}
{%- endfor %}
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = unsafe { CStr::from_ptr(crate::ffi::cubesmith_status_text(self.0)) };
        f.write_str(&text.to_string_lossy())
    }
}

impl std::error::Error for Error {}

pub(crate) fn check(status: c_int) -> Result<(), Error> {
    match status {
        0 => Ok(()),
        _ => Err(Error(status)),
    }
}
