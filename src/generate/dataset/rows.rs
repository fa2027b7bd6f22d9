//! The rows of `metadata.csv`: one for each image of each sample.

use std::io;

use strum::VariantArray;

use super::file_name;
use crate::capture::Condition;
use crate::generate::{Facts, Recipe, Sample};

/// The CSV text of some samples' rows, under the headings if they are the first.
pub fn rows(recipe: &Recipe, samples: &[Sample], with_headings: bool) -> io::Result<String> {
    let mut rows = csv::Writer::from_writer(Vec::new());
    for (place, Sample { facts, .. }) in samples.iter().enumerate() {
        let (names, values): (Vec<_>, Vec<_>) = columns(recipe, facts).into_iter().unzip();
        if with_headings && place == 0 {
            rows.write_record(["file_name".into(), "variant".into()].iter().chain(&names))?;
        }
        for &variant in recipe.variants.iter().filter(|variant| variant.is_image()) {
            let own = [file_name(recipe, variant, facts.id), variant.to_string()];
            rows.write_record(own.iter().chain(&values))?;
        }
    }
    String::from_utf8(rows.into_inner().map_err(csv::IntoInnerError::into_error)?).map_err(io::Error::other)
}

/// The names and values that all of a sample's images share. The names depend on the recipe alone.
fn columns(recipe: &Recipe, facts: &Facts) -> Vec<(String, String)> {
    let column = |name: &str, value: &dyn ToString| (name.to_owned(), value.to_string());
    let Recipe { model, quality, .. } = recipe;
    let mut columns = vec![
        column("seed", &facts.id.seed),
        column("finger", &facts.id.finger.map(|finger| finger.to_string()).unwrap_or_default()),
        column("finger_code", &facts.id.finger_code()),
        column("impression", &facts.id.impression),
        column("width", &facts.width),
        column("height", &facts.height),
        column("ppi", &facts.ppi.map(|ppi| ppi.0.to_string()).unwrap_or_default()),
    ];
    columns.extend(facts.pattern.map(|pattern| column("pattern", &pattern)));
    columns.extend(recipe.is_guided().then(|| column("quality", quality)));
    columns.extend(facts.skin_tone.map(|tone| column("skin_tone", &tone.get())));
    let applies = |condition: &&Condition| recipe.is_guided() && condition.applies_to(model.card.modality);
    for condition in Condition::VARIANTS.iter().filter(applies) {
        // `Debug` keeps the point in 0.0, so that readers which guess a column's type see floats.
        let value = facts.conditions.get(condition).map(|value| format!("{value:?}"));
        columns.push((condition.to_string(), value.unwrap_or_default()));
    }
    columns.extend(facts.truncation.map(|psi| column("truncation", &format!("{psi:?}"))));
    columns.extend(facts.finger_found.map(|found| column("finger_found", &found)));
    columns.extend([column("model", &model.card.name), column("model_version", &model.version)]);
    columns
}
