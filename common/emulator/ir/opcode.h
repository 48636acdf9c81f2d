// An opcode cut into its name, types and modifiers. A decoder takes the modifiers that it
// understands; one that is left over makes the instruction unsupported, so none is ignored.
#pragma once

#include <stdbool.h>

#include "common/emulator/ptx/types.h"

enum { MAX_OPCODE_WORDS = 16, MAX_OPCODE_TYPES = 4 };

typedef struct {
  Name name;
  Name words[MAX_OPCODE_WORDS];
  size_t word_count;
  PtxType types[MAX_OPCODE_TYPES];
  size_t type_count;
} Opcode;

Opcode opcode_split(const char *text);

// `choices` are words with blanks between them. These give a position in that list, or -1.
int word_position(Name word, const char *choices);
int opcode_take_one_of(Opcode *opcode, const char *choices);

bool opcode_is(const Opcode *opcode, const char *choices);
bool opcode_take(Opcode *opcode, const char *choices);
