/* Fetches people's files: from Telegram, or from the disk of a Bot API server in local mode. */
#pragma once

#include "channel/download.h"

downloader telegram_download;
