// Findings as text for a beginner. Control characters in student text are replaced.
#pragma once

#include "common/base/text.h"
#include "common/diag/finding.h"
#include "common/diag/source_view.h"

// The explanation alone, with the other place spelt out.
void finding_message(Text *text, const Finding *finding, const SourceView *view);

// `FILE:LINE: error: KIND: explanation`, with no line break.
void finding_headline(Text *text, const Finding *finding, const SourceView *view);

// The headline, the source line, the other places that matter and the usual remedy.
void finding_render(Text *text, const Finding *finding, const SourceView *view);

// Errors, then warnings, then a line that counts them. Nothing if there are none.
void findings_render(Text *text, const Findings *findings, const SourceView *view);
