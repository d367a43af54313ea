--!strict
-- The keep. In a siege, guilds break its gate and raise their banner on the dais, and whoever did
-- so last taxes the Armourer's sales. The record "keep" has all that must outlast a restart.

if zone.name ~= "keep" then
	return
end

local calendar = require("./lib/calendar")
local store = require("./lib/store")
local tuning = require("./lib/tuning")

local RECORD = "keep"

-- `breached` and `gate_of` name a siege by when it began.
type Keep = { revision: number, holder: Guild?, breached: number? }
local state: { keep: Keep?, gate: Entity?, gate_of: number?, raising: { bearer: Entity }? } =
	zone.state

local function siege()
	return calendar.phase(tuning.siege, zone.utc)
end

local function isBreached(): boolean
	return state.keep ~= nil and siege().is_on and state.keep.breached == siege().began_utc
end

local function isBarred(): boolean
	return state.keep ~= nil and siege().is_on and not isBreached()
end

local function holder(): Guild?
	return state.keep and state.keep.holder
end

local function isDefender(player: Entity): boolean
	local guild = holder()
	return guild ~= nil and guild.guild_id == player.guild_id
end

local function teamOf(guildId: number?): string?
	return if guildId then `guild {guildId}` else nil
end

local function keepOut(entity: Entity)
	if entity.kind == "player" and isBarred() and not isDefender(entity) then
		entity:teleport(assert(zone.place("camp")))
	end
end

-- One with no guild gets no team, and so neither harms nor is harmed.
local function enlist(player: Entity)
	player:set_team(if siege().is_on then teamOf(player.guild_id) else nil)
	if state.keep then
		local guild = holder()
		player:send("keep", {
			holder = guild and guild.name,
			is_siege = siege().is_on,
			is_breached = isBreached(),
			until_utc = siege().until_utc,
		})
	end
end

local function arrangeTheGate()
	local isDue = isBarred() and state.gate_of ~= siege().began_utc
	if state.gate and state.gate.exists and (isDue or not isBarred()) then
		state.gate:despawn()
	end
	if isDue then
		local guild, gate = holder(), zone.spawn("Gate", assert(zone.place("before_the_gate")))
		gate:set_team(teamOf(guild and guild.guild_id) or "keep")
		state.gate, state.gate_of = gate, siege().began_utc
		zone.announce_to_world("The keep is under siege.")
	end
	assert(zone.door("gate")):set_open(not isBarred())
end

-- Makes the layer agree with the record and the clock. It is safe to repeat.
local function arrange()
	local stored, revision = store.read(RECORD)
	local guild: Guild? = stored and stored.holder and store.insist(zone.guild, stored.holder)
	if state.keep and state.keep.revision > revision then
		return
	end
	state.keep = { revision = revision, holder = guild, breached = stored and stored.breached }
	zone.set_tax(guild and guild.guild_id, tuning.tax_percent)
	for _, entity in zone.in_region("bailey") do
		keepOut(entity)
	end
	arrangeTheGate()
	for _, player in zone.players() do
		enlist(player)
	end
end

local function dropTheBanner(entity: Entity)
	if state.raising and state.raising.bearer == entity then
		state.raising = nil
	end
end

local function isContested(bearer: Entity): boolean
	for _, other in zone.in_region("dais") do
		if other.health > 0 and bearer:is_enemy(other) then
			return true
		end
	end
	return false
end

local function raiseTheBanner(bearer: Entity)
	local raising = { bearer = bearer }
	state.raising = raising
	zone.announce(`{bearer.name} is raising the banner of {bearer.guild}.`)
	task.wait(tuning.banner_seconds)
	if state.raising ~= raising then
		return
	end
	state.raising = nil
	if not isBreached() or isContested(bearer) then
		zone.announce("The banner is torn down.")
		return
	end
	local name = bearer.guild
	store.set(RECORD, "holder", bearer.guild_id)
	arrange()
	zone.announce_to_world(`{name} has taken the keep.`)
end

zone.allow("use_object", function(player, details: UseObjectDetails)
	if details.object.class == "postern" then
		return isDefender(player), "The postern opens only to the keep's holders."
	elseif not isBreached() then
		return false, "The banner changes only in a siege, once the gate is down."
	elseif player.guild_id == nil or isDefender(player) then
		return false, "Only another guild can take the keep."
	elseif not table.find(zone.in_region("dais"), player) then
		return false, "Stand on the dais."
	end
	return state.raising == nil, "A banner is being raised already."
end)

zone.on("object_used", function(event: ObjectUsedEvent)
	if event.object.class == "postern" then
		event.player:teleport(assert(zone.place("courtyard")))
	else
		raiseTheBanner(event.player)
	end
end)

zone.on("died", function(event: DiedEvent)
	dropTheBanner(event.entity)
	if event.entity == state.gate then
		store.set(RECORD, "breached", state.gate_of)
		arrange()
	end
end)

zone.on("region_entered", function(event: RegionEnteredEvent)
	if event.region == "bailey" then
		keepOut(event.entity)
	end
end)

zone.on("region_left", function(event: RegionLeftEvent)
	if event.region == "dais" then
		dropTheBanner(event.entity)
	end
end)

zone.on("entered", function(event: EnteredEvent)
	enlist(event.player)
end)

zone.on("guild_changed", function(event: GuildChangedEvent)
	dropTheBanner(event.player)
	enlist(event.player)
	if table.find(zone.in_region("bailey"), event.player) then
		keepOut(event.player)
	end
end)

calendar.follow(tuning.siege, arrange)
