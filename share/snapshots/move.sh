# shellcheck shell=sh
# Part of `snapshots`: puts the files, HEAD and index into the state of a snapshot.
# shellcheck disable=SC2154,SC2034,SC2030,SC2031 # variables are shared with `snapshots`

give_to_agent() {
	agent_git rev-list --quiet --objects "$1" --not --all 2>/dev/null && return
	{
		echo "$1"
		agent_git rev-parse -q --verify HEAD | exclusions git
	} | git pack-objects -q --revs --stdout | agent_git index-pack --stdin >/dev/null
}

keep_branch() {
	agent_git update-ref "refs/heads/claw/kept-$(printf %.8s "$1")" "$1"
}

# Gives the agent's repository the branch and HEAD of $to.
move_head() {
	if [ "$mode" = checkout ]; then
		if [ -L .git ] || [ ! -d .git ]; then rm -f .git; fi
		agent_git rev-parse 2>/dev/null || (unset GIT_DIR GIT_WORK_TREE && git init -q --template=)
		for name in $OPERATIONS index.lock HEAD.lock "$branch.lock"; do
			[ ! -e ".git/$name" ] || rm -rf ".git/$name"
		done
	fi
	[ -z "$new" ] || give_to_agent "$new"
	# No snapshot holds the commits of a branch that was not checked out.
	tip=$(agent_git rev-parse -q --verify "$branch") || tip=
	if [ -n "$tip" ] && [ "$tip" != "$old" ] && ! agent_git merge-base --is-ancestor "$tip" "$new" 2>/dev/null; then
		keep_branch "$tip"
	fi
	if [ -n "$new" ]; then
		agent_git update-ref --no-deref -m claw "$branch" "$new"
	elif [ "$branch" != HEAD ]; then
		agent_git update-ref -d "$branch"
	fi
	[ "$branch" = HEAD ] || agent_git symbolic-ref HEAD "$branch"
}

# forget_sizes FROM TO. Git calls a file modified if its size has changed, as when it became an LFS pointer.
forget_sizes() {
	changed_paths "$1" "$2" >"$scratch/moved"
	with_index_here ls-files -s | entries_at "$scratch/moved" >"$scratch/entries"
	with_index_here update-index --index-info <"$scratch/entries"
}

# In place, only those entries are reset that hold what is being taken away. The owner's stay.
move_index() {
	old=${old:-$(tree_of)} new=${new:-$(tree_of)}
	if [ "$mode" = checkout ]; then
		with_index_here diff-index --cached --quiet "$new" -- || with_index_here read-tree --reset "$new"
		changed_paths "$new" "$2" --diff-filter=A >"$scratch/added"
		[ ! -s "$scratch/added" ] || stage_ignored with_index_here <"$scratch/added"
		[ ! -d .git/lfs ] || forget_sizes "$1" "$2"
		follow_gitlinks "$1" "$2"
		return
	fi
	{ changed_entries "$new" "$old" && changed_entries "$2" "$1"; } >"$scratch/taken"
	with_index_here diff-index --cached "$new" -- | awk -F "$TAB" '
		FILENAME ~ /taken$/ { taken[$0]; next }
		{ split(substr($1, 2), was, " ") }
		(was[2] " " was[4] FS $2) in taken { print was[1] " " was[3] FS $2 }
	' "$scratch/taken" - >"$scratch/reset"
	with_index_here update-index --index-info <"$scratch/reset"
}

# In place, the owner may have committed since a kill.
may_move_head() {
	[ "$mode" = in-place ] || return 0
	agent_git rev-parse 2>/dev/null || return
	current=$(agent_git rev-parse -q --verify HEAD) || current=
	[ "$current" = "$old" ] || [ "$current" = "$new" ]
}

finish_moving() {
	{ read -r from _ old && read -r to branch new; } <<-END
		$(for side in 1 2; do git log -1 --format='%H %s %P' "$moving^$side^" --; done)
	END
	move_files "$from" "$to"
	if may_move_head; then
		move_head
		move_index "$from" "$to"
	fi
	git log -1 --format=%b "$moving" -- | sed '/^$/d' | git update-ref --stdin
	git update-ref -d refs/claw/moving
	read_refs
}

# move FROM TO UPDATES: goes from one snapshot to another, and then updates the store's refs.
move() {
	moving=$(commit "$2" "moving

$3" "$(commit "$1" from "$1")" "$(commit "$2" to "$2")")
	git update-ref refs/claw/moving "$moving"
	finish_moving
}
