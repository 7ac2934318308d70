# One adapter for each chat channel, so that a test can be written once. The adapter CHANNEL_adapt
# starts the fake and sets:
#
#   OWNER, OTHER, ROOM        ids, as the settings have them
#   SEND, TYPING, PREVIEW     the calls that post, show the agent at work, and show its text so far;
#                             a platform may lack either of the last two
#
# and CHANNEL_ACT does each of these, where ROUTE is a jq object of `sender` and `chat`:
#
#   mention TEXT ROUTE        says it to the bot in a group
#   quote TEXT MESSAGE        says it in reply to one of the bot's messages, given as JSON
#   attach NAME DATA TEXT     sends a file with a caption
#   speak DATA                sends a voice note
#   choose LABEL MESSAGE      picks a choice under that message
#   shows_bold TEXT MESSAGE   succeeds if the message shows TEXT in bold
#   ready                     waits until the receiver would hear a message
# shellcheck disable=SC2034 # the tests use these variables
load lib/telegram
load lib/discord
load lib/whatsapp
load lib/slack

declare -gA FAKE

# use CHANNEL: starts its fake the first time, and makes it the one that the functions below mean.
use() {
	CHANNEL=$1
	if [ -z "${FAKE[$1]:-}" ]; then
		"start_$1"
		FAKE[$1]=$ADDRESS
		configure --arg channel "$1" '.channels.enabled += [$channel]'
	fi
	"$1_adapt"
}

act() {
	"${CHANNEL}_$1" "${@:2}"
}

# fake NAME JQ-OBJECT [JQ-OPTION...]
fake() {
	control "${FAKE[$CHANNEL]}" "$1" "$(jq -cn "${@:3}" "$2")"
}

# utter TEXT [JQ-OBJECT]
utter() {
	fake say "{\$text} + ${2:-{\}}" --arg text "$1" >/dev/null
}

# answer PATTERN: waits for a message of the bot's that matches, and prints it as JSON.
answer() {
	local heard
	heard=$(fake messages '{$match, count: 1}' --arg match "$1") ||
		{ echo "never heard $1 on $CHANNEL: $heard" >&2 && return 1; }
	jq -c '.[0]' <<<"$heard"
}

# question PATTERN: likewise, and waits until claw knows that the open question has been sent.
question() {
	answer "$1" || return
	eventually questions_sent
}

# All that the chats show now, as JSON.
shown() {
	fake messages '{progress: true}'
}

telegram_adapt() {
	OWNER=1001 OTHER=666 ROOM=-5 SEND=sendMessage TYPING=sendChatAction PREVIEW=sendProgress
}

telegram_ready() {
	calls getUpdates 1 >/dev/null
}

telegram_mention() {
	utter "@claw_bot $1" "$2 + {entities: [{type: \"mention\", offset: 0, length: 9}]}"
}

telegram_quote() {
	utter "$1" "{reply_to_message: ($2 | {message_id: .id, text, from: {id: 4242, is_bot: true}})}"
}

telegram_attach() {
	fake file '{file_id: "f", $text}' --arg text "$2"
	fake say '{$caption, document: {file_id: "f", $file_name}}' --arg caption "$3" --arg file_name "$1"
}

telegram_speak() {
	fake file '{file_id: "v", $text}' --arg text "$1"
	fake say '{voice: {file_id: "v", duration: 1}}'
}

telegram_choose() {
	fake press "$2 | .buttons[] | select(.text == \"$1\") | {data: .callback_data}"
}

telegram_shows_bold() {
	satisfies --arg bold "$1" \
		'.text as $text | any(.entities[]; .type == "bold" and $text[.offset:.offset + .length] == $bold)' <<<"$2"
}

discord_adapt() {
	OWNER=$DC_OWNER OTHER=$DC_STRANGER ROOM=$DC_CHANNEL SEND=createMessage TYPING=typing PREVIEW=createMessage
}

discord_ready() {
	dc_connected
}

discord_mention() {
	utter "<@$DC_BOT> $1" "$2"
}

discord_quote() {
	utter "$1" "{reply_to: $2.id}"
}

discord_attach() {
	utter "$3" "{files: [{name: \"$1\", base64: (\"$2\" | @base64)}]}"
}

discord_speak() {
	utter '' "{flags: 8192, files: [{name: \"voice-message.ogg\", base64: (\"$1\" | @base64)}]}"
}

discord_choose() {
	fake press "{label: \"$1\"}"
}

discord_shows_bold() {
	contains "$(jq -r .text <<<"$2")" " **$1** "
}

whatsapp_adapt() {
	OWNER=$WA_OWNER OTHER=15550666@s.whatsapp.net ROOM=$WA_GROUP SEND=send TYPING=typing PREVIEW=
}

whatsapp_ready() {
	wa_calls updates 1 >/dev/null
}

whatsapp_mention() {
	utter "@${WA_ACCOUNT%@*} $1" "$2 + {mentions: [\"$WA_ACCOUNT\"]}"
}

whatsapp_quote() {
	utter "$1" "{quote: ($2 | {id, content: .text})}"
}

whatsapp_attach() {
	utter "$3" "{file: {name: \"$1\", text: \"$2\"}}"
}

whatsapp_speak() {
	utter '' "{file: {kind: \"voice\", text: \"$1\"}}"
}

whatsapp_choose() {
	utter "$(jq -r --arg wanted "$1" '.text | capture("(?<n>[0-9]+)\\. " + $wanted).n' <<<"$2")"
}

whatsapp_shows_bold() {
	contains "$(jq -r .text <<<"$2")" " *$1* "
}

slack_adapt() {
	OWNER=$SL_OWNER OTHER=$SL_STRANGER ROOM=$SL_CHANNEL SEND=chat.postMessage TYPING='' PREVIEW=chat.postMessage
}

slack_ready() {
	slack connected
}

slack_mention() {
	utter "<@$SL_BOT> $1" "$2"
}

slack_quote() {
	utter "$1" "{thread: $2.id}"
}

slack_attach() {
	utter "$3" "{files: [$(fake attach '{$name, $text}' --arg name "$1" --arg text "$2")]}"
}

slack_speak() {
	utter '' "{files: [$(fake attach '{name: "audio_message.m4a", subtype: "slack_audio", $text}' --arg text "$1")]}"
}

slack_choose() {
	fake press "{label: \"$1\"}"
}

slack_shows_bold() {
	satisfies --arg bold "$1" 'any(.pieces[]; .style.bold and .text == $bold)' <<<"$2"
}
