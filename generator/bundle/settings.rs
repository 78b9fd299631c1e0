//! How the flags that a bundle was generated with differ from those of this run.

use serde::Serialize;

use super::manifest::Manifest;
use crate::text::describe::{self, PlanFields};

const SHOWN_CONSTANTS: usize = 3;

#[derive(Serialize)]
pub(crate) struct ChangedSetting {
    pub flag: String,
    /// The flag's value then and now; `None` where it is not given.
    pub bundle: Option<String>,
    pub given: Option<String>,
    /// Where the flag names a chip file both times, what the two files differ in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constants: Option<[String; 2]>,
}

impl ChangedSetting {
    /// The flag as the bundle had it, and as this run has it.
    pub fn sides(&self) -> [String; 2] {
        let flag = &self.flag;
        let values = [&self.bundle, &self.given];
        [0, 1].map(|side| match (values[side], &self.constants) {
            (Some(value), Some(constants)) => format!("{flag} {value} ({})", constants[side]),
            (Some(value), None) => format!("{flag} {value}").trim_end().to_owned(),
            (None, _) => format!("no {flag}"),
        })
    }
}

/// Each setting as its flag and value. A switch that is on has an empty value.
fn flags(manifest: &Manifest) -> impl Iterator<Item = (String, Option<String>)> {
    manifest.settings().into_iter().filter_map(|(key, value)| {
        let text = describe::value(Some(&value));
        let flag = format!("--{key}");
        let switch = |flag: &str| Some((flag.to_owned(), (text == "true").then(String::new)));
        match key.as_str() {
            "tuned" => switch("--tune"),
            "specialised" => switch("--specialise"),
            "ranges" | "gradients" => switch(&flag),
            // A chip is named after its file, unless the file says otherwise.
            "chip" if manifest.has_own_chip() => Some((flag, Some(format!("{text}.toml")))),
            _ => (key != "tool_version" && !text.is_empty()).then_some((flag, Some(text))),
        }
    })
}

pub(super) fn changed(old: &Manifest, new: &Manifest) -> Vec<ChangedSetting> {
    let changed = flags(old).filter_map(|(flag, bundle)| {
        let (_, given) = flags(new).find(|it| it.0 == flag)?;
        let constants = (flag == "--chip").then(|| changed_constants(old, new)).flatten();
        (given != bundle || constants.is_some()).then_some(ChangedSetting {
            flag,
            bundle,
            given,
            constants,
        })
    });
    changed.collect()
}

/// The first few in which two chips of one name differ, as each has them.
fn changed_constants(old: &Manifest, new: &Manifest) -> Option<[String; 2]> {
    let chips = [old.namesake_constants(new), new.namesake_constants(old)];
    let differs = |key: &&String| chips[1].get(*key).is_some_and(|it| *it != chips[0][*key]);
    let keys = Vec::from_iter(chips[0].keys().filter(differs).take(SHOWN_CONSTANTS));
    let listed = |chip: &PlanFields| {
        Vec::from_iter(keys.iter().map(|&key| format!("{key} = {}", chip[key]))).join(", ")
    };
    (!keys.is_empty()).then(|| chips.each_ref().map(listed))
}

/// The pins that every old case has and no new one, as when `--pin` is forgotten.
pub(super) fn lost_pins(old: &Manifest, new: &Manifest) -> Option<ChangedSetting> {
    let holders = |manifest: &Manifest, key, text| {
        manifest.cases.iter().filter(|case| case.pins.get(key) == Some(text)).count()
    };
    let pins = old.cases.first()?.pins.iter();
    let lost = pins.filter(|(key, text)| {
        holders(old, *key, *text) == old.cases.len() && holders(new, *key, *text) == 0
    });
    let lost = Vec::from_iter(lost.map(|(key, text)| format!("{key}={text}")));
    (!lost.is_empty()).then(|| ChangedSetting {
        flag: "--pin".to_owned(),
        bundle: Some(lost.join(",")),
        given: None,
        constants: None,
    })
}
