/*
 * The owner's own proxy, which both claw's proxy and the gateway go through. The agent's
 * `variables` come first, as it would use them itself; then the owner's, which guests do not get.
 */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

/* Adds the variables that net/upstream.h reads, as a child_plan takes them. */
void owners_proxy_pass_on(const cJSON *variables, struct strings *assignments);

void owners_proxy_check(const cJSON *variables); /* exits if its address cannot be used */

/* Puts another proxy in its place, under every spelling. With NULLs there is none. */
void proxy_variables_set(cJSON *variables, const char *proxy, const char *exemptions);
