#include "runtime/app/Stats.h"

#include <sstream>

namespace lutc {

StatsFile::StatsFile(const std::string &path, OutputFile::Options options) {
  if (!path.empty())
    file.emplace(path, options);
}

void StatsFile::write(const Stats &stats) {
  if (!file)
    return;
  std::ostringstream text;
  text << "{\"rows\": " << stats.rows << ", \"threads\": " << stats.threads << ", \"device\": \""
       << nameOf(stats.device) << '"' << ", \"keygen_seconds\": " << stats.keygenSeconds
       << ", \"prepare_seconds\": " << stats.prepareSeconds
       << ", \"eval_seconds\": " << stats.evalSeconds
       << ", \"blind_rotations\": " << stats.blindRotations << "}\n";
  file->write(text.str());
  file->commit();
}

} // namespace lutc
