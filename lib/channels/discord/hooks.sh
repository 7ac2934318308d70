# shellcheck shell=sh

hook_token_accepted() {
	echo "Invite it to a server of yours, or it cannot write to you: $1"
}

hook_reset() {
	echo 'Discord has no link, only a token. For a new one, press Reset Token on the Bot page at'
	echo 'https://discord.com/developers/applications, and put it in channels.discord.bot_token.'
}
