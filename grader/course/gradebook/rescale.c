#include "grader/course/gradebook/rescale.h"

#include <math.h>

#include "grader/result/result.h"

bool is_scaled_to(const json_t *parts, const json_t *points) {
  for (Part part = 0; part < PART_COUNT; part++)
    if (number_at(json_object_get(parts, PART_NAMES[part]), "max_points") !=
        number_at(points, PART_NAMES[part]))
      return false;
  return true;
}

static double to_hundredths(double points) { return round(points * 100) / 100; }

// Stored points are rounded, but all parts except Fast count whole tasks or budgets.
static double earned_share(const json_t *result, const json_t *scored, Part part) {
  double share = number_at(scored, "points") / number_at(scored, "max_points");
  double count = (double)json_array_size(
      json_object_get(result, part == PART_EFFICIENT ? "budgets" : "tasks"));
  double exact = part == PART_FAST || count == 0 ? share : round(share * count) / count;
  bool fits = to_hundredths(exact * number_at(scored, "max_points")) == number_at(scored, "points");
  return fits ? exact : share;
}

void rescale_result(json_t *result, const json_t *points) {
  json_t *parts = json_object_get(result, "parts");
  if (!points || !is_set_at(result, "points") || is_scaled_to(parts, points)) return;
  double total = 0, most = 0;
  for (Part part = 0; part < PART_COUNT; part++) {
    json_t *scored = json_object_get(parts, PART_NAMES[part]);
    double worth = number_at(points, PART_NAMES[part]);
    if (is_set_at(scored, "points")) {
      double earned = to_hundredths(worth * earned_share(result, scored, part));
      json_object_set_new(scored, "points", json_of_number(earned));
      total += earned;
      most += worth;
    }
    json_object_set_new(scored, "max_points", json_of_number(worth));
    if (worth == 0) json_object_del(parts, PART_NAMES[part]);
  }
  json_object_set_new(result, "points", json_of_number(to_hundredths(total)));
  json_object_set_new(result, "max_points", json_of_number(to_hundredths(most)));
}
