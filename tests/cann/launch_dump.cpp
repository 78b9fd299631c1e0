// Launches each case on the tensors that `verify --dump` left in the current folder, and writes its C
// beside the kernel's, as launched.bin.
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "cubesmith.h"
#include "expect.h"

int main()
{
    EXPECT(std::strcmp(cubesmith_backend(), "cpu-reference") == 0);
    for (uint32_t index = 0; index < cubesmith_case_count(); ++index) {
        const std::string folder = std::string(cubesmith_case_name(index)) + "/";
        std::vector<std::vector<char>> held;
        const auto read = [&](const char* name) {
            std::ifstream file(folder + name + ".bin", std::ios::binary);
            return held.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>()).data();
        };
        std::vector<char> workspace(cubesmith_max_workspace_size());
        cubesmith_tensors tensors = CUBESMITH_TENSORS_INIT;
        tensors.a = read("a"), tensors.b = read("b"), tensors.bias = read("bias");
        tensors.scale_a = read("scale_a"), tensors.scale_b = read("scale_b"), tensors.scale_c = read("scale_c");
        tensors.group_list = read("group_list"), tensors.workspace = workspace.data();
        EXPECT(cubesmith_case_launch_ex(index, &tensors, nullptr) == CUBESMITH_NULL_POINTER);
        tensors.c = read("c_before");
        EXPECT(cubesmith_case_launch_ex(index, &tensors, nullptr) == CUBESMITH_OK);
        std::ofstream(folder + "launched.bin", std::ios::binary).write(held.back().data(), held.back().size());
    }
}
