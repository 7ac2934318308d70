# The programs are built as a distribution would build them, whatever flags a packager adds.
load lib/common

# The real Makefile, over one small program that has a buffer to protect.
setup() {
	common_setup
	[ "$(uname)" = Linux ] || skip 'this reads ELF files'
	cp "$TESTS/../Makefile" .
	mkdir -p bin lib/channels/toy libexec/drivers share etc
	touch lib/channels/toy/manifest
	echo 'typedef int nothing;' >lib/channels/toy/empty.c
	cat >bin/toy.c <<-'END'
		#include <stdio.h>
		#include <string.h>
		#ifndef WORD
		#define WORD "plain"
		#endif
		int main(int argc, char **argv)
		{
			char name[4096];
			strcpy(name, argv[0]);
			return printf("%s %s\n", WORD, name) < 0;
		}
	END
}

hardened() {
	local elf
	elf=$(readelf --wide --program-headers --dynamic --dyn-syms "$1")
	for mark in __stack_chk_fail GNU_RELRO BIND_NOW ' PIE'; do
		grep -qF -- "$mark" <<<"$elf" || { echo "$1 lacks $mark" && false; }
	done
}

fortified() {
	readelf --wide --dyn-syms "$1" | grep -q '_chk@'
}

# check_build COMMAND...: the command makes a hardened toy, with no warning.
check_build() {
	rm -rf build
	same "$("$@" 2>&1)" ''
	hardened build/bin/toy
	fortified build/bin/toy
}

@test "every program has the stack protector, PIE and full RELRO" {
	mapfile -t programs < <(grep -rlP '^\x7fELF' "$BUILD"/{bin,libexec})
	[ "${#programs[@]}" -gt 20 ]
	for program in "${programs[@]}"; do hardened "$program"; done
}

@test "a packager's flags are used, and the hardening stays" {
	flags=(CFLAGS=-g 'CPPFLAGS=-DWORD=\"theirs\"' 'LDFLAGS=-Wl,-rpath,/theirs')
	check_build make -s
	for command in "env ${flags[*]} make -s" "make -s ${flags[*]}"; do
		# shellcheck disable=SC2086
		check_build $command
		contains "$(build/bin/toy)" theirs
		contains "$(readelf --dynamic build/bin/toy)" /theirs
	done
}

@test "a packager's own level of FORTIFY takes the place of ours" {
	check_build make -s 'CFLAGS=-O2 -Werror -Wp,-D_FORTIFY_SOURCE=3'
}

@test "Debian's flags build hardened programs" {
	command -v dpkg-buildflags >/dev/null || skip 'this is not Debian'
	mapfile -t flags < <(dpkg-buildflags)
	check_build env "${flags[@]}" make -s
	check_build make -s "${flags[@]}"
}
