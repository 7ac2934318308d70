/*
 * /plan. From then until the owner approves or drops the plan, their messages in that conversation
 * are turns that can change nothing, and each answer is the new plan. workspace/open_plan.h keeps
 * it, until the conversation moves to another session.
 */
#pragma once

#include "outcome.h"

/* For typed words that stand for one of the open plan's buttons. Otherwise NULL. */
item_handler *plan_choice_handler(const cJSON *record, const struct grant *grant);

/* Answers a /plan that needs no turn, and then returns false. */
bool plan_admit(struct item *item, const struct grant *grant);

enum plan_role {
	PLAN_NONE,
	PLAN_WRITES,
	PLAN_CARRIES_OUT,
	PLAN_IS_OPEN, /* the turn is a task's, a script's or a guest's, and has no say in it */
};

/* A turn calls these in this order. An approval replaces the prompt's text. */
enum plan_role plan_begin_turn(const cJSON *record, const struct grant *grant, cJSON *prompt);
void plan_add_context(enum plan_role role, cJSON *prompt);
void plan_end_turn(enum plan_role role, const cJSON *record, const char *workspace); /* always */
void plan_answered(enum plan_role role, cJSON *outcome, const char *workspace);
