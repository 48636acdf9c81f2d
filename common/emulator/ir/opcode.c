#include "common/emulator/ir/opcode.h"

#include <string.h>

Opcode opcode_split(const char *text) {
  Opcode opcode = {.name = {text, strcspn(text, ".")}};
  for (const char *at = text + opcode.name.length; *at;) {
    Name word = {at + 1, strcspn(at + 1, ".")};
    // With no room for more, the last word is all the rest, which no decoder will take.
    if (opcode.word_count == MAX_OPCODE_WORDS - 1) word = name_of(at);
    PtxType type = type_named(word);
    if (type && opcode.type_count < MAX_OPCODE_TYPES)
      opcode.types[opcode.type_count++] = type;
    else
      opcode.words[opcode.word_count++] = word;
    at = word.start + word.length;
  }
  return opcode;
}

int word_position(Name word, const char *choices) {
  for (int position = 0; *choices; position++) {
    size_t length = 0;
    while (choices[length] && choices[length] != ' ') length++;
    if (length == word.length && memcmp(choices, word.start, length) == 0) return position;
    choices += length + (choices[length] == ' ');
  }
  return -1;
}

int opcode_take_one_of(Opcode *opcode, const char *choices) {
  for (size_t i = 0; i < opcode->word_count; i++) {
    int position = word_position(opcode->words[i], choices);
    if (position < 0) continue;
    memmove(&opcode->words[i], &opcode->words[i + 1], (--opcode->word_count - i) * sizeof(Name));
    return position;
  }
  return -1;
}

bool opcode_is(const Opcode *opcode, const char *choices) {
  return word_position(opcode->name, choices) >= 0;
}

bool opcode_take(Opcode *opcode, const char *choices) {
  return opcode_take_one_of(opcode, choices) >= 0;
}
