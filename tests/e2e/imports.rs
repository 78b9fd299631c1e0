//! Imports point one way: no file of either crate reaches itself through them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use syn::{Item, UseTree, Visibility};
use walkdir::WalkDir;

use crate::support::repository;

type Path = Vec<String>;

struct Import {
    path: Path,
    is_export: bool,
}

fn leaves(tree: &UseTree, mut prefix: Path) -> Vec<Path> {
    match tree {
        UseTree::Path(step) => {
            prefix.push(step.ident.to_string());
            return leaves(&step.tree, prefix);
        }
        UseTree::Group(group) => {
            return group.items.iter().flat_map(|it| leaves(it, prefix.clone())).collect();
        }
        UseTree::Name(name) => prefix.push(name.ident.to_string()),
        UseTree::Rename(name) => prefix.push(name.ident.to_string()),
        UseTree::Glob(_) => {}
    }
    vec![prefix]
}

/// `path` as seen from the crate's root. Another crate's then leads to the importing module itself.
fn absolute(module: &Path, path: Path) -> Path {
    let mut full = module.clone();
    for step in path {
        match step.as_str() {
            "crate" => full.clear(),
            "super" => drop(full.pop()),
            "self" => {}
            _ => full.push(step),
        }
    }
    full
}

fn imports(module: &Path, source: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    for item in syn::parse_file(source).unwrap().items {
        if let Item::Use(item) = item {
            let is_export = !matches!(item.vis, Visibility::Inherited);
            let paths = leaves(&item.tree, Vec::new()).into_iter();
            imports.extend(paths.map(|path| Import { path: absolute(module, path), is_export }));
        }
    }
    imports
}

/// The module that defines what `path` names, through any exports.
fn home(modules: &BTreeMap<Path, Vec<Import>>, path: &[String]) -> Path {
    let depth = (0..=path.len()).rfind(|&depth| modules.contains_key(&path[..depth])).unwrap();
    let brings = |import: &&Import| import.path.last() == path.get(depth) && import.path != path;
    modules[&path[..depth]]
        .iter()
        .find(brings)
        .map_or_else(|| path[..depth].to_vec(), |import| home(modules, &import.path))
}

/// The modules that are on a circle, or that import one.
fn entangled(modules: &BTreeMap<Path, Vec<Import>>) -> Vec<String> {
    let needs = |(module, imports): (&Path, &Vec<Import>)| {
        let homes = imports.iter().filter(|it| !it.is_export).map(|it| home(modules, &it.path));
        (module.clone(), BTreeSet::from_iter(homes.filter(|home| home != module)))
    };
    let mut left = BTreeMap::from_iter(modules.iter().map(needs));
    while let Some(free) =
        left.iter().find(|(_, needs)| !needs.iter().any(|it| left.contains_key(it)))
    {
        left.remove(&free.0.clone());
    }
    left.keys().map(|module| module.join("::")).collect()
}

#[test]
fn no_import_runs_in_a_circle() {
    for root in ["generator", "verify/src"].map(repository) {
        let mut modules = BTreeMap::new();
        for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
            let relative = file.strip_prefix(&root).unwrap().with_extension("");
            let steps = relative.iter().map(|step| step.to_string_lossy().into_owned());
            let module = Path::from_iter(steps.filter(|step| step != "mod" && step != "lib"));
            if file.extension().is_some_and(|it| it == "rs") && !module.contains(&"tests".into()) {
                let imports = imports(&module, &fs::read_to_string(&file).unwrap());
                modules.insert(module, imports);
            }
        }
        assert_eq!(entangled(&modules), [""; 0]);
    }
}

#[test]
fn a_circle_through_an_export_is_found() {
    let files = [
        ("", "pub use b::Thing;"),
        ("a", "use crate::Thing;"),
        ("b", "use super::a::Other;"),
        ("c", "use std::fmt;"),
    ];
    let modules = files.map(|(name, source)| {
        let module = Path::from_iter(name.split_terminator("::").map(String::from));
        (module.clone(), imports(&module, source))
    });
    assert_eq!(entangled(&modules.into()), ["a", "b"]);
}
