// The library's rules on a configuration and a TCubeTiling, from the manual's pages on MatmulConfig,
// TCubeTiling and UnitFlag. The library itself tests few of them, and only in debug builds.
#include "model.h"

using namespace AscendC;

namespace cubesmith_record {
namespace {

constexpr int64_t BIAS_TABLE_BYTES = 4096;

void CheckModelled(const MatrixKind& matrix, const char* name, LayoutMode layout)
{
    const char* what = matrix.position != TPosition::GM   ? "a position other than GM"
                       : matrix.format != CubeFormat::ND ? "a format other than ND"
                       : !IsFloat(matrix.element)        ? "a type other than half, bfloat16_t and float"
                       : matrix.layout != layout         ? "a layout other than NONE and NORMAL, or than A's"
                       : matrix.isShared                 ? "`IBSHARE`"
                                                         : nullptr;
    if (what != nullptr) Unsupported("in the Matmul API, %s with %s", name, what);
}

// Collects the rules that a tiling breaks. Only the first is reported, as the rest often follow from it.
class TilingRules {
public:
    template <typename... Values>
    void Require(bool holds, const char* format, Values... values)
    {
        if (!holds && allHold_) RaiseError(MATMUL_API, format, values...);
        allHold_ = allHold_ && holds;
    }

    void Within(const char* name, int64_t value, int64_t least, int64_t most = INT32_MAX)
    {
        Require(value >= least, "`TCubeTiling::%s` is %ld, and must be at least %ld", name, value, least);
        Require(value <= most, "`TCubeTiling::%s` is %ld, and must be at most %ld", name, value, most);
    }

    void Multiple(const char* name, int64_t value, int64_t unit)
    {
        Require(value % unit == 0, "`TCubeTiling::%s` is %ld, which is no multiple of %ld", name, value, unit);
    }

    // In floating point, because a product of wild fields can overflow.
    void Fits(const char* memory, double need, int64_t have)
    {
        Require(need <= have, "this `TCubeTiling` needs %.0f bytes of %s, which has %ld", need, memory, have);
    }

    bool AllHold() const { return allHold_; }

private:
    bool allHold_ = true;
};

}  // namespace

void NoteUnitFlagOrL1ToGm(bool isL1ToGm)
{
    (isL1ToGm ? state.copiesL1ToGm : state.hasUnitFlagMatmul) = true;
    if (state.copiesL1ToGm && state.hasUnitFlagMatmul) {
        RaiseError(MATMUL_API, "with `enUnitFlag`, a kernel may not copy to GM from both L0C and L1");
    }
}

void MatmulModel::CheckKind() const
{
    const MatmulConfig& config = kind_.config;
    const char* other = config.doBasicBlock || config.doSpecialBasicBlock ? "BasicBlock" : config.doSpecialMDL ? "SpecialMDL" : nullptr;
    if (config.enUnitFlag && other != nullptr) {
        RaiseError(MATMUL_API, "`enUnitFlag` works only with the Norm, IBShare and MDL templates, and this is %s", other);
    } else if (other != nullptr || config.doIBShareNorm) {
        Unsupported("in the Matmul API, the %s template", other != nullptr ? other : "IBShare");
    } else if (config.doNorm == config.doMultiDataLoad) {
        RaiseError(MATMUL_API, "a `MatmulConfig` must name one template");
    } else if (IsBatched() && !config.doNorm) {
        RaiseError(MATMUL_API, "batches work only with the Norm template");
    } else if (!IsBatched() && !config.isBiasBatch) {
        RaiseError(MATMUL_API, "`isBiasBatch` may be false only with batches");
    }
    if (config.enUnitFlag) NoteUnitFlagOrL1ToGm(false);

    const LayoutMode layout = IsBatched() ? LayoutMode::NORMAL : LayoutMode::NONE;
    CheckModelled(kind_.a, "A", layout);
    CheckModelled(kind_.b, "B", layout);
    CheckModelled(kind_.c, "C", layout);
    if (tiling_.isBias == 1) CheckModelled(kind_.bias, "a bias", kind_.bias.layout);
    const struct {
        bool isUsed;
        const char* name;
    } features[] = {
        {kind_.a.element != kind_.b.element, "A and B of different types"},
        {kind_.copyA != nullptr || kind_.copyB != nullptr, "a callback that copies to L1"},
        {other == nullptr && (config.basicM | config.basicN | config.basicK) != 0, "a base block fixed in `MatmulConfig`"},
        {(config.singleCoreM | config.singleCoreN | config.singleCoreK) != 0, "a shape fixed in `MatmulConfig`"},
        {config.doMTE2Preload != 0, "`doMTE2Preload`"},
        {config.scheduleType != ScheduleType::INNER_PRODUCT, "`ScheduleType::OUTER_PRODUCT`"},
        {config.isNBatch, "`isNBatch`"},
        {config.intraBlockPartSum, "`intraBlockPartSum`"},
        {config.enableStaticPadZeros, "`enableStaticPadZeros`"},
        {config.isPartialOutput, "`isPartialOutput`"},
        {config.enableMixDualMaster, "`enableMixDualMaster`"},
        {config.isA2B2Shared, "`isA2B2Shared`"},
        {config.isCO1Shared, "`isCO1Shared`"},
        {config.isEnableChannelSplit, "`isEnableChannelSplit`"},
        {config.enableKdimReorderLoad, "`enableKdimReorderLoad`"},
        {config.enableL1BankConflictOptimise, "`enableL1BankConflictOptimise`"},
        {config.decompMode != DecompressionMode::DECOMP_NONE, "`decompMode`"},
        {config.bmmOutMode != BatchOutMode::SINGLE_BATCH, "a `bmmOutMode` other than SINGLE_BATCH"},
        {IsBatched() && config.doNorm && config.batchMode != BatchMode::BATCH_LESS_THAN_L1,
         "a `batchMode` other than BATCH_LESS_THAN_L1"},
        {tiling_.shareMode != 0, "`TCubeTiling::shareMode`"},
    };
    for (const auto& feature : features) {
        if (feature.isUsed) UnmodelledMatmulCall(feature.name);
    }
}

bool MatmulModel::CheckTiling() const
{
    const TCubeTiling& t = tiling_;
    TilingRules rules;
#define WITHIN(field, ...) rules.Within(#field, t.field, __VA_ARGS__)
    WITHIN(usedCoreNum, 1);
    WITHIN(M, 1), WITHIN(N, 1), WITHIN(Ka, 1), WITHIN(Kb, 1);
    WITHIN(singleCoreM, 1, t.M), WITHIN(singleCoreN, 1, t.N), WITHIN(singleCoreK, 1);
    WITHIN(baseM, 1), WITHIN(baseN, 1), WITHIN(baseK, 1);
    WITHIN(stepM, 1), WITHIN(stepN, 1), WITHIN(stepKa, 1), WITHIN(stepKb, 1), WITHIN(depthA1, 1), WITHIN(depthB1, 1);
    WITHIN(isBias, 0, 1), WITHIN(iterateOrder, 0, 1), WITHIN(dbL0A, 1, 2), WITHIN(dbL0B, 1, 2), WITHIN(dbL0C, 1, 2);
    if (IsBatched()) WITHIN(BatchNum, 1);

    const double bytes = BytesOf(kind_.a.element);
    const bool kIsInnerInBoth = !kind_.a.mayTranspose && kind_.b.mayTranspose;
    rules.Multiple("baseM", t.baseM, FRACTAL_SIDE);
    rules.Multiple("baseN", t.baseN, FRACTAL_SIDE);
    rules.Multiple("baseK", t.baseK, kIsInnerInBoth ? ONE_BLK_SIZE / BytesOf(kind_.a.element) : FRACTAL_SIDE);
    // The manual writes these with <, but the vendor's own tilings fill the buffers exactly.
    rules.Fits("L0A", bytes * t.baseM * t.baseK * t.dbL0A, TOTAL_L0A_SIZE);
    rules.Fits("L0B", bytes * t.baseN * t.baseK * t.dbL0B, TOTAL_L0B_SIZE);
    rules.Fits("L0C", 1.0 * sizeof(float) * t.baseM * t.baseN * t.dbL0C, TOTAL_L0C_SIZE);
    rules.Fits("the bias table", 1.0 * sizeof(float) * t.baseN * t.isBias, BIAS_TABLE_BYTES);

    const auto checkDepth = [&](const char* name, int64_t depth, const char* steps, int64_t blocks) {
        rules.Require(depth == blocks || depth - blocks == blocks, "`TCubeTiling::%s` is %ld, and must be once or twice `%s`, which is %ld",
                      name, depth, steps, blocks);
    };
    checkDepth("depthA1", t.depthA1, "stepM * stepKa", int64_t{t.stepM} * t.stepKa);
    checkDepth("depthB1", t.depthB1, "stepN * stepKb", int64_t{t.stepN} * t.stepKb);
    const double biasBytes = 1.0 * t.isBias * BytesOf(kind_.bias.element);
    if (IsBatched()) {
        const double operands = bytes * (WholeFractals(t.singleCoreM) + WholeFractals(t.singleCoreN)) * WholeFractals(t.singleCoreK);
        rules.Fits("L1", (operands + biasBytes * WholeFractals(t.singleCoreN)) * t.BatchNum, TOTAL_L1_SIZE);
    } else {
        rules.Fits("L1", bytes * t.baseK * (1.0 * t.baseM * t.depthA1 + 1.0 * t.baseN * t.depthB1) + biasBytes * t.baseN, TOTAL_L1_SIZE);
    }
#undef WITHIN
    return rules.AllHold() && CheckSteps(t.singleCoreK);
}

// MDL's further rules, which must hold for every K that the object is given.
bool MatmulModel::CheckSteps(int64_t k) const
{
    TilingRules rules;
    if (kind_.config.doMultiDataLoad) {
        const int64_t copiesA = Parts(k, int64_t{tiling_.baseK} * tiling_.stepKa);
        const int64_t copiesB = Parts(k, int64_t{tiling_.baseK} * tiling_.stepKb);
        constexpr const char* ONE_BLOCK = "MDL needs `%s` to be 1 unless `%s` covers all of K, which is %ld";
        rules.Require(copiesA == 1 || tiling_.stepM == 1, ONE_BLOCK, "stepM", "stepKa", k);
        rules.Require(copiesB == 1 || tiling_.stepN == 1, ONE_BLOCK, "stepN", "stepKb", k);
        rules.Require(copiesA % copiesB == 0 || copiesB % copiesA == 0,
                      "MDL copies a K of %ld in %ld parts of A and %ld of B, and one count must divide the other", k, copiesA, copiesB);
        // Not in the manual: the library's loop takes the shorter step, and reads past the longer one's tile.
        rules.Require(copiesA == 1 || copiesB == 1 || tiling_.stepKa % tiling_.stepKb == 0 || tiling_.stepKb % tiling_.stepKa == 0,
                      "MDL needs one of `stepKa` and `stepKb` to divide the other; they are %d and %d", tiling_.stepKa, tiling_.stepKb);
    }
    return rules.AllHold();
}

}  // namespace cubesmith_record
