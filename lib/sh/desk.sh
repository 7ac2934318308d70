# shellcheck shell=sh
# Git on the host, in the owner's own checkout. Objects go to $review/objects, and reach the
# owner's repository only through keep_at_desk. Source it after project.sh.
# shellcheck disable=SC2154,SC2030,SC2031 # from project.sh; functions in parentheses keep their variables
# shellcheck source=share/snapshots/trees.sh
. "$SHARED/trees.sh"

# A command may be run from one of the owner's hooks, where these name another repository.
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES

# It stands for a journal while /apply runs: see finish_applying.
JOURNAL=refs/worktree/claw-applying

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
	[ -e "$desk/.git" ] || die 66 "there is no longer a Git repository at $desk"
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
	finish_applying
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
	snapshot "$desk_head" "$desk_branch"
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

# list_owners SNAPSHOT [FILE]: lists in $scratch/owners the paths of the owner's own uncommitted
# work. A file that is just as /apply left it is the agent's, and so are the entries in FILE.
list_owners() {
	cat "$review/applied" ${2:+"$2"} >"$scratch/agents" 2>/dev/null || true
	changed_entries "$(tree_of "$(head_of "$1")")" "$1" >"$scratch/uncommitted" &&
		lines_not_in "$scratch/agents" <"$scratch/uncommitted" >"$scratch/entries" &&
		cut -f 2 "$scratch/entries" >"$scratch/owners"
}

# The same, and prints a tree of HEAD with that work.
owners_share() {
	list_owners "$@" || return
	if cmp -s "$scratch/entries" "$scratch/uncommitted"; then
		tree_of "$1"
	else
		amend_tree "$(tree_of "$(head_of "$1")")" <"$scratch/entries"
	fi
}

# replay SNAPSHOT TIP ONTO: prints the agent's commits since SNAPSHOT, up to TIP, as they are on top
# of ONTO. What `git commit -a` swept in of the owner's uncommitted work is taken out again.
# They keep their ids if they can. It fails if they cannot be moved or separated.
replay() (
	old=$(head_of "$1") tip=$2 onto=$3
	is_ancestor "$old" "$tip" || exit
	[ "$old" != "$tip" ] || { echo "$onto" && exit; }
	owners=$(owners_share "$1") || exit
	if is_ancestor "$old" "$onto" && is_ancestor "$onto" "$tip" && ! touches_owners "$tip" "$onto"; then
		echo "$tip"
		exit
	fi
	committed=$(tree_of "$old") && target=$(tree_of "$onto") && steps=$(git rev-list --first-parent --reverse "$tip" ${old:+"^$old"} --) || exit
	for step in $steps; do
		tree=$(merge "$committed" "$owners" "$step") && tree=$(merge "$owners" "$target" "$tree") || exit
		[ "$tree" != "$(tree_of "$onto")" ] || continue
		onto=$(
			{
				echo "tree $tree"
				[ -z "$onto" ] || echo "parent $onto"
				git cat-file commit "$step" | LC_ALL=C sed -E '1,/^$/{/^((author|committer|encoding) |$)/!d;}'
			} | git hash-object -w -t commit --stdin
		) || exit
	done
	echo "$onto"
)

# touches_owners TIP KNOWN: whether a commit between them changes a path in $scratch/owners.
touches_owners() {
	[ -n "$1" ] || return
	git rev-list "$1" ${2:+"^$2"} -- >"$scratch/commits" &&
		git diff-tree --stdin --root -r -c --no-commit-id --name-only <"$scratch/commits" >"$scratch/touched" || exit
	[ -n "$(lines_in "$scratch/owners" <"$scratch/touched")" ]
}

# The markers that /apply resolve leaves have an object's id as their label.
require_resolved() {
	changed_paths "$1" "$work" -G'^<<<<<<< [0-9a-f]{40}' --diff-filter=d >"$scratch/marked"
	[ ! -s "$scratch/marked" ] ||
		refuse "Nothing was done, as there are still conflict markers in $(listed "$scratch/marked")."
}

# The journal is a commit whose parents are the desk's snapshots before and after, and its index
# before and after. It keeps all the owner's uncommitted work in their repository until the files
# are whole again. Each step can be repeated, so whoever next opens the desk finishes the job.
finish_applying() {
	journal=$(git rev-parse -q --verify $JOURNAL) || return 0
	read -r from to index_from index_to <<-END
		$(head_of "$journal")
	END
	old=$(head_of "$from") new=$(head_of "$to")
	read_desk_head
	rm -f "$scratch"/*.lock
	: >"$scratch/spared"
	if [ "$desk_branch" != "$(branch_of "$from")" ] || { [ "$desk_head" != "$old" ] && [ "$desk_head" != "$new" ]; }; then
		keep_backup "$from" # the owner has moved on
	else
		(use_desk_umask && move_files "$from" "$to")
		[ ! -s "$scratch/spared" ] || keep_backup "$from"
		if [ "$desk_head" != "$new" ]; then
			as_owner git read-tree -i -m "$index_from" "$index_to"
			as_owner git update-ref -m 'claw apply' HEAD "$new" "$old"
			as_owner git update-index -q --refresh >/dev/null || true
		fi
	fi
	as_owner git update-ref -d $JOURNAL
}

keep_backup() {
	as_owner git update-ref --create-reflog refs/claw/before-apply "$1"
}
