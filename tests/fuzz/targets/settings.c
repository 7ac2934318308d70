/* settings.json. `claw config set` saves the normal form, so that must read back as itself. */
#include "../fuzz.h"

#include "store/settings/document.h"

void fuzz(const char *bytes, size_t length)
{
	autofree char *error = NULL;
	autojson cJSON *document = document_parse(bytes, length, &error);
	assert(!document != !error);
	if (!document) {
		expect_text(error);
		return;
	}
	autofree char *saved = json_print(document);
	autojson cJSON *again = document_parse(saved, strlen(saved), &error);
	assert(cJSON_Compare(document, again, true));
	assert(document_complete(document, &error));
	expect_json(document);
}
