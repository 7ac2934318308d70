# shellcheck shell=sh
# Applied work puts the agent's files at the desk, where Git reads the owner's settings and starts
# the owner's programs. This keeps those two from obeying such files. A part of desk.sh.
# shellcheck disable=SC2154,SC2030,SC2031 # from project.sh; functions in parentheses keep their variables

PROGRAM_SETTINGS='^(filter\..*\.(clean|smudge|process)|core\.(sshcommand|askpass|gitproxy|alternaterefscommand)'
PROGRAM_SETTINGS=$PROGRAM_SETTINGS'|credential\.(.*\.)?helper|gpg\.(.*\.)?program|lfs\.(customtransfer|extension)\..*'
PROGRAM_SETTINGS=$PROGRAM_SETTINGS'|remote\..*\.(url|pushurl|receivepack|uploadpack))$'

# For each path on stdin, prints what it leads through at the desk: the links, and then its end,
# which need not exist.
paths_at_desk() (
	print_if_at_desk() {
		case $1 in "$desk"/.git | "$desk"/.git/*) ;; "$desk"/*) printf '%s\n' "${1#"$desk"/}" ;; esac
	}
	while IFS= read -r rest; do
		links=0
		case $rest in /*) at= ;; *) at=$desk ;; esac
		while [ -n "$rest" ]; do
			step=${rest%%/*} rest=${rest#"$step"} rest=${rest#/}
			case $step in
			'' | .) continue ;;
			..) at=${at%/*} && continue ;;
			esac
			at=$at/$step
			if [ -L "$at" ] && [ $((links += 1)) -lt 40 ]; then
				print_if_at_desk "$at"
				rest=$(readlink "$at")/$rest
				case $rest in /*) at= ;; *) at=${at%/*} ;; esac
			fi
		done
		print_if_at_desk "$at"
	done
)

list_settings_files() {
	printf '%s\n' "${GIT_CONFIG_GLOBAL:-$HOME/.gitconfig}" "${XDG_CONFIG_HOME:-$HOME/.config}/git" "$common/config" .lfsconfig
	git config -z --show-origin --type=path --get-regexp '^(include(if\..*)?\.path|core\.excludesfile)$' | tr '\0' '\n' |
		while IFS= read -r origin && read -r _ && IFS= read -r path; do
			origin=${origin#file:}
			case $path in /*) ;; *) path=${origin%/*}/$path ;; esac
			printf '%s\n' "$path"
		done
}

# The desk's files that a command in the settings names. A program may load what lies around it,
# so for one in a folder this prints that whole folder.
list_programs() {
	{
		GIT_CONFIG_COUNT=0 git config --get-regexp "$PROGRAM_SETTINGS" | cut -s -d ' ' -f 2-
		printf '%s\n' "${GIT_SSH_COMMAND:-}" "${GIT_SSH:-}" "${GIT_ASKPASS:-}" "${SSH_ASKPASS:-}"
	} | DESK=$desk/ awk '{
		while ((at = index($0, ENVIRON["DESK"])))
			$0 = substr($0, 1, at - 1) " ./" substr($0, at + length(ENVIRON["DESK"]))
		gsub(/["\047{}]/, "")
		gsub(/(~|\$HOME)\//, "~/")
		gsub(/(\)|\$[A-Za-z_]+)\//, " ./") # a path that starts with a computed folder
		gsub(/[ \t;|&<>()=!`]+/, "\n")
		print
	}' | while IFS= read -r name; do
		case $name in
		'') ;;
		\~/*) printf '%s\n' "$HOME${name#\~}" ;;
		/* | ./* | ../*) printf '%s\n' "$name" ;;
		*)
			[ ! -f "$desk/$name" ] || printf '%s\n' "$name"
			found=$(command -v -- "$name") || true
			case $found in */*) printf '%s\n' "$found" ;; esac
			;;
		esac
	done | paths_at_desk | cut -d / -f 1 | sort -u
}

# The files and folders of the desk that /apply must not change.
list_obeyed() {
	list_settings_files | paths_at_desk
	list_programs
}

# The desk's folders that are on PATH, each with a / at its end, and the links that lead to them.
# An empty entry stands for the current directory. The tab stands for a file in the folder.
list_path_folders() {
	printf '%s\n' "$PATH" | tr : '\n' | sed "s,^\$,.,; s,\$,/$TAB," | paths_at_desk | sed "s,^$TAB\$,./,; s,$TAB\$,,"
}

# Whether claw or Git might run a program of that name: it is one of theirs, or is also on PATH outside the desk.
is_host_command() (
	case $1 in git-* | claw* | gh) exit 0 ;; esac
	IFS=:
	for folder in $PATH; do
		case $folder in "$desk" | "$desk"/*) ;; /*) [ ! -x "$folder/$1" ] || exit 0 ;; esac
	done
	exit 1
)

# list_host_commands FILE: those in the desk's folders on PATH, now or among the paths in FILE.
list_host_commands() {
	list_path_folders | while IFS= read -r folder; do
		case $folder in */) ;; *) printf '%s\n' "$folder" && continue ;; esac
		printf '%s\n' "${folder}git-" # so that no link takes the place of the folder
		{
			ls -Ap "$folder" 2>/dev/null || true
			FOLDER=${folder#./} awk 'substr($0, 1, length(ENVIRON["FOLDER"])) == ENVIRON["FOLDER"] {
				print substr($0, length(ENVIRON["FOLDER"]) + 1) }' "$1"
		} | sed '/\//d' | while IFS= read -r name; do
			! is_host_command "$name" || printf '%s\n' "$folder$name"
		done
	done | paths_at_desk
}

# Sets $programs to a directory that holds only what list_programs names. The owner's commands
# start there, as `python -m`, `npx` and the like load code from the current directory.
stage_programs() {
	programs=$scratch/programs
	rm -rf "$programs" && mkdir "$programs"
	list_programs | while IFS= read -r name; do
		if [ -d "$desk/$name" ]; then
			ln -s "$desk/$name" "$programs/$name"
		elif [ -f "$desk/$name" ]; then
			cp -p "$desk/$name" "$programs/$name"
		fi
	done
}

# A filter may remove secrets, so Git must not go on without one that fails.
confine_filter() {
	for step in clean smudge process; do
		if command=$(git config "$1.$step") && [ -n "$command" ]; then
			override_setting "$1.$step" "cd \"\$CLAW_FILTER_DIRECTORY\" && { $command
} || { echo 'claw: this filter failed, and claw runs it outside your checkout' >&2; exit 1; }"
			[ $step = smudge ] || override_setting "$1.required" true
		elif [ $step != process ]; then
			override_setting "$1.$step" cat
		fi
	done
}

# Filters start in $programs, but for Git LFS's, which loads no code. Merge drivers give way to Git's
# own merge, with the labels that require_resolved looks for.
confine_programs() {
	keys=$(git config --name-only --get-regexp '^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$') || return 0
	programs='' confined=filter.lfs
	while IFS= read -r key; do
		case $key in
		merge.*) override_setting "$key" "git merge-file -L $(printf %040d 0) -L base -L agent %A %O %B || exit 1" ;;
		*)
			case "$TAB$confined$TAB" in *"$TAB${key%.*}$TAB"*) continue ;; esac
			confined=$confined$TAB${key%.*}
			[ -n "$programs" ] || stage_programs
			export CLAW_FILTER_DIRECTORY="$programs"
			confine_filter "${key%.*}"
			;;
		esac
	done <<-END
		$keys
	END
}

# obeyed_changes FROM TO: the changed paths that are, lie in or would replace one of those above.
obeyed_changes() {
	changed_paths "$1" "$2" >"$scratch/paths"
	{ list_obeyed && list_host_commands "$scratch/paths"; } >"$scratch/obeyed"
	awk '
		function folder(path) { gsub(/^"|"$/, "", path); return tolower(path) "/" }
		FILENAME ~ /obeyed$/ { obeyed[folder($0)]; next }
		{ for (path in obeyed) if (index(path, folder($0)) == 1 || index(folder($0), path) == 1) { print; next } }
	' "$scratch/obeyed" "$scratch/paths"
}
