// What lies between two tokens.
#pragma once

#include <string_view>
#include <vector>

namespace lutc::frontend {

struct Gap {
  /// `text` is nothing but space and whole comments.
  explicit Gap(std::string_view text);

  struct Comment {
    /// The line breaks before it.
    size_t breaks;
    std::string_view text;
  };

  std::vector<Comment> comments;
  /// Those after the last comment.
  size_t breaks = 0;
};

} // namespace lutc::frontend
