// Checks each catalog case on the device, times it, and writes the times for `cubesmith calibrate`.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <fstream>
#include <string>

#include "../include/cubesmith.h"
#include "device.h"
#include "reference.h"
#include "rows.h"

namespace cubesmith::runner {
namespace {

constexpr const char* USAGE = "usage: cubesmith_run [--device ID] [--case NAME] [--out FILE]\n";
enum ExitStatus { ALL_RIGHT = 0, WRONG_RESULT = 1, BAD_USAGE = 2, COULD_NOT_RUN = 3 };

// NaN in every type, so that an element that is read or left unwritten shows.
constexpr uint8_t POISON = 0xFF;
// Poison after C, which a store past its end would overwrite.
constexpr size_t GUARD_BYTES = 4096;

// A time is the median over the rounds of the mean of a round's launches.
constexpr int ROUNDS = 5;
constexpr int LAUNCHES = 10;
// Clearing this much keeps the device busy while the host queues a round. Otherwise a short kernel
// would be timed at the rate at which the host can launch it.
constexpr size_t HEAD_START_BYTES = size_t{512} << 20;

struct Options {
    int32_t device = 0;
    std::optional<std::string> only;
    std::string out = "timings.csv";
};

std::optional<Options> ParseOptions(int argc, char** argv)
{
    Options options;
    for (int i = 1; i + 1 < argc; i += 2) {
        const std::string flag = argv[i];
        const std::string value = argv[i + 1];
        if (flag == "--case") {
            options.only = value;
        } else if (flag == "--out") {
            options.out = value;
        } else {
            const char* end = value.data() + value.size();
            const auto parsed = std::from_chars(value.data(), end, options.device);
            if (flag != "--device" || parsed.ec != std::errc() || parsed.ptr != end) {
                return std::nullopt;
            }
        }
    }
    return argc % 2 == 1 ? std::optional(options) : std::nullopt;
}

void CheckStatus(int status)
{
    if (status != CUBESMITH_OK) {
        throw std::runtime_error(cubesmith_status_text(status));
    }
}

Handle Poisoned(size_t bytes)
{
    Handle memory = Allocate(bytes);
    if (bytes > 0) {
        CHECK_ACL(aclrtMemset(memory.get(), bytes, POISON, bytes));
    }
    return memory;
}

// A case with its tensors on the device.
class Trial {
public:
    Trial(uint32_t index, const cubesmith_problem& problem, const cubesmith_plan& plan, const Handle& stream)
        : index_(index), stream_(stream), reference_(problem),
          cBytes_(host::TensorOf(host::Canonical(host::Extended(problem)), host::Role::C).SpanBytes()),
          a_(Upload(reference_.A())), b_(Upload(reference_.B())), bias_(Upload(reference_.Bias())),
          c_(Poisoned(cBytes_ + GUARD_BYTES)), workspace_(Poisoned(plan.workspace_bytes))
    {
    }

    void Launch() const
    {
        CheckStatus(
            cubesmith_case_launch(index_, a_.get(), b_.get(), bias_.get(), c_.get(), workspace_.get(), stream_.get()));
    }

    // Judges what the launches so far have left in C.
    std::optional<std::string> FirstError()
    {
        CHECK_ACL(aclrtSynchronizeStream(stream_.get()));
        const std::vector<uint8_t> c = Download(c_, cBytes_ + GUARD_BYTES);
        if (std::any_of(c.begin() + cBytes_, c.end(), [](uint8_t byte) { return byte != POISON; })) {
            return "the kernel wrote past the end of C";
        }
        return reference_.FirstError(c.data());
    }

    double Microseconds(const Handle& headStart) const
    {
        float milliseconds[ROUNDS];
        for (float& elapsed : milliseconds) {
            CHECK_ACL(aclrtMemsetAsync(headStart.get(), HEAD_START_BYTES, 0, HEAD_START_BYTES, stream_.get()));
            Launch();  // Brings the inputs into L2.
            const Handle start = RecordEvent(stream_);
            for (int i = 0; i < LAUNCHES; ++i) {
                Launch();
            }
            const Handle end = RecordEvent(stream_);
            CHECK_ACL(aclrtSynchronizeStream(stream_.get()));
            CHECK_ACL(aclrtEventElapsedTime(&elapsed, start.get(), end.get()));
        }
        std::sort(milliseconds, milliseconds + ROUNDS);
        return milliseconds[ROUNDS / 2] * 1000.0 / LAUNCHES;
    }

private:
    uint32_t index_;
    const Handle& stream_;
    Reference reference_;
    size_t cBytes_;
    Handle a_, b_, bias_, c_, workspace_;
};

// Prints one line. Only a case that is right gets a row in the timings.
bool RunCase(uint32_t index, const Handle& stream, const Handle& headStart, std::ostream& timings)
{
    std::string name = cubesmith_case_name(index);
    std::replace_if(name.begin(), name.end(), [](unsigned char c) { return std::iscntrl(c); }, ' ');
    // Flushed first, so that a kernel that hangs is named.
    std::printf("%s: ", name.c_str());
    std::fflush(stdout);

    cubesmith_problem problem;
    cubesmith_plan plan;
    CheckStatus(cubesmith_case_problem(index, &problem));
    CheckStatus(cubesmith_case_get_plan(index, &plan, nullptr, 0));
    if (plan.origin == CUBESMITH_ORIGIN_EMPTY) {
        std::printf("pass, empty\n");
        return true;
    }

    Trial trial(index, problem, plan, stream);
    trial.Launch();
    std::optional<std::string> error = trial.FirstError();
    if (!error) {
        const double microseconds = trial.Microseconds(headStart);
        // State that one launch leaves behind shows only in a later one.
        error = trial.FirstError();
        if (!error) {
            const Row& row = ROWS[1 + index];
            timings << row.before << ',' << microseconds << ',' << row.after << std::endl;
            std::printf("pass, %.2f us\n", microseconds);
            return true;
        }
    }
    std::printf("FAIL, %s\n", error->c_str());
    return false;
}

ExitStatus Run(const Options& options)
{
    std::vector<uint32_t> cases;
    for (uint32_t index = 0; index < cubesmith_case_count(); ++index) {
        if (!options.only || *options.only == cubesmith_case_name(index)) {
            cases.push_back(index);
        }
    }
    if (options.only && cases.empty()) {
        std::fprintf(stderr, "error: no case is named %s\n", options.only->c_str());
        return BAD_USAGE;
    }

    const Device device(options.device);
    if (const int64_t cores = device.CubeCores(); cores < cubesmith_cube_cores()) {
        throw std::runtime_error("the bundle is planned for " + std::to_string(cubesmith_cube_cores()) +
            " cube cores and the device has " + std::to_string(cores) + "; generate it with another --chip");
    }
    const Handle stream = NewStream();
    const Handle headStart = Allocate(HEAD_START_BYTES);

    std::ofstream timings(options.out);
    timings << ROWS[0].before << ",time_us," << ROWS[0].after << std::endl;
    size_t passed = 0;
    for (size_t i = 0; i < cases.size() && timings; ++i) {
        passed += RunCase(cases[i], stream, headStart, timings);
    }
    if (!timings) {
        throw std::runtime_error("cannot write " + options.out);
    }
    std::printf("%zu of %zu cases pass; their times are in %s\n", passed, cases.size(), options.out.c_str());
    return passed == cases.size() ? ALL_RIGHT : WRONG_RESULT;
}

}  // namespace
}  // namespace cubesmith::runner

int main(int argc, char** argv)
{
    using namespace cubesmith::runner;
    const std::optional<Options> options = ParseOptions(argc, argv);
    if (!options) {
        std::fputs(USAGE, stderr);
        return BAD_USAGE;
    }
    try {
        return Run(*options);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return COULD_NOT_RUN;
    }
}
