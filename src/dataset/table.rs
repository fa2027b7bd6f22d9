//! CSV files as people save them: with any usual delimiter, and perhaps a title above the headings.

use std::io::{Read, Seek};

use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter, Trim};

use super::labels::words;

const DELIMITERS: &[u8] = b",;\t|";
/// Rows that may stand above the headings, such as a title.
const MOST_TITLE_ROWS: usize = 20;
/// Cells that mean "not known".
const BLANKS: [&str; 9] = ["", "-", "na", "n/a", "#n/a", "nan", "none", "null", "unknown"];

/// A row read as headings: in lower case, and without spaces or punctuation.
pub struct Headings(Vec<String>);

impl Headings {
    /// Reads a row as headings.
    pub fn of(record: &StringRecord) -> Headings {
        Headings(record.iter().map(|cell| words(cell).concat()).collect())
    }

    /// The column with the earliest of those names.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.0.iter().position(|own| own == name))
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.0.len()
    }
}

/// Looks for the row in which `find` finds its columns. Returns those, and a stream of the rows below.
pub fn table<R: Read + Seek, Columns>(
    mut source: R,
    find: impl Fn(&Headings) -> Option<Columns>,
) -> std::io::Result<Option<(Columns, StringRecordsIntoIter<R>)>> {
    for &delimiter in DELIMITERS {
        source.rewind()?;
        let mut reader = ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
        let mut records = reader.from_reader(source).into_records();
        let mut top = records.by_ref().take(MOST_TITLE_ROWS + 1).flatten();
        match top.find_map(|record| find(&Headings::of(&record))) {
            Some(columns) => return Ok(Some((columns, records))),
            None => source = records.into_reader().into_inner(),
        }
    }
    Ok(None)
}

/// A row's cell, unless it is missing or says "not known".
pub fn cell(record: &StringRecord, column: usize) -> Option<&str> {
    record.get(column).filter(|cell| !BLANKS.iter().any(|blank| cell.eq_ignore_ascii_case(blank)))
}
