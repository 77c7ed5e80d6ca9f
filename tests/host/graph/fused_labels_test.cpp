#include <gtest/gtest.h>

#include <cudnnpp/fused_labels.hpp>

namespace cudnnpp {
namespace {

constexpr FusedOps ops = FusedOps::scale_bias_activation_conv_bnstats;

template <class Pack, class Label, class Value>
concept Takes = requires(Pack pack, Label label, Value value) {
  fused::set(pack, label, value);
};

static_assert(Takes<FusedOpsConstParamPack, decltype(fused::wdesc), FilterDescriptor>);
static_assert(!Takes<FusedOpsConstParamPack, decltype(fused::wdesc), TensorDescriptor>);
static_assert(!Takes<FusedOpsVariantParamPack, decltype(fused::wdesc), FilterDescriptor>);
static_assert(!Takes<FusedOpsVariantParamPack, decltype(fused::ptr_xdata), double>);
static_assert(!Takes<FusedOpsVariantParamPack, decltype(fused::scalar_double_bn_epsilon), double*>);

TEST(FusedLabels, ConstPackGivesBackWhatItWasGiven) {
  FusedOpsConstParamPack pack(ops);
  EXPECT_FALSE(fused::get(pack, fused::xdesc, Layout::channels_last));

  fused::set(pack, fused::xdesc, TensorDescriptor(DataType::float16, nhwc(2, 5, 7, 32)));
  fused::set(pack, fused::wdesc, FilterDescriptor(DataType::float16, nhwc(64, 3, 3, 32)));
  fused::set(pack, fused::xdata_placeholder, FusedOpsPointerPlaceHolder::ptr_16b_aligned);
  fused::set(pack, fused::bn_mode, BatchNormMode::spatial_persistent);

  EXPECT_EQ(fused::get(pack, fused::xdesc, Layout::channels_last).value().shape(),
            nhwc(2, 5, 7, 32));
  EXPECT_EQ(fused::get(pack, fused::wdesc).value().shape(), nhwc(64, 3, 3, 32));
  EXPECT_EQ(fused::get(pack, fused::xdata_placeholder),
            FusedOpsPointerPlaceHolder::ptr_16b_aligned);
  EXPECT_EQ(fused::get(pack, fused::bn_mode), BatchNormMode::spatial_persistent);
}

TEST(FusedLabels, VariantPackGivesBackWhatItWasGiven) {
  FusedOpsVariantParamPack pack(FusedOps::bn_finalize_statistics_training);
  float stand_in = 0;
  fused::set(pack, fused::ptr_ysum, &stand_in);
  fused::set(pack, fused::scalar_double_bn_epsilon, 0.25F);
  fused::set(pack, fused::scalar_int64_t_bn_accumulation_count, 70);
  EXPECT_EQ(fused::get(pack, fused::ptr_ysum), &stand_in);
  EXPECT_EQ(fused::get(pack, fused::scalar_double_bn_epsilon), 0.25);
  EXPECT_EQ(fused::get(pack, fused::scalar_int64_t_bn_accumulation_count), 70);
}

}  // namespace
}  // namespace cudnnpp
