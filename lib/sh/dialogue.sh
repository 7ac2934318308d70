# shellcheck shell=sh
# Questions on a terminal. Each sets $reply. Off a terminal nothing is asked, and the default holds.

interactive() {
	[ -t 0 ] && [ -t 2 ] && [ -z "${NO_QUESTIONS:-}" ]
}

# ask QUESTION DEFAULT
ask() {
	reply=
	if interactive; then
		printf '%s%s: ' "$1" "${2:+ [$2]}" >&2
		read -r reply || exit 1
	fi
	reply=${reply:-$2}
}

# agree QUESTION y|n
agree() {
	while ask "$1 (y/n)" "$2"; do
		case $reply in
		[Yy]*) return 0 ;;
		[Nn]*) return 1 ;;
		esac
		echo 'Answer y or n.' >&2
	done
}

ask_secret() {
	reply=
	interactive || return 0
	modes=$(stty -g)
	trap 'stty "$modes"; echo >&2; exit 130' INT TERM HUP
	stty -echo
	printf '%s (hidden): ' "$1" >&2
	read -r reply || reply=
	stty "$modes"
	trap - INT TERM HUP
	echo >&2
}
