/* Lets the suite steer the C library. */
#include "lines.h"

enum { MAX_STACKS = 64, MAX_ENTITIES = 256 };

static void done(const ZlResult* result, void* user) {
    (void)user;
    answer(result->status, result->code);
}

static void hear(const ZlEvent* event, void* user) {
    const char* json = event->push.json;
    (void)user;
    report_connection(event);
    if (has_value(json, "type", "S_ZoneEntered")) report_zone(value_of(json, "zone").text);
    if (has_value(json, "type", "S_Chat")) {
        report_chat(value_of(json, "from").text, value_of(json, "text").text);
    }
    const bool is_hit = has_value(json, "kind", "NOTICE_KIND_HIT");
    if (is_hit || has_value(json, "kind", "NOTICE_KIND_DIED")) {
        report_notice(is_hit ? "hit" : "died", number_of(json, "source"), number_of(json, "target"),
                      number_of(json, "amount"));
    }
}

/* The first stack of a template, with the quantity of them all. */
static ZlItem stacks_of(ZlClient* client, uint32_t template_id) {
    ZlItem bag[MAX_STACKS], first = {0};
    const size_t count = zl_bag(client, bag, MAX_STACKS);
    for (size_t index = 0; index < count && index < MAX_STACKS; index++) {
        if (bag[index].template_id != template_id) continue;
        if (first.quantity == 0) {
            first = bag[index];
        } else {
            first.quantity += bag[index].quantity;
        }
    }
    return first;
}

static ZlStatus call(ZlClient* client, const char* type, const char* field, Value value) {
    char json[2 * LINE_BYTES];
    snprintf(json, sizeof json, "{\"type\":\"%s\",\"body\":{\"%s\":\"%s\"}}", type, field,
             value.text);
    return zl_call_json(client, json, done, NULL);
}

static ZlStatus start_call(ZlClient* client, const char* line) {
    if (has_value(line, "do", "connect")) {
        return zl_connect(client, value_of(line, "url").text, NULL, done, NULL);
    } else if (has_value(line, "do", "login")) {
        const Value account = value_of(line, "account"), password = value_of(line, "password");
        return zl_login(client, account.text, password.text, true, done, NULL);
    } else if (has_value(line, "do", "enter")) {
        return zl_enter(client, value_of(line, "character").text, true, done, NULL);
    } else if (has_value(line, "do", "use")) {
        const ZlItem stack = stacks_of(client, number_of(line, "template"));
        return zl_use_item(client, stack.item_instance_id, stack.slot, done, NULL);
    } else if (has_value(line, "do", "portal")) {
        return call(client, "C_ActReq", "usePortal", value_of(line, "zone"));
    } else if (has_value(line, "do", "attack")) {
        return call(client, "C_ActReq", "attack", value_of(line, "entity"));
    } else if (has_value(line, "do", "chat")) {
        return call(client, "C_ChatReq", "text", value_of(line, "text"));
    }
    return ZL_STATUS_INVALID;
}

static void obey(ZlClient* client, const char* line) {
    if (has_value(line, "do", "timeout")) {
        zl_set_timeout(client, number_of(line, "ms"));
        answer(ZL_STATUS_OK, 0);
    } else if (has_value(line, "do", "move")) {
        answer(zl_move_to(client, coordinate_of(line, "x"), coordinate_of(line, "y")), 0);
    } else if (has_value(line, "do", "player")) {
        ZlPlayer player = {0};
        zl_player(client, &player);
        answer_player(&player);
    } else if (has_value(line, "do", "count")) {
        printf("{\"quantity\":%u}\n", stacks_of(client, number_of(line, "template")).quantity);
    } else if (has_value(line, "do", "find")) {
        ZlEntity entities[MAX_ENTITIES];
        const size_t count = zl_entities(client, entities, MAX_ENTITIES);
        answer_entity(entities, count < MAX_ENTITIES ? count : MAX_ENTITIES,
                      value_of(line, "name").text);
    } else {
        const ZlStatus status = start_call(client, line);
        if (status != ZL_STATUS_OK) answer(status, 0);
    }
}

int main(void) {
    ZlClient* client = zl_new();
    open_lines();
    zl_on_event(client, hear, NULL);
    for (char line[LINE_BYTES];;) {
        const bool has_command = has_input();
        zl_poll(client);
        if (!has_command) continue;
        if (!fgets(line, sizeof line, stdin)) break;
        obey(client, line);
    }
    zl_free(client);
}
