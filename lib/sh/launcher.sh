# shellcheck shell=sh
# How cron or a service manager starts claw: through a script that holds this home and this PATH.

# write_launcher PATH SUBCOMMAND
write_launcher() (
	umask 077
	mkdir -p "${1%/*}"
	cat >"$1.$$" <<-END
		#!/bin/sh
		export CLAW_HOME=$(quote "$CLAW_HOME") PATH=$(quote "$PATH")
		exec $(quote "$CLAW_PREFIX/bin/claw") $2
	END
	chmod +x "$1.$$"
	mv "$1.$$" "$1"
)

# edit_crontab LAUNCHER SUBCOMMAND [SCHEDULE]: sets our line, or with no SCHEDULE removes it.
edit_crontab() (
	need crontab
	# Crons differ in how they treat a backslash, and in all of them an unescaped % ends the command.
	case $1 in
	*\\* | *'
'*) die 78 'a crontab cannot name a CLAW_HOME that holds a backslash or a newline' ;;
	esac
	ours="$(quote "$1" | LC_ALL=C sed 's/%/\\%/g') # claw $2"

	umask 077
	old=$CLAW_HOME/crontab.$$ new=$CLAW_HOME/crontab.$$.new
	trap 'rm -f "$old" "$new"' EXIT
	if ! error=$(LC_ALL=C crontab -l 2>&1 >"$old"); then
		case $error in
		*'no crontab'* | *'No such file'*) ;;
		*) die 75 "cannot read the crontab, so it is left alone: $error" ;;
		esac
	fi
	while IFS= read -r line || [ -n "$line" ]; do
		case $line in
		*" $ours") ;;
		*) printf '%s\n' "$line" ;;
		esac
	done <"$old" >"$new"
	[ -z "${3:-}" ] || printf '%s %s\n' "$3" "$ours" >>"$new"
	cmp -s "$new" "$old" || crontab - <"$new"
)
