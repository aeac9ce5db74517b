//! Lets plain `cargo test` show the compiler's errors for the programs in `ui/`.

#[test]
fn the_programs_compile() {
    trybuild::TestCases::new().pass("tests/ui/*.rs");
}
