//! The import rule of `docs/architecture.md`, checked on the source's text.
//!
//! A file depends on every file that one of its `crate::`, `super::` or child-module paths leads
//! into. A path that ends at a name which a `mod.rs` re-exports leads to that `mod.rs`. So a file
//! imports from the sibling that defines a name, and never from the `mod.rs` above it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The modules from top to bottom. A module may import from the rows below its own.
const LAYERS: &[&[&str]] = &[
    &["api", "cli"],
    &["plugin", "app"],
    &["editor", "window_system"],
    &["instance"],
    &["solver"],
    &["export", "stream"],
    &["render", "animation"],
    &["document", "playback"],
    &["capture", "character", "sound"],
    &["files", "mesh"],
    &["engine", "notation"],
    &["body", "script", "training"],
    &["motion"],
    &["fingering", "rig"],
    &["pieces"],
    &["piano", "system"],
    &["error", "parallel"],
];

/// Modules and crates that a module must not know of, although the rows would allow it.
const FORBIDDEN: &[(&[&str], &[&str])] = &[
    (&["editor", "instance", "solver"], &["clap", "nice_plug", "cpal", "midir"]),
    (&["instance", "solver", "export", "stream", "render", "animation", "sound"], &["egui"]),
    (&["solver"], &["render"]),
    (&["render", "animation", "sound", "export", "stream"], &["clap"]),
    (&["document", "playback", "engine"], &["thread", "mpsc", "parking_lot", "Instant"]),
    (&["character", "files", "mesh", "notation"], &["glow", "egui"]),
    (&["engine"], &["system", "fs"]),
    (&["capture"], &["fingering", "engine", "script", "egui"]),
];

/// A module's path from the crate's root, such as `["files", "midi"]`.
type Module = Vec<String>;
type Graph = BTreeMap<Module, BTreeSet<Module>>;

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = entries.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Each module's code, without comments and tests.
fn sources() -> BTreeMap<Module, String> {
    let mut sources = BTreeMap::new();
    for path in rust_files(Path::new("src")) {
        let parts = path.with_extension("");
        let parts = parts.iter().skip(1).map(|part| part.to_string_lossy().into_owned());
        let module: Module = parts.filter(|part| part != "mod").collect();
        if ["lib", "main", "bin"].contains(&module[0].as_str()) || module.iter().any(|part| part == "tests") {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        sources.insert(module, code.join("\n"));
    }
    sources
}

/// Every path in the code, with the braces of `use` lists expanded.
fn paths(code: &str) -> Vec<Vec<String>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut found = Vec::new();
    // The prefix of each brace that is open.
    let mut prefixes: Vec<Vec<String>> = Vec::new();
    let mut rest = code;
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c| !is_word(c) && c != ':').unwrap_or(rest.len());
        let (token, after) = rest.split_at(length.max(first.len_utf8()));
        rest = after;
        if token == "}" {
            prefixes.pop();
        } else if is_word(first) && (token.contains("::") || !prefixes.is_empty()) {
            let mut path = prefixes.last().cloned().unwrap_or_default();
            path.extend(token.split(':').filter(|part| !part.is_empty()).map(str::to_owned));
            if token.ends_with("::") && rest.starts_with('{') { prefixes.push(path) } else { found.push(path) }
        }
    }
    found
}

fn imports(sources: &BTreeMap<Module, String>) -> Graph {
    let target = |module: &Module, path: &[String]| {
        let ups = path.iter().take_while(|part| *part == "super").count();
        let absolute = match path[0].as_str() {
            "crate" => path[1..].to_vec(),
            _ => [&module[..module.len().saturating_sub(ups)], &path[ups..]].concat(),
        };
        let prefixes = (1..=absolute.len()).rev().map(|length| absolute[..length].to_vec());
        prefixes.into_iter().find(|prefix| sources.contains_key(prefix)).filter(|target| target != module)
    };
    let targets = |module: &Module, code: &str| paths(code).iter().filter_map(|path| target(module, path)).collect();
    sources.iter().map(|(module, code)| (module.clone(), targets(module, code))).collect()
}

/// The groups of files that import each other in a circle.
fn cycles(graph: &Graph) -> BTreeSet<Vec<String>> {
    let reachable = |start: &Module| {
        let mut seen = BTreeSet::new();
        let mut open: Vec<&Module> = graph[start].iter().collect();
        while let Some(module) = open.pop() {
            if seen.insert(module.clone()) {
                open.extend(&graph[module]);
            }
        }
        seen
    };
    let reach: Graph = graph.keys().map(|module| (module.clone(), reachable(module))).collect();
    let group = |module: &Module| {
        reach[module].iter().filter(|other| reach[*other].contains(module)).map(|other| other.join("/")).collect()
    };
    graph.keys().map(group).filter(|group: &Vec<String>| !group.is_empty()).collect()
}

#[test]
fn imports_run_down_the_table() {
    let row = |module: &Module| {
        let row = LAYERS.iter().position(|row| row.contains(&module[0].as_str()));
        row.unwrap_or_else(|| panic!("{} has no row in the table", module[0]))
    };
    let mut wrong = Vec::new();
    for (module, targets) in imports(&sources()) {
        let upward = targets.iter().filter(|target| target[0] != module[0] && row(target) <= row(&module));
        wrong.extend(upward.map(|target| format!("{} imports {}", module.join("/"), target.join("/"))));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let found: Vec<String> = cycles(&imports(&sources())).iter().map(|group| group.join(" ")).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn modules_know_nothing_of_what_is_not_their_job() {
    let mut wrong = BTreeSet::new();
    for (module, code) in sources() {
        let rules = FORBIDDEN.iter().filter(|(modules, _)| modules.contains(&module[0].as_str()));
        let forbidden: Vec<&str> = rules.flat_map(|(_, names)| names.iter().copied()).collect();
        let named = paths(&code).into_iter().flatten().filter(|name| forbidden.contains(&name.as_str()));
        wrong.extend(named.map(|name| format!("{} names {name}", module.join("/"))));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_manual_shows_the_same_table() {
    let manual = std::fs::read_to_string("docs/architecture.md").unwrap();
    let table = manual.lines().skip_while(|line| !line.starts_with("| Modules in `src/`")).skip(2);
    let first_cells = table.take_while(|line| line.starts_with('|')).map(|line| line.split('|').nth(1).unwrap());
    let rows: Vec<Vec<&str>> = first_cells.map(|cell| cell.split('`').skip(1).step_by(2).collect()).collect();
    assert_eq!(rows, LAYERS);
}

#[test]
fn a_circle_is_found_through_lists_parents_and_inline_paths() {
    let files = [
        ("a", "pub use b::B;"),
        ("a/b", "use super::{c::{C, D}, e};"),
        ("a/c", "fn f() { crate::z::g() }"),
        ("a/e", "use std::fmt;"),
        ("z", "use crate::a::B;"),
    ];
    let sources = files.map(|(name, code)| (name.split('/').map(str::to_owned).collect(), code.to_owned()));
    let found: Vec<Vec<String>> = cycles(&imports(&sources.into())).into_iter().collect();
    assert_eq!(found, [["a", "a/b", "a/c", "z"]]);
}
