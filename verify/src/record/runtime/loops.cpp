// Finds the function that holds an endless loop: the innermost one that never returns.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime.h"

namespace cubesmith_record {

uint64_t stuckAt = UINT64_MAX;

namespace {

// A function that issues this many more instructions, or runs this long, is taken not to return.
constexpr uint64_t TRIAL_INSTRUCTIONS = 1 << 20;
constexpr unsigned TRIAL_SECONDS = 5;
constexpr int STAYED = 42;

bool isTrial = false;

// Lets a copy of the process run on, with a return from `frame` made fatal.
void BeginTrial(uintptr_t frame)
{
    isTrial = true;
    CloseOutput();
    reinterpret_cast<volatile uintptr_t*>(frame)[1] = 0;
    stuckAt = instructionCount;
    instructionLimit = UINT64_MAX;
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL}) signal(fault, [](int) { _exit(0); });
    signal(SIGALRM, [](int) { _exit(STAYED); });
    alarm(TRIAL_SECONDS);
}

}  // namespace

void SeekLoop()
{
    if (isTrial) {
        if (instructionCount > stuckAt + TRIAL_INSTRUCTIONS) _exit(STAYED);
        return;
    }
    StackStart caller{0, reinterpret_cast<uintptr_t>(__builtin_frame_address(0))};
    for (;;) {
        const uintptr_t frame = *reinterpret_cast<const uintptr_t*>(caller.frame);
        if (frame <= caller.frame || frame >= outermostFrame) break;
        const pid_t trial = fork();
        if (trial == 0) return BeginTrial(frame);
        int status = 0;
        if (trial < 0 || waitpid(trial, &status, 0) < 0 || (WIFEXITED(status) && WEXITSTATUS(status) == STAYED)) break;
        caller.frame = frame;
    }
    Stop(Ending::LIMIT, caller, "this looks like an endless loop");
}

}  // namespace cubesmith_record
