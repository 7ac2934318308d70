/* Downloads an attachment, renewing its signed URL if need be: one lasts about a day. */
#pragma once

#include "channel/download.h"

downloader discord_download;
