#!/usr/bin/env bats
# /workspace with repositories, /fork, and removing a project.
# shellcheck disable=SC2016 # Markdown, and lines for the shell inside
load lib/common
load lib/telegram
load lib/discord
load lib/sandbox
load lib/project

setup() {
	common_setup
	start_telegram
	use_bwrap
	use_command 'sh'
	configure '.projects_dir = "~/src"'
	make_repository shop
}

last_buttons() {
	calls sendMessage | jq -r 'last.params.reply_markup.inline_keyboard | flatten | map(.callback_data[11:]) | join(" ")'
}

@test "/workspace offers the repositories, and choosing one is all that it takes" {
	make_repository 'acme/My Tool'
	make_repository acme/api
	make_repository other/api
	make_repository shop/vendored
	claw workspace add notes
	claw start
	say /workspace
	hear 'uses the workspace'
	same "$(last_buttons)" 'notes other-api acme-api my-tool shop'
	telegram press '{"data": "/workspace my-tool"}'
	say 'echo "in $PWD: $(cat README)"'
	hear "own checkout of $HOME/src/acme/My Tool"
	hear "in $HOME/src/acme/My Tool: hello"
}

@test "a slow checkout is announced, and what is sent meanwhile runs in the project" {
	script slow/git '#!/bin/sh' "[ \"\$1\" != version ] || { touch '$PWD/cloning'; until [ -e '$PWD/go' ]; do sleep 0.1; done; }" \
		"exec $(command -v git) \"\$@\""
	PATH=$PWD/slow:$PATH claw start
	say '/workspace Shop'
	eventually test -e cloning
	say '!!echo "shell in $PWD"'
	say 'echo "turn in $PWD"'
	hear 'Making a checkout'
	touch go
	hear "shell in $DESK"
	hear "turn in $DESK"
}

@test "a mistyped name makes no workspace until the owner says so" {
	claw workspace add garden
	claw start
	say '/workspace shpo'
	hear 'Did you mean'
	same "$(last_buttons)" 'shop +shpo'
	say '/workspace gard'
	hear 'Did you mean' 2
	same "$(last_buttons)" 'garden +gard'
	same "$(claw workspace list --json | jq -r .name | xargs)" 'main garden'
	say '/workspace +shpo'
	hear 'now uses the workspace shpo\.'
}

@test "a refused repository is explained, and leaves nothing" {
	echo '{"allowedRoots": []}' >"$CLAW_HOME/mount-allowlist.json"
	claw start
	say '/workspace shop'
	hear allowedRoots
	[ ! -e "$CLAW_HOME/workspaces/shop" ]
}

@test "a group is offered no repository, and gets none by its name" {
	configure '.channels.telegram.groups = [-5]'
	claw start
	say '/workspace shop' '{chat: -5}'
	hear 'now uses the workspace shop\.'
	[ ! -e "$CLAW_HOME/state/workspaces/shop/project.json" ]
}

@test "/fork makes a topic with a checkout of its own, and the two run at once" {
	echo secret >"$DESK/.env"
	add_project shop --with .env
	echo 'The cat is Biscuit.' >"$CLAW_HOME/workspaces/shop/MEMORY.md"
	telegram topics '{"chat": 1001, "topics": []}'
	claw start
	say '/workspace shop'
	say 'echo begun >work; echo wrote'
	hear wrote
	say '/fork Second'
	hear 'in a topic of its own'
	topic=$(telegram messages '{"match": "workspace second", "count": 1}' | jq '.[0].thread')
	say 'until [ -e go ]; do sleep 0.1; done; echo "first has $(cat work)"'
	say 'echo more >>work; echo "second has" $(cat work .env "$CLAW_FILES/MEMORY.md")' \
		"{message_thread_id: $topic, is_topic_message: true}"
	hear 'second has begun more secret The cat is Biscuit'
	touch "$CHECKOUT/go"
	hear 'first has begun$'
	say '/fork second'
	hear 'already a workspace second'
}

@test "/fork without topics offers to switch, and needs a project" {
	add_project shop
	claw start
	say '/fork second'
	hear 'main is no project'
	say '/workspace shop'
	say '/fork second'
	hear 'Threaded Mode is off'
	same "$(last_buttons)" second
	contains "$(claw fork -w shop third)" 'fork of shop'
}

@test "/fork makes a thread on Discord, and a shared project's fork is shared" {
	start_discord
	configure --arg channel "$DC_CHANNEL" '.channels.discord.groups = [$channel] | .models.guest_env = {KEY: "dummy"}'
	add_project shop --shared
	claw start
	dc_connected
	dc_say "<@$DC_BOT> /workspace shop" "{chat: \"$DC_CHANNEL\"}"
	dc_say "<@$DC_BOT> /fork second" "{chat: \"$DC_CHANNEL\"}"
	thread=$(dc_messages 'workspace `second`' | jq -r '.[0].chat')
	[ "$thread" != "$DC_CHANNEL" ]
	dc_say "<@$DC_BOT> echo in \$CLAW_WORKSPACE" "{chat: \"$thread\"}"
	dc_hear 'in second'
	contains "$(claw workspace list | grep second)" shared
}

@test "removing a project needs --force while its checkout holds work" {
	add_project clean
	claw workspace rm clean
	add_project shop
	echo work >"$CHECKOUT/new"
	run -65 claw workspace rm shop
	contains "$output" 'claw apply -w shop'
	claw workspace rm --force shop
	same "$(cat "$CLAW_HOME"/removed/shop.*/checkout/new)" work
}
