# shellcheck shell=sh
# Part of `snapshots`: records turns, and takes them back.
# shellcheck disable=SC2154,SC2034,SC2030,SC2031 # variables are shared with `snapshots`

# Prints a stack with one more step on it: push_step STACK FROM TO
push_step() {
	commit "$3" step "$2" "$3" "$1"
}

# Ends the turn that began at $before.
record_turn() {
	{
		echo 'delete refs/claw/before'
		[ "$before" = "$now" ] || echo "update refs/claw/turns $(push_step "$turns" "$before" "$now")"
	} | git update-ref --stdin
}

# A turn that a crash cut short is still open. In place, the owner may have worked since.
close_crashed_turn() {
	[ -n "$before" ] || return 0
	[ "$mode" = checkout ] || before=$now
	record_turn
	read_refs
}

# The entries that remove from FROM what TO ignores, and so may well have been there unseen.
ignored_in() (
	changed_paths "$1" "$2" | grep -q '\.gitignore"\{0,1\}$' || exit 0
	rm -rf "$scratch/rules" && mkdir "$scratch/rules" && cd "$scratch/rules"
	GIT_INDEX_FILE=$scratch/amended GIT_WORK_TREE=$PWD
	git read-tree "$2"
	git ls-files -z '*.gitignore' | git checkout-index -z --stdin
	changed_paths "$1" "$2" --diff-filter=D | git check-ignore --no-index --stdin |
		sed "s/^/0 $(echo "$now" | tr 1-9a-f 0)$TAB/"
)

# take_back STACK OTHER [ID]: reverses the top step of one stack, and puts that on the other.
take_back() {
	close_crashed_turn
	top=$(git rev-parse -q --verify "refs/claw/$1") || return 0
	read -r earlier later rest <<-END
		$(head_of "$top")
	END
	case $later in "${3:-}"*) ;; *) fail 'that is no longer the last turn, so nothing was changed' ;; esac
	[ "$mode" = checkout ] || ! is_busy "$(agent_git rev-parse --absolute-git-dir)" || fail 'finish the merge or rebase first'
	tree=$(merge "$later" "$now" "$earlier") ||
		fail "nothing was changed, as these lines have been edited since: $(sed 5q "$scratch/conflicts" | paste -s -d ' ' -)"

	# Commits that were made since then stay, and so must those below them.
	target=$now
	[ "$head $branch" != "$(head_of "$later") $(branch_of "$later")" ] && [ -e .git ] || target=$earlier
	target=$(commit "$tree" "$(branch_of "$target")" "$(head_of "$target")")
	ignored_in "$now" "$target" >"$scratch/unseen"
	tree=$(amend_tree "$now" <"$scratch/unseen")
	leaving=$(commit "$tree" "$branch" "$head")
	other=$(git rev-parse -q --verify "refs/claw/$2") || other=
	[ -n "$rest" ] && pop="update refs/claw/$1 $rest" || pop="delete refs/claw/$1"
	move "$leaving" "$target" "$pop
update refs/claw/$2 $(push_step "$other" "$later" "$earlier")"
	echo "id$TAB$earlier"
	describe turn "$earlier" "$later"
	[ "$(head_of "$target")" = "$(head_of "$earlier")" ] || echo commits-stay
}
