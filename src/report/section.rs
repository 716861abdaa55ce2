//! A stretch of the report: a title over paragraphs, tables and figures.

use super::figure::Figure;
use super::table::Table;

/// What one part of the analysis has to show. All its text is plain, and is escaped when written.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Section {
    /// Its heading, unless empty.
    pub title: String,
    /// In the order shown.
    pub blocks: Vec<Block>,
    /// The places of the blocks that the report shows, though their section is in the supplement.
    pub featured: Vec<usize>,
}

/// A piece of a section.
#[derive(Debug, Clone, PartialEq)]
pub enum Block {
    /// A paragraph.
    Text(String),
    /// A formula, on a line of its own.
    Code(String),
    /// The equations of the model with this id.
    Equations(String),
    /// A table, which is also written to `tables/`.
    Table(Table),
    /// A figure, which is also written to `figures/`.
    Figure(Figure),
}

impl Section {
    /// An empty section.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }

    /// Adds the blocks of another section, as featured ones.
    pub fn feature(&mut self, other: Self) {
        let first = self.blocks.len();
        self.blocks.extend(other.blocks);
        self.featured.extend(first..self.blocks.len());
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Text(text.into()));
    }

    /// Adds a table without its empty columns, unless it has no rows.
    pub fn table(&mut self, table: Table) {
        if !table.is_empty() {
            self.blocks.push(Block::Table(table.pruned()));
        }
    }

    /// Adds a figure, unless it has no panels.
    pub fn figure(&mut self, figure: Figure) {
        if !figure.panels.is_empty() {
            self.blocks.push(Block::Figure(figure));
        }
    }
}
