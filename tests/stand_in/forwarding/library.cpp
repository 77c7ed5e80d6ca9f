#include "stand_in/forwarding/forwarding.hpp"

namespace cudnnpp::test {
namespace {

const auto stream = reinterpret_cast<cudaStream_t>(0x5000);

FORWARDS(cudnnGetVersion) { EXPECT_EQ(ARRIVE((), get_version()), std::size_t{CUDNN_VERSION}); }
FORWARDS(cudnnGetCudartVersion) {
  EXPECT_EQ(ARRIVE((), get_cudart_version()), cudnnGetCudartVersion());
}

FORWARDS(cudnnGetErrorString) {
  EXPECT_EQ(ARRIVE((CUDNN_STATUS_BAD_PARAM), get_error_string(Status::bad_param)),
            "CUDNN_STATUS_BAD_PARAM");
}

FORWARDS(cudnnGetProperty) {
  EXPECT_EQ(ARRIVE((MINOR_VERSION, out), get_property(MINOR_VERSION)), CUDNN_MINOR);
}

FORWARDS(cudnnSetCallback) {
  EXPECT_NE(
      ARRIVE((2, somewhere, somewhere), set_callback(2, [](const LogMessage&) {})).user_data(),
      nullptr);
}

FORWARDS(cudnnGetCallback) {
  const LogSubscription subscription = set_callback(sev_error_en, [](const LogMessage&) {});
  const auto installed = ARRIVE((out, out, out), get_callback());
  EXPECT_EQ(installed.mask & sev_error_en, sev_error_en);
  EXPECT_EQ(installed.user_data, subscription.user_data());
  EXPECT_EQ(installed.function, subscription.function());
}

FORWARDS_LIFECYCLE(cudnnCreate, cudnnDestroy, (Handle()))
FORWARDS(cudnnSetStream) { ARRIVE((f.handle, stream), f.handle.set_stream(stream)); }

FORWARDS(cudnnGetStream) {
  f.play = [](auto& call) { *call.arguments[1].template as<cudaStream_t>() = stream; };
  EXPECT_EQ(ARRIVE((f.handle, out), f.handle.get_stream()), stream);
}

FORWARDS(cudnnQueryRuntimeError) {
  f.play = [](auto& call) {
    *call["rstatus"].template as<int>() = CUDNN_STATUS_RUNTIME_FP_OVERFLOW;
  };
  EXPECT_EQ(ARRIVE((f.handle, out, CUDNN_ERRQUERY_BLOCKING, nullptr),
                   query_runtime_error(f.handle, ErrQueryMode::blocking)),
            Status::runtime_fp_overflow);
}

#ifdef CUDNNPP_HAS_GET_MAX_DEVICE_VERSION
FORWARDS(cudnnGetMaxDeviceVersion) {
  EXPECT_EQ(ARRIVE((), get_max_device_version()), cudnnGetMaxDeviceVersion());
}
#endif

#ifdef CUDNNPP_HAS_GET_LAST_ERROR_STRING
FORWARDS(cudnnGetLastErrorString) {
  const TensorDescriptor tensor(DataType::float32, nchw(1, 1, 1, 1));
  cudnnSetTensor4dDescriptor(tensor.native(), CUDNN_TENSOR_NCHW_VECT_C, CUDNN_DATA_INT8x4, 1, 3, 1,
                             1);
  EXPECT_FALSE(ARRIVE((out, 4095), get_last_error_string()).empty());
}
FORWARDS(cudnnGraphVersionCheck) { ARRIVE((), graph_version_check()); }
FORWARDS(cudnnOpsVersionCheck) { ARRIVE((), ops_version_check()); }
FORWARDS(cudnnAdvVersionCheck) { ARRIVE((), adv_version_check()); }
FORWARDS(cudnnCnnVersionCheck) { ARRIVE((), cnn_version_check()); }
#endif

#ifdef CUDNNPP_HAS_BACKEND_EXECUTE
BackendDescriptor backend_tensor() {
  return BackendDescriptor(BackendDescriptorType::tensor_descriptor);
}

FORWARDS(cudnnBackendCreateDescriptor) {
  EXPECT_NE(ARRIVE((CUDNN_BACKEND_TENSOR_DESCRIPTOR, out), backend_tensor()).native(), nullptr);
}

FORWARDS(cudnnBackendDestroyDescriptor) {
  f.c_name = "cudnnBackendCreateDescriptor";
  expect_lifecycle(f, "cudnnBackendDestroyDescriptor", backend_tensor);
}

FORWARDS(cudnnBackendInitialize) {
  auto d = backend_tensor();
  f.result = CUDNN_STATUS_SUCCESS;
  ARRIVE((d), backend_initialize(d));
}

FORWARDS(cudnnBackendFinalize) {
  auto d = backend_tensor();
  f.result = CUDNN_STATUS_SUCCESS;
  ARRIVE((d), backend_finalize(d));
}

FORWARDS(cudnnBackendSetAttribute) {
  auto d = backend_tensor();
  const std::vector<std::int64_t> dims{5, 6, 7, 8};
  ARRIVE((d, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 4, dims.data()),
         backend_set_attribute(d, BackendAttributeName::tensor_dimensions,
                               BackendAttributeType::int64, 4, dims.data()));
}

FORWARDS(cudnnBackendGetAttribute) {
  const auto d = backend_tensor();
  std::array<std::int64_t, 8> dims{};
  f.play = [](auto& call) { *call["elementCount"].template as<std::int64_t>() = 5; };
  f.result = CUDNN_STATUS_SUCCESS;
  EXPECT_EQ(ARRIVE((d, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 8, out, dims.data()),
                   backend_get_attribute(d, BackendAttributeName::tensor_dimensions,
                                         BackendAttributeType::int64, 8, dims.data())),
            5);
}

FORWARDS(cudnnBackendExecute) {
  const auto plan = backend_tensor(), pack = backend_tensor();
  ARRIVE((f.handle, plan, pack), backend_execute(f.handle, plan, pack));
}
#endif

#ifdef CUDNNPP_HAS_BACKEND_POPULATE_CUDA_GRAPH
const auto cuda_graph = reinterpret_cast<cudaGraph_t>(0x6000);

FORWARDS(cudnnBackendPopulateCudaGraph) {
  const auto plan = backend_tensor(), pack = backend_tensor();
  ARRIVE((f.handle, plan, pack, cuda_graph),
         backend_populate_cuda_graph(f.handle, plan, pack, cuda_graph));
}

FORWARDS(cudnnBackendUpdateCudaGraph) {
  const auto plan = backend_tensor(), pack = backend_tensor();
  ARRIVE((f.handle, plan, pack, cuda_graph),
         backend_update_cuda_graph(f.handle, plan, pack, cuda_graph));
}
#endif

#ifdef CUDNNPP_HAS_GET_EXECUTION_PLAN_WORKSPACE_SIZE
FORWARDS(cudnnGetExecutionPlanWorkspaceSize) {
  const auto plan = backend_tensor(), pack = backend_tensor();
  EXPECT_EQ(
      ARRIVE((f.handle, plan, pack, out), get_execution_plan_workspace_size(f.handle, plan, pack)),
      fake_size(3));
}
#endif

#ifdef CUDNNPP_HAS_SUBQUADRATIC_OPS_VERSION_CHECK
FORWARDS(cudnnSubquadraticOpsVersionCheck) {
  f.result = CUDNN_STATUS_SUCCESS;
  ARRIVE((), subquadratic_ops_version_check());
}
#endif

#ifdef CUDNNPP_HAS_LONG_FFT_CAUSAL_CONV_1D_GET_BUFFER_SIZES
FORWARDS(cudnnLongFFTCausalConv1dGetBufferSizes) {
  f.play = [](const stand_in::Call& call) {
    *call["workspaceSizeInBytes"].as<std::size_t>() = 7;
    *call["reserveSpaceSizeInBytes"].as<std::size_t>() = 8;
  };
  f.result = CUDNN_STATUS_SUCCESS;
  EXPECT_THAT(ARRIVE((3, 4, 5, 6, CUDNN_DATA_HALF, out, out),
                     long_fft_causal_conv_1d_get_buffer_sizes(3, 4, 5, 6, DataType::float16)),
              FieldsAre(7U, 8U));
}
#endif

constexpr auto fused = FusedOps::bn_finalize_statistics_training;
constexpr auto c_fused = CUDNN_FUSED_BN_FINALIZE_STATISTICS_TRAINING;

template <class Object>
void fused_lifecycle(Forwarding& f, const std::string& noun) {
  f.c_name = "cudnnCreate" + noun;
  ARRIVE((out, c_fused), Object(fused));
  expect_lifecycle(f, "cudnnDestroy" + noun, [] { return Object(fused); });
}

FORWARDS(cudnnCreateFusedOpsPlan) { fused_lifecycle<FusedOpsPlan>(f, "FusedOpsPlan"); }
FORWARDS(cudnnDestroyFusedOpsPlan) { case_cudnnCreateFusedOpsPlan(f); }
FORWARDS(cudnnCreateFusedOpsConstParamPack) {
  fused_lifecycle<FusedOpsConstParamPack>(f, "FusedOpsConstParamPack");
}
FORWARDS(cudnnDestroyFusedOpsConstParamPack) { case_cudnnCreateFusedOpsConstParamPack(f); }
FORWARDS(cudnnCreateFusedOpsVariantParamPack) {
  fused_lifecycle<FusedOpsVariantParamPack>(f, "FusedOpsVariantParamPack");
}
FORWARDS(cudnnDestroyFusedOpsVariantParamPack) { case_cudnnCreateFusedOpsVariantParamPack(f); }

FORWARDS(cudnnSetFusedOpsConstParamPackAttribute) {
  FusedOpsConstParamPack pack(fused);
  const cudnnBatchNormMode_t mode = CUDNN_BATCHNORM_SPATIAL;
  ARRIVE((pack, CUDNN_PARAM_BN_MODE, &mode),
         set_fused_ops_const_param_pack_attribute(pack, FusedOpsConstParamLabel::bn_mode, &mode));
}

FORWARDS(cudnnGetFusedOpsConstParamPackAttribute) {
  FusedOpsConstParamPack pack(fused);
  cudnnBatchNormMode_t given = CUDNN_BATCHNORM_SPATIAL, read{};
  cudnnSetFusedOpsConstParamPackAttribute(pack.native(), CUDNN_PARAM_BN_MODE, &given);
  EXPECT_FALSE(ARRIVE(
      (pack, CUDNN_PARAM_BN_MODE, &read, out),
      get_fused_ops_const_param_pack_attribute(pack, FusedOpsConstParamLabel::bn_mode, &read)));
  EXPECT_EQ(read, given);
}

constexpr auto epsilon_label = FusedOpsVariantParamLabel::scalar_double_bn_epsilon;

FORWARDS(cudnnSetFusedOpsVariantParamPackAttribute) {
  FusedOpsVariantParamPack pack(fused);
  double epsilon = 0.5;
  ARRIVE((pack, CUDNN_SCALAR_DOUBLE_BN_EPSILON, &epsilon),
         set_fused_ops_variant_param_pack_attribute(pack, epsilon_label, &epsilon));
}

FORWARDS(cudnnGetFusedOpsVariantParamPackAttribute) {
  const FusedOpsVariantParamPack pack(fused);
  double epsilon = 0;
  ARRIVE((pack, CUDNN_SCALAR_DOUBLE_BN_EPSILON, &epsilon),
         get_fused_ops_variant_param_pack_attribute(pack, epsilon_label, &epsilon));
}

FORWARDS(cudnnMakeFusedOpsPlan) {
  FusedOpsPlan plan(fused);
  const FusedOpsConstParamPack pack(fused);
  EXPECT_EQ(ARRIVE((f.handle, plan, pack, out), make_fused_ops_plan(f.handle, plan, pack)),
            stand_in::fake_size(3));
}

FORWARDS(cudnnFusedOpsExecute) {
  const FusedOpsPlan plan(fused);
  const FusedOpsVariantParamPack pack(fused);
  ARRIVE((f.handle, plan, pack), fused_ops_execute(f.handle, plan, pack));
}

}  // namespace
}  // namespace cudnnpp::test
