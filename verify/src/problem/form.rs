//! The words that a problem's form is given in. Each enum's numbers are those of the C API, where
//! 0 is the default.

use serde::{Deserialize, Serialize};

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident { $($variants:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, strum::Display, strum::EnumString, strum::VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        #[non_exhaustive]
        pub enum $name { $($variants)* }
    )*};
}

words! {
    /// How a matrix lies in GM.
    Format {
        /// Row after row.
        #[default]
        Nd,
        /// In blocks of 32-byte columns, each padded with zeros to a multiple of 16 rows.
        Nz,
    }

    /// How finely an operand is scaled.
    Scale {
        #[default]
        None,
        /// One scale for all of it.
        Tensor,
        /// One for each row of A.
        Token,
        /// One for each column of B.
        Channel,
        /// One power of two for each 32 elements along K.
        Mx,
    }

    /// The size that groups divide among them.
    GroupAxis {
        /// Each group has its rows of A and C, and a B of its own.
        #[default]
        M,
        /// Each group has its stretch of K, and a C of its own.
        K,
    }

    /// How the group list in GM reads.
    GroupList {
        /// Each group's size.
        #[default]
        Counts,
        /// Where each group ends.
        Cumulative,
    }

    /// What follows the scales and the bias.
    Epilogue {
        #[default]
        None,
        Relu,
        /// `silu(left) * right`, of the two halves of the columns.
        Swiglu,
        /// The same, quantised as an A for the next matmul.
        SwigluQuant,
    }
}

impl Epilogue {
    /// Whether it makes one column of C from two of the product.
    #[doc(hidden)]
    pub fn is_gated(self) -> bool {
        matches!(self, Self::Swiglu | Self::SwigluQuant)
    }
}
