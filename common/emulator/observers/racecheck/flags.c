#include "common/emulator/observers/racecheck/flags.h"

#include <string.h>

// A barrier made of a counter is used again and again, and a quick thread may arrive for the next
// round before a slow one has seen this round end. So that the slow one does not learn too much,
// odd and even rounds are told apart, as if they had neighbouring addresses.
enum { EVEN_ROUND = 1, ODD_ROUND = 2 };

static uint32_t round_of(bool is_odd) { return is_odd ? ODD_ROUND : EVEN_ROUND; }

static bool is_grid_barrier(const RaceWorker *worker, const RaceRequest *request) {
  return request->access->allocation &&
         request->access->allocation->address == worker->causes.context->launch.grid_workspace;
}

// A wait succeeds for the phase before the present one. An arrival is seen once it has happened,
// and may be the one that ended its phase.
static uint32_t mbarrier_rounds(const RaceRequest *request, uint32_t lane) {
  uint64_t state, field = (UINT64_C(1) << MBARRIER_FIELD_BITS) - 1;
  memcpy(&state, request->access->memory + request->access->deltas[lane], sizeof state);
  bool is_odd = state >> MBARRIER_PHASE_BIT;
  if (request->site->kind == SITE_LOAD) return round_of(!is_odd);
  uint64_t arrived = (state >> MBARRIER_FIELD_BITS & field) - (state & field);
  return arrived < request->access->layout->lane_count ? EVEN_ROUND | ODD_ROUND : round_of(is_odd);
}

// The rounds that a lane's access belongs to.
static uint32_t rounds_of(const RaceWorker *worker, const RaceRequest *request, uint32_t lane) {
  if (is_grid_barrier(worker, request)) return round_of(request->block->grid_arrivals % 2);
  return request->analysis->is_mbarrier ? mbarrier_rounds(request, lane) : EVEN_ROUND;
}

static uint64_t address_of(const RaceRequest *request, uint32_t lane) {
  const Access *access = request->access;
  return (access->allocation ? access->allocation->address : 0) + access->start +
         access->deltas[lane];
}

static void publish(RaceWorker *worker, const RaceRequest *request) {
  const Actor *actor = &request->access->actor;
  const Site *site = request->site;
  BlockOrder *order = &request->block->order;
  bool is_narrow = request->analysis->strength == STRENGTH_ATOMIC && site->scope == SCOPE_BLOCK;
  bool is_shared = !request->access->allocation;
  Reach reach = is_shared || is_narrow ? REACH_BLOCK : REACH_DEVICE;
  LaneMask writers = site->kind == SITE_ATOMIC ? request->access->changed : actor->lanes;

  // Shared memory keeps a thread's accesses in order, so a flag that is polled there needs no
  // fence.
  if (writers && (site_releases(site) || (is_shared && worker->analysis->polls_shared)))
    order_fence(worker->clock, order, actor->warp, writers, reach);
  EACH_BIT (lane, order_has_fenced(order) ? writers : 0) {
    uint32_t rounds = rounds_of(worker, request, lane);
    for (uint32_t odd = 0; odd <= 1; odd++)
      if (rounds & round_of(odd))
        order_release(worker->clock, order, actor_thread(actor, lane),
                      address_of(request, lane) + odd, reach);
  }
}

static void learn(RaceWorker *worker, const RaceRequest *request) {
  const Actor *actor = &request->access->actor;
  EACH_BIT (lane, actor->lanes) {
    order_acquire(worker->clock, &request->block->order, actor_thread(actor, lane),
                  address_of(request, lane) + (rounds_of(worker, request, lane) == ODD_ROUND));
  }
}

// The reader needs no fence of its own: the CUDA guide's examples have none.
void flags_pass_on(RaceWorker *worker, const RaceRequest *request) {
  const SiteAnalysis *analysis = request->analysis;
  if (request->site->kind == SITE_ATOMIC && is_grid_barrier(worker, request))
    request->block->grid_arrivals++;
  if (request->site->kind != SITE_LOAD) publish(worker, request);
  bool learns = analysis->strength == STRENGTH_ATOMIC ? analysis->is_used : analysis->decides;
  if (analysis->is_mbarrier) learns = request->site->kind == SITE_LOAD; // arriving is not waiting
  if (learns && order_has_news(worker->clock, &request->block->order)) learn(worker, request);
}
