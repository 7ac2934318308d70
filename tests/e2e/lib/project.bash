# Repositories of the owner's, and projects on them.
# shellcheck disable=SC2034 # the tests use these variables

# Makes ~/src/NAME, with one commit, as $DESK.
make_repository() {
	DESK=$HOME/src/$1
	git config --global user.name Owner
	git config --global user.email owner@example.org
	git init -q -b main "$DESK"
	echo hello >"$DESK/README"
	echo .env >"$DESK/.gitignore"
	commit_all first
}

commit_all() {
	git -C "$DESK" add -A
	git -C "$DESK" commit -qm "$1"
}

# add_project NAME [OPTION...]: on $DESK, with its checkout as $CHECKOUT.
add_project() {
	claw workspace add "$1" --project "$DESK" "${@:2}"
	CHECKOUT=$CLAW_HOME/state/workspaces/$1/checkout
}
