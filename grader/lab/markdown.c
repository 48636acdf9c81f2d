#include "grader/lab/markdown.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/os/user_text.h"

static void add_url(StringList *links, const char *url, size_t length) {
  Text path = {0};
  for (size_t i = 0; i < length && url[i] != '#' && url[i] != '?'; i++) {
    char byte = url[i];
    if (byte == '%' && isxdigit((unsigned char)url[i + 1]) && isxdigit((unsigned char)url[i + 2])) {
      byte = (char)strtol((char[]){url[i + 1], url[i + 2], '\0'}, NULL, 16);
      i += 2;
    }
    text_append_bytes(&path, &byte, 1);
  }
  while (path.length > 0 && path.bytes[path.length - 1] == ' ') path.bytes[--path.length] = '\0';
  list_add(links, text_string(&path));
  text_free(&path);
}

static void add_links(const char *page, StringList *links) {
  static const struct {
    const char *opening, *ends;
  } FORMS[] = {{"](", ")\"\n"},    {"](<", ">\n"},   {"]: ", " \n"},
               {"src=\"", "\"\n"}, {"src='", "'\n"}, {"href=\"", "\"\n"}};
  for (size_t i = 0; i < COUNT_OF(FORMS); i++)
    for (const char *at = page; (at = strstr(at, FORMS[i].opening));) {
      at += strlen(FORMS[i].opening);
      add_url(links, at, strcspn(at, FORMS[i].ends));
    }
}

static void add_words(const char *page, StringList *words) {
  for (const char *at = page; *at;) {
    size_t length = strcspn(at, " \t\n`'\"*()[]<>|,;:!?="), kept = length;
    while (kept > 0 && at[kept - 1] == '.') kept--; // the end of a sentence
    if (memchr(at, '.', kept) || starts_with(at, "Makefile"))
      list_add_format(words, "%.*s", (int)kept, at);
    at += length ? length : 1;
  }
}

void read_markdown_references(const char *path, StringList *links, StringList *words) {
  enum { MAX_BYTES = 16 << 20 };
  Text page = {0}, error = {0};
  read_user_text(path, MAX_BYTES, &page, &error);
  add_links(text_string(&page), links);
  add_words(text_string(&page), words);
  text_free(&error);
  text_free(&page);
}
