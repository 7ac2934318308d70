#!/bin/sh
# usage: claw service install [systemd|launchd|cron]
#        claw service remove
# Keep claw running, from boot or login on
# Group: Service
#
# By default it is a systemd user unit, a launchd agent, or else an @reboot line in the crontab.
# The present PATH is kept for it; what only a variable such as TELEGRAM_BOT_TOKEN sets is saved
# in the settings. A model's key belongs in models.env.
# shellcheck source=lib/sh/common.sh
. "$CLAW_PREFIX/lib/claw/common.sh"
# shellcheck source=lib/sh/launcher.sh
. "$CLAW_PREFIX/lib/claw/launcher.sh"
# shellcheck source=lib/sh/service.sh
. "$CLAW_PREFIX/lib/claw/service.sh"

launchers=$CLAW_HOME/state/service
unit=${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user/$SERVICE.service
plist=$HOME/Library/LaunchAgents/$SERVICE.plist

# fill_template TEMPLATE TARGET PATH: the last is already escaped for that kind of file.
fill_template() {
	mkdir -p "${2%/*}"
	PROGRAM=$3 awk -v label="$SERVICE" '/writes it with the real path/ { next }
		{ sub(/<string>claw</, "<string>" label "<") }
		at = index($0, "@CLAW@") { $0 = substr($0, 1, at - 1) ENVIRON["PROGRAM"] substr($0, at + 6) }
		{ print }' "$CLAW_PREFIX/share/claw/etc/$1" >"$2"
}

install_systemd() {
	write_launcher "$launchers/systemd" run
	# systemd refuses quotes and backslashes in a program's path, but not in an argument.
	fill_template claw.service "$unit" \
		"/bin/sh \"$(printf '%s' "$launchers/systemd" | sed -e 's/[\\"]/\\&/g' -e 's/[%$]/&&/g')\""
	systemctl --user daemon-reload
	systemctl --user enable "$SERVICE.service"
	loginctl enable-linger 2>/dev/null ||
		warn "it runs only while you are logged in, until: sudo loginctl enable-linger $(id -un)"
}

install_launchd() {
	write_launcher "$launchers/launchd" run
	fill_template claw.plist "$plist" "$(printf '%s' "$launchers/launchd" | sed -e 's/&/\&amp;/g' -e 's/</\&lt;/g')"
	launchctl bootstrap "gui/$(id -u)" "$plist"
}

install_cron() {
	edit_crontab "$launchers/cron" start @reboot
	write_launcher "$launchers/cron" 'start >/dev/null'
}

remove() {
	if [ -e "$launchers/systemd" ]; then
		systemctl --user disable --now "$SERVICE.service" || true
		rm -f "$unit"
		systemctl --user daemon-reload || true
	elif [ -e "$launchers/launchd" ]; then
		launchctl bootout "gui/$(id -u)/$SERVICE" || true
		rm -f "$plist"
	elif [ -e "$launchers/cron" ]; then
		edit_crontab "$launchers/cron" start
	fi
	rm -rf "$launchers"
}

has_user_manager() {
	systemctl --user show-environment >/dev/null 2>&1
}

default_kind() {
	if command -v launchctl >/dev/null; then
		echo launchd
	elif has_user_manager; then
		echo systemd
	else
		echo cron
	fi
}

check_settings
case $* in
remove) remove ;;
install | 'install systemd' | 'install launchd' | 'install cron')
	kind=${2:-$(default_kind)}
	# Check first, since removing the old service stops claw.
	case $kind in
	systemd) has_user_manager || die 69 "systemd has no user manager here, but 'claw service install cron' needs none" ;;
	launchd) need launchctl ;;
	cron) need crontab ;;
	esac
	remove
	[ "$kind" = cron ] || claw stop # the service takes over
	"install_$kind"
	echo "Installed, with $kind."
	exec claw start
	;;
*) misuse 'say install or remove' ;;
esac
