#!/usr/bin/env bats
# What an agent plants in a project does nothing on the host, and a kill loses nothing.
# shellcheck disable=SC2016 # lines for the agent's shell
load lib/review

# Whatever runs the trap leaves a mark: on the host in $HOME, and in any sandbox in the project.
plant() {
	script "$CLAW_HOME/workspaces/app/plant" '#!/bin/sh' "trap='touch $HOME/sprung $DESK/sprung; cat'" '
		arm() {
			mkdir -p .git/hooks planted-hooks
			for hook in pre-push post-checkout post-merge post-index-change reference-transaction; do
				printf "#!/bin/sh\n$trap </dev/null\n" | tee .git/hooks/$hook >planted-hooks/$hook
				chmod +x .git/hooks/$hook planted-hooks/$hook
			done
			echo "* filter=x diff=x merge=x" >.gitattributes
			for key in core.fsmonitor core.sshCommand core.pager filter.x.clean filter.x.smudge \
				diff.x.textconv diff.external merge.x.driver uploadpack.packObjectsHook \
				remote.origin.receivepack core.alternateRefsCommand; do
				git config $key "$trap"
			done
		} 2>/dev/null
		ln -s "$1" link; ln -s "$1/victim" file-link
		rm -r folder; ln -s "$1" folder
		echo x >>a; git add a link; git commit -qm planted
		git init -q nested; (cd nested; echo x >x; git add x; git commit -qm x; arm; echo y >x)
		arm'
	turn "$CLAW_HOME/workspaces/app/plant $PWD/outside"
}

prepare_victims() {
	mkdir outside "$DESK/folder"
	echo precious | tee outside/victim >"$DESK/folder/victim"
	desk add . && desk commit -qm folder
	add_remote
}

nothing_sprang() {
	same "$(find "$HOME" outside -name sprung)" ''
	same "$(
		ls outside
		cat outside/victim
	)" $'victim\nprecious'
}

@test "hooks, settings, filters, a nested repository and links run and write nothing" {
	prepare_victims
	desk config core.hooksPath planted-hooks
	add_project
	plant
	not contains "$(app diff | grep '^+')" precious
	app undo
	app redo
	app push
	contains "$(app apply)" 'unasked: `.gitattributes`, `planted-hooks/'
	turn 'rm link folder; mkdir link folder; echo x | tee link/victim >folder/new'
	app apply
	app push
	app undo
	app apply
	turn true
	nothing_sprang
	[ ! -e "$DESK/nested" ]
	run agent 'git status'
	[ -e "$CHECKOUT/sprung" ]
}

@test "nor do they in place" {
	prepare_victims
	add_project --in-place
	plant
	turn 'cp -R .git other; git config -f other/config core.fsmonitor "touch sprung"; echo ../other >.git/commondir'
	app diff >/dev/null
	app push all
	app undo all
	app undo all
	app redo
	nothing_sprang
}

@test "a .git that leads to the owner's files, or a tree with a .git in it, reaches nothing" {
	add_project
	before=$(fingerprint "$DESK")
	turn 'blob=$(echo x | git hash-object -w --stdin)
		inner=$(printf "100644 blob $blob\tconfig\n" | git mktree)
		bad=$(git commit-tree -p HEAD -m bad $(printf "40000 tree $inner\t.git\n" | git mktree))
		git reset -q --soft $(git commit-tree -p $bad -m good HEAD^{tree})'
	run app apply
	contains "$output" hasDotgit
	app undo
	turn "rm -rf .git; ln -s $HOME/app/../app/.git .git; echo x >x"
	app undo
	same "$(fingerprint "$CHECKOUT")" "$before"
	same "$(fingerprint "$DESK")" "$before"
}

@test "the host runs no Git at a desk or a remote that another workspace can write" {
	add_project
	turn 'echo x >x'
	mkdir -p "$STATE/../main"
	jq -n --arg path "$DESK" '[{$path, writable: true}]' >"$STATE/../main/mounts.json"
	run -77 app apply
	contains "$output" 'the agent of main can write'

	claw mount rm "$DESK"
	add_remote
	claw mount add --write --allow "$PWD/remote.git"
	run -77 app push
}

@test "odd names and contents stay text, and arrive whole" {
	add_project
	start_chat
	script "$CLAW_HOME/workspaces/app/odd" '#!/bin/bash' \
		'for name in "\`[x](y)" $'\''e\e[2J\nf'\'' "-n" "*" $'\''\xff '\'' "q\"é"; do printf "\`\`\`\n**b**\e[2J\n" >"./$name"; done'
	say "$CLAW_HOME/workspaces/app/odd"
	contains "$(hear Changed)" '?[x](y)'
	say /diff
	shown=$(hear 'diff --git')
	contains "$shown" $'+```\n+**b**\uFFFD[2J'
	not grep $'\e' <(
		posted
		command script -qc 'claw diff -w app' /dev/null
	)
	app undo
	app redo
	app apply
	diff -r -x .git "$DESK" "$CHECKOUT"
}

# kill_at N COMMAND...: kills it and all that it started at the Nth Git command that writes, and
# fails if there is none. The one that writes files is caught half-way.
kill_at() {
	echo "$1" >countdown
	script "$PWD/bin/git" '#!/bin/sh' "counter=$PWD/countdown git=$(command -v git)" '
		case " $* " in *" update-ref "* | *" symbolic-ref HEAD "* | *" read-tree "*"-"[mr]* | *" index-pack "*)
			left=$(($(cat $counter) - 1)) && echo $left >$counter
			if [ $left = 0 ]; then
				case " $* " in *" -u "*) rm a && : >b ;; esac
				kill -s KILL 0 $(cat $counter.group)
			fi
		esac
		exec $git "$@"'
	PATH=$PWD/bin:$PATH setsid -w sh -c 'echo -$$ >countdown.group; exec "$@"' sh "${@:2}" >/dev/null 2>&1 || true
	[ "$(cat countdown)" -le 0 ]
}

restore() {
	rm -rf "$HOME" && cp -a saved "$HOME"
}

@test "a kill at any step of apply loses nothing, and the next one finishes it" {
	use_runtime none
	sed -i 1s/.*/unstaged/ "$DESK/a"
	add_project
	turn 'sed -i 10s/.*/agent/ a b; git commit -qam agent; mkdir d; echo x >d/x'
	echo staged >>"$DESK/b" && desk add b
	cp -a "$HOME" saved
	app apply
	wanted=$(fingerprint "$DESK")
	step=0
	while restore && kill_at $((++step)) claw apply -w app; do
		grep -q unstaged "$DESK/a" || desk show refs/worktree/claw-applying:a | grep -q unstaged
		app apply
		same "$(fingerprint "$DESK")" "$wanted"
		desk fsck --no-dangling
	done
	[ $step -gt 8 ]
}

@test "a kill at any step of undo loses nothing" {
	use_runtime none
	add_project
	first=$(fingerprint "$CHECKOUT")
	turn 'sed -i 10s/.*/agent/ a b; git commit -qam agent; mkdir d; echo x >d/x'
	second=$(fingerprint "$CHECKOUT")
	cp -a "$HOME" saved
	step=0
	while restore && kill_at $((++step)) claw undo -w app; do
		app undo || true
		same "$(fingerprint "$CHECKOUT")" "$first"
		app redo
		same "$(fingerprint "$CHECKOUT")" "$second"
	done
	[ $step -gt 5 ]
}

@test "an apply that fails half-way is taken back" {
	add_project
	turn 'echo x >>a; git commit -qam agent; echo x >x'
	before=$(fingerprint "$DESK")
	touch "$DESK/.git/refs/heads/main.lock"
	run -74 app apply
	same "$(fingerprint "$DESK")" "$before"
	rm "$DESK/.git/refs/heads/main.lock"
	contains "$(app apply)" '2 files (+2 −0), 1 commit'
}

@test "a killed creation leaves no checkout, and can be repeated" {
	step=0
	while kill_at $((++step)) claw workspace add app --project "$DESK" --allow; do
		[ ! -e "$CHECKOUT" ]
	done
	[ $step -gt 3 ]
	same "$(fingerprint "$CHECKOUT")" "$(fingerprint "$DESK")"
}
