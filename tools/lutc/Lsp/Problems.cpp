#include "tools/lutc/Lsp/Problems.h"

namespace lutc::lsp {

using frontend::Span;

/// The place itself, or for a fault in an imported file, the innermost call here that led to it.
static Span ownSpanOf(const frontend::Diagnostic &diagnostic, const frontend::Sources &sources) {
  if (sources.fileOf(diagnostic.span).base == 0)
    return diagnostic.span;
  for (const frontend::Note &note : diagnostic.notes)
    if (note.span && sources.fileOf(*note.span).base == 0)
      return *note.span;
  return {};
}

static protocol::Diagnostic convert(const frontend::Diagnostic &diagnostic,
                                    const Document &document) {
  const frontend::Session &session = *document.checked;
  Span span = ownSpanOf(diagnostic, session.sources);
  protocol::Diagnostic result;
  result.range = document.text.rangeOf(span.begin, span.end);
  result.severity = diagnostic.isError ? protocol::DiagnosticSeverity::Error
                                       : protocol::DiagnosticSeverity::Warning;
  result.source = "lutc";
  auto relate = [&](Span place, const std::string &text) {
    if (std::optional<protocol::Location> location = locate(session, document, place)) {
      if (!result.relatedInformation)
        result.relatedInformation.emplace();
      result.relatedInformation->emplace_back(*location, asUtf8(text));
    }
  };
  std::string message = diagnostic.message;
  if (span.begin != diagnostic.span.begin) {
    message = session.sources.placeOf(diagnostic.span) + ": " + message;
    relate(diagnostic.span, "the fault is here");
  }
  for (const frontend::Note &note : diagnostic.notes) {
    if (note.span)
      relate(*note.span, note.text);
    else if (!note.text.empty())
      message += "\nnote: " + note.text;
  }
  result.message = asUtf8(message);
  return result;
}

/// An imported file's warnings are shown when that file is opened.
static bool isShown(const frontend::Diagnostic &diagnostic, const Document &document) {
  return diagnostic.isError || document.checked->sources.fileOf(diagnostic.span).base == 0;
}

std::vector<protocol::Diagnostic> diagnosticsOf(const Document &document) {
  std::vector<protocol::Diagnostic> all;
  for (const frontend::Diagnostic &diagnostic : document.checked->diagnostics.all())
    if (isShown(diagnostic, document))
      all.push_back(convert(diagnostic, document));
  return all;
}

std::vector<protocol::CodeAction> quickFixesAt(const Document &document, protocol::Range range) {
  std::vector<protocol::CodeAction> actions;
  for (const frontend::Diagnostic &diagnostic : document.checked->diagnostics.all()) {
    protocol::Diagnostic shown = convert(diagnostic, document);
    // By lines, so that the cursor need not be on the very text.
    if (!isShown(diagnostic, document) || shown.range.end.line < range.start.line ||
        range.end.line < shown.range.start.line)
      continue;
    for (const frontend::Note &note : diagnostic.notes) {
      for (const frontend::Fix &fix : note.fixes) {
        std::optional<protocol::Location> place = locate(*document.checked, document, fix.span);
        if (!place)
          continue;
        protocol::CodeAction &action = actions.emplace_back();
        action.title = asUtf8(fix.title);
        action.kind = "quickfix";
        action.diagnostics = {shown};
        action.edit.emplace().changes[place->uri.uri().str()] = {{place->range, asUtf8(fix.text)}};
      }
    }
  }
  return actions;
}

} // namespace lutc::lsp
