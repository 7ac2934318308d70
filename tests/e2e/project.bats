#!/usr/bin/env bats
# Projects: making one, and where its sandbox starts.
# shellcheck disable=SC2016 # lines for the shell inside
load lib/common
load lib/sandbox
load lib/project

@test "the sandbox starts in the checkout, at the desk's path, and the desk stays out" {
	use_bwrap
	make_repository app
	echo secret >"$DESK/.env"
	claw mount add "$HOME/src"
	add_project app
	claw mount -w app add "$HOME/src"
	same "$(claw shell -w app sh -c 'echo "$PWD $CLAW_PROJECT $CLAW_FILES"')" \
		"$DESK $DESK $CLAW_HOME/workspaces/app"
	claw -w app shell sh -c 'test ! -e .env && echo new >made && echo x >.git/hooks/pre-commit'
	same "$(cat "$CHECKOUT/made")" new
	[ ! -e "$DESK/made" ]
	run -77 claw mount -w app add "$DESK/README"
	contains "$output" 'checkout is shown there'
	contains "$(claw workspace list)" "private  $DESK"
}

@test "without a sandbox the checkout has its own path" {
	make_repository app
	add_project app
	same "$(CLAW_WORKSPACE=app claw shell sh -c 'echo "$PWD $CLAW_PROJECT"')" "$CHECKOUT $CHECKOUT"
}

@test "a directory that is no repository needs --in-place, and is then guarded as a mount is" {
	use_bwrap
	mkdir "$HOME/notes"
	echo secret >"$HOME/notes/.env"
	run -65 claw workspace add notes --project "$HOME/notes"
	contains "$output" --in-place
	[ ! -e "$CLAW_HOME/workspaces/notes" ]
	claw workspace add notes --project "$HOME/notes" --in-place
	same "$(claw shell -w notes sh -c 'echo new >made; cat .env 2>/dev/null; pwd')" "$HOME/notes"
	same "$(cat "$HOME/notes/made")" new
	claw mount -w notes rm "$HOME/notes"
	run -78 claw shell -w notes true
	contains "$output" 'is not mounted'
}

@test "the allowlist and the refused places hold for a project, when it is added and at each start" {
	use_bwrap
	git init -q "$HOME"
	run -77 claw workspace add all --project "$HOME"
	make_repository app
	add_project app
	echo '{"allowedRoots": [{"path": "~/other"}]}' >"$CLAW_HOME/mount-allowlist.json"
	run -77 claw shell -w app true
	contains "$output" allowedRoots
	run -77 claw workspace add second --project "$DESK"
	claw workspace add second --project "$DESK" --allow
	claw shell -w app true
}

@test "--with names files below the desk, and a project keeps its desk" {
	make_repository app
	mkdir "$DESK/my data"
	echo secret >"$DESK/.env"
	run -65 claw workspace add app --project "$DESK" --with ../other
	run -66 claw workspace add app --project "$DESK" --with missing
	add_project app --with "$DESK/.env" --with './my data/'
	same "$(jq -c .with "$CLAW_HOME/state/workspaces/app/project.json")" '[".env","my data"]'
	echo renewed | tee "$DESK/.env" "$DESK/my data/rows" >"$DESK/more.env"
	add_project app --with more.env --with 'my data'
	same "$(cat "$CHECKOUT"/{.env,more.env,'my data/rows'} | xargs)" 'secret renewed renewed'
	same "$(jq '.with | length' "$CLAW_HOME/state/workspaces/app/project.json")" 3
	make_repository other
	run -65 claw workspace add app --project "$DESK"
	contains "$output" 'already works on'
	run -65 claw workspace add --shared app --project "$HOME/src/app"
	contains "$output" 'is private'
}

@test "-w and CLAW_WORKSPACE choose the workspace of a chat command" {
	claw workspace add other
	script "$CLAW_HOME/commands/where" '#!/bin/sh' 'echo "$CLAW_WORKSPACE:$*"'
	same "$(claw where -w Other a -w b)" 'other:a -w b'
	same "$(claw -w other where)" other:
	run -64 claw where -w othre
	CLAW_WORKSPACE=othre run -64 claw where
	contains "$output" "no workspace 'othre'"
}
