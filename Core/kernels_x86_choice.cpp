// Picks among the builds of kernels_x86.cpp.
#include <cpuid.h>

#include "Core/errors.h"
#include "Core/kernels.h"

namespace marbled {

extern const Kernels aesni_kernels, vaes_kernels, avx512_kernels;

namespace {

bool has_wide_aes() {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __builtin_cpu_supports("avx2") && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 &&
         (ecx & bit_VAES) != 0 && (ecx & bit_VPCLMULQDQ) != 0;
}

}  // namespace

std::vector<const Kernels*> supported_kernels() {
  if (!__builtin_cpu_supports("aes") || !__builtin_cpu_supports("pclmul"))
    throw BadInput("this processor lacks the AES-NI and PCLMUL instructions");
  if (!has_wide_aes()) return {&aesni_kernels};
  if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw"))
    return {&vaes_kernels, &aesni_kernels};
  return {&avx512_kernels, &vaes_kernels, &aesni_kernels};
}

}  // namespace marbled
