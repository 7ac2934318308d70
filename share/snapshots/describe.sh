# shellcheck shell=sh
# Part of `snapshots`: says what has changed.
# shellcheck disable=SC2154,SC2034,SC2030,SC2031 # variables are shared with `snapshots`

# describe LABEL FROM TO: for summary.jq.
describe() {
	count_changes "$1" "$2" "$3"
	old=$(head_of "$2") new=$(head_of "$3")
	[ -z "$new" ] || echo "$1-commits$TAB$(git rev-list --count "$new" ${old:+"^$old"} --)"
}

# Sets $from and $to to what /diff shows: what is unapplied, or in place the last turn.
choose_range() {
	from=$base to=$now
	[ "$mode" = in-place ] || return 0
	from=${before:-$now}
	[ -n "$before" ] || ! read_step turns || from=$earlier to=$later
}

describe_all() {
	choose_range
	echo "id$TAB$now"
	describe all "$from" "$to"
	list_left_out | sed "s/^/left-out$TAB/"
}
