/* A message from a bridge, up to the intake, on an account that is linked. */
#include "../fuzz.h"

#include "channels/whatsapp/account.h"
#include "channels/whatsapp/claw-wa-recv/message.h"

void fuzz(const char *bytes, size_t length)
{
	static cJSON *account;
	if (!account)
		account_note(account = json_make("[%s, %s]", "100@s.whatsapp.net", "101@lid"));
	autojson cJSON *message = json_parse(bytes, length, NULL);
	assert(whatsapp_offer(message));
}
