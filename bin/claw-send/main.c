/* claw-send: delivers replies, in order within a chat. One slow chat does not delay another. */
#include "access/alert.h"
#include "base/file/file.h"
#include "base/text/text.h"
#include "chat.h"
#include "delivery.h"
#include "preview.h"
#include "preview_cleanup.h"
#include "status_call.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "store/stage/inbox.h"
#include "store/stage/stage.h"

#include <unistd.h>

#define STOP_WITHIN (3 * SECOND)
#define TIME_TO_FINISH (2 * SECOND) /* no part is begun in this last stretch of it */
#define STUCK_LIMIT (20 * SECOND)
#define CHECK_EVERY 5

static const char usage[] = "usage: claw-send [--no-keep | -q [--once [--stay]]]\n"
                            "Deliver each record on stdin to its chat.\n\n"
                            "  -q, --queue  read queue/outgoing, not stdin\n"
                            "  --once       exit when nothing waits\n"
                            "  --stay       but not before stdin ends\n"
                            "  --no-keep    keep no copy on disk\n";

static struct timer exit_timer;
static long long stop_by;
static int exit_status = EX_OK;

static bool print_for_terminal(const cJSON *record)
{
	autobuf struct buf text = {0};
	autofree char *choices = delivery_buttons_as_text(record);
	buf_puts(&text, record_message(record));
	buf_paragraph(&text, choices);
	json_each (file, json_get(record, "files"))
		buf_paragraph(&text, json_text(file, "path"));
	buf_puts(&text, "\n");
	autofree char *safe = isatty(STDOUT_FILENO) ? text_for_terminal(text.data) : buf_take(&text);
	return fd_write(STDOUT_FILENO, safe, strlen(safe));
}

/* For a channel with no code here: prints the reply, or puts it in that channel's queue. */
static void pass_on(struct item *item)
{
	enum claim claim = item_claim(item, false);
	if (claim == CLAIM_GONE)
		return;
	autofree char *queue = queue_outgoing(item->record);
	bool terminal = json_is(item->record, "channel", CHANNEL_CLI);
	if (claim != CLAIM_OURS ||
	    !(terminal ? print_for_terminal(item->record) : queue_put(queue, item->record)))
		die(EX_TEMPFAIL, "%s: cannot pass it on: %s", record_id(item->record), strerror(errno));
	item_finish(item, true);
}

/*
 * For a reply that a filter in an earlier pipeline may have dropped. The notice does not quote it,
 * as the filter may exist to keep that text out of the chat.
 */
static void hold_back(struct item *item)
{
	enum claim claim = item_claim(item, false);
	if (claim == CLAIM_GONE)
		return;
	const char *id = record_id(item->record), *why = "a filter may have dropped it";
	autofree char *text =
	    format("A reply was held back: claw's pipeline ended, and %s. To send it, "
	           "the owner runs `claw queue retry %s`.",
	           why, id);
	autojson cJSON *notice = record_reply(item->record, text);
	autofree char *digest = text_digest("%s", id), *notice_id = format("held-%s", digest);
	json_set_string(notice, "id", notice_id); /* the same if a crash repeats this */
	json_set_string(notice, "kind", "notice");
	if (claim != CLAIM_OURS || !failed_keep(item->record, "outgoing", why) || !inbox_add(notice))
		die(EX_TEMPFAIL, "%s: cannot hold it back: %s", id, strerror(errno));
	item_finish(item, true);
}

static void on_reply(struct item *item)
{
	const struct channel *channel = channel_named(record_channel(item->record));
	if (record_is_doubtful(item->record)) {
		hold_back(item);
	} else if (channel) {
		previews_on_reply(item->record);
		chat_add(channel, item);
	} else {
		pass_on(item);
	}
}

static void set_aside(const char *reason)
{
	autojson cJSON *alert = alert_set_aside(reason);
	if (alert)
		inbox_add(alert);
}

/* Once the input has ended, an unreachable platform must not keep us running for ever. */
static void exit_if_stuck(void *context)
{
	if (!chats_all_stuck_for(STUCK_LIMIT)) {
		timer_start(&exit_timer, SECOND, exit_if_stuck, NULL);
		return;
	}
	log_warn(wiring.no_keep ? "giving up on what could not be sent"
	                        : "leaving what could not be sent for the next claw-send");
	loop_exit(EX_TEMPFAIL);
}

static void input_ended(void)
{
	if (!stop_by)
		timer_start(&exit_timer, SECOND, exit_if_stuck, NULL);
}

static void exit_when_idle(void *context)
{
	previews_end();
	if (stop_by - clock_steady() < TIME_TO_FINISH)
		chats_close();
	if ((chats_sending() || status_calls_running() || cleanups_pending()) &&
	    clock_steady() < stop_by)
		timer_start(&exit_timer, CHECK_EVERY, exit_when_idle, NULL);
	else
		loop_exit(exit_status);
}

/* Waits a moment: a part in flight would be sent twice, and the runner may have a last notice. */
static void stop(void)
{
	if (!stop_by)
		stop_by = clock_steady() + STOP_WITHIN;
	timer_start(&exit_timer, CHECK_EVERY, exit_when_idle, NULL);
}

static void drained(int status)
{
	exit_status = status;
	if (!stop_by)
		stop_by = clock_steady() + STOP_WITHIN;
	exit_when_idle(NULL);
}

int main(int argc, char **argv)
{
	static struct consumer consumer = {
	    .stage = "send",
	    .lock = "outgoing",
	    .follows_queues = true,
	    .arrived = on_reply,
	    .progress = preview_show,
	    .set_aside = set_aside,
	    .beginning = cleanups_inherit,
	    .input_ended = input_ended,
	    .drained = drained,
	    .may_sleep = cleanups_all_done,
	};
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){CONSUMER_OPTIONS, {0}});
	stage_start("queue", stop);
	for (size_t i = 0; channels[i]; i++)
		strings_take(&consumer.queues, format("outgoing/%s", channels[i]->name));
	inbox_open(&consumer);
	return loop_run();
}
