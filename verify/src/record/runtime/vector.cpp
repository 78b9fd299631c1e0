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
    constexpr const char* NAMES[] = {"none", "rint", "floor", "ceil", "round", "trunc", "odd"};
    if (mode > RoundMode::CAST_ODD) Unsupported("`Cast` with this `RoundMode`");
    return NAMES[static_cast<int>(mode)];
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
    if (call.src1IsScalar) return issue(VECTOR_FORM("src0=%t scalar=%t"), Operand(*call.src0), Operand(*call.src1));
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

void Shuffle(const Tensor& dst0, const Tensor& dst1, const Tensor& src0, const Tensor& src1, int32_t count, bool inverse)
{
    Issue(VECTOR, "Interleave dst0=%t dst1=%t src0=%t src1=%t count=%u inverse=%b",
          {Operand(dst0), Operand(dst1), Operand(src0), Operand(src1), Narrow<uint32_t>(count, "count"), inverse});
}

void Reduce(const Tensor& dst, const Tensor& src, const Reduction& p)
{
    if (p.type != ReduceType::MAX && p.type != ReduceType::MIN) Unsupported("a reduction to a sum");
    if (!p.givesOnlyValues) Unsupported("`ReduceRepeat` with indices");
    if (!p.setsMask) Unsupported("a reduction with `isSetMask` false");
    Issue(VECTOR,
          "Reduce op=%s dst=%t src=%t by_block=%b mask=%u repeat_times=%u dst_rep_stride=%u src_blk_stride=%u src_rep_stride=%u",
          {Text(p.type == ReduceType::MAX ? "Max" : "Min"), Operand(dst), Operand(src), p.byBlock,
           Narrow<uint32_t>(p.mask, "mask"), Narrow<uint8_t>(p.repeatTime, "repeatTime"),
           Narrow<uint16_t>(p.dstRepStride, "dstRepStride"), Narrow<uint16_t>(p.srcBlkStride, "srcBlkStride"),
           Narrow<uint16_t>(p.srcRepStride, "srcRepStride")});
}

}  // namespace cubesmith_record
