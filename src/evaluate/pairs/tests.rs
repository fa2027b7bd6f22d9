use std::collections::HashSet;

use super::*;
use crate::evaluate::collection::Identity;
use crate::imaging::Random;

/// People with two fingers of three images each, of which the last two share a sitting.
fn people(count: u32) -> Vec<Identity> {
    let identity = |image: u32| Identity {
        person: image / 6,
        finger: image / 3,
        sitting: Some((image % 3).min(1)),
        enrolled: image.is_multiple_of(3),
    };
    (0..6 * count).map(identity).collect()
}

/// The planned pairs, none of which may come twice.
fn planned(sides: Sides, most: u64) -> Vec<[u32; 2]> {
    let plan = Plan::new(sides, most);
    let pairs: Vec<_> = plan.tiles.iter().flat_map(|tile| plan.pairs(tile)).collect();
    let either_way =
        |&[a, b]: &[u32; 2]| if let Sides::Within(_) = sides { [a.min(b), a.max(b)] } else { [a, b] };
    assert_eq!(pairs.iter().map(either_way).collect::<HashSet<_>>().len(), pairs.len());
    assert_eq!(plan.tiles.iter().map(|tile| tile.pairs).sum::<u64>(), pairs.len() as u64);
    pairs
}

fn count(sides: Sides, pairs: &[[u32; 2]], relation: Relation) -> u64 {
    pairs.iter().filter(|&&pair| sides.relation(pair) == relation).count() as u64
}

#[test]
fn a_plan_has_every_pair_once_but_those_of_one_sitting() {
    for people_count in [1, 22, 23, 50, 80] {
        let (set, other) = (people(people_count), people(30));
        let (sides, people_count) = (Sides::Within(&set), u64::from(people_count));
        let pairs = planned(sides, sides.possible_strangers().max(1));
        let kinds = [Relation::Mated, Relation::SameSitting, Relation::SamePerson, Relation::Strangers];
        let expected = [4 * people_count, 0, 9 * people_count, 18 * people_count * (people_count - 1)];
        assert_eq!(kinds.map(|relation| count(sides, &pairs, relation)), expected);
        assert_eq!(sides.same_sitting(), 2 * people_count);
        assert_eq!(planned(Sides::Across(&set, &other), u64::MAX).len(), set.len() * other.len());
    }
}

#[test]
fn a_limited_plan_keeps_every_mated_pair_and_gives_every_image_partners() {
    let set = people(200);
    let sides = Sides::Within(&set);
    for most in [1, 100_000] {
        let pairs = planned(sides, most);
        assert_eq!(count(sides, &pairs, Relation::Mated), 800);
        assert!((most..most + 132 * 132).contains(&count(sides, &pairs, Relation::Strangers)));
    }
    let probes: HashSet<_> = planned(Sides::Across(&set, &set), 200_000).iter().map(|pair| pair[0]).collect();
    assert_eq!(probes.len(), set.len());
}

#[test]
fn tallies_add_up_in_any_order_and_survive_storage() {
    let (set, mut random) = (people(15), Random::new("tally", &[]));
    let sides = Sides::Within(&set);
    let (mut whole, mut parts) = (Tally::default(), vec![Tally::default(); 3]);
    for pair in planned(sides, u64::MAX) {
        let score = random.below(12) as f64;
        whole.add(sides, pair, score);
        parts[random.below(3)].add(sides, pair, score);
    }
    let mut sum = Tally::default();
    for part in parts.iter().rev() {
        sum.merge(serde_json::from_slice(&serde_json::to_vec(part).unwrap()).unwrap());
    }
    assert_eq!(sum, whole);
    assert!(whole.searches.len() == 60 && whole.searches.values().all(|search| search.others == 29));
}
