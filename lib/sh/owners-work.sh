# shellcheck shell=sh
# Tells the owner's uncommitted work from the agent's, for /apply and /push. Source it after desk.sh.
# shellcheck disable=SC2154,SC2030,SC2031 # from project.sh; functions in parentheses keep their variables

# Notes which files of a snapshot hold only the agent's work, for list_owners.
# record_applied FROM TO
record_applied() {
	list_owners "$1"
	changed_entries "$1" "$2" | awk -F "$TAB" 'FILENAME ~ /owners$/ { own[$0]; next } !($2 in own)' \
		"$scratch/owners" - >>"$review/applied"
}

# record_uncommitted HEAD FILES: notes where /apply leaves work of the agent's uncommitted, with each
# file's entry in that HEAD. The owner's edits there are mixed with it, until they commit the file.
record_uncommitted() {
	expected=$(merge "$(tree_of "$desk_head")" "$now" "$(tree_of "$1")") || true
	changed_paths "$expected" "$2" >"$scratch/paths"
	changed_entries "$2" "$(tree_of "$1")" | entries_at "$scratch/paths" | sed "s/^/$start /" >>"$review/uncommitted"
}

# The paths of $scratch/owners that hold both the owner's work and the agent's in $start. What was
# applied since that snapshot is not in it.
list_mixed() {
	sed "/^$start /d; s/^[^ ]* //" "$review/uncommitted" >"$scratch/mixed" 2>/dev/null || true
	changed_entries "$start" "$(tree_of "$start_head")" | lines_in "$scratch/mixed" | entries_at "$scratch/owners" | cut -f 2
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
# They keep their ids if they can. If one cannot be moved or separated, it fails, and prints those
# before it.
replay() (
	old=$(head_of "$1") tip=$2 onto=$3
	trap 'echo "$onto"' EXIT
	is_ancestor "$old" "$tip" || exit
	[ "$old" != "$tip" ] || exit 0
	owners=$(owners_share "$1") || exit
	if is_ancestor "$old" "$onto" && is_ancestor "$onto" "$tip" && ! touches_owners "$tip" "$onto"; then
		onto=$tip
		exit
	fi
	committed=$(tree_of "$old") && target=$(tree_of "$onto") && steps=$(git rev-list --first-parent --reverse "$tip" ${old:+"^$old"} --) || exit
	for step in $steps; do
		tree=$(merge "$committed" "$owners" "$step") && tree=$(merge "$owners" "$target" "$tree") || exit
		[ "$tree" != "$(tree_of "$onto")" ] || continue
		step=$(
			{
				echo "tree $tree"
				[ -z "$onto" ] || echo "parent $onto"
				git cat-file commit "$step" | LC_ALL=C sed -E '1,/^$/{/^((author|committer|encoding) |$)/!d;}'
			} | git hash-object -w -t commit --stdin
		) || exit
		onto=$step
	done
)

# touches_owners TIP KNOWN: whether a commit between them changes a path in $scratch/owners.
touches_owners() {
	[ -n "$1" ] || return
	git rev-list "$1" ${2:+"^$2"} -- >"$scratch/commits" &&
		git diff-tree --stdin --root -r -c --no-commit-id --name-only <"$scratch/commits" >"$scratch/touched" || exit
	[ -n "$(lines_in "$scratch/owners" <"$scratch/touched")" ]
}
