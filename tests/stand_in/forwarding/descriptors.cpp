#include "stand_in/forwarding/forwarding.hpp"

namespace cudnnpp::test {
namespace {

constexpr DataType half = DataType::float16;
constexpr auto propagate = NanPropagation::propagate_nan;

FORWARDS_LIFECYCLE(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor, (any_tensor()),
                   Layout::channels_first)

FORWARDS(cudnnSetTensor4dDescriptor) {
  auto d = any_tensor();
  ARRIVE((d, CUDNN_TENSOR_NHWC, CUDNN_DATA_HALF, 3, 4, 5, 6),
         d.set_4d(TensorFormat::nhwc, half, 3, 4, 5, 6));
  EXPECT_EQ(d.shape(), nhwc(3, 5, 6, 4));
}

FORWARDS(cudnnSetTensor4dDescriptorEx) {
  auto d = any_tensor();
  ARRIVE((d, CUDNN_DATA_HALF, 3, 4, 5, 6, 200, 40, 7, 1),
         d.set_4d_ex(half, 3, 4, 5, 6, 200, 40, 7, 1));
  EXPECT_EQ(d.shape(), strided({3, 4, 5, 6}, {200, 40, 7, 1}));
}

FORWARDS(cudnnGetTensor4dDescriptor) {
  const TensorDescriptor d(half, nhwc(2, 5, 7, 3));
  EXPECT_THAT(ARRIVE((d, out, out, out, out, out, out, out, out, out), d.get_4d()),
              FieldsAre(half, 2, 3, 5, 7, 105, 1, 21, 3));
}

FORWARDS(cudnnSetTensorNdDescriptor) {
  auto d = any_tensor();
  ARRIVE((d, CUDNN_DATA_HALF, 4, Ints{2, 3, 5, 7}, Ints{105, 1, 21, 3}),
         d.set(half, nhwc(2, 5, 7, 3)));
}

FORWARDS(cudnnSetTensorNdDescriptorEx) {
  auto d = any_tensor();
  ARRIVE((d, CUDNN_TENSOR_NCHW_VECT_C, CUDNN_DATA_INT8x4, 4, Ints{2, 8, 5, 7}),
         d.set(DataType::int8x4, nchw_vect_c(2, 8, 5, 7, 4)));
}

FORWARDS(cudnnGetTensorNdDescriptor) {
  const TensorDescriptor d(half, nhwc(2, 5, 7, 3));
  EXPECT_THAT(ARRIVE((d, 6, out, out, out, out), d.get_nd()),
              FieldsAre(half, Ints{2, 3, 5, 7}, Ints{105, 1, 21, 3}));
}

FORWARDS(cudnnGetTensorSizeInBytes) {
  const auto d = any_tensor();
  EXPECT_EQ(ARRIVE((d, out), d.get_size_in_bytes()), 1728U);
}

FilterDescriptor any_filter() { return FilterDescriptor(half, nhwc(4, 5, 6, 3)); }

FORWARDS_LIFECYCLE(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor, (any_filter()))

FORWARDS(cudnnSetFilter4dDescriptor) {
  auto d = any_filter();
  ARRIVE((d, CUDNN_DATA_HALF, CUDNN_TENSOR_NHWC, 3, 4, 5, 6),
         d.set_4d(half, TensorFormat::nhwc, 3, 4, 5, 6));
  EXPECT_EQ(d.shape(), nhwc(3, 5, 6, 4));
}

FORWARDS(cudnnGetFilter4dDescriptor) {
  const auto d = any_filter();
  EXPECT_THAT(ARRIVE((d, out, out, out, out, out, out), d.get_4d()),
              FieldsAre(half, TensorFormat::nhwc, 4, 3, 5, 6));
}

FORWARDS(cudnnSetFilterNdDescriptor) {
  auto d = any_filter();
  ARRIVE((d, CUDNN_DATA_HALF, CUDNN_TENSOR_NHWC, 4, Ints{2, 3, 5, 7}),
         d.set(half, nhwc(2, 5, 7, 3)));
}

FORWARDS(cudnnGetFilterNdDescriptor) {
  const auto d = any_filter();
  EXPECT_THAT(ARRIVE((d, 6, out, out, out, out), d.get_nd()),
              FieldsAre(half, TensorFormat::nhwc, Ints{4, 3, 5, 6}));
}

FORWARDS(cudnnGetFilterSizeInBytes) {
  const auto d = any_filter();
  EXPECT_EQ(ARRIVE((d, out), d.get_size_in_bytes()), 720U);
}

const TensorTransformSettings folding{TensorFormat::nhwc, {0, 0, 1, 2}, {0, 1, 0, 3}, {3, 7}};

FORWARDS_LIFECYCLE(cudnnCreateTensorTransformDescriptor, cudnnDestroyTensorTransformDescriptor,
                   (TensorTransformDescriptor(folding)), 4)

FORWARDS(cudnnSetTensorTransformDescriptor) {
  TensorTransformDescriptor d(TensorFormat::nchw, {0, 0, 0, 0});
  ARRIVE((d, 4, CUDNN_TENSOR_NHWC, Ints{0, 0, 1, 2}, Ints{0, 1, 0, 3}, Ints{3, 7},
          CUDNN_TRANSFORM_FOLD),
         d.set(folding));
}

FORWARDS(cudnnGetTensorTransformDescriptor) {
  const TensorTransformDescriptor d(folding);
  EXPECT_THAT(ARRIVE((d, 4, out, out, out, out, out), d.get(4)),
              FieldsAre(TensorFormat::nhwc, Ints{0, 0, 1, 2}, Ints{0, 1, 0, 3}, std::vector{3U, 7U},
                        FoldingDirection::fold));
}

FORWARDS(cudnnInitTransformDest) {
  const TensorTransformDescriptor d(folding);
  const auto source = any_tensor();
  const auto result = ARRIVE((d, source, out, out), init_transform_dest(d, source));
  EXPECT_EQ(result.dest_desc.shape(), nhwc(2, 3, 2, 84));
  EXPECT_EQ(result.dest_size_in_bytes, 4032U);
}

FORWARDS_LIFECYCLE(cudnnCreateOpTensorDescriptor, cudnnDestroyOpTensorDescriptor,
                   (OpTensorDescriptor(OpTensorOp::add)))

FORWARDS(cudnnSetOpTensorDescriptor) {
  OpTensorDescriptor d(OpTensorOp::add);
  ARRIVE((d, CUDNN_OP_TENSOR_MAX, CUDNN_DATA_FLOAT, CUDNN_PROPAGATE_NAN), d.set(OpTensorOp::max));
}

FORWARDS(cudnnGetOpTensorDescriptor) {
  const OpTensorDescriptor d(OpTensorOp::max);
  EXPECT_THAT(ARRIVE((d, out, out, out), d.get()),
              FieldsAre(OpTensorOp::max, DataType::float32, propagate));
}

const ReduceTensorSettings largest{ReduceTensorOp::max, DataType::float64,
                                   NanPropagation::not_propagate_nan,
                                   ReduceTensorIndices::flattened_indices};

FORWARDS_LIFECYCLE(cudnnCreateReduceTensorDescriptor, cudnnDestroyReduceTensorDescriptor,
                   (ReduceTensorDescriptor(largest)))

FORWARDS(cudnnSetReduceTensorDescriptor) {
  ReduceTensorDescriptor d(ReduceTensorOp::add);
  ARRIVE((d, CUDNN_REDUCE_TENSOR_MAX, CUDNN_DATA_DOUBLE, CUDNN_NOT_PROPAGATE_NAN,
          CUDNN_REDUCE_TENSOR_FLATTENED_INDICES, CUDNN_32BIT_INDICES),
         d.set(largest));
}

FORWARDS(cudnnGetReduceTensorDescriptor) {
  const ReduceTensorDescriptor d(largest);
  EXPECT_THAT(ARRIVE((d, out, out, out, out, out), d.get()),
              FieldsAre(largest.op, largest.compute_type, largest.nan_propagation, largest.indices,
                        IndicesType::bits32));
}

FORWARDS(cudnnGetReductionIndicesSize) {
  const ReduceTensorDescriptor d(largest);
  const auto a = any_tensor(), c = any_tensor();
  EXPECT_EQ(ARRIVE((f.handle, d, a, c, out), get_reduction_indices_size(f.handle, d, a, c)),
            fake_size(4));
}

FORWARDS(cudnnGetReductionWorkspaceSize) {
  const ReduceTensorDescriptor d(largest);
  const auto a = any_tensor(), c = any_tensor();
  EXPECT_EQ(ARRIVE((f.handle, d, a, c, out), get_reduction_workspace_size(f.handle, d, a, c)),
            fake_size(4));
}

FORWARDS_LIFECYCLE(cudnnCreateActivationDescriptor, cudnnDestroyActivationDescriptor,
                   (ActivationDescriptor(ActivationMode::relu)))

FORWARDS(cudnnSetActivationDescriptor) {
  ActivationDescriptor d(ActivationMode::relu);
  ARRIVE((d, CUDNN_ACTIVATION_ELU, CUDNN_PROPAGATE_NAN, 0.5), d.set(ActivationMode::elu, 0.5));
}

FORWARDS(cudnnGetActivationDescriptor) {
  const ActivationDescriptor d(ActivationMode::elu, 0.5);
  EXPECT_THAT(ARRIVE((d, out, out, out), d.get()), FieldsAre(ActivationMode::elu, propagate, 0.5));
}

#ifdef CUDNNPP_HAS_SET_ACTIVATION_DESCRIPTOR_SWISH_BETA
FORWARDS(cudnnSetActivationDescriptorSwishBeta) {
  ActivationDescriptor d(ActivationMode::swish);
  ARRIVE((d, 2.5), d.set_swish_beta(2.5));
  EXPECT_EQ(d.swish_beta(), 2.5);
}

FORWARDS(cudnnGetActivationDescriptorSwishBeta) {
  const ActivationDescriptor d({.mode = ActivationMode::swish, .swish_beta = 2.5});
  EXPECT_EQ(ARRIVE((d, out), d.get_swish_beta()), 2.5);
}
#endif

FORWARDS_LIFECYCLE(cudnnCreateLRNDescriptor, cudnnDestroyLRNDescriptor, (LrnDescriptor()))

FORWARDS(cudnnSetLRNDescriptor) {
  LrnDescriptor d;
  ARRIVE((d, 3, 0.5, 0.25, 1.5), d.set(3, 0.5, 0.25, 1.5));
}

FORWARDS(cudnnGetLRNDescriptor) {
  const LrnDescriptor d(3, 0.5, 0.25, 1.5);
  EXPECT_THAT(ARRIVE((d, out, out, out, out), d.get()), FieldsAre(3U, 0.5, 0.25, 1.5));
}

constexpr auto exact_max = PoolingMode::max_deterministic;
const PoolingSettings pooling{exact_max, {6, 7}, {0, 2}, {4, 5}};

FORWARDS_LIFECYCLE(cudnnCreatePoolingDescriptor, cudnnDestroyPoolingDescriptor,
                   (PoolingDescriptor(pooling)))

FORWARDS(cudnnSetPooling2dDescriptor) {
  PoolingDescriptor d(PoolingMode::max, {2});
  ARRIVE((d, CUDNN_POOLING_MAX_DETERMINISTIC, CUDNN_PROPAGATE_NAN, 6, 7, 0, 2, 4, 5),
         d.set_2d(exact_max, propagate, 6, 7, 0, 2, 4, 5));
  EXPECT_EQ(d.window(), pooling.window);
}

FORWARDS(cudnnGetPooling2dDescriptor) {
  const PoolingDescriptor d(pooling);
  EXPECT_THAT(ARRIVE((d, out, out, out, out, out, out, out, out), d.get_2d()),
              FieldsAre(exact_max, propagate, 6, 7, 0, 2, 4, 5));
}

FORWARDS(cudnnSetPoolingNdDescriptor) {
  PoolingDescriptor d(PoolingMode::max, {2});
  ARRIVE((d, CUDNN_POOLING_MAX_DETERMINISTIC, CUDNN_PROPAGATE_NAN, 2, Ints{6, 7}, Ints{0, 2},
          Ints{4, 5}),
         d.set(pooling));
}

FORWARDS(cudnnGetPoolingNdDescriptor) {
  const PoolingDescriptor d(pooling);
  EXPECT_THAT(ARRIVE((d, 6, out, out, out, out, out, out), d.get_nd()),
              FieldsAre(exact_max, propagate, Ints{6, 7}, Ints{0, 2}, Ints{4, 5}));
}

FORWARDS(cudnnGetPoolingNdForwardOutputDim) {
  const PoolingDescriptor d(pooling);
  const TensorDescriptor x(half, nhwc(2, 18, 23, 3));
  EXPECT_EQ(ARRIVE((d, x, 4, out), get_pooling_nd_forward_output_dim(d, x)), nhwc(2, 4, 5, 3));
}

FORWARDS(cudnnGetPooling2dForwardOutputDim) {
  const PoolingDescriptor d(pooling);
  const TensorDescriptor x(half, nhwc(2, 18, 23, 3));
  EXPECT_EQ(ARRIVE((d, x, out, out, out, out), get_pooling_2d_forward_output_dim(d, x)),
            nhwc(2, 4, 5, 3));
}

FORWARDS_LIFECYCLE(cudnnCreateDropoutDescriptor, cudnnDestroyDropoutDescriptor,
                   (DropoutDescriptor(f.handle, 0.5F)), f.handle)

FORWARDS(cudnnDropoutGetStatesSize) {
  EXPECT_EQ(ARRIVE((f.handle, out), dropout_get_states_size(f.handle)), fake_size(1));
}

FORWARDS(cudnnDropoutGetReserveSpaceSize) {
  const auto x = any_tensor();
  EXPECT_GE(ARRIVE((x, out), dropout_get_reserve_space_size(x)), 432U / 8);
}

FORWARDS(cudnnSetDropoutDescriptor) {
  DropoutDescriptor d(f.handle, 0.5F);
  Workspace states(1024);
  ARRIVE((d, f.handle, 0.25, states.view().region().data, 1024, 7),
         d.set(f.handle, 0.25F, 7, std::move(states)));
}

FORWARDS(cudnnRestoreDropoutDescriptor) {
  DropoutDescriptor d(f.handle, 0.5F);
  Workspace states(1024);
  ARRIVE((d, f.handle, 0.25, states.view().region().data, 1024, 7),
         d.restore(f.handle, 0.25F, std::move(states), 7));
}

FORWARDS(cudnnGetDropoutDescriptor) {
  const DropoutDescriptor d(f.handle, 0.5F);
  f.play = [&](const stand_in::Call& call) {
    *call["dropout"].as<float>() = 0.25F;
    *call["states"].as<void*>() = &f;
    *call["seed"].as<unsigned long long>() = 7;
  };
  EXPECT_THAT(ARRIVE((d, f.handle, out, out, out), d.get(f.handle)), FieldsAre(0.25F, &f, 7U));
}

FORWARDS_LIFECYCLE(cudnnCreateSpatialTransformerDescriptor,
                   cudnnDestroySpatialTransformerDescriptor,
                   (SpatialTransformerDescriptor(half, nchw(1, 2, 3, 4))), half, nchw(1, 2, 3, 4),
                   SamplerType::bilinear)

FORWARDS(cudnnSetSpatialTransformerNdDescriptor) {
  SpatialTransformerDescriptor d(DataType::float32, nchw(1, 2, 3, 4));
  ARRIVE((d, CUDNN_SAMPLER_BILINEAR, CUDNN_DATA_HALF, 4, Ints{2, 3, 5, 7}),
         d.set(half, nhwc(2, 5, 7, 3)));
}

}  // namespace
}  // namespace cudnnpp::test
