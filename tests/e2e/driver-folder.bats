# An agent is one folder: a driver and a manifest.
# shellcheck disable=SC2016 # the lines are for other shells
load lib/common
load lib/sandbox
load lib/vendor

# add_toy DIRECTORY: the folder, and an installed agent that prints what it can see.
add_toy() {
	script "$1/toy/driver" '#!/bin/sh' \
		'case ${1:-} in' \
		'--check) exec claw-sandbox sh -c "toybot | grep -q token=first && echo Toy is logged in" ;;' \
		'?*) exit 69 ;;' \
		'esac' \
		'while read -r _; do claw-sandbox toybot 3>&- </dev/null | jq -cRs "{type: \"done\", text: .}"; done'
	sed -i "s|claw-sandbox|$(command -v claw-sandbox)|" "$1/toy/driver"
	cat >"$1/toy/manifest" <<-'EOF'
		title Toy Bot
		program toybot
		setting colour text blue
		variables TOY_*
		directory .toy
		directory_variable TOY_HOME
		login_file login.json tokens except private
		skills .toy/skills
		project_settings .toy/hooks.json
	EOF
	script "$HOME/.local/bin/toybot" '#!/bin/sh' \
		'echo "key=${TOY_KEY:-} other=${OTHER_KEY:-} token=$(jq -r ".token + .private" ~/.toy/login.json)"'
	mkdir "$HOME/.toy"
	echo '{"token": "first", "private": "leak"}' >"$HOME/.toy/login.json"
}

toy_is_an_agent() {
	use_bwrap
	configure 'del(.models)'
	PATH=$PATH:$HOME/.local/bin
	contains "$(claw setup --yes --no-start)" 'Toy is logged in'
	same "$(claw config get models.provider) $(claw config get models.toy.colour)" 'toy blue'
	same "$(claw config get models.toy.path)" "$HOME/.local/bin/toybot"
	contains "$(claw doctor)" 'ok    agent: Toy is logged in'
	claw provider pi
	same "$(claw provider toy)" 'toy: its default model'

	same "$(TOY_KEY=1 OTHER_KEY=2 claw send hello)" 'key=1 other= token=first'
	[ -d "$WORKSPACE/.toy/skills" ]
	inside 'echo "{\"token\": \"second\"}" >~/.toy/login.json'
	same "$(jq -c . "$HOME/.toy/login.json")" '{"token":"first","private":"leak"}'

	run -77 claw mount add "$HOME/.toy"
	mkdir -p project/.toy && touch project/.toy/hooks.json
	contains "$(claw mount add --write project)" "guarded  $PWD/project/.toy/hooks.json"
}

@test "a folder among the shipped drivers is an agent" {
	mkdir prefix
	cp -R "$BUILD"/{bin,lib,libexec,share} prefix
	PATH=$PWD/prefix/bin:$PATH
	add_toy prefix/libexec/claw/drivers
	toy_is_an_agent
}

@test "a folder in the home is an agent, even as an editor on Windows saves it" {
	add_toy "$CLAW_HOME/drivers"
	sed -i '1d; s/ /\t/g; s/$/\r/; 2s/^/\xef\xbb\xbf/' "$CLAW_HOME/drivers/toy/manifest"
	toy_is_an_agent
	inside 'test -r "$1" && test ! -w "$1"' sh "$CLAW_HOME/drivers/toy/manifest"
}

@test "a running claw takes up a new folder and its settings" {
	use_bwrap
	claw start
	add_toy "$CLAW_HOME/drivers"
	claw config set models.toy.colour red
	claw config set models.env.PATH "$HOME/.local/bin:/usr/bin:/bin"
	claw provider toy
	same "$(claw send hello)" 'key= other= token=first'
}

@test "one line of a manifest keeps an agent's key outside" {
	use_bwrap
	start_vendor
	add_toy "$CLAW_HOME/drivers"
	echo 'key TOY_KEY x-goog-api-key TOY_URL https://models.example/v2 /models/*' >>"$CLAW_HOME/drivers/toy/manifest"
	export TOY_KEY=sk-real
	same "$(claw-sandbox -p toy sh -c "$SEARCH"'; curl -so /dev/null -H "X-Goog-Api-Key: $TOY_KEY" "$TOY_URL/models/a:b"')" 'found: .'
	same "$(jq -r '"\(.url) \(.headers["x-goog-api-key"])"' vendor.jsonl)" 'models.example/v2/models/a:b sk-real'
	echo 'key TOY_KEY x-api-key' >>"$CLAW_HOME/drivers/toy/manifest"
	run -78 claw-sandbox -p toy true
	contains "$output" "toy's manifest has a key line that is not"
}

@test "a misspelt login_file lends nothing, and is named" {
	use_bwrap
	add_toy "$CLAW_HOME/drivers"
	sed -i 's/except/excpet/' "$CLAW_HOME/drivers/toy/manifest"
	run -78 claw-sandbox -p toy true
	contains "$output" "toy's manifest has a misplaced 'excpet'"
	[ ! -e "$PRIVATE/.toy/login.json" ]
}

@test "a project that holds the target of a driver's link is not writable" {
	use_bwrap
	add_toy "$CLAW_HOME/drivers"
	mkdir project
	mv "$CLAW_HOME/drivers/toy/driver" project
	ln -s "$PWD/project/driver" "$CLAW_HOME/drivers/toy"
	contains "$(claw mount add --write project)" 'read-only'
}

# A script's help is a comment too.
without_comments() {
	case $1 in
	*.[ch]) sed -zE 's,/\*([^*]|\*+[^*/])*\*+/,,g' "$1" ;;
	*) sed '/^[[:space:]]*#/d' "$1" ;;
	esac
}

@test "no source outside an agent's folder names an agent" {
	cd "$TESTS/.."
	names=$(for manifest in libexec/drivers/*/manifest; do
		grep -q '^program' "$manifest" || continue
		basename "${manifest%/*}"
		awk '$1 == "program" { print $2 }' "$manifest"
	done | sort -u | paste -sd '|')
	contains "$names" 'claude|codex'
	found=$(find bin lib libexec install.sh -name node_modules -prune -o -path libexec/drivers -prune -o \
		-type f ! -name package-lock.json -print | while read -r file; do
		without_comments "$file" | grep -iE -H --label="$file" "(^|[^a-z])($names)([^a-z]|$)" || true
	done)
	# The default provider, an example in an error, and the names that the runtime srt itself uses.
	same "$(grep -v -e 'schema.c:.*"models.provider"' -e 'such as ANTHROPIC_API_KEY' -e '^[^:]*srt[.c]*:' <<<"$found")" ''
}
