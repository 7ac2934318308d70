#!/bin/sh
# usage: claw restore [--replace] FILE
# Bring back a backup, here or on another machine
# Group: Setup
#
# It makes $CLAW_HOME from an archive of 'claw backup', all at once or not at all, and then names
# what you must still do. First stop the claw that made the backup, or both will answer.
#
#   --replace   if there is a home already, move it aside
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/archive.sh
. "$CLAW_PREFIX/lib/claw/archive.sh"
# shellcheck source=lib/sh/manifest.sh
. "$CLAW_PREFIX/lib/claw/manifest.sh"
# shellcheck source=lib/sh/missing.sh
. "$CLAW_PREFIX/lib/claw/missing.sh"

# Any command makes a home with a format file, logs and empty directories.
is_used() {
	[ -d "$home" ] && [ -n "$(cd "$home" && find . -path ./logs -prune -o ! -type d ! -path ./format -print | head -n 1)" ]
}

require_free_home() {
	is_used || return 0
	$option || die 73 "$home is in use already; --replace moves it aside"
	for lock in state/supervisor queue/incoming queue/outgoing queue/spool/* state/workspaces/*/lock; do
		[ ! -e "$lock" ] || "$LIBEXEC/lock" --try <"$lock" || die 75 "claw is running; 'claw stop' first"
	done
}

# The service and the crontab still lead to this home, so its launchers stay. So do its ids of
# finished messages: one that waited in the backup must not run again. tar makes each a new file.
keep_from_old_home() {
	for path in state/service state/cron queue/seen srt; do
		[ ! -e "$home/$path" ] || tar -C "$home" -cf - "$path" | tar -C "$new" -xpof -
	done
}

to_do() {
	printf '  %s\n' "$1" | tr -d '\000-\011\013-\037\177'
}

name_missing_settings() {
	if ! mistake=$(check_settings 2>&1); then
		to_do "${mistake#claw: }"
		return
	fi
	for key in projects_dir upload_dir inject_dir $(for name in $(manifest_names drivers); do echo "models.$name.path"; done); do
		path=$(setting "$key" 2>/dev/null) || continue
		case $path in /*) [ -e "$path" ] || to_do "The setting $key is $path, which is not there: claw config set $key PATH" ;; esac
	done
}

# A kept PATH needs no care, as only those of its directories that exist are used.
name_missing_variables() {
	for kept in "$home"/state/environment/*; do
		name=${kept##*/}
		case $name in *_HOME | *_DIR | *_FILE | *_CERTS) path=$(cat "$kept") ;; *) continue ;; esac
		[ -e "$path" ] || to_do "The kept variable $name is $path, which is not there. To forget it: $name= claw start"
	done
}

read_arguments --replace "$@"
{ [ -f "$file" ] && [ -r "$file" ]; } || die 66 "cannot read $file"
exec 8<"$file"
check_archive "$file"

umask 077
mkdir -p "$(dirname "$CLAW_HOME")"
[ -d "$CLAW_HOME" ] || { [ ! -e "$CLAW_HOME" ] && [ ! -L "$CLAW_HOME" ]; } || die 73 "$CLAW_HOME is no directory"
home=$(real_directory "$CLAW_HOME") || home=$(real_directory "$(dirname "$CLAW_HOME")")/$(basename "$CLAW_HOME")
parent=$(dirname "$home")
[ -w "$parent" ] || die 73 "a home is restored beside its place, and you cannot write in $parent"
cd "$home" 2>/dev/null || cd "$parent"
require_free_home

# The name is the same each time, so that the next restore removes what a KILL has left.
staging=$home.restoring new=$home.restoring/${home##*/}
mkdir "$staging" 2>/dev/null || [ -n "$(find "$staging" -prune -type d -user "$(id -u)")" ] || die 73 "cannot make $staging"
exec 9<"$staging"
"$LIBEXEC/lock" --try <&9 || die 75 'another restore of this home is running'
trap 'rm -rf "$staging"' EXIT
trap 'exit 1' HUP INT TERM
rm -rf "$new"
mkdir "$new"
tar -C "$new" -xpof - <&8 || die 74 'tar could not unpack the archive, so nothing was restored'
CLAW_HOME=$new "$LIBEXEC/settings" list drivers >/dev/null # refuses a newer format

launchers=
for name in service cron; do
	[ ! -e "$new/state/$name" ] || launchers="$launchers $name"
	rm -rf "$new/state/$name"
done
keep_from_old_home
sync

require_free_home
trap '' HUP INT TERM
aside=
if is_used; then aside=$home.before-restore-$(date +%Y%m%d-%H%M%S)-$$; fi
[ ! -d "$home" ] || mv "$home" "${aside:-$staging/unused}" ||
	die 73 "cannot move $home aside; if it is a mount point, set CLAW_HOME to a directory below it"
mv "$new" "$parent" # unlike a move to $home, this fails if something has made that again
sync "$parent"
cd "$home"

printf 'Restored %s.\n' "$home"
[ -z "$aside" ] || printf 'The former home is now %s; delete that when you are sure.\n' "$aside"
echo 'Still to do:'
[ "$CLAW_HOME" = "$HOME/.claw" ] || to_do "In each shell that is to use this home: export CLAW_HOME=$(quote "$home")"
missing_places | while IFS= read -r line; do to_do "$line"; done
name_missing_settings
name_missing_variables
for name in $launchers; do
	[ -e "$home/state/$name" ] || to_do "The $name entry was not restored: claw $name install"
done
to_do "'claw doctor' checks the agent's login and the sandbox. Then: claw start"
