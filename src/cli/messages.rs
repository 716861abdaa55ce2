//! What the program says: text, errors with their lines, and annotations for GitHub Actions.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::error::Place;
use crate::{Error, Result};

/// Writes a command's answer, for a person.
pub(super) fn answer(text: &str) -> Result<()> {
    emit(harmless(text).as_bytes())
}

/// Writes a command's answer, for a program. A reader that has gone, such as `head`, is no fault.
pub(super) fn emit(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line about the work.
pub(super) fn remark(text: &str) {
    _ = writeln!(io::stderr(), "{}", harmless(text));
}

/// Shows bad input: its cause, its lines and the fix.
pub(super) fn show_error(error: &Error) {
    let details = error.details();
    show(
        Level::ERROR,
        None,
        &details.message,
        details.help.as_deref(),
        &details.places,
    );
    let help = details
        .help
        .as_ref()
        .map_or(String::new(), |help| format!("\n{help}"));
    annotate(
        "error",
        "Bad input",
        &format!("{}{help}", details.message),
        details.places.first(),
    );
}

/// Shows a message in the manner of a compiler, with the lines that it is about.
pub(super) fn show(
    level: Level<'_>,
    code: Option<&str>,
    message: &str,
    help: Option<&str>,
    places: &[Place],
) {
    let mut title = level.primary_title(message);
    if let Some(code) = code {
        title = title.id(code);
    }
    let mut group = Group::with_title(title);
    for place in places {
        let path = place.file.to_string_lossy();
        group = match &place.excerpt {
            Some((line, span)) => {
                let end = line.ceil_char_boundary(span.end);
                let span = line.floor_char_boundary(span.start).min(end)..end;
                let snippet = Snippet::source(line).line_start(place.line).path(path);
                group.element(snippet.annotation(AnnotationKind::Primary.span(span)))
            }
            None => group.element(Origin::path(path).line(place.line)),
        };
    }
    let group = group.elements(help.map(|help| Level::HELP.message(harmless(help))));
    let in_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if in_colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    _ = writeln!(io::stderr(), "{}\n", renderer.render(&[group]));
}

/// Under GitHub Actions, puts a message on a file's line. `level` is `error`, `warning` or `notice`.
pub(super) fn annotate(level: &str, title: &str, message: &str, place: Option<&Place>) {
    if std::env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return;
    }
    let text = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |value: &str| text(value).replace(':', "%3A").replace(',', "%2C");
    let place = place.map_or(String::new(), |place| {
        format!(
            "file={},line={},",
            property(&in_workspace(&place.file)),
            place.line
        )
    });
    _ = answer(&format!(
        "::{level} {place}title={}::{}\n",
        property(title),
        text(message)
    ));
}

/// GitHub finds a file by its path from the repository's root.
fn in_workspace(file: &Path) -> String {
    let within = || {
        let root = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?)
            .canonicalize()
            .ok()?;
        Some(
            file.canonicalize()
                .ok()?
                .strip_prefix(root)
                .ok()?
                .to_owned(),
        )
    };
    within()
        .as_deref()
        .unwrap_or(file)
        .to_string_lossy()
        .replace('\\', "/")
}

/// Names from the data must not steer the terminal.
fn harmless(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() && letter != '\n',
        "\u{fffd}",
    )
}
