# shellcheck shell=sh
# Part of `snapshots`: submodules and nested repositories, whose files no snapshot holds.
# shellcheck disable=SC2154,SC2030,SC2031 # variables are shared with `snapshots`

list_nested() {
	[ -s "$scratch/status" ] || return 0
	sed -n 's/^?? \(.*\/"\{0,1\}\)$/\1/p' "$scratch/status"
}

list_submodules() {
	[ -f .gitmodules ] || return 0
	git ls-files -s | sed -n 's/^160000 [^ ]* ..//p' | while IFS= read -r path; do
		[ ! -e "$path/.git" ] || printf '%s\n' "$path"
	done
}

list_repositories() {
	list_nested | sed 's,/$,,'
	list_submodules
}

has_own_work() {
	[ -n "$(cd "./$1" && with_index_here ls-files -mo --exclude-standard 2>&1)" ] ||
		[ -n "$(GIT_DIR=$1/.git git rev-list -1 --all --not --remotes --tags --glob=refs/claw 2>&1)" ]
}

# Work that no snapshot holds: nested repositories, and submodules with changes.
list_left_out() {
	list_nested
	list_submodules | while IFS= read -r path; do
		! has_own_work "$path" || printf '%s/\n' "$path"
	done
}

# Prints text that changes whenever a repository's commits, index or files do.
repository_state() (
	cd "./$1" || exit
	GIT_DIR=.git git show-ref --head --heads || true
	with_index_here ls-files -s
	with_index_here ls-files -moz --exclude-standard >"$scratch/edited"
	[ -s "$scratch/edited" ] || exit 0
	cat "$scratch/edited"
	export GIT_WORK_TREE="$PWD" GIT_INDEX_FILE="$scratch/hashes"
	rm -f "$GIT_INDEX_FILE"
	git update-index --add --remove --info-only -z --stdin <"$scratch/edited" && git ls-files -s
)

# The agent may have left a link on the way there, or as its .git.
enter_submodule() {
	root=$(pwd -P)
	cd -P "./$1" && [ "$PWD" = "$root/$1" ] || return
	[ -e .git ] || (unset GIT_DIR GIT_WORK_TREE && git init -q --template= --object-format="$(git -C "$store" rev-parse --show-object-format)") || return
	GIT_WORK_TREE=$PWD
	GIT_OBJECT_DIRECTORY=$(agent_git rev-parse --path-format=absolute --git-path objects) || return
	export GIT_OBJECT_DIRECTORY
	case $GIT_OBJECT_DIRECTORY in "$root"/*) ;; *) false ;; esac
}

# Checks out a commit in the submodule that was entered. It fails rather than lose an edit.
switch_submodule() {
	old=$(agent_git rev-parse -q --verify HEAD) || old=
	[ "$old" != "$1" ] || return 0
	with_index_here update-index -q --refresh >/dev/null || true
	with_index_here read-tree -m -u ${old:+"$old"} "$1" || return
	[ -z "$old" ] || [ -z "$(agent_git rev-list -1 "$old" --not "$1" --glob='refs/*')" ] || keep_branch "$old" || return
	agent_git update-ref --no-deref HEAD "$1"
}

# follow_gitlinks FROM TO. A submodule that stays behind is hidden from `git commit -a`, which
# would otherwise record its old commit.
follow_gitlinks() {
	[ -f .gitmodules ] || return 0
	changed_entries "$1" "$2" | sed -n 's/^160000 //p' | while read -r recorded path; do
		[ ! -e "$path/.git" ] || (enter_submodule "$path" && switch_submodule "$recorded") 2>/dev/null ||
			with_index_here update-index --assume-unchanged -- "$path"
	done
}

# drop_submodules FROM TO: removes those that the owner has, lest `git add -A` bring them back.
drop_submodules() {
	changed_entries "$2" "$1" --diff-filter=A | sed -n 's/^160000 //p' | while read -r _ path; do
		if [ -e "$path/.git" ] && (enter_submodule "$path") && ! has_own_work "$path"; then rm -rf "./$path"; fi
	done
}

# update_submodule PATH COMMIT <PACK
update_submodule() (
	mkdir -p "./$1"
	(
		enter_submodule "$1" && agent_git index-pack --stdin >/dev/null || exit
		# The owner's submodule may be shallow.
		agent_git rev-list --quiet "$2" --not --all 2>/dev/null || echo "$2" >>"${GIT_OBJECT_DIRECTORY%/*}/shallow"
		switch_submodule "$2" && agent_git update-ref "refs/claw/$2" "$2"
	) || exit
	with_index_here update-index --no-assume-unchanged -- "$1" 2>/dev/null || true
)
