# shellcheck shell=sh
# Part of `snapshots`: brings the desk's state to a checkout.
# shellcheck disable=SC2154,SC2034,SC2030,SC2031 # variables are shared with `snapshots`

is_applied() {
	[ "$now" = "$base" ] || { [ "$(tree_of "$now")" = "$(tree_of "$base")" ] && [ "$head" = "$(head_of "$base")" ]; }
}

# It follows `begin` at once, and the files become a known snapshot, so neither needs a new scan.
catch_up() {
	now=$before
	move "$now" "$1" "$(printf "update refs/claw/%s $1\n" start base before)"
	[ "$now" != "$1" ] || return 0
	echo moved
	head=$(head_of "$1")
	rm -f "$GIT_INDEX_FILE.last"
	if [ -s "$scratch/spared" ] || [ -z "$head" ]; then
		take_snapshot
		git update-ref refs/claw/before "$now"
		return
	fi
	changed_entries "$now" "$1" >"$scratch/entries"
	git update-index --index-info <"$scratch/entries"
	git update-ref refs/heads/agent "$head"
	echo "$1 $(branch_of "$1") $head" >"$GIT_INDEX_FILE.last"
}
