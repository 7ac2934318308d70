#!/usr/bin/env bats
# Which turn /undo takes back, what it asks in place, and how long snapshots are kept.
# shellcheck disable=SC2016 # Markdown, and lines for the agent's shell
load lib/review

# The runner's steps around a turn, without an agent. during COMMAND...
during() {
	CLAW_PREFIX=$BUILD CLAW_WORKSPACE=app "$BUILD/libexec/claw/project-turn" before
	"$@"
	CLAW_PREFIX=$BUILD CLAW_WORKSPACE=app "$BUILD/libexec/claw/project-turn" after
}

@test "in place, undo lists the files and commits and asks, and takes named files alone" {
	add_project --in-place
	during sh -c 'cd "$0"; echo agent | tee -a a >"new file"; echo owner | tee -a b >mine; git commit -qm "of the owner" b' "$DESK"
	before=$(fingerprint "$DESK")
	run -1 app undo
	contains "$output" '`a`, `b`, `mine`, `new file`'
	contains "$output" 'of the owner'
	run -1 app undo a absent
	contains "$output" 'did not change absent'
	same "$(fingerprint "$DESK")" "$before"

	contains "$(app undo a)" 'Undone: 1 file'
	app undo new file
	same "$(desk status -s) $(desk log -1 --format=%s)" '?? mine of the owner'
	app redo
	app redo
	same "$(fingerprint "$DESK")" "$before"
}

@test "in place, buttons keep a turn of the owner's, and take back the one before" {
	add_project --in-place
	start_chat
	say 'echo agent >>a'
	hear 'Changed.*: a'
	say 'echo owner >>b'
	say "$(button 'Changed.*: b' Undo)"
	say "$(button 'Undo this.*: b' 'Keep it, and show the turn before')"
	say "$(button 'Undo this.*: a' 'Undo all of it')"
	hear Undone
	same "$(desk status -s)" ' M b'
}

@test "a turn that changes only a submodule or another branch is reported, and undo does not pass over it" {
	add_submodule
	add_project
	turn 'echo good >>a'
	for line in 'echo one >>library/code' 'echo two >>library/code'; do
		contains "$(during agent "$line")" 'Changed `library/`'
	done
	contains "$(during agent 'git switch -qc side; git commit -q --allow-empty -m side; git switch -q main')" 'Changed `branch side`'
	same "$(during true)" ''
	for name in 'branch side' library/ library/; do
		run -1 app undo
		contains "$output" "changed only \`$name\`"
	done
	grep -qx good "$CHECKOUT/a"
	contains "$(app undo)" '`a`'
}

@test "a rename counts as one file, is called out by either name, and redo counts what it restores" {
	add_project
	line=$(during agent 'mkdir -p .github/workflows; mv a .github/workflows/a; seq 3 >>b')
	contains "$line" '2 files (+3 −0): `a → .github/workflows/a`'
	contains "$line" 'unasked: `.github/workflows/a`'
	app undo
	contains "$(app redo)" '(+3 −0)'
}

@test "old snapshots are pruned, and the last 20 turns can still be undone" {
	use_runtime none
	add_project
	during sh -c 'head -c 3000000 /dev/urandom >"$0/large"' "$CHECKOUT"
	during rm "$CHECKOUT/large"
	for number in {3..40}; do
		during sh -c 'echo $1 >"$0/number"' "$CHECKOUT" "$number" >/dev/null
	done
	[ "$(du -sk "$STATE/review" | cut -f 1)" -lt 2000 ]
	git -C "$STATE/review/snapshots" fsck --no-dangling
	for _ in {1..19}; do app undo skip; done
	contains "$(app undo 2>&1 || true)" 'edited since: number'
	app undo skip
	contains "$(app undo || true)" 'nothing to undo'
	app apply
	same "$(cat "$DESK/number")" 40
}

@test "undoing applied work says that the desk still has it, and apply then blames no commit" {
	add_project
	during agent 'echo one >>a; git commit -qam one'
	not contains "$(app undo)" 'Your own checkout'
	app redo
	app apply
	contains "$(app undo)" 'Your own checkout is unchanged'
	contains "$(app apply)" 'Your commits stay as they are'
	same "$(desk status -s) $(desk log -1 --format=%s)" ' M a one'
}

@test "redo says so if it cannot bring the commits back" {
	add_project
	turn 'echo new >c; git add c; git commit -qm work'
	app undo
	agent 'git commit -q --allow-empty -m other'
	contains "$(app redo)" 'The changes are uncommitted'
	same "$(agent 'git status --porcelain')" '?? c'
}
