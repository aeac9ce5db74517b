#!/usr/bin/env bash
# Usage: fetch-submissions.sh LIST DIR
# Clones each `NAME URL` line of LIST into DIR/NAME. READ_TOKEN, if set, is the password.
set -euo pipefail

# shellcheck disable=SC2016  # Git's own shell expands it, so it is in no command line.
helper='!f() { echo username=x-access-token; echo "password=${READ_TOKEN:-}"; }; f'
mkdir -p "$2"
sed $'1s/^\xef\xbb\xbf//; s/\r$//' "$1" | while read -r name url || [[ $name ]]; do
    [[ $name && $name != \#* ]] || continue
    clone=$2/$name
    [[ -e $clone ]] && is_new=false || is_new=true
    # Git's messages are the student's text, so they stay out of the log.
    if ! GIT_TERMINAL_PROMPT=0 git -c credential.helper="$helper" -c core.symlinks=false \
        clone --quiet --depth 1 -- "$url" "$clone" </dev/null >/dev/null 2>&1; then
        echo "could not clone the repository of $name"
        # Half a checkout would get a score. An empty folder gets a row that asks for attention.
        if $is_new; then rm -rf "$clone"; fi
        mkdir -p "$clone"
    fi
done
