//! How an instruction's fields are spelled as `name=value` text.

use std::fmt;

use super::{Element, Operand, Pipe};

/// A value with one spelling that has no spaces.
pub(super) trait Field: Sized {
    fn write(&self, f: &mut fmt::Formatter<'_>, gm_offset: i64) -> fmt::Result;

    /// A GM operand leaves its offset in `gm_offset`.
    fn read(text: &str, gm_offset: &mut Option<i64>) -> Option<Self>;

    /// The value of a field that a line leaves out, if it may.
    fn absent() -> Option<Self> {
        None
    }
}

/// Implements [`Field`] through `Display` and `FromStr`.
macro_rules! plain_fields {
    ($($type:ty $(= $absent:expr)?),* $(,)?) => {$(
        impl $crate::schedule::field::Field for $type {
            fn write(&self, f: &mut std::fmt::Formatter<'_>, _: i64) -> std::fmt::Result {
                write!(f, "{self}")
            }

            fn read(text: &str, _: &mut Option<i64>) -> Option<Self> {
                text.parse().ok()
            }

            $(fn absent() -> Option<Self> {
                Some($absent)
            })?
        }
    )*};
}
pub(super) use plain_fields;

plain_fields!(u8, u16, u32, u64, i32, i64, bool = false, Pipe, Element);

impl<T: Field> Field for Option<T> {
    fn write(&self, f: &mut fmt::Formatter<'_>, gm_offset: i64) -> fmt::Result {
        match self {
            Some(value) => value.write(f, gm_offset),
            None => Ok(()),
        }
    }

    fn read(text: &str, gm_offset: &mut Option<i64>) -> Option<Self> {
        T::read(text, gm_offset).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

const BYPASS_L2: &str = ":no-l2";

/// `L1[512]:f16`, `a[4096]:bf16:no-l2`; the index is in bytes.
impl Field for Operand {
    fn write(&self, f: &mut fmt::Formatter<'_>, gm_offset: i64) -> fmt::Result {
        let offset = match self.memory.is_gm() {
            true => gm_offset,
            false => self.offset.into(),
        };
        let hint = if self.bypass_l2 { BYPASS_L2 } else { "" };
        write!(f, "{}[{offset}]:{}{hint}", self.memory, self.element)
    }

    fn read(text: &str, gm_offset: &mut Option<i64>) -> Option<Self> {
        let hinted = text.strip_suffix(BYPASS_L2);
        let (memory, rest) = hinted.unwrap_or(text).split_once('[')?;
        let (offset, element) = rest.split_once("]:")?;
        let mut operand = Self::new(memory.parse().ok()?, 0, element.parse().ok()?);
        if operand.memory.is_gm() {
            let offset: i64 = offset.parse().ok()?;
            let limit = super::Step::MAX_GM_OFFSET;
            // A step has room for one GM offset, and no instruction needs two.
            if !(-limit..=limit).contains(&offset) || gm_offset.replace(offset).is_some() {
                return None;
            }
            operand.bypass_l2 = hinted.is_some();
        } else if hinted.is_some() {
            return None;
        } else {
            operand.offset = offset.parse().ok()?;
        }
        Some(operand)
    }
}

/// Writes ` name=value`, unless the value is what leaving it out means.
pub(super) fn write_field<T: Field + PartialEq>(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    value: &T,
    gm_offset: i64,
) -> fmt::Result {
    if T::absent().as_ref() == Some(value) {
        return Ok(());
    }
    write!(f, " {name}=")?;
    value.write(f, gm_offset)
}

/// The `name=value` words of one line, taken by name.
pub(super) struct Words<'a> {
    left: Vec<(&'a str, &'a str)>,
    pub gm_offset: Option<i64>,
}

impl<'a> Words<'a> {
    pub fn new(words: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let pair = |word: &'a str| {
            word.split_once('=').ok_or_else(|| format!("expected `name=value`, found `{word}`"))
        };
        Ok(Self { left: words.map(pair).collect::<Result<_, _>>()?, gm_offset: None })
    }

    pub fn take<T: Field>(&mut self, name: &str) -> Result<T, String> {
        let Some(index) = self.left.iter().position(|(key, _)| *key == name) else {
            return T::absent().ok_or_else(|| format!("`{name}` is missing"));
        };
        let (_, text) = self.left.remove(index);
        T::read(text, &mut self.gm_offset).ok_or_else(|| format!("`{name}` cannot be `{text}`"))
    }

    /// Fails if a word was not taken.
    pub fn finish(&self) -> Result<(), String> {
        match self.left.first() {
            Some((name, _)) => Err(format!("`{name}` is unknown or repeated")),
            None => Ok(()),
        }
    }
}

/// Declares parameter structs and the enum over them, with their text form.
macro_rules! instructions {
    (
        $(#[$enum_doc:meta])*
        pub enum $enum:ident { $($(#[$variant_doc:meta])* $variant:ident($params:ident),)* }
        $(
            $(#[$struct_doc:meta])*
            pub struct $struct:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }
        )*
    ) => {
        $(#[$enum_doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $enum { $($(#[$variant_doc])* $variant($params),)* }

        impl $enum {
            /// The name in listings and findings.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$variant(_) => stringify!($variant),)* }
            }

            fn write_fields(&self, f: &mut std::fmt::Formatter<'_>, gm_offset: i64) -> std::fmt::Result {
                match self { $(Self::$variant(params) => params.write(f, gm_offset),)* }
            }

            fn read_fields(name: &str, words: &mut Words) -> Result<Self, String> {
                match name {
                    $(stringify!($variant) => $params::read(words).map(Self::$variant),)*
                    _ => Err(format!("unknown instruction `{name}`")),
                }
            }
        }

        $(
            $(#[$struct_doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            #[non_exhaustive]
            #[allow(missing_docs)]
            pub struct $struct { $($(#[$field_doc])* pub $field: $type,)* }

            #[allow(unused_variables)]
            impl $struct {
                fn write(&self, f: &mut std::fmt::Formatter<'_>, gm_offset: i64) -> std::fmt::Result {
                    $(write_field(f, stringify!($field), &self.$field, gm_offset)?;)*
                    Ok(())
                }

                fn read(words: &mut Words) -> Result<Self, String> {
                    Ok(Self { $($field: words.take(stringify!($field))?,)* })
                }
            }
        )*
    };
}
pub(super) use instructions;
