/*
 * A loan is what a sandbox gets of the owner's access to models. claw-sandbox fills it with the
 * owner's variables and files, and pipes it through the agent's `login` program, which moves each
 * key into a route of the gateway. claw-driver(7) lists the fields.
 *
 * A key is {text} or {command: [WORD...], lifetime}. A route is {prefix, url, paths, headers}: a
 * request for PREFIX/PATH goes to URL/PATH, with each field that `headers` names set to its key.
 */
#pragma once

#include "base/process/clock.h"
#include "base/text/buf.h"
#include "base/text/json.h"

#define LOAN_PLACEHOLDER "claw-gateway-adds-the-key"
#define LOAN_GATEWAY "http://claw-gateway" /* claw-sandbox puts the real address in its place */
#define SECRET_VARIABLES "*KEY* *TOKEN* *SECRET* *PASSWORD*"
#define KEY_COMMAND_LIFETIME (5 * MINUTE) /* of its output, by default */

/* For an agent that speaks several APIs: the model decides which header and path it uses. */
#define MODEL_KEY_HEADERS "authorization,x-api-key,api-key,x-goog-api-key"
#define MODEL_PATHS                                                                                \
	"/v1/messages /v1/messages/count_tokens /messages /chat/completions /v1/chat/completions "     \
	"/responses /models /models/* /v1/models /v1beta/models/* /images/generations"

/* The whole of a `login` program: reads the loan, calls `edit`, and prints it. */
int loan_main(int argc, char **argv, void (*edit)(cJSON *loan));

cJSON *loan_file(const cJSON *loan, const char *name); /* its content, or NULL */
cJSON *loan_object(cJSON *parent, const char *name);   /* that member, which is made if need be */
void loan_add_names(struct strings *names, const cJSON *object); /* its keys that `names` lacks */

const char *loan_variable(const cJSON *loan, const char *name); /* NULL if it is unset or blank */
void loan_set_variable(cJSON *loan, const char *name, const char *value);

/* The same, or for the owner else from claw's environment, since the agent's own files name it. */
const char *loan_named_variable(const cJSON *loan, const char *name);

/* The caller frees a key. NULL, blank text and the placeholder give NULL. */
cJSON *key_of_text(const char *text);
cJSON *key_of_shell_line(const char *line, long long lifetime);

/* Sets the fields in `names`, with commas between. In Authorization a key is a bearer token. */
void headers_set_key(cJSON *headers, const char *names, const cJSON *key);

/* Sets one field to exactly the key, which it takes over. */
void headers_set(cJSON *headers, const char *name, cJSON *key);
bool header_may_be_secret(const char *name);

/* If a header in an agent's settings may be secret: its text, which the placeholder replaces. */
char *header_take_secret(cJSON *header); /* or NULL; caller frees */

/*
 * The address at which the sandbox reaches `url`: a route of the gateway, or with no headers `url`
 * itself, which it may then reach with no grant. Caller frees. Exits if the address is unusable.
 */
char *loan_route(cJSON *loan, const char *url, const char *paths, const cJSON *headers);

void loan_allow(cJSON *loan, const char *url); /* the second case alone */

/* Gives some paths of the last route other URLs. Each of the words is PATH=URL. */
void loan_route_paths(cJSON *loan, const char *words);

/* Says that an access token has been lent, which `renew PROGRAM NAME` renews. */
void loan_add_subscription(cJSON *loan, const char *name, long long expires);
