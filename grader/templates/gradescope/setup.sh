#!/usr/bin/env bash
# Runs once, when Gradescope builds the image. All that needs the network or
# much memory happens here, so that grading needs neither.
set -euo pipefail

root=${AUTOGRADER_ROOT:-/autograder}
home=${WAKELAB_HOME:-/opt/wakelab}
user=${WAKELAB_USER:-wakelab}
mkdir -p "$home"

if ! command -v cargo >/dev/null || ! command -v cc >/dev/null; then
    apt-get update
    apt-get install --yes --no-install-recommends build-essential ca-certificates curl
fi
if ! command -v cargo >/dev/null; then
    # Not in root's home: the user who builds the answers must be able to read it.
    export RUSTUP_HOME=$home/rustup CARGO_HOME=$home/cargo
    curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs |
        sh -s -- -y --no-modify-path --profile minimal
    PATH=$CARGO_HOME/bin:$PATH
fi
ln -sfn "$(rustc --print sysroot)" "$home/toolchain"
id "$user" >/dev/null 2>&1 || useradd --system --no-create-home "$user"

cd "$root/source/course"
cargo install --locked --jobs 2 --profile xtask --path grader --root "$home"
"$home/bin/wakelab" prepare --jobs 2 --build-dir "$home/build"
