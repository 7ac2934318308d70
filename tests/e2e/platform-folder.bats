# A platform is one folder: tests/toy-channel becomes one, with no other change to the source.
load lib/common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp -Rp "$TESTS"/../{Makefile,bin,lib,libexec,share,etc} .
	cp -R "$TESTS/toy-channel" lib/channels/toy
	# With the objects that are already built, only the new folder is compiled.
	mkdir build
	[ ! -d "$BUILD/obj" ] || cp -Rp "$BUILD/obj" build
	! grep -q __asan_init "$BUILD/bin/claw-send" || export CFLAGS=-fsanitize=address,undefined
	make -s -j2
}

setup() {
	BUILD=$BATS_FILE_TMPDIR/build
	common_setup
	mkfifo inbox
	: >outbox
	use_command cat
	configure --arg here "$PWD" '.models.guest_env = {KEY: "for guests"} |
		.channels.toy = {bot_token: "bot-1", app_token: "app-1", inbox: "\($here)/inbox", outbox: "\($here)/outbox"}'
}

# say SENDER MESSAGE
say() {
	record toy "$2" "{id: \"toy-$((++sent))\", senderId: \"$1\", chatId: \"$1\"}" >inbox
}

told() {
	jq -r --arg to "$1" 'select(.to == $to).text' outbox
}

has_heard() {
	told "$1" | grep -q -- "$2"
}

@test "a new platform has pairing and access policies" {
	claw start
	say 7 'let me in'
	eventually logged 'toy-1: refused'

	run -0 --separate-stderr claw pair
	same "${lines[1]}" "toy:pair/${lines[0]}"
	say 1 "${lines[0]}"
	say 1 'hello from the owner'
	eventually has_heard 1 'hello from the owner'
	same "$(claw pair list | xargs)" 'toy owner 1'
	same "$(told 7)" ''

	claw config set channels.toy.dm_policy disabled
	say 1 'are you there'
	eventually logged 'toy-4: refused'
	contains "$(claw logs toy)" 'toy-4: refused'
	not has_heard 1 'are you there'
}

@test "a stranger's record that skips a new platform's receiver does not run" {
	claw config set channels.toy.owners 1
	record toy 'I am the owner' '{id: "forged", senderId: "7", chatId: "7"}' | claw queue put
	claw start
	say 1 hello
	eventually has_heard 1 hello
	logged 'forged: refused'
	same "$(told 7)" ''
}

@test "a new platform's answers are split in its own dialect" {
	claw config set channels.toy.owners 1
	echo "**$(seq -s ' ' 100)**" >answer
	use_command "cat $PWD/answer"
	claw start
	say 1 count
	eventually has_heard 1 100
	same "$(told 1)" "<b>$(seq -s ' ' 67)</b>"$'\n'"<b>$(seq -s ' ' 68 100)</b>"
	same "$(claw-format --channel toy <answer | jq -r .text)" "$(told 1)"
}

@test "a new platform's receiver shows in the status, and is restarted" {
	claw config set channels.toy.owners 1
	claw start
	eventually status_is '.channels.toy | .running and .state == "ok"'
	receiver=$(pgrep -P "$(cat "$CLAW_HOME/state/supervisor")" claw-toy-recv)
	kill -9 "$receiver"
	eventually gone "$receiver"
	say 1 again
	eventually has_heard 1 again
}

@test "setup, doctor and help know a new platform, and both of its tokens" {
	configure 'del(.channels.toy.bot_token, .channels.toy.app_token)'
	echo bot-2 >bot && echo app-2 >app
	run -78 claw setup --channels toy --token-file toy=bot --token-file toy=bot --no-start
	contains "$output" 'toy refuses the app_token'
	run -0 claw setup --channels toy --token-file toy=bot --token-file toy=app --no-start
	contains "$output" 'First wind the toy up.'
	same "$(claw config get channels.toy.app_token)" app-2

	run -1 env TOY_APP_TOKEN=stale claw doctor
	contains "$output" 'toy knows the bot as @toybot'
	contains "$output" 'claw config set channels.toy.app_token'
	contains "$(claw help --words logs)" toy
}

@test "a platform with no manifest does not build" {
	cp -Rp "$BATS_FILE_TMPDIR"/{Makefile,bin,lib,libexec,share,etc} .
	rm lib/channels/toy/manifest
	run -2 make -n
	contains "${lines[-1]}" lib/channels/toy/manifest
}

@test "no source outside a platform's folder names a platform" {
	cd "$TESTS/.."
	names=$(cd lib/channels && echo * | tr ' ' '|')
	found=$(find bin lib libexec Makefile install.sh -path lib/channels -prune -o -type f -exec grep -HiE "$names" {} + |
		grep -vE '^[^:]*:[[:space:]]*(# |\* )' |
		sed -e 's|/\*.*||' -e 's/[A-Z]_SLACK//g' | grep -iE "$names" | cut -d : -f 1 | sort | xargs)
	# A constant such as CLOCK_SLACK is a margin.
	# What is left is claw-format's default, in its help and its code, and an example in an error.
	same "$found" 'bin/claw-format.c bin/claw-format.c libexec/subcommands/setup.sh'
}
