// Copies between GM, L1, UB and the cube's small buffers, from pitches to the gaps of the basic API.
#include "device/copy.h"

#include "decode.h"

namespace cubesmith_record {
namespace {

constexpr Wide BLOCK = AscendC::ONE_BLK_SIZE;

Wide InUnits(Wide bytes, Wide unit, const char* what)
{
    if (bytes % unit != 0) {
        RaiseError("bad-operand", "%s is %lld bytes, which is no multiple of %lld", what, static_cast<long long>(bytes),
                   static_cast<long long>(unit));
    }
    return bytes / unit;
}

void RefuseLoops(bool repeats)
{
    if (repeats) Unsupported("a copy that the loop registers repeat");
}

template <typename Params>
void CopyToNz(InL1 dst, InGM src, Wide pitch, Wide l2Mode, Wide rows, Wide columns, Wide matrixPitch, bool smallC0)
{
    const uint64_t layout = Needed(state.builtins.nzLayout, "set_mte2_nz_para");
    const Wide size = BytesOf(src.element), matrices = Bits(layout, 0, 16);
    Params params(matrices, 0, 0, matrices > 1 ? InUnits(matrixPitch, size, "the pitch of the matrices") : matrixPitch / size,
                  InUnits(pitch, size, "the source's pitch"), Bits(layout, 32, 16), Bits(layout, 16, 16),
                  Bits(layout, 48, 16) * BLOCK / size);
    params.nValue = rows;
    params.dValue = columns;
    Copy(TensorAt(dst), TensorAt(src, l2Mode), params, smallC0);
}

// How runs lie on chip: packed, or each in whole blocks with a gap after it.
struct Spacing {
    Spacing(Wide runs, Wide bytes, Wide padBytes, Wide pitch)
    {
        const Wide padded = (bytes + padBytes + BLOCK - 1) / BLOCK * BLOCK;
        if (runs <= 1) return;
        if (pitch == bytes && padBytes == 0 && pitch != padded) {
            mode = AscendC::PaddingMode::Compact;
        } else {
            gap = InUnits(pitch, BLOCK, "the pitch on chip") - padded / BLOCK;
        }
    }

    AscendC::PaddingMode mode = AscendC::PaddingMode::Normal;
    Wide gap = 0;
};

AscendC::DataCopyExtParams Runs(Wide runs, Wide bytes, Wide srcGap, Wide dstGap)
{
    AscendC::DataCopyExtParams params(0, 0, runs > 1 ? srcGap : 0, runs > 1 ? dstGap : 0, 0);
    params.blockCount = runs;
    params.blockLen = bytes;
    return params;
}

void CopyIn(const Pointer& dst, InGM src, Wide runs, Wide bytes, Wide leftPad, Wide rightPad, bool padsWithValue, Wide l2Mode,
            Wide srcPitch, Wide dstPitch)
{
    RefuseLoops(state.builtins.repeatsLoads);
    const Wide size = BytesOf(src.element);
    const Spacing spacing(runs, bytes, (leftPad + rightPad) * size, dstPitch);
    // Padding from a register that this kernel has not written is garbage.
    const Register& padding = state.builtins.padding;
    const bool isPad = padsWithValue && padding.isSet;
    AscendC::DataCopyPadParams pad(isPad, 0, 0, isPad ? Bits(padding.value, 0, size < 4 ? 8 * size : 32) : 0);
    pad.leftPadding = leftPad;
    pad.rightPadding = rightPad;
    CopyPad(TensorAt(dst), TensorAt(src, l2Mode), Runs(runs, bytes, srcPitch - bytes, spacing.gap), pad, spacing.mode);
}

void CopyBlocks(const Pointer& dst, const Pointer& src, Wide runs, Wide blocks, Wide srcGap, Wide dstGap)
{
    AscendC::DataCopyParams params;
    params.blockCount = runs;
    params.blockLen = blocks;
    params.srcGap = srcGap;
    params.dstGap = dstGap;
    Copy(TensorAt(dst), TensorAt(src), params);
}

// The value's type, not the pointer's, says how wide the pattern is.
template <typename T>
void FillWith(Pointer dst, uint64_t shape, T value)
{
    if (BytesOf(dst.element) != sizeof value) dst.element = ELEMENT<T>;
    Fill(TensorAt(dst), U16(Bits(shape, 0, 16)), U16(Bits(shape, 16, 16)), U16(Bits(shape, 32, 16)), BitsOf(value));
}

}  // namespace

inline namespace builtins {

void copy_gm_to_cbuf_multi_nd2nz(InL1 dst, InGM src, Wide, Wide rowPitch, Wide l2Mode, Wide rows, Wide columns,
                                 Wide matrixPitch, bool smallC0)
{
    CopyToNz<AscendC::Nd2NzParams>(dst, src, rowPitch, l2Mode, rows, columns, matrixPitch, smallC0);
}

void copy_gm_to_cbuf_multi_dn2nz(InL1 dst, InGM src, Wide, Wide columnPitch, Wide l2Mode, Wide rows, Wide columns,
                                 Wide matrixPitch, bool smallC0)
{
    CopyToNz<AscendC::Dn2NzParams>(dst, src, columnPitch, l2Mode, rows, columns, matrixPitch, smallC0);
}

void copy_gm_to_cbuf_align_v2(InL1 dst, InGM src, Wide, Wide runs, Wide bytes, Wide leftPad, Wide rightPad,
                              bool padsWithValue, Wide l2Mode, Wide srcPitch, Wide dstPitch)
{
    CopyIn(dst, src, runs, bytes, leftPad, rightPad, padsWithValue, l2Mode, srcPitch, dstPitch);
}

void copy_gm_to_ubuf_align_v2(InUB dst, InGM src, Wide, Wide runs, Wide bytes, Wide leftPad, Wide rightPad,
                              bool padsWithValue, Wide l2Mode, Wide srcPitch, Wide dstPitch)
{
    CopyIn(dst, src, runs, bytes, leftPad, rightPad, padsWithValue, l2Mode, srcPitch, dstPitch);
}

void copy_ubuf_to_gm_align_v2(InGM dst, InUB src, Wide, Wide runs, Wide bytes, Wide l2Mode, Wide dstPitch, Wide srcPitch)
{
    RefuseLoops(state.builtins.repeatsStores);
    // The instruction has no type, so an atomic one takes the register's.
    dst.element = src.element = StoredAs(src.element);
    const Spacing spacing(runs, bytes, 0, srcPitch);
    CopyPad(StoredAt(dst, l2Mode), TensorAt(src), Runs(runs, bytes, spacing.gap, dstPitch - bytes), {}, spacing.mode);
}

void copy_ubuf_to_ubuf(InUB dst, InUB src, Wide, Wide runs, Wide blocks, Wide srcGap, Wide dstGap)
{
    CopyBlocks(dst, src, runs, blocks, srcGap, dstGap);
}

void copy_ubuf_to_cbuf(InL1 dst, InUB src, Wide, Wide runs, Wide blocks, Wide srcGap, Wide dstGap)
{
    CopyBlocks(dst, src, runs, blocks, srcGap, dstGap);
}

void copy_cbuf_to_bt(uint64_t dst, InL1 src, bool widens, Wide runs, Wide blocks, Wide srcGap, Wide dstGap)
{
    CopyBlocks({Space::BT, dst, widens ? Element::F32 : src.element}, src, runs, blocks, srcGap, dstGap);
}

void copy_cbuf_to_fbuf(InFB dst, InL1 src, Wide runs, Wide pairs, Wide, Wide)
{
    if (runs > 1) Unsupported("`copy_cbuf_to_fbuf` of several runs");
    dst.element = src.element = Element::U64;
    Issue(CUBE, "DataCopy dst=%t src=%t block_count=%u block_len=%u src_gap=0 dst_gap=0",
          {Operand(TensorAt(dst)), Operand(TensorAt(src)), Narrow<uint16_t>(runs, "blockCount"),
           Narrow<uint16_t>(2 * pairs, "blockLen")});
}

void create_cbuf_matrix(InL1 dst, uint64_t shape, half value) { FillWith(dst, shape, value); }
void create_cbuf_matrix(InL1 dst, uint64_t shape, uint32_t value) { FillWith(dst, shape, value); }
void create_cbuf_matrix_bf16(InL1 dst, uint64_t shape, bfloat16_t value) { FillWith(dst, shape, value); }

}  // namespace builtins
}  // namespace cubesmith_record
