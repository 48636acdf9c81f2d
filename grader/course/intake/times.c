#include "grader/course/intake/times.h"

#include <math.h>
#include <string.h>
#include <unicode/ucal.h>
#include <unicode/udat.h>
#include <unicode/ustring.h>

#include "common/base/memory.h"

enum { MAX_UNITS = 96, MILLISECONDS = 1000 };

// Text as ICU takes it. What is too long becomes empty.
typedef struct {
  UChar units[MAX_UNITS];
} Utf16;

static Utf16 utf16_of(const char *text) {
  Utf16 wide = {0};
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(wide.units, MAX_UNITS - 1, NULL, text, -1, &status);
  return U_SUCCESS(status) ? wide : (Utf16){0};
}

bool is_time_zone(const char *zone) {
  Utf16 canonical;
  UBool is_known = false;
  UErrorCode status = U_ZERO_ERROR;
  ucal_getCanonicalTimeZoneID(utf16_of(zone).units, -1, canonical.units, MAX_UNITS, &is_known,
                              &status);
  return U_SUCCESS(status) && is_known;
}

typedef struct {
  const char *locale, *pattern;
  bool may_end_early; // it is typed, with no seconds or no time of day
} TimeFormat;

static const TimeFormat FORMATS[] = {
    {"en_US", "yyyy-M-d H:m:s", true},
    {"en_US", "yyyy-M-d'T'H:m:s", true},
    {"en_US", "yyyy/M/d H:m:s", true},
    {"en_US", "d.M.yyyy H:m:s", true},
    {"en_US", "d MMM yyyy H:m:s", true},
    {"en_US", "MMM d, yyyy H:m:s", true},
    {"en_US", "yyyy-M-d'T'H:m:sXXX", false},
    {"en_US", "yyyy-M-d H:m:s.SSSSSSSSS XXX", false}, // Gradescope
    {"en_US", "yyyy-M-d H:m:s XXX", false},
    {"en_US", "yyyy-M-d-H-m-s", false},           // Blackboard
    {"en_US", "MMM d, yyyy hhmm a", false},       // Brightspace
    {"en_US", "EEEE, d MMMM yyyy, h:m a", false}, // Moodle
    {"en_US", "EEEE, MMMM d, yyyy, h:m a", false},
    {"de", "EEEE, d. MMMM yyyy, H:m", false},
    {"fr", "EEEE d MMMM yyyy, H:m", false},
    {"es", "EEEE, d 'de' MMMM 'de' yyyy, H:m", false},
};

// Making a parser takes far longer than using it, so each is kept, for the zone that was last used.
static UDateFormat *parser_for(size_t format, const char *zone) {
  static UDateFormat *parsers[COUNT_OF(FORMATS)];
  static Utf16 zones[COUNT_OF(FORMATS)];
  Utf16 wanted = utf16_of(zone);
  if (parsers[format] && u_strcmp(zones[format].units, wanted.units) == 0) return parsers[format];
  udat_close(parsers[format]);
  UErrorCode status = U_ZERO_ERROR;
  zones[format] = wanted;
  parsers[format] = udat_open(UDAT_PATTERN, UDAT_PATTERN, FORMATS[format].locale, wanted.units, -1,
                              utf16_of(FORMATS[format].pattern).units, -1, &status);
  if (parsers[format]) udat_setLenient(parsers[format], false);
  return parsers[format];
}

static double parse_in_format(size_t format, const char *text, const char *ending,
                              const char *zone) {
  const double year_2000 = 946684800; // an earlier year was a day or a month
  Utf16 whole = utf16_of(text);
  u_strncat(whole.units, utf16_of(ending).units, MAX_UNITS - 1 - u_strlen(whole.units));
  UDateFormat *parser = parser_for(format, zone);
  UErrorCode status = U_ZERO_ERROR;
  int32_t end = 0;
  double seconds = parser ? udat_parse(parser, whole.units, -1, &end, &status) / MILLISECONDS : 0;
  return U_SUCCESS(status) && end == u_strlen(whole.units) && seconds > year_2000 ? floor(seconds)
                                                                                  : NAN;
}

double parse_time(const char *text, const char *zone) {
  static const char *const ENDINGS[] = {"", ":59", " 23:59:59"};
  double seconds = NAN;
  for (size_t i = 0; i < COUNT_OF(FORMATS) && strstr(text, "20"); i++)
    for (size_t j = 0; j < (FORMATS[i].may_end_early ? COUNT_OF(ENDINGS) : 1) && isnan(seconds);
         j++)
      seconds = parse_in_format(i, text, ENDINGS[j], zone);
  return seconds;
}

// A day on which the clocks change is an hour longer or shorter.
int days_late(double due, double time, const char *zone) {
  if (time <= due) return 0;
  UErrorCode status = U_ZERO_ERROR;
  UCalendar *calendar = ucal_open(utf16_of(zone).units, -1, "en_US", UCAL_GREGORIAN, &status);
  ucal_setMillis(calendar, due * MILLISECONDS, &status);
  int whole_days = ucal_getFieldDifference(calendar, (time - 1) * MILLISECONDS, UCAL_DATE, &status);
  ucal_close(calendar);
  return whole_days + 1;
}
