#pragma once

#include <string>

#include "kernels.hpp"

namespace sentrack {

// The fastest that this processor runs, if the name is empty. Throws InputError for one that it does not.
const InstructionSet& choose_kernels(const std::string& name);

}  // namespace sentrack
