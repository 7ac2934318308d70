/* An agent's settings, which it can write in its private home. What is printed reads back the same.
 */
#include "../fuzz.h"

#include "../../../bin/claw-sandbox/toml.h"

void fuzz(const char *bytes, size_t length)
{
	autofree char *text = text_from_bytes(bytes, length);
	autojson cJSON *table = toml_parse(text);
	autofree char *printed = toml_print(table);
	autojson cJSON *again = toml_parse(printed); /* which may now be too deep */
	autofree char *printed_again = toml_print(again);
	assert(again ? text_equal(printed, printed_again) : strlen(printed) > TOML_DEPTH_MAX);
}
