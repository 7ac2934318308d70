#include "driver/provider.h"

#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/environment.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"

const struct provider providers[] = {
    {"anthropic",
     "claude",
     "ANTHROPIC_ CLAUDE_CODE_OAUTH_TOKEN",
     ".claude",
     "CLAUDE_CONFIG_DIR",
     {{".credentials.json", .holds_tokens = true,
       .but_not = "mcpOAuth mcpOAuthClientConfig pluginSecrets"},
      {"settings.json", .only = "env model"},
      {".claude.json", .beside = true,
       .only = "hasCompletedOnboarding lastOnboardingVersion theme oauthAccount primaryApiKey "
               "customApiKeyResponses"}},
     "ENABLE_CLAUDEAI_MCP_SERVERS"},
    {"openai",
     "codex",
     "OPENAI_ CODEX_API_KEY",
     ".codex",
     "CODEX_HOME",
     {{"auth.json", .holds_tokens = true}, {.name = "config.toml"}},
     NULL},
    {"pi",
     "pi",
     "PI_ ANTHROPIC_ OPENAI_ AZURE_OPENAI_ MINIMAX_ QWEN_TOKEN_PLAN_ XIAOMI_ ZAI_ "
     "AI_GATEWAY_API_KEY "
     "ANT_LING_API_KEY BASETEN_API_KEY CEREBRAS_API_KEY DEEPSEEK_API_KEY FIREWORKS_API_KEY "
     "GEMINI_API_KEY GOOGLE_CLOUD_API_KEY GROQ_API_KEY KIMI_API_KEY META_API_KEY MISTRAL_API_KEY "
     "MOONSHOT_API_KEY NVIDIA_API_KEY OPENCODE_API_KEY OPENROUTER_API_KEY RADIUS_API_KEY "
     "TOGETHER_API_KEY TYPESAFE_API_KEY XAI_API_KEY",
     ".pi/agent",
     "PI_CODING_AGENT_DIR",
     {{"auth.json", .holds_tokens = true}, {.name = "models.json"}, {.name = "settings.json"}},
     NULL},
    {0},
};

const struct provider *provider_find(const char *name)
{
	const struct provider *provider = providers;
	while (provider->name && !text_equal(provider->name, name))
		provider++;
	return provider->name ? provider : NULL;
}

bool provider_connectors_on(void)
{
	return text_equal(setting_text("models.connectors"), "on");
}

char *provider_directory(const struct provider *provider)
{
	const char *moved = environment_of_owner(provider->directory_variable);
	autofree char *usual = format("~/%s", provider->directory);
	return path_expand(moved && *moved ? moved : usual);
}

char *provider_program(const struct provider *provider)
{
	const char *configured = setting_text("models.%s.path", provider->name);
	return program_find(configured ? configured : provider->program, environment_path());
}

char *provider_driver(const char *name)
{
	autofree char *own = home_path("drivers/%s", name);
	return file_exists(own) ? xstrdup(own) : program_path("libexec/claw/drivers/%s/driver", name);
}
