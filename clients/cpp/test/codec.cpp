// Reads lines of a message's name and its bytes in hex, and writes each back as it encodes it.
// The test supplies tested_messages.h, which applies MESSAGE to each name.

#include <algorithm>
#include <cassert>
#include <chrono>
#include <cstdio>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// What Unreal and Windows have defined by the time that a game includes the header.
#define check(condition) @
#define checkf(...) @
#define verify(condition) @
#define ensure(condition) @
#define TEXT(text) @
#define PI @
#define min(one, other) @
#define max(one, other) @
#define IN @
#define OUT @
#define ERROR @
#define DELETE @
#define OPTIONAL @
#define near @
#define far @
#define small @
#define interface @

#include <zoneline.hpp>

using namespace zoneline;

template <class Message>
std::optional<Bytes> reencode(const Bytes& body) {
    // Each cut has a block of its own, so that the sanitizer sees a read past its end.
    for (auto end = body.begin(); end != body.end(); ++end) {
        const Bytes cut(body.begin(), end);
        decode<Message>(cut.data(), cut.size());
    }
    const auto message = decode<Message>(body.data(), body.size());
    return message ? std::optional<Bytes>(encode(*message)) : std::nullopt;
}

// A round trip would hide a mistake that both ways make.
void values_mean_what_protobuf_says() {
    const Bytes item{0x08, 0x80, 0x80, 0x80, 0x80, 0x10, 0x42, 0x05, 0x0a, 0x01, 'a', 0x10, 0x05};
    const auto stack = decode<InventoryItem>(item.data(), item.size()).value();
    assert(stack.item_instance_id == 1ull << 32 && stack.stats.at("a") == -3);
    assert(encode(Point{1.5f, 0, 0.f}) == (Bytes{0x0d, 0, 0, 0xc0, 0x3f, 0x1d, 0, 0, 0, 0}));
    assert(encode(C_LagEchoInput{0x01020304}) == (Bytes{0x0d, 4, 3, 2, 1}));
    assert(encode(S_Error{ErrorCode::NoRoom}) == (Bytes{0x08, 69}));
    assert(encode(C_InventoryUseReq{}).empty());
    static_assert(C_MarketBuyReq::kOpcode == 0x0904);
    static_assert(std::is_same_v<C_MarketSearchReq::Reply, S_MarketListings>);
}

int main() {
    values_mean_what_protobuf_says();
    const std::map<std::string, std::optional<Bytes> (*)(const Bytes&)> codecs{
#define MESSAGE(name) {#name, reencode<name>},
#include "tested_messages.h"
    };
    for (std::string name, hex; std::cin >> name && std::getline(std::cin, hex);) {
        Bytes body;
        for (std::size_t at = 1; at < hex.size(); at += 2) {
            body.push_back(static_cast<std::uint8_t>(std::stoi(hex.substr(at, 2), nullptr, 16)));
        }
        const auto encoded = codecs.at(name)(body);
        for (const std::uint8_t each : encoded.value_or(Bytes{})) std::printf("%02x", each);
        std::puts(encoded ? "" : "malformed");
    }
}
