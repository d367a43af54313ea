/* Uses the library as an engine does: one thread, which polls once a frame. */
#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "zoneline.h"

enum {
    POTION = 1001,
    SWORD = 2001,
    MAIN_HAND = 1,
    BAD_CREDENTIALS = 21,
    LOGGED_IN_ELSEWHERE = 28,
    OUT_OF_RANGE = 43
};

typedef struct {
    int completions;
    ZlStatus status;
    int32_t code;
    uint32_t equipment_slot;
    char json[4096];
} Call;

static pthread_t engine_thread;
static Call calls[64];
static size_t calls_made;
static int chats_heard, closed_with;

static void record(const ZlResult* result, void* user) {
    Call* call = user;
    assert(pthread_equal(pthread_self(), engine_thread));
    assert(result->message && (result->status == ZL_STATUS_OK) == (result->message[0] == 0));
    *call = (Call){call->completions + 1, result->status, result->code, result->equipment_slot, ""};
    snprintf(call->json, sizeof call->json, "%s", result->reply.json);
}

static void hear(const ZlEvent* event, void* user) {
    assert(user == &chats_heard);
    chats_heard +=
        strcmp(event->push.name, "S_Chat") == 0 && strstr(event->push.json, "Hello") != NULL;
    if (event->kind == ZL_EVENT_KIND_CLOSED) closed_with = event->code;
}

static void read_fields(const ZlResult* result, void* user) {
    char value[8] = "1234567";
    assert(zl_field(&result->reply, "items/0/quantity", value, sizeof value) == 2 &&
           strcmp(value, "10") == 0);
    assert(zl_field(&result->reply, "money", value, 2) == 3 && memcmp(value, "10", 3) == 0);
    assert(zl_field(&result->reply, "items/0", value, sizeof value) > sizeof value &&
           value[0] == '{');
    assert(zl_field(&result->reply, "items/99/quantity", value, sizeof value) == 0 &&
           value[0] == 0);
    assert(zl_field(&result->reply, NULL, value, sizeof value) == 0 &&
           zl_field(NULL, "money", NULL, 0) == 0);
    record(result, user);
}

static void free_from_callback(const ZlResult* result, void* client) {
    assert(result->status == ZL_STATUS_OK);
    zl_free(*(ZlClient**)client);
    *(ZlClient**)client = NULL;
}

static void frame(ZlClient* client) {
    static int frames;
    assert(++frames < 60000);
    zl_poll(client);
    nanosleep(&(struct timespec){0, 2000000}, NULL);
}

static Call* next(void) { return &calls[calls_made++]; }

/* Waits for the latest call. */
static Call* finish(ZlClient* client, ZlStatus started) {
    Call* call = &calls[calls_made - 1];
    assert(started == ZL_STATUS_OK && call->completions == 0);
    while (!call->completions) frame(client);
    return call;
}

static ZlClient* join(const char* url) {
    ZlClient* client = zl_new();
    zl_set_timeout(client, 60000);
    assert(finish(client, zl_connect(client, url, NULL, record, next()))->status == ZL_STATUS_OK);
    assert(finish(client, zl_login(client, "cee", "long enough", true, record, next()))->status ==
           ZL_STATUS_OK);
    assert(finish(client, zl_enter(client, "Cee", true, record, next()))->status == ZL_STATUS_OK);
    return client;
}

static ZlEntity own_entity(ZlClient* client) {
    ZlPlayer player;
    ZlEntity entities[256];
    assert(zl_player(client, &player) && strcmp(player.zone, "town") == 0);
    size_t count = zl_entities(client, entities, 256);
    for (size_t index = 0; index < count && index < 256; index++)
        if (entities[index].entity_id == player.entity_id) return entities[index];
    assert(!"the player is in view");
    return entities[0];
}

static void refuses_what_is_not_there(const char* url) {
    ZlClient* client = zl_new();
    ZlPlayer player;
    zl_poll(NULL);
    zl_free(NULL);
    assert(zl_enter(NULL, "Cee", true, record, NULL) == ZL_STATUS_INVALID);
    assert(zl_connect(client, NULL, NULL, record, NULL) == ZL_STATUS_INVALID);
    assert(zl_login(client, "cee", "long enough", true, record, NULL) == ZL_STATUS_CLOSED);
    assert(zl_move_to(client, 0, 0) == ZL_STATUS_CLOSED && !zl_player(client, &player) &&
           zl_bag(client, NULL, 9) == 0);
    assert(finish(client, zl_connect(client, "nonsense", NULL, record, next()))->status ==
           ZL_STATUS_INVALID);

    zl_set_timeout(client, 60000);
    assert(finish(client, zl_connect(client, url, NULL, record, next()))->status == ZL_STATUS_OK);
    assert(zl_call_json(client, "{\"type\": \"C_Nothing\"}", record, NULL) == ZL_STATUS_INVALID);
    Call* call =
        finish(client, zl_login(client, "nobody", "wrong password", false, record, next()));
    assert(call->status == ZL_STATUS_REFUSED && call->code == BAD_CREDENTIALS);

    /* The ping waits behind a password hash, and the hash outlasts a timeout of nothing. */
    zl_set_timeout(client, 0);
    assert(finish(client, zl_login(client, "nobody", "wrong password", false, record, next()))
               ->status == ZL_STATUS_TIMEOUT);
    Call* unfinished = next();
    assert(zl_call_json(client, "{\"type\": \"C_PingReq\"}", record, unfinished) == ZL_STATUS_OK);
    zl_free(client);
    assert(unfinished->status == ZL_STATUS_CANCELLED);
}

static void pulls_the_crypts_lever(ZlClient* client) {
    ZlEntity entities[16];
    char request[128], value[8];
    uint32_t lever = 0;
    finish(client,
           zl_call_json(client, "{\"type\": \"C_ActReq\", \"body\": {\"usePortal\": \"crypt\"}}",
                        record, next()));
    while (!lever) {
        frame(client);
        size_t count = zl_entities(client, entities, 16);
        for (size_t index = 0; index < count && index < 16; index++)
            if (strcmp(entities[index].name, "Lever") == 0) lever = entities[index].entity_id;
    }
    assert(zl_property(client, lever, "class", value, sizeof value) == 5 &&
           strcmp(value, "lever") == 0);
    assert(zl_property(client, lever, "pulled", NULL, 0) == 0 && !zl_is_door_open(client, "gate"));

    /* The player's own pose runs ahead of the server, so only a reply tells that it has arrived. */
    snprintf(request, sizeof request,
             "{\"type\": \"C_UseObjectReq\", \"body\": {\"entityId\": %u}}", lever);
    assert(zl_move_to(client, 13, 8) == ZL_STATUS_OK);
    Call* pull = next();
    do {
        for (int frames = 0; frames < 25; frames++) frame(client);
        pull->completions = 0;
        finish(client, zl_call_json(client, request, record, pull));
    } while (pull->code == OUT_OF_RANGE);
    assert(pull->status == ZL_STATUS_OK);
    while (!zl_is_door_open(client, "gate") ||
           !zl_property(client, lever, "pulled", value, sizeof value))
        frame(client);
    assert(strcmp(value, "true") == 0);
}

int main(int count, char** arguments) {
    assert(count == 2);
    engine_thread = pthread_self();
    refuses_what_is_not_there(arguments[1]);

    ZlClient* client = join(arguments[1]);
    zl_on_event(client, hear, &chats_heard);
    ZlEntity start = own_entity(client);
    assert(strcmp(start.name, "Cee") == 0 &&
           zl_move_to(client, start.x + 1, start.y) == ZL_STATUS_OK);
    while (fabsf(own_entity(client).x - start.x - 1) > 0.01f || own_entity(client).is_moving)
        frame(client);

    ZlItem bag[40], worn[8];
    assert(finish(client, zl_refresh_inventory(client, read_fields, next()))->status ==
           ZL_STATUS_OK);
    assert(zl_bag(client, bag, 1) == 3 && zl_bag(client, bag, 40) == 3 &&
           zl_equipment(client, worn, 8) == 0);
    assert(bag[0].template_id == POTION && bag[0].quantity == 10 && bag[1].template_id == SWORD);
    Call* equip = finish(client, zl_equip(client, bag[1].item_instance_id, 0, record, next()));
    assert(equip->status == ZL_STATUS_OK && equip->equipment_slot == MAIN_HAND);
    assert(zl_equipment(client, worn, 8) == 1 && worn[0].template_id == SWORD &&
           worn[0].slot == MAIN_HAND);
    assert(zl_bag(client, bag, 40) == 2 && bag[1].template_id != SWORD);

    char stale[256];
    snprintf(stale, sizeof stale,
             "{\"type\": \"C_InventoryUseReq\", \"body\": {\"expectedRevision\": 99, "
             "\"itemInstanceId\": %llu}}",
             (unsigned long long)bag[0].item_instance_id);
    assert(finish(client, zl_call_json(client, stale, record, next()))->status == ZL_STATUS_STALE);
    assert(
        finish(client, zl_use_item(client, bag[0].item_instance_id, 0, record, next()))->status ==
        ZL_STATUS_OK);
    assert(finish(client, zl_move_item(client, bag[0].item_instance_id, 0, 30, 4, record, next()))
               ->status == ZL_STATUS_OK);
    assert(finish(client, zl_unequip(client, worn[0].item_instance_id, record, next()))->status ==
           ZL_STATUS_OK);
    assert(zl_bag(client, bag, 40) == 4 && bag[0].quantity == 5 && bag[3].slot == 30);
    assert(strstr(finish(client, zl_call(client, 0x0401, NULL, 0, record, next()))->json,
                  "Test Potion"));
    finish(client,
           zl_call_json(client, "{\"type\": \"C_ChatReq\", \"body\": {\"text\": \"Hello\"}}",
                        record, next()));
    while (!chats_heard) frame(client);
    pulls_the_crypts_lever(client);

    ZlClient* newer = join(arguments[1]);
    while (!closed_with) frame(client);
    assert(closed_with == LOGGED_IN_ELSEWHERE);
    zl_free(client);
    assert(zl_refresh_inventory(newer, free_from_callback, &newer) == ZL_STATUS_OK);
    while (newer) frame(newer);

    for (size_t index = 0; index < calls_made; index++) assert(calls[index].completions == 1);
    printf("%zu calls, each completed once\n", calls_made);
}
