-- The types of Zoneline's Luau API, for an editor. docs/script-reference.md says what each does.

export type Position = { x: number, y: number, z: number }
export type Custom = { [string]: string }
export type Counts = { [number]: number }
-- A table goes as JSON.
export type Body = any
export type Text = string | number | boolean | nil
export type Task = number
export type Verdict = { ok: boolean, duplicate: boolean, code: string?, message: string? }
export type Worn = { template: number, durability: number, upgrade_level: number, stats: { [string]: number } }
export type Carried = { id: string, template: number, quantity: number, is_worn: boolean, text: Custom }
export type Item = {
	name: string,
	max_stack: number,
	value: number,
	slot: string?,
	kind: string,
	rarity: string,
	required_level: number,
	custom: Custom,
}
export type Hit = {
	attacker: Entity,
	target: Entity,
	power: number,
	armour: number,
	damage_type: string?,
	resistance: number,
	critical: boolean,
	damage: number,
}
export type QuestStep = { count: number, numbers: { number }, texts: { string }, event_name: string?, event: any }

export type Stored = {
	id: string,
	template: number,
	quantity: number,
	durability: number,
	upgrade_level: number,
	stats: { [string]: number },
	text: Custom,
}
export type Chest = { items: { Stored }, money: number }
export type Placing = { place: number, character_id: number, name: string, score: number }
export type Guild = { guild_id: number, name: string }

export type Plan = {
	reason: string,
	take: Counts?,
	give: Counts?,
	charge: number?,
	pay: number?,
	once: string?,
	records: { { key: string, value: string, revision: number } }?,
	state: { [string]: string }?,
	text: { [string]: string }?,
	inscribe: { [string]: { [string]: string } }?,
	partner: Entity?,
	send: Counts?,
	receive: Counts?,
	send_money: number?,
	receive_money: number?,
	or_mail: string?,
	chest: string?,
	slots: number?,
	store: { [string]: number }?,
	fetch: { [string]: number }?,
	store_money: number?,
	fetch_money: number?,
	pay_guild: { [number]: number }?,
	scores: { [string]: number }?,
	events: { [string]: any }?,
}

export type Mail = {
	to: (string | number)?,
	to_all: boolean?,
	once: string,
	from: string?,
	subject: string?,
	text: string?,
	give: Counts?,
	pay: number?,
}

export type Commit = {
	reason: string,
	once: string,
	records: { { key: string, value: string, revision: number } }?,
	scores: { [string]: { [number]: number } }?,
	mail: Letter?,
}

-- A Mail that needs no key of its own.
export type Letter = {
	to: (string | number)?,
	to_all: boolean?,
	once: string?,
	from: string?,
	subject: string?,
	text: string?,
	give: Counts?,
	pay: number?,
}

export type Entity = {
	id: number,
	exists: boolean,
	name: string,
	kind: string,
	position: Position,
	health: number,
	max_health: number,
	mana: number,
	target: Entity?,
	ai_state: string?,
	team: string?,
	class: string?,
	custom: Custom,
	character_id: number?,
	level: number?,
	money: number?,
	casting: string?,
	is_fighting: boolean,
	faction: string?,
	pet: Entity?,
	owner: Entity?,
	mount: string?,
	guild: string?,
	guild_id: number?,
	guild_rank: number?,

	stacks: (self: Entity, name: string) -> number,
	threats: (self: Entity) -> { { foe: Entity, amount: number } },
	items: (self: Entity) -> { Carried },
	quest_runs: (self: Entity, quest: string) -> number,
	has_chosen: (self: Entity, quest: string, option: string) -> boolean,
	stat: (self: Entity, name: string) -> number,
	has_buff: (self: Entity, name: string) -> boolean,
	get_property: (self: Entity, key: string) -> string?,
	can_see: (self: Entity, other: Entity) -> boolean,
	can_reach: (self: Entity, other: Entity) -> boolean,
	is_enemy: (self: Entity, other: Entity) -> boolean,
	nearby: (self: Entity, radius: number) -> { Entity },
	count: (self: Entity, template: number) -> number,
	get_state: (self: Entity, key: string) -> string?,
	party: (self: Entity) -> { Entity },
	equipment: (self: Entity) -> { [string]: Worn },
	quest: (self: Entity, name: string) -> ("not_started" | "active" | "finished", number?, number?),

	say: (self: Entity, text: Text) -> (),
	hurt: (self: Entity, amount: number, by: Entity?) -> (),
	heal: (self: Entity, amount: number) -> (),
	revive: (self: Entity) -> (),
	teleport: (self: Entity, x: number | Position, y: number?, z: number?) -> (),
	despawn: (self: Entity) -> (),
	buff: (self: Entity, name: string, stats: { [string]: number }, seconds: number) -> (),
	set_team: (self: Entity, team: string?) -> (),
	set_target: (self: Entity, target: Entity?) -> (),
	set_ai_state: (self: Entity, state: string) -> (),
	set_property: (self: Entity, key: string, value: Text) -> (),
	set_state: (self: Entity, key: string, value: Text) -> (),
	tell: (self: Entity, text: Text) -> (),
	teach: (self: Entity, spell: string) -> (),
	give_experience: (self: Entity, amount: number) -> (),
	transfer: (self: Entity, zone: string, x: (number | Position)?, y: number?, z: number?) -> (),
	send: (self: Entity, kind: string, body: Body) -> (),
	apply_spell: (self: Entity, spell: string, by: Entity?) -> (),
	interrupt: (self: Entity) -> (),
	add_threat: (self: Entity, foe: Entity, amount: number) -> (),
	set_faction: (self: Entity, faction: string?) -> (),
	set_pet: (self: Entity, npc: string?) -> (),
	exchange: (self: Entity, plan: Plan) -> Verdict,

	start_quest: (self: Entity, quest: string) -> (boolean, ...any),
	advance_quest: (self: Entity, quest: string) -> (boolean, ...any),
	stop: (self: Entity) -> (boolean, ...any),
	move_to: (self: Entity, x: number | Position, y: number?, z: number?) -> (boolean, ...any),
	follow: (self: Entity, target: Entity) -> (boolean, ...any),
	attack: (self: Entity, target: Entity) -> (boolean, ...any),
	strike: (self: Entity, target: Entity) -> (boolean, ...any),
	gather: (self: Entity, node: Entity) -> (boolean, ...any),
	orbit: (self: Entity, target: Entity, radius: number) -> (boolean, ...any),
	cast: (self: Entity, spell: string, target: Entity?) -> (boolean, ...any),
	cast_at: (self: Entity, spell: string, x: number | Position, y: number?, z: number?) -> (boolean, ...any),
	use_portal: (self: Entity, zone: string) -> (boolean, ...any),
}

export type Door = { name: string, is_open: boolean, set_open: (self: Door, isOpen: boolean) -> () }

export type EventName =
	| "entered"
	| "leaving"
	| "hit"
	| "died"
	| "killed"
	| "cast"
	| "gathered"
	| "talked"
	| "used"
	| "bought"
	| "crafted"
	| "traded"
	| "reel_played"
	| "level_reached"
	| "achieved"
	| "quest_finished"
	| "opened"
	| "logged_in"
	| "logged_out"
	| "spawned"
	| "despawned"
	| "revived"
	| "region_entered"
	| "region_left"
	| "door_changed"
	| "object_used"
	| "sold"
	| "equipped"
	| "unequipped"
	| "dropped"
	| "destroyed"
	| "looted"
	| "repaired"
	| "upgraded"
	| "banked"
	| "chatted"
	| "party_changed"
	| "quest_started"
	| "quest_abandoned"
	| "published"
	| "cast_began"
	| "cast_interrupted"
	| "affected"
	| "answered"
	| "chosen"
	| "quest_failed"
	| "bought_back"
	| "mail_sent"
	| "mail_taken"
	| "mail_returned"
	| "listed"
	| "listing_bought"
	| "bid_placed"
	| "listing_cancelled"
	| "ordered"
	| "order_filled"
	| "guild_founded"
	| "guild_changed"
	| "guild_managed"
	| "deposited"
	| "withdrew"
	| "contact_changed"
	| "defeated"

-- For a handler's parameter, as in `function(event: HitEvent)`.
export type EnteredEvent = { player: Entity }
export type LeavingEvent = { player: Entity }
export type HitEvent = { attacker: Entity, target: Entity, damage: number, critical: boolean }
export type DiedEvent = { entity: Entity, killer: Entity }
export type KilledEvent = { player: Entity, npc: string }
export type CastEvent = { caster: Entity, spell: string, target: Entity }
export type GatheredEvent = { gatherer: Entity, node: Entity, template: number }
export type TalkedEvent = { player: Entity, npc: string }
export type UsedEvent = { player: Entity, template: number }
export type BoughtEvent = { player: Entity, template: number, quantity: number }
export type CraftedEvent = { player: Entity, recipe: string }
export type TradedEvent = { player: Entity }
export type ReelPlayedEvent = { player: Entity, reel: number }
export type LevelReachedEvent = { player: Entity, level: number }
export type AchievedEvent = { player: Entity, achievement: string }
export type QuestFinishedEvent = { player: Entity, quest: string }
export type OpenedEvent = {}
export type LoggedInEvent = { player: Entity }
export type LoggedOutEvent = { player: Entity }
export type SpawnedEvent = { npc: Entity }
export type DespawnedEvent = { npc: Entity }
export type RevivedEvent = { player: Entity }
export type RegionEnteredEvent = { entity: Entity, region: string }
export type RegionLeftEvent = { entity: Entity, region: string }
export type DoorChangedEvent = { door: string, open: boolean }
export type ObjectUsedEvent = { player: Entity, object: Entity }
export type SoldEvent = { player: Entity, template: number, quantity: number }
export type EquippedEvent = { player: Entity, template: number }
export type UnequippedEvent = { player: Entity, template: number }
export type DroppedEvent = { player: Entity, template: number, quantity: number }
export type DestroyedEvent = { player: Entity, template: number, quantity: number }
export type LootedEvent = { player: Entity, container: Entity, template: number, quantity: number }
export type RepairedEvent = { player: Entity, template: number }
export type UpgradedEvent = { player: Entity, template: number, succeeded: boolean }
export type BankedEvent = { player: Entity, template: number }
export type ChattedEvent = { player: Entity, channel: string, text: string }
export type PartyChangedEvent = { player: Entity }
export type QuestStartedEvent = { player: Entity, quest: string }
export type QuestAbandonedEvent = { player: Entity, quest: string }
export type PublishedEvent = { topic: string, body: string }
export type CastBeganEvent = { caster: Entity, spell: string, target: Entity }
export type CastInterruptedEvent = { caster: Entity, spell: string }
export type AffectedEvent = { caster: Entity, spell: string, target: Entity }
export type AnsweredEvent = { player: Entity, npc: Entity, answer: string }
export type ChosenEvent = { player: Entity, quest: string, option: string }
export type QuestFailedEvent = { player: Entity, quest: string }
export type BoughtBackEvent = { player: Entity, template: number, quantity: number }
export type MailSentEvent = { player: Entity, to: string, templates: { number }, money: number }
export type MailTakenEvent = { player: Entity, letter: number }
export type MailReturnedEvent = { player: Entity, letter: number }
export type ListedEvent = { player: Entity, template: number, quantity: number, price: number }
export type ListingBoughtEvent = { player: Entity, template: number, quantity: number, price: number }
export type BidPlacedEvent = { player: Entity, listing: number, amount: number }
export type ListingCancelledEvent = { player: Entity, listing: number }
export type OrderedEvent = { player: Entity, template: number, quantity: number, unit_price: number }
export type OrderFilledEvent = { player: Entity, template: number, quantity: number, unit_price: number }
export type GuildFoundedEvent = { player: Entity, guild: string }
export type GuildChangedEvent = { player: Entity }
export type GuildManagedEvent = { player: Entity, action: string, name: string }
export type DepositedEvent = { player: Entity, template: number, quantity: number, money: number }
export type WithdrewEvent = { player: Entity, template: number, quantity: number, money: number }
export type ContactChangedEvent = { player: Entity, name: string, standing: string }
export type DefeatedEvent = { npc: Entity, earner: Entity }

export type VetoName =
	| "move"
	| "portal"
	| "attack"
	| "cast"
	| "gather"
	| "use"
	| "equip"
	| "unequip"
	| "buy"
	| "sell"
	| "craft"
	| "drop"
	| "destroy"
	| "repair"
	| "upgrade"
	| "bank"
	| "loot"
	| "trade"
	| "chat"
	| "invite"
	| "talk"
	| "quest"
	| "use_object"
	| "respawn"
	| "finish_cast"
	| "affect"
	| "answer"
	| "choose"
	| "send_mail"
	| "take_mail"
	| "return_mail"
	| "list"
	| "buy_listing"
	| "bid"
	| "cancel_listing"
	| "order"
	| "fill_order"
	| "found_guild"
	| "join_guild"
	| "leave_guild"
	| "manage_guild"
	| "deposit"
	| "withdraw"
	| "befriend"

-- For a veto's second parameter.
export type MoveDetails = { x: number, y: number }
export type PortalDetails = { zone: string }
export type AttackDetails = { target: Entity }
export type CastDetails = { spell: string, target: Entity }
export type GatherDetails = { node: Entity }
export type UseDetails = { template: number }
export type EquipDetails = { template: number }
export type UnequipDetails = { template: number }
export type BuyDetails = { template: number, quantity: number }
export type SellDetails = { template: number, quantity: number }
export type CraftDetails = { recipe: string }
export type DropDetails = { template: number, quantity: number }
export type DestroyDetails = { template: number, quantity: number }
export type RepairDetails = { template: number }
export type UpgradeDetails = { template: number }
export type BankDetails = { template: number }
export type LootDetails = { container: Entity }
export type TradeDetails = { partner: Entity, templates: { number } }
export type ChatDetails = { channel: string, text: string, to: string }
export type InviteDetails = { name: string }
export type TalkDetails = { npc: Entity }
export type QuestDetails = { quest: string }
export type UseObjectDetails = { object: Entity }
export type RespawnDetails = {}
export type FinishCastDetails = { spell: string, target: Entity }
export type AffectDetails = { spell: string, target: Entity }
export type AnswerDetails = { npc: Entity, answer: string }
export type ChooseDetails = { quest: string, option: string }
export type SendMailDetails = { to: string, templates: { number }, money: number, price: number }
export type TakeMailDetails = { letter: number, price: number }
export type ReturnMailDetails = { letter: number }
export type ListDetails = { template: number, quantity: number, price: number }
export type BuyListingDetails = { listing: number, price: number }
export type BidDetails = { listing: number, amount: number }
export type CancelListingDetails = { listing: number }
export type OrderDetails = { template: number, quantity: number, unit_price: number }
export type FillOrderDetails = { template: number, quantity: number, unit_price: number }
export type FoundGuildDetails = { guild: string }
export type JoinGuildDetails = { guild: string }
export type LeaveGuildDetails = {}
export type ManageGuildDetails = { action: string, name: string }
export type DepositDetails = { template: number, quantity: number, money: number }
export type WithdrawDetails = { quantity: number, money: number }
export type BefriendDetails = { name: string }

declare zone: {
	name: string,
	layer: number,
	key: string?,
	time: number,
	utc: number,
	state: any,

	on: (event: EventName, handler: (event: any) -> ()) -> (),
	allow: (what: VetoName, veto: (actor: Entity, details: any) -> ...any) -> (),
	on_message: (kind: string, handler: (player: Entity, body: string) -> ...Body) -> (),
	subscribe: (topic: string, handler: (body: string) -> ()) -> (),
	damage: (formula: (hit: Hit) -> ...number) -> (),
	behaviour: (name: string, think: (npc: Entity, target: Entity?) -> ...boolean) -> (),
	item_effect: (effectType: number, handler: (player: Entity, value: number) -> ()) -> (),
	quest_command: (pattern: string, isDone: (player: Entity, step: QuestStep) -> ...boolean) -> (),

	players: () -> { Entity },
	named: (name: string) -> { Entity },
	objects: (class: string) -> { Entity },
	within: (radius: number, x: number | Position, y: number?, z: number?) -> { Entity },
	in_region: (name: string) -> { Entity },
	entity: (id: number) -> Entity?,
	place: (name: string) -> Position?,
	can_stand: (x: number | Position, y: number?, z: number?) -> boolean,
	door: (name: string) -> Door?,
	item: (template: number) -> Item?,
	translate: (text: string, player: Entity) -> string,
	npc_custom: (npc: string) -> Custom?,
	spell_custom: (spell: string) -> Custom?,

	spawn: (npc: string, x: number | Position, y: number?, z: number?) -> Entity,
	set_spawner: (name: string, isOn: boolean) -> (),
	drop_loot: (table: string, owner: Entity?, x: number | Position, y: number?, z: number?) -> Entity?,
	place_chest: (table: string, name: string, x: number | Position, y: number?, z: number?) -> Entity,
	send_to_instance: (players: { Entity }, zone: string, x: (number | Position)?, y: number?, z: number?) -> (),
	join_instance: (players: { Entity }, zone: string, key: string, x: (number | Position)?, y: number?, z: number?) -> (),
	set_tax: (guildId: number?, percent: number?) -> (),
	announce: (text: Text) -> (),
	announce_to_world: (text: Text) -> (),
	publish: (topic: string, body: Body) -> (),

	mail: (mail: Mail) -> Verdict,
	commit: (commit: Commit) -> Verdict,
	character: (idOrName: number | string) -> { character_id: number, name: string }?,
	guild: (idOrName: number | string) -> Guild?,
	chest: (name: string) -> Chest,
	leaderboard: (board: string, periodsAgo: number?, around: number?) -> { Placing },
}

declare task: {
	wait: (seconds: number?) -> number,
	spawn: <A...>(body: (A...) -> ...any, A...) -> Task,
	delay: <A...>(seconds: number, body: (A...) -> ...any, A...) -> Task,
	schedule: (cron: string, body: () -> ()) -> Task,
	cancel: (task: Task?) -> (),
}

declare records: {
	get: (key: string) -> (string?, number),
	set: (key: string, value: Text, revision: number) -> Verdict,
}

declare json: {
	encode: (value: any) -> string,
	decode: (text: string) -> any,
}

declare function refuse(message: string?): never

-- Only in scripts/server.

export type NewCharacter = {
	name: string,
	items: Counts,
	money: number,
	zone: string,
	position: { x: number, y: number, z: number? }?,
	stats: { [string]: number },
	spells: { string },
	state: { [string]: string },
}

declare server: {
	utc: number,
	state: any,
	allow_name: (veto: (name: string) -> ...any) -> (),
	on_create_character: (hook: (character: NewCharacter, payload: string) -> ()) -> (),
	on_call: (name: string, command: (argument: string) -> ...Body) -> (),
	mail: (mail: Mail) -> Verdict,
	commit: (commit: Commit) -> Verdict,
	publish: (topic: string, body: Body) -> (),
}

-- Only in tests.

export type TestPlayer = {
	name: string,
	send: (self: TestPlayer, kind: string, body: Body) -> (string?, ...any),
	request: (self: TestPlayer, type: string, body: Body) -> (any, ...any),
	pushes: (self: TestPlayer) -> { { type: string, body: any } },
	relog: (self: TestPlayer) -> (),
	log_out: (self: TestPlayer) -> (),
	log_in: (self: TestPlayer) -> (),
	grant: (self: TestPlayer, goods: { give: Counts?, pay: number? }) -> (boolean?, ...any),
	go_to_layer: (self: TestPlayer, zone: string, layer: number, x: (number | Position)?, y: number?, z: number?) -> (),
	go: (self: TestPlayer, zone: string, x: (number | Position)?, y: number?, z: number?) -> (),
	look: <R...>(self: TestPlayer, look: (me: Entity) -> R...) -> R...,
	play_quest: (self: TestPlayer, quest: string) -> (),
	walk_to: (self: TestPlayer, x: number | Position, y: number?, z: number?) -> (),
	use: (self: TestPlayer, name: string) -> (any, ...any),
	defeat: (self: TestPlayer, name: string) -> (),
}

declare world: {
	utc: number,
	restart: (secondsDown: number?) -> (),
	record: (key: string) -> (string?, number),
	fail_commits: (count: number, code: "BUSY" | "OUTCOME_UNKNOWN") -> (),
	join: (name: string, payload: Body) -> (TestPlayer, ...any),
	advance: (seconds: number) -> (),
	advance_until: (isDone: () -> any, seconds: number?) -> (),
	party: (...TestPlayer) -> (),
	call: (name: string, argument: Body) -> (string?, ...any),
	backend_events: () -> { { type: string, data: any } },
}

declare function test(name: string, body: () -> ()): ()
