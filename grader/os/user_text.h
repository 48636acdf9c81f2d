// Text files as people save them.
#pragma once

#include "common/base/text.h"

// Appends the text as UTF-8 with LF line ends and no byte order mark. It may have been UTF-8,
// UTF-16, UTF-32, GBK or Windows-1252, with any line ends. Fails if it is not text at all.
bool decode_user_text(const char *bytes, size_t count, Text *text);

// The same for a file. On failure, `error` says what is wrong with it but not its name.
bool read_user_text(const char *path, size_t max_bytes, Text *text, Text *error);
