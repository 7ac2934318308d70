#!/bin/sh
# usage: claw ssh-key [WORKSPACE]
# Print a workspace's SSH deploy key, made on first use
# Group: Workspaces
#
# Add it to a repository as a deploy key. The private half is ~/.ssh/id_ed25519 in that workspace's
# sandbox, main's unless you name another, so its agent can read it.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"

case ${1:-} in -w | --workspace) shift ;; esac
[ $# -le 1 ] || misuse 'give one workspace at most'
need ssh-keygen

# The sandbox's home may hold links, so the pair is made elsewhere and copied in if there is none.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ssh-keygen -q -t ed25519 -N '' -C "claw-${1:-main}" -f "$scratch/id_ed25519"
printf 'StrictHostKeyChecking accept-new\n' >"$scratch/config"
"$LIBEXEC/ssh-key" -- "${1:-main}" "$scratch"
