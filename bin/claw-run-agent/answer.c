#include "answer.h"

#include "answer_match.h"
#include "base/text/text.h"
#include "store/record/chat_command.h"
#include "upload.h"
#include "workspace/beneath.h"

#include <errno.h>

static void confirm(struct item *item, char *confirmation)
{
	outcome_reply(item, "%s", confirmation ? confirmation : "That question is no longer open.");
	free(confirmation);
}

void answer_by_button(struct item *item, const struct grant *grant)
{
	autostrings struct strings words = {0};
	strings_split(&words, chat_command_text(item->record), TEXT_SPACE);
	confirm(item, words.count == 2
	                  ? answer_with_choice(words.items[0], strtol(words.items[1], NULL, 10))
	                  : NULL);
}

/* Its files go where the asker can read them, and the answer names them. */
static void answer_by_message(struct item *item, const struct grant *grant)
{
	autojson cJSON *question = answer_find_question(item->record);
	if (!question) {
		confirm(item, NULL);
		return;
	}
	autobuf struct buf words = {0};
	json_each (file, json_get(item->record, "files")) {
		if (json_true(file, "quoted"))
			continue;
		autofree char *saved = upload_save(json_text(question, "workspace"), file);
		if (!saved) {
			outcome_reply(item, "The file cannot be saved: %s. The question is still open.",
			              beneath_error(errno));
			return;
		}
		buf_printf(&words, "[Attached: %s (%s)]\n", saved, json_text(file, "type"));
	}
	buf_puts(&words, record_message(item->record));
	confirm(item, answer_with_words(question, text_trim(words.data)));
}

item_handler *answer_handler(const cJSON *record)
{
	autojson cJSON *question = answer_find_question(record);
	return question ? answer_by_message : NULL;
}
