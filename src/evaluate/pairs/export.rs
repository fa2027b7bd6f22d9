//! The pairs and the images for another matcher.

use std::io;

use rayon::prelude::*;

use super::{Plan, Relation, Sides};
use crate::evaluate::collection::Collection;
use crate::evaluate::{EvaluateError, Job};
use crate::formats::{self, Format, Metadata};
use crate::types::Ppi;

/// The path of an image below the folder `images`.
pub fn exported_name(set: &Collection, image: usize) -> String {
    set.name(image) + ".png"
}

impl Job<'_> {
    /// Writes `images` as the matcher sees them and `pairs.csv`, and returns the number of pairs.
    pub(in crate::evaluate) fn export(
        &self,
        synthetic: &Collection,
        real: Option<&Collection>,
    ) -> Result<u64, EvaluateError> {
        let mut plans = Vec::new();
        for set in [synthetic].into_iter().chain(real) {
            self.export_images(set)?;
            plans.push((Plan::new(Sides::Within(&set.identities), self.settings.pairs), [set, set]));
        }
        plans.extend(real.map(|real| {
            let sides = Sides::Across(&synthetic.identities, &real.identities);
            (Plan::new(sides, self.settings.privacy_pairs), [synthetic, real])
        }));
        let total = plans.iter().flat_map(|(plan, _)| &plan.tiles).map(|tile| tile.pairs).sum();
        let bar = (self.progress)(total, "pairs");
        self.store.write("pairs.csv", |file| -> io::Result<()> {
            let mut rows = csv::Writer::from_writer(file);
            rows.write_record(["probe", "reference", "mated"])?;
            for (plan, [probes, gallery]) in &plans {
                for pair in
                    plan.tiles.iter().inspect(|tile| bar.inc(tile.pairs)).flat_map(|tile| plan.pairs(tile))
                {
                    let names =
                        (exported_name(probes, pair[0] as usize), exported_name(gallery, pair[1] as usize));
                    rows.serialize((names.0, names.1, plan.sides.relation(pair) == Relation::Mated))?;
                }
            }
            rows.flush()
        })?;
        Ok(total)
    }

    /// An image that cannot be processed is left out, so that the other matcher fails on it too.
    fn export_images(&self, set: &Collection) -> Result<(), EvaluateError> {
        let bar = (self.progress)(set.len() as u64, "images");
        let metadata = Metadata { ppi: Some(Ppi::STANDARD), ..Metadata::default() };
        (0..set.len()).into_par_iter().inspect(|_| bar.inc(1)).try_for_each(|image| {
            match set.ridges(image, set.reading.pipeline) {
                Ok(grey) => self.store.write(&format!("images/{}", exported_name(set, image)), |file| {
                    file.write_all(
                        &formats::encode(&grey.into(), Format::Png, &metadata).map_err(io::Error::other)?,
                    )
                }),
                Err(cause) => {
                    bar.suspend(|| tracing::warn!("{:?} is not exported: {cause}", set.name(image)));
                    Ok(())
                }
            }
        })
    }
}
