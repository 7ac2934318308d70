# claw mount, and what the agent then sees.
# shellcheck disable=SC2016,SC2088 # the lines are for the shell inside, and claw expands the ~
load lib/common
load lib/agents
load lib/sandbox

setup() {
	common_setup
	use_bwrap
	PROJECT="$HOME/projects/my x"
	mkdir -p "$PROJECT"
	echo code >"$PROJECT/file"
}

allowlist() {
	printf '%s' "$1" >"$CLAW_HOME/mount-allowlist.json"
}

# refused PATH REASON
refused() {
	run -77 claw mount add "$1"
	contains "$output" "$2"
}

can_write() {
	inside 'touch "$1"' sh "$1"
}

@test "one command mounts a project, read-only unless it says otherwise" {
	ln -s "$PROJECT" link
	same "$(claw mount add link)" "read-only  $PROJECT"
	same "$(inside 'cat "$1/file"' sh "$PROJECT")" code
	not can_write "$PROJECT/new"

	claw mount add '~/projects/my x/' --write
	can_write "$PROJECT/new"
	[ -O "$PROJECT/new" ]
	same "$(claw mount list --json | jq -c 'map([.path, .mode])')" "[[\"$PROJECT\",\"read-write\"]]"
	same "$(claw-sandbox --check | tail -n 1)" "read-write $PROJECT"
	claw-sandbox -w other test ! -e "$PROJECT"

	claw mount rm "$PROJECT/"
	inside 'test ! -e "$1"' sh "$PROJECT"
	run -66 claw mount rm "$PROJECT"
	run -66 claw mount add missing
	run -64 claw mount -w nowhere list
}

@test "a change of mounts reaches a warm agent" {
	use_claude
	claw start
	contains "$(claw send "stub:run cat '$PROJECT/file'")" 'No such file'
	claw mount add "$PROJECT"
	contains "$(claw send "stub:run cat '$PROJECT/file'")" 'tool said: code'
	claw mount rm "$PROJECT"
	contains "$(claw send "stub:run cat '$PROJECT/file'")" 'No such file'
}

@test "claw's code and state, their parents, the home and places for keys are refused" {
	mkdir -p "$HOME"/{.ssh/old,.claude,projects/.AWS,dotfiles/gpg}
	ln -s "$HOME/.ssh" innocent
	ln -s dotfiles/gpg "$HOME/.gnupg"
	for path in "$CLAW_HOME"{,/settings.json} "$HOME" / "$BUILD"{,/..,/libexec/claw/drivers}; do
		refused "$path" "claw's own"
	done
	for path in innocent "$HOME"/{.ssh/old,.claude,projects/.AWS,dotfiles/gpg}; do
		refused "$path" 'keys or credentials'
	done
	refused /proc 'the system'
	CLAW_HOME=$PWD/elsewhere refused "$HOME" 'whole home'
	same "$(claw mount list)" ''
}

@test "keys and sockets below a mount are hidden, even those that come later" {
	claw mount add --write "$PROJECT"
	mkdir -p "$PROJECT"/{deep/er/.ssh,vault}
	echo sesame | tee "$PROJECT"/{deep/er/.ssh/key,vault/key} >"$PROJECT/.env"
	ln -s vault "$PROJECT/.aws"
	(cd "$PROJECT" && python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("socket")')
	same "$(inside 'cd "$1"; grep -Rs -e sesame -e code .; test ! -S socket || echo socket' sh "$PROJECT")" ./file:code
	contains "$(claw mount list)" "hidden   $PROJECT/deep/er/.ssh"
}

@test "keys are known by their usual names, and sockets are found everywhere" {
	mkdir -p "$PROJECT"/{node_modules/a,.git/deep}
	echo sesame | tee "$PROJECT"/{.env.prod,.ENV.test,prod.env,server.key,privkey.pem} >"$PROJECT/a.p12"
	echo code | tee "$PROJECT"/{.env.example,cacert.pem} >"$PROJECT/node_modules/a/test.key"
	for place in node_modules/a .git/deep; do
		(cd "$PROJECT/$place" && python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("socket")')
	done
	claw mount add "$PROJECT"
	inside '! grep -rsq sesame "$1"' sh "$PROJECT"
	same "$(inside 'grep -rs code "$1" | wc -l; find "$1" -exec test -S {} \; -print' sh "$PROJECT")" 4
}

@test "what a link in claw's home leads to is claw's own" {
	mkdir -p "$HOME"/{dotfiles/tasks,disk/queue} "$CLAW_HOME/commands"
	ln -s "$HOME/dotfiles/tasks" "$HOME/disk/queue" "$CLAW_HOME"
	refused "$HOME/dotfiles" "claw's own"
	refused "$HOME/disk" "claw's own"
	for place in tasks commands; do
		ln -s "$PROJECT/file" "$CLAW_HOME/$place/linked"
		contains "$(claw mount add --write "$PROJECT")" 'the host runs'
		rm "$CLAW_HOME/$place/linked"
	done
	mkdir "$PROJECT/drop"
	configure '.inject_dir = "../projects/my x/drop"'
	contains "$(claw mount add --write "$PROJECT")" 'the host runs'
}

@test "what the host would run stays read-only" {
	git init -q "$PROJECT"
	mkdir -p "$PROJECT/.claude" "$HOME"/{tools/bin,.config/app,dotfiles/ssh}
	touch "$PROJECT/.claude/settings.json"
	ln -s dotfiles/ssh "$HOME/.ssh"
	claw mount add --write "$PROJECT"
	for path in .git/hooks/pre-commit .git/config .claude/settings.json; do
		not can_write "$PROJECT/$path"
	done
	inside 'cd "$1"; git add file; git -c user.name=a -c user.email=a@b commit -qm one' sh "$PROJECT"

	contains "$(PATH=$HOME/tools/bin:$PATH claw mount add --write "$HOME/tools")" 'the host runs'
	for path in "$HOME"/{.config/app,dotfiles} "$TOOLS/@openai"; do
		configure --arg path "$TOOLS/.bin/codex" '.models.openai.path = $path'
		contains "$(claw mount add --write "$path")" read-only
	done
}

@test "what would be guarded does not show through a place that is hidden" {
	mkdir "$PROJECT/vault"
	echo sesame >"$PROJECT/vault/.envrc"
	ln -s vault "$PROJECT/.secrets"
	claw mount add --write "$PROJECT"
	inside '! grep -rsq sesame "$1"' sh "$PROJECT"
}

@test "links that the agent plants in a mount reveal nothing, nor does a descriptor" {
	mkdir "$HOME/private"
	echo sesame >"$HOME/private/config"
	claw mount add --write "$PROJECT"
	inside 'cd "$1"; ln -s "$2" .git; ln -s "$2" .claude; ln -s "$2" .ssh' sh "$PROJECT" "$HOME/private"
	inside '! grep -Rs sesame "$1" "$2"' sh "$PROJECT" "$HOME/private" >found
	[ ! -s found ]
	not contains "$(inside 'ls -l /proc/*/fd/')" "$PROJECT"
}

@test "the allowlist's roots, patterns and grants judge each mount" {
	mkdir -p "$HOME"/{projects/{My-SECRETs,ÉTÉ,kept},projects-old} "$CLAW_HOME/workspaces/other"
	ln -s "$HOME/projects-old" "$HOME/projects/way-out"
	echo sesame >"$PROJECT/Secret.txt"
	allowlist $'\xEF\xBB\xBF{"allowedRoots": [\r\n{"path": "~/projects/kept"},
		{"path": "~/projects", "allowReadWrite": true, "description": "Work"}],
		"blockedPatterns": ["secret", " été "], "nonMainReadOnly": true}'
	refused "$HOME/projects/My-SECRETs" "pattern 'secret'"
	refused "$HOME/projects/ÉTÉ" été
	refused "$HOME/projects/way-out" allowedRoots
	contains "$(claw mount add --write "$HOME/projects/kept")" 'lacks allowReadWrite'
	contains "$(claw mount add --write -w other "$PROJECT")" nonMainReadOnly
	not claw-sandbox -w other touch "$PROJECT/new"
	contains "$(claw mount add --write "$PROJECT")" read-write
	inside '! grep -rsq sesame "$1"' sh "$PROJECT"
	contains "$(claw mount add --write --allow "$HOME/projects-old")" read-write
	can_write "$HOME/projects-old/new"
}

@test "a mount that is no longer allowed is left out and reported" {
	claw mount add --write "$PROJECT"
	absent_because() {
		run -0 inside 'test ! -e "$1"' sh "$PROJECT"
		contains "$output" "$1"
		contains "$(claw mount list)" "$1"
	}
	allowlist '{"allowedRoots": []}'
	absent_because allowedRoots
	allowlist $'{"allowedRoots":\n[,]}'
	absent_because 'line 2'
	allowlist '{"allowedRoots": [{"path": "~"}], "blockedPattern": ["x"]}'
	absent_because 'blockedPattern is not one of'
	allowlist '{"allowedRoots": [{"path": "~"}], "blockedPatterns": [], "blockedPatterns": ["x"]}'
	absent_because 'blockedPatterns is given twice'
	allowlist '{"allowedRoots": [{"path": "~", "allowReadWrite": "false"}]}'
	absent_because 'true or false'
	rm "$CLAW_HOME/mount-allowlist.json"
	mv "$PROJECT" moved
	ln -s "$PWD/moved" "$PROJECT"
	absent_because 'has become a link'
	claw mount rm "$PROJECT"
}

@test "a list that cannot be written is an error" {
	[ -e /dev/full ] || skip 'needs /dev/full'
	run -74 sh -c 'claw mount list --json >/dev/full'
}
