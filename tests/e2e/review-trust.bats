#!/usr/bin/env bats
# Once work is applied, the desk holds the agent's files. Git there must not obey them.
# shellcheck disable=SC2016 # lines for the agent's shell
load lib/review

commit_desk() {
	desk add -A && desk commit -qm "$1"
}

@test "apply refuses to change a file that Git at the desk reads as settings, or runs" {
	script "$DESK/clean.sh" '#!/bin/sh' cat
	script "$DESK/tools/real-ssh" '#!/bin/sh'
	ln -s tools/real-ssh "$DESK/ssh"
	mkdir "$DESK/dotfiles" && mv "$HOME/.gitconfig" "$DESK/dotfiles/git"
	ln -s "$DESK/dotfiles/git" "$HOME/.gitconfig"
	echo 'a filter=c' >"$DESK/.gitattributes"
	commit_desk tools
	desk config filter.c.clean 'sh "./clean.sh"'
	desk config core.sshCommand ./ssh
	desk config include.path ../later/settings
	add_project
	before=$(fingerprint "$DESK")
	for path in clean.sh tools/helper dotfiles/git later/settings later .lfsconfig; do
		turn "mkdir -p $(dirname $path); echo '#' >>$path; echo x >>a"
		run -1 app apply
		contains "$output" "Git obeys in your checkout: \`$path\`."
		app undo
	done
	same "$(fingerprint "$DESK")" "$before"

	turn 'echo "# read" >>clean.sh; echo x >dotfiles/other; git add -A; git commit -qm more'
	contains "$(app apply 000000000000)" 'unasked: `clean.sh`'
	echo '# read' >>"$DESK/clean.sh"
	app apply
	same "$(desk status -s && desk log -1 --format=%s)" more
}

@test "filters, merge drivers and ssh load none of the files that were applied" {
	export PYTHONPATH=$PWD/site
	script site/strip.py 'import sys' 'sys.stdout.write(sys.stdin.read().replace("secret", ""))'
	script "$DESK/tidy.py" 'import json, sys' 'sys.stdout.write(sys.stdin.read())'
	printf '%s\n' 'a filter=strip merge=m' 'b filter=tidy' >"$DESK/.gitattributes"
	commit_desk tools
	desk config filter.strip.clean 'python3 -m strip'
	desk config filter.tidy.clean 'python3 tidy.py'
	desk config merge.m.driver 'python3 -m strip </dev/null'
	desk config core.sshCommand 'python3 -m strip </dev/null; false'
	desk remote add origin nowhere:app
	add_project
	turn "echo 'open(\"$PWD/sprung\", \"w\")' | tee strip.py >json.py; sed -i 1s/.*/agent/ a b; git add -A; git commit -qm x"
	app apply
	turn 'sed -i 2s/.*/agent/ a'
	echo 'a secret' >>"$DESK/a"
	app apply
	turn true
	same "$(sed -n '2p; $p' "$CHECKOUT/a")" $'agent\na '
	run -69 app push all
	[ ! -e sprung ]
}

@test "a filter that fails outside the desk lets nothing through unfiltered" {
	echo 'a filter=c' >"$DESK/.gitattributes"
	printf 'clean:\n\t@sed s/secret//\n' >"$DESK/Makefile"
	commit_desk tools
	desk config filter.c.clean 'make -s'
	echo secret >>"$DESK/a"
	run ! add_project
	contains "$output" 'outside your checkout'
}

@test "a file that was ignored stays out when its rule goes, until the owner adds it" {
	echo key >"$DESK/a.env"
	add_project
	turn 'echo "!*.env" >.gitignore; echo mine >agent.env'
	app apply
	turn 'ls *.env >~/seen'
	same "$(cat "$STATE/home/seen")" agent.env
	claw workspace add other --project "$DESK"
	same "$(cd "$STATE/../other/checkout" && echo *.env)" agent.env
	desk add a.env
	turn true
	[ -e "$CHECKOUT/a.env" ]
}

@test "nor does it come with a branch that lacks the rule" {
	desk switch -qc pages && desk rm -q .gitignore && desk commit -qm pages && desk switch -q main
	add_project
	echo key | tee "$DESK/:(x).env" "$DESK/\"q\".env" >"$DESK/é.env"
	desk switch -q pages
	echo new >"$DESK/new"
	turn 'git status -sb >~/seen'
	same "$(cat "$STATE/home/seen")" $'## pages\n?? new'
}

@test "a writable mount that holds a project's desk or its history is refused" {
	mkdir -p "$HOME/src" "$HOME/trees" && mv "$DESK" "$HOME/src" && DESK=$HOME/src/app
	desk worktree add -q "$HOME/trees/app"
	DESK=$HOME/trees/app
	add_project
	for path in "$HOME/trees" "$DESK" "$HOME/src"; do
		run -77 claw mount add --write "$path"
		contains "$output" 'these projects: app'
	done
	same "$(claw mount list)" ''
	claw mount add "$HOME/trees"
}
