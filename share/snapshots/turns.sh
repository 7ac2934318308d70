# shellcheck shell=sh
# Part of `snapshots`: records turns, and takes them back.
#
# refs/turns/N and refs/undone/N are two stacks of steps. A step is a commit whose subject is the
# snapshots EARLIER LATER, and whose body names what else the turn changed. If it replaced the
# base, the subject goes on with the new BASE, and the START and BASE to go back to.
# shellcheck disable=SC2154,SC2034,SC2030,SC2031 # variables are shared with `snapshots`

STEPS_KEPT=20

# Prints the refs of a stack, from the top.
list_steps() {
	git for-each-ref --sort=-version:refname --format='%(refname)' "$@"
}

# Sets $top, $earlier, $later, $replaced and $beyond, or fails if the stack is empty.
read_step() {
	top=$(list_steps --count=1 "refs/$1")
	[ -n "$top" ] || return
	read -r earlier later replaced <<-END
		$(git log -1 --format=%s "$top" --)
	END
	beyond=$(git log -1 --format=%b "$top" --)
}

# make_step BEYOND EARLIER LATER [BASE START BASE]
make_step() (
	body=$1
	shift
	commit "$2" "$*

$body" "$@"
)

# push_step STACK STEP: prints a line for update-ref.
push_step() (
	top=$(list_steps --count=1 "refs/$1")
	top=${top##*/}
	echo "update refs/$1/$((${top:-0} + 1)) $2"
)

# What a turn may change that no snapshot holds, as lines of a state and a name.
list_beyond() {
	agent_git for-each-ref --format='%(objectname) %(refname)' refs/heads 2>/dev/null || true
	list_repositories | while IFS= read -r path; do
		printf '%s %s/\n' "$(repository_state "$path" 2>&1 | git hash-object --stdin)" "$path"
	done
}

begin_turn() {
	close_crashed_turn
	list_beyond >"$store/beyond"
	git update-ref refs/claw/before "$now"
}

# Ends the turn that began at $before. Sets $beyond to the other branches and repositories that it changed.
record_turn() {
	beyond=$(list_beyond | awk -v first="$(branch_of "$before")" -v last="$branch" '
		{ count[$0] += FILENAME ~ /beyond$/ ? 1 : -1 }
		END {
			for (line in count) if (count[line]) changed[substr(line, index(line, " ") + 1)]
			for (name in changed) if (name != first && name != last) print name | "sort"
		}' "$store/beyond" -)
	{
		echo 'delete refs/claw/before'
		[ "$before$beyond" = "$now" ] || push_step turns "$(make_step "$beyond" "$before" "$now")"
	} | git update-ref --stdin
}

# A turn that a crash cut short is still open. In place, the owner may have worked since.
close_crashed_turn() {
	[ -n "$before" ] || return 0
	if [ "$mode" = checkout ]; then record_turn; else git update-ref -d refs/claw/before; fi
	read_refs
}

# Counts turns. Once in STEPS_KEPT, it drops the older steps and all that only they hold.
prune_snapshots() {
	if [ -s "$store/turn-count" ]; then
		read -r count <"$store/turn-count"
	else
		# The project's history, which is too large to pack again.
		for pack in "$store"/objects/pack/*.pack; do [ ! -f "$pack" ] || : >"${pack%pack}keep"; done
		count=0
	fi
	echo $(((count + 1) % STEPS_KEPT)) >"$store/turn-count"
	[ $((count + 1)) -eq $STEPS_KEPT ] || return 0
	for stack in turns undone; do
		list_steps "refs/$stack" | sed "1,${STEPS_KEPT}d; s/^/delete /"
	done | git update-ref --stdin
	list_delivered | sort -u >"$scratch/tips"
	mv "$scratch/tips" "$store/desk-tips"
	git reflog expire --expire=all --all
	git update-ref refs/claw/newest "$now"
	git repack -adq --no-write-bitmap-index
	git prune
}

# The entries that remove from FROM what TO ignores, and so may well have been there unseen.
ignored_in() (
	changed_paths "$1" "$2" | grep -q '\.gitignore"\{0,1\}$' || exit 0
	rm -rf "$scratch/rules" && mkdir "$scratch/rules" && cd "$scratch/rules" || exit
	GIT_INDEX_FILE=$scratch/amended GIT_WORK_TREE=$PWD
	git read-tree "$2"
	git ls-files -z '*.gitignore' | git checkout-index -z --stdin
	changed_paths "$1" "$2" --diff-filter=D | git check-ignore --no-index --stdin |
		sed "s/^/0 $(echo "$now" | tr 1-9a-f 0)$TAB/"
)

# open_step STACK ID: reads the top step, which must be the one that a button showed. Exits if there is none.
open_step() {
	close_crashed_turn
	read_step "$1" || exit 0
	case $later in "$2"*) ;; *) fail 'that is no longer the last turn, so nothing was changed' ;; esac
	pop="delete $top"
}

# describe_step FROM TO: the step's changes, for summary.jq.
describe_step() {
	describe turn "$1" "$2"
	[ -z "$beyond" ] || printf '%s\n' "$beyond" | sed "s/^/beyond$TAB/"
}

# Narrows the step to some paths. The rest of it, with the commits, stays on the stack.
narrow_step() {
	changes_in() { GIT_LITERAL_PATHSPECS=1 git diff-tree -r "$later" "$earlier" -- "$@"; }
	# A chat splits a name at its spaces.
	[ -z "$(changes_in "$*")" ] || set -- "$*"
	for path; do
		[ -n "$(changes_in "$path")" ] || fail "the last turn did not change $path, so nothing was undone"
	done
	tree=$(changes_in "$@" | as_entries | amend_tree "$later")
	middle=$(commit "$tree" "$(branch_of "$later")" "$(head_of "$later")")
	# shellcheck disable=SC2086 # ids
	[ "$middle$beyond" = "$earlier" ] || pop="update $top $(make_step "$beyond" "$earlier" "$middle" $replaced)"
	earlier=$middle beyond='' replaced=''
}

# A step that replaced the base also brought in the owner's work. Reversed on a later base, that would
# look like the agent's doing, so the old base comes back too, and the step stretches to the present.
stretch_step() {
	[ "$now" = "$later" ] || is_applied ||
		fail 'nothing was changed, as the checkout has caught up with yours since then; /undo skip passes over that step'
	later=$now
}

# Prints $later, with the Git LFS pointer that $now has for a conflicting file, if it stands for the
# same contents. An applied file becomes one when the checkout catches up.
with_present_pointers() (
	changed_entries "$later" "$now" >"$scratch/present"
	changed_entries "$now" "$later" | sed -n /^100/p | entries_at "$scratch/conflicts" |
		while IFS=$TAB read -r entry path; do
			git cat-file blob "${entry#* }" >"$scratch/content"
			git lfs pointer --file="$scratch/content" >"$scratch/pointer" 2>/dev/null || continue
			grep -Fx "${entry% *} $(git hash-object --stdin <"$scratch/pointer")$TAB$path" "$scratch/present" || true
		done >"$scratch/pointers"
	rm -f "$scratch/content"
	commit "$(amend_tree "$later" <"$scratch/pointers")" "$(branch_of "$later")" "$(head_of "$later")"
)

# Reverses the open step, and puts that on the stack that is named.
take_back() {
	[ "$mode" = checkout ] || ! is_busy "$(agent_git rev-parse --absolute-git-dir)" || fail 'finish the merge or rebase first'
	read -r new_base old_start old_base <<-END
		$replaced
	END
	[ "${new_base:-$base}" = "$base" ] || stretch_step
	tree=$(merge "$later" "$now" "$earlier") ||
		{ later=$(with_present_pointers) && tree=$(merge "$later" "$now" "$earlier"); } ||
		fail "nothing was changed, as these lines have been edited since: $(sed 5q "$scratch/conflicts" | paste -s -d ' ' -)"

	# Commits that were made since then stay, and so must those below them.
	target=$now
	[ "$head $branch" != "$(head_of "$later") $(branch_of "$later")" ] && [ -e .git ] || target=$earlier
	target=$(commit "$tree" "$(branch_of "$target")" "$(head_of "$target")")
	ignored_in "$now" "$target" >"$scratch/unseen"
	tree=$(amend_tree "$now" <"$scratch/unseen")
	leaving=$(commit "$tree" "$branch" "$head")
	if [ -n "$new_base" ]; then
		updates="$(push_step "$1" "$(make_step '' "$later" "$earlier" "$old_base" "$start" "$base")")
update refs/claw/start $old_start
update refs/claw/base $old_base"
	else
		updates=$(push_step "$1" "$(make_step '' "$later" "$earlier")")
	fi
	move "$leaving" "$target" "$pop
$updates"
	echo "id$TAB$earlier"
	[ "$(head_of "$target")" = "$(head_of "$earlier")" ] || echo commits-stay
}

# undo ID [PATH...]
undo() {
	open_step turns "$1"
	shift
	[ "$mode" = in-place ] || [ -n "$replaced" ] || ! is_applied || echo was-applied
	[ $# -eq 0 ] || narrow_step "$@"
	if [ "$earlier" = "$later" ]; then git update-ref -d "$top"; else take_back undone; fi
	describe_step "$earlier" "$later"
}

redo() {
	open_step undone "$1"
	take_back turns
	is_ancestor "$(head_of "$earlier")" "$(head_of "$target")" || echo uncommitted
	describe_step "$later" "$earlier"
}

# Shows what undo would take back.
preview() {
	open_step turns "$1"
	echo "id$TAB$later"
	describe_step "$earlier" "$later"
	old=$(head_of "$earlier") new=$(head_of "$later")
	[ -z "$new" ] || git log --format="commit$TAB%h %s" "$new" ${old:+"^$old"} --
}

# adopt SNAPSHOT START BASE: replaces the work, as a step that can be undone.
adopt() {
	receive
	close_crashed_turn
	step=
	[ "$1 $3" = "$now $base" ] || step=$(push_step turns "$(make_step '' "$now" "$1" "$3" "$start" "$base")")
	move "$now" "$1" "update refs/claw/start $2
update refs/claw/base $3
$step"
}
