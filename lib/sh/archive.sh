# shellcheck shell=sh
# What `claw backup` and `claw restore` share. tar has no checksum of the files' content, so a
# backup ends in one more block, which tar ignores: $SEAL, and the cksum(1) of all before it.

SEAL='claw backup'
BLOCK=512

# read_arguments OPTION ARGUMENT...: sets $file, and $option to true or false.
# shellcheck disable=SC2034 # for the caller
read_arguments() {
	known=$1 option=false file=
	shift
	for argument; do
		case $argument in
		"$known") option=true ;;
		-*) misuse "unknown option $argument" ;;
		*) [ -z "$file" ] || no_arguments "$argument" && file=$argument ;;
		esac
	done
	[ -n "$file" ] || misuse 'name the archive'
	need tar
}

real_directory() (
	CDPATH='' cd -P -- "$1" 2>/dev/null && pwd
)

seal_of_stdin() {
	printf "%-$((BLOCK - 1))s\n" "$SEAL $(cksum | awk '{ print $1, $2 }')"
}

seal_archive() {
	seal=$(seal_of_stdin <"$1")
	printf '%s\n' "$seal" >>"$1"
}

check_archive() {
	seal=$(tail -c $BLOCK <"$1" | LC_ALL=C tr -cd 'a-z0-9 ')
	case $seal in
	"$SEAL "*) ;;
	*) die 65 "$1 is not an archive of 'claw backup', or is cut short or compressed" ;;
	esac
	[ "$seal" = "$(head -c $(($(wc -c <"$1") - BLOCK)) <"$1" | seal_of_stdin)" ] ||
		die 65 "$1 is damaged: its checksum is wrong"
}
