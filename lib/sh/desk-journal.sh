# shellcheck shell=sh
# Changes the desk's files, index and HEAD so that a kill loses nothing. A part of desk.sh.
# shellcheck disable=SC2154,SC2031 # from desk.sh and /apply; functions in parentheses keep their variables

JOURNAL=refs/worktree/claw-applying

# A step that fails half-way, as on a full disk, is taken back.
change_desk() {
	result=$(commit "$files" "$desk_branch" "$new_head")
	journal=$(commit "$now" "applying $workspace" "$now" "$result" "$(commit "$index_from" 'index before')" "$(commit "$index_to" 'index after')")
	keep_at_desk "$journal" "^$desk_head"
	[ -z "$concerned" ] || keep_backup "$now"
	record_applied "$now" "$result"
	echo "$sent_work" >"$review/applying"
	as_owner git update-ref $JOURNAL "$journal"
	trap '' HUP INT TERM
	finish_applying &
	wait $! && return
	read_desk_head
	[ "$desk_head" = "$(head_of "$now")" ] || return 0
	keep_backup "$now"
	(use_desk_umask && move_files "$result" "$now")
	[ "$index_from" = "$index_to" ] || as_owner git read-tree -i -m "$index_to" "$index_from" 2>/dev/null || true
	as_owner git update-ref -d $JOURNAL
	rm "$review/applying"
	die 74 'that failed, so your checkout was put back as it was'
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
		[ "$(branch_of "$journal")" != "applying $workspace" ] || finished=yes
	fi
	as_owner git update-ref -d $JOURNAL
}

mark_applied() {
	snapshots mark base "$1" </dev/null
	tell_agent 'The owner has applied your work to their own checkout.'
	rm -f "$review/applying" "$review/agreed" "$review/unresolved"
}

# Sets $finished if it completes an /apply of this workspace's. `claw status` and `claw run` look
# for $review/applying, which names the work.
resume_applying() {
	finished=
	finish_applying
	[ -e "$review/applying" ] || return 0
	if [ -n "$finished" ]; then mark_applied "$(cat "$review/applying")"; else rm "$review/applying"; fi
}

keep_backup() {
	as_owner git update-ref --create-reflog refs/claw/before-apply "$1"
}
