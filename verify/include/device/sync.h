// The built-ins that order pipes and cores.
#pragma once

#include "pointer.h"

namespace cubesmith_record {
inline namespace builtins {

void set_flag(pipe_t from, pipe_t to, Wide id);
void wait_flag(pipe_t from, pipe_t to, Wide id);
void pipe_barrier(pipe_t pipe);
void get_buf(pipe_t pipe, Wide mutex, bool doesNotBlock);
void rls_buf(pipe_t pipe, Wide mutex, bool doesNotBlock);

// `message` holds the mode in bits 5:4 and the id in bits 11:8.
void ffts_cross_core_sync(pipe_t pipe, uint64_t message);
void wait_flag_dev(pipe_t pipe, Wide id);
// Mode 4. A cube core adds 16 to the id for its second vector core.
void set_intra_block(pipe_t pipe, Wide id);
void wait_intra_block(pipe_t pipe, Wide id);

}  // namespace builtins
}  // namespace cubesmith_record

using namespace cubesmith_record::builtins;
