//! The tensors whose values may steer a kernel, and which a recording therefore depends on.

use std::collections::BTreeMap;

use crate::problem::{Role, Work};
use crate::{GroupList, Problem, ProblemError, scales};

/// The values of a problem's group list and of its per-tensor scales. A kernel may read these with
/// the scalar unit, so they are fixed before it is recorded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Controls {
    /// The bits of each element.
    pub(crate) words: BTreeMap<Role, Vec<u64>>,
}

impl Controls {
    /// `group_rows` counts each group's rows, or its part of K; without it the split is even.
    pub fn new(problem: &Problem, group_rows: Option<&[u64]>) -> Result<Self, ProblemError> {
        Work::new(problem, group_rows).map(|work| Self::of(&work))
    }

    #[doc(hidden)]
    pub fn of(work: &Work) -> Self {
        let (problem, mut rng) = (&work.problem, fastrand::Rng::with_seed(0));
        let entry = |group: &std::ops::Range<u64>| match problem.group_list {
            GroupList::Counts => group.end - group.start,
            GroupList::Cumulative => group.end,
        };
        let controls = problem.tensors().filter(|tensor| problem.is_control(tensor.role));
        let words = controls.map(|tensor| match tensor.role {
            Role::GroupList => (tensor.role, work.groups().iter().map(entry).collect()),
            role => (role, scales::draw(problem, &tensor, &mut rng)),
        });
        Self { words: words.collect() }
    }

    /// The same with these entries in the group list, which need not make sense.
    #[doc(hidden)]
    #[must_use]
    pub fn with_list(mut self, entries: &[i64]) -> Self {
        self.words.insert(Role::GroupList, entries.iter().map(|&entry| entry as u64).collect());
        self
    }

    /// What a launch with these values computes. Fails if the group list is negative, falls or
    /// passes the capacity.
    #[doc(hidden)]
    pub fn work(&self, problem: &Problem) -> Result<Work, ProblemError> {
        let counts = self.words.get(&Role::GroupList).map(|entries| {
            let starts = std::iter::once(&0).chain(entries);
            let count = |(entry, start): (&u64, &u64)| match problem.group_list {
                GroupList::Counts => *entry,
                GroupList::Cumulative => entry.wrapping_sub(*start),
            };
            Vec::from_iter(entries.iter().zip(starts).map(count))
        });
        Work::new(problem, counts.as_deref())
    }

    /// The bytes of a tensor in GM, if it is one of these.
    pub(crate) fn bytes(&self, problem: &Problem, role: Role) -> Option<Vec<u8>> {
        let size = problem.tensor(role)?.dtype.bytes() as usize;
        let bytes = |word: &u64| word.to_le_bytes().into_iter().take(size);
        Some(self.words.get(&role)?.iter().flat_map(bytes).collect())
    }

    /// Fails unless there is one value for each element of each of the problem's control tensors.
    pub(crate) fn check(&self, problem: &Problem) -> Result<(), String> {
        for &role in <Role as strum::VariantArray>::VARIANTS {
            let tensor = problem.tensor(role).filter(|_| problem.is_control(role));
            let words = self.words.get(&role).map_or(&[][..], Vec::as_slice);
            let (given, wanted) = (words.len() as u64, tensor.map_or(0, |it| it.elements()));
            if given != wanted {
                return Err(format!("the control `{role}` needs {wanted} values, not {given}"));
            }
            let bits = tensor.map_or(0, |tensor| tensor.dtype.bits() as u32);
            if words.iter().any(|word| 64 - word.leading_zeros() > bits) {
                return Err(format!("a value of the control `{role}` has more than {bits} bits"));
            }
        }
        Ok(())
    }

    /// Each tensor as a listing has it: its name, then counts in decimal or bits in hexadecimal.
    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        self.words.iter().map(|(role, words)| {
            let spell = |&word: &u64| match role {
                Role::GroupList => format!(" {}", word as i64),
                _ => format!(" {word:#x}"),
            };
            format!("{role}{}", String::from_iter(words.iter().map(spell)))
        })
    }

    /// Takes in one of [`Self::lines`].
    pub(super) fn read_line(&mut self, line: &str) -> Result<(), String> {
        let mut fields = line.split_whitespace();
        let name = fields.next().unwrap_or_default();
        let role = name.parse().map_err(|_| format!("`{name}` is not a tensor"))?;
        let word = |text: &str| {
            let parsed = match text.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16),
                None => text.parse::<i64>().map(|entry| entry as u64),
            };
            parsed.map_err(|_| format!("`{text}` is not a whole number"))
        };
        match self.words.insert(role, fields.map(word).collect::<Result<_, _>>()?) {
            Some(_) => Err(format!("`{role}` is given twice")),
            None => Ok(()),
        }
    }
}
