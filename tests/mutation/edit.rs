//! The edits, and the text in which each can be switched on.
//!
//! Compiling a mutant would take a thousand times as long as judging it. So every edit is written
//! into the text at once, each under a test of its own number, and a run switches one on.

use std::collections::BTreeMap;
use std::ops::Range;

use regex::{Captures, Regex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Kind {
    #[strum(to_string = "drop a set")]
    DropSet,
    #[strum(to_string = "drop a wait")]
    DropWait,
    #[strum(to_string = "drop a pair or barrier")]
    DropPair,
    #[strum(to_string = "swap an event id")]
    SwapId,
    #[strum(to_string = "change a unitFlag")]
    UnitFlag,
    #[strum(to_string = "shift an offset")]
    Offset,
    #[strum(to_string = "shift a stride or size")]
    Stride,
    #[strum(to_string = "shift a loop bound")]
    LoopBound,
    #[strum(to_string = "pass another argument")]
    Argument,
    #[strum(to_string = "change the look-up")]
    LookUp,
    #[strum(to_string = "shift the tiling")]
    Tiling,
    #[strum(to_string = "halve the workspace")]
    Workspace,
}

pub struct Mutant {
    pub kind: Kind,
    /// The template that the edited text comes from.
    pub file: String,
    /// The text that is changed, and how.
    pub change: String,
}

#[derive(Default)]
pub struct Mutants {
    /// Mutant `n` is at index `n - 1`; 0 switches nothing on.
    pub all: Vec<Mutant>,
    /// The mutant that drops every set and wait of an event in a file.
    pairs: BTreeMap<(String, String), usize>,
}

/// One file on its way to being instrumented.
pub struct Editor<'a> {
    mutants: &'a mut Mutants,
    file: &'a str,
    text: &'a str,
    /// Text to put around a range; inner ranges come after outer ones.
    wraps: Vec<(Range<usize>, String, String)>,
}

impl Mutants {
    pub fn instrument(&mut self, file: &str, text: &str, edits: fn(&mut Editor)) -> String {
        let mut editor = Editor { mutants: self, file, text, wraps: Vec::new() };
        edits(&mut editor);
        editor.finish()
    }
}

impl<'a> Editor<'a> {
    pub fn device_code(&mut self) {
        self.flags();
        self.fields();
        self.copy_out_register();
        self.subscripts();
        self.loops();
    }

    fn flags(&mut self) {
        for call in self.find(r"AscendC::(CrossCore)?(Set|Wait)Flag<([^>]*)>\((.+)\);") {
            let whole = call.get_match().range();
            let kind = if &call[2] == "Set" { Kind::DropSet } else { Kind::DropWait };
            let alone = self.add(kind, &whole, "dropped");
            // The two ends of a cross-core flag lie in different files, and differ in their pipes.
            let event = match call.get(1) {
                Some(_) => (String::new(), call[4].to_owned()),
                None => (self.file.to_owned(), call[3].to_owned()),
            };
            let pair = match self.mutants.pairs.get(&event) {
                Some(&known) => known,
                None => self.add(Kind::DropPair, &whole, "dropped, with every use of its flag"),
            };
            self.mutants.pairs.insert(event, pair);
            self.wraps.push((
                whole.clone(),
                format!("if (!Mutated({alone}) && !Mutated({pair})) {{ "),
                " }".into(),
            ));
            let id = call.get(4).unwrap().range();
            self.shift(Kind::SwapId, &whole, id, &["1", "-1"]);
        }
        for call in self.find(r"AscendC::(SyncAll(<\w+>)?|PipeBarrier<PIPE_(M|MTE\d|FIX)>)\(\);") {
            let whole = call.get_match().range();
            let number = self.add(Kind::DropPair, &whole, "dropped");
            self.wraps.push((whole, format!("if (!Mutated({number})) {{ "), " }".into()));
        }
    }

    /// The fields of the instructions' parameter structs.
    fn fields(&mut self) {
        for field in self.find(r"(?m)^ +(?:params|strides)\.(?:params\.)?(\w+) = ([^;]+);") {
            let (whole, value) = (field.get_match().range(), field.get(2).unwrap().range());
            if &field[1] == "unitFlag" {
                let changes = [(0, 2), (0, 3), (2, 0), (2, 3), (3, 0), (3, 2)];
                self.replace(Kind::UnitFlag, &whole, value, &changes);
            } else if Regex::new("Stride|Step|Value|Size|Len|Count|Num|^[mnk]$")
                .unwrap()
                .is_match(&field[1])
            {
                self.shift(Kind::Stride, &whole, value, &["1", "-1"]);
            }
        }
    }

    /// The count and strides of a copy out of L0C, which are arguments and not fields.
    fn copy_out_register(&mut self) {
        for call in self.find(r"AscendC::SetFixpipeNz2ndFlag\(([^,]+),\s*([^,]+),\s*([^;]+)\);") {
            for argument in call.iter().skip(1).flatten() {
                self.shift(Kind::Stride, &argument.range(), argument.range(), &["1", "-1"]);
            }
        }
    }

    /// The offsets into tensors, and the addresses of the views that the tile layer makes.
    fn subscripts(&mut self) {
        for subscript in self.find(r"([\w.]+)\[([^\[\]]+)\]") {
            let declaration =
                Regex::new(&format!(r"\w {}\[\w+\];", regex::escape(&subscript[1]))).unwrap();
            if !declaration.is_match(self.text) {
                let index = subscript.get(2).unwrap().range();
                self.shift(Kind::Offset, &subscript.get_match().range(), index, &["1", "16"]);
            }
        }
        for view in
            self.find(r"LocalTensor<\w+>(?: \w+)?\(AscendC::TPosition::\w+, ([\w.]*address),")
        {
            self.shift(
                Kind::Offset,
                &view.get_match().range(),
                view.get(1).unwrap().range(),
                &["2", "32"],
            );
        }
    }

    /// One iteration more, and one fewer.
    fn loops(&mut self) {
        for header in
            self.find(r"for \([^;]*; [^;<]+ < ([^;]+);(?: \+\+\w+| \w+ \+= ([^)]+))?\) \{")
        {
            let step = header.get(2).map_or("1", |step| step.as_str());
            let bound = header.get(1).unwrap().range();
            self.shift(
                Kind::LoopBound,
                &header.get_match().range(),
                bound,
                &[step, &format!("-({step})")],
            );
        }
    }

    fn replace(
        &mut self,
        kind: Kind,
        shown: &Range<usize>,
        value: Range<usize>,
        changes: &[(u8, u8)],
    ) {
        for (from, to) in changes {
            let number = self.add(kind, shown, &format!("with {to} for {from}"));
            self.wraps.push((
                value.clone(),
                format!("Replaced({number}, {from}, {to}, "),
                ")".into(),
            ));
        }
    }

    pub fn shift(
        &mut self,
        kind: Kind,
        shown: &Range<usize>,
        value: Range<usize>,
        amounts: &[&str],
    ) {
        for amount in amounts {
            let number = self.add(kind, shown, &format!("by {amount}"));
            self.wraps.push((value.clone(), format!("Shifted({number}, {amount}, "), ")".into()));
        }
    }

    /// The matches that are not in comments.
    pub fn find(&self, pattern: &str) -> Vec<Captures<'a>> {
        let is_code = |found: &Captures| {
            let before = &self.text[..found.get_match().start()];
            !before[before.rfind('\n').map_or(0, |end| end + 1)..].contains("//")
        };
        Regex::new(pattern).unwrap().captures_iter(self.text).filter(is_code).collect()
    }

    /// Makes `value` the last argument of the call that `opening` starts.
    pub fn wrap(&mut self, value: Range<usize>, opening: String) {
        self.wraps.push((value, opening, ")".into()));
    }

    pub fn add(&mut self, kind: Kind, shown: &Range<usize>, how: &str) -> usize {
        let change = format!("`{}` {how}", self.text[shown.clone()].trim());
        self.mutants.all.push(Mutant { kind, file: self.file.to_owned(), change });
        self.mutants.all.len()
    }

    fn finish(self) -> String {
        let mut inserts = BTreeMap::<usize, String>::new();
        for (range, before, after) in self.wraps {
            inserts.entry(range.start).or_default().push_str(&before);
            inserts.entry(range.end).or_default().insert_str(0, &after);
        }
        let mut text = self.text.to_owned();
        inserts.iter().rev().for_each(|(&at, insert)| text.insert_str(at, insert));
        text
    }
}
