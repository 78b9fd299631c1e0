//! How the flags that a bundle was generated with differ from those of this run.

use serde::Serialize;

use super::manifest::Manifest;
use crate::text::describe;

#[derive(Serialize)]
pub(crate) struct ChangedSetting {
    pub flag: String,
    /// The flag's value then and now; `None` where it is not given.
    pub bundle: Option<String>,
    pub given: Option<String>,
}

impl ChangedSetting {
    /// The flag as the bundle had it, and as this run has it.
    pub fn sides(&self) -> [String; 2] {
        let flag = &self.flag;
        [&self.bundle, &self.given].map(|value| match value {
            Some(value) => format!("{flag} {value}").trim_end().to_owned(),
            None => format!("no {flag}"),
        })
    }
}

/// Each setting as its flag and value. A switch that is on has an empty value.
fn flags(manifest: &Manifest) -> impl Iterator<Item = (String, Option<String>)> {
    manifest.settings().into_iter().filter_map(|(key, value)| {
        let text = describe::value(Some(&value));
        let flag = format!("--{key}");
        match key.as_str() {
            "tuned" => Some(("--tune".to_owned(), manifest.tuned.then(String::new))),
            "specialised" => {
                Some(("--specialise".to_owned(), manifest.specialised.then(String::new)))
            }
            // A chip is named after its file, unless the file says otherwise.
            "chip" if manifest.has_own_chip() => Some((flag, Some(format!("{text}.toml")))),
            _ => (key != "tool_version" && !text.is_empty()).then_some((flag, Some(text))),
        }
    })
}

pub(super) fn changed(old: &Manifest, new: &Manifest) -> Vec<ChangedSetting> {
    let changed = flags(old).filter_map(|(flag, bundle)| {
        let (_, given) = flags(new).find(|it| it.0 == flag)?;
        (given != bundle).then_some(ChangedSetting { flag, bundle, given })
    });
    changed.collect()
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
    })
}
