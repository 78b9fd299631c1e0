// Checks each catalog case on the device, times it, and writes the times for `cubesmith calibrate`.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <string>

#include "../include/cubesmith.h"
#include "rows.h"
#include "timings.h"
#include "trial.h"

namespace cubesmith::runner {
namespace {

constexpr const char* USAGE = "usage: cubesmith_run [--device ID] [--case NAME] [--out FILE]\n";
enum ExitStatus { ALL_RIGHT = 0, WRONG_RESULT = 1, BAD_USAGE = 2, COULD_NOT_RUN = 3 };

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

// Prints one line.
bool RunCase(uint32_t index, void* stream, Timings& timings)
{
    std::string name = cubesmith_case_name(index);
    std::replace_if(name.begin(), name.end(), [](unsigned char c) { return std::iscntrl(c); }, ' ');
    // Flushed first, so that a kernel that hangs is named.
    std::printf("%s: ", name.c_str());
    std::fflush(stdout);

    cubesmith_problem_ex problem = CUBESMITH_PROBLEM_EX_INIT;
    cubesmith_plan plan;
    CheckStatus(cubesmith_case_problem_ex(index, &problem));
    CheckStatus(cubesmith_case_get_plan(index, &plan, nullptr, 0));
    if (plan.origin == CUBESMITH_ORIGIN_EMPTY) {
        std::printf("pass, empty\n");
        return true;
    }

    Trial trial(index, host::Canonical(problem), ROWS[1 + index].groupSizes, plan.workspace_bytes, stream);
    trial.Launch();
    std::optional<std::string> error = trial.FirstError();
    if (!error) {
        error = timings.Measure(index, trial);
    }
    if (error) {
        std::printf("FAIL, %s\n", error->c_str());
    }
    return !error;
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
    const Handle stream = NewStream();
    uint32_t cores = 0;
    CheckStatus(cubesmith_stream_cores(stream.get(), &cores));
    if (cores < cubesmith_cube_cores()) {
        throw std::runtime_error("the bundle is planned for " + std::to_string(cubesmith_cube_cores()) +
            " cube cores and the device has " + std::to_string(cores) + "; generate it with another --chip");
    }

    Timings timings(options.out, stream.get());
    size_t passed = 0;
    for (const uint32_t index : cases) {
        passed += RunCase(index, stream.get(), timings);
    }
    std::printf("%zu of %zu cases pass; %s\n", passed, cases.size(), timings.Summary().c_str());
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
