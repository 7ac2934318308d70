/* A record is a message or a reply, as one line of JSON. claw-record(5) lists its fields. */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

#define RECORD_MESSAGE_MAX ((size_t)8 << 20)
#define BUTTON_DATA_MAX 64 /* bytes, as on Telegram */
#define CHANNEL_CLI "cli"

/* A record in normal form, or NULL with *error. Caller frees both. */
cJSON *record_parse(const char *line, size_t length, char **error);

/* With tokens masked, and a newline. NULL, with EFBIG, if it is too long. Caller frees. */
char *record_line(const cJSON *record);

/* What these return is borrowed from the record. */
const char *record_id(const cJSON *record); /* or "" */
const char *record_channel(const cJSON *record);
const char *record_message(const cJSON *record);

bool record_is_progress(const cJSON *record);
bool record_is_outcome(const cJSON *record);  /* see record_outcome */
bool record_is_doubtful(const cJSON *record); /* a filter may have dropped it, in an earlier run */
bool record_is_scripted(const cJSON *record); /* from `claw send` or the like: nobody can answer */
bool record_is_live(const cJSON *record);     /* a person wrote it: no script, task or heartbeat */
bool record_same_chat(const cJSON *a, const cJSON *b);
void record_give_id(cJSON *record); /* a fresh one, unless it has one */

/* A press sends the text that `template` makes. */
void record_add_button(cJSON *record, const char *label, const char *template, ...) PRINTF(3);

/* Whether `list`, such as "files", has a file of the message itself, and not only of its quote. */
bool record_has_own(const cJSON *record, const char *list);

/* Warns if `input` is not UTF-8. It is still taken: a stray byte must not lose an alert. */
void record_warn_of_bytes(const struct buf *input);

/* The caller frees what these return. */
char *record_read_stdin(void); /* as the text of a message; exits 65 if it is too long */
char *record_new_id(void);     /* later ones sort after it */
cJSON *record_new(const char *channel, const char *message);
char *record_digest(const cJSON *record);   /* of its id, which may be too long for a button */
char *record_chat(const cJSON *record);     /* channel and chat as one key */
cJSON *record_address(const cJSON *record); /* only the fields that name its chat and sender */

/* A reply to the chat that `record` came from, with a fresh id. Unknown fields pass through. */
cJSON *record_reply(const cJSON *record, const char *message);

/* The final reply to `record`. Its id comes from the record's, so a second one is a duplicate. */
cJSON *record_outcome(const cJSON *record, const char *message);
