#!/usr/bin/env bats
# /apply when the desk has some of the agent's commits already.
load lib/review

@test "a fork may rename or rewrite what it inherited, though the other workspace has applied that" {
	add_project
	turn 'echo new >old-name; sed -i s/^5$/five/ a; git add .; git commit -qm shared'
	app fork second
	claw -w second shell sh -c 'git mv old-name new-name; sed -i s/five/5/ a; git commit -qam later'
	app apply
	claw -w second apply
	same "$(desk log --format=%s | xargs)" 'later shared first'
	same "$(desk status --porcelain)" ''
}

@test "later work does not conflict with a commit of the agent's that the owner has merged" {
	echo mine >>"$DESK/b"
	add_project
	turn 'sed -i s/^5$/five/ a; git commit -qm shared a'
	desk fetch -q "$CHECKOUT" main
	desk merge -q --no-ff -m merged FETCH_HEAD
	agent 'sed -i s/five/FIVE/ a; git commit -qm later a'
	contains "$(app apply)" '1 file (+1 −1), 1 commit'
	same "$(desk log --first-parent --format=%s | xargs)" 'later merged first'
	same "$(desk status --porcelain)" ' M b'
}

@test "a commit counts as shared though it was replayed on top of the owner's" {
	add_project
	agent 'echo new >old-name; git add .; git commit -qm shared'
	desk commit -q --allow-empty -m owner
	desk fetch -q "$CHECKOUT" main
	desk cherry-pick FETCH_HEAD
	agent 'git mv old-name new-name; git commit -qm later'
	app apply
	same "$(desk log --format=%s | xargs)" 'later shared owner first'
	same "$(desk ls-files -co | xargs)" '.gitignore a b new-name'
}

@test "a commit whose changes were taken back at the desk can be applied again" {
	add_project
	turn 'echo new >c; git add c; git commit -qm work'
	app apply
	app undo
	app apply
	not test -e "$DESK/c"
	app redo
	app apply
	same "$(<"$DESK/c")" new
}
