//! One of several equal shares of a job's people.

use std::ops::Range;
use std::str::FromStr;

/// The share with a given number, from 0, of a given count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// The only share of one.
    pub const WHOLE: Shard = Shard { index: 0, count: 1 };

    /// Its number, from 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// Whether a numbered piece of work falls to it, when pieces are dealt out in turn.
    pub fn is_dealt(self, piece: u64) -> bool {
        piece % u64::from(self.count) == u64::from(self.index)
    }

    /// Its run of the seeds, unless they are too few for every shard to get one.
    pub(super) fn of(self, seeds: &Range<u64>) -> Option<Range<u64>> {
        let (people, count) = (seeds.end - seeds.start, u64::from(self.count));
        let boundary = |index: u32| seeds.start + people * u64::from(index) / count;
        (people >= count).then(|| boundary(self.index)..boundary(self.index + 1))
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((index, count)) if index < count => Ok(Shard { index, count }),
            _ => Err("must be I/N with I from 0 to N - 1, such as 0/8"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_take_each_person_once_in_nearly_equal_shares() {
        for (people, count) in (1..30).flat_map(|people| (1..=people).map(move |count| (people, count))) {
            let seeds = 5..5 + u64::from(people);
            let shares: Vec<_> = (0..count).map(|index| Shard { index, count }.of(&seeds).unwrap()).collect();
            assert!(shares.iter().all(|share| (share.end - share.start) as u32 - people / count <= 1));
            assert!(shares.into_iter().flatten().eq(seeds));
        }
        assert_eq!(Shard { index: 1, count: 3 }.of(&(0..2)), None);
        assert!(["2/2", "0/0", "-1/2", "1", "1/2/3"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
