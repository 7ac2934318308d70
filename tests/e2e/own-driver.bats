# A driver of the user's, under a name that claw also ships.
load lib/common

@test "it hides a shipped agent that shares the driver acp" {
	mkdir "$CLAW_HOME/drivers"
	cat >"$CLAW_HOME/drivers/gemini" <<-'END'
		#!/bin/sh
		[ $# -eq 0 ] || exit 69
		while read -r request; do
			claw-sandbox -w "$CLAW_WORKSPACE" echo '{"type": "done", "text": "from my own"}' </dev/null 3>&-
		done
	END
	chmod +x "$CLAW_HOME/drivers/gemini"
	claw provider gemini --model mine
	same "$(claw send -n hello)" 'from my own'
}
