# shellcheck shell=sh
# Part of `snapshots`: says what has changed.
# shellcheck disable=SC2154,SC2034,SC2030,SC2031 # variables are shared with `snapshots`

# Work that no snapshot holds: nested repositories, and submodules with changes.
list_left_out() {
	sed -n 's/^?? \(.*\/"\{0,1\}\)$/\1/p' "$scratch/status"
	[ -f .gitmodules ] || return 0
	git ls-files -s | sed -n 's/^160000 [^ ]* ..//p' | while read -r path; do
		[ -e "$path/.git" ] || continue
		[ -z "$(cd "./$path" && with_index_here ls-files -mo --exclude-standard 2>&1)" ] &&
			[ -z "$(GIT_DIR=$path/.git git rev-list -1 --all --not --remotes --tags --glob=refs/claw 2>&1)" ] ||
			printf '%s/\n' "$path"
	done
}

# describe LABEL FROM TO: for summary.jq.
describe() {
	git diff-tree -r --numstat "$2" "$3" -- | sed "s/^/$1$TAB/"
	old=$(head_of "$2") new=$(head_of "$3")
	[ -z "$new" ] || echo "$1-commits$TAB$(git rev-list --count "$new" ${old:+"^$old"} --)"
}

# Sets $from and $to to what /diff shows: what is unapplied, or in place the last turn.
choose_range() {
	from=$base to=$now
	[ "$mode" = in-place ] || return 0
	from=${before:-$now}
	[ -n "$before" ] || [ -z "$turns" ] || from=$(git rev-parse "$turns^1") to=$(git rev-parse "$turns^2")
}

describe_all() {
	choose_range
	echo "id$TAB$now"
	describe all "$from" "$to"
	list_left_out | sed "s/^/left-out$TAB/"
}
