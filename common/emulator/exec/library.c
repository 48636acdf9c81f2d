// The functions that the driver supplies to kernels: printf, assert, malloc and free.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/emulator/exec/machine.h"
#include "common/emulator/ir/floats.h"

// Like the hardware's buffer, output has a limit, past which it is lost.
enum { MAX_OUTPUT_BYTES = 64 << 20, MAX_STRING_BYTES = 1 << 16, MAX_FIELD_WIDTH = 4096 };
enum { MAX_CARD_ARGUMENTS = 32 };

typedef struct {
  Warp *warp;
  uint32_t lane;
  uint64_t next_argument; // its address
  uint32_t argument_count;
  bool failed;
  uint64_t bad_address;
  uint32_t oddities; // a bit for each that the format has
} ArgumentReader;

static uint64_t read_value(ArgumentReader *reader, uint64_t address, uint32_t bytes) {
  uint64_t value = 0;
  if (!reader->failed && !warp_read_bytes(reader->warp, reader->lane, address, &value, bytes)) {
    reader->failed = true;
    reader->bad_address = address;
  }
  return value;
}

static char *read_string(ArgumentReader *reader, uint64_t address, size_t limit) {
  Text string = {0};
  if (!address) text_append(&string, "(null)");
  for (char c; address && string.length < limit && (c = (char)read_value(reader, address++, 1));)
    text_append_bytes(&string, &c, 1);
  return text_release(&string);
}

// A format that asks for more than it was given prints zeros, where hardware prints anything.
static uint64_t next_argument(ArgumentReader *reader, uint32_t bytes) {
  uint64_t address = (reader->next_argument + bytes - 1) / bytes * bytes, value = 0;
  reader->next_argument = address + bytes;
  reader->argument_count++;
  warp_read_bytes(reader->warp, reader->lane, address, &value, bytes);
  return value;
}

static long read_field_number(ArgumentReader *reader, const char **format) {
  if (**format == '*') {
    ++*format;
    return (int32_t)next_argument(reader, 4);
  }
  return **format >= '0' && **format <= '9' ? strtol(*format, (char **)format, 10) : 0;
}

static int limit_field(const ArgumentReader *reader, long number) {
  if (number >= -MAX_FIELD_WIDTH && number <= MAX_FIELD_WIDTH) return (int)number;
  reader->warp->worker->lost_output = true;
  return number < 0 ? -MAX_FIELD_WIDTH : MAX_FIELD_WIDTH;
}

// A negative precision is none.
static char *read_printed_string(ArgumentReader *reader, uint64_t address, long precision) {
  if (precision >= 0 && precision <= MAX_STRING_BYTES)
    return read_string(reader, address, (size_t)precision);
  char *string = read_string(reader, address, MAX_STRING_BYTES + 1);
  if (strlen(string) > MAX_STRING_BYTES) {
    string[MAX_STRING_BYTES] = '\0';
    reader->warp->worker->lost_output = true;
  }
  return string;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

// `format` is just past a percent sign. Returns where the conversion ends.
static const char *print_conversion(ArgumentReader *reader, Text *output, const char *format) {
  const char *start = format;
  int flag_count = (int)strspn(format, "-+ #0");
  format += flag_count;
  if (starts_with(format, "*.*")) reader->oddities |= 1 << ODDITY_PRINTF_STARS;
  int width = limit_field(reader, read_field_number(reader, &format));
  long asked_precision = -1;
  if (*format == '.') {
    format++;
    asked_precision = read_field_number(reader, &format);
  }
  uint32_t bytes = *format == 'h'                       ? (format[1] == 'h' ? 1 : 2)
                   : *format && strchr("lzjt", *format) ? 8
                                                        : 4;
  if (bytes == 1 || *format == 'z') reader->oddities |= 1 << ODDITY_PRINTF_SIZE;
  format += strspn(format, "hlzjtL");
  char letter = *format;
  if (!letter) return format;

  int precision = asked_precision < 0 || letter == 's' ? -1 : limit_field(reader, asked_precision);
  bool is_integer = strchr("diouxX", letter);
  char *host_format =
      format_string("%%%.*s*.*%s%c", flag_count, start, is_integer ? "ll" : "", letter);
  if (is_integer) {
    uint64_t value = next_argument(reader, bytes == 8 ? 8 : 4);
    text_append(output, host_format, width, precision,
                strchr("di", letter) ? sign_extend(value, 8 * bytes) : low_bits(value, 8 * bytes));
  } else if (strchr("eEfFgGaA", letter)) {
    text_append(output, host_format, width, precision, f64_of_bits(next_argument(reader, 8)));
  } else if (letter == 'c') {
    text_append(output, host_format, width, precision, (int)next_argument(reader, 4));
  } else if (letter == 'p') {
    text_append(output, host_format, width, precision, (void *)next_argument(reader, 8));
  } else if (letter == 's') {
    char *string = read_printed_string(reader, next_argument(reader, 8), asked_precision);
    text_append(output, host_format, width, precision, string);
    free(string);
  } else {
    text_append(output, "%%%.*s", letter == '%' ? 0 : (int)(format + 1 - start), start);
  }
  free(host_format);
  return format + 1;
}

#pragma GCC diagnostic pop

// Returns the number of arguments, as CUDA's printf does.
static uint64_t print(ArgumentReader *reader, uint64_t format_address, uint64_t arguments) {
  Worker *worker = reader->warp->worker;
  Text *output = &reader->warp->block->output;
  if (!format_address) return UINT64_MAX;
  if (worker->lost_output && worker->output_bytes >= MAX_OUTPUT_BYTES) return 0;
  char *format = read_printed_string(reader, format_address, -1);
  reader->next_argument = arguments;
  const char *at = format;
  while (*at && worker->output_bytes < MAX_OUTPUT_BYTES) {
    size_t before = output->length, plain = strcspn(at, "%");
    text_append_bytes(output, at, plain);
    at = at[plain] ? print_conversion(reader, output, at + plain + 1) : at + plain;
    worker->output_bytes += output->length - before + 1;
  }
  worker->lost_output |= *at != '\0';
  free(format);
  if (reader->argument_count > MAX_CARD_ARGUMENTS) reader->oddities |= 1 << ODDITY_PRINTF_COUNT;
  return reader->argument_count;
}

// The arguments are the condition, the file, the line and the function.
static bool fail_assertion(ArgumentReader *reader, const Site *site, const uint64_t *arguments) {
  Warp *warp = reader->warp;
  char *condition = read_string(reader, arguments[0], FAULT_MESSAGE_BYTES);
  char *file = read_string(reader, arguments[1], FAULT_MESSAGE_BYTES);
  char *function = read_string(reader, arguments[3], FAULT_MESSAGE_BYTES);
  Dim3 block = warp->block->position, thread = dim3_at(warp->worker->running->launch.block,
                                                       warp->index * WARP_LANES + reader->lane);
  warp_fault(warp, FAULT_ASSERT, site, 1u << reader->lane,
             "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.", file,
             (unsigned)arguments[2], function, block.x, block.y, block.z, thread.x, thread.y,
             thread.z, condition);
  free(condition);
  free(file);
  free(function);
  return false;
}

static bool call_for_lane(Warp *warp, const Instruction *instruction, uint32_t lane) {
  const DeviceHeap *heap = &warp->worker->running->launch.heap;
  const Site *site = site_of(warp, instruction);
  ArgumentReader reader = {.warp = warp, .lane = lane};
  uint64_t arguments[MAX_INPUTS] = {0}, result = 0;
  for (size_t i = 0; i < instruction->input_count; i++)
    arguments[i] = input_of(warp, instruction, i, lane);
  switch (instruction->action) {
  case ACTION_PRINTF: result = print(&reader, arguments[0], arguments[1]); break;
  case ACTION_ASSERT: return fail_assertion(&reader, site, arguments);
  case ACTION_MALLOC:
    result = heap->allocate ? heap->allocate(heap->context, arguments[0]) : 0;
    if (!result) reader.oddities |= 1 << ODDITY_HEAP_IS_FULL;
    break;
  default:
    if (arguments[0] && !(heap->free && heap->free(heap->context, arguments[0])))
      return warp_fault(
          warp, FAULT_TRAP, site, 1u << lane,
          "free was given a pointer that malloc did not return, or that was freed before");
  }
  EACH_BIT (oddity, reader.oddities) warp_report_oddity(warp, instruction, 1u << lane, oddity);
  set_output(warp, instruction, 0, lane, result);
  return !reader.failed ||
         warp_fault(warp, FAULT_ILLEGAL_ADDRESS, site, 1u << lane,
                    "printf read a string at address 0x%" PRIx64 ", where the device has no memory",
                    reader.bad_address);
}

bool warp_call_library(Warp *warp, const Instruction *instruction, LaneMask lanes) {
  // These take as long as many instructions do, and an endless loop of them must be stopped too.
  enum { INSTRUCTIONS_PER_CALL = 64 };
  warp->worker->writes++;
  warp->block->instructions += INSTRUCTIONS_PER_CALL * lane_count(lanes);
  EACH_BIT (lane, lanes)
    if (!call_for_lane(warp, instruction, lane)) return false;
  return true;
}
