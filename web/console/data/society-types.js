// What the admin API answers about letters, the market, guilds, chests, leaderboards and the webhook.

/** @import { Item } from "./types.js" */

/**
 * @typedef {object} Society
 * @property {boolean} mail
 * @property {boolean} market
 * @property {boolean} guilds
 * @property {string[]} leaderboards
 * @property {{is_set: boolean, waiting: number, events: WaitingEvent[]}} webhook
 */

/**
 * @typedef {object} WaitingEvent
 * @property {number} id
 * @property {number} character_id
 * @property {string} kind
 * @property {string} data As JSON.
 * @property {number} created_at
 * @property {number} attempts
 * @property {number} due_at
 */

/**
 * @typedef {object} Circle
 * @property {string | null} guild
 * @property {number | null} rank Its place in the guild's ranks. 0 is the leader's.
 * @property {string[]} friends
 * @property {string[]} blocked
 */

/** @typedef {Omit<Item, "container" | "slot" | "max_durability">} Stack */

/**
 * @typedef {object} Terms By the kind of holder.
 * @property {Letter} letter
 * @property {Listing} listing
 * @property {Order} order
 * @property {Guild} guild
 * @property {string} chest Its name.
 * @property {Mailing} mailing
 */

/**
 * @template {keyof Terms} Kind
 * @typedef {{id: number, money: number, items: Stack[], terms: Terms[Kind]}} Holder
 */

/**
 * @template {keyof Terms} Kind
 * @typedef {object} HolderPage
 * @property {Holder<Kind>[]} holders
 * @property {Record<number, string>} names Of the characters that they mention, but for the deleted.
 * @property {string | null} next
 */

/**
 * @typedef {object} Letter
 * @property {number} to
 * @property {number | null} from
 * @property {string} signature In place of a sender, on the game's own.
 * @property {number} occasion The protocol's `Occasion`.
 * @property {string} subject
 * @property {string} text
 * @property {number} price Cash on delivery.
 * @property {number} sent_ms
 * @property {number} arrives_ms
 * @property {number | null} expires_ms
 */

/**
 * @typedef {object} Mailing
 * @property {string} key
 * @property {{signature: string, subject: string, text: string, items: number[][], money: number}} parcel
 *   Each item is a template and a count.
 * @property {[number, number] | null} left The ids after the first, up to the second, still wait.
 */

/**
 * @typedef {object} Listing
 * @property {number} seller
 * @property {number} template
 * @property {number} quantity
 * @property {number} price For the lot. 0 if it can only be won by bidding.
 * @property {{least_bid: number, lead: [bidder: number, bid: number] | null} | null} auction
 * @property {number} expires_ms
 */

/**
 * @typedef {object} Order
 * @property {number} buyer
 * @property {number} template
 * @property {number} quantity Still wanted.
 * @property {number} unit_price
 * @property {number} expires_ms
 */

/**
 * @typedef {object} MarketDay
 * @property {number} day Since 1970, in UTC.
 * @property {number} units
 * @property {number} money
 * @property {number} lowest For one unit, as is `highest`.
 * @property {number} highest
 */

/**
 * @typedef {object} Guild
 * @property {string} name
 * @property {number} admission The protocol's `Admission`.
 * @property {string} message
 * @property {Rank[]} ranks The leader's first.
 * @property {{id: number, rank: number, joined_ms: number}[]} members
 * @property {{by: number | null, template: number, change: number, unix_ms: number}[]} log
 *   The latest first. Template 0 is money.
 */

/** @typedef {"invite" | "remove" | "promote" | "set_message" | "deposit" | "withdraw"} Right */

/**
 * A daily limit of 0 is none.
 * @typedef {{name: string, daily_units: number, daily_money: number} & Record<`may_${Right}`, boolean>} Rank
 */

/**
 * @typedef {object} Leaderboard
 * @property {number | null} ends_at Null if it never resets.
 * @property {{place: number, name: string, score: number}[]} placings
 */

export {};
