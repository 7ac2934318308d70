#include "fuzz.h"

#include "base/process/program.h"
#include "base/text/utf8.h"
#include "store/settings/settings.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	if (!getenv("CLAW_HOME"))
		die(EX_USAGE, "set CLAW_HOME to a scratch directory, or use tests/fuzz/run");
	program_start(*argv, "");
	settings_open("fuzz");
	log_set_level("error");
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	fuzz((const char *)bytes, length);
	return 0;
}

void expect_text(const char *text)
{
	uint32_t code_point;
	for (size_t left = strlen(text), size; left; left -= size, text += size) {
		size = utf8_decode(text, left, &code_point);
		assert(size);
	}
}

void expect_json(const cJSON *value)
{
	autofree char *line = json_print(value);
	expect_text(line);
	assert(!strchr(line, '\n'));
	autojson cJSON *again = json_parse(line, strlen(line), NULL);
	assert(again);
}

void expect_record(const cJSON *record)
{
	expect_json(record);
	assert(*record_id(record) && *record_channel(record));
	assert(json_string(record, "chatId") && json_string(record, "senderId"));
	assert(json_string(record, "message"));
}
