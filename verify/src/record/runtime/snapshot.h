// The recorded program's variables as they were at the launch.
#pragma once

#include <stddef.h>

namespace cubesmith_record {

// Cores share no variables, but here they run in turn in one process. So each starts from a copy.
class Snapshot {
public:
    // Takes the program's statics, and the stack frames of its host code.
    Snapshot(void* hostStackBegin, void* hostStackEnd);
    ~Snapshot();
    Snapshot(const Snapshot&) = delete;
    Snapshot& operator=(const Snapshot&) = delete;

    void Restore() const;

private:
    struct Region {
        char* begin;
        size_t bytes;
        char* copy;
    };

    void Take(void* begin, void* end);

    Region regions_[4];
    int count_ = 0;
};

}  // namespace cubesmith_record
