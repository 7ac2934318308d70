# claw service install where the manager is unwilling. The managers are stand-ins.
# shellcheck disable=SC2016 # the lines are for other shells
load lib/common

setup() {
	common_setup
	mkdir bin
	PATH=$PWD/bin:$PATH
	stand_in loginctl :
	stand_in crontab 'if [ "$1" = -l ]; then cat "$HOME/table"; else cat >"$HOME/table"; fi'
	: >"$HOME/table"
	claw service install cron
	FIRST=$(cat "$CLAW_HOME/state/supervisor")
}

stand_in() {
	printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

nothing_changed() {
	same "$(cat "$CLAW_HOME/state/supervisor") $(ls "$CLAW_HOME/state/service")" "$FIRST cron"
	grep -q @reboot "$HOME/table"
	same "$(find "$HOME" -name '*.plist' -o -name '*.service')" ''
}

@test "a Mac with no desktop login keeps claw running as it was" {
	stand_in launchctl 'echo "Could not find domain" >&2; exit 112'
	run -69 claw service install
	contains "$output" desktop
	nothing_changed
}

@test "so does a manager that refuses the service" {
	stand_in launchctl '[ "$*" = "print gui/$(id -u)" ]'
	run -69 claw service install launchd
	nothing_changed
	stand_in systemctl '[ "$2" != enable ]'
	run -69 claw service install systemd
	nothing_changed
}

@test "if the manager then cannot start claw, it runs without the service" {
	stand_in systemctl '[ "$2" != start ]'
	run -69 claw service install systemd
	contains "$output" 'could not start claw'
	status_is .running
	same "$(ls "$CLAW_HOME/state/service")" cron
	grep -q @reboot "$HOME/table"
}

@test "under WSL it says that claw cannot be always on" {
	stand_in uname 'echo 6.1.0-generic'
	not contains "$(claw service install cron 2>&1)" WSL
	stand_in uname 'echo 5.15.167.4-microsoft-standard-WSL2'
	contains "$(claw service install cron 2>&1)" 'under WSL, claw cannot be always on'
}
