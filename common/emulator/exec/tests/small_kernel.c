#include "common/emulator/exec/tests/small_kernel.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { INSTRUCTION_LIMIT = 200000 };

static const char kernel_format[] =
    ".version 8.0 .target sm_80 .address_size 64 .file 1 \"lab.cu\" %s\n"
    ".entry k(.param .u64 buffer) { .reg .b32 %%t, %%b, %%r<9>; .reg .b64 %%base, %%at, %%rd<9>; "
    ".reg .pred %%p, %%q;\n"
    ".loc 1 1 1 mov.u32 %%t, %%tid.x; mov.u32 %%b, %%ctaid.x; ld.param.u64 %%base, [buffer];\n"
    "mad.wide.u32 %%at, %%t, 4, %%base; .loc 1 7 1 %s }";

LaunchRig rig;
LaunchResult result;
uint32_t *buffer;

int forget_last_run(void **state) {
  (void)state;
  rig_free(&rig);
  text_free(&result.output);
  rig = (LaunchRig){0};
  return 0;
}

Launch load_kernel(const char *declarations, const char *body, Launch launch) {
  forget_last_run(NULL);
  char *ptx = format_string(kernel_format, declarations, body);
  rig = rig_load(ptx, strlen(ptx));
  free(ptx);
  launch.kernel = rig.module ? module_kernel(rig.module, "k", &rig.error) : NULL;
  assert_string_equal(text_string(&rig.error), "");
  Allocation *allocation =
      address_space_allocate(rig.memory, ALLOCATION_DEVICE, BUFFER_WORDS * sizeof *buffer, NULL);
  buffer = (uint32_t *)allocation->bytes;
  launch.parameters = &allocation->address;
  launch.memory = rig.memory;
  if (!launch.instruction_limit) launch.instruction_limit = INSTRUCTION_LIMIT;
  return launch;
}

void run_with(const char *declarations, const char *body, Launch launch) {
  launch = load_kernel(declarations, body, launch);
  result = launch_run(&launch);
}

Launch shape(uint32_t blocks, uint32_t threads) {
  return (Launch){.grid = {blocks, 1, 1}, .block = {threads, 1, 1}};
}

void run_cleanly(const char *declarations, const char *body, Launch launch) {
  run_with(declarations, body, launch);
  assert_string_equal(result.fault.message, "");
}
