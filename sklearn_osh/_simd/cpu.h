/* What Cython cannot say: what this build and its compiler offer, and what the processor runs. */

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

/* Whether the compiler is known to keep a gang's array of sums in registers. */
#if defined(__clang__) ? __clang_major__ >= 16 : defined(__GNUC__)
#define HOLDS_GANGS 1
#else
#define HOLDS_GANGS 0
#endif

#if defined(__GNUC__)
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define PREFETCH(address)
#endif

/* 0 for the baseline, 1 for AVX2 with FMA, 2 for AVX-512 (F, DQ, BW and VL). */
#if defined(__x86_64__) && defined(__GNUC__)
static inline int widest_level(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 0;
    return 1 + (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"));
}
#elif defined(_M_X64)
#include <intrin.h>
static inline int widest_level(void) {
    const unsigned fma_and_xsave = 1u << 12 | 1u << 27, avx2 = 1u << 5;
    const unsigned avx512 = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31;
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    if ((basic[2] & fma_and_xsave) != fma_and_xsave) return 0;
    /* XCR0 says which registers the operating system saves. */
    if (!(extended[1] & avx2) || (_xgetbv(0) & 0x06) != 0x06) return 0;
    return 1 + ((extended[1] & avx512) == avx512 && (_xgetbv(0) & 0xe6) == 0xe6);
}
#else
static inline int widest_level(void) { return 0; }
#endif
