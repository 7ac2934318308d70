# `make` stages a whole prefix in build/, and `make install` copies it. Needs GNU make 3.81.
VERSION = 0.2.0
PREFIX = /usr/local
B = build

all:

# A packager's CPPFLAGS, CFLAGS and LDFLAGS come after ours, so they add to the hardening.
# -O2 is part of that, as FORTIFY does nothing without it.
CFLAGS ?= -g
FEATURES = -std=c11 -Ilib -D_GNU_SOURCE -D_DARWIN_C_SOURCE -DCLAW_VERSION='"$(VERSION)"'
WARNINGS = -Wall -Wextra -Wno-unused-parameter -Wshadow -Wstrict-prototypes -Wmissing-prototypes
FORTIFY = $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
HARDENING = -O2 -fPIE -fstack-protector-strong $(FORTIFY)
LIBRARIES = -lcjson -lcurl -lmd4c -lwslay -pthread

# A program loads only the libraries that it calls: libcurl alone takes 5 ms.
SYSTEM := $(shell uname)
ifeq ($(SYSTEM),Darwin)
LINKING = -Wl,-dead_strip_dylibs
STRIP = strip -x
else
LINKING = -pie -Wl,--as-needed -Wl,-z,relro,-z,now
STRIP = strip
endif
LINK = $(CC) $(CFLAGS) $(LINKING) $(LDFLAGS) -o $@ $(filter %.o,$^) $(ARCHIVE) $(LIBRARIES) $(LDLIBS)
ARCHIVE = $(B)/obj/libclaw.a

# A platform may need a library of its own, and name in LEFT_OUT what cannot be built without it.
-include $(wildcard lib/channels/*/rules.mk)

files = $(filter-out $(LEFT_OUT),$(shell find $(1) -name node_modules -prune -o -type f -print))
objects = $(patsubst %.c,$(B)/obj/%.o,$(1))
SOURCES := $(filter %.c,$(call files,bin lib libexec))
UNIT_SOURCES := $(wildcard tests/unit/*.c)

# program TARGET SOURCES
define program
PROGRAMS += $(1)
PROGRAM_SOURCES += $(2)
$(B)/$(1): $(call objects,$(2)) $(ARCHIVE)
	@mkdir -p $$(@D)
	$$(LINK)
endef

# programs DIRECTORY PATTERN: a program is NAME.c, or a folder NAME with a main.c.
programs = $(foreach path,$(patsubst %/main.c,%,$(filter $(SOURCES),$(wildcard $(2)/main.c))) \
		$(basename $(filter $(SOURCES),$(wildcard $(2).c))), \
	$(eval $(call program,$(1)/$(notdir $(path)),$(wildcard $(path).c $(path)/*.c))))

$(call programs,bin,bin/*)
$(call programs,bin,lib/channels/*/claw-*)
$(foreach folder,$(wildcard lib/channels/*),$(foreach name,probe new-topic, \
	$(call programs,$(folder:lib/%=libexec/claw/%),$(folder)/$(name))))
$(foreach folder,$(wildcard libexec/drivers/*),$(call programs,$(folder:libexec/%=libexec/claw/%),$(folder)/login))
$(call programs,libexec/claw,libexec/*)
$(call programs,libexec/claw,libexec/subcommands/*)
$(foreach folder,$(patsubst %/driver.c,%,$(wildcard libexec/drivers/*/driver.c)), \
	$(eval $(call program,$(folder:libexec/%=libexec/claw/%)/driver,$(wildcard $(folder)/*.c))))
$(B)/bin/claw-jsonl-extract: $(call objects,$(wildcard libexec/drivers/*/parser.c))

# For each of these types, an array TYPEs lists every `const struct TYPE` that a platform or an
# agent defines.
# Each array is an object of its own, so a program links only the code that it looks up.
TABLES = $(patsubst %,$(B)/obj/tables/%.o,address_format channel dialect parser)
TABLE_SOURCES = $(wildcard lib/channels/*/*.c libexec/drivers/*/parser.c)
$(TABLES): $(B)/obj/tables/%.o: lib/channels libexec/drivers $(TABLE_SOURCES) Makefile
	@mkdir -p $(@D)
	@awk -v type=$* '$$0 ~ "^const struct " type " [a-z0-9_]+ =" { \
			print "extern const struct", type, $$4 ";"; items = items "&" $$4 ", " } \
		END { print "const struct", type, "*const", type "s[] = {" items "0};" }' \
		$(TABLE_SOURCES) >$(@:.o=.c)
	$(CC) $(HARDENING) $(CFLAGS) -c -o $@ $(@:.o=.c)

$(ARCHIVE): $(call objects,$(filter-out $(PROGRAM_SOURCES),$(SOURCES))) $(TABLES)
	@rm -f $@
	$(AR) qcs $@ $^

$(B)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FEATURES) $(WARNINGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(B)/unit/%: $(B)/obj/tests/unit/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -lcmocka
$(B)/unit/silence: $(call objects,bin/claw-run-agent/silence.c)

# What needs no compiling is copied: each file that matches FROM goes to TO.
UNCOPIED := $(filter-out %.c %.h %.mk etc/package/%,$(call files,bin lib libexec share etc))
define copy
COPIES += $(patsubst $(1),$(2),$(filter $(1),$(UNCOPIED)))
$(patsubst $(1),$(B)/$(2),$(filter $(1),$(UNCOPIED))): $(B)/$(2): $(1)
	@mkdir -p $$(@D)
	@rm -f $$@ && cp $$< $$@
UNCOPIED := $(filter-out $(1),$(UNCOPIED))
endef
$(eval $(call copy,bin/%,bin/%))
$(eval $(call copy,libexec/subcommands/%.sh,libexec/claw/subcommands/%))
$(eval $(call copy,libexec/%,libexec/claw/%))
$(eval $(call copy,lib/channels/%,libexec/claw/channels/%))
$(eval $(call copy,lib/sh/%,lib/claw/%))
$(eval $(call copy,etc/%,share/claw/etc/%))
$(eval $(call copy,share/doc/%,share/doc/claw/%))
$(foreach n,1 5 7,$(eval $(call copy,share/man/%.$(n),share/man/man$(n)/%.$(n))))
$(eval $(call copy,share/completions/%.bash,share/bash-completion/completions/%))
$(eval $(call copy,share/completions/%.zsh,share/zsh/site-functions/_%))
$(eval $(call copy,share/completions/%.fish,share/fish/vendor_completions.d/%.fish))
$(eval $(call copy,share/%,share/claw/%))

all: $(addprefix $(B)/,$(PROGRAMS) $(COPIES))

# A platform without a manifest must not build, as its senders would not be checked.
all: $(addsuffix /manifest,$(wildcard lib/channels/*))

# The scripts in etc/package read these. A prefix may hold any character, so no recipe quotes one.
export CLAW_TARGET = $(DESTDIR)$(PREFIX)
PACKAGE = STAGED='$(PROGRAMS) $(COPIES)' COMPILED='$(PROGRAMS)' STRIP='$(STRIP)' VERSION=$(VERSION)

install deb: all
	@$(PACKAGE) etc/package/$@ $(B)

uninstall dist:
	@$(PACKAGE) etc/package/$@ $(B)

unit: $(UNIT_SOURCES:tests/%.c=$(B)/%)

check: all unit
	tests/run $(B) $(TESTS)

check-sanitized:
	$(MAKE) B=$(B)/sanitized FORTIFY= CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' check

portable:
	tests/portable $(B) $(PARTS)

lint:
	tests/lint $(FEATURES) $(WARNINGS)

fuzz:
	$(MAKE) -f Makefile -f tests/fuzz/Makefile B=$(B)/fuzz CC=clang FORTIFY= fuzzing

bench: all
	tests/isolate python3 tests/bench/bench.py $(B) $(BENCH)

limits: all
	tests/run $(B) $(or $(TESTS),tests/limits/*.bats)

faults torture soak: all
	tests/isolate sh -c 'PATH=$$0:$$PATH exec python3 "$$@"' $(abspath $(B))/bin tests/torture/$@.py $(ARGS)

clean:
	rm -rf $(B)

-include $(patsubst %.c,$(B)/obj/%.d,$(SOURCES) $(UNIT_SOURCES))

MAKEFLAGS += --no-builtin-rules
.SECONDARY:
.PHONY: all install uninstall dist deb unit check check-sanitized portable lint fuzz bench limits faults torture soak clean
