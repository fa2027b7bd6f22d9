//! What is kept of the scores: histograms, and a few numbers for each image. Tallies of any parts, added in
//! any order, give the same sum.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use crate::evaluate::collection::Identity;
use crate::evaluate::statistics::Scores;

/// What two images are to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Mated,
    /// One finger in one session with one phone. Such images are too alike to count as mated.
    SameSitting,
    /// Two fingers of one person.
    SamePerson,
    Strangers,
}

impl Relation {
    pub fn is_one_finger(self) -> bool {
        matches!(self, Relation::Mated | Relation::SameSitting)
    }
}

/// Who is compared with whom.
#[derive(Debug, Clone, Copy)]
pub enum Sides<'a> {
    /// One set with itself.
    Within(&'a [Identity]),
    /// Probes with a gallery of other people.
    Across(&'a [Identity], &'a [Identity]),
}

impl<'a> Sides<'a> {
    pub fn probes(self) -> &'a [Identity] {
        let (Sides::Within(probes) | Sides::Across(probes, _)) = self;
        probes
    }

    pub fn gallery(self) -> &'a [Identity] {
        let (Sides::Within(gallery) | Sides::Across(_, gallery)) = self;
        gallery
    }

    pub fn relation(self, pair: [u32; 2]) -> Relation {
        let Sides::Within(identities) = self else { return Relation::Strangers };
        match pair.map(|image| &identities[image as usize]) {
            [a, b] if a.person != b.person => Relation::Strangers,
            [a, b] if a.finger != b.finger => Relation::SamePerson,
            [a, b] if a.sitting.is_some() && a.sitting == b.sitting => Relation::SameSitting,
            _ => Relation::Mated,
        }
    }

    /// The number of pairs of different people that there are.
    pub fn possible_strangers(self) -> u64 {
        match self {
            Sides::Within(all) => {
                pairs_sharing(all, |_| Some(())) - pairs_sharing(all, |image| Some(image.person))
            }
            Sides::Across(probes, gallery) => probes.len() as u64 * gallery.len() as u64,
        }
    }

    /// The number of pairs that are left out as [`Relation::SameSitting`].
    pub fn same_sitting(self) -> u64 {
        pairs_sharing(self.probes(), |image| Some((image.finger, image.sitting?)))
    }
}

fn pairs_sharing<K: Hash + Eq>(identities: &[Identity], key: impl Fn(&Identity) -> Option<K>) -> u64 {
    let mut counts = HashMap::<K, u64>::new();
    identities.iter().filter_map(key).for_each(|key| *counts.entry(key).or_default() += 1);
    counts.values().map(|count| count * (count - 1) / 2).sum()
}

/// Another image, and its score.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub image: u32,
    pub score: f64,
}

/// One probe's 1:N search among the enrolled images.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Search {
    /// The score of its own finger.
    pub mate: Option<f64>,
    /// The highest scores of other fingers, highest first.
    pub rivals: Vec<f64>,
    /// The number of other fingers that it met.
    pub others: u64,
}

impl Search {
    /// The length of a list of candidates.
    pub const RANKS: usize = 20;

    fn meet(&mut self, rival: f64) {
        self.rivals.insert(self.rivals.partition_point(|&higher| higher >= rival), rival);
        self.rivals.truncate(Search::RANKS);
    }
}

/// The scores of one comparison.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub mated: Scores,
    pub same_person: Scores,
    pub strangers: Scores,
    /// Each probe's best match among other fingers. Within one set, every image is a probe.
    pub closest: BTreeMap<u32, Match>,
    /// The search of each image that is not enrolled.
    pub searches: BTreeMap<u32, Search>,
}

impl Tally {
    /// Counts the score of a probe and a gallery image.
    pub fn add(&mut self, sides: Sides, pair @ [probe, other]: [u32; 2], score: f64) {
        let relation = sides.relation(pair);
        let scores = match relation {
            Relation::SameSitting => return,
            Relation::Mated => &mut self.mated,
            Relation::SamePerson => &mut self.same_person,
            Relation::Strangers => &mut self.strangers,
        };
        scores.add(score, [sides.probes()[probe as usize].person, sides.gallery()[other as usize].person]);
        let Sides::Within(identities) = sides else {
            return self.approach(probe, Match { image: other, score });
        };
        for (image, other) in [(probe, other), (other, probe)] {
            if relation != Relation::Mated {
                self.approach(image, Match { image: other, score });
            }
            if identities[other as usize].enrolled && !identities[image as usize].enrolled {
                let search = self.searches.entry(image).or_default();
                if relation == Relation::Mated {
                    search.mate = Some(score);
                } else {
                    search.others += 1;
                    search.meet(score);
                }
            }
        }
    }

    pub fn merge(&mut self, other: Tally) {
        self.mated.merge(&other.mated);
        self.same_person.merge(&other.same_person);
        self.strangers.merge(&other.strangers);
        other.closest.into_iter().for_each(|(image, found)| self.approach(image, found));
        for (image, Search { mate, rivals, others }) in other.searches {
            let search = self.searches.entry(image).or_default();
            (search.mate, search.others) = (search.mate.or(mate), search.others + others);
            rivals.into_iter().for_each(|rival| search.meet(rival));
        }
    }

    /// Of equal scores, the earlier image wins.
    fn approach(&mut self, image: u32, found: Match) {
        let best = self.closest.entry(image).or_insert(found);
        if (found.score, best.image) > (best.score, found.image) {
            *best = found;
        }
    }
}
