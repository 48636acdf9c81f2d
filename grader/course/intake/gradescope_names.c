#include "grader/course/intake/gradescope_names.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "grader/course/intake/names.h"
#include "grader/course/intake/sender.h"
#include "grader/result/result.h"

static const char *text_of(const yaml_node_t *node) {
  return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static yaml_node_t *value_in(yaml_document_t *document, const yaml_node_t *mapping,
                             const char *key) {
  if (!mapping || mapping->type != YAML_MAPPING_NODE) return NULL;
  for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
       pair < mapping->data.mapping.pairs.top; pair++)
    if (strcmp(text_of(yaml_document_get_node(document, pair->key)), key) == 0)
      return yaml_document_get_node(document, pair->value);
  return NULL;
}

static json_t *field_of(yaml_document_t *document, const yaml_node_t *mapping, const char *key) {
  char *clean = clean_name(text_of(value_in(document, mapping, key)));
  json_t *field = json_string(clean);
  free(clean);
  return field;
}

// A group's id is its members' addresses.
static json_t *sender_of(yaml_document_t *document, const yaml_node_t *submitters) {
  if (!submitters || submitters->type != YAML_SEQUENCE_NODE) return NULL;
  json_t *members = json_array();
  Text id = {0}, name = {0};
  for (const yaml_node_item_t *item = submitters->data.sequence.items.start;
       item < submitters->data.sequence.items.top; item++) {
    const yaml_node_t *node = yaml_document_get_node(document, *item);
    json_t *member =
        json_pack("{so so so}", "email", field_of(document, node, ":email"), "sid",
                  field_of(document, node, ":sid"), "name", field_of(document, node, ":name"));
    text_append(&id, "%s%s", id.length ? "+" : "",
                text_at(member, *text_at(member, "email") ? "email" : "sid"));
    text_append(&name, "%s%s", name.length ? " and " : "", text_at(member, "name"));
    json_array_append_new(members, member);
  }
  json_t *sender = id.length ? sender_make("gradescope", id.bytes, text_string(&name)) : NULL;
  json_object_set_new(sender, "members", members);
  text_free(&name);
  text_free(&id);
  return sender;
}

static void read_submissions(yaml_document_t *document, json_t *found) {
  const yaml_node_t *root = yaml_document_get_root_node(document);
  if (!root || root->type != YAML_MAPPING_NODE) return;
  for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
       pair < root->data.mapping.pairs.top; pair++) {
    const yaml_node_t *submission = yaml_document_get_node(document, pair->value);
    json_t *sender = sender_of(document, value_in(document, submission, ":submitters"));
    const char *folder = text_of(yaml_document_get_node(document, pair->key));
    if (!sender) continue;
    json_t *order =
        json_sprintf("%020llu", strtoull(folder + strcspn(folder, "0123456789"), NULL, 10));
    json_array_append_new(found, json_pack("{ss s{so ss so sO so}}", "folder", folder, "owner",
                                           "sender", sender, "file", "", "time",
                                           field_of(document, submission, ":created_at"), "attempt",
                                           order, "order", order));
  }
}

json_t *read_gradescope_metadata(const Text *yaml) {
  json_t *found = json_array();
  yaml_parser_t parser;
  yaml_document_t document;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, (const unsigned char *)text_string(yaml), yaml->length);
  if (yaml_parser_load(&parser, &document)) {
    read_submissions(&document, found);
    yaml_document_delete(&document);
  }
  yaml_parser_delete(&parser);
  return found;
}
