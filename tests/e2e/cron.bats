# claw cron, with the real crontab and cron over a scratch spool.
load lib/common
load lib/schedule

setup() {
	common_setup
	if ! command -v cron >/dev/null || [ "$(id -u)" != 0 ] || ! unshare --mount true; then
		skip 'needs cron, root and a mount namespace'
	fi
	mkdir -p spool/crontabs run nothing
	chmod 1730 spool/crontabs
	: >empty
	# Nothing that the machine's own crontabs hold may run either.
	cat >scratch-cron <<'END'
#!/bin/sh -e
mount --bind spool /var/spool/cron
mount --bind run /run
[ ! -d /etc/cron.d ] || mount --bind nothing /etc/cron.d
[ ! -f /etc/crontab ] || mount --bind empty /etc/crontab
exec "$@"
END
	chmod +x scratch-cron
	SCRATCH=(unshare --mount --propagation private ./scratch-cron)
}

scratch() {
	"${SCRATCH[@]}" "$@"
}

@test "install and remove touch only this home's own line" {
	scratch claw cron remove
	printf '# mine\nMAILTO=""\n\n0 5 * * * backup 50\\%% # claw tick\n' >theirs
	scratch crontab theirs
	CLAW_HOME=$PWD/second scratch claw cron install
	scratch crontab -l >before
	scratch claw cron install
	scratch claw cron install
	same "$(scratch crontab -l | grep -c state/cron)" 2
	scratch claw cron remove
	scratch crontab -l | cmp - before
	CLAW_HOME=$PWD/second scratch claw cron remove
	scratch crontab -l | cmp - theirs
}

@test "install keeps this shell's variables, which cron would not have" {
	TELEGRAM_BOT_TOKEN=1:secret run -0 scratch claw cron install
	not contains "$output" secret
	same "$(claw config get channels.telegram.bot_token)" 1:secret
}

@test "the example crontab is one that cron takes" {
	scratch crontab "$BUILD/share/claw/etc/crontab"
	contains "$(scratch crontab -l)" 'claw tick'
}

@test "cron alone runs a task and an injected file, from a home with an awkward name" {
	mv "$CLAW_HOME" "$PWD/it's 100% \$mine"
	CLAW_HOME="$PWD/it's 100% \$mine" QUEUE="$PWD/it's 100% \$mine/queue"
	claw task add --at now 'from a task'
	mkdir "$CLAW_HOME/inject" && echo 'from a file' >"$CLAW_HOME/inject/a"
	printf 'HOME=%s\nMAILTO=""\n' "$HOME" | scratch crontab -
	scratch claw cron install
	spawn cron /dev/null cron.out "${SCRATCH[@]}" cron -f
	WITHIN=90 eventually ran 'from a task'
	eventually ran 'from a file'
	eventually holds 0 "$QUEUE/incoming" "$CLAW_HOME/tasks"
}
