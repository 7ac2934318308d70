# A group that is not allowed yet, and one that is not set up.
# shellcheck disable=SC2153 # the adapters set the variables in capitals
load lib/common
load lib/channels
load lib/sandbox

is_allowed_from_the_direct_chat() {
	use "$1"
	use_bwrap
	# shellcheck disable=SC2016 # for the agent's shell
	use_command 'echo "echo: $(cat)"'
	claw start
	act ready
	utter 'small talk' "{chat: \"$ROOM\"}"
	act mention intruding "{chat: \"$ROOM\", sender: \"$OTHER\"}"
	act mention hello "{chat: \"$ROOM\"}"
	act mention 'hello again' "{chat: \"$ROOM\"}"
	offer=$(answer 'Allow this group')
	contains "$offer" hello
	not same "$(jq -r .chat <<<"$offer")" "$ROOM"
	if [ "$1" = whatsapp ]; then
		utter "$(jq -r .text <<<"$offer" | grep -o '/allow .*')"
	else
		act choose 'Allow this group' "$offer"
	fi
	contains "$(answer 'is allowed')" models.guest
	same "$(fake messages '{}' | jq length)" 2

	act mention 'no key yet' "{chat: \"$ROOM\"}"
	answer 'Its owner has been told'
	contains "$(answer 'Trouble in the workspace')" models.guest
	not contains "$(shown | jq --arg room "$ROOM" 'map(select(.chat | tostring == $room))')" models.guest
	configure '.models.guest_env.KEY = "dummy"'
	act mention now "{chat: \"$ROOM\"}"
	same "$(answer 'echo: now' | jq -r .chat)" "$ROOM"
}

@test "telegram: a group is allowed from the direct chat" { is_allowed_from_the_direct_chat telegram; }
@test "discord: a group is allowed from the direct chat" { is_allowed_from_the_direct_chat discord; }
@test "whatsapp: a group is allowed from the direct chat" { is_allowed_from_the_direct_chat whatsapp; }
@test "slack: a group is allowed from the direct chat" { is_allowed_from_the_direct_chat slack; }

@test "a guest hears only that the owner was told, and cannot allow a group" {
	use telegram
	use_bwrap
	configure '.channels.telegram.allow = [2002]'
	claw start
	say hello '{sender: 2002}'
	not contains "$(hear 'Its owner has been told')" models.guest
	same "$(answer guest_env | jq -r .chat)" 1001
	say '/allow telegram -5' '{sender: 2002}'
	hear 'Only the owner'
}

@test "a guest does not see why a call is retried" {
	use telegram
	mkdir "$CLAW_HOME/drivers"
	cat >"$CLAW_HOME/drivers/retrying" <<-'END'
		#!/bin/sh
		while read -r _; do
			echo '{"type": "note", "text": "the key is revoked", "retry": {"cause": "login"}}'
			echo '{"type": "done", "text": "finished"}'
		done
	END
	chmod +x "$CLAW_HOME/drivers/retrying"
	configure '.channels.telegram.allow = [2002] | .models.provider = "retrying"'
	claw start
	say hello '{sender: 2002}'
	hear finished
	say /steps '{sender: 2002}'
	not contains "$(hear 'Trying again|revoked')" revoked
}
