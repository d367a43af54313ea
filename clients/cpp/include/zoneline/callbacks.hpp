// What callbacks are given, and who keeps them until then.
#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "messages.hpp"
#include "zoneline.h"

namespace zoneline {

// How a call ended. It is true if the call worked.
struct Outcome {
    ZlStatus status = ZL_STATUS_OK;
    // Why the server refused. A later server may send a value that has no name here.
    ErrorCode code{};
    // For people.
    std::string message;

    explicit operator bool() const { return status == ZL_STATUS_OK; }
};

template <class Reply>
struct Result : Outcome {
    // Empty unless the call worked.
    Reply reply{};
};

namespace detail {
using Listener = std::function<void(const ZlEvent&)>;
class Listeners;
}  // namespace detail

// Its listener is called for as long as this lives. It may outlive the client.
class [[nodiscard]] Subscription {
public:
    Subscription() = default;
    Subscription(Subscription&&) = default;
    Subscription& operator=(Subscription&&) = default;

private:
    friend class detail::Listeners;
    std::shared_ptr<detail::Listener> listener_;
};

namespace detail {

class Listeners {
public:
    Subscription add(Listener listener) {
        const auto has_ended = [](const std::weak_ptr<Listener>& it) { return it.expired(); };
        all_.erase(std::remove_if(all_.begin(), all_.end(), has_ended), all_.end());
        Subscription subscription;
        subscription.listener_ = std::make_shared<Listener>(std::move(listener));
        all_.push_back(subscription.listener_);
        return subscription;
    }

    void clear() { all_.clear(); }

    // A listener may add others, end any subscription, or destroy the client.
    static void hear(const ZlEvent* event, void* user) {
        const auto& all = static_cast<Listeners*>(user)->all_;
        for (const auto& each : std::vector<std::weak_ptr<Listener>>(all)) {
            const auto listener = each.lock();
            if (listener && !all.empty()) (*listener)(*event);
        }
    }

private:
    std::vector<std::weak_ptr<Listener>> all_;
};

// The callbacks of open calls. Each runs once, also that of a call which the library did not take.
class Calls {
public:
    using Callback = std::function<void(const ZlResult&)>;

    // `begin` is a function of the C library, bound up to its callback and its user pointer.
    template <class Begin>
    void start(Callback callback, Begin begin) {
        auto call = std::make_unique<Callback>(std::move(callback));
        const ZlStatus status = begin(&complete, call.get());
        if (status == ZL_STATUS_OK) {
            static_cast<void>(call.release());
        } else if (unsent_.size() < kMaxUnsent) {
            unsent_.emplace_back(std::move(*call), status);
        } else {
            fail(*call, status);
        }
    }

    // Only those that are due now, so that a callback which tries again cannot keep this going.
    void report_unsent() {
        for (auto due = unsent_.size(); due > 0 && !unsent_.empty(); due--) {
            const auto call = std::move(unsent_.front());
            unsent_.pop_front();
            fail(call.first, call.second);
        }
    }

    void clear() { unsent_.clear(); }

private:
    static constexpr std::size_t kMaxUnsent = 4096;

    static void complete(const ZlResult* result, void* user) {
        const std::unique_ptr<Callback> callback(static_cast<Callback*>(user));
        // The client is being destroyed, and what the callback has captured may be gone already.
        if (result->status != ZL_STATUS_CANCELLED) (*callback)(*result);
    }

    static void fail(const Callback& callback, ZlStatus status) {
        ZlResult result{};
        result.status = status;
        result.message = status == ZL_STATUS_CLOSED       ? "there is no connection"
                         : status == ZL_STATUS_OVERLOADED ? "too many calls are open"
                                                          : "the request cannot be sent";
        callback(result);
    }

    std::list<std::pair<Callback, ZlStatus>> unsent_;
};

}  // namespace detail
}  // namespace zoneline
