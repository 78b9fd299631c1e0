//! GM: what each buffer holds at the launch, and those that the kernel writes.

use super::matrix::{Matrix, Source};
use super::shared::Shared;
use crate::machine::Bytes;
use crate::problem::Role;
use crate::schedule::{Buffer, Placement, Schedule};

/// Each array is indexed by [`Buffer`].
pub(super) struct Tensors {
    placements: [Option<Placement>; Buffer::ALL.len()],
    /// `None` for a buffer that starts as garbage.
    initial: [Option<Bytes>; Buffer::ALL.len()],
    written: [Shared; Buffer::ALL.len()],
}

impl Tensors {
    /// `fill` gives the bytes of each tensor that has values at the launch.
    pub fn new<E>(
        schedule: &Schedule,
        mut fill: impl FnMut(&Placement) -> Result<Option<Bytes>, E>,
    ) -> Result<Self, E> {
        let placements = Buffer::ALL.map(|buffer| schedule.placement(buffer.role()?));
        let mut initial = Buffer::ALL.map(|_| None);
        for (bytes, placement) in initial.iter_mut().zip(&placements) {
            *bytes = placement.as_ref().map_or(Ok(None), &mut fill)?;
        }
        let written = Buffer::ALL.map(|buffer| {
            if buffer.is_read_only() {
                return Shared::new(0);
            }
            let shared = Shared::new(schedule.buffer_bytes(buffer));
            initial[buffer as usize].iter().for_each(|bytes: &Bytes| shared.write(0, bytes));
            shared
        });
        Ok(Self { placements, initial, written })
    }

    pub fn read(&self, buffer: Buffer, at: usize, dst: &mut [u8]) {
        self.source(buffer).read(at, dst);
    }

    /// An output or the workspace: the bounds check lets no write to an input through.
    pub fn writable(&self, buffer: Buffer) -> &Shared {
        &self.written[buffer as usize]
    }

    /// What a buffer holds now.
    pub fn source(&self, buffer: Buffer) -> Source<'_> {
        match &self.initial[buffer as usize] {
            Some(bytes) if buffer.is_read_only() => Source::Fixed(bytes),
            _ => Source::Written(self.writable(buffer)),
        }
    }

    /// What a tensor held at the launch, unless that was garbage.
    pub fn initial(&self, role: Role) -> Option<Source<'_>> {
        self.initial[Buffer::from(role) as usize].as_deref().map(Source::Fixed)
    }

    /// # Panics
    ///
    /// If the problem has no such tensor.
    pub fn placement(&self, role: Role) -> &Placement {
        self.placements[Buffer::from(role) as usize].as_ref().expect("the problem has this tensor")
    }

    /// One matrix of a tensor as it is now.
    pub fn matrix(&self, role: Role, index: u64) -> Matrix<'_> {
        Matrix::new(self.placement(role), self.source(role.into()), index)
    }
}
