// Vector arithmetic.
#include "runtime.h"

using namespace AscendC;

namespace cubesmith_record {
namespace {

struct Repeat {
    uint64_t times;
    uint64_t blockStrides[3];
    uint64_t repeatStrides[3];
};

const char* NameOf(RoundMode mode)
{
    if (mode != RoundMode::CAST_NONE && mode != RoundMode::CAST_RINT) Unsupported("`Cast` that does not round to nearest even");
    return mode == RoundMode::CAST_NONE ? "none" : "rint";
}

#define REPEAT " repeat=%u/%u,%u,%u/%u,%u,%u"
#define VECTOR_FORM(operands) \
    (repeat != nullptr ? "Vector op=%s dst=%t count=%u " operands REPEAT : "Vector op=%s dst=%t count=%u " operands)

void IssueVector(const VectorCall& call, uint64_t count, const Repeat* repeat)
{
    const Repeat r = repeat != nullptr ? *repeat : Repeat{};
    const auto issue = [&](const char* form, auto... operands) {
        Issue(VECTOR, form,
              {Text(call.op), Operand(*call.dst), count, operands..., r.times, r.blockStrides[0], r.blockStrides[1],
               r.blockStrides[2], r.repeatStrides[0], r.repeatStrides[1], r.repeatStrides[2]});
    };
    if (call.src0 == nullptr) return issue(VECTOR_FORM("scalar_bits=%u"), call.scalarBits);
    if (!IsFloat(call.dst->element) || !IsFloat(call.src0->element)) Unsupported("`%s` on integers or 8-bit floats", call.op);
    if (call.src1 != nullptr) return issue(VECTOR_FORM("src0=%t src1=%t"), Operand(*call.src0), Operand(*call.src1));
    if (call.round != nullptr) return issue(VECTOR_FORM("src0=%t round=%s"), Operand(*call.src0), Text(NameOf(*call.round)));
    issue(VECTOR_FORM("src0=%t scalar_bits=%u"), Operand(*call.src0), call.scalarBits);
}

void IssueRepeated(const VectorCall& call, bool setsMask, uint64_t mask, const Repeat& repeat)
{
    if (!setsMask) Unsupported("`%s` with `isSetMask` false", call.op);
    IssueVector(call, Narrow<uint32_t>(mask, "mask"), &repeat);
}

}  // namespace

void Compute(const VectorCall& call, int64_t count) { IssueVector(call, Narrow<uint32_t>(count, "count"), nullptr); }

void Compute(const VectorCall& call, bool setsMask, uint64_t mask, uint8_t repeats, const BinaryRepeatParams& p)
{
    const bool used = repeats > 1;
    IssueRepeated(call, setsMask, mask,
                  {repeats,
                   {FIELD(p, dstBlkStride), FIELD(p, src0BlkStride), FIELD(p, src1BlkStride)},
                   {FIELD_IF(used, p, dstRepStride), FIELD_IF(used, p, src0RepStride), FIELD_IF(used, p, src1RepStride)}});
}

void Compute(const VectorCall& call, bool setsMask, uint64_t mask, uint8_t repeats, const UnaryRepeatParams& p)
{
    const bool used = repeats > 1;
    IssueRepeated(call, setsMask, mask,
                  {repeats,
                   {FIELD(p, dstBlkStride), FIELD(p, srcBlkStride), 0},
                   {FIELD_IF(used, p, dstRepStride), FIELD_IF(used, p, srcRepStride), 0}});
}

void Spread(const Tensor& dst, const Tensor& src, uint8_t repeats, const BrcbRepeatParams& p)
{
    Issue(VECTOR, "Brcb dst=%t src=%t repeat_times=%u dst_blk_stride=%u dst_rep_stride=%u",
          {Operand(dst), Operand(src), repeats, FIELD(p, dstBlkStride), FIELD_IF(repeats > 1, p, dstRepStride)});
}

}  // namespace cubesmith_record
