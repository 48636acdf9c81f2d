// Records what a real GPU makes of every form, for the differential test.
//
//     record_forms ptx > forms.ptx && ptxas -arch=sm_90 forms.ptx -o forms.cubin
//     record_forms run forms.cubin > results.bin        (on the GPU's machine)
//     record_forms summarize < results.bin > recorded_forms.txt
//
// Keep results.bin while you work: given it, differential_test shows the cases that differ.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "common/emulator/exec/tests/forms.h"

static void *driver_function(const char *name) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *function = driver ? dlsym(driver, name) : NULL;
  if (function) return function;
  fprintf(stderr, "record_forms: %s\n", dlerror());
  exit(EXIT_FAULT);
}

static void check(const char *name, int status) {
  if (!status) return;
  fprintf(stderr, "record_forms: %s failed with error %d\n", name, status);
  exit(EXIT_FAULT);
}

// Calls the driver API without its header. `types` are the parameters' types, in parentheses.
#define DRIVER(name, types, ...)                                                                   \
  check(#name, ((int(*) types)driver_function(#name))(__VA_ARGS__)) // NOLINT

static uint64_t inputs[FORM_CASES][FORM_INPUTS], results[FORM_CASES];

static void run_on_gpu(const Form *forms, size_t count, const char *cubin) {
  void *context, *module, *kernel;
  uint64_t device_inputs, device_results;
  DRIVER(cuInit, (unsigned), 0);
  DRIVER(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
  DRIVER(cuCtxSetCurrent, (void *), context);
  DRIVER(cuModuleLoad, (void **, const char *), &module, cubin);
  DRIVER(cuMemAlloc_v2, (uint64_t *, size_t), &device_inputs, sizeof inputs);
  DRIVER(cuMemAlloc_v2, (uint64_t *, size_t), &device_results, sizeof results);
  for (size_t i = 0; i < count; i++) {
    char *name = format_string("form_%zu", i);
    void *arguments[] = {&device_inputs, &device_results};
    form_make_inputs(&forms[i], inputs);
    DRIVER(cuModuleGetFunction, (void **, void *, const char *), &kernel, module, name);
    DRIVER(cuMemcpyHtoD_v2, (uint64_t, void *, size_t), device_inputs, inputs, sizeof inputs);
    DRIVER(cuMemsetD8_v2, (uint64_t, unsigned char, size_t), device_results, 0, sizeof results);
    DRIVER(cuLaunchKernel,
           (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
            void **, void **),
           kernel, FORM_CASES / FORM_BLOCK_THREADS, 1, 1, FORM_BLOCK_THREADS, 1, 1, 0, NULL,
           arguments, NULL);
    DRIVER(cuMemcpyDtoH_v2, (void *, uint64_t, size_t), results, device_results, sizeof results);
    fwrite(results, sizeof results, 1, stdout);
    free(name);
  }
}

int main(int argc, char **argv) {
  size_t count;
  Form *forms = forms_create(&count);
  Text output = {0};
  int status = EXIT_PASSED;
  if (argc == 2 && strcmp(argv[1], "ptx") == 0) {
    text_append(&output, "%s", FORMS_HEADER);
    for (size_t i = 0; i < count; i++) form_write_kernel(&forms[i], i, &output);
  } else if (argc == 3 && strcmp(argv[1], "run") == 0) {
    run_on_gpu(forms, count, argv[2]);
  } else if (argc == 2 && strcmp(argv[1], "summarize") == 0) {
    for (size_t i = 0; i < count; i++) {
      check("reading the results", fread(results, sizeof results, 1, stdin) != 1);
      form_summarize(&forms[i], results, &output);
      text_append(&output, "\n");
    }
  } else {
    fputs("usage: record_forms ptx | run CUBIN | summarize\n", stderr);
    status = EXIT_USAGE;
  }
  fputs(text_string(&output), stdout);
  text_free(&output);
  forms_free(forms, count);
  return status;
}
