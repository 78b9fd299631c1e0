// Sets the limits, turns signals and undefined behaviour into messages, and makes the launch.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include <new>

#include "runtime.h"

namespace cubesmith_record {
namespace {

// Processor seconds without an instruction, after which a loop is taken to be endless.
constexpr uint64_t SILENCE_LIMIT = 5;
// A program that sleeps uses no processor time, so it is stopped by the clock, generously.
constexpr uint64_t WALL_TIMES_CPU = 10;
// The stack pointer may have moved this far past the last good page.
constexpr uintptr_t STACK_SLACK = 1 << 20;

uint64_t secondsLimit;
uint64_t memoryLimit;
const char* memoryRemedy;
uintptr_t stackTop;

// The frame pointer of a library compiled without one may hold anything, so it must lie on the stack.
StackStart Interrupted(void* context, uintptr_t* stackPointer)
{
    const mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
    StackStart start{static_cast<uintptr_t>(machine.gregs[REG_RIP]), static_cast<uintptr_t>(machine.gregs[REG_RBP])};
    *stackPointer = machine.gregs[REG_RSP];
#elif defined(__aarch64__)
    StackStart start{machine.pc, machine.regs[29]};
    *stackPointer = machine.sp;
#else
#error "recording needs an x86-64 or AArch64 host"
#endif
    if (start.frame < *stackPointer) start.frame = 0;
    return start;
}

void OnTick(int signal, siginfo_t*, void* context)
{
    static uint64_t seconds, silentSeconds, lastCount;
    silentSeconds = instructionCount == lastCount ? silentSeconds + 1 : 0;
    lastCount = instructionCount;
    ++seconds;
    char message[128];
    if (silentSeconds >= SILENCE_LIMIT) {
        sprintf(message, "no instruction was issued in %d s; this looks like an endless loop", static_cast<int>(SILENCE_LIMIT));
    } else if (seconds >= secondsLimit || signal == SIGALRM) {
        sprintf(message, "the recording takes more than %llu s; --max-record-seconds raises that", static_cast<unsigned long long>(secondsLimit));
    } else {
        return;
    }
    uintptr_t stackPointer;
    Stop(Ending::LIMIT, Interrupted(context, &stackPointer), message);
}

void OnFault(int signal, siginfo_t* info, void* context)
{
    uintptr_t stackPointer;
    const StackStart start = Interrupted(context, &stackPointer);
    const auto address = reinterpret_cast<uintptr_t>(info->si_addr);
    const char* message = signal == SIGFPE ? "division by zero" : "the program aborts";
    if (signal == SIGSEGV || signal == SIGBUS) {
        ExplainScalarAccess(address, start);
#ifdef CUBESMITH_BUILTINS
        // A pointer into a memory on chip is a plain offset.
        constexpr uintptr_t LARGEST_MEMORY = 1 << 20;
        if (address < LARGEST_MEMORY && (core.isCube || core.isVector)) {
            Stop(Ending::UNSUPPORTED, start, "scalar access to a memory on chip, or through a null pointer,");
        }
#endif
        const bool onStack = address + STACK_SLACK >= stackPointer && address < stackTop;
        message = onStack ? "the stack overflows" : "access through a null or invalid pointer";
    }
    Stop(Ending::CRASH, start, message);
}

void Handle(std::initializer_list<int> signals, void (*handler)(int, siginfo_t*, void*))
{
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigfillset(&action.sa_mask);
    for (const int signal : signals) sigaction(signal, &action, nullptr);
}

// Returns the limit that holds, which is the user's own if that is lower.
template <typename Resource>
rlim_t Limit(Resource resource, rlim_t value)
{
    rlimit limit{value, value};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur < value) value = limit.rlim_cur;
    limit = {value, value};
    setrlimit(resource, &limit);
    return value;
}

// Runs before the constructors of the kernel's file, which may print, crash or loop too.
__attribute__((constructor(101))) void Prepare()
{
    OpenOutput();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    unsigned long long instructions, seconds, bytes;
    const char* limits = getenv("CUBESMITH_LIMITS");
    if (limits == nullptr || sscanf(limits, "%llu %llu %llu", &instructions, &seconds, &bytes) != 3) _exit(2);
    instructionLimit = instructions;
    secondsLimit = seconds;
    if (const char* count = getenv("CUBESMITH_STUCK_AT")) stuckAt = strtoull(count, nullptr, 10);
    stackTop = reinterpret_cast<uintptr_t>(limits);
    outermostFrame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));

    static char signalStack[1 << 16];
    const stack_t stack{signalStack, 0, sizeof signalStack};
    sigaltstack(&stack, nullptr);
    Handle({SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}, OnFault);
    Handle({SIGPROF, SIGALRM}, OnTick);
    const itimerval everySecond{{1, 0}, {1, 0}};
    setitimer(ITIMER_PROF, &everySecond, nullptr);
    alarm(static_cast<unsigned>(seconds * WALL_TIMES_CPU));
    Limit(RLIMIT_CPU, seconds + 2);
    memoryLimit = Limit(RLIMIT_AS, bytes);
    memoryRemedy = memoryLimit < bytes ? "`ulimit -v`" : "--max-record-bytes";
    Limit(RLIMIT_CORE, 0);
    std::set_new_handler([] {
        Stop(Ending::LIMIT, "the recording needs more than %llu MiB of memory; %s raises that",
             static_cast<unsigned long long>(memoryLimit >> 20), memoryRemedy);
    });
}

}  // namespace
}  // namespace cubesmith_record

extern "C" {

// The linker's --wrap sends the start-up code here, past any `main` in the kernel's file.
// The arguments are the fields of `Request`.
int __wrap_main(int argc, char** argv)
{
    using namespace cubesmith_record;
    int64_t fields[sizeof(Request) / sizeof(int64_t)];
    if (static_cast<size_t>(argc) != 1 + sizeof fields / sizeof *fields) return 2;
    for (int i = 1; i < argc; ++i) fields[i - 1] = strtoll(argv[i], nullptr, 10);
    Request request;
    __builtin_memcpy(&request, fields, sizeof request);
    outermostFrame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    MapControls();
    Start(request);
    Finish();
}

void __assert_fail(const char* condition, const char*, unsigned, const char*)
{
    cubesmith_record::Crash("the assertion `%s` fails", condition);
}

// The sanitizer's checks call these. Defining them spares users its library, which some
// distributions package apart, and gives each report a call stack.
#define ON_UNDEFINED(check, what)                                                    \
    void __ubsan_handle_##check() { cubesmith_record::Crash("undefined behaviour: " what); }

ON_UNDEFINED(add_overflow, "a signed addition overflows")
ON_UNDEFINED(sub_overflow, "a signed subtraction overflows")
ON_UNDEFINED(mul_overflow, "a signed multiplication overflows")
ON_UNDEFINED(negate_overflow, "a signed negation overflows")
ON_UNDEFINED(divrem_overflow, "division by zero, or of the lowest integer by -1")
ON_UNDEFINED(shift_out_of_bounds, "a shift is out of range")
ON_UNDEFINED(out_of_bounds, "an array index is out of range")
ON_UNDEFINED(missing_return, "a function ends without returning its value")
ON_UNDEFINED(builtin_unreachable, "unreachable code is reached")
ON_UNDEFINED(float_cast_overflow, "a float is converted to an integer that cannot hold it")
}
