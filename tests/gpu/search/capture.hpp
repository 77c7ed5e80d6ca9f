#pragma once

#include <cudnnpp/buffer.hpp>

#include "support/errors.hpp"

namespace cudnnpp::test {

/// Calls `during` in the middle of a capture on `stream`, and expects the graph to work after it.
template <class During>
void expect_capture_survives(cudaStream_t stream, const During& during) {
  DeviceBuffer<int> marks{1, 1};
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  marks.subview(0, 1).zero(stream);
  during();
  marks.subview(1, 1).zero(stream);
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
  EXPECT_THAT(marks.to_host(), testing::ElementsAre(1, 1));
  EXPECT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
  EXPECT_THAT(marks.to_host(), testing::ElementsAre(0, 0));
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

}  // namespace cudnnpp::test
