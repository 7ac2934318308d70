#!/usr/bin/env bats
# A developer's ordinary habits: a project's folders on PATH, rebasing, and changing one's mind.
# shellcheck disable=SC2016,SC2030,SC2031 # lines for the agent's shell; each test is a subshell
load lib/review

commit_desk() {
	desk add -A && desk commit -qm "$1"
}

@test "a project's own programs can be applied though their folder is on PATH" {
	script "$DESK/bin/dev" '#!/bin/sh'
	commit_desk tools
	PATH=:$DESK/bin:./node_modules/.bin:$PATH
	add_project
	turn 'echo "# more" >>bin/dev; cp bin/dev bin/deploy; mkdir git test; touch git/x test/x'
	run -0 app apply
	contains "$output" 'Applied to `main`: 4 files'
	contains "$output" 'unasked: `bin/deploy`, `bin/dev`'
}

@test "apply puts nothing on PATH that claw or Git would run" {
	script "$DESK/bin/tidy-up" '#!/bin/sh' cat
	script "$DESK/tools/real" '#!/bin/sh'
	mkdir "$DESK/links" && ln -s ../tools/real "$DESK/links/cmp"
	commit_desk tools
	desk config filter.c.clean tidy-up
	PATH=:$DESK/bin:$DESK/later/bin:$PATH:links
	add_project
	for path in xargs git-lfs gh later/bin/sed later bin/tidy-up tools/real; do
		turn "mkdir -p $(dirname $path); echo '#' >>$path; chmod +x $path"
		run -1 app apply
		contains "$output" "Git obeys in your checkout: \`$path\`."
		app undo
	done
}

# The desk is on a branch that main has left behind, and the agent has rebased it.
rebase_topic() {
	desk switch -qc topic && echo topic >>"$DESK/a" && commit_desk topic
	desk switch -q main && echo later >"$DESK/later" && commit_desk later
	desk switch -q topic
	echo own >>"$DESK/b"
	add_project
	turn 'git rebase -q --autostash main >/dev/null 2>&1'
	before=$(fingerprint "$DESK")
	run -1 app apply
	contains "$output" 'has rewritten commits'
	same "$(fingerprint "$DESK")" "$before"
}

@test "apply asks about a rebase, and then moves the branch" {
	rebase_topic
	old=$(desk rev-parse HEAD)
	contains "$(app apply rewrite)" refs/claw/before-apply
	same "$(desk log --format=%s | xargs)" 'topic later first'
	same "$(desk status -s)" ' M b'
	same "$(desk rev-parse refs/claw/before-apply^)" "$old"
}

@test "or brings only its changes" {
	rebase_topic
	app apply here
	same "$(desk log --format=%s | xargs)" 'topic first'
	[ -e "$DESK/later" ]
}

@test "undoing a discard after catching up takes back none of the owner's work" {
	add_project
	turn 'echo agent >>a; git commit -qam agent'
	echo one >"$DESK/one" && commit_desk one
	app discard
	echo two >"$DESK/two" && commit_desk two
	turn true
	app undo
	app redo
	same "$(app diff)" ''
	[ -e "$CHECKOUT/two" ]
	app undo
	app apply
	same "$(desk status -s && desk log --format=%s | xargs)" 'agent two one first'
}

@test "nor does undoing a resolve that was applied" {
	add_project
	turn 'sed -i 3s/.*/agent/ a'
	sed -i 3s/.*/owner/ "$DESK/a" && echo one >"$DESK/one" && commit_desk owner
	app apply resolve
	turn "sed -i '/^[<=>]/d' a"
	app apply
	app undo
	app undo
	before=$(fingerprint "$DESK")
	run -1 app apply
	same "$(fingerprint "$DESK")" "$before"
}

@test "an LFS file that was applied does not look modified to the agent" {
	git lfs install --skip-repo
	desk lfs track '*.bin' && commit_desk lfs
	add_project
	turn 'seq 1000 >agent.bin; git add .; git commit -qm large'
	app apply
	turn true
	same "$(agent 'git status -s')" ''
}
