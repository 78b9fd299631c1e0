/*
 * C[batch, m, n] = A * B + bias[n], row-major, accumulated in fp32. The `_ex` functions also take
 * strides, NZ weights, accumulation, quantised inputs, groups and epilogues.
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
    CUBESMITH_ORIGIN_RANGE = 4,   /* the plan of an interval of a range of M, fitted to this M */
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

/*
 * One fp16 product of no size; start from it. A batch that ends in three zeros is refused, as that is
 * what an initialiser that leaves it out gives.
 */
#define CUBESMITH_PROBLEM_INIT {0, 0, 0, {1, 1, 1, 1}, {1, 1, 1, 1}, CUBESMITH_FP16, CUBESMITH_FP16, 0, 0, 0}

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
 * Each is aligned to the size of its elements, and the workspace to 4 bytes. A pointer may be null
 * where it would point to no bytes. Launches that may overlap in time need a workspace each.
 *
 * The call clears the thread's last runtime error. After CUBESMITH_RUNTIME_ERROR,
 * aclrtGetLastError(ACL_RT_THREAD_LEVEL) gives the cause.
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

/* A case that is a range stands in those calls at its largest M. This gives its least that launches. */
int cubesmith_case_lowest_m(uint32_t index, int64_t* m);

/* The largest workspace that any size of a case needs, unless `max_cores` rules its plan out. */
int cubesmith_case_max_workspace_size(uint32_t index, uint64_t* bytes);

/*
 * Returns bytes of workspace that serve every launch, of declared sizes or not. The one exception is
 * CUBESMITH_EPILOGUE_SWIGLU_QUANT at a size that is not declared, which needs 4 bytes an element of C.
 */
uint64_t cubesmith_max_workspace_size(void);

/* Returns a case's name in UTF-8, or null if there is no such case. */
const char* cubesmith_case_name(uint32_t index);

/* Returns the number of cases. */
uint32_t cubesmith_case_count(void);

/* Returns the bytes in the tiling data. */
size_t cubesmith_tiling_size(void);

/* Returns the cube cores that plans may use. With fewer, a launch may give CUBESMITH_TOO_FEW_CORES. */
uint32_t cubesmith_cube_cores(void);

/* The cube cores, each with its two vector cores, that the device and its limits leave to `stream`. */
int cubesmith_stream_cores(void* stream, uint32_t* cores);

/* Returns "npu", or "cpu-reference" in the build that has plain loops on host memory in place of the kernels. */
const char* cubesmith_backend(void);

/* Returns a description of any status, never null. */
const char* cubesmith_status_text(int status);

/*
 * The `_ex` functions. Their structs start with their own size, and a field that is 0 takes its
 * default. A shorter struct is read as if zeros followed; a longer one may hold only zeros beyond the
 * fields that are declared here.
 */

/* Element types. They are numbered apart from cubesmith_dtype, in which 0 is a type. */
enum cubesmith_type {
    CUBESMITH_TYPE_DEFAULT = 0,
{%- for (name, number) in types %}
    {{ name }} = {{ number }},
{%- endfor %}
};

enum cubesmith_format {
    CUBESMITH_FORMAT_ND = 0, /* row after row */
    CUBESMITH_FORMAT_NZ = 1, /* blocks of 32-byte columns, each padded with zeros to a multiple of 16 rows */
};

enum cubesmith_scale {
    CUBESMITH_SCALE_NONE = 0,
    CUBESMITH_SCALE_TENSOR = 1,  /* one scale; for a grouped B, one a group */
    CUBESMITH_SCALE_TOKEN = 2,   /* [m] */
    CUBESMITH_SCALE_CHANNEL = 3, /* [n] */
    CUBESMITH_SCALE_MX = 4,      /* e8m0: [m or n, ceil(k / 64), 2], transposed with its operand */
};

enum cubesmith_group_axis {
    CUBESMITH_GROUP_AXIS_M = 0, /* B, its scales and the bias gain a leading axis */
    CUBESMITH_GROUP_AXIS_K = 1, /* C does; it needs trans_a */
};

enum cubesmith_group_list {
    CUBESMITH_GROUP_LIST_COUNTS = 0,
    CUBESMITH_GROUP_LIST_CUMULATIVE = 1,
};

enum cubesmith_epilogue {
    CUBESMITH_EPILOGUE_NONE = 0,
    CUBESMITH_EPILOGUE_RELU = 1,
    CUBESMITH_EPILOGUE_SWIGLU = 2,       /* silu(left half) * right half, so C has n / 2 columns */
    CUBESMITH_EPILOGUE_SWIGLU_QUANT = 3, /* the same, quantised as A is, with its scales in scale_c */
};

/* Each field is the catalog's column of the same name. Pitches and strides count elements. */
typedef struct {
    uint64_t size; /* sizeof(cubesmith_problem_ex) */
    int64_t m, n, k;
    int64_t batch_a[4], batch_b[4];
    int64_t dtype, out_dtype; /* cubesmith_type, as are the other types */
    int64_t trans_a, trans_b, bias;
    int64_t dtype_b, bias_dtype;
    int64_t format_b;                                 /* a cubesmith_format */
    int64_t lda, ldb, ldc;                            /* from one stored row to the next */
    int64_t has_stride_a, has_stride_b, has_stride_c; /* 1 if the strides are given, since they may be 0 */
    int64_t stride_a[4], stride_b[4], stride_c[4];    /* right-aligned as the batch is; groups are its last axis */
    int64_t accumulate;                               /* 1 adds the product to what C holds */
    int64_t scale_a, scale_b;                         /* cubesmith_scale */
    int64_t scale_dtype;                              /* of B's tensor or channel scale; A's is fp32 */
    int64_t groups;                                   /* entries of the group list, up to 1024 */
    int64_t group_axis, group_list;                   /* a cubesmith_group_axis and a cubesmith_group_list */
    int64_t epilogue;                                 /* a cubesmith_epilogue */
    int64_t batch_invariant;                          /* 1: a row of C has the same bits at any M and batch */
    int64_t max_cores;                                /* not a column: the most cube cores that the plan may use */
} cubesmith_problem_ex;

/* One fp16 product of no size; start from it. */
#define CUBESMITH_PROBLEM_EX_INIT                                                                       \
    {sizeof(cubesmith_problem_ex), 0, 0, 0, {1, 1, 1, 1}, {1, 1, 1, 1}, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, \
     0, 0, 0, {0, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}

/* Device addresses. Those that the problem has no use for are ignored. */
typedef struct {
    uint64_t size; /* sizeof(cubesmith_tensors) */
    const void* a;
    const void* b;
    const void* bias;
    void* c;
    const void* scale_a;
    const void* scale_b;
    void* scale_c;
    const void* group_list; /* int64; the host never reads it */
    void* workspace;
} cubesmith_tensors;

#define CUBESMITH_TENSORS_INIT {sizeof(cubesmith_tensors), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL}

enum cubesmith_tensor {
{%- for (name, number) in tensors %}
    {{ name }} = {{ number }},
{%- endfor %}
};

int cubesmith_workspace_size_ex(const cubesmith_problem_ex* problem, uint64_t* bytes);
int cubesmith_launch_ex(const cubesmith_problem_ex* problem, const cubesmith_tensors* tensors, void* stream);
int cubesmith_get_plan_ex(const cubesmith_problem_ex* problem, cubesmith_plan* plan, void* tiling, size_t tiling_bytes);
int cubesmith_case_launch_ex(uint32_t index, const cubesmith_tensors* tensors, void* stream);

/* Set `problem->size` first. */
int cubesmith_case_problem_ex(uint32_t index, cubesmith_problem_ex* problem);

/* Bytes from the first of a cubesmith_tensor to its last, gaps and padding included; 0 if there is none. */
int cubesmith_tensor_size_ex(const cubesmith_problem_ex* problem, int tensor, uint64_t* bytes);

/* Returns the rule that `problem` breaks, or null if the bundle has a plan for it. */
const char* cubesmith_refusal_text_ex(const cubesmith_problem_ex* problem);

#ifdef __cplusplus
}
#endif

#endif /* CUBESMITH_H */
