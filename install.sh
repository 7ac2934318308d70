#!/bin/sh
# usage: ./install.sh [--start | --uninstall | --test | --test-deps] [--prefix DIR]
# Installs the packages that are missing, builds claw, and installs it over any older version.
# A running claw finishes its turns, and then restarts.
#
#   --start       and then start it
#   --uninstall   stop claw and remove it, but keep its data
#   --test        install what the tests need instead, and run them
#   --test-deps   only install what the tests and linters need
#   --prefix DIR  where to install: ~/.local, or /usr/local for root
set -eu

warn() {
	printf 'install.sh: %s\n' "$1" >&2
}

die() {
	warn "$2"
	exit "$1"
}

# What we need, as a program, a header or a file, and its package for: apt dnf apk pacman brew.
needs_to_run() {
	cat <<-'EOF'
		cc                gcc                   gcc             build-base        gcc       -
		stdio.h           libc6-dev             glibc-devel     musl-dev          glibc     -
		sys/queue.h       -                     -               bsd-compat-headers -        -
		make              make                  make            make              make      -
		find              findutils             findutils       -                 findutils -
		tar               tar                   tar             -                 tar       -
		cmp               diffutils             diffutils       -                 diffutils -
		awk               mawk                  gawk            -                 gawk      -
		curl/curl.h       libcurl4-openssl-dev  libcurl-devel   curl-dev          curl      curl
		cjson/cJSON.h     libcjson-dev          cjson-devel     cjson-dev         cjson     cjson
		md4c.h            libmd4c-dev           md4c-devel      md4c-dev          md4c      md4c
		wslay/wslay.h     libwslay-dev          wslay-devel     wslay-dev         libwslay  wslay
		jq                jq                    jq              jq                jq        jq
		git               git                   git             git               git       git
		tmux              tmux                  tmux            tmux              tmux      tmux
		qrencode          qrencode              qrencode        libqrencode-tools qrencode  qrencode
		flock             util-linux            util-linux      flock             util-linux flock
		/usr/share/zoneinfo/Europe/Paris tzdata tzdata          tzdata            tzdata    -
	EOF
	[ "$(uname)" != Darwin ] || echo npm - - - - node
	[ "$(uname)" != Linux ] || cat <<-'EOF'
		linux/seccomp.h   linux-libc-dev        kernel-headers  linux-headers     linux-api-headers -
		certificates      ca-certificates       ca-certificates ca-certificates   ca-certificates -
		bwrap             bubblewrap            bubblewrap      bubblewrap        bubblewrap -
	EOF
}

needs_for_webhook() {
	echo microhttpd.h libmicrohttpd-dev libmicrohttpd-devel libmicrohttpd-dev libmicrohttpd libmicrohttpd
}

needs_to_test() {
	cat <<-'EOF'
		cmocka.h          libcmocka-dev         libcmocka-devel cmocka-dev        cmocka    cmocka
		bats              bats                  bats            bats              bats      bats-core
		parallel          parallel              parallel        parallel          parallel  parallel
		/usr/bin/python3  python3               python3         python3           python    -
		npm               npm                   npm             npm               npm       node
		curl              curl                  curl            curl              curl      -
		ip                iproute2              iproute         iproute2          iproute2  -
		ps                procps                procps-ng       procps            procps-ng -
		strace            strace                strace          strace            strace    -
		openssl           openssl               openssl         openssl           openssl   -
		nginx             nginx                 nginx           nginx             nginx     nginx
		podman            podman,runc           podman,runc     podman,runc       podman,runc -
		socat             socat                 socat           socat             socat     -
		rg                ripgrep               ripgrep         ripgrep           ripgrep   -
		catatonit         catatonit             catatonit       catatonit         catatonit -
		git-lfs           git-lfs               git-lfs         git-lfs           git-lfs   git-lfs
		chromium          chromium              chromium        chromium          chromium  -
		cron              cron                  -               -                 -         -
		bsdtar            libarchive-tools      bsdtar          libarchive-tools  libarchive -
		busybox           busybox               busybox         busybox           busybox   -
		ssh-keygen        openssh-client        openssh-clients openssh-keygen    openssh   -
		dropbear          dropbear-bin          dropbear        dropbear          dropbear  dropbear
		/usr/bin/pip3     python3-pip           python3-pip     py3-pip           python-pip -
		zsh               zsh                   zsh             zsh               zsh       -
		fish              fish                  fish            fish              fish      fish
		dash              dash                  dash            dash              dash      -
		systemd-analyze   systemd               systemd         -                 systemd   -
		dpkg-shlibdeps    dpkg-dev              -               -                 -         -
		clang             clang,libclang-rt-dev clang,compiler-rt clang,compiler-rt clang   -
		clang-format      clang-format          clang-tools-extra clang-extra-tools clang   clang-format
		clang-tidy        clang-tidy            clang-tools-extra clang-extra-tools clang   -
		shellcheck        shellcheck            ShellCheck      shellcheck        shellcheck shellcheck
		shfmt             shfmt                 shfmt           shfmt             shfmt     shfmt
		mandoc            mandoc                mandoc          mandoc            mandoc    -
		flake8            flake8                python3-flake8  py3-flake8        flake8    flake8
	EOF
}

have() {
	# shellcheck disable=SC2086
	case $1 in
	certificates) [ -s /etc/ssl/certs/ca-certificates.crt ] || [ -s /etc/pki/tls/certs/ca-bundle.crt ] ;;
	*.h) printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | ${CC:-cc} ${CPPFLAGS:-} -E - ;;
	flock) flock -V ;; # busybox's cannot wait for a time
	/*) [ -e "$1" ] ;;
	*) command -v "$1" || [ -x "/usr/sbin/$1" ] || [ -x "/sbin/$1" ] ;;
	esac >/dev/null 2>&1
}

# Runs a shell line, and is the only part that needs root.
as_root() {
	if [ "$(id -u)" -eq 0 ]; then
		sh -c "$1"
	elif have sudo; then
		sudo sh -c "$1"
	else
		have doas && doas sh -c "$1"
	fi || { warn "run this as root, and then try again: $1" && return 77; }
}

# Reads a table like those above.
install_missing() {
	manager='' missing=''
	for candidate in apt-get dnf apk pacman brew; do
		! have $candidate || { manager=$candidate && break; }
	done
	while read -r need apt dnf apk pacman brew; do
		! have "$need" || continue
		case $manager in
		apt-get) packages=$apt ;;
		dnf) packages=$dnf ;;
		apk) packages=$apk ;;
		pacman) packages=$pacman ;;
		brew) packages=$brew ;;
		*) packages=$need ;;
		esac
		[ "$packages" = - ] || missing="$missing $(echo "$packages" | tr , ' ')"
	done <<-EOF
		$1
	EOF
	[ -n "$missing" ] || return 0

	[ -z "$manager" ] || echo "Installing with $manager:$missing"
	# shellcheck disable=SC2086
	case $manager in
	apt-get) as_root "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends$missing" ;;
	dnf) as_root "dnf install -y$missing" ;;
	apk) as_root "apk add$missing" ;;
	pacman) as_root "pacman -S --needed --noconfirm$missing" ;;
	brew) brew install $missing ;;
	*) warn "these are missing, and no package manager that I know is here:$missing" && return 69 ;;
	esac
}

# Homebrew and the BSDs keep their packages where the compiler does not look.
find_packages() {
	[ "$(uname)" != Linux ] || return 0
	root=$(brew --prefix 2>/dev/null) || root=/usr/local
	export CPPFLAGS="${CPPFLAGS:-} -I$root/include" LDFLAGS="${LDFLAGS:-} -L$root/lib"
}

build() {
	make='make'
	! have gmake || make=gmake
	$make -s -j"$(getconf _NPROCESSORS_ONLN)" "$@"
}

# install_locked DIRECTORY [NPM-OPTION...]
install_locked() (
	cd "$1"
	cmp -s package-lock.json node_modules/.installed && exit
	echo "Installing the pinned packages into $1"
	shift
	npm ci --loglevel=error "$@"
	cp package-lock.json node_modules/.installed
)

install_test_tools() {
	have nginx && had_nginx=true || had_nginx=false
	install_missing "$(needs_to_run && needs_for_webhook && needs_to_test)"
	# Debian makes a service of what it installs, and the tests start an nginx of their own.
	$had_nginx || ! have update-rc.d || as_root 'update-rc.d nginx disable && service nginx stop'
	install_locked tests/tools
	for lock in lib/channels/*/*/package-lock.json; do
		install_locked "${lock%/*}" --ignore-scripts --legacy-peer-deps
	done
	# Without these, the tests of real toolchains are skipped.
	! have micromamba || [ -x tests/tools/conda/bin/mise ] ||
		micromamba create -q -y -p "$PWD/tests/tools/conda" --override-channels -c conda-forge \
			go-nocgo=1.26 mise=2026.4 python=3.13 uv=0.12
}

allow_bwrap() {
	script="$prefix/libexec/claw/install-apparmor"
	"$script" --needed || return 0
	echo "AppArmor forbids the agent's sandbox here, and root must add a profile that allows it."
	as_root "'$(printf '%s' "$script" | sed "s/'/'\\\\''/g")'" || warn 'until then, no turn can run'
}

install_claw() {
	install_missing "$(needs_to_run)"
	install_missing "$(needs_for_webhook)" || warn 'going on without claw-hook-recv, which only a webhook needs'
	echo "Building, which takes up to a minute, and installing into $prefix"
	build
	[ -x "$claw" ] && replaced=installed || replaced=nothing
	if old_release_runs; then
		stop_old_release
		replaced=stopped
	fi
	if ! build install PREFIX="$(printf '%s' "$prefix" | sed 's/\$/$$/g')"; then
		[ "$replaced" != stopped ] || "$claw" start
		exit 1
	fi
	allow_bwrap
	if [ "$(uname)" = Darwin ] || [ -d "$home/srt" ]; then
		"$prefix/libexec/claw/install-srt" || warn "the sandbox is missing, until: $claw setup"
	fi

	case :$PATH: in
	*:"$prefix/bin":* | *:"$prefix/bin/":*) typed=claw ;;
	*)
		typed=$claw
		printf '%s/bin is not on your PATH. Run this, and keep it in ~/.profile:\n' "$prefix"
		# shellcheck disable=SC2016
		printf '    export PATH="%s/bin:$PATH"\n' "$prefix"
		;;
	esac
	if [ "$replaced" = stopped ]; then
		start_new_release
	elif [ ! -s "$home/state/supervisor" ] || [ "$("$prefix/libexec/claw/status" --mode)" != supervised ]; then
		[ "$job" = start ] || echo "Installed. Next: $typed start"
	elif [ "$replaced" = installed ]; then
		"$claw" restart --when-idle
	else
		echo "claw is running from another prefix, until: $typed restart"
	fi
}

start() {
	# With no settings, on a terminal, `claw start` asks.
	{ [ -t 0 ] && [ -t 1 ] && [ ! -e "$home/settings.json" ]; } ||
		CLAW_PREFIX=$prefix "$prefix/libexec/claw/default-agent" ||
		echo "No agent was found, so claw will only echo what you say. To add one: $typed setup"
	"$claw" start
	echo "Try: $typed chat"
}

uninstall() {
	[ -f "$prefix/lib/claw/manifest" ] || die 66 "claw is not installed in $prefix; name its place with --prefix"
	if [ -d "$home" ]; then
		[ ! -d "$home/state/service" ] || "$claw" service remove
		[ ! -e "$home/state/cron" ] || "$claw" cron remove
		"$claw" stop
	fi
	CLAW_TARGET=$prefix etc/package/uninstall
	echo "claw is removed from $prefix."
	[ ! -d "$home" ] || echo "Your settings, workspaces and messages are still in $home."
}

absolute() {
	case $1 in
	/*) printf '%s' "$1" ;;
	\~ | \~/*) printf '%s' "$HOME${1#\~}" ;;
	*) printf '%s' "$PWD/${1#./}" ;;
	esac
}

job=install prefix=$HOME/.local
[ "$(id -u)" -ne 0 ] || prefix=/usr/local
while [ $# -gt 0 ]; do
	case $1 in
	--start | --uninstall | --test | --test-deps) job=${1#--} ;;
	--prefix) prefix=${2:-} && shift $(($# > 1)) ;;
	--prefix=*) prefix=${1#*=} ;;
	-h | --help) exec sed -n -e '1d' -e '/^set/q' -e 's/^# \{0,1\}//p' "$0" ;;
	*) die 64 "unknown option $1; try --help" ;;
	esac
	shift
done
case $prefix in
'' | -*) die 64 '--prefix needs a directory' ;;
*:*) die 64 'a prefix cannot hold a colon, as PATH could not name it' ;;
esac
prefix=$(absolute "${prefix%/}/") && prefix=${prefix%/}
claw=$prefix/bin/claw
home=$(absolute "${CLAW_HOME:-$HOME/.claw}")
export CLAW_HOME="$home"

CDPATH='' cd -- "$(dirname "$0")"
# shellcheck source=etc/package/from-0.1.0.sh
. etc/package/from-0.1.0.sh
find_packages
case $job in
install) install_claw ;;
start)
	install_claw
	start
	;;
uninstall) uninstall ;;
test-deps) install_test_tools ;;
test)
	install_test_tools
	build check
	;;
esac
