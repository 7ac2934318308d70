#include "channel/join.h"

#include "base/text/text.h"
#include "channel/content.h"
#include "store/record/attachment.h"
#include "store/record/attribution.h"
#include "store/record/chat_command.h"

#define NAME_UNITS 100

static const char *const intake_fields[] = {"fetch",     "album",     "unfinished", "seamless",
                                            "straggler", "bundle",    "aborted",    "omitted",
                                            "edited",    "introduces"};

struct builder {
	struct buf earlier;        /* for the agent: the text of the authors before this one */
	struct buf words, remarks; /* this author's text, and claw's notes on the whole */
	struct buf quote;
	struct buf notice; /* for the sender */
	cJSON *files;
	bool mixed; /* it has several authors */
};

void join_strip_fields(cJSON *record)
{
	for (size_t i = 0; i < COUNT(intake_fields); i++)
		json_set(record, intake_fields[i], NULL);
}

void join_drop_quoted(cJSON *record)
{
	cJSON *files = json_get(record, "fetch");
	json_each_removable (file, files)
		if (json_true(file, "quoted"))
			json_remove(files, file);
	json_set(record, "quote", NULL);
	json_set(record, "omitted", NULL);
}

/* A notice is Markdown, so the text is escaped. */
static void tell_sender(struct builder *builder, const char *text)
{
	autofree char *line = text_one_line(text);
	if (builder->notice.length)
		buf_puts(&builder->notice, "\n\n");
	for (const char *at = line; *at; at++) {
		if (strchr("\\`*_[]<&~|", *at))
			buf_puts(&builder->notice, "\\");
		buf_add(&builder->notice, at, 1);
	}
}

/* How a notice names the file. Caller frees. */
static char *describe_file(const cJSON *file)
{
	const char *given = json_string(file, "name");
	autofree char *name = text_clip(given ? given : "", NAME_UNITS);
	return json_true(file, "voice") ? xstrdup("A voice message")
	       : given                  ? format("The file \"%s\"", name)
	                                : xstrdup("A file");
}

static void add_error(struct builder *builder, const cJSON *file, const char *error)
{
	autofree char *what = describe_file(file);
	bool arrived = json_get(file, "result.file");
	autofree char *sentence =
	    format("%s was not %s: %s.", what, arrived ? "transcribed" : "received", error);
	autofree char *remark = format("[%s]", sentence);
	tell_sender(builder, sentence);
	buf_paragraph(json_true(file, "quoted") ? &builder->quote : &builder->remarks, remark);
}

static void add_files(struct builder *builder, const cJSON *part)
{
	json_each (file, json_get(part, "files"))
		cJSON_AddItemToArray(builder->files, json_copy(file));
	json_each (file, json_get(part, "fetch")) {
		const char *transcript = json_string(file, "result.transcript");
		if (transcript) {
			autofree char *shown = format("🎤 %s", transcript);
			tell_sender(builder, shown);
			buf_paragraph(json_true(file, "quoted") ? &builder->quote : &builder->words,
			              transcript);
		}
		if (json_get(file, "result.error"))
			add_error(builder, file, json_text(file, "result.error"));
		if (json_get(file, "result.file"))
			cJSON_AddItemToArray(builder->files, json_copy(json_get(file, "result.file")));
	}
}

static cJSON *notice_about(const cJSON *first, const char *id, const char *text)
{
	cJSON *notice = json_copy(first);
	join_strip_fields(notice);
	json_set(notice, "files", NULL);
	json_set(notice, "quote", NULL);
	json_set(notice, "amends", NULL);
	json_set_string(notice, "id", id);
	content_set_notice(notice, text);
	return notice;
}

cJSON *join_delay_notice(const cJSON *part, const cJSON *file, const char *reason)
{
	struct builder builder = {0};
	autofree char *what = describe_file(file);
	autofree char *sentence = format("%s has not arrived yet (%s). I will keep trying, and later "
	                                 "messages wait for it. /abort gives it up.",
	                                 what, reason);
	tell_sender(&builder, sentence);
	autofree char *text = buf_take(&builder.notice);
	autofree char *id = format("%s-delay", json_text(part, "bundle"));
	return notice_about(part, id, text);
}

/* Ends the text of one author, who wrote `part`. */
static void end_author(struct builder *builder, const cJSON *part)
{
	attribution_add_words(&builder->earlier, part, buf_text(&builder->words));
	buf_free(&builder->words);
}

/* The app cuts a long text into messages. Forwards that are not such pieces stay apart. */
static void add_words(struct builder *builder, const cJSON *part, const cJSON *previous)
{
	bool forwarded = json_true(part, "forwarded"), cut = json_true(previous, "unfinished");
	bool same_author = forwarded == json_true(previous, "forwarded") &&
	                   text_equal(json_string(part, "author"), json_string(previous, "author")) &&
	                   (!forwarded || cut || json_string(part, "album"));
	if (previous && (!same_author || json_get(part, "quote"))) {
		builder->mixed = true;
		end_author(builder, previous);
		attribution_add_quote(&builder->earlier, part);
	}
	if (cut && builder->words.length)
		buf_printf(&builder->words, "%s%s", json_true(previous, "seamless") ? "" : "\n",
		           record_message(part));
	else if (*record_message(part))
		buf_paragraph(&builder->words, record_message(part));
}

static cJSON *record_of(const cJSON *first, const cJSON *last, struct builder *builder)
{
	cJSON *record = json_copy(first);
	join_strip_fields(record);
	bool mixed = builder->mixed;
	if (mixed) { /* the text itself says who wrote what */
		end_author(builder, last);
		json_set(record, "forwarded", NULL);
		json_set(record, "author", NULL);
	}
	struct buf *text = mixed ? &builder->earlier : &builder->words;
	if (json_true(first, "straggler"))
		buf_paragraph(&builder->remarks, "[This is a late part of the album that came before.]");
	if (builder->remarks.length)
		buf_paragraph(text, builder->remarks.data);
	json_set_string(record, "message", buf_text(text));
	json_set(record, "files", builder->files->child ? json_copy(builder->files) : NULL);
	if (json_get(record, "quote"))
		json_set_string(json_get(record, "quote"), "text", buf_text(&builder->quote));
	if (first != last)
		json_set(record, "joined", cJSON_CreateTrue());
	struct chat_command command;
	/* Never a command: that would drop the file, and a transcript may be misheard. */
	if ((mixed || record_has_own(first, "fetch")) && !json_get(record, "kind") &&
	    chat_command_parse(record_message(record), &command))
		json_set_string(record, "kind", "prompt");
	return record;
}

struct joined join(const cJSON *parts)
{
	struct builder builder = {.files = cJSON_CreateArray()};
	const cJSON *first = json_first(parts), *last = NULL;
	buf_puts(&builder.quote, json_text(first, "quote.text"));
	json_each (part, parts) {
		add_words(&builder, part, last);
		add_files(&builder, part);
		json_each (sentence, json_get(part, "omitted"))
			if (cJSON_IsString(sentence))
				tell_sender(&builder, sentence->valuestring);
		last = part;
	}
	bool aborted = json_true(first, "aborted");
	if (aborted) {
		json_each (file, builder.files)
			attachment_remove(json_string(file, "path"));
		buf_free(&builder.notice);
		tell_sender(&builder, "Stopped: the agent will not get this message.");
	}
	bool all_lost = aborted || (builder.notice.length && !builder.earlier.length &&
	                            !builder.words.length && !builder.files->child);
	autofree char *id = format("%s-notice", record_id(first));
	struct joined joined = {builder.notice.length ? notice_about(first, id, builder.notice.data)
	                                              : NULL,
	                        all_lost ? NULL : record_of(first, last, &builder)};
	buf_free(&builder.earlier);
	buf_free(&builder.quote);
	buf_free(&builder.words);
	buf_free(&builder.remarks);
	buf_free(&builder.notice);
	cJSON_Delete(builder.files);
	return joined;
}
