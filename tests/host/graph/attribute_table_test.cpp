// Holds the generated attribute table against the real library.

#include <gmock/gmock.h>

#include <cudnnpp/graph.hpp>

#ifdef CUDNNPP_HAS_GRAPH_API
#include <algorithm>
#include <set>

#include "described_gpu.hpp"
#include "layer.hpp"

namespace cudnnpp::graph {
namespace {

using Kind = BackendDescriptorType;
using Type = BackendAttributeType;

bool accepts(const AttributeInfo& row, Type type, std::int64_t count, const void* elements) {
  const BackendDescriptor owner(row.owner);
  return cudnnBackendSetAttribute(owner.native(), to_c(row.name), to_c(type), count, elements) ==
         CUDNN_STATUS_SUCCESS;
}

/// A real descriptor of the kind that the attribute holds, if one can be made with no GPU.
std::optional<Descriptor> value_for(const AttributeInfo& row) {
  const test::Layer layer;
  std::vector<Descriptor> values{layer.x,
                                 layer.convolution,
                                 Pointwise(PointwiseMode::add),
                                 Matmul(),
                                 Reduction(ReduceTensorOp::add),
                                 Resample({.mode = ResampleMode::maxpool, .window_dims = {2, 2}}),
                                 KnobChoice(BackendKnobType::stages, 2)};
#ifdef CUDNNPP_HAS_BACKEND_DESCRIPTOR_TYPE_RNG_DESCRIPTOR
  values.push_back(
      Rng({.distribution = RngDistribution::bernoulli, .bernoulli_dist_probability = 0.5}));
#endif
#ifdef CUDNNPP_HAS_BACKEND_DESCRIPTOR_TYPE_DEVICEPROP_DESCRIPTOR
  const OperationGraph graph({.ops = {layer.forward}});
  const EngineConfig config =
      EngineHeuristics({.operation_graph = graph, .device_properties = test::h100()}).results(1)[0];
  values.insert(values.end(), {test::h100(), graph, config, config.engine(),
                               KernelCache({.operation_graph = graph})});
#endif
  if (!row.holds) return layer.forward;
  const auto found = std::ranges::find(values, *row.holds, &Descriptor::kind);
  return found == values.end() ? std::nullopt : std::optional(*found);
}

/// Plain values that cuDNN takes under any name that fits their tag.
struct Plain {
  explicit Plain(Type type) {
    if (type == Type::int64 || type == Type::fraction) words.fill(1);
    if (type == Type::void_ptr) words.fill(reinterpret_cast<std::intptr_t>(&pointee));
  }

  std::array<std::int64_t, 4> words{};
  std::array<std::int64_t, 4> pointee{};
};

bool is_plain(Type type) {
  return type != Type::backend_descriptor && type != Type::handle && type != Type::char_;
}

TEST(AttributeTable, HasARowForEveryAttributeOfTheHeader) {
  std::set<int> typed;
  for (const AttributeInfo& row : attribute_table()) {
    EXPECT_TRUE(typed.insert(static_cast<int>(row.name)).second) << row.name << " has two rows";
  }
  for (const EnumEntry& each : enum_table<BackendAttributeName>().entries) {
    EXPECT_TRUE(typed.contains(each.value)) << each.name;
  }
}

TEST(AttributeTable, EachPlainValueIsTakenByItsOwnerUnderItsTagAndNotUnderAnother) {
  int checked = 0;
  for (const AttributeInfo& row : attribute_table()) {
    if (!row.is_settable || !is_plain(row.type)) continue;
    // cuDNN documents these as placeholders, and refuses them under every tag.
    if (row.name == BackendAttributeName::variant_pack_intermediates ||
        row.name == BackendAttributeName::execution_plan_computed_intermediate_uids) {
      EXPECT_FALSE(accepts(row, row.type, 1, Plain(row.type).words.data())) << row.name;
      continue;
    }
    // These point at values, and are taken only once other attributes have given their type.
    const std::string_view field = row.field;
    if (field == "constant_value" || field == "identity_values") continue;
    const Plain value(row.type);
    EXPECT_TRUE(accepts(row, row.type, 1, value.words.data())) << row.name << " as " << row.type;
    EXPECT_FALSE(accepts(row, Type::behavior_note, 1, value.words.data())) << row.name;
    if (row.name != BackendAttributeName::execution_plan_run_only_intermediate_uids) {
      EXPECT_EQ(accepts(row, row.type, 2, value.words.data()), row.is_list) << row.name;
    }
    ++checked;
  }
  EXPECT_GT(checked, 70);
}

TEST(AttributeTable, EachDescriptorIsTakenByItsOwner) {
  int checked = 0;
  for (const AttributeInfo& row : attribute_table()) {
    if (!row.is_settable || row.type != Type::backend_descriptor) continue;
    const std::optional<Descriptor> value = value_for(row);
    if (!value) continue;
    const cudnnBackendDescriptor_t native = value->native();
    EXPECT_TRUE(accepts(row, row.type, 1, &native)) << row.name;
    EXPECT_FALSE(accepts(row, Type::behavior_note, 1, &native)) << row.name;
    ++checked;
  }
  EXPECT_GT(checked, 100);
}

TEST(AttributeTable, NoResultCanBeSet) {
  int checked = 0;
  for (const AttributeInfo& row : attribute_table()) {
    if (row.is_settable || row.owner == Kind::intermediate_info_descriptor) continue;
    EXPECT_FALSE(accepts(row, row.type, 1, Plain(row.type).words.data())) << row.name;
    ++checked;
  }
  EXPECT_GT(checked, 10);
}

#ifdef CUDNNPP_HAS_BACKEND_DESCRIPTOR_TYPE_DEVICEPROP_DESCRIPTOR
TEST(AttributeTable, EachResultIsGivenUnderItsTag) {
  const OperationGraph graph({.ops = {test::Layer().forward}});
  const EngineHeuristics heuristics({.operation_graph = graph, .device_properties = test::h100()});
  const EngineConfig config = heuristics.results(1).at(0);
  const Plan plan = make_plan(test::h100(), config);
  const std::vector<Descriptor> owners{graph,
                                       heuristics,
                                       config,
                                       plan.algorithm,
                                       config.engine(),
                                       config.engine().knob_info().at(0),
                                       KernelCache({.operation_graph = graph})};
  std::vector<Descriptor> subjects;
  std::vector<std::string> refused;
  int checked = 0;
  for (const AttributeInfo& row : attribute_table()) {
    const auto owner = std::ranges::find(owners, row.owner, &Descriptor::kind);
    if (row.is_settable || owner == owners.end()) continue;
    std::array<std::int64_t, 16> room{};
    std::int64_t count = 0;
    // A list of descriptors is only counted. A single one is the subject of a question.
    const std::int64_t asked = row.holds && row.is_list ? 0 : 1;
    if (row.holds && !row.is_list) {
      room[0] = reinterpret_cast<std::intptr_t>(subjects.emplace_back(*value_for(row)).native());
    }
    if (cudnnBackendGetAttribute(owner->native(), to_c(row.name), to_c(row.type), asked, &count,
                                 asked > 0 ? room.data() : nullptr) != CUDNN_STATUS_SUCCESS) {
      refused.emplace_back(row.field);
    }
    ++checked;
  }
  EXPECT_GT(checked, 10);
  EXPECT_THAT(refused, testing::UnorderedElementsAre("intermediate_info"));
}
#endif

TEST(AttributeTable, CudnnRefusesToCreateIntermediateInfo) {
  cudnnBackendDescriptor_t descriptor = nullptr;
  EXPECT_NE(cudnnBackendCreateDescriptor(to_c(Kind::intermediate_info_descriptor), &descriptor),
            CUDNN_STATUS_SUCCESS);
}

}  // namespace
}  // namespace cudnnpp::graph

#endif
