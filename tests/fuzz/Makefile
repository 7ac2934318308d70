# `make fuzz` reads this after the top Makefile, whose rules compile the sources.
FUZZ_SECONDS = 600
SANITIZE = -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
override CFLAGS = $(SANITIZE) -fsanitize=fuzzer-no-link

FUZZED = $(filter-out %/main.c %/probe.c,$(filter lib/% libexec/serve-requests/% libexec/proxy/% libexec/gateway/request.c %/toml.c %/parser.c,$(SOURCES)))
HARNESS = $(wildcard tests/fuzz/*.c)
TARGETS = $(wildcard tests/fuzz/targets/*.c)

# Where a parser would go on to a queue or the network, stand-ins.c takes over.
WRAPPED = intake_offer access_follow_chat account_bot telegram_call

# The targets look up the manifests and the chat commands in their prefix.
fuzzing: $(TARGETS:tests/fuzz/targets/%.c=$(B)/targets/%) $(addprefix $(B)/,$(filter libexec/%,$(COPIES)))
	tests/fuzz/run $(B) $(FUZZ_SECONDS) $(FUZZ)

$(B)/obj/fuzzed.a: $(FUZZED:%.c=$(B)/obj/%.o) $(TABLES)
	@rm -f $@
	$(AR) qcs $@ $^

$(B)/targets/%: $(B)/obj/tests/fuzz/targets/%.o $(HARNESS:%.c=$(B)/obj/%.o) $(B)/obj/fuzzed.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -fsanitize=fuzzer $(WRAPPED:%=-Wl,--wrap=%) -Wl,--as-needed $(LDFLAGS) -o $@ $^ $(LIBRARIES)

-include $(patsubst %.c,$(B)/obj/%.d,$(HARNESS) $(TARGETS))

.PHONY: fuzzing
