#!/usr/bin/env bats
# /apply and /push deliver all of the agent's work and nothing else, to the right branch, or refuse.
# shellcheck disable=SC2016 # lines for the agent's shell
load lib/review

# commit_on BRANCH FILE: a new branch of the desk's, with one commit. The desk returns to main.
commit_on() {
	desk switch -qc "$1"
	echo "$1" >"$DESK/$2"
	desk add . && desk commit -qm "$1"
	desk switch -q main
}

history() {
	desk log --format=%s | paste -s -d ' ' -
	desk status -s
}

@test "work on another of the desk's branches goes there, or with 'here' comes without that branch" {
	commit_on release notes
	echo x >"$DESK/feature" && desk add . && desk commit -qm feature
	echo draft >>"$DESK/b"
	add_project
	turn 'git switch -q release; echo fix >>a; git commit -qm fix a'
	run -1 app apply
	contains "$output" 'is for `release`, and your checkout is on `main`'
	cp -a "$HOME" saved
	contains "$(app apply here)" 'Applied to `main`: 1 file'
	same "$(history)" $'fix feature first\n M b'

	rm -rf "$HOME" && mv saved "$HOME"
	desk switch -q release
	contains "$(app apply)" 'Applied to `release`: 1 file'
	same "$(history)" $'fix release first\n M b'
}

@test "a new branch of the agent's belongs where it was begun" {
	commit_on wip draft
	add_project
	turn 'git switch -qc fix wip; echo fix >>a; git commit -qam fix'
	run -1 app apply
	contains "$output" 'is for `wip`'
	app undo
	turn 'git switch -qc topic; echo fix >>a; git commit -qam topic'
	desk switch -q wip
	echo mine >>"$DESK/a"
	run -1 app apply
	contains "$output" 'is for `main`, and your checkout is on `wip`'
	run -1 app apply here
	contains "$output" 'resolve here'
	desk checkout -qf main
	app apply
	same "$(history)" 'topic first'
}

@test "work that stopped in a rebase, or in a conflict, is neither applied nor pushed" {
	add_remote
	desk switch -qc up && sed -i 3s/.*/up/ "$DESK/a" && desk commit -qam up && desk switch -q main
	add_project
	refused() {
		for command in apply push; do
			run -1 app $command
			contains "$output" "$1"
		done
	}
	turn 'sed -i 3s/.*/agent/ a; git commit -qam agent; git rebase -q up >/dev/null 2>&1'
	refused 'in the middle of'
	app undo
	app redo
	refused 'conflict markers in `a`'
	app undo
	turn 'printf "\0a" >c; git add c; git stash -q; printf "\0b" >c; git add c; git commit -qm c; git stash pop >/dev/null 2>&1'
	refused 'in the middle of'
	same "$(history && remote branch)" $'first\n* main'
}

@test "a submodule may move only to a commit that its remote has" {
	git config --global protocol.file.allow always
	git init -q library && git -C library commit -q --allow-empty -m one && git -C library commit -q --allow-empty -m two
	desk submodule -q add "$PWD/library" library && desk commit -qm library
	add_remote
	add_project
	turn 'git -C library commit -q --allow-empty -m mine; git commit -qam pointer'
	for command in apply push 'push all'; do
		# shellcheck disable=SC2086 # words
		run -1 app $command
		contains "$output" 'points `library` at a commit'
	done
	turn 'git -C library checkout -q origin/main^; git commit -qam back'
	app push
	app apply
	desk submodule -q update
	same "$(git -C "$DESK/library" log --format=%s)" one
}

@test "resolving keeps the commits that fit, names the rest, and says what was left unresolved" {
	use_command 'cat >~/heard; if grep -q "^<<<" a; then sed -i "/^[<=>]/d" a; else sh ~/heard; fi; echo finished'
	printf '\0' >"$DESK/binary" && desk add . && desk commit -qm binary
	add_project
	turn 'echo x >x; git add x; git commit -qm one; printf "\0agent" >binary; sed -i 3s/.*/agent/ a; git commit -qam two'
	printf '\0owner' >"$DESK/binary" && sed -i 3s/.*/owner/ "$DESK/a" && desk commit -qam owner
	app apply resolve
	flock "$STATE/lock" true
	contains "$(cat "$STATE/home/heard")" "$(agent 'git log --all --format="%h %s" --abbrev=12' | grep two)"
	contains "$(app apply)" 'did not change these since the conflict: `binary`'
	same "$(history)" $'one owner binary first\n M a'
}

@test "undo goes back past a resolve, to the work as it was" {
	use_command 'if grep -q "^<<<" a; then sed -i "/^[<=>]/d" a; else sh; fi; echo finished'
	add_project
	turn 'sed -i 3s/.*/agent/ a; git commit -qam agent'
	unresolved=$(app diff && fingerprint "$CHECKOUT")
	sed -i 3s/.*/owner/ "$DESK/a" && echo x >"$DESK/x" && desk add . && desk commit -qm owner
	app apply resolve
	flock "$STATE/lock" true
	resolved=$(app diff)
	app undo
	app undo
	same "$(app diff && fingerprint "$CHECKOUT")" "$unresolved"
	app redo
	app redo
	same "$(app diff)" "$resolved"
}

@test "push asks when applied work shares an uncommitted file with the owner's" {
	add_remote
	sed -i 1s/.*/owner/ "$DESK/a"
	add_project
	turn 'sed -i 20s/.*/agent/ a b'
	app apply
	app push
	same "$(remote diff --shortstat main claw/app)" ' 2 files changed, 2 insertions(+), 2 deletions(-)'
	sed -i 1s/.*/owner/ "$DESK/b"
	turn 'echo x >x'
	run -1 app push
	contains "$output" 'not committed, in `a`, `b`'

	desk commit -qam both
	app apply
	echo later >>"$DESK/a"
	turn true
	contains "$(app push)" 'left out: `a`'
}

@test "apply counts a rename as one" {
	add_project
	turn 'git mv a c'
	contains "$(app apply)" '1 file (+0 −0)'
}

@test "status shows an apply that was killed, and the next start, turn or apply finishes it" {
	use_runtime none
	add_project
	turn 'echo x >>a; git commit -qam agent'
	script "$PWD/bin/git" '#!/bin/sh' 'case " $* " in *" -m -u "*) kill -s KILL 0 ;; esac' "exec $(command -v git) \"\$@\""
	PATH=$PWD/bin:$PATH setsid -w claw apply -w app || true
	contains "$(claw status)" 'problem: /apply in app was cut short'
	cp -a "$HOME" saved
	for next in 'app apply' 'turn true' 'claw start'; do
		rm -rf "$HOME" && cp -a saved "$HOME"
		$next >"said.${next#* }"
		eventually test ! -e "$STATE/review/applying"
		not contains "$(claw status)" 'cut short'
		same "$(history && app diff)" 'agent first'
	done
	contains "$(cat said.apply)" 'is now finished'
}
