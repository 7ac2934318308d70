#include "model.h"

#include "base/text/text.h"
#include "store/settings/settings.h"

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

static const char *preset_for(const char *message)
{
	autofree char *start = text_lower(xstrndup(message, WORDS_READ_BYTES));
	autostrings struct strings words = {0};
	strings_split(&words, start, TEXT_SPACE ".,;:!?()[]{}\"'`*/");
	for (size_t i = 0; i < COUNT(presets); i++)
		for (size_t j = 0; j < words.count; j++)
			if (text_in(words.items[j], presets[i].words))
				return presets[i].name;
	return strstr(start, "```") ? "code" : "chat";
}

void model_choose(cJSON *prompt, const char *provider, const char *wanted)
{
	const char *model = wanted ? wanted : setting_text("models.%s.model", provider);
	const char *effort = setting_text("models.%s.effort", provider);
	if (text_equal(model, "auto"))
		model = preset_for(json_text(prompt, "text"));

	const char *preset = model ? setting_text("models.%s.presets.%s", provider, model) : NULL;
	for (size_t i = 0; i < COUNT(presets); i++) {
		if (text_equal(model, presets[i].name)) {
			model = NULL;
			effort = presets[i].effort;
		}
	}
	autostrings struct strings words = {0}; /* "MODEL [EFFORT]" */
	strings_split(&words, preset ? preset : "", TEXT_SPACE);
	json_set_string(prompt, "model", words.count ? words.items[0] : model);
	json_set_string(prompt, "effort", words.count > 1 ? words.items[1] : effort);
}
