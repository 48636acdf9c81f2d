#include "common/emulator/ir/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/diag/student_code.h"

static uint32_t intern_line(KernelAnalysis *analysis, Place place) {
  for (size_t i = analysis->line_count; i-- > 0;)
    if (place_equals(analysis->lines[i], place)) return (uint32_t)i;
  *APPEND(analysis->lines, analysis->line_count) = place;
  return (uint32_t)analysis->line_count - 1;
}

// Code that the compiler made for several lines at once has line 0, and goes to the line before it.
static void find_lines(KernelAnalysis *analysis) {
  const Kernel *kernel = analysis->kernel;
  Place place = student_place(kernel->location);
  if (!place.file) place.file = (char *)"";
  analysis->is_library = place.line && !is_student_file(place.file);
  for (size_t i = 0; i < kernel->site_count; i++) {
    if (i && kernel->sites[i].location == kernel->sites[i - 1].location) {
      analysis->sites[i].line = analysis->sites[i - 1].line;
      continue;
    }
    Place own = student_place(kernel->sites[i].location);
    if (own.line) place = own;
    analysis->sites[i].line = intern_line(analysis, place);
  }
}

static bool reads_memory(const Site *site) {
  return site->kind == SITE_LOAD || site->kind == SITE_ATOMIC;
}

static Strength strength_of(const Site *site) {
  if (site->kind == SITE_ATOMIC || site->ordering > ORDER_VOLATILE) return STRENGTH_ATOMIC;
  bool bypasses_cache = !starts_with(site->opcode, "cp.") &&
                        (strstr(site->opcode, ".cg.") || strstr(site->opcode, ".cv.") ||
                         strstr(site->opcode, ".wt."));
  return site->ordering == ORDER_VOLATILE || bypasses_cache ? STRENGTH_VOLATILE : STRENGTH_PLAIN;
}

static Propagation propagation_of(const char *opcode) {
  bool converts_integers =
      starts_with(opcode, "cvt.") && !strstr(opcode, ".f") && !strstr(opcode, ".bf");
  if (converts_integers || starts_with(opcode, "mov.") || starts_with(opcode, "prmt.") ||
      starts_with(opcode, "bfi.") || starts_with(opcode, "bfe.") || starts_with(opcode, "shr.u"))
    return PROPAGATION_COPIES;
  if (starts_with(opcode, "redux.")) return PROPAGATION_POOLS;
  bool is_logic = strcmp(opcode, "and.pred") == 0 || strcmp(opcode, "or.pred") == 0;
  return is_logic ? PROPAGATION_MASKS : PROPAGATION_COMPUTES;
}

static Bitwise bitwise_of(const Site *site) {
  static const struct {
    const char *name;
    Bitwise bitwise;
  } NAMES[] = {{"and.b", BITWISE_AND},        {"or.b", BITWISE_OR},
               {"xor.b", BITWISE_XOR},        {"not.b", BITWISE_XOR},
               {"shl.b", BITWISE_SHIFT_LEFT}, {"shr.u", BITWISE_SHIFT_RIGHT}};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    const char *at = strstr(site->opcode, NAMES[i].name);
    if (at && (at == site->opcode || (site->kind == SITE_ATOMIC && at[-1] == '.')))
      return NAMES[i].bitwise;
  }
  return BITWISE_NONE;
}

// What a register's value goes on to affect.
enum {
  FEEDS_ANYTHING = 1,
  FEEDS_BRANCH = 2,
  FEEDS_LOOP = 4,
  FEEDS_SWAP = 8,
  FEEDS_RELAY = 16, // it is handed on as a flag would be, through a call or shared memory
  FEEDS_CALLEE = 32,
  FEEDS_SPIN = 64,
};

static bool jumps(const Site *site) {
  return site->flow == FLOW_BRANCH && starts_with(site->opcode, "bra");
}

// Marks the branches that repeat a loop or leave it. A loop is a backward jump and all it spans.
static void mark_loop_branches(const Kernel *kernel, uint8_t *feeds) {
  for (const Site *end = kernel->sites; end < kernel->sites + kernel->site_count; end++) {
    if (!jumps(end) || end->target > end->index) continue;
    for (const Site *site = &kernel->sites[end->target]; site <= end; site++) {
      if (site->flow != FLOW_BRANCH || site->guard == NO_REGISTER) continue;
      const Site *otherwise = site < end && site[1].guard == NO_REGISTER ? site + 1 : site;
      bool stays = jumps(site) && site->target > end->target && site->target <= end->index;
      if (jumps(otherwise) && (otherwise->target <= end->target || otherwise->target > end->index))
        stays = false;
      if (!stays) feeds[site->guard] |= FEEDS_LOOP;
    }
  }
}

// Whether the loop that `end` closes does nothing but load, compare and branch.
static bool is_idle_loop(const Kernel *kernel, const Site *end) {
  static const char *const NAMES[] = {"ld.", "setp.", "bra", "mov.", "not.", "and.", "nanosleep"};
  for (const Site *site = &kernel->sites[end->target]; site < end; site++) {
    size_t i = 0;
    while (i < COUNT_OF(NAMES) && !starts_with(site->opcode, NAMES[i])) i++;
    if (i == COUNT_OF(NAMES)) return false;
    // Following a list gets somewhere.
    for (const Site *user = &kernel->sites[end->target]; site->output_count && user < end; user++)
      if (user->address_register == site->outputs[0]) return false;
  }
  return true;
}

// The compiler may have moved the test out of such a loop, so the branches into it count too.
static void mark_spin_branches(const Kernel *kernel, uint8_t *feeds) {
  for (const Site *end = kernel->sites; end < kernel->sites + kernel->site_count; end++) {
    if (!jumps(end) || end->target > end->index || !is_idle_loop(kernel, end)) continue;
    for (const Site *site = kernel->sites; site <= end; site++) {
      bool is_inside = site->index + 1 >= end->target;
      if (jumps(site) && (is_inside || site->target == end->target))
        feeds[site->guard] |= site->guard == NO_REGISTER ? 0 : FEEDS_SPIN;
    }
  }
}

static bool mark(uint8_t *feeds, uint32_t reg, uint8_t marks) {
  if (reg == NO_REGISTER || (feeds[reg] & marks) == marks) return false;
  feeds[reg] |= marks;
  return true;
}

static uint8_t outputs_feed(const Site *site, const uint8_t *feeds) {
  uint8_t marks = 0;
  for (uint32_t i = 0; i < site->output_count; i++)
    if (site->outputs[i] != NO_REGISTER) marks |= feeds[site->outputs[i]];
  return marks;
}

static bool relays(const Site *site) {
  return site->flow == FLOW_CALL ||
         (site->kind == SITE_STORE && (site->space == SPACE_SHARED || site->space == SPACE_LOCAL));
}

static bool is_arithmetic(const Site *site) {
  static const char *const NAMES[] = {"add.", "sub.", "mul.", "mad.", "fma.", "min.", "max."};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (starts_with(site->opcode, NAMES[i])) return true;
  return false;
}

static bool may_drop_bits(const Site *site) {
  bool keeps_all =
      is_arithmetic(site) || site->flops > 0 || starts_with(site->opcode, "setp.") ||
      (starts_with(site->opcode, "cvt.") && propagation_of(site->opcode) == PROPAGATION_COMPUTES);
  return site->flow == FLOW_COMPUTE && !keeps_all;
}

// PTX assigns most registers once, so the order of instructions can be ignored.
static uint8_t *trace_uses(const Kernel *kernel) {
  uint8_t *feeds = allocate(kernel->register_count, 1);
  mark_loop_branches(kernel, feeds);
  mark_spin_branches(kernel, feeds);
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = kernel->site_count; i-- > 0;) {
      const Site *site = &kernel->sites[i];
      uint8_t marks = FEEDS_ANYTHING | (reads_memory(site) ? 0 : outputs_feed(site, feeds));
      if (site->kind == SITE_ATOMIC && strstr(site->opcode, ".cas.")) marks |= FEEDS_SWAP;
      if (relays(site)) marks |= FEEDS_RELAY;
      if (starts_with(site->opcode, "call")) marks |= FEEDS_CALLEE;
      if (is_arithmetic(site)) marks &= (uint8_t)~FEEDS_RELAY;
      for (uint32_t input = 0; input < site->input_count; input++)
        changed |= mark(feeds, site->inputs[input], marks);
      changed |= mark(feeds, site->guard, FEEDS_ANYTHING | FEEDS_BRANCH);
      changed |= mark(feeds, site->address_register, FEEDS_ANYTHING);
    }
  }
  return feeds;
}

// Later sites have been dealt with.
static uint32_t find_last_alike(const KernelAnalysis *analysis, const Site *site) {
  const Kernel *kernel = analysis->kernel;
  for (size_t i = site->index + 1; i < kernel->site_count; i++)
    if (kernel->sites[i].kind == SITE_ATOMIC && strcmp(kernel->sites[i].opcode, site->opcode) == 0)
      return analysis->sites[i].last_alike;
  return site->index;
}

static void find_uses(KernelAnalysis *analysis) {
  const Kernel *kernel = analysis->kernel;
  uint8_t *feeds = trace_uses(kernel);
  bool atomic_follows = false;
  for (size_t i = kernel->site_count; i-- > 0;) {
    const Site *site = &kernel->sites[i];
    SiteAnalysis *about = &analysis->sites[i];
    if (!reads_memory(site)) continue;
    uint8_t marks = outputs_feed(site, feeds);
    about->is_used = marks;
    bool is_relayed =
        marks & FEEDS_RELAY && about->strength != STRENGTH_PLAIN && site->space != SPACE_SHARED;
    about->decides = marks & FEEDS_BRANCH || is_relayed;
    about->polls = marks & FEEDS_LOOP && about->strength != STRENGTH_PLAIN;
    about->spins = marks & FEEDS_SPIN && about->strength == STRENGTH_PLAIN;
    about->is_callee = marks & FEEDS_CALLEE;
    analysis->spins |= about->spins;
    analysis->takes_locks |= about->polls && site->kind == SITE_ATOMIC;
    about->is_a_peek = site->kind == SITE_LOAD && atomic_follows && about->decides;
    about->is_a_guess = site->kind == SITE_LOAD && marks & FEEDS_SWAP;
    if (site->kind == SITE_ATOMIC) about->last_alike = find_last_alike(analysis, site);
    // Hardware has one atomic that merges lanes: counting, as in `atomicAdd(&bins[i], 1);`.
    if (site->kind == SITE_ATOMIC)
      about->merges_lanes =
          !marks && site->inputs[0] == NO_REGISTER && ends_with(site->opcode, ".add.u32");
    atomic_follows |= site->kind == SITE_ATOMIC;
  }
  free(feeds);
}

static bool is_tested_first(const KernelAnalysis *analysis, const Site *store) {
  uint32_t branches = 0;
  for (uint32_t i = store->index; i-- > 0 && branches <= 1;) {
    const Site *site = &analysis->kernel->sites[i];
    if (site->kind == SITE_BARRIER) break;
    branches += site->flow == FLOW_BRANCH;
    if (site->kind == SITE_LOAD && site->address_register == store->address_register &&
        analysis->sites[site->index].decides)
      return branches == 1;
  }
  return false;
}

static bool updates(const Kernel *kernel, const Site *store) {
  enum { SITES_LOOKED_BACK = 256 };
  for (uint32_t i = store->index; i-- > 0 && store->index - i < SITES_LOOKED_BACK;) {
    const Site *site = &kernel->sites[i];
    if (site->kind == SITE_LOAD && sites_share_address(site, store)) return true;
  }
  return false;
}

bool site_leads_to(const Kernel *kernel, const Site *from, const Site *to) {
  bool *is_reached = allocate(kernel->site_count + 1, sizeof *is_reached);
  is_reached[from->index] = true;
  for (uint32_t i = from->index; i < to->index; i++) {
    const Site *site = &kernel->sites[i];
    if (!is_reached[i]) continue;
    if (jumps(site)) is_reached[site->target] = true;
    bool leaves =
        jumps(site) || starts_with(site->opcode, "ret") || starts_with(site->opcode, "exit");
    if (!leaves || site->guard != NO_REGISTER) is_reached[i + 1] = true;
  }
  bool leads = is_reached[to->index];
  free(is_reached);
  return leads;
}

// The compiler peels the first test off a polling loop, and stores printf's arguments one by one:
// what holds for one instruction then holds for its line.
static void spread_over_lines(KernelAnalysis *analysis) {
  const Kernel *kernel = analysis->kernel;
  bool *polls = allocate(analysis->line_count, 1), *calls = allocate(analysis->line_count, 1);
  for (size_t i = 0; i < kernel->site_count; i++) {
    polls[analysis->sites[i].line] |= analysis->sites[i].polls;
    calls[analysis->sites[i].line] |= kernel->sites[i].flow == FLOW_CALL;
  }
  for (size_t i = 0; i < kernel->site_count; i++) {
    const Site *site = &kernel->sites[i];
    SiteAnalysis *about = &analysis->sites[i];
    about->polls |= polls[about->line] && about->decides && about->strength != STRENGTH_PLAIN;
    about->leads_to_call =
        calls[about->line] && site->kind == SITE_STORE && site->space == SPACE_LOCAL;
    analysis->polls_shared |= about->polls && site->space != SPACE_GLOBAL;
  }
  free(polls);
  free(calls);
}

KernelAnalysis *analyze_kernel(const Kernel *kernel) {
  KernelAnalysis *analysis = allocate(1, sizeof *analysis);
  analysis->kernel = kernel;
  analysis->sites = allocate(kernel->site_count, sizeof *analysis->sites);
  for (size_t i = 0; i < kernel->site_count; i++) {
    const Site *site = &kernel->sites[i];
    analysis->sites[i].strength = strength_of(site);
    analysis->sites[i].merges_lanes = true;
    analysis->sites[i].is_mbarrier = strstr(site->opcode, "mbarrier.") && site->element_bytes == 8;
    analysis->sites[i].starts_copy = site->kind == SITE_STORE && site->space == SPACE_SHARED &&
                                     starts_with(site->opcode, "cp.async.c");
    analysis->sites[i].hands_over_copies = starts_with(site->opcode, "cp.async.mbarrier.");
    analysis->sites[i].propagation = propagation_of(site->opcode);
    analysis->sites[i].bitwise = bitwise_of(site);
    analysis->sites[i].bits = ends_with(site->opcode, "64")   ? 64
                              : ends_with(site->opcode, "16") ? 16
                                                              : 32;
    analysis->sites[i].updates = site->kind == SITE_STORE && updates(kernel, site);
    analysis->has_fence |= site->kind == SITE_FENCE || site->ordering >= ORDER_ACQUIRE;
    analysis->sites[i].may_drop_bits = may_drop_bits(site);
    analysis->sites[i].overwrites = site->kind == SITE_ATOMIC && strstr(site->opcode, ".exch.");
    analysis->fences_device |=
        (site->kind == SITE_FENCE || site_releases(site)) && site->scope != SCOPE_BLOCK;
  }
  find_lines(analysis);
  find_uses(analysis);
  spread_over_lines(analysis);
  for (const Site *site = kernel->sites; site < kernel->sites + kernel->site_count; site++)
    if (site->kind == SITE_STORE && site->element_count == 1)
      analysis->sites[site->index].is_tested_first = is_tested_first(analysis, site);
  return analysis;
}

void analysis_free(KernelAnalysis *analysis) {
  free(analysis->sites);
  free(analysis->lines);
  free(analysis);
}
