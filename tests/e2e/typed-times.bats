# A time is read as it was meant, or refused with the doubt. tests/unit/schedule.c has more forms.
load lib/common
load lib/schedule

# first OPTION...: the first run, counted from Saturday noon.
first() {
	claw task next --tz UTC --from 2027-03-27T12:00 -n 1 "$@"
}

refused() {
	run -64 claw task add "${@:2}" prompt
	contains "$output" "$1"
}

@test "a plain time is taken" {
	same "$(first --at 'tonight 5am')" 2027-03-28T05:00:00+00:00
	same "$(first --at 17h30)" 2027-03-27T17:30:00+00:00
	same "$(first --at 5.30pm)" 2027-03-27T17:30:00+00:00
	same "$(first --every day)" 2027-03-28T12:00:00+00:00
	same "$(first --every 'every 2 hours')" 2027-03-27T14:00:00+00:00
	same "$(first --every 30M)" 2027-03-27T12:30:00+00:00
}

@test "a doubtful time is refused with what to write" {
	refused 'is a span' --at 'tomorrow 9:00-10:00'
	refused 'write 17:00 or +17h' --at 17h
	refused 'write 9am or 9pm' --at 'tomorrow at 9'
	refused 'minutes or months' --every 1M
	refused 'minutes or months' --at 'in 1M'
	refused "--cron '0 9 * * mon-fri'" --at 'every weekday at 9'
	refused "--cron '0 9 * * mon-fri'" --every 'weekday at 9'
	run -64 first --at 'mon 30 mar 9am'
	contains "$output" 'on another day of the week'
	same "$(claw task list)" ''
}

@test "a TZ that would be misread is named" {
	TZ=PST refused 'TZ=PST is not a time zone' --at 5pm
	TZ=Europe/Pariss refused 'TZ=Europe/Pariss is not a time zone' --cron @daily
	TZ=UTC+2 refused 'west of UTC' --at 5pm
	run -64 env TZ=PST claw task next --cron @daily
	run -1 env TZ=PST claw doctor
	contains "$output" 'FAIL  TZ=PST'
	for zone in '' UTC0 JST-9 CET-1CEST,M3.5.0,M10.5.0/3 :Europe/Paris :/usr/share/zoneinfo/UTC; do
		TZ=$zone claw task add --at 5pm prompt
	done
	claw config set timezone UTC
	TZ=PST claw task add --at 5pm prompt
}

@test "active hours are checked when they are set" {
	for hours in banana 9-5 9:00-5:00 9am-5 1-5pm 10pm-12; do
		run -78 claw config set monitoring.active_hours "$hours"
		contains "$output" "monitoring.active_hours: '$hours'"
	done
	for hours in 9-17 9-5pm 8-12 22-6 18-8 10pm-6 09:00-05:00 9h-17h30 0-24; do
		claw config set monitoring.active_hours "$hours"
	done
}

@test "a doubtful time that is already saved is reported, stops nothing else, and can be mended" {
	configure '.monitoring.active_hours = "9-5"'
	due_task doubtful '{every: "1M"}'
	due_task plain
	claw tick
	ran 'do plain'
	not ran 'do doubtful'
	replied 'minutes or months'
	claw config set assistant_name Bob
	run -1 claw doctor
	contains "$output" "FAIL  monitoring.active_hours: '9-5'"
	contains "$output" "FAIL  tasks/doubtful.json: '1M'"
	claw task edit doubtful --every 1m
	same "$(claw task show doubtful --json | jq -r '.every + " " + .prompt')" '1m do doubtful'
}
