// The protobuf encoding of the structs in messages.hpp. Only encode() and decode() are public.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace zoneline {

using Bytes = std::vector<std::uint8_t>;

namespace detail {

// How an integer travels. Each field's C++ type says the rest.
enum class Coding { Plain, ZigZag, Fixed };
enum class WireType { Varint = 0, Fixed64 = 1, Delimited = 2, Fixed32 = 5 };

template <class T>
constexpr bool kIsScalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
constexpr bool kIsBlob = std::is_same_v<T, std::string> || std::is_same_v<T, Bytes>;
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
constexpr WireType wire_type_of(Coding coding) {
    const WireType fixed = sizeof(T) == 8 ? WireType::Fixed64 : WireType::Fixed32;
    const bool is_fixed = std::is_floating_point_v<T> || coding == Coding::Fixed;
    return !kIsScalar<T> ? WireType::Delimited : is_fixed ? fixed : WireType::Varint;
}

template <class T>
std::uint64_t to_bits(T value, Coding coding) {
    if constexpr (std::is_floating_point_v<T>) {
        BitsOf<T> bits = 0;
        std::memcpy(&bits, &value, sizeof bits);
        return bits;
    } else {
        const auto bits = static_cast<std::uint64_t>(value);
        return coding == Coding::ZigZag ? (bits << 1) ^ (0 - (bits >> 63)) : bits;
    }
}

template <class T>
T from_bits(std::uint64_t bits, Coding coding) {
    if constexpr (std::is_floating_point_v<T>) {
        const auto narrow = static_cast<BitsOf<T>>(bits);
        T value = 0;
        std::memcpy(&value, &narrow, sizeof value);
        return value;
    } else {
        return static_cast<T>(coding == Coding::ZigZag ? (bits >> 1) ^ (0 - (bits & 1)) : bits);
    }
}

// On the wire, a map is a list of these.
template <class Value>
struct MapEntry {
    std::string key;
    Value value;
    Coding coding;

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.key);
        visit(2, self.value, self.coding);
    }
};

// Visits a message's fields, and appends those that are set.
class Writer {
public:
    Bytes bytes;

    template <class T>
    void operator()(std::uint32_t number, const T& value, Coding coding = Coding::Plain) {
        if constexpr (kIsScalar<T>) {
            if (to_bits(value, coding) == 0) return;
        } else if constexpr (kIsBlob<T>) {
            if (value.empty()) return;
        }
        field(number, value, coding);
    }

    template <class T>
    void operator()(std::uint32_t number, const std::optional<T>& value,
                    Coding coding = Coding::Plain) {
        if (value) field(number, *value, coding);
    }

    template <class T, class = std::enable_if_t<!kIsBlob<std::vector<T>>>>
    void operator()(std::uint32_t number, const std::vector<T>& list,
                    Coding coding = Coding::Plain) {
        if constexpr (kIsScalar<T>) {
            Writer packed;
            for (const T item : list) packed.value(item, coding);
            (*this)(number, packed.bytes);
        } else {
            for (const T& item : list) field(number, item, coding);
        }
    }

    template <class T>
    void operator()(std::uint32_t number, const std::map<std::string, T>& map,
                    Coding coding = Coding::Plain) {
        for (const auto& entry : map) {
            field(number, MapEntry<T>{entry.first, entry.second, coding}, Coding::Plain);
        }
    }

private:
    void varint(std::uint64_t bits) {
        for (; bits > 0x7f; bits >>= 7) bytes.push_back(static_cast<std::uint8_t>(bits | 0x80));
        bytes.push_back(static_cast<std::uint8_t>(bits));
    }

    template <class T>
    void field(std::uint64_t number, const T& content, Coding coding) {
        varint(number << 3 | static_cast<std::uint64_t>(wire_type_of<T>(coding)));
        value(content, coding);
    }

    template <class T>
    void value(const T& content, [[maybe_unused]] Coding coding) {
        if constexpr (kIsScalar<T>) {
            const std::uint64_t bits = to_bits(content, coding);
            if (wire_type_of<T>(coding) == WireType::Varint) return varint(bits);
            for (std::size_t index = 0; index < sizeof(T); index++) {
                bytes.push_back(static_cast<std::uint8_t>(bits >> 8 * index));
            }
        } else if constexpr (kIsBlob<T>) {
            varint(content.size());
            bytes.insert(bytes.end(), content.begin(), content.end());
        } else {
            Writer inner;
            T::visit_fields(content, inner);
            value(inner.bytes, Coding::Plain);
        }
    }
};

// Takes values from a range of bytes. Once one does not fit, it has failed and gives zeros.
class Cursor {
public:
    Cursor(const std::uint8_t* first, std::size_t length) : next_(first), left_(length) {}

    const std::uint8_t* begin() const { return next_; }
    const std::uint8_t* end() const { return next_ + left_; }
    bool has_more() const { return left_ > 0; }
    bool has_failed() const { return has_failed_; }

    void fail() {
        has_failed_ = true;
        left_ = 0;
    }

    std::uint64_t number(WireType type) {
        if (type == WireType::Varint) return varint();
        if (type != WireType::Fixed32 && type != WireType::Fixed64) fail();
        std::uint64_t bits = 0;
        const int width = type == WireType::Fixed64 ? 64 : 32;
        for (int shift = 0; shift < width; shift += 8) bits |= take_byte() << shift;
        return bits;
    }

    Cursor delimited() {
        const std::uint64_t length = varint();
        if (length > left_) fail();
        const Cursor inner(next_, has_failed_ ? 0 : static_cast<std::size_t>(length));
        next_ += inner.left_;
        left_ -= inner.left_;
        return inner;
    }

private:
    std::uint64_t take_byte() {
        if (left_ == 0) fail();
        if (has_failed_) return 0;
        left_--;
        return *next_++;
    }

    std::uint64_t varint() {
        std::uint64_t bits = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            const std::uint64_t next = take_byte();
            bits |= (next & 0x7f) << shift;
            if (next < 0x80) return bits;
        }
        fail();
        return 0;
    }

    const std::uint8_t* next_;
    std::size_t left_;
    bool has_failed_ = false;
};

// Visits a message's fields, and fills in the one that comes next on the wire.
class FieldReader {
public:
    // No message contains itself, so the schema bounds the depth.
    template <class Message>
    static bool read_all(Cursor from, Message& message) {
        while (from.has_more()) {
            FieldReader reader(from);
            Message::visit_fields(message, reader);
            if (!reader.is_known_) reader.skip();
        }
        return !from.has_failed();
    }

    template <class T>
    void operator()(std::uint32_t number, T& field, Coding coding = Coding::Plain) {
        if (number != tag_ >> 3) return;
        is_known_ = true;
        read(field, coding);
    }

private:
    explicit FieldReader(Cursor& from) : from_(from), tag_(from.number(WireType::Varint)) {}

    WireType type() const { return static_cast<WireType>(tag_ & 7); }

    void skip() {
        if (type() == WireType::Delimited) {
            from_.delimited();
        } else {
            from_.number(type());
        }
    }

    template <class T>
    void read(T& field, Coding coding) {
        if (type() != wire_type_of<T>(coding)) return from_.fail();
        if constexpr (kIsScalar<T>) {
            field = from_bits<T>(from_.number(type()), coding);
        } else if constexpr (kIsBlob<T>) {
            const Cursor content = from_.delimited();
            field.assign(content.begin(), content.end());
        } else if (!read_all(from_.delimited(), field)) {
            from_.fail();
        }
    }

    template <class T>
    void read(std::optional<T>& field, Coding coding) {
        if (!field) field = T();
        read(*field, coding);
    }

    template <class T, class = std::enable_if_t<!kIsBlob<std::vector<T>>>>
    void read(std::vector<T>& list, Coding coding) {
        if constexpr (kIsScalar<T>) {
            if (type() == WireType::Delimited) return read_packed(list, coding);
        }
        T item{};
        read(item, coding);
        list.push_back(std::move(item));
    }

    template <class T>
    void read(std::map<std::string, T>& map, Coding coding) {
        MapEntry<T> entry{{}, {}, coding};
        read(entry, Coding::Plain);
        map[entry.key] = std::move(entry.value);
    }

    template <class T>
    void read_packed(std::vector<T>& list, Coding coding) {
        Cursor items = from_.delimited();
        while (items.has_more()) {
            list.push_back(from_bits<T>(items.number(wire_type_of<T>(coding)), coding));
        }
        if (items.has_failed()) from_.fail();
    }

    Cursor& from_;
    std::uint64_t tag_;
    bool is_known_ = false;
};

}  // namespace detail

// A message's body, without the header of a frame.
template <class Message>
Bytes encode(const Message& message) {
    detail::Writer writer;
    Message::visit_fields(message, writer);
    return std::move(writer.bytes);
}

// Empty if the bytes are no such message. Unknown fields are skipped.
template <class Message>
std::optional<Message> decode(const std::uint8_t* body, std::size_t length) {
    Message message{};
    if (!detail::FieldReader::read_all({body, length}, message)) return std::nullopt;
    return message;
}

}  // namespace zoneline
