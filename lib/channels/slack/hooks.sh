# shellcheck shell=sh
slack_app=$LIBEXEC/channels/slack/app.json

hook_setup() {
	[ -z "$(setting channels.slack.bot_token)" ] || return 0
	echo 'Open this link, which makes the Slack app with all that it needs:'
	jq -r '"\nhttps://api.slack.com/apps?new_app=1&manifest_json=\(tojson | @uri)\n"' "$slack_app"
	echo "Or, at https://api.slack.com/apps, create an app from a manifest, and paste $slack_app."
}

# lacking_scopes GRANTED: the others in the app's manifest. Nothing if GRANTED is empty.
lacking_scopes() {
	[ -z "$1" ] || jq -r --arg granted "$1" \
		'.oauth_config.scopes.bot - ($granted | gsub(" "; "") | split(",")) | join(", ")' "$slack_app"
}

hook_token_accepted() {
	lacking=$(lacking_scopes "$1")
	[ -z "$lacking" ] || warn "the Slack app lacks $lacking: add that under OAuth & Permissions, and reinstall it"
}

hook_doctor() {
	lacking=$(lacking_scopes "$1")
	[ -z "$lacking" ] || bad "the Slack app lacks $lacking" 'add that under OAuth & Permissions, and reinstall the app'
}

hook_reset() {
	echo 'Slack has no link, only two tokens. Revoke and renew them at https://api.slack.com/apps,'
	echo "and run 'claw setup' again."
}
