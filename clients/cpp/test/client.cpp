// Uses the client as an engine does, in the demo world. The argument is the server's address.

#include <cassert>
#include <cmath>
#include <cstdio>
#include <thread>
#include <zoneline.hpp>

using namespace zoneline;
using namespace std::chrono_literals;

namespace {

template <class Condition>
void poll_until(Client& client, Condition is_met) {
    for (const auto deadline = std::chrono::steady_clock::now() + 60s; !is_met();) {
        assert(std::chrono::steady_clock::now() < deadline);
        std::this_thread::sleep_for(2ms);
        client.poll();
    }
}

template <class Request>
Result<typename Request::Reply> await(Client& client, const Request& request) {
    std::optional<Result<typename Request::Reply>> ended;
    client.call(request, [&](const auto& result) {
        assert(!ended);
        ended = result;
    });
    assert(!ended);
    poll_until(client, [&] { return ended.has_value(); });
    return *ended;
}

Client join(const std::string& url, const std::string& name) {
    Client client;
    int steps = 0;
    const auto count = [&](const Outcome& outcome) {
        assert(outcome);
        steps++;
    };
    client.set_timeout(60s);
    client.connect(url, count);
    poll_until(client, [&] { return steps == 1; });
    client.login(name, "correct horse", true, count);
    client.enter(name, true, count);
    poll_until(client, [&] { return steps == 3; });
    return client;
}

ZlEntity own_entity(const Client& client) {
    const auto all = client.entities();
    const auto id = client.player().value().entity_id;
    const auto own =
        std::find_if(all.begin(), all.end(), [&](auto it) { return it.entity_id == id; });
    return own == all.end() ? ZlEntity{} : *own;
}

C_ChatReq saying(const std::string& text) { return {ChatChannel::Nearby, text}; }

void a_call_that_cannot_be_sent_fails_in_the_next_poll() {
    Client client;
    assert(await(client, C_PingReq{}).status == ZL_STATUS_CLOSED);
    assert(!client.player() && client.entities().empty() && !client.entity(1));

    int tries = 0;
    Client::Done try_again = [&](const Outcome&) {
        tries++;
        client.call(C_PingReq{}, try_again);
    };
    client.call(C_PingReq{}, try_again);
    client.poll();
    assert(tries == 1);

    int failures = 0;
    for (int call = 0; call < 5000; call++) client.call(C_PingReq{}, [&](auto) { failures++; });
    assert(failures == 5000 - 4095);
    client.poll();
    assert(failures == 5000);
}

void a_client_moves_with_its_calls_and_listeners(Client& client) {
    std::vector<std::string> heard;
    Subscription chat = client.on<S_Chat>([&](const S_Chat& it) { heard.push_back(it.text); });
    bool has_reply = false;
    client.call(saying("Grüß dich"), [&](const Outcome& outcome) { has_reply = bool(outcome); });
    Client moved = std::move(client);
    poll_until(moved, [&] { return has_reply && !heard.empty(); });
    assert(!await(client, C_PingReq{}));
    client = std::move(moved);

    int heard_once = 0;
    bool is_over = false;
    chat = client.on<S_Chat>([&](const S_Chat&) {
        chat = {};
        heard_once++;
    });
    const auto last = client.on<S_Chat>([&](const S_Chat& it) { is_over = it.text == "Two"; });
    client.call(saying("One"));
    client.call(saying("Two"));
    poll_until(client, [&] { return is_over; });
    assert(heard_once == 1 && heard == std::vector<std::string>{"Grüß dich"});
}

void operations_are_typed_and_reach_the_mirror(Client& client) {
    const InventoryItem sword = client.mirrored<S_InventorySnapshot>().value().items.at(1);
    C_EquipReq equip;
    equip.item_instance_id = sword.item_instance_id;
    const auto equipped = await(client, equip);
    assert(equipped && equipped.reply.equipment_slot == EquipmentSlot::MainHand);
    assert(client.mirrored<S_InventorySnapshot>()->equipment.at(0).stats.at("attack") >= 4);

    equip.expected_revision = 99;
    const auto stale = await(client, equip);
    assert(stale.status == ZL_STATUS_STALE && stale.code == ErrorCode::RevisionMismatch);
    assert(!stale && !stale.message.empty());
    assert(!client.mirrored<S_Trade>() && !client.mirrored<S_Chat>());
}

void an_engine_can_draw_a_level_and_a_cast(Client& client) {
    const auto act = [&](const C_ActReq& request) { assert(await(client, request)); };
    // The test has made the keep the start zone, and `ride` a spell that all know.
    assert(client.mirrored<S_ZoneEntered>().value().is_level);
    act({Point{-3, 1, -4}});
    poll_until(client, [&] { return std::fabs(own_entity(client).z + 4) < 0.3f; });

    C_ActReq ride;
    ride.cast = Cast{"ride"};
    act(ride);
    const auto id = client.player()->entity_id;
    const auto status = [&] { return client.entity(id).value().status.value_or(Status{}); };
    poll_until(client, [&] { return status().casting.has_value(); });
    const Casting casting = *status().casting;
    assert(casting.spell == "ride" && client.server_tick() < casting.end_tick);
    poll_until(client, [&] { return client.server_tick() > casting.start_tick + 2; });
    assert(client.mirrored<S_CharacterSheet>().value().level == 1);
}

void a_callback_may_destroy_the_client(Client joined) {
    auto client = std::make_unique<Client>(std::move(joined));
    const auto captured = std::make_shared<int>();
    const auto first = client->on<S_Chat>([&](const S_Chat&) {
        client->call(C_PingReq{}, [captured](const Outcome&) { assert(!"it is dropped"); });
        client.reset();
    });
    const auto second = client->on<S_Chat>([](const S_Chat&) { assert(!"the client is gone"); });
    client->call(saying("Farewell"));
    poll_until(*client, [&] { return !client; });
    assert(captured.use_count() == 1);
}

}  // namespace

int main(int count, char** arguments) {
    assert(count == 2);
    a_call_that_cannot_be_sent_fails_in_the_next_poll();
    Client client = join(arguments[1], "Plus");
    a_client_moves_with_its_calls_and_listeners(client);
    operations_are_typed_and_reach_the_mirror(client);
    an_engine_can_draw_a_level_and_a_cast(client);
    a_callback_may_destroy_the_client(std::move(client));
    std::puts("all held");
}
