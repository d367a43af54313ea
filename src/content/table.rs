//! CSV as spreadsheets save it: any common separator, with titles, notes and empty rows.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use super::Problems;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may be.
const MAX_TITLE_ROWS: usize = 50;

pub(super) struct Table<'a> {
    path: &'a Path,
    /// In lower case, with underscores for spaces.
    pub(super) columns: Vec<String>,
    rows: Vec<Record>,
}

struct Record {
    line: usize,
    cells: Vec<String>,
}

impl<'a> Table<'a> {
    /// The header is the first row that names the most of the `required` columns.
    pub(super) fn parse(path: &'a Path, text: &str, required: &[&str]) -> Result<Self, Problems> {
        let names = |record: &Record| record.cells.iter().map(|cell| column_name(cell)).collect();
        let mut best = (0, b',', 0, Vec::new());
        for separator in SEPARATORS {
            for record in records(text, separator).take(MAX_TITLE_ROWS) {
                let columns: Vec<String> = names(&record);
                let found =
                    required.iter().filter(|name| columns.iter().any(|c| c == *name)).count();
                if found > best.0 {
                    best = (found, separator, record.line, columns);
                }
            }
        }
        let (found, separator, header_line, columns) = best;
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
        let rows: Vec<_> = records(text, separator)
            .filter(|record| record.line > header_line && names(record) != columns)
            .collect();
        for row in &rows {
            if row.cells.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
                let message = "more cells than columns; quote a value that holds the separator";
                problems.add(Problems::one(path, Some(row.line), message));
            }
        }
        problems.or(Self { path, columns, rows })
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|record| Row { table: self, record })
    }
}

pub(super) struct Row<'a> {
    table: &'a Table<'a>,
    record: &'a Record,
}

impl Row<'_> {
    pub(super) fn line(&self) -> usize {
        self.record.line
    }

    pub(super) fn problem(&self, message: impl Display) -> Problems {
        Problems::one(self.table.path, Some(self.record.line), message)
    }

    /// Empty if the column or the cell is missing.
    pub(super) fn text(&self, column: &str) -> &str {
        let index = self.table.columns.iter().position(|name| name == column);
        index.and_then(|index| self.record.cells.get(index)).map_or("", String::as_str)
    }

    /// A whole number in `range`. An empty cell is 0.
    pub(super) fn number<T>(&self, column: &str, range: RangeInclusive<T>) -> Result<T, Problems>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let text = self.text(column);
        let number = whole_number(text).and_then(|number| T::try_from(number).ok());
        number.filter(|number| range.contains(number)).ok_or_else(|| {
            let (min, max) = range.into_inner();
            self.problem(format!(
                "`{column}` is `{text}`; write a whole number from {min} to {max}, in digits only"
            ))
        })
    }

    pub(super) fn flag(&self, column: &str) -> Result<bool, Problems> {
        let text = self.text(column);
        match (text.to_lowercase().as_str(), whole_number(text)) {
            ("true" | "yes" | "y", _) | (_, Some(1)) => Ok(true),
            ("false" | "no" | "n", _) | (_, Some(0)) => Ok(false),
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
        let cells: Vec<_> = record.iter().map(clean_cell).collect();
        let is_data = cells.iter().any(|cell| !cell.is_empty()) && !cells[0].starts_with('#');
        is_data.then(|| Record { line: start.line() as usize + skipped_lines, cells })
    })
}

fn clean_cell(cell: &str) -> String {
    let trimmed = cell.trim();
    // A space before the quote hides it from the CSV reader.
    let late_quote = cell.starts_with(' ').then(|| trimmed.strip_prefix('"')?.strip_suffix('"'));
    late_quote.flatten().unwrap_or(trimmed).to_owned()
}

fn column_name(cell: &str) -> String {
    cell.to_lowercase().replace([' ', '-'], "_")
}

/// Takes `30.0` and `30,00`, but not `1.000` or `1,000`, which may mean one or a thousand.
fn whole_number(text: &str) -> Option<i64> {
    match text.split_once(['.', ',']) {
        None if text.is_empty() => Some(0),
        None => text.parse().ok(),
        Some((whole, "0" | "00")) => whole.parse().ok(),
        Some(_) => None,
    }
}
