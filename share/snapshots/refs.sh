# shellcheck shell=sh
# Part of `snapshots`: brings branches and tags to the agent's repository.
# They travel as lines of "OLD NEW REF", with - for none, then an empty line and a pack.
# shellcheck disable=SC2154 # variables are shared with `snapshots`

# Reads "OLD NEW REF" and prints lines for update-ref. A ref that the agent has moved only goes
# forward, and a branch that it has checked out or deleted is left alone.
choose_updates() {
	agent_git for-each-ref --format='%(refname) %(objectname) %(worktreepath)' >"$scratch/agents"
	current=$(agent_git symbolic-ref -q HEAD) || current=
	busy=$(! is_busy .git || echo yes)
	awk 'FILENAME ~ /agents$/ { tip[$1] = $2; if (NF > 2) in_use[$1]; next }
		!($3 in in_use) { print $0, ($3 in tip) ? tip[$3] : "-" }' "$scratch/agents" - |
		while read -r old new ref tip; do
			[ "$tip" != "$new" ] || continue
			[ "$ref" != "$current" ] || continue
			# A rebase detaches HEAD from the branch that it works on.
			case $busy:$tip:$ref in yes:[!-]*:refs/heads/*) continue ;; esac
			[ "$tip" = "$old" ] || agent_git merge-base --is-ancestor "$tip" "$new" 2>/dev/null || continue
			if [ "$new" = - ]; then echo "delete $ref"; else echo "update $ref $new"; fi
		done | sort
}

# Sets no ref unless the agent has all the objects of each.
update_refs() {
	printf '%s\n' "$1" | sed -n 's/^update [^ ]* //p' | agent_git rev-list --quiet --objects --stdin --not --all &&
		printf '%s\n' "$1" | agent_git update-ref --no-deref -m claw --stdin
}

# Prints "incomplete" if a ref could not be set.
receive_refs() {
	while read -r line && [ -n "$line" ]; do echo "$line"; done >"$scratch/offered"
	agent_git rev-parse 2>/dev/null || { echo incomplete && return; }
	agent_git index-pack --stdin >/dev/null
	sed -n 's,^[^ ]* \([0-9a-f]*\) refs/heads/.*,\1,p' "$scratch/offered" >>"$store/desk-tips"
	updates=$(choose_updates <"$scratch/offered")
	[ -z "$updates" ] || update_refs "$updates" 2>/dev/null || printf '%s\n' "$updates" | while read -r line; do
		update_refs "$line" 2>/dev/null || echo incomplete
	done
}

# Prints the agent's branches in that form, for a fork that has the commits on stdin.
send_branches() {
	agent_git for-each-ref --format='- %(objectname) %(refname)' refs/heads | tee "$scratch/offered"
	echo
	{ exclusions agent_git && cut -d ' ' -f 2 "$scratch/offered"; } | agent_git pack-objects -q --revs --stdout
}

# The commits that came from elsewhere, or were applied.
list_delivered() {
	[ "$mode" = in-place ] || { git log -g --format=%P refs/claw/base -- && cat "$store/desk-tips"; }
}
