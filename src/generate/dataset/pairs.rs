//! `pairs.csv`: the comparisons that give a matcher's error rates.
//!
//! All pairs would grow with the square of the job. Each sample is therefore a probe against a few before
//! it: the earlier impressions of its own finger, and the first impression of that finger of other people.

use std::io::{self, Write};

use super::file_name;
use crate::generate::{Request, SampleId};
use crate::types::Seed;

/// How far back a probe looks, in impressions and in people. Up to 11 impressions, every mated pair is listed.
const REACH: u32 = 10;

/// Writes the table. No cell can hold a comma or a quote.
pub fn write(request: &Request, table: &mut impl Write) -> io::Result<()> {
    let recipe = request.recipe();
    writeln!(table, "reference,probe,mated,variant,finger_code")?;
    for &variant in recipe.variants.iter().filter(|variant| variant.shows_ridges()) {
        for probe in (0..request.samples()).map(|index| request.sample(index)) {
            let (probe_name, code) = (file_name(recipe, variant, probe), probe.finger_code());
            for reference in references(request, probe) {
                let (name, mated) = (file_name(recipe, variant, reference), reference.seed == probe.seed);
                writeln!(table, "{name},{probe_name},{mated},{variant},{code}")?;
            }
        }
    }
    Ok(())
}

fn references(request: &Request, probe: SampleId) -> impl Iterator<Item = SampleId> {
    let first = request.impressions.start;
    let impressions = probe.impression.saturating_sub(REACH).max(first)..probe.impression;
    let people = probe.seed.get().saturating_sub(REACH.into()).max(request.seeds.start)..probe.seed.get();
    let stranger =
        move |seed| Some(SampleId { seed: Seed::try_from(seed).ok()?, impression: first, ..probe });
    impressions.map(move |impression| SampleId { impression, ..probe }).chain(people.filter_map(stranger))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use serde_json::json;

    use super::*;
    use crate::runtime::Catalog;
    use crate::types::Modality;

    /// The numbers of mated and of non-mated pairs.
    fn counts(people: u32, impressions: u32) -> [usize; 2] {
        let options = json!({"seed": 3, "count": people, "impressions": impressions, "first_impression": 4});
        let (options, catalog) = (serde_json::from_value(options).unwrap(), Catalog::load(None).unwrap());
        let request = Request::new(Modality::Fingerprint, options, &catalog).unwrap();
        let samples: HashSet<_> = (0..request.samples()).map(|index| request.sample(index)).collect();
        let (mut pairs, mut counts) = (HashSet::new(), [0, 0]);
        for &probe in &samples {
            for reference in references(&request, probe) {
                assert!(samples.contains(&reference) && reference != probe);
                assert!(pairs.insert((reference, probe)) && !pairs.contains(&(probe, reference)));
                counts[usize::from(reference.seed != probe.seed)] += 1;
            }
        }
        counts
    }

    #[test]
    fn pairs_are_distinct_inside_the_dataset_and_grow_in_step_with_it() {
        assert_eq!([counts(1, 1), counts(3, 1), counts(2, 8)], [[0, 0], [0, 3], [2 * 28, 8]]);
        assert_eq!(counts(40, 30), [40 * (300 - 55), 30 * (400 - 55)]);
    }
}
