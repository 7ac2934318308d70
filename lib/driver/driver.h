/* The side of a driver that faces claw. claw-driver(7) has the protocol. */
#pragma once

#include "base/process/child.h"
#include "base/text/json.h"

/*
 * Reads the options and the settings. For a driver run as a command, it returns that as a request:
 * {type: models|check|terminal|delete|import, session}. Otherwise NULL.
 */
cJSON *driver_open(int argc, char **argv, const char *provider);

/* Serves that one request, or each on stdin, and returns when the agent has been ended. */
int driver_run(void (*serve)(const cJSON *request));

/* Takes the event over. For a command, `model` and `done` are printed and `failed` is an error. */
void driver_emit(cJSON *event);
void driver_fail(const char *cause, const char *template, ...) PRINTF(2);

const char *driver_provider(void);
const char *driver_workspace(void);

/*
 * Starts the one agent in the workspace's sandbox, using the plan's argv and callbacks. If it
 * cannot, the result is NULL, with errno.
 */
struct child *driver_launch(struct child_plan plan);
#define DRIVER_NO_SANDBOX "cannot run claw-sandbox: %s"

/* The same, with all of its input. If it cannot, the result is NULL, after a `failed` event. */
struct child *driver_feed(struct child_plan plan, const char *input, size_t length);
_Noreturn void driver_become(char *const *argv); /* the same, in place of the driver */

struct child *driver_agent(void); /* or NULL */
