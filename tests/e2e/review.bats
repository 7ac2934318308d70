#!/usr/bin/env bats
# A project's checkout, and /diff, /undo, /apply and /push.
# shellcheck disable=SC2016 # lines for the agent's shell
load lib/review

@test "the checkout has the desk's work and named files, but no inode, stash or password" {
	desk remote add origin https://me:secret@example.org/app.git
	echo hidden >>"$DESK/a" && desk stash -q
	echo edit >>"$DESK/a"
	echo new >"$DESK/new file"
	echo key | tee "$DESK/lent.env" >"$DESK/kept.env"
	before=$(fingerprint "$DESK")
	add_project --with lent.env
	same "$(agent 'git status -sb; git remote get-url origin; git stash list; ls *.env')" '## main
 M a
?? "new file"
https://example.org/app.git
lent.env'
	same "$(find "$CHECKOUT" -type f -links +1)" ''
	agent 'git stash -qu && git switch -qc x && git commit -q --allow-empty -m x && git rebase -q main && git fsck'
	same "$(fingerprint "$DESK")" "$before"
}

@test "a desk may be a linked worktree, shallow and detached, with submodules" {
	add_submodule
	git clone -q --depth 1 "file://$DESK" "$HOME/shallow"
	DESK=$HOME/linked
	git -C "$HOME/shallow" worktree add -q --detach "$DESK"
	desk -c protocol.file.allow=always submodule -q update --init
	add_project
	same "$(agent 'git status -s; git submodule status | cut -c 1; cat library/code')" $' \ncode'
	turn 'echo x >>a; git commit -qam third; echo y >library/more'
	contains "$(app apply)" 'Left out, as a repository of its own: `library/`'
	same "$(
		desk log --format=%s
		desk status -s
	)" $'third\nsecond'
	contains "$(CLAW_PREFIX=$BUILD "$BUILD/libexec/claw/project-unapplied" app)" submodule
}

@test "a repository with no commit yet gets its first, which can be undone" {
	rm -rf "$DESK" && git init -q "$DESK"
	add_project
	turn 'echo x >x; git add x; git commit -qm root'
	app undo
	same "$(agent 'ls; git status -sb')" '## No commits yet on main'
	app redo
	app apply
	same "$(
		desk log --format=%s
		desk status -s
		cat "$DESK/x"
	)" $'root\nx'
}

@test "a checkout catches up with the desk unless it holds unapplied work" {
	add_project
	desk switch -qc topic && desk rm -q b && desk commit -qm second
	echo edit >>"$DESK/a"
	turn 'git status -sb >~/seen; echo mine >c'
	same "$(cat "$STATE/home/seen")" $'## topic\n M a'
	echo later >"$DESK/later"
	turn true
	[ ! -e "$CHECKOUT/later" ]
	same "$(app diff | grep '^[+-]')" $'--- /dev/null\n+++ b/c\n+mine'
}

@test "undo goes back turn by turn, even past a deleted repository, and redo goes forward" {
	add_project
	first=$(fingerprint "$CHECKOUT")
	turn 'echo one >>a; git commit -qam one; rm b; mkdir b; echo x >b/x'
	second=$(fingerprint "$CHECKOUT")
	turn 'rm -rf .git .gitignore *'
	app undo
	same "$(fingerprint "$CHECKOUT")" "$second"
	contains "$(app undo)" '1 commit'
	same "$(fingerprint "$CHECKOUT")" "$first"
	run -1 app undo
	contains "$output" 'nothing to undo'
	app redo
	same "$(fingerprint "$CHECKOUT")" "$second"
}

@test "the agent is told once of an undo, and of catching up" {
	add_project
	turn 'echo x >x'
	app undo
	echo later >"$DESK/later"
	script "$PWD/recorder" '#!/bin/sh' "tee -a $PWD/heard | $FAKES/claude.py \"\$@\""
	configure --arg path "$PWD/recorder" '.sandbox.runtime = "none" | .models += {provider: "anthropic", anthropic: {$path}}'
	app send first
	app send second
	same "$(grep -c 'has undone.*`x`.*has caught up' heard) $(grep -c 'Since your last' heard)" '1 1'
}

@test "in place, undo keeps the owner's edits, staged changes and ignored files" {
	echo key >"$DESK/notes.env"
	echo '/build' >>"$DESK/.gitignore" && echo mine >"$DESK/build"
	add_project --in-place
	sed -i 1s/.*/before/ "$DESK/a"
	turn 'sed -i 10s/.*/agent/ a; echo x >x; git add x; git commit -qm x; git checkout .gitignore'
	sed -i 20s/.*/after/ "$DESK/a"
	echo staged >>"$DESK/b" && desk add b
	app undo all
	same "$(
		desk status -s
		desk log --format=%s
		grep '[a-z]' "$DESK/a" "$DESK/build" -h
	)" ' M .gitignore
 M a
M  b
first
before
after
mine'
	turn 'sed -i 5s/.*/agent/ a'
	sed -i 5s/.*/owner/ "$DESK/a"
	run -1 app undo all
	contains "$output" 'edited since'
	grep -qx owner "$DESK/a"
}

@test "apply keeps the agent's commits, and the owner's work as it was" {
	sed -i 1s/.*/unstaged/ "$DESK/a"
	echo scratch >"$DESK/scratch"
	add_project
	turn 'sed -i 10s/.*/agent/ a; git add -A; git commit -qm swept; echo loose >loose'
	echo c >"$DESK/c" && desk add c && desk commit -qm second
	echo staged >>"$DESK/b" && desk add b
	contains "$(app apply)" 'Applied to `main`: 2 files (+2 −1), 1 commit'
	same "$(
		desk log --format=%s
		desk status -s
	)" 'swept
second
first
 M a
M  b
?? loose
?? scratch'
	same "$(desk show --format= | grep '^[+-][^+-]')" $'-10\n+agent'
	same "$(app apply)" 'There is nothing to apply.'

	# The agent's own uncommitted file is not the owner's work, and a commit that fits keeps its id.
	turn 'echo better >loose; git add loose; git commit -qm loose'
	app apply
	same "$(desk rev-parse HEAD)" "$(agent 'git rev-parse HEAD')"
	desk fsck --no-dangling
}

@test "apply overwrites no ignored file, and uncommitted work only when told to" {
	echo key >"$DESK/a.env"
	echo scratch >"$DESK/scratch"
	add_project
	before=$(fingerprint "$DESK")
	for line in 'echo x >a.env' 'mkdir a.env; echo x >a.env/x'; do
		turn "$line; git add -f a.env; git commit -qm x; echo x >>b"
		run -1 app apply overwrite
		contains "$output" 'Git ignores'
		app undo
	done
	turn 'git clean -fdq; echo x >>b'
	run -1 app apply
	contains "$output" 'not committed, in `scratch`'
	same "$(fingerprint "$DESK")" "$before"
	app apply overwrite
	[ ! -e "$DESK/scratch" ]
	same "$(desk show refs/claw/before-apply:scratch)" scratch
}

@test "on a conflict the desk stays as it was, and the button has the agent resolve it" {
	use_command 'if grep -q "^<<<" a; then sed -i "/^[<=>]/d" a; else sh; fi; echo finished'
	add_project
	start_chat
	say 'sed -i 5s/.*/agent/ a; echo x >>b'
	same "$(hear Changed)" 'Changed 2 files (+2 −1): a, b'
	sed -i 5s/.*/owner/ "$DESK/a"
	before=$(fingerprint "$DESK")
	say "$(button Changed Apply)"
	say "$(button 'both changed' 'Ask the agent to resolve it')"
	hear Changed 2
	same "$(fingerprint "$DESK")" "$before"
	say "$(button Changed Apply)"
	hear Applied
	same "$(grep -h '[a-z]' "$DESK/a" "$DESK/b")" $'owner\nagent\nx'
}

@test "a line follows each turn that changed files, and its buttons act on no later work" {
	add_remote
	add_project
	start_chat
	say 'mkdir -p .github/workflows; echo x >.github/workflows/ci.yml'
	contains "$(hear Changed)" 'may run these unasked: .github/workflows/ci.yml'
	apply=$(button Changed Apply) push=$(button Changed Push) undo=$(button Changed Undo)
	say 'echo x >late; sleep 600'
	eventually test -e "$CHECKOUT/late"
	say /diff
	contains "$(hear 'diff --git')" '+++ b/late'
	say /undo
	hear 'still at work; try'
	say /abort
	contains "$(hear 'Changed 1 file .*: late')" 'Not yet applied, in all: 2 files'
	say "$apply" && say "$push" && say "$undo"
	hear 'has changed since' 2
	hear 'no longer the last turn'
	same "$(
		desk status -s
		remote branch
	)" '* main'

	say 'seq 5000 >long'
	hear 'Changed.*long'
	say /diff
	contains "$(calls sendDocument 1)" app.patch
}

@test "push leaves out the owner's uncommitted work, follows its last push, and never forces" {
	add_remote
	sed -i 1s/.*/private/ "$DESK/a"
	echo private >"$DESK/scratch"
	add_project
	turn 'sed -i 10s/.*/agent/ a; git add -A; git commit -qm swept; echo loose >loose'
	app apply
	turn true
	app push
	same "$(remote diff --name-only main claw/app)" $'a\nloose'
	turn 'echo better >loose; git commit -qam again; git commit -q --amend -m amended'
	first=$(remote rev-parse claw/app)
	app push
	remote merge-base --is-ancestor "$first" claw/app
	same "$(remote show claw/app:loose)" better
	not contains "$(remote log --all -p)" private
	desk fsck --no-dangling

	remote update-ref refs/heads/claw/app "$(remote commit-tree -m other 'main^{tree}')"
	run -1 app push
	contains "$output" 'never forces'
	same "$(remote log --format=%s claw/app)" other
}

@test "push asks before it publishes lent files or what builds on uncommitted work, and offers a pull request" {
	add_remote
	echo key >"$DESK/a.env"
	echo draft >"$DESK/draft"
	add_project --with a.env
	turn 'git add -f a.env; git commit -qm in; git rm -q --cached a.env; git commit -qm out'
	run -1 app push
	contains "$output" '`a.env`, which you lent'
	app undo
	turn 'echo done >draft'
	run -1 app push
	contains "$output" 'not committed, in `draft`'
	same "$(remote branch)" '* main'

	script "$PWD/bin/gh" '#!/bin/sh' 'echo "gh $*"'
	PATH=$PWD/bin:$PATH
	run -0 app push all fix
	same "$(remote show fix:draft)" 'done'
	contains "$(${output##*: })" "pr create --repo $PWD/remote.git --head fix"
}

@test "in place, push asks first, and goes to the remote that the owner had set" {
	add_remote
	add_project --in-place
	turn 'echo x >>a; git commit -qam second; echo loose >loose'
	desk remote set-url origin "$PWD/elsewhere.git"
	run -1 app push
	app push all
	same "$(remote rev-parse claw/app)" "$(desk rev-parse HEAD)"
	contains "$(app apply || true)" 'nothing to apply'
}

@test "a fork starts with the other's unapplied work, which project-unapplied names" {
	unapplied() { CLAW_PREFIX=$BUILD "$BUILD/libexec/claw/project-unapplied" "$1"; }
	add_project
	same "$(unapplied app)" ''
	turn 'git switch -qc side; git commit -q --allow-empty -m side; git switch -q main'
	same "$(unapplied app)" 'commits on another branch'
	turn 'echo x >>a; git commit -qam x; echo y >y'
	claw workspace add other --project "$DESK"
	rm -rf "$STATE/../other/checkout"
	CLAW_PREFIX=$BUILD "$BUILD/libexec/claw/project-create" other app
	same "$(claw -w other diff)" "$(app diff)"
	same "$(unapplied other)" 'changes that are not applied'
	claw -w other apply
	same "$(unapplied other)" ''
	contains "$(app apply)" 'has that work already'
}

@test "outside a project the commands say so" {
	for command in diff undo redo apply push; do
		run -64 claw $command
		contains "$output" 'main is no project'
	done
}

@test "a desk may be a partial clone, and a filtered file stays a pointer in the checkout" {
	git config --global filter.large.clean 'sed s/content/pointer/'
	git config --global filter.large.smudge 'sed s/pointer/content/'
	echo 'big filter=large' >"$DESK/.gitattributes" && echo content >"$DESK/big" && echo x >"$DESK/b"
	desk add . && desk commit -qm second && desk config uploadpack.allowFilter true
	git clone -q --filter=blob:none "file://$DESK" "$HOME/partial"
	DESK=$HOME/partial
	add_project
	turn 'cp big seen; git add -A; git commit -qm third'
	app apply
	same "$(
		cat "$DESK/seen" "$DESK/big"
		desk status -s
	)" $'pointer\ncontent'
}

@test "a push that cannot reach the remote says so first, and then quotes Git" {
	add_project
	desk remote add origin "$PWD/absent.git"
	agent 'echo more >>a'
	run -69 app push
	same "${lines[0]}" 'claw: cannot reach the remote origin'
	contains "$output" absent.git
}
