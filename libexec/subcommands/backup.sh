#!/bin/sh
# usage: claw backup [--force] FILE
# Write all that claw keeps to a tar archive
# Group: Setup
#
# claw may go on running. The archive holds your tokens, so only you can read it. It is checked
# before it gets its name, and 'claw restore' reads it.
#
#   --force   replace FILE if it exists
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/archive.sh
. "$CLAW_PREFIX/lib/claw/archive.sh"

read_arguments --force "$@"
[ -f "$CLAW_HOME/format" ] || [ -f "$CLAW_HOME/settings.json" ] || die 66 "there is nothing to back up in $CLAW_HOME"
home=$(real_directory "$CLAW_HOME")
directory=$(real_directory "$(dirname "$file")") || die 73 "there is no directory $(dirname "$file")"
case $directory/ in "$home"/*) die 64 "a backup cannot be kept in $home, which it copies" ;; esac
[ -w "$directory" ] || die 73 "you cannot write in $directory"

require_free_name() {
	[ -e "$file" ] || [ -L "$file" ] || return 0
	[ -f "$file" ] || die 73 "$file exists, and is no regular file"
	$option || die 73 "$file exists; --force replaces it"
}
require_free_name

umask 077
mkdir -p "$home/state"
exec 9>>"$home/state/backup.lock"
"$LIBEXEC/lock" --try <&9 || die 75 'another backup of this home is running'

# The name is the same each time, so that the next backup removes what a KILL has left.
partial=$directory/.claw-backup-$(printf %s "$home" | cksum | cut -d ' ' -f 1).partial
trap 'rm -f "$partial"' EXIT
trap 'exit 1' HUP INT TERM
rm -f "$partial"
set -C
"$LIBEXEC/backup" >"$partial" 9>&-
seal_archive "$partial"
sync "$partial"
tar -tf - <"$partial" >/dev/null || die 74 'tar cannot read the archive, so it was not kept'
require_free_name
mv -f "$partial" "$file"
sync "$directory"

printf 'Wrote and checked %s (%s MiB). It holds your tokens, so keep it private.\n' "$file" $((($(wc -c <"$file") + 1048575) / 1048576))
echo "Not in it: your desks and mounts, the agents' logins, and caches and packages that are fetched again."
