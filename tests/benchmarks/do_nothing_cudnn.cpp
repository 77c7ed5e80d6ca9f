// Preloaded ahead of libcudnn, this turns the operations under calls/ into an instant success, so
// that what is left to time is cudnnpp's own cost. Descriptors and sizes still come from cuDNN.

#define DO_NOTHING(function) \
  extern "C" int function() { return 0; }

DO_NOTHING(cudnnActivationForward)
DO_NOTHING(cudnnAddTensor)
DO_NOTHING(cudnnBatchNormalizationBackwardEx)
DO_NOTHING(cudnnBatchNormalizationForwardInference)
DO_NOTHING(cudnnCTCLoss_v8)
DO_NOTHING(cudnnConvolutionBackwardFilter)
DO_NOTHING(cudnnConvolutionForward)
DO_NOTHING(cudnnDivisiveNormalizationForward)
DO_NOTHING(cudnnDropoutForward)
DO_NOTHING(cudnnLRNCrossChannelForward)
DO_NOTHING(cudnnMultiHeadAttnForward)
DO_NOTHING(cudnnNormalizationForwardInference)
DO_NOTHING(cudnnOpTensor)
DO_NOTHING(cudnnPoolingForward)
DO_NOTHING(cudnnRNNForward)
DO_NOTHING(cudnnReduceTensor)
DO_NOTHING(cudnnScaleTensor)
DO_NOTHING(cudnnSoftmaxForward)
DO_NOTHING(cudnnSpatialTfSamplerForward)
DO_NOTHING(cudnnTransformTensor)
