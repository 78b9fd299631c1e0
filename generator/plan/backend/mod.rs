//! The levels of AscendC as back ends. The planner asks one what it can express, and never which
//! one it is.

pub(crate) mod contract;
pub(crate) mod lack;
mod matmul;

use self::contract::Backend;
use crate::plan::target::Api;

/// The basic API, for which the rules are written: it runs every choice as it is.
struct Basic;

impl Backend for Basic {}

pub(crate) fn backend_of(api: Api) -> &'static dyn Backend {
    match api {
        Api::Basic => &Basic,
        Api::Matmul => &matmul::MatmulLibrary,
    }
}
