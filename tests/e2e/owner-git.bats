# The owner's Git name and settings, in the sandbox.
# shellcheck disable=SC2016,SC2088 # the lines are for the shell inside, and ~ is for Git
load lib/common
load lib/project
load lib/sandbox

setup() {
	common_setup
	use_bwrap
	git config --global user.name 'Ada Owner'
	git config --global user.email ada@home.example
}

@test "the agent commits under the owner's name, and gets no helper, key or secret" {
	cat >>"$HOME/.gitconfig" <<-'EOF'
		[user]
		signingkey = sesame
		[commit]
		gpgsign = true
		[credential "https://example.com"]
		helper = !echo password=sesame
		[http]
		extraheader = Authorization: sesame
		[url "https://ada:sesame@example.com/"]
		insteadOf = https://example.com/
		[url "https://example.com/"]
		insteadOf = ex:
		[alias]
		last = log -1 --format=%an/%ae
		publish = !curl -u sesame
	EOF
	same "$(inside 'git init -q r && cd r && git commit -qm one --allow-empty && git last' 2>/dev/null)" \
		'Ada Owner/ada@home.example'
	same "$(inside 'git ls-remote --get-url ex:r')" https://example.com/r
	nowhere sesame "$PRIVATE"
	use_runtime none
	same "$(inside 'git config user.name')" 'Ada Owner'
}

@test "a value is what Git reads on the host, however it is written" {
	for text in '[USER] Name = "A \"B\" \\ #;" C ; comment' '\xef\xbb\xbf[user]\r\nname = A\\\r\n B \r\n' \
		'[user]\n#name = no\n\tname=Zoë  Ōno\n[user "x"]\nname = no' '[user]\nname = " a\\nb "\n[pull]\nrebase'; do
		printf '%b' "${text// \\\\ / \\\\\\\\ }" >"$HOME/.gitconfig"
		same "$(inside 'git config user.name; git config --bool pull.rebase; :')" \
			"$(git config user.name && { git config --bool pull.rebase || :; })"
	done
}

@test "the XDG file, includes and conditional includes count, in Git's order" {
	mkdir -p "$HOME"/{.config/git,dotfiles} "$HOME/work/r"
	git config -f "$HOME/.config/git/config" user.name Overruled
	git config -f "$HOME/.config/git/config" init.defaultBranch trunk
	git config --global include.path dotfiles/more
	git config -f "$HOME/dotfiles/more" 'includeIf.gitdir:~/work/.path' work
	git config -f "$HOME/dotfiles/work" user.email ada@work.example
	git config -f "$HOME/dotfiles/work" credential.helper sesame
	git init -q "$HOME/work/r"
	claw mount add "$HOME/work/r"
	same "$(inside 'git config user.name; git config init.defaultBranch; git config user.email
		git -C "$1" config user.email' sh "$HOME/work/r" | xargs)" 'Ada Owner trunk ada@home.example ada@work.example'
	nowhere sesame "$PRIVATE"

	git config -f "$HOME/dotfiles/more" include.path more
	same "$(inside 'git config user.name')" 'Ada Owner'
}

@test "the owner's ignore file applies, and does not undo what a mount hides" {
	git init -q "$HOME/r"
	touch "$HOME"/r/{.env,a.swp,b.tmp,kept}
	printf '*.swp\n!.env\n' >"$HOME/ignored"
	git config --global core.excludesFile '~/ignored'
	claw mount add --write "$HOME/r"
	untracked() {
		inside 'git -C "$1" ls-files -o --exclude-standard' sh "$HOME/r" | xargs
	}
	same "$(untracked) $(untracked)" 'b.tmp kept b.tmp kept'
	git config --global --unset core.excludesFile
	mkdir -p "$HOME/.config/git"
	echo '*.tmp' >"$HOME/.config/git/ignore"
	same "$(untracked)" 'a.swp kept'
}

@test "the agent's own settings last, and follow the owner's" {
	mkdir -p "$PRIVATE/.config/git"
	echo '# earlier' >"$PRIVATE/.config/git/config"
	inside 'git config --global user.email agent@example.com'
	git config --global user.name 'Ada Newname'
	same "$(inside 'git config user.name; git config user.email' | xargs)" 'Ada Newname agent@example.com'
	grep -r earlier "$PRIVATE/.config/git"
}

@test "a workspace that is shared gets none of it" {
	echo Ada >"$HOME/ignored"
	git config --global core.excludesFile '~/ignored'
	configure '.models.guest_env.ANTHROPIC_API_KEY = "guests"'
	claw workspace add team --shared
	GIT_AUTHOR_NAME=Ada run -0 claw-sandbox -w team sh -c 'env; grep -r "" ~'
	not contains "$output" Ada
}

@test "a project's checkout gets the name that applies at its desk" {
	for desk in "$HOME"/{work,play}/r; do
		git init -q "$desk"
		git -C "$desk" commit -qm one --allow-empty
	done
	git config --global 'includeIf.gitdir:~/work/.path' work.inc
	git config -f "$HOME/work.inc" user.email ada@work.example
	git -C "$HOME/play/r" config user.email ada@play.example
	for name in work play; do
		DESK=$HOME/$name/r add_project $name
		same "$(claw-sandbox -w $name git config user.email)" ada@$name.example
	done
}
