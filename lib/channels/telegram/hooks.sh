# shellcheck shell=sh

hook_receiver() {
	receiver=claw-tg-recv
	[ -z "$(setting channels.telegram.webhook_url)" ] || receiver=claw-hook-recv
	command -v $receiver >/dev/null ||
		die 78 'a webhook needs claw-hook-recv: install libmicrohttpd, and then claw again'
	echo $receiver
}

# hook_doctor WEBHOOK
hook_doctor() {
	if [ -n "$1" ] && [ -z "$(setting channels.telegram.webhook_url)" ]; then
		bad 'a webhook holds the telegram token, so polling gets nothing' \
			"stop what set it and call the Bot API's deleteWebhook, or use another bot"
	fi
}

hook_reset() {
	echo 'Telegram has no link, only a token. For a new one, send /revoke to @BotFather, and put it'
	echo 'in channels.telegram.bot_token.'
}
