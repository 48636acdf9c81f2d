#include <math.h>

#include "common/check/check.h"
#include "nbody.h"

enum { MEMBERS = 7, FIRST_VELOCITY = 3, FLOPS_FOR_A_PAIR = 20, MOST_BODIES = 4096 };

static const double DT = 0.01;
static const StructLayout BODY = {sizeof(Body),
                                  {MEMBER(Body, x, FLOAT64), MEMBER(Body, y, FLOAT64),
                                   MEMBER(Body, z, FLOAT64), MEMBER(Body, vx, FLOAT64),
                                   MEMBER(Body, vy, FLOAT64), MEMBER(Body, vz, FLOAT64),
                                   MEMBER(Body, mass, FLOAT64)}};

static Expected after_step(size_t index, const void *context) {
  const Buffer *in = context;
  const Body *bodies = in->before, *own = &bodies[index / MEMBERS];
  double value = ((const double *)in->before)[index], magnitude = fabs(value);
  size_t axis = index % MEMBERS - FIRST_VELOCITY;
  if (axis >= 3) return (Expected){value, 0};
  for (const Body *other = bodies; other < bodies + in->count; other++) {
    double d[] = {other->x - own->x, other->y - own->y, other->z - own->z};
    double squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + SOFTENING;
    double term = DT * other->mass * d[axis] / (squared * sqrt(squared));
    value += term;
    magnitude += fabs(term);
  }
  // This sum is rounded as often as the student's.
  return (Expected){value, 2 * magnitude * rounding_bound_in(FLOAT64, in->count + 20)};
}

static void bodies_case(Trial *trial, size_t n) {
  if (!case_begin(trial, "n = %zu", n)) return;
  Buffer *in = case_structs(trial, "in", INPUT, &BODY, n, ON_DEVICE);
  Buffer *out = case_structs(trial, "out", OUTPUT, &BODY, n, ON_DEVICE);
  fill_reals(trial, in, 0.1, 1);
  if (CALL(trial, "accelerate", buffer_argument(in), buffer_argument(out), size_argument(n),
           real_argument(DT)))
    expect_each(trial, out, after_step, in);
}

static void check_small(Trial *trial) {
  for (size_t i = 0; AWKWARD_SIZES[i] < 300; i++) bodies_case(trial, AWKWARD_SIZES[i]);
}

static void check_large(Trial *trial) { bodies_case(trial, MOST_BODIES); }

static void time_step(Trial *trial) {
  Work work = {.double_flops = (double)FLOPS_FOR_A_PAIR * MOST_BODIES * MOST_BODIES};
  score_timing(trial, "one step", MOST_BODIES, time_case(trial, bodies_case, MOST_BODIES), work);
}

const LabCheck LAB_CHECK = {.tasks = {{"accelerate", check_small, check_large}}, .time = time_step};
