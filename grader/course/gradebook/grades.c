#include "grader/course/gradebook/grades.h"

#include "grader/result/result.h"

static void make_waiting_list(Gradebook *book) {
  gradebook_run(
      book,
      "CREATE TEMP TABLE IF NOT EXISTS wanted (hand_in INTEGER, lab TEXT, fingerprint TEXT,"
      " source TEXT, why TEXT, PRIMARY KEY (source, fingerprint, hand_in))",
      "[]");
}

void want_grades(Gradebook *book, const char *lab, const char *fingerprint, const json_t *given,
                 bool regrades) {
  make_waiting_list(book);
  gradebook_run(
      book,
      "WITH given AS (SELECT hand_in, sender FROM hand_ins WHERE lab = ?1 AND hand_in IN"
      "  (SELECT CAST(key AS INTEGER) FROM json_each(?3))),"
      " latest AS (SELECT max(hand_in) FROM hand_ins WHERE lab = ?1 AND source IS NOT NULL"
      "  AND sender IN (SELECT sender FROM given) GROUP BY sender)"
      " INSERT INTO wanted SELECT hand_in, lab, ?2, source, iif(has_grade, 'a regrade', 'a "
      "hand-in')"
      " FROM (SELECT *, EXISTS (SELECT 1 FROM grades JOIN results USING (result)"
      "  WHERE grades.hand_in = hand_ins.hand_in AND is_grade) AS has_grade FROM hand_ins)"
      " WHERE source IS NOT NULL AND (?4 OR NOT has_grade)"
      " AND (hand_in IN (SELECT hand_in FROM given) OR (?4 AND hand_in IN latest))",
      "[ssOb]", lab, fingerprint, given, regrades);
  if (regrades) return;
  gradebook_run(book,
                "INSERT INTO grades SELECT NULL, ?1, hand_in, max(result), points, why FROM wanted"
                " JOIN results USING (source, fingerprint) JOIN current_labs USING (lab)"
                " WHERE lab = ?2 AND is_grade GROUP BY hand_in",
                "[Is]", book->run, lab);
  gradebook_run(book,
                "DELETE FROM wanted WHERE hand_in IN (SELECT hand_in FROM grades WHERE run = ?)"
                " AND lab = ?",
                "[Is]", book->run, lab);
}

json_t *wanted_results(Gradebook *book) {
  make_waiting_list(book);
  return gradebook_query(book,
                         "SELECT DISTINCT lab, fingerprint, source, (SELECT json_extract(json,"
                         " '$.verdict') FROM results WHERE results.source = wanted.source AND"
                         " results.fingerprint = wanted.fingerprint AND run = ? ORDER BY result"
                         " DESC) AS verdict FROM wanted ORDER BY lab, hand_in",
                         "[I]", book->run);
}

json_t *source_files(Gradebook *book, const char *source) {
  json_t *row = gradebook_row(book, "SELECT files FROM sources WHERE source = ?", "[s]", source);
  json_t *files = json_incref(gradebook_json(book, row, "files"));
  json_decref(row);
  return files;
}

bool record_result(Gradebook *book, const char *fingerprint, const char *source, json_t *result) {
  bool is_grade = verdict_is_grade(verdict_at(result)) && !result_awaits_timing(result);
  make_waiting_list(book);
  json_int_t number = gradebook_run(book, "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?)",
                                    "[IssbO]", book->run, fingerprint, source, is_grade, result);
  gradebook_run(book,
                "INSERT INTO grades SELECT NULL, ?, hand_in, ?, points, why FROM wanted"
                " JOIN current_labs USING (lab) WHERE fingerprint = ? AND source = ?",
                "[IIss]", book->run, number, fingerprint, source);
  if (is_grade)
    gradebook_run(book, "DELETE FROM wanted WHERE fingerprint = ? AND source = ?", "[ss]",
                  fingerprint, source);
  return is_grade;
}
