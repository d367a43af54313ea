// What the admin API answers. Times are milliseconds since 1970.

/** @import { Circle, HolderPage, Leaderboard, MarketDay, Society, Terms } from "./society-types.js" */

/** @typedef {"requests" | "simulation" | "replication" | "writes"} Phase */

/**
 * A running layer or instance. `ticks`, `seconds` and the bytes count from when it opened.
 * @typedef {object} Layer
 * @property {string} name
 * @property {number} layer
 * @property {string | null} node
 * @property {boolean} running
 * @property {boolean} stalled
 * @property {number} players
 * @property {number} max_players
 * @property {number} tick_hz
 * @property {number} mailbox
 * @property {number} ticks
 * @property {Record<Phase, number>} seconds
 * @property {number} bytes_in
 * @property {number} bytes_out
 */

/**
 * @typedef {object} ClusterNode
 * @property {string} name
 * @property {boolean} reachable
 * @property {boolean} draining
 * @property {number} players
 * @property {number} connections
 * @property {number} database_queue
 * @property {string} world A hash of its world files.
 * @property {string} version
 * @property {string[]} endpoints
 */

/**
 * @typedef {object} Status
 * @property {number} database_queue
 * @property {number} connections
 * @property {string[]} zone_names
 * @property {string[]} drained
 * @property {Layer[]} zones
 * @property {ClusterNode[]} nodes Empty outside a cluster.
 * @property {{message: string, accounts: string[]} | null} maintenance
 * @property {number} login_queue
 * @property {number} open_reports
 */

/** @typedef {{left: number, top: number, width: number, height: number}} Area */

/**
 * @typedef {object} Entity
 * @property {number} id
 * @property {"player" | "npc" | "vendor" | "bank" | "chest" | "loot" | "node"} kind
 * @property {string} name
 * @property {number} x
 * @property {number} y
 * @property {number} z
 * @property {number} health
 * @property {number} max_health
 * @property {boolean} hostile
 */

/**
 * @typedef {object} ZoneMap
 * @property {number} tick
 * @property {Area} bounds
 * @property {number[]} wall_runs Lengths of runs of tiles, row by row: open, wall, open and so on.
 * @property {Area[]} fences Each has no width or no height.
 * @property {boolean} is_level
 * @property {(Area & {zone: string, heights: [number, number]})[]} portals
 * @property {number} entity_count
 * @property {Entity[]} entities Players first. In a crowd, fewer than `entity_count`.
 */

/** A level's navmesh, in which each corner is an x, a y and a z. @typedef {Record<"triangles" | "edges" | "links", number[]>} Scenery */

/** @typedef {{id: number, name: string, zone: string, online: boolean}} CharacterSummary */

/**
 * @typedef {object} Item
 * @property {number} id
 * @property {number} template
 * @property {"bag" | "equipment" | "bank" | "purse"} container
 * @property {number} slot
 * @property {number} quantity
 * @property {number} durability
 * @property {number} max_durability 0 for an item that does not wear.
 * @property {boolean} bound
 * @property {number} upgrade_level
 * @property {Record<string, string>} text Its own, such as its maker.
 */

/**
 * @typedef {object} LedgerEntry
 * @property {number} entry_id
 * @property {"created" | "destroyed" | "moved"} kind
 * @property {number} item_instance_id
 * @property {number} template_id 0 is money.
 * @property {number} delta
 * @property {string} reason
 * @property {number | null} counterpart_id 0 is the ground. Below 0, it is the holder -1 - it.
 * @property {string | null} counterpart
 * @property {number} created_at
 */

/**
 * @typedef {object} Character
 * @property {number} id
 * @property {string} name
 * @property {string} account
 * @property {string} zone
 * @property {number | null} layer
 * @property {boolean} online
 * @property {string | null} node
 * @property {number | null} banned_until
 * @property {string | null} ban_reason
 * @property {number | null} muted_until
 * @property {number} money
 * @property {number} capacity
 * @property {Item[]} items
 * @property {LedgerEntry[]} ledger Oldest first.
 * @property {Circle} circle
 */

/** @typedef {{id: number, name: string}} Template */

/**
 * @typedef {object} Action
 * @property {number} id
 * @property {number} created_at
 * @property {string} source
 * @property {string | null} staff
 * @property {string} action
 * @property {string} arguments As JSON.
 * @property {boolean} ok
 * @property {string} message
 */

/** @typedef {"viewer" | "moderator" | "admin"} Role */
/** @typedef {{name: string, role: Role, actions: string[]}} Staff */
/** @typedef {{name: string, role: Role, created_at: number}} StaffToken */

/**
 * @typedef {object} Sanction
 * @property {number} id
 * @property {number} created_at
 * @property {"ban" | "unban" | "mute" | "unmute" | "kick"} kind
 * @property {string | null} character
 * @property {number | null} until
 * @property {string} reason
 * @property {string} staff
 */

/**
 * @typedef {object} Report
 * @property {number} id
 * @property {number} created_at
 * @property {string | null} reporter Null once deleted, as is `accused`.
 * @property {string | null} accused
 * @property {string} zone
 * @property {string} text
 * @property {number | null} closed_at
 * @property {string | null} closed_by
 * @property {string} note
 */

/** @typedef {{at: number, channel: string, from: string, to: string | null, text: string}} ChatLine */

/**
 * @typedef {object} Account
 * @property {number} id
 * @property {string} login
 * @property {boolean} has_password
 * @property {number} created_at
 * @property {number | null} banned_until
 * @property {string | null} ban_reason
 * @property {number | null} muted_until
 * @property {(CharacterSummary & {node: string | null})[]} characters
 * @property {{character_id: number, name: string, until: number}[]} former_names
 * @property {Sanction[]} sanctions Newest first.
 * @property {Report[]} reports
 */

/**
 * @typedef {object} Economy
 * @property {number[]} days The start of each in UTC, oldest first.
 * @property {{day: number, reason: string, made: number, destroyed: number}[]} flows
 * @property {{id: number, made: number, destroyed: number}[]} templates The 50 most made.
 */

/**
 * @typedef {object} Readings
 * @property {Staff} me
 * @property {{tokens: StaffToken[]}} tokens
 * @property {Account} account
 * @property {Economy} economy
 * @property {{open: number, reports: (Report & {chat: ChatLine[]})[]}} reports
 * @property {Status} status
 * @property {ZoneMap} map
 * @property {Scenery} scenery
 * @property {{characters: CharacterSummary[]}} characters
 * @property {Character} character
 * @property {{templates: Template[]}} templates
 * @property {{actions: Action[]}} actions
 * @property {{scripts: ScriptCost[], errors: ScriptError[]}} scripts
 * @property {Society} society
 * @property {HolderPage<keyof Terms>} holders
 * @property {{days: MarketDay[]}} prices
 * @property {Leaderboard} leaderboard
 */

/** @typedef {{script: string, calls: number, steps: number, errors: number}} ScriptCost */

/**
 * @typedef {object} ScriptError
 * @property {string} script
 * @property {number | null} line
 * @property {string} message
 * @property {string} traceback
 * @property {string | null} zone
 * @property {number} count
 * @property {number} at
 */

/**
 * @typedef {object} Outcome
 * @property {string} message
 * @property {string[]} [changes]
 * @property {string[]} [needs_restart]
 * @property {string} [token]
 * @property {string} [password]
 */

export {};
