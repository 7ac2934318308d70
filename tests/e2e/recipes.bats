# Each recipe, as it stands on the page.
load lib/common
load lib/schedule

# recipe HEADING: writes its block to ./recipe
recipe() {
	awk -v heading="## $1" '/^## / { wanted = $0 == heading } /^```/ { inside = !inside; next } wanted && inside' \
		"$BUILD/share/doc/claw/recipes.md" >recipe
	[ -s recipe ]
}

@test "every recipe has a test" {
	while read -r heading; do
		grep -qF "recipe '${heading#\#\# }'" "$BATS_TEST_FILENAME" ||
			grep -qF "recipe \"${heading#\#\# }\"" "$BATS_TEST_FILENAME"
	done < <(grep '^## ' "$BUILD/share/doc/claw/recipes.md")
}

@test "a morning briefing" {
	recipe 'A morning briefing'
	contains "$(sh recipe)" T07:30:00
	claw task run briefing
	replied 'Brief me on the day'
}

@test "a log watcher" {
	recipe 'A log watcher'
	use_command cat
	printf 'fine\nERROR first\n' >"$HOME/app.log"
	sh recipe
	claw task run errors
	claw task run errors
	printf 'ERROR second\nfine\n' >>"$HOME/app.log"
	claw task run errors
	same "$(outcomes errors)" 'ok skipped ok'
	same "$(replies | grep 'ERROR\|fine' | xargs)" 'ERROR first ERROR second'
}

@test "mail triage" {
	recipe 'Mail triage'
	use_command cat
	mkdir -p "$HOME"/Maildir/{new,cur}
	printf 'From: ann@example.com\nSubject: lunch?\n\nSubject: in the body\n' >"$HOME/Maildir/new/1"
	sh recipe
	sh recipe
	same "$(replies .source)" inject
	same "$(replies | tail -n 1)" 'Subject: lunch?'
}

@test "an at reminder" {
	# shellcheck disable=SC2016 # Markdown
	recipe 'An `at` reminder'
	mkdir bin "$CLAW_HOME/inject"
	# atd would wait 45 minutes, and then give the job to sh.
	printf '#!/bin/sh\nexec sh\n' >bin/at && chmod +x bin/at
	PATH=$PWD/bin:$PATH sh recipe
	claw tick
	replied 'take the bread out'
}

@test "a webhook's payload" {
	recipe "A webhook's payload"
	mkdir "$CLAW_HOME/inject"
	for n in 1 2; do
		contains "$(echo "{\"build\": $n} and more" | CONTENT_LENGTH=12 sh recipe)" 'Status: 202'
	done
	claw tick
	same "$(turns | sort)" $'{"build": 1}\n{"build": 2}'
}

@test "two claws that talk to each other" {
	recipe 'Two claws that talk to each other'
	use_command "said=\$(tail -n 1); echo \"\$said\" >>$PWD/heard
		case \$said in Agree*) echo 'Tom?' ;; Tom?) echo 'Tom it is.' ;; *) echo NO_REPLY ;; esac"
	for name in ann bob; do
		mkdir "$HOME/$name" && cp "$CLAW_HOME/settings.json" "$HOME/$name"
	done
	spawn claws /dev/null claws.out sh recipe
	eventually grep -q 'Tom it is' heard
	mapfile -t -O "${#SPAWNED[@]}" SPAWNED < <(descendants "${PID[claws]}")
	eventually holds 0 "$HOME"/{ann,bob}/queue/spool -path '*/run-in*'
	same "$(tail -n +2 heard)" $'Tom?\nTom it is.'
}
