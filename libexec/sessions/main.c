/* /new, /resume and the other session commands, for CLAW_WORKSPACE and CLAW_TOPIC. */
#include "base/process/clock.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "sessions.h"
#include "store/record/record.h"
#include "store/settings/settings.h"
#include "workspace/conversation.h"

#include <stdio.h>

#define OFFERED_MAX 10
#define LABEL_UNITS 40
#define DATA_ID_BYTES 50 /* so that a button's data fits in 64 */

struct session session;

void check_saved(bool worked)
{
	if (!worked)
		die(EX_TEMPFAIL, "cannot save the session: %s", strerror(errno));
}

void start_new(const char *unused)
{
	check_saved(session_switch(&session, NULL));
	puts("The next message starts a new conversation.");
}

static char *label_of(const cJSON *entry)
{
	const char *name = json_string(entry, "name"), *opening = json_text(entry, "opening");
	autofree char *clipped = text_clip(name       ? name
	                                   : *opening ? opening
	                                              : json_text(entry, "id"),
	                                   LABEL_UNITS);
	return text_one_line(clipped);
}

/* Moves the desk's sessions, from the JSON on stdin, to their places by age in `list`. */
static void add_desk_sessions(cJSON *list)
{
	autofree char *text = record_read_stdin();
	autojson cJSON *at_desk = json_parse(text, strlen(text), NULL);
	for (cJSON *entry; (entry = cJSON_DetachItemFromArray(at_desk, 0));) {
		int newer = 0;
		json_each (other, list)
			newer += json_integer(other, "at") >= json_integer(entry, "at");
		json_set(entry, "desk", cJSON_CreateTrue());
		json_insert(list, newer, entry);
	}
}

static void offer(const cJSON *list, bool in_chat)
{
	autojson cJSON *reply = json_make("{message: %s, buttons: []}", "Which session?");
	int count = 0;
	json_each (entry, list) {
		if (count++ == OFFERED_MAX)
			break;
		autofree char *title = label_of(entry);
		autofree char *age = clock_span(clock_now() - json_integer(entry, "at"));
		autofree char *label = format("%s (%s%s)", title, json_true(entry, "desk") ? "desk, " : "",
		                              json_is(entry, "id", session.ref) ? "current" : age);
		record_add_button(reply, label, "/resume %.*s", DATA_ID_BYTES, json_text(entry, "id"));
		if (!in_chat)
			printf("%s  %s\n", json_text(entry, "id"), label);
	}
	autofree char *line = json_print(reply);
	if (!count || in_chat)
		puts(count ? line : "There are no sessions yet.");
}

static void list(const char *unused)
{
	autojson cJSON *all = session_list(&session);
	autofree char *line = json_print(all);
	puts(line);
}

static void resume(const char *wanted)
{
	autojson cJSON *all = session_list(&session);
	if (!*wanted) {
		add_desk_sessions(all);
		offer(all, getenv("CLAW_CHANNEL"));
		return;
	}
	const cJSON *found = NULL;
	json_each (entry, all)
		if (strcasecmp(json_text(entry, "name"), wanted) == 0 ||
		    (!found && text_starts(json_text(entry, "id"), wanted)))
			found = entry;
	if (!found)
		die(EX_NOINPUT, "%s has no session called %s", session.provider, wanted);
	check_saved(session_switch(&session, json_text(found, "id")));
	autofree char *label = label_of(found);
	printf("Resumed: %s\n", label);
}

/* Its opening words, if they are known, are on stdin. */
static void adopt(const char *id)
{
	autofree char *opening = record_read_stdin();
	if (!text_is_name(id))
		die(EX_DATAERR, "that is not a session's id");
	check_saved(session_switch(&session, id));
	autojson cJSON *info = session_info(&session);
	if (*opening)
		json_set_string(info, "opening", opening);
	session_save_info(&session, info);
	json_set_string(info, "id", id);
	autofree char *label = *opening ? label_of(info) : xstrdup(id);
	printf("Resumed: %s\n", label);
}

static void name(const char *wanted)
{
	autofree char *clipped = text_clip(wanted, 2 * LABEL_UNITS);
	autofree char *line = text_one_line(clipped);
	if (!*line)
		die(EX_USAGE, "give the session a name");
	check_saved(session_set_name(&session, line));
	printf("This session is now called %s.\n", line);
}

static void last(const char *unused)
{
	autojson cJSON *info = session_info(&session);
	const char *answer = json_string(info, "last");
	/* Wrapped, or an answer that is itself JSON would be taken for a reply, with its buttons. */
	autojson cJSON *reply =
	    json_make("{message: %s}", answer ? answer : "This session has no answer yet.");
	autofree char *safe =
	    getenv("CLAW_CHANNEL") ? json_print(reply) : text_for_terminal(json_text(reply, "message"));
	puts(safe);
}

static void show(const char *unused)
{
	autojson cJSON *info = session_info(&session);
	autofree char *called = session_get_name(&session);
	printf("session: %s %s\n", session.provider, session_id(&session) ? session.ref : "(new)");
	if (called)
		printf("name: %s\n", called);
	printf("turns: %lld\ntokens: %lld in, %lld out\n", json_integer(info, "turns"),
	       json_integer(info, "input"), json_integer(info, "output"));
	if (json_number(info, "cost") > 0)
		printf("cost: $%.4f\n", json_number(info, "cost"));
	if (json_integer(info, "window"))
		printf("context: %lld of %lld tokens\n", json_integer(info, "context"),
		       json_integer(info, "window"));
	else if (json_integer(info, "context"))
		printf("context: %lld tokens\n", json_integer(info, "context"));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *verb;
		void (*run)(const char *argument);
	} verbs[] = {{"new", start_new},
	             {"list", list},
	             {"resume", resume},
	             {"adopt", adopt},
	             {"name", name},
	             {"last", last},
	             {"show", show},
	             {"delete", delete_session},
	             {"terminal", open_terminal},
	             {"take-over", take_over}};
	program_start_helper(
	    argv,
	    "usage: sessions new|list|resume|adopt|name|last|show|delete|terminal|take-over [TEXT]\n");
	program_option(argc, argv, NULL);
	settings_open(NULL);
	session = conversation_session(conversation_workspace(), conversation_topic());
	for (size_t i = 0; i < COUNT(verbs); i++) {
		if (text_equal(argv[optind], verbs[i].verb)) {
			verbs[i].run(argv[optind + 1] ? argv[optind + 1] : "");
			return program_flush();
		}
	}
	program_misuse("give a verb");
}
