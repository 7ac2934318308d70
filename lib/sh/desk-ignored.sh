# shellcheck shell=sh
# Keeps a file that Git ignored at the desk from the agent, even once its rule is gone: the agent's
# work or another branch may replace a .gitignore. A part of desk.sh.
#
# $memory serves all the desk's workspaces. It holds `rules`, the entries of the .gitignore files in
# the last snapshot; `tree`, those files; and `ignored`, the paths that they no longer cover.
# shellcheck disable=SC2154,SC2030,SC2031 # from project.sh; functions in parentheses keep their variables

# The paths of $now that are in neither HEAD nor the owner's index, and are not the agent's own.
list_untracked() {
	changed_entries "$(tree_of "$desk_head")" "$now" --diff-filter=A >"$scratch/added"
	[ -s "$scratch/added" ] || return 0
	as_owner git ls-files >"$scratch/tracked"
	: >>"$review/applied"
	lines_not_in "$review/applied" <"$scratch/added" | cut -f 2 | lines_not_in "$scratch/tracked"
}

remember_ignored() {
	git ls-files -s -- .gitignore '*/.gitignore' >"$scratch/rules"
	! cmp -s "$scratch/rules" "$memory/rules" || return 0
	mkdir -p "$memory/tree"
	list_untracked >"$scratch/untracked"
	# With ./ before it, a name that starts with a colon is no pattern.
	LC_ALL=C sed 's|^"\{0,1\}|&./|' "$scratch/untracked" |
		GIT_WORK_TREE=$memory/tree git -C "$memory/tree" check-ignore --no-index --stdin >"$scratch/ignored" || [ $? -eq 1 ]
	LC_ALL=C sed 's|^\("\{0,1\}\)\./|\1|' "$scratch/ignored" >>"$memory/ignored"
	rm -rf "$memory/rules" "$memory/tree"
	git ls-files -z -- .gitignore '*/.gitignore' |
		git checkout-index --ignore-skip-worktree-bits --prefix="$memory/tree/" -z --stdin
	mv "$scratch/rules" "$memory/rules"
}

# Takes those files out of $now.
withhold_ignored() {
	memory=$(printf %s "$desk" | cksum)
	memory=$CLAW_HOME/state/desks/${memory%% *}
	checked=
	[ ! -f "$review/checked" ] || read -r checked <"$review/checked" || true
	if [ "$checked" != "$now" ]; then
		remember_ignored
		echo "$now" >"$review/checked"
	fi
	[ -s "$memory/ignored" ] || return 0
	list_untracked >"$scratch/untracked"
	lines_in "$memory/ignored" <"$scratch/untracked" | sed "s/^/0 $(echo "$now" | tr 1-9a-f 0)$TAB/" >"$scratch/withheld"
	[ -s "$scratch/withheld" ] || return 0
	now=$(amend_tree "$now" <"$scratch/withheld")
	now=$(commit "$now" "$desk_branch" "$desk_head")
}
