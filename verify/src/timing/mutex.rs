//! When the locks of one mutex may be taken: each once all those issued before it are released.

use super::trail::Moment;

#[derive(Clone, Default)]
pub(super) struct MutexState {
    pub locks_issued: u32,
    unlocks: u32,
    unlocked_at: Moment,
    /// Non-blocking pairs that were released before their turn.
    early: Vec<(u32, Moment)>,
}

impl MutexState {
    pub fn free_at(&self, turn: u32) -> Option<Moment> {
        (self.unlocks >= turn).then_some(self.unlocked_at)
    }

    pub fn unlock(&mut self, turn: u32, moment: Moment) {
        self.early.push((turn, moment));
        while let Some(index) = self.early.iter().position(|early| early.0 <= self.unlocks) {
            self.unlocked_at = self.early.swap_remove(index).1.latest(self.unlocked_at);
            self.unlocks += 1;
        }
    }
}
