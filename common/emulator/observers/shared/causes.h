// The findings of one launch. A mistake repeats for every thread, so it is put into words once.
#pragma once

#include "common/emulator/observers/watch.h"

typedef struct {
  FindingKind kind;
  bool is_warning;
  const Site *site, *other_site; // the second may be NULL

  // Or NULL. The warning becomes an error unless this store writes one value throughout the launch.
  const Site *mark;
} CauseKey;

// If this cause is known, counts it and returns true. A lane counts once for each request, however
// many words it touches.
bool causes_repeat(Watch *watch, CauseKey key, uint32_t lane);

// Adds a cause, and gives its finding for a remedy and notes. `actor`, if not NULL, is at key.site
// and helps to find the student's line when that site is in a library's function.
Finding *causes_add(Watch *watch, CauseKey key, const Actor *actor, uint32_t lane, Text *message);

// Hands the findings over, without those that merely follow from another.
void causes_deliver(Watch *watch);
