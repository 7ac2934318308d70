# shellcheck shell=sh
# Git on the host, in the owner's own checkout. Objects go to $review/objects, and reach the
# owner's repository only through keep_at_desk. Source it after project.sh.
# shellcheck disable=SC2154,SC2030,SC2031 # from project.sh; functions in parentheses keep their variables
# shellcheck source=share/snapshots/trees.sh
. "$SHARED/trees.sh"
# shellcheck source=lib/sh/desk-journal.sh
. "$CLAW_PREFIX/lib/claw/desk-journal.sh"
# shellcheck source=lib/sh/desk-programs.sh
. "$CLAW_PREFIX/lib/claw/desk-programs.sh"
# shellcheck source=lib/sh/desk-ignored.sh
. "$CLAW_PREFIX/lib/claw/desk-ignored.sh"

# A command may be run from one of the owner's hooks, where these name another repository.
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES

# The settings after these are confine_programs', and only for the desk.
SHARED_SETTINGS=$GIT_CONFIG_COUNT

require_no_writer() {
	writer=$("$LIBEXEC/project-info" --writers "$1")
	writer=${writer%%[!a-z0-9_.-]*}
	[ -z "$writer" ] ||
		die 77 "the agent of $writer can write $1, so it is not safe to run Git there; see 'claw mount -w $writer list'"
}

borrow_objects() {
	scratch=$review/scratch
	[ -d "$review/objects" ] || mkdir -p "$scratch" "$review/objects/info" "$review/objects/pack"
	printf '%s\n' "$1/objects" >"$review/objects/info/alternates"
	export GIT_OBJECT_DIRECTORY="$review/objects" GIT_INDEX_FILE="$review/desk-index"
}

# Enters and locks the desk, and sets $desk_head and $desk_branch.
open_desk() {
	[ -e "$desk/.git" ] ||
		die 66 "there is no longer a Git repository at $desk; put it back, name its new place with 'claw workspace add $workspace --project DIR', or take the work with /diff"
	require_no_writer "$desk"
	cd "$desk" || exit
	exec 7<.
	"$LIBEXEC/lock" <&7
	export GIT_DIR="$desk/.git" GIT_WORK_TREE="$desk"
	common=$GIT_DIR
	if [ ! -d .git ] || [ -L .git ]; then
		common=$(git rev-parse --path-format=absolute --git-common-dir)
		GIT_DIR=$(git rev-parse --absolute-git-dir)
		require_no_writer "$common"
	fi
	borrow_objects "$common"
	confine_programs
	resume_applying
	read_desk_head
}

read_desk_head() {
	desk_head=$(git rev-parse -q --verify HEAD) || desk_head=
	desk_branch=$(git symbolic-ref -q HEAD) || desk_branch=HEAD
}

# Runs a command on the owner's own index and objects. New files get the modes that theirs have.
as_owner() (
	unset GIT_OBJECT_DIRECTORY GIT_INDEX_FILE
	use_desk_umask
	"$@"
)

# A command in a repository other than the desk's.
elsewhere() (
	unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY
	GIT_CONFIG_COUNT=$SHARED_SETTINGS
	"$@"
)

without_credentials() {
	sed -E 's,^([Hh][Tt][Tt][Pp][Ss]?://)([^/]*@)?([^?#]*).*,\1\3,; s,(://[^/:]*):[^/]*@,\1@,'
}

use_desk_umask() {
	case $(ls -l "$GIT_DIR/HEAD") in
	-???rw?r*) umask 002 ;;
	-???r??r*) umask 022 ;;
	esac
}

# Sets $now to a snapshot of the desk.
snapshot_desk() {
	read_last_snapshot
	if [ -z "$last" ] || [ "$last_head" != "$desk_head" ]; then
		# The owner's index knows which files are unchanged, and which a sparse checkout leaves out.
		rm -rf "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.last" "$review/objects"
		borrow_objects "$common"
		[ ! -f "$GIT_DIR/index" ] || cp -p "$GIT_DIR/index" "$GIT_INDEX_FILE"
	fi
	snapshot "$desk_head" "$desk_branch" 'as_owner git'
	withhold_ignored
}

inspect() {
	claw-sandbox -w "$workspace" --git -- /bin/sh "$SHARED/inspect" "$mode" "$@"
}

has_commit() {
	[ -n "$1" ] && git cat-file -e "$1^{commit}" 2>/dev/null
}

# pack REVISION... [^REVISION...]
pack() {
	printf '%s\n' "$@" | sed '/^\^$/d' | git pack-objects -q --revs --stdout
}

# send_snapshot ID KNOWN VERB [ARGUMENT...]: with all that the sandbox lacks, if it has KNOWN.
send_snapshot() {
	known=
	! has_commit "$2" || known=$2
	pack "$1" "^$known" >"$scratch/pack"
	shift 2
	snapshots "$@" <"$scratch/pack"
}

# receive_work KNOWN [OPTION]: fetches the snapshots that read_ids has named. Git computes each
# id anew, so what arrives is what those ids stand for.
receive_work() {
	known=
	! has_commit "$1" || known=^$1
	shift
	snapshots pack "$work" "$start" "$base" ${known:+"$known"} </dev/null >"$scratch/pack"
	git index-pack "$@" --stdin <"$scratch/pack" >/dev/null
	rm "$scratch/pack"
	git rev-list --quiet --objects "$work" "$start" "$base" ${known:+"$known"} --
}

# keep_at_desk COMMIT [^KNOWN...]
keep_at_desk() {
	pack "$@" >"$scratch/pack"
	as_owner git index-pack --stdin <"$scratch/pack" >/dev/null
	rm "$scratch/pack"
}
