#include "tools/lutc/Lsp/Symbols.h"

#include "frontend/Builtins.h"
#include "frontend/Elaborator/RealMath.h"

#include <llvm/ADT/StringExtras.h>

namespace lutc::lsp {

namespace {

using namespace frontend;
using ItemKind = ast::Item::Kind;
using Kind = protocol::CompletionItemKind;
using llvm::StringRef;

constexpr const char *keywords[] = {"as",    "break",   "const",  "continue", "else",  "enum",
                                    "false", "fn",      "for",    "if",       "impl",  "import",
                                    "in",    "lasting", "let",    "lut",      "match", "mut",
                                    "pub",   "public",  "return", "struct",   "true",  "type"};
constexpr const char *typeNames[] = {"bool", "fix", "i8", "i16", "i32", "i64", "int",
                                     "u1",   "u4",  "u8", "u16", "u32", "u64", "ufix"};

struct Symbol {
  std::string name;
  Kind kind;
  std::string detail;
  /// Nothing for what is built in.
  std::optional<Span> definition;
};

bool isWordPart(char c) { return llvm::isAlnum(c) || c == '_'; }

/// The name around a place, which may be empty, and what comes before it.
struct Word {
  Word(StringRef text, size_t offset) {
    StringRef before = text.take_front(offset);
    while (!before.empty() && isWordPart(before.back()))
      before = before.drop_back();
    name = text.drop_front(before.size()).take_while(isWordPart);
    span = {uint32_t(before.size()), uint32_t(before.size() + name.size())};
    if (before.consume_back("::"))
      owner = Word(before, before.size()).name;
    else if (before.consume_back(".") && !before.empty() && !before.ends_with("."))
      receiverEnd = before.rtrim().size();
  }

  StringRef name, owner;
  Span span;
  /// Where the expression before its '.' ends, or 0.
  uint32_t receiverEnd = 0;
};

class Finder {
public:
  Finder(const Session &session, uint32_t offset) : session(session), offset(offset) {
    for (const ast::Item &item : session.program.items)
      if (item.span.begin <= offset && offset <= item.span.end)
        around = &item;
  }

  /// `receiver` is what is known of the value before the word's '.'.
  std::vector<Symbol> candidates(const Word &word, const std::optional<Watch::Summary> &receiver) {
    if (!word.owner.empty()) {
      addMembers(resolve(word.owner), false);
    } else if (word.receiverEnd) {
      bool isKnown = receiver && receiver->span.end == word.receiverEnd;
      if (!isKnown || !receiver->owner.empty())
        addMembers(isKnown ? receiver->owner : "", true);
      if (!isKnown || receiver->owner.empty())
        addBuiltIns(Kind::Method);
    } else {
      addLocals(word);
      for (const ast::Item &item : session.program.items)
        if (!item.owner)
          add(item,
              word.name == "Self" && around && around->owner && around->owner->name == item.name
                  ? "Self"
                  : item.name);
      addBuiltIns(Kind::Function);
    }
    return std::move(symbols);
  }

  /// For a field's name in a struct's value or declaration, and the like.
  std::vector<Symbol> allMembers() {
    symbols.clear();
    addMembers("", true);
    addMembers("", false);
    return std::move(symbols);
  }

  const ast::Item *around = nullptr;

private:
  std::string textOf(Span span) const {
    constexpr size_t longest = 200;
    return StringRef(session.sources.excerpt(span, longest)).rtrim().str();
  }

  std::string resolve(StringRef name) const {
    if (name == "Self" && around && around->owner)
      return std::string(around->owner->name);
    for (const ast::Item &item : session.program.items)
      if (item.kind == ItemKind::Alias && item.name == name && !item.type->name.empty())
        return std::string(item.type->name);
    return name.str();
  }

  void add(const ast::Item &item, std::string name) {
    Kind kind = item.takesSelf                ? Kind::Method
                : item.isCallable()           ? Kind::Function
                : item.kind == ItemKind::Enum ? Kind::Enum
                : item.isType()               ? Kind::Struct
                                              : Kind::Constant;
    symbols.push_back({std::move(name), kind, textOf(item.heading), item.nameSpan});
  }

  /// Those of every type, if `owner` is empty. `onValue` is for what follows '.', and not '::'.
  void addMembers(const std::string &owner, bool onValue) {
    for (const ast::Item &item : session.program.items) {
      if (!owner.empty() && owner != (item.owner ? item.owner->name : item.name))
        continue;
      if (item.owner && (item.takesSelf || !onValue))
        add(item, textOf(item.nameSpan));
      if (item.kind != (onValue ? ItemKind::Struct : ItemKind::Enum))
        continue;
      for (auto [index, label] : llvm::enumerate(item.labels))
        symbols.push_back({std::string(label.text), onValue ? Kind::Field : Kind::EnumMember,
                           onValue ? textOf(label.span.to(item.fieldTypes[index]->span))
                                   : item.name + "::" + std::string(label.text),
                           label.span});
    }
  }

  /// The innermost first, after the one that the word is known to mean.
  void addLocals(const Word &word) {
    if (!around)
      return;
    for (bool isMeant : {true, false})
      for (const ast::Local &local : llvm::reverse(around->locals))
        if (isMeant ? local.span.begin == word.span.begin ||
                          llvm::any_of(local.uses,
                                       [&](Span use) { return use.begin == word.span.begin; })
                    : local.span.end < offset && offset < local.scopeEnd)
          symbols.push_back({std::string(local.name), Kind::Variable, "", local.span});
  }

  void addBuiltIns(Kind kind) {
    if (around && around->kind == ItemKind::Table) {
      for (const MathFunction &function : mathFunctions())
        symbols.push_back({std::string(function.name), kind, "a real function"});
      return;
    }
    for (const BuiltinInfo &info : builtins)
      symbols.push_back({std::string(info.name), kind,
                         std::string(info.example) + ": " + std::string(info.meaning)});
  }

  const Session &session;
  uint32_t offset;
  std::vector<Symbol> symbols;
};

std::optional<Watch::Summary> receiverOf(const Documents &documents, const Document &document,
                                         const std::string &text, const Word &word) {
  std::shared_ptr<Session> session =
      word.receiverEnd
          ? documents.check(document, text, Span{word.receiverEnd - 1, word.receiverEnd})
          : nullptr;
  return session ? session->sighting : std::nullopt;
}

std::vector<Symbol> meaningsOf(const Documents &documents, const Document &document,
                               const Session &session, const Word &word) {
  const std::string &text = document.text.bytes();
  if (word.name.empty())
    return {};
  auto keepNamed = [&](std::vector<Symbol> symbols) {
    std::erase_if(symbols, [&](const Symbol &symbol) { return symbol.name != word.name; });
    return symbols;
  };
  Finder finder(session, word.span.begin);
  std::vector<Symbol> found = keepNamed(finder.candidates(word, std::nullopt));
  if (word.receiverEnd)
    return found.size() < 2
               ? found
               : keepNamed(finder.candidates(word, receiverOf(documents, document, text, word)));
  StringRef after = StringRef(text).drop_front(word.span.end).ltrim();
  bool isDeclared =
      !found.empty() && found[0].definition && found[0].definition->begin == word.span.begin;
  bool isLabel = after.starts_with(":") && !after.starts_with("::") && !isDeclared;
  if (found.empty() || isLabel)
    return keepNamed(finder.allMembers());
  // A variable does not hide a function.
  if (after.starts_with("(") && found.back().kind != Kind::Variable)
    std::erase_if(found, [](const Symbol &symbol) { return symbol.kind == Kind::Variable; });
  return {found.front()};
}

} // namespace

Json completionsAt(const Documents &documents, const Document &document, size_t offset) {
  Word word(document.text.bytes(), offset);
  // Half a statement does not parse, so try the likely ways to finish it.
  std::shared_ptr<Session> session;
  std::string patched;
  bool isInItem = false;
  for (const char *ending : {"", ";", ",", " {}", " => 0,", ")", ");", "]", "];", "}"}) {
    patched = document.text.bytes();
    patched.replace(word.span.begin, word.name.size(), std::string("x") + ending);
    session = documents.read(document, patched);
    isInItem = Finder(*session, word.span.begin).around;
    if (isInItem)
      break;
  }
  if (!isInItem && document.lastParsed)
    session = document.lastParsed;

  std::vector<Symbol> symbols =
      Finder(*session, word.span.begin)
          .candidates(word,
                      isInItem ? receiverOf(documents, document, patched, word) : std::nullopt);
  if (word.owner.empty() && !word.receiverEnd) {
    for (const char *name : typeNames)
      symbols.push_back({name, Kind::Struct});
    for (const char *keyword : keywords)
      symbols.push_back({keyword, Kind::Keyword});
  }
  protocol::CompletionList list;
  std::set<std::string> seen;
  for (const Symbol &symbol : symbols) {
    bool isPatch = isInItem && symbol.definition && symbol.definition->begin == word.span.begin;
    if (!isPatch && seen.insert(symbol.name).second)
      list.items.emplace_back(symbol.name, symbol.kind).detail = asUtf8(symbol.detail);
  }
  return list;
}

Json definitionsAt(const Documents &documents, const Document &document, size_t offset) {
  std::shared_ptr<Session> session = documents.read(document, document.text.bytes());
  std::vector<protocol::Location> places;
  for (const Symbol &symbol :
       meaningsOf(documents, document, *session, Word(document.text.bytes(), offset)))
    if (auto place =
            symbol.definition ? locate(*session, document, *symbol.definition) : std::nullopt)
      places.push_back(*place);
  return ownedJson(places);
}

Json hoverAt(const Documents &documents, const Document &document, size_t offset) {
  const std::string &text = document.text.bytes();
  std::shared_ptr<Session> session =
      documents.check(document, text, Span{uint32_t(offset), uint32_t(offset + 1)});
  if (!session)
    return nullptr;
  Word word(text, offset);
  Span span = word.span;
  std::vector<std::string> lines;
  if (const std::optional<Watch::Summary> &seen = session->sighting) {
    span = seen->span;
    lines.push_back(session->sources.excerpt(span) + ": " + seen->type);
    if (!seen->range.empty())
      lines.push_back("range " + seen->range + (seen->step.empty() ? "" : ", step " + seen->step));
  }
  if (std::vector<Symbol> meanings = meaningsOf(documents, document, *session, word);
      offset < word.span.end && meanings.size() == 1 && !meanings[0].detail.empty())
    lines.push_back(meanings[0].detail);
  if (lines.empty())
    return nullptr;
  protocol::Hover hover(document.text.rangeOf(span.begin, span.end));
  hover.contents = {protocol::MarkupKind::PlainText, asUtf8(llvm::join(lines, "\n"))};
  return hover;
}

} // namespace lutc::lsp
