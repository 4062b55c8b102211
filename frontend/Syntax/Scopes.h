// Resolves the local names of one item while its tree is built.
#pragma once

#include "frontend/Syntax/Tree.h"

#include <algorithm>
#include <unordered_map>

namespace lutc::frontend {

class Scopes {
public:
  /// A point in the text.
  struct Mark {
    ast::Slot latest, next;
    size_t assignments, reads;
  };

  Mark mark() const {
    return {latest, static_cast<ast::Slot>(locals.size()), assignments.size(), reads};
  }

  ast::Slot declare(std::string_view name, Span span, bool isMutable) {
    locals.push_back({name, span, isMutable, latest});
    latest = static_cast<ast::Slot>(locals.size() - 1);
    visible[name].push_back(latest);
    return latest;
  }

  /// Ends the scope of the locals declared since `start`, and gives them.
  std::vector<ast::Slot> leave(const Mark &start, Span scope) {
    std::vector<ast::Slot> ended;
    for (; latest != start.latest; latest = locals[latest].previous) {
      visible[locals[latest].name].pop_back();
      locals[latest].scopeEnd = scope.end;
      ended.push_back(latest);
    }
    return ended;
  }

  ast::Slot find(std::string_view name) const {
    auto found = visible.find(name);
    return found == visible.end() || found->second.empty() ? ast::noSlot : found->second.back();
  }

  ast::Name read(std::string_view name, Span span) {
    ast::Slot slot = find(name);
    if (slot != ast::noSlot) {
      locals[slot].uses.push_back(span);
      ++reads;
    }
    return {name, slot, latest};
  }

  void assign(ast::Slot slot) { assignments.push_back(slot); }

  bool readSince(const Mark &start) const { return reads != start.reads; }

  ast::Assigned assignedSince(const Mark &start) const {
    ast::Assigned slots;
    for (size_t i = start.assignments; i < assignments.size(); ++i)
      if (assignments[i] < start.next)
        slots.push_back(assignments[i]);
    std::ranges::sort(slots);
    return {slots.begin(), std::unique(slots.begin(), slots.end())};
  }

  std::vector<ast::Local> takeLocals() { return std::move(locals); }

private:
  std::vector<ast::Local> locals;
  std::unordered_map<std::string_view, std::vector<ast::Slot>> visible;
  std::vector<ast::Slot> assignments;
  ast::Slot latest = ast::noSlot;
  size_t reads = 0;
};

} // namespace lutc::frontend
