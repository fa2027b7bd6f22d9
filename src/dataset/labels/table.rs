//! Labels from a CSV file, whose columns are known by their headings.

use std::io::Cursor;

use csv::StringRecord;
use strum::VariantArray;

use super::{Class, Row, words};
use crate::dataset::{Headings, cell, table};
use crate::types::{Digit, Finger};

// Headings, in lower case and without spaces or punctuation. Of several in a file, the earliest here wins.
const FILE: &[&str] =
    &["filename", "file", "filepath", "path", "imagepath", "imagefile", "imagename", "image", "name"];
const FINGER: &[&str] =
    &["finger", "fingername", "fingertype", "fingerposition", "fingercode", "fgp", "digit"];
const CLASS: &[&str] = &["label", "class"];
const HAND: &[&str] = &["hand", "side"];
const PERSON: &[&str] =
    &["person", "personid", "subject", "subjectid", "participant", "participantid", "user", "userid", "seed"];

/// Where each kind of cell is in a row.
struct Columns {
    file: usize,
    finger: Option<usize>,
    class: Option<usize>,
    hand: Option<usize>,
    person: Option<usize>,
}

/// The rows under the headings. A file without such headings has none.
pub(super) fn rows(text: &str, fingers: bool) -> Result<Vec<Row>, String> {
    let Ok(Some((columns, records))) = table(Cursor::new(text), Columns::find) else { return Ok(vec![]) };
    let columns = if fingers { columns } else { Columns { finger: None, class: None, ..columns } };
    let row = |record: csv::Result<StringRecord>| {
        let record = record.map_err(|cause| cause.to_string())?;
        let line = record.position().map_or(0, csv::Position::line);
        columns.row(&record).map_err(|cause| format!("line {line}: {cause}"))
    };
    records.map(row).filter_map(Result::transpose).collect()
}

/// Each file that the table names, with its cell under one of those headings.
pub(super) fn cells(text: &str, names: &[&str]) -> Vec<(String, String)> {
    let find = |headings: &Headings| headings.column(FILE).zip(headings.column(names));
    let Ok(Some(((file, wanted), records))) = table(Cursor::new(text), find) else { return vec![] };
    records.flatten().filter_map(|row| Some((cell(&row, file)?.into(), cell(&row, wanted)?.into()))).collect()
}

impl Columns {
    fn find(headings: &Headings) -> Option<Columns> {
        let column = |names| headings.column(names);
        let [finger, class, hand, person] = [FINGER, CLASS, HAND, PERSON].map(column);
        finger.or(class).or(person).and(Some(Columns { file: column(FILE)?, finger, class, hand, person }))
    }

    /// Empty rows, notes under the table and repeated headings give nothing.
    fn row(&self, record: &StringRecord) -> Result<Option<Row>, String> {
        let cell = |column: Option<usize>| cell(record, column?);
        let Some(path) = cell(Some(self.file)).filter(|_| Columns::find(&Headings::of(record)).is_none())
        else {
            return Ok(None);
        };
        let class = match cell(self.finger) {
            Some(finger) => finger_cell(finger, cell(self.hand))?,
            // `label` may as well hold something else, such as a pattern class.
            None => cell(self.class).filter(|_| self.finger.is_none()).and_then(|label| {
                let named = words::finger_in([label].into_iter().chain(cell(self.hand)));
                named.map(Class::Named).or(words::whole_number(label).map(Class::Numbered))
            }),
        };
        // A spreadsheet writes the person 007 as 7, and a data frame as 7.0.
        let person = cell(self.person)
            .map(|person| words::whole_number(person).map_or(person.into(), |number| number.to_string()));
        Ok((class.is_some() || person.is_some()).then(|| Row { path: path.into(), class, person }))
    }
}

/// A name or an ANSI/NIST code. Beside a hand, the numbers 1 to 5 count that hand's digits from the thumb.
fn finger_cell(cell: &str, hand: Option<&str>) -> Result<Option<Class>, String> {
    let finger = match (words::whole_number(cell), hand) {
        (Some(0), _) if cell == "00" => return Ok(None),
        (Some(number @ 1..=5), Some(hand)) => words::finger_in([hand, "thumb"].into_iter())
            .map(|thumb| Finger::on(thumb.hand(), Digit::VARIANTS[number - 1])),
        (Some(code), _) => words::finger_coded(code),
        (None, _) => words::finger_in([cell].into_iter().chain(hand)),
    };
    let advice = "write a name such as left_index, or an ANSI/NIST code from 1 to 10";
    finger.map(|finger| Some(Class::Named(finger))).ok_or(format!("{cell:?} is not a finger: {advice}"))
}
