/* shelf - the former names of what the spider reads. */
#pragma once

#include "store/cookies.h"
#include "store/secrets.h"

#define shelf_cookies cookies_get
#define shelf_secrets secrets_get
#define shelf_has_secrets secrets_any
