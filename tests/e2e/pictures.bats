# A picture in an answer. The agent here repeats its prompt, less a first "say".
# shellcheck disable=SC2016 # Markdown
load lib/common
load lib/channels
load lib/intake
load lib/sandbox
load lib/project

setup() {
	common_setup
	use_command 'sed s/^say.//'
	MAIN=$(claw workspace add main)
	base64 -d <<<"$PNG" >"$MAIN/chart.png"
}

start() {
	use "$1"
	claw start
	act ready
}

# The names of the files that the chat shows.
files_are() {
	same "$(shown | jq -r '[.[] | (.file // .files[]?).name] | join(",")')" "$1"
}

arrives_with_its_text() {
	start "$1"
	utter "Here: ![sales]($MAIN/chart.png)"
	same "$(answer Here | jq -r .text)" 'Here: sales'
	files_are chart.png
	eventually no_files_left
}

@test "telegram: a picture arrives, with its text" {
	arrives_with_its_text telegram
	calls sendPhoto 1
}
@test "discord: a picture arrives, with its text" { arrives_with_its_text discord; }
@test "whatsapp: a picture arrives, with its text" { arrives_with_its_text whatsapp; }

@test "a path may be relative, encoded or in brackets; code, links and web addresses are left alone" {
	for name in 'a b' 'c d' _e_ unsent; do
		cp "$MAIN/chart.png" "$MAIN/$name.png"
	done
	start telegram
	utter "say ![](a%20b.png) ![](<c d.png>) ![](file://$MAIN/_e_.png) ![](a%20b.png)"
	eventually files_are 'a b.png,c d.png,_e_.png'
	same "$(fake messages '{}' | jq -r 'map(.text) | add')" ''
	utter '`![a](unsent.png)` [b](unsent.png) ![c](https://example.org/c.png)'
	same "$(answer unsent | jq -r .text)" '![a](unsent.png) b (unsent.png) c'
	files_are 'a b.png,c d.png,_e_.png'
}

@test "a file that the agent may not send stays a path, and the answer says why" {
	echo key >"$HOME/key.png"
	ln -s "$HOME/key.png" "$MAIN/link.png"
	start telegram
	utter "say ![a]($HOME/key.png) ![b](link.png) ![c](../../settings.json) ![d](gone.png) ![e](chart.png)"
	text=$(answer 'Not every picture' | jq -r .text)
	contains "$text" 'b (link.png) c (../../settings.json) d (gone.png) e'
	same "$(grep -c '^cannot send' <<<"$text")" 4
	eventually files_are chart.png
}

@test "a project's picture comes from its checkout" {
	use_bwrap
	make_repository app
	add_project app
	cp "$MAIN/chart.png" "$CHECKOUT/plot.png"
	start telegram
	utter '/workspace app'
	answer app
	utter 'say ![plot](plot.png)'
	eventually files_are plot.png
}

@test "a channel of your own gets the text whole and 20 files at most, and a terminal only the text" {
	for n in {1..21}; do
		echo "$n" >"$MAIN/$n.png"
		text+="![$n]($n.png)"
	done
	record mine "say $text" | claw-run-agent >reply
	same "$(jq -c '[(.files | length), .files[0].link]' reply)" '[20,"1.png"]'
	[[ $(jq -r .message reply) == "$text"*'at most 20 files'* ]]
	same "$(claw send 'say ![a](chart.png)')" '![a](chart.png)'
}
