# Claude Code deletes a session after 30 days without use, unless it is told otherwise.
load lib/common

# It does so some seconds after it starts, so a stand-in shows what it is told.
setup() {
	common_setup
	mkdir bin
	printf '#!/bin/sh\nhead -n 2 >requests\n' >bin/claude
	chmod +x bin/claude
	configure --arg path "$PWD/bin/claude" '.models.provider = "anthropic" |
		.models.anthropic.path = $path | .models.env.ANTHROPIC_API_KEY = "dummy"'
}

days_kept() {
	echo hello | claw-run-agent >/dev/null
	jq '.request | select(.subtype == "apply_flag_settings").settings.cleanupPeriodDays' \
		"$CLAW_HOME/workspaces/main/requests"
}

@test "in a sandbox, Claude Code keeps old sessions for /resume" {
	configure 'del(.sandbox)'
	same "$(days_kept)" 3650
}

@test "with no sandbox, the sessions are among the owner's, whose choice stands" {
	same "$(days_kept)" null
}
