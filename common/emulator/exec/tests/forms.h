// The instruction forms of the differential test, each as a kernel with operands to run it on.
#pragma once

#include <stdint.h>

#include "common/base/text.h"
#include "common/emulator/ptx/types.h"

enum { FORM_INPUTS = 4, FORM_CASES = 1536, FORM_BLOCK_THREADS = 256 };

// An approximate form is recorded value by value, so it has fewer cases.
enum { APPROXIMATE_CASES = 192 };

typedef struct {
  char *name; // the opcode, then a slash and a word if the body is not just that instruction
  const char *body, *signature;
  PtxType result, inputs[FORM_INPUTS];
  size_t input_count;
  bool is_approximate;
} Form;

Form *forms_create(size_t *count);
void forms_free(Form *forms, size_t count);

extern const char FORMS_HEADER[];

// Writes the kernel form_NUMBER(inputs, results). Thread t reads FORM_INPUTS 64-bit words and
// writes one.
void form_write_kernel(const Form *form, size_t number, Text *ptx);

// form_operands.c
void form_make_inputs(const Form *form, uint64_t inputs[FORM_CASES][FORM_INPUTS]);

// A result without the bits that may differ.
uint64_t form_comparable(const Form *form, uint64_t result);

// Appends the form's line of the recording: its name, then its values or a digest of them.
void form_summarize(const Form *form, const uint64_t *results, Text *line);
