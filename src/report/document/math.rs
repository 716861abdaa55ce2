//! An equation, as LaTeX and as a tree. The tree is read from the MathML that the HTML page shows.

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;

use crate::report::equations::Display;
use crate::report::escape;
use crate::report::markdown::to_mathml;

#[derive(Debug, Clone)]
pub(in crate::report) struct Math {
    pub(super) latex: String,
    pub(super) tree: Node,
    pub(super) is_display: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Node {
    Row(Vec<Node>),
    /// A letter, in italics.
    Variable(String),
    /// A number or a sign.
    Symbol(String),
    /// A function or a distribution, upright: `log`.
    Name(String),
    Text(String),
    /// In ems.
    Space(f64),
    /// A base, its subscript and its superscript.
    Scripts(Box<Node>, Option<Box<Node>>, Option<Box<Node>>),
    /// A base, what is under it and what is over it.
    Limits(Box<Node>, Option<Box<Node>>, Option<Box<Node>>),
    /// A base and a combining character.
    Accent(Box<Node>, char),
    Fraction(Box<Node>, Box<Node>),
    /// What is under the sign, and the degree.
    Root(Box<Node>, Option<Box<Node>>),
    /// Between brackets that grow with it.
    Fenced(String, Box<Node>, String),
    Matrix(Vec<Vec<Node>>),
    /// Lines whose cells are flush right and flush left in turn.
    Aligned(Vec<Vec<Node>>),
}

#[derive(Default)]
struct Element {
    name: String,
    attributes: String,
    text: String,
    children: Vec<Element>,
}

impl Math {
    /// A model's equations.
    pub(in crate::report) fn of_model(display: &Display) -> Self {
        let latex = display.to_latex();
        Self {
            tree: tree(&display.to_mathml()).unwrap_or_else(|| Node::Text(latex.clone())),
            latex,
            is_display: true,
        }
    }

    /// None unless it is only mathematics, so that no command that reads a file reaches LaTeX.
    pub(super) fn of_author(source: &str, is_display: bool) -> Option<Self> {
        // To TeX, `^^5c` is a backslash.
        let mathml = to_mathml(source, is_display).filter(|_| !source.contains("^^"))?;
        let lines = source.lines().map(|line| uncommented(line).trim());
        let source = Vec::from_iter(lines).join(" ");
        let symbol = |c: char| escape::latex_symbol(c).map_or(c.into(), String::from);
        Some(Self {
            latex: source.chars().map(symbol).collect(),
            tree: tree(&mathml)?,
            is_display,
        })
    }
}

fn uncommented(line: &str) -> &str {
    let mut is_escaped = false;
    let comment = line.find(|c| {
        let opens = c == '%' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        opens
    });
    &line[..comment.unwrap_or(line.len())]
}

fn tree(mathml: &str) -> Option<Node> {
    let (mut reader, mut open) = (Reader::from_str(mathml), vec![Element::default()]);
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) => open.push(Element {
                name: tag.name().as_ref().into(),
                attributes: tag.attributes_raw().into(),
                ..Element::default()
            }),
            Event::End(_) => {
                let element = open.pop()?;
                open.last_mut()?.children.push(element);
            }
            Event::Text(text) => open.last_mut()?.text += &text,
            Event::GeneralRef(entity) => match entity.resolve_char_ref().ok()? {
                Some(c) => open.last_mut()?.text.push(c),
                None => open.last_mut()?.text += resolve_predefined_entity(&entity)?,
            },
            Event::Eof => return Some(open.pop()?.node()),
            _ => {}
        }
    }
}

impl Element {
    fn node(&self) -> Node {
        let child = |at: usize| {
            Box::new(
                self.children
                    .get(at)
                    .map_or(Node::Row(Vec::new()), Self::node),
            )
        };
        let row = |elements: &[Self]| {
            // A space of no width would still take the place of the one after a sign.
            let nodes = elements.iter().map(Self::node);
            Node::Row(nodes.filter(|it| !matches!(it, Node::Space(0.0))).collect())
        };
        let text = self.text.clone();
        let is_word = text.chars().count() > 1 && text.chars().all(char::is_alphabetic);
        match (self.name.as_str(), &self.children[..]) {
            ("mi", _) if is_word || self.attributes.contains("\"normal\"") => Node::Name(text),
            ("mi", _) => Node::Variable(text),
            ("mo", _) if text.starts_with(|c: char| c.is_ascii_alphabetic()) => Node::Name(text),
            // The signs for applying a function and for multiplying print as nothing.
            ("mo", _) if text.starts_with(['\u{2061}', '\u{2062}', '\u{2063}']) => row(&[]),
            ("mo" | "mn", _) => Node::Symbol(text),
            ("mtext" | "code", _) => Node::Text(text),
            ("mspace", _) => {
                let width = self.attributes.split(['"', 'e']).nth(1);
                Node::Space(width.and_then(|it| it.parse().ok()).unwrap_or(0.0))
            }
            ("mphantom" | "annotation", _) => row(&[]),
            ("msub", _) => Node::Scripts(child(0), Some(child(1)), None),
            ("msup", _) => Node::Scripts(child(0), None, Some(child(1))),
            ("msubsup", _) => Node::Scripts(child(0), Some(child(1)), Some(child(2))),
            ("munder", _) => Node::Limits(child(0), Some(child(1)), None),
            ("mover", [_, over]) => match combining(&over.text) {
                Some(accent) => Node::Accent(child(0), accent),
                None => Node::Limits(child(0), None, Some(child(1))),
            },
            ("munderover", _) => Node::Limits(child(0), Some(child(1)), Some(child(2))),
            // A binomial coefficient is a fraction without its line.
            ("mfrac", _) if self.attributes.contains("linethickness=\"0") => {
                Node::Matrix(vec![vec![*child(0)], vec![*child(1)]])
            }
            ("mfrac", _) => Node::Fraction(child(0), child(1)),
            ("msqrt", all) => Node::Root(Box::new(row(all)), None),
            ("mroot", _) => Node::Root(child(0), Some(child(1))),
            ("mtable", rows) => {
                let first = rows.first().and_then(|row| row.children.first());
                let cells = |row: &Self| row.children.iter().map(Self::node).collect();
                let rows = rows.iter().map(cells).collect();
                match first.is_some_and(|cell| cell.attributes.contains("text-align: right")) {
                    true => Node::Aligned(rows),
                    false => Node::Matrix(rows),
                }
            }
            ("mrow", [left, inner @ .., right]) if left.is_fence() && right.is_fence() => {
                let sign = |fence: &Self| fence.text.replace('\u{2063}', "");
                Node::Fenced(sign(left), Box::new(row(inner)), sign(right))
            }
            (_, [only]) => only.node(),
            (_, all) => row(all),
        }
    }

    fn is_fence(&self) -> bool {
        self.name == "mo"
            && !self.attributes.contains("stretchy=\"false\"")
            && self
                .text
                .chars()
                .all(|c| "()[]{}|‖⟨⟩⌊⌋⌈⌉\u{2063}".contains(c))
    }
}

/// The combining form of an accent.
fn combining(accent: &str) -> Option<char> {
    Some(match accent.parse::<char>().ok()? {
        '^' | 'ˆ' => '\u{302}',
        '~' | '˜' => '\u{303}',
        '¯' | '‾' | 'ˉ' => '\u{304}',
        '˙' => '\u{307}',
        '¨' => '\u{308}',
        'ˇ' => '\u{30c}',
        c @ ('\u{300}'..='\u{30c}' | '\u{20d7}') => c,
        _ => return None,
    })
}
