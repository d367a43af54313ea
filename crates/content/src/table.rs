//! CSV as spreadsheets save it: any common separator, with titles, notes and empty rows.

use core::fmt::Display;
use core::ops::RangeInclusive;

use zoneline_model::prelude::*;

use crate::from_std::Path;
use crate::problem::Problems;
use crate::whole_number::{self, NotANumber};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may be.
const MAX_TITLE_ROWS: usize = 50;
const MAX_COLUMNS: usize = 500;

pub(crate) struct Table<'a> {
    path: &'a Path,
    /// In lower case, with underscores for spaces.
    pub(crate) columns: Vec<String>,
    /// Counts also the last columns, if they have no heading.
    width: usize,
    pub(crate) header_line: usize,
    rows: Vec<Record>,
}

struct Record {
    line: usize,
    width: usize,
    /// Up to the last that is not empty.
    cells: Vec<String>,
}

impl<'a> Table<'a> {
    /// The header is the first row that names the most of the `required` columns.
    /// Reads no more than `most_rows` below it.
    pub(crate) fn parse(
        path: &'a Path,
        text: &str,
        required: &[&str],
        most_rows: usize,
    ) -> Result<Self, Problems> {
        let names = |record: &Record| -> Vec<_> {
            record.cells.iter().map(|cell| column_name(cell)).collect()
        };
        let mut best = (0, b',', 0, 0, Vec::new());
        for separator in SEPARATORS {
            for record in records(text, separator).take(MAX_TITLE_ROWS) {
                let columns = names(&record);
                let found =
                    required.iter().filter(|name| columns.iter().any(|c| c == *name)).count();
                if found > best.0 {
                    best = (found, separator, record.line, record.width, columns);
                }
            }
        }
        let (found, separator, header_line, width, columns) = best;
        if found == 0 {
            let message = format!("no header row; it needs the columns {}", required.join(","));
            return Err(Problems::one(path, Some(1), message));
        }

        let mut problems = Problems::default();
        let at_header = |message| Problems::one(path, Some(header_line), message);
        for name in required.iter().filter(|name| !columns.iter().any(|c| c == *name)) {
            problems.add(at_header(format!("the column `{name}` is missing")));
        }
        for (index, name) in columns.iter().enumerate() {
            if !name.is_empty() && columns[..index].contains(name) {
                problems.add(at_header(format!("the column `{name}` appears twice")));
            }
        }
        if columns.len() > MAX_COLUMNS {
            problems.add(at_header(format!("there are over {MAX_COLUMNS} columns")));
        }
        if let Some(line) = open_quote(text, separator) {
            problems.add(Problems::one(path, Some(line), "a quote in this row is never closed"));
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        // Joined exports repeat the header.
        let is_row = |record: &Record| record.line > header_line && names(record) != columns;
        let rows = records(text, separator).filter(is_row).take(most_rows).collect();
        Ok(Self { path, columns, width, header_line, rows })
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|record| Row { table: self, record })
    }
}

pub(crate) struct Row<'a> {
    table: &'a Table<'a>,
    record: &'a Record,
}

impl Row<'_> {
    pub(crate) fn line(&self) -> usize {
        self.record.line
    }

    pub(crate) fn problem(&self, message: impl Display) -> Problems {
        Problems::one(self.table.path, Some(self.record.line), message)
    }

    /// Fails if it is too long: its cells have then slipped, or a column has no heading.
    pub(crate) fn check_length(&self) -> Result<(), Problems> {
        if self.record.cells.len() > self.table.width {
            return Err(
                self.problem("more cells than columns; quote a value that holds the separator")
            );
        }
        Ok(())
    }

    /// Whether it has a value in a column with no heading.
    pub(crate) fn has_stray_cell(&self) -> bool {
        let is_unnamed = |index| self.table.columns.get(index).is_none_or(String::is_empty);
        self.record
            .cells
            .iter()
            .enumerate()
            .any(|(index, cell)| !cell.is_empty() && is_unnamed(index))
    }

    /// Empty if the column or the cell is missing.
    pub(crate) fn text(&self, column: &str) -> &str {
        let index = self.table.columns.iter().position(|name| name == column);
        index.and_then(|index| self.record.cells.get(index)).map_or("", String::as_str)
    }

    /// A whole number in `range`. An empty cell is 0.
    pub(crate) fn number<T>(&self, column: &str, range: RangeInclusive<T>) -> Result<T, Problems>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let text = self.text(column);
        let number = match if text.is_empty() { Ok(0) } else { whole_number::parse(text) } {
            Err(NotANumber::Ambiguous(small, large)) => {
                return Err(self.problem(format!(
                    "`{column}` is `{text}`, which may mean {small} or {large}; write it in digits only"
                )));
            }
            number => number.ok().and_then(|number| T::try_from(number).ok()),
        };
        let found = if text.is_empty() { "empty".into() } else { format!("`{text}`") };
        number.filter(|number| range.contains(number)).ok_or_else(|| {
            let (min, max) = range.into_inner();
            self.problem(format!("`{column}` is {found}; write a whole number from {min} to {max}"))
        })
    }

    pub(crate) fn flag(&self, column: &str) -> Result<bool, Problems> {
        let text = self.text(column);
        match (text.to_lowercase().as_str(), whole_number::parse(text).ok()) {
            ("true" | "yes" | "y", _) | (_, Some(1)) => Ok(true),
            ("false" | "no" | "n" | "", _) | (_, Some(0)) => Ok(false),
            _ => Err(self.problem(format!("`{column}` is `{text}`; write 1 or 0"))),
        }
    }
}

/// The rows that hold something, less those that start with `#`.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // Reading valid UTF-8 from memory, with rows of any length, cannot fail.
    reader.into_records().flatten().filter_map(|record| {
        let start = record.position()?;
        let rest = text.as_bytes().get(start.byte() as usize..)?;
        let skipped_lines = rest.iter().take_while(|&&byte| byte == b'\n').count();
        // A spreadsheet may pad every row to its widest.
        let used = record.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty()).last()?.0;
        let cells: Vec<_> = record.iter().take(MAX_COLUMNS.min(used) + 1).map(clean_cell).collect();
        let is_data = cells.iter().any(|cell| !cell.is_empty())
            && (!cells[0].starts_with('#') || is_formula_error(&cells[0]));
        is_data.then(|| Record {
            line: start.line() as usize + skipped_lines,
            width: record.len(),
            cells,
        })
    })
}

fn clean_cell(cell: &str) -> String {
    let trimmed = cell.trim();
    // A space before the quote hides it from the CSV reader.
    let late_quote = cell.starts_with(' ').then(|| trimmed.strip_prefix('"')?.strip_suffix('"'));
    late_quote.flatten().unwrap_or(trimmed).to_owned()
}

fn column_name(cell: &str) -> String {
    cell.to_lowercase().replace([' ', '\u{a0}', '-'], "_")
}

/// Such as `#N/A` or `#DIV/0!`, which a spreadsheet writes for a formula that failed.
fn is_formula_error(cell: &str) -> bool {
    let is_shouted = !cell.contains(|letter: char| letter.is_lowercase() || letter == ' ');
    cell == "#N/A" || (is_shouted && cell.ends_with(['!', '?']))
}

/// The line of a quote that is never closed, and so would swallow every row below it.
fn open_quote(text: &str, separator: u8) -> Option<usize> {
    let last = records(&format!("{text}\n\u{1}"), separator).last()?;
    (last.cells != ["\u{1}"]).then_some(last.line)
}
