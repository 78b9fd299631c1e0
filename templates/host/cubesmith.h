/*
 * C[batch, m, n] = A * B + bias[n], row-major, accumulated in fp32.
 *
 * Every function is thread-safe and returns a cubesmith_status unless it says otherwise. Later
 * releases add to this header and change nothing in it.
 */
#ifndef CUBESMITH_H
#define CUBESMITH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum cubesmith_status {
{%- for status in statuses %}
    CUBESMITH_{{ status.name() }} = {{ status.code() }}, /* {{ status.text() }} */
{%- endfor %}
};

enum cubesmith_dtype {
    CUBESMITH_FP16 = 0,
    CUBESMITH_BF16 = 1,
    CUBESMITH_FP32 = 2,
    CUBESMITH_HF32 = 3, /* fp32 in memory, rounded to 10 fraction bits before multiplying */
};

/* Where a plan came from. */
enum cubesmith_origin {
    CUBESMITH_ORIGIN_EMPTY = 0,   /* C has no elements, so nothing is launched */
    CUBESMITH_ORIGIN_CATALOG = 1, /* the tuned plan of a catalog case */
    CUBESMITH_ORIGIN_RULES = 2,   /* the run-time rules */
    CUBESMITH_ORIGIN_GENERAL = 3, /* the general kernel, as the rules want one that is not here */
};

/* Sizes and batch axes run from 0 to 2^31 - 1, and a tensor is smaller than 1 TiB. */
typedef struct {
    int64_t m, n, k;
    int64_t batch_a[4], batch_b[4]; /* right-aligned, padded with 1; they broadcast as in NumPy */
    int32_t dtype;                  /* of A and B */
    int32_t out_dtype;              /* of C and the bias: that of A as stored, or CUBESMITH_FP32 */
    int32_t trans_a;                /* 1 if A is stored [k, m], 0 if [m, k] */
    int32_t trans_b;                /* 1 if B is stored [n, k], 0 if [k, n] */
    int32_t bias;                   /* 1 or 0 */
} cubesmith_problem;

typedef struct {
    uint64_t tiling_key;
    uint64_t workspace_bytes;
    uint32_t blocks;
    int32_t origin; /* a cubesmith_origin */
} cubesmith_plan;

/* Bytes of device memory that a launch needs as scratch space. It need not be cleared. */
int cubesmith_workspace_size(const cubesmith_problem* problem, uint64_t* bytes);

/*
 * Queues the product on `stream`, an aclrtStream, and returns; a fault on the device shows when the
 * stream is synchronised. The tensors are contiguous, in device memory, and C overlaps no other.
 * A pointer may be null where it would point to no bytes. Launches that may overlap in time need a
 * workspace each.
 */
int cubesmith_launch(const cubesmith_problem* problem, const void* a, const void* b, const void* bias, void* c,
                     void* workspace, void* stream);

/*
 * The plan that a launch would use; this needs no device. Unless `tiling` is null it receives the
 * kernel's tiling data, whose layout belongs to this bundle alone, and `tiling_bytes` must equal
 * cubesmith_tiling_size().
 */
int cubesmith_get_plan(const cubesmith_problem* problem, cubesmith_plan* plan, void* tiling, size_t tiling_bytes);

/* The same for a case by its place in the catalog. Cases may share a problem and differ in plan. */
int cubesmith_case_workspace_size(uint32_t index, uint64_t* bytes);
int cubesmith_case_launch(uint32_t index, const void* a, const void* b, const void* bias, void* c, void* workspace,
                          void* stream);
int cubesmith_case_get_plan(uint32_t index, cubesmith_plan* plan, void* tiling, size_t tiling_bytes);
int cubesmith_case_problem(uint32_t index, cubesmith_problem* problem);

/* Returns a case's name in UTF-8, or null if there is no such case. */
const char* cubesmith_case_name(uint32_t index);

/* Returns the number of cases. */
uint32_t cubesmith_case_count(void);

/* Returns the bytes in the tiling data. */
size_t cubesmith_tiling_size(void);

/* Returns the cube cores that plans may use. On a device with fewer, a kernel that splits K hangs. */
uint32_t cubesmith_cube_cores(void);

/* Returns a description of any status, never null. */
const char* cubesmith_status_text(int status);

#ifdef __cplusplus
}
#endif

#endif /* CUBESMITH_H */
