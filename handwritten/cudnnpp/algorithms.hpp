#pragma once

#include <cudnnpp/algorithms/ranking.hpp>
