#!/usr/bin/env bats
# What reaches a checkout from the desk before a turn, /discard, and what a fork starts with.
# shellcheck disable=SC2016 # lines for the agent's shell
load lib/review

bump_submodule() {
	echo "$1" >"$DESK/library/code"
	git -C "$DESK/library" commit -qam "$1"
	desk commit -qam "bump to $1"
}

@test "a submodule follows the desk, and one that cannot is not rolled back by the agent's commit" {
	add_submodule
	add_project
	bump_submodule two
	turn 'cp library/code seen; git add -A; git commit -qm seen'
	same "$(agent 'git show --format= --name-only; cat seen')" $'seen\ntwo'
	not contains "$(app apply)" 'Left out'

	turn 'echo mine >library/code'
	bump_submodule three
	turn 'echo x >>a; git add -A; git commit -qam x'
	same "$(agent 'git show --format= --name-only; cat library/code')" $'a\nmine'
	app apply
	turn 'git -C library checkout -q .'
	turn true
	same "$(agent 'cat library/code; git ls-files -v library; git status -s')" $'three\nH library'
}

@test "a submodule that the owner adds or removes comes and goes" {
	add_project
	add_submodule
	turn true
	same "$(agent 'cat library/code; git status -s')" code
	desk rm -q library && desk commit -qm gone
	turn true
	same "$(agent 'git status -s')" ''
}

@test "a checkout catches up once its push is merged or squashed, and not before" {
	add_remote
	add_project
	turn 'sed -i 3s/.*/fix/ a; git commit -qam fix'
	app push
	echo later >"$DESK/later"
	turn true
	same "$(agent 'grep fix a; ls')" $'fix\na\nb'
	desk merge -q origin/claw/app
	sed -i s/fix/better/ "$DESK/a" && desk commit -qam better
	turn 'grep better a >>b; git commit -qam again'
	app push second
	desk merge -q --squash origin/second && desk commit -qm squashed
	turn true
	same "$(agent 'git log --format=%s; tail -n 1 b')" $'squashed\nbetter\nfix\nfirst\nbetter'
}

@test "discard starts afresh from the desk, and can be undone" {
	add_project
	turn 'sed -i 3s/.*/fix/ a; git commit -qam fix; echo x >x'
	work=$(fingerprint "$CHECKOUT") patch=$(app diff)
	sed -i 3s/.*/better/ "$DESK/a" && desk commit -qam better
	contains "$(app discard)" 'Discarded: 2 files'
	same "$(fingerprint "$CHECKOUT") $(app diff)" "$(fingerprint "$DESK") "
	turn true
	app undo
	same "$(fingerprint "$CHECKOUT") $(app diff)" "$work $patch"
	app redo
	same "$(fingerprint "$CHECKOUT") $(app diff)" "$(fingerprint "$DESK") "
}

@test "the agent stays on a branch that it has begun, and still gets the owner's changes" {
	add_project
	turn 'git switch -qc topic'
	echo x >>"$DESK/a" && desk commit -qam second
	echo x >>"$DESK/b"
	turn true
	same "$(agent 'git status -sb; git log -1 --format=%s; git log -1 --format=%s main')" $'## topic\n M b\nsecond\nsecond'
	desk switch -qc other
	turn true
	same "$(agent 'git branch --show-current')" topic
}

@test "later branches, tags and fetches arrive beside unapplied work, and the agent's own branches stay" {
	add_remote
	desk branch shared && desk branch gone && desk branch fix
	add_project
	turn 'git switch -q shared; git commit -q --allow-empty -m agent; git switch -q main; git branch taken/x; echo x >x'
	desk switch -q shared && echo y >>"$DESK/a" && desk commit -qam owner
	desk branch -qD gone fix && desk branch later && desk branch fix/one && desk branch taken && desk tag -am one v1
	desk push -q origin HEAD:main
	turn true
	same "$(agent 'git for-each-ref --format="%(refname:short) %(subject)"; ls x; git fsck --no-dangling')" 'fix/one owner
later owner
main first
shared agent
taken/x first
origin/main owner
v1 one
x'
	contains "$(app undo)" '`x`'

	# The next commit builds on one that the agent has since thrown away.
	turn 'git for-each-ref --contains later --format="delete %(refname)" | git update-ref --stdin; git reflog expire --expire=all --all; git gc -q --prune=now; echo x >x'
	desk commit -q --allow-empty -m again && desk branch newest
	turn true
	same "$(agent 'git log --format=%s newest')" $'again\nowner\nfirst'
}

@test "a fork has the other's branches, mounts and network rules" {
	mkdir "$HOME/data" && echo shown >"$HOME/data/file"
	add_project
	claw mount -w app add --allow "$HOME/data"
	claw network -w app allow 127.0.0.1:9
	turn 'git switch -qc side; git commit -q --allow-empty -m side; git switch -q main; echo x >x'
	app fork second
	same "$(claw-sandbox -w second sh -c "cat $HOME/data/file; git log -1 --format=%s side; touch $HOME/data/x 2>/dev/null || echo read-only")" $'shown\nside\nread-only'
	contains "$(claw network -w second list)" 127.0.0.1:9
	contains "$(claw -w second undo || true)" 'nothing to undo'
}

@test "a project in place has no fork" {
	add_project --in-place
	run -65 app fork second
	contains "$output" 'works in place'
}

@test "an ignored file is part of the work for as long as it is staged by force" {
	echo one >"$DESK/first.env" && desk add -f first.env
	add_project
	echo two >"$DESK/second.env" && desk add -f second.env
	turn true
	same "$(agent 'cat *.env') $(app diff)" $'one\ntwo '
	desk rm -q --cached first.env
	turn 'echo three >third.env; git add -f third.env'
	contains "$(app apply)" '1 file (+1 −0): `third.env`'
	same "$(agent 'ls *.env') $(cat "$DESK"/*.env)" $'second.env\nthird.env one\ntwo\nthree'
}
