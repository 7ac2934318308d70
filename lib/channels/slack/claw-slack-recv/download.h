/* Downloads a file with the bot's token, which goes only to channels.slack.files_url. */
#pragma once

#include "channel/download.h"

downloader slack_download;
