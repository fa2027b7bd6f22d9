//! Another matcher's scores, from a CSV file with a row for each pair.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::Path;

use csv::StringRecord;

use super::export::exported_name;
use super::{Sides, Tally};
use crate::dataset::{Headings, cell, table};
use crate::evaluate::EvaluateError;
use crate::evaluate::collection::Collection;
use crate::evaluate::statistics::significant;

const PROBE: &[&str] = &["probe", "query", "image1", "file1"];
const REFERENCE: &[&str] = &["reference", "gallery", "candidate", "image2", "file2"];
const SCORE: &[&str] = &["score", "similarity", "matchscore", "matchingscore"];
const NO_HEADINGS: &str = "it needs the columns `probe`, `reference` and `score`, and has to be in UTF-8";
/// Fractions are rounded to this many digits, which bounds the size of a histogram.
const SCORE_DIGITS: usize = 5;

/// Whether an image is real, and its number in its set.
type Place = (bool, u32);
/// Two images, and the text of their score if they have one.
type Trial<'r> = ([Place; 2], Option<&'r str>);

/// The tallies within the synthetic set, within the real set, and across.
pub fn import(
    path: &Path,
    synthetic: &Collection,
    real: Option<&Collection>,
) -> Result<[Tally; 3], EvaluateError> {
    read(path, synthetic, real).map_err(|cause| EvaluateError::Scores { path: path.into(), cause })
}

fn read(path: &Path, synthetic: &Collection, real: Option<&Collection>) -> Result<[Tally; 3], String> {
    let opened = File::open(path).and_then(|file| table(file, Columns::find));
    let (columns, rows) = opened.map_err(|cause| cause.to_string())?.ok_or(NO_HEADINGS)?;
    let names = Names::of(synthetic, real);
    let (own, others) = (&synthetic.identities[..], real.map_or(&[][..], |real| &real.identities));
    let sides = [Sides::Within(own), Sides::Within(others), Sides::Across(own, others)];
    let (mut tallies, mut numbers, mut seen) =
        (<[Tally; 3]>::default(), Numbers::default(), <[HashSet<_>; 3]>::default());
    let mut repeats = 0;
    for row in rows {
        let row = row.map_err(|cause| cause.to_string())?;
        let at_line = |cause| format!("line {}: {cause}", row.position().map_or(0, csv::Position::line));
        let Some((mut pair, score)) = columns.trial(&row, &names).map_err(at_line)? else { continue };
        let score = numbers.read(score).map_err(at_line)?;
        pair.sort_unstable();
        let [(first_is_real, first), (second_is_real, second)] = pair;
        let comparison = if first_is_real == second_is_real { usize::from(first_is_real) } else { 2 };
        if pair[0] != pair[1] && seen[comparison].insert([first, second]) {
            tallies[comparison].add(sides[comparison], [first, second], score);
        } else {
            repeats += 1;
        }
    }
    numbers.check()?;
    if repeats > 0 {
        tracing::warn!("{repeats} rows repeat a pair or compare an image with itself, and are not counted");
    }
    Ok(tallies)
}

struct Columns {
    probe: usize,
    reference: usize,
    score: usize,
    width: usize,
}

impl Columns {
    fn find(headings: &Headings) -> Option<Columns> {
        let [probe, reference, score] = [PROBE, REFERENCE, SCORE].map(|names| headings.column(names));
        Some(Columns { probe: probe?, reference: reference?, score: score?, width: headings.width() })
    }

    /// A row's images and score. Empty rows, notes under the table and repeated headings give nothing.
    fn trial<'r>(&self, row: &'r StringRecord, names: &Names) -> Result<Option<Trial<'r>>, String> {
        let written = [self.probe, self.reference].map(|column| cell(row, column));
        match written.map(|name| names.find(name?)) {
            [Some(_), Some(_)] if row.iter().skip(self.width).any(|extra| !extra.is_empty()) => {
                Err("it has more cells than there are headings; a decimal comma needs quotes or semicolons"
                    .into())
            }
            [Some(probe), Some(reference)] => Ok(Some(([probe, reference], cell(row, self.score)))),
            [None, None] if written.contains(&None) || Columns::find(&Headings::of(row)).is_some() => {
                Ok(None)
            }
            [probe, _] => {
                let name = written[usize::from(probe.is_some())].unwrap_or_default();
                Err(format!("{name:?} is not an image of these sets, as --export-pairs names them"))
            }
        }
    }
}

/// The images by the names that a file of scores may give them.
struct Names<'a> {
    /// As exported, with or without the added extension.
    exported: HashMap<String, Place>,
    /// The synthetic set's own paths, as in a generated dataset's `pairs.csv`.
    own: HashMap<&'a str, Place>,
}

impl Names<'_> {
    fn of<'a>(synthetic: &'a Collection, real: Option<&Collection>) -> Names<'a> {
        let (mut exported, mut own) = (HashMap::new(), HashMap::new());
        for (is_real, set) in [(false, synthetic)].into_iter().chain(real.map(|real| (true, real))) {
            for image in 0..set.len() {
                let place = (is_real, image as u32);
                exported.entry(set.name(image)).or_insert(place);
                exported.insert(exported_name(set, image), place);
            }
        }
        for image in 0..synthetic.len() {
            own.extend(synthetic.paths(image).map(|path| (path, (false, image as u32))));
        }
        Names { exported, own }
    }

    /// A name may come with backslashes, and an exported one with folders before it.
    fn find(&self, written: &str) -> Option<Place> {
        let written = written.replace('\\', "/");
        let mut endings = std::iter::successors(Some(&*written), |path| Some(path.split_once('/')?.1));
        endings.find_map(|ending| self.exported.get(ending)).or(self.own.get(&*written)).copied()
    }
}

/// Reads scores with a decimal point or a decimal comma, and notices if a comma may mark thousands.
#[derive(Default)]
struct Numbers {
    any: bool,
    has_point: bool,
    has_decimal_comma: bool,
    /// The first score like `1,234`.
    doubtful: Option<String>,
}

impl Numbers {
    /// A missing score is a failure to match, and counts as 0.
    fn read(&mut self, cell: Option<&str>) -> Result<f64, String> {
        let Some(text) = cell else { return Ok(0.0) };
        let score = text.replacen(',', ".", 1).parse::<f64>().ok().filter(|score| score.is_finite());
        let score = score
            .ok_or_else(|| format!("{text:?} is not a score: write a number, or nothing for a failure"))?;
        match text.split_once(',') {
            Some((whole, rest)) if rest.len() == 3 && whole.len() <= 3 && score.abs() >= 1.0 => {
                self.doubtful.get_or_insert_with(|| text.into());
            }
            Some(_) => self.has_decimal_comma = true,
            None => self.has_point |= text.contains('.'),
        }
        self.any = true;
        Ok(if score.fract() == 0.0 { score } else { significant(score, SCORE_DIGITS) })
    }

    fn check(self) -> Result<(), String> {
        match self.doubtful {
            _ if !self.any => Err("it holds no scores".into()),
            _ if self.has_point && self.has_decimal_comma => {
                Err("its scores mix decimal points and commas".into())
            }
            Some(text) if !self.has_decimal_comma => {
                Err(format!("the comma in {text:?} may mark decimals or thousands: write scores as 1234.5"))
            }
            _ => Ok(()),
        }
    }
}
