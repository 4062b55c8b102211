#include "compiler/Mapper/Classes.h"

#include "compiler/Keys/ExistingInterface.h"
#include "compiler/Keys/Handover.h"
#include "compiler/Rules/Operations.h"
#include "runtime/base/Error.h"
#include "runtime/io/data/Text.h"
#include "runtime/model/Columns.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/StringSet.h>

#include <bit>

namespace lutc {
namespace {

using mlir::Operation;
using mlir::Value;

/// The first operands stand for those of a long sum.
constexpr size_t operandsDescribed = 4;
/// Larger tables may each suit another rule.
constexpr size_t smallTable = 16;

bool isSite(Operation &op) {
  Value value = op.getResult(0);
  return !lut::isPublic(value) && !value.use_empty() && !lut::rangeOf(value).isSingle();
}

std::optional<size_t> parameterOf(Operation *op) {
  if (auto input = llvm::dyn_cast<lut::InputOp>(op))
    return input.getParameter();
  auto read = llvm::dyn_cast<lut::ReadOp>(op);
  return read ? std::optional<size_t>(read.getParameter()) : std::nullopt;
}

/// Beside a lookup, under keys that are typical of both.
ConePrices conePrices(const Costs &costs) {
  KeyParameters keys{.secrets = {{.rank = 2, .degree = 1024}, {.rank = 704, .log2Modulus = 32}},
                     .keySwitches = {{0, 1, {4, 3}}},
                     .rotations = {{.from = 1, .mask = {23, 1}, .body = {23, 1}}},
                     .ggsws = {{.gadget = {4, 4}, .conversion = {12, 3}, .schemeSwitch = {16, 2}}}};
  auto secondsOf = [&](const BatchWork &batch) {
    Workload work;
    work.add(batch, 1);
    return totalSeconds(costs, work, keys, rolesOf(keys, 0, 8));
  };
  double lookup = secondsOf({.rotations = {1}, .keySwitches = {1}});
  // Two bits share a rotation, whose finer gadget makes it half as dear again.
  return {.bit = 0.75 + secondsOf({.ggsws = 1}) / lookup,
          .cmux = secondsOf({.cmuxes = 1, .leaves = 1}) / lookup};
}

void findCones(EntryPoint &entry, const mlir::SymbolTable &symbols, ConePrices prices) {
  auto isExact = [&](Value value) {
    const Site *site = entry.siteOf(value);
    return site && !site->isTruncated() && !floorOfClamp(site->op);
  };
  mlir::Block &block = entry.function.front();
  entry.cmuxCones = findCmuxCones(block, symbols, isExact, prices);
  entry.thresholds = {findThresholds(block, symbols, isExact, 3),
                      findThresholds(block, symbols, isExact, maxThresholdLeaves)};
  for (const ConeCover *cover : entry.covers())
    for (const Cone &cone : llvm::make_second_range(*cover))
      entry.coneLeaves.insert_range(cone.leaves);

  for (Site &site : entry.sites)
    site.isInsideCone = llvm::none_of(site.op->getUsers(), llvm::IsaPred<mlir::func::ReturnOp>);
  for (const Site &site : llvm::reverse(entry.sites)) {
    auto cone = entry.cmuxCones.find(site.op);
    for (Value operand : cone == entry.cmuxCones.end() ? site.op->getOperands()
                                                       : mlir::ValueRange(cone->second.leaves))
      if (auto found = entry.positions.find(operand.getDefiningOp());
          found != entry.positions.end() && !site.isInsideCone)
        entry.sites[found->second].isInsideCone = false;
  }
}

llvm::hash_code describeOperand(const EntryPoint &entry, Value operand) {
  const Range &range = lut::rangeOf(operand);
  if (range.isSingle())
    return llvm::hash_combine(range.lo == 0, std::bit_width(range.bits() / 16));
  const Site *site = entry.siteOf(operand);
  if (!site)
    return llvm::hash_value(range.bits());
  return llvm::hash_combine(range.bits(), site->op->getName(),
                            lut::readsParameter(site->op) ? site->classId : 0);
}

/// What its rules' prices depend on: its kind, its widths, and its neighbours' kinds.
llvm::hash_code describe(const EntryPoint &entry, const Site &site,
                         const mlir::SymbolTable &symbols) {
  Operation *op = site.op;
  const Range &range = lut::rangeOf(site.value());
  llvm::hash_code hash = llvm::hash_combine(
      op->getName(), range.bits(), range.lo < 0, std::min(site.neededBits, range.bits()),
      op->getNumOperands() <= 8 ? op->getNumOperands() : 8 + std::bit_width(op->getNumOperands()),
      op->getRawDictionaryAttrs(), site.isInsideCone);
  auto add = [&](const auto &...parts) { hash = llvm::hash_combine(hash, parts...); };
  for (Value operand : op->getOperands().take_front(operandsDescribed))
    add(describeOperand(entry, operand));
  if (op->hasOneUse())
    add(op->user_begin()->getName());
  if (auto sum = llvm::dyn_cast<lut::SumOp>(op))
    add(sum.getCoefficients().getBytesEach());
  if (auto lookup = llvm::dyn_cast<lut::LookupOp>(op);
      lookup && lut::tableOf(lookup, symbols).size() > smallTable)
    add(lookup.getTableAttr());
  for (const ConeCover *cover : entry.covers())
    if (auto found = cover->find(op); found != cover->end())
      add(cover, found->second.kind, found->second.leaves.size());
  return hash;
}

std::vector<ResultPart> partsOf(const Shape &result) {
  if (result.kind != Shape::Kind::Tuple || result.members.size() < 2)
    return {{result}};
  std::vector<ResultPart> parts;
  parts.reserve(result.members.size());
  size_t leaves = 0;
  for (const Shape &member : result.members)
    parts.push_back({member, std::exchange(leaves, leaves + member.leafCount())});
  return parts;
}

/// A misspelt name would otherwise leave a value outside CKKS.
void requireNamesExist(const CkksDescription &ckks, llvm::ArrayRef<Signature> signatures) {
  llvm::StringSet<> entries, parameters;
  for (const Signature &signature : signatures) {
    entries.insert(signature.name);
    for (const Parameter &parameter : signature.parameters)
      parameters.insert(parameter.name);
  }
  for (const std::string &name : llvm::make_first_range(ckks.parameters))
    if (!parameters.contains(name))
      throw Error("--ckks describes the parameter " + quote(name) + ", which no entry point has");
  for (const std::string &name : llvm::make_first_range(ckks.results))
    if (!entries.contains(name))
      throw Error("--ckks describes the result of " + quote(name) + ", which is no entry point");
}

} // namespace

bool Site::isTruncated() const {
  const Range &range = lut::rangeOf(value());
  return neededBits < range.bits() && powerOfTwo(neededBits) < range.size();
}

size_t Site::size(size_t operands) const {
  auto widthOf = [&](Value each) { return std::min(lut::rangeOf(each).bits(), neededBits); };
  size_t own = widthOf(value()), total = 2 + own;
  for (Value operand :
       op->getOperands().take_front(std::min<size_t>(operands, op->getNumOperands())))
    total += lut::rangeOf(operand).isSingle() ? 0 : widthOf(operand);
  if (llvm::isa<lut::MulOp, lut::DivOp, lut::RemOp>(op))
    total += size_t(widthOf(op->getOperand(0))) * widthOf(op->getOperand(1)) / 2;
  if (llvm::isa<lut::LookupOp, lut::ReadOp>(op))
    total += own * std::min<size_t>(lut::rangeOf(op->getOperand(0)).size().get_ui(), 1024) / 16;
  return total;
}

EntryPoint::EntryPoint(mlir::func::FuncOp function)
    : function(function), signature(lut::signatureOf(function)) {
  for (const Parameter &parameter : signature.parameters)
    parameterUses.push_back({parameter.shape});
  for (Operation &op : function.front().without_terminator())
    if (isSite(op)) {
      positions[&op] = int(sites.size());
      sites.push_back({&op});
    }
  for (Site &site : llvm::reverse(sites)) {
    site.neededBits = 1;
    for (mlir::OpOperand &use : site.value().getUses()) {
      Operation *user = use.getOwner();
      const Site *next = user->getNumResults() ? siteOf(user->getResult(0)) : nullptr;
      site.neededBits =
          std::max(site.neededBits, next ? bitsNeededOf(use, next->neededBits) : allBits);
    }
    if (auto read = llvm::dyn_cast<lut::ReadOp>(site.op))
      parameterUses[read.getParameter()].isTable = true;
  }
}

const Site *EntryPoint::siteOf(Value value) const {
  auto found = positions.find(value.getDefiningOp());
  return found == positions.end() ? nullptr : &sites[found->second];
}

Program::Program(mlir::ModuleOp module, const PlanOptions &options)
    : module(module), symbols(module) {
  for (auto function : module.getOps<mlir::func::FuncOp>())
    entries.emplace_back(function);
  if (options.ckks && !options.interface)
    requireNamesExist(*options.ckks, signatures());
  addPorts(options);
  ConePrices prices = conePrices(options.costs);
  std::unordered_map<size_t, int> known;
  auto addUser = [&](const Site &site, int user) {
    if (auto &users = classes[site.classId].users; !llvm::is_contained(users, user))
      users.push_back(user);
  };
  for (EntryPoint &entry : entries) {
    findCones(entry, symbols, prices);
    for (Site &site : entry.sites) {
      if (std::optional<size_t> parameter = parameterOf(site.op)) {
        site.classId = entry.parameterClasses[*parameter];
      } else {
        site.classId =
            known.try_emplace(describe(entry, site, symbols), classes.size()).first->second;
        classes.resize(std::max<size_t>(classes.size(), site.classId + 1));
      }
      ++classes[site.classId].count;
      classes[site.classId].isInsideCone = site.isInsideCone && !lut::readsParameter(site.op);
      classes[site.classId].bits += std::min(lut::rangeOf(site.value()).bits(), site.neededBits);
      size += site.size();
      for (Value operand : site.op->getOperands())
        if (const Site *source = entry.siteOf(operand)) {
          addUser(*source, site.classId);
          classes[source->classId].isSummed |=
              llvm::isa<lut::SumOp, lut::MulOp>(site.op) || kindOfFactors(site.op);
        }
    }
    mlir::ValueRange returned = entry.function.front().getTerminator()->getOperands();
    for (const ResultPart &part : entry.results)
      for (Value leaf : returned.slice(part.firstLeaf, part.shape.leafCount()))
        if (const Site *source = entry.siteOf(leaf))
          addUser(*source, part.classId);
  }
  findCells();
}

std::vector<Signature> Program::signatures() const {
  std::vector<Signature> all;
  all.reserve(entries.size());
  for (const EntryPoint &entry : entries)
    all.push_back(entry.signature);
  return all;
}

void Program::addPorts(const PlanOptions &options) {
  struct Port {
    int *classId;
    const Shape &shape;
    bool isParameter, isLasting;
    std::optional<Encoding> existing;
    /// The port that a member of a result goes with, if it has no leaves.
    size_t leader = 0;
    const Encoding *former = nullptr;
    /// For a new, fresh parameter: its entry point, and whether that reads it.
    const EntryPoint *freshIn = nullptr;
    bool isRead = false;
  };
  const Interface *existing = options.interface ? &*options.interface : nullptr;
  std::vector<Port> ports;
  for (EntryPoint &entry : entries) {
    entry.parameterClasses.assign(entry.signature.parameters.size(), -1);
    llvm::BitVector isRead(entry.parameterClasses.size());
    for (const Site &site : entry.sites)
      if (std::optional<size_t> parameter = parameterOf(site.op))
        isRead.set(*parameter);
    for (auto [i, parameter] : llvm::enumerate(entry.signature.parameters)) {
      entry.parameterUses[i].fromCkks = ckksParameter(options.ckks, parameter);
      if (parameter.isPublic)
        continue;
      std::optional<Encoding> old =
          existing ? existingEncoding(*existing, entry.signature, i) : std::nullopt;
      bool &lasts = entry.parameterUses[i].isLasting;
      lasts = options.composable || parameter.isLasting || (old && old->isLasting);
      ports.push_back({&entry.parameterClasses[i], parameter.shape, true, lasts, old});
      ports.back().freshIn = lasts || old ? nullptr : &entry;
      ports.back().isRead = isRead[i];
    }
    entry.results = partsOf(entry.signature.result);
    auto filled = llvm::find_if(entry.results,
                                [](const ResultPart &part) { return part.shape.leafCount() > 0; });
    size_t leader =
        ports.size() + (filled == entry.results.end() ? 0 : filled - entry.results.begin());
    for (auto [i, part] : llvm::enumerate(entry.results)) {
      part.isLasting = options.composable || entry.signature.isResultLasting(i);
      part.isHandedOver = isHandedOver(options, entry.signature, part.isLasting);
      bool isPinned =
          existing && part.isLasting && (part.shape.leafCount() > 0 || ports.size() == leader);
      ports.push_back({&part.classId, part.shape, false, part.isLasting,
                       isPinned ? lastingEncoding(*existing, part.shape) : std::nullopt, leader,
                       existing ? formerResult(*existing, entry.signature, i) : nullptr});
    }
  }

  llvm::IntEqClasses alike(ports.size());
  for (auto [i, port] : llvm::enumerate(ports)) {
    if (!port.isParameter && port.shape.leafCount() == 0)
      alike.join(port.leader, i);
    // A parameter that is not read is encrypted as one like it is, in case a later program reads
    // it.
    auto isModel = [&, &port = port](const Port &other) {
      return other.freshIn == port.freshIn && other.isRead &&
             (other.shape == port.shape || (other.shape.isLeaf() && port.shape.isLeaf()));
    };
    if (port.freshIn && !port.isRead)
      if (auto model = llvm::find_if(ports, isModel); model != ports.end())
        alike.join(model - ports.begin(), i);
    // A lasting result must be a valid input for any lasting parameter of its type.
    for (size_t earlier = 0; port.isLasting && earlier < i; ++earlier)
      if (const Port &other = ports[earlier];
          other.isLasting && alike.findLeader(earlier) != alike.findLeader(i) &&
          shareLeafType(other.shape, port.shape) &&
          (!other.existing || !port.existing || other.existing->secret == port.existing->secret))
        alike.join(earlier, i);
  }
  alike.compress();
  classes.resize(alike.getNumClasses(), {.isPort = true});
  for (auto [i, port] : llvm::enumerate(ports)) {
    OperationClass &own = classes[ *port.classId = int(alike[i])];
    // A public key encrypts only under the first secret.
    if (port.existing || (port.isParameter && options.publicKey))
      own.secret = port.existing ? port.existing->secret : 0;
    if (port.former)
      own.formerSecret = port.former->secret;
  }
}

void Program::findCells() {
  llvm::IntEqClasses tied(classes.size());
  std::optional<int> underPublicKey;
  for (auto [id, own] : llvm::enumerate(classes))
    if (own.secret == 0)
      tied.join(id, *(underPublicKey = underPublicKey.value_or(id)));
  for (const EntryPoint &entry : entries) {
    auto join = [&](int id, Operation *op) {
      if (const Site *site = op->getNumResults() ? entry.siteOf(op->getResult(0)) : nullptr)
        tied.join(id, site->classId);
    };
    for (const Site &site : entry.sites)
      if (site.op->hasOneUse() && (leavesWorkPending(site.op) || kindOfFactors(site.op)))
        join(site.classId, *site.op->user_begin());
    for (const ConeCover *cover : entry.covers())
      for (const auto &[root, cone] : *cover)
        for (Operation *op : cone.ops)
          join(entry.siteOf(root->getResult(0))->classId, op);
  }

  std::vector<int> numbers(classes.size(), -1);
  auto number = [&](int id) {
    int &cell = numbers[tied.findLeader(id)];
    classes[id].cell = cell = cell < 0 ? cellCount++ : cell;
  };
  for (const EntryPoint &entry : entries)
    for (const Site &site : entry.sites)
      number(site.classId);
  llvm::for_each(llvm::seq(int(classes.size())), number);
}

} // namespace lutc
