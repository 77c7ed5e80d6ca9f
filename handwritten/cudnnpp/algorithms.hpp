#pragma once

#include <cudnnpp/algorithms/convolution_search.hpp>
#include <cudnnpp/algorithms/ranking.hpp>
#include <cudnnpp/algorithms/rnn_search.hpp>
