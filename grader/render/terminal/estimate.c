#include "grader/render/terminal/estimate.h"

#include <string.h>

#include "common/base/clean_text.h"
#include "grader/render/terminal/summary.h"
#include "grader/result/findings/estimate_text.h"
#include "grader/result/result.h"

enum { TIMING_MARGIN = 4, KERNEL_MARGIN = 6 };

static void render_kernel(Text *text, const json_t *kernel) {
  Text line = {0};
  source_append_clean(&line, text_at(kernel, "name"));
  text_append(&line, ", %s", estimated_seconds_cell(kernel).text);
  if (number_at(kernel, "launches") > 1)
    text_append(&line, " in %.0f launches", number_at(kernel, "launches"));
  text_append(&line, ". %s", text_at(kernel, "explanation"));
  if (is_set_at(kernel, "is_rough"))
    text_append(&line, " This is rough: its work depends on data that the model left unfinished.");
  append_wrapped(text, KERNEL_MARGIN, text_string(&line));
  text_free(&line);
}

static void render_timing(Text *text, const json_t *timing) {
  text_append(text, "%*s%s, size %.0f: %s", TIMING_MARGIN, "", text_at(timing, "label"),
              number_at(timing, "size"), estimated_seconds_cell(timing).text);
  double percent = 100 * number_at(timing, "share");
  if (!is_set_at(timing, "is_lower_bound"))
    text_append(text, percent < 10 ? ", ~%.2g%% of the %s" : ", ~%.0f%% of the %s", percent,
                text_at(timing, "ceiling"));
  if (number_at(timing, "modelled_size") != number_at(timing, "size"))
    text_append(text, "; scaled from size %.0f", number_at(timing, "modelled_size"));
  text_append(text, "\n");
  if (strcmp(text_at(timing, "limit"), "copies") == 0)
    append_wrapped(
        text, KERNEL_MARGIN,
        "Copies take most of the time: make them fewer, from pinned memory, and let them overlap.");
  size_t index;
  const json_t *kernel;
  json_array_foreach (json_object_get(timing, "kernels"), index, kernel)
    render_kernel(text, kernel);
}

void render_estimate(Text *text, const json_t *result, const Palette *palette) {
  if (!is_set_at(result, "estimate")) return;
  const json_t *estimate = json_object_get(result, "estimate");
  const char *card = text_at(estimate, "card");
  if (is_set_at(estimate, "speedup"))
    text_append(text, "  %s, estimated", estimate_cell(result).text);
  else
    text_append(text, "  On %s %s, estimated", article_for_card(card), card);
  text_append(text, " %s(by a model%s; not measured)%s\n", palette->faint,
              is_set_at(estimate, "calibrated") ? "" : " from published figures", palette->reset);
  size_t index;
  const json_t *timing;
  json_array_foreach (json_object_get(estimate, "timings"), index, timing)
    render_timing(text, timing);
}

void render_estimate_profile(Text *text, const json_t *result, const Profile *card) {
  const json_t *timing, *timings = json_object_get(json_object_get(result, "estimate"), "timings");
  if (json_array_size(timings) == 0)
    text_append(text, "No profile of %s: it has no estimate.\n\n", text_at(result, "lab"));
  size_t index;
  json_array_foreach (timings, index, timing) {
    Estimates kernels = {0};
    text_append(text, "Profile of %s, at size %.0f", text_at(timing, "label"),
                number_at(timing, "modelled_size"));
    if (estimates_from_json(json_object_get(timing, "kernels"), &kernels))
      estimates_render_profile(text, &kernels, card);
    text_append(text, "\n");
    estimates_free(&kernels);
  }
}
