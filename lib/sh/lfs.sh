# shellcheck shell=sh
# Brings the contents of the agent's Git LFS files to the owner's store, for /apply and /push.
# `git lfs clean` stores what it reads under the checksum, and prints the pointer.
# shellcheck disable=SC2154,SC2030,SC2031 # from project.sh; functions in parentheses keep their variables

uses_lfs() {
	command -v git-lfs >/dev/null && git grep -q filter=lfs "$work" "$start" -- .gitattributes '*/.gitattributes'
}

# with_pointers SNAPSHOT: prints it as Git LFS would have made it. No filter runs in the sandbox,
# so there it holds the contents of the files that the agent wrote.
with_pointers() (
	head=$(head_of "$1")
	export GIT_INDEX_FILE="$scratch/amended"
	git read-tree "$1"
	changed_entries "$(tree_of "$head")" "$1" | sed -n /^100/p >"$scratch/entries"
	cut -f 2 "$scratch/entries" | git check-attr --cached --stdin filter | sed -n 's/: filter: lfs$//p' >"$scratch/paths"
	entries_at "$scratch/paths" <"$scratch/entries" | while IFS=$TAB read -r entry path; do
		git cat-file blob "${entry#* }" >"$scratch/content"
		as_owner git lfs clean <"$scratch/content" >"$scratch/pointer"
		printf '%s\t%s\n' "${entry% *} $(git hash-object -w --stdin <"$scratch/pointer")" "$path"
	done >"$scratch/pointers"
	rm -f "$scratch/content"
	tree=$(amend_tree "$1" <"$scratch/pointers")
	commit "$tree" "$(branch_of "$1")" "$head"
)

# Fetches what the pointers since $start_head stand for, as far as the agent's checkout has it.
receive_lfs_objects() {
	git rev-list --objects --no-object-names --filter=blob:limit=1k --filter=object:type=blob \
		--filter-provided-objects "$work" ${start_head:+"^$start_head"} -- | git cat-file --batch |
		LC_ALL=C grep -ax 'oid sha256:[0-9a-f]\{64\}' | sed 's,.*:\(..\)\(..\).*,\1/\2/&,; s/oid sha256://' | sort -u |
		while read -r object; do
			[ ! -f "$common/lfs/objects/$object" ] || continue
			inspect lfs-object "$object" </dev/null | as_owner git lfs clean >/dev/null
		done
}
