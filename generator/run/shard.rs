//! `--shard I/N`: a part of the cases, the same on every machine.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::str::FromStr;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse::<usize>().ok();
        match text.split_once('/').and_then(|(index, count)| number(index).zip(number(count))) {
            Some((index, count)) if (1..=count).contains(&index) => {
                Ok(Self { index: index - 1, count })
            }
            _ => Err("write a shard as I/N with I from 1 to N, such as 2/4".to_owned()),
        }
    }
}

impl Shard {
    /// This shard's items, in their order. The costliest item goes to the shard with the least so
    /// far, and so on down, which keeps the fullest shard within 4/3 of the best possible.
    pub fn take<T>(self, items: Vec<T>, cost: impl Fn(&T) -> u64) -> Vec<T> {
        let mut order: Vec<usize> = (0..items.len()).collect();
        order.sort_by_key(|&index| Reverse(cost(&items[index])));
        let shards = 0..self.count.min(items.len());
        let mut loads: BinaryHeap<_> = shards.map(|shard| Reverse((0u128, shard))).collect();
        let mut mine = vec![false; items.len()];
        for index in order {
            let mut least = loads.peek_mut().expect("there is a shard if there is an item");
            let Reverse((load, shard)) = &mut *least;
            *load += u128::from(cost(&items[index]).max(1));
            mine[index] = *shard == self.index;
        }
        items.into_iter().zip(mine).filter_map(|(item, mine)| mine.then_some(item)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shards(costs: &[u64], count: usize) -> Vec<Vec<u64>> {
        (0..count).map(|index| Shard { index, count }.take(costs.to_vec(), |&cost| cost)).collect()
    }

    #[test]
    fn shards_cover_each_case_once() {
        let costs: Vec<u64> = (0..50).collect();
        for count in [1, 3, 50, 64] {
            let mut all = shards(&costs, count).concat();
            all.sort();
            assert_eq!(all, costs);
        }
    }

    #[test]
    fn shards_are_balanced_by_cost_not_by_number() {
        assert_eq!(shards(&[2, 3, 10, 1, 4], 2), [vec![10], vec![2, 3, 1, 4]]);
    }

    #[test]
    fn shards_count_from_one() {
        assert!("4/4".parse::<Shard>().is_ok());
        for text in ["0/4", "5/4", "1/0", "2", "a/b"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
