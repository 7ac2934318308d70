# What is on the owner's PATH runs in the sandbox, without the credentials beside it.
# shellcheck disable=SC2016,SC2030,SC2031 # the lines are for the shell inside; each test is a subshell
load lib/common
load lib/sandbox

setup() {
	common_setup
	use_bwrap
}

# secrets PATH...: below the home.
secrets() {
	local path
	for path; do
		mkdir -p "$(dirname "$HOME/$path")"
		echo '# sesame' >>"$HOME/$path"
	done
	SECRETS+=("${@/#/$HOME/}")
}

no_secret_is_inside() {
	same "$(inside 'grep -ls sesame "$@"; grep -rls sesame ~; echo searched' sh "${SECRETS[@]}")" searched
}

# copy FROM TO
copy() {
	mkdir -p "${2%/*}"
	cp -al "$1" "$2" 2>/dev/null || { rm -rf "$2" && cp -a "$1" "$2"; }
}

use_conda_tools() {
	CONDA=$TESTS/tools/conda
	[ -x "$CONDA/bin/mise" ] || skip 'install.sh needs micromamba to install Go, mise and uv'
}

@test "of a personal directory only the programs are shown, and the home never is" {
	script "$HOME/bin/one" '#!/bin/sh' 'echo one'
	script "$HOME/bin/two" '#!/bin/sh' 'echo two'
	script "$HOME/scripts/three" '#!/bin/sh' 'echo three'
	script "$HOME/dotfiles/bin/four" '#!/bin/sh' 'echo four'
	script "$HOME/private" '#!/bin/sh' 'echo sesame'
	ln -s "$HOME" "$HOME/link"
	ln -s ../diary "$HOME/bin/diary"
	secrets diary bin/.env scripts/{notes,more/notes} dotfiles/{bin/notes,notes} .ssh/id_rsa
	cd "$HOME"
	PATH=$PATH:.::bin:/:$HOME:$HOME/link:$HOME/bin/..:$HOME/.ssh:$CLAW_HOME:$HOME/bin:$HOME/scripts:$HOME/dotfiles/bin
	same "$(inside 'one; two; three; four' | xargs)" 'one two three four'
	inside 'test ! -e "$1/private" && test ! -e "$1/.claw/settings.json" && ! touch "$1/bin/planted" 2>/dev/null' sh "$HOME"
	no_secret_is_inside

	configure '.models.guest_env.ANTHROPIC_API_KEY = "guests"'
	run -127 claw-sandbox -w guest-telegram-2 sh -c one
}

@test "a directory of programs keeps the folders that they need, or that are on PATH too" {
	pnpm=$HOME/.local/share/pnpm
	for name in a b c d e; do
		script "$pnpm/$name" '#!/bin/sh' 'cat "${0%/*}/global/word"'
	done
	script "$pnpm/global/word" global
	script "$pnpm/bin/nested" '#!/bin/sh' 'echo nested'
	secrets .local/share/pnpm/{store/index,bin/.env}
	PATH=$pnpm:$pnpm/bin:$PATH
	same "$(inside 'a; nested' | xargs)" 'global nested'
	no_secret_is_inside
}

@test "nvm's Node tests a project, and runs a global package" {
	node=$HOME/.nvm/versions/node/v22.0.0
	copy "$(realpath "$TOOLS/node/bin/node")" "$node/bin/node"
	copy "$TOOLS/semver" "$node/lib/node_modules/semver"
	ln -s ../lib/node_modules/semver/bin/semver.js "$node/bin/semver"
	touch "$HOME/.nvm/nvm-exec"
	secrets .npmrc "${node#"$HOME/"}/etc/npmrc"
	PATH=$node/bin:$PATH
	run -0 inside 'echo "require(\"assert\")(process.execPath == \"$1\")" >a.test.js
		node --test >&2 && semver -i 1.2.3' sh "$node/bin/node"
	same "${lines[-1]}" 1.2.4
	no_secret_is_inside
}

@test "a link in ~/.local/bin brings its virtual environment, and pip's --user packages load" {
	venv=$HOME/.local/share/pipx/venvs/tool
	python3 -m venv --without-pip "$venv"
	script "$(echo "$venv"/lib/*/site-packages)/tool.py" 'print("from pipx")'
	script "$venv/bin/tool" "#!$venv/bin/python" 'import sys; del sys.path[0]; import tool'
	script "$(python3 -m site --user-site)/mine.py" 'print("from pip")'
	script "$HOME/.local/bin/mine" '#!/usr/bin/env python3' 'import mine'
	ln -s "$venv/bin/tool" "$HOME/.local/bin"
	secrets .local/share/{keyrings/login,pipx/logs/one.log} .config/pip/pip.conf
	PATH=$HOME/.local/bin:$PATH
	same "$(inside 'tool; mine' | xargs)" 'from pipx from pip'
	no_secret_is_inside
}

@test "rustup's toolchains are where it looks, with room for more, until the owner removes one" {
	export RUSTUP_HOME=$HOME/moved
	script "$RUSTUP_HOME/toolchains/stable/bin/cargo" '#!/bin/sh' 'echo stable'
	script "$RUSTUP_HOME/settings.toml" stable
	script "$HOME/.cargo/bin/cargo" '#!/bin/sh' 'cd "${RUSTUP_HOME:-$HOME/.rustup}" && toolchains/$(cat settings.toml)/bin/cargo'
	secrets .cargo/{credentials,credentials.toml,config.toml}
	PATH=$HOME/.cargo/bin:$PATH
	same "$(inside 'mkdir ~/.rustup/toolchains/own && cargo')" stable
	no_secret_is_inside
	use_runtime none
	same "$(inside cargo)" stable
	rm -r "$RUSTUP_HOME/toolchains/stable"
	same "$(inside 'ls ~/.rustup/toolchains')" own
}

@test "the prefix of Homebrew or conda comes whole, but for its credentials and data" {
	script "$HOME/brew/Cellar/tool/1/bin/tool" '#!/bin/sh' "cat '$HOME/brew/opt/library/version'"
	script "$HOME/brew/opt/library/version" brewed
	mkdir "$HOME/brew/bin"
	ln -s ../Cellar/tool/1/bin/tool "$HOME/brew/bin"
	script "$HOME/conda/condabin/conda" '#!/bin/sh' "cat '$HOME/conda/conda-meta/history'"
	script "$HOME/conda/conda-meta/history" created
	secrets brew/{etc/npmrc,var/postgres/data} conda/{.condarc,pkgs/urls.txt,envs/a/conda-meta/state}
	PATH=$HOME/brew/bin:$HOME/conda/condabin:$PATH
	same "$(inside 'tool; conda' | xargs)" 'brewed created'
	no_secret_is_inside
}

@test "Go builds a project through mise's shims, with its cache in the private home" {
	use_conda_tools
	copy "$CONDA/go" "$HOME/.local/share/mise/installs/go/1.26.0"
	copy "$CONDA/bin/mise" "$HOME/.local/bin/mise"
	script "$HOME/.config/mise/config.toml" '[tools]' 'go = "1.26.0"' '[env]' 'TOKEN = "sesame"'
	secrets .config/{mise/config.toml,go/env} .local/share/mise/tokens
	PATH=$HOME/.local/share/mise/shims:$HOME/.local/bin:$PATH
	MISE_OFFLINE=1 mise reshim
	run -0 inside 'echo "env.CGO_ENABLED = 0" >mise.toml && go mod init example &&
		echo "package main; func main() { println(6 * 7) }" >main.go && go run .'
	same "${lines[-1]}" 42
	[ -d "$PRIVATE/.cache/go-build" ]
	no_secret_is_inside
}

@test "uv runs a project on a Python that it manages" {
	use_conda_tools
	version=$("$CONDA/bin/python" -c 'import platform; print(platform.python_version())')
	python=$HOME/.local/share/uv/python/cpython-$version-linux-$(uname -m)-gnu
	copy "$CONDA/lib" "$python/lib"
	copy "$(realpath "$CONDA/bin/python")" "$python/bin/python${version%.*}"
	copy "$CONDA/bin/uv" "$HOME/.local/bin/uv"
	secrets .local/share/uv/credentials/credentials.toml .config/uv/uv.toml
	PATH=$HOME/.local/bin:$PATH
	run -0 inside 'uv init --offline --bare --managed-python && uv run --offline --managed-python python -V'
	same "${lines[-1]}" "Python $version"
	no_secret_is_inside
}
