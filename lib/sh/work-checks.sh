# shellcheck shell=sh
# Refuses work that is not whole, for /apply and /push. Source it after desk.sh.
# shellcheck disable=SC2154 # from project.sh

# The markers that /apply resolve leaves have an object's id as their label. Git's own count only
# while they are uncommitted, as a project may keep some on purpose.
require_resolved() {
	{
		changed_paths "$1" "$work" -G'^<<<<<<< [0-9a-f]{40}' --diff-filter=d
		changed_paths "$(tree_of "$(head_of "$work")")" "$work" -G'^<<<<<<< (HEAD|Updated upstream)' --diff-filter=d
	} | sort -u >"$scratch/marked"
	[ ! -s "$scratch/marked" ] ||
		refuse "Nothing was done, as there are still conflict markers in $(listed "$scratch/marked")."
}

# require_finished FROM: the agent is in no merge or rebase, and others can fetch the commits to
# which it has moved submodules since that snapshot.
require_finished() {
	changed_entries "$1" "$work" | sed -n 's/^160000 //p' >"$scratch/submodules"
	inspect unfinished <"$scratch/submodules" >"$scratch/unfinished"
	! grep -qx busy "$scratch/unfinished" ||
		refuse "Nothing was done, as the agent's checkout is in the middle of a merge, a rebase or the like. Ask the agent to finish or abort it."
	lines_in "$scratch/unfinished" <"$scratch/submodules" | while read -r commit path; do
		[ -n "$(git log -1 --format=%H --branches --remotes --find-object="$commit" --)" ] || printf '%s\n' "$path"
	done >"$scratch/paths"
	[ ! -s "$scratch/paths" ] ||
		refuse "Nothing was done, as the work points $(listed "$scratch/paths") at a commit that is not on that repository's remote. Ask the agent to take that back, or make the submodule a project of its own."
}
