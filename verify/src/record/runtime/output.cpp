// Interns call stacks and instructions, and streams them to the parent.
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime.h"

namespace cubesmith_record {

uint64_t instructionCount = 0;
uint64_t instructionLimit = 0;
uintptr_t outermostFrame = 0;

namespace {

constexpr size_t MAX_FRAMES = 64;
constexpr size_t MAX_VALUES = 24;
constexpr size_t MAX_TEXT = 1024;
constexpr int64_t MAX_GM_OFFSET = int64_t{1} << 60;
// Each distinct instruction costs the parent some hundred bytes, so these have a limit of their own.
constexpr uint64_t INSTRUCTIONS_PER_OP = 100;
constexpr uint64_t MIN_OP_LIMIT = 1 << 20;

#define FORMAT_INTO(text, format)                     \
    char text[MAX_TEXT];                              \
    va_list arguments;                                \
    va_start(arguments, format);                      \
    vsnprintf(text, sizeof text, format, arguments);  \
    va_end(arguments)

// Numbers sequences of words in the order of their first appearance.
class Interner {
public:
    uint32_t Count() const { return count_; }

    uint32_t Intern(const uint64_t* words, size_t length)
    {
        if (2 * count_ >= capacity_) Grow();
        uint64_t hash = length;
        for (size_t i = 0; i < length; ++i) hash = (hash << 7 | hash >> 57) + words[i] * 0x9E3779B97F4A7C15;
        hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15 >> 32;
        for (size_t at = hash;; ++at) {
            Slot& slot = slots_[at & (capacity_ - 1)];
            if (slot.words == nullptr) {
                void* copy = memcpy(Allocate(length + 1, sizeof *words), words, length * sizeof *words);
                slot = {copy, static_cast<uint32_t>(hash), static_cast<uint32_t>(length), count_};
                return count_++;
            }
            if (slot.hash == hash && slot.length == length && memcmp(slot.words, words, length * sizeof *words) == 0) {
                return slot.id;
            }
        }
    }

private:
    struct Slot {
        const void* words;
        uint32_t hash, length, id;
    };

    static void* Allocate(size_t count, size_t size)
    {
        void* memory = calloc(count, size);
        if (memory == nullptr) Stop(Ending::LIMIT, StackStart{}, "the recording ran out of memory; --max-record-bytes raises its limit");
        return memory;
    }

    void Grow()
    {
        const size_t capacity = capacity_ == 0 ? 1024 : 2 * capacity_;
        Slot* slots = static_cast<Slot*>(Allocate(capacity, sizeof(Slot)));
        for (size_t i = 0; i < capacity_; ++i) {
            if (slots_[i].words == nullptr) continue;
            size_t at = slots_[i].hash;
            while (slots[at & (capacity - 1)].words != nullptr) ++at;
            slots[at & (capacity - 1)] = slots_[i];
        }
        free(slots_);
        slots_ = slots;
        capacity_ = capacity;
    }

    Slot* slots_ = nullptr;
    size_t capacity_ = 0;
    uint32_t count_ = 0;
};

struct __attribute__((packed)) Step {
    uint32_t op;
    int64_t gmOffset;
};

FILE* output;
Interner sites;
Interner ops;
Step steps[4096];
size_t stepCount = 0;
int64_t nextGmOffset = 0;
// Cleared by an operand that lies nowhere, whose instruction is then left out.
bool nextIsValid = true;

void Write(Tag tag, const void* numbers, size_t numberBytes, const char* text = "")
{
    const uint32_t header[] = {static_cast<uint32_t>(tag), static_cast<uint32_t>(numberBytes + strlen(text))};
    fwrite(header, 1, sizeof header, output);
    fwrite(numbers, 1, numberBytes, output);
    fputs(text, output);
}

void FlushSteps()
{
    if (stepCount > 0) Write(Tag::STEPS, steps, stepCount * sizeof(Step));
    stepCount = 0;
}

#define HERE (StackStart{0, reinterpret_cast<uintptr_t>(__builtin_frame_address(0))})

// Follows frame pointers, which x86-64 and AArch64 both keep just below the return address.
size_t WalkStack(StackStart start, uint64_t* addresses)
{
    size_t depth = 0;
    if (start.pc != 0) addresses[depth++] = start.pc;
    for (uintptr_t frame = start.frame; frame != 0 && frame < outermostFrame && depth < MAX_FRAMES;) {
        const uintptr_t* saved = reinterpret_cast<const uintptr_t*>(frame);
        // One byte back is inside the call, and so on its line.
        addresses[depth++] = saved[1] - 1;
        frame = saved[0] > frame ? saved[0] : 0;
    }
    return depth;
}

uint32_t SiteAt(StackStart start)
{
    uint64_t addresses[MAX_FRAMES];
    const size_t depth = WalkStack(start, addresses);
    const uint32_t known = sites.Count();
    const uint32_t site = sites.Intern(addresses, depth);
    if (site == known) Write(Tag::SITE, addresses, depth * sizeof *addresses);
    return site;
}

// An operand's word: its address on chip, then a byte each for memory, element and the L2 hint.
constexpr int MEMORY_SHIFT = 32;
constexpr int ELEMENT_SHIFT = 40;
constexpr int BYPASS_SHIFT = 48;
constexpr const char* MEMORY_NAMES[] = {"a", "b", "bias", "c", "scale_a", "scale_b", "scale_c", "group_list", "workspace",
                                        "UB", "L1", "L0A", "L0B", "L0C", "BT", "FB"};

void Spell(const char* form, const uint64_t* value, char* text)
{
    for (; *form != '\0'; ++form) {
        if (*form != '%') {
            *text++ = *form;
            continue;
        }
        const uint64_t word = *value++;
        switch (*++form) {
            case 'u': text += sprintf(text, "%llu", static_cast<unsigned long long>(word)); break;
            case 'd': text += sprintf(text, "%lld", static_cast<long long>(word)); break;
            case 'b': text = stpcpy(text, word != 0 ? "true" : "false"); break;
            case 's': text = stpcpy(text, reinterpret_cast<const char*>(word)); break;
            default:
                text += sprintf(text, "%s[%u]:%s%s", MEMORY_NAMES[word >> MEMORY_SHIFT & 0xFF], static_cast<uint32_t>(word),
                                NameOf(static_cast<Element>(word >> ELEMENT_SHIFT & 0xFF)),
                                word >> BYPASS_SHIFT != 0 ? ":no-l2" : "");
        }
    }
    *text = '\0';
}

// Findings count too, or a loop that only raises them would never be stopped.
void CountAgainstLimit()
{
    if (++instructionCount > instructionLimit) {
        Stop(Ending::LIMIT, "the kernel issues more than %llu instructions; --max-instructions raises that",
             static_cast<unsigned long long>(instructionLimit));
    }
}

void Raise(bool warning, const char* code, const char* message)
{
    if (probing) return;
    CountAgainstLimit();
    char text[2 * MAX_TEXT];
    snprintf(text, sizeof text, "%s %s", code, message);
    Send(Tag::RAISED, {SiteAt(HERE), warning}, text);
}

[[noreturn]] void Exit()
{
    fflush(output);
    _exit(0);
}

}  // namespace

void OpenOutput()
{
    // The kernel's own printing must not reach the stream.
    output = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    static char buffer[1 << 16];
    setvbuf(output, buffer, _IOFBF, sizeof buffer);
}

void CloseOutput() { close(fileno(output)); }

void Send(Tag tag, std::initializer_list<uint32_t> numbers, const char* text)
{
    FlushSteps();
    Write(tag, numbers.begin(), numbers.size() * sizeof(uint32_t), text);
}

void Finish()
{
    Send(Tag::DONE, {});
    Exit();
}

// This may run in a signal handler, so it allocates nothing.
void Stop(Ending ending, StackStart start, const char* message)
{
    uint64_t addresses[MAX_FRAMES];
    Write(Tag::SITE, addresses, WalkStack(start, addresses) * sizeof *addresses);
    Send(Tag::STOP, {static_cast<uint32_t>(ending)}, message);
    Exit();
}

void Stop(Ending ending, const char* format, ...)
{
    FORMAT_INTO(text, format);
    Stop(ending, HERE, text);
}

void Unsupported(const char* format, ...)
{
    FORMAT_INTO(text, format);
    Stop(Ending::UNSUPPORTED, HERE, text);
}

void Crash(const char* format, ...)
{
    FORMAT_INTO(text, format);
    Stop(Ending::CRASH, HERE, text);
}

void Refuse(const char* format, ...)
{
    FORMAT_INTO(text, format);
    Stop(Ending::REFUSED, HERE, text);
}

void RaiseError(const char* code, const char* format, ...)
{
    FORMAT_INTO(text, format);
    Raise(false, code, text);
}

void RaiseWarning(const char* code, const char* format, ...)
{
    FORMAT_INTO(text, format);
    Raise(true, code, text);
}

void TensorData(const char* call) { Unsupported("`%s`, which gives scalar code access to tensor data,", call); }

uint64_t Operand(const Tensor& tensor)
{
    using AscendC::Hardware;
    if (tensor.element == Element::I4) Unsupported("a tensor of `int4b_t`");
    const Hardware memory = MemoryOf(tensor);
    const uint64_t element = static_cast<uint64_t>(tensor.element) << ELEMENT_SHIFT;
    if (tensor.isSet && memory != Hardware::GM) {
        const uint64_t name = BUFFER_COUNT + static_cast<int>(memory) - static_cast<int>(Hardware::UB);
        return tensor.address | name << MEMORY_SHIFT | element;
    }
    const uint64_t buffer = ((tensor.origin + (uint64_t{1} << (BUFFER_SHIFT - 1))) >> BUFFER_SHIFT) - 1;
    if (tensor.isSet && buffer == STRUCTS) Unsupported("a copy from or to the struct of `in_gm`");
    if (!tensor.isSet || buffer >= BUFFER_COUNT) {
        nextIsValid = false;
        return 0;
    }
    const auto offset = static_cast<int64_t>(tensor.address - ArgumentFor(static_cast<int>(buffer)).address);
    nextGmOffset = offset > MAX_GM_OFFSET ? MAX_GM_OFFSET : offset < -MAX_GM_OFFSET ? -MAX_GM_OFFSET : offset;
    return buffer << MEMORY_SHIFT | element | static_cast<uint64_t>(tensor.bypassL2) << BYPASS_SHIFT;
}

void Issue(Unit unit, const char* form, std::initializer_list<uint64_t> values)
{
    const int64_t gmOffset = nextGmOffset;
    const bool isValid = nextIsValid;
    nextGmOffset = 0;
    nextIsValid = true;
    CountAgainstLimit();
    unitsUsed |= unit;
    if (probing) return NoteProbed();
    if (instructionCount >= stuckAt) return SeekLoop();
    if (!core.isCube && !core.isVector) Crash("host code issues a device instruction");
    if (hasBothKinds && unit == (core.isCube ? VECTOR : CUBE)) return;
    if (!isValid) {
        RaiseError("out-of-bounds", "an operand of `%.*s` has no address, or one in none of the kernel's buffers",
                   static_cast<int>(strcspn(form, " ")), form);
        return;
    }

    const uint32_t site = SiteAt(HERE);
    uint64_t key[2 + MAX_VALUES] = {Text(form), site};
    memcpy(key + 2, values.begin(), values.size() * sizeof *key);
    const uint32_t known = ops.Count();
    const uint32_t op = ops.Intern(key, 2 + values.size());
    if (op == known) {
        if (op >= MIN_OP_LIMIT && op >= instructionLimit / INSTRUCTIONS_PER_OP) {
            Stop(Ending::LIMIT, "the kernel issues more than %u different instructions; --max-instructions raises that", op);
        }
        char text[MAX_TEXT];
        Spell(form, values.begin(), text);
        Write(Tag::OP, &site, sizeof site, text);
    }
    steps[stepCount++] = {op, gmOffset};
    if (stepCount == sizeof steps / sizeof *steps) FlushSteps();
}

}  // namespace cubesmith_record
