#include <inttypes.h>

#include "common/emulator/observers/initcheck/state.h"
#include "common/emulator/observers/shared/causes.h"
#include "common/emulator/observers/shared/wording.h"

static const char *remedy_for(const Origin *origin, const Buffer *buffer) {
  if (origin->is_shared)
    return "Shared memory starts with junk in every block. Write each element before it is read, "
           "those past the end of the data too, and call __syncthreads() in between.";
  if (!origin->is_suspect && buffer && !buffer->name)
    return "cudaMalloc does not clear memory. Fill all of it first with cudaMemset or cudaMemcpy, "
           "whose sizes are in bytes: n * sizeof(element).";
  return "cudaMalloc does not clear memory. Fill it first with cudaMemset or cudaMemcpy, or assign "
         "to the element rather than adding to it.";
}

static void say_origin_thread(Text *text, const Watch *watch, const Origin *origin,
                              const Actor *user) {
  const WatchedBlock *block = user->block;
  say_thread_of_block(text, watch, origin->thread, block->order.index);
}

// NULL for shared memory.
static const Buffer *buffer_of_origin(const Watch *watch, const Origin *origin) {
  return origin->is_shared ? NULL : buffers_find(&watch->checks->buffers, origin->address);
}

// Returns the array that the element is in, for object_finish.
static Object say_origin_element(Text *text, const Watch *watch, const Origin *origin) {
  const Buffer *buffer = buffer_of_origin(watch, origin);
  const Variable *variable = origin->is_shared ? watch->site_states[origin->site]->variable : NULL;
  int64_t offset = (int64_t)(origin->address - (buffer ? buffer->base : 0));
  Object object = object_of_request(watch, buffer, variable, &watch->sites[origin->site], &offset);
  say_element(text, &object, offset);
  return object;
}

static Finding *report_load(Watch *watch, const Origin *origin, CauseKey key, Text *message,
                            uint32_t lane) {
  text_append(message, " %s ", access_verb(key.site));
  Object object = say_origin_element(message, watch, origin);
  text_append(message, ", which has not been given a value");
  Finding *finding = causes_add(watch, key, NULL, lane, message);
  finding_set_remedy(finding, "%s", remedy_for(origin, buffer_of_origin(watch, origin)));
  object_finish(&object, finding);
  return finding;
}

static Finding *report_shuffle(Watch *watch, const Origin *origin, CauseKey key, Text *message,
                               uint32_t lane) {
  text_append(message, " shuffles a value from lane %" PRIu64 ", which takes no part in the call",
              origin->address);
  Finding *finding = causes_add(watch, key, NULL, lane, message);
  finding_set_remedy(finding, "A lane that has returned, or is not in the mask, has no value to "
                              "give. Keep the whole warp running, and let lanes without data "
                              "contribute a neutral value such as 0.");
  return finding;
}

static void report_early_use(Watch *watch, const Origin *origin, const Actor *user, uint32_t lane) {
  CauseKey key = {
      .kind = FINDING_RACE, .site = &watch->sites[origin->site], .other_site = user->site};
  if (causes_repeat(watch, key, lane)) return;
  Text message = {0};
  say_origin_thread(&message, watch, origin, user);
  text_append(&message, " starts a copy to ");
  Object object = say_origin_element(&message, watch, origin);
  text_append(&message, ", and has not waited for it, but the value is used at " OTHER_PLACE);
  Finding *finding = causes_add(watch, key, NULL, lane, &message);
  finding_set_remedy(finding,
                     "__syncthreads() does not wait for an asynchronous copy. Each thread must "
                     "first commit its copies and wait for them, as with __pipeline_commit() and "
                     "__pipeline_wait_prior(0).");
  object_finish(&object, finding);
}

// Only a result is sure to matter: the compiler may branch on an unset variable to no effect.
static void report_variable(Watch *watch, const Origin *origin, const Actor *user, uint32_t lane) {
  bool is_scratch = user->site->space == SPACE_LOCAL || user->site->space == SPACE_SHARED;
  if (user->site->kind != SITE_ATOMIC && (user->site->kind != SITE_STORE || is_scratch)) return;
  const Site *site = origin->site ? &watch->sites[origin->site] : user->site;
  CauseKey key = {.kind = FINDING_UNINITIALIZED, .site = site};
  if (causes_repeat(watch, key, lane)) return;
  Text message = {0};
  text_append(&message, "this line uses a variable that ");
  say_origin_thread(&message, watch, origin, user);
  text_append(&message, " has not given a value");
  finding_set_remedy(causes_add(watch, key, NULL, lane, &message),
                     "A local variable starts with junk. Give it a value where it is declared, as "
                     "in `float sum = 0;`, for the sake of threads with no data too.");
}

static void report_read(Watch *watch, const Origin *origin, const Actor *user, uint32_t lane) {
  const Site *site = &watch->sites[origin->site];
  bool is_shuffle = site->flow == FLOW_SHUFFLE;
  CauseKey key = {.kind = is_shuffle ? FINDING_BARRIER : FINDING_UNINITIALIZED, .site = site};
  if (causes_repeat(watch, key, lane)) return;

  Text message = {0};
  say_origin_thread(&message, watch, origin, user);
  Finding *finding = is_shuffle ? report_shuffle(watch, origin, key, &message, lane)
                                : report_load(watch, origin, key, &message, lane);
  if (watch_line(watch, user->site) != watch_line(watch, site))
    finding_add_note(finding, watch_place(watch, user->site), "the value is used here");
}

void junk_report(Watch *watch, const Origin *origin, const Actor *user, uint32_t lane) {
  // A library's kernel knows what it leaves unwritten. Only its input can be the caller's mistake.
  if (watch->analysis->is_library && origin->is_shared) return;
  if (origin->is_variable)
    report_variable(watch, origin, user, lane);
  else if (watch->analysis->sites[origin->site].starts_copy)
    report_early_use(watch, origin, user, lane);
  else
    report_read(watch, origin, user, lane);
}
