#include "grader/course/intake/folder_names.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "grader/course/intake/names.h"

static const char SEPARATORS[] = "-_ .", DIGITS[] = "0123456789";
static const char TITLE_WORDS[] = "lab hw homework assignment exercise project pa mp";
static const char GENERIC_WORDS[] =
    "labs src source sources code include solution solutions submission submissions handin handins "
    "work final old new backup copy version v try attempt part task question problem build bin "
    "files folder untitled archive download downloads upload repos students class course cuda "
    "gpulab late section sections monday tuesday wednesday thursday friday saturday sunday my";

#define YEAR "20[0-9]{2}"
#define MONTH_OR_DAY "[0-3]?[0-9]"
#define TIME "([-_ T.][0-9]{1,6}){0,3}"
#define DATE                                                                                       \
  "(" YEAR "[-_.]" MONTH_OR_DAY "[-_.]" MONTH_OR_DAY "|" MONTH_OR_DAY "[-_.]" MONTH_OR_DAY         \
  "[-_.]" YEAR "|" YEAR "[01][0-9][0-3][0-9][-_T][0-9]{4,6})"

// Where the pattern starts to match, or -1.
static int find_pattern(const char *pattern, const char *text) {
  regex_t compiled;
  regmatch_t match;
  if (!strstr(text, "20") || regcomp(&compiled, pattern, REG_EXTENDED) != 0) return -1;
  int start = regexec(&compiled, text, 1, &match, 0) == 0 ? match.rm_so : -1;
  regfree(&compiled);
  return start;
}

bool starts_with_date(const char *text) { return find_pattern("^" DATE "([^0-9]|$)", text) == 0; }

size_t undated_length(const char *name) {
  int start = find_pattern("[-_ ]" DATE TIME "$", name);
  return start > 0 ? (size_t)start : strlen(name);
}

static bool is_lab_word(const Catalog *kit, const char *word) {
  bool is_labs = false;
  for (size_t i = 0; i < kit->count && !is_labs; i++) {
    char *words = name_sorted(kit->labs[i].name);
    is_labs = is_one_of(word, words);
    free(words);
  }
  return is_labs;
}

// The word without a small number at its end: "lab" for "Lab03". A longer one makes it a login.
static char *without_number(const char *word, size_t length) {
  size_t letters = length;
  while (letters > 0 && length - letters < 2 && strchr(DIGITS, word[letters - 1])) letters--;
  return format_string("%.*s", (int)letters, word);
}

bool is_generic_name(const Catalog *kit, const char *name) {
  StringList words = name_words(name);
  size_t generic = 0, neutral = 0;
  for (size_t i = 0; i < words.count; i++) {
    char *word = without_number(words.items[i], strlen(words.items[i]));
    if (is_all_digits(words.items[i]) || strlen(words.items[i]) == 1)
      neutral++;
    else
      generic +=
          is_one_of(word, GENERIC_WORDS) || is_one_of(word, TITLE_WORDS) || is_lab_word(kit, word);
    free(word);
  }
  bool is_generic = generic + neutral == words.count && (generic > 0 || starts_with_date(name));
  list_free(&words);
  return is_generic;
}

size_t title_length(const Catalog *kit, const char *name) {
  size_t title = 0, at = 0;
  bool has_title_word = false;
  for (bool goes_on = true; goes_on && name[at];) {
    size_t length = strcspn(name + at, SEPARATORS);
    char *word = without_number(name + at, length);
    bool is_numbered = strlen(word) < length, is_labs = *word && is_lab_word(kit, word);
    bool is_title_word = *word && is_one_of(word, TITLE_WORDS);
    goes_on = !*word || is_labs || is_title_word;
    has_title_word |= is_title_word;
    at += length + strspn(name + at + length, SEPARATORS);
    // "Pa" alone may be a given name, and "03" a student's number.
    if (goes_on && (is_labs || (has_title_word && is_numbered))) title = at;
    free(word);
  }
  return title;
}

size_t shared_title_length(const StringList *names) {
  if (names->count < 2) return 0;
  const char *first = names->items[0];
  size_t shared = strlen(first), words = 0;
  for (size_t i = 1; i < names->count; i++)
    while (strncmp(first, names->items[i], shared) != 0) shared--;
  while (shared > 0 && !strchr("-_", first[shared - 1])) shared--;
  for (size_t i = 0; i < shared; i++) words += strchr(SEPARATORS, first[i]) != NULL;
  // Two people may well share a first name.
  return names->count > 2 || words > 1 ? shared : 0;
}
