// Generated from proto/ by `npm run generate`. Do not edit.
// clang-format off
#pragma once

#include "wire.hpp"

namespace zoneline {

// Why something was refused. Later versions add codes: treat an unknown one as a failure.
enum class ErrorCode : std::int32_t {
    // Not an error.
    None = 0,
    // A fault in the server. Nothing changed.
    Internal = 1,
    // The opcode is not one that a client may send.
    UnknownOpcode = 2,
    // The body does not decode as the opcode's message.
    Malformed = 3,
    // The frame's length is below 10 or above the limit. The connection closes.
    BadFrameLength = 4,
    // The message is not allowed at this stage, such as entering before logging in.
    WrongState = 5,
    // A field is out of range or not a number.
    InvalidArgument = 6,
    // The server is overloaded or cannot reach its database. Nothing changed: try again.
    Busy = 7,
    // The database has not answered, and the request may yet take effect. Resend it unchanged.
    OutcomeUnknown = 8,
    // The client sends these faster than the server allows.
    RateLimited = 9,
    // The studio's own rules refuse it.
    RefusedByRules = 10,
    // The server does not speak this protocol version.
    ProtocolVersion = 20,
    // The account, password or token is wrong.
    BadCredentials = 21,
    // This world does not register accounts.
    RegistrationClosed = 22,
    // A name needs 3 to 20 letters and digits of one script.
    InvalidName = 23,
    // A password needs at least 8 characters.
    WeakPassword = 24,
    // Another character has this name, or one that looks like it.
    NameTaken = 25,
    // The account has no character of this name.
    NoSuchCharacter = 26,
    // The account has as many characters as it may.
    TooManyCharacters = 27,
    // A newer login took the character. The connection closes.
    LoggedInElsewhere = 28,
    // The client was silent for too long, or too slow to log in. The connection closes.
    Idle = 29,
    // The server or the zone is stopping. The connection closes.
    ShuttingDown = 30,
    // The resume token or the ticket is used up, replaced or too old. Log in again.
    ResumeExpired = 31,
    // The character goes on at the endpoint of S_Redirect. The connection closes.
    Redirected = 32,
    // An operator removed the player. The connection closes.
    Kicked = 33,
    // An operator banned the account.
    Banned = 34,
    // This endpoint takes only encrypted connections. The connection closes.
    TlsRequired = 35,
    // The client sent C_LogoutReq. The connection closes.
    LoggedOut = 36,
    // The world is closed for maintenance. Show the message.
    Maintenance = 37,
    // `client_build` is below the lowest that the world takes. Show the message.
    ClientTooOld = 38,
    // The world is full, and the connection has a place in line: see S_LoginQueue.
    Queued = 39,
    // The zone has no free place.
    ZoneFull = 40,
    // The zone has stopped or does not answer.
    ZoneUnavailable = 41,
    // The entity is gone, or is not of the kind that the request needs.
    NoSuchEntity = 42,
    // The entity is too far away, or behind a wall.
    OutOfRange = 43,
    // client_request_id is not 16 bytes long.
    BadRequestId = 60,
    // This client_request_id was applied with other arguments.
    RequestIdReused = 61,
    // expected_revision is not the inventory's revision.
    RevisionMismatch = 62,
    // The item is not where the request says.
    NoSuchItem = 63,
    // The quantity is 0, or more than there is.
    BadQuantity = 64,
    // The slot does not exist, is the source slot, or does not take this item.
    BadSlot = 65,
    // The merged stack would pass max_stack.
    StackFull = 66,
    // Only a whole stack can swap with another template.
    PartialSwap = 67,
    // The item cannot be used, equipped, sold, repaired or upgraded, whichever was asked.
    UnsuitableItem = 68,
    // There is no room for the items or the money.
    NoRoom = 69,
    // The character cannot pay.
    NotEnoughMoney = 70,
    // The bag lacks an ingredient.
    MissingIngredient = 71,
    // A bound item cannot be traded or dropped.
    ItemBound = 72,
    // An item with no durability left cannot be equipped or upgraded.
    ItemBroken = 73,
    // The loot is reserved for another character.
    NotYours = 74,
    // The vendor does not sell this, or the recipe does not exist.
    NotOffered = 75,
    // The price is not within what the request allows.
    PriceChanged = 76,
    // The item needs a higher level.
    LevelTooLow = 77,
    // A quest could not be finished without these items.
    QuestItem = 78,
    // The character is not in this trade, or the trade is not at this step.
    NoTrade = 90,
    // One of the two is in another trade.
    AlreadyTrading = 91,
    // An offer or an inventory changed after the version that was accepted.
    TradeChanged = 92,
    // The player, or the target, is dead.
    Dead = 100,
    // The target is not an enemy, or for a friendly spell not a friend.
    CannotHarm = 101,
    // A wall stands between attacker and target.
    NoLineOfSight = 102,
    // No weapon in range is ready, or the spell is not.
    Cooldown = 103,
    // The bag has nothing for the weapon to shoot.
    NoAmmunition = 104,
    // The spell costs more mana than is left.
    NoMana = 105,
    // The spell is not in the spell book.
    UnknownSpell = 106,
    // There is no way to that place.
    NoPath = 107,
    // The quest cannot be taken, or is not in progress.
    QuestUnavailable = 108,
    // The player is in the middle of a cast.
    Casting = 109,
    // The player is stunned or, for a portal, rooted.
    Stunned = 110,
    Silenced = 111,
    // The caster moved, or someone broke the cast.
    CastBroken = 112,
    // That cannot be done in a fight.
    InAFight = 113,
    // The NPC's last line has no such answer, or the quest no such option.
    NoSuchChoice = 114,
    // No character of this name is in the game.
    NotOnline = 120,
    // The player, or the named character, is not in the party or not invited to it.
    NoParty = 121,
    // The party has its 8 members.
    PartyFull = 122,
    // The character is in a party already.
    AlreadyInParty = 123,
    // Only the party's leader may do that.
    NotLeader = 124,
    // An operator has silenced the account: it can neither chat nor invite.
    Muted = 125,
    // That character has blocked the player.
    Blocked = 140,
    // The world has no mail, no market or no guilds.
    SwitchedOff = 141,
    NoSuchLetter = 142,
    // The message says whose.
    MailboxFull = 143,
    // The listing or the order is gone.
    NoSuchListing = 144,
    // Of stacks in a letter, listings, members, invitations or contacts.
    TooMany = 145,
    // There is no such guild, or the character is not in it.
    NoGuild = 146,
    AlreadyInGuild = 147,
    // The guild, or the player's rank in it, does not allow that.
    NotAllowed = 148,
    DailyLimit = 149,
};

enum class Standing : std::int32_t {
    // Neither of these.
    Unspecified = 0,
    // Two who have both said so see each other's presence.
    Friend = 1,
    // Its whispers, letters and invitations do not reach the player.
    Blocked = 2,
};

enum class TradeState : std::int32_t {
    Unspecified = 0,
    // The partner has not accepted yet.
    Inviting = 1,
    // The partner invites this player, who accepts with C_TradeOpenReq or ignores it.
    Invited = 2,
    Open = 3,
    // Committed. The new S_InventorySnapshot came before this.
    Completed = 4,
    // Nothing changed hands.
    Cancelled = 5,
};

enum class Admission : std::int32_t {
    Unspecified = 0,
    ByInvitation = 1,
    ByApplication = 2,
    Open = 3,
};

enum class Container : std::int32_t {
    // Means the bag.
    Unspecified = 0,
    Bag = 1,
    Equipment = 2,
    Bank = 3,
};

// The slot_index of an equipped item.
enum class EquipmentSlot : std::int32_t {
    Unspecified = 0,
    // A two-handed item sits here, and keeps the off hand empty.
    MainHand = 1,
    OffHand = 2,
    Head = 3,
    Body = 4,
    Legs = 5,
    Feet = 6,
    Neck = 7,
    Finger = 8,
};

enum class Occasion : std::int32_t {
    // A player wrote it.
    Unspecified = 0,
    // An operator or the game's rules did.
    FromTheGame = 1,
    // The player's own letter has come back.
    Returned = 2,
    // Cash on delivery has been paid.
    Paid = 3,
    Sold = 4,
    // An auction was won, or an order filled.
    Bought = 5,
    // A bid comes back.
    Outbid = 6,
    // A listing or an order has run out.
    Expired = 7,
    GuildEnded = 8,
};

enum class NoticeKind : std::int32_t {
    Unspecified = 0,
    // `source` took `amount` health from `target`.
    Hit = 1,
    // `source` killed `target`. A dead player stays in view, and a dead NPC is removed.
    Died = 2,
    // `source` cast the spell `name` on `target`.
    Cast = 3,
    // `source` got `amount` units from the node `target`.
    Gathered = 4,
    // `source` reached the level `amount`.
    Level = 5,
    // `source` earned the achievement `name`.
    Achievement = 6,
};

enum class LeadKind : std::int32_t {
    Unspecified = 0,
    // Go there.
    Place = 1,
    Talk = 2,
    // Kill it, and take what it leaves.
    Kill = 3,
    Gather = 4,
    Buy = 5,
    Chest = 6,
    // Craft the recipe `name`, for which the bag has all. It has no zone or place.
    Craft = 7,
};

enum class QuestState : std::int32_t {
    Unspecified = 0,
    Active = 1,
    Finished = 2,
    // Given up, or with a `failure`, failed.
    Abandoned = 3,
};

enum class ChatChannel : std::int32_t {
    // Means nearby.
    Unspecified = 0,
    // Within half the view radius.
    Nearby = 1,
    // This layer or instance of the zone.
    Zone = 2,
    World = 3,
    Whisper = 4,
    Party = 5,
    // From the operators to everyone. Players cannot speak on it.
    Announcement = 6,
    Guild = 7,
};

enum class ArrivalCause : std::int32_t {
    Unspecified = 0,
    // An operator moved it.
    Operator = 1,
    // The zone that it was in has closed.
    ZoneClosed = 2,
    // It had left the party whose instance it was in.
    LeftTheParty = 3,
};

enum class EntityKind : std::int32_t {
    Unspecified = 0,
    Player = 1,
    // Buys, sells and repairs.
    Vendor = 2,
    // Gives access to the personal bank.
    Bank = 3,
    // A container that refills.
    Chest = 4,
    // A container on the ground, which vanishes when empty or old.
    Loot = 5,
    // Its name is that of its template.
    Npc = 6,
    // A resource to gather.
    Node = 7,
    // Of a class of the game's own, such as a lever. C_UseObjectReq uses it.
    Object = 8,
};

enum class EffectKind : std::int32_t {
    Unspecified = 0,
    // It changes stats.
    Buff = 1,
    Stun = 2,
    Root = 3,
    Silence = 4,
    Shield = 5,
    // Damage if it is harmful, and otherwise healing.
    OverTime = 6,
};

// Refuses the request with this frame's id. With id 0, it refuses an input or explains a close.
struct S_Error {
    static constexpr std::uint16_t kOpcode = 0x0001;
    ErrorCode code{};
    // For people. Programs use the code.
    std::string message{};
    // The server closes the connection after this frame.
    bool closing{};
    // The connection is about to close, and the session can go on with C_ResumeReq. Neither a request
    // refused this way nor one that is unanswered at the closing frame was carried out: resend it.
    bool may_resume{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.code);
        visit(2, self.message);
        visit(3, self.closing);
        visit(4, self.may_resume);
    }
};

// The reply of a request that has nothing to report, and of an input sent with a request id.
struct S_Done {
    static constexpr std::uint16_t kOpcode = 0x0002;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

struct S_PingRes {
    static constexpr std::uint16_t kOpcode = 0x0004;
    // The zone's latest tick, or 0 outside the game.
    std::uint64_t tick{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.tick);
    }
};

// Allowed at every stage. It keeps a quiet connection open, and overtakes waiting requests.
struct C_PingReq {
    static constexpr std::uint16_t kOpcode = 0x0003;
    using Reply = S_PingRes;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

struct C_ContactReq {
    static constexpr std::uint16_t kOpcode = 0x0b01;
    using Reply = S_Done;
    std::string character_name{};
    Standing standing{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
        visit(2, self.standing);
    }
};

struct Friend {
    std::string name{};
    // It has named the player too.
    bool mutual{};
    // Only of a mutual one.
    bool online{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.mutual);
        visit(3, self.online);
    }
};

struct S_ContactList {
    static constexpr std::uint16_t kOpcode = 0x0b03;
    std::vector<Friend> friends{};
    std::vector<std::string> blocked{};
    // They have named the player as a friend, and the player has not named them. Up to 100.
    std::vector<std::string> requests{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.friends);
        visit(2, self.blocked);
        visit(3, self.requests);
    }
};

struct C_ContactListReq {
    static constexpr std::uint16_t kOpcode = 0x0b02;
    using Reply = S_ContactList;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// The player's lists have changed, or who has named it as a friend. Ask C_ContactListReq.
struct S_ContactsChanged {
    static constexpr std::uint16_t kOpcode = 0x0b04;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// A mutual friend has entered the game, or left it.
struct S_Presence {
    static constexpr std::uint16_t kOpcode = 0x0b05;
    std::string name{};
    bool online{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.online);
    }
};

// The ground that a spell covers: a circle, or with `angle` a cone, or with `width` a line.
struct Footprint {
    // The circle's centre, or where the cone or the line begins.
    float x{};
    float y{};
    // The radius, or the line's length.
    float reach{};
    float heading{};
    // From one edge to the other, in radians.
    float angle{};
    float width{};
    // If not 0, the circle moves with this entity.
    std::uint32_t around{};
    // The height of that point.
    float z{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.x);
        visit(2, self.y);
        visit(3, self.reach);
        visit(4, self.heading);
        visit(5, self.angle);
        visit(6, self.width);
        visit(7, self.around);
        visit(8, self.z);
    }
};

struct Spell {
    std::string name{};
    std::uint32_t mana{};
    float range{};
    float cooldown_seconds{};
    // It is cast on an enemy, and not on oneself or a friend.
    bool harmful{};
    // Those of the game's own keys that the world makes public.
    std::map<std::string, std::string> custom{};
    float cast_seconds{};
    // It is aimed with `Cast.at`, at a place or in a direction.
    bool aimed{};
    // Its area as cast from the origin along +x, if it has one.
    std::optional<Footprint> footprint{};
    // The tick at which its own cooldown, and those that it shares, are over. 0 if they are.
    std::uint64_t ready_tick{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.mana);
        visit(3, self.range);
        visit(4, self.cooldown_seconds);
        visit(5, self.harmful);
        visit(6, self.custom);
        visit(7, self.cast_seconds);
        visit(8, self.aimed);
        visit(9, self.footprint);
        visit(10, self.ready_tick);
    }
};

struct StatRange {
    std::string stat{};
    std::int32_t least{};
    std::int32_t most{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.stat);
        visit(2, self.least, detail::Coding::ZigZag);
        visit(3, self.most, detail::Coding::ZigZag);
    }
};

struct ItemTemplate {
    std::uint32_t template_id{};
    std::string name{};
    std::uint32_t max_stack{};
    bool usable{};
    // Where it can be worn. Empty if it is not equipment.
    std::vector<EquipmentSlot> slots{};
    bool two_handed{};
    // 0 if it has no durability.
    std::uint32_t max_durability{};
    // What a vendor pays for one in full repair, and asks to repair one from 0. 0 cannot be sold.
    std::uint32_t value{};
    // For a weapon: how far it reaches, how often it strikes, and the template that it shoots, or 0.
    float range{};
    std::uint32_t cooldown_ms{};
    std::uint32_t ammunition{};
    // Those of the game's own columns that the world makes public.
    std::map<std::string, std::string> custom{};
    // Both are the game's own words.
    std::string kind{};
    std::string rarity{};
    // To wear or to use it.
    std::uint32_t required_level{};
    // It is kept in the purse.
    bool currency{};
    // What using it casts.
    std::optional<Spell> spell{};
    // The health that using it restores.
    std::uint32_t heal{};
    // What a new one rolls.
    std::vector<StatRange> stats{};
    // Of a weapon's blows.
    std::string damage_type{};
    // `pickup`, `equip`, or empty.
    std::string binds{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.template_id);
        visit(2, self.name);
        visit(3, self.max_stack);
        visit(4, self.usable);
        visit(5, self.slots);
        visit(6, self.two_handed);
        visit(7, self.max_durability);
        visit(8, self.value);
        visit(9, self.range);
        visit(10, self.cooldown_ms);
        visit(11, self.ammunition);
        visit(12, self.custom);
        visit(13, self.kind);
        visit(14, self.rarity);
        visit(15, self.required_level);
        visit(16, self.currency);
        visit(17, self.spell);
        visit(18, self.heal);
        visit(19, self.stats);
        visit(20, self.damage_type);
        visit(21, self.binds);
    }
};

struct ItemCount {
    std::uint32_t template_id{};
    std::uint32_t quantity{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.template_id);
        visit(2, self.quantity);
    }
};

struct Recipe {
    std::string name{};
    std::vector<ItemCount> inputs{};
    std::uint32_t money{};
    std::vector<ItemCount> outputs{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.inputs);
        visit(3, self.money);
        visit(4, self.outputs);
    }
};

struct UpgradeStep {
    std::vector<ItemCount> inputs{};
    std::uint32_t money{};
    // Of success, from 0 to 1.
    float chance{};
    // Durability lost on failure.
    std::uint32_t wear{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.inputs);
        visit(2, self.money);
        visit(3, self.chance);
        visit(4, self.wear);
    }
};

struct MailTerms {
    // An object whose property `class` is this must be within reach. Empty is anywhere.
    std::string at{};
    // For a letter, and for each stack in it.
    std::uint32_t fee{};
    std::uint32_t stack_fee{};
    double delay_seconds{};
    std::uint32_t max_stacks{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.at);
        visit(2, self.fee);
        visit(3, self.stack_fee);
        visit(4, self.delay_seconds);
        visit(5, self.max_stacks);
    }
};

struct MarketTerms {
    // As for mail.
    std::string at{};
    // Of the price, or of the first bid if there is none. Both are rounded up.
    double deposit_percent{};
    double tax_percent{};
    // The longest that a listing or an order lasts.
    double hours{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.at);
        visit(2, self.deposit_percent);
        visit(3, self.tax_percent);
        visit(4, self.hours);
    }
};

struct GuildTerms {
    // As for mail, but only for founding a guild and for its vault.
    std::string at{};
    // For founding one.
    std::uint32_t fee{};
    std::uint32_t max_members{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.at);
        visit(2, self.fee);
        visit(3, self.max_members);
    }
};

struct S_Catalog {
    static constexpr std::uint16_t kOpcode = 0x0402;
    std::vector<ItemTemplate> templates{};
    std::vector<Recipe> recipes{};
    // upgrades[n] takes an item from level n to n + 1.
    std::vector<UpgradeStep> upgrades{};
    // How near an entity must be to deal with it.
    float reach{};
    // The names of the items' rarities, the commonest first.
    std::vector<std::string> rarities{};
    // What to show, in the character's language, for the name of an item, an NPC, a spell, a zone
    // and the like. One that is not here stays as it is.
    std::map<std::string, std::string> names{};
    // Each is unset in a world that has none.
    std::optional<MailTerms> mail{};
    std::optional<MarketTerms> market{};
    std::optional<GuildTerms> guilds{};
    std::vector<std::string> leaderboards{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.templates);
        visit(2, self.recipes);
        visit(3, self.upgrades);
        visit(4, self.reach);
        visit(5, self.rarities);
        visit(6, self.names);
        visit(7, self.mail);
        visit(8, self.market);
        visit(9, self.guilds);
        visit(10, self.leaderboards);
    }
};

// Asks for the world's item templates, recipes and upgrade steps.
struct C_CatalogReq {
    static constexpr std::uint16_t kOpcode = 0x0401;
    using Reply = S_Catalog;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// The world was edited while it runs. Ask for the catalog again.
struct S_CatalogChanged {
    static constexpr std::uint16_t kOpcode = 0x0403;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// One stack.
struct InventoryItem {
    // Permanent, and never reused.
    std::uint64_t item_instance_id{};
    std::uint32_t template_id{};
    std::uint32_t quantity{};
    std::uint32_t slot_index{};
    // 0 also for an item that has no durability: see ItemTemplate.max_durability.
    std::uint32_t durability{};
    // A bound item cannot be traded or dropped.
    bool bound{};
    std::uint32_t upgrade_level{};
    // Rolled when the item was created.
    std::map<std::string, std::int32_t> stats{};
    // This one item's own, such as its `maker`. It may be a player's: show it as text.
    std::map<std::string, std::string> text{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.item_instance_id);
        visit(2, self.template_id);
        visit(3, self.quantity);
        visit(4, self.slot_index);
        visit(5, self.durability);
        visit(6, self.bound);
        visit(7, self.upgrade_level);
        visit(8, self.stats, detail::Coding::ZigZag);
        visit(9, self.text);
    }
};

struct S_Container {
    static constexpr std::uint16_t kOpcode = 0x0411;
    std::uint32_t entity_id{};
    // slot_index names each for C_TakeReq, and is not used again after a refill.
    // An item that nobody has owned yet has no item_instance_id.
    std::vector<InventoryItem> items{};
    std::uint32_t money{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
        visit(2, self.items);
        visit(3, self.money);
    }
};

// Looks into a chest or loot.
struct C_ContainerOpenReq {
    static constexpr std::uint16_t kOpcode = 0x0410;
    using Reply = S_Container;
    std::uint32_t entity_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
    }
};

// Also pushed on entering the game, and whenever the server itself changes the inventory.
struct S_InventorySnapshot {
    static constexpr std::uint16_t kOpcode = 0x0251;
    bool success{};
    std::string message{};
    std::uint64_t revision{};
    // The bag's slots are 0 to capacity - 1.
    std::uint32_t capacity{};
    // The bag, in slot order.
    std::vector<InventoryItem> items{};
    // What is worn. slot_index is an EquipmentSlot.
    std::vector<InventoryItem> equipment{};
    std::uint64_t money{};
    // A stack for each further currency that the character has. They take no slot of the bag.
    std::vector<InventoryItem> purse{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.success);
        visit(2, self.message);
        visit(3, self.revision);
        visit(4, self.capacity);
        visit(5, self.items);
        visit(6, self.equipment);
        visit(7, self.money);
        visit(8, self.purse);
    }
};

struct S_Bank {
    static constexpr std::uint16_t kOpcode = 0x0256;
    std::uint64_t revision{};
    std::uint32_t capacity{};
    std::vector<InventoryItem> items{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.revision);
        visit(2, self.capacity);
        visit(3, self.items);
    }
};

// The reply to an operation. Success is sent only after a durable commit.
struct S_InventoryOperationResult {
    static constexpr std::uint16_t kOpcode = 0x0253;
    bool success{};
    std::string message{};
    Bytes client_request_id{};
    // The inventory now, also after a refusal.
    std::optional<S_InventorySnapshot> snapshot{};
    ErrorCode code{};
    // The operation was applied earlier, and nothing changed now. The fields below are as then.
    bool duplicate{};
    // The stack that the operation made or worked on.
    std::uint64_t item_instance_id{};
    // After C_EquipReq: where the item went.
    EquipmentSlot equipment_slot{};
    // After C_UpgradeReq: whether the level rose.
    bool upgraded{};
    // After a move from or to the bank, within its reach: the bank now.
    std::optional<S_Bank> bank{};
    // The letter, the listing, the order or the guild that the operation made.
    std::uint64_t holder_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.success);
        visit(2, self.message);
        visit(3, self.client_request_id);
        visit(4, self.snapshot);
        visit(5, self.code);
        visit(6, self.duplicate);
        visit(7, self.item_instance_id);
        visit(8, self.equipment_slot);
        visit(9, self.upgraded);
        visit(10, self.bank);
        visit(11, self.holder_id);
    }
};

// Takes one stack from a container into the bag.
struct C_TakeReq {
    static constexpr std::uint16_t kOpcode = 0x0412;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint32_t entity_id{};
    std::uint32_t slot_index{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.entity_id);
        visit(4, self.slot_index);
    }
};

// Takes a container's items and money: all of them, or nothing if they do not fit.
struct C_TakeAllReq {
    static constexpr std::uint16_t kOpcode = 0x0413;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint32_t entity_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.entity_id);
    }
};

// Drops units of a stack in the bag. They appear as loot at the player's feet.
struct C_DropReq {
    static constexpr std::uint16_t kOpcode = 0x0414;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t item_instance_id{};
    std::uint32_t quantity{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.item_instance_id);
        visit(4, self.quantity);
    }
};

struct Ware {
    std::uint32_t template_id{};
    // For one unit.
    std::uint32_t price{};
    // The template that the price is counted in, or 0 for money.
    std::uint32_t currency{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.template_id);
        visit(2, self.price);
        visit(3, self.currency);
    }
};

struct Sale {
    std::optional<InventoryItem> item{};
    // What it fetched in all, and what it costs to buy back.
    std::uint64_t price{};
    std::uint32_t sale_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.item);
        visit(2, self.price);
        visit(3, self.sale_id);
    }
};

struct S_Vendor {
    static constexpr std::uint16_t kOpcode = 0x0421;
    std::uint32_t entity_id{};
    std::vector<Ware> wares{};
    // The player's last sales since logging in, at any vendor, the latest first. Up to 12.
    std::vector<Sale> buy_back{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
        visit(2, self.wares);
        visit(3, self.buy_back);
    }
};

// Asks what a vendor sells.
struct C_VendorOpenReq {
    static constexpr std::uint16_t kOpcode = 0x0420;
    using Reply = S_Vendor;
    std::uint32_t entity_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
    }
};

struct C_BuyReq {
    static constexpr std::uint16_t kOpcode = 0x0422;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    // The vendor.
    std::uint32_t entity_id{};
    std::uint32_t template_id{};
    std::uint32_t quantity{};
    // For one unit. Unless it is 0, a higher price, or one in another `currency`, is refused.
    std::uint32_t max_price{};
    std::uint32_t currency{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.entity_id);
        visit(4, self.template_id);
        visit(5, self.quantity);
        visit(6, self.max_price);
        visit(7, self.currency);
    }
};

// Undoes a sale. The item comes back as it was, under a new id.
struct C_BuyBackReq {
    static constexpr std::uint16_t kOpcode = 0x0425;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    // The vendor.
    std::uint32_t entity_id{};
    std::uint32_t sale_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.entity_id);
        visit(4, self.sale_id);
    }
};

// Sells units of a stack in the bag. A worn item fetches its share of the value, rounded down.
struct C_SellReq {
    static constexpr std::uint16_t kOpcode = 0x0423;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    // The vendor.
    std::uint32_t entity_id{};
    std::uint64_t item_instance_id{};
    std::uint32_t quantity{};
    // For one unit. A lower price is refused.
    std::uint32_t min_price{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.entity_id);
        visit(4, self.item_instance_id);
        visit(5, self.quantity);
        visit(6, self.min_price);
    }
};

// Repairs an item in the bag or worn, for the lost share of its value, rounded up.
struct C_RepairReq {
    static constexpr std::uint16_t kOpcode = 0x0424;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    // The vendor.
    std::uint32_t entity_id{};
    std::uint64_t item_instance_id{};
    // Unless it is 0, a higher price is refused.
    std::uint32_t max_price{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.entity_id);
        visit(4, self.item_instance_id);
        visit(5, self.max_price);
    }
};

// Turns a recipe's inputs in the bag into its outputs, once.
struct C_CraftReq {
    static constexpr std::uint16_t kOpcode = 0x0430;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::string recipe{};
    // Unless it is 0, a recipe that costs more money is refused.
    std::uint32_t max_price{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.recipe);
        visit(4, self.max_price);
    }
};

// Pays for the next upgrade step of a piece of equipment, in the bag or worn, and rolls it.
// A failed roll is still a successful operation: see `upgraded` in the reply.
struct C_UpgradeReq {
    static constexpr std::uint16_t kOpcode = 0x0431;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t item_instance_id{};
    // Unless it is 0, a step that costs more money is refused.
    std::uint32_t max_price{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.item_instance_id);
        visit(4, self.max_price);
    }
};

struct TradeSide {
    // Each with the quantity on offer.
    std::vector<InventoryItem> items{};
    std::uint64_t money{};
    bool locked{};
    bool confirmed{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.items);
        visit(2, self.money);
        visit(3, self.locked);
        visit(4, self.confirmed);
    }
};

// A trade as one side sees it. Also pushed whenever the partner or the server changes it.
struct S_Trade {
    static constexpr std::uint16_t kOpcode = 0x0441;
    // Names this trade, and no other before or after it.
    std::uint64_t trade_id{};
    TradeState state{};
    // Rises when an offer or either inventory changes, which also clears locks and confirmations.
    std::uint32_t version{};
    std::uint32_t partner_entity_id{};
    std::optional<TradeSide> mine{};
    std::optional<TradeSide> theirs{};
    // Why the trade was cancelled or unlocked, if not at a player's request.
    ErrorCode code{};
    std::string message{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.trade_id);
        visit(2, self.state);
        visit(3, self.version);
        visit(4, self.partner_entity_id);
        visit(5, self.mine);
        visit(6, self.theirs);
        visit(7, self.code);
        visit(8, self.message);
    }
};

// Invites a player to trade, or accepts their invitation. Then both offer, lock and confirm.
struct C_TradeOpenReq {
    static constexpr std::uint16_t kOpcode = 0x0440;
    using Reply = S_Trade;
    std::uint32_t entity_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
    }
};

struct OfferedItem {
    std::uint64_t item_instance_id{};
    std::uint32_t quantity{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.item_instance_id);
        visit(2, self.quantity);
    }
};

// Replaces the player's offer. The items stay in the bag, or the purse, until the trade commits.
struct C_TradeOfferReq {
    static constexpr std::uint16_t kOpcode = 0x0442;
    using Reply = S_Trade;
    std::uint64_t trade_id{};
    std::vector<OfferedItem> items{};
    std::uint64_t money{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.trade_id);
        visit(2, self.items);
        visit(3, self.money);
    }
};

// Accepts both offers as they stood at `version`.
struct C_TradeLockReq {
    static constexpr std::uint16_t kOpcode = 0x0443;
    using Reply = S_Trade;
    std::uint64_t trade_id{};
    std::uint32_t version{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.trade_id);
        visit(2, self.version);
    }
};

struct S_TradeConfirmRes {
    static constexpr std::uint16_t kOpcode = 0x0445;
    // NONE if the confirmation stands.
    ErrorCode code{};
    std::string message{};
    // The trade was committed earlier under this id.
    bool duplicate{};
    std::optional<S_InventorySnapshot> snapshot{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.code);
        visit(2, self.message);
        visit(3, self.duplicate);
        visit(4, self.snapshot);
    }
};

// An operation, allowed once both have locked. When both have confirmed, the trade commits under
// both ids and S_Trade tells the result. After a lost connection, resend it to learn the result.
struct C_TradeConfirmReq {
    static constexpr std::uint16_t kOpcode = 0x0444;
    using Reply = S_TradeConfirmRes;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t trade_id{};
    std::uint32_t version{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.trade_id);
        visit(4, self.version);
    }
};

// Ends a trade that has not committed, or withdraws an invitation.
struct C_TradeCancelReq {
    static constexpr std::uint16_t kOpcode = 0x0446;
    using Reply = S_Trade;
    std::uint64_t trade_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.trade_id);
    }
};

// Its founder leads it. Others join by invitation, until the leader says otherwise.
struct C_GuildCreateReq {
    static constexpr std::uint16_t kOpcode = 0x0a01;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    // Up to five words, and 30 letters, digits, spaces and apostrophes.
    std::string name{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.name);
    }
};

// Invites a character, online or not. If it has applied, this takes it in.
struct C_GuildInviteReq {
    static constexpr std::uint16_t kOpcode = 0x0a02;
    using Reply = S_Done;
    std::string character_name{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
    }
};

// Joins a guild that has invited the player, or is open. To one that takes applications, it applies.
struct C_GuildAcceptReq {
    static constexpr std::uint16_t kOpcode = 0x0a03;
    using Reply = S_Done;
    std::string name{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
    }
};

// A leader is followed by the highest in rank who has been there longest. The last to leave ends
// the guild, and gets what its vault holds by mail.
struct C_GuildLeaveReq {
    static constexpr std::uint16_t kOpcode = 0x0a04;
    using Reply = S_Done;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// Removes a member of a lower rank, an application or an invitation.
struct C_GuildRemoveReq {
    static constexpr std::uint16_t kOpcode = 0x0a05;
    using Reply = S_Done;
    std::string character_name{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
    }
};

// Gives a member of a lower rank another that is lower than the player's own. The leader may
// give the rank 0, and so hand the guild over.
struct C_GuildPromoteReq {
    static constexpr std::uint16_t kOpcode = 0x0a06;
    using Reply = S_Done;
    std::string character_name{};
    std::uint32_t rank{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
        visit(2, self.rank);
    }
};

struct GuildRank {
    std::string name{};
    bool may_invite{};
    bool may_remove{};
    bool may_promote{};
    bool may_set_message{};
    bool may_deposit{};
    bool may_withdraw{};
    // What one member may withdraw in a day. 0 is no limit.
    std::uint32_t daily_units{};
    std::uint64_t daily_money{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.may_invite);
        visit(3, self.may_remove);
        visit(4, self.may_promote);
        visit(5, self.may_set_message);
        visit(6, self.may_deposit);
        visit(7, self.may_withdraw);
        visit(8, self.daily_units);
        visit(9, self.daily_money);
    }
};

// For the leader. What is left unset stays.
struct C_GuildConfigureReq {
    static constexpr std::uint16_t kOpcode = 0x0a07;
    using Reply = S_Done;
    Admission admission{};
    // 2 to 10, the leader's first, which has every right whatever it says. New members get the last,
    // as do those whose rank is gone.
    std::vector<GuildRank> ranks{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.admission);
        visit(2, self.ranks);
    }
};

struct C_GuildMessageReq {
    static constexpr std::uint16_t kOpcode = 0x0a08;
    using Reply = S_Done;
    // The message of the day, of up to 500 characters.
    std::string text{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.text);
    }
};

struct GuildMember {
    std::string name{};
    // Its place in `ranks`.
    std::uint32_t rank{};
    bool online{};
    std::uint64_t joined_ms{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.rank);
        visit(3, self.online);
        visit(4, self.joined_ms);
    }
};

// Of another guild, it has only the name, the admission and the size.
struct S_Guild {
    static constexpr std::uint16_t kOpcode = 0x0a0a;
    // Empty if the player has no guild.
    std::string name{};
    Admission admission{};
    std::uint32_t size{};
    std::string message{};
    std::vector<GuildRank> ranks{};
    std::vector<GuildMember> members{};
    std::vector<std::string> applicants{};
    std::vector<std::string> invited{};
    // For a player with no guild: those that have invited it.
    std::vector<std::string> invitations{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.admission);
        visit(3, self.size);
        visit(4, self.message);
        visit(5, self.ranks);
        visit(6, self.members);
        visit(7, self.applicants);
        visit(8, self.invited);
        visit(9, self.invitations);
    }
};

struct C_GuildReq {
    static constexpr std::uint16_t kOpcode = 0x0a09;
    using Reply = S_Guild;
    // Empty for the player's own.
    std::string name{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
    }
};

// The player's guild, its place in it, or its invitations have changed. Ask C_GuildReq.
struct S_GuildChanged {
    static constexpr std::uint16_t kOpcode = 0x0a0b;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

struct VaultMove {
    // Empty for the game's own, and for a character that has been deleted.
    std::string name{};
    // 0 for money.
    std::uint32_t template_id{};
    // What the vault gained or lost.
    std::int64_t change{};
    std::uint64_t unix_ms{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.template_id);
        visit(3, self.change, detail::Coding::ZigZag);
        visit(4, self.unix_ms);
    }
};

struct S_GuildVault {
    static constexpr std::uint16_t kOpcode = 0x0a11;
    std::vector<InventoryItem> items{};
    std::uint64_t money{};
    std::uint32_t capacity{};
    // The last 100 moves, the latest first.
    std::vector<VaultMove> log{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.items);
        visit(2, self.money);
        visit(3, self.capacity);
        visit(4, self.log);
    }
};

struct C_GuildVaultReq {
    static constexpr std::uint16_t kOpcode = 0x0a10;
    using Reply = S_GuildVault;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// Moves unbound units of a stack, or money, or both.
struct C_GuildDepositReq {
    static constexpr std::uint16_t kOpcode = 0x0a12;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t item_instance_id{};
    std::uint32_t quantity{};
    std::uint64_t money{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.item_instance_id);
        visit(4, self.quantity);
        visit(5, self.money);
    }
};

struct C_GuildWithdrawReq {
    static constexpr std::uint16_t kOpcode = 0x0a13;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t item_instance_id{};
    std::uint32_t quantity{};
    std::uint64_t money{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.item_instance_id);
        visit(4, self.quantity);
        visit(5, self.money);
    }
};

struct C_InventorySnapshotReq {
    static constexpr std::uint16_t kOpcode = 0x0250;
    using Reply = S_InventorySnapshot;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// Moves a stack, or part of one. Onto an empty slot it moves or splits; onto the same template
// it merges; onto another template it swaps, for a whole stack only.
struct C_InventoryMoveReq {
    static constexpr std::uint16_t kOpcode = 0x0252;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t item_instance_id{};
    std::uint32_t source_slot{};
    std::uint32_t destination_slot{};
    std::uint32_t quantity{};
    // The bag or the bank. The bank needs a bank entity within reach.
    Container source_container{};
    // As source_container.
    Container destination_container{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.item_instance_id);
        visit(4, self.source_slot);
        visit(5, self.destination_slot);
        visit(6, self.quantity);
        visit(7, self.source_container);
        visit(8, self.destination_container);
    }
};

struct Point {
    float x{};
    float y{};
    // On a level: the floor nearest to this height, or without it the floor nearest to the walker's.
    std::optional<float> z{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.x);
        visit(2, self.y);
        visit(3, self.z);
    }
};

// Consumes one unit of a usable item in the bag. Its effect is pushed before the reply. If its
// spell has a cast time, this only begins the cast, and the unit goes when that is complete.
// An item whose spell keeps it is not consumed, and may be worn.
struct C_InventoryUseReq {
    static constexpr std::uint16_t kOpcode = 0x0254;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t item_instance_id{};
    std::uint32_t slot_index{};
    // For an item with a spell, as in Cast.
    std::uint32_t entity_id{};
    std::optional<Point> at{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.item_instance_id);
        visit(4, self.slot_index);
        visit(5, self.entity_id);
        visit(6, self.at);
    }
};

// Reads the personal bank. Needs a bank entity within reach.
struct C_BankOpenReq {
    static constexpr std::uint16_t kOpcode = 0x0255;
    using Reply = S_Bank;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// Equips an item from the bag. What it displaces goes to the bag.
struct C_EquipReq {
    static constexpr std::uint16_t kOpcode = 0x0257;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t item_instance_id{};
    // Unspecified picks the first free slot that the item fits, or else its first slot.
    EquipmentSlot slot{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.item_instance_id);
        visit(4, self.slot);
    }
};

// Moves an equipped item to the bag's first free slot.
struct C_UnequipReq {
    static constexpr std::uint16_t kOpcode = 0x0258;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t item_instance_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.item_instance_id);
    }
};

// Destroys units of a stack in the bag.
struct C_DestroyReq {
    static constexpr std::uint16_t kOpcode = 0x0259;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t item_instance_id{};
    std::uint32_t quantity{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.item_instance_id);
        visit(4, self.quantity);
    }
};

struct Placing {
    // From 1.
    std::uint64_t place{};
    std::string name{};
    double score{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.place);
        visit(2, self.name);
        visit(3, self.score);
    }
};

struct S_Leaderboard {
    static constexpr std::uint16_t kOpcode = 0x0c02;
    // The best first. Of equal scores, the earlier is ahead.
    std::vector<Placing> placings{};
    // When the period ends, in milliseconds since 1970. 0 is never.
    std::uint64_t ends_ms{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.placings);
        visit(2, self.ends_ms);
    }
};

struct C_LeaderboardReq {
    static constexpr std::uint16_t kOpcode = 0x0c01;
    using Reply = S_Leaderboard;
    // One of the catalog's `leaderboards`.
    std::string board{};
    // In place of the top 100: the player, and the five on either side. Empty if it has no score.
    bool around_me{};
    // For a board that resets: 1 is the period before this one.
    std::uint32_t periods_ago{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.board);
        visit(2, self.around_me);
        visit(3, self.periods_ago);
    }
};

// The items and the money leave the sender at once, along with the fee.
struct C_MailSendReq {
    static constexpr std::uint16_t kOpcode = 0x0801;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    // A character's name. It need not be online.
    std::string to{};
    // Up to 80 characters on one line, and up to 2,000 on any number.
    std::string subject{};
    std::string text{};
    // Unbound, from the bag or the purse.
    std::vector<OfferedItem> items{};
    std::uint64_t money{};
    // Cash on delivery: what taking the items costs. It comes back by mail.
    std::uint64_t price{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.to);
        visit(4, self.subject);
        visit(5, self.text);
        visit(6, self.items);
        visit(7, self.money);
        visit(8, self.price);
    }
};

struct Letter {
    std::uint64_t letter_id{};
    // Empty for the market's, and if the sender has been deleted.
    std::string from{};
    // These two may be a player's: show them as text. The market's subject is the item's name.
    std::string subject{};
    std::string text{};
    std::vector<InventoryItem> items{};
    std::uint64_t money{};
    std::uint64_t price{};
    Occasion occasion{};
    // In milliseconds since 1970.
    std::uint64_t sent_ms{};
    // Then it goes back to its sender. 0 is never.
    std::uint64_t expires_ms{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.letter_id);
        visit(2, self.from);
        visit(3, self.subject);
        visit(4, self.text);
        visit(5, self.items);
        visit(6, self.money);
        visit(7, self.price);
        visit(8, self.occasion);
        visit(9, self.sent_ms);
        visit(10, self.expires_ms);
    }
};

struct S_MailList {
    static constexpr std::uint16_t kOpcode = 0x0803;
    std::vector<Letter> letters{};
    // 0 on the last page.
    std::uint64_t next{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.letters);
        visit(2, self.next);
    }
};

// Up to 50 of the letters that have arrived, the oldest of them first.
struct C_MailListReq {
    static constexpr std::uint16_t kOpcode = 0x0802;
    using Reply = S_MailList;
    // The `next` of the page before.
    std::uint64_t after{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.after);
    }
};

// Takes all that a letter holds, or nothing. The letter is then gone.
struct C_MailTakeReq {
    static constexpr std::uint16_t kOpcode = 0x0804;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t letter_id{};
    // The letter's own, so that nobody pays unawares.
    std::uint64_t price{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.letter_id);
        visit(4, self.price);
    }
};

// Sends a player's letter back, with all that it holds.
struct C_MailReturnReq {
    static constexpr std::uint16_t kOpcode = 0x0805;
    using Reply = S_Done;
    std::uint64_t letter_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.letter_id);
    }
};

// Mail waits. It comes when a letter arrives, perhaps twice, and on entering the game with any.
struct S_MailNotice {
    static constexpr std::uint16_t kOpcode = 0x0806;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// The goods and the deposit leave the seller at once. The result has the listing's `holder_id`.
struct C_MarketSellReq {
    static constexpr std::uint16_t kOpcode = 0x0901;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t item_instance_id{};
    std::uint32_t quantity{};
    // For the lot. In an auction it may be 0, and otherwise ends the auction at once.
    std::uint64_t price{};
    // Unless it is 0, this is an auction.
    std::uint64_t first_bid{};
    // 0 is the longest that the world allows.
    std::uint32_t hours{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.item_instance_id);
        visit(4, self.quantity);
        visit(5, self.price);
        visit(6, self.first_bid);
        visit(7, self.hours);
    }
};

struct Listing {
    std::uint64_t listing_id{};
    std::string seller{};
    std::optional<InventoryItem> item{};
    // 0 for an auction that can only be won by bidding.
    std::uint64_t price{};
    // 0 unless it is an auction.
    std::uint64_t least_bid{};
    // The leading one, or 0.
    std::uint64_t bid{};
    bool is_own_bid{};
    // In milliseconds since 1970.
    std::uint64_t expires_ms{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.listing_id);
        visit(2, self.seller);
        visit(3, self.item);
        visit(4, self.price);
        visit(5, self.least_bid);
        visit(6, self.bid);
        visit(7, self.is_own_bid);
        visit(8, self.expires_ms);
    }
};

struct S_MarketListings {
    static constexpr std::uint16_t kOpcode = 0x0903;
    // Up to 50, the cheapest unit first.
    std::vector<Listing> listings{};
    // Empty on the last page. A page before that may be short.
    Bytes next{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.listings);
        visit(2, self.next);
    }
};

// All that is set must hold.
struct C_MarketSearchReq {
    static constexpr std::uint16_t kOpcode = 0x0902;
    using Reply = S_MarketListings;
    std::uint32_t template_id{};
    // A part of the item's name, in any letter case, in the world's language or the player's.
    std::string name{};
    std::string kind{};
    // Of its `required_level`. 0 is no bound.
    std::uint32_t min_level{};
    std::uint32_t max_level{};
    // The `next` of the page before.
    Bytes after{};
    // In place of all that: the player's own listings, and those on which its bid leads.
    bool own{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.template_id);
        visit(2, self.name);
        visit(3, self.kind);
        visit(4, self.min_level);
        visit(5, self.max_level);
        visit(6, self.after);
        visit(7, self.own);
    }
};

// The goods go to the bag.
struct C_MarketBuyReq {
    static constexpr std::uint16_t kOpcode = 0x0904;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t listing_id{};
    // As it was shown.
    std::uint64_t price{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.listing_id);
        visit(4, self.price);
    }
};

// Takes a listing's goods back to the bag, or an order's money. The deposit is lost. An auction
// that has a bid cannot be cancelled.
struct C_MarketCancelReq {
    static constexpr std::uint16_t kOpcode = 0x0905;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    // Or an `order_id`.
    std::uint64_t listing_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.listing_id);
    }
};

// The money is held until the auction ends, or someone bids more.
struct C_MarketBidReq {
    static constexpr std::uint16_t kOpcode = 0x0906;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t listing_id{};
    std::uint64_t amount{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.listing_id);
        visit(4, self.amount);
    }
};

// A standing offer to buy. The money for all of it is held.
struct C_MarketOrderReq {
    static constexpr std::uint16_t kOpcode = 0x0907;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint32_t template_id{};
    std::uint32_t quantity{};
    std::uint64_t unit_price{};
    std::uint32_t hours{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.template_id);
        visit(4, self.quantity);
        visit(5, self.unit_price);
        visit(6, self.hours);
    }
};

struct Order {
    std::uint64_t order_id{};
    std::string buyer{};
    std::uint32_t template_id{};
    // Still wanted.
    std::uint32_t quantity{};
    std::uint64_t unit_price{};
    std::uint64_t expires_ms{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.order_id);
        visit(2, self.buyer);
        visit(3, self.template_id);
        visit(4, self.quantity);
        visit(5, self.unit_price);
        visit(6, self.expires_ms);
    }
};

struct S_MarketOrders {
    static constexpr std::uint16_t kOpcode = 0x0909;
    // Up to 50, the best paying first.
    std::vector<Order> orders{};
    Bytes next{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.orders);
        visit(2, self.next);
    }
};

// Takes the same terms as a search for listings.
struct C_MarketOrdersReq {
    static constexpr std::uint16_t kOpcode = 0x0908;
    using Reply = S_MarketOrders;
    std::optional<C_MarketSearchReq> search{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.search);
    }
};

// Sells unbound, unworn goods to an order. The money, less the tax, goes to the purse.
struct C_MarketFillReq {
    static constexpr std::uint16_t kOpcode = 0x090a;
    using Reply = S_InventoryOperationResult;
    Bytes client_request_id{};
    std::uint64_t expected_revision{};
    std::uint64_t order_id{};
    std::uint64_t item_instance_id{};
    std::uint32_t quantity{};
    // As it was shown.
    std::uint64_t unit_price{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.client_request_id);
        visit(2, self.expected_revision);
        visit(3, self.order_id);
        visit(4, self.item_instance_id);
        visit(5, self.quantity);
        visit(6, self.unit_price);
    }
};

struct MarketDay {
    // Since 1970, in UTC.
    std::uint32_t day{};
    std::uint64_t units{};
    std::uint64_t money{};
    // For one unit.
    double lowest{};
    double highest{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.day);
        visit(2, self.units);
        visit(3, self.money);
        visit(4, self.lowest);
        visit(5, self.highest);
    }
};

struct S_MarketHistory {
    static constexpr std::uint16_t kOpcode = 0x090c;
    // The last 90 days on which it sold, the latest first.
    std::vector<MarketDay> days{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.days);
    }
};

struct C_MarketHistoryReq {
    static constexpr std::uint16_t kOpcode = 0x090b;
    using Reply = S_MarketHistory;
    std::uint32_t template_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.template_id);
    }
};

struct Orbit {
    std::uint32_t entity_id{};
    float radius{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
        visit(2, self.radius);
    }
};

struct Cast {
    std::string spell{};
    // 0 is the caster.
    std::uint32_t entity_id{};
    // In place of the entity, for a spell that is aimed at the ground, or is a cone or a line.
    std::optional<Point> at{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.spell);
        visit(2, self.entity_id);
        visit(3, self.at);
    }
};

// Does something with the player's body. The reply says that it has begun. An action that takes
// time goes on until S_ActionEnded, another action, or a movement input.
struct C_ActReq {
    static constexpr std::uint16_t kOpcode = 0x0501;
    using Reply = S_Done;
    // Set one of the next 9.
    // Walks there, around walls.
    std::optional<Point> move_to{};
    // Keeps close to this entity.
    std::optional<std::uint32_t> follow{};
    std::optional<Orbit> orbit{};
    // Closes in on this entity, and strikes with each weapon whenever it is ready.
    std::optional<std::uint32_t> attack{};
    // One blow with each weapon that is ready, from where the player stands, or a refusal.
    std::optional<std::uint32_t> strike{};
    // With no cast time it leaves the present action running. With one the player stands, an
    // attack waits, and any other action ends.
    std::optional<Cast> cast{};
    // Walks to this resource node, and works it until it is empty.
    std::optional<std::uint32_t> gather{};
    // Walks into the nearest portal to the zone of this name.
    std::optional<std::string> use_portal{};
    // Ends the present action, and stands.
    std::optional<bool> stop{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.move_to);
        visit(2, self.follow);
        visit(3, self.orbit);
        visit(4, self.attack);
        visit(5, self.strike);
        visit(6, self.cast);
        visit(7, self.gather);
        visit(8, self.use_portal);
        visit(9, self.stop);
    }
};

// A cast has ended before its time. Those within half the view radius hear of it.
struct S_CastInterrupted {
    static constexpr std::uint16_t kOpcode = 0x0507;
    std::uint32_t caster{};
    std::string spell{};
    ErrorCode code{};
    std::string message{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.caster);
        visit(2, self.spell);
        visit(3, self.code);
        visit(4, self.message);
    }
};

// A spell has set off in a straight line. Those who see it start hear of it, and of its end.
struct S_Projectile {
    static constexpr std::uint16_t kOpcode = 0x0508;
    std::uint32_t projectile_id{};
    std::string spell{};
    std::uint32_t caster{};
    std::optional<Point> from{};
    std::optional<Point> to{};
    std::uint64_t start_tick{};
    // In units a second.
    float speed{};
    // If not 0, it turns towards this entity as it flies.
    std::uint32_t homes_on{};
    bool harmful{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.projectile_id);
        visit(2, self.spell);
        visit(3, self.caster);
        visit(4, self.from);
        visit(5, self.to);
        visit(6, self.start_tick);
        visit(7, self.speed);
        visit(8, self.homes_on);
        visit(9, self.harmful);
    }
};

// A projectile has ended, or a spell with an area and a cast time, a ground target, a cone or a
// line has taken effect. It is for show.
struct S_SpellLanded {
    static constexpr std::uint16_t kOpcode = 0x0509;
    std::string spell{};
    std::uint32_t caster{};
    // 0 if it did not fly.
    std::uint32_t projectile_id{};
    // Its `reach` is 0 for a projectile with no area.
    std::optional<Footprint> footprint{};
    // It was a projectile, and reached nobody.
    bool missed{};
    bool harmful{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.spell);
        visit(2, self.caster);
        visit(3, self.projectile_id);
        visit(4, self.footprint);
        visit(5, self.missed);
        visit(6, self.harmful);
    }
};

// Gives the player's pet an order. Left alone, it follows, and joins the player's fights.
struct C_PetReq {
    static constexpr std::uint16_t kOpcode = 0x050a;
    using Reply = S_Done;
    // Set one of the next 4.
    std::optional<std::uint32_t> attack{};
    // It leaves its fight, and starts none by itself until it is next told to attack or to assist.
    std::optional<bool> heel{};
    // Back to what it does when left alone.
    std::optional<bool> assist{};
    // It is gone until it is called again.
    std::optional<bool> dismiss{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.attack);
        visit(2, self.heel);
        visit(3, self.assist);
        visit(4, self.dismiss);
    }
};

// Gets off the mount, as a fight and any other spell do.
struct C_DismountReq {
    static constexpr std::uint16_t kOpcode = 0x050b;
    using Reply = S_Done;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// The player's action is over: done if `code` is NONE, or else it could not go on.
struct S_ActionEnded {
    static constexpr std::uint16_t kOpcode = 0x0502;
    ErrorCode code{};
    std::string message{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.code);
        visit(2, self.message);
    }
};

// Brings a dead player back at the zone's spawn, with full health.
struct C_RespawnReq {
    static constexpr std::uint16_t kOpcode = 0x0503;
    using Reply = S_Done;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// Something happened within half the view radius. It is for show: state comes in other messages.
struct S_Notice {
    static constexpr std::uint16_t kOpcode = 0x0504;
    NoticeKind kind{};
    std::uint32_t source{};
    std::uint32_t target{};
    std::uint32_t amount{};
    bool critical{};
    std::string name{};
    // The hit did nothing: the NPC is on its way home, or could never strike back from there.
    bool evaded{};
    // Of a hit that is no weapon's blow.
    std::string spell{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.kind);
        visit(2, self.source);
        visit(3, self.target);
        visit(4, self.amount);
        visit(5, self.critical);
        visit(6, self.name);
        visit(7, self.evaded);
        visit(8, self.spell);
    }
};

// Also pushed after entering a zone, and at the tick after any of it changes.
struct S_CharacterSheet {
    static constexpr std::uint16_t kOpcode = 0x0506;
    std::uint32_t level{};
    std::uint64_t experience{};
    // What the next level needs in all. 0 at the highest level.
    std::uint64_t next_level_experience{};
    std::uint32_t mana{};
    // Summed from base, level, equipment, skills and buffs. `mana` here is the maximum.
    std::map<std::string, std::int32_t> stats{};
    // In units a second, at full throttle.
    float speed{};
    std::vector<Spell> spells{};
    // Each skill's rank.
    std::map<std::string, std::uint32_t> skills{};
    // The spells whose buffs are on the player.
    std::vector<std::string> buffs{};
    std::vector<std::string> achievements{};
    std::vector<std::string> finished_quests{};
    // The factions that the player's own fights. Its own is in its status.
    std::vector<std::string> enemy_factions{};
    // Until when an operator has silenced the account, in milliseconds since 1970. Otherwise 0.
    std::uint64_t muted_until_ms{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.level);
        visit(2, self.experience);
        visit(3, self.next_level_experience);
        visit(4, self.mana);
        visit(5, self.stats, detail::Coding::ZigZag);
        visit(6, self.speed);
        visit(7, self.spells);
        visit(8, self.skills);
        visit(9, self.buffs);
        visit(10, self.achievements);
        visit(11, self.finished_quests);
        visit(12, self.enemy_factions);
        visit(13, self.muted_until_ms);
    }
};

struct C_CharacterSheetReq {
    static constexpr std::uint16_t kOpcode = 0x0505;
    using Reply = S_CharacterSheet;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// Where to go for a quest, and what to do there.
struct Lead {
    LeadKind kind{};
    // That of the entities to deal with.
    std::string name{};
    std::string zone{};
    // Where in the zone they appear. Unset if being in the zone is enough.
    std::optional<Point> place{};
    // If `zone` is another: the zone whose portal to take from here.
    std::string via{};
    // The item that is to be had there, and how many more are needed.
    std::uint32_t template_id{};
    std::uint32_t quantity{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.kind);
        visit(2, self.name);
        visit(3, self.zone);
        visit(4, self.place);
        visit(5, self.via);
        visit(6, self.template_id);
        visit(7, self.quantity);
    }
};

struct QuestOffer {
    std::string quest{};
    std::string title{};
    // Leads to its giver. Unset in S_Talk, and for a quest that can be taken anywhere.
    std::optional<Lead> giver{};
    bool repeatable{};
    // It repeats once a day.
    bool daily{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.quest);
        visit(2, self.title);
        visit(3, self.giver);
        visit(4, self.repeatable);
        visit(5, self.daily);
    }
};

struct Choice {
    std::string id{};
    std::string text{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.id);
        visit(2, self.text);
    }
};

struct S_Talk {
    static constexpr std::uint16_t kOpcode = 0x0511;
    // What the NPC says. Empty after an answer that ends the dialogue.
    std::string greeting{};
    // The quests that the player can take from this NPC now, and those without a giver that it has
    // given up or failed.
    std::vector<QuestOffer> offers{};
    // What the player may reply.
    std::vector<Choice> answers{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.greeting);
        visit(2, self.offers);
        visit(3, self.answers);
    }
};

// Speaks to an NPC within reach, which may complete a quest's step.
struct C_TalkReq {
    static constexpr std::uint16_t kOpcode = 0x0510;
    using Reply = S_Talk;
    std::uint32_t entity_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
    }
};

// Replies to the last line of an NPC, who must still be within reach.
struct C_AnswerReq {
    static constexpr std::uint16_t kOpcode = 0x0517;
    using Reply = S_Talk;
    std::uint32_t entity_id{};
    // The `id` of one of the answers.
    std::string answer{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
        visit(2, self.answer);
    }
};

struct S_QuestOffers {
    static constexpr std::uint16_t kOpcode = 0x0519;
    // Up to 256, those of this zone first.
    std::vector<QuestOffer> offers{};
    // Until daily quests can be taken again.
    std::uint32_t seconds_to_new_day{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.offers);
        visit(2, self.seconds_to_new_day);
    }
};

// Asks which quests the player could take now, anywhere in the world. Ask again when a quest
// begins or ends, on entering a zone, and when the day turns.
struct C_QuestOffersReq {
    static constexpr std::uint16_t kOpcode = 0x0518;
    using Reply = S_QuestOffers;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// Takes one of the `options` of a quest's present step.
struct C_QuestChooseReq {
    static constexpr std::uint16_t kOpcode = 0x051a;
    using Reply = S_Done;
    std::string quest{};
    std::string option{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.quest);
        visit(2, self.option);
    }
};

struct S_Language {
    static constexpr std::uint16_t kOpcode = 0x051c;
    // The one that it got.
    std::string language{};
    // All that the world has, its own first.
    std::vector<std::string> languages{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.language);
        visit(2, self.languages);
    }
};

// Sets the character's language, for good. Quests and dialogues then come translated, and the
// catalog has the `names`: if the language has changed, S_CatalogChanged follows.
struct C_LanguageReq {
    static constexpr std::uint16_t kOpcode = 0x051b;
    using Reply = S_Language;
    // Tags such as `pt-BR`, the best liked first. With none that the world has, it is the world's own.
    std::vector<std::string> languages{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.languages);
    }
};

// Takes a quest. Its giver, if it has one, must be within reach.
struct C_QuestStartReq {
    static constexpr std::uint16_t kOpcode = 0x0512;
    using Reply = S_Done;
    std::string quest{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.quest);
    }
};

// Gives a quest up. It can be taken again, but no reward is paid twice.
struct C_QuestAbandonReq {
    static constexpr std::uint16_t kOpcode = 0x0513;
    using Reply = S_Done;
    std::string quest{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.quest);
    }
};

// Pushed for each quest in progress on entering a zone, and whenever one moves on.
struct S_Quest {
    static constexpr std::uint16_t kOpcode = 0x0514;
    std::string quest{};
    std::string title{};
    QuestState state{};
    // The present step, from 0, and how many there are.
    std::uint32_t step{};
    std::uint32_t steps{};
    // The step's command, such as `kill` or `show reel`.
    std::string command{};
    // What to do, in the character's language. For a choice, its question.
    std::string goal{};
    // The NPC, recipe or spell that the step is about, by name.
    std::string subject{};
    // The item that the step is about.
    std::uint32_t template_id{};
    // How much of `needed` is done. For `show reel`, `needed` is the clip.
    std::uint32_t count{};
    std::uint32_t needed{};
    // Where the step is done, if it names a zone or a place.
    std::string zone{};
    std::optional<Point> place{};
    // Why a reward or a hand-in waits, such as NO_ROOM.
    ErrorCode blocked{};
    std::string message{};
    // For `choose`: answer with C_QuestChooseReq.
    std::vector<Choice> options{};
    // The quest fails at this tick. 0 if it has no time limit now.
    std::uint64_t deadline_tick{};
    // Why it has failed. It can be taken again.
    std::string failure{};
    // Unset if the step needs nothing from anywhere, or the world's files do not say where.
    std::optional<Lead> lead{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.quest);
        visit(2, self.title);
        visit(3, self.state);
        visit(4, self.step);
        visit(5, self.steps);
        visit(6, self.command);
        visit(7, self.goal);
        visit(8, self.subject);
        visit(9, self.template_id);
        visit(10, self.count);
        visit(11, self.needed);
        visit(12, self.zone);
        visit(13, self.place);
        visit(14, self.blocked);
        visit(15, self.message);
        visit(16, self.options);
        visit(17, self.deadline_tick);
        visit(18, self.failure);
        visit(19, self.lead);
    }
};

// Reports that the clip of a `show reel` step has played.
struct C_ReelPlayedReq {
    static constexpr std::uint16_t kOpcode = 0x0515;
    using Reply = S_Done;
    std::uint32_t reel{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.reel);
    }
};

// A quest shows the player some text.
struct S_QuestText {
    static constexpr std::uint16_t kOpcode = 0x0516;
    std::string quest{};
    // Empty for narration.
    std::string speaker{};
    std::string text{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.quest);
        visit(2, self.speaker);
        visit(3, self.text);
    }
};

// The reply to C_CustomReq, or a push from the studio's Rules.
struct S_Custom {
    static constexpr std::uint16_t kOpcode = 0x0521;
    std::string kind{};
    Bytes body{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.kind);
        visit(2, self.body);
    }
};

// A message of the studio's own, for its Rules. The stock server knows none.
struct C_CustomReq {
    static constexpr std::uint16_t kOpcode = 0x0520;
    using Reply = S_Custom;
    std::string kind{};
    Bytes body{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.kind);
        visit(2, self.body);
    }
};

// Uses an entity of the kind OBJECT that is within reach. The game's rules say what happens.
struct C_UseObjectReq {
    static constexpr std::uint16_t kOpcode = 0x0522;
    using Reply = S_Done;
    std::uint32_t entity_id{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
    }
};

struct S_LoginRes {
    static constexpr std::uint16_t kOpcode = 0x0102;
    bool success{};
    std::string message{};
    ErrorCode code{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.success);
        visit(2, self.message);
        visit(3, self.code);
    }
};

// Logs in with an account and password, or with a token.
struct C_LoginReq {
    static constexpr std::uint16_t kOpcode = 0x0101;
    using Reply = S_LoginRes;
    // Must be 1.
    std::uint32_t protocol_version{};
    // 3 to 20 letters and digits. Letter case does not matter.
    std::string account{};
    // At least 8 characters.
    std::string password{};
    // Register the account if it is new.
    bool create{};
    // A JWT from the studio's login service, in place of account and password.
    std::string token{};
    // The number of the game's own build, for a world that asks for a lowest one.
    std::uint32_t client_build{};
    // The client understands `S_WorldUpdate.blows`, which takes an eighth of the bytes in a battle.
    bool packed_blows{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.protocol_version);
        visit(2, self.account);
        visit(3, self.password);
        visit(4, self.create);
        visit(5, self.token);
        visit(6, self.client_build);
        visit(7, self.packed_blows);
    }
};

struct Character {
    // Permanent, and never reused.
    std::uint64_t character_id{};
    std::string name{};
    // Where it was last saved.
    std::string zone{};
    // Those keys of its state that the world's `custom.public_state` names, as last saved.
    std::map<std::string, std::string> custom{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_id);
        visit(2, self.name);
        visit(3, self.zone);
        visit(4, self.custom);
    }
};

struct S_CharacterList {
    static constexpr std::uint16_t kOpcode = 0x0104;
    std::vector<Character> characters{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.characters);
    }
};

// Lists the account's characters, oldest first.
struct C_CharacterListReq {
    static constexpr std::uint16_t kOpcode = 0x0103;
    using Reply = S_CharacterList;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

struct S_CharacterCreated {
    static constexpr std::uint16_t kOpcode = 0x0106;
    std::optional<Character> character{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character);
    }
};

// Creates a character without entering the game.
struct C_CharacterCreateReq {
    static constexpr std::uint16_t kOpcode = 0x0105;
    using Reply = S_CharacterCreated;
    // 3 to 20 letters and digits of one script; 2 do in Chinese, Japanese and Korean. It must not
    // look like another character's name, whatever the letter case.
    std::string character_name{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
    }
};

// As C_CharacterCreateReq, with the player's choices, such as a class and a face.
struct C_CharacterDesignReq {
    static constexpr std::uint16_t kOpcode = 0x010e;
    using Reply = S_CharacterCreated;
    std::string character_name{};
    // Up to 4 KiB, in a form of the game's own. Its rules read it, and may refuse.
    Bytes payload{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
        visit(2, self.payload);
    }
};

// Deletes a character and all that it owns. A connection that is playing it is closed.
struct C_CharacterDeleteReq {
    static constexpr std::uint16_t kOpcode = 0x0107;
    using Reply = S_Done;
    std::string character_name{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
    }
};

struct S_EnterGameRes {
    static constexpr std::uint16_t kOpcode = 0x0202;
    bool success{};
    std::string message{};
    std::uint64_t character_id{};
    ErrorCode code{};
    // For C_ResumeReq, if the request was `resumable`. Keep it as secret as a password.
    std::string resume_token{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.success);
        visit(2, self.message);
        visit(3, self.character_id);
        visit(4, self.code);
        visit(5, self.resume_token);
    }
};

// Enters the world. S_ZoneEntered and S_InventorySnapshot follow a successful reply.
// An older connection that is playing the character is closed with LOGGED_IN_ELSEWHERE.
struct C_EnterGameReq {
    static constexpr std::uint16_t kOpcode = 0x0201;
    using Reply = S_EnterGameRes;
    std::string character_name{};
    // Create the character if it is new.
    bool create{};
    // Asks for a resume token. The character then outlasts its connection by a grace period, unless
    // it leaves with C_LogoutReq. Without this, closing the connection logs it out.
    bool resumable{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
        visit(2, self.create);
        visit(3, self.resumable);
    }
};

// The connection's place in the login queue. It comes before an S_EnterGameRes that says QUEUED,
// and again whenever the place changes. Keep the connection alive meanwhile.
struct S_LoginQueue {
    static constexpr std::uint16_t kOpcode = 0x010d;
    // 1 is the next in line. At 0 it is this client's turn: send C_EnterGameReq within 30 seconds.
    std::uint32_t place{};
    // How many wait in all.
    std::uint32_t length{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.place);
        visit(2, self.length);
    }
};

struct S_ResumeRes {
    static constexpr std::uint16_t kOpcode = 0x0109;
    std::uint64_t character_id{};
    // Replaces the resume token. Empty after a ticket, which leaves the token as it was.
    std::string resume_token{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_id);
        visit(2, self.resume_token);
    }
};

// Goes on with a session, as the first request of a new connection, on any transport.
// S_ZoneEntered, S_InventorySnapshot and the rest of the state follow the reply, as on entering.
// A trade that was open is over. BUSY, ZONE_FULL and ZONE_UNAVAILABLE are worth another try.
struct C_ResumeReq {
    static constexpr std::uint16_t kOpcode = 0x0108;
    using Reply = S_ResumeRes;
    // Must be 1.
    std::uint32_t protocol_version{};
    // The newest resume token, or the ticket of S_Redirect. Each works once.
    std::string token{};
    // 16 random bytes. If the reply is lost, a resume token works again with the same bytes.
    Bytes attempt_id{};
    // As in C_LoginReq.
    std::uint32_t client_build{};
    // As in C_LoginReq.
    bool packed_blows{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.protocol_version);
        visit(2, self.token);
        visit(3, self.attempt_id);
        visit(4, self.client_build);
        visit(5, self.packed_blows);
    }
};

// Leaves the game at once, and ends the resume token. The connection closes after the reply.
struct C_LogoutReq {
    static constexpr std::uint16_t kOpcode = 0x010a;
    using Reply = S_Done;

    template <class Self, class Visitor>
    static void visit_fields(Self&, Visitor&) {}
};

// In a cluster: the character's zone is on another node. It can come at any time after a successful
// S_EnterGameRes or S_ResumeRes, and the connection then closes with REDIRECTED. Connect to `url`
// and send C_ResumeReq with the ticket. If that fails, use the resume token at any endpoint.
struct S_Redirect {
    static constexpr std::uint16_t kOpcode = 0x010b;
    // For the transport in use, such as `wss://eu2.example.com/ws`.
    std::string url{};
    // Works once, within seconds.
    std::string ticket{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.url);
        visit(2, self.ticket);
    }
};

// In a cluster: where to resume if this node fails. Pushed on entering, and when nodes come or go.
struct S_Endpoints {
    static constexpr std::uint16_t kOpcode = 0x010c;
    // For the transport in use.
    std::vector<std::string> urls{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.urls);
    }
};

// The speaker hears it too, except for a whisper.
struct C_ChatReq {
    static constexpr std::uint16_t kOpcode = 0x0601;
    using Reply = S_Done;
    ChatChannel channel{};
    // 1 to 500 characters, with none that controls the line or the direction of text.
    std::string text{};
    // For a whisper: the name of a character who is online.
    std::string to{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.channel);
        visit(2, self.text);
        visit(3, self.to);
    }
};

struct S_Chat {
    static constexpr std::uint16_t kOpcode = 0x0602;
    ChatChannel channel{};
    std::string from{};
    // Written by a player: show it as text, never as markup.
    std::string text{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.channel);
        visit(2, self.from);
        visit(3, self.text);
    }
};

// Invites a character who is online. In a party, only its leader may.
struct C_PartyInviteReq {
    static constexpr std::uint16_t kOpcode = 0x0610;
    using Reply = S_Done;
    std::string character_name{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
    }
};

// To decline, ignore it.
struct S_PartyInvitation {
    static constexpr std::uint16_t kOpcode = 0x0611;
    std::string from{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.from);
    }
};

// Accepts this character's invitation.
struct C_PartyAcceptReq {
    static constexpr std::uint16_t kOpcode = 0x0612;
    using Reply = S_Done;
    std::string character_name{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
    }
};

// Leaves the party, as logging out does. A party of one dissolves.
struct C_PartyLeaveReq {
    static constexpr std::uint16_t kOpcode = 0x0613;
    using Reply = S_Done;
    // The leader may name another member, to remove them.
    std::string character_name{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
    }
};

// Pushed to each member when the party changes, and on entering the game.
struct S_Party {
    static constexpr std::uint16_t kOpcode = 0x0614;
    // The leader comes first. Empty for a player who is now in no party.
    std::vector<std::string> members{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.members);
    }
};

// Reports a character, online or not, to the moderators. The server adds the chat that it saw.
struct C_ReportReq {
    static constexpr std::uint16_t kOpcode = 0x0620;
    using Reply = S_Done;
    std::string character_name{};
    // What happened: 1 to 500 characters, as for chat.
    std::string text{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.character_name);
        visit(2, self.text);
    }
};

// A path that holds until it is replaced. The position at tick T, which may have a fraction:
//
// t     = (T - start_tick) / tick_hz, at least 0, and at most `duration` unless that is 0
// a     = turn_rate * t / 2
// chord = speed * t, times sin(a) / a unless a is 0
// (x + chord * cos(heading + a), y + chord * sin(heading + a), z + climb * t)
struct Motion {
    std::uint32_t entity_id{};
    std::uint64_t start_tick{};
    float x{};
    float y{};
    float heading{};
    // Units a second. 0 is standing.
    float speed{};
    // Radians a second. 0 is a line, and anything else an arc.
    float turn_rate{};
    // Seconds until it stops by itself. 0 is never.
    float duration{};
    // The height at `start_tick`, and its rise in a second. Both are 0 unless the zone is a level.
    float z{};
    float climb{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
        visit(2, self.start_tick);
        visit(3, self.x);
        visit(4, self.y);
        visit(5, self.heading);
        visit(6, self.speed);
        visit(7, self.turn_rate);
        visit(8, self.duration);
        visit(9, self.z);
        visit(10, self.climb);
    }
};

// A cast that takes time.
struct Casting {
    std::string spell{};
    std::uint64_t start_tick{};
    std::uint64_t end_tick{};
    // It has been paid for, and takes effect again and again until `end_tick`.
    bool channelled{};
    // 0 if it is aimed at a place.
    std::uint32_t target{};
    // Where it will take effect, if it has an area.
    std::optional<Footprint> footprint{};
    bool harmful{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.spell);
        visit(2, self.start_tick);
        visit(3, self.end_tick);
        visit(4, self.channelled);
        visit(5, self.target);
        visit(6, self.footprint);
        visit(7, self.harmful);
    }
};

struct Effect {
    // Its spell's, or one that the game's rules chose.
    std::string name{};
    EffectKind kind{};
    bool harmful{};
    std::uint32_t stacks{};
    std::uint64_t end_tick{};
    // What a shield can still take.
    std::uint32_t amount{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.kind);
        visit(3, self.harmful);
        visit(4, self.stacks);
        visit(5, self.end_tick);
        visit(6, self.amount);
    }
};

// What there is to draw on a player or an NPC, besides its place and its health.
struct Status {
    std::uint32_t entity_id{};
    std::optional<Casting> casting{};
    // Up to 32, the harmful ones first.
    std::vector<Effect> effects{};
    // The name of what it rides.
    std::string mount{};
    // The player whose pet or escort it is.
    std::uint32_t owner{};
    // Between two that have one, the factions say who fights whom, and `hostile` does not.
    std::string faction{};
    // It belongs to a quest, and takes no orders.
    bool escort{};
    // Two that have one are enemies exactly if they differ, whatever else says. A pet has its owner's.
    std::string team{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
        visit(2, self.casting);
        visit(3, self.effects);
        visit(4, self.mount);
        visit(5, self.owner);
        visit(6, self.faction);
        visit(7, self.escort);
        visit(8, self.team);
    }
};

struct Entity {
    // Valid in this zone. The id of a removed entity may return, at least 10 seconds later.
    std::uint32_t entity_id{};
    EntityKind kind{};
    std::string name{};
    // Its own entity_id is left 0 here.
    std::optional<Motion> motion{};
    std::uint32_t health{};
    std::uint32_t max_health{};
    // An NPC that players can fight.
    bool hostile{};
    // The game's own. An object has its `class` here.
    std::map<std::string, std::string> properties{};
    // Unset while there is nothing to it. Its own entity_id is left 0 here.
    std::optional<Status> status{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
        visit(2, self.kind);
        visit(3, self.name);
        visit(4, self.motion);
        visit(5, self.health);
        visit(6, self.max_health);
        visit(7, self.hostile);
        visit(8, self.properties);
        visit(9, self.status);
    }
};

// A rectangle.
struct Area {
    float left{};
    float top{};
    float width{};
    float height{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.left);
        visit(2, self.top);
        visit(3, self.width);
        visit(4, self.height);
    }
};

// Walking into a portal moves the player to another zone. One that the player arrives on,
// or was refused by, works again once the player has left it.
struct Portal {
    // The zone that it leads to.
    std::string zone{};
    // The box around its shape.
    std::optional<Area> area{};
    // Behind it, each party has a copy of the zone to itself.
    bool instanced{};
    // On a level, the heights between which it works.
    float bottom{};
    float top{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.zone);
        visit(2, self.area);
        visit(3, self.instanced);
        visit(4, self.bottom);
        visit(5, self.top);
    }
};

// A wall while it is shut. `wall_runs` leaves it out.
struct Door {
    // Doors of one name open and shut together.
    std::string name{};
    std::optional<Area> area{};
    bool open{};
    // On a level, the heights between which it stands.
    float bottom{};
    float top{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.area);
        visit(3, self.open);
        visit(4, self.bottom);
        visit(5, self.top);
    }
};

// Pushed on entering the game, after each transfer, on resuming, and when an operator changes the
// zone itself. Forget every entity seen before it.
struct S_ZoneEntered {
    static constexpr std::uint16_t kOpcode = 0x0301;
    std::string zone{};
    // Never 0, and rises with each S_ZoneEntered on a connection. Inputs repeat it.
    std::uint32_t visit{};
    // The zone's latest tick. Each zone counts its own.
    std::uint64_t tick{};
    std::uint32_t tick_hz{};
    // The player's own entity, which stays in view.
    std::optional<Entity> you{};
    // The player's speed at full throttle, in units a second.
    float speed{};
    // Entities appear within this distance, and disappear between it and 1.1 times it.
    float view_radius{};
    // Nobody walks out of this.
    std::optional<Area> bounds{};
    // The tiles of `bounds`, row by row from the top left, as lengths of runs that alternate
    // between open and wall and start with open. Tiles after the last run are open.
    std::vector<std::uint32_t> wall_runs{};
    std::vector<Portal> portals{};
    // Which copy of the zone this is: a further layer of a full zone, or a party's instance. 0 is the first.
    std::uint32_t layer{};
    // Players may attack each other here.
    bool pvp{};
    std::vector<Door> doors{};
    // Why the player is here, if it did not come by itself.
    ArrivalCause cause{};
    // Walls along the edges of tiles. Each has no width or no height, and nobody walks across it.
    std::vector<Area> fences{};
    // The zone is a 3D level, and has no tiles: only the server knows where a body can stand.
    bool is_level{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.zone);
        visit(2, self.visit);
        visit(3, self.tick);
        visit(4, self.tick_hz);
        visit(5, self.you);
        visit(6, self.speed);
        visit(7, self.view_radius);
        visit(8, self.bounds);
        visit(9, self.wall_runs);
        visit(10, self.portals);
        visit(11, self.layer);
        visit(12, self.pvp);
        visit(13, self.doors);
        visit(14, self.cause);
        visit(15, self.fences);
        visit(16, self.is_level);
    }
};

// Pushed to everyone in the zone when the doors of this name open or shut.
struct S_DoorChanged {
    static constexpr std::uint16_t kOpcode = 0x0308;
    std::string name{};
    bool open{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.name);
        visit(2, self.open);
    }
};

struct PropertyChange {
    std::uint32_t entity_id{};
    // An empty value removes its key.
    std::map<std::string, std::string> values{};
    // These are all that it has: forget any other.
    bool whole{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
        visit(2, self.values);
        visit(3, self.whole);
    }
};

struct Health {
    std::uint32_t entity_id{};
    std::uint32_t health{};
    std::uint32_t max_health{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.entity_id);
        visit(2, self.health);
        visit(3, self.max_health);
    }
};

// Hits of one kind on entities in view. Each stands for an S_Notice of the kind HIT, and takes its
// amount from the target's health, down to 0 at most. If the player is its source or its target,
// that notice has already come, so do not show it again.
struct Blows {
    // In rising order: the first is an id, and each further one is what to add to the one before.
    std::vector<std::uint32_t> target_steps{};
    std::vector<std::uint32_t> sources{};
    std::vector<std::uint32_t> amounts{};
    // As in S_Notice.
    std::string spell{};
    bool critical{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.target_steps);
        visit(2, self.sources);
        visit(3, self.amounts);
        visit(4, self.spell);
        visit(5, self.critical);
    }
};

// What changed in the player's view. A tick with no news sends none.
struct S_WorldUpdate {
    static constexpr std::uint16_t kOpcode = 0x0302;
    std::uint64_t tick{};
    // The sequence of the last input that this tick includes, or 0 if that is as before.
    // An input that repeats the one before it is acknowledged with the next news.
    std::uint32_t input_ack{};
    // Entities that came into view.
    std::vector<Entity> appeared{};
    // Ids of entities that left the view or the zone.
    std::vector<std::uint32_t> removed{};
    // New motions of entities in view.
    std::vector<Motion> motions{};
    // The short form of the commonest new motion. Entity turned_ids[i] keeps its speed and its
    // climb, and starts a line at this tick, from where its old motion has it then, towards turned_headings[i].
    std::vector<std::uint32_t> turned_ids{};
    std::vector<float> turned_headings{};
    std::vector<Health> healths{};
    std::vector<PropertyChange> properties{};
    // Each replaces its entity's whole status.
    std::vector<Status> statuses{};
    // Only for a client that has asked for `packed_blows`. Apply them before `healths`.
    std::vector<Blows> blows{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.tick);
        visit(2, self.input_ack);
        visit(3, self.appeared);
        visit(4, self.removed);
        visit(5, self.motions);
        visit(6, self.turned_ids);
        visit(7, self.turned_headings);
        visit(8, self.healths);
        visit(9, self.properties);
        visit(10, self.statuses);
        visit(11, self.blows);
    }
};

// Walks in a direction from the next tick on, until another input or a wall. On a level, it slides
// along the wall instead, and takes a link that it walks into.
struct C_SteerInput {
    static constexpr std::uint16_t kOpcode = 0x0303;
    // Rises with each input, and comes back as input_ack.
    std::uint32_t sequence{};
    // From S_ZoneEntered. An input for an earlier visit is dropped.
    std::uint32_t visit{};
    // Within +-1000.
    float heading{};
    // The share of full speed, from 0 (stop) to 1.
    float throttle{};
    // Radians a second, within +-20.
    float turn_rate{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.sequence);
        visit(2, self.visit);
        visit(3, self.heading);
        visit(4, self.throttle);
        visit(5, self.turn_rate);
    }
};

// Walks in a line to a point, and stops there or at the first wall.
struct C_MoveToInput {
    static constexpr std::uint16_t kOpcode = 0x0304;
    // As in C_SteerInput.
    std::uint32_t sequence{};
    // As in C_SteerInput.
    std::uint32_t visit{};
    // Within +-1,000,000, as is y.
    float x{};
    float y{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.sequence);
        visit(2, self.visit);
        visit(3, self.x);
        visit(4, self.y);
    }
};

// A portal did not work. The player stands where they entered it.
struct S_TransferRefused {
    static constexpr std::uint16_t kOpcode = 0x0305;
    // The zone that the portal leads to.
    std::string zone{};
    // ZONE_FULL, ZONE_UNAVAILABLE or BUSY, or the code of a veto.
    ErrorCode code{};
    std::string message{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.zone);
        visit(2, self.code);
        visit(3, self.message);
    }
};

// Over QUIC with datagrams, this replaces `motions` and the turns of S_WorldUpdate. Each datagram is
// one frame, and usable alone. A motion is repeated until a datagram with it is acknowledged.
//
// Keep the motion with the latest start_tick for each entity id, also for an id that is not in
// view: its appearance may still be on the way, with an older motion.
struct S_MotionUpdate {
    static constexpr std::uint16_t kOpcode = 0x0306;
    // Ignore the datagram, and do not acknowledge it, unless this is the present visit.
    std::uint32_t visit{};
    // Numbers the datagrams of a visit from 1.
    std::uint32_t sequence{};
    std::uint64_t tick{};
    // The sequence of the last input that this tick includes.
    std::uint32_t input_ack{};
    std::vector<Motion> motions{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.visit);
        visit(2, self.sequence);
        visit(3, self.tick);
        visit(4, self.input_ack);
        visit(5, self.motions);
    }
};

// Acknowledges S_MotionUpdate, in a datagram. Inputs may go in datagrams too: repeat the latest
// until input_ack reaches it. The server drops one whose sequence is not newer than the last.
struct C_MotionAckInput {
    static constexpr std::uint16_t kOpcode = 0x0307;
    std::uint32_t visit{};
    // The newest datagram that has arrived.
    std::uint32_t sequence{};
    // Bit n is set if the datagram `sequence - 1 - n` has arrived too.
    std::uint32_t earlier{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.visit);
        visit(2, self.sequence);
        visit(3, self.earlier, detail::Coding::Fixed);
    }
};

// Lets the server measure the client's lag, by which it judges range and aim. Send it with the
// token 0 after each S_ZoneEntered, and with the token of each S_LagProbe as soon as that comes.
struct C_LagEchoInput {
    static constexpr std::uint16_t kOpcode = 0x0309;
    std::uint32_t token{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.token, detail::Coding::Fixed);
    }
};

// Comes only to a client that has sent C_LagEchoInput, and only where there can be a fight.
struct S_LagProbe {
    static constexpr std::uint16_t kOpcode = 0x030a;
    std::uint32_t token{};

    template <class Self, class Visitor>
    static void visit_fields(Self& self, Visitor& visit) {
        visit(1, self.token, detail::Coding::Fixed);
    }
};

}  // namespace zoneline
