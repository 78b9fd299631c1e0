//! Findings, and causes of slowness, as a compiler would print them.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::finding::{Finding, Label, Location, Severity};
use crate::timing::Cause;

/// Callers shown for each side. The outer ones are the same for every finding of a kernel.
const CALLERS_SHOWN: usize = 3;
/// Sides after these get a line each.
const SIDES_QUOTED: usize = 2;

impl Finding {
    /// The finding with the source of its main sides and their callers, with ANSI colours if `colour`.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let code: &str = self.code.into();
        let mut head = Group::with_title(level.primary_title(&self.message).id(code));
        if let Some(blamed) = self.labels.first() {
            head = head.elements(blamed_side(blamed));
        }
        if self.count > 1 {
            head = head.element(Level::NOTE.message(format!("occurs {} times", self.count)));
        }
        if let Some(help) = &self.help {
            head = head.element(Level::HELP.message(help));
        }
        let others = self.labels.iter().enumerate().skip(1).map(|(position, label)| {
            match label.stack.first().filter(|_| position >= SIDES_QUOTED) {
                Some(Location { file, line, .. }) => {
                    let title = format!("{}, at {file}:{line}", label.message);
                    Group::with_title(Level::NOTE.primary_title(title))
                }
                None => Group::with_title(Level::NOTE.secondary_title(&label.message))
                    .elements(calls(label, "")),
            }
        });
        let report: Vec<_> = std::iter::once(head).chain(others).collect();
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&report)
    }
}

impl Cause {
    /// The cause with the source of its costliest lines, with ANSI colours if `colour`.
    pub fn render(&self, time_us: f64, colour: bool) -> String {
        let share = 100.0 * self.us / time_us;
        let title = format!("{:.2} us ({share:.0}%): {}", self.us, self.message);
        let kind: &str = self.kind.into();
        let head = Level::WARNING.with_name("slow").primary_title(title).id(kind);
        let mut labels = self.labels.iter().take(SIDES_QUOTED);
        let first = labels.next().into_iter().flat_map(blamed_side);
        let others = labels.filter_map(|it| Some(excerpt(it.stack.first()?, &it.message)));
        let group = Group::with_title(head).elements(first).elements(others);
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.element(Level::HELP.message(self.kind.help()))])
    }
}

fn blamed_side(label: &Label) -> Vec<Element<'_>> {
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
    let call = label.stack.first().map(|location| excerpt(location, text));
    let callers = label.stack.iter().skip(1).take(CALLERS_SHOWN).map(caller);
    call.into_iter().chain(callers).collect()
}

fn caller(Location { file, line, is_called, excerpt }: &Location) -> Element<'_> {
    let mut text = format!("{file}:{line}");
    if let Some(code) = excerpt {
        text += &format!(": {}", code.trim());
    }
    let name = if *is_called { "issued in" } else { "called from" };
    // A message is printed as it is, and a source may hold a terminal's escapes.
    Level::NOTE.with_name(name).message(text.replace(char::is_control, " ")).into()
}

fn excerpt<'a>(location: &'a Location, text: &'a str) -> Element<'a> {
    let line = location.line as usize;
    let Some(source) = &location.excerpt else {
        return Origin::path(&location.file).line(line).into();
    };
    let start = source.len() - source.trim_start().len();
    let code = start..source.trim_end().len().max(start);
    let label = Some(text).filter(|text| !text.is_empty());
    Snippet::source(source)
        .path(&location.file)
        .line_start(line)
        .annotation(AnnotationKind::Primary.span(code).label(label))
        .into()
}
