#include "grader/course/gradebook/questions.h"

#include "grader/course/gradebook/enrolment.h"
#include "grader/course/gradebook/entry.h"
#include "grader/result/result.h"

json_t *open_questions(Gradebook *book, const json_t *students) {
  json_t *rows = gradebook_query(
      book,
      "SELECT max(hand_in), lab, owners.details, students.sender FROM owners"
      " JOIN hand_ins USING (hand_in) JOIN students ON students.student = hand_ins.sender"
      " WHERE json_extract(hand_ins.details, '$.is_empty') IS NOT 1 AND (roster IN ('unmatched',"
      "  'ambiguous') OR json_extract(owners.details, '$.is_withheld')"
      "  OR json_extract(owners.details, '$.lacks_members'))"
      " GROUP BY hand_ins.sender, lab ORDER BY key, lab",
      "[]");
  json_t *questions = json_array(), *by_number = people_by_number(students), *row, *number;
  size_t index, candidate_index;
  json_array_foreach (rows, index, row) {
    json_t *question = gradebook_json(book, row, "details"), *candidates = json_array();
    const json_t *sender = gradebook_json(book, row, "sender");
    json_array_foreach (json_object_get(question, "candidates"), candidate_index, number)
      json_array_append(candidates,
                        json_object_get(by_number, row_key(json_integer_value(number)).text));
    json_object_update_new(question, json_pack("{ss ss ss so}", "id", text_at(sender, "id"), "name",
                                               text_at(sender, "name"), "lab", text_at(row, "lab"),
                                               "candidates", candidates));
    if (!is_set_at(question, "problem"))
      json_object_set_new(question, "problem",
                          json_string(is_set_at(question, "lacks_members")
                                          ? "it may be a group's, and not all members are known"
                                          : "the roster does not settle whose it is"));
    json_array_append(questions, question);
  }
  json_decref(by_number);
  json_decref(rows);
  return questions;
}

void render_question(Text *text, const json_t *question) {
  const json_t *candidates = json_object_get(question, "candidates");
  text_append(text, "%s, %s: %s.", student_label(question).text, text_at(question, "lab"),
              text_at(question, "problem"));
  for (size_t i = 0; i < json_array_size(candidates); i++)
    text_append(text, " %s %s", i == 0 ? "It may be" : "or",
                student_label(json_array_get(candidates, i)).text);
  text_append(text, json_array_size(candidates) > 0 ? ".\n" : "\n");
}
