// Text files as people save them. ICU tells their encoding.
#pragma once

#include "common/base/text.h"

// Each appends the text as UTF-8 with LF line ends and no byte order mark. On failure, `error` says
// what is wrong with the file but not its name.

// For sources and settings, where a wrong guess can only garble a comment. Fails if it is not text.
bool decode_user_text(const char *bytes, size_t count, Text *text);
bool read_user_text(const char *path, size_t max_bytes, Text *text, Text *error);
bool is_unicode(const char *bytes, size_t count);

// For people's names, where it would not do. Fails, too, if ICU is unsure.
bool read_user_names(const char *path, size_t max_bytes, Text *text, Text *error);

// Settles the encoding of names that are not Unicode, in such files and in decode_user_name.
// Returns false if iconv does not know it.
bool set_encoding_of_names(const char *encoding);
bool decode_user_name(const char *bytes, Text *text);
