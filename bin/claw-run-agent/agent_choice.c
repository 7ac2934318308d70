#include "agent_choice.h"

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "store/settings/schema.h"
#include "store/settings/settings.h"
#include "task/run_record.h"
#include "turn_command.h"
#include "workspace/conversation.h"
#include "workspace/session.h"
#include "workspace/workspace.h"

#define WORDS_READ_BYTES 4000

/* Until the settings give it a model, a preset is the agent's own default at this effort. */
static const struct preset {
	const char *name, *effort, *words;
} presets[] = {
    {"code", "high",
     "api bug bugs build code commit compile crash debug deploy diff exception fix function git "
     "implement merge refactor regex repo script sql stacktrace test tests traceback"},
    {"write", "medium",
     "article blog draft email essay letter poem proofread rephrase rewrite story summarise "
     "summarize translate write"},
    {"chat", "low", ""},
};

static const char *preset_for(const cJSON *record)
{
	autofree char *start = text_lower(format("%.*s %.*s", WORDS_READ_BYTES, record_message(record),
	                                         WORDS_READ_BYTES, json_text(record, "quote.text")));
	autostrings struct strings words = {0};
	strings_split(&words, start, TEXT_SPACE ".,;:!?()[]{}\"'`*/");
	for (size_t i = 0; i < COUNT(presets); i++)
		for (size_t j = 0; j < words.count; j++)
			if (text_in(words.items[j], presets[i].words))
				return presets[i].name;
	return strstr(start, "```") ? "code" : "chat";
}

static void expand_preset(struct agent_choice *choice, const cJSON *record)
{
	if (text_equal(choice->model, "auto"))
		replace(&choice->model, xstrdup(preset_for(record)));
	const char *preset = choice->model
	                         ? setting_text("models.%s.presets.%s", choice->provider, choice->model)
	                         : NULL;
	for (size_t i = 0; i < COUNT(presets); i++) {
		if (text_equal(choice->model, presets[i].name)) {
			replace(&choice->model, NULL);
			replace(&choice->effort, xstrdup(presets[i].effort));
		}
	}
	autostrings struct strings words = {0}; /* "MODEL [EFFORT]" */
	strings_split(&words, preset ? preset : "", TEXT_SPACE);
	if (words.count)
		replace(&choice->model, xstrdup(words.items[0]));
	if (words.count > 1)
		replace(&choice->effort, xstrdup(words.items[1]));
}

void agent_choose_other(struct agent_choice *choice, const cJSON *record, const struct grant *grant,
                        const char *provider, const char *model)
{
	autofree char *topic = session_topic(record);
	const char *workspace = grant->workspace;
	replace(&choice->provider, xstrdup(provider));
	replace(&choice->model,
	        model ? xstrdup(model)
	              : conversation_setting(workspace, topic, "models.%s.model", choice->provider));
	replace(&choice->effort,
	        conversation_setting(workspace, topic, "models.%s.effort", choice->provider));
	expand_preset(choice, record);
}

/* A field that is not blank, trimmed; or NULL. Caller frees. */
static char *given(const cJSON *fields, const char *key)
{
	const char *text = json_text(fields, key);
	return text_blank(text) ? NULL : text_trim(xstrdup(text));
}

struct agent_choice agent_choose(const cJSON *record, const struct grant *grant)
{
	autotask struct task task = {0};
	if (is_unattended(record))
		unattended_read_task(&task, record);
	const cJSON *own = grant->role == ROLE_OWNER ? record : NULL;
	/* Both come from one source, or a model's name could reach another provider. */
	const cJSON *source = json_get(own, "provider") || json_get(own, "model") ? own : task.fields;
	autofree char *provider = given(source, "provider"), *model = given(source, "model");
	autofree char *topic = session_topic(record);
	struct turn_command command = turn_command_read(record, grant->role);
	if (*command.consulted) {
		replace(&provider, xstrdup(command.consulted));
		replace(&model, NULL);
	}
	if (provider)
		replace(&provider, schema_provider(provider, strlen(provider)));
	else if (model && source == task.fields)
		provider = xstrdup(setting_text("models.provider"));
	else
		provider = conversation_setting(grant->workspace, topic, "models.provider");

	autofree char *approvals = conversation_setting(grant->workspace, topic, "approvals");
	bool asks =
	    text_equal(approvals, "auto") ? !sandbox_enabled() : !text_equal(approvals, "never");
	struct agent_choice choice = {
	    .approvals = asks ? "ask" : "never",
	    .isolated =
	        *command.consulted || json_true(own, "isolated") || json_true(task.fields, "isolated"),
	};
	agent_choose_other(&choice, record, grant, provider, model);
	return choice;
}

char *agent_choice_mistake(const struct agent_choice *choice)
{
	autofree char *providers = schema_providers();
	if (text_is_name(choice->provider) && text_in(choice->provider, providers))
		return NULL;
	return format("There is no provider '%.*s'. Choose one of: %s.", EXCERPT(choice->provider),
	              providers);
}

void agent_choice_free(struct agent_choice *choice)
{
	free(choice->provider);
	free(choice->model);
	free(choice->effort);
	*choice = (struct agent_choice){0};
}
