# Real Markdown files, as other people's parsers read them before and after claw-format.
load lib/common

keeps_every_character() {
	same "$(node "$TESTS/markdown/corpus.mjs" "$1")" '300 files'
}

@test "telegram: real Markdown keeps every character" { keeps_every_character telegram; }
@test "discord: real Markdown keeps every character" { keeps_every_character discord; }
@test "whatsapp: real Markdown keeps every character" { keeps_every_character whatsapp; }
@test "slack: real Markdown keeps every character" { keeps_every_character slack; }
