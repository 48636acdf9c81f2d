#include "grader/render/html/html.h"

#include "grader/render/markup.h"

static const char STYLE[] =
    ":root{color-scheme:light dark;--ink:#1d2330;--faint:#5d6678;--line:#d5d9e2;--panel:#f4f6f9;"
    "--paper:#fff;--bad:#b3261e;--bad-wash:#fdecea}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e7ee;--faint:#a0a8b8;--line:#3a4150;"
    "--panel:#20252f;--paper:#161a21;--bad:#ff8a80;--bad-wash:#3d2223}}\n"
    "body{font:16px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:62rem;margin:0 auto;padding:1rem;overflow-wrap:anywhere}\n"
    "h2{margin-top:2.2rem;border-bottom:1px solid var(--line)}\n"
    ".wide,pre{overflow-x:auto}\n"
    "pre{background:var(--panel);padding:.7rem;font-size:.8rem}\n"
    "table{border-collapse:collapse}\n"
    "th,td{text-align:left;padding:.25rem 1.2rem .25rem "
    "0;vertical-align:top;overflow-wrap:normal}\n"
    "th{border-bottom:1px solid var(--line)}\n"
    ".charts{display:grid;gap:1.5rem;grid-template-columns:repeat(auto-fill,minmax(min(100%,24rem),"
    "1fr))}\n"
    "figure{margin:0}figcaption{font-weight:600}figure p{font-size:.85rem;margin:.2rem 0}\n"
    "svg{width:100%;height:auto}svg text{fill:var(--faint);font-size:13px}"
    ".grid{stroke:var(--line)}\n"
    ".key{display:inline-block;margin-right:1rem}\n"
    ".source{font:.8rem/1.4 ui-monospace,monospace;background:var(--panel);width:100%}\n"
    ".source td{white-space:pre;padding:0 .5rem}\n"
    ".source td:first-child{color:var(--faint);text-align:right;width:1%}\n"
    ".source .count td,.source .finding td{white-space:normal;font-family:system-ui,sans-serif}\n"
    ".count div,.finding div{max-width:calc(100vw - 6rem)}\n"
    ".count{color:var(--faint)}.finding{color:var(--bad);background:var(--bad-wash)}\n"
    "summary{cursor:pointer}\n";

void html_element(Text *page, const char *tag, const char *text) {
  text_append(page, "<%s>", tag);
  append_markup_text(page, text);
  text_append(page, "</%s>\n", tag);
}

void html_begin(Text *page, const char *title) {
  text_append(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" "
                    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
  html_element(page, "title", title);
  text_append(page, "<style>\n%s</style>\n<body>\n", STYLE);
  html_element(page, "h1", title);
}

void html_end(Text *page) { text_append(page, "</body>\n</html>\n"); }

static void append_cells(Text *page, const char *tag, const char *const *cells) {
  text_append(page, "<tr>");
  for (; *cells; cells++) html_element(page, tag, *cells);
  text_append(page, "</tr>\n");
}

void html_begin_table(Text *page, const char *const *headings) {
  text_append(page, "<div class=\"wide\"><table>\n");
  append_cells(page, "th", headings);
}

void html_row(Text *page, const char *const *cells) { append_cells(page, "td", cells); }
void html_end_table(Text *page) { text_append(page, "</table></div>\n"); }
