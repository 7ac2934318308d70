# Real tools fetch from a public host, with nothing set but where it is and whom to trust.
# shellcheck disable=SC2016 # the lines are for the shell inside
load lib/common
load lib/sandbox
load lib/network

setup() {
	common_setup
	use_bwrap
	start_networks
}

make_repository() {
	git init -q -b main source
	echo cloned >source/file
	git -C source add file
	git -C source -c user.name=a -c user.email=a@b commit -qm first
	git clone -q --bare source site/repository.git
	git -C site/repository.git update-server-info
}

@test "Git clones over HTTPS" {
	make_repository
	inside 'GIT_SSL_CAINFO=$SSL_CERT_FILE git clone -q https://site.example/repository.git'
	same "$(cat "$WORKSPACE/repository/file")" cloned
}

@test "Git clones and pushes over ssh with the deploy key, and is told why a LAN host is refused" {
	make_repository
	mkdir -p account/.ssh
	claw ssh-key | grep ^ssh- >account/.ssh/authorized_keys
	echo "git:x:1000:1000::$PWD/account:/bin/sh" >passwd
	dropbearkey -t ed25519 -f host-key >/dev/null
	spawn sshd /dev/null /dev/null "${IN_WORLD[@]}" unshare -rm sh -c \
		'mount --bind passwd /etc/passwd && exec unshare --map-user=1000 --map-group=1000 dropbear -FEs -r host-key -P pid'
	eventually grep -q 'Not backgrounding' sshd.err
	inside 'git clone -q "git@site.example:$1" && git -C repository push -q origin main:copy' sh "$PWD/site/repository.git"
	same "$(git -C site/repository.git show copy:file)" cloned
	run -255 claw-sandbox ssh git@nas.lan true
	contains "$output" 'claw network -w main allow nas.lan:22'
}

@test "npm installs, and Node fetches" {
	mkdir package
	echo '{"name": "tiny", "version": "1.0.0"}' >package/package.json
	tar -czf site/tiny.tgz package
	jq '{name, "dist-tags": {latest: .version}, versions: {(.version): (. + {dist: {tarball: "https://site.example/tiny.tgz"}})}}' \
		package/package.json >site/tiny
	inside 'npm install --no-audit --no-update-notifier --registry https://site.example tiny'
	[ -f "$WORKSPACE/node_modules/tiny/package.json" ]
	run -0 claw-sandbox node -e 'for (const scheme of ["http", "https"])
		fetch(`${scheme}://site.example`).then(page => page.text()).then(text => process.stdout.write(text))'
	same "$output" $'world\nworld'
}

@test "pip installs" {
	mkdir -p site/simple/tiny tiny-1.dist-info
	printf 'Metadata-Version: 2.1\nName: tiny\nVersion: 1\n' >tiny-1.dist-info/METADATA
	printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >tiny-1.dist-info/WHEEL
	touch tiny.py tiny-1.dist-info/RECORD
	python3 -m zipfile -c site/simple/tiny/tiny-1-py3-none-any.whl tiny.py tiny-1.dist-info
	inside '/usr/bin/pip3 install -q --disable-pip-version-check --cert "$SSL_CERT_FILE" \
		--index-url https://site.example/simple --target lib tiny'
	[ -f "$WORKSPACE/lib/tiny.py" ]
}

@test "Chromium loads a public page, and one of the agent's own" {
	command -v chromium || skip 'Chromium is not installed'
	echo '<script src="https://site.example/page.js"></script>' >"$WORKSPACE/index.html"
	echo 'document.write("wor" + "ld")' >site/page.js
	contains "$(inside 'busybox httpd -p 3000; chromium --headless --disable-gpu --no-first-run \
		--disable-background-networking --disable-component-update --ignore-certificate-errors \
		--dump-dom http://localhost:3000')" world
}
