# Git inside a mount: hiding and guarding leave it working, and the host runs nothing for it.
# shellcheck disable=SC2016 # the lines are for the shell inside
load lib/common
load lib/agents
load lib/sandbox

setup() {
	common_setup
	use_bwrap
	export GIT_AUTHOR_NAME=Ann GIT_AUTHOR_EMAIL=ann@example.org
	export GIT_COMMITTER_NAME=Ann GIT_COMMITTER_EMAIL=ann@example.org
	configure '.models.env += (env | with_entries(select(.key | startswith("GIT_"))))'
	git config --global protocol.file.allow always
	PROJECT="$HOME/my x"
}

# repository DIRECTORY FILE...: with those files committed.
repository() {
	git init -q "$1"
	commit "$@"
}

commit() {
	local file
	for file in "${@:2}"; do
		mkdir -p "$(dirname "$1/$file")"
		echo "version $((++VERSION))" >"$1/$file"
		git -C "$1" add -f -- "$file"
	done
	git -C "$1" commit -qm "version $VERSION"
}

# within DIRECTORY LINE: in the sandbox.
within() {
	inside "set -e; cd \"\$1\"; $2" sh "$1"
}

changed_by_last_commit() {
	git -C "$1" show --format= --name-status
}

@test "the agent's git commit -a keeps tracked files that have the names of secrets" {
	use_claude
	repository "$PROJECT" file .docker/Dockerfile .npmrc test/server.key src/secret.c
	echo sesame | tee "$PROJECT"/{.docker/config.json,src/secret.txt} >"$PROJECT/.env.prod"
	echo '{"allowedRoots": [{"path": "~", "allowReadWrite": true}], "blockedPatterns": ["secret"]}' \
		>"$CLAW_HOME/mount-allowlist.json"
	claw mount add --write "$PROJECT"
	claw send "stub:run cd '$PROJECT' && echo more >>file && git diff && git commit -qam more"
	same "$(changed_by_last_commit "$PROJECT")" $'M\tfile'
	within "$PROJECT" '! grep -rsq sesame .'
}

@test "a pull that touches the agents' settings is applied whole" {
	repository upstream file .mcp.json .claude/settings.json
	git clone -q upstream "$PROJECT"
	echo mine >"$PROJECT/.claude/settings.local.json"
	commit upstream file .mcp.json .claude/{settings.json,commands/new.md}
	git -C "$PROJECT" fetch -q
	claw mount add --write "$PROJECT"
	within "$PROJECT" 'git merge -q --ff-only @{upstream}; ! touch .claude/settings.local.json'
	same "$(git -C "$PROJECT" status --porcelain)" '?? .claude/settings.local.json'
	same "$(git -C "$PROJECT" rev-parse HEAD)" "$(git -C upstream rev-parse HEAD)"
}

@test "git add -A, stash -u and clean pass over the untracked files that are hidden or guarded" {
	repository "$PROJECT" file
	mkdir -p "$PROJECT/a [b]" "$PRIVATE/.config/git"
	echo '*.mine' >"$PRIVATE/.config/git/ignore"
	echo sesame | tee "$PROJECT"/{.env,.envrc} >"$PROJECT/a [b]/server.key"
	claw mount add --write "$PROJECT"
	within "$PROJECT" 'touch new; git stash -qu; git stash pop -q'
	within "$PROJECT" 'touch x.mine; git add -A; git commit -qm new; git clean -qfd'
	same "$(changed_by_last_commit "$PROJECT")" $'A\tnew'
	same "$(cat "$PROJECT"/{.env,.envrc,a*/server.key} | uniq -c | xargs)" '3 sesame'
	claw mount rm "$PROJECT"
	inside true
	same "$(cat "$PRIVATE/.config/git/ignore")" '*.mine'
}

@test "a pull that would replace a hidden or guarded file is refused, and changes nothing" {
	for file in .claude/settings.json .npmrc; do
		rm -rf upstream "$PROJECT"
		repository upstream a z
		git clone -q upstream "$PROJECT"
		mkdir "$PROJECT/.claude"
		echo mine >"$PROJECT/$file"
		commit upstream a $file z
		git -C "$PROJECT" fetch -q
		claw mount add --write "$PROJECT"
		run ! within "$HOME" "git -C '$PROJECT' pull --ff-only . refs/remotes/origin/HEAD"
		contains "$output" 'would be overwritten'
		same "$(git -C "$PROJECT" status --porcelain -uall)" "?? $file"
	done
}

@test "git add names a file that it leaves out because of the sandbox, and no other" {
	repository "$PROJECT" file
	echo .env >"$PROJECT/.gitignore"
	echo '*.mine' >"$HOME/ignored"
	git config --global core.excludesFile "$HOME/ignored"
	claw mount add --write "$PROJECT"
	within "$PROJECT" 'mkdir certs; touch certs/new.key .env x.mine'
	run -0 within "$HOME" "git -C '$PROJECT' add -A"
	contains "$output" 'certs/new.key is not added'
	same "${#lines[@]}" 1
}

@test "a hidden file stays hidden when the agent makes Git track it or moves it, until the owner says" {
	local trick tricks=(
		'git update-index --add --cacheinfo 100644,$(git rev-parse HEAD:file),deploy/.env'
		'mkdir node_modules; mv deploy node_modules'
		'mv deploy .git/objects'
		'rm .env.link'
	)
	for trick in "${tricks[@]}"; do
		rm -rf "$PROJECT"
		repository "$PROJECT" file
		mkdir "$PROJECT/deploy"
		echo sesame | tee "$PROJECT/plain" >"$PROJECT/deploy/.env"
		ln -s plain "$PROJECT/.env.link"
		claw mount add --write "$PROJECT"
		within "$PROJECT" "$trick"
		within "$PROJECT" '! grep -rsq sesame .'
		within "$PROJECT" '! grep -rsq sesame .'
		contains "$(claw mount list)" "read-only  $PROJECT: "
		claw mount add --write "$PROJECT"
		within "$PROJECT" 'grep -rsq sesame .; touch new'
	done
}

@test "the owner may delete a hidden file, or move it, and the mount stays writable" {
	mkdir -p "$PROJECT"/{a,b}
	touch "$PROJECT"/{a,b}/.env
	claw mount add --write "$PROJECT"
	inside true
	rm "$PROJECT/a/.env"
	mv "$PROJECT/b" "$PROJECT/c"
	within "$PROJECT" 'touch new'
}

@test "nothing that the agent writes to a repository's hooks reaches the host" {
	repository "$PROJECT/bare" file
	repository "$PROJECT/hooked" file
	script "$PROJECT/hooked/.git/hooks/pre-commit" '#!/bin/sh' 'echo checked'
	claw mount add --write "$PROJECT"
	inside 'for hooks in "$1"/*/.git/hooks; do chmod u+w "$hooks"; touch "$hooks/planted"; done; :' sh "$PROJECT"
	same "$(find "$PROJECT" -name planted)" ''
	same "$(within "$PROJECT/hooked" 'git commit -q --allow-empty -m more' 2>&1)" checked
}

@test "every form of Git's index is understood, and a broken one shows no secret" {
	local -A forms=([2]='--index-version 2' [3]='--skip-worktree file' [4]='--index-version 4'
		[split]=--split-index)
	for hash in sha1 sha256; do
		for form in "${!forms[@]}"; do
			GIT_DEFAULT_HASH=$hash repository "$PROJECT/$hash-$form" file "a/$(printf %0200d 0)" b/.npmrc
			# shellcheck disable=SC2086 # the options are split
			git -C "$PROJECT/$hash-$form" update-index ${forms[$form]}
			touch "$PROJECT/$hash-$form/.npmrc"
		done
	done
	claw mount add "$PROJECT"
	hidden() {
		claw mount list --json | jq -r '.[].hidden[]'
	}
	same "$(hidden)" "$(ls -d "$PROJECT"/*/.npmrc)"
	truncate -s 30 "$PROJECT"/*/.git/index
	same "$(hidden | wc -l)" 16
}

@test "a mount inside a mounted repository hides nothing that it tracks" {
	repository "$PROJECT" web/.npmrc
	claw mount add "$PROJECT/web"
	within "$PROJECT/web" '! grep -s version .npmrc'
	claw mount add "$PROJECT"
	same "$(within "$PROJECT" 'git status --porcelain')" ''
}

@test "the host runs nothing that a repository's settings name" {
	repository "$PROJECT" .npmrc
	script "$PWD/planted" '#!/bin/sh' "touch '$PWD/ran'"
	git -C "$PROJECT" config core.fsmonitor "$PWD/planted"
	claw mount add --write "$PROJECT"
	within "$PROJECT" 'grep -q version .npmrc'
	[ ! -e ran ]
}

@test "Git works in a mount of a linked worktree, and cannot prune the others" {
	repository desk file .npmrc
	git -C desk worktree add -q -b feature "$PROJECT"
	git -C desk worktree add -q ../other
	contains "$(claw mount add --write "$PROJECT")" "read-write $PWD/desk/.git"
	within "$PROJECT" 'echo more >>file; git commit -qam more; git checkout -qb next; git gc -q'
	same "$(changed_by_last_commit "$PROJECT")" $'M\tfile'
	within "$PWD/desk" 'test ! -e file; ! touch .git/hooks/pre-commit && ! touch .git/config'
	within "$PROJECT" 'git worktree prune; test ! -e ../../other/file'
	git -C other status

	claw mount add "$PROJECT"
	within "$PROJECT" 'git status; ! git branch more'
	claw mount rm "$PROJECT"
	same "$(claw mount list)" ''
}

@test "Git works in a mount of a submodule, whose hooks and settings are guarded" {
	repository library file .npmrc
	repository "$PROJECT" file
	git -C "$PROJECT" submodule -q add "$PWD/library" 'lib/#1'
	for mount in "$PROJECT/lib/#1" "$PROJECT"; do
		claw mount add --write "$mount"
		within "$PROJECT/lib/#1" 'echo more >>file; git commit -qam more; cd "$(git rev-parse --git-dir)"
			! touch hooks/pre-commit && ! touch config'
		same "$(changed_by_last_commit "$PROJECT/lib/#1")" $'M\tfile'
		claw mount rm "$mount"
	done
}

@test "a .git file that the agent wrote exposes no other repository" {
	repository private file
	repository library file
	git -C private worktree add -q ../linked
	git -C private submodule -q add "$PWD/library"
	mkdir "$PROJECT"
	claw mount add --write "$PROJECT"
	mkdir -p "$PROJECT/worktrees/x"
	echo "$PROJECT/.git" >"$PROJECT/worktrees/x/gitdir"
	echo "$PWD/private/.git" >"$PROJECT/worktrees/x/commondir"
	for target in "$PWD"/private/.git{,/worktrees/linked,/modules/library} worktrees/x; do
		within "$PROJECT" "echo 'gitdir: $target' >.git"
		contains "$(claw mount add --write "$PROJECT" 2>&1)" 'Git will not work'
		inside 'test ! -e "$1"' sh "$PWD/private"
	done
}
