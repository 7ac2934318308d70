# shellcheck shell=sh
# Part of `snapshots`: brings the desk's state to a checkout.
# shellcheck disable=SC2154,SC2034,SC2030,SC2031 # variables are shared with `snapshots`

is_applied() {
	[ "$now" = "$base" ] || { [ "$(tree_of "$now")" = "$(tree_of "$base")" ] && [ "$head" = "$(head_of "$base")" ]; }
}

# If the checkout may catch up, prints why, the base, the start and the start's HEAD.
offer_catch_up() {
	if is_applied; then why=applied; elif [ "$now" = "$pushed" ]; then why=pushed; else return 0; fi
	is_busy "$(agent_git rev-parse --absolute-git-dir)" || echo "$why $base $start $(head_of "$start")"
}

# Sets $target to the desk's snapshot, on the branch that the agent has begun if there is one.
# Fails if the owner has changed branch too.
choose_target() {
	target=$1
	[ "$now" != "$base" ] && [ "$now" != "$pushed" ] || return 0
	branch=$(branch_of "$now")
	case $(branch_of "$1") in
	"$branch") ;;
	"$(branch_of "$base")") target=$(commit "$1" "$branch" "$(head_of "$1")") ;;
	*) [ "$branch" = "$(branch_of "$base")" ] ;;
	esac
}

# Prints "moved" or "same", and the branch that is now as the desk has it, if any.
# It follows `begin` at once, and the files become a known snapshot, so neither needs a new scan.
catch_up() {
	receive
	now=$before
	choose_target "$1" || return 0
	had_submodules=$([ ! -f .gitmodules ] || echo yes)
	move "$now" "$target" "$(printf "update refs/claw/%s $1\n" start base)
update refs/claw/before $target"
	branch=$(branch_of "$target")
	[ "$now" != "$target" ] || { echo "same $branch" && return; }
	echo "moved $branch"
	[ -z "$had_submodules" ] || drop_submodules "$now" "$target"
	head=$(head_of "$target")
	rm -f "$GIT_INDEX_FILE.last"
	if [ -s "$scratch/spared" ] || [ -z "$head" ]; then
		take_snapshot
		git update-ref refs/claw/before "$now"
		return
	fi
	changed_entries "$now" "$target" >"$scratch/entries"
	git update-index --index-info <"$scratch/entries"
	git update-ref refs/heads/agent "$head"
	echo "$target $branch $head" >"$GIT_INDEX_FILE.last"
}
