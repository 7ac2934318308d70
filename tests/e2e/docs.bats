# The docs' examples run, and what the docs name exists.
load lib/common
load lib/telegram
load lib/agents

ROOT=$TESTS/..
DOCS=$ROOT/share/doc

# examples FILE [HEADING]: runs its sh blocks, all or under one heading.
examples() {
	awk -v heading="## ${2:-}" 'BEGIN { wanted = heading == "## " }
		/^## / && heading != "## " { wanted = $0 == heading }
		/^```/ { inside = $0 == "```sh"; next } wanted && inside' "$1" >examples
	[ -s examples ] || return
	sh -e ./examples </dev/null
}

# links_work PAGE...: each relative link leads to a file, and to the heading that it names.
links_work() {
	local page link file
	for page; do
		while read -r link; do
			file=${link%#*}
			file=${page%/*}/${file:-${page##*/}}
			[ -f "$file" ] || { echo "$page links to $link" && return 1; }
			[[ $link == *#* ]] || continue
			sed -n 's/^##* //p' "$file" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9\n-' | grep -x -- "${link#*#}" >/dev/null ||
				{ echo "$page links to $link" && return 1; }
		done < <(sed 's/`[^`]*`//g' "$page" | grep -oE '\]\([^):]+\)' | tr -d ']()')
	done
}

@test "the README's examples" {
	start_telegram
	same "$(examples "$ROOT/README.md" | head -n 2)" $'echo: summarise TODO.md\necho: What changed today?'
	eventually sh -c 'claw task list | grep mom'
}

@test "the tour's examples" {
	start_telegram
	sed -n -e 's/\\(dq/"/g' -e 's/^\.Dl //p' "$ROOT/share/man/claw.7" | grep -v claw-tg-recv >examples
	same "$(sh -e ./examples | grep ^echo)" $'echo: summarise TODO.md\necho: hello\necho: What changed today?'
	same "$(posted | head -n 2)" $'done\nBackup done'
	contains "$(posted | tail -n 1)" echo
}

@test "the examples of commands.md" {
	contains "$(examples "$DOCS/commands.md")" '    Filesystem'
}

@test "the examples of models.md" {
	contains "$(examples "$DOCS/models.md")" 'openai: gpt-5.3-codex, high effort'
}

@test "the examples of workspaces.md" {
	examples "$DOCS/workspaces.md"
	contains "$(ls "$CLAW_HOME/removed")" garden
}

@test "the examples of automation.md" {
	start_telegram
	git init -q .
	echo x >report.pdf
	contains "$(examples "$DOCS/automation.md")" 'echo: Review this'
	hear 'Summarise my day'
	calls sendDocument 1
}

@test "moving in from TinyClaw" {
	rm -r "$CLAW_HOME"
	mkdir .tinyclaw
	echo '{"channels": {"enabled": ["discord"], "discord": {"bot_token": "abc"}, "whatsapp": {}},
		"models": {"provider": "anthropic", "anthropic": {"model": "opus"}}}' >.tinyclaw/settings.json
	echo 'Check the garden' >.tinyclaw/heartbeat.md
	examples "$DOCS/moving-in.md" 'From TinyClaw'
	same "$(claw provider)" 'anthropic: opus'
	configure 'del(.channels)'
	use_command 'tee heard'
	claw heartbeat
	grep -q garden "$CLAW_HOME/workspaces/main/heard"
}

@test "moving in from kklaw" {
	start_telegram
	use_pi
	configure 'del(.channels.telegram.bot_token, .channels.telegram.owners, .models.provider)'
	printf '%s\n' "TELEGRAM_BOT_TOKEN=$TOKEN" TELEGRAM_ALLOWED_USER_ID=1001 >.env
	examples "$DOCS/moving-in.md" 'From kklaw'
	claw start
	say hello
	hear 'echo: hello'
	eventually test -d "$HOME/.pi/agent/injects"
	echo 'good morning' >"$HOME/.pi/agent/injects/morning.txt"
	hear 'echo: good morning'
}

@test "moving in from NuClaw" {
	mkdir -p "$HOME"/{.config/nuclaw,projects/{app,my-secrets}}
	echo '{"allowedRoots": [{"path": "~/projects", "allowReadWrite": true}],
		"blockedPatterns": ["secret"], "nonMainReadOnly": true}' >"$HOME/.config/nuclaw/mount-allowlist.json"
	examples "$DOCS/moving-in.md" 'From NuClaw'
	claw mount add "$HOME/projects/app"
	run -77 claw mount add "$HOME/projects/my-secrets"
	same "$(ASSISTANT_NAME=Bob claw config get assistant_name)" Bob
}

@test "moving in from NanoClaw" {
	configure 'del(.sandbox)'
	mkdir -p groups/main docs data/{notes,ssh}/main
	echo 'likes tea' >groups/main/MEMORY.md
	echo 'be brief' >docs/SOUL.md
	echo note >data/notes/main/one.md
	echo key >data/ssh/main/id_ed25519
	examples "$DOCS/moving-in.md" 'From NanoClaw'
	same "$(claw shell sh -c 'cat MEMORY.md SOUL.md notes/one.md ~/.ssh/id_ed25519' | xargs)" \
		'likes tea be brief note key'
}

@test "the example settings are valid" {
	cp "$ROOT/etc/settings.json" "$CLAW_HOME"
	same "$(claw config get timezone)" Europe/Paris
}

@test "each command, setting and page that the docs name exists" {
	pages=("$ROOT/README.md" "$DOCS"/*.md "$ROOT"/share/skills/*/*/SKILL.md)
	grep -ohE '`claw [a-z][a-z_-]*' "${pages[@]}" | cut -d ' ' -f 2 | sort -u | xargs -n 1 claw help >/dev/null
	grep -ohE '`(channels|models|sandbox|monitoring)\.[a-z_.]*[a-z]`' "${pages[@]}" | tr -d '`' |
		grep -v '\.json$' | sort -u | xargs -n 1 claw config get >/dev/null
	links_work "${pages[@]}"
}

@test "the guides' links work in an installed copy" {
	make -s -C "$ROOT" B="$BUILD" install PREFIX="$PWD/prefix"
	links_work prefix/share/doc/claw/*.md
}

@test "each setting, variable and subcommand is in the manuals" {
	while read -r name; do
		grep -qwF -- "$name" "$ROOT/share/man/claw-settings.5" || { echo "$name" && false; }
	done < <(
		grep -oE '\{"[a-z_.]+", (SETTING|\.type)|"[A-Z_]+"' "$ROOT/lib/store/settings/schema.c" | cut -d '"' -f 2
		awk '$1 == "setting" { print $2 } $1 == "override" { print $3 }' "$BUILD"/libexec/claw/*/*/manifest
	)
	names=$(claw help --words | grep -vx tasks)
	for name in $names; do
		grep -qE "^\.It Cm (.* )?$name( |$)" "$ROOT/share/man/claw.1" || { echo "$name" && false; }
	done
}

@test "includes point one way, as architecture.md has it" {
	earlier=' '
	for folder in $(grep -E '^\| `[a-z]+`( `[a-z]+`)* \|' "$DOCS/architecture.md" | cut -d '|' -f 2 | tr -d '`'); do
		earlier+="$folder "
		while read -r used; do
			contains "$earlier" " $used "
		done < <(grep -rh --include='*.[ch]' --exclude-dir=node_modules '^#include "[a-z]*/' "$ROOT/lib/$folder" | sed 's|[^"]*"||; s|/.*||' | sort -u)
	done
	for folder in "$ROOT"/lib/*; do contains "$earlier sh " " ${folder##*/} "; done
}
