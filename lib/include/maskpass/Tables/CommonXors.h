//===- CommonXors.h - Shares work among many XOR sums ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TABLES_COMMONXORS_H
#define MASKPASS_TABLES_COMMONXORS_H

#include <utility>
#include <vector>

namespace maskpass {

/// Paar's method: the pair of terms that most sums contain becomes a new term,
/// for as long as two sums contain it. Terms are numbered below Terms, and pair
/// i of the result is term Terms + i. Sums are rewritten to use them.
std::vector<std::pair<unsigned, unsigned>>
extractCommonXors(std::vector<std::vector<unsigned>> &Sums, unsigned Terms);

} // namespace maskpass

#endif
