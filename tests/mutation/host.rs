//! The edits of the host code: the order of arguments, the look-up, the tiling and the workspace.

use crate::edit::{Editor, Kind};

/// Rows of the table that are edited; the rest differ from them only in their numbers.
const EDITED_ROWS: usize = 5;

impl Editor<'_> {
    pub fn host_code(&mut self) {
        self.arguments();
        self.look_up();
        self.tiling();
    }

    /// Each tensor's address, where it is handed on, becomes that of another.
    fn arguments(&mut self) {
        let handed_on = [
            r"(?:const_cast<void\*>\(|static_cast<uint8_t\*>\(|= )(?<tensor>(?<of>tensors\.|buffers\.)\w+)",
            r"tensors\.\w+ = (?<tensor>(?<of>)\w+);",
        ];
        for found in
            handed_on.into_iter().flat_map(|pattern| self.find(pattern)).collect::<Vec<_>>()
        {
            self.misdirect(found.get_match().range(), found.name("tensor").unwrap(), &found["of"]);
        }
        for call in self.find(r"Queue\(By\w+\(\w+\), (a), (b), (bias), (c), (workspace), stream\)")
        {
            for tensor in call.iter().skip(1).flatten() {
                self.misdirect(call.get_match().range(), tensor, "");
            }
        }
        for call in self.find(r"(?:Queue|Launch|launcher)\([^;{]*, (stream)[,)][^;{]*;") {
            let number = self.add(Kind::Argument, &call.get_match().range(), "on no stream");
            self.wrap(call.get(1).unwrap().range(), format!("Redirected({number}, nullptr, "));
        }
    }

    fn misdirect(&mut self, shown: std::ops::Range<usize>, tensor: regex::Match, of: &str) {
        let other = if tensor.as_str() == format!("{of}a") { "b" } else { "a" };
        let number =
            self.add(Kind::Argument, &shown, &format!("with {other} for {}", tensor.as_str()));
        self.wrap(tensor.range(), format!("Redirected({number}, {of}{other}, "));
    }

    /// A field is left out of the comparison of problems, or the search looks beside its place.
    fn look_up(&mut self) {
        for field in self.find(r"Then\((l\.[^,]+), (r\.[^)]+)\)") {
            let number = self.add(Kind::LookUp, &field.get_match().range(), "left out");
            let right = field.get(2).unwrap().range();
            self.wrap(right, format!("(Mutated({number}) ? {} : ", &field[1]));
        }
        for order in self.find(r"Then\((left - CASES), right - CASES\)") {
            let number = self.add(Kind::LookUp, &order.get_match().range(), "reversed");
            let reversed = format!("(Mutated({number}) ? 2 * (right - CASES) - (left - CASES) : ");
            self.wrap(order.get(1).unwrap().range(), reversed);
        }
        for index in self.find(r"CASES\[(index)\]") {
            let (whole, value) = (index.get_match().range(), index.get(1).unwrap().range());
            self.shift(Kind::LookUp, &whole, value, &["-1"]);
        }
    }

    /// The sizes and strides on their way from a problem to a kernel, and those in the table.
    fn tiling(&mut self) {
        let sizes = [
            r"shape\.[mnk] = (problem\.[mnk]);",
            r"[{ ]([abc]\.pitch|b\.PaddedRows\(\)|[abc]\.(?:strides|batch)\.at\[i\])[,} ]",
            r"plan\.blocks = ([^;]+);",
        ];
        for pattern in sizes {
            for size in self.find(pattern) {
                let (whole, value) = (size.get_match().range(), size.get(1).unwrap().range());
                self.shift(Kind::Tiling, &whole, value, &["2", "-2"]);
            }
        }
        for field in ["m", "n", "k", "pitchA", "pitchB", "pitchC"] {
            let pattern = format!(r"\.layout = \{{[^}}]*?(\.{field} = (\d+)),");
            for size in self.find(&pattern).into_iter().take(EDITED_ROWS) {
                let [shown, value] = [1, 2].map(|group| size.get(group).unwrap().range());
                let number = self.add(Kind::Tiling, &shown, "by 2");
                self.wrap(value, format!("Shifted<decltype(Layout::{field})>({number}, 2, "));
            }
        }
        let workspace = r"(?:\.workspaceBytes|\*bytes|->workspace_bytes) = ([1-9]\d*|WorkspaceBytes\(\w+\)|[\w.]+workspaceBytes)";
        for size in self.find(workspace) {
            let number = self.add(Kind::Workspace, &size.get_match().range(), "halved");
            self.wrap(size.get(1).unwrap().range(), format!("Halved({number}, "));
        }
    }
}
