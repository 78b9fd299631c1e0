//! Whose kernels a command runs.

use anyhow::Result;
use cubesmith_verify::record::{FileProgram, Program};

use crate::bundle::{Bundle, Manifest};

pub(crate) enum Subject {
    Bundle(Box<Bundle>),
    /// Anyone's kernel, which lists no cases of its own.
    Source(FileProgram),
}

impl Subject {
    pub fn bundle(&self) -> Option<&Bundle> {
        match self {
            Self::Bundle(bundle) => Some(bundle),
            Self::Source(_) => None,
        }
    }

    pub fn manifest(&self) -> Option<&Manifest> {
        self.bundle().map(|bundle| &bundle.manifest)
    }

    pub fn program(&self) -> Result<Program> {
        match self {
            Self::Bundle(bundle) => bundle.program(),
            Self::Source(file) => Ok(Program::File(file.clone())),
        }
    }

    /// The name of its folder or file.
    pub fn name(&self) -> Result<String> {
        let path = match self {
            Self::Bundle(bundle) => bundle.root.canonicalize()?,
            Self::Source(file) => file.path.clone(),
        };
        Ok(path.file_name().unwrap_or_default().to_string_lossy().into_owned())
    }
}
