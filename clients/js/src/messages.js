// Generated from proto/ by `npm run generate`. Do not edit.

/**
 * Why something was refused. Later versions add codes: treat an unknown one as a failure.
 * @typedef {"NONE"
 *   | "INTERNAL"
 *   | "UNKNOWN_OPCODE"
 *   | "MALFORMED"
 *   | "BAD_FRAME_LENGTH"
 *   | "WRONG_STATE"
 *   | "INVALID_ARGUMENT"
 *   | "BUSY"
 *   | "OUTCOME_UNKNOWN"
 *   | "RATE_LIMITED"
 *   | "REFUSED_BY_RULES"
 *   | "PROTOCOL_VERSION"
 *   | "BAD_CREDENTIALS"
 *   | "REGISTRATION_CLOSED"
 *   | "INVALID_NAME"
 *   | "WEAK_PASSWORD"
 *   | "NAME_TAKEN"
 *   | "NO_SUCH_CHARACTER"
 *   | "TOO_MANY_CHARACTERS"
 *   | "LOGGED_IN_ELSEWHERE"
 *   | "IDLE"
 *   | "SHUTTING_DOWN"
 *   | "RESUME_EXPIRED"
 *   | "REDIRECTED"
 *   | "KICKED"
 *   | "BANNED"
 *   | "TLS_REQUIRED"
 *   | "LOGGED_OUT"
 *   | "MAINTENANCE"
 *   | "CLIENT_TOO_OLD"
 *   | "QUEUED"
 *   | "ZONE_FULL"
 *   | "ZONE_UNAVAILABLE"
 *   | "NO_SUCH_ENTITY"
 *   | "OUT_OF_RANGE"
 *   | "BAD_REQUEST_ID"
 *   | "REQUEST_ID_REUSED"
 *   | "REVISION_MISMATCH"
 *   | "NO_SUCH_ITEM"
 *   | "BAD_QUANTITY"
 *   | "BAD_SLOT"
 *   | "STACK_FULL"
 *   | "PARTIAL_SWAP"
 *   | "UNSUITABLE_ITEM"
 *   | "NO_ROOM"
 *   | "NOT_ENOUGH_MONEY"
 *   | "MISSING_INGREDIENT"
 *   | "ITEM_BOUND"
 *   | "ITEM_BROKEN"
 *   | "NOT_YOURS"
 *   | "NOT_OFFERED"
 *   | "PRICE_CHANGED"
 *   | "LEVEL_TOO_LOW"
 *   | "QUEST_ITEM"
 *   | "NO_TRADE"
 *   | "ALREADY_TRADING"
 *   | "TRADE_CHANGED"
 *   | "DEAD"
 *   | "CANNOT_HARM"
 *   | "NO_LINE_OF_SIGHT"
 *   | "COOLDOWN"
 *   | "NO_AMMUNITION"
 *   | "NO_MANA"
 *   | "UNKNOWN_SPELL"
 *   | "NO_PATH"
 *   | "QUEST_UNAVAILABLE"
 *   | "CASTING"
 *   | "STUNNED"
 *   | "SILENCED"
 *   | "CAST_BROKEN"
 *   | "IN_A_FIGHT"
 *   | "NO_SUCH_CHOICE"
 *   | "NOT_ONLINE"
 *   | "NO_PARTY"
 *   | "PARTY_FULL"
 *   | "ALREADY_IN_PARTY"
 *   | "NOT_LEADER"
 *   | "MUTED"
 *   | "BLOCKED"
 *   | "SWITCHED_OFF"
 *   | "NO_SUCH_LETTER"
 *   | "MAILBOX_FULL"
 *   | "NO_SUCH_LISTING"
 *   | "TOO_MANY"
 *   | "NO_GUILD"
 *   | "ALREADY_IN_GUILD"
 *   | "NOT_ALLOWED"
 *   | "DAILY_LIMIT"} ErrorCode
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "FRIEND"
 *   | "BLOCKED"} Standing
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "INVITING"
 *   | "INVITED"
 *   | "OPEN"
 *   | "COMPLETED"
 *   | "CANCELLED"} TradeState
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "BY_INVITATION"
 *   | "BY_APPLICATION"
 *   | "OPEN"} Admission
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "BAG"
 *   | "EQUIPMENT"
 *   | "BANK"} Container
 */

/**
 * The slot_index of an equipped item.
 * @typedef {"UNSPECIFIED"
 *   | "MAIN_HAND"
 *   | "OFF_HAND"
 *   | "HEAD"
 *   | "BODY"
 *   | "LEGS"
 *   | "FEET"
 *   | "NECK"
 *   | "FINGER"} EquipmentSlot
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "FROM_THE_GAME"
 *   | "RETURNED"
 *   | "PAID"
 *   | "SOLD"
 *   | "BOUGHT"
 *   | "OUTBID"
 *   | "EXPIRED"
 *   | "GUILD_ENDED"} Occasion
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "HIT"
 *   | "DIED"
 *   | "CAST"
 *   | "GATHERED"
 *   | "LEVEL"
 *   | "ACHIEVEMENT"} NoticeKind
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "PLACE"
 *   | "TALK"
 *   | "KILL"
 *   | "GATHER"
 *   | "BUY"
 *   | "CHEST"
 *   | "CRAFT"} LeadKind
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "ACTIVE"
 *   | "FINISHED"
 *   | "ABANDONED"} QuestState
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "NEARBY"
 *   | "ZONE"
 *   | "WORLD"
 *   | "WHISPER"
 *   | "PARTY"
 *   | "ANNOUNCEMENT"
 *   | "GUILD"} ChatChannel
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "OPERATOR"
 *   | "ZONE_CLOSED"
 *   | "LEFT_THE_PARTY"} ArrivalCause
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "PLAYER"
 *   | "VENDOR"
 *   | "BANK"
 *   | "CHEST"
 *   | "LOOT"
 *   | "NPC"
 *   | "NODE"
 *   | "OBJECT"} EntityKind
 */

/**
 * @typedef {"UNSPECIFIED"
 *   | "BUFF"
 *   | "STUN"
 *   | "ROOT"
 *   | "SILENCE"
 *   | "SHIELD"
 *   | "OVER_TIME"} EffectKind
 */

/**
 * Refuses the request with this frame's id. With id 0, it refuses an input or explains a close.
 * @typedef {object} S_Error
 * @property {ErrorCode} code
 * @property {string} message For people. Programs use the code.
 * @property {boolean} closing The server closes the connection after this frame.
 * @property {boolean} mayResume The connection is about to close, and the session can go on with C_ResumeReq. Neither a request
 * refused this way nor one that is unanswered at the closing frame was carried out: resend it.
 */

/**
 * The reply of a request that has nothing to report, and of an input sent with a request id.
 * @typedef {Record<string, never>} S_Done
 */

/**
 * Allowed at every stage. It keeps a quiet connection open, and overtakes waiting requests.
 * @typedef {Record<string, never>} C_PingReq
 */

/**
 * @typedef {object} S_PingRes
 * @property {number} tick The zone's latest tick, or 0 outside the game.
 */

/**
 * @typedef {object} C_ContactReq
 * @property {string} characterName
 * @property {Standing} standing
 */

/**
 * @typedef {Record<string, never>} C_ContactListReq
 */

/**
 * @typedef {object} S_ContactList
 * @property {Friend[]} friends
 * @property {string[]} blocked
 * @property {string[]} requests They have named the player as a friend, and the player has not named them. Up to 100.
 */

/**
 * @typedef {object} Friend
 * @property {string} name
 * @property {boolean} mutual It has named the player too.
 * @property {boolean} online Only of a mutual one.
 */

/**
 * The player's lists have changed, or who has named it as a friend. Ask C_ContactListReq.
 * @typedef {Record<string, never>} S_ContactsChanged
 */

/**
 * A mutual friend has entered the game, or left it.
 * @typedef {object} S_Presence
 * @property {string} name
 * @property {boolean} online
 */

/**
 * Asks for the world's item templates, recipes and upgrade steps.
 * @typedef {Record<string, never>} C_CatalogReq
 */

/**
 * @typedef {object} S_Catalog
 * @property {ItemTemplate[]} templates
 * @property {Recipe[]} recipes
 * @property {UpgradeStep[]} upgrades upgrades[n] takes an item from level n to n + 1.
 * @property {number} reach How near an entity must be to deal with it.
 * @property {string[]} rarities The names of the items' rarities, the commonest first.
 * @property {Record<string, string>} names What to show, in the character's language, for the name of an item, an NPC, a spell, a zone
 * and the like. One that is not here stays as it is.
 * @property {MailTerms} [mail] Each is unset in a world that has none.
 * @property {MarketTerms} [market]
 * @property {GuildTerms} [guilds]
 * @property {string[]} leaderboards
 */

/**
 * @typedef {object} MailTerms
 * @property {string} at An object whose property `class` is this must be within reach. Empty is anywhere.
 * @property {number} fee For a letter, and for each stack in it.
 * @property {number} stackFee
 * @property {number} delaySeconds
 * @property {number} maxStacks
 */

/**
 * @typedef {object} MarketTerms
 * @property {string} at As for mail.
 * @property {number} depositPercent Of the price, or of the first bid if there is none. Both are rounded up.
 * @property {number} taxPercent
 * @property {number} hours The longest that a listing or an order lasts.
 */

/**
 * @typedef {object} GuildTerms
 * @property {string} at As for mail, but only for founding a guild and for its vault.
 * @property {number} fee For founding one.
 * @property {number} maxMembers
 */

/**
 * The world was edited while it runs. Ask for the catalog again.
 * @typedef {Record<string, never>} S_CatalogChanged
 */

/**
 * @typedef {object} ItemTemplate
 * @property {number} templateId
 * @property {string} name
 * @property {number} maxStack
 * @property {boolean} usable
 * @property {EquipmentSlot[]} slots Where it can be worn. Empty if it is not equipment.
 * @property {boolean} twoHanded
 * @property {number} maxDurability 0 if it has no durability.
 * @property {number} value What a vendor pays for one in full repair, and asks to repair one from 0. 0 cannot be sold.
 * @property {number} range For a weapon: how far it reaches, how often it strikes, and the template that it shoots, or 0.
 * @property {number} cooldownMs
 * @property {number} ammunition
 * @property {Record<string, string>} custom Those of the game's own columns that the world makes public.
 * @property {string} kind Both are the game's own words.
 * @property {string} rarity
 * @property {number} requiredLevel To wear or to use it.
 * @property {boolean} currency It is kept in the purse.
 * @property {Spell} [spell] What using it casts.
 * @property {number} heal The health that using it restores.
 * @property {StatRange[]} stats What a new one rolls.
 * @property {string} damageType Of a weapon's blows.
 * @property {string} binds `pickup`, `equip`, or empty.
 */

/**
 * @typedef {object} StatRange
 * @property {string} stat
 * @property {number} least
 * @property {number} most
 */

/**
 * @typedef {object} ItemCount
 * @property {number} templateId
 * @property {number} quantity
 */

/**
 * @typedef {object} Recipe
 * @property {string} name
 * @property {ItemCount[]} inputs
 * @property {number} money
 * @property {ItemCount[]} outputs
 */

/**
 * @typedef {object} UpgradeStep
 * @property {ItemCount[]} inputs
 * @property {number} money
 * @property {number} chance Of success, from 0 to 1.
 * @property {number} wear Durability lost on failure.
 */

/**
 * Looks into a chest or loot.
 * @typedef {object} C_ContainerOpenReq
 * @property {number} entityId
 */

/**
 * @typedef {object} S_Container
 * @property {number} entityId
 * @property {InventoryItem[]} items slot_index names each for C_TakeReq, and is not used again after a refill.
 * An item that nobody has owned yet has no item_instance_id.
 * @property {number} money
 */

/**
 * Takes one stack from a container into the bag.
 * @typedef {object} C_TakeReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} entityId
 * @property {number} slotIndex
 */

/**
 * Takes a container's items and money: all of them, or nothing if they do not fit.
 * @typedef {object} C_TakeAllReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} entityId
 */

/**
 * Drops units of a stack in the bag. They appear as loot at the player's feet.
 * @typedef {object} C_DropReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} itemInstanceId
 * @property {number} quantity
 */

/**
 * Asks what a vendor sells.
 * @typedef {object} C_VendorOpenReq
 * @property {number} entityId
 */

/**
 * @typedef {object} S_Vendor
 * @property {number} entityId
 * @property {Ware[]} wares
 * @property {Sale[]} buyBack The player's last sales since logging in, at any vendor, the latest first. Up to 12.
 */

/**
 * @typedef {object} Sale
 * @property {InventoryItem} [item]
 * @property {number} price What it fetched in all, and what it costs to buy back.
 * @property {number} saleId
 */

/**
 * @typedef {object} Ware
 * @property {number} templateId
 * @property {number} price For one unit.
 * @property {number} currency The template that the price is counted in, or 0 for money.
 */

/**
 * @typedef {object} C_BuyReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} entityId The vendor.
 * @property {number} templateId
 * @property {number} quantity
 * @property {number} maxPrice For one unit. Unless it is 0, a higher price, or one in another `currency`, is refused.
 * @property {number} currency
 */

/**
 * Undoes a sale. The item comes back as it was, under a new id.
 * @typedef {object} C_BuyBackReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} entityId The vendor.
 * @property {number} saleId
 */

/**
 * Sells units of a stack in the bag. A worn item fetches its share of the value, rounded down.
 * @typedef {object} C_SellReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} entityId The vendor.
 * @property {number} itemInstanceId
 * @property {number} quantity
 * @property {number} minPrice For one unit. A lower price is refused.
 */

/**
 * Repairs an item in the bag or worn, for the lost share of its value, rounded up.
 * @typedef {object} C_RepairReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} entityId The vendor.
 * @property {number} itemInstanceId
 * @property {number} maxPrice Unless it is 0, a higher price is refused.
 */

/**
 * Turns a recipe's inputs in the bag into its outputs, once.
 * @typedef {object} C_CraftReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {string} recipe
 * @property {number} maxPrice Unless it is 0, a recipe that costs more money is refused.
 */

/**
 * Pays for the next upgrade step of a piece of equipment, in the bag or worn, and rolls it.
 * A failed roll is still a successful operation: see `upgraded` in the reply.
 * @typedef {object} C_UpgradeReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} itemInstanceId
 * @property {number} maxPrice Unless it is 0, a step that costs more money is refused.
 */

/**
 * Invites a player to trade, or accepts their invitation. Then both offer, lock and confirm.
 * @typedef {object} C_TradeOpenReq
 * @property {number} entityId
 */

/**
 * A trade as one side sees it. Also pushed whenever the partner or the server changes it.
 * @typedef {object} S_Trade
 * @property {number} tradeId Names this trade, and no other before or after it.
 * @property {TradeState} state
 * @property {number} version Rises when an offer or either inventory changes, which also clears locks and confirmations.
 * @property {number} partnerEntityId
 * @property {TradeSide} [mine]
 * @property {TradeSide} [theirs]
 * @property {ErrorCode} code Why the trade was cancelled or unlocked, if not at a player's request.
 * @property {string} message
 */

/**
 * @typedef {object} TradeSide
 * @property {InventoryItem[]} items Each with the quantity on offer.
 * @property {number} money
 * @property {boolean} locked
 * @property {boolean} confirmed
 */

/**
 * Replaces the player's offer. The items stay in the bag, or the purse, until the trade commits.
 * @typedef {object} C_TradeOfferReq
 * @property {number} tradeId
 * @property {OfferedItem[]} items
 * @property {number} money
 */

/**
 * @typedef {object} OfferedItem
 * @property {number} itemInstanceId
 * @property {number} quantity
 */

/**
 * Accepts both offers as they stood at `version`.
 * @typedef {object} C_TradeLockReq
 * @property {number} tradeId
 * @property {number} version
 */

/**
 * An operation, allowed once both have locked. When both have confirmed, the trade commits under
 * both ids and S_Trade tells the result. After a lost connection, resend it to learn the result.
 * @typedef {object} C_TradeConfirmReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} tradeId
 * @property {number} version
 */

/**
 * @typedef {object} S_TradeConfirmRes
 * @property {ErrorCode} code NONE if the confirmation stands.
 * @property {string} message
 * @property {boolean} duplicate The trade was committed earlier under this id.
 * @property {S_InventorySnapshot} [snapshot]
 */

/**
 * Ends a trade that has not committed, or withdraws an invitation.
 * @typedef {object} C_TradeCancelReq
 * @property {number} tradeId
 */

/**
 * Its founder leads it. Others join by invitation, until the leader says otherwise.
 * @typedef {object} C_GuildCreateReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {string} name Up to five words, and 30 letters, digits, spaces and apostrophes.
 */

/**
 * Invites a character, online or not. If it has applied, this takes it in.
 * @typedef {object} C_GuildInviteReq
 * @property {string} characterName
 */

/**
 * Joins a guild that has invited the player, or is open. To one that takes applications, it applies.
 * @typedef {object} C_GuildAcceptReq
 * @property {string} name
 */

/**
 * A leader is followed by the highest in rank who has been there longest. The last to leave ends
 * the guild, and gets what its vault holds by mail.
 * @typedef {Record<string, never>} C_GuildLeaveReq
 */

/**
 * Removes a member of a lower rank, an application or an invitation.
 * @typedef {object} C_GuildRemoveReq
 * @property {string} characterName
 */

/**
 * Gives a member of a lower rank another that is lower than the player's own. The leader may
 * give the rank 0, and so hand the guild over.
 * @typedef {object} C_GuildPromoteReq
 * @property {string} characterName
 * @property {number} rank
 */

/**
 * @typedef {object} GuildRank
 * @property {string} name
 * @property {boolean} mayInvite
 * @property {boolean} mayRemove
 * @property {boolean} mayPromote
 * @property {boolean} maySetMessage
 * @property {boolean} mayDeposit
 * @property {boolean} mayWithdraw
 * @property {number} dailyUnits What one member may withdraw in a day. 0 is no limit.
 * @property {number} dailyMoney
 */

/**
 * For the leader. What is left unset stays.
 * @typedef {object} C_GuildConfigureReq
 * @property {Admission} admission
 * @property {GuildRank[]} ranks 2 to 10, the leader's first, which has every right whatever it says. New members get the last,
 * as do those whose rank is gone.
 */

/**
 * @typedef {object} C_GuildMessageReq
 * @property {string} text The message of the day, of up to 500 characters.
 */

/**
 * @typedef {object} C_GuildReq
 * @property {string} name Empty for the player's own.
 */

/**
 * Of another guild, it has only the name, the admission and the size.
 * @typedef {object} S_Guild
 * @property {string} name Empty if the player has no guild.
 * @property {Admission} admission
 * @property {number} size
 * @property {string} message
 * @property {GuildRank[]} ranks
 * @property {GuildMember[]} members
 * @property {string[]} applicants
 * @property {string[]} invited
 * @property {string[]} invitations For a player with no guild: those that have invited it.
 */

/**
 * @typedef {object} GuildMember
 * @property {string} name
 * @property {number} rank Its place in `ranks`.
 * @property {boolean} online
 * @property {number} joinedMs
 */

/**
 * The player's guild, its place in it, or its invitations have changed. Ask C_GuildReq.
 * @typedef {Record<string, never>} S_GuildChanged
 */

/**
 * @typedef {Record<string, never>} C_GuildVaultReq
 */

/**
 * @typedef {object} S_GuildVault
 * @property {InventoryItem[]} items
 * @property {number} money
 * @property {number} capacity
 * @property {VaultMove[]} log The last 100 moves, the latest first.
 */

/**
 * @typedef {object} VaultMove
 * @property {string} name Empty for the game's own, and for a character that has been deleted.
 * @property {number} templateId 0 for money.
 * @property {number} change What the vault gained or lost.
 * @property {number} unixMs
 */

/**
 * Moves unbound units of a stack, or money, or both.
 * @typedef {object} C_GuildDepositReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} itemInstanceId
 * @property {number} quantity
 * @property {number} money
 */

/**
 * @typedef {object} C_GuildWithdrawReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} itemInstanceId
 * @property {number} quantity
 * @property {number} money
 */

/**
 * One stack.
 * @typedef {object} InventoryItem
 * @property {number} itemInstanceId Permanent, and never reused.
 * @property {number} templateId
 * @property {number} quantity
 * @property {number} slotIndex
 * @property {number} durability 0 also for an item that has no durability: see ItemTemplate.max_durability.
 * @property {boolean} bound A bound item cannot be traded or dropped.
 * @property {number} upgradeLevel
 * @property {Record<string, number>} stats Rolled when the item was created.
 * @property {Record<string, string>} text This one item's own, such as its `maker`. It may be a player's: show it as text.
 */

/**
 * @typedef {Record<string, never>} C_InventorySnapshotReq
 */

/**
 * Also pushed on entering the game, and whenever the server itself changes the inventory.
 * @typedef {object} S_InventorySnapshot
 * @property {boolean} success
 * @property {string} message
 * @property {number} revision
 * @property {number} capacity The bag's slots are 0 to capacity - 1.
 * @property {InventoryItem[]} items The bag, in slot order.
 * @property {InventoryItem[]} equipment What is worn. slot_index is an EquipmentSlot.
 * @property {number} money
 * @property {InventoryItem[]} purse A stack for each further currency that the character has. They take no slot of the bag.
 */

/**
 * Moves a stack, or part of one. Onto an empty slot it moves or splits; onto the same template
 * it merges; onto another template it swaps, for a whole stack only.
 * @typedef {object} C_InventoryMoveReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} itemInstanceId
 * @property {number} sourceSlot
 * @property {number} destinationSlot
 * @property {number} quantity
 * @property {Container} sourceContainer The bag or the bank. The bank needs a bank entity within reach.
 * @property {Container} destinationContainer As source_container.
 */

/**
 * The reply to an operation. Success is sent only after a durable commit.
 * @typedef {object} S_InventoryOperationResult
 * @property {boolean} success
 * @property {string} message
 * @property {Uint8Array} clientRequestId
 * @property {S_InventorySnapshot} [snapshot] The inventory now, also after a refusal.
 * @property {ErrorCode} code
 * @property {boolean} duplicate The operation was applied earlier, and nothing changed now. The fields below are as then.
 * @property {number} itemInstanceId The stack that the operation made or worked on.
 * @property {EquipmentSlot} equipmentSlot After C_EquipReq: where the item went.
 * @property {boolean} upgraded After C_UpgradeReq: whether the level rose.
 * @property {S_Bank} [bank] After a move from or to the bank, within its reach: the bank now.
 * @property {number} holderId The letter, the listing, the order or the guild that the operation made.
 */

/**
 * Consumes one unit of a usable item in the bag. Its effect is pushed before the reply. If its
 * spell has a cast time, this only begins the cast, and the unit goes when that is complete.
 * An item whose spell keeps it is not consumed, and may be worn.
 * @typedef {object} C_InventoryUseReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} itemInstanceId
 * @property {number} slotIndex
 * @property {number} entityId For an item with a spell, as in Cast.
 * @property {Point} [at]
 */

/**
 * Reads the personal bank. Needs a bank entity within reach.
 * @typedef {Record<string, never>} C_BankOpenReq
 */

/**
 * @typedef {object} S_Bank
 * @property {number} revision
 * @property {number} capacity
 * @property {InventoryItem[]} items
 */

/**
 * Equips an item from the bag. What it displaces goes to the bag.
 * @typedef {object} C_EquipReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} itemInstanceId
 * @property {EquipmentSlot} slot Unspecified picks the first free slot that the item fits, or else its first slot.
 */

/**
 * Moves an equipped item to the bag's first free slot.
 * @typedef {object} C_UnequipReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} itemInstanceId
 */

/**
 * Destroys units of a stack in the bag.
 * @typedef {object} C_DestroyReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} itemInstanceId
 * @property {number} quantity
 */

/**
 * @typedef {object} C_LeaderboardReq
 * @property {string} board One of the catalog's `leaderboards`.
 * @property {boolean} aroundMe In place of the top 100: the player, and the five on either side. Empty if it has no score.
 * @property {number} periodsAgo For a board that resets: 1 is the period before this one.
 */

/**
 * @typedef {object} S_Leaderboard
 * @property {Placing[]} placings The best first. Of equal scores, the earlier is ahead.
 * @property {number} endsMs When the period ends, in milliseconds since 1970. 0 is never.
 */

/**
 * @typedef {object} Placing
 * @property {number} place From 1.
 * @property {string} name
 * @property {number} score
 */

/**
 * The items and the money leave the sender at once, along with the fee.
 * @typedef {object} C_MailSendReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {string} to A character's name. It need not be online.
 * @property {string} subject Up to 80 characters on one line, and up to 2,000 on any number.
 * @property {string} text
 * @property {OfferedItem[]} items Unbound, from the bag or the purse.
 * @property {number} money
 * @property {number} price Cash on delivery: what taking the items costs. It comes back by mail.
 */

/**
 * Up to 50 of the letters that have arrived, the oldest of them first.
 * @typedef {object} C_MailListReq
 * @property {number} after The `next` of the page before.
 */

/**
 * @typedef {object} S_MailList
 * @property {Letter[]} letters
 * @property {number} next 0 on the last page.
 */

/**
 * @typedef {object} Letter
 * @property {number} letterId
 * @property {string} from Empty for the market's, and if the sender has been deleted.
 * @property {string} subject These two may be a player's: show them as text. The market's subject is the item's name.
 * @property {string} text
 * @property {InventoryItem[]} items
 * @property {number} money
 * @property {number} price
 * @property {Occasion} occasion
 * @property {number} sentMs In milliseconds since 1970.
 * @property {number} expiresMs Then it goes back to its sender. 0 is never.
 */

/**
 * Takes all that a letter holds, or nothing. The letter is then gone.
 * @typedef {object} C_MailTakeReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} letterId
 * @property {number} price The letter's own, so that nobody pays unawares.
 */

/**
 * Sends a player's letter back, with all that it holds.
 * @typedef {object} C_MailReturnReq
 * @property {number} letterId
 */

/**
 * Mail waits. It comes when a letter arrives, perhaps twice, and on entering the game with any.
 * @typedef {Record<string, never>} S_MailNotice
 */

/**
 * The goods and the deposit leave the seller at once. The result has the listing's `holder_id`.
 * @typedef {object} C_MarketSellReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} itemInstanceId
 * @property {number} quantity
 * @property {number} price For the lot. In an auction it may be 0, and otherwise ends the auction at once.
 * @property {number} firstBid Unless it is 0, this is an auction.
 * @property {number} hours 0 is the longest that the world allows.
 */

/**
 * All that is set must hold.
 * @typedef {object} C_MarketSearchReq
 * @property {number} templateId
 * @property {string} name A part of the item's name, in any letter case, in the world's language or the player's.
 * @property {string} kind
 * @property {number} minLevel Of its `required_level`. 0 is no bound.
 * @property {number} maxLevel
 * @property {Uint8Array} after The `next` of the page before.
 * @property {boolean} own In place of all that: the player's own listings, and those on which its bid leads.
 */

/**
 * @typedef {object} S_MarketListings
 * @property {Listing[]} listings Up to 50, the cheapest unit first.
 * @property {Uint8Array} next Empty on the last page. A page before that may be short.
 */

/**
 * @typedef {object} Listing
 * @property {number} listingId
 * @property {string} seller
 * @property {InventoryItem} [item]
 * @property {number} price 0 for an auction that can only be won by bidding.
 * @property {number} leastBid 0 unless it is an auction.
 * @property {number} bid The leading one, or 0.
 * @property {boolean} isOwnBid
 * @property {number} expiresMs In milliseconds since 1970.
 */

/**
 * The goods go to the bag.
 * @typedef {object} C_MarketBuyReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} listingId
 * @property {number} price As it was shown.
 */

/**
 * Takes a listing's goods back to the bag, or an order's money. The deposit is lost. An auction
 * that has a bid cannot be cancelled.
 * @typedef {object} C_MarketCancelReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} listingId Or an `order_id`.
 */

/**
 * The money is held until the auction ends, or someone bids more.
 * @typedef {object} C_MarketBidReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} listingId
 * @property {number} amount
 */

/**
 * A standing offer to buy. The money for all of it is held.
 * @typedef {object} C_MarketOrderReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} templateId
 * @property {number} quantity
 * @property {number} unitPrice
 * @property {number} hours
 */

/**
 * Takes the same terms as a search for listings.
 * @typedef {object} C_MarketOrdersReq
 * @property {C_MarketSearchReq} [search]
 */

/**
 * @typedef {object} S_MarketOrders
 * @property {Order[]} orders Up to 50, the best paying first.
 * @property {Uint8Array} next
 */

/**
 * @typedef {object} Order
 * @property {number} orderId
 * @property {string} buyer
 * @property {number} templateId
 * @property {number} quantity Still wanted.
 * @property {number} unitPrice
 * @property {number} expiresMs
 */

/**
 * Sells unbound, unworn goods to an order. The money, less the tax, goes to the purse.
 * @typedef {object} C_MarketFillReq
 * @property {Uint8Array} clientRequestId
 * @property {number} expectedRevision
 * @property {number} orderId
 * @property {number} itemInstanceId
 * @property {number} quantity
 * @property {number} unitPrice As it was shown.
 */

/**
 * @typedef {object} C_MarketHistoryReq
 * @property {number} templateId
 */

/**
 * @typedef {object} S_MarketHistory
 * @property {MarketDay[]} days The last 90 days on which it sold, the latest first.
 */

/**
 * @typedef {object} MarketDay
 * @property {number} day Since 1970, in UTC.
 * @property {number} units
 * @property {number} money
 * @property {number} lowest For one unit.
 * @property {number} highest
 */

/**
 * Does something with the player's body. The reply says that it has begun. An action that takes
 * time goes on until S_ActionEnded, another action, or a movement input.
 * @typedef {object} C_ActReq
 * @property {Point} [moveTo] Walks there, around walls.
 * @property {number} [follow] Keeps close to this entity.
 * @property {Orbit} [orbit]
 * @property {number} [attack] Closes in on this entity, and strikes with each weapon whenever it is ready.
 * @property {number} [strike] One blow with each weapon that is ready, from where the player stands, or a refusal.
 * @property {Cast} [cast] With no cast time it leaves the present action running. With one the player stands, an
 * attack waits, and any other action ends.
 * @property {number} [gather] Walks to this resource node, and works it until it is empty.
 * @property {string} [usePortal] Walks into the nearest portal to the zone of this name.
 * @property {boolean} [stop] Ends the present action, and stands.
 */

/**
 * @typedef {object} Point
 * @property {number} x
 * @property {number} y
 * @property {number} [z] On a level: the floor nearest to this height, or without it the floor nearest to the walker's.
 */

/**
 * @typedef {object} Orbit
 * @property {number} entityId
 * @property {number} radius
 */

/**
 * @typedef {object} Cast
 * @property {string} spell
 * @property {number} entityId 0 is the caster.
 * @property {Point} [at] In place of the entity, for a spell that is aimed at the ground, or is a cone or a line.
 */

/**
 * A cast has ended before its time. Those within half the view radius hear of it.
 * @typedef {object} S_CastInterrupted
 * @property {number} caster
 * @property {string} spell
 * @property {ErrorCode} code
 * @property {string} message
 */

/**
 * A spell has set off in a straight line. Those who see it start hear of it, and of its end.
 * @typedef {object} S_Projectile
 * @property {number} projectileId
 * @property {string} spell
 * @property {number} caster
 * @property {Point} [from]
 * @property {Point} [to]
 * @property {number} startTick
 * @property {number} speed In units a second.
 * @property {number} homesOn If not 0, it turns towards this entity as it flies.
 * @property {boolean} harmful
 */

/**
 * A projectile has ended, or a spell with an area and a cast time, a ground target, a cone or a
 * line has taken effect. It is for show.
 * @typedef {object} S_SpellLanded
 * @property {string} spell
 * @property {number} caster
 * @property {number} projectileId 0 if it did not fly.
 * @property {Footprint} [footprint] Its `reach` is 0 for a projectile with no area.
 * @property {boolean} missed It was a projectile, and reached nobody.
 * @property {boolean} harmful
 */

/**
 * Gives the player's pet an order. Left alone, it follows, and joins the player's fights.
 * @typedef {object} C_PetReq
 * @property {number} [attack]
 * @property {boolean} [heel] It leaves its fight, and starts none by itself until it is next told to attack or to assist.
 * @property {boolean} [assist] Back to what it does when left alone.
 * @property {boolean} [dismiss] It is gone until it is called again.
 */

/**
 * Gets off the mount, as a fight and any other spell do.
 * @typedef {Record<string, never>} C_DismountReq
 */

/**
 * The player's action is over: done if `code` is NONE, or else it could not go on.
 * @typedef {object} S_ActionEnded
 * @property {ErrorCode} code
 * @property {string} message
 */

/**
 * Brings a dead player back at the zone's spawn, with full health.
 * @typedef {Record<string, never>} C_RespawnReq
 */

/**
 * Something happened within half the view radius. It is for show: state comes in other messages.
 * @typedef {object} S_Notice
 * @property {NoticeKind} kind
 * @property {number} source
 * @property {number} target
 * @property {number} amount
 * @property {boolean} critical
 * @property {string} name
 * @property {boolean} evaded The hit did nothing: the NPC is on its way home, or could never strike back from there.
 * @property {string} spell Of a hit that is no weapon's blow.
 */

/**
 * @typedef {Record<string, never>} C_CharacterSheetReq
 */

/**
 * Also pushed after entering a zone, and at the tick after any of it changes.
 * @typedef {object} S_CharacterSheet
 * @property {number} level
 * @property {number} experience
 * @property {number} nextLevelExperience What the next level needs in all. 0 at the highest level.
 * @property {number} mana
 * @property {Record<string, number>} stats Summed from base, level, equipment, skills and buffs. `mana` here is the maximum.
 * @property {number} speed In units a second, at full throttle.
 * @property {Spell[]} spells
 * @property {Record<string, number>} skills Each skill's rank.
 * @property {string[]} buffs The spells whose buffs are on the player.
 * @property {string[]} achievements
 * @property {string[]} finishedQuests
 * @property {string[]} enemyFactions The factions that the player's own fights. Its own is in its status.
 * @property {number} mutedUntilMs Until when an operator has silenced the account, in milliseconds since 1970. Otherwise 0.
 */

/**
 * @typedef {object} Spell
 * @property {string} name
 * @property {number} mana
 * @property {number} range
 * @property {number} cooldownSeconds
 * @property {boolean} harmful It is cast on an enemy, and not on oneself or a friend.
 * @property {Record<string, string>} custom Those of the game's own keys that the world makes public.
 * @property {number} castSeconds
 * @property {boolean} aimed It is aimed with `Cast.at`, at a place or in a direction.
 * @property {Footprint} [footprint] Its area as cast from the origin along +x, if it has one.
 * @property {number} readyTick The tick at which its own cooldown, and those that it shares, are over. 0 if they are.
 */

/**
 * Speaks to an NPC within reach, which may complete a quest's step.
 * @typedef {object} C_TalkReq
 * @property {number} entityId
 */

/**
 * @typedef {object} S_Talk
 * @property {string} greeting What the NPC says. Empty after an answer that ends the dialogue.
 * @property {QuestOffer[]} offers The quests that the player can take from this NPC now, and those without a giver that it has
 * given up or failed.
 * @property {Choice[]} answers What the player may reply.
 */

/**
 * @typedef {object} Choice
 * @property {string} id
 * @property {string} text
 */

/**
 * Replies to the last line of an NPC, who must still be within reach.
 * @typedef {object} C_AnswerReq
 * @property {number} entityId
 * @property {string} answer The `id` of one of the answers.
 */

/**
 * @typedef {object} QuestOffer
 * @property {string} quest
 * @property {string} title
 * @property {Lead} [giver] Leads to its giver. Unset in S_Talk, and for a quest that can be taken anywhere.
 * @property {boolean} repeatable
 * @property {boolean} daily It repeats once a day.
 */

/**
 * Asks which quests the player could take now, anywhere in the world. Ask again when a quest
 * begins or ends, on entering a zone, and when the day turns.
 * @typedef {Record<string, never>} C_QuestOffersReq
 */

/**
 * @typedef {object} S_QuestOffers
 * @property {QuestOffer[]} offers Up to 256, those of this zone first.
 * @property {number} secondsToNewDay Until daily quests can be taken again.
 */

/**
 * Where to go for a quest, and what to do there.
 * @typedef {object} Lead
 * @property {LeadKind} kind
 * @property {string} name That of the entities to deal with.
 * @property {string} zone
 * @property {Point} [place] Where in the zone they appear. Unset if being in the zone is enough.
 * @property {string} via If `zone` is another: the zone whose portal to take from here.
 * @property {number} templateId The item that is to be had there, and how many more are needed.
 * @property {number} quantity
 */

/**
 * Takes one of the `options` of a quest's present step.
 * @typedef {object} C_QuestChooseReq
 * @property {string} quest
 * @property {string} option
 */

/**
 * Sets the character's language, for good. Quests and dialogues then come translated, and the
 * catalog has the `names`: if the language has changed, S_CatalogChanged follows.
 * @typedef {object} C_LanguageReq
 * @property {string[]} languages Tags such as `pt-BR`, the best liked first. With none that the world has, it is the world's own.
 */

/**
 * @typedef {object} S_Language
 * @property {string} language The one that it got.
 * @property {string[]} languages All that the world has, its own first.
 */

/**
 * Takes a quest. Its giver, if it has one, must be within reach.
 * @typedef {object} C_QuestStartReq
 * @property {string} quest
 */

/**
 * Gives a quest up. It can be taken again, but no reward is paid twice.
 * @typedef {object} C_QuestAbandonReq
 * @property {string} quest
 */

/**
 * Pushed for each quest in progress on entering a zone, and whenever one moves on.
 * @typedef {object} S_Quest
 * @property {string} quest
 * @property {string} title
 * @property {QuestState} state
 * @property {number} step The present step, from 0, and how many there are.
 * @property {number} steps
 * @property {string} command The step's command, such as `kill` or `show reel`.
 * @property {string} goal What to do, in the character's language. For a choice, its question.
 * @property {string} subject The NPC, recipe or spell that the step is about, by name.
 * @property {number} templateId The item that the step is about.
 * @property {number} count How much of `needed` is done. For `show reel`, `needed` is the clip.
 * @property {number} needed
 * @property {string} zone Where the step is done, if it names a zone or a place.
 * @property {Point} [place]
 * @property {ErrorCode} blocked Why a reward or a hand-in waits, such as NO_ROOM.
 * @property {string} message
 * @property {Choice[]} options For `choose`: answer with C_QuestChooseReq.
 * @property {number} deadlineTick The quest fails at this tick. 0 if it has no time limit now.
 * @property {string} failure Why it has failed. It can be taken again.
 * @property {Lead} [lead] Unset if the step needs nothing from anywhere, or the world's files do not say where.
 */

/**
 * Reports that the clip of a `show reel` step has played.
 * @typedef {object} C_ReelPlayedReq
 * @property {number} reel
 */

/**
 * A quest shows the player some text.
 * @typedef {object} S_QuestText
 * @property {string} quest
 * @property {string} speaker Empty for narration.
 * @property {string} text
 */

/**
 * A message of the studio's own, for its Rules. The stock server knows none.
 * @typedef {object} C_CustomReq
 * @property {string} kind
 * @property {Uint8Array} body
 */

/**
 * The reply to C_CustomReq, or a push from the studio's Rules.
 * @typedef {object} S_Custom
 * @property {string} kind
 * @property {Uint8Array} body
 */

/**
 * Uses an entity of the kind OBJECT that is within reach. The game's rules say what happens.
 * @typedef {object} C_UseObjectReq
 * @property {number} entityId
 */

/**
 * Logs in with an account and password, or with a token.
 * @typedef {object} C_LoginReq
 * @property {number} protocolVersion Must be 1.
 * @property {string} account 3 to 20 letters and digits. Letter case does not matter.
 * @property {string} password At least 8 characters.
 * @property {boolean} create Register the account if it is new.
 * @property {string} token A JWT from the studio's login service, in place of account and password.
 * @property {number} clientBuild The number of the game's own build, for a world that asks for a lowest one.
 * @property {boolean} packedBlows The client understands `S_WorldUpdate.blows`, which takes an eighth of the bytes in a battle.
 */

/**
 * @typedef {object} S_LoginRes
 * @property {boolean} success
 * @property {string} message
 * @property {ErrorCode} code
 */

/**
 * Lists the account's characters, oldest first.
 * @typedef {Record<string, never>} C_CharacterListReq
 */

/**
 * @typedef {object} S_CharacterList
 * @property {Character[]} characters
 */

/**
 * @typedef {object} Character
 * @property {number} characterId Permanent, and never reused.
 * @property {string} name
 * @property {string} zone Where it was last saved.
 * @property {Record<string, string>} custom Those keys of its state that the world's `custom.public_state` names, as last saved.
 */

/**
 * Creates a character without entering the game.
 * @typedef {object} C_CharacterCreateReq
 * @property {string} characterName 3 to 20 letters and digits of one script; 2 do in Chinese, Japanese and Korean. It must not
 * look like another character's name, whatever the letter case.
 */

/**
 * As C_CharacterCreateReq, with the player's choices, such as a class and a face.
 * @typedef {object} C_CharacterDesignReq
 * @property {string} characterName
 * @property {Uint8Array} payload Up to 4 KiB, in a form of the game's own. Its rules read it, and may refuse.
 */

/**
 * @typedef {object} S_CharacterCreated
 * @property {Character} [character]
 */

/**
 * Deletes a character and all that it owns. A connection that is playing it is closed.
 * @typedef {object} C_CharacterDeleteReq
 * @property {string} characterName
 */

/**
 * Enters the world. S_ZoneEntered and S_InventorySnapshot follow a successful reply.
 * An older connection that is playing the character is closed with LOGGED_IN_ELSEWHERE.
 * @typedef {object} C_EnterGameReq
 * @property {string} characterName
 * @property {boolean} create Create the character if it is new.
 * @property {boolean} resumable Asks for a resume token. The character then outlasts its connection by a grace period, unless
 * it leaves with C_LogoutReq. Without this, closing the connection logs it out.
 */

/**
 * @typedef {object} S_EnterGameRes
 * @property {boolean} success
 * @property {string} message
 * @property {number} characterId
 * @property {ErrorCode} code
 * @property {string} resumeToken For C_ResumeReq, if the request was `resumable`. Keep it as secret as a password.
 */

/**
 * The connection's place in the login queue. It comes before an S_EnterGameRes that says QUEUED,
 * and again whenever the place changes. Keep the connection alive meanwhile.
 * @typedef {object} S_LoginQueue
 * @property {number} place 1 is the next in line. At 0 it is this client's turn: send C_EnterGameReq within 30 seconds.
 * @property {number} length How many wait in all.
 */

/**
 * Goes on with a session, as the first request of a new connection, on any transport.
 * S_ZoneEntered, S_InventorySnapshot and the rest of the state follow the reply, as on entering.
 * A trade that was open is over. BUSY, ZONE_FULL and ZONE_UNAVAILABLE are worth another try.
 * @typedef {object} C_ResumeReq
 * @property {number} protocolVersion Must be 1.
 * @property {string} token The newest resume token, or the ticket of S_Redirect. Each works once.
 * @property {Uint8Array} attemptId 16 random bytes. If the reply is lost, a resume token works again with the same bytes.
 * @property {number} clientBuild As in C_LoginReq.
 * @property {boolean} packedBlows As in C_LoginReq.
 */

/**
 * @typedef {object} S_ResumeRes
 * @property {number} characterId
 * @property {string} resumeToken Replaces the resume token. Empty after a ticket, which leaves the token as it was.
 */

/**
 * Leaves the game at once, and ends the resume token. The connection closes after the reply.
 * @typedef {Record<string, never>} C_LogoutReq
 */

/**
 * In a cluster: the character's zone is on another node. It can come at any time after a successful
 * S_EnterGameRes or S_ResumeRes, and the connection then closes with REDIRECTED. Connect to `url`
 * and send C_ResumeReq with the ticket. If that fails, use the resume token at any endpoint.
 * @typedef {object} S_Redirect
 * @property {string} url For the transport in use, such as `wss://eu2.example.com/ws`.
 * @property {string} ticket Works once, within seconds.
 */

/**
 * In a cluster: where to resume if this node fails. Pushed on entering, and when nodes come or go.
 * @typedef {object} S_Endpoints
 * @property {string[]} urls For the transport in use.
 */

/**
 * The speaker hears it too, except for a whisper.
 * @typedef {object} C_ChatReq
 * @property {ChatChannel} channel
 * @property {string} text 1 to 500 characters, with none that controls the line or the direction of text.
 * @property {string} to For a whisper: the name of a character who is online.
 */

/**
 * @typedef {object} S_Chat
 * @property {ChatChannel} channel
 * @property {string} from
 * @property {string} text Written by a player: show it as text, never as markup.
 */

/**
 * Invites a character who is online. In a party, only its leader may.
 * @typedef {object} C_PartyInviteReq
 * @property {string} characterName
 */

/**
 * To decline, ignore it.
 * @typedef {object} S_PartyInvitation
 * @property {string} from
 */

/**
 * Accepts this character's invitation.
 * @typedef {object} C_PartyAcceptReq
 * @property {string} characterName
 */

/**
 * Leaves the party, as logging out does. A party of one dissolves.
 * @typedef {object} C_PartyLeaveReq
 * @property {string} characterName The leader may name another member, to remove them.
 */

/**
 * Pushed to each member when the party changes, and on entering the game.
 * @typedef {object} S_Party
 * @property {string[]} members The leader comes first. Empty for a player who is now in no party.
 */

/**
 * Reports a character, online or not, to the moderators. The server adds the chat that it saw.
 * @typedef {object} C_ReportReq
 * @property {string} characterName
 * @property {string} text What happened: 1 to 500 characters, as for chat.
 */

/**
 * Pushed on entering the game, after each transfer, on resuming, and when an operator changes the
 * zone itself. Forget every entity seen before it.
 * @typedef {object} S_ZoneEntered
 * @property {string} zone
 * @property {number} visit Never 0, and rises with each S_ZoneEntered on a connection. Inputs repeat it.
 * @property {number} tick The zone's latest tick. Each zone counts its own.
 * @property {number} tickHz
 * @property {Entity} [you] The player's own entity, which stays in view.
 * @property {number} speed The player's speed at full throttle, in units a second.
 * @property {number} viewRadius Entities appear within this distance, and disappear between it and 1.1 times it.
 * @property {Area} [bounds] Nobody walks out of this.
 * @property {number[]} wallRuns The tiles of `bounds`, row by row from the top left, as lengths of runs that alternate
 * between open and wall and start with open. Tiles after the last run are open.
 * @property {Portal[]} portals
 * @property {number} layer Which copy of the zone this is: a further layer of a full zone, or a party's instance. 0 is the first.
 * @property {boolean} pvp Players may attack each other here.
 * @property {Door[]} doors
 * @property {ArrivalCause} cause Why the player is here, if it did not come by itself.
 * @property {Area[]} fences Walls along the edges of tiles. Each has no width or no height, and nobody walks across it.
 * @property {boolean} isLevel The zone is a 3D level, and has no tiles: only the server knows where a body can stand.
 */

/**
 * A wall while it is shut. `wall_runs` leaves it out.
 * @typedef {object} Door
 * @property {string} name Doors of one name open and shut together.
 * @property {Area} [area]
 * @property {boolean} open
 * @property {number} bottom On a level, the heights between which it stands.
 * @property {number} top
 */

/**
 * Pushed to everyone in the zone when the doors of this name open or shut.
 * @typedef {object} S_DoorChanged
 * @property {string} name
 * @property {boolean} open
 */

/**
 * A rectangle.
 * @typedef {object} Area
 * @property {number} left
 * @property {number} top
 * @property {number} width
 * @property {number} height
 */

/**
 * Walking into a portal moves the player to another zone. One that the player arrives on,
 * or was refused by, works again once the player has left it.
 * @typedef {object} Portal
 * @property {string} zone The zone that it leads to.
 * @property {Area} [area] The box around its shape.
 * @property {boolean} instanced Behind it, each party has a copy of the zone to itself.
 * @property {number} bottom On a level, the heights between which it works.
 * @property {number} top
 */

/**
 * @typedef {object} Entity
 * @property {number} entityId Valid in this zone. The id of a removed entity may return, at least 10 seconds later.
 * @property {EntityKind} kind
 * @property {string} name
 * @property {Motion} [motion] Its own entity_id is left 0 here.
 * @property {number} health
 * @property {number} maxHealth
 * @property {boolean} hostile An NPC that players can fight.
 * @property {Record<string, string>} properties The game's own. An object has its `class` here.
 * @property {Status} [status] Unset while there is nothing to it. Its own entity_id is left 0 here.
 */

/**
 * What there is to draw on a player or an NPC, besides its place and its health.
 * @typedef {object} Status
 * @property {number} entityId
 * @property {Casting} [casting]
 * @property {Effect[]} effects Up to 32, the harmful ones first.
 * @property {string} mount The name of what it rides.
 * @property {number} owner The player whose pet or escort it is.
 * @property {string} faction Between two that have one, the factions say who fights whom, and `hostile` does not.
 * @property {boolean} escort It belongs to a quest, and takes no orders.
 * @property {string} team Two that have one are enemies exactly if they differ, whatever else says. A pet has its owner's.
 */

/**
 * A cast that takes time.
 * @typedef {object} Casting
 * @property {string} spell
 * @property {number} startTick
 * @property {number} endTick
 * @property {boolean} channelled It has been paid for, and takes effect again and again until `end_tick`.
 * @property {number} target 0 if it is aimed at a place.
 * @property {Footprint} [footprint] Where it will take effect, if it has an area.
 * @property {boolean} harmful
 */

/**
 * The ground that a spell covers: a circle, or with `angle` a cone, or with `width` a line.
 * @typedef {object} Footprint
 * @property {number} x The circle's centre, or where the cone or the line begins.
 * @property {number} y
 * @property {number} reach The radius, or the line's length.
 * @property {number} heading
 * @property {number} angle From one edge to the other, in radians.
 * @property {number} width
 * @property {number} around If not 0, the circle moves with this entity.
 * @property {number} z The height of that point.
 */

/**
 * @typedef {object} Effect
 * @property {string} name Its spell's, or one that the game's rules chose.
 * @property {EffectKind} kind
 * @property {boolean} harmful
 * @property {number} stacks
 * @property {number} endTick
 * @property {number} amount What a shield can still take.
 */

/**
 * @typedef {object} PropertyChange
 * @property {number} entityId
 * @property {Record<string, string>} values An empty value removes its key.
 * @property {boolean} whole These are all that it has: forget any other.
 */

/**
 * A path that holds until it is replaced. The position at tick T, which may have a fraction:
 *
 * t     = (T - start_tick) / tick_hz, at least 0, and at most `duration` unless that is 0
 * a     = turn_rate * t / 2
 * chord = speed * t, times sin(a) / a unless a is 0
 * (x + chord * cos(heading + a), y + chord * sin(heading + a), z + climb * t)
 * @typedef {object} Motion
 * @property {number} entityId
 * @property {number} startTick
 * @property {number} x
 * @property {number} y
 * @property {number} heading
 * @property {number} speed Units a second. 0 is standing.
 * @property {number} turnRate Radians a second. 0 is a line, and anything else an arc.
 * @property {number} duration Seconds until it stops by itself. 0 is never.
 * @property {number} z The height at `start_tick`, and its rise in a second. Both are 0 unless the zone is a level.
 * @property {number} climb
 */

/**
 * @typedef {object} Health
 * @property {number} entityId
 * @property {number} health
 * @property {number} maxHealth
 */

/**
 * Hits of one kind on entities in view. Each stands for an S_Notice of the kind HIT, and takes its
 * amount from the target's health, down to 0 at most. If the player is its source or its target,
 * that notice has already come, so do not show it again.
 * @typedef {object} Blows
 * @property {number[]} targetSteps In rising order: the first is an id, and each further one is what to add to the one before.
 * @property {number[]} sources
 * @property {number[]} amounts
 * @property {string} spell As in S_Notice.
 * @property {boolean} critical
 */

/**
 * What changed in the player's view. A tick with no news sends none.
 * @typedef {object} S_WorldUpdate
 * @property {number} tick
 * @property {number} inputAck The sequence of the last input that this tick includes, or 0 if that is as before.
 * An input that repeats the one before it is acknowledged with the next news.
 * @property {Entity[]} appeared Entities that came into view.
 * @property {number[]} removed Ids of entities that left the view or the zone.
 * @property {Motion[]} motions New motions of entities in view.
 * @property {number[]} turnedIds The short form of the commonest new motion. Entity turned_ids[i] keeps its speed and its
 * climb, and starts a line at this tick, from where its old motion has it then, towards turned_headings[i].
 * @property {number[]} turnedHeadings
 * @property {Health[]} healths
 * @property {PropertyChange[]} properties
 * @property {Status[]} statuses Each replaces its entity's whole status.
 * @property {Blows[]} blows Only for a client that has asked for `packed_blows`. Apply them before `healths`.
 */

/**
 * Walks in a direction from the next tick on, until another input or a wall. On a level, it slides
 * along the wall instead, and takes a link that it walks into.
 * @typedef {object} C_SteerInput
 * @property {number} sequence Rises with each input, and comes back as input_ack.
 * @property {number} visit From S_ZoneEntered. An input for an earlier visit is dropped.
 * @property {number} heading Within +-1000.
 * @property {number} throttle The share of full speed, from 0 (stop) to 1.
 * @property {number} turnRate Radians a second, within +-20.
 */

/**
 * Walks in a line to a point, and stops there or at the first wall.
 * @typedef {object} C_MoveToInput
 * @property {number} sequence As in C_SteerInput.
 * @property {number} visit As in C_SteerInput.
 * @property {number} x Within +-1,000,000, as is y.
 * @property {number} y
 */

/**
 * A portal did not work. The player stands where they entered it.
 * @typedef {object} S_TransferRefused
 * @property {string} zone The zone that the portal leads to.
 * @property {ErrorCode} code ZONE_FULL, ZONE_UNAVAILABLE or BUSY, or the code of a veto.
 * @property {string} message
 */

/**
 * Over QUIC with datagrams, this replaces `motions` and the turns of S_WorldUpdate. Each datagram is
 * one frame, and usable alone. A motion is repeated until a datagram with it is acknowledged.
 *
 * Keep the motion with the latest start_tick for each entity id, also for an id that is not in
 * view: its appearance may still be on the way, with an older motion.
 * @typedef {object} S_MotionUpdate
 * @property {number} visit Ignore the datagram, and do not acknowledge it, unless this is the present visit.
 * @property {number} sequence Numbers the datagrams of a visit from 1.
 * @property {number} tick
 * @property {number} inputAck The sequence of the last input that this tick includes.
 * @property {Motion[]} motions
 */

/**
 * Acknowledges S_MotionUpdate, in a datagram. Inputs may go in datagrams too: repeat the latest
 * until input_ack reaches it. The server drops one whose sequence is not newer than the last.
 * @typedef {object} C_MotionAckInput
 * @property {number} visit
 * @property {number} sequence The newest datagram that has arrived.
 * @property {number} earlier Bit n is set if the datagram `sequence - 1 - n` has arrived too.
 */

/**
 * Lets the server measure the client's lag, by which it judges range and aim. Send it with the
 * token 0 after each S_ZoneEntered, and with the token of each S_LagProbe as soon as that comes.
 * @typedef {object} C_LagEchoInput
 * @property {number} token
 */

/**
 * Comes only to a client that has sent C_LagEchoInput, and only where there can be a fight.
 * @typedef {object} S_LagProbe
 * @property {number} token
 */

/**
 * What a client sends, by name.
 * @typedef {object} ClientMessages
 * @property {C_PingReq} C_PingReq
 * @property {C_ContactReq} C_ContactReq
 * @property {C_ContactListReq} C_ContactListReq
 * @property {C_CatalogReq} C_CatalogReq
 * @property {C_ContainerOpenReq} C_ContainerOpenReq
 * @property {C_TakeReq} C_TakeReq
 * @property {C_TakeAllReq} C_TakeAllReq
 * @property {C_DropReq} C_DropReq
 * @property {C_VendorOpenReq} C_VendorOpenReq
 * @property {C_BuyReq} C_BuyReq
 * @property {C_BuyBackReq} C_BuyBackReq
 * @property {C_SellReq} C_SellReq
 * @property {C_RepairReq} C_RepairReq
 * @property {C_CraftReq} C_CraftReq
 * @property {C_UpgradeReq} C_UpgradeReq
 * @property {C_TradeOpenReq} C_TradeOpenReq
 * @property {C_TradeOfferReq} C_TradeOfferReq
 * @property {C_TradeLockReq} C_TradeLockReq
 * @property {C_TradeConfirmReq} C_TradeConfirmReq
 * @property {C_TradeCancelReq} C_TradeCancelReq
 * @property {C_GuildCreateReq} C_GuildCreateReq
 * @property {C_GuildInviteReq} C_GuildInviteReq
 * @property {C_GuildAcceptReq} C_GuildAcceptReq
 * @property {C_GuildLeaveReq} C_GuildLeaveReq
 * @property {C_GuildRemoveReq} C_GuildRemoveReq
 * @property {C_GuildPromoteReq} C_GuildPromoteReq
 * @property {C_GuildConfigureReq} C_GuildConfigureReq
 * @property {C_GuildMessageReq} C_GuildMessageReq
 * @property {C_GuildReq} C_GuildReq
 * @property {C_GuildVaultReq} C_GuildVaultReq
 * @property {C_GuildDepositReq} C_GuildDepositReq
 * @property {C_GuildWithdrawReq} C_GuildWithdrawReq
 * @property {C_InventorySnapshotReq} C_InventorySnapshotReq
 * @property {C_InventoryMoveReq} C_InventoryMoveReq
 * @property {C_InventoryUseReq} C_InventoryUseReq
 * @property {C_BankOpenReq} C_BankOpenReq
 * @property {C_EquipReq} C_EquipReq
 * @property {C_UnequipReq} C_UnequipReq
 * @property {C_DestroyReq} C_DestroyReq
 * @property {C_LeaderboardReq} C_LeaderboardReq
 * @property {C_MailSendReq} C_MailSendReq
 * @property {C_MailListReq} C_MailListReq
 * @property {C_MailTakeReq} C_MailTakeReq
 * @property {C_MailReturnReq} C_MailReturnReq
 * @property {C_MarketSellReq} C_MarketSellReq
 * @property {C_MarketSearchReq} C_MarketSearchReq
 * @property {C_MarketBuyReq} C_MarketBuyReq
 * @property {C_MarketCancelReq} C_MarketCancelReq
 * @property {C_MarketBidReq} C_MarketBidReq
 * @property {C_MarketOrderReq} C_MarketOrderReq
 * @property {C_MarketOrdersReq} C_MarketOrdersReq
 * @property {C_MarketFillReq} C_MarketFillReq
 * @property {C_MarketHistoryReq} C_MarketHistoryReq
 * @property {C_ActReq} C_ActReq
 * @property {C_PetReq} C_PetReq
 * @property {C_DismountReq} C_DismountReq
 * @property {C_RespawnReq} C_RespawnReq
 * @property {C_CharacterSheetReq} C_CharacterSheetReq
 * @property {C_TalkReq} C_TalkReq
 * @property {C_AnswerReq} C_AnswerReq
 * @property {C_QuestOffersReq} C_QuestOffersReq
 * @property {C_QuestChooseReq} C_QuestChooseReq
 * @property {C_LanguageReq} C_LanguageReq
 * @property {C_QuestStartReq} C_QuestStartReq
 * @property {C_QuestAbandonReq} C_QuestAbandonReq
 * @property {C_ReelPlayedReq} C_ReelPlayedReq
 * @property {C_CustomReq} C_CustomReq
 * @property {C_UseObjectReq} C_UseObjectReq
 * @property {C_LoginReq} C_LoginReq
 * @property {C_CharacterListReq} C_CharacterListReq
 * @property {C_CharacterCreateReq} C_CharacterCreateReq
 * @property {C_CharacterDesignReq} C_CharacterDesignReq
 * @property {C_CharacterDeleteReq} C_CharacterDeleteReq
 * @property {C_EnterGameReq} C_EnterGameReq
 * @property {C_ResumeReq} C_ResumeReq
 * @property {C_LogoutReq} C_LogoutReq
 * @property {C_ChatReq} C_ChatReq
 * @property {C_PartyInviteReq} C_PartyInviteReq
 * @property {C_PartyAcceptReq} C_PartyAcceptReq
 * @property {C_PartyLeaveReq} C_PartyLeaveReq
 * @property {C_ReportReq} C_ReportReq
 * @property {C_SteerInput} C_SteerInput
 * @property {C_MoveToInput} C_MoveToInput
 * @property {C_MotionAckInput} C_MotionAckInput
 * @property {C_LagEchoInput} C_LagEchoInput
 */

/**
 * What the server sends, by name.
 * @typedef {object} ServerMessages
 * @property {S_Error} S_Error
 * @property {S_Done} S_Done
 * @property {S_PingRes} S_PingRes
 * @property {S_ContactList} S_ContactList
 * @property {S_ContactsChanged} S_ContactsChanged
 * @property {S_Presence} S_Presence
 * @property {S_Catalog} S_Catalog
 * @property {S_CatalogChanged} S_CatalogChanged
 * @property {S_Container} S_Container
 * @property {S_Vendor} S_Vendor
 * @property {S_Trade} S_Trade
 * @property {S_TradeConfirmRes} S_TradeConfirmRes
 * @property {S_Guild} S_Guild
 * @property {S_GuildChanged} S_GuildChanged
 * @property {S_GuildVault} S_GuildVault
 * @property {S_InventorySnapshot} S_InventorySnapshot
 * @property {S_InventoryOperationResult} S_InventoryOperationResult
 * @property {S_Bank} S_Bank
 * @property {S_Leaderboard} S_Leaderboard
 * @property {S_MailList} S_MailList
 * @property {S_MailNotice} S_MailNotice
 * @property {S_MarketListings} S_MarketListings
 * @property {S_MarketOrders} S_MarketOrders
 * @property {S_MarketHistory} S_MarketHistory
 * @property {S_CastInterrupted} S_CastInterrupted
 * @property {S_Projectile} S_Projectile
 * @property {S_SpellLanded} S_SpellLanded
 * @property {S_ActionEnded} S_ActionEnded
 * @property {S_Notice} S_Notice
 * @property {S_CharacterSheet} S_CharacterSheet
 * @property {S_Talk} S_Talk
 * @property {S_QuestOffers} S_QuestOffers
 * @property {S_Language} S_Language
 * @property {S_Quest} S_Quest
 * @property {S_QuestText} S_QuestText
 * @property {S_Custom} S_Custom
 * @property {S_LoginRes} S_LoginRes
 * @property {S_CharacterList} S_CharacterList
 * @property {S_CharacterCreated} S_CharacterCreated
 * @property {S_EnterGameRes} S_EnterGameRes
 * @property {S_LoginQueue} S_LoginQueue
 * @property {S_ResumeRes} S_ResumeRes
 * @property {S_Redirect} S_Redirect
 * @property {S_Endpoints} S_Endpoints
 * @property {S_Chat} S_Chat
 * @property {S_PartyInvitation} S_PartyInvitation
 * @property {S_Party} S_Party
 * @property {S_ZoneEntered} S_ZoneEntered
 * @property {S_DoorChanged} S_DoorChanged
 * @property {S_WorldUpdate} S_WorldUpdate
 * @property {S_TransferRefused} S_TransferRefused
 * @property {S_MotionUpdate} S_MotionUpdate
 * @property {S_LagProbe} S_LagProbe
 */

/**
 * The reply to each request.
 * @typedef {object} Replies
 * @property {S_PingRes} C_PingReq
 * @property {S_Done} C_ContactReq
 * @property {S_ContactList} C_ContactListReq
 * @property {S_Catalog} C_CatalogReq
 * @property {S_Container} C_ContainerOpenReq
 * @property {S_InventoryOperationResult} C_TakeReq
 * @property {S_InventoryOperationResult} C_TakeAllReq
 * @property {S_InventoryOperationResult} C_DropReq
 * @property {S_Vendor} C_VendorOpenReq
 * @property {S_InventoryOperationResult} C_BuyReq
 * @property {S_InventoryOperationResult} C_BuyBackReq
 * @property {S_InventoryOperationResult} C_SellReq
 * @property {S_InventoryOperationResult} C_RepairReq
 * @property {S_InventoryOperationResult} C_CraftReq
 * @property {S_InventoryOperationResult} C_UpgradeReq
 * @property {S_Trade} C_TradeOpenReq
 * @property {S_Trade} C_TradeOfferReq
 * @property {S_Trade} C_TradeLockReq
 * @property {S_TradeConfirmRes} C_TradeConfirmReq
 * @property {S_Trade} C_TradeCancelReq
 * @property {S_InventoryOperationResult} C_GuildCreateReq
 * @property {S_Done} C_GuildInviteReq
 * @property {S_Done} C_GuildAcceptReq
 * @property {S_Done} C_GuildLeaveReq
 * @property {S_Done} C_GuildRemoveReq
 * @property {S_Done} C_GuildPromoteReq
 * @property {S_Done} C_GuildConfigureReq
 * @property {S_Done} C_GuildMessageReq
 * @property {S_Guild} C_GuildReq
 * @property {S_GuildVault} C_GuildVaultReq
 * @property {S_InventoryOperationResult} C_GuildDepositReq
 * @property {S_InventoryOperationResult} C_GuildWithdrawReq
 * @property {S_InventorySnapshot} C_InventorySnapshotReq
 * @property {S_InventoryOperationResult} C_InventoryMoveReq
 * @property {S_InventoryOperationResult} C_InventoryUseReq
 * @property {S_Bank} C_BankOpenReq
 * @property {S_InventoryOperationResult} C_EquipReq
 * @property {S_InventoryOperationResult} C_UnequipReq
 * @property {S_InventoryOperationResult} C_DestroyReq
 * @property {S_Leaderboard} C_LeaderboardReq
 * @property {S_InventoryOperationResult} C_MailSendReq
 * @property {S_MailList} C_MailListReq
 * @property {S_InventoryOperationResult} C_MailTakeReq
 * @property {S_Done} C_MailReturnReq
 * @property {S_InventoryOperationResult} C_MarketSellReq
 * @property {S_MarketListings} C_MarketSearchReq
 * @property {S_InventoryOperationResult} C_MarketBuyReq
 * @property {S_InventoryOperationResult} C_MarketCancelReq
 * @property {S_InventoryOperationResult} C_MarketBidReq
 * @property {S_InventoryOperationResult} C_MarketOrderReq
 * @property {S_MarketOrders} C_MarketOrdersReq
 * @property {S_InventoryOperationResult} C_MarketFillReq
 * @property {S_MarketHistory} C_MarketHistoryReq
 * @property {S_Done} C_ActReq
 * @property {S_Done} C_PetReq
 * @property {S_Done} C_DismountReq
 * @property {S_Done} C_RespawnReq
 * @property {S_CharacterSheet} C_CharacterSheetReq
 * @property {S_Talk} C_TalkReq
 * @property {S_Talk} C_AnswerReq
 * @property {S_QuestOffers} C_QuestOffersReq
 * @property {S_Done} C_QuestChooseReq
 * @property {S_Language} C_LanguageReq
 * @property {S_Done} C_QuestStartReq
 * @property {S_Done} C_QuestAbandonReq
 * @property {S_Done} C_ReelPlayedReq
 * @property {S_Custom} C_CustomReq
 * @property {S_Done} C_UseObjectReq
 * @property {S_LoginRes} C_LoginReq
 * @property {S_CharacterList} C_CharacterListReq
 * @property {S_CharacterCreated} C_CharacterCreateReq
 * @property {S_CharacterCreated} C_CharacterDesignReq
 * @property {S_Done} C_CharacterDeleteReq
 * @property {S_EnterGameRes} C_EnterGameReq
 * @property {S_ResumeRes} C_ResumeReq
 * @property {S_Done} C_LogoutReq
 * @property {S_Done} C_ChatReq
 * @property {S_Done} C_PartyInviteReq
 * @property {S_Done} C_PartyAcceptReq
 * @property {S_Done} C_PartyLeaveReq
 * @property {S_Done} C_ReportReq
 */

/**
 * The reply to each item operation.
 * @typedef {object} Operations
 * @property {S_InventoryOperationResult} C_TakeReq
 * @property {S_InventoryOperationResult} C_TakeAllReq
 * @property {S_InventoryOperationResult} C_DropReq
 * @property {S_InventoryOperationResult} C_BuyReq
 * @property {S_InventoryOperationResult} C_BuyBackReq
 * @property {S_InventoryOperationResult} C_SellReq
 * @property {S_InventoryOperationResult} C_RepairReq
 * @property {S_InventoryOperationResult} C_CraftReq
 * @property {S_InventoryOperationResult} C_UpgradeReq
 * @property {S_TradeConfirmRes} C_TradeConfirmReq
 * @property {S_InventoryOperationResult} C_GuildCreateReq
 * @property {S_InventoryOperationResult} C_GuildDepositReq
 * @property {S_InventoryOperationResult} C_GuildWithdrawReq
 * @property {S_InventoryOperationResult} C_InventoryMoveReq
 * @property {S_InventoryOperationResult} C_InventoryUseReq
 * @property {S_InventoryOperationResult} C_EquipReq
 * @property {S_InventoryOperationResult} C_UnequipReq
 * @property {S_InventoryOperationResult} C_DestroyReq
 * @property {S_InventoryOperationResult} C_MailSendReq
 * @property {S_InventoryOperationResult} C_MailTakeReq
 * @property {S_InventoryOperationResult} C_MarketSellReq
 * @property {S_InventoryOperationResult} C_MarketBuyReq
 * @property {S_InventoryOperationResult} C_MarketCancelReq
 * @property {S_InventoryOperationResult} C_MarketBidReq
 * @property {S_InventoryOperationResult} C_MarketOrderReq
 * @property {S_InventoryOperationResult} C_MarketFillReq
 */

export {};
