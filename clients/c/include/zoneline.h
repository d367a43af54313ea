/* The Zoneline client. Generated from clients/c/src; docs/c-client.md is its manual. */

#ifndef ZONELINE_H
#define ZONELINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What happened without being asked for.
typedef enum ZlEventKind {
  // The server pushed `push`. Movement is not reported: read it with `zl_entities`.
  ZL_EVENT_KIND_PUSH = 0,
  // The connection dropped, and the client is trying to resume. Calls wait meanwhile.
  ZL_EVENT_KIND_DISCONNECTED = 1,
  // The session goes on.
  ZL_EVENT_KIND_RESUMED = 2,
  // The session is over. `code` and `message` say why.
  ZL_EVENT_KIND_CLOSED = 3,
  // Pushes were skipped, since `zl_poll` was not called for long. The world and bag are whole.
  ZL_EVENT_KIND_MISSED = 4,
} ZlEventKind;

// How a call ended.
typedef enum ZlStatus {
  // It worked.
  ZL_STATUS_OK = 0,
  // The server said no. `code` says why.
  ZL_STATUS_REFUSED = 1,
  // The inventory had changed, so the operation was refused. `zl_bag` has the new one.
  ZL_STATUS_STALE = 2,
  // No reply came in time. It may still take effect.
  ZL_STATUS_TIMEOUT = 3,
  // The connection dropped with the call under way. It may have taken effect.
  ZL_STATUS_INTERRUPTED = 4,
  // There is no connection, or the session has ended.
  ZL_STATUS_CLOSED = 5,
  // An argument is null or malformed. Nothing was sent.
  ZL_STATUS_INVALID = 6,
  // Too many calls are open. Nothing was sent.
  ZL_STATUS_OVERLOADED = 7,
  // The client was freed first.
  ZL_STATUS_CANCELLED = 8,
  // A fault in this library, or in the server's use of the protocol.
  ZL_STATUS_INTERNAL = 9,
} ZlStatus;

// One player's connection, and the thread that drives it.
typedef struct ZlClient ZlClient;

// A message from the server, in both of its forms.
typedef struct ZlMessage {
  // 0 if there is no message.
  uint16_t opcode;
  // Such as `S_Chat`. Never null.
  const char *name;
  // As protobuf.
  const uint8_t *body;
  // Of `body`.
  size_t length;
  // As `{"type": ..., "id": 0, "body": {...}}`. Never null.
  const char *json;
} ZlMessage;

// An event.
typedef struct ZlEvent {
  // Which.
  enum ZlEventKind kind;
  // An `ErrorCode` of common.proto, or 0.
  int32_t code;
  // For people. Never null.
  const char *message;
  // For `ZL_EVENT_KIND_PUSH`.
  struct ZlMessage push;
} ZlEvent;

// Called for each event.
typedef void (*ZlEventCallback)(const struct ZlEvent *event, void *user);

// The end of a call.
typedef struct ZlResult {
  // How it ended.
  enum ZlStatus status;
  // For a refusal: an `ErrorCode` of common.proto. Otherwise 0.
  int32_t code;
  // For people. Empty if it worked, and never null.
  const char *message;
  // After an operation: the stack that it made or worked on.
  uint64_t item_instance_id;
  // After an equip: the `EquipmentSlot` that the item went to.
  uint32_t equipment_slot;
  // What the server replied.
  struct ZlMessage reply;
} ZlResult;

// Called exactly once for each call that returned `ZL_STATUS_OK`, and never for another.
typedef void (*ZlCallback)(const struct ZlResult *result, void *user);

// The player, and where it is.
typedef struct ZlPlayer {
  // Its own entry in `zl_entities`.
  uint32_t entity_id;
  // Changes whenever every entity is to be forgotten, as on entering a zone.
  uint32_t visit;
  // What it carries.
  uint64_t money;
  // Of the inventory. It rises with each change.
  uint64_t revision;
  // How many slots the bag has.
  uint32_t capacity;
  // UTF-8.
  char zone[96];
  // Zeros. Later versions add fields here, so that the size never changes.
  uint32_t reserved[8];
} ZlPlayer;

// Something in view, where it is to be drawn: the player predicted, and the others smoothed.
typedef struct ZlEntity {
  // Valid in this zone.
  uint32_t entity_id;
  // An `EntityKind` of world.proto.
  int32_t kind;
  // In tiles, to the right.
  float x;
  // In tiles, downwards.
  float y;
  // In radians: 0 is along +x.
  float heading;
  // 0 is dead, if it has a maximum.
  uint32_t health;
  // 0 for a thing.
  uint32_t max_health;
  // Whether to play a walk.
  bool is_moving;
  // An NPC that players can fight.
  bool is_hostile;
  // UTF-8, cut to fit.
  char name[96];
  // On a level, its height in metres. Otherwise 0.
  float z;
  // Zeros. Later versions add fields here, so that the size never changes.
  uint32_t reserved[7];
} ZlEntity;

// A stack in the bag, or a worn item.
typedef struct ZlItem {
  // Permanent, and never reused.
  uint64_t item_instance_id;
  // Its row of items.csv.
  uint32_t template_id;
  // At least 1.
  uint32_t quantity;
  // In the bag from 0, and for a worn item an `EquipmentSlot`.
  uint32_t slot;
  // 0 also if it has none.
  uint32_t durability;
  // From 0.
  uint32_t upgrade_level;
  // It cannot be traded or dropped.
  bool bound;
  // Zeros. Later versions add fields here, so that the size never changes.
  uint32_t reserved[8];
} ZlItem;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Null if the system has no thread to spare.
struct ZlClient *zl_new(void);

// Logs out. Each call that is still open gets its callback first, with `ZL_STATUS_CANCELLED`.
// It waits up to half a second for the server, and may be called from a callback.
void zl_free(struct ZlClient *client);

// Call it once a frame. It runs the callbacks that are due, on this thread, and moves the poses
// of `zl_entities` up to this moment. It never waits.
void zl_poll(struct ZlClient *client);

// How long later calls may take before they end with `ZL_STATUS_TIMEOUT`. It starts at 10,000.
void zl_set_timeout(struct ZlClient *client, uint32_t milliseconds);

// The number of the game's own build, for a world that asks for a lowest one. Set it before
// `zl_connect`. It starts at 0.
void zl_set_client_build(struct ZlClient *client, uint32_t build);

// Has `zl_poll` report pushes, and what happens to the connection. Null stops that.
void zl_on_event(struct ZlClient *client, ZlEventCallback callback, void *user);

// Connects to `host:port`, or a `tcp://`, `tls://`, `ws://`, `wss://` or `quic://` URL, which may
// end in `#pin=` and a certificate's SHA-256. `roots_pem` is null for the system's certificates.
enum ZlStatus zl_connect(struct ZlClient *client,
                         const char *url,
                         const char *roots_pem,
                         ZlCallback callback,
                         void *user);

// Logs in. With `create`, registers the account first if it is new.
enum ZlStatus zl_login(struct ZlClient *client,
                       const char *account,
                       const char *password,
                       bool create,
                       ZlCallback callback,
                       void *user);

// Logs in with a JWT from the studio's login service.
enum ZlStatus zl_login_with_token(struct ZlClient *client,
                                  const char *token,
                                  ZlCallback callback,
                                  void *user);

// Enters the world. With `create`, creates the character first if it is new. In the callback, the
// player and its bag can be read. If the world is full, it first waits in the queue, with no
// timeout for as long as the server answers.
enum ZlStatus zl_enter(struct ZlClient *client,
                       const char *character,
                       bool create,
                       ZlCallback callback,
                       void *user);

// Asks for the inventory. The client keeps it current anyway.
enum ZlStatus zl_refresh_inventory(struct ZlClient *client, ZlCallback callback, void *user);

// Moves, splits, merges or swaps a stack in the bag.
enum ZlStatus zl_move_item(struct ZlClient *client,
                           uint64_t item_instance_id,
                           uint32_t source_slot,
                           uint32_t destination_slot,
                           uint32_t quantity,
                           ZlCallback callback,
                           void *user);

// Consumes one unit of a stack in the bag.
enum ZlStatus zl_use_item(struct ZlClient *client,
                          uint64_t item_instance_id,
                          uint32_t slot,
                          ZlCallback callback,
                          void *user);

// Equips an item from the bag. With `slot` 0 the server chooses, and the result says which.
enum ZlStatus zl_equip(struct ZlClient *client,
                       uint64_t item_instance_id,
                       uint32_t slot,
                       ZlCallback callback,
                       void *user);

// Moves a worn item to the bag.
enum ZlStatus zl_unequip(struct ZlClient *client,
                         uint64_t item_instance_id,
                         ZlCallback callback,
                         void *user);

// Sends any request, as protobuf. An operation that has no id or revision of its own gets them.
enum ZlStatus zl_call(struct ZlClient *client,
                      uint16_t opcode,
                      const uint8_t *body,
                      size_t length,
                      ZlCallback callback,
                      void *user);

// As `zl_call`, with the request as `{"type": "C_ChatReq", "body": {"text": "Hello"}}`.
enum ZlStatus zl_call_json(struct ZlClient *client,
                           const char *request,
                           ZlCallback callback,
                           void *user);

// As `zl_property`, for a field of a reply or a push, by its path in the JSON body, such as
// `listings/0/price`. A list or a message comes as JSON. A field that is 0 or empty gives "".
size_t zl_field(const struct ZlMessage *message, const char *path, char *value, size_t capacity);

// Writes up to `capacity` bytes of an `Entity` of world.proto, with its status and all its
// properties. Returns its length, which may be more, and is 0 if it is not in view.
size_t zl_entity_message(struct ZlClient *client,
                         uint32_t entity_id,
                         uint8_t *body,
                         size_t capacity);

// As `zl_entity_message`, for the present `S_ZoneEntered`, `S_InventorySnapshot`,
// `S_CharacterSheet`, `S_Party` or `S_Trade`, by its opcode. Returns 0 if there is none.
size_t zl_mirrored_message(struct ZlClient *client,
                           uint16_t opcode,
                           uint8_t *body,
                           size_t capacity);

// Walks in a direction, at a share of full speed from 0 to 1, turning by `turn_rate` radians a second.
enum ZlStatus zl_steer(struct ZlClient *client,
                       float heading,
                       float throttle,
                       float turn_rate);

// Walks in a line to a point, and stops there or at the first wall.
enum ZlStatus zl_move_to(struct ZlClient *client, float x, float y);

// The place in the login queue while `zl_enter` waits there: 1 is the next. Otherwise 0.
uint32_t zl_queue_place(struct ZlClient *client);

// An estimate of the zone's tick at this moment, with a fraction, for cast bars and cooldowns.
double zl_server_tick(struct ZlClient *client);

// False, and nothing written, until the game has been entered.
bool zl_player(struct ZlClient *client, struct ZlPlayer *player);

// Writes up to `capacity` of the entities in view as of the last `zl_poll`, the player's own
// included. Returns how many there are, which may be more.
size_t zl_entities(struct ZlClient *client, struct ZlEntity *entities, size_t capacity);

// Writes up to `capacity` bytes of one of an entity's properties, with a NUL if it all fits.
// Returns its length without the NUL, which is 0 if there is no such entity or key.
size_t zl_property(struct ZlClient *client,
                   uint32_t entity_id,
                   const char *key,
                   char *value,
                   size_t capacity);

// Whether the zone has a door of this name, and it is open.
bool zl_is_door_open(struct ZlClient *client, const char *name);

// Writes up to `capacity` of the bag's stacks, in slot order. Returns how many there are.
size_t zl_bag(struct ZlClient *client, struct ZlItem *items, size_t capacity);

// As `zl_bag`, for what is worn.
size_t zl_equipment(struct ZlClient *client, struct ZlItem *items, size_t capacity);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ZONELINE_H */
