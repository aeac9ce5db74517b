#!/usr/bin/env bash
# Usage: gitlab-class.sh ARGUMENTS…
# Runs `cargo xtask class ARGUMENTS…` at the root of the course. Where the runner's kernel is too
# old for the sandbox, and the job has a container of its own, answers run as another user.
set -euo pipefail

# Grading an empty folder shows whether this host has Landlock. No other fault lifts the sandbox.
empty=$(mktemp -d)
trap 'rmdir "$empty"' EXIT
if refusal=$(cargo xtask grade --submission "$empty" --exit-zero 2>&1 >/dev/null); then
    cargo xtask class "$@"
    exit
fi
echo "$refusal" >&2
[[ $refusal == *"no Landlock"* && ${CI_DISPOSABLE_ENVIRONMENT:-} == true ]] || exit 2
echo 'Running the answers as the user nobody.'

# The runner leaves the checkout and its own files open to all, and Rust's image the toolchain.
umask 022
chmod 700 .
if [[ -d $PWD.tmp ]]; then chmod 700 "$PWD.tmp"; fi
find "$RUSTUP_HOME" "$CARGO_HOME" ! -type l -perm /022 -exec chmod go-w {} +
build=$(mktemp -d)
chmod 755 "$build"

# One answer at a time, since they all run as one user.
cargo xtask class "$@" --unconfined --run-as nobody --build-dir "$build" --jobs 1
