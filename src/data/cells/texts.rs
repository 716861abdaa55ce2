//! The cells of a column as they are read, with each distinct text held once.
//!
//! Among many groups, finding a cell's text is mostly waiting for memory. So short texts lie in
//! the table itself, and cells are looked up in batches, whose waits overlap.

use compact_str::CompactString;
use foldhash::HashMap;

use super::Marks;
use crate::data::Factor;
use crate::data::names::tidy;

const BATCH: usize = 256;

#[derive(Clone, Default)]
pub(in crate::data) struct Texts {
    /// Counted from 0, in the order met.
    code_of: HashMap<CompactString, u32>,
    codes: Vec<u32>,
    /// The last cells, which have no code yet.
    waiting: Vec<CompactString>,
}

impl Texts {
    pub(in crate::data) fn push(&mut self, text: &str) {
        self.waiting.push(text.into());
        if self.waiting.len() == BATCH {
            self.look_up();
        }
    }

    fn look_up(&mut self) {
        for text in self.waiting.drain(..) {
            self.codes.push(code(&mut self.code_of, text));
        }
    }

    /// The distinct texts in the order met, and each cell's position among them.
    fn into_parts(mut self) -> (Vec<CompactString>, Vec<u32>) {
        self.look_up();
        let mut texts = vec![CompactString::default(); self.code_of.len()];
        for (text, code) in self.code_of {
            texts[code as usize] = text;
        }
        (texts, self.codes)
    }

    /// Adds the cells of the rows that follow.
    pub(in crate::data) fn append(&mut self, later: Self) {
        self.look_up();
        let (texts, codes) = later.into_parts();
        let own = Vec::from_iter(texts.into_iter().map(|text| code(&mut self.code_of, text)));
        self.codes
            .extend(codes.iter().map(|&code| own[code as usize]));
    }

    /// The tidied texts, in the order met, without those that mark a missing value.
    pub(in crate::data) fn finish(self, marks: &Marks) -> Factor {
        let (texts, codes) = self.into_parts();
        let name = |text: &CompactString| {
            Some(tidy(text).into_owned()).filter(|text| !marks.has_text(text))
        };
        if texts
            .iter()
            .all(|text| tidy(text) == text.as_str() && !marks.has_text(text))
        {
            return Factor::new(texts.into_iter().map(String::from).collect(), codes);
        }
        Factor::new(Vec::new(), codes).renamed(texts.iter().map(name))
    }
}

fn code(code_of: &mut HashMap<CompactString, u32>, text: CompactString) -> u32 {
    let next = code_of.len() as u32;
    *code_of.entry(text).or_insert(next)
}
