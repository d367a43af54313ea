-- What holds items and money besides characters and the ground. In `ledger` and `item_instances`,
-- its `character_id` is -1 - holder_id. Its stacks have the `container_type` 6.
CREATE TABLE holders (
    holder_id INTEGER PRIMARY KEY,
    -- 1 letter, 2 listing, 3 order, 4 guild, 5 chest, 6 letter to all.
    kind INTEGER NOT NULL,
    money BIGINT NOT NULL CHECK (money >= 0),
    -- JSON. The columns below repeat what it is found by.
    terms TEXT NOT NULL,
    -- A letter's reader, a seller or a buyer.
    owner_id BIGINT,
    -- A letter's sender, or the leading bidder.
    other_id BIGINT,
    template_id INTEGER,
    -- A listing's price for one unit, or an order's negated.
    sort_key DOUBLE PRECISION NOT NULL,
    -- When it arrives or ends.
    due_at BIGINT,
    name VARCHAR(220),
    written_at BIGINT NOT NULL,
    UNIQUE (name, kind)
);
CREATE INDEX holders_by_owner ON holders (owner_id, kind, holder_id);
CREATE INDEX holders_by_other ON holders (other_id, kind, holder_id);
CREATE INDEX holders_by_price ON holders (kind, sort_key, holder_id);
CREATE INDEX holders_by_template ON holders (template_id, kind, sort_key, holder_id);
CREATE INDEX holders_by_due ON holders (due_at);

CREATE TABLE ties (
    character_id BIGINT NOT NULL,
    -- To a character: 1 friend, 2 blocks. To a guild: 3 member, 4 invited, 5 applied.
    -- To the hash of a key: 6 has been sent its letter.
    kind INTEGER NOT NULL,
    other_id BIGINT NOT NULL,
    -- 1 for a member and otherwise NULL, so that nobody is in two guilds.
    is_membership INTEGER,
    PRIMARY KEY (character_id, kind, other_id),
    UNIQUE (character_id, is_membership),
    FOREIGN KEY (character_id) REFERENCES characters (character_id) ON DELETE CASCADE
);
CREATE INDEX ties_by_other ON ties (other_id, kind, character_id);

CREATE TABLE market_prices (
    template_id INTEGER NOT NULL,
    -- Days since 1970.
    day INTEGER NOT NULL,
    -- The sums are too large for integers.
    units DOUBLE PRECISION NOT NULL,
    money DOUBLE PRECISION NOT NULL,
    -- For one unit.
    lowest DOUBLE PRECISION NOT NULL,
    highest DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (template_id, day)
);

CREATE TABLE scores (
    character_id BIGINT NOT NULL,
    board VARCHAR(64) NOT NULL,
    -- 1 if the lowest leads, and otherwise -1. The score is this times `sort_key`.
    direction INTEGER NOT NULL,
    -- The end of the period. 0 is never.
    ends_at BIGINT NOT NULL,
    sort_key DOUBLE PRECISION NOT NULL,
    scored_at BIGINT NOT NULL,
    PRIMARY KEY (character_id, board, direction, ends_at),
    FOREIGN KEY (character_id) REFERENCES characters (character_id) ON DELETE CASCADE
);
CREATE INDEX scores_in_order ON scores (ends_at, board, direction, sort_key, scored_at, character_id);

-- What waits for the studio's webhook.
CREATE TABLE backend_events (
    event_id INTEGER PRIMARY KEY,
    character_id BIGINT NOT NULL,
    kind VARCHAR(64) NOT NULL,
    -- JSON.
    data TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    attempts INTEGER NOT NULL,
    -- Of the next attempt.
    due_at BIGINT NOT NULL
);
CREATE INDEX backend_events_by_due ON backend_events (due_at);
