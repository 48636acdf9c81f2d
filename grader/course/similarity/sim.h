// Runs Dick Grune's SIM, which compares programs token by token and so sees through new names,
// comments and layout.
#pragma once

#include "grader/os/string_list.h"

// Installs it if it is absent and the kit can. Returns false with the cause in `error`.
bool sim_prepare(const char *kit, Text *error);
bool sim_is_installed(void);

typedef struct {
  size_t one, other; // the lower number first
  double score;      // the share of either's own code that is in the other too
} SimilarTexts;

typedef struct {
  SimilarTexts *pairs; // the caller frees them
  size_t count;
} SimReport;

// Compares each text with each other, leaving out what they have from the starter. A pair below
// `least_score` is not reported. Returns false with the cause in `error`.
bool sim_compare(SimReport *report, const StringList *texts, const char *starter,
                 double least_score, Text *error);
