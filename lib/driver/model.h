/*
 * A model or an effort that one request names sticks to the agent's session. So when a later
 * request names none, the agent must be told to return to its own default. `key` is "model" or
 * "effort".
 */
#pragma once

#define MODEL_UNKNOWN "?" /* for model_set_current: whatever is wanted, it will be set */

/* The driver's part. The first two call model_apply again when the agent has answered. */
struct model_calls {
	void (*find_defaults)(void);                     /* and give them to model_set_default */
	void (*set)(const char *key, const char *value); /* NULL for a default that has no name */
	void (*applied)(void);                           /* the prompt can now be sent */
};

void model_reset(const struct model_calls *calls); /* the agent was started for agent_request */
void model_apply(void); /* takes the next step towards what agent_request wants */

void model_set_current(const char *key, const char *value); /* NULL: it was never changed */
void model_set_default(const char *key, const char *value); /* NULL: it has no name */
const char *model_default(const char *key);                 /* or NULL; borrowed */
const char *model_wanted(const char *key);                  /* the request's, or else that */
