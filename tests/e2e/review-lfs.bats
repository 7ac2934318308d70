#!/usr/bin/env bats
# Files in Git LFS, with the real git-lfs and a remote on this machine.
# shellcheck disable=SC2016 # lines for the agent's shell
load lib/review

# The owner has one file that is not pushed yet, and the agent has committed two versions of another.
make_large_files() {
	git lfs install --skip-repo
	add_remote
	desk lfs track '*.bin'
	echo owner >"$DESK/owner.bin"
	desk add . && desk commit -qm owner
	add_project "$@"
	turn 'for n in one two; do echo $n >agent.bin; git add .; git commit -qm $n; done'
}

cloned() {
	rm -rf clone && git clone -q -b claw/app remote.git clone && git -C clone checkout -q "$1"
	git -C clone lfs ls-files -n | (cd clone && xargs cat) | paste -s -d ' ' -
}

@test "push uploads the owner's and the agent's LFS files, whatever .lfsconfig the agent writes" {
	make_large_files
	turn "echo loose >loose.bin; git config -f .lfsconfig lfs.url file://$PWD/other.git"
	git init -q --bare other.git
	app push
	[ ! -e other.git/lfs ]
	git config --global lfs.url "file://$PWD/remote.git"
	same "$(cloned HEAD)" 'two loose owner'
	same "$(cloned HEAD~2)" 'one owner'
}

@test "so it does in place" {
	make_large_files --in-place
	app push all
	same "$(cloned HEAD)" 'two owner'
}

@test "push sends no branch whose LFS files are missing" {
	make_large_files
	turn 'rm -r .git/lfs'
	run -1 app push
	contains "$output" 'LFS'
	same "$(remote branch)" '* main'
}

@test "apply brings the agent's LFS files, with their earlier versions" {
	make_large_files
	contains "$(app apply)" '2 commits'
	same "$(desk status -s && cat "$DESK/agent.bin")" two
	turn 'echo three >agent.bin; git commit -qam three'
	app apply
	same "$(desk status -s && cat "$DESK/agent.bin")" three
	desk checkout -q HEAD~2
	same "$(cat "$DESK/agent.bin")" one
}

@test "undo takes back an LFS file that was applied and has become a pointer, unless the owner changed it" {
	make_large_files
	turn 'echo three >agent.bin; echo new >new.bin'
	app apply
	turn true
	contains "$(cat "$CHECKOUT/agent.bin")" 'oid sha256:'
	app undo
	same "$(cat "$CHECKOUT/agent.bin")" two
	[ ! -e "$CHECKOUT/new.bin" ]
	app redo
	echo mine >"$DESK/agent.bin"
	turn true
	run -1 app undo
	contains "$output" 'edited since: agent.bin'
}
