// The Zoneline client for C++17, over the C library. docs/cpp-client.md is its manual.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "zoneline.h"
#include "zoneline/callbacks.hpp"
#include "zoneline/messages.hpp"

namespace zoneline {

// One player's session. One thread at a time may use it, and its callbacks run in poll().
// Destroying it logs out, and drops the callbacks of open calls without running them.
class Client {
public:
    using Done = std::function<void(const Outcome&)>;
    template <class Request>
    using Replied = std::function<void(const Result<typename Request::Reply>&)>;

    Client() : handle_(zl_new()) {
        zl_on_event(handle_, &detail::Listeners::hear, &kept_->listeners);
    }

    // The calls of a client that was moved from fail.
    Client(Client&& other) noexcept { swap(other); }

    Client& operator=(Client&& other) noexcept {
        Client(std::move(other)).swap(*this);
        return *this;
    }

    ~Client() {
        zl_free(handle_);
        kept_->listeners.clear();
        kept_->calls.clear();
    }

    // Call it once a frame. It runs the callbacks that are due, and moves the poses. It never
    // waits.
    void poll() {
        // A callback may destroy this client.
        const auto kept = kept_;
        zl_poll(handle_);
        kept->calls.report_unsent();
    }

    // For later calls. It starts at 10 s.
    void set_timeout(std::chrono::milliseconds timeout) {
        const std::int64_t longest = (std::numeric_limits<std::uint32_t>::max)();
        const auto milliseconds = std::clamp<std::int64_t>(timeout.count(), 0, longest);
        zl_set_timeout(handle_, static_cast<std::uint32_t>(milliseconds));
    }

    // The game's own, for a world that asks for a lowest one. Set it before connecting.
    void set_client_build(std::uint32_t build) { zl_set_client_build(handle_, build); }

    // `url` is as for zl_connect. With no `roots_pem`, it trusts the system's certificates.
    void connect(const std::string& url, Done done, const std::string& roots_pem = {}) {
        const char* roots = roots_pem.empty() ? nullptr : roots_pem.c_str();
        start(plain(std::move(done)), zl_connect, url.c_str(), roots);
    }

    // With `create`, it registers the account first if that is new.
    void login(const std::string& account, const std::string& password, bool create, Done done) {
        start(plain(std::move(done)), zl_login, account.c_str(), password.c_str(), create);
    }

    // With a JWT from the studio's login service.
    void login_with_token(const std::string& token, Done done) {
        start(plain(std::move(done)), zl_login_with_token, token.c_str());
    }

    // With `create`, it makes the character first if that is new. In a full world it queues.
    void enter(const std::string& character, bool create, Done done) {
        start(plain(std::move(done)), zl_enter, character.c_str(), create);
    }

    // Sends any request. An item operation gets its id and its revision, unless it has them.
    template <class Request>
    void call(const Request& request, Replied<Request> done = {}) {
        const Bytes body = encode(request);
        auto finish = [done = std::move(done)](const ZlResult& result) {
            if (done) done(result_of<typename Request::Reply>(result));
        };
        start(std::move(finish), zl_call, Request::kOpcode, body.data(), body.size());
    }

    // Listens for a push, such as S_Chat. The mirror already includes it.
    template <class Push>
    Subscription on(std::function<void(const Push&)> listener) {
        static_assert(
            Push::kOpcode != S_WorldUpdate::kOpcode && Push::kOpcode != S_MotionUpdate::kOpcode,
            "movement is not reported: read entities() each frame");
        return on_event([listener = std::move(listener)](const ZlEvent& event) {
            if (event.push.opcode != Push::kOpcode) return;
            if (const auto push = decode<Push>(event.push.body, event.push.length)) listener(*push);
        });
    }

    // Listens for what happens to the connection, and for every push.
    Subscription on_event(std::function<void(const ZlEvent&)> listener) {
        return kept_->listeners.add(std::move(listener));
    }

    // Walks in a direction, at a share of full speed, turning by `turn_rate` radians a second.
    ZlStatus steer(float heading, float throttle = 1, float turn_rate = 0) {
        return zl_steer(handle_, heading, throttle, turn_rate);
    }

    // Walks in a line to a point, and stops there or at the first wall.
    ZlStatus move_to(float x, float y) { return zl_move_to(handle_, x, y); }

    // While enter() waits in the login queue, 1 is the next. Otherwise 0.
    std::uint32_t queue_place() const { return zl_queue_place(handle_); }

    // An estimate of the zone's tick at this moment, for cast bars and cooldowns.
    double server_tick() const { return zl_server_tick(handle_); }

    // Empty until the game has been entered.
    std::optional<ZlPlayer> player() const {
        ZlPlayer found{};
        return zl_player(handle_, &found) ? std::optional<ZlPlayer>(found) : std::nullopt;
    }

    // What to draw as of the last poll(): the player predicted, and the others smoothed.
    std::vector<ZlEntity> entities() const { return collect<ZlEntity>(zl_entities); }

    // All that the server has said of an entity in view, with its status and its properties.
    std::optional<Entity> entity(std::uint32_t entity_id) const {
        return unless_empty<Entity>(collect<std::uint8_t>(zl_entity_message, entity_id));
    }

    // The present S_ZoneEntered, S_InventorySnapshot, S_CharacterSheet, S_Party or S_Trade.
    template <class Message>
    std::optional<Message> mirrored() const {
        return unless_empty<Message>(collect<std::uint8_t>(zl_mirrored_message, Message::kOpcode));
    }

    // For the functions of zoneline.h, other than zl_free, zl_poll and zl_on_event.
    ZlClient* handle() const { return handle_; }

private:
    // What must stay in place when the client moves, and outlast it in a poll().
    struct Kept {
        detail::Listeners listeners;
        detail::Calls calls;
    };

    void swap(Client& other) noexcept {
        std::swap(handle_, other.handle_);
        std::swap(kept_, other.kept_);
    }

    static Outcome outcome_of(const ZlResult& result) {
        return {result.status, static_cast<ErrorCode>(result.code), result.message};
    }

    template <class Reply>
    static Result<Reply> result_of(const ZlResult& result) {
        if (result.status != ZL_STATUS_OK) return {outcome_of(result), {}};
        auto reply = decode<Reply>(result.reply.body, result.reply.length);
        if (reply && result.reply.opcode == Reply::kOpcode) return {{}, std::move(*reply)};
        return {{ZL_STATUS_INTERNAL, {}, "the server's reply is not that of this request"}, {}};
    }

    static detail::Calls::Callback plain(Done done) {
        return [done = std::move(done)](const ZlResult& result) {
            if (done) done(outcome_of(result));
        };
    }

    template <class Function, class... Arguments>
    void start(detail::Calls::Callback finish, Function function, Arguments... arguments) {
        kept_->calls.start(std::move(finish), [&](ZlCallback callback, void* user) {
            return function(handle_, arguments..., callback, user);
        });
    }

    // The mirror changes on the network's thread, so what was too long may be longer the next time.
    template <class Item, class Function, class... Arguments>
    std::vector<Item> collect(Function function, Arguments... arguments) const {
        constexpr std::size_t kFirstGuess = 256;
        std::vector<Item> items(kFirstGuess);
        for (;;) {
            const std::size_t room = items.size();
            items.resize(function(handle_, arguments..., items.data(), room));
            if (items.size() <= room) return items;
        }
    }

    template <class Message>
    static std::optional<Message> unless_empty(const Bytes& body) {
        return body.empty() ? std::nullopt : decode<Message>(body.data(), body.size());
    }

    ZlClient* handle_ = nullptr;
    std::shared_ptr<Kept> kept_ = std::make_shared<Kept>();
};

}  // namespace zoneline
