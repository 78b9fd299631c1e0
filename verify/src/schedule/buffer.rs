//! The kernel's arguments in GM.

use strum::{Display, EnumString, VariantArray};

use crate::problem::Role;

/// A tensor for each [`Role`], in the same order, and the workspace. `driver.h` has them too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Buffer {
    A,
    B,
    Bias,
    C,
    ScaleA,
    ScaleB,
    ScaleC,
    GroupList,
    Workspace,
}

impl Buffer {
    /// Every buffer, such that `ALL[buffer as usize] == buffer`.
    pub const ALL: [Self; Role::VARIANTS.len() + 1] = [
        Self::A,
        Self::B,
        Self::Bias,
        Self::C,
        Self::ScaleA,
        Self::ScaleB,
        Self::ScaleC,
        Self::GroupList,
        Self::Workspace,
    ];

    /// The tensor that it holds; `None` for the workspace.
    pub fn role(self) -> Option<Role> {
        Role::VARIANTS.get(self as usize).copied()
    }

    /// Whether a kernel may only read it.
    pub fn is_read_only(self) -> bool {
        self.role().is_some_and(|role| !role.is_output())
    }
}

impl From<Role> for Buffer {
    fn from(role: Role) -> Self {
        Self::ALL[role as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_role_has_the_buffer_of_its_name() {
        for &role in Role::VARIANTS {
            assert_eq!(Buffer::from(role).to_string(), role.to_string());
            assert_eq!(Buffer::from(role).role(), Some(role));
        }
    }
}
