#include "channel/join.h"

#include "base/text/text.h"
#include "channel/content.h"
#include "store/record/attachment.h"
#include "store/record/chat_command.h"

#define NAME_UNITS 100

static const char *const marks[] = {"fetch",     "album",  "unfinished", "seamless",
                                    "straggler", "bundle", "aborted"};

struct draft {
	struct buf words, remarks; /* the sender's and claw's, both for the agent */
	struct buf notice;
	cJSON *files;
};

void join_unmark(cJSON *record)
{
	for (size_t i = 0; i < COUNT(marks); i++)
		json_set(record, marks[i], NULL);
}

/* A notice is Markdown, and what it quotes must show as it is. */
static void tell_sender(struct draft *draft, const char *text)
{
	autofree char *line = text_one_line(text);
	if (draft->notice.length)
		buf_puts(&draft->notice, "\n\n");
	for (const char *at = line; *at; at++) {
		if (strchr("\\`*_[]<&~|", *at))
			buf_puts(&draft->notice, "\\");
		buf_add(&draft->notice, at, 1);
	}
}

/* The subject of a sentence about it. Caller frees. */
static char *title_of(const cJSON *file)
{
	const char *given = json_string(file, "name");
	autofree char *name = text_clip(given ? given : "", NAME_UNITS);
	return json_true(file, "voice") ? xstrdup("A voice message")
	       : given                  ? format("The file \"%s\"", name)
	                                : xstrdup("A file");
}

static void add_trouble(struct draft *draft, const cJSON *file, const char *trouble)
{
	autofree char *what = title_of(file);
	bool arrived = json_get(file, "outcome.file");
	autofree char *sentence =
	    format("%s was not %s: %s.", what, arrived ? "transcribed" : "received", trouble);
	autofree char *remark = format("[%s]", sentence);
	tell_sender(draft, sentence);
	buf_paragraph(&draft->remarks, remark);
}

static void add_files(struct draft *draft, const cJSON *part)
{
	json_each (file, json_get(part, "files"))
		cJSON_AddItemToArray(draft->files, json_copy(file));
	json_each (file, json_get(part, "fetch")) {
		const char *transcript = json_string(file, "outcome.transcript");
		if (transcript) {
			autofree char *shown = format("🎤 %s", transcript);
			tell_sender(draft, shown);
			buf_paragraph(&draft->words, transcript);
		}
		if (json_get(file, "outcome.trouble"))
			add_trouble(draft, file, json_text(file, "outcome.trouble"));
		if (json_get(file, "outcome.file"))
			cJSON_AddItemToArray(draft->files, json_copy(json_get(file, "outcome.file")));
	}
}

static cJSON *notice_about(const cJSON *first, const char *text)
{
	cJSON *notice = json_copy(first);
	autofree char *id = format("%s-notice", record_id(first));
	join_unmark(notice);
	json_set(notice, "files", NULL);
	json_set(notice, "quote", NULL);
	json_set_string(notice, "id", id);
	content_set_notice(notice, text);
	return notice;
}

cJSON *join_delay_notice(const cJSON *part, const cJSON *file, const char *reason)
{
	struct draft draft = {0};
	autofree char *what = title_of(file);
	autofree char *sentence = format("%s has not arrived yet (%s). I will keep trying, and later "
	                                 "messages wait for it. /abort gives it up.",
	                                 what, reason);
	tell_sender(&draft, sentence);
	autofree char *text = buf_take(&draft.notice);
	autofree char *id = format("%s-delay", json_text(part, "bundle"));
	cJSON *notice = notice_about(part, text);
	json_set_string(notice, "id", id);
	return notice;
}

static cJSON *record_of(const cJSON *first, struct draft *draft)
{
	if (json_true(first, "straggler"))
		buf_paragraph(&draft->remarks, "[This is a late part of the album that came before.]");
	if (draft->remarks.length)
		buf_paragraph(&draft->words, draft->remarks.data);
	cJSON *record = json_copy(first);
	join_unmark(record);
	json_set_string(record, "message", buf_text(&draft->words));
	json_set(record, "files", draft->files->child ? json_copy(draft->files) : NULL);
	struct chat_command command;
	/* A command would drop the file, and a transcript may be misheard. */
	if (json_first(json_get(first, "fetch")) &&
	    chat_command_parse(record_message(record), &command))
		json_set_string(record, "kind", "prompt");
	return record;
}

struct joined join(const cJSON *parts)
{
	struct draft draft = {.files = cJSON_CreateArray()};
	const cJSON *first = json_first(parts);
	const char *seam = NULL;
	json_each (part, parts) {
		if (seam)
			buf_printf(&draft.words, "%s%s", seam, record_message(part));
		else if (*record_message(part))
			buf_paragraph(&draft.words, record_message(part));
		seam = !json_true(part, "unfinished") ? NULL : json_true(part, "seamless") ? "" : "\n";
		add_files(&draft, part);
	}
	bool aborted = json_true(first, "aborted");
	if (aborted) {
		json_each (file, draft.files)
			attachment_remove(json_string(file, "path"));
		buf_free(&draft.notice);
		tell_sender(&draft, "Stopped: the agent will not get this message.");
	}
	bool all_lost = aborted || (draft.notice.length && !draft.words.length && !draft.files->child);
	struct joined joined = {draft.notice.length ? notice_about(first, draft.notice.data) : NULL,
	                        all_lost ? NULL : record_of(first, &draft)};
	buf_free(&draft.words);
	buf_free(&draft.remarks);
	buf_free(&draft.notice);
	cJSON_Delete(draft.files);
	return joined;
}
