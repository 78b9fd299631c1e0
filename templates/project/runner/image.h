// A tensor's bytes on the host, as they lie on the device.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <vector>

#include "../host/tensors.h"
#include "numbers.h"

namespace cubesmith::runner {

// NaN in every type that has one, so that a gap that is read or an element that is left unwritten shows.
constexpr uint8_t POISON = 0xFF;
// Poison after an output, which a store past its end would overwrite.
constexpr size_t GUARD_BYTES = 4096;

struct Place {
    uint64_t matrix;
    uint64_t row;
    uint64_t column;
};

class Image {
public:
    Image() = default;

    // The padding of an NZ matrix must be zero.
    Image(const host::Tensor& layout, size_t guardBytes)
        : tensor(layout), bytes(layout.SpanBytes() + guardBytes, layout.c0 > 0 ? 0 : POISON)
    {
    }

    // A copy of the tensor at `address`.
    static Image Of(const host::Tensor& layout, const void* address)
    {
        Image image;
        image.tensor = layout;
        image.bytes.assign(static_cast<const uint8_t*>(address), static_cast<const uint8_t*>(address) + layout.SpanBytes());
        return image;
    }

    uint64_t Bits(const Place& place) const
    {
        const uint64_t bit = FirstBit(place);
        uint64_t bits = 0;
        std::memcpy(&bits, &bytes[bit / 8], host::ElementBytes(tensor.type));
        return IsNibble() ? bits >> bit % 8 & NIBBLE : bits;
    }

    void SetBits(const Place& place, uint64_t bits)
    {
        const uint64_t bit = FirstBit(place);
        if (IsNibble()) {
            bits = (bytes[bit / 8] & ~(NIBBLE << bit % 8)) | bits << bit % 8;
        }
        std::memcpy(&bytes[bit / 8], &bits, host::ElementBytes(tensor.type));
    }

    double Value(const Place& place) const { return Decode(Bits(place), tensor.type); }

    host::Tensor tensor{};
    std::vector<uint8_t> bytes;

private:
    static constexpr uint64_t NIBBLE = 0xF;

    bool IsNibble() const { return host::Facts(tensor.type).bits == 4; }

    uint64_t FirstBit(const Place& place) const
    {
        return tensor.Offset(place.matrix, place.row, place.column) * host::Facts(tensor.type).bits;
    }
};

// One of something for each of a problem's tensors.
template <class T>
struct ByRole {
    T& operator[](host::Role role) { return items[static_cast<size_t>(role)]; }
    const T& operator[](host::Role role) const { return items[static_cast<size_t>(role)]; }

    std::array<T, std::size(host::ROLES)> items;
};

inline constexpr host::Role OUTPUTS[] = {host::Role::C, host::Role::SCALE_C};

}  // namespace cubesmith::runner
