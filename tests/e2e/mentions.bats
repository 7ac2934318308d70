# The bot's name is removed where it only calls the bot, and kept where it is part of a sentence.
load lib/common
load lib/channels
load lib/intake

telegram_names() {
	RECEIVER=claw-tg-recv NAME=@claw_bot
	FIELDS='{entities: [$text | indices("@claw_bot")[] | {type: "mention", offset: ., length: 9}]}'
}

discord_names() {
	RECEIVER=claw-dc-recv NAME="<@$DC_BOT>" FIELDS='{}'
}

whatsapp_names() {
	RECEIVER=claw-wa-recv NAME=@${WA_ACCOUNT%@*} FIELDS="{mentions: [\"$WA_ACCOUNT\"]}"
}

slack_names() {
	RECEIVER=claw-slack-recv NAME="<@$SL_BOT>" FIELDS='{}'
}

sentences_stay_whole() {
	use "$1"
	act names
	configure --arg id "$ROOM" ".channels.$1.groups = [\$id]"
	receive "$RECEIVER"
	act ready
	for text in 'BOT, /status' 'is BOT you?' "BOT's name?" 'hello BOT' 'BOT: ask @155509991'; do
		utter "${text//BOT/$NAME}" "{chat: \"$ROOM\"} + $FIELDS"
	done
	got 'map(.message | gsub("@(?!155509991)[\\w]+"; "BOT") | rtrimstr(" "))' \
		'["/status","is BOT you?","BOT'\''s name?","hello","ask @155509991"]'
}

@test "telegram: a mention within a sentence stays" { sentences_stay_whole telegram; }
@test "discord: a mention within a sentence stays" { sentences_stay_whole discord; }
@test "whatsapp: a mention within a sentence stays" { sentences_stay_whole whatsapp; }
@test "slack: a mention within a sentence stays" { sentences_stay_whole slack; }

@test "whatsapp: a longer number is not taken for the bot's" {
	use whatsapp
	act names
	configure --arg id "$ROOM" '.channels.whatsapp.groups = [$id]'
	receive "$RECEIVER"
	utter "${NAME}1 is who, $NAME" "{chat: \"$ROOM\"} + $FIELDS"
	got 'map(.message)' "[\"${NAME}1 is who, \"]"
}

# bold_name_goes PLATFORM MARK [JQ-OBJECT]
bold_name_goes() {
	use "$1"
	act names
	configure --arg id "$ROOM" ".channels.$1.groups = [\$id]"
	receive "$RECEIVER"
	act ready
	for text in 'BOT hello' 'BOT /status' 'hello BOT'; do
		utter "${text//BOT/$2$NAME$2}" "{chat: \"$ROOM\"} + ($FIELDS | ${3:-.})"
	done
	got 'map(.message | rtrimstr(" "))' '["hello","/status","hello"]'
}

@test "telegram: a bold mention leaves no marks" { bold_name_goes telegram '' '.entities |= map(., .type = "bold")'; }
@test "discord: a bold mention leaves no marks" { bold_name_goes discord '**'; }
@test "whatsapp: a bold mention leaves no marks" { bold_name_goes whatsapp '*'; }
@test "slack: a bold mention leaves no marks" { bold_name_goes slack '*'; }
