// A result that came of an uninitialized value may yet be overwritten, as after a warm-up, or be
// left behind, as padding is. So its finding is held back until something uses it.
#pragma once

#include "common/diag/finding.h"

typedef struct {
  Finding *items; // number n is items[n - 1]; its count is of the uses not yet passed on
  size_t count;
} HeldFindings;

// Takes over the finding, and gives its number. It replaces an earlier one of the same line.
uint32_t held_add(HeldFindings *held, Finding finding);

static inline void held_use(HeldFindings *held, uint32_t number) {
  held->items[number - 1].count++;
}

// Adds those that have been used to `findings`, each with a note that says where. Returns whether
// there were any.
bool held_release(HeldFindings *held, Findings *findings, Place place, const char *note);

void held_free(HeldFindings *held);
