//! The files that a Rust file brings in, found the way that rustc finds them.
//!
//! `cfg` is not looked at, since a copy of the course must build on every system.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub enum Use {
    /// A file whose own modules lie in the folder `below`.
    Module {
        path: String,
        below: String,
    },
    /// By `include_str!` or the like, from the folder of the file that says so.
    Included(String),
    IncludedFromPackage(String),
    /// Any other string. A build script or a template engine may open it.
    Text(String),
}

/// For a file in the folder `here`, whose own modules lie in `below`.
pub fn uses(source: TokenStream, here: &str, below: &str) -> Vec<Use> {
    let mut uses = Vec::new();
    scan(source, below, here, &mut uses);
    uses
}

/// A `#[path]` is taken from `paths_from`.
fn scan(tokens: TokenStream, below: &str, paths_from: &str, uses: &mut Vec<Use>) {
    use TokenTree::{Group, Ident, Punct};
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut rest = &tokens[..];
    let mut paths = Vec::new();
    while !rest.is_empty() {
        rest = match rest {
            [Ident(keyword), Ident(name), end, rest @ ..] if keyword == "mod" => {
                let folder = format!("{below}/{}", name.to_string().trim_start_matches("r#"));
                let paths = std::mem::take(&mut paths).into_iter();
                let mut paths: Vec<_> = paths.map(|path| format!("{paths_from}/{path}")).collect();
                match end {
                    Group(body) => {
                        let folder = paths.pop().unwrap_or(folder);
                        scan(body.stream(), &folder, &folder, uses);
                    }
                    _ => uses.extend(files_of_module(&folder, paths)),
                }
                rest
            }
            [Ident(name), Punct(_), Group(arguments), rest @ ..]
                if name.to_string().starts_with("include") =>
            {
                uses.push(included(arguments.stream()));
                rest
            }
            [Group(group), rest @ ..] => {
                if group.delimiter() == Delimiter::Bracket {
                    paths.extend(path_attributes(group.stream()));
                } else if group.delimiter() == Delimiter::Brace {
                    paths.clear();
                }
                scan(group.stream(), below, paths_from, uses);
                rest
            }
            [token, rest @ ..] => {
                uses.extend(string(token).map(Use::Text));
                rest
            }
            [] => rest,
        };
    }
}

fn files_of_module(folder: &str, paths: Vec<String>) -> Vec<Use> {
    if paths.is_empty() {
        let at = |path| Use::Module { path, below: folder.to_owned() };
        return vec![at(format!("{folder}.rs")), at(format!("{folder}/mod.rs"))];
    }
    paths.into_iter().map(|path| Use::Module { below: format!("{path}/.."), path }).collect()
}

/// Each `path = "…"`, also inside a `cfg_attr`.
fn path_attributes(attribute: TokenStream) -> Vec<String> {
    let tokens = flattened(attribute);
    let is_path = |token: &TokenTree| matches!(token, TokenTree::Ident(name) if name == "path");
    tokens.windows(3).filter(|part| is_path(&part[0])).filter_map(|part| string(&part[2])).collect()
}

/// The argument is a string, or a `concat!` of several.
fn included(arguments: TokenStream) -> Use {
    let path: String = flattened(arguments).iter().filter_map(string).collect();
    match path.strip_prefix("CARGO_MANIFEST_DIR/") {
        Some(path) => Use::IncludedFromPackage(path.to_owned()),
        None => Use::Included(path),
    }
}

fn flattened(tokens: TokenStream) -> Vec<TokenTree> {
    let flatten = |token| match token {
        TokenTree::Group(group) => flattened(group.stream()),
        token => vec![token],
    };
    tokens.into_iter().flat_map(flatten).collect()
}

fn string(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    Some(literal.to_string().split_once('"')?.1.rsplit_once('"')?.0.to_owned())
}
