#!/bin/sh
# usage: claw service install [systemd|launchd|cron]
#        claw service remove
# Keep claw running, from boot or login on
# Group: Service
#
# By default it is a systemd user unit, a launchd agent, or else an @reboot line in the crontab.
# This shell's variables are kept for it, as by `claw start`.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/launcher.sh
. "$CLAW_PREFIX/lib/claw/launcher.sh"
# shellcheck source=lib/sh/service.sh
. "$CLAW_PREFIX/lib/claw/service.sh"

launchers=$CLAW_HOME/state/service
unit=${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user/$SERVICE.service
plist=$HOME/Library/LaunchAgents/$SERVICE.plist
desktop=gui/$(id -u)

# fill_template TEMPLATE TARGET PATH: the last is already escaped for that kind of file.
fill_template() {
	mkdir -p "${2%/*}"
	PROGRAM=$3 awk -v label="$SERVICE" '/writes it with the real path/ { next }
		{ sub(/<string>claw</, "<string>" label "<") }
		at = index($0, "@CLAW@") { $0 = substr($0, 1, at - 1) ENVIRON["PROGRAM"] substr($0, at + 6) }
		{ print }' "$CLAW_PREFIX/share/claw/etc/$1" >"$2"
}

install_systemd() {
	write_launcher "$launchers/systemd" run || return
	# systemd refuses quotes and backslashes in a program's path, but not in an argument.
	fill_template claw.service "$unit" \
		"/bin/sh \"$(printf '%s' "$launchers/systemd" | sed -e 's/[\\"]/\\&/g' -e 's/[%$]/&&/g')\"" || return
	systemctl --user daemon-reload && systemctl --user enable "$SERVICE.service" || return
	loginctl enable-linger 2>/dev/null ||
		warn "it runs only while you are logged in, until: sudo loginctl enable-linger $(id -un)"
}

install_launchd() {
	write_launcher "$launchers/launchd" run || return
	fill_template claw.plist "$plist" "$(printf '%s' "$launchers/launchd" | sed -e 's/&/\&amp;/g' -e 's/</\&lt;/g')" || return
	launchctl print "$desktop/$SERVICE" >/dev/null 2>&1 || launchctl bootstrap "$desktop" "$plist"
}

install_cron() {
	edit_crontab "$launchers/cron" start @reboot || return
	write_launcher "$launchers/cron" 'start >/dev/null'
}

# remove KIND
remove() {
	[ -e "$launchers/$1" ] || return 0
	case $1 in
	systemd)
		systemctl --user disable --now "$SERVICE.service" || true
		rm -f "$unit"
		systemctl --user daemon-reload || true
		;;
	launchd)
		launchctl bootout "$desktop/$SERVICE" || true
		rm -f "$plist"
		;;
	cron) edit_crontab "$launchers/cron" start ;;
	esac
	rm "$launchers/$1"
	rmdir "$launchers" 2>/dev/null || true
}

# obstacle KIND: prints why it cannot be used here, if it cannot.
obstacle() {
	case $1 in
	systemd) systemctl --user show-environment >/dev/null 2>&1 || echo 'systemd has no user manager here' ;;
	launchd) launchctl print "$desktop" >/dev/null 2>&1 || echo "launchd needs you to be logged in at a Mac's desktop" ;;
	esac
}

default_kind() {
	if command -v launchctl >/dev/null; then
		echo launchd
	elif [ -z "$(obstacle systemd)" ]; then
		echo systemd
	else
		echo cron
	fi
}

warn_if_not_always_on() {
	case $(lower "$(uname -r)") in *microsoft*)
		warn 'under WSL, claw cannot be always on: Windows does not start Linux at boot, and ends it soon after its last terminal closes'
		;;
	esac
	case $kind in
	launchd) warn 'after a reboot, claw starts only once you log in at the desktop' ;;
	cron)
		[ "$(uname)" = Darwin ] || ! command -v pgrep >/dev/null || pgrep cron >/dev/null ||
			warn 'cron is not running; claw starts at boot only if cron does'
		;;
	esac
}

# `claw start` falls back to tmux if the manager refuses.
runs_as_service() {
	[ "$("$LIBEXEC/status" --mode)" = supervised ] && ! own_tmux has-session 2>/dev/null
}

# claw is stopped only once its manager has accepted the service.
install_service() {
	reason=$(obstacle "$kind")
	[ -z "$reason" ] || die 69 "$reason, so nothing was changed; 'claw service install cron' works without that"
	[ "$kind" != cron ] || { need crontab && need tmux; }
	[ -e "$launchers/$kind" ] && is_new=false || is_new=true
	"$LIBEXEC/keep-environment"
	if ! "install_$kind"; then
		! $is_new || remove "$kind"
		die 69 "$kind refused the service, so nothing was changed"
	fi
	for manager in systemd launchd; do
		[ $manager = "$kind" ] || remove $manager
	done
	[ "$kind" = cron ] || claw stop # the service takes over
	status=0
	claw start || status=$?
	if [ "$kind" != cron ] && ! runs_as_service; then
		remove "$kind"
		claw start || true
		die 69 "$kind could not start claw, so the service was removed again"
	fi
	[ "$kind" = cron ] || remove cron
	echo "Installed, with $kind."
	warn_if_not_always_on
	exit $status
}

check_settings
case $* in
remove) for kind in systemd launchd cron; do remove $kind; done ;;
install | 'install systemd' | 'install launchd' | 'install cron')
	kind=${2:-$(default_kind)}
	install_service
	;;
*) misuse 'say install or remove' ;;
esac
