// Times the cases that pass, in a build that can.
#pragma once

#include <cstdio>
#include <fstream>
#include <optional>
#include <string>

#include "rows.h"
#include "trial.h"
#ifndef CUBESMITH_CHECK_ONLY
#include "stopwatch.h"
#endif

namespace cubesmith::runner {

#ifdef CUBESMITH_CHECK_ONLY
// CANN's cpu and sim modes give no times that mean anything, and each launch there is slow.
class Timings {
public:
    Timings(const std::string&, void*) {}

    std::optional<std::string> Measure(uint32_t, Trial&)
    {
        std::printf("pass\n");
        return std::nullopt;
    }

    std::string Summary() const { return "this build takes no times"; }
};
#else
// The file of times. Only a case that is right gets a row.
class Timings {
public:
    Timings(const std::string& path, void* stream) : path_(path), file_(path), stopwatch_(stream)
    {
        Write(ROWS[0], "time_us");
    }

    // Returns what is wrong afterwards: state that one launch leaves behind shows only in a later one.
    std::optional<std::string> Measure(uint32_t index, Trial& trial)
    {
        const double microseconds = stopwatch_.Microseconds([&] { trial.Launch(); });
        const std::optional<std::string> error = trial.FirstError();
        if (!error) {
            Write(ROWS[1 + index], microseconds);
            std::printf("pass, %.2f us\n", microseconds);
        }
        return error;
    }

    std::string Summary() const { return "their times are in " + path_; }

private:
    template <class Time>
    void Write(const Row& row, const Time& time)
    {
        if (!(file_ << row.before << ',' << time << ',' << row.after << std::endl)) {
            throw std::runtime_error("cannot write " + path_);
        }
    }

    std::string path_;
    std::ofstream file_;
    Stopwatch stopwatch_;
};
#endif

}  // namespace cubesmith::runner
