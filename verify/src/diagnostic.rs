//! Findings as a compiler would print them.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::finding::{Finding, Label, Location, Severity};

/// Callers shown for each side. The outer ones are the same for every finding of a kernel.
const CALLERS_SHOWN: usize = 3;

impl Finding {
    /// The finding with the source of each side and its callers, with ANSI colours if `colour`.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let code: &str = self.code.into();
        let mut head = Group::with_title(level.primary_title(&self.message).id(code));
        let mut labels = self.labels.iter();
        if let Some(blamed) = labels.next() {
            head = head.elements(side(blamed));
        }
        if self.count > 1 {
            head = head.element(Level::NOTE.message(format!("occurs {} times", self.count)));
        }
        if let Some(help) = &self.help {
            head = head.element(Level::HELP.message(help));
        }
        let others = labels.map(|label| {
            Group::with_title(Level::NOTE.secondary_title(&label.message))
                .elements(calls(label, ""))
        });
        let report: Vec<_> = std::iter::once(head).chain(others).collect();
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&report)
    }
}

fn side(label: &Label) -> Vec<Element<'_>> {
    match label.stack.first() {
        Some(Location { excerpt: Some(_), .. }) => calls(label, &label.message),
        _ => {
            let mut elements = calls(label, "");
            elements.push(Level::NOTE.message(&label.message).into());
            elements
        }
    }
}

fn calls<'a>(label: &'a Label, text: &'a str) -> Vec<Element<'a>> {
    let shown = label.stack.iter().take(1 + CALLERS_SHOWN).enumerate();
    shown
        .map(|(depth, location)| match depth {
            0 => excerpt(location, AnnotationKind::Primary, text),
            _ => excerpt(location, AnnotationKind::Context, "called from here"),
        })
        .collect()
}

fn excerpt<'a>(location: &'a Location, kind: AnnotationKind, text: &'a str) -> Element<'a> {
    let line = location.line as usize;
    let Some(source) = &location.excerpt else {
        return Origin::path(&location.file).line(line).into();
    };
    let start = source.len() - source.trim_start().len();
    let code = start..source.trim_end().len().max(start);
    Snippet::source(source)
        .path(&location.file)
        .line_start(line)
        .annotation(kind.span(code).label(Some(text).filter(|text| !text.is_empty())))
        .into()
}
