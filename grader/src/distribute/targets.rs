//! Where the crates of a package begin.

use toml::{Table, Value};

/// Each list of targets in a manifest, with the folder that its files lie in by default.
const LISTS: [(&str, &str); 4] =
    [("bin", "src/bin"), ("example", "examples"), ("test", "tests"), ("bench", "benches")];

/// The files that may hold its library, its program, its build script and whatever
/// else it declares. Cargo would also take any stray file in `tests/` or `examples/`.
pub fn crate_roots(manifest: &Table) -> Vec<String> {
    let text = |table: Option<&Value>, key: &str| Some(table?.get(key)?.as_str()?.to_owned());
    let mut roots = vec![
        text(manifest.get("lib"), "path").unwrap_or("src/lib.rs".into()),
        text(manifest.get("package"), "build").unwrap_or("build.rs".into()),
        "src/main.rs".into(),
    ];
    for (list, folder) in LISTS {
        for target in manifest.get(list).and_then(Value::as_array).into_iter().flatten() {
            if let Some(path) = text(Some(target), "path") {
                roots.push(path);
            } else if let Some(name) = text(Some(target), "name") {
                roots.extend([format!("{folder}/{name}.rs"), format!("{folder}/{name}/main.rs")]);
            }
        }
    }
    roots
}

/// Whether cargo takes this file, by its path in `examples/`, for an example.
pub fn is_example(path: &str) -> bool {
    match path.split_once('/') {
        None => path.ends_with(".rs") && !path.starts_with('.'),
        Some((_, file)) => file == "main.rs",
    }
}

/// The folders of the packages that a workspace's manifest puts in place of published ones.
pub fn patches(manifest: &Table) -> impl Iterator<Item = &str> {
    let registries = manifest.get("patch").and_then(Value::as_table).into_iter().flatten();
    let patches = registries.filter_map(|(_, patches)| patches.as_table()).flatten();
    patches.filter_map(|(_, patch)| patch.get("path")?.as_str())
}
