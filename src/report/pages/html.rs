//! Turns rendered Markdown into the body of a page that runs no script and makes no request.
//!
//! Tables, figures and equations are written as HTML by their own writers. In the Markdown each is
//! only a marker, which users' text cannot forge because its `<` is escaped.

use std::collections::HashSet;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use serde::Serialize;

use super::exhibits::unused;
use crate::report::escape;
use crate::report::markdown::{MARKDOWN, MARKER, is_comment, marked, to_mathml};

/// Keeps some HTML, and gives the Markdown that stands for it.
pub(super) fn marker(fragments: &mut Vec<String>, html: String) -> String {
    fragments.push(html);
    format!("\n\n{MARKER}{}-->\n\n", fragments.len() - 1)
}

/// A heading, for the list of contents.
#[derive(Debug, Serialize)]
pub(super) struct Entry {
    level: usize,
    id: String,
    text: String,
}

/// The HTML, and its headings of the second and third levels.
pub(super) fn body(markdown: &str, fragments: &[String]) -> (String, Vec<Entry>) {
    let mut events = Vec::new();
    let (mut block, mut links_kept) = (String::new(), Vec::new());
    for event in Parser::new_ext(markdown, MARKDOWN) {
        match event {
            Event::Html(line) => block += &line,
            Event::End(TagEnd::HtmlBlock) => events.push(Event::Html(
                raw_block(&std::mem::take(&mut block), fragments).into(),
            )),
            Event::InlineHtml(tag) if is_comment(&tag) => {}
            Event::InlineHtml(tag) if !is_harmless(&tag) => events.push(Event::Text(tag)),
            Event::InlineMath(latex) => events.push(mathml(&latex, false)),
            Event::DisplayMath(latex) => events.push(mathml(&latex, true)),
            // An image would be a request, so it becomes a link.
            Event::Start(
                Tag::Link {
                    link_type,
                    dest_url,
                    title,
                    id,
                }
                | Tag::Image {
                    link_type,
                    dest_url,
                    title,
                    id,
                },
            ) => {
                let is_kept = is_safe_address(&dest_url);
                links_kept.push(is_kept);
                events.extend(is_kept.then_some(Event::Start(Tag::Link {
                    link_type,
                    dest_url,
                    title,
                    id,
                })));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                events.extend((links_kept.pop() == Some(true)).then_some(Event::End(TagEnd::Link)));
            }
            Event::Start(Tag::Table(_)) => {
                events.extend([Event::Html("<div class=\"scroll plain\">".into()), event])
            }
            Event::End(TagEnd::Table) => events.extend([event, Event::Html("</div>".into())]),
            _ => events.push(event),
        }
    }
    let contents = name_headings(&mut events);
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    (html, contents)
}

fn raw_block(block: &str, fragments: &[String]) -> String {
    let block = block.trim();
    match marked(block).and_then(|number| fragments.get(number)) {
        Some(fragment) => fragment.clone(),
        None if is_comment(block) => String::new(),
        None => format!("<p>{}</p>\n", escape::html(block)),
    }
}

/// The tags that Markdown has no way to write, and that can do nothing.
fn is_harmless(tag: &str) -> bool {
    ["<sub>", "</sub>", "<sup>", "</sup>", "<br>"].contains(&tag)
}

fn is_safe_address(address: &str) -> bool {
    match address
        .split(['/', '?', '#'])
        .next()
        .and_then(|start| start.split_once(':'))
    {
        Some((scheme, _)) => ["http", "https", "mailto"]
            .iter()
            .any(|safe| scheme.eq_ignore_ascii_case(safe)),
        None => true,
    }
}

/// The author's own mathematics. What does not convert is shown as it was written.
fn mathml<'a>(latex: &str, is_display: bool) -> Event<'a> {
    match to_mathml(latex, is_display) {
        Some(mathml) => Event::InlineHtml(mathml.into()),
        None => Event::Code(latex.to_owned().into()),
    }
}

fn name_headings(events: &mut [Event]) -> Vec<Entry> {
    let (mut contents, mut ids) = (Vec::new(), HashSet::new());
    for at in 0..events.len() {
        let (Some(Event::Start(Tag::Heading { level, id, .. })), rest) = events[at..]
            .split_first_mut()
            .map_or((None, &[][..]), |(a, b)| (Some(a), b))
        else {
            continue;
        };
        let inside = rest
            .iter()
            .take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        let text: String = inside
            .filter_map(|event| match event {
                Event::Text(text) | Event::Code(text) => Some(&**text),
                _ => None,
            })
            .collect();
        let own = unused(escape::slug(&text), |id| ids.contains(id));
        ids.insert(own.clone());
        *id = Some(own.clone().into());
        if matches!(level, HeadingLevel::H2 | HeadingLevel::H3) {
            contents.push(Entry {
                level: *level as usize,
                id: own,
                text,
            });
        }
    }
    contents
}
