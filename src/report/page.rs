//! Self-contained HTML pages. All text is escaped, so users' names are safe anywhere in one.

use std::path::Path;

use askama::Template;

use super::plot::Svg;
use crate::files::{WriteError, write_atomically};

/// A title, the result in a sentence, and sections. `Display` gives the HTML.
#[derive(Clone, Debug, Template)]
#[template(path = "page.html")]
pub struct Page {
    title: String,
    /// The text and path of a link above the title.
    parent: Option<[String; 2]>,
    lead: String,
    warnings: Vec<String>,
    headlines: Vec<[String; 3]>,
    sections: Vec<Section>,
}

impl Page {
    /// A page that opens with `lead`.
    pub(crate) fn new(title: impl Into<String>, lead: impl Into<String>) -> Page {
        Page {
            title: title.into(),
            parent: None,
            lead: lead.into(),
            warnings: vec![],
            headlines: vec![],
            sections: vec![],
        }
    }

    /// Links to the page that this one is part of, by its path from this one's folder.
    pub(crate) fn part_of(self, text: impl Into<String>, path: impl Into<String>) -> Page {
        Page { parent: Some([text.into(), path.into()]), ..self }
    }

    /// Adds a boxed caution under the lead.
    pub(crate) fn warning(mut self, text: impl Into<String>) -> Page {
        self.warnings.push(text.into());
        self
    }

    /// Adds a number in large type to the row under the lead, with its name above and small print below.
    pub(crate) fn headline(
        mut self,
        name: impl Into<String>,
        value: impl Into<String>,
        detail: impl Into<String>,
    ) -> Page {
        self.headlines.push([name.into(), value.into(), detail.into()]);
        self
    }

    /// Adds a section.
    pub(crate) fn section(mut self, section: Section) -> Page {
        self.sections.push(section);
        self
    }

    /// Writes the page atomically.
    pub(crate) fn save(&self, path: &Path) -> Result<(), WriteError> {
        write_atomically(path, |out| self.write_into(out))
    }

    fn sorts(&self) -> bool {
        let mut blocks = self.sections.iter().flat_map(|section| &section.blocks);
        blocks.any(|block| matches!(block, Block::Table(table) if table.sortable))
    }
}

/// A heading and what follows it. Narrow figures and lists of facts sit side by side.
#[derive(Clone, Debug)]
pub struct Section {
    heading: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
enum Block {
    Text(String),
    Figure(Svg, String),
    Facts(Vec<(String, String)>),
    Table(Table),
    /// The JSON that `chromosomes.js` draws, and a caption.
    Chromosomes(String, String),
}

impl Section {
    /// An empty section.
    pub(crate) fn new(heading: impl Into<String>) -> Section {
        Section { heading: heading.into(), blocks: Vec::new() }
    }

    /// Adds a paragraph.
    pub(crate) fn text(self, text: impl Into<String>) -> Section {
        self.with(Block::Text(text.into()))
    }

    /// Adds a picture with its caption.
    pub(crate) fn figure(self, picture: Svg, caption: impl Into<String>) -> Section {
        self.with(Block::Figure(picture, caption.into()))
    }

    /// Adds a list of names and values.
    pub(crate) fn facts(self, facts: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Section {
        self.with(Block::Facts(facts.into_iter().map(|(name, value)| (name.into(), value.into())).collect()))
    }

    /// Adds a table.
    pub(crate) fn table(self, table: Table) -> Section {
        self.with(Block::Table(table))
    }

    /// Adds the view of one chromosome at a time. A page holds one. `json` must be safe inside a script element.
    pub(super) fn chromosomes(self, json: String, caption: impl Into<String>) -> Section {
        self.with(Block::Chromosomes(json, caption.into()))
    }

    fn with(mut self, block: Block) -> Section {
        self.blocks.push(block);
        self
    }
}

/// A header and rows of cells.
#[derive(Clone, Debug)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<Cell>>,
    sortable: bool,
    /// The column whose values the reader can choose among.
    kinds: Option<usize>,
    shown: usize,
}

impl Table {
    /// A table with these column names.
    pub(crate) fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Table {
        Table {
            header: header.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
            sortable: false,
            kinds: None,
            shown: 200,
        }
    }

    /// Adds a row of cells or strings.
    pub(crate) fn row(self, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Table {
        self.rows([cells])
    }

    /// Adds many rows.
    pub(crate) fn rows(mut self, rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Cell>>>) -> Table {
        self.rows.extend(rows.into_iter().map(|cells| cells.into_iter().map(Into::into).collect()));
        self
    }

    /// Lets the reader sort by any column, and filter by the first.
    pub(crate) fn sortable(self) -> Table {
        Table { sortable: true, ..self }
    }

    /// As [`Table::sortable`], and lets the reader choose among the values of `column` too.
    pub(crate) fn filtered_by(self, column: usize) -> Table {
        Table { kinds: Some(column), ..self.sortable() }
    }

    /// Shows this many rows of a sortable table until the reader asks for the rest. The default is 200.
    pub(crate) fn showing(self, shown: usize) -> Table {
        Table { shown, ..self }
    }

    /// Whether a column holds numbers, which are set flush right.
    fn is_numeric(&self, column: &usize) -> bool {
        self.rows.iter().any(|row| row.get(*column).is_some_and(|cell| cell.value.is_some()))
    }
}

/// One cell of a table. Strings convert to plain ones.
#[derive(Clone, Debug)]
pub struct Cell {
    text: String,
    value: Option<f64>,
    link: Option<String>,
    is_unbroken: bool,
    is_folded: bool,
}

impl Cell {
    /// Shows `text` flush right, and sorts by `value`. NaN sorts last.
    pub(crate) fn number(value: f64, text: impl Into<String>) -> Cell {
        Cell { value: Some(value), ..Cell::from(text.into()) }
    }

    /// Text that stays on one line, such as a name or a date.
    pub(crate) fn unbroken(text: impl Into<String>) -> Cell {
        Cell { is_unbroken: true, ..Cell::from(text.into()) }
    }

    /// Running text. If it is long, only its first two lines show until the reader opens it or prints the page.
    pub(super) fn notes(text: &str) -> Cell {
        /// About two lines of the narrowest column that the style sheet allows.
        const MAX_UNFOLDED_CHARS: usize = 60;
        Cell { is_folded: text.chars().count() > MAX_UNFOLDED_CHARS, ..Cell::from(text) }
    }

    /// A dash in a column of numbers, which sorts last.
    pub(crate) fn no_number() -> Cell {
        Cell::number(f64::NAN, "\u{2013}")
    }

    /// Links `text` to a file, by its path from the page's folder.
    pub(crate) fn link(text: impl Into<String>, path: impl Into<String>) -> Cell {
        Cell { link: Some(path.into()), ..Cell::from(text.into()) }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Cell {
        Cell { text, value: None, link: None, is_unbroken: false, is_folded: false }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Cell {
        text.to_owned().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_is_escaped() {
        let table = Table::new(["Sample", "Error"]).row([Cell::from("<b>"), Cell::number(0.012, "1.2%")]);
        let page = Page::new("Spike-ins", "The mean error is 1.2%.")
            .headline("Mean error", "1.2%", "of 1 case")
            .section(Section::new("Cases").text("One row each.").table(table.sortable()));
        assert!(!page.to_string().contains("<b>"));
    }
}
