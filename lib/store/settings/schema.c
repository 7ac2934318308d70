/* Every setting and every variable. claw-settings(5) explains them. */
#include "store/settings/schema.h"

#include "base/file/directory.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"

const struct setting schema[] = {
    {"channels.enabled", SETTING_CHOICES, NULL, CHAT_CHANNELS},
    {"channels.*.owners", SETTING_IDS, "", NULL},
    {"channels.*.allow", SETTING_IDS, "", NULL},
    {"channels.*.groups", SETTING_IDS, "", NULL},
    {"channels.*.open_groups", SETTING_IDS, "", NULL},
    {"channels.*.dm_policy", SETTING_CHOICE, "pairing", "pairing allowlist open disabled"},
    {"channels.*.group_policy", SETTING_CHOICE, "allowlist", "allowlist open disabled"},
    {"channels.telegram.bot_token", SETTING_SECRET, NULL, NULL},
    {"channels.telegram.api_url", SETTING_URL, "https://api.telegram.org", NULL},
    {"channels.telegram.poll_timeout", SETTING_COUNT, "50", NULL},
    {"channels.telegram.chunk_limit", SETTING_COUNT, "4096", NULL},
    {"channels.telegram.webhook_url", SETTING_URL, NULL, NULL},
    {"channels.telegram.webhook_path", SETTING_TEXT, "telegram-webhook", NULL},
    {"channels.telegram.webhook_listen", SETTING_TEXT, "127.0.0.1:8787", NULL},
    {"channels.discord.bot_token", SETTING_SECRET, NULL, NULL},
    {"channels.discord.api_url", SETTING_URL, "https://discord.com/api/v10", NULL},
    {"channels.whatsapp.bridge_url", SETTING_URL, NULL, NULL},
    {"models.provider", SETTING_PROVIDER, "anthropic", NULL},
    {"models.*.model", SETTING_TEXT, NULL, NULL},
    {"models.*.effort", SETTING_TEXT, NULL, NULL},
    {"models.*.presets", SETTING_MAP, NULL, NULL},
    {"models.*.path", SETTING_PATH, NULL, NULL},
    {"models.*.args", SETTING_WORDS, "", NULL},
    {"models.pi.session_dir", SETTING_PATH, NULL, NULL},
    {"models.command.run", SETTING_TEXT, NULL, NULL},
    {"models.env", SETTING_MAP, NULL, NULL},
    {"models.guest_env", SETTING_MAP, NULL, NULL},
    {"models.connectors", SETTING_CHOICE, "off", "off on"},
    {"models.turn_timeout", SETTING_COUNT, "14400", NULL},
    {"models.idle_timeout", SETTING_COUNT, "900", NULL},
    {"models.idle_agents", SETTING_COUNT, "4", NULL},
    {"models.start_timeout", SETTING_COUNT, "60", NULL},
    {"models.retry_timeout", SETTING_COUNT, "45", NULL},
    {"models.parallel", SETTING_COUNT, "4", NULL},
    {"sandbox.runtime", SETTING_CHOICE, "auto", "auto bwrap podman docker container none"},
    {"sandbox.image", SETTING_TEXT, "claw-agent", NULL},
    {"approvals", SETTING_CHOICE, "auto", "auto ask never"},
    {"approval_timeout", SETTING_COUNT, "600", NULL},
    {"monitoring.heartbeat_interval", SETTING_COUNT, "3600", NULL},
    {"monitoring.active_hours", SETTING_TEXT, NULL, NULL},
    {"monitoring.daily_turns", SETTING_COUNT, "200", NULL},
    {"timezone", SETTING_ZONE, NULL, NULL},
    {"assistant_name", SETTING_TEXT, "Andy", NULL},
    {"transcribe", SETTING_TEXT, NULL, NULL},
    {"transcribe_timeout", SETTING_COUNT, "300", NULL},
    {"inject_dir", SETTING_PATH, NULL, NULL},
    {"upload_dir", SETTING_PATH, NULL, NULL},
    {"log_level", SETTING_CHOICE, "info", "debug info warn error"},
    {0},
};

const struct override overrides[] = {
    {"TELEGRAM_BOT_TOKEN", "channels.telegram.bot_token", 0},
    {"TELEGRAM_ALLOWED_USER_ID", "channels.telegram.owners", 0},
    {"TELEGRAM_DM_POLICY", "channels.telegram.dm_policy", 0},
    {"TELEGRAM_GROUP_POLICY", "channels.telegram.group_policy", 0},
    {"TELEGRAM_WHITELIST_GROUPS", "channels.telegram.groups", 0},
    {"TELEGRAM_TEXT_CHUNK_LIMIT", "channels.telegram.chunk_limit", 0},
    {"TELEGRAM_WEBHOOK_URL", "channels.telegram.webhook_url", 0},
    {"TELEGRAM_WEBHOOK_PATH", "channels.telegram.webhook_path", 0},
    {"DISCORD_BOT_TOKEN", "channels.discord.bot_token", 0},
    {"WHATSAPP_MCP_URL", "channels.whatsapp.bridge_url", 0},
    {"PI_PATH", "models.pi.path", 0},
    {"PI_SESSION_DIR", "models.pi.session_dir", 0},
    {"CONTAINER_TIMEOUT", "models.turn_timeout", 1000},
    {"CONTAINER_IMAGE", "sandbox.image", 0},
    {"ASSISTANT_NAME", "assistant_name", 0},
    {"INJECT_DIR", "inject_dir", 0},
    {"UPLOAD_DIR", "upload_dir", 0},
    {"LOG_LEVEL", "log_level", 0},
    {0},
};

void schema_providers(struct strings *names)
{
	autofree char *own_drivers = home_path("drivers");
	strings_add(names, "anthropic", "openai", "pi", "command");
	directory_list(own_drivers, names);
}

void schema_keys(const struct setting *row, struct strings *keys)
{
	const char *star = strchr(row->key, '*');
	autostrings struct strings names = {0};
	if (!star)
		strings_add(keys, row->key);
	else if (text_starts(row->key, "channels."))
		strings_split(&names, CHAT_CHANNELS, " ");
	else
		schema_providers(&names);
	for (size_t i = 0; star && i < names.count; i++)
		strings_take(
		    keys, format("%.*s%s%s", (int)(star - row->key), row->key, names.items[i], star + 1));
}
