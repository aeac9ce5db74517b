//! The kit's macros. They run on every save, so they work on bare tokens and
//! have no dependency to load.

mod graded;

use std::io;

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

/// Makes a function a scored test.
///
/// | argument | meaning | default |
/// |---|---|---|
/// | `points = N` | what the check is worth | 1 |
/// | `stage = N` | the stage of the exercise that it belongs to | that of the check before it, or 1 |
/// | `guard` | the starter already passes it | no |
/// | `in_turns` | its threads run one at a time, as in a race check with no pause | no |
/// | `seconds = N` | how long it may compute, and how long it may sleep | 2 |
///
/// The grader reads the arguments from the source. An `async fn` runs on a
/// single-threaded tokio runtime with a paused clock, and needs `probe-tokio`.
#[proc_macro_attribute]
pub fn check(arguments: TokenStream, function: TokenStream) -> TokenStream {
    let mut tokens: Vec<TokenTree> = function.into_iter().collect();
    let keyword = tokens.iter().position(|token| is_word(token, "fn"));
    let (Some(keyword), Some(body @ TokenTree::Group(_))) = (keyword, tokens.pop()) else {
        return code(r#"compile_error!("`#[check]` goes on a function");"#);
    };
    let signature = tokens.split_off(keyword);

    let mut body = TokenStream::from(body);
    if tokens.pop_if(|token| is_word(token, "async")).is_some() {
        body = call("::probe_tokio::paused", join([code("async"), body]));
    }
    if arguments.into_iter().any(|token| is_word(&token, "in_turns")) {
        body = call("::probe::race::in_turns", join([code("||"), body]));
    }
    let body = call("::probe::run_check", join([code("||"), body]));

    join([
        tokens.into_iter().collect(),
        // The grader builds without `cfg(test)`, and calls the function itself.
        code("#[cfg_attr(test, test)] pub"),
        signature.into_iter().collect(),
        TokenTree::from(Group::new(Delimiter::Brace, body)).into(),
    ])
}

/// Goes on a module of a learner's tests, in place of `#[cfg(test)]`.
///
/// `cargo test` runs them as ever. The module also gains `graded()`, which lists those of its
/// own and of the modules written inside it.
#[proc_macro_attribute]
pub fn graded(_: TokenStream, module: TokenStream) -> TokenStream {
    graded::listing(module).0
}

/// Expands to `items`, once the compiler's standard input has ended.
///
/// That lets the grader start compiling the checks while the answer is still
/// being built: the compiler looks for a crate only when an item names it.
#[proc_macro]
pub fn once_input_ends(items: TokenStream) -> TokenStream {
    io::copy(&mut io::stdin(), &mut io::sink()).expect("the grader provides an input");
    items
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident.to_string() == word)
}

fn call(function: &str, argument: TokenStream) -> TokenStream {
    let arguments = TokenTree::from(Group::new(Delimiter::Parenthesis, argument));
    join([code(function), arguments.into()])
}

fn join<const N: usize>(parts: [TokenStream; N]) -> TokenStream {
    parts.into_iter().collect()
}

fn code(source: &str) -> TokenStream {
    source.parse().expect("the macro's own fragments are valid")
}
