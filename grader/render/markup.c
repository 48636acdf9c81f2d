#include "grader/render/markup.h"

#include <string.h>

void append_markup_text(Text *text, const char *string) {
  for (const char *at = string; *at; at++) {
    bool is_no_character = starts_with(at, "\xef\xbf\xbe") || starts_with(at, "\xef\xbf\xbf");
    if (is_no_character) at += 2;
    if (is_no_character || ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t'))
      text_append(text, "?");
    else if (strchr("&<>\"'", *at))
      text_append(text, "&#%d;", *at);
    else
      text_append_bytes(text, at, 1);
  }
}
