# shellcheck shell=sh
# Which of the desk's branches the agent's work is for, and where it begins. For /apply, after desk.sh.
# shellcheck disable=SC2154,SC2034 # variables are shared with /apply

# Prints the commit on which the agent's own commits build. What claw has pushed is the agent's too.
find_fork() {
	sed 's/ .*//; s/^/^/' "$review/pushed" >"$scratch/pushed" 2>/dev/null || true
	first=$({
		git for-each-ref --format='^%(objectname)' refs/remotes | lines_not_in "$scratch/pushed"
		git for-each-ref --format='^%(objectname)' refs/heads refs/tags
		head_of "$base" | sed -n 's/^./^&/p'
	} | git rev-list --first-parent --stdin "$1" -- | tail -n 1)
	if [ -z "$first" ]; then echo "$1"; else git rev-parse -q --verify "$first^" || true; fi
}

# Moves $base onto $fork, with the uncommitted work that the agent took along. Otherwise all that
# differs between the two branches would count as the agent's work.
move_base() {
	onto=$(tree_of "$fork")
	carried=$(merge "$(tree_of "$(head_of "$base")")" "$base" "$onto") || true
	changed_paths "$onto" "$work" | lines_not_in "$scratch/conflicts" >"$scratch/paths"
	changed_entries "$onto" "$carried" | entries_at "$scratch/paths" >"$scratch/carried"
	carried=$(amend_tree "$onto" <"$scratch/carried")
	base=$(commit "$carried" "$work_branch" "$fork")
}

# Sets $work_branch. A branch that only the agent has belongs to the one on which it was begun.
find_work_branch() {
	work_branch=$(branch_of "$work") begun_on=$(branch_of "$start") work_head=$(head_of "$work")
	[ "$work_branch" != "$begun_on" ] || return 0
	fork=$start_head
	if [ "$work_branch" != "$(branch_of "$base")" ] && [ -n "$work_head" ]; then
		fork=$(find_fork "$work_head")
		[ "$fork" = "$(head_of "$base")" ] || move_base
	fi
	if git show-ref -q --verify -- "$work_branch" && [ "$work_branch" != HEAD ]; then
		return
	elif is_ancestor "$fork" "$start_head"; then
		work_branch=$begun_on
	elif is_ancestor "$fork" "$desk_head"; then
		work_branch=$desk_branch
	else
		work_branch=$(git for-each-ref --count=1 --format='%(refname)' --contains "$fork" refs/heads refs/remotes refs/tags)
		work_branch=${work_branch:-$begun_on}
	fi
}

# Moves $base past those of the agent's commits that the desk already has, from a fork or a merged
# push. Otherwise what a later commit does to the same lines would conflict, or be lost.
skip_shared_commits() {
	[ -n "$desk_head" ] && [ -n "$work_head" ] || return 0
	first=$(git rev-list --first-parent --cherry-pick --right-only "$desk_head...$work_head" ${base_head:+"^$base_head"} -- | tail -n 1)
	shared=$work_head
	[ -z "$first" ] || shared=$(git rev-parse -q --verify "$first^") || return 0
	[ "$shared" != "$base_head" ] && is_ancestor "$base_head" "$shared" || return 0
	carried=$(merge "$(tree_of "$base_head")" "$base" "$shared") || return 0
	# The desk may have the commits, but no longer their changes, as after /undo and /apply.
	both=$(merge "$base" "$now" "$carried") && [ "$both" = "$(tree_of "$now")" ] || return 0
	base=$(commit "$carried" "$work_branch" "$shared") base_head=$shared
}
