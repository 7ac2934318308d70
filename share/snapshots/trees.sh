# shellcheck shell=sh
# Git plumbing that serves both sides: the desk on the host, and the agent's files in the sandbox.
# The caller stands in the work tree, exports GIT_DIR and a private GIT_INDEX_FILE, and names an
# empty directory in $scratch. Lists of paths are as Git quotes them, one a line.
#
# A snapshot is a commit that no branch holds. Its tree is the work tree, its parent is HEAD, if
# there is one, and its message is the branch. The same state always has the same id.
# shellcheck disable=SC2154,SC2030,SC2031 # $scratch; functions in parentheses keep their variables

TAB='	'
OPERATIONS='MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD rebase-merge rebase-apply sequencer'

override_setting() {
	export "GIT_CONFIG_KEY_$GIT_CONFIG_COUNT=$1" "GIT_CONFIG_VALUE_$GIT_CONFIG_COUNT=$2"
	GIT_CONFIG_COUNT=$((GIT_CONFIG_COUNT + 1))
}

# These outrank any repository's settings. No hook runs, and all that Git writes is synced.
export GIT_CONFIG_COUNT=0
for pair in core.hooksPath=/dev/null core.fsmonitor=false core.fsync=committed,reference \
	core.fsyncMethod=batch core.quotePath=false core.splitIndex=false core.safecrlf=false \
	submodule.recurse=false merge.directoryRenames=false i18n.commitEncoding=UTF-8 \
	log.showSignature=false maintenance.auto=false gc.autoDetach=false; do
	override_setting "${pair%=*}" "${pair#*=}"
done

# commit TREE MESSAGE [PARENT...]: with a fixed author and date. An empty or repeated PARENT is skipped.
commit() (
	tree=$1 message=$2 parents=
	shift 2
	for parent; do
		case " $parents" in *"$parent"*) ;; *) parents="$parents -p $parent" ;; esac
	done
	export GIT_AUTHOR_NAME=claw GIT_AUTHOR_EMAIL=claw GIT_AUTHOR_DATE='@1 +0000'
	export GIT_COMMITTER_NAME=claw GIT_COMMITTER_EMAIL=claw GIT_COMMITTER_DATE='@1 +0000'
	# shellcheck disable=SC2086 # options and ids
	git commit-tree $parents -m "$message" "$tree^{tree}"
)

# With no argument, or an empty one, it is the empty tree.
tree_of() {
	if [ -n "${1:-}" ]; then git rev-parse --verify "$1^{tree}"; else git mktree </dev/null; fi
}

head_of() {
	git log -1 --format=%P "$1" --
}

branch_of() {
	git log -1 --format=%s "$1" --
}

# An empty id stands for "no commit yet", which comes before every commit.
is_ancestor() {
	[ -z "$1" ] || { [ -n "$2" ] && git merge-base --is-ancestor "$1" "$2"; }
}

# Whether a merge, a rebase or the like is under way in a Git directory.
is_busy() {
	for operation in $OPERATIONS; do
		[ ! -e "$1/$operation" ] || return 0
	done
	return 1
}

# changed_paths FROM TO [OPTION...]
changed_paths() {
	git diff-tree -r --name-only "$@" --
}

# changed_entries FROM TO [OPTION...]: "MODE ID<tab>PATH" as they are in TO, with zeros if gone.
changed_entries() {
	git diff-tree -r "$@" -- >"$scratch/raw" && as_entries <"$scratch/raw"
}

as_entries() {
	LC_ALL=C sed 's/^:[0-7]* \([0-7]*\) [0-9a-f]* \([0-9a-f]*\) [A-Z]/\1 \2/'
}

# entries_at FILE: passes the entries whose paths are in the file.
entries_at() {
	awk -F "$TAB" 'FILENAME == ARGV[1] { wanted[$0]; next } $2 in wanted' "$1" -
}

# count_changes LABEL FROM TO: rows of LABEL, lines added, lines removed, and a path, or two for a rename.
count_changes() {
	git diff-tree -r -M --raw --numstat "$2" "$3" -- | LC_ALL=C awk -F "$TAB" -v label="$1" '
		/^:/ { paths[++listed] = substr($0, index($0, FS)); next }
		{ print label FS $1 FS $2 paths[++counted] }'
}

# exclusions GIT: turns ids into arguments for pack-objects that leave them out, if GIT has them.
exclusions() {
	"$1" cat-file --batch-check='^%(objectname)' | sed '/ /d'
}

# lines_in FILE, lines_not_in FILE: filters.
lines_in() {
	LC_ALL=C grep -Fxf "$1" || [ $? -eq 1 ]
}

lines_not_in() {
	LC_ALL=C grep -vFxf "$1" || [ $? -eq 1 ]
}

# Prints a tree: the one given, with the entries on stdin put into it.
amend_tree() (
	GIT_INDEX_FILE=$scratch/amended
	git read-tree "$1" && git update-index --index-info && git write-tree
)

# merge BASE OURS THEIRS: prints a tree. On a conflict it fails, the tree holds conflict markers,
# and $scratch/conflicts lists the paths.
merge() (
	ancestor=$(commit "$1" base) && ours=$(commit "$2" ours "$ancestor") &&
		theirs=$(commit "$3" theirs "$ancestor") || exit
	status=0
	git merge-tree --write-tree --name-only --no-messages "$ours" "$theirs" >"$scratch/merged" || status=$?
	sed 1d "$scratch/merged" >"$scratch/conflicts"
	sed 1q "$scratch/merged"
	exit $status
)

# Updates the private index, and lists the paths in $scratch/changed. Unlike `git add`, it uses the
# cache of untracked files, and runs nothing in a nested repository.
index_changes() {
	git -c core.untrackedCache=true -c status.showUntrackedFiles=all status --porcelain --no-branch \
		--no-renames --ignore-submodules=all >"$scratch/status" || return
	LC_ALL=C sed -n '/\/"\{0,1\}$/d; s/^.[^ ] //p' "$scratch/status" >"$scratch/changed"
	[ -s "$scratch/changed" ] || return 0
	# Only the first form removes a file that lies beyond what is now a link.
	LC_ALL=C sed -n 's/^.D //p' "$scratch/status" >"$scratch/gone"
	rm -f "$GIT_INDEX_FILE.last"
	[ ! -s "$scratch/gone" ] || git update-index --force-remove --stdin <"$scratch/gone" || return
	lines_not_in "$scratch/gone" <"$scratch/changed" | git update-index --add --remove --replace --stdin
}

# Passes the paths that Git ignores.
ignored_only() {
	git check-ignore --no-index --stdin 2>/dev/null || true
}

# Starts the private index afresh, or it would keep files that are neither in HEAD nor wanted now.
reset_index() {
	rm -f "$GIT_INDEX_FILE.last" "$GIT_INDEX_FILE.forced"
	git read-tree --reset "$(tree_of "$1")"
	[ -z "$forced" ] || printf '%s\n' "$forced" | tee "$GIT_INDEX_FILE.forced" | git update-index --add --remove --replace --stdin
}

# Sets $last_head, $last_branch and $last, which is empty if the index may have moved on.
read_last_snapshot() {
	last='' last_branch='' last_head=''
	[ ! -f "$GIT_INDEX_FILE.last" ] || read -r last last_branch last_head <"$GIT_INDEX_FILE.last" || last=
}

# snapshot HEAD BRANCH GIT: sets $now. It holds the files of HEAD, all that Git does not ignore, and
# what `git add --force` has staged. GIT runs Git on the repository's own index.
snapshot() {
	[ ! -e "$GIT_INDEX_FILE.lock" ] || rm "$GIT_INDEX_FILE.lock"
	read_last_snapshot
	forced=$($3 diff-index --cached --name-only --diff-filter=A "${1:-$(tree_of)}" -- 2>/dev/null) || forced=
	[ -z "$forced" ] || forced=$(printf '%s\n' "$forced" | ignored_only)
	[ "$forced" = "$([ ! -f "$GIT_INDEX_FILE.forced" ] || cat "$GIT_INDEX_FILE.forced")" ] || last=
	[ "$last_head" = "$1" ] || last=
	[ -n "$last" ] || reset_index "$1"
	index_changes
	if [ -n "$last" ] && [ ! -s "$scratch/changed" ] && [ "$last_branch" = "$2" ]; then
		now=$last
		return
	fi
	if [ -n "$last" ] && grep -q '\.gitignore"\{0,1\}$' "$scratch/changed"; then
		reset_index "$1"
		index_changes
	fi
	now=$(git write-tree)
	now=$(commit "$now" "$2" "$1")
	echo "$now $2 $1" >"$GIT_INDEX_FILE.last"
}

# stage_ignored GIT <PATHS: an ignored file stays in the next snapshot only if it is staged.
stage_ignored() {
	ignored=$(ignored_only)
	[ -z "$ignored" ] || printf '%s\n' "$ignored" | "$1" update-index --add --remove --stdin
}

# For each path, names the files that writing it would replace. It follows no link.
# shellcheck disable=SC2016 # for the inner shell
OCCUPANTS='for rest; do
	path=.
	while [ -n "$rest" ] && [ -d "$path" ] && [ ! -L "$path" ]; do
		path=$path/${rest%%/*}
		case $rest in */*) rest=${rest#*/} ;; *) rest= ;; esac
	done
	if [ -d "$path" ] && [ ! -L "$path" ]; then
		[ -z "$(find "$path" -name .git)" ] || { echo "a repository is in the way" >&2 && exit 1; }
		find "$path" ! -type d -print0 || exit
	elif [ -e "$path" ] || [ -L "$path" ]; then
		printf "%s\0" "$path"
	fi
done'

# in_the_way FROM TO: the entries of files on disk that the step from one tree to the other would
# destroy, and that neither tree holds. Git itself would overwrite such a file if it is ignored.
# It leaves an index of all the files concerned in $scratch/occupants.
in_the_way() (
	GIT_INDEX_FILE=$scratch/occupants
	rm -f "$GIT_INDEX_FILE"
	changed_entries "$2" "$1" --ignore-submodules >"$scratch/from"
	changed_entries "$1" "$2" --ignore-submodules >"$scratch/to"
	git update-index --index-info <"$scratch/from"
	git diff-files --name-only --diff-filter=D | git update-index --force-remove --stdin
	changed_paths "$1" "$2" --ignore-submodules -z | xargs -0 sh -c "$OCCUPANTS" sh >"$scratch/found"
	git update-index --add --replace -z --stdin <"$scratch/found"
	git ls-files --format='%(objectmode) %(objectname)%x09%(path)' >"$scratch/found"
	# Without the mode, which not every file system keeps.
	awk 'FILENAME !~ /found$/ { known[substr($0, 8)]; next } !(substr($0, 8) in known)' \
		"$scratch/from" "$scratch/to" "$scratch/found"
)

# move_files FROM TO: changes the files on disk from one tree to the other, and can be repeated if
# it was cut short. What is in the way stays, and is listed in $scratch/spared. An empty file does
# not count, as that is what a write leaves when it is killed.
move_files() (
	in_the_way "$1" "$2" >"$scratch/blocking"
	sed "/ $(git hash-object --stdin </dev/null)$TAB/d" "$scratch/blocking" | cut -f 2 >"$scratch/spared"
	awk -F "$TAB" '
		function folder(path) { gsub(/^"|"$/, "", path); return path "/" }
		FILENAME ~ /spared$/ { spared[folder($1)]; next }
		{ for (path in spared) if (index(path, folder($2)) == 1 || index(folder($2), path) == 1) next; print }
	' "$scratch/spared" "$scratch/to" >"$scratch/wanted"
	wanted=$(amend_tree "$(tree_of)" <"$scratch/wanted")
	GIT_INDEX_FILE=$scratch/occupants
	git update-index --force-remove --stdin <"$scratch/spared"
	found=$(git write-tree)
	git -c core.sparseCheckout=false read-tree -m -u "$found" "$wanted"
	git ls-files -z | xargs -0 sh -c '[ $# -eq 0 ] || sync -- "$@"' sh 2>/dev/null || true
)
