# Each way to install claw, to upgrade it and to remove it.
load lib/common
load lib/telegram

# The one build from source, of the tarball and with no git.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	make -s -C "$TESTS/.." dist OUT="$PWD"
	mkdir 'the source' no-git
	ln -s /bin/false no-git/git
	tar -xzf claw-*.tar.gz -C 'the source' --strip-components=1
	PATH=$PWD/no-git:$PATH CFLAGS=-O0 'the source/install.sh' --prefix 'a prefix'
	mv 'the source/build' objects
	rm -r 'the source'
}

setup() {
	common_setup
	PATH=${PATH#*:}
	PREFIX="$PWD/it's a \$prefix"
}

# Makes that claw the one on PATH.
use() {
	PATH=$1:$PATH
}

install_sh() {
	MAKEFLAGS="B=$BUILD" "$TESTS/../install.sh" --prefix "$PREFIX" "$@" 3>&-
}

main_job() {
	start_telegram
	configure 'del(.sandbox) | .models.provider = "command" | .models.command.run = "tr a-z A-Z"'
	claw start
	say hello
	hear HELLO
	same "$(claw send again)" AGAIN
}

@test "from the tarball, under a path with spaces, the main job runs" {
	use "$BATS_FILE_TMPDIR/a prefix/bin"
	main_job
}

@test "from a clone, moved and reached through a link, the main job runs" {
	mkdir origin links
	tar -xzf "$BATS_FILE_TMPDIR"/claw-*.tar.gz -C origin --strip-components=1
	git -C origin init -q
	git -C origin add .
	git -C origin -c user.name=test -c user.email=test@example.invalid commit -qm all
	git clone -q "file://$PWD/origin" clone
	# The source is the tarball's, so its objects serve.
	mkdir clone/build
	cp -R "$BATS_FILE_TMPDIR/objects/obj" clone/build
	CFLAGS=-O0 clone/install.sh --prefix=first
	rm -rf origin clone
	mv first second
	ln -s ../second/bin/claw links
	use "$PWD/links"
	main_job
}

@test "from the Debian package, the main job runs" {
	command -v dpkg-shlibdeps >/dev/null || skip 'this is not Debian'
	make -s -C "$TESTS/.." B="$BUILD" deb OUT="$PWD"
	contains "$(dpkg-deb --field claw_*.deb Depends)" libcjson1
	dpkg-deb --extract claw_*.deb root
	[ -f root/usr/share/zsh/vendor-completions/_claw ]
	use "$PWD/root/usr/bin"
	main_job
}

@test "the tarball, unpacked, makes the same tarball" {
	(umask 077 && tar -xzf "$BATS_FILE_TMPDIR"/claw-*.tar.gz --no-same-permissions)
	make -s -C claw-* dist OUT="$PWD/again"
	cmp again/claw-*.tar.gz "$BATS_FILE_TMPDIR"/claw-*.tar.gz
}

@test "installing leaves the build alone, and puts each part where it is looked for" {
	touch before
	contains "$(install_sh)" 'is not on your PATH'
	same "$(find "$BUILD"/{bin,lib,libexec,obj,share} -newer before)" ''
	use "$PREFIX/bin"
	not contains "$(install_sh)" PATH
	cd "$PREFIX/share"
	gzip -t man/man1/claw.1.gz
	ls bash-completion/completions/claw zsh/site-functions/_claw fish/vendor_completions.d/claw.fish
}

@test "only the programs that use the network load libcurl" {
	cd "$BUILD"
	for program in bin/* libexec/claw/{send,status,task,settings,drivers/*/driver}; do
		! ldd "$program" 2>&1 | grep -q libcurl || networked+=" ${program##*/}"
	done
	same "$networked" ' claw-dc-recv claw-hook-recv claw-send claw-slack-recv claw-tg-recv claw-wa-recv'
}

@test "an upgrade in mid-turn loses nothing, and removes what only the old version had" {
	install_sh
	touch "$PREFIX/bin/claw-"{old,mine}
	echo bin/claw-old >>"$PREFIX/lib/claw/manifest"
	use "$PREFIX/bin"
	start_telegram
	claw start
	say "fake:until $PWD/upgraded"
	eventually ran fake:until
	contains "$(install_sh)" 'will restart'
	eventually logged 'a restart was asked for'
	say waiting
	hear 'about to restart'
	touch upgraded
	hear 'echo: waiting'
	same "$(hear 'echo: ' 2 | wc -l)" 2
	same "$(grep -c started "$CLAW_HOME/logs/daemon.log")" 2
	say after
	hear 'echo: after'
	same "$(turns | wc -l)" 3
	[ ! -e "$PREFIX/bin/claw-old" ]
	[ -e "$PREFIX/bin/claw-mine" ]
}

@test "an upgrade leaves no folder of the old version, and turns its file into a folder" {
	install_sh
	fresh=$(find "$PREFIX" | sort)
	rm -r "$PREFIX/libexec/claw/drivers/pi"
	mkdir -p "$PREFIX/libexec/claw/old/deep"
	for old in libexec/claw/{drivers/pi,old/deep/file}; do
		touch "$PREFIX/$old"
		echo "$old" >>"$PREFIX/lib/claw/manifest"
	done
	install_sh
	same "$(find "$PREFIX" | sort)" "$fresh"
}

@test "uninstalling stops claw, clears its crontab lines, and keeps the data" {
	mkdir bin
	# shellcheck disable=SC2016
	printf '#!/bin/sh\nif [ "$1" = -l ]; then cat "$HOME/table"; else cat >"$HOME/table"; fi\n' >bin/crontab
	chmod +x bin/crontab
	echo '@daily theirs' >"$HOME/table"
	install_sh
	touch "$PREFIX/bin/theirs"
	use "$PREFIX/bin:$PWD/bin"
	claw service install cron
	claw cron install
	claw send hello
	supervisor=$(cat "$CLAW_HOME/state/supervisor")
	install_sh --uninstall
	eventually gone "$supervisor"
	same "$(cat "$HOME/table")" '@daily theirs'
	same "$(find "$PREFIX" ! -type d)" "$PREFIX/bin/theirs"
	ls "$CLAW_HOME"/{settings.json,workspaces/main/AGENTS.md}
	run -66 install_sh --uninstall
}

@test "--start takes codex where that is the only agent" {
	rm "$CLAW_HOME/settings.json"
	mkdir bin
	ln -s /bin/false bin/codex
	use "$PREFIX/bin:$PWD/bin"
	install_sh --start
	same "$(claw config get models.provider)" openai
}
