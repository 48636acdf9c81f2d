#include "common/diag/element_json.h"

#include <stdio.h>

#include "common/diag/json_values.h"

json_t *elements_to_json(const Findings *findings) {
  json_t *array = json_array();
  for (size_t i = 0; i < findings->count; i++) {
    const ElementReference *element = &findings->items[i].element;
    json_array_append_new(
        array, json_pack("[o, o, o, i, i, I, I]", report_json_string(element->words),
                         report_json_string(element->overrun), report_json_string(element->name),
                         (int)element->argument, (int)element->access_bytes,
                         (json_int_t)element->offset, (json_int_t)element->array_bytes));
  }
  return array;
}

void elements_from_json(const json_t *array, Findings *findings) {
  for (size_t i = 0; i < findings->count && json_array_size(array) == findings->count; i++) {
    const char *words, *overrun, *name;
    int argument, access_bytes;
    json_int_t offset, array_bytes;
    if (json_unpack(json_array_get(array, i), "[s, s, s, i, i, I, I]", &words, &overrun, &name,
                    &argument, &access_bytes, &offset, &array_bytes) != 0)
      continue;
    ElementReference *element = &findings->items[i].element;
    *element = (ElementReference){.argument = (uint32_t)argument,
                                  .access_bytes = (uint32_t)access_bytes,
                                  .offset = offset,
                                  .array_bytes = (uint64_t)array_bytes};
    snprintf(element->words, sizeof element->words, "%s", words);
    snprintf(element->overrun, sizeof element->overrun, "%s", overrun);
    snprintf(element->name, sizeof element->name, "%s", name);
  }
}
