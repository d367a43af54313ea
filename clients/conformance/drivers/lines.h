/* The lines of docs/conformance.md, for the drivers in C and C++. */
#pragma once

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zoneline.h"

enum { LINE_BYTES = 512 };

/* Returned by value, so that it lasts until the end of the expression. */
typedef struct {
    char text[LINE_BYTES];
} Value;

static inline Value value_of(const char* json, const char* key) {
    Value value = {""};
    char start[64];
    const int length = snprintf(start, sizeof start, "\"%s\":", key);
    const char* found = strstr(json, start);
    if (!found) return value;
    /* The library's own JSON has numbers without quotes. */
    found += length;
    sscanf(found, *found == '"' ? "\"%511[^\"]" : "%511[^,}]", value.text);
    return value;
}

static inline bool has_value(const char* json, const char* key, const char* text) {
    return strcmp(value_of(json, key).text, text) == 0;
}

static inline uint32_t number_of(const char* json, const char* key) {
    return (uint32_t)atol(value_of(json, key).text);
}

static inline float coordinate_of(const char* json, const char* key) {
    return (float)atof(value_of(json, key).text);
}

static inline void open_lines(void) {
    /* Unbuffered, so that `poll` sees all that is still to be read. */
    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IOLBF, LINE_BYTES);
}

/* Lasts a frame, unless a command comes or the input ends. */
static inline bool has_input(void) {
    struct pollfd input = {0, POLLIN, 0};
    return poll(&input, 1, 5) > 0;
}

static inline void answer(ZlStatus status, int code) {
    const char* error = status == ZL_STATUS_REFUSED || status == ZL_STATUS_STALE ? "refused"
                        : status == ZL_STATUS_TIMEOUT                            ? "timeout"
                        : status == ZL_STATUS_INTERRUPTED                        ? "interrupted"
                        : status == ZL_STATUS_CLOSED                             ? "closed"
                                                                                 : "other";
    if (status == ZL_STATUS_OK) {
        puts("{}");
    } else {
        printf("{\"error\":\"%s\",\"code\":%d}\n", error, code);
    }
}

static inline void answer_player(const ZlPlayer* player) {
    printf("{\"zone\":\"%s\",\"entity\":%u,\"revision\":%llu}\n", player->zone, player->entity_id,
           (unsigned long long)player->revision);
}

static inline void answer_entity(const ZlEntity* entities, size_t count, const char* name) {
    for (const ZlEntity* it = entities; it < entities + count; it++) {
        if (strcmp(it->name, name) != 0) continue;
        printf("{\"entity\":%u,\"x\":%f,\"y\":%f,\"health\":%u,\"max_health\":%u}\n", it->entity_id,
               it->x, it->y, it->health, it->max_health);
        return;
    }
    puts("{\"entity\":0}");
}

static inline void report_connection(const ZlEvent* event) {
    if (event->kind == ZL_EVENT_KIND_DISCONNECTED) puts("{\"event\":\"disconnected\"}");
    if (event->kind == ZL_EVENT_KIND_RESUMED) puts("{\"event\":\"resumed\"}");
    if (event->kind == ZL_EVENT_KIND_CLOSED) {
        printf("{\"event\":\"closed\",\"code\":%d}\n", event->code);
    }
}

static inline void report_zone(const char* zone) {
    printf("{\"event\":\"zone\",\"zone\":\"%s\"}\n", zone);
}

static inline void report_chat(const char* from, const char* text) {
    printf("{\"event\":\"chat\",\"from\":\"%s\",\"text\":\"%s\"}\n", from, text);
}

static inline void report_notice(const char* event, uint32_t source, uint32_t target,
                                 uint32_t amount) {
    printf("{\"event\":\"%s\",\"source\":%u,\"target\":%u,\"amount\":%u}\n", event, source, target,
           amount);
}
