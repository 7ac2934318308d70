/*
 * The ways in which a message ends. Its outcome is the reply that settles it: that is committed
 * first, and only then is the message's file removed. Each outcome_ function that takes an item
 * frees it, and any JSON that it is given.
 */
#pragma once

#include "access/access.h"
#include "base/process/loop.h"
#include "store/stage/item.h"

typedef void item_handler(struct item *item, const struct grant *grant);

/* For a message that needs no turn. If the disk refuses the claim, it is tried until it works. */
void claim_and_handle(struct item *item, const struct grant *grant, item_handler *handle);

/* `done` may be NULL. It is called after the commit, perhaps before this returns. */
void outcome_commit(struct item *item, cJSON *outcome, callback *done, void *context);
void outcome_reply(struct item *item, const char *template, ...) PRINTF(2);
void outcome_none(struct item *item);

/* These say why, quote the message, and keep it for /retry. `buttons` may be NULL. */
void outcome_fail(struct item *item, const char *error, const char *why, cJSON *buttons,
                  callback *done, void *context);
void outcome_interrupted(struct item *item, const char *why);

/* For a stranger's message. It is kept in queue/failed, and the owner is told. */
void outcome_refuse(struct item *item, const struct grant *grant);

/* For an unclaimed item whose grant is undecided. It stays on disk until the settings change. */
void outcome_postpone(struct item *item, const struct grant *grant);

/* Queues `record` in the item's place. If the disk refuses, replies so and returns false. */
bool outcome_requeue(struct item *item, cJSON *record);
bool outcome_queue_for(struct item *item, cJSON *record); /* likewise, but the item lives on */

void outcome_also_settles(cJSON *record, const char *id); /* the message with that id, too */

/*
 * Adds a turn to the day's usage, and to its task's history. `error` and `usage` may be NULL, and
 * `text` is the answer or why there is none. Returns a notice to send after the outcome, or NULL.
 */
cJSON *count_turn(const cJSON *record, const char *error, const char *text, const cJSON *usage);

void send_message(cJSON *record); /* one that is no outcome; frees it, and ignores NULL */

/*
 * An error can name the owner's paths, settings and accounts, and only the owner can mend it. Where
 * a guest would read it, this tells the owner, and returns other words.
 */
const char *error_hide_from_guests(const cJSON *record, const char *why);
