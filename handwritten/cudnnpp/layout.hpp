#pragma once

// layout/dlpack.hpp is opt-in, because it needs DLPack's header.
#include <cudnnpp/layout/cudnn_order.hpp>
#include <cudnnpp/layout/shape.hpp>
#include <cudnnpp/layout/transposed.hpp>
