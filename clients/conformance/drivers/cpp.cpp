// Lets the suite steer the C++ client.
#include <zoneline.hpp>

#include "lines.h"

namespace {

using namespace zoneline;

void done(const Outcome& outcome) { answer(outcome.status, static_cast<int>(outcome.code)); }

std::vector<InventoryItem> stacks_of(const Client& client, std::uint32_t template_id) {
    auto stacks = client.mirrored<S_InventorySnapshot>().value_or(S_InventorySnapshot{}).items;
    const auto is_other = [&](const InventoryItem& it) { return it.template_id != template_id; };
    stacks.erase(std::remove_if(stacks.begin(), stacks.end(), is_other), stacks.end());
    return stacks;
}

void use(Client& client, const std::vector<InventoryItem>& stacks) {
    if (stacks.empty()) return answer(ZL_STATUS_INVALID, 0);
    C_InventoryUseReq request;
    request.item_instance_id = stacks.front().item_instance_id;
    request.slot_index = stacks.front().slot_index;
    client.call(request, done);
}

void obey(Client& client, const char* line) {
    const auto text = [&](const char* key) { return std::string(value_of(line, key).text); };
    const std::string command = text("do");
    if (command == "connect") {
        client.connect(text("url"), done);
    } else if (command == "timeout") {
        client.set_timeout(std::chrono::milliseconds(number_of(line, "ms")));
        done({});
    } else if (command == "login") {
        client.login(text("account"), text("password"), true, done);
    } else if (command == "enter") {
        client.enter(text("character"), true, done);
    } else if (command == "move") {
        answer(client.move_to(coordinate_of(line, "x"), coordinate_of(line, "y")), 0);
    } else if (command == "use") {
        use(client, stacks_of(client, number_of(line, "template")));
    } else if (command == "portal" || command == "attack") {
        C_ActReq request;
        if (command == "portal") request.use_portal = text("zone");
        if (command == "attack") request.attack = number_of(line, "entity");
        client.call(request, done);
    } else if (command == "chat") {
        C_ChatReq request;
        request.text = text("text");
        client.call(request, done);
    } else if (command == "player") {
        const ZlPlayer player = client.player().value_or(ZlPlayer{});
        answer_player(&player);
    } else if (command == "count") {
        std::uint32_t sum = 0;
        for (const auto& it : stacks_of(client, number_of(line, "template"))) sum += it.quantity;
        printf("{\"quantity\":%u}\n", sum);
    } else if (command == "find") {
        const auto entities = client.entities();
        answer_entity(entities.data(), entities.size(), text("name").c_str());
    } else {
        answer(ZL_STATUS_INVALID, 0);
    }
}

void hear_notice(const S_Notice& it) {
    if (it.kind == NoticeKind::Hit) report_notice("hit", it.source, it.target, it.amount);
    if (it.kind == NoticeKind::Died) report_notice("died", it.source, it.target, it.amount);
}

}  // namespace

int main() {
    Client client;
    open_lines();
    const Subscription subscriptions[] = {
        client.on_event([](const ZlEvent& event) { report_connection(&event); }),
        client.on<S_ZoneEntered>([](const auto& it) { report_zone(it.zone.c_str()); }),
        client.on<S_Chat>([](const auto& it) { report_chat(it.from.c_str(), it.text.c_str()); }),
        client.on<S_Notice>(hear_notice),
    };
    for (char line[LINE_BYTES];;) {
        const bool has_command = has_input();
        client.poll();
        if (!has_command) continue;
        if (!fgets(line, sizeof line, stdin)) break;
        obey(client, line);
    }
}
