# shellcheck shell=sh
# Sends the checkout what a snapshot does not hold: the desk's branches, tags and submodules.
# $review/refs and $review/submodules list what it has been sent. Source it after desk.sh.
# shellcheck disable=SC2154 # from project.sh and desk.sh

list_refs() {
	git for-each-ref --format='%(objectname) %(refname)' refs/heads refs/remotes refs/tags
}

is_partial_clone() {
	git -C "$1" config --get-regexp '^remote\..*\.promisor$' >/dev/null
}

# offer_refs KNOWN-FILE: prints "incomplete" if the checkout lacks any of what it was known to have.
offer_refs() {
	{
		cat "$scratch/ref-changes" && echo
		{ cut -d ' ' -f 1 "$1" | exclusions git && awk '$2 != "-" { print $2 }' "$scratch/ref-changes"; } |
			git pack-objects -q --revs --stdout
	} >"$scratch/pack"
	snapshots refs <"$scratch/pack"
}

# send_refs [BRANCH]: those in $scratch/refs that have changed, except one that has just caught up.
send_refs() {
	! cmp -s "$scratch/refs" "$review/refs" || return 0
	awk -v except="${1:-}" '
		FILENAME !~ /scratch.refs$/ { old[$2] = $1; next }
		$1 != old[$2] "" && $2 != except { print (old[$2] == "" ? "-" : old[$2]), $0 }
		{ delete old[$2] }
		END { for (ref in old) print old[ref], "-", ref }' "$review/refs" "$scratch/refs" >"$scratch/ref-changes"
	if [ -s "$scratch/ref-changes" ] && ! is_partial_clone .; then
		incomplete=$(offer_refs "$review/refs")
		[ -z "$incomplete" ] || offer_refs /dev/null >/dev/null
	fi
	mv "$scratch/refs" "$review/refs"
}

# list_desk_submodules COMMIT [FOLDER/]: "COMMIT PATH" for each that the desk has, parents first.
# Run it `elsewhere`. An applied link must not lead Git to another repository.
list_desk_submodules() (
	[ -n "$1" ] && [ -f "$desk/${2:-}.gitmodules" ] || exit 0
	git -C "$desk/${2:-}" ls-tree -r "$1" | sed -n 's/^160000 commit //p' | while read -r recorded path; do
		path=${2:-}$path
		[ -e "$desk/$path/.git" ] || continue
		[ "$(cd -P "$desk/$path" && pwd)" = "$desk/$path" ] || continue
		require_no_writer "$desk/$path"
		GIT_ALLOW_PROTOCOL=none git -C "$desk/$path" cat-file -e "$recorded" 2>/dev/null || continue
		printf '%s %s\n' "$recorded" "$path"
		list_desk_submodules "$recorded" "$path/"
	done
)

# send_submodule COMMIT PATH
send_submodule() {
	{
		while read -r known known_path; do
			[ "$known_path" != "$2" ] || echo "$known"
		done <"$review/submodules" | (cd "$2" && elsewhere exclusions git)
		echo "$1"
	} | (export GIT_ALLOW_PROTOCOL=none && elsewhere git -C "$2" pack-objects -q --revs --stdout) >"$scratch/pack" &&
		snapshots submodule "$2" "$1" <"$scratch/pack"
}

# One that cannot be moved is tried again before the next turn.
send_submodules() {
	[ -f .gitmodules ] || [ -s "$review/submodules" ] || return 0
	elsewhere list_desk_submodules "$desk_head" >"$scratch/submodules"
	while read -r recorded path; do
		if grep -qFx "$recorded $path" "$review/submodules" || send_submodule "$recorded" "$path" 2>/dev/null; then
			printf '%s %s\n' "$recorded" "$path"
		else
			tell_agent "The submodule $path could not be moved to $recorded, the commit that the owner has. Edits of yours there may be in the way."
		fi
	done <"$scratch/submodules" >"$scratch/sent"
	mv "$scratch/sent" "$review/submodules"
}
